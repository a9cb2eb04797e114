// The Laplacian's banded Cholesky factor, by LAPACK.
#include "graph/laplacian.h"

#include <lapacke.h>

static const double MAX_WORK = 3e10, MAX_SIZE = 1e8; // flops; entries
// A band over this times the root of the node count marks a well-knit graph, which multigrid solves far
// faster.
static const double WELL_KNIT = 4, MAX_WELL_KNIT_WORK = 1e9;

typedef struct {
  int size, width;
  double *entries;
} band;

static int band_width(const pc_connected *graph) {
  int width = 0;
  for (int e = 0; e < graph->edge_count; e++) width = pc_maxi(width, graph->edges[e].b - graph->edges[e].a);
  return width;
}

bool pc_band_is_affordable(const pc_connected *graph) {
  double n = graph->node_count, width = band_width(graph), size = n * (width + 1);
  return size <= MAX_SIZE && size * width <= (width > WELL_KNIT * sqrt(n) ? MAX_WELL_KNIT_WORK : MAX_WORK);
}

static void substitute(const void *state, const double *b, double *x) {
  const band *factor = state;
  memcpy(x, b, factor->size * sizeof *x);
  LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', factor->size, factor->width, 1, factor->entries,
                      factor->width + 1, x, factor->size);
}

bool pc_factor_band(pc_context *ctx, const pc_connected *graph, pc_operator *inverse) {
  int n = graph->node_count, width = band_width(graph);
  band *factor = PC_SCRATCH(ctx, band, 1);
  double *entries = PC_ZEROED(ctx, double, (size_t)n *(width + 1));
  if (ctx->failed) return false;
  *factor = (band){n, width, entries};
  *inverse = (pc_operator){n, substitute, factor};
  for (int i = 0; i < n; i++) entries[(size_t)i * (width + 1)] = (1 + PC_SHIFT) * graph->degree[i];
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
    entries[(size_t)edge->a * width + edge->b] -= edge->weight;
  int info = LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', n, width, entries, width + 1);
  return info == 0 || pc_fail(ctx, "LAPACK could not factorize a component of %d nodes (code %d)", n, info);
}
