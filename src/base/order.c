#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_SORT = 320 }; // entries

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

static bool precedes(pc_ranked a, pc_ranked b) {
  return (a.key < b.key) | ((a.key == b.key) & (a.item < b.item));
}

static int compare_ranked(const void *a, const void *b) {
  const pc_ranked *first = a, *second = b;
  return precedes(*second, *first) - precedes(*first, *second);
}

// An entry's place is the number of those before it. For a short list that beats qsort, because
// it has no branch to mispredict.
static bool sort_by_counting(pc_ranked *entries, int count) {
  double keys[SHORT_SORT];
  pc_ranked sorted[SHORT_SORT];
  int filled[SHORT_SORT];
  for (int i = 0; i < count; i++) keys[i] = entries[i].key, filled[i] = 0;
  for (int i = 0; i < count; i++) {
    long before = 0;
    for (int j = 0; j < count; j++) before += keys[j] < keys[i];
    int at = (int)before + filled[before]++;
    if (isnan(keys[i])) return false;
    for (; at > before && sorted[at - 1].item > entries[i].item; at--) sorted[at] = sorted[at - 1];
    sorted[at] = entries[i];
  }
  memcpy(entries, sorted, count * sizeof *entries);
  return true;
}

void pc_sort_ranked(pc_ranked *entries, int count) {
  if (count > 1 && (count > SHORT_SORT || !sort_by_counting(entries, count)))
    qsort(entries, (size_t)count, sizeof *entries, compare_ranked);
}

bool pc_heap_push(pc_context *ctx, pc_heap *heap, pc_ranked entry) {
  if (heap->count == heap->capacity)
    heap->entries = pc_grow(ctx, heap->entries, &heap->capacity, sizeof entry);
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
