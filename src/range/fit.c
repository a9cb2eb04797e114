// The plane of each labelled region of a range image, from all of its valid pixels.
//
// The fit minimises the relative error of depth along each ray. Total least squares would tilt a
// small noisy patch towards the rays.
#include "range/range.h"

enum { MAX_CHUNKS = 16, CHUNK_PIXELS = 1 << 15, ROWS_OF_WORK = 6 };

typedef struct {
  const pc_image *depth;
  const pc_labels *labels;
  int chunk;        // rows
  pc_moments *sums; // by chunk, then label
  float *work;      // for each worker
} fit_job;

static void sum_rows(fit_job *job, pc_span rows) {
  size_t width = job->depth->width;
  pc_moments *sums = job->sums + (size_t)(rows.begin / job->chunk) * (job->labels->top + 1);
  float *work = job->work + rows.worker * (ROWS_OF_WORK * width + PC_LANES);
  pc_sites points = {work, work + width, work + 2 * width, work + 3 * width};
  for (int row = rows.begin; row < rows.end; row++) {
    pc_ray_row rays = pc_rays_in_row(job->depth, row, work + 4 * width);
    const float *depth = job->depth->data + row * width;
    const int32_t *labels = job->labels->data + row * width;
    PC_SIMD for (size_t i = 0; i < width; i++) {
      points.x[i] = rays.x[i] * depth[i], points.y[i] = rays.y[i] * depth[i], points.z[i] = rays.z[i] * depth[i];
      points.w[i] = depth[i] > 0 ? 1 : 0;
    }
    for (int begin = 0, end; begin < (int)width; begin = end) {
      end = pc_run_end(labels, begin, (int)width);
      if (labels[begin]) pc_add_run(&sums[labels[begin]], points, begin, end);
    }
  }
}
PC_KERNEL(sum_rows);

pc_surface *pc_fit_image(pc_context *ctx, const pc_image *depth, const pc_labels *labels) {
  if (!pc_check_dense(ctx, labels)) return NULL;
  size_t entries = (size_t)labels->top + 1;
  int chunks = pc_clampi((int)(labels->count / (CHUNK_PIXELS + 64 * entries)), 1, MAX_CHUNKS);
  fit_job job = {depth, labels, pc_ceil_div(depth->height, chunks), PC_ZEROED(ctx, pc_moments, chunks * entries),
                 PC_SCRATCH(ctx, float, pc_workers(ctx) * ((size_t)ROWS_OF_WORK * depth->width + PC_LANES))};
  pc_surface *surfaces = PC_SCRATCH(ctx, pc_surface, entries);
  if (!pc_parallel(ctx, &sum_rows_kernel, &job, depth->height, job.chunk)) return NULL;
  pc_frame frame = pc_image_frame(depth);
  for (size_t label = 1; label < entries; label++) {
    for (int chunk = 1; chunk < chunks; chunk++)
      job.sums[label] = pc_joined(&job.sums[label], &job.sums[chunk * entries + label]);
    surfaces[label] = pc_surface_of(&job.sums[label], &frame);
  }
  return surfaces;
}
