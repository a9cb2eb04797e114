// Carries labels from cells to pixels. Each pixel takes the nearest plane among those of the
// cells around its own, if it is near enough. Where two planes meet in a crease, noise would fray
// the border, so the line that they meet in counts too.
#include "range/range.h"

enum { CHOICES = 4, CHUNK_PIXELS = 1 << 14 };
static const float MAX_SIGMAS = 5;    // of a pixel's noise
static const double SHIFT = 0.2;      // pixels by which a ray may miss its place
static const float WRONG_SIDE = 4.5F; // standard deviations that the wrong side of a crease costs

typedef struct {
  const pc_image *depth, *cells;
  const pc_labels *coarse;
  pc_noise noise;
  pc_planef *planes; // by label
  float *spreads;    // by label
  float *slacks;     // by label: the inverse depth that such a shift makes
  pc_borders borders;
  float *creases; // by border: the sign of (b's residual - a's) on a's side, or 0 for a step
  int32_t *work;  // for each worker: three rows of cells with a margin, then their offers
  int32_t *out;
  int *sizes; // for each worker, by label
  size_t entries;
} pixel_job;

enum { WORK_ROWS = 3 + CHOICES };
static size_t work_pitch(const pc_labels *coarse) { return (size_t)coarse->width + PC_LANES + 2; }

// What a stretch of cells offers its pixels.
typedef struct {
  int count;
  int32_t labels[CHOICES];
  float sides[CHOICES][CHOICES]; // as `creases`, for each pair
} choices;

// For each cell, the different labels of the nine around it: highest first, then zeros. Floats
// hold them, because only floats have a maximum on every processor.
static const int32_t *list_offers(const pc_labels *coarse, int row, int32_t *work) {
  size_t width = coarse->width, pitch = work_pitch(coarse);
  for (int k = 0; k < 3; k++)
    memcpy(work + k * pitch + 1, coarse->data + pc_clampi(row + k - 1, 0, coarse->height - 1) * width,
           width * sizeof *work);
  int32_t *offers = work + 3 * pitch + 1;
  for (size_t i = 0; i < width; i += PC_LANES) {
    pc_floats near[9], bound = pc_splat(INFINITY);
    for (size_t k = 0; k < 9; k++) near[k] = pc_to_floats(pc_loadi(work + k / 3 * pitch + k % 3 + i));
    for (int c = 0; c < CHOICES; c++) {
      pc_floats highest = {0};
      for (int k = 0; k < 9; k++) highest = pc_higher(highest, pc_only(pc_less(near[k], bound), near[k]));
      pc_storei(offers + c * pitch + i, __builtin_convertvector(bound = highest, pc_ints));
    }
  }
  return offers;
}

static inline choices choices_at(const pixel_job *job, const int32_t *offers) {
  choices c;
  size_t pitch = work_pitch(job->coarse);
  for (c.count = 0; c.count < CHOICES && (c.labels[c.count] = offers[c.count * pitch]); c.count++)
    for (int k = 0; k < c.count; k++) {
      int border = pc_find_border(&job->borders, c.labels[c.count], c.labels[k]);
      c.sides[c.count][k] = border < 0 ? 0 : job->creases[border];
    }
  return c;
}

static inline pc_ints best_labels(const pixel_job *job, const choices *c, int count, pc_vectors rays,
                                  pc_floats depth) {
  pc_floats w = 1 / depth, sigma = pc_noises_at(job->noise, w),
            cell_sigma = pc_noises_at(job->cells->noise, w);
  pc_floats residual[CHOICES], cost[CHOICES], least = pc_splat(INFINITY);
  for (int k = 0; k < count; k++) {
    pc_planef plane = job->planes[c->labels[k]];
    residual[k] = plane.x * rays.x + plane.y * rays.y + plane.z * rays.z + w;
    pc_floats error = pc_magnitude(residual[k]),
              limit = MAX_SIGMAS * pc_higher(sigma, job->spreads[c->labels[k]] * cell_sigma) +
                      job->slacks[c->labels[k]];
    cost[k] = pc_select(pc_less(error, limit), error, least);
    for (int other = 0; other < k; other++) {
      pc_floats lean = c->sides[k][other] * (residual[other] - residual[k]);
      cost[k] = pc_add_where(pc_positive(-lean), cost[k], WRONG_SIDE * sigma);
      cost[other] = pc_add_where(pc_positive(lean), cost[other], WRONG_SIDE * sigma);
    }
  }
  pc_ints best = {0};
  for (int k = 0; k < count; k++)
    best = pc_selecti(pc_less(cost[k], least), pc_splati(c->labels[k]), best),
    least = pc_lower(cost[k], least);
  return best;
}

static inline void label_stretch(const pixel_job *job, const choices *c, int count, int row, int begin,
                                 int end) {
  const pc_image depth = *job->depth;
  int step = job->cells->step, right = pc_mini(end * step, depth.width),
      bottom = pc_mini((row + 1) * step, depth.height);
  for (int x = begin * step; x < right; x += PC_LANES)
    for (int y = row * step; y < bottom; y++) {
      size_t at = (size_t)y * depth.width + x;
      if (y + step < depth.height)
        __builtin_prefetch(job->out + at + (size_t)step * depth.width, 1),
            __builtin_prefetch(depth.data + at + (size_t)step * depth.width);
      pc_store_first(
          job->out + at,
          (pc_floats)best_labels(job, c, count, pc_load_rays(&depth, x, y), pc_loadf(depth.data + at)),
          right - x);
    }
}

// A constant count unrolls the loops over the choices.
static void label_cells(const pixel_job *job, const int32_t *offers, int row, int begin, int end) {
  choices c = choices_at(job, offers + begin);
  if (c.count == 1)
    label_stretch(job, &c, 1, row, begin, end);
  else if (c.count == 2)
    label_stretch(job, &c, 2, row, begin, end);
  else
    label_stretch(job, &c, c.count, row, begin, end);
}

__attribute__((flatten)) static void label_rows(void *data, pc_span rows) {
  const pixel_job job = *(pixel_job *)data;
  size_t pitch = work_pitch(job.coarse);
  for (int row = rows.begin, width = job.coarse->width; row < rows.end; row++) {
    const int32_t *offers = list_offers(job.coarse, row, job.work + rows.worker * pitch * WORK_ROWS);
    int begin = 0;
    for (int i = 1; i < width; i += PC_LANES) {
      unsigned changes = 0;
      for (int c = 0; c < CHOICES; c++)
        changes |= pc_bits(pc_differ(pc_loadi(offers + c * pitch + i), pc_loadi(offers + c * pitch + i - 1)));
      for (changes &= pc_first_bits(width - i); changes;) {
        int end = i + pc_take_bit(&changes);
        label_cells(&job, offers, row, begin, end);
        begin = end;
      }
    }
    label_cells(&job, offers, row, begin, width);
    int top = row * job.cells->step, lines = pc_mini(job.cells->step, job.depth->height - top);
    pc_count_labels(job.out + (size_t)top * job.depth->width, lines * job.depth->width,
                    job.sizes + rows.worker * job.entries);
  }
}

// Two planes make a crease if they change places between the two sides of their border.
static float *find_creases(pc_context *ctx, const pc_regions *regions, const pc_borders *borders) {
  float *creases = PC_SCRATCH(ctx, float, borders->count);
  for (size_t i = 0; creases && i < borders->count; i++) {
    const pc_border *border = &borders->list[i];
    const pc_plane *a = &regions->of[border->a].fit.plane, *b = &regions->of[border->b].fit.plane;
    double on_a = pc_side_height(border, 0, b) - pc_side_height(border, 0, a),
           on_b = pc_side_height(border, 1, b) - pc_side_height(border, 1, a);
    creases[i] = on_a * on_b < 0 ? copysignf(1, (float)on_a) : 0;
  }
  return creases;
}

pc_labels *pc_refine_pixels(pc_context *ctx, const pc_image *depth, const pc_image *cells,
                            const pc_labels *given, int min_size) {
  pc_labels *labels = pc_labels_copy(ctx, given); // ranked now, so that few pixels are renumbered later
  if (!labels || !pc_rank_labels(ctx, labels, 1)) return NULL;
  pixel_job job = {.depth = depth, .cells = cells, .coarse = labels};
  pc_regions regions;
  if (!pc_image_regions(ctx, cells, labels, &regions, &job.borders) ||
      !pc_measure_noise(ctx, depth, &job.noise))
    return NULL;
  pc_labels *out = pc_labels_on(ctx, depth);
  job.creases = find_creases(ctx, &regions, &job.borders);
  job.planes = PC_SCRATCH(ctx, pc_planef, labels->top + 1),
  job.spreads = PC_SCRATCH(ctx, float, labels->top + 1);
  job.slacks = PC_SCRATCH(ctx, float, labels->top + 1);
  job.entries = (size_t)labels->top + PC_SHORT_TABLE,
  job.sizes = PC_ZEROED(ctx, int, pc_workers(ctx) * job.entries);
  job.work = PC_ZEROED(ctx, int32_t, pc_workers(ctx) * work_pitch(labels) * WORK_ROWS);
  if (ctx->failed) return NULL;
  double shift = SHIFT * pc_pixel_angle(depth);
  for (int label = 1; label <= labels->top; label++) {
    const pc_region *region = &regions.of[label];
    job.planes[label] = pc_region_plane(region, 1), job.spreads[label] = pc_region_spread(region);
    job.slacks[label] = (float)(shift * pc_slope(&region->moments, &region->fit.plane));
  }
  job.out = out->data, out->top = labels->top;
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), cells->step);
  if (!pc_parallel(ctx, label_rows, &job, labels->height, chunk)) return NULL;
  for (size_t i = job.entries; i < pc_workers(ctx) * job.entries; i++)
    job.sizes[i % job.entries] += job.sizes[i];
  return pc_rank_counted(ctx, out, job.sizes, min_size) ? out : NULL;
}
