#include "graph/parts.h"

#include "base/order.h"
#include "graph/modes.h"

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

static void keep_inner_edges(division *d, const pc_piece *piece) {
  int count = 0;
  for (const pc_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
    d->whole.edges[count] = *edge;
    count += d->side[edge->a] == d->side[edge->b];
  }
  d->whole.edge_count = count;
}

static void find_roots(const division *d) {
  const pc_edge *end = d->whole.edges + d->whole.edge_count;
  for (const pc_edge *edge = d->whole.edges; edge < end; edge++) // two blind steps mostly reach the root
    pc_unite(d->root, d->root[d->root[edge->a]], d->root[d->root[edge->b]]);
  for (int i = 0; i < d->whole.node_count; i++) {
    d->root[i] = d->root[d->root[i]];
    d->index[i] = d->counted[d->root[i]].node_count++;
  }
  for (const pc_edge *edge = d->whole.edges; edge < end; edge++) d->counted[d->root[edge->a]].edge_count++;
}

// Gives each new piece its positions, and room for its edges.
static void lay_out(const division *d, pc_piece *pieces) {
  pc_edge *room = pieces->edges;
  int next[2] = {0}; // the free position on side 0, and on the others
  for (int i = 0; i < d->whole.node_count; i++) next[1] += !d->side[i];
  for (int i = 0; i < d->whole.node_count; i++) {
    if (d->root[i] != i) continue;
    int *position = &next[d->side[i] != 0];
    d->start[i] = *position;
    pieces[d->start[i]] = (pc_piece){d->counted[i].node_count, 0, room};
    *position += d->counted[i].node_count;
    room += d->counted[i].edge_count;
  }
}

bool pc_divide(pc_context *ctx, pc_parts *parts, int begin, const int *side) {
  pc_piece *pieces = parts->pieces + begin;
  size_t mark = pc_mark(ctx);
  int n = pieces->node_count, *members = PC_SCRATCH(ctx, int, n);
  division d = {.whole = {n, 0, PC_SCRATCH(ctx, pc_edge, pieces->edge_count)},
                .side = side,
                .root = pc_identity(ctx, n),
                .start = PC_SCRATCH(ctx, int, n),
                .index = PC_SCRATCH(ctx, int, n),
                .counted = PC_ZEROED(ctx, pc_piece, n)};
  if (ctx->failed) return false;
  keep_inner_edges(&d, pieces);
  find_roots(&d);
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
  int n = graph->node_count, *inactive = PC_SCRATCH(ctx, int, n);
  *parts = (pc_parts){0, pc_identity(ctx, n), PC_SCRATCH(ctx, pc_piece, n + 1)};
  pc_piece all = {n, 0, PC_SCRATCH(ctx, pc_edge, graph->edge_count)};
  if (ctx->failed) return false;
  for (int i = 0; i < n; i++) {
    inactive[i] = !pc_node_active(graph, i);
    parts->count += !inactive[i];
  }
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    all.edges[all.edge_count] = *edge;
    all.edge_count += edge->weight > 0;
  }
  parts->pieces[0] = all;
  return pc_divide(ctx, parts, 0, inactive);
}

bool pc_extract(pc_context *ctx, const pc_piece *piece, pc_laplacian *graph) {
  pc_edge *edges = PC_SCRATCH(ctx, pc_edge, piece->edge_count);
  double *degree = PC_ZEROED(ctx, double, piece->node_count), heaviest = 0;
  if (ctx->failed) return false;
  for (int e = 0; e < piece->edge_count; e++) heaviest = pc_max(heaviest, piece->edges[e].weight);
  for (int e = 0; e < piece->edge_count; e++) {
    edges[e] = piece->edges[e];
    edges[e].weight = pc_max(edges[e].weight / heaviest, MIN_WEIGHT);
  }
  *graph = (pc_laplacian){piece->node_count, piece->edge_count, edges, degree, .mass = degree};
  pc_sum_degrees(graph);
  return true;
}
