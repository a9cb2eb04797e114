// The plane of each labelled region of a range image, from all of its valid pixels.
//
// The fit minimises the relative error of depth along each ray. Total least squares would tilt a
// small noisy patch towards the rays.
#include "range/range.h"

enum { MAX_CHUNKS = 16, CHUNK_PIXELS = 1 << 15, BAND_PIXELS = 1 << 14 }; // a band's runs are listed at once

typedef struct {
  const pc_image *depth;
  const pc_labels *labels;
  int chunk, band;  // rows
  pc_moments *sums; // by chunk, then label
  int *first_runs;  // for each worker, by label
  pc_run *runs;     // for each worker
  double *columns;  // the x of a pinhole grid
} fit_job;

// Along a row of a pinhole grid, a point is depth * (x, y, 1) with one y. Five sums then give all ten.
static pc_moments sum_grid_runs(const fit_job *job, const pc_run *runs, int first) {
  const pc_image *depth = job->depth;
  // Runs come in no order that a cache foresees, so the next band is fetched meanwhile.
  int ahead = job->band * depth->width, last = pc_pixel_count(depth) - 1;
  pc_moment_lanes m = {.count = 0};
  for (int r = first; r >= 0; r = runs[r].next) {
    int row = runs[r].begin / depth->width;
    const double *columns = job->columns + (runs[r].begin - row * depth->width);
    pc_doubles xz = {0}, zz = {0}, zw = {0};
    for (int at = runs[r].begin, end = runs[r].end; at < end; at += PC_LANES) {
      __builtin_prefetch(depth->data + pc_mini(at + ahead, last), 0, 2);
      pc_floats depths = pc_only(pc_first_lanes(end - at), pc_loadf(depth->data + at));
      m.count += pc_count_bits(pc_bits(pc_positive(depths)));
      for (int half = 0; half < 2; half++, columns += PC_LANES / 2) {
        pc_doubles z = pc_widen(depths, half), x = z * (pc_doubles)pc_loadi(columns);
        pc_add_product(&m.xx, x, x), pc_add_product(&xz, x, z), pc_add_product(&zz, z, z), m.xw += x, zw += z;
      }
    }
    double y = depth->rays.y[row];
    m.xz += xz, m.zz += zz, m.zw += zw, m.xy += y * xz, m.yy += y * y * zz, m.yz += y * zz, m.yw += y * zw;
  }
  m.ww[0] = m.count;
  return pc_total(&m);
}

static pc_moments sum_runs(const pc_image *depth, const pc_run *runs, int first) {
  pc_moment_lanes sums = {.count = 0};
  for (int r = first; r >= 0; r = runs[r].next) {
    int row = runs[r].begin / depth->width, start = row * depth->width;
    for (int at = runs[r].begin; at < runs[r].end; at += PC_LANES) {
      pc_floats z = pc_loadf(depth->data + at);
      pc_vectors points = pc_times(pc_load_rays(depth, at - start, row), z);
      pc_add_lanes(&sums, (pc_site_lanes){points.x, points.y, points.z, pc_only(pc_positive(z), pc_splat(1))},
                   runs[r].end - at);
    }
  }
  return pc_total(&sums);
}

static void sum_rows(void *data, pc_span rows) {
  const fit_job *job = data;
  size_t entries = (size_t)job->labels->top + 1;
  int width = job->depth->width, *first = job->first_runs + rows.worker * entries;
  pc_moments *sums = job->sums + rows.begin / job->chunk * entries;
  pc_run *runs = job->runs + (size_t)rows.worker * job->band * width;
  memset(first, -1, entries * sizeof *first);
  for (int top = rows.begin; top < rows.end; top += job->band) {
    int count = 0;
    for (int row = top; row < pc_mini(top + job->band, rows.end); row++)
      count = pc_list_runs(job->labels->data, row * width, (row + 1) * width, first, runs, count);
    for (int r = 0; r < count; r++) {
      int label = job->labels->data[runs[r].begin];
      if (runs[r].next >= 0) continue; // one run of each label ends its list
      int head = label ? first[label] : -1;
      pc_moments band =
          job->depth->rays.z ? sum_runs(job->depth, runs, head) : sum_grid_runs(job, runs, head);
      sums[label] = pc_joined(&sums[label], &band), first[label] = -1;
    }
  }
}

pc_surface *pc_fit_image(pc_context *ctx, const pc_image *depth, const pc_labels *labels) {
  if (!pc_check_dense(ctx, labels)) return NULL;
  size_t entries = (size_t)labels->top + 1, workers = pc_workers(ctx);
  int chunks = pc_clampi((int)(labels->count / (CHUNK_PIXELS + 64 * entries)), 1, MAX_CHUNKS),
      band = pc_rows_in_chunk(depth, BAND_PIXELS);
  fit_job job = {depth,
                 labels,
                 pc_ceil_div(depth->height, chunks),
                 band,
                 PC_ZEROED(ctx, pc_moments, chunks * entries),
                 PC_SCRATCH(ctx, int, workers *entries),
                 PC_SCRATCH(ctx, pc_run, workers * band * depth->width),
                 PC_ZEROED(ctx, double, depth->width + PC_LANES)};
  for (int x = 0; job.columns && !depth->rays.z && x < depth->width; x++) job.columns[x] = depth->rays.x[x];
  pc_surface *surfaces = PC_SCRATCH(ctx, pc_surface, entries);
  if (!pc_parallel(ctx, sum_rows, &job, depth->height, job.chunk)) return NULL;
  pc_frame frame = pc_image_frame(depth);
  for (size_t label = 1; label < entries; label++) {
    for (int chunk = 1; chunk < chunks; chunk++)
      job.sums[label] = pc_joined(&job.sums[label], &job.sums[chunk * entries + label]);
    surfaces[label] = pc_surface_of(&job.sums[label], &frame);
  }
  return surfaces;
}
