// Chooses a method. Iterating on L itself crawls when a graph is nearly disconnected, which is when
// a cut is best, so the iterative methods work on its inverse.
#include "graph/spectral.h"

#include "graph/davidson.h"

enum { SMALL = 400 };        // nodes that elimination and the dense solver serve best
enum { NODES_PER_MODE = 8 }; // with fewer, the dense solver is faster than Davidson's
enum { MAX_ITERATIONS = 24, PROBE_ITERATIONS = 3 };
static const double NEARLY_APART = 1e-7; // an eigenvalue below which a graph is as good as cut
static const double SETTLED = 1e-3;      // the relative change in an eigenvalue that ends iteration

typedef struct {
  const pc_connected *graph;
  pc_operator inverse;
  double *constant, *work; // the lowest mode at unit length
  double *root;            // of the degrees
} problem;

// y = (L + shift D)^-1 D y, apart from the constant mode.
static void invert(const problem *p, double *y) {
  const double *degree = p->graph->degree;
  int n = p->graph->node_count;
  for (int i = 0; i < n; i++) p->work[i] = degree[i] * y[i];
  p->inverse.apply(p->inverse.state, p->work, y);
  pc_remove_mode(y, p->constant, degree, n);
}

// Nodes tend to be numbered from one end of the graph to the other, so a ramp starts close.
// Returns the eigenvalue.
static double iterate_inverse(const problem *p, int iterations, double *y) {
  int n = p->graph->node_count;
  pc_start_vector(y, n);
  for (int i = 0; i < n; i++) y[i] = i + 0.5 * n * y[i];
  pc_remove_mode(y, p->constant, p->graph->degree, n);
  double growth = 0;
  for (int iteration = 0; iteration < iterations; iteration++) {
    invert(p, y);
    double before = growth;
    growth = pc_normalize_mode(y, p->graph->degree, n);
    if (fabs(growth - before) < SETTLED * growth) break;
  }
  return 1 / growth;
}

// LAPACK and ARPACK need symmetric operators. These two are, on z = sqrt(D) y, and they put the
// modes wanted on top and the constant one at 0.
static void apply_inverse(const void *state, const double *z, double *out) {
  const problem *p = state;
  int n = p->graph->node_count;
  for (int i = 0; i < n; i++) out[i] = z[i] / p->root[i];
  pc_remove_mode(out, p->constant, p->graph->degree, n);
  invert(p, out);
  for (int i = 0; i < n; i++) out[i] *= p->root[i];
}

static void apply_flipped(const void *state, const double *z, double *out) {
  const problem *p = state;
  int n = p->graph->node_count;
  for (int i = 0; i < n; i++) p->work[i] = z[i] / p->root[i];
  pc_remove_mode(p->work, p->constant, p->graph->degree, n);
  pc_apply_laplacian(p->graph, p->work, out);
  for (int i = 0; i < n; i++) out[i] = 3 * p->root[i] * p->work[i] - out[i] / p->root[i];
}

typedef bool eigen_solver(pc_context *ctx, pc_operator op, int count, double *vectors);

// Works on the inverse if there is one.
static bool solve_symmetric(pc_context *ctx, problem *p, eigen_solver *solver, int count, double *modes) {
  int n = p->graph->node_count;
  if (!(p->root = PC_SCRATCH(ctx, double, n))) return false;
  for (int i = 0; i < n; i++) p->root[i] = sqrt(p->graph->degree[i]);
  if (!solver(ctx, (pc_operator){n, p->inverse.apply ? apply_inverse : apply_flipped, p}, count, modes))
    return false;
  for (int k = 0; k < count; k++)
    for (int i = 0; i < n; i++) modes[(size_t)k * n + i] /= p->root[i];
  return true;
}

static bool solve_by_size(pc_context *ctx, problem *p, int count, double *modes) {
  const pc_connected *graph = p->graph;
  if (graph->node_count > pc_maxi(SMALL, NODES_PER_MODE * count))
    return pc_multigrid(ctx, graph, &p->inverse) && pc_davidson(ctx, graph, p->inverse, count, modes);
  if (count > 1) return solve_symmetric(ctx, p, pc_dense_eigenvectors, count, modes);
  if (!pc_eliminate(ctx, graph, &p->inverse)) return false;
  return iterate_inverse(p, MAX_ITERATIONS, modes), true;
}

static bool solve(pc_context *ctx, problem *p, int count, pc_solver solver, double *modes) {
  if (solver == PC_SOLVER_AUTO) return solve_by_size(ctx, p, count, modes);
  bool too_few_for_arpack = solver == PC_SOLVER_ARPACK && p->graph->node_count < 2 * count + 3;
  if (solver == PC_SOLVER_DENSE || too_few_for_arpack || (solver == PC_SOLVER_BANDED && count > 1))
    return solve_symmetric(ctx, p, pc_dense_eigenvectors, count, modes);
  if (!pc_band_is_affordable(p->graph)) return solve_by_size(ctx, p, count, modes);
  if (!pc_factor_band(ctx, p->graph, &p->inverse)) return false;
  if (solver == PC_SOLVER_BANDED) return iterate_inverse(p, MAX_ITERATIONS, modes), true;
  // Eigenvalues that crowd at 0 can stall ARPACK, and any mix of their modes cuts as well.
  if (count == 1 && iterate_inverse(p, PROBE_ITERATIONS, modes) < NEARLY_APART) return true;
  return solve_symmetric(ctx, p, pc_lanczos, count, modes);
}

bool pc_lowest_modes(pc_context *ctx, const pc_connected *graph, int count, pc_solver solver, double *modes) {
  int n = graph->node_count;
  problem p = {graph, .constant = PC_SCRATCH(ctx, double, n), .work = PC_SCRATCH(ctx, double, n)};
  if (ctx->failed) return false;
  pc_constant_mode(p.constant, graph->degree, n);
  return solve(ctx, &p, count, solver, modes);
}
