// Carries labels from a reduced cloud to every point. Each takes the nearest plane among those of
// the samples around it, if it is near enough.
#include "cloud/stages.h"

enum { CHOICES = 4 };              // nearest samples
static const float MAX_SIGMAS = 4; // from the plane
static const float MAX_REACH = 9;  // the squared distance to a sample, over its neighbours' variance

typedef struct {
  const pc_survey *survey;
  const pc_tree *points;
  const int32_t *sample_labels;
  pc_planef *planes; // by label
  float *spreads;    // by label
  pc_batch *batches;
  int32_t *out;
} point_job;

static void label_points(void *data, pc_span span) {
  const point_job *job = data;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, job->points, index);
    pc_find_nearest(b, CHOICES);
    pc_floats least = pc_splat(INFINITY);
    pc_ints best = {0};
    for (int c = 0; c < b->count; c++) {
      int p = b->point[c], label = job->sample_labels[p];
      if (!label) continue;
      float limit = MAX_SIGMAS * job->spreads[label] / job->survey->sites.w[p],
            near = MAX_REACH * job->survey->fits.breadth[p];
      pc_floats error = pc_magnitude(
          pc_residuals(job->planes[label], (pc_site_lanes){b->at.x, b->at.y, b->at.z, pc_splat(1)}));
      pc_mask better = pc_at_most(b->distances[c], pc_lower(b->reach, pc_splat(near))) &
                       pc_less(error, pc_lower(least, pc_splat(limit)));
      least = pc_select(better, error, least), best = pc_selecti(better, pc_splati(label), best);
    }
    pc_store_lanes(job->out, b, (pc_floats)best);
  }
}

pc_labels *pc_refine_points(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *sample,
                            const pc_labels *labels) {
  pc_tree own;
  pc_regions regions;
  point_job job = {.survey = sample->survey, .points = &sample->survey->tree};
  if (!pc_cloud_regions(ctx, job.survey, labels, &regions, NULL)) return NULL;
  bool same_points = cloud->count == sample->count &&
                     memcmp(cloud->points, sample->points, cloud->count * sizeof *cloud->points) == 0;
  if (!same_points && !pc_build_tree(ctx, cloud, &job.survey->tree.frame, 1, &own)) return NULL;
  if (!same_points) job.points = &own;
  job.sample_labels = regions.labels->data, job.batches = pc_make_batches(ctx, &job.survey->tree, CHOICES);
  job.planes = PC_SCRATCH(ctx, pc_planef, labels->top + 1),
  job.spreads = PC_SCRATCH(ctx, float, labels->top + 1);
  job.out = PC_SCRATCH(ctx, int32_t, job.points->count);
  if (ctx->failed) return NULL;
  for (int label = 1; label <= labels->top; label++)
    job.planes[label] = pc_region_plane(&regions.of[label], 1),
    job.spreads[label] = pc_region_spread(&regions.of[label]);
  if (!pc_parallel(ctx, label_points, &job, pc_batch_count(job.points), PC_BATCH_CHUNK)) return NULL;
  return pc_in_cloud_order(ctx, cloud, job.points, job.out, labels->top);
}
