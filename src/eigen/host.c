// Makes BLAS, LAPACK and ARPACK safe to call from inside a host.
#include "eigen/solvers.h"

#include <pthread.h>

extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int) __attribute__((weak));

static pthread_mutex_t arpack_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t blas_lock = PTHREAD_MUTEX_INITIALIZER;
static int blas_users, host_blas_threads;

// The reference version ends the process. Returning lets the routine report through `info`.
__attribute__((visibility("default"))) void xerbla_(const char *routine, const int *argument, size_t length) {
  (void)routine;
  (void)argument;
  (void)length;
}

void pc_lock_arpack(void) { pthread_mutex_lock(&arpack_lock); }
void pc_unlock_arpack(void) { pthread_mutex_unlock(&arpack_lock); }

static void lock_all(void) {
  pc_lock_arpack();
  pthread_mutex_lock(&blas_lock);
}

static void unlock_all(void) {
  pthread_mutex_unlock(&blas_lock);
  pc_unlock_arpack();
}

// A fork waits for the locks, so that the child never inherits one that is held.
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
