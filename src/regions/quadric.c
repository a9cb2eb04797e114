#include "regions/quadric.h"

#define UNROLLED _Pragma("GCC unroll 10")

enum { LINEAR = 4, QUADRATIC = 10 };  // products up to the first and the second degree
enum { TERMS = 6 };                   // 1, s, t, ss, st, tt
static const double OPEN_TERM = 1e-4; // the share of a term that the others leave, below which floats hide it

static const int EXPONENTS[QUADRATIC][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 0, 0},
                                            {1, 1, 0}, {1, 0, 1}, {0, 2, 0}, {0, 1, 1}, {0, 0, 2}};

// The place of x^a y^b z^c among the powers, which rise by degree.
static inline int place_of(int a, int b, int c) {
  int degree = a + b + c, rest = b + c;
  return degree * (degree + 1) * (degree + 2) / 6 + rest * (rest + 1) / 2 + c;
}

static inline void add_products(pc_floats sums[PC_POWERS], pc_vectors p, pc_floats weight) {
  UNROLLED for (int a = 0; a <= PC_DEGREE; a++, weight *= p.x) {
    pc_floats with_y = weight;
    UNROLLED for (int b = 0; a + b <= PC_DEGREE; b++, with_y *= p.y) {
      pc_floats with_z = with_y;
      UNROLLED for (int c = 0; a + b + c <= PC_DEGREE; c++, with_z *= p.z) sums[place_of(a, b, c)] += with_z;
    }
  }
}

void pc_sum_powers(pc_sites sites, const pc_run *runs, int first, const pc_moments *m, pc_powers *powers) {
  *powers = (pc_powers){.origin = {0}};
  if (m->count == 0) return;
  pc_vec3 origin = {(float)(m->xw / m->ww), (float)(m->yw / m->ww), (float)(m->zw / m->ww)};
  pc_symmetric scatter = pc_scatter_of(m);
  float unit = (float)sqrt(pc_max(scatter.xx + scatter.yy + scatter.zz, 0) / m->ww); // keeps floats in range
  if (!(unit > 0)) unit = 1;
  pc_floats sums[PC_POWERS] = {{0}};
  for (int r = first; r >= 0; r = runs[r].next)
    for (int at = runs[r].begin; at < runs[r].end; at += PC_LANES) {
      pc_site_lanes s = pc_load_sites(sites, at);
      pc_mask taken = pc_first_lanes(runs[r].end - at) & pc_positive(s.w);
      pc_vectors p = pc_minus(pc_times((pc_vectors){s.x, s.y, s.z}, 1 / s.w), pc_splat3(origin));
      p = pc_times((pc_vectors){pc_only(taken, p.x), pc_only(taken, p.y), pc_only(taken, p.z)},
                   pc_splat(1 / unit));
      add_products(sums, p, pc_only(taken, s.w * s.w));
    }
  *powers = (pc_powers){.origin = {origin.x, origin.y, origin.z}};
  double scale = 1;
  for (int degree = 0; degree <= PC_DEGREE; degree++, scale *= unit)
    for (int k = place_of(degree, 0, 0); k < place_of(degree + 1, 0, 0); k++)
      powers->sums[k] = scale * pc_sum(sums[k]);
}

static inline int place_along(int axis, int own, int second, int third) {
  if (axis == 0) return place_of(own, second, third);
  return axis == 1 ? place_of(second, own, third) : place_of(second, third, own);
}

// Adds `distance` to one coordinate of every point. Each pass is a row of Pascal's triangle.
static inline void shift(double sums[PC_POWERS], int axis, double distance) {
  UNROLLED for (int b = 0; b < PC_DEGREE; b++) UNROLLED for (int c = 0; b + c < PC_DEGREE; c++)
      UNROLLED for (int pass = 0; pass < PC_DEGREE - b - c; pass++)
          UNROLLED for (int a = PC_DEGREE - b - c; a > pass; a--) sums[place_along(axis, a, b, c)] +=
      distance * sums[place_along(axis, a - 1, b, c)];
}

void pc_add_powers(pc_powers *sum, const pc_powers *other) {
  pc_powers lighter = *other;
  if (lighter.sums[0] > sum->sums[0]) {
    lighter = *sum;
    *sum = *other;
  }
  UNROLLED for (int axis = 0; axis < 3; axis++)
      shift(lighter.sums, axis, lighter.origin[axis] - sum->origin[axis]);
  for (int k = 0; k < PC_POWERS; k++) sum->sums[k] += lighter.sums[k];
}

// A product of two directions' coordinates, as a polynomial in x, y and z.
static void multiply(const double u[3], const double v[3], double out[QUADRATIC]) {
  double *second = out + LINEAR;
  for (int j = 0; j < 3; j++)
    for (int k = j; k < 3; k++) *second++ = j == k ? u[j] * v[j] : u[j] * v[k] + u[k] * v[j];
}

// The lower triangle of the normal equations. The height comes last, and needs no square.
static void normal_equations(const pc_powers *powers, const double terms[TERMS + 1][QUADRATIC],
                             double equations[TERMS + 1][TERMS]) {
  double gram[QUADRATIC][QUADRATIC];
  UNROLLED for (int j = 0; j < QUADRATIC; j++) UNROLLED for (int k = 0; k < QUADRATIC; k++) {
    const int *p = EXPONENTS[j], *q = EXPONENTS[k];
    gram[j][k] = powers->sums[place_of(p[0] + q[0], p[1] + q[1], p[2] + q[2])];
  }
  UNROLLED for (int a = 0; a <= TERMS; a++) {
    bool linear = a < 3 || a == TERMS;
    int begin = linear ? 0 : LINEAR, end = linear ? LINEAR : QUADRATIC, last = pc_mini(a, TERMS - 1);
    double weighted[QUADRATIC] = {0};
    UNROLLED for (int j = begin; j < end; j++) {
      for (int k = 0; k < QUADRATIC; k++) weighted[k] += terms[a][j] * gram[j][k];
    }
    UNROLLED for (int b = 0; b <= last; b++) {
      equations[a][b] = 0;
      for (int k = b < 3 ? 0 : LINEAR; k < (b < 3 ? LINEAR : QUADRATIC); k++)
        equations[a][b] += weighted[k] * terms[b][k];
    }
  }
}

// Eliminates the terms in turn. Returns the error that the last three explain, and sets their coefficients.
static double solve(double m[TERMS + 1][TERMS], double coefficients[TERMS]) {
  double inverse[TERMS], diagonal[TERMS], gain = 0;
  for (int k = 0; k < TERMS; k++) diagonal[k] = m[k][k];
  UNROLLED for (int k = 0; k < TERMS; k++) {
    inverse[k] = m[k][k] > OPEN_TERM * diagonal[k] ? 1 / m[k][k] : 0;
    UNROLLED for (int a = k + 1; a <= TERMS; a++)
        UNROLLED for (int b = k + 1; b <= pc_mini(a, TERMS - 1); b++) m[a][b] -=
        m[a][k] * m[b][k] * inverse[k];
  }
  for (int k = TERMS - 1; k >= 3; k--) {
    double rest = m[TERMS][k];
    gain += rest * rest * inverse[k];
    for (int a = k + 1; a < TERMS; a++) rest -= m[a][k] * coefficients[a];
    coefficients[k] = rest * inverse[k];
  }
  return gain;
}

// The normal tilts against the height's gradient, of which only the part along the plane counts.
static void set_shape(pc_quadric *quadric, const double s[3], const double t[3], const double c[TERMS],
                      double scale) {
  for (int j = 0; j < 3; j++) {
    double gradient[3];
    for (int k = 0; k < 3; k++)
      gradient[k] = 2 * c[3] * s[j] * s[k] + c[4] * (s[j] * t[k] + t[j] * s[k]) + 2 * c[5] * t[j] * t[k];
    double across = pc_dot(gradient, quadric->normal);
    for (int k = 0; k < 3; k++) quadric->shape[k][j] = (across * quadric->normal[k] - gradient[k]) * scale;
  }
}

static double rms_turn(const pc_quadric *quadric, const double *sums) {
  double squares = 0;
  UNROLLED for (int j = 0; j < 3; j++) UNROLLED for (int k = 0; k < 3; k++) {
    int second = place_of((j == 0) + (k == 0), (j == 1) + (k == 1), (j == 2) + (k == 2));
    double scatter = sums[second] - sums[1 + j] * sums[1 + k] / sums[0];
    for (int row = 0; row < 3; row++) squares += quadric->shape[row][j] * quadric->shape[row][k] * scatter;
  }
  return sqrt(pc_max(squares / sums[0], 0));
}

pc_quadric pc_fit_quadric(const pc_powers *powers, const pc_plane *plane, pc_noise_model model) {
  pc_quadric quadric = {.normal = {plane->n[0], plane->n[1], plane->n[2]}};
  for (int k = 0; k < 3; k++) quadric.centre[k] = powers->origin[k] + powers->sums[1 + k] / powers->sums[0];
  double length = pc_normalize(quadric.normal), s[3], t[3];
  pc_axes_across(model == PC_ALONG_RAYS ? quadric.centre : quadric.normal, s, t);
  double terms[TERMS + 1][QUADRATIC] = {
      {1},
      {0, s[0], s[1], s[2]},
      {0, t[0], t[1], t[2]},
      [TERMS] = {pc_dot(plane->n, powers->origin) + plane->d, plane->n[0], plane->n[1], plane->n[2]}};
  multiply(s, s, terms[3]);
  multiply(s, t, terms[4]);
  multiply(t, t, terms[5]);
  double equations[TERMS + 1][TERMS], coefficients[TERMS];
  normal_equations(powers, terms, equations);
  quadric.gain = pc_max(solve(equations, coefficients), 0);
  set_shape(&quadric, s, t, coefficients, 1 / length);
  quadric.turn = rms_turn(&quadric, powers->sums);
  return quadric;
}

void pc_quadric_normal(const pc_quadric *quadric, const double place[3], double normal[3]) {
  double step[3];
  for (int k = 0; k < 3; k++) step[k] = place[k] - quadric->centre[k];
  for (int k = 0; k < 3; k++) normal[k] = quadric->normal[k] + pc_dot(quadric->shape[k], step);
  pc_normalize(normal);
}
