#include "base/order.h"

#include <stdlib.h>

enum { SHORT_SORT = 48 }; // entries; insertion beats qsort's calls below this

// Moves the values below the pivot (or equal to it too) to the front, without a branch.
static int partition(float *values, int count, float pivot, bool inclusive) {
  int front = 0;
  for (int i = 0; i < count; i++) {
    float value = values[i];
    values[i] = values[front];
    values[front] = value;
    front += inclusive ? !(value > pivot) : value < pivot;
  }
  return front;
}

float pc_quantile(float *values, int count, double fraction) {
  int rank = (int)(fraction * (count - 1) + 0.5);
  for (uint32_t luck = 1; count > 0; luck = luck * 1664525U + 1013904223U) {
    float pivot = values[((uint64_t)luck * (uint64_t)count) >> 32];
    int below = partition(values, count, pivot, false);
    if (rank < below) {
      count = below;
      continue;
    }
    int through = below + partition(values + below, count - below, pivot, true);
    if (rank < through) return pivot;
    values += through, count -= through, rank -= through;
  }
  return 0;
}

static bool precedes(pc_ranked a, pc_ranked b) { return a.key < b.key || (a.key == b.key && a.item < b.item); }

static int compare_ranked(const void *a, const void *b) {
  const pc_ranked *first = a, *second = b;
  return precedes(*second, *first) - precedes(*first, *second);
}

void pc_sort_ranked(pc_ranked *entries, int count) {
  if (count > SHORT_SORT) {
    qsort(entries, (size_t)count, sizeof *entries, compare_ranked);
    return;
  }
  for (int i = 1; i < count; i++) {
    pc_ranked entry = entries[i];
    int at = i;
    for (; at > 0 && precedes(entry, entries[at - 1]); at--) entries[at] = entries[at - 1];
    entries[at] = entry;
  }
}

bool pc_heap_push(pc_context *ctx, pc_heap *heap, pc_ranked entry) {
  if (heap->count == heap->capacity) heap->entries = pc_grow(ctx, heap->entries, &heap->capacity, sizeof entry);
  if (ctx->failed) return false;
  size_t at = heap->count++;
  for (; at > 0 && precedes(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
    heap->entries[at] = heap->entries[(at - 1) / 2];
  heap->entries[at] = entry;
  return true;
}

pc_ranked pc_heap_pop(pc_heap *heap) {
  pc_ranked *entries = heap->entries, top = entries[0], last = entries[--heap->count];
  size_t at = 0;
  for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
    child += child + 1 < heap->count && precedes(entries[child + 1], entries[child]);
    if (!precedes(entries[child], last)) break;
    entries[at] = entries[child];
    at = child;
  }
  entries[at] = last;
  return top;
}

int *pc_identity(pc_context *ctx, int count) {
  int *items = PC_SCRATCH(ctx, int, count);
  for (int i = 0; items && i < count; i++) items[i] = i;
  return items;
}
