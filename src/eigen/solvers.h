// The solvers need a symmetric matrix. They work on z = sqrt(M) y and N = L / sqrt(M) on both sides, whose
// eigenvalues lie from 0 to 2.
#pragma once

#include "base/numeric.h"
#include "eigen/eigen.h"

typedef struct {
  const pc_laplacian *graph;
  const double *scale;    // 1 / sqrt(M)
  const double *constant; // the mode of eigenvalue 0, at unit length
} pc_problem;

static inline double pc_diagonal_entry(const pc_problem *problem, int node) {
  return problem->graph->degree[node] / problem->graph->mass[node];
}

static inline double pc_edge_entry(const pc_problem *problem, pc_edge edge) {
  return -edge.weight * problem->scale[edge.a] * problem->scale[edge.b];
}

// Both triangles, by columns: those of column j are entries first[j] to first[j + 1] - 1. Rows come in any
// order, and repeated ones add up.
typedef struct {
  int size, *first, *row;
  double *value;
} pc_sparse;

// A factor of a matrix whose rows and columns are reordered.
typedef struct {
  int *order;                                       // the node at each place
  void (*solve)(const void *state, double *vector); // in place, and in that order
  const void *state;
} pc_factor;

// A factorization cannot be interrupted, so it is held to a few seconds and under a gigabyte.
static const double PC_MAX_FACTOR_FLOPS = 2.5e10, PC_MAX_FACTOR_ENTRIES = 6e7;

// For a positive definite matrix, in scratch memory. Past those limits they return false without failing.
bool pc_factor_sparse(pc_context *ctx, const pc_sparse *matrix, pc_factor *factor);
bool pc_factor_band(pc_context *ctx, const pc_sparse *matrix, pc_factor *factor);

// The lowest eigenvectors of N but the constant mode. For Lanczos' method, `factor` is that of N plus a
// small shift, and `count` is under half the size.
bool pc_solve_dense(pc_context *ctx, const pc_problem *problem, int count, double *vectors);
bool pc_solve_lanczos(pc_context *ctx, const pc_problem *problem, const pc_factor *factor, int count,
                      double *vectors);

// ARPACK keeps its state in globals, so a whole solve holds this lock.
void pc_lock_arpack(void);
void pc_unlock_arpack(void);
