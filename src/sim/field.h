// A smooth random field in space (value noise): random numbers at the whole coordinates, blended between
// them. Its mean is 0, it stays within -1 and 1, and its features are about one unit wide.
#pragma once

#include "base/numeric.h"

// The root of 1/3 * (26/35)^3: the variance of a corner's number, and what each axis' blend leaves of it.
static const double PC_FIELD_RMS = 0.3697;

static inline double pc_random_field(const double at[3], uint64_t seed) {
  static const uint64_t STRIDES[3] = {0xD1B54A32D192ED03U, 0xABC98388FB8FAC03U, 0x8CB92BA72F3D8DD7U};
  double blend[3], sum = 0;
  for (int k = 0; k < 3; k++) {
    double whole = floor(at[k]), part = at[k] - whole;
    blend[k] = part * part * (3 - 2 * part);
    seed += (uint64_t)(int64_t)whole * STRIDES[k];
  }
  for (int corner = 0; corner < 8; corner++) {
    uint64_t state = seed;
    double weight = 1;
    for (int k = 0; k < 3; k++) {
      bool is_upper = corner >> k & 1;
      state += is_upper * STRIDES[k];
      weight *= is_upper ? blend[k] : 1 - blend[k];
    }
    sum += weight * (2 * pc_uniform(&state) - 1);
  }
  return sum;
}
