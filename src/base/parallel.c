#include "base/parallel.h"

#include "base/numeric.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

// When another process holds a core, a parallel region waits milliseconds for a worker that has
// no work. After such a stall, jobs start on one thread for a while.
// All times are in seconds.
static const double LONG_JOB = 5e-3;    // of work; as long as a stall, so threads can win that back
static const double MIN_BACKOFF = 0.02; // several of the scheduler's slices, so that a passing load has gone

static atomic_bool forked; // the OpenMP runtime hangs in a forked child

// Each worker starts on its own share of the chunks, so that stage after stage it meets the data
// that is already in its cache. Then it helps with the other shares.
typedef struct {
  _Alignas(PC_ALIGN) atomic_int next;
  int end;
} share;

typedef struct {
  pc_kernel *run;
  void *job;
  int count, chunk, workers;
  share *shares;
} queue;

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double pc_clock(void) { return seconds_on(CLOCK_MONOTONIC); }

static void note_fork(void) { forked = true; }

static void start_once(void) { pthread_atfork(NULL, NULL, note_fork); }

void pc_parallel_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_once);
}

static void run_chunk(const queue *q, int index, int worker) {
  int begin = index * q->chunk;
  q->run(q->job, (pc_span){begin, begin + pc_mini(q->chunk, q->count - begin), worker});
}

// Runs the next chunk, if there is one. Worker 0 is the caller's thread and polls the host.
static bool work(pc_context *ctx, const queue *q, int worker) {
  bool stopped = worker == 0 && !pc_proceed(ctx);
  for (int k = 0; k < q->workers; k++) {
    share *s = &q->shares[(worker + k) % q->workers];
    if (stopped) s->next = s->end;
    int index = s->next < s->end ? s->next++ : s->end;
    if (index < s->end) {
      run_chunk(q, index, worker);
      return true;
    }
  }
  return false;
}

#ifdef _OPENMP
static const double STALL = 0.5e-3;  // longer than waking a thread takes, and shorter than a slice
static const double MAX_BACKOFF = 2; // a pause doubles up to this; a stall of 10 ms then costs half a percent

int pc_default_threads(void) { return pc_mini(omp_get_max_threads(), PC_MAX_THREADS); }

static void work_on_threads(pc_context *ctx, const queue *q, bool with_first) {
  pc_threads *threads = ctx->threads;
  double start = pc_clock(), began = start, finished = start;
#pragma omp parallel num_threads(threads->count)
  {
    int worker = omp_get_thread_num();
    if (worker == 0) began = pc_clock();
    if (worker == 0 && with_first) run_chunk(q, 0, 0);
    while (worker < q->workers && work(ctx, q, worker)) continue;
    if (worker == 0) finished = pc_clock();
  }
  double now = pc_clock(), busy = finished - began;
  if (now - start - busy < STALL + busy) return;
  bool recurring = now < threads->serial_until + MIN_BACKOFF;
  threads->backoff = recurring ? fmin(2 * threads->backoff, MAX_BACKOFF) : MIN_BACKOFF;
  threads->serial_until = now + threads->backoff;
  threads->stalled = true;
}
#else
int pc_default_threads(void) { return 1; }

static void work_on_threads(pc_context *ctx, const queue *q, bool with_first) {
  if (with_first) run_chunk(q, 0, 0);
  while (work(ctx, q, 0)) continue;
}
#endif

// The machine's threads that run or wait for a core, the caller among them; see proc_loadavg(5).
static int runnable_threads(void) {
  FILE *file = fopen("/proc/loadavg", "re");
  int count = 1;
  if (file && fscanf(file, "%*s %*s %*s %d", &count) != 1) count = 1;
  if (file) fclose(file);
  return count;
}

// A pause lasts until there is a core for each worker, since only another stall would show otherwise.
static bool is_paused(pc_threads *threads) {
  if (!threads->stalled || pc_clock() < threads->serial_until) return threads->stalled;
  threads->stalled = runnable_threads() - 1 + threads->count > sysconf(_SC_NPROCESSORS_ONLN);
  threads->serial_until = pc_clock() + (threads->stalled ? MIN_BACKOFF : 0);
  return threads->stalled;
}

// True once the job is done, and false if it proves long. Time spent waiting for a core does not make it so.
static bool work_alone(pc_context *ctx, const queue *q) {
  double start = pc_clock(), used = q->workers > 1 ? seconds_on(CLOCK_THREAD_CPUTIME_ID) : 0;
  run_chunk(q, 0, 0);
  while (work(ctx, q, 0))
    if (q->workers > 1 && pc_clock() > start + LONG_JOB &&
        seconds_on(CLOCK_THREAD_CPUTIME_ID) > used + LONG_JOB)
      return false;
  return true;
}

bool pc_parallel(pc_context *ctx, pc_kernel *kernel, void *job, int count, int chunk) {
  if (!pc_proceed(ctx) || count <= 0) return !ctx->failed; // a failed job may lack its memory
  int chunks = pc_ceil_div(count, chunk);
  share shares[PC_MAX_THREADS];
  const queue q = {kernel, job, count, chunk, forked ? 1 : pc_mini(ctx->threads->count, chunks), shares};
  for (int k = 0; k < q.workers; k++) {
    shares[k].end = (int)((k + 1L) * chunks / q.workers);
    atomic_init(&shares[k].next, k ? shares[k - 1].end : 1);
  }
  bool alone = q.workers == 1 || is_paused(ctx->threads);
  if (alone && work_alone(ctx, &q)) return !ctx->failed;
  work_on_threads(ctx, &q, !alone);
  return pc_proceed(ctx);
}
