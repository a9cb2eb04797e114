// Spectral clustering. Nodes are placed by the graph's lowest modes, where each cluster lies
// along a direction of its own. Those directions come from a pivoted QR factorization (after
// Damle, Minden and Ying 2019), so there is no random start.
#include "graph/modes.h"
#include "graph/parts.h"
#include "graph/spectral.h"

static const double BRIDGE = 1e-7; // the weight that ties components together, over the heaviest
enum { ROUNDS = 30 };

// Chains the components, so that one solve serves them all. They still separate first.
static pc_graph bridged(pc_context *ctx, const pc_graph *graph) {
  pc_parts parts;
  pc_graph joined = *graph;
  joined.edges = PC_SCRATCH(ctx, pc_edge, (size_t)graph->edge_count + graph->node_count);
  if (!pc_parts_of(ctx, graph, &parts)) return joined;
  double heaviest = 0;
  for (int e = 0; e < graph->edge_count; e++)
    heaviest = pc_max(heaviest, (joined.edges[e] = graph->edges[e]).weight);
  for (int begin = 0, end, previous = -1; begin < parts.count; begin = end) {
    end = begin + parts.pieces[begin].node_count;
    if (end - begin == 1) continue;
    if (previous >= 0)
      joined.edges[joined.edge_count++] =
          (pc_edge){previous, parts.members[begin], pc_max(BRIDGE * heaviest, 5e-324)};
    previous = parts.members[end - 1];
  }
  return joined;
}

static void normalize(double *v, int k) { pc_normalize_mode(v, NULL, k); }

// Each direction is that of the row which the earlier ones explain least.
static void pivot(const double *rows, int n, int k, double *directions, double *basis, double *unexplained) {
  for (int i = 0; i < n; i++) unexplained[i] = 1;
  for (int c = 0; c < k; c++) {
    int best = 0;
    for (int i = 1; i < n; i++) best = unexplained[i] > unexplained[best] ? i : best;
    double *axis = memcpy(basis + (size_t)c * k, rows + (size_t)best * k, k * sizeof *basis);
    memcpy(directions + (size_t)c * k, axis, k * sizeof *axis);
    for (const double *earlier = basis; earlier < axis; earlier += k) {
      double share = pc_inner(axis, earlier, k);
      for (int d = 0; d < k; d++) axis[d] -= share * earlier[d];
    }
    normalize(axis, k);
    for (int i = 0; i < n; i++) unexplained[i] -= pc_square(pc_inner(rows + (size_t)i * k, axis, k));
  }
}

// Gives each row its closest direction, and turns each direction to its rows' mean.
static bool reassign(const double *rows, int n, int k, double *directions, int *cluster) {
  bool changed = false;
  for (int i = 0; i < n; i++) {
    int best = 0;
    double highest = -INFINITY;
    for (int c = 0; c < k; c++) {
      double cosine = pc_inner(rows + (size_t)i * k, directions + (size_t)c * k, k);
      if (cosine > highest) highest = cosine, best = c;
    }
    changed |= cluster[i] != best + 1, cluster[i] = best + 1;
  }
  memset(directions, 0, (size_t)k * k * sizeof *directions);
  for (size_t i = 0; i < (size_t)n; i++)
    for (int c = 0; c < k; c++) directions[(cluster[i] - 1) * k + c] += rows[i * k + c];
  for (int c = 0; c < k; c++) normalize(directions + (size_t)c * k, k);
  return changed;
}

static int *cluster_piece(pc_context *ctx, const pc_connected *piece, int k, pc_solver solver) {
  int n = piece->node_count, *cluster = PC_ZEROED(ctx, int, n);
  double *modes = PC_SCRATCH(ctx, double, (size_t)n *k), *rows = PC_SCRATCH(ctx, double, (size_t)n *k),
         volume = 0;
  double *directions = PC_SCRATCH(ctx, double, (size_t)k *k), *basis = PC_SCRATCH(ctx, double, (size_t)k *k);
  if (ctx->failed || (k > 1 && !pc_lowest_modes(ctx, piece, k - 1, solver, modes))) return NULL;
  for (int i = 0; i < n; i++) volume += piece->degree[i];
  for (int i = 0; i < n; i++) {
    for (int c = 0; c < k; c++)
      rows[(size_t)i * k + c] = c ? modes[(size_t)(c - 1) * n + i] : 1 / sqrt(volume);
    normalize(rows + (size_t)i * k, k);
  }
  pivot(rows, n, k, directions, basis, modes);
  for (int round = 0; round < ROUNDS && pc_proceed(ctx) && reassign(rows, n, k, directions, cluster);)
    round++;
  return ctx->failed ? NULL : cluster;
}

pc_labels *pc_spectral(pc_context *ctx, const pc_graph *graph, int k, pc_solver solver) {
  pc_graph joined = bridged(ctx, graph);
  pc_labels *labels = pc_labels_new(ctx, graph->node_count);
  pc_parts parts;
  pc_connected piece;
  if (ctx->failed || !pc_parts_of(ctx, &joined, &parts)) return NULL;
  memset(labels->data, 0, labels->count * sizeof *labels->data);
  int begin = 0;
  while (begin < parts.count && parts.pieces[begin].node_count == 1) begin++;
  if (begin == parts.count) return labels;
  if (!pc_narrow_band(ctx, &parts, begin) || !pc_extract(ctx, &parts.pieces[begin], &piece)) return NULL;
  pc_blas_enter();
  const int *cluster = cluster_piece(ctx, &piece, labels->top = pc_mini(k, piece.node_count), solver);
  pc_blas_leave();
  if (!cluster) return NULL;
  for (int i = 0; i < piece.node_count; i++) labels->data[parts.members[begin + i]] = cluster[i];
  return pc_rank_labels(ctx, labels, 1) ? labels : NULL;
}
