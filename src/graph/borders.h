// Which regions touch, along how much border, and where.
#pragma once

#include "base/regions.h"

typedef struct {
  int a, b;       // labels, a < b
  int length;     // pairs of neighbouring sites
  float side[2][4]; // the sums of a's and of b's sites, a little way in from the border
} pc_border;

// Starts zeroed and grows in scratch memory.
typedef struct {
  pc_border *list;
  size_t count, capacity;
  int *slots; // a hash table of 2 * capacity places in the list, counted from 1
} pc_borders;

// The border between two different labels, which is made if it is new. NULL on failure.
pc_border *pc_border_of(pc_context *ctx, pc_borders *borders, int a, int b);

// Its place in the list, for a < b; -1 if they do not touch.
int pc_find_border(const pc_borders *borders, int a, int b);

// Counts site i of label a and site j of label b as a neighbouring pair.
static inline void pc_extend_border(pc_border *border, pc_sites sites, int i, int j) {
  float *a = border->side[0], *b = border->side[1];
  a[0] += sites.x[i], a[1] += sites.y[i], a[2] += sites.z[i], a[3] += sites.w[i];
  b[0] += sites.x[j], b[1] += sites.y[j], b[2] += sites.z[j], b[3] += sites.w[j];
  border->length++;
}

// A side's mean height over a plane, in standard deviations.
static inline double pc_side_height(const pc_border *border, int side, const pc_plane *plane) {
  const float *p = border->side[side];
  return (plane->n[0] * p[0] + plane->n[1] * p[1] + plane->n[2] * p[2] + plane->d * p[3]) / border->length;
}

// The mean height of a side's place over another plane, had it no noise.
static inline double pc_side_gap(const pc_border *border, int side, const pc_plane *own, const pc_plane *other) {
  return pc_side_height(border, side, other) - pc_side_height(border, side, own);
}
