// Weighted sparse graphs, and the stages that start from one.
#pragma once

#include "regions/borders.h"

enum { PC_MAX_NODES = 1 << 26, PC_MAX_EDGES = 1 << 28 };

typedef struct {
  int a, b; // nodes, counted from 0
  double weight;
} pc_edge;

// Node i of a region graph stands for label i + 1.
typedef struct {
  pc_moments moments;
  pc_fit fit;
  bool planar; // other nodes have no edges, and every stage labels them 0
} pc_node;

typedef struct {
  int node_count, edge_count;
  pc_edge *edges;

  // For region graphs only.
  pc_node *nodes;
  pc_border *borders; // one for each edge
  double *costs;      // and its pc_join_cost
  pc_frame frame;
  int site_count;
} pc_graph;

// The edges of each node: those of node i are entries first[i] to first[i + 1] - 1.
typedef struct {
  int *first, *node;
  double *weight;
} pc_adjacency;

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

typedef enum { PC_SOLVER_AUTO, PC_SOLVER_DENSE, PC_SOLVER_BANDED, PC_SOLVER_ARPACK } pc_solver;

typedef struct {
  int segments;     // if positive, make the cheapest cuts until there are this many
  double threshold; // if positive, make no cut whose Ncut value is higher
  pc_solver solver;
} pc_ncut_options;

typedef enum { PC_MERGE_BEST, PC_MERGE_TRANSITIVE, PC_MERGE_WARP } pc_merge_method;

typedef struct {
  pc_merge_method method;
  double tolerance;       // best and warp: a factor on what noise allows
  double angle, distance; // transitive: eq. 7's limits
} pc_merge_options;

extern const pc_planar_test PC_PLANAR_TEST;

static inline bool pc_node_active(const pc_graph *graph, int node) {
  return !graph->nodes || graph->nodes[node].planar;
}

// graph.c
pc_graph *pc_graph_new(pc_context *ctx, int node_count, int edge_count);
bool pc_adjacency_of(pc_context *ctx, const pc_graph *graph, pc_adjacency *adjacency); // weights above 0
pc_labels *pc_label_sets(pc_context *ctx, const pc_graph *graph, int *parent);
pc_labels *pc_components(pc_context *ctx, const pc_graph *graph, double min_weight);

// weights.c
pc_graph *pc_region_graph(pc_context *ctx, const pc_regions *regions, const pc_borders *borders,
                          pc_planar_test test);
bool pc_weigh_as_paper(pc_context *ctx, pc_graph *graph, const pc_paper_weight *options);
double pc_allowed_error(const pc_graph *graph, double count);
double pc_join_cost(const pc_graph *graph, const pc_node *a, const pc_node *b); // under 1 for one plane
double pc_surface_gap(const pc_surface *a, const pc_surface *b);

pc_labels *pc_ncut(pc_context *ctx, const pc_graph *graph, const pc_ncut_options *options);
pc_labels *pc_merge(pc_context *ctx, const pc_graph *graph, const pc_merge_options *options);

// Nodes with no edge get label 0.
pc_labels *pc_spectral(pc_context *ctx, const pc_graph *graph, int k, pc_solver solver);

// A verdict for each label, in scratch memory.
bool *pc_find_curved(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, double max_turn);
