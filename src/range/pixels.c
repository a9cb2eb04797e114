// Carries labels from cells to pixels. Each pixel takes the nearest plane among those of the
// cells around its own, if it is near enough.
#include "range/range.h"

enum { CHOICES = 4, CHUNK_PIXELS = 1 << 14 };
static const float MAX_SIGMAS = 5;    // of a pixel's noise
static const float WRONG_SIDE = 4.5F;

// The labels on offer to a cell's pixels, highest first, then zeros.
typedef struct {
  int32_t *label[CHOICES];
  int32_t *stretch; // equal along neighbouring cells with the same offer
} offers;

typedef struct {
  const pc_image *depth, *cells;
  const pc_labels *coarse;
  pc_noise noise;
  pc_planef *planes; // by label
  float *spreads;    // by label
  pc_borders borders;
  float *creases; // by border: the sign of (b's residual - a's) on a's side, or 0 for a step
  int32_t *out;
  int32_t *offers; // for each worker
  float *spare;    // for each worker
} pixel_job;

enum { OFFER_ROWS = CHOICES + 1 + 3 };

static inline offers list_offers(const pc_labels *coarse, int row, int32_t *work) {
  int width = coarse->width, pitch = width + 2;
  int32_t *lines = work + (size_t)(CHOICES + 1) * pitch;
  for (int k = 0; k < 3; k++) {
    int32_t *line = lines + (size_t)k * pitch;
    memcpy(line + 1, coarse->data + (size_t)pc_clampi(row + k - 1, 0, coarse->height - 1) * width, width * sizeof *line);
    line[0] = line[width + 1] = 0;
  }
  offers o = {.stretch = work + (size_t)CHOICES * pitch};
  for (int c = 0; c < CHOICES; c++) {
    int32_t *choice = o.label[c] = work + (size_t)c * pitch;
    const int32_t *before = c ? o.label[c - 1] : lines;
    PC_SIMD for (int i = 0; i < width; i++) {
      int32_t bound = before[i], highest = 0;
      bound = c ? bound : INT32_MAX;
#pragma GCC unroll 9
      for (int k = 0; k < 9; k++) {
        int32_t label = lines[k / 3 * pitch + k % 3 + i];
        highest = pc_maxi(highest, label < bound ? label : 0);
      }
      choice[i] = highest;
    }
  }
  PC_SIMD for (int i = 0; i < width; i++)
    o.stretch[i] = (int32_t)(((o.label[3][i] * 1000003U + o.label[2][i]) * 1000003U + o.label[1][i]) * 1000003U + o.label[0][i]);
  return o;
}

// What a stretch of cells offers its pixels.
typedef struct {
  int count;
  int32_t labels[CHOICES];
  float sides[CHOICES][CHOICES]; // as `creases`, for each pair
} choices;

static inline choices choices_at(const pixel_job *job, offers o, int cell) {
  choices c = {0};
  for (; c.count < CHOICES && o.label[c.count][cell]; c.count++) {
    c.labels[c.count] = o.label[c.count][cell];
    for (int k = 0; k < c.count; k++) {
      int border = pc_find_border(&job->borders, c.labels[c.count], c.labels[k]);
      c.sides[c.count][k] = border < 0 ? 0 : job->creases[border];
    }
  }
  return c;
}

static inline void label_block(const pixel_job *job, const choices *c, const float *depth, pc_ray_row rays, int32_t *out) {
  const pc_noise fine = job->noise, coarse = job->cells->noise;
  float least[PC_LANES], w[PC_LANES], residual[CHOICES][PC_LANES], cost[CHOICES][PC_LANES], sigma[PC_LANES];
  int32_t best[PC_LANES];
  PC_SIMD for (int i = 0; i < PC_LANES; i++) w[i] = 1 / depth[i], least[i] = INFINITY, best[i] = 0, sigma[i] = pc_noise_at(fine, w[i]);
  for (int k = 0; k < c->count; k++) {
    pc_planef plane = job->planes[c->labels[k]];
    float spread = job->spreads[c->labels[k]];
    PC_SIMD for (int i = 0; i < PC_LANES; i++) {
      residual[k][i] = plane.x * rays.x[i] + plane.y * rays.y[i] + plane.z * rays.z[i] + w[i];
      float limit = MAX_SIGMAS * pc_maxf(sigma[i], spread * pc_noise_at(coarse, w[i]));
      cost[k][i] = fabsf(residual[k][i]) < limit ? fabsf(residual[k][i]) : INFINITY;
    }
    for (int other = 0; other < k; other++) {
      float side = c->sides[k][other];
      PC_SIMD for (int i = 0; i < PC_LANES; i++) {
        float lean = side * (residual[other][i] - residual[k][i]);
        cost[k][i] += lean < 0 ? WRONG_SIDE * sigma[i] : 0, cost[other][i] += lean > 0 ? WRONG_SIDE * sigma[i] : 0;
      }
    }
  }
  for (int k = 0; k < c->count; k++) {
    PC_SIMD for (int i = 0; i < PC_LANES; i++) {
      bool better = cost[k][i] < least[i];
      least[i] = better ? cost[k][i] : least[i], best[i] = better ? c->labels[k] : best[i];
    }
  }
  memcpy(out, best, sizeof best);
}

// Blocks run past the end of a stretch, and the next one overwrites that.
static void label_pixels(pixel_job *job, pc_span rows) {
  const pc_image *depth = job->depth;
  int step = job->cells->step, width = depth->width, cells_wide = job->coarse->width;
  size_t spare_size = 2 * (size_t)width + PC_LANES;
  int32_t *work = job->offers + rows.worker * ((size_t)OFFER_ROWS * (cells_wide + 2) + width + 2 * PC_LANES);
  int32_t *line = work + (size_t)OFFER_ROWS * (cells_wide + 2);
  for (int row = rows.begin; row < rows.end; row++) {
    offers o = list_offers(job->coarse, row, work);
    for (int y = row * step; y < pc_mini((row + 1) * step, depth->height); y++) {
      pc_ray_row rays = pc_rays_in_row(depth, y, job->spare + rows.worker * spare_size);
      for (int begin = 0, end; begin < cells_wide; begin = end) {
        end = pc_run_end(o.stretch, begin, cells_wide);
        choices c = choices_at(job, o, begin);
        for (int x = begin * step; x < pc_mini(end * step, width); x += PC_LANES)
          label_block(job, &c, depth->data + (size_t)y * width + x, (pc_ray_row){rays.x + x, rays.y + x, rays.z + x}, line + x);
      }
      memcpy(job->out + (size_t)y * width, line, width * sizeof *line);
    }
  }
}
PC_KERNEL(label_pixels);

pc_labels *pc_refine_pixels(pc_context *ctx, const pc_image *depth, const pc_image *cells, const pc_labels *labels) {
  pixel_job job = {.depth = depth, .cells = cells, .coarse = labels};
  pc_regions regions;
  if (!pc_image_regions(ctx, cells, labels, &regions) || !pc_measure_noise(ctx, depth, &job.noise)) return NULL;
  if (!pc_grid_borders(ctx, labels, regions.sites, &job.borders)) return NULL;
  job.creases = PC_SCRATCH(ctx, float, job.borders.count);
  for (size_t i = 0; job.creases && i < job.borders.count; i++) {
    const pc_border *border = &job.borders.list[i];
    const pc_plane *a = &regions.of[border->a].fit.plane, *b = &regions.of[border->b].fit.plane;
    double on_a = pc_side_gap(border, 0, a, b), on_b = pc_side_gap(border, 1, a, b);
    job.creases[i] = on_a * on_b < 0 ? copysignf(1, (float)on_a) : 0;
  }
  size_t workers = pc_workers(ctx);
  pc_labels *out = pc_labels_on(ctx, depth);
  job.planes = PC_SCRATCH(ctx, pc_planef, labels->top + 1), job.spreads = PC_SCRATCH(ctx, float, labels->top + 1);
  job.offers = PC_SCRATCH(ctx, int32_t, workers * ((size_t)OFFER_ROWS * (labels->width + 2) + depth->width + 2 * PC_LANES));
  job.spare = PC_SCRATCH(ctx, float, workers *(2 * (size_t)depth->width + PC_LANES));
  if (ctx->failed) return NULL;
  for (int label = 1; label <= labels->top; label++) {
    const pc_region *region = &regions.of[label];
    job.planes[label] = pc_region_plane(region, 1), job.spreads[label] = pc_region_spread(region);
  }
  job.out = out->data, out->top = labels->top;
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), cells->step);
  return pc_parallel(ctx, &label_pixels_kernel, &job, labels->height, chunk) ? out : NULL;
}
