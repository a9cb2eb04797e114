// An algebraic fit (Kasa 1976) gives the start, and Gauss-Newton steps on the true distances finish.
// Each step weighs the points by the spread that the last one left, so that on exact data the fit
// closes in on one face, and lets go of its neighbours.
#include "shape/round.h"

#include "base/order.h"

enum { MAX_TERMS = 10 };
static const double MEDIAN_TO_SIGMA = 1.4826;
static const double TUKEY = 3.5;   // spreads, beyond which a point has no weight
static const double SETTLED = 0.9; // a step that leaves this share of the spread is the last

// The upper half of a linear fit's normal equations. The last column is the right side.
typedef struct {
  int terms, spanned; // by the others, once it is solved
  double least_share; // of a term's squares that the others must leave
  double m[MAX_TERMS][MAX_TERMS + 1];
} equations;

static inline void add_row(equations *s, int terms, const double *row, double value, double weight) {
  for (int a = 0; a < terms; a++) {
    for (int b = a; b < terms; b++) s->m[a][b] += weight * row[a] * row[b];
    s->m[a][MAX_TERMS] += weight * row[a] * value;
  }
}

// The matrix is positive, so it needs no pivots. A term that the others already span is set to 0.
// Returns the sum of squares that the fit explains.
static double solve(equations *s, double x[MAX_TERMS]) {
  double explained = 0, diagonal[MAX_TERMS];
  for (int a = 0; a < s->terms; a++) diagonal[a] = s->m[a][a];
  for (int a = 0; a < s->terms; a++) {
    bool is_spanned = !(s->m[a][a] > pc_max(s->least_share, 1e-13) * diagonal[a]);
    s->spanned += is_spanned;
    if (is_spanned) s->m[a][a] = INFINITY;
    explained += pc_square(s->m[a][MAX_TERMS]) / s->m[a][a];
    for (int b = a + 1; b < s->terms; b++) {
      double factor = s->m[a][b] / s->m[a][a];
      for (int c = b; c <= MAX_TERMS; c++) s->m[b][c] -= factor * s->m[a][c];
    }
  }
  for (int a = s->terms - 1; a >= 0; a--) {
    x[a] = s->m[a][MAX_TERMS];
    for (int b = a + 1; b < s->terms; b++) x[a] -= s->m[a][b] * x[b];
    x[a] /= s->m[a][a];
  }
  return explained;
}

// A sphere has the data's own axes.
static void axes_of(const pc_round *round, double axes[3][3]) {
  memcpy(axes[2], pc_is_sphere(round) ? (double[]){0, 0, 1} : round->axis, sizeof axes[2]);
  pc_axes_across(axes[2], axes[0], axes[1]);
}

static void place_in(double axes[3][3], const double origin[3], const double point[3], double out[3]) {
  double offset[3];
  pc_subtract(point, origin, offset);
  for (int k = 0; k < 3; k++) out[k] = pc_dot(axes[k], offset);
}

static void move_by(double point[3], double axes[3][3], double x, double y, double z) {
  for (int k = 0; k < 3; k++) point[k] += x * axes[0][k] + y * axes[1][k] + z * axes[2][k];
}

static double spread_of(const pc_fit_points *points, const pc_round *round) {
  float distances[PC_FIT_POINTS];
  if (!(round->radius > 0 && round->radius < INFINITY && pc_is_valid(round->centre))) return INFINITY;
  for (int i = 0; i < points->count; i++)
    distances[i] = (float)pc_min(fabs(pc_round_distance(round, points->at[i])) * points->weight[i], 1e30);
  double freedom = (double)points->count / pc_maxi(points->count - 5, 1); // a fit hides its parameters' share
  return MEDIAN_TO_SIGMA * freedom * pc_quantile(distances, points->count, 0.5);
}

double pc_guess_round(const pc_fit_points *points, pc_round *round) {
  double axes[3][3], x[MAX_TERMS], along = 0, is_sphere = pc_is_sphere(round);
  equations s = {.terms = 4};
  axes_of(round, axes);
  memcpy(round->centre, points->at[0], sizeof round->centre);
  for (int i = 0; i < points->count; i++) {
    double p[3];
    place_in(axes, round->centre, points->at[i], p);
    along += p[2] / points->count;
    p[2] *= is_sphere;
    add_row(&s, 4, (double[]){1, 2 * p[0], 2 * p[1], 2 * p[2]}, pc_dot(p, p), 1);
  }
  solve(&s, x);
  round->radius = sqrt(x[0] + pc_dot(x + 1, x + 1));
  move_by(round->centre, axes, x[1], x[2], is_sphere ? x[3] : along);
  return spread_of(points, round);
}

// How a point's distance falls with the radius, the centre and the axis. Returns the distance.
static inline double gradient_at(const pc_round *round, const double p[3], double row[MAX_TERMS]) {
  bool is_sphere = pc_is_sphere(round);
  double reach = sqrt(p[0] * p[0] + p[1] * p[1] + (is_sphere ? p[2] * p[2] : 0)), over = 1 / (reach + 1e-300);
  row[0] = 1;
  row[1] = p[0] * over;
  row[2] = p[1] * over;
  row[3] = p[2] * (is_sphere ? over : row[1]);
  row[4] = is_sphere ? 0 : p[2] * row[2];
  return reach - round->radius;
}

static void take_step(const pc_fit_points *points, pc_round *round, double spread) {
  double axes[3][3], x[MAX_TERMS], row[MAX_TERMS], p[3];
  equations s = {.terms = 5};
  axes_of(round, axes);
  for (int i = 0; i < points->count; i++) {
    place_in(axes, round->centre, points->at[i], p);
    double distance = gradient_at(round, p, row), over = pc_square(points->weight[i]);
    double room = 1 - over * pc_square(distance / (TUKEY * spread));
    if (room > 0) add_row(&s, 5, row, distance, over * room * room);
  }
  solve(&s, x);
  round->radius += x[0];
  move_by(round->centre, axes, x[1], x[2], pc_is_sphere(round) ? x[3] : 0);
  if (pc_is_sphere(round)) return;
  move_by(round->axis, axes, x[3], x[4], 0);
  pc_normalize(round->axis);
}

double pc_refine_round(const pc_fit_points *points, pc_round *round, double spread, int steps) {
  for (int step = 0; step < steps && spread > 0 && spread < INFINITY; step++) {
    double before = spread;
    take_step(points, round, spread);
    spread = spread_of(points, round);
    if (step > 0 && spread > SETTLED * before) break;
  }
  return spread;
}

// About the first point.
static pc_moments moments_of(const pc_fit_points *points) {
  pc_moments m = {0};
  for (int i = 0; i < points->count; i++) {
    double p[3], w = points->weight[i];
    pc_subtract(points->at[i], points->at[0], p);
    pc_add_site(&m, w * p[0], w * p[1], w * p[2], w);
  }
  return m;
}

double pc_flat_error(const pc_fit_points *points) {
  pc_moments m = moments_of(points);
  return sqrt(pc_fit_plane(&m, PC_ISOTROPIC).error / (points->count - 3));
}

// Points of a surface lie on one quadric at most, so only one of its ten terms follows from the others.
bool pc_span_a_surface(const pc_fit_points *points) {
  pc_moments m = moments_of(points);
  pc_symmetric scatter = pc_scatter_of(&m);
  pc_spectrum spectrum = pc_eigenvalues(scatter);
  pc_direction thin = pc_eigenvector(scatter, spectrum.low), longest = pc_eigenvector(scatter, spectrum.high);
  double axes[3][3] = {{longest.x, longest.y, longest.z}, {0}, {thin.x, thin.y, thin.z}};
  double mean[3] = {m.xw / m.ww, m.yw / m.ww, m.zw / m.ww};
  pc_cross(axes[2], axes[0], axes[1]);
  if (pc_normalize(axes[1]) < 0.5) return true; // as wide one way as another: a whole tube or ball
  for (int k = 0; k < 3; k++) mean[k] += points->at[0][k];
  equations s = {.terms = MAX_TERMS, .least_share = 1e-3};
  for (int i = 0; i < points->count; i++) {
    double p[3];
    place_in(axes, mean, points->at[i], p);
    double x = p[0], y = p[1], z = p[2];
    add_row(&s, MAX_TERMS, (double[]){1, x, y, z, x * x, x * y, y * y, x * z, y * z, z * z}, 0, 1);
  }
  solve(&s, (double[MAX_TERMS]){0});
  return s.spanned <= 1;
}

// A cylinder may taper, bulge and bend. A sphere may become an ellipsoid.
static void add_freedom(const pc_round *round, const double p[3], double row[MAX_TERMS]) {
  if (pc_is_sphere(round)) {
    const double *n = row + 1;
    memcpy(row + 5, (double[]){n[0] * n[1], n[0] * n[2], n[1] * n[2], n[0] * n[0], n[1] * n[1]},
           5 * sizeof *row);
  } else {
    double z = p[2];
    memcpy(row + 5, (double[]){z, z * z, z * row[3], z * row[4], 0}, 5 * sizeof *row);
  }
}

pc_round_errors pc_round_errors_of(const pc_fit_points *points, const pc_round *round) {
  double axes[3][3], x[MAX_TERMS], row[MAX_TERMS], p[3], squares = 0, weights = 0, along = 0, lengths = 0;
  equations s = {.terms = MAX_TERMS};
  axes_of(round, axes);
  for (int i = 0; i < points->count; i++) {
    place_in(axes, round->centre, points->at[i], p);
    double distance = gradient_at(round, p, row), w = points->weight[i];
    add_freedom(round, p, row);
    add_row(&s, MAX_TERMS, row, distance, w * w);
    squares += pc_square(w * distance);
    weights += w * w;
    along += w * w * p[2];
    lengths += pc_square(w * p[2]);
  }
  double freedom = points->count - MAX_TERMS;
  double explained = pc_min(solve(&s, x), squares);
  double extent =
      pc_is_sphere(round) ? weights * pc_square(round->radius / 2) : lengths - along * along / weights;
  return (pc_round_errors){sqrt(squares / freedom), sqrt((squares - explained) / freedom),
                           sqrt(explained / extent)};
}

// A full turn less the widest gap, unless evenly random points would leave one half as wide.
double pc_arc_of(const pc_fit_points *points, const pc_round *round) {
  enum { BINS = 360 };
  bool seen[BINS] = {0};
  double axes[3][3], p[3], mean[3] = {0};
  axes_of(round, axes);
  for (int i = 0; i < points->count; i++) {
    place_in(axes, round->centre, points->at[i], p);
    seen[(int)((atan2f((float)p[1], (float)p[0]) / (2 * M_PI) + 1) * BINS) % BINS] = true;
    for (int k = 0; k < 3; k++) mean[k] += p[k] / (points->count * round->radius);
  }
  if (pc_is_sphere(round)) return 2 * acos(pc_min(2 * sqrt(pc_dot(mean, mean)) - 1, 1)); // as for a cap
  int widest = 0;
  for (int bin = 0, gap = 0; bin < 2 * BINS; bin++) {
    gap = seen[bin % BINS] ? 0 : gap + 1;
    widest = pc_maxi(widest, gap);
  }
  double share = (double)widest / BINS;
  return 2 * M_PI * (share < 2 * log(points->count) / points->count ? 1 : 1 - share);
}
