// Finds regions that are facets of a curved surface, or a sensor's artefacts (see slivers.h).
//
// A region is curved if a quadric fits it far better than its plane does. A narrow facet shows less,
// so its neighbours are asked too: at a crease two flat faces keep their angle right up to their
// border, while two facets bend towards each other and close it.
#include "regions/graph.h"
#include "regions/quadric.h"
#include "regions/slivers.h"

// A region by itself. Light that bounces twice makes a time-of-flight camera's flat faces sag.
static const double LONE_GAIN = 0.56;   // the quadric's error over the plane's that counts as far better
static const double LONE_CHANCE = 14;   // variances that the quadric must then gain in all
static const double SAGGING_RMS = 4;    // standard deviations; a region that fits this well may
static const double SAGGING_TURN = 3;   // turn this much more
static const double MIN_CORED = 300;    // sites that a region needs for its middle to be tested alone
static const double MAX_CORED_TURN = 3; // of the turn allowed; rounded edges do not explain more
static const double CORE = 0.32;        // the middle: where it has turned by this share of its whole turn
static const double CORE_TURN = 0.55;   // a middle that bends less than this share as much is flat

// Two facets.
static const double FACET_CHANCE = 8.7;  // variances that their quadrics must gain
static const double FACET_TURN = 0.4;    // of the turn allowed, for each by itself
static const double CLOSURE = 0.3;       // the share of their angle that they close
static const double OWN_CLOSURE = 0.13;  // and that each closes itself
static const double MAX_PAIR_ANGLE = 71; // degrees; a sharper bend is a crease
static const double MAX_SIZE_RATIO = 6;  // a facet condemns no neighbour this much larger
static const double MIN_BORDER = 0.28;   // of the side of a square as large as the smaller region

// The fringe of a surface that is known to be curved.
static const double FRINGE_ANGLE = 33;  // degrees from its tangent
static const double FRINGE_STEP = 10;   // standard deviations
static const double FRINGE_RATIO = 1.3; // of its size, at most
static const double FRINGE_SHARE = 0.1; // of the data, at most

// A strip along a corner that bends is the sensor's rounding of that corner, and condemns no other.
static const double FILLET_TURN = 0.5;  // of the turn allowed
static const double FILLET_CHANCE = 12; // variances that its quadric must gain

enum { CHUNK_REGIONS = 6 };

typedef struct {
  pc_quadric quadric;
  double gain, turn; // independent variances; degrees. Both are 0 without a quadric.
} shape;

// Sensors round the edges of a flat face. A curved surface bends in its middle too.
static bool is_flat_inside(const pc_regions *regions, const pc_region *region, const shape *s,
                           const pc_region_sample *whole) {
  pc_region_sample core = *whole;
  pc_quadric quadric;
  pc_keep_core(&s->quadric, CORE * s->turn, &core);
  pc_fit_quadric(&quadric, region, regions->frame.model, &core);
  return pc_quadric_turn(&quadric, whole) < CORE_TURN * s->turn;
}

static bool fails_alone(const pc_regions *regions, int label, double max_turn, shape *s) {
  const pc_region *region = &regions->of[label];
  pc_region_sample sample;
  pc_sample_region(regions, label, PC_SAMPLE_SIZE, &sample);
  if (pc_is_veil(regions, label, &sample) || pc_is_speckle(regions, label)) return true;
  if (sample.count < 2 * PC_QUADRIC_TERMS) return false;
  double curved = pc_fit_quadric(&s->quadric, region, regions->frame.model, &sample),
         flat = pc_sample_error(&sample, &region->fit.plane);
  s->gain = (flat - curved) * region->moments.count / sample.count / regions->frame.correlation;
  s->turn = pc_quadric_turn(&s->quadric, &sample);
  if (s->turn > FACET_TURN * max_turn && s->turn < MAX_CORED_TURN * max_turn &&
      region->moments.count > MIN_CORED && is_flat_inside(regions, region, s, &sample))
    s->turn = 0;
  double allowed = pc_region_rms(region) < SAGGING_RMS ? SAGGING_TURN * max_turn : max_turn;
  return curved < LONE_GAIN * flat && s->gain > LONE_CHANCE && s->turn > allowed;
}

typedef struct {
  const pc_regions *regions;
  double max_turn;
  shape *shapes;
  bool *curved;
} lone_job;

static void judge_alone(void *data, pc_span span) {
  const lone_job *job = data;
  for (int label = span.begin + 1; label <= span.end; label++)
    job->curved[label] = !isfinite(job->regions->of[label].fit.error) ||
                         fails_alone(job->regions, label, job->max_turn, &job->shapes[label]);
}

// The share of the angle to the other side's plane that one side closes by bending.
static double closure(const pc_regions *regions, const shape *shapes, const pc_border *border, int side) {
  int label = side ? border->b : border->a;
  if (shapes[label].turn == 0) return 0;
  pc_plane own = regions->of[label].fit.plane, other = regions->of[side ? border->a : border->b].fit.plane;
  pc_normalize(own.n), pc_normalize(other.n);
  double sign = regions->frame.model == PC_ALONG_RAYS ? 1 : copysign(1, pc_dot(own.n, other.n)), bent[3],
         apart[3];
  pc_site_sum place = border->side[0] + border->side[1];
  pc_quadric_normal(&shapes[label].quadric, (const float *)&place, bent);
  for (int k = 0; k < 3; k++) bent[k] -= own.n[k], apart[k] = sign * other.n[k] - own.n[k];
  return pc_dot(bent, apart) / pc_dot(apart, apart);
}

static void judge_pair(const pc_regions *regions, const shape *shapes, const pc_border *border,
                       double max_turn, bool *curved) {
  const int labels[2] = {border->a, border->b};
  const pc_region *pair[2] = {&regions->of[border->a], &regions->of[border->b]};
  double cosine = pc_plane_cosine(&pair[0]->fit.plane, &pair[1]->fit.plane, regions->frame.model);
  if (!(cosine > cos(pc_radians(MAX_PAIR_ANGLE)) && cosine < cos(pc_radians(max_turn / 2)))) return;
  if (border->length < MIN_BORDER * sqrt(pc_min(pair[0]->moments.count, pair[1]->moments.count))) return;
  const double closed[2] = {closure(regions, shapes, border, 0), closure(regions, shapes, border, 1)};
  if (!(closed[0] + closed[1] > CLOSURE) || shapes[labels[0]].gain + shapes[labels[1]].gain < FACET_CHANCE)
    return;
  for (int side = 0; side < 2; side++)
    curved[labels[side]] |= closed[side] > OWN_CLOSURE && shapes[labels[side]].turn > FACET_TURN * max_turn &&
                            pair[side]->moments.count < MAX_SIZE_RATIO * pair[!side]->moments.count;
}

// Whether one side carries on from the other's quadric, with no step and no crease.
static bool carries_on(const pc_regions *regions, const shape *shapes, const pc_border *border, int label,
                       int from) {
  const pc_region *own = &regions->of[label], *other = &regions->of[from];
  if (shapes[from].turn == 0 ||
      own->moments.count > pc_min(FRINGE_RATIO * other->moments.count, FRINGE_SHARE * regions->site_count))
    return false;
  if (border->length < MIN_BORDER * sqrt(own->moments.count) ||
      pc_step_across(border, &own->fit.plane, &own->fit.plane) > FRINGE_STEP)
    return false;
  pc_plane tangent;
  pc_site_sum place = border->side[0] + border->side[1];
  pc_quadric_normal(&shapes[from].quadric, (const float *)&place, tangent.n);
  return pc_plane_cosine(&tangent, &own->fit.plane, regions->frame.model) > cos(pc_radians(FRINGE_ANGLE));
}

// Turns a region's own verdict into that which also counts its neighbours'.
static void judge_borders(const lone_job *lone, const pc_borders *borders, const bool *fillets,
                          bool *verdicts) {
  const pc_border *end = borders->list + borders->count;
  for (const pc_border *border = borders->list; border < end; border++)
    if (!fillets[border->a] && !fillets[border->b])
      judge_pair(lone->regions, lone->shapes, border, lone->max_turn, lone->curved);
  for (int label = 0; label <= lone->regions->top; label++)
    verdicts[label] = lone->curved[label] || fillets[label];
  for (const pc_border *border = borders->list; border < end; border++) {
    int from = lone->curved[border->a] ? border->a : border->b, label = border->a + border->b - from;
    if (lone->curved[from] && !fillets[from] && !verdicts[label])
      verdicts[label] = carries_on(lone->regions, lone->shapes, border, label, from);
  }
}

bool *pc_find_curved(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, double max_turn) {
  lone_job lone = {regions, max_turn, PC_ZEROED(ctx, shape, regions->top + 1),
                   PC_ZEROED(ctx, bool, regions->top + 1)};
  bool *fillets = pc_find_corner_strips(ctx, regions, borders),
       *verdicts = PC_SCRATCH(ctx, bool, regions->top + 1);
  if (!pc_parallel(ctx, judge_alone, &lone, regions->top, CHUNK_REGIONS)) return NULL;
  for (int label = 1; label <= regions->top; label++)
    fillets[label] &=
        lone.shapes[label].turn > FILLET_TURN * max_turn && lone.shapes[label].gain > FILLET_CHANCE;
  judge_borders(&lone, borders, fillets, verdicts);
  return verdicts;
}
