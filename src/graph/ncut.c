// Recursive normalized cuts (Shi and Malik 2000; section II of Hegde, Ye and Anderson).
//
// Each part is sorted along its lowest mode and cut where eq. 1 is least. The cheapest cut of any
// part is made first. Cutting ends at a count of segments, at an Ncut value, or where the caller
// finds a part whole.
#include "base/order.h"
#include "graph/parts.h"
#include "graph/spectral.h"

static const double UNCONNECTED = -1; // the value of a cut between the graph's own components
static const double ROUNDING = 1e-15; // of a volume; what a running sum leaves of a cut
static const double SLACK = 0.01;     // of the threshold; a cut this cheap would be made in any case
enum { CACHED_NODES = 20000 };        // past this, a piece is solved faster once its neighbours lie close

// The cut that waits for the part which begins at some position.
typedef struct {
  int split, end;
} pending_cut;

typedef struct {
  const pc_graph *graph;
  const pc_ncut_options *options;
  pc_parts parts;
  pending_cut *cuts; // by position
  int *side;         // by node of the piece that is being cut
  pc_heap queue;
} cutter;

// The least Ncut value among the cuts between neighbours in `order`, and the size of its first side.
static pc_ranked sweep(const pc_connected *piece, const pc_ranked *order, const int *rank, double *change,
                       double *rest) {
  int n = piece->node_count;
  for (const pc_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
    change[pc_mini(rank[edge->a], rank[edge->b])] += edge->weight;
    change[pc_maxi(rank[edge->a], rank[edge->b])] -= edge->weight;
  }
  rest[n - 1] = 0;
  for (int k = n - 1; k > 0; k--) rest[k - 1] = rest[k] + piece->degree[order[k].item];
  pc_ranked best = {INFINITY, 1};
  double cut = 0, volume = 0;
  for (int k = 0; k < n - 1; k++) {
    cut += change[k], volume += piece->degree[order[k].item];
    double value = pc_min(pc_max(cut, ROUNDING * volume) * (1 / volume + 1 / rest[k]), 2);
    best.item += (value < best.key) * (k + 1 - best.item), best.key = pc_min(value, best.key);
  }
  return best;
}

// Finds a piece's best cut along its lowest mode, and each node's side of it.
static pc_ranked find_cut(pc_context *ctx, const pc_piece *piece, pc_solver solver, int *side) {
  int n = piece->node_count, *rank = PC_SCRATCH(ctx, int, n);
  double *mode = PC_SCRATCH(ctx, double, n), *change = PC_ZEROED(ctx, double, n);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, n);
  pc_connected graph;
  if (!pc_extract(ctx, piece, &graph) || !pc_lowest_modes(ctx, &graph, 1, solver, mode))
    return (pc_ranked){0};
  for (int i = 0; i < n; i++) order[i] = (pc_ranked){mode[i], i};
  pc_sort_ranked(order, n);
  for (int k = 0; k < n; k++) rank[order[k].item] = k;
  pc_ranked best = sweep(&graph, order, rank, change, mode);
  for (int i = 0; i < n; i++) side[i] = rank[i] >= best.item;
  return best;
}

// Puts the first side of a piece's best cut in front.
static pc_ranked bisect(pc_context *ctx, cutter *c, int begin) {
  pc_solver solver = c->options->solver;
  if (solver != PC_SOLVER_AUTO || c->parts.pieces[begin].node_count > CACHED_NODES)
    pc_narrow_band(ctx, &c->parts, begin);
  size_t mark = pc_mark(ctx);
  pc_ranked best = find_cut(ctx, &c->parts.pieces[begin], solver, c->side);
  pc_release(ctx, mark);
  pc_divide(ctx, &c->parts, begin, c->side);
  return best;
}

// Records a new part, and queues its cut if it needs one.
static void plan(pc_context *ctx, cutter *c, int begin, int end, double unconnected_value) {
  if (ctx->failed) return;
  const pc_ncut_options *options = c->options;
  pending_cut *cut = &c->cuts[begin];
  *cut = (pending_cut){begin + c->parts.pieces[begin].node_count, end};
  double value = unconnected_value;
  if (cut->split == end) {
    if (end - begin == 1) return;
    if (options->is_whole && options->is_whole(options->context, c->parts.members + begin, end - begin))
      return;
    pc_ranked best = bisect(ctx, c, begin);
    if (options->threshold > 0 && best.key > options->threshold) return;
    value = best.key, cut->split = begin + best.item;
  }
  pc_heap_push(ctx, &c->queue, (pc_ranked){value, begin});
}

// Splits a piece wherever it hangs only by edges under `share` of the mean weight at both their
// ends. No such cut has a value over twice that share.
static void cut_slack_edges(pc_context *ctx, pc_parts *parts, int begin, double share) {
  size_t mark = pc_mark(ctx);
  int n = parts->pieces[begin].node_count, *side = pc_identity(ctx, n), *edge_count = PC_ZEROED(ctx, int, n);
  pc_connected piece;
  if (!pc_extract(ctx, &parts->pieces[begin], &piece)) return;
  const pc_edge *end = piece.edges + piece.edge_count;
  for (const pc_edge *edge = piece.edges; edge < end; edge++) edge_count[edge->a]++, edge_count[edge->b]++;
  for (const pc_edge *edge = piece.edges; edge < end; edge++) {
    double mean =
        pc_min(piece.degree[edge->a] / edge_count[edge->a], piece.degree[edge->b] / edge_count[edge->b]);
    if (edge->weight >= share * mean) pc_unite(side, edge->a, edge->b);
  }
  for (int i = 0; i < n; i++) side[i] = side[side[i]];
  pc_divide(ctx, parts, begin, side);
  pc_release(ctx, mark);
}

// A mode shows one loose cluster at a time, so thousands of them would take thousands of solves.
static void cut_loose_clusters(pc_context *ctx, pc_parts *parts, double threshold) {
  for (int begin = 0, end; begin < parts->count && !ctx->failed; begin = end) {
    end = begin + parts->pieces[begin].node_count;
    cut_slack_edges(ctx, parts, begin, SLACK * pc_min(threshold, 1));
  }
}

static void cut_all(pc_context *ctx, cutter *c) {
  int wanted = c->options->segments > 0 ? c->options->segments : c->parts.count;
  if (c->options->segments <= 0 && c->options->threshold > 0)
    cut_loose_clusters(ctx, &c->parts, c->options->threshold); // the order of cuts does not matter
  plan(ctx, c, 0, c->parts.count, UNCONNECTED);
  for (int made = 1; c->queue.count && pc_proceed(ctx); made++) {
    pc_ranked next = pc_heap_pop(&c->queue);
    if (made >= wanted && next.key != UNCONNECTED) break;
    pending_cut cut = c->cuts[next.item];
    plan(ctx, c, next.item, cut.split, 0);
    plan(ctx, c, cut.split, cut.end, next.key == UNCONNECTED ? UNCONNECTED : 0);
  }
}

pc_labels *pc_ncut(pc_context *ctx, const pc_graph *graph, const pc_ncut_options *options) {
  cutter c = {.graph = graph, .options = options, .cuts = PC_SCRATCH(ctx, pending_cut, graph->node_count)};
  c.side = PC_SCRATCH(ctx, int, graph->node_count);
  int *parent = pc_identity(ctx, graph->node_count);
  if (!pc_parts_of(ctx, graph, &c.parts)) return NULL;
  pc_blas_enter();
  if (c.parts.count) cut_all(ctx, &c);
  pc_blas_leave();
  if (ctx->failed) return NULL;
  for (int begin = 0; begin < c.parts.count; begin = c.cuts[begin].end)
    for (int i = begin; i < c.cuts[begin].end; i++) parent[c.parts.members[i]] = c.parts.members[begin];
  return pc_label_sets(ctx, graph, parent);
}
