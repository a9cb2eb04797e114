#include "base/order.h"

#include "base/numeric.h"

enum { SHORT_SORT = 128 }; // entries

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
    values += through;
    count -= through;
    rank -= through;
  }
  return 0;
}

static bool precedes(pc_ranked a, pc_ranked b) {
  return (a.key < b.key) | ((a.key == b.key) & (a.item < b.item));
}

// An entry's place is the number of those before it, which takes no branch to find.
static void sort_by_counting(pc_ranked *entries, int count) {
  double keys[SHORT_SORT];
  pc_ranked sorted[SHORT_SORT];
  int filled[SHORT_SORT];
  for (int i = 0; i < count; i++) {
    keys[i] = pc_min(entries[i].key, INFINITY); // never NaN
    filled[i] = 0;
  }
  for (int i = 0; i < count; i++) {
    long before = 0;
    for (int j = 0; j < count; j++) before += keys[j] < keys[i];
    int at = (int)before + filled[before]++;
    for (; at > before && sorted[at - 1].item > entries[i].item; at--) sorted[at] = sorted[at - 1];
    sorted[at] = entries[i];
  }
  memcpy(entries, sorted, count * sizeof *entries);
}

static inline int partition_ranked(pc_ranked *entries, int count, pc_ranked pivot, bool inclusive) {
  int front = 0;
  for (int i = 0; i < count; i++) {
    pc_ranked entry;
    memcpy(&entry, &entries[i], sizeof entry);
    entries[i] = entries[front];
    memcpy(&entries[front], &entry, sizeof entry);
    front += inclusive ? !precedes(pivot, entry) : precedes(entry, pivot);
  }
  return front;
}

// Quicksort. Having no branch to mispredict, it is several times as fast as qsort.
void pc_sort_ranked(pc_ranked *entries, int count) {
  for (uint64_t seed = count; count > SHORT_SORT;) {
    pc_ranked pivot = entries[(int)(pc_uniform(&seed) * count)];
    int below = partition_ranked(entries, count, pivot, false);
    if (below == 0) {
      int equal = partition_ranked(entries, count, pivot, true);
      entries += equal;
      count -= equal;
    } else if (below < count / 2) { // only the shorter side recurses, which bounds the stack
      pc_sort_ranked(entries, below);
      entries += below;
      count -= below;
    } else {
      pc_sort_ranked(entries + below, count - below);
      count = below;
    }
  }
  if (count > 1) sort_by_counting(entries, count);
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
