// Carries labels from a reduced cloud to every point. Each takes the nearest plane among those of
// the samples around it, if it is near enough.
#include "cloud/stages.h"
#include "cloud/tensor.h"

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

static void label_points(point_job *job, pc_span span) {
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, job->points, index);
    pc_find_nearest(b, CHOICES);
    pc_lanes least;
    int32_t best[PC_LANES];
    PC_EACH_LANE(i) least[i] = INFINITY, best[i] = 0;
    for (int c = 0; c < b->count; c++) {
      int p = b->point[c], label = job->sample_labels[p];
      if (!label) continue;
      pc_planef plane = job->planes[label];
      float limit = MAX_SIGMAS * job->spreads[label] / job->survey->sites.w[p], near = MAX_REACH * job->survey->fits.breadth[p];
      PC_EACH_LANE(i) {
        float error = fabsf(plane.x * b->x[i] + plane.y * b->y[i] + plane.z * b->z[i] + plane.w);
        bool better = (b->distances[c][i] <= pc_minf(b->reach[i], near)) & (error < pc_minf(limit, least[i]));
        least[i] = better ? error : least[i], best[i] = better ? label : best[i];
      }
    }
    memcpy(job->out + b->first, best, b->lanes * sizeof *best);
  }
}
PC_KERNEL(label_points);

pc_labels *pc_refine_points(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *sample, const pc_labels *labels) {
  pc_tree own;
  pc_regions regions;
  point_job job = {.survey = sample->survey, .points = &sample->survey->tree};
  if (!pc_cloud_regions(ctx, job.survey, labels, &regions, NULL)) return NULL;
  bool same_points = cloud->count == sample->count && memcmp(cloud->points, sample->points, cloud->count * sizeof *cloud->points) == 0;
  if (!same_points && !pc_build_tree(ctx, cloud, &job.survey->tree.frame, 1, &own)) return NULL;
  if (!same_points) job.points = &own;
  job.sample_labels = regions.labels->data, job.batches = pc_make_batches(ctx, &job.survey->tree, CHOICES);
  job.planes = PC_SCRATCH(ctx, pc_planef, labels->top + 1), job.spreads = PC_SCRATCH(ctx, float, labels->top + 1);
  job.out = PC_SCRATCH(ctx, int32_t, job.points->count);
  if (ctx->failed) return NULL;
  for (int label = 1; label <= labels->top; label++)
    job.planes[label] = pc_region_plane(&regions.of[label], 1), job.spreads[label] = pc_region_spread(&regions.of[label]);
  if (!pc_parallel(ctx, &label_points_kernel, &job, pc_batch_count(job.points), PC_BATCH_CHUNK)) return NULL;
  return pc_in_cloud_order(ctx, cloud, job.points, job.out, labels->top);
}
