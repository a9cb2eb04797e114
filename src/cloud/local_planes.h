// The plane through each point's nearest neighbours.
#pragma once

#include "cloud/search.h"

enum { PC_FIT_NEIGHBOURS = 32 };

// In a tree's order. A normal is zero where the neighbours define none.
typedef struct {
  float *normal[3];
  float *offset;    // of the point from the plane
  float *roughness; // the neighbours' variance across it
  float *breadth;   // their lesser variance along it
  float *narrow[3]; // the normal of a fit whose weights fall with distance: noisy, but true to a bend
  float noise;      // the roughness of a typical surface, at the scale of these fits
} pc_local_planes;

bool pc_fit_local_planes(pc_context *ctx, const pc_tree *tree, int neighbours, pc_local_planes *planes);

// The narrow normals of a batch that has found its neighbours.
pc_vectors pc_narrow_normals(const pc_batch *batch);

// Draws fewer points from the cloud for its tree, if their neighbourhoods are then flatter. Where noise is
// wider than the spacing, or neighbours share it, the nearest points form a blob and not a disc.
bool pc_thin_until_flat(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree);
