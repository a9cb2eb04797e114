#include "graph/parts.h"

static const double MIN_WEIGHT = 1e-100; // of the heaviest; keeps products of inverse degrees finite

bool pc_parts_of(pc_context *ctx, const pc_graph *graph, pc_parts *parts) {
  *parts = (pc_parts){.members = PC_SCRATCH(ctx, int, graph->node_count),
                      .position = PC_SCRATCH(ctx, int, graph->node_count)};
  if (!pc_adjacency_of(ctx, graph, &parts->edges)) return false;
  for (int node = 0; node < graph->node_count; node++) {
    parts->position[node] = pc_node_active(graph, node) ? parts->count : -1;
    if (parts->position[node] >= 0) parts->members[parts->count++] = node;
  }
  return true;
}

static void move_to(pc_parts *parts, int node, int position) {
  int displaced = parts->members[position];
  parts->members[parts->position[displaced] = parts->position[node]] = displaced;
  parts->members[parts->position[node] = position] = node;
}

// The front of the range is the search's queue.
int pc_lead_from(pc_parts *parts, int start, int begin, int end) {
  int tail = begin;
  move_to(parts, start, tail++);
  for (int head = begin; head < tail; head++) {
    int node = parts->members[head];
    for (int at = parts->edges.first[node], stop = parts->edges.first[node + 1]; at < stop; at++) {
      int other = parts->edges.node[at], place = parts->position[other];
      if ((unsigned)(place - tail) < (unsigned)(end - tail)) move_to(parts, other, tail++);
    }
  }
  return tail;
}

bool pc_extract(pc_context *ctx, pc_parts *parts, int begin, int end, pc_connected *piece) {
  pc_lead_from(parts, parts->members[end - 1], begin, end);
  const pc_adjacency *all = &parts->edges;
  int n = end - begin, entries = 0;
  for (int i = begin; i < end; i++)
    entries += all->first[parts->members[i] + 1] - all->first[parts->members[i]];
  pc_adjacency own = {PC_SCRATCH(ctx, int, n + 1), PC_SCRATCH(ctx, int, entries),
                      PC_SCRATCH(ctx, double, entries)};
  *piece = (pc_connected){n, own, PC_ZEROED(ctx, double, n)};
  if (ctx->failed) return false;

  double heaviest = 0;
  own.first[0] = entries = 0;
  for (int i = 0; i < n; own.first[++i] = entries) {
    int node = parts->members[begin + i];
    for (int at = all->first[node]; at < all->first[node + 1]; at++) {
      int other = parts->position[all->node[at]] - begin;
      if (other < 0 || other >= n) continue;
      own.node[entries] = other;
      heaviest = pc_max(heaviest, own.weight[entries++] = all->weight[at]);
    }
  }
  for (int i = 0; i < n; i++)
    for (int at = own.first[i]; at < own.first[i + 1]; at++)
      piece->degree[i] += own.weight[at] = pc_max(own.weight[at] / heaviest, MIN_WEIGHT);
  return true;
}
