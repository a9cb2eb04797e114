// Finds regions that are facets of a curved surface, or veils across a depth edge.
//
// A region is curved if a quadric fits it far better than its plane does. A facet is usually too
// narrow to show that, so neighbours are tested in pairs too: one quadric has as many parameters as
// two planes, and fits better than they do only where the surface bends without a crease.
#include "graph/graph.h"
#include "graph/quadric.h"

static const double PAIR_GAIN = 1.0;     // the quadric's error over the two planes' that counts as better
static const double MAX_PAIR_ANGLE = 75; // degrees; a sharper bend is a crease
static const double MAX_SIZE_RATIO = 6;  // a facet condemns no neighbour this much larger
static const double MIN_BORDER = 0.3;    // of the side of a square as large as the smaller region
static const double LONE_GAIN = 0.6;     // the quadric's error over one plane's that counts as far better
static const double LONE_CHANCE = 30;    // variances that a quadric may gain by chance
static const double LONE_TURN = 1.5;     // on the turn allowed: real faces sag towards their edges
static const int MIN_INNER = 20;         // sites that must be left to test a region without its rim
static const double VEIL_ANGLE = 84;     // degrees between a veil's normal and the ray
static const double VEIL_INNER = 0.4;    // the share of a veil's sites that are off its rim, at most

// Sensors round the edges of a flat face, so a grid's rim is cleared. Returns how many are left.
static int clear_rim(const pc_labels *labels, pc_region_sample *sample) {
  int left = 0, width = labels->width;
  for (int k = 0; k < sample->count; k++) {
    int i = sample->site[k];
    const int32_t *at = labels->data + i;
    bool inner = width && i >= width && i + width < labels->count && ((at[-1] == *at) & (at[1] == *at) & (at[-width] == *at) & (at[width] == *at));
    sample->w[k] *= (float)inner, left += inner;
  }
  return left;
}

static bool is_edge_on(const pc_region *region) {
  const double ray[3] = {region->moments.xw, region->moments.yw, region->moments.zw}, *n = region->fit.plane.n;
  return fabs(pc_dot(ray, n)) < cos(pc_radians(VEIL_ANGLE)) * sqrt(pc_dot(ray, ray) * pc_dot(n, n));
}

static bool fails_alone(const pc_regions *regions, const pc_region_sample *whole, int label, double max_turn) {
  const pc_region *region = &regions->of[label];
  pc_region_sample inner = *whole;
  int count = clear_rim(regions->labels, &inner);
  if (regions->frame.model == PC_ALONG_RAYS && count < VEIL_INNER * whole->count && is_edge_on(region)) return true;
  const pc_region_sample *sample = count >= MIN_INNER ? &inner : whole;
  if (sample == whole) count = whole->count;
  if (count < 2 * PC_QUADRIC_TERMS) return false;
  pc_quadric quadric;
  double curved = pc_fit_quadric(&quadric, &region->moments, regions->frame.model, &sample, 1), flat = pc_sample_error(sample, &region->fit.plane);
  if (curved > LONE_GAIN * flat || (flat - curved) * region->moments.count < LONE_CHANCE * regions->frame.correlation * count) return false;
  return pc_quadric_turn(&quadric, &sample, 1) > LONE_TURN * max_turn;
}

static bool bend_together(const pc_regions *regions, const pc_region_sample *samples, const pc_border *border, double max_turn) {
  const pc_region *a = &regions->of[border->a], *b = &regions->of[border->b];
  const pc_region_sample *pair[2] = {&samples[border->a], &samples[border->b]};
  if (!pair[0]->count || !pair[1]->count) return false;
  if (border->length < MIN_BORDER * sqrt(pc_min(a->moments.count, b->moments.count))) return false;
  if (pc_plane_cosine(&a->fit.plane, &b->fit.plane, regions->frame.model) < cos(pc_radians(MAX_PAIR_ANGLE))) return false;
  pc_moments joint = pc_joined(&a->moments, &b->moments);
  pc_quadric quadric;
  double flat = pc_sample_error(pair[0], &a->fit.plane) + pc_sample_error(pair[1], &b->fit.plane);
  return pc_fit_quadric(&quadric, &joint, regions->frame.model, pair, 2) < PAIR_GAIN * flat && pc_quadric_turn(&quadric, pair, 2) > max_turn;
}

bool *pc_find_curved(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, double max_turn) {
  bool *curved = PC_ZEROED(ctx, bool, regions->top + 1);
  pc_region_sample *samples = PC_SCRATCH(ctx, pc_region_sample, regions->top + 1);
  if (ctx->failed) return NULL;
  for (int label = 1; label <= regions->top; label++) {
    bool defined = isfinite(regions->of[label].fit.error);
    pc_sample_region(regions, defined ? label : 0, PC_SAMPLE_SIZE, &samples[label]);
    curved[label] = !defined || fails_alone(regions, &samples[label], label, max_turn);
  }
  for (size_t i = 0; i < borders->count; i++) {
    const pc_border *border = &borders->list[i];
    double ratio = regions->of[border->a].moments.count / regions->of[border->b].moments.count;
    bool a_open = !curved[border->a] && ratio < MAX_SIZE_RATIO, b_open = !curved[border->b] && 1 / ratio < MAX_SIZE_RATIO;
    if (!(a_open || b_open) || !bend_together(regions, samples, border, max_turn)) continue;
    curved[border->a] |= a_open, curved[border->b] |= b_open;
  }
  return curved;
}
