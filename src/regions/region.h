// A region is the sites with one label. All that is known of it adds up, or follows from what does.
#pragma once

#include "regions/lattice.h"
#include "regions/quadric.h"

// Chance adds more than this to the error of a plane one time in a thousand (chi-square, 3 degrees of
// freedom).
#define PC_CHANCE_ERROR 16.3
// And a site's error is more than this as rarely. In variances.
#define PC_MAX_SITE_ERROR 10.8F
// A surface is no thicker than this share of its breadth, as variances: a third, as lengths.
#define PC_DISC 0.1F
enum { PC_MIN_REGION = 16 }; // sites; a few more than a seed, so that growth has tested its plane

typedef struct {
  pc_moments moments;
  double size; // in pixels or points
  pc_powers powers;
  pc_fit fit; // of the moments
} pc_region;

// The sites of each label.
typedef struct {
  int *first; // by label: its first run, or -1
  pc_run *runs;
} pc_run_lists;

bool pc_list_runs_by_label(pc_context *ctx, const pc_labels *labels, pc_run_lists *members);

// Fills in regions[n] for label n + 1.
bool pc_gather_regions(pc_context *ctx, const pc_lattice *lattice, const pc_labels *labels,
                       pc_region *regions);

// How a region spreads along its plane: standard deviations, the lesser first, and their directions.
typedef struct {
  double centre[3], radii[2], axes[2][3];
} pc_ellipse;

pc_ellipse pc_ellipse_of(const pc_region *region);

// In standard deviations.
static inline double pc_ellipse_distance(const pc_ellipse *e, const double point[3]) {
  const double offset[3] = {point[0] - e->centre[0], point[1] - e->centre[1], point[2] - e->centre[2]};
  return sqrt(pc_square(pc_dot(offset, e->axes[0]) / e->radii[0]) +
              pc_square(pc_dot(offset, e->axes[1]) / e->radii[1]));
}

// Leaves the fit to the caller.
static inline void pc_add_region(pc_region *sum, const pc_region *other) {
  sum->moments = pc_joined(&sum->moments, &other->moments);
  sum->size += other->size;
  pc_add_powers(&sum->powers, &other->powers);
}

static inline bool pc_has_plane(const pc_region *region) { return isfinite(region->fit.error); }

// The mean squared error of its sites, in variances.
static inline double pc_roughness(const pc_region *region) {
  return region->fit.error / pc_max(region->moments.count - 3, 1);
}

// How much a rough region widens its sites' noise.
static inline float pc_spread(const pc_region *region) {
  return (float)sqrt(pc_max(pc_roughness(region), 1));
}

// The one test for "the same plane within the noise". So many sites may each lie a standard deviation
// off, as a sensor's fixed pattern puts them, and chance adds its share.
static inline double pc_allowed_error(const pc_frame *frame, double count) {
  return count + PC_CHANCE_ERROR * frame->correlation;
}

// How many sites show the difference between two regions' planes.
static inline double pc_pair_count(const pc_region *a, const pc_region *b) {
  return a->moments.count * b->moments.count / (a->moments.count + b->moments.count);
}

// The error that one plane adds over two, as a share of what is allowed.
static inline double pc_noise_cost(const pc_frame *frame, const pc_region *a, const pc_region *b) {
  pc_moments both = pc_joined(&a->moments, &b->moments);
  double added = pc_fit_plane(&both, frame->model).error - a->fit.error - b->fit.error;
  return pc_max(added, 0) / pc_allowed_error(frame, pc_pair_count(a, b));
}
