// Averages a range image over square cells, which cuts both the noise and the work.
//
// A cell holds the mean inverse depth and the mean ray of its valid pixels. Inverse depth is linear
// in the ray, so a cell lies exactly on its pixels' plane, however many of them are missing. A cell
// across a depth edge would lie on neither surface, so it keeps one side only.
#include "range/range.h"

#include "base/order.h"

enum { CHUNK_PIXELS = 1 << 14 };
enum { CELLS_IN_SMALLEST = 12 }; // at least, in the smallest plane wanted: a window of 3 by 3, and a row more
static const float JUMP = 0.04F; // of the depth, within a cell: several times any sensor's noise
static const float BETWEEN =
    0.25F; // the share of an edge's pixels in the middle half of its range; a slope has half

// Of the gaps in the data. Empty lines that recur sooner than every seventh cell cut a frame into pieces of
// two windows of the ERI, too small to start a plane.
static const double SPANNED = 6.0 / 7;

// The distance from a pixel with data to the next along a stride. A lidar's rows leave such gaps, and so does
// a frame that was warped into a finer one. A spacing that is not whole gives gaps of two lengths, one apart.
static int usual_gap(const pc_image *depth, int stride) {
  enum { PROBES = 64 };
  float gaps[PROBES];
  int found = 0, count = pc_pixel_count(depth);
  uint64_t seed = 0;
  for (int tries = 0; found < PROBES && tries < PROBES * PC_MAX_STEP; tries++) {
    int i = (int)(pc_uniform(&seed) * count), gap = 1;
    if (!(depth->data[i] > 0)) continue;
    while (gap <= PC_MAX_STEP && i + (long)gap * stride < count && !(depth->data[i + gap * stride] > 0))
      gap++;
    if (gap <= PC_MAX_STEP && i + (long)gap * stride < count) gaps[found++] = (float)gap;
  }
  return found ? (int)pc_minf(pc_quantile(gaps, found, SPANNED), pc_quantile(gaps, found, 0.5) + 1) : 1;
}

// A thousandth of the frame, and enough pixels to tell a plane from noise.
static int smallest_area(const pc_image *depth) {
  return pc_maxi(pc_pixel_count(depth) / 1000, PC_MIN_PLANE);
}

int pc_smallest_plane(const pc_image *depth) {
  return pc_maxi(smallest_area(depth) / (usual_gap(depth, 1) * usual_gap(depth, depth->width)), PC_MIN_PLANE);
}

// Cells get finer for small planes, but no coarser for large ones. They are never finer than the data.
int pc_step_for(const pc_image *depth, int min_size) {
  int step = (int)(sqrt((double)pc_mini(min_size, smallest_area(depth)) / CELLS_IN_SMALLEST));
  return pc_mini(pc_maxi(step, pc_maxi(usual_gap(depth, 1), usual_gap(depth, depth->width))), PC_MAX_STEP);
}

enum { SUM_X, SUM_Y, SUM_Z, SUM_W, SUM_COUNT, LOWEST_W, HIGHEST_W, TALLIES };

typedef struct {
  pc_floats of[TALLIES];
} tally;

typedef struct {
  const pc_image *depth;
  pc_image *cells;
  int step;
  size_t pitch;
  float *work; // for each worker: the tallies down each column, then across each cell
} reduce_job;

static inline tally no_pixels(void) { return (tally){.of[LOWEST_W] = pc_splat(INFINITY)}; }

// Tallies a vector of columns: all pixels with data or, if `bounded`, those whose inverse depth lies between
// two bounds. Down a column of a pinhole grid only y changes.
PC_INLINE tally tally_down(const pc_image *depth, pc_area area, bool pinhole, bool bounded, float above,
                           float below) {
  tally t = no_pixels();
  size_t ahead = area.bottom < depth->height ? (size_t)(area.bottom - area.top) * depth->width : 0;
  pc_mask inside = pc_first_lanes(area.right - area.left);
  for (int row = area.top; row < area.bottom; row++) {
    const float *at = depth->data + (size_t)row * depth->width + area.left;
    if (!bounded) __builtin_prefetch(at + ahead);
    pc_floats w = 1 / pc_only(inside, pc_loadf(at));
    pc_mask valid = pc_less(w, pc_splat(below));
    if (bounded) valid &= pc_less(pc_splat(above), w);
    pc_vectors rays =
        pinhole ? pc_splat3((pc_vec3){.y = depth->rays.y[row]}) : pc_load_rays(depth, area.left, row);
    if (!pinhole) t.of[SUM_X] = pc_add_where(valid, t.of[SUM_X], rays.x);
    if (!pinhole) t.of[SUM_Z] = pc_add_where(valid, t.of[SUM_Z], rays.z);
    t.of[SUM_Y] = pc_add_where(valid, t.of[SUM_Y], rays.y);
    t.of[SUM_W] = pc_add_where(valid, t.of[SUM_W], w);
    t.of[SUM_COUNT] = pc_add_where(valid, t.of[SUM_COUNT], pc_splat(1));
    t.of[LOWEST_W] = pc_lower(w, t.of[LOWEST_W]);
    t.of[HIGHEST_W] = pc_higher(pc_only(valid, w), t.of[HIGHEST_W]);
  }
  if (pinhole) t.of[SUM_X] = t.of[SUM_COUNT] * pc_only(inside, pc_loadf(depth->rays.x + area.left));
  if (pinhole) t.of[SUM_Z] = t.of[SUM_COUNT];
  return t;
}

static inline void tally_across(const float *columns, int step, int count, size_t pitch, float *out) {
#pragma GCC unroll TALLIES
  for (int t = 0; t < TALLIES; t++, columns += pitch, out += pitch) PC_SIMD for (int i = 0; i < count; i++) {
      float total = columns[i * step];
      for (int k = 1; k < step; k++) {
        float next = columns[i * step + k];
        total = t == LOWEST_W ? pc_minf(total, next) : t == HIGHEST_W ? pc_maxf(total, next) : total + next;
      }
      out[i] = total;
    }
}

// A constant step lets the compiler replace strided loads with shuffles.
static inline void tally_across_any(const float *columns, int step, int count, size_t pitch, float *out) {
  if (step == 2)
    tally_across(columns, 2, count, pitch, out);
  else if (step == 3)
    tally_across(columns, 3, count, pitch, out);
  else if (step == 4)
    tally_across(columns, 4, count, pitch, out);
  else if (step == 5)
    tally_across(columns, 5, count, pitch, out);
  else
    tally_across(columns, step, count, pitch, out);
}

static inline tally tally_cell(const pc_image *depth, pc_area cell, float above, float below) {
  tally t = no_pixels();
  for (; cell.left < cell.right; cell.left += PC_LANES) {
    tally part = depth->rays.z ? tally_down(depth, cell, false, true, above, below)
                               : tally_down(depth, cell, true, true, above, below);
    for (int k = 0; k <= SUM_COUNT; k++) t.of[k] += part.of[k];
  }
  return t;
}

// A steep face has pixels at the depths in between, and an edge has few. There the side with the
// mean stays.
static inline void mend_cell(const pc_image *depth, pc_area cell, float *tallies, size_t pitch) {
  float low = tallies[LOWEST_W * pitch], high = tallies[HIGHEST_W * pitch],
        count = tallies[SUM_COUNT * pitch];
  float middle = (low + high) / 2;
  if (pc_sum(tally_cell(depth, cell, (low + middle) / 2, (middle + high) / 2).of[SUM_COUNT]) >
      BETWEEN * count)
    return;
  bool nearer = tallies[SUM_W * pitch] > middle * count;
  tally t = tally_cell(depth, cell, nearer ? middle : 0, nearer ? INFINITY : middle);
  for (int k = 0; k <= SUM_COUNT; k++) tallies[k * pitch] = pc_sum(t.of[k]);
}

static inline void mend_edges(const reduce_job *job, const pc_image *depth, pc_area rows, float *tallies) {
  int step = job->step, width = job->cells->width;
  for (int i = 0; i < width; i += PC_LANES) {
    pc_floats low = pc_loadf(tallies + LOWEST_W * job->pitch + i),
              high = pc_loadf(tallies + HIGHEST_W * job->pitch + i);
    pc_mask jumps = pc_less(JUMP * high, high - low);
    for (unsigned edges = pc_bits(jumps) & pc_first_bits(width - i); edges;) {
      int cell = i + pc_take_bit(&edges);
      rows.left = cell * step;
      rows.right = pc_mini(rows.left + step, depth->width);
      mend_cell(depth, rows, tallies + cell, job->pitch);
    }
  }
}

static inline void store_means(const pc_image *cells, int row, const float *tallies, size_t pitch) {
  float *const rays[3] = {cells->rays.x, cells->rays.y, cells->rays.z};
  for (int i = 0, width = cells->width; i < width; i += PC_LANES) {
    size_t at = (size_t)row * width + i;
    pc_floats count = pc_loadf(tallies + SUM_COUNT * pitch + i), share = 1 / pc_higher(count, pc_splat(1));
    for (int k = SUM_X; k <= SUM_Z; k++)
      pc_store_first(rays[k] + at, share * pc_loadf(tallies + k * pitch + i), width - i);
    pc_store_first(cells->data + at,
                   pc_only(pc_positive(count), count / pc_loadf(tallies + SUM_W * pitch + i)), width - i);
  }
}

__attribute__((flatten)) static void reduce_rows(void *data, pc_span rows) {
  const reduce_job job = *(reduce_job *)data;
  const pc_image depth = *job.depth;
  int step = job.step;
  float *down = job.work + rows.worker * job.pitch * 2 * TALLIES, *across = down + TALLIES * job.pitch;
  for (int row = rows.begin; row < rows.end; row++) {
    pc_area area = {0, row * step, depth.width, pc_mini((row + 1) * step, depth.height)};
    for (; area.left < job.cells->width * step; area.left += PC_LANES) {
      tally t = area.left >= area.right ? no_pixels()
                : depth.rays.z          ? tally_down(&depth, area, false, false, 0, INFINITY)
                                        : tally_down(&depth, area, true, false, 0, INFINITY);
      for (int k = 0; k < TALLIES; k++) pc_storef(down + k * job.pitch + area.left, t.of[k]);
    }
    tally_across_any(down, step, job.cells->width, job.pitch, across);
    mend_edges(&job, &depth, area, across);
    store_means(job.cells, row, across, job.pitch);
  }
}

static pc_image *average(pc_context *ctx, const pc_image *depth, int step) {
  pc_image *cells =
      pc_image_with_rays(ctx, pc_ceil_div(depth->width, step), pc_ceil_div(depth->height, step));
  if (!cells) return NULL;
  memcpy(cells->rays.origin, depth->rays.origin, sizeof cells->rays.origin);
  size_t pitch = (size_t)pc_ceil_div(cells->width * step, PC_LANES) * PC_LANES;
  reduce_job job = {depth, cells, step, pitch, PC_SCRATCH(ctx, float, pc_workers(ctx) * pitch * 2 * TALLIES)};
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), step);
  return pc_parallel(ctx, reduce_rows, &job, cells->height, chunk) ? cells : NULL;
}

// A noise that the user has set falls as far as the pixels of a cell are independent.
static pc_noise noise_after_averaging(pc_noise noise, int step) {
  if (noise.correlation == 0) return noise;
  float pixels = (float)(step * step), share = sqrtf(pc_minf(noise.correlation / pixels, 1));
  return (pc_noise){share * noise.constant, share * noise.linear, share * noise.quadratic,
                    noise.typical_depth, pc_maxf(noise.correlation / pixels, 1)};
}

pc_image *pc_reduce(pc_context *ctx, const pc_image *depth, int step) {
  pc_image *cells = step > 1 ? average(ctx, depth, step) : pc_image_view(ctx, depth);
  if (!cells) return NULL;
  cells->step = step;
  pc_noise noise;
  if (step > 1) cells->noise = noise_after_averaging(depth->noise, step);
  if (!pc_noise_of(ctx, cells, &noise)) return NULL;
  cells->noise = noise;
  size_t count = pc_pixel_count(cells);
  float *block = PC_KEEP(ctx, float, 4 * count);
  if (!block) return NULL;
  cells->sites = (pc_sites){block, block + count, block + 2 * count, block + 3 * count};
  return pc_fill_sites(ctx, cells, noise, cells->sites) ? cells : NULL;
}
