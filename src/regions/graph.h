// Graphs whose nodes are regions, and the stages that need their planes.
#pragma once

#include "graph/graph.h"
#include "regions/borders.h"

// Node i stands for label i + 1.
typedef struct {
  pc_moments moments;
  pc_fit fit;
} pc_node;

// The graph's active nodes are the planar regions.
typedef struct pc_region_graph {
  pc_node *nodes;
  pc_border *borders; // one for each edge
  double *costs;      // and its pc_join_cost
  pc_frame frame;
  int site_count;
} pc_region_graph;

typedef struct {
  double max_sigmas; // the planar test, against the measured noise
  double max_rms;    // or, if positive, in the data's unit
} pc_planar_test;

// Eq. 6 of Hegde, Ye and Anderson.
typedef struct {
  const double *features; // `channels` for each node
  int channels;
  double sigma_f, sigma_d, angle;
} pc_paper_weight;

typedef enum { PC_MERGE_BEST, PC_MERGE_TRANSITIVE, PC_MERGE_WARP } pc_merge_method;

typedef struct {
  pc_merge_method method;
  double tolerance;       // best and warp: a factor on what noise allows
  double angle, distance; // transitive: eq. 7's limits
} pc_merge_options;

extern const pc_planar_test PC_PLANAR_TEST;

// weights.c
pc_graph *pc_graph_of_regions(pc_context *ctx, const pc_regions *regions, const pc_borders *borders,
                              pc_planar_test test);
bool pc_weigh_as_paper(pc_context *ctx, pc_graph *graph, const pc_paper_weight *options);
double pc_allowed_error(const pc_graph *graph, double count);
double pc_join_cost(const pc_graph *graph, const pc_node *a, const pc_node *b); // under 1 for one plane
double pc_surface_gap(const pc_surface *a, const pc_surface *b);

// Whether each of the nodes fits the plane of them all. It serves as pc_ncut_options' `is_whole`, with the
// graph as its context.
bool pc_is_one_plane(const void *context, const int *members, int count);

pc_labels *pc_merge(pc_context *ctx, const pc_graph *graph, const pc_merge_options *options);

// A verdict for each label, in scratch memory.
bool *pc_find_curved(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, double max_turn);
