// Weighted sparse graphs, and the stages that start from one.
#pragma once

#include "base/labels.h"
#include "eigen/eigen.h"

enum { PC_MAX_NODES = 1 << 26, PC_MAX_EDGES = 1 << 28 };

typedef struct {
  int node_count, edge_count;
  pc_edge *edges;
  const bool *active;                    // by node, or NULL for all; the others have no edges and get label 0
  const struct pc_region_graph *regions; // what the nodes stand for (regions/graph.h), or NULL
} pc_graph;

typedef struct {
  int segments;     // if positive, make the cheapest cuts until there are this many
  double threshold; // if positive, make no cut whose Ncut value is higher
  // If given, a connected part of which this holds is not cut.
  bool (*is_whole)(const void *context, const int *nodes, int count);
  const void *context;
  pc_solver solver;
} pc_ncut_options;

static inline bool pc_node_active(const pc_graph *graph, int node) {
  return !graph->active || graph->active[node];
}

pc_graph *pc_graph_new(pc_context *ctx, int node_count, int edge_count);

// Node n touches near[first[n]] to near[first[n + 1] - 1].
typedef struct {
  int *first, *near;
} pc_adjacency;

// In scratch memory, from `count` pairs of nodes that lie `stride` bytes apart.
pc_adjacency pc_adjacency_of(pc_context *ctx, int nodes, const void *pairs, size_t stride, size_t count);

static inline int pc_degree(const pc_adjacency *adjacency, int node) {
  return adjacency->first[node + 1] - adjacency->first[node];
}

// Numbers disjoint sets of nodes in the order of their first members.
pc_labels *pc_label_sets(pc_context *ctx, const pc_graph *graph, int *parent);
pc_labels *pc_components(pc_context *ctx, const pc_graph *graph, double min_weight);
pc_labels *pc_ncut(pc_context *ctx, const pc_graph *graph, const pc_ncut_options *options);

// Nodes with no edge get label 0.
pc_labels *pc_spectral(pc_context *ctx, const pc_graph *graph, int k, pc_solver solver);
