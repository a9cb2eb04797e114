// The lowest modes of (D - W) y = lambda D y (Shi and Malik 2000) for a connected graph.
#pragma once

#include "graph/graph.h"

typedef struct {
  int node_count;
  pc_adjacency edges; // no weight is above 1; neighbours close in number make a narrow band
  double *degree;
} pc_connected;

// Writes `count` modes, one after another and lowest first, leaving out the constant one.
// `count` must be below the node count.
bool pc_lowest_modes(pc_context *ctx, const pc_connected *graph, int count, pc_solver solver, double *modes);
