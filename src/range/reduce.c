// Averages a range image over square cells, which cuts both the noise and the work.
//
// A cell holds the mean inverse depth and the mean ray of its valid pixels. Inverse depth is linear
// in the ray, so a cell lies exactly on its pixels' plane, however many of them are missing.
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 15 };
static const double CELLS_IN_SMALLEST = 16; // cells in the smallest plane wanted

// Cells get finer for small planes, but no coarser for large ones.
int pc_step_for(const pc_image *depth, int min_size) {
  min_size = pc_mini(min_size, pc_default_min_size(pc_pixel_count(depth)));
  return pc_clampi((int)(sqrt(min_size / CELLS_IN_SMALLEST) + 0.4), 1, PC_MAX_STEP); }

enum { SUM_X, SUM_Y, SUM_Z, SUM_W, SUM_COUNT, SUMS, ROWS_OF_WORK = SUMS + 2 };

typedef struct {
  const pc_image *depth;
  pc_image *cells;
  float *work; // for each worker, rows of whole cells: the sums down each column, then spare rays
} reduce_job;

static inline void add_row(const float *depth, pc_ray_row rays, int width, float *sums, size_t pitch) {
  PC_SIMD for (int i = 0; i < width; i++) {
    float valid = depth[i] > 0 ? 1 : 0;
    sums[SUM_X * pitch + i] += valid * rays.x[i];
    sums[SUM_Y * pitch + i] += valid * rays.y[i];
    sums[SUM_Z * pitch + i] += valid * rays.z[i];
    sums[SUM_W * pitch + i] += depth[i] > 0 ? 1 / depth[i] : 0;
    sums[SUM_COUNT * pitch + i] += valid;
  }
}

static inline void add_across(const float *columns, int step, int count, float *out) {
  PC_SIMD for (int i = 0; i < count; i++) {
    float sum = 0;
    for (int k = 0; k < step; k++) sum += columns[i * step + k];
    out[i] = sum;
  }
}

// A constant step lets the compiler replace strided loads with shuffles.
static inline void add_across_any(const float *columns, int step, int count, float *out) {
  switch (step) {
  case 1: add_across(columns, 1, count, out); break;
  case 2: add_across(columns, 2, count, out); break;
  case 3: add_across(columns, 3, count, out); break;
  case 4: add_across(columns, 4, count, out); break;
  default: add_across(columns, step, count, out);
  }
}

static void reduce_rows(reduce_job *job, pc_span rows) {
  const pc_image *depth = job->depth, *cells = job->cells;
  int step = cells->step, width = cells->width;
  size_t pitch = (size_t)width * step;
  float *sums = job->work + rows.worker * ROWS_OF_WORK * pitch, *spare = sums + SUMS * pitch;
  for (int row = rows.begin; row < rows.end; row++) {
    memset(sums, 0, SUMS * pitch * sizeof *sums);
    for (int y = row * step; y < pc_mini((row + 1) * step, depth->height); y++)
      add_row(depth->data + (size_t)y * depth->width, pc_rays_in_row(depth, y, spare), depth->width, sums, pitch);
    size_t first = (size_t)row * width;
    float *x = cells->rays.x + first, *y = cells->rays.y + first, *z = cells->rays.z + first, *w = cells->data + first;
    float *const totals[SUMS] = {x, y, z, w, spare};
    for (int k = 0; k < SUMS; k++) add_across_any(sums + k * pitch, step, width, totals[k]);
    PC_SIMD for (int i = 0; i < width; i++) {
      float share = 1 / pc_maxf(spare[i], 1);
      x[i] *= share, y[i] *= share, z[i] *= share;
      w[i] = spare[i] > 0 ? spare[i] / w[i] : 0;
    }
  }
}
PC_KERNEL(reduce_rows);

pc_image *pc_reduce(pc_context *ctx, const pc_image *depth, int step) {
  pc_image *cells = pc_image_with_rays(ctx, pc_ceil_div(depth->width, step), pc_ceil_div(depth->height, step));
  if (!cells) return NULL;
  int count = pc_pixel_count(cells);
  pc_sites sites = {PC_KEEP(ctx, float, count), PC_KEEP(ctx, float, count), PC_KEEP(ctx, float, count),
                    PC_KEEP(ctx, float, count)};
  reduce_job job = {depth, cells, PC_SCRATCH(ctx, float, (size_t)pc_workers(ctx) * ROWS_OF_WORK * cells->width * step)};
  cells->step = step, cells->cells = cells;
  memcpy(cells->rays.origin, depth->rays.origin, sizeof cells->rays.origin);
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), step);
  if (!pc_parallel(ctx, &reduce_rows_kernel, &job, cells->height, chunk)) return NULL;
  if (!pc_measure_noise(ctx, cells, &cells->noise)) return NULL;
  pc_fill_sites(cells, cells->noise, cells->sites = sites);
  return cells;
}
