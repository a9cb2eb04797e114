// A k-d tree over a cloud's valid points, as centred floats in the tree's own order.
#pragma once

#include "cloud/frame.h"

enum { PC_LEAF_SIZE = 24 }; // at most, but for copies of one point

typedef struct {
  float low[3], high[3];
  int begin, end;
  int right; // the left child is the next node; 0 in a leaf
} pc_tree_node;

typedef struct {
  pc_frame frame;
  int count, node_count, depth;
  float *x, *y, *z;
  int *order; // the cloud's index of each point
  pc_tree_node *nodes;
} pc_tree;

// Over a share of the valid points, drawn at random, in scratch memory. A smaller share draws a
// subset of a larger one.
bool pc_build_tree(pc_context *ctx, const pc_cloud *cloud, const pc_frame *frame, double share,
                   pc_tree *tree);

// Over all valid points, in the cloud's own frame.
bool pc_tree_of(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree);

// The same along the cloud's principal axes, which its coordinates then follow. Such a tree, and the order
// of its points, stay the same when the cloud is turned or shuffled.
bool pc_principal_tree(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree);

// Over every `stride`-th point of another tree, whose places its `order` then gives.
bool pc_thin_tree(pc_context *ctx, const pc_tree *whole, int stride, pc_tree *tree);

// copies.c. Keeps each place of a principal tree once. By the cloud's index, `places` may get where in the
// tree each valid point or its copy now is, from 1.
void pc_drop_copies(pc_tree *tree, int32_t *places);
