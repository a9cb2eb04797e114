// The two decisions: are these two regions one surface (join.c), and is this surface a plane (classify.c)?
//
// Each is a logistic function of a few clues, which all follow from the sums that a region graph holds. No
// clue has a unit, and none looks further than a few regions away. lua/planecut/model.lua has their weights.
#pragma once

#include "graph/graph.h"
#include "regions/borders.h"

enum { PC_JOIN_CLUES = 22, PC_PLANE_CLUES = 18, PC_MAX_TERMS = 48 };
extern const char *const PC_JOIN_NAMES[PC_JOIN_CLUES], *const PC_PLANE_NAMES[PC_PLANE_CLUES];

// The log odds are a sum of terms. Each is a weight times two clues, of which one may be clue 0, which is 1.
typedef struct {
  int count;
  struct pc_term {
    int first, second;
    double weight;
  } terms[PC_MAX_TERMS];
} pc_decision;

typedef struct {
  pc_decision join, plane;
} pc_model;

static inline double pc_odds_against(const pc_decision *decision, const double *clues) {
  double sum = 0;
  for (const struct pc_term *term = decision->terms; term < decision->terms + decision->count; term++)
    sum += term->weight * clues[term->first] * clues[term->second];
  return exp(-sum);
}

// Most clues are logarithms. Each has a floor, under which a sensor shows no difference.
#define PC_LEAST_ANGLE 0.02 // radians
#define PC_LEAST_ERROR 0.1  // variances
#define PC_LEAST_THICKNESS 0.003
#define PC_CHANCE_GAIN 3 // what three more terms take off the error of pure noise

static inline double pc_log(double value, double floor) { return logf((float)pc_min(value + floor, 1e30)); }

// What the regions around one are like, as weighted sums of logarithms. They tell what the sensor does to a
// plane at the scales that the measured noise does not reach.
enum { PC_NEAR_WEIGHT, PC_NEAR_WAVINESS, PC_NEAR_TURN, PC_NEAR_ROUGHNESS, PC_NEAR_SIZE, PC_NEAR_SUMS };

typedef struct {
  pc_quadric quadric;
  double rim; // the length of its borders
  double near[PC_NEAR_SUMS];
} pc_traits;

// evidence.c. By node of a region graph, in scratch memory.
pc_traits *pc_traits_of(pc_context *ctx, const pc_graph *graph);

// The jump in the data across a border, in standard deviations: the mean of what each plane makes of it.
double pc_step_across(const pc_border_sums *border, const pc_plane *a, const pc_plane *b);

// The chord between the normals that two quadrics have at their border.
double pc_kink_at(const pc_border_sums *border, const pc_quadric *a, const pc_quadric *b,
                  pc_noise_model model);

// The rms distance of a region from its plane, over its lesser spread along it.
double pc_thickness(const pc_region *region, pc_spectrum spread);

static inline double pc_chord(double cosine) { return sqrt(pc_max(2 - 2 * cosine, 0)); }

// The share of a plane's error that a quadric explains.
static inline double pc_gain_share(const pc_region *region, const pc_quadric *quadric) {
  return pc_min(quadric->gain / (region->fit.error + pc_square(PC_LEAST_ERROR) * region->moments.count), 1);
}

// join.c
typedef struct {
  const pc_frame *frame;
  const pc_region *regions[2];
  const pc_traits *traits[2];
  const pc_border_sums *border;
} pc_pair;

// False for a pair that is plainly two surfaces.
bool pc_join_evidence(const pc_pair *pair, double clues[PC_JOIN_CLUES]);
double pc_odds_against_join(const pc_model *model, const pc_pair *pair);
