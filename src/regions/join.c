// Are these two regions one surface? See evidence.h, and docs/methods.md for what each clue measures.
#include "regions/evidence.h"

enum {
  BIAS,
  ADDED,
  MISFIT,
  GROWTH,
  RELIEF,
  THICKNESS,
  TURN,
  LARGE_TURN,
  GAIN,
  CREASE,
  KINK,
  STEP,
  INCIDENCE,
  CONCAVE,
  SPAN,
  ENCLOSURE,
  THINNING,
  NOISE,
  NEAR
};

const char *const PC_JOIN_NAMES[] = {
    "bias",     "added",  "misfit",        "growth",    "relief",         "thickness", "turn", "large_turn",
    "gain",     "crease", "kink",          "step",      "incidence",      "concave",   "span", "enclosure",
    "thinning", "noise",  "near_waviness", "near_turn", "near_roughness", "near_size"};

// A fitted function knows nothing of what its data lacked, so these hold whatever it says.
static const double MIN_COSINE = 0.5;    // no sensor bends a wall by 60 degrees
static const double LEAST_RELIEF = 1e-4; // of the distance or the length: a tenth of a millimetre in a metre

// The two regions by size, and their union.
typedef struct {
  pc_noise_model model;
  const pc_region *small, *large;
  const pc_traits *small_traits, *large_traits;
  pc_region both;
  pc_spectrum spread; // of the union
  double added;       // the error that one plane adds over two
} candidate;

static void describe_fit(const candidate *c, double *clues) {
  const pc_moments *small = &c->small->moments, *both = &c->both.moments;
  double weight = small->ww * c->large->moments.ww / both->ww; // of the difference between the planes
  double length =
      c->model == PC_ALONG_RAYS ? 1 : sqrt(c->spread.high / both->ww); // errors along rays are relative
  double sigma = sqrt(pc_pair_count(c->small, c->large) / weight);
  double spacing = c->model == PC_ALONG_RAYS
                       ? 1
                       : sqrt(pc_eigenvalues(pc_scatter_of(small)).high / small->ww / c->small->size);
  clues[ADDED] = pc_log(c->added, PC_CHANCE_GAIN);
  clues[MISFIT] =
      pc_log(pc_max(pc_plane_error(small, &c->large->fit.plane) - c->small->fit.error, 0) / small->count,
             PC_LEAST_ERROR);
  clues[GROWTH] = pc_log(
      c->added / (c->small->fit.error + c->large->fit.error + PC_LEAST_ERROR * both->count), PC_LEAST_ERROR);
  clues[RELIEF] = pc_log(sqrt(c->added / weight) / length, LEAST_RELIEF);
  clues[THICKNESS] = pc_log(pc_thickness(&c->both, c->spread), PC_LEAST_THICKNESS);
  clues[NOISE] = pc_log(sigma / spacing, LEAST_RELIEF);
  clues[THINNING] = pc_log(c->both.size / both->count, 0);
  clues[INCIDENCE] = pc_min(pc_facing(small, &c->small->fit.plane, c->model),
                            pc_facing(&c->large->moments, &c->large->fit.plane, c->model));
}

// One quadric follows a warped wall nearly as well as two do, but not a crease.
static void describe_bend(const candidate *c, double *clues) {
  const pc_quadric *small = &c->small_traits->quadric, *large = &c->large_traits->quadric;
  pc_quadric both = pc_fit_quadric(&c->both.powers, &c->both.fit.plane, c->model);
  clues[TURN] = pc_log(both.turn, PC_LEAST_ANGLE);
  clues[LARGE_TURN] = pc_log(large->turn, PC_LEAST_ANGLE);
  clues[GAIN] = pc_gain_share(&c->both, &both);
  clues[CREASE] =
      pc_log(pc_max(c->added - both.gain + small->gain + large->gain, 0) / c->added, PC_LEAST_ANGLE);
  clues[CONCAVE] =
      c->model == PC_ALONG_RAYS && pc_dot(c->large->fit.plane.n, small->centre) + c->large->fit.plane.d > 0;
}

static void describe_border(const candidate *c, const pc_border_sums *border, double step, double *clues) {
  const double *one = c->small_traits->near, *other = c->large_traits->near;
  clues[KINK] = pc_log(pc_kink_at(border, &c->small_traits->quadric, &c->large_traits->quadric, c->model),
                       PC_LEAST_ANGLE);
  clues[STEP] = pc_log(step, sqrt(PC_LEAST_ERROR));
  clues[SPAN] = pc_log(border->hidden / border->length, 1);
  clues[ENCLOSURE] = pc_touching_length(border) / pc_max(c->small_traits->rim, 1);
  for (int k = 1; k < PC_NEAR_SUMS; k++)
    clues[NEAR + k - 1] = (one[k] + other[k]) / (one[PC_NEAR_WEIGHT] + other[PC_NEAR_WEIGHT]);
}

// Whether they meet at a corner, or at a step that the noise of both sides cannot make.
static bool meet_sharply(const candidate *c, const pc_border_sums *border, double step) {
  double limit = 4 * PC_MAX_SITE_ERROR * pc_max(pc_max(pc_roughness(c->small), pc_roughness(c->large)), 1);
  return pc_plane_cosine(&c->small->fit.plane, &c->large->fit.plane, c->model) < MIN_COSINE ||
         (border->hidden == 0 && step * step > limit);
}

// Only a cloud can go round a thing. The facets of a tank would end as one blob, whose plane means nothing.
static bool curls_up(const candidate *c) {
  return c->model == PC_ISOTROPIC && pc_square(pc_thickness(&c->both, c->spread)) > PC_DISC;
}

// Two large regions may also meet smoothly and still turn through a corner, as a tunnel's floor and wall do.
static bool bends_far(const candidate *c, const double *clues) {
  double turn = acos(MIN_COSINE) / sqrt(12); // the rms of an even arc
  return c->small->moments.count > PC_MIN_REGION * PC_MIN_REGION &&
         clues[TURN] > pc_log(turn, PC_LEAST_ANGLE);
}

bool pc_join_evidence(const pc_pair *pair, double clues[PC_JOIN_CLUES]) {
  int s = pair->regions[1]->moments.count < pair->regions[0]->moments.count;
  candidate c; // not zeroed: most pairs need little of it
  c.model = pair->frame->model;
  c.small = pair->regions[s];
  c.large = pair->regions[!s];
  c.small_traits = pair->traits[s];
  c.large_traits = pair->traits[!s];
  c.both.moments = pc_joined(&c.small->moments, &c.large->moments);
  c.both.fit = pc_fit_plane(&c.both.moments, c.model);
  c.added = pc_max(c.both.fit.error - c.small->fit.error - c.large->fit.error, 1e-9);
  bool beyond_noise = c.added > pc_allowed_error(pair->frame, pc_pair_count(c.small, c.large));
  double step = pc_step_across(pair->border, &c.small->fit.plane, &c.large->fit.plane);
  if (!pc_has_plane(&c.both) || (beyond_noise && meet_sharply(&c, pair->border, step))) return false;
  c.spread = pc_eigenvalues(pc_scatter_of(&c.both.moments));
  if (beyond_noise && curls_up(&c)) return false;
  c.both.size = c.small->size + c.large->size;
  c.both.powers = c.large->powers;
  pc_add_powers(&c.both.powers, &c.small->powers);
  clues[BIAS] = 1;
  describe_fit(&c, clues);
  describe_bend(&c, clues);
  describe_border(&c, pair->border, step, clues);
  return !bends_far(&c, clues);
}

// A cloud's noise is measured place by place, and where that falls short, a scan line or a slice of a thick
// wall passes for a face that crosses the wall. It stands no farther out than the wall's own points, though.
// Returns its squared height, as a share of twice theirs.
static double height_of_sliver(const pc_pair *pair) {
  int s = pair->regions[1]->moments.count < pair->regions[0]->moments.count;
  const pc_region *small = pair->regions[s], *large = pair->regions[!s];
  if (pair->frame->model != PC_ISOTROPIC || pair->border->hidden > 0 ||
      pc_plane_cosine(&small->fit.plane, &large->fit.plane, PC_ISOTROPIC) >= MIN_COSINE)
    return INFINITY;
  double scatter = pc_max(large->fit.error, large->moments.count) / large->moments.ww;
  return pc_plane_error(&small->moments, &large->fit.plane) / small->moments.ww / (2 * scatter);
}

double pc_odds_against_join(const pc_model *model, const pc_pair *pair) {
  double clues[PC_JOIN_CLUES], noise_cost = pc_noise_cost(pair->frame, pair->regions[0], pair->regions[1]);
  noise_cost = pc_min(noise_cost, height_of_sliver(pair));
  double odds = pc_join_evidence(pair, clues) ? pc_odds_against(&model->join, clues) : INFINITY;
  return noise_cost < 1 ? pc_min(odds, noise_cost) : odds; // one plane within the noise is one surface
}
