// The lowest modes of a connected graph: L y = lambda M y, with L = D - W its Laplacian and M its masses.
// With the degrees as masses, this is eq. 2 of Hegde, Ye and Anderson.
#pragma once

#include "base/context.h"

typedef struct {
  int a, b; // nodes, counted from 0
  double weight;
} pc_edge;

typedef struct {
  int node_count, edge_count;
  pc_edge *edges;
  double *degree;
  double *mass; // at least the degree
} pc_laplacian;

// LAPACK on the whole matrix, or ARPACK over a banded or a sparse factor. "Auto" goes by size.
typedef enum { PC_SOLVER_AUTO, PC_SOLVER_DENSE, PC_SOLVER_BANDED, PC_SOLVER_ARPACK } pc_solver;

// Writes `count` modes, one after another and lowest first, each with y' M y = 1. The constant one is left
// out, so `count` must be below the node count. If the factor would cost too much, it returns false, and
// the call has not failed.
bool pc_solve_modes(pc_context *ctx, const pc_laplacian *graph, int count, pc_solver solver, double *modes);

// Solves belong between these two. They nest, and keep OpenBLAS on one thread: its pool fights OpenMP's,
// and its sums depend on the thread count.
void pc_blas_enter(void);
void pc_blas_leave(void);
