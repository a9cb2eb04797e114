// A graph's nodes and edges in an order in which every connected piece is a range of each.
//
// Work on a piece is then a flat loop over its edges. On a graph of superpixels, a loop over each
// node's few neighbours would spend its time on mispredicted branches.
#pragma once

#include "graph/graph.h"

typedef struct {
  int node_count, edge_count;
  pc_edge *edges; // their ends count from the piece's first position
} pc_piece;

typedef struct {
  int count;        // of active nodes
  int *members;     // nodes by position
  pc_piece *pieces; // by the position of their first member
} pc_parts;

// Starts from the components. Below, a piece is named by its first position.
bool pc_parts_of(pc_context *ctx, const pc_graph *graph, pc_parts *parts);

// Drops a piece's edges between different sides. The pieces that are left of side 0 come first.
bool pc_divide(pc_context *ctx, pc_parts *parts, int begin, const int *side);

// A piece with its weights scaled for the solvers, in scratch memory.
bool pc_extract(pc_context *ctx, const pc_piece *piece, pc_laplacian *graph);
