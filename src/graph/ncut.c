// Recursive normalized cuts (Shi and Malik 2000; section II of Hegde, Ye and Anderson).
//
// Each part is sorted along its lowest mode and cut where eq. 1 is least. The cheapest cut of any
// part is made first. Cutting ends at a count of segments or an Ncut value or, with neither, when
// every region of a part fits the part's plane.
#include "base/order.h"
#include "graph/parts.h"
#include "graph/solvers.h"

static const double UNCONNECTED = -1; // the value of a cut between the graph's own components

// The cut that waits for the part which begins at some position.
typedef struct {
  int split, end;
} pending_cut;

typedef struct {
  const pc_graph *graph;
  const pc_ncut_options *options;
  pc_parts parts;
  pending_cut *cuts; // by position
  pc_heap queue;
} cutter;

static bool is_one_plane(const cutter *c, int begin, int end) {
  const pc_node *nodes = c->graph->nodes;
  pc_moments joint = {0};
  for (int i = begin; i < end; i++) joint = pc_joined(&joint, &nodes[c->parts.members[i]].moments);
  pc_plane plane = pc_fit_plane(&joint, c->graph->frame.model).plane;
  for (int i = begin; i < end; i++) {
    const pc_node *node = &nodes[c->parts.members[i]];
    double added = pc_plane_error(&node->moments, &plane) - node->fit.error;
    if (added > pc_allowed_error(c->graph, node->moments.count)) return false;
  }
  return true;
}

// The least Ncut value among the cuts between neighbours in `order`, and the size of its first side.
static pc_ranked sweep(const pc_connected *piece, const pc_ranked *order, bool *moved, double *rest) {
  int n = piece->node_count;
  rest[n - 1] = 0;
  for (int k = n - 1; k > 0; k--) rest[k - 1] = rest[k] + piece->degree[order[k].item];
  pc_ranked best = {INFINITY, 1};
  double cut = 0, volume = 0;
  for (int k = 0; k < n - 1; k++) {
    int node = order[k].item;
    for (int at = piece->edges.first[node]; at < piece->edges.first[node + 1]; at++)
      cut += moved[piece->edges.node[at]] ? -piece->edges.weight[at] : piece->edges.weight[at];
    moved[node] = true;
    volume += piece->degree[node];
    double value =
        pc_min(pc_max(cut, 1e-15 * volume) * (1 / volume + 1 / rest[k]), 2); // rounding leaves that much
    if (value < best.key) best = (pc_ranked){value, k + 1};
  }
  return best;
}

// Sorts a connected part along its lowest mode, and finds its best cut.
static pc_ranked bisect(pc_context *ctx, cutter *c, int begin, int end) {
  int n = end - begin;
  pc_ranked best = {2, 1}; // the only cut of two nodes
  if (n == 2) return best;
  size_t mark = pc_mark(ctx);
  double *mode = PC_SCRATCH(ctx, double, n);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, n);
  bool *moved = PC_ZEROED(ctx, bool, n);
  pc_connected piece;
  if (pc_extract(ctx, &c->parts, begin, end, &piece) &&
      pc_lowest_modes(ctx, &piece, 1, c->options->solver, mode)) {
    for (int i = 0; i < n; i++) order[i] = (pc_ranked){mode[i], i};
    pc_sort_ranked(order, n);
    best = sweep(&piece, order, moved, mode);
    for (int i = 0; i < n; i++) order[i].item = c->parts.members[begin + order[i].item];
    for (int i = 0; i < n; i++) c->parts.position[c->parts.members[begin + i] = order[i].item] = begin + i;
  }
  pc_release(ctx, mark);
  return best;
}

// Records a new part, and queues its cut if it needs one.
static void plan(pc_context *ctx, cutter *c, int begin, int end, double unconnected_value) {
  const pc_ncut_options *options = c->options;
  pending_cut *cut = &c->cuts[begin];
  *cut = (pending_cut){pc_lead_component(&c->parts, begin, end), end};
  double value = unconnected_value;
  if (cut->split == end) {
    bool by_fit = options->segments <= 0 && options->threshold <= 0;
    if (end - begin == 1 || (by_fit && is_one_plane(c, begin, end))) return;
    pc_ranked best = bisect(ctx, c, begin, end);
    if (options->threshold > 0 && best.key > options->threshold) return;
    value = best.key, cut->split = begin + best.item;
  }
  pc_heap_push(ctx, &c->queue, (pc_ranked){value, begin});
}

static void cut_all(pc_context *ctx, cutter *c) {
  int wanted = c->options->segments > 0 ? c->options->segments : c->parts.count;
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
