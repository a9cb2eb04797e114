// Carries labels from a reduced cloud to every point. Each takes the nearest plane among those of
// its closest sample and of that sample's links, if it is near enough.
#include "cloud/stages.h"

enum { MIN_BACKERS = 6 };          // links that a label needs where the sample has none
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

static inline int32_t nearest_plane(const point_job *job, int sample, pc_vec3 at) {
  pc_linked near = pc_linked_labels(job->survey, job->sample_labels, sample);
  int32_t own = job->sample_labels[sample], label = own, best = 0;
  float least = INFINITY;
  for (unsigned unheard = PC_ALL_LINKS;; label = near.of[__builtin_ctz(unheard)]) {
    unsigned backers = pc_links_with(&near, label);
    pc_planef plane = job->planes[label];
    float error = fabsf(plane.x * at.x + plane.y * at.y + plane.z * at.z + plane.w);
    bool offered = label && (own || __builtin_popcount(backers) >= MIN_BACKERS);
    if (offered && error < least && error * job->survey->sites.w[sample] < MAX_SIGMAS * job->spreads[label])
      least = error, best = label;
    if (!(unheard &= ~backers)) return best;
  }
}

static void label_points(void *data, pc_span span) {
  const point_job *job = data;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, job->points, index);
    pc_ints samples = b->foreign ? pc_find_closest(b, INFINITY) : b->first + pc_lane_numbers();
    for (int i = 0; i < b->lanes; i++) {
      bool far =
          b->foreign && (samples[i] < 0 || b->reach[i] > MAX_REACH * job->survey->fits.breadth[samples[i]]);
      job->out[b->first + i] =
          far ? 0 : nearest_plane(job, samples[i], (pc_vec3){b->at.x[i], b->at.y[i], b->at.z[i]});
    }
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
  job.sample_labels = regions.labels->data, job.batches = pc_make_batches(ctx, &job.survey->tree, 1);
  job.planes = PC_SCRATCH(ctx, pc_planef, labels->top + 1),
  job.spreads = PC_SCRATCH(ctx, float, labels->top + 1);
  job.out = PC_SCRATCH(ctx, int32_t, job.points->count);
  if (ctx->failed) return NULL;
  for (int label = 0; label <= labels->top; label++)
    job.planes[label] = pc_region_plane(&regions.of[label], 1),
    job.spreads[label] = pc_region_spread(&regions.of[label]);
  if (!pc_parallel(ctx, label_points, &job, pc_batch_count(job.points), PC_BATCH_CHUNK)) return NULL;
  return pc_in_cloud_order(ctx, cloud, job.points, job.out, labels->top);
}
