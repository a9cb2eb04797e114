// Order statistics, sorting, a priority queue and disjoint sets.
#pragma once

#include "base/context.h"

// The value that `fraction` of the values lie below; 0 if there are none. Reorders them.
float pc_quantile(float *values, int count, double fraction);

typedef struct {
  double key;
  int item;
} pc_ranked;

// By rising key, then item.
void pc_sort_ranked(pc_ranked *entries, int count);

// Yields the lowest key first. Starts zeroed and grows in scratch memory.
typedef struct {
  pc_ranked *entries;
  size_t count, capacity;
} pc_heap;

bool pc_heap_push(pc_context *ctx, pc_heap *heap, pc_ranked entry);
pc_ranked pc_heap_pop(pc_heap *heap);

// 0, 1, 2, ...: also `count` disjoint sets of one item each.
int *pc_identity(pc_context *ctx, int count);

static inline int pc_set_of(int *parent, int item) {
  while (parent[item] != item) item = parent[item] = parent[parent[item]];
  return item;
}

// A set is named by its lowest item.
static inline void pc_unite(int *parent, int a, int b) {
  a = pc_set_of(parent, a);
  b = pc_set_of(parent, b);
  parent[a < b ? b : a] = a < b ? a : b;
}
