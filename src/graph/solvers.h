// LAPACK and ARPACK, made safe to call from inside a host.
#pragma once

#include "base/context.h"

// y = A x for a symmetric A.
typedef struct {
  int size;
  void (*apply)(const void *state, const double *x, double *y);
  const void *state;
} pc_operator;

// Calls to BLAS belong between these two. They nest, and keep OpenBLAS on one thread: its pool
// fights OpenMP's, and its sums depend on the thread count.
void pc_blas_enter(void);
void pc_blas_leave(void);

// The same arbitrary vector at every call, so that no result depends on an earlier one.
void pc_start_vector(double *vector, int size);

// The eigenvectors of the `count` largest eigenvalues, largest first, by ARPACK's Lanczos method.
bool pc_lanczos(pc_context *ctx, pc_operator op, int count, double *vectors);

// The same by LAPACK, from the whole matrix.
bool pc_dense_eigenvectors(pc_context *ctx, pc_operator op, int count, double *vectors);
