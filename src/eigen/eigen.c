// Chooses a solver, and puts the problem into its symmetric form.
#include "eigen/solvers.h"

enum { MAX_SMALL = 32 };           // nodes; LAPACK is faster up to here, as bench/cuts.lua shows
enum { NODES_PER_MODE = 4 };       // with fewer, Lanczos' basis is nearly the whole space
static const double SHIFT = 1e-12; // outweighs rounding in the factor; lower eigenvalues all count as 0

static void add_entry(const pc_sparse *matrix, int column, int row, double value) {
  int at = --matrix->first[column];
  matrix->row[at] = row;
  matrix->value[at] = value;
}

static bool shifted_matrix(pc_context *ctx, const pc_problem *problem, pc_sparse *matrix) {
  const pc_laplacian *graph = problem->graph;
  const pc_edge *end = graph->edges + graph->edge_count;
  int n = graph->node_count, size = n + 2 * graph->edge_count, *first = PC_ZEROED(ctx, int, n + 1);
  *matrix = (pc_sparse){n, first, PC_SCRATCH(ctx, int, size), PC_SCRATCH(ctx, double, size)};
  if (ctx->failed) return false;
  for (const pc_edge *edge = graph->edges; edge < end; edge++) {
    first[edge->a]++;
    first[edge->b]++;
  }
  for (int i = 0; i < n; i++) first[i] += 1 + (i ? first[i - 1] : 0);
  first[n] = size;
  for (const pc_edge *edge = graph->edges; edge < end; edge++) {
    add_entry(matrix, edge->a, edge->b, pc_edge_entry(problem, *edge));
    add_entry(matrix, edge->b, edge->a, pc_edge_entry(problem, *edge));
  }
  for (int i = 0; i < n; i++) add_entry(matrix, i, i, pc_diagonal_entry(problem, i) + SHIFT);
  return true;
}

static bool solve(pc_context *ctx, const pc_problem *problem, int count, pc_solver solver, double *vectors) {
  int n = problem->graph->node_count;
  if (solver == PC_SOLVER_DENSE || n <= NODES_PER_MODE * count ||
      (solver == PC_SOLVER_AUTO && n <= MAX_SMALL))
    return pc_solve_dense(ctx, problem, count, vectors);
  pc_sparse matrix;
  pc_factor factor;
  return shifted_matrix(ctx, problem, &matrix) &&
         (solver == PC_SOLVER_BANDED ? pc_factor_band : pc_factor_sparse)(ctx, &matrix, &factor) &&
         pc_solve_lanczos(ctx, problem, &factor, count, vectors);
}

bool pc_solve_modes(pc_context *ctx, const pc_laplacian *graph, int count, pc_solver solver, double *modes) {
  size_t mark = pc_mark(ctx), n = graph->node_count;
  double *scale = PC_SCRATCH(ctx, double, n), *constant = PC_SCRATCH(ctx, double, n), volume = 0;
  if (ctx->failed) return false;
  for (size_t i = 0; i < n; i++) volume += graph->mass[i];
  for (size_t i = 0; i < n; i++) {
    scale[i] = 1 / sqrt(graph->mass[i]);
    constant[i] = sqrt(graph->mass[i] / volume);
  }
  bool solved = solve(ctx, &(pc_problem){graph, scale, constant}, count, solver, modes);
  for (int k = 0; solved && k < count; k++)
    for (size_t i = 0; i < n; i++) modes[k * n + i] *= scale[i];
  pc_release(ctx, mark);
  return solved;
}
