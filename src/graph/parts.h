// A graph's nodes in an order in which every part is a range, so that cutting copies nothing.
#pragma once

#include "graph/spectral.h"

typedef struct {
  pc_adjacency edges;
  int count;     // of active nodes
  int *members;  // nodes by position
  int *position; // positions by node
} pc_parts;

bool pc_parts_of(pc_context *ctx, const pc_graph *graph, pc_parts *parts);

// Moves a member's connected piece to the front of the range, breadth first. Returns where it ends.
int pc_lead_from(pc_parts *parts, int member, int begin, int end);

static inline int pc_lead_component(pc_parts *parts, int begin, int end) {
  return pc_lead_from(parts, parts->members[begin], begin, end);
}

// Such a piece as a graph of its own, in scratch memory. It is first ordered again from its far
// end, which makes its band narrow (Cuthill and McKee 1969). Node i is then at position begin + i.
bool pc_extract(pc_context *ctx, pc_parts *parts, int begin, int end, pc_connected *piece);
