// A sparse L D L' factor by SuiteSparse: AMD finds an order with little fill, and LDL factorizes.
#include "eigen/solvers.h"

#include <suitesparse/amd.h>
#include <suitesparse/ldl.h>

typedef struct {
  pc_sparse lower; // without its diagonal of ones
  double *diagonal;
} ldl_factor;

static void substitute(const void *state, double *vector) {
  const ldl_factor *factor = state;
  const pc_sparse *lower = &factor->lower;
  ldl_lsolve(lower->size, vector, lower->first, lower->row, lower->value);
  ldl_dsolve(lower->size, vector, factor->diagonal);
  ldl_ltsolve(lower->size, vector, lower->first, lower->row, lower->value);
}

// AMD's counts are slight upper bounds.
static bool find_order(pc_context *ctx, const pc_sparse *matrix, int *order) {
  double counts[AMD_INFO];
  if (amd_order(matrix->size, matrix->first, matrix->row, order, NULL, counts) < AMD_OK)
    return pc_fail(ctx, "not enough memory");
  return counts[AMD_LNZ] <= PC_MAX_FACTOR_ENTRIES && 2 * counts[AMD_NMULTSUBS_LDL] <= PC_MAX_FACTOR_FLOPS;
}

bool pc_factor_sparse(pc_context *ctx, const pc_sparse *matrix, pc_factor *factor) {
  int n = matrix->size, *order = PC_SCRATCH(ctx, int, n), *place = PC_SCRATCH(ctx, int, n);
  int *first = PC_SCRATCH(ctx, int, n + 1), *parent = PC_SCRATCH(ctx, int, n);
  int *lengths = PC_SCRATCH(ctx, int, n), *flags = PC_SCRATCH(ctx, int, n),
      *pattern = PC_SCRATCH(ctx, int, n);
  double *diagonal = PC_SCRATCH(ctx, double, n), *work = PC_SCRATCH(ctx, double, n);
  ldl_factor *ldl = PC_SCRATCH(ctx, ldl_factor, 1);
  if (ctx->failed || !find_order(ctx, matrix, order)) return false;
  ldl_symbolic(n, matrix->first, matrix->row, first, parent, lengths, flags, order, place);
  int *rows = PC_SCRATCH(ctx, int, first[n]);
  double *values = PC_SCRATCH(ctx, double, first[n]);
  if (!pc_proceed(ctx)) return false;
  *ldl = (ldl_factor){{n, first, rows, values}, diagonal};
  *factor = (pc_factor){order, substitute, ldl};
  int pivots = ldl_numeric(n, matrix->first, matrix->row, matrix->value, first, parent, lengths, rows, values,
                           diagonal, work, pattern, flags, order, place);
  return pivots == n || pc_fail(ctx, "LDL could not factorize a component of %d nodes", n);
}
