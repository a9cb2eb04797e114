// The neighbour search as users call it, and labels carried from a sample by it.
#include "cloud/stages.h"

#include "base/order.h"

static const double MAX_PAIRS = 1 << 28;
static const double MAX_RADIUS = 1e12; // in the frame's unit; past every point, and its square is a float
static const double ROUNDING = 1e-3;   // how far floats may misjudge a distance, in that unit and as a share

typedef struct {
  pc_tree tree, queries;
  pc_batch *batches;
  int k;
  pc_ranked *sorted; // for each worker
  pc_neighbour_lists lists;
} nearest_job;

static bool prepare(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries, int k,
                    nearest_job *job) {
  *job = (nearest_job){.k = k};
  if (!pc_tree_of(ctx, cloud, &job->tree)) return false;
  job->queries = job->tree;
  if (queries->points != cloud->points && !pc_build_tree(ctx, queries, &job->tree.frame, 1, &job->queries))
    return false;
  return (job->batches = pc_make_batches(ctx, &job->tree, k));
}

static void list_nearest(void *data, pc_span span) {
  const nearest_job *job = data;
  pc_batch *batch = &job->batches[span.worker];
  pc_ranked *sorted = job->sorted + (size_t)span.worker * batch->capacity;
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, &job->queries, index);
    pc_find_nearest(batch, job->k);
    for (int lane = 0; lane < batch->lanes; lane++) {
      size_t first = (size_t)job->queries.order[batch->first + lane] * job->k;
      for (int n = 0, count = pc_mini(pc_sorted_neighbours(batch, lane, sorted), job->k); n < count; n++) {
        job->lists.indices[first + n] = job->tree.order[sorted[n].item] + 1;
        job->lists.distances[first + n] = sqrt(sorted[n].key) * job->tree.frame.unit;
      }
    }
  }
}

static bool check_pairs(pc_context *ctx, double pairs) {
  return pairs <= MAX_PAIRS || pc_fail(ctx, "the neighbours are past the limit of %.0f in all", MAX_PAIRS);
}

bool pc_nearest(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries, int k,
                pc_neighbour_lists *lists) {
  size_t size = (size_t)queries->count * k;
  if (!check_pairs(ctx, (double)size)) return false;
  *lists = (pc_neighbour_lists){PC_ZEROED(ctx, int, size), PC_ZEROED(ctx, double, size)};
  nearest_job job;
  if (!prepare(ctx, cloud, queries, k, &job)) return false;
  job.lists = *lists;
  job.sorted = PC_SCRATCH(ctx, pc_ranked, (size_t)pc_workers(ctx) * job.batches->capacity);
  return pc_parallel(ctx, list_nearest, &job, pc_batch_count(&job.queries), PC_BATCH_CHUNK);
}

typedef struct {
  nearest_job search;
  const pc_cloud *cloud, *sample;
  const int32_t *labels; // of the sample
  double max_distance;
  float reach; // squared, and a little more
  int32_t *out;
} carry_job;

// Doubles decide, so that a point right at the limit is within it.
static inline void carry_label(const carry_job *job, int from, int to) {
  double squared = 0;
  for (int k = 0; k < 3 && isfinite(job->max_distance); k++)
    squared += pc_square(job->cloud->points[to][k] - job->sample->points[from][k]);
  if (squared <= pc_square(job->max_distance)) job->out[to] = job->labels[from];
}

static void carry_labels(void *data, pc_span span) {
  const carry_job *job = data;
  const pc_tree *sample = &job->search.tree, *points = &job->search.queries;
  pc_batch *b = &job->search.batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, points, index);
    pc_ints closest = pc_find_closest(b, job->reach);
    for (int i = 0; i < b->lanes; i++)
      if (closest[i] >= 0) carry_label(job, sample->order[closest[i]], points->order[b->first + i]);
  }
}

pc_labels *pc_carry(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *sample, const pc_labels *labels,
                    double max_distance) {
  pc_labels *out = pc_labels_of(ctx, cloud);
  carry_job job = {.cloud = cloud, sample, labels->data, max_distance};
  if (!out || !prepare(ctx, sample, cloud, 1, &job.search)) return NULL;
  double radius = pc_min(max_distance / job.search.tree.frame.unit, MAX_RADIUS);
  job.reach = pc_inclusive_reach((float)(radius + ROUNDING * (1 + radius)));
  job.out = memset(out->data, 0, out->count * sizeof *out->data);
  out->top = labels->top;
  return pc_parallel(ctx, carry_labels, &job, pc_batch_count(&job.search.queries), PC_BATCH_CHUNK) ? out
                                                                                                   : NULL;
}

// Counts each lane's neighbours and, if there is room for them, lists them.
static void visit_within(const nearest_job *job, int index, float radius, const size_t *first, int *counts,
                         int *indices) {
  pc_batch *batch = job->batches;
  pc_load_batch(batch, &job->queries, index);
  for (pc_start_within(batch, radius); pc_next_within(batch);)
    for (int lane = 0; lane < batch->lanes; lane++) {
      int query = job->queries.order[batch->first + lane];
      for (int c = 0; c < batch->count; c++) {
        if (!(batch->distances[c][lane] < batch->reach[lane])) continue;
        if (indices) indices[first[query] + counts[query]] = job->tree.order[batch->point[c]] + 1;
        counts[query]++;
      }
    }
}

bool pc_within(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries, double radius, size_t **first,
               int **counts, int **indices) {
  nearest_job job;
  *first = PC_SCRATCH(ctx, size_t, queries->count);
  *counts = PC_ZEROED(ctx, int, queries->count);
  if (!prepare(ctx, cloud, queries, 1, &job)) return false;
  float reach = (float)pc_min(radius / job.tree.frame.unit, MAX_RADIUS);
  size_t total = 0;
  for (int index = 0;
       index < pc_batch_count(&job.queries) && check_pairs(ctx, (double)total) && pc_proceed(ctx); index++) {
    visit_within(&job, index, reach, NULL, *counts, NULL);
    for (int lane = 0; lane < job.batches->lanes; lane++) {
      int query = job.queries.order[job.batches->first + lane];
      (*first)[query] = total;
      total += (*counts)[query];
      (*counts)[query] = 0;
    }
  }
  *indices = PC_SCRATCH(ctx, int, total);
  for (int index = 0; index < pc_batch_count(&job.queries) && pc_proceed(ctx); index++)
    visit_within(&job, index, reach, *first, *counts, *indices);
  return !ctx->failed;
}
