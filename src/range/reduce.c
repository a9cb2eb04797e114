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
  return pc_clampi((int)(sqrt(min_size / CELLS_IN_SMALLEST) + 0.4), 1, PC_MAX_STEP);
}

enum { SUM_X, SUM_Y, SUM_Z, SUM_W, SUM_COUNT, SUMS };

typedef struct {
  const pc_image *depth;
  pc_image *cells;
  size_t pitch;
  float *work; // for each worker: the sums down each column, then across each cell
} reduce_job;

static inline void add_down(const pc_image *depth, int top, int bottom, float *sums, size_t pitch) {
  for (int column = 0; column < depth->width; column += PC_LANES) {
    pc_vectors rays = pc_splat3((pc_vec3){0});
    pc_floats w = {0}, count = {0};
    pc_mask inside = pc_first_lanes(depth->width - column);
    for (int row = top; row < bottom; row++) {
      pc_floats z = pc_loadf(depth->data + (size_t)row * depth->width + column);
      __builtin_prefetch(depth->data + (size_t)pc_mini(row + bottom - top, depth->height - 1) * depth->width +
                         column);
      pc_mask valid = inside & pc_positive(z);
      rays = pc_add_where3(valid, rays, pc_load_rays(depth, column, row));
      w = pc_add_where(valid, w, 1 / z), count = pc_add_where(valid, count, pc_splat(1));
    }
    const pc_floats totals[SUMS] = {rays.x, rays.y, rays.z, w, count};
    for (int k = 0; k < SUMS; k++) pc_storef(sums + k * pitch + column, totals[k]);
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
  case 1:
    add_across(columns, 1, count, out);
    break;
  case 2:
    add_across(columns, 2, count, out);
    break;
  case 3:
    add_across(columns, 3, count, out);
    break;
  case 4:
    add_across(columns, 4, count, out);
    break;
  case 5:
    add_across(columns, 5, count, out);
    break;
  default:
    add_across(columns, step, count, out);
  }
}

static void reduce_rows(void *data, pc_span rows) {
  const reduce_job *job = data;
  const pc_image depth = *job->depth, *cells = job->cells;
  int step = cells->step, width = cells->width;
  float *down = job->work + rows.worker * job->pitch * 2 * SUMS, *across = down + SUMS * job->pitch;
  for (int row = rows.begin; row < rows.end; row++) {
    add_down(&depth, row * step, pc_mini((row + 1) * step, depth.height), down, job->pitch);
    for (int k = 0; k < SUMS; k++)
      add_across_any(down + k * job->pitch, step, width, across + k * job->pitch);
    for (int i = 0; i < width; i += PC_LANES) {
      size_t at = (size_t)row * width + i;
      pc_floats count = pc_loadf(across + SUM_COUNT * job->pitch + i),
                share = 1 / pc_higher(count, pc_splat(1));
      float *const rays[3] = {cells->rays.x, cells->rays.y, cells->rays.z};
      for (int k = SUM_X; k <= SUM_Z; k++)
        pc_store_first(rays[k] + at, share * pc_loadf(across + k * job->pitch + i), width - i);
      pc_store_first(cells->data + at,
                     pc_only(pc_positive(count), count / pc_loadf(across + SUM_W * job->pitch + i)),
                     width - i);
    }
  }
}

pc_image *pc_reduce(pc_context *ctx, const pc_image *depth, int step) {
  pc_image *cells =
      pc_image_with_rays(ctx, pc_ceil_div(depth->width, step), pc_ceil_div(depth->height, step));
  if (!cells) return NULL;
  int count = pc_pixel_count(cells);
  pc_sites sites = {PC_KEEP(ctx, float, count), PC_KEEP(ctx, float, count), PC_KEEP(ctx, float, count),
                    PC_KEEP(ctx, float, count)};
  size_t pitch = (size_t)pc_ceil_div(cells->width * step, PC_LANES) * PC_LANES;
  reduce_job job = {depth, cells, pitch, PC_ZEROED(ctx, float, pc_workers(ctx) * pitch * 2 * SUMS)};
  cells->step = step, cells->cells = cells;
  memcpy(cells->rays.origin, depth->rays.origin, sizeof cells->rays.origin);
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), step);
  if (!pc_parallel(ctx, reduce_rows, &job, cells->height, chunk)) return NULL;
  if (!pc_measure_noise(ctx, cells, &cells->noise)) return NULL;
  pc_fill_sites(cells, cells->noise, cells->sites = sites);
  return cells;
}
