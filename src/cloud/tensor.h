// A symmetric 3x3 tensor for each lane of a batch.
#pragma once

#include "base/eigen3.h"
#include "cloud/search.h"

typedef struct {
  pc_lanes xx, xy, xz, yy, yz, zz;
} pc_tensors;

typedef struct {
  pc_lanes low, middle, high;
  pc_lanes x, y, z; // one unit eigenvector
} pc_decomposition;

// Adds weight * v v'.
static inline void pc_add_outer(pc_tensors *t, int i, pc_vec3 v, float weight) {
  pc_vec3 w = {weight * v.x, weight * v.y, weight * v.z};
  t->xx[i] += w.x * v.x, t->xy[i] += w.x * v.y, t->xz[i] += w.x * v.z;
  t->yy[i] += w.y * v.y, t->yz[i] += w.y * v.z, t->zz[i] += w.z * v.z;
}

// With the eigenvector of the highest eigenvalue, or of the lowest.
static inline void pc_decompose(const pc_tensors *t, bool highest, pc_decomposition *out) {
  PC_EACH_LANE(i) {
    pc_symmetric m = {t->xx[i], t->xy[i], t->xz[i], t->yy[i], t->yz[i], t->zz[i]};
    pc_spectrum s = pc_eigenvalues(m);
    pc_direction v = pc_eigenvector(m, highest ? s.high : s.low);
    out->low[i] = (float)pc_max(s.low, 0), out->middle[i] = (float)pc_max(s.middle, 0), out->high[i] = (float)s.high;
    out->x[i] = (float)v.x, out->y[i] = (float)v.y, out->z[i] = (float)v.z;
  }
}

// From lane i to a candidate.
static inline pc_vec3 pc_offset_to(const pc_batch *batch, int i, pc_vec3 point) {
  return (pc_vec3){point.x - batch->x[i], point.y - batch->y[i], point.z - batch->z[i]};
}

static inline pc_vec3 pc_candidate(const pc_batch *batch, int c) {
  int p = batch->point[c];
  return (pc_vec3){batch->tree->x[p], batch->tree->y[p], batch->tree->z[p]};
}
