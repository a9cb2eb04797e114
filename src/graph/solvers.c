#include "graph/solvers.h"

#include "base/numeric.h"

#include <arpack.h>
#include <lapacke.h>
#include <pthread.h>

enum { MAX_DENSE = 4096, MIN_BASIS = 20, MAX_RESTARTS = 3000 };
static const double TOLERANCE = 1e-8; // looser, and ARPACK reports wrong values as converged
static const double TIE_BREAK = 1e-9; // on the diagonal of a matrix whose eigenvalues are about 1

extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int) __attribute__((weak));

static pthread_mutex_t arpack_lock = PTHREAD_MUTEX_INITIALIZER; // ARPACK keeps its state in globals
static pthread_mutex_t blas_lock = PTHREAD_MUTEX_INITIALIZER;
static int blas_users, host_blas_threads;

// The reference version ends the process. Returning lets the routine report through `info`.
__attribute__((visibility("default"))) void xerbla_(const char *routine, const int *argument, size_t length) {
  (void)routine, (void)argument, (void)length;
}

// A fork waits for the locks, so that the child never inherits one that is held.
static void lock_all(void) { pthread_mutex_lock(&arpack_lock), pthread_mutex_lock(&blas_lock); }
static void unlock_all(void) { pthread_mutex_unlock(&blas_lock), pthread_mutex_unlock(&arpack_lock); }
static void guard_forks(void) { pthread_atfork(lock_all, unlock_all, unlock_all); }

void pc_blas_enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, guard_forks);
  pthread_mutex_lock(&blas_lock);
  if (blas_users++ == 0 && openblas_set_num_threads) {
    host_blas_threads = openblas_get_num_threads();
    if (host_blas_threads > 1) openblas_set_num_threads(1);
  }
  pthread_mutex_unlock(&blas_lock);
}

void pc_blas_leave(void) {
  pthread_mutex_lock(&blas_lock);
  if (--blas_users == 0 && host_blas_threads > 1) openblas_set_num_threads(host_blas_threads);
  pthread_mutex_unlock(&blas_lock);
}

void pc_start_vector(double *vector, int size) {
  uint64_t seed = 1;
  for (int i = 0; i < size; i++) vector[i] = pc_uniform(&seed) - 0.5;
}

// Both libraries list eigenvectors by rising eigenvalue.
static void copy_reversed(double *to, const double *from, int size, int count) {
  for (int k = 0; k < count; k++)
    memcpy(to + (size_t)k * size, from + (size_t)(count - 1 - k) * size, size * sizeof *to);
}

bool pc_lanczos(pc_context *ctx, pc_operator op, int count, double *vectors) {
  int n = op.size, basis = pc_mini(n, pc_maxi(2 * count + 1, MIN_BASIS)), work_size = basis * (basis + 8);
  double *residual = PC_SCRATCH(ctx, double, n), *v = PC_SCRATCH(ctx, double, (size_t)n *basis);
  double *exchange = PC_SCRATCH(ctx, double, 3 * (size_t)n), *work = PC_ZEROED(ctx, double, work_size);
  double *values = PC_SCRATCH(ctx, double, basis);
  a_int *select = PC_ZEROED(ctx, a_int, basis);
  if (ctx->failed) return false;
  pc_start_vector(residual, n);
  enum { EXACT_SHIFTS = 0, RESTARTS = 2, BLOCK_SIZE = 3, CONVERGED = 4, MODE = 6, GIVEN_START = 1 };
  a_int settings[11] = {[EXACT_SHIFTS] = 1, [RESTARTS] = MAX_RESTARTS, [BLOCK_SIZE] = 1, [MODE] = 1};
  a_int places[14] = {0}, request = 0, info = GIVEN_START;

  pthread_mutex_lock(&arpack_lock);
  while (pc_proceed(ctx)) {
    dsaupd_c(&request, "I", n, "LA", count, TOLERANCE, residual, basis, v, n, settings, places, exchange,
             work, work_size, &info);
    if (request != 1 && request != -1) break;
    op.apply(op.state, exchange + places[0] - 1, exchange + places[1] - 1);
  }
  if (!ctx->failed && info == 0)
    dseupd_c(1, "A", select, values, v, n, 0, "I", n, "LA", count, TOLERANCE, residual, basis, v, n, settings,
             places, exchange, work, work_size, &info);
  pthread_mutex_unlock(&arpack_lock);

  if (ctx->failed || info != 0 || settings[CONVERGED] < count)
    return pc_fail(ctx, "ARPACK found no eigenvector for a component of %d nodes (code %d)", n, info);
  copy_reversed(vectors, v, n, count);
  return true;
}

static void fill_matrix(pc_operator op, double tie_break, double *unit, double *matrix) {
  uint64_t seed = 1;
  for (size_t i = 0, n = op.size; i < n; i++) {
    unit[i] = 1;
    op.apply(op.state, unit, matrix + i * n);
    unit[i] = 0, matrix[i * n + i] += tie_break * pc_uniform(&seed);
  }
}

// LAPACK can miss some of many equal eigenvalues, as a star has. A second attempt parts them.
bool pc_dense_eigenvectors(pc_context *ctx, pc_operator op, int count, double *vectors) {
  int n = op.size, found = 0, info = 0;
  if (n > MAX_DENSE)
    return pc_fail(ctx, "a component of %d nodes is past the dense solver's limit of %d", n, MAX_DENSE);
  enum { WORK = 40, INTEGER_WORK = 10 }; // a row; dsyevr asks for at least 26 and 10
  double *matrix = PC_SCRATCH(ctx, double, (size_t)n *n), *unit = PC_ZEROED(ctx, double, n);
  double *values = PC_SCRATCH(ctx, double, n), *rising = PC_SCRATCH(ctx, double, (size_t)n *count);
  double *work = PC_SCRATCH(ctx, double, (size_t)WORK *n);
  lapack_int *integers = PC_SCRATCH(ctx, lapack_int, (size_t)INTEGER_WORK * n);
  lapack_int *support = PC_SCRATCH(ctx, lapack_int, 2 * (size_t)n);
  if (ctx->failed) return false;
  for (int attempt = 0; attempt < 2 && (info != 0 || found < count); attempt++) {
    fill_matrix(op, attempt * TIE_BREAK, unit, matrix);
    info =
        LAPACKE_dsyevr_work(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, matrix, n, 0, 0, n - count + 1, n, 0, &found,
                            values, rising, n, support, work, WORK * n, integers, INTEGER_WORK * n);
  }
  if (info != 0 || found < count)
    return pc_fail(ctx, "LAPACK found no eigenvector for a component of %d nodes (code %d)", n, info);
  copy_reversed(vectors, rising, n, count);
  return true;
}
