// Arithmetic on vectors with an entry for each node. Sums run in the same order on every processor.
#pragma once

#include "base/numeric.h"

enum { PC_PARTIAL_SUMS = 8 };

// The sum of a * b * degree or, without degrees, of a * b.
static inline double pc_weighted_inner(const double *a, const double *b, const double *degree, int n) {
  double sums[PC_PARTIAL_SUMS] = {0}, rest = 0;
  int i = 0;
  for (; i + PC_PARTIAL_SUMS <= n; i += PC_PARTIAL_SUMS)
#pragma GCC unroll 1
    for (int k = 0; k < PC_PARTIAL_SUMS; k++) sums[k] += a[i + k] * (degree ? degree[i + k] : 1) * b[i + k];
  for (; i < n; i++) rest += a[i] * (degree ? degree[i] : 1) * b[i];
  return rest + (((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])));
}

static inline double pc_inner(const double *a, const double *b, int n) {
  return pc_weighted_inner(a, b, NULL, n);
}

// Takes a unit mode out of a vector, and returns how much there was.
static inline double pc_remove_mode(double *v, const double *mode, const double *degree, int n) {
  double share = pc_weighted_inner(v, mode, degree, n);
  for (int i = 0; i < n; i++) v[i] -= share * mode[i];
  return share;
}

// Scales to unit length, and returns the former length.
static inline double pc_normalize_mode(double *v, const double *degree, int n) {
  double length = sqrt(pc_weighted_inner(v, v, degree, n)), inverse = length > 0 ? 1 / length : 0;
  for (int i = 0; i < n; i++) v[i] *= inverse;
  return length;
}

static inline void pc_constant_mode(double *v, const double *degree, int n) {
  for (int i = 0; i < n; i++) v[i] = 1;
  pc_normalize_mode(v, degree, n);
}
