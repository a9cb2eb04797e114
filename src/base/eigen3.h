// Eigenvalues and vectors of a symmetric 3x3 matrix in closed form: LAPACK's call alone costs ten
// times as much. There are no branches or library calls, so a loop over these vectorises.
#pragma once

#include "base/numeric.h"

typedef struct {
  double xx, xy, xz, yy, yz, zz;
} pc_symmetric;

typedef struct {
  double low, middle, high;
} pc_spectrum;

typedef struct {
  double x, y, z;
} pc_direction;

// The largest root of t^3 - 3t = 2r, for r in [0, 1]. It is simple, so Newton's method is quick.
static inline double pc_cubic_root(double r) {
  double t = 1.7320508075688772 + r * (0.3224 - 0.0545 * r);
  t -= (t * (t * t - 3) - 2 * r) / (3 * (t * t - 1));
  return t - (t * (t * t - 3) - 2 * r) / (3 * (t * t - 1));
}

// Smith's (1961) shift and scale, then the root that stands apart, then the other two from it.
static inline pc_spectrum pc_eigenvalues(pc_symmetric m) {
  double mean = (m.xx + m.yy + m.zz) / 3, a = m.xx - mean, b = m.yy - mean, c = m.zz - mean;
  double spread = sqrt((a * a + b * b + c * c + 2 * (m.xy * m.xy + m.xz * m.xz + m.yz * m.yz)) / 6);
  double determinant =
      a * (b * c - m.yz * m.yz) - m.xy * (m.xy * c - m.yz * m.xz) + m.xz * (m.xy * m.yz - b * m.xz);
  double apart = pc_cubic_root(pc_min(fabs(determinant) / (2 * spread * spread * spread + 1e-300), 1));
  double gap = sqrt(pc_max(12 - 3 * apart * apart, 0)), near = (gap - apart) / 2, far = (-gap - apart) / 2;
  bool upward = determinant >= 0;
  return (pc_spectrum){mean + spread * (upward ? far : -apart), mean + spread * (upward ? near : -near),
                       mean + spread * (upward ? apart : -far)};
}

// Whether every eigenvalue exceeds a value, by Sylvester's criterion, which needs no root.
static inline bool pc_eigenvalues_exceed(pc_symmetric m, double value) {
  double a = m.xx - value, b = m.yy - value, c = m.zz - value, minor = a * b - m.xy * m.xy;
  double determinant = c * minor - m.yz * (a * m.yz - 2 * m.xy * m.xz) - b * m.xz * m.xz;
  return (a > 0) & (minor > 0) & (determinant > 0);
}

// The unit vector of a simple eigenvalue: the strongest column of the adjugate of m - value I.
// It is zero when that vanishes.
static inline pc_direction pc_eigenvector(pc_symmetric m, double value) {
  double a = m.xx - value, b = m.yy - value, c = m.zz - value;
  double xx = b * c - m.yz * m.yz, yy = a * c - m.xz * m.xz, zz = a * b - m.xy * m.xy;
  double xy = m.xz * m.yz - m.xy * c, xz = m.xy * m.yz - m.xz * b, yz = m.xy * m.xz - a * m.yz;
  bool second = fabs(yy) > fabs(xx), third = fabs(zz) > pc_max(fabs(xx), fabs(yy));
  double x = second ? xy : xx, y = second ? yy : xy, z = second ? yz : xz;
  x = third ? xz : x, y = third ? yz : y, z = third ? zz : z;
  double inverse = 1 / sqrt(x * x + y * y + z * z + 1e-300);
  return (pc_direction){x * inverse, y * inverse, z * inverse};
}
