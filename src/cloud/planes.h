// The stages that find a cloud's planes. Each has a file of its own name.
//
// A reduced cloud has the fields `sigma`, each point's noise, and `weight`, the distinct points that it
// stands for.
#pragma once

#include "cloud/search.h"
#include "regions/carry.h"

// noise.c. What the points of one node of the tree look like.
typedef struct {
  float thickness, breadth, length; // their variances along their axes
  float noise;                      // the variance across the surfaces around them
} pc_node_shape;

#define PC_EXACT 1e-4F // of a disc's breadth: the least noise that is assumed, as in data that has none

pc_moments pc_leaf_moments(const pc_tree *tree, const pc_tree_node *leaf);

// By node, in scratch memory.
pc_node_shape *pc_measure_nodes(pc_context *ctx, const pc_tree *tree);

// Whether a node is a single scan line, or part of one.
bool pc_is_line(const pc_tree_node *node, const pc_node_shape *shape);

// terraces.c. Raises the nodes' noise.
void pc_allow_for_terraces(pc_context *ctx, const pc_tree *tree, pc_node_shape *shapes);

// reduce.c. Runs of a tree's points that can be averaged, in scratch memory.
typedef struct {
  int count;
  int *cell;    // of each point, in the tree's order
  float *noise; // by cell: a point's variance
} pc_cells;

// With `repeats`, points that noise alone could have parted share a cell. That blurs a tight curve's normals.
bool pc_find_cells(pc_context *ctx, const pc_tree *tree, int max_weight, bool repeats, pc_cells *cells);

// Sets `owners`, if given, to each point's cell, from 1.
pc_cloud *pc_reduce_cloud(pc_context *ctx, const pc_cloud *cloud, int min_size, pc_labels *owners);

// project.c. NULL, with no failure, unless the cloud is one view from its viewpoint or the origin. Each point
// gets the index of its pixel, from 1.
pc_image *pc_project(pc_context *ctx, const pc_cloud *cloud, pc_labels **pixels);

// lattice.c. PC_LINKS nearest neighbours for each point, or the point itself.
bool pc_link_points(pc_context *ctx, const pc_cloud *cloud, int32_t *links);
bool pc_cloud_lattice(pc_context *ctx, const pc_cloud *cloud, pc_lattice *lattice);
double pc_typical_noise(pc_context *ctx, const pc_cloud *cloud);

// patches.c
pc_cloud *pc_cloud_normals(pc_context *ctx, const pc_cloud *cloud);
pc_labels *pc_patches(pc_context *ctx, const pc_cloud *cloud, int size, double angle);

// carry.c. The graph is of the cells.
pc_labels *pc_carry_to_points(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *cells,
                              const pc_graph *graph, const pc_carry_options *options, pc_labels *became);

// fit.c. By label, in scratch memory.
pc_surface *pc_fit_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels);

// facing.c. Turns the planes of a cloud without a viewpoint to the side that was seen.
bool pc_face_seen_side(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels, pc_surface *surfaces);
