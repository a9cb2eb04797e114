// A symmetric 3x3 tensor in each lane.
#pragma once

#include "base/vector.h"

typedef struct {
  pc_floats xx, xy, xz, yy, yz, zz;
} pc_tensors;

typedef struct {
  pc_floats low, middle, high;
  pc_vectors vector; // one unit eigenvector
} pc_decomposition;

// Adds weight * v v'.
static inline void pc_add_outer(pc_tensors *t, pc_vectors v, pc_floats weight) {
  pc_vectors w = pc_times(v, weight);
  t->xx += w.x * v.x;
  t->xy += w.x * v.y;
  t->xz += w.x * v.z;
  t->yy += w.y * v.y;
  t->yz += w.y * v.z;
  t->zz += w.z * v.z;
}

// With the eigenvector of the highest eigenvalue, or of the lowest.
pc_decomposition pc_decompose(const pc_tensors *t, bool highest);
