// Finds regions that are facets of a curved surface.
//
// A region is curved if a quadric fits it far better than its plane does. A facet is usually too
// narrow to show that, so neighbours are tested in pairs too: one quadric has as many parameters as
// two planes, and fits better than they do only where the surface bends without a crease.
#include "graph/graph.h"

enum { SAMPLE = 96, TERMS = 6 };          // sites taken from a region; 1, s, t, ss, st, tt
static const double MAX_PAIR_ANGLE = 75;  // degrees; a sharper bend is a crease
static const double PAIR_GAIN = 1.0;      // the quadric's error over the two planes' that counts as better
static const double LONE_GAIN = 0.6;      // the same against one plane
static const double MIN_INNER = 20, LONE_TURN = 1.5;
static const double VEIL_ANGLE = 84, VEIL_INNER = 0.4;
static const double LONE_CHANCE = 30;     // variances that a quadric may gain by chance
static const double MAX_SIZE_RATIO = 6;   // a facet condemns no neighbour this much larger
static const double MIN_BORDER = 0.3;     // of the side of a square as large as the smaller region

typedef struct {
  int count, sites[SAMPLE];
} sample;

// Height over a base plane, as a quadratic in two coordinates across the noise's direction.
typedef struct {
  pc_noise_model model;
  pc_plane base;
  double centre[3], axis[3], across[2][3];
  double sums[TERMS + 1][TERMS + 1]; // lower triangle of the normal equations; the last row is the height
  double coefficients[TERMS];
} quadric;

static quadric start_quadric(const pc_moments *m, pc_noise_model model) {
  quadric q = {.model = model, .base = pc_fit_plane(m, model).plane};
  const double centroid[3] = {m->xw / m->ww, m->yw / m->ww, m->zw / m->ww};
  memcpy(q.axis, model == PC_ALONG_RAYS ? centroid : q.base.n, sizeof q.axis);
  if (model == PC_ISOTROPIC) memcpy(q.centre, centroid, sizeof q.centre);
  pc_normalize(q.axis);
  bool along_x = fabs(q.axis[0]) > 0.7;
  pc_cross(q.axis, (double[]){!along_x, along_x, 0}, q.across[0]);
  pc_normalize(q.across[0]);
  pc_cross(q.axis, q.across[0], q.across[1]);
  return q;
}

// A site's coordinates across the axis, and the scale that its noise gives it.
static double locate(const quadric *q, pc_sites sites, int i, double *s, double *t) {
  double w = sites.w[i];
  const double p[3] = {sites.x[i] - w * q->centre[0], sites.y[i] - w * q->centre[1], sites.z[i] - w * q->centre[2]};
  double scale = q->model == PC_ALONG_RAYS ? pc_dot(p, q->axis) : w, inverse = 1 / scale;
  *s = pc_dot(p, q->across[0]) * inverse, *t = pc_dot(p, q->across[1]) * inverse;
  return scale;
}

// Adds a sample to the fit, and returns its error on its own plane.
static double add_sample(quadric *q, const pc_regions *regions, const sample *from, int label) {
  pc_planef base = pc_narrow(&q->base, 1), own = pc_narrow(&regions->of[label].fit.plane, 1);
  double error = 0;
  for (int k = 0; k < from->count; k++) {
    int i = from->sites[k];
    double s, t, g = locate(q, regions->sites, i, &s, &t);
    const double row[TERMS + 1] = {g, g * s, g * t, g * s * s, g * s * t, g * t * t, pc_residual(base, regions->sites, i)};
    for (int a = 0; a <= TERMS; a++)
      for (int b = 0; b <= a; b++) q->sums[a][b] += row[a] * row[b];
    error += pc_square(pc_residual(own, regions->sites, i));
  }
  return error;
}

// Eliminates the terms in turn, skipping those the sites leave open. Returns the error left.
static double solve(quadric *q) {
  double(*m)[TERMS + 1] = q->sums, inverse[TERMS], diagonal[TERMS];
  for (int k = 0; k < TERMS; k++) diagonal[k] = m[k][k];
  for (int k = 0; k < TERMS; k++) {
    inverse[k] = m[k][k] > 1e-9 * diagonal[k] ? 1 / m[k][k] : 0;
    for (int a = k + 1; a <= TERMS; a++)
      for (int b = k + 1; b <= a; b++) m[a][b] -= m[a][k] * m[b][k] * inverse[k];
  }
  for (int k = TERMS - 1; k >= 0; k--) {
    double rest = m[TERMS][k];
    for (int a = k + 1; a < TERMS; a++) rest -= m[a][k] * q->coefficients[a];
    q->coefficients[k] = rest * inverse[k];
  }
  return m[TERMS][TERMS];
}

static void normal_at(const quadric *q, double s, double t, double normal[3]) {
  const double *c = q->coefficients;
  double slope_s = c[1] + 2 * c[3] * s + c[4] * t, slope_t = c[2] + c[4] * s + 2 * c[5] * t;
  double offset = q->model == PC_ALONG_RAYS ? c[0] - c[3] * s * s - c[4] * s * t - c[5] * t * t : 0;
  for (int k = 0; k < 3; k++)
    normal[k] = q->base.n[k] - offset * q->axis[k] - slope_s * q->across[0][k] - slope_t * q->across[1][k];
  pc_normalize(normal);
}

// The angle through which the quadric turns over the samples, in degrees: that of an even arc
// whose normals scatter as much.
static double turn_of(const quadric *q, pc_sites sites, const sample *const *samples, int sample_count) {
  double sum[3] = {0}, count = 0;
  for (int j = 0; j < sample_count; j++)
    for (int k = 0; k < samples[j]->count; k += 3, count++) {
      double s, t, normal[3];
      locate(q, sites, samples[j]->sites[k], &s, &t);
      normal_at(q, s, t, normal);
      for (int axis = 0; axis < 3; axis++) sum[axis] += normal[axis];
    }
  return pc_degrees(sqrt(24 * pc_max(1 - pc_normalize(sum) / count, 0)));
}

// Sensors round the edges of a flat face, so a grid's rim is left out.
static sample inner_part(const pc_labels *labels, const sample *all) {
  sample inner = {0};
  for (int k = 0, width = labels->width; k < all->count; k++) {
    int i = all->sites[k];
    const int32_t *at = labels->data + i;
    if (!width || i < width || i + width >= labels->count) continue;
    if (at[-1] == *at && at[1] == *at && at[-width] == *at && at[width] == *at) inner.sites[inner.count++] = i;
  }
  return inner;
}

static bool bends_alone(const pc_regions *regions, const sample *samples, int label, double max_turn) {
  const pc_region *region = &regions->of[label];
  sample inner = inner_part(regions->labels, &samples[label]);
  const sample *own = inner.count >= MIN_INNER ? &inner : &samples[label];
  if (own->count < 2 * TERMS) return false;
  quadric q = start_quadric(&region->moments, regions->frame.model);
  double flat = add_sample(&q, regions, own, label), curved = solve(&q);
  if (curved > LONE_GAIN * flat || (flat - curved) * region->moments.count < LONE_CHANCE * regions->frame.correlation * own->count) return false;
  return turn_of(&q, regions->sites, &own, 1) > LONE_TURN * max_turn;
}

static bool bend_together(const pc_regions *regions, const sample *samples, pc_border border, double max_turn) {
  const pc_region *a = &regions->of[border.a], *b = &regions->of[border.b];
  const sample *pair[2] = {&samples[border.a], &samples[border.b]};
  if (!pair[0]->count || !pair[1]->count) return false;
  if (border.length < MIN_BORDER * sqrt(pc_min(a->moments.count, b->moments.count))) return false;
  if (pc_plane_cosine(&a->fit.plane, &b->fit.plane, regions->frame.model) < cos(pc_radians(MAX_PAIR_ANGLE))) return false;
  pc_moments joint = pc_joined(&a->moments, &b->moments);
  quadric q = start_quadric(&joint, regions->frame.model);
  double flat = add_sample(&q, regions, pair[0], border.a);
  flat += add_sample(&q, regions, pair[1], border.b);
  return solve(&q) < PAIR_GAIN * flat && turn_of(&q, regions->sites, pair, 2) > max_turn;
}

// Sensors blur a depth edge into a thin veil, which they then see almost edge-on.
static bool is_veil(const pc_regions *regions, const sample *samples, int label) {
  const pc_region *region = &regions->of[label];
  if (regions->frame.model != PC_ALONG_RAYS) return false;
  const double ray[3] = {region->moments.xw, region->moments.yw, region->moments.zw}, *n = region->fit.plane.n;
  double facing = fabs(pc_dot(ray, n)) / sqrt(pc_dot(ray, ray) * pc_dot(n, n));
  return facing < cos(pc_radians(VEIL_ANGLE)) && inner_part(regions->labels, &samples[label]).count < VEIL_INNER * samples[label].count;
}

bool *pc_find_curved(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, double max_turn) {
  bool *curved = PC_ZEROED(ctx, bool, regions->top + 1);
  sample *samples = PC_SCRATCH(ctx, sample, regions->top + 1);
  if (ctx->failed) return NULL;
  for (int label = 1; label <= regions->top; label++) {
    bool defined = isfinite(regions->of[label].fit.error);
    samples[label].count = defined ? pc_sample_region(regions, label, SAMPLE, samples[label].sites) : 0;
    curved[label] = !defined || is_veil(regions, samples, label) || bends_alone(regions, samples, label, max_turn);
  }
  for (size_t i = 0; i < borders->count; i++) {
    pc_border border = borders->list[i];
    double ratio = regions->of[border.a].moments.count / regions->of[border.b].moments.count;
    bool a_open = !curved[border.a] && ratio < MAX_SIZE_RATIO, b_open = !curved[border.b] && 1 / ratio < MAX_SIZE_RATIO;
    if (!(a_open || b_open) || !bend_together(regions, samples, border, max_turn)) continue;
    curved[border.a] |= a_open, curved[border.b] |= b_open;
  }
  return curved;
}
