// Small arithmetic. The comparisons are plain so that loops over them vectorise.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline int pc_mini(int a, int b) { return a < b ? a : b; }
static inline int pc_maxi(int a, int b) { return a > b ? a : b; }
static inline int pc_clampi(int x, int low, int high) { return pc_mini(pc_maxi(x, low), high); }
static inline int pc_ceil_div(int a, int b) { return a / b + (a % b > 0); }
static inline float pc_minf(float a, float b) { return a < b ? a : b; }
static inline float pc_maxf(float a, float b) { return a > b ? a : b; }
static inline double pc_min(double a, double b) { return a < b ? a : b; }
static inline double pc_max(double a, double b) { return a > b ? a : b; }
static inline double pc_square(double x) { return x * x; }
static inline float pc_squaref(float x) { return x * x; }
static inline double pc_radians(double degrees) { return degrees * (M_PI / 180); }
static inline double pc_degrees(double radians) { return radians * (180 / M_PI); }

// The bits of a float. For positive values they rise as its logarithm does, by 2^23 an octave.
static inline int32_t pc_float_bits(float x) {
  int32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline float pc_bits_float(int32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline double pc_dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void pc_cross(const double a[3], const double b[3], double out[3]) {
  out[0] = a[1] * b[2] - a[2] * b[1];
  out[1] = a[2] * b[0] - a[0] * b[2];
  out[2] = a[0] * b[1] - a[1] * b[0];
}

// Scales to unit length, and returns the former length.
static inline double pc_normalize(double v[3]) {
  double length = sqrt(pc_dot(v, v)), inverse = length > 0 ? 1 / length : 0;
  for (int k = 0; k < 3; k++) v[k] *= inverse;
  return length;
}

// Two unit vectors at right angles to each other and to a direction.
static inline void pc_axes_across(const double direction[3], double first[3], double second[3]) {
  bool along_x = fabs(direction[0]) > fabs(direction[1]);
  pc_cross(direction, (double[]){!along_x, along_x, 0}, first);
  pc_normalize(first);
  pc_cross(direction, first, second);
  pc_normalize(second);
}

typedef struct {
  float x, y, z;
} pc_vec3;

static inline float pc_dot3(pc_vec3 a, pc_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// SplitMix64 (Steele, Lea and Flood 2014).
static inline uint64_t pc_random(uint64_t *state) {
  uint64_t z = *state += 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31);
}

static inline double pc_uniform(uint64_t *state) { return (double)(pc_random(state) >> 11) * 0x1p-53; }
