// What the stages need to know about a cloud's surfaces, for each point in the tree's order.
#pragma once

#include "cloud/search.h"
#include "regions/graph.h"

enum { PC_FIT_NEIGHBOURS = 32, PC_LINKS = 8, PC_ALL_LINKS = (1 << PC_LINKS) - 1 };

// The plane through a point's nearest neighbours. Its normal is zero where they define none.
typedef struct {
  float *x, *y, *z;
  float *offset;    // of the point from it
  float *roughness; // their variance across it
  float *breadth;   // their lesser variance along it
  float *reach;     // the squared distance to the farthest
  float *narrow[3]; // the normal of a fit to the very nearest: noisy, but true to a bend
} pc_local_fits;

typedef struct pc_survey {
  pc_tree tree;
  pc_local_fits fits;
  float noise; // the typical standard deviation, in the frame's unit
  int *links;  // PC_LINKS neighbours of each point, or itself; NULL in a survey for voting only
  pc_sites sites;
} pc_survey;

// The labels of a point's links.
typedef struct {
  int32_t of[PC_LINKS];
} pc_linked;

static inline pc_linked pc_linked_labels(const pc_survey *survey, const int32_t *labels, int i) {
  pc_linked near;
  for (int k = 0; k < PC_LINKS; k++) near.of[k] = labels[survey->links[(size_t)i * PC_LINKS + k]];
  return near;
}

// A bit for each link with this label.
static inline unsigned pc_links_with(const pc_linked *near, int32_t label) {
  unsigned bits = 0;
  for (int k = 0; k < PC_LINKS; k++) bits |= (unsigned)(near->of[k] == label) << k;
  return bits;
}

// A bit for each link into another region. Most points have none, which is quick to see.
static inline unsigned pc_links_abroad(const pc_survey *survey, const int32_t *labels, int i) {
  pc_linked near = pc_linked_labels(survey, labels, i);
  int32_t differences = 0;
  for (int k = 0; k < PC_LINKS; k++) differences |= near.of[k] ^ labels[i];
  return differences ? PC_ALL_LINKS & ~(pc_links_with(&near, labels[i]) | pc_links_with(&near, 0)) : 0;
}

// Each starts from the tree. The first finds the fits and the noise; the second all the rest too.
bool pc_fit_locally(pc_context *ctx, pc_survey *survey, int neighbours);
bool pc_complete_survey(pc_context *ctx, const pc_cloud *cloud, pc_survey *survey);

// The narrow normals of a batch that has found its neighbours.
pc_vectors pc_narrow_normals(const pc_batch *batch);

// A tree over as many of the points as leave their neighbourhoods flat, and at most `share`.
// Where noise is larger than the spacing, a point's nearest neighbours form a blob, not a disc.
bool pc_flat_tree(pc_context *ctx, const pc_cloud *cloud, double share, pc_tree *tree);

// The survey that a reduced cloud remembers, or a new one in scratch memory.
const pc_survey *pc_survey_of(pc_context *ctx, const pc_cloud *cloud);
