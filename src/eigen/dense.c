// Small graphs: LAPACK finds only the wanted eigenvectors of the whole matrix.
#include "eigen/solvers.h"

#include <lapacke.h>

enum { MAX_DENSE = 4096 };
enum { WORK = 8, INTEGER_WORK = 5 };  // a row, as dsyevx asks
static const double LIFTED = 3;       // the constant mode's eigenvalue, above all others
static const double TIE_BREAK = 1e-9; // far above rounding, and below any eigenvalue that differs

// The lower triangle, by columns.
static void fill_matrix(const pc_problem *problem, double tie_break, double *matrix) {
  const pc_laplacian *graph = problem->graph;
  size_t n = graph->node_count;
  uint64_t seed = 1;
  for (size_t column = 0; column < n; column++) {
    double lift = LIFTED * problem->constant[column];
    for (size_t row = column; row < n; row++) matrix[column * n + row] = lift * problem->constant[row];
    matrix[column * n + column] += pc_diagonal_entry(problem, (int)column) + tie_break * pc_uniform(&seed);
  }
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
    matrix[pc_mini(edge->a, edge->b) * n + pc_maxi(edge->a, edge->b)] += pc_edge_entry(problem, *edge);
}

// LAPACK can miss some of many equal eigenvalues, as a star has. A second attempt parts them.
bool pc_solve_dense(pc_context *ctx, const pc_problem *problem, int count, double *vectors) {
  int n = problem->graph->node_count, found = 0, info = 0;
  if (n > MAX_DENSE)
    return pc_fail(ctx, "a component of %d nodes is past the dense solver's limit of %d", n, MAX_DENSE);
  double *matrix = PC_SCRATCH(ctx, double, n *n);
  double *values = PC_SCRATCH(ctx, double, n);
  double *work = PC_SCRATCH(ctx, double, WORK *n);
  lapack_int *integers = PC_SCRATCH(ctx, lapack_int, INTEGER_WORK * n);
  lapack_int *unconverged = PC_SCRATCH(ctx, lapack_int, n);
  if (ctx->failed) return false;
  for (int attempt = 0; attempt < 2; attempt++) {
    fill_matrix(problem, attempt * TIE_BREAK, matrix);
    info = LAPACKE_dsyevx_work(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, matrix, n, 0, 0, 1, count, 0, &found,
                               values, vectors, n, work, WORK * n, integers, unconverged);
    if (info == 0 && found == count) return true;
  }
  return pc_fail(ctx, "LAPACK did not converge on a component of %d nodes (code %d)", n, info);
}
