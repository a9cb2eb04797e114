// The lowest modes of a large graph.
#pragma once

#include "graph/laplacian.h"
#include "graph/modes.h"

// As pc_lowest_modes, for `count` far below the node count. `inverse` may be rough.
bool pc_davidson(pc_context *ctx, const pc_connected *graph, pc_operator inverse, int count, double *modes);
