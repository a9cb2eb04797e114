// The Laplacian L = D - W of a connected graph, and three ways to solve (L + PC_SHIFT D) x = b.
// Each gives an operator from b to x, which lives in scratch memory.
#pragma once

#include "graph/graph.h"
#include "graph/solvers.h"

static const double PC_SHIFT = 1e-12; // makes L positive definite; lower eigenvalues all count as 0

typedef struct {
  int node_count, edge_count;
  pc_edge *edges; // no weight is above 1
  double *degree;
} pc_connected;

// y = L x. Differences keep their digits where x is nearly constant.
static inline void pc_apply_laplacian(const pc_connected *graph, const double *x, double *y) {
  memset(y, 0, graph->node_count * sizeof *y);
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    double flow = edge->weight * (x[edge->a] - x[edge->b]);
    y[edge->a] += flow, y[edge->b] -= flow;
  }
}

// Exact, and for small graphs: its memory is the square of the node count.
bool pc_eliminate(pc_context *ctx, const pc_connected *graph, pc_operator *inverse);

// Exact, for graphs in the order of pc_narrow_band.
bool pc_band_is_affordable(const pc_connected *graph);
bool pc_factor_band(pc_context *ctx, const pc_connected *graph, pc_operator *inverse);

// Rough, in time and memory that follow the edge count.
bool pc_multigrid(pc_context *ctx, const pc_connected *graph, pc_operator *inverse);
