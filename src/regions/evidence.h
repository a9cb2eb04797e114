// The two decisions: are these two regions one surface, and is this surface a plane?
//
// Each is a logistic function of a few clues, which all follow from sums that a region graph holds. No clue
// has a unit. Their weights are fitted to labelled data by planecut.study.fit.
#pragma once

#include "regions/borders.h"

enum { PC_JOIN_CLUES = 42, PC_PLANE_CLUES = 32 };
extern const char *const PC_JOIN_NAMES[PC_JOIN_CLUES], *const PC_PLANE_NAMES[PC_PLANE_CLUES];

enum { PC_MAX_TERMS = 48 };

// The log odds are a sum of terms. Each is a weight times two clues, of which one may be the constant, clue 0.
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

// What the decisions know of a whole graph.
typedef struct {
  const pc_frame *frame;
  const pc_model *model;
  pc_quadric *quadrics; // by node
  double *rims;         // by node: the length of its borders
  double waviness;      // how much the regions bend beyond their noise, as a mean logarithm
  double roughness, size, slope;
  double (*around)[5];
} pc_judge;

// How two regions differed along a border when it was first met, before either was joined to others.
typedef struct {
  double offset, angle;
} pc_seam;

typedef struct {
  int nodes[2];
  const pc_region *regions[2];
  const pc_border_sums *border;
  pc_seam seam;
} pc_pair;

// Fills in the judge's quadrics and waviness.
void pc_survey_regions(pc_judge *judge, const pc_region *regions, int count);
pc_seam pc_seam_of(const pc_judge *judge, const pc_region *a, const pc_region *b);

// False for a pair that is plainly two surfaces.
bool pc_join_evidence(const pc_judge *judge, const pc_pair *pair, double clues[PC_JOIN_CLUES]);
double pc_odds_against_join(const pc_judge *judge, const pc_pair *pair);

static inline double pc_odds_against(const pc_decision *decision, const double *clues) {
  double sum = 0;
  for (const struct pc_term *term = decision->terms; term < decision->terms + decision->count; term++)
    sum += term->weight * clues[term->first] * clues[term->second];
  return exp(-sum);
}

// The rms spread of a region along the two axes of its plane, the shorter first.
void pc_extent_of(const pc_region *region, double extent[2]);

// The jump in the data across a border, in standard deviations: the mean of what each plane makes of it.
double pc_step_across(const pc_border_sums *border, const pc_plane *a, const pc_plane *b);
