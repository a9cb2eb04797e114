// The lowest modes of (D - W) y = lambda D y (Shi and Malik 2000) for a connected graph.
#pragma once

#include "graph/laplacian.h"

// Writes `count` modes, one after another and lowest first, leaving out the constant one.
// `count` must be below the node count. It calls BLAS; see pc_blas_enter.
bool pc_lowest_modes(pc_context *ctx, const pc_connected *graph, int count, pc_solver solver, double *modes);
