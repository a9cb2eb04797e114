// Rotations as quaternions w, x, y, z. All zeros stand for "none stated".
#pragma once

#include "base/numeric.h"

static inline bool pc_is_turned(const double q[4]) { return q[1] != 0 || q[2] != 0 || q[3] != 0; }

// From the images of the three axes, of any lengths; zeros if they are no rotation. It starts from
// the largest component, so that nothing cancels (Shepperd 1978).
static inline void pc_quaternion_of_axes(double a[3][3], double q[4]) {
  double across[3];
  for (int k = 0; k < 3; k++) pc_normalize(a[k]);
  pc_cross(a[0], a[1], across);
  bool is_rotation = pc_dot(across, a[2]) > 1 - 1e-5;
  const double products[4][4] = {
      {1 + a[0][0] + a[1][1] + a[2][2], a[1][2] - a[2][1], a[2][0] - a[0][2], a[0][1] - a[1][0]},
      {a[1][2] - a[2][1], 1 + a[0][0] - a[1][1] - a[2][2], a[0][1] + a[1][0], a[0][2] + a[2][0]},
      {a[2][0] - a[0][2], a[0][1] + a[1][0], 1 - a[0][0] + a[1][1] - a[2][2], a[1][2] + a[2][1]},
      {a[0][1] - a[1][0], a[0][2] + a[2][0], a[1][2] + a[2][1], 1 - a[0][0] - a[1][1] + a[2][2]}};
  int best = 0;
  for (int k = 1; k < 4; k++) best = products[k][k] > products[best][best] ? k : best;
  for (int k = 0; k < 4; k++) q[k] = is_rotation ? products[best][k] / (2 * sqrt(products[best][best])) : 0;
}

// Where a unit quaternion takes an axis.
static inline void pc_turned_axis(const double q[4], int axis, double out[3]) {
  double v[3] = {0}, once[3], twice[3];
  v[axis] = 1;
  pc_cross(q + 1, v, once);
  pc_cross(q + 1, once, twice);
  for (int k = 0; k < 3; k++) out[k] = v[k] + 2 * (q[0] * once[k] + twice[k]);
}
