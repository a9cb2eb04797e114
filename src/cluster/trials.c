// The restarts of k-means for one K, side by side on threads, and their scores.
#include "cluster/clusters.h"

typedef struct {
  pc_lloyd *lloyd;
  int32_t *labels, *best_labels;
  int best; // the restart that best_labels is from, or -1
} worker_state;

typedef struct {
  const pc_items *items;
  int k;
  const pc_kmeans_options *options;
  pc_scorer *scorer;
  pc_trials *trials;
  worker_state *workers;
} trial_job;

static bool is_better(const pc_trials *trials, int restart, int than) {
  return than < 0 || trials->cost[restart] < trials->cost[than] ||
         (trials->cost[restart] == trials->cost[than] && restart < than);
}

static void run_restarts(void *data, pc_span span) {
  const trial_job *job = data;
  worker_state *w = &job->workers[span.worker];
  pc_trials *trials = job->trials;
  size_t size = job->items->count * sizeof *w->labels;
  for (int r = span.begin; r < span.end; r++) {
    uint64_t seed =
        pc_random(&(uint64_t){(uint64_t)job->options->seed << 32 | (uint64_t)job->k << 16 | (uint64_t)r});
    trials->cost[r] = pc_run_kmeans(w->lloyd, seed, w->labels);
    if (job->scorer) {
      pc_scores scores = pc_score(NULL, job->scorer, span.worker, w->labels);
      trials->nic[r] = scores.nic;
      trials->cef[r] = scores.cef;
    }
    if (!is_better(trials, r, w->best)) continue;
    memcpy(w->best_labels, w->labels, size);
    w->best = r;
  }
}

bool pc_try_k(pc_context *ctx, const pc_items *items, int k, const pc_kmeans_options *options,
              pc_scorer *scorer, pc_trials *trials) {
  int restarts = options->restarts, best = -1;
  *trials = (pc_trials){PC_SCRATCH(ctx, double, restarts), PC_SCRATCH(ctx, double, restarts),
                        PC_SCRATCH(ctx, double, restarts), NULL};
  trial_job job = {items, k, options, scorer, trials, PC_SCRATCH(ctx, worker_state, pc_workers(ctx))};
  int workers = pc_mini(pc_workers(ctx), restarts);
  for (int w = 0; w < workers && !ctx->failed; w++)
    job.workers[w] =
        (worker_state){pc_make_lloyd(ctx, items, k, options), PC_SCRATCH(ctx, int32_t, items->count),
                       PC_SCRATCH(ctx, int32_t, items->count), -1};
  if (!pc_parallel(ctx, run_restarts, &job, restarts, 1)) return false;
  for (const worker_state *w = job.workers; w < job.workers + workers; w++) {
    if (w->best < 0 || !is_better(trials, w->best, best)) continue;
    best = w->best;
    trials->labels = w->best_labels;
  }
  return true;
}
