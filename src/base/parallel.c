#include "base/parallel.h"

#include "base/numeric.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#endif

// When another process holds a core, a parallel region waits milliseconds for a worker that has
// no work. After such a stall, jobs start on one thread for a while.
static const double LONG_JOB = 5e-3; // seconds; worth threads even so

static atomic_bool forked; // the OpenMP runtime hangs in a forked child

typedef struct {
  pc_kernel *run;
  void *job;
  int count, chunk, chunks;
  atomic_int next;
} queue;

double pc_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void note_fork(void) { forked = true; }

static void start_once(void) { pthread_atfork(NULL, NULL, note_fork); }

void pc_parallel_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_once);
}

// Runs the next chunk, if there is one. Worker 0 is the caller's thread and polls the host.
static bool work(pc_context *ctx, queue *q, int worker) {
  if (worker == 0 && !pc_proceed(ctx)) q->next = q->chunks;
  int index = q->next++;
  if (index >= q->chunks) return false;
  int begin = index * q->chunk;
  q->run(q->job, (pc_span){begin, begin + pc_mini(q->chunk, q->count - begin), worker});
  return true;
}

#ifdef _OPENMP
static const double STALL = 0.5e-3;                        // seconds
static const double MIN_BACKOFF = 0.02, MAX_BACKOFF = 2.0; // seconds; doubles with each stall

int pc_default_threads(void) { return pc_mini(omp_get_max_threads(), PC_MAX_THREADS); }

static void work_on_threads(pc_context *ctx, queue *q) {
  pc_threads *threads = ctx->threads;
  double start = pc_clock(), began = start, finished = start;
#pragma omp parallel num_threads(threads->count)
  {
    int worker = omp_get_thread_num();
    if (worker == 0) began = pc_clock();
    while (work(ctx, q, worker)) continue;
    if (worker == 0) finished = pc_clock();
  }
  double now = pc_clock(), busy = finished - began;
  if (now - start - busy < STALL + busy) return;
  bool recurring = now < threads->serial_until + MIN_BACKOFF;
  threads->backoff = recurring ? fmin(2 * threads->backoff, MAX_BACKOFF) : MIN_BACKOFF;
  threads->serial_until = now + threads->backoff;
}
#else
int pc_default_threads(void) { return 1; }

static void work_on_threads(pc_context *ctx, queue *q) {
  while (work(ctx, q, 0)) continue;
}
#endif

bool pc_parallel(pc_context *ctx, pc_kernel *kernel, void *job, int count, int chunk) {
  if (ctx->failed) return false; // the job may lack memory that it was to have
  queue q = {kernel, job, count, chunk, pc_ceil_div(count, chunk), 0};
  bool alone = forked || ctx->threads->count == 1 || q.chunks < 2;
  double start = pc_clock();
  while (alone || (start < ctx->threads->serial_until && pc_clock() < start + LONG_JOB))
    if (!work(ctx, &q, 0)) return !ctx->failed;
  work_on_threads(ctx, &q);
  return pc_proceed(ctx);
}
