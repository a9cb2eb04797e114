// The lowest modes of a connected graph of any size.
#pragma once

#include "base/numeric.h"
#include "eigen/eigen.h"

typedef struct {
  int count;
  pc_solver solver;
  bool only_broad; // may pass over the modes of small, loose clusters in a large graph
} pc_mode_options;

// With the solver "auto", larger graphs are coarsened.
enum { PC_COARSEST = 512 };

// As pc_solve_modes, but it only returns false on failure.
bool pc_lowest_modes(pc_context *ctx, const pc_laplacian *graph, pc_mode_options options, double *modes);

// A graph whose nodes are small groups of another's, with the sums of their masses and weights. A node whose
// degree is under `min_hold` of its mass stays out of its neighbours' groups. In scratch memory.
bool pc_coarsen(pc_context *ctx, const pc_laplacian *fine, double min_hold, int *group, pc_laplacian *coarse);

// The degrees start as zeros.
static inline void pc_sum_degrees(const pc_laplacian *graph) {
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    graph->degree[edge->a] += edge->weight;
    graph->degree[edge->b] += edge->weight;
  }
}
