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

// Moves a member's connected piece of the range to its front, in breadth-first order from one of the
// piece's ends (Cuthill and McKee 1969). Returns where the piece ends.
int pc_lead_from(pc_parts *parts, int member, int begin, int end);

static inline int pc_lead_component(pc_parts *parts, int begin, int end) { return pc_lead_from(parts, parts->members[begin], begin, end); }

// Such a piece as a graph of its own, in scratch memory. Node i is at position begin + i.
bool pc_extract(pc_context *ctx, const pc_parts *parts, int begin, int end, pc_connected *piece);
