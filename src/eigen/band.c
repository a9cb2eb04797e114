// A banded Cholesky factor by LAPACK, which suits long and thin graphs. Ordering the nodes breadth first
// from one end makes the band narrow (Cuthill and McKee 1969).
#include "eigen/solvers.h"

#include <lapacke.h>

typedef struct {
  int size, width;
  double *entries; // `width` + 1 for each column, from its diagonal down
} band;

static void substitute(const void *state, double *vector) {
  const band *factor = state;
  LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', factor->size, factor->width, 1, factor->entries,
                      factor->width + 1, vector, factor->size);
}

// Lists the nodes, and gives each its place in that list. Returns the band's width in that order.
static int order_breadth_first(const pc_sparse *matrix, int start, int *order, int *place) {
  memset(place, -1, matrix->size * sizeof *place);
  order[0] = start;
  place[start] = 0;
  int width = 0;
  for (int head = 0, tail = 1; head < tail; head++) {
    for (int at = matrix->first[order[head]]; at < matrix->first[order[head] + 1]; at++) {
      if (place[matrix->row[at]] >= 0) continue;
      place[matrix->row[at]] = tail;
      order[tail++] = matrix->row[at];
    }
    width = pc_maxi(width, tail - 1 - head);
  }
  return width;
}

static void fill_band(const pc_sparse *matrix, const int *place, const band *factor) {
  for (int node = 0; node < matrix->size; node++) {
    double *column = factor->entries + (size_t)place[node] * factor->width;
    for (int at = matrix->first[node]; at < matrix->first[node + 1]; at++)
      if (place[matrix->row[at]] >= place[node]) column[place[matrix->row[at]]] += matrix->value[at];
  }
}

bool pc_factor_band(pc_context *ctx, const pc_sparse *matrix, pc_factor *factor) {
  int n = matrix->size, *order = PC_SCRATCH(ctx, int, n), *place = PC_SCRATCH(ctx, int, n);
  band *cholesky = PC_SCRATCH(ctx, band, 1);
  if (ctx->failed) return false;
  order_breadth_first(matrix, 0, order, place);
  int width = order_breadth_first(matrix, order[n - 1], order, place);
  size_t size = (size_t)n * (width + 1);
  if ((double)size > PC_MAX_FACTOR_ENTRIES || (double)size * width > PC_MAX_FACTOR_FLOPS) return false;
  *cholesky = (band){n, width, PC_ZEROED(ctx, double, size)};
  *factor = (pc_factor){order, substitute, cholesky};
  if (ctx->failed) return false;
  fill_band(matrix, place, cholesky);
  int info = LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', n, width, cholesky->entries, width + 1);
  return info == 0 || pc_fail(ctx, "LAPACK could not factorize a component of %d nodes (code %d)", n, info);
}
