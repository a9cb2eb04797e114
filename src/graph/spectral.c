// With z = sqrt(D) y, the problem is that of the symmetric L = I - D^-1/2 W D^-1/2, whose lowest
// mode is known. Lanczos on L crawls when a graph is nearly disconnected, which is when a cut is
// best, so L is inverted through a banded Cholesky factor wherever that is affordable.
#include "graph/spectral.h"

#include "graph/solvers.h"

#include <lapacke.h>

enum { SMALL = 400, MAX_ITERATIONS = 24 }; // nodes that inverse iteration serves
enum { NARROW_BAND = 24, PROBE_ITERATIONS = 3 };
static const double NEARLY_APART = 1e-7; // an eigenvalue below which a graph is as good as cut
static const double SHIFT = 1e-10;       // makes L positive definite
static const double SETTLED = 1e-2;      // the relative change in an eigenvalue that ends iteration
static const double MAX_FACTOR_WORK = 3e10, MAX_FACTOR_SIZE = 1e8; // flops; entries
static const double CHEAP_BAND = 4; // a band over this times the root of the size marks a well-knit graph

typedef struct {
  const pc_connected *graph;
  double *inverse_root, *constant; // D^-1/2, and the lowest mode at unit length
  int band;
  double *factor;
} laplacian;

static double dot(const double *a, const double *b, int n) {
  double sums[4] = {0};
  int i = 0;
  for (; i + 4 <= n; i += 4)
    for (int k = 0; k < 4; k++) sums[k] += a[i + k] * b[i + k];
  for (; i < n; i++) sums[0] += a[i] * b[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

static void remove_constant(const laplacian *l, double *z) {
  int n = l->graph->node_count;
  double share = dot(l->constant, z, n);
  for (int i = 0; i < n; i++) z[i] -= share * l->constant[i];
}

// 3 I - L, less the lowest mode: the modes wanted come out on top, and that one at 0.
static void apply_flipped(const void *state, const double *x, double *y) {
  const laplacian *l = state;
  const pc_adjacency *edges = &l->graph->edges;
  for (int i = 0; i < l->graph->node_count; i++) {
    double sum = 0;
    for (int at = edges->first[i]; at < edges->first[i + 1]; at++)
      sum += edges->weight[at] * l->inverse_root[edges->node[at]] * x[edges->node[at]];
    y[i] = 2 * x[i] + sum * l->inverse_root[i];
  }
  remove_constant(l, y);
}

// As dpbtrs, whose call to BLAS for every row costs more than a narrow row does.
static void substitute(const laplacian *l, double *y) {
  int n = l->graph->node_count, band = l->band;
  for (int i = 0; i < n; i++) {
    const double *column = l->factor + (size_t)i * (band + 1);
    double sum = y[i];
    for (int k = pc_mini(band, i); k > 0; k--) sum -= column[-k * band] * y[i - k];
    y[i] = sum * (1 / column[0]);
  }
  for (int i = n - 1; i >= 0; i--) {
    const double *column = l->factor + (size_t)i * (band + 1);
    double sum = y[i];
    for (int k = pc_mini(band, n - 1 - i); k > 0; k--) sum -= column[k] * y[i + k];
    y[i] = sum * (1 / column[0]);
  }
}

static void apply_inverse(const void *state, const double *x, double *y) {
  const laplacian *l = state;
  int n = l->graph->node_count;
  memmove(y, x, n * sizeof *y);
  remove_constant(l, y);
  if (l->band < NARROW_BAND)
    substitute(l, y);
  else
    LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', n, l->band, 1, l->factor, l->band + 1, y, n);
  remove_constant(l, y);
}

static bool prepare(pc_context *ctx, laplacian *l) {
  const pc_connected *graph = l->graph;
  l->inverse_root = PC_SCRATCH(ctx, double, graph->node_count);
  l->constant = PC_SCRATCH(ctx, double, graph->node_count);
  if (ctx->failed) return false;
  double volume = 0;
  for (int i = 0; i < graph->node_count; i++) volume += graph->degree[i];
  for (int i = 0; i < graph->node_count; i++) {
    l->inverse_root[i] = 1 / sqrt(graph->degree[i]);
    l->constant[i] = sqrt(graph->degree[i] / volume);
    for (int at = graph->edges.first[i]; at < graph->edges.first[i + 1]; at++)
      l->band = pc_maxi(l->band, graph->edges.node[at] - i);
  }
  return true;
}

static bool band_is_affordable(const laplacian *l) {
  double n = l->graph->node_count, size = n * (l->band + 1);
  if (n > SMALL && l->band > CHEAP_BAND * sqrt(n) && size * l->band > MAX_FACTOR_WORK / 30) return false;
  return size <= MAX_FACTOR_SIZE && size * l->band <= MAX_FACTOR_WORK;
}

static bool factorize(pc_context *ctx, laplacian *l) {
  const pc_adjacency *edges = &l->graph->edges;
  int n = l->graph->node_count, height = l->band + 1;
  if (!(l->factor = PC_ZEROED(ctx, double, (size_t)n *height))) return false;
  for (int i = 0; i < n; i++) {
    double *column = l->factor + (size_t)i * height;
    column[0] = 1 + SHIFT;
    for (int at = edges->first[i]; at < edges->first[i + 1]; at++)
      if (edges->node[at] > i)
        column[edges->node[at] - i] -=
            edges->weight[at] * l->inverse_root[i] * l->inverse_root[edges->node[at]];
  }
  int info = LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', n, l->band, l->factor, height);
  return info == 0 || pc_fail(ctx, "LAPACK could not factorize a component of %d nodes (code %d)", n, info);
}

// The breadth-first order runs from one end of the graph to the other, so a ramp starts close.
// Returns the eigenvalue.
static double iterate_inverse(const laplacian *l, int iterations, double *z) {
  int n = l->graph->node_count;
  pc_start_vector(z, n);
  for (int i = 0; i < n; i++) z[i] = l->constant[i] * (i + 0.5 * n * z[i]);
  double growth = 0;
  for (int iteration = 0; iteration < iterations; iteration++) {
    apply_inverse(l, z, z);
    double before = growth;
    growth = sqrt(dot(z, z, n));
    for (int i = 0; i < n; i++) z[i] *= 1 / growth;
    if (fabs(growth - before) < SETTLED * growth) break;
  }
  return 1 / growth;
}

static bool solve(pc_context *ctx, laplacian *l, int count, pc_solver solver, double *modes) {
  int n = l->graph->node_count;
  pc_operator flipped = {n, apply_flipped, l}, inverse = {n, apply_inverse, l};
  if (solver == PC_SOLVER_AUTO) solver = n > SMALL ? PC_SOLVER_ARPACK : PC_SOLVER_BANDED;
  bool too_few_for_arpack = solver == PC_SOLVER_ARPACK && n < 2 * count + 3;
  if (solver == PC_SOLVER_DENSE || too_few_for_arpack || (solver == PC_SOLVER_BANDED && count > 1))
    return pc_dense_eigenvectors(ctx, flipped, count, modes);
  if (!band_is_affordable(l)) return pc_lanczos(ctx, flipped, count, modes);
  if (!factorize(ctx, l)) return false;
  if (solver != PC_SOLVER_ARPACK) return iterate_inverse(l, MAX_ITERATIONS, modes), true;
  // Eigenvalues that crowd at 0 can stall ARPACK, and any mix of their modes cuts as well.
  if (count == 1 && iterate_inverse(l, PROBE_ITERATIONS, modes) < NEARLY_APART) return true;
  return pc_lanczos(ctx, inverse, count, modes);
}

bool pc_lowest_modes(pc_context *ctx, const pc_connected *graph, int count, pc_solver solver, double *modes) {
  laplacian l = {.graph = graph};
  if (!prepare(ctx, &l)) return false;
  pc_blas_enter();
  bool solved = solve(ctx, &l, count, solver, modes);
  pc_blas_leave();
  for (int k = 0; solved && k < count; k++)
    for (int i = 0; i < graph->node_count; i++) modes[(size_t)k * graph->node_count + i] *= l.inverse_root[i];
  return solved;
}
