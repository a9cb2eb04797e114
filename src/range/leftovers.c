// A second look at the sites that no plane explains. A face two or three cells wide has no clean
// window for a normal, so it never became a superpixel. Here a region grows from any flat block of
// unlabelled sites.
#include "range/range.h"

static const double SEED_ERROR = 6; // variances, over a block of six sites
static const float MAX_SIGMAS = 2.7F;
static const double JITTER = 0.21; // of a ray, in pixels
static const int MIN_SITES = 16;
enum { FREE = 1, UNTRIED = 2 };

typedef struct {
  pc_sites sites;
  double pixel_angle;
  pc_labels *labels;
  int32_t *state;
  int *members, count;
  pc_moments moments;
} grower;

static inline void take(grower *g, int i) {
  pc_add_site(&g->moments, g->sites.x[i], g->sites.y[i], g->sites.z[i], g->sites.w[i]);
  g->members[g->count++] = i;
}

// The variance of the region's sites, in units of the noise model's.
static inline double variance_on(const grower *g, const pc_plane *plane) {
  const pc_moments *m = &g->moments;
  return 1 + pc_square(JITTER * g->pixel_angle * pc_slope(m, plane)) * (m->xx + m->yy + m->zz) / m->count;
}

static inline bool start_block(grower *g, int column, int row, int columns, int rows) {
  int width = g->labels->width, corner = row * width + column;
  if (column < 0 || column + columns > width || row + rows > g->labels->height) return false;
  for (int k = 0; k < columns * rows; k++)
    if (g->state[corner + k / columns * width + k % columns] != UNTRIED) return false;
  g->moments = (pc_moments){0}, g->count = 0;
  for (int k = 0; k < columns * rows; k++) take(g, corner + k / columns * width + k % columns);
  pc_fit fit = pc_fit_plane(&g->moments, PC_ALONG_RAYS);
  return fit.error < SEED_ERROR * variance_on(g, &fit.plane);
}

// The plane is fitted again after a ring of neighbours, if the region has grown by a quarter.
static inline void grow(grower *g) {
  int width = g->labels->width, fitted = 0;
  pc_planef plane = {0};
  for (int k = 0; k < g->count; k++) g->state[g->members[k]] = 0;
  for (int head = 0, ring_end = 0; head < g->count; head++) {
    if (head == ring_end && 4 * (ring_end = g->count) > 5 * fitted) {
      pc_fit fit = pc_fit_plane(&g->moments, PC_ALONG_RAYS);
      plane = pc_narrow(&fit.plane, isfinite(fit.error) ? 1 / sqrt(variance_on(g, &fit.plane)) : NAN),
      fitted = g->count;
    }
    for (int k = 0, near[4], found = pc_grid_neighbours(g->members[head], width, g->labels->count, near);
         k < found; k++)
      if (g->state[near[k]] && fabsf(pc_residual(plane, g->sites, near[k])) < MAX_SIGMAS)
        g->state[near[k]] = 0, take(g, near[k]);
  }
}

static inline unsigned free_squares(const int32_t *state, int width) {
  return pc_bits(
      pc_same(pc_loadi(state) & pc_loadi(state + 1) & pc_loadi(state + width) & pc_loadi(state + width + 1),
              pc_splati(UNTRIED)));
}

// From a free square, widened towards the frame's middle or downwards.
static inline void seed_at(grower *g, int column, int row, bool leftwards) {
  pc_labels *labels = g->labels;
  if (!start_block(g, column - leftwards, row, 3, 2) && !start_block(g, column, row, 2, 3)) return;
  grow(g);
  bool kept = g->count >= MIN_SITES;
  labels->top += kept;
  for (int k = 0; k < g->count; k++)
    *(kept ? &labels->data[g->members[k]] : &g->state[g->members[k]]) = kept ? labels->top : FREE;
}

// Each row is searched from both ends inwards, so that left and right are treated alike.
static void seed_regions(grower *g, int32_t *columns) {
  const int32_t *data = g->labels->data;
  const float *w = g->sites.w;
  int32_t *state = g->state, count = g->labels->count, width = g->labels->width;
  PC_SIMD for (int i = 0; i < count; i++) state[i] = UNTRIED * ((data[i] == 0) & (w[i] > 0));
  for (int row = 0; row + 1 < g->labels->height; row++) {
    int32_t *first = columns, *end = columns;
    for (int column = 0; column + 1 < width; column += PC_LANES)
      end = pc_append(end, column + pc_lane_numbers(),
                      free_squares(state + (size_t)row * width + column, width) &
                          pc_first_bits(width - 1 - column));
    while (first < end) {
      bool leftwards = *first > width - 2 - end[-1];
      seed_at(g, leftwards ? *--end : *first++, row, leftwards);
    }
  }
}

bool pc_seed_leftovers(pc_context *ctx, pc_sites sites, double pixel_angle, pc_labels *labels) {
  grower g = {.sites = sites,
              .pixel_angle = pixel_angle,
              .labels = labels,
              .state = PC_SCRATCH(ctx, int32_t, labels->count),
              .members = PC_SCRATCH(ctx, int, labels->count)};
  int32_t *columns = PC_SCRATCH(ctx, int32_t, labels->width + PC_LANES);
  if (!ctx->failed) seed_regions(&g, columns);
  return !ctx->failed;
}
