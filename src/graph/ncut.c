// Recursive normalized cuts (Shi and Malik 2000; section II of Hegde, Ye and Anderson).
//
// Each part is sorted along its lowest mode and cut where eq. 1 is least. The cheapest cut of any part is
// made first. Cutting ends at a count of segments, at an Ncut value, or where the caller finds a part whole.
#include "base/order.h"
#include "graph/modes.h"
#include "graph/parts.h"

static const double UNCONNECTED = -1; // the value of a cut between the graph's own components
static const double ROUNDING = 1e-15; // of a volume; what a running sum leaves of a cut
static const double TIE = 1e-6;       // of a value; closer ones count as equal
static const double MAX_VALUE = 2;    // of any cut
static const double SLACK = 0.01;     // of the threshold; a cut this cheap would be made in any case

typedef struct {
  double value;
  int first_size; // the nodes on side 0
} bisection;

// The cut that waits for the part which begins at some position.
typedef struct {
  int split, end;
} pending_cut;

typedef struct {
  const pc_ncut_options *options;
  pc_parts parts;
  pending_cut *cuts; // by position
  int *side;         // by node of the piece that is being cut
  pc_heap queue;     // of positions, by their cuts' values
} cutter;

// The best of the cuts between neighbours in `order`. `change` starts as zeros. Of equal cuts, the one at the
// widest gap in the mode wins, so that a node too light to count stays with its neighbours.
static bisection sweep(const pc_laplacian *piece, const pc_ranked *order, const int *rank, double *change,
                       double *rest) {
  int n = piece->node_count;
  for (const pc_edge *edge = piece->edges; edge < piece->edges + piece->edge_count; edge++) {
    change[pc_mini(rank[edge->a], rank[edge->b])] += edge->weight;
    change[pc_maxi(rank[edge->a], rank[edge->b])] -= edge->weight;
  }
  rest[n - 1] = 0;
  for (int k = n - 1; k > 0; k--) rest[k - 1] = rest[k] + piece->degree[order[k].item];
  bisection best = {MAX_VALUE, 1};
  double cut = 0, volume = 0, least = INFINITY, favour = TIE / (order[n - 1].key - order[0].key);
  for (int k = 0; k < n - 1; k++) {
    cut += change[k];
    volume += piece->degree[order[k].item];
    double value = pc_max(cut, ROUNDING * volume) * (1 / volume + 1 / rest[k]);
    double score = value * (1 - favour * (order[k + 1].key - order[k].key));
    if (!(score < least)) continue;
    least = score;
    best = (bisection){pc_min(value, MAX_VALUE), k + 1};
  }
  return best;
}

// Finds a piece's best cut along its lowest mode, and each node's side of it.
static bisection cut_along_mode(pc_context *ctx, const pc_laplacian *piece, pc_mode_options options,
                                int *side) {
  int n = piece->node_count, *rank = PC_SCRATCH(ctx, int, n);
  double *mode = PC_SCRATCH(ctx, double, n), *change = PC_ZEROED(ctx, double, n);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, n);
  if (ctx->failed || !pc_lowest_modes(ctx, piece, options, mode)) return (bisection){0};
  double sign = mode[0] > 0 ? -1 : 1; // a solver's own is arbitrary, and would decide ties
  for (int i = 0; i < n; i++) order[i] = (pc_ranked){sign * mode[i], i};
  pc_sort_ranked(order, n);
  for (int k = 0; k < n; k++) rank[order[k].item] = k;
  bisection best = sweep(piece, order, rank, change, mode);
  for (int i = 0; i < n; i++) side[i] = rank[i] >= best.first_size;
  return best;
}

// If only the threshold ends the cutting, every cut under it is made in the end.
static bool in_any_order(const pc_ncut_options *options) {
  return options->threshold > 0 && options->segments <= 0 && !options->is_whole;
}

// A large piece would take a pass for each small cluster that hangs loosely from it, so broad cuts go first
// where they may.
static bisection find_cut(pc_context *ctx, const pc_piece *piece, const pc_ncut_options *options, int *side) {
  if (piece->node_count == 2) {
    side[0] = 0;
    side[1] = 1;
    return (bisection){MAX_VALUE, 1};
  }
  pc_laplacian graph;
  if (!pc_extract(ctx, piece, &graph)) return (bisection){0};
  pc_mode_options modes = {.count = 1, .solver = options->solver};
  modes.only_broad =
      in_any_order(options) && options->solver == PC_SOLVER_AUTO && piece->node_count > PC_COARSEST;
  bisection best = cut_along_mode(ctx, &graph, modes, side);
  if (!modes.only_broad || best.value <= options->threshold) return best;
  modes.only_broad = false;
  return cut_along_mode(ctx, &graph, modes, side);
}

static void queue_cut(pc_context *ctx, cutter *c, int begin, bisection cut) {
  c->cuts[begin].split = begin + cut.first_size;
  pc_heap_push(ctx, &c->queue, (pc_ranked){cut.value, begin});
}

// Queues the best cut of a connected part, and puts its first side in front.
static void plan_bisection(pc_context *ctx, cutter *c, int begin) {
  size_t mark = pc_mark(ctx);
  bisection best = find_cut(ctx, &c->parts.pieces[begin], c->options, c->side);
  pc_release(ctx, mark);
  if (c->options->threshold > 0 && best.value > c->options->threshold) return;
  if (pc_divide(ctx, &c->parts, begin, c->side)) queue_cut(ctx, c, begin, best);
}

// Records a new part, and queues its cut if it needs one. A part of several pieces loses its first.
static void plan(pc_context *ctx, cutter *c, int begin, int end, double unconnected_value) {
  if (ctx->failed) return;
  const pc_ncut_options *options = c->options;
  int size = c->parts.pieces[begin].node_count;
  c->cuts[begin].end = end;
  if (begin + size < end)
    queue_cut(ctx, c, begin, (bisection){unconnected_value, size});
  else if (size > 1 &&
           !(options->is_whole && options->is_whole(options->context, c->parts.members + begin, size)))
    plan_bisection(ctx, c, begin);
}

// Splits a piece wherever it hangs only by edges under `share` of the mean weight at both their ends. No such
// cut has a value over twice that share.
static void cut_slack_edges(pc_context *ctx, pc_parts *parts, int begin, double share) {
  int n = parts->pieces[begin].node_count, *side = pc_identity(ctx, n), *edge_count = PC_ZEROED(ctx, int, n);
  pc_laplacian piece;
  if (!pc_extract(ctx, &parts->pieces[begin], &piece)) return;
  const pc_edge *end = piece.edges + piece.edge_count;
  for (const pc_edge *edge = piece.edges; edge < end; edge++) {
    edge_count[edge->a]++;
    edge_count[edge->b]++;
  }
  for (const pc_edge *edge = piece.edges; edge < end; edge++) {
    double mean =
        pc_min(piece.degree[edge->a] / edge_count[edge->a], piece.degree[edge->b] / edge_count[edge->b]);
    if (edge->weight >= share * mean) pc_unite(side, edge->a, edge->b);
  }
  for (int i = 0; i < n; i++) side[i] = side[side[i]];
  pc_divide(ctx, parts, begin, side);
}

// A mode shows one loose cluster at a time, so thousands of them would take thousands of solves.
static void cut_loose_clusters(pc_context *ctx, pc_parts *parts, double threshold) {
  size_t mark = pc_mark(ctx);
  for (int begin = 0, end; begin < parts->count && !ctx->failed; begin = end) {
    end = begin + parts->pieces[begin].node_count;
    cut_slack_edges(ctx, parts, begin, SLACK * pc_min(threshold, 1));
    pc_release(ctx, mark);
  }
}

static void cut_all(pc_context *ctx, cutter *c) {
  int wanted = c->options->segments > 0 ? c->options->segments : c->parts.count;
  if (in_any_order(c->options)) cut_loose_clusters(ctx, &c->parts, c->options->threshold);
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
  int n = graph->node_count, *parent = pc_identity(ctx, n);
  cutter c = {.options = options, .cuts = PC_SCRATCH(ctx, pending_cut, n), .side = PC_SCRATCH(ctx, int, n)};
  if (!pc_parts_of(ctx, graph, &c.parts)) return NULL;
  pc_blas_enter();
  if (c.parts.count) cut_all(ctx, &c);
  pc_blas_leave();
  if (ctx->failed) return NULL;
  for (int begin = 0; begin < c.parts.count; begin = c.cuts[begin].end)
    for (int i = begin; i < c.cuts[begin].end; i++) parent[c.parts.members[i]] = c.parts.members[begin];
  return pc_label_sets(ctx, graph, parent);
}
