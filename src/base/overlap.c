#include "base/overlap.h"

#include "base/order.h"
#include "base/vector.h"

#include <stdlib.h>

static pc_overlap *slot_for(pc_overlap *table, size_t capacity, int32_t a, int32_t b) {
  for (size_t at = pc_random(&(uint64_t){(uint64_t)a << 32 | (uint32_t)b});; at++) {
    pc_overlap *slot = &table[at & (capacity - 1)];
    if (!slot->count || (slot->a == a && slot->b == b)) return slot;
  }
}

static pc_overlap *rehashed(pc_context *ctx, const pc_overlap *table, size_t capacity) {
  pc_overlap *grown = PC_ZEROED(ctx, pc_overlap, 2 * capacity);
  for (size_t i = 0; grown && i < capacity; i++)
    if (table[i].count) *slot_for(grown, 2 * capacity, table[i].a, table[i].b) = table[i];
  return grown;
}

static int compare(const void *first, const void *second) {
  const pc_overlap *p = first, *q = second;
  return p->a != q->a ? (p->a > q->a) - (p->a < q->a) : (p->b > q->b) - (p->b < q->b);
}

// Where either labelling next changes.
static int end_of_run(const pc_labels *a, const pc_labels *b, int begin) {
  if (a->data[begin + 1] != a->data[begin]) return begin + 1; // as is usual in a cloud
  const pc_ints first = pc_splati(a->data[begin]), second = pc_splati(b->data[begin]);
  for (int at = begin; at < a->count; at += PC_LANES) {
    unsigned changed =
        pc_bits(pc_differ(pc_loadi(a->data + at), first) | pc_differ(pc_loadi(b->data + at), second));
    if (changed) return pc_mini(at + pc_take_bit(&changed), a->count);
  }
  return a->count;
}

pc_overlap *pc_overlaps(pc_context *ctx, const pc_labels *a, const pc_labels *b, int *count) {
  size_t capacity = 1024, used = 0;
  pc_overlap *table = PC_ZEROED(ctx, pc_overlap, capacity);
  for (int begin = 0, end = 0; table && begin < a->count; begin = end) {
    end = end_of_run(a, b, begin);
    pc_overlap *slot = slot_for(table, capacity, a->data[begin], b->data[begin]);
    used += !slot->count;
    *slot = (pc_overlap){a->data[begin], b->data[begin], slot->count + end - begin};
    if (2 * used > capacity) {
      table = rehashed(ctx, table, capacity);
      capacity *= 2;
    }
  }
  if (!table) return NULL;
  *count = 0;
  for (size_t i = 0; i < capacity; i++)
    if (table[i].count) table[(*count)++] = table[i];
  qsort(table, used, sizeof *table, compare);
  return table;
}

pc_labels *pc_split_labels(pc_context *ctx, const pc_labels *labels) {
  pc_labels *pieces = pc_labels_like(ctx, labels);
  int *parent = pc_identity(ctx, labels->count), width = labels->width;
  if (ctx->failed) return NULL;
  const int32_t *data = labels->data;
  for (int row = 0, i = 0; row < labels->height; row++)
    for (int column = 0; column < width; column++, i++) {
      bool left = column && data[i - 1] == data[i], above = row && data[i - width] == data[i];
      if (left) parent[i] = parent[i - 1];
      if (above && !(left && data[i - width - 1] == data[i])) pc_unite(parent, i, i - width);
    }
  pieces->top = 0;
  for (int i = 0; i < labels->count; i++)
    pieces->data[i] = !data[i] ? 0 : parent[i] == i ? ++pieces->top : pieces->data[parent[i]];
  return pieces;
}
