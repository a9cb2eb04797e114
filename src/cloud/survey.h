// What the stages need to know about a cloud's surfaces, for each point in the tree's order.
#pragma once

#include "cloud/search.h"
#include "graph/graph.h"

enum { PC_FIT_NEIGHBOURS = 32, PC_LINKS = 8 };

// The plane through a point's nearest neighbours. Its normal is zero where they define none.
typedef struct {
  float *x, *y, *z;
  float *offset;    // of the point from it
  float *roughness; // their variance across it
  float *breadth;   // their lesser variance along it
} pc_local_fits;

typedef struct pc_survey {
  pc_tree tree;
  pc_local_fits fits;
  float noise; // the typical standard deviation, in the frame's unit
  int *links;  // PC_LINKS neighbours of each point; NULL in a survey for voting only
  pc_sites sites;
} pc_survey;

// Each starts from the tree. The first finds the fits and the noise; the second all the rest too.
bool pc_fit_locally(pc_context *ctx, pc_survey *survey, int neighbours);
bool pc_complete_survey(pc_context *ctx, const pc_cloud *cloud, pc_survey *survey);

// A tree over as many of the points as leave their neighbourhoods flat, and at most `share`.
// Where noise is larger than the spacing, a point's nearest neighbours form a blob, not a disc.
bool pc_flat_tree(pc_context *ctx, const pc_cloud *cloud, double share, pc_tree *tree);

// The survey that a reduced cloud remembers, or a new one in scratch memory.
const pc_survey *pc_survey_of(pc_context *ctx, const pc_cloud *cloud);
