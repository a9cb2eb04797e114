// What the stages need to know about a cloud's surfaces, for each point in the tree's order.
#pragma once

#include "cloud/search.h"
#include "graph/graph.h"

enum { PC_FIT_NEIGHBOURS = 32 };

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
} pc_survey;

// Finds the fits and the noise, from the tree.
bool pc_fit_locally(pc_context *ctx, pc_survey *survey, int neighbours);

// The narrow normals of a batch that has found its neighbours.
pc_vectors pc_narrow_normals(const pc_batch *batch);

// A tree over as many of the points as leave their neighbourhoods flat, and at most `share`.
// Where noise is larger than the spacing, a point's nearest neighbours form a blob, not a disc.
bool pc_flat_tree(pc_context *ctx, const pc_cloud *cloud, double share, pc_tree *tree);
