#include "graph/parts.h"

#include "base/order.h"

static const double MIN_WEIGHT = 1e-100; // of the heaviest; keeps products of inverse degrees finite

// One piece on its way to becoming several.
typedef struct {
  pc_piece whole; // a copy, without the edges between the sides
  const int *side;
  int *root;         // by node: the first node of its new piece
  int *start;        // by root: that piece's place within the old one
  int *index;        // by node: its place within the new piece
  pc_piece *counted; // by root
} division;

static void find_roots(division *d, const pc_piece *piece) {
  pc_edge *kept = d->whole.edges;
  for (const pc_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++)
    *kept = *edge, kept += d->side[edge->a] == d->side[edge->b];
  d->whole.edge_count = (int)(kept - d->whole.edges);
  for (const pc_edge *edge = d->whole.edges; edge < kept; edge++) // two blind steps mostly reach the root
    pc_unite(d->root, d->root[d->root[edge->a]], d->root[d->root[edge->b]]);
  for (int i = 0; i < piece->node_count; i++)
    d->root[i] = d->root[d->root[i]], d->index[i] = d->counted[d->root[i]].node_count++;
  for (const pc_edge *edge = d->whole.edges; edge < kept; edge++) d->counted[d->root[edge->a]].edge_count++;
}

// Gives each new piece its positions, and room for its edges.
static void lay_out(const division *d, pc_piece *pieces) {
  pc_edge *room = pieces->edges;
  int next[2] = {0};
  for (int i = 0; i < d->whole.node_count; i++) next[1] += !d->side[i];
  for (int i = 0; i < d->whole.node_count; i++) {
    if (d->root[i] != i) continue;
    pieces[d->start[i] = next[d->side[i] != 0]] = (pc_piece){d->counted[i].node_count, 0, room};
    next[d->side[i] != 0] += d->counted[i].node_count, room += d->counted[i].edge_count;
  }
}

bool pc_divide(pc_context *ctx, pc_parts *parts, int begin, const int *side) {
  pc_piece *pieces = parts->pieces + begin;
  size_t mark = pc_mark(ctx);
  int n = pieces->node_count, *members = PC_SCRATCH(ctx, int, n);
  division d = {{n, 0, PC_SCRATCH(ctx, pc_edge, pieces->edge_count)},
                side,
                pc_identity(ctx, n),
                PC_SCRATCH(ctx, int, n),
                PC_SCRATCH(ctx, int, n),
                PC_ZEROED(ctx, pc_piece, n)};
  if (ctx->failed) return false;
  find_roots(&d, pieces);
  lay_out(&d, pieces);
  memcpy(members, parts->members + begin, n * sizeof *members);
  for (int i = 0; i < n; i++) parts->members[begin + d.start[d.root[i]] + d.index[i]] = members[i];
  for (const pc_edge *edge = d.whole.edges; edge < d.whole.edges + d.whole.edge_count; edge++) {
    pc_piece *piece = &pieces[d.start[d.root[edge->a]]];
    piece->edges[piece->edge_count++] = (pc_edge){d.index[edge->a], d.index[edge->b], edge->weight};
  }
  pc_release(ctx, mark);
  return true;
}

// Nodes that are not active have no edges, so as a side of their own they end up past the count.
bool pc_parts_of(pc_context *ctx, const pc_graph *graph, pc_parts *parts) {
  int n = graph->node_count;
  *parts = (pc_parts){0, pc_identity(ctx, n), PC_SCRATCH(ctx, pc_piece, n + 1)};
  pc_piece all = {n, 0, PC_SCRATCH(ctx, pc_edge, graph->edge_count)};
  int *inactive = PC_SCRATCH(ctx, int, n);
  if (ctx->failed) return false;
  for (int i = 0; i < n; i++) inactive[i] = !pc_node_active(graph, i), parts->count += !inactive[i];
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
    all.edges[all.edge_count] = *edge, all.edge_count += edge->weight > 0;
  parts->pieces[0] = all;
  return pc_divide(ctx, parts, 0, inactive);
}

// Lists the nodes breadth first, and gives each its place in that list.
static void search(const pc_adjacency *neighbours, int n, int first, int *queue, int *place) {
  memset(place, -1, n * sizeof *place);
  place[queue[0] = first] = 0;
  for (int head = 0, tail = 1; head < tail; head++)
    for (int at = neighbours->first[queue[head]]; at < neighbours->first[queue[head] + 1]; at++)
      if (place[neighbours->node[at]] < 0)
        queue[tail] = neighbours->node[at], place[queue[tail]] = tail, tail++;
}

bool pc_narrow_band(pc_context *ctx, pc_parts *parts, int begin) {
  const pc_piece *piece = &parts->pieces[begin];
  size_t mark = pc_mark(ctx);
  int n = piece->node_count, *queue = PC_SCRATCH(ctx, int, n), *place = PC_SCRATCH(ctx, int, n);
  pc_adjacency neighbours;
  if (!pc_adjacency_of(ctx, &(pc_graph){.node_count = n, piece->edge_count, piece->edges}, &neighbours))
    return false;
  search(&neighbours, n, 0, queue, place);
  search(&neighbours, n, queue[n - 1], queue, place);
  for (int i = 0, count = 0; i < n; i++) {
    for (int at = neighbours.first[queue[i]]; at < neighbours.first[queue[i] + 1]; at++)
      if (place[neighbours.node[at]] > i)
        piece->edges[count++] = (pc_edge){i, place[neighbours.node[at]], neighbours.weight[at]};
    queue[i] = parts->members[begin + queue[i]];
  }
  memcpy(parts->members + begin, queue, n * sizeof *queue);
  pc_release(ctx, mark);
  return true;
}

bool pc_extract(pc_context *ctx, const pc_piece *piece, pc_connected *graph) {
  *graph = (pc_connected){piece->node_count, piece->edge_count, PC_SCRATCH(ctx, pc_edge, piece->edge_count),
                          PC_ZEROED(ctx, double, piece->node_count)};
  if (ctx->failed) return false;
  double heaviest = 0;
  for (int e = 0; e < piece->edge_count; e++) heaviest = pc_max(heaviest, piece->edges[e].weight);
  for (int e = 0; e < piece->edge_count; e++) {
    pc_edge edge = piece->edges[e];
    edge.weight = pc_max(edge.weight / heaviest, MIN_WEIGHT);
    graph->edges[e] = edge, graph->degree[edge.a] += edge.weight, graph->degree[edge.b] += edge.weight;
  }
  return true;
}
