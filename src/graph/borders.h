// Which regions touch, along how much border, and where.
#pragma once

#include "base/regions.h"

typedef struct {
  int a, b;       // labels, a < b
  int length;     // pairs of neighbouring sites
  float place[4]; // the sum of those sites
} pc_border;

// Starts zeroed and grows in scratch memory.
typedef struct {
  pc_border *list;
  size_t count, capacity;
  int *slots; // a hash table of 2 * capacity places in the list, counted from 1
} pc_borders;

// The border between two different labels, which is made if it is new. NULL on failure.
pc_border *pc_border_of(pc_context *ctx, pc_borders *borders, int a, int b);

// Counts sites i and j as a neighbouring pair.
static inline void pc_extend_border(pc_border *border, pc_sites sites, int i, int j) {
  border->length++;
  border->place[0] += sites.x[i] + sites.x[j], border->place[1] += sites.y[i] + sites.y[j];
  border->place[2] += sites.z[i] + sites.z[j], border->place[3] += sites.w[i] + sites.w[j];
}
