// Large graphs: ARPACK's Lanczos method in shift-invert form. On the matrix itself it crawls when a graph is
// nearly disconnected, which is when a cut is best. In the inverse, those modes stand far above the rest.
//
// All vectors here are in the factor's order.
#include "eigen/solvers.h"

#include <arpack.h>

enum { SPARE_VECTORS = 8, MAX_RESTARTS = 1000 };
// Of a residual, over its eigenvalue in the inverse; that value's error is about its square. Where a graph is
// nearly apart, rounding in the inverse reaches a tenth of it.
static const double TOLERANCE = 1e-3;

// Places in ARPACK's `iparam`, and values of its `ido` and `info`.
enum { EXACT_SHIFTS = 0, RESTARTS = 2, BLOCK_SIZE = 3, CONVERGED = 4, MODE = 6 };
enum { APPLY_FIRST = -1, APPLY = 1 };
enum { GIVEN_START = 1 };

typedef struct {
  int size, count, basis_size;
  const pc_factor *factor;
  double *constant, *residual, *basis;
} lanczos;

static void remove_constant(const lanczos *l, double *vector) {
  double share = 0;
  for (int i = 0; i < l->size; i++) share += l->constant[i] * vector[i];
  for (int i = 0; i < l->size; i++) vector[i] -= share * l->constant[i];
}

// The inverse would magnify the constant mode most, and so even what rounding leaves of it.
static void apply_inverse(const lanczos *l, const double *vector, double *product) {
  memcpy(product, vector, l->size * sizeof *product);
  remove_constant(l, product);
  l->factor->solve(l->factor->state, product);
  remove_constant(l, product);
}

// ARPACK's own random vectors depend on earlier calls. It asks for the product of each one, at the start and
// whenever equal eigenvalues exhaust its basis, and so each can be replaced.
static void draw_vector(const lanczos *l, uint64_t *seed, double *vector) {
  for (int i = 0; i < l->size; i++) vector[i] = pc_uniform(seed) - 0.5;
}

// Leaves the eigenvectors at the start of the basis, by rising eigenvalue of the inverse.
static bool iterate(pc_context *ctx, const lanczos *l) {
  int n = l->size, work_size = l->basis_size * (l->basis_size + 8);
  double *exchange = PC_SCRATCH(ctx, double, 3 * (size_t)n), *work = PC_ZEROED(ctx, double, work_size);
  double *values = PC_SCRATCH(ctx, double, l->basis_size);
  a_int *select = PC_ZEROED(ctx, a_int, l->basis_size);
  a_int settings[11] = {[EXACT_SHIFTS] = 1, [RESTARTS] = MAX_RESTARTS, [BLOCK_SIZE] = 1, [MODE] = 1};
  a_int places[14] = {0}, request = 0, info = GIVEN_START;
  uint64_t seed = 1;
  draw_vector(l, &seed, l->residual);
  while (pc_proceed(ctx)) {
    dsaupd_c(&request, "I", n, "LA", l->count, TOLERANCE, l->residual, l->basis_size, l->basis, n, settings,
             places, exchange, work, work_size, &info);
    if (request != APPLY && request != APPLY_FIRST) break;
    if (request == APPLY_FIRST) draw_vector(l, &seed, exchange + places[0] - 1);
    apply_inverse(l, exchange + places[0] - 1, exchange + places[1] - 1);
  }
  if (ctx->failed) return false;
  if (info == 0)
    dseupd_c(1, "A", select, values, l->basis, n, 0, "I", n, "LA", l->count, TOLERANCE, l->residual,
             l->basis_size, l->basis, n, settings, places, exchange, work, work_size, &info);
  return (info == 0 && settings[CONVERGED] >= l->count) ||
         pc_fail(ctx, "ARPACK did not converge on a component of %d nodes (code %d)", n, info);
}

bool pc_solve_lanczos(pc_context *ctx, const pc_problem *problem, const pc_factor *factor, int count,
                      double *vectors) {
  size_t n = problem->graph->node_count;
  lanczos l = {(int)n, count, pc_mini((int)n - 1, 2 * count + SPARE_VECTORS), .factor = factor};
  l.constant = PC_SCRATCH(ctx, double, n);
  l.residual = PC_SCRATCH(ctx, double, n);
  l.basis = PC_SCRATCH(ctx, double, n *l.basis_size);
  if (ctx->failed) return false;
  for (size_t i = 0; i < n; i++) l.constant[i] = problem->constant[factor->order[i]];
  pc_lock_arpack();
  bool converged = iterate(ctx, &l);
  pc_unlock_arpack();
  for (int k = 0; converged && k < count; k++)
    for (size_t i = 0; i < n; i++) vectors[k * n + factor->order[i]] = l.basis[(count - 1 - k) * n + i];
  return converged;
}
