// Carries labels from cells to pixels. Each pixel takes the nearest plane among those of the
// cells around its own, if it is near enough. Where two planes meet in a crease, noise would fray
// the border, so the line that they meet in counts too. A region that was dropped as curved still
// competes, or its neighbours would creep onto it.
#include "range/range.h"

enum { CHOICES = 4, CHUNK_PIXELS = 1 << 12 };
static const float MAX_SIGMAS = 6;     // of a pixel's noise
static const double SHIFT = 0.18;      // pixels by which a ray may miss its place
static const float SIZE_PRICE = 0.18F; // sigmas for each log of size: a small plane has more to lose
static const float FORGIVEN = 1.8F;    // times the error of that shift, which a plane does not pay for
static const float WRONG_SIDE = 6.5F;  // standard deviations that the wrong side of a crease costs

typedef struct {
  pc_planef plane;
  float spread;
  float slack;  // the inverse depth that a ray's shift makes
  float price;  // in standard deviations
  int32_t name; // the label that its pixels get; 0 for a region that was dropped
} claim;

typedef struct {
  const pc_image *depth, *cells;
  const pc_labels *coarse;
  pc_noise noise;
  claim *claims; // by label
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
  claim claims[CHOICES];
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

// Dropped regions alone need not compete.
static inline choices choices_at(const pixel_job *job, const int32_t *offers) {
  choices c;
  size_t pitch = work_pitch(job->coarse);
  int32_t names = 0;
  for (c.count = 0; c.count < CHOICES && offers[c.count * pitch]; c.count++) {
    c.claims[c.count] = job->claims[offers[c.count * pitch]], names |= c.claims[c.count].name;
    for (int k = 0; k < c.count; k++) {
      int border = pc_find_border(&job->borders, offers[c.count * pitch], offers[k * pitch]);
      c.sides[c.count][k] = border < 0 ? 0 : job->creases[border];
    }
  }
  c.count *= names != 0;
  return c;
}

// What a choice allows a vector of columns. Noise changes too little down a cell to matter, so a
// pinhole grid needs this once. Other rays need it for each row: a missing pixel has none.
typedef struct {
  pc_floats limit, discount, penalty;
} terms;

static inline pc_floats along(pc_planef plane, pc_vectors rays) {
  return plane.x * rays.x + (plane.y * rays.y + plane.z * rays.z);
}

static inline terms terms_of(const pixel_job *job, const claim *claim, pc_vectors rays) {
  pc_floats w = pc_magnitude(along(claim->plane, rays)), sigma = pc_noises_at(job->noise, w);
  return (terms){MAX_SIGMAS * pc_higher(sigma, claim->spread * pc_noises_at(job->cells->noise, w)) +
                     claim->slack,
                 FORGIVEN * claim->slack - claim->price * sigma, WRONG_SIDE * sigma};
}

// Errors of inverse depth are all multiplied by the depth, which spares a division.
static inline pc_ints best_labels(const choices *c, const terms *t, int count, pc_vectors rays,
                                  pc_floats depth) {
  pc_floats heights[CHOICES], cost[CHOICES], least = pc_splat(INFINITY);
  for (int k = 0; k < count; k++) {
    heights[k] = along(c->claims[k].plane, rays);
    pc_floats error = pc_magnitude(heights[k] * depth + 1);
    cost[k] = pc_select(pc_less(error, t[k].limit * depth), count > 1 ? error - t[k].discount * depth : error,
                        least);
    for (int other = 0; other < k; other++) {
      pc_floats lean = c->sides[k][other] * (heights[other] - heights[k]), penalty = t[k].penalty * depth;
      cost[k] = pc_add_where(pc_less(lean, pc_splat(0)), cost[k], penalty);
      cost[other] = pc_add_where(pc_positive(lean), cost[other], penalty);
    }
  }
  pc_ints best = {0};
  for (int k = 0; k < count; k++)
    best = pc_selecti(pc_less(cost[k], least), pc_splati(c->claims[k].name), best),
    least = pc_lower(cost[k], least);
  return best;
}

static inline void label_area(const pixel_job *job, const choices *c, int count, pc_area area, int *sizes) {
  const pc_image depth = *job->depth;
  size_t ahead = area.bottom < depth.height ? (size_t)(area.bottom - area.top) * depth.width : 0;
  int won[CHOICES] = {0};
  for (int x = area.left; x < area.right; x += PC_LANES) {
    terms t[CHOICES] = {0};
    for (int y = area.top; y < area.bottom; y++) {
      size_t at = (size_t)y * depth.width + x;
      __builtin_prefetch(job->out + at + ahead, 1), __builtin_prefetch(depth.data + at + ahead);
      pc_vectors rays = pc_load_rays(&depth, x, y);
      if (y == area.top || depth.rays.z)
        for (int k = 0; k < count; k++) t[k] = terms_of(job, &c->claims[k], rays);
      pc_ints best = best_labels(c, t, count, rays, pc_loadf(depth.data + at));
      pc_store_first(job->out + at, (pc_floats)best, area.right - x);
      for (int k = 0; k < count; k++)
        won[k] += pc_count_bits(pc_bits(pc_same(best, pc_splati(c->claims[k].name))) &
                                pc_first_bits(area.right - x));
    }
  }
  for (int k = 0; k < count; k++) sizes[c->claims[k].name] += won[k];
}

// A constant count unrolls the loops over the choices.
static void label_cells(const pixel_job *job, const int32_t *offers, int row, int begin, int end,
                        int *sizes) {
  choices c = choices_at(job, offers + begin);
  int step = job->cells->step;
  pc_area area = {begin * step, row * step, pc_mini(end * step, job->depth->width),
                  pc_mini((row + 1) * step, job->depth->height)};
  if (c.count == 0)
    label_area(job, &c, 0, area, sizes);
  else if (c.count == 1)
    label_area(job, &c, 1, area, sizes);
  else if (c.count == 2)
    label_area(job, &c, 2, area, sizes);
  else if (c.count == 3)
    label_area(job, &c, 3, area, sizes);
  else
    label_area(job, &c, CHOICES, area, sizes);
}

__attribute__((flatten)) static void label_rows(void *data, pc_span rows) {
  const pixel_job job = *(pixel_job *)data;
  size_t pitch = work_pitch(job.coarse);
  int *sizes = job.sizes + rows.worker * job.entries;
  for (int row = rows.begin, width = job.coarse->width; row < rows.end; row++) {
    const int32_t *offers = list_offers(job.coarse, row, job.work + rows.worker * pitch * WORK_ROWS);
    int begin = 0;
    for (int i = 1; i < width; i += PC_LANES) {
      unsigned changes = 0;
      for (int c = 0; c < CHOICES; c++)
        changes |= pc_bits(pc_differ(pc_loadi(offers + c * pitch + i), pc_loadi(offers + c * pitch + i - 1)));
      for (changes &= pc_first_bits(width - i); changes;) {
        int end = i + pc_take_bit(&changes);
        label_cells(&job, offers, row, begin, end, sizes);
        begin = end;
      }
    }
    label_cells(&job, offers, row, begin, width, sizes);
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

// The regions are ranked now, so that few pixels are renumbered later.
static claim *make_claims(pc_context *ctx, const pc_image *depth, const pc_regions *regions,
                          const pc_labels *kept) {
  claim *claims = PC_SCRATCH(ctx, claim, regions->top + 1);
  int *names = pc_label_sizes(ctx, kept);
  if (names) pc_rank_sizes(ctx, names, kept->top, 1);
  if (ctx->failed) return NULL;
  double shift = SHIFT * pc_pixel_angle(depth);
  for (int label = 1; label <= regions->top; label++) {
    const pc_region *region = &regions->of[label];
    claims[label] = (claim){pc_region_plane(region, 1), pc_region_spread(region),
                            (float)(shift * pc_slope(&region->moments, &region->fit.plane)),
                            SIZE_PRICE * logf((float)region->moments.count), names[label]};
  }
  return claims;
}

pc_labels *pc_refine_pixels(pc_context *ctx, const pc_image *depth, const pc_image *cells,
                            const pc_labels *given, int min_size) {
  const pc_labels *labels = given->rivals ? given->rivals : given;
  pixel_job job = {.depth = depth, .cells = cells, .coarse = labels};
  pc_regions regions;
  if (!pc_image_regions(ctx, cells, labels, false, &regions, &job.borders) ||
      !pc_index_borders(ctx, &job.borders) || !pc_measure_noise(ctx, depth, &job.noise))
    return NULL;
  pc_labels *out = pc_labels_on(ctx, depth);
  job.creases = find_creases(ctx, &regions, &job.borders);
  job.claims = make_claims(ctx, depth, &regions, given);
  job.entries = (size_t)labels->top + PC_SHORT_TABLE,
  job.sizes = PC_ZEROED(ctx, int, pc_workers(ctx) * job.entries);
  job.work = PC_ZEROED(ctx, int32_t, pc_workers(ctx) * work_pitch(labels) * WORK_ROWS);
  if (ctx->failed) return NULL;
  job.out = out->data, out->top = labels->top;
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), cells->step);
  if (!pc_parallel(ctx, label_rows, &job, labels->height, chunk)) return NULL;
  for (size_t i = job.entries; i < pc_workers(ctx) * job.entries; i++)
    job.sizes[i % job.entries] += job.sizes[i];
  return pc_rank_counted(ctx, out, job.sizes, min_size) ? out : NULL;
}
