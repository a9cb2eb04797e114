// Spectral clustering. Nodes are placed by the graph's lowest modes, where each cluster lies along a
// direction of its own. Those directions come from a pivoted QR factorization (after Damle, Minden and Ying
// 2019), so there is no random start.
#include "graph/modes.h"
#include "graph/parts.h"

#include <float.h>

static const double BRIDGE = 1e-7; // the weight that ties components together, over the heaviest
enum { MAX_ROUNDS = 30 };

typedef struct {
  int n, k;
  double *rows;       // k for each node, at unit length
  double *directions; // k for each cluster
  int *cluster;       // by node, from 1
} embedding;

// Chains the components, so that one solve serves them all. They still separate first.
static bool chain_components(pc_context *ctx, const pc_graph *graph, pc_graph *chained) {
  pc_parts parts;
  *chained = *graph;
  chained->edges = PC_SCRATCH(ctx, pc_edge, (size_t)graph->edge_count + graph->node_count);
  if (!pc_parts_of(ctx, graph, &parts)) return false;
  memcpy(chained->edges, graph->edges, graph->edge_count * sizeof *graph->edges);
  double weight = DBL_TRUE_MIN;
  for (int e = 0; e < graph->edge_count; e++) weight = pc_max(weight, BRIDGE * graph->edges[e].weight);
  for (int begin = 0, previous = -1; begin < parts.count; begin += parts.pieces[begin].node_count) {
    int size = parts.pieces[begin].node_count;
    if (size == 1) continue;
    if (previous >= 0)
      chained->edges[chained->edge_count++] = (pc_edge){previous, parts.members[begin], weight};
    previous = parts.members[begin + size - 1];
  }
  return true;
}

// Partial sums make it a vector loop that rounds alike on every processor.
static inline double inner(const double *a, const double *b, int k) {
  enum { PARTS = 8 };
  double sums[PARTS] = {0}, sum = 0;
  int i = 0;
  for (; i + PARTS <= k; i += PARTS)
#pragma GCC unroll 1
    for (int part = 0; part < PARTS; part++) sums[part] += a[i + part] * b[i + part];
  for (; i < k; i++) sum += a[i] * b[i];
  return sum + (((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])));
}

static void normalize(double *v, int k) {
  double length = sqrt(inner(v, v, k)), inverse = length > 0 ? 1 / length : 0;
  for (int i = 0; i < k; i++) v[i] *= inverse;
}

static bool embed(pc_context *ctx, const pc_laplacian *piece, pc_solver solver, const embedding *e) {
  size_t n = e->n, k = e->k;
  double *modes = PC_SCRATCH(ctx, double, n *(k - 1)), volume = 0;
  pc_mode_options options = {.count = e->k - 1, .solver = solver};
  if (ctx->failed || (k > 1 && !pc_lowest_modes(ctx, piece, options, modes))) return false;
  for (size_t i = 0; i < n; i++) volume += piece->degree[i];
  for (size_t i = 0; i < n; i++) {
    e->rows[i * k] = 1 / sqrt(volume);
    for (size_t c = 1; c < k; c++) e->rows[i * k + c] = modes[(c - 1) * n + i];
    normalize(e->rows + i * k, e->k);
  }
  return true;
}

// Each direction is that of the row which the earlier ones explain least.
static bool pivot(pc_context *ctx, const embedding *e) {
  size_t n = e->n, k = e->k;
  double *basis = PC_SCRATCH(ctx, double, k *k), *explained = PC_ZEROED(ctx, double, n);
  for (size_t c = 0; c < k && pc_proceed(ctx); c++) {
    size_t best = 0;
    for (size_t i = 1; i < n; i++) best = explained[i] < explained[best] ? i : best;
    double *axis = memcpy(basis + c * k, e->rows + best * k, k * sizeof *axis);
    memcpy(e->directions + c * k, axis, k * sizeof *axis);
    for (const double *earlier = basis; earlier < axis; earlier += k) {
      double share = inner(axis, earlier, e->k);
      for (size_t d = 0; d < k; d++) axis[d] -= share * earlier[d];
    }
    normalize(axis, e->k);
    for (size_t i = 0; i < n; i++) explained[i] += pc_square(inner(e->rows + i * k, axis, e->k));
  }
  return !ctx->failed;
}

static int closest_direction(const embedding *e, const double *row) {
  int best = 0;
  double highest = -INFINITY;
  for (int c = 0; c < e->k; c++) {
    double cosine = inner(row, e->directions + (size_t)c * e->k, e->k);
    best = cosine > highest ? c : best;
    highest = pc_max(cosine, highest);
  }
  return best;
}

// Gives each row its closest direction, and turns each direction to its rows' mean.
static bool reassign(const embedding *e) {
  size_t n = e->n, k = e->k;
  bool changed = false;
  for (size_t i = 0; i < n; i++) {
    int cluster = closest_direction(e, e->rows + i * k) + 1;
    changed |= e->cluster[i] != cluster;
    e->cluster[i] = cluster;
  }
  memset(e->directions, 0, k * k * sizeof *e->directions);
  for (size_t i = 0; i < n; i++)
    for (size_t c = 0; c < k; c++) e->directions[(e->cluster[i] - 1) * k + c] += e->rows[i * k + c];
  for (size_t c = 0; c < k; c++) normalize(e->directions + c * k, e->k);
  return changed;
}

static const int *cluster_piece(pc_context *ctx, const pc_piece *piece, int k, pc_solver solver) {
  size_t n = piece->node_count;
  embedding e = {(int)n, k, PC_SCRATCH(ctx, double, n *k), PC_SCRATCH(ctx, double, k *k),
                 PC_ZEROED(ctx, int, n)};
  pc_laplacian graph;
  if (!pc_extract(ctx, piece, &graph) || !embed(ctx, &graph, solver, &e) || !pivot(ctx, &e)) return NULL;
  for (int round = 0; round < MAX_ROUNDS && pc_proceed(ctx); round++)
    if (!reassign(&e)) break;
  return ctx->failed ? NULL : e.cluster;
}

pc_labels *pc_spectral(pc_context *ctx, const pc_graph *graph, int k, pc_solver solver) {
  pc_labels *labels = pc_labels_new(ctx, graph->node_count);
  pc_graph chained;
  pc_parts parts;
  if (!chain_components(ctx, graph, &chained) || !pc_parts_of(ctx, &chained, &parts)) return NULL;
  memset(labels->data, 0, labels->count * sizeof *labels->data);
  int begin = 0;
  while (begin < parts.count && parts.pieces[begin].node_count == 1) begin++;
  if (begin == parts.count) return labels;
  const pc_piece *piece = &parts.pieces[begin];
  labels->top = pc_mini(k, piece->node_count);
  pc_blas_enter();
  const int *cluster = cluster_piece(ctx, piece, labels->top, solver);
  pc_blas_leave();
  if (!cluster) return NULL;
  for (int i = 0; i < piece->node_count; i++) labels->data[parts.members[begin + i]] = cluster[i];
  return pc_rank_labels(ctx, labels, 1) ? labels : NULL;
}
