// Carries labels from cells to pixels (see regions/carry.h). The cells around a pixel are its own and the
// eight beside it. Where two planes meet in a crease, noise would fray the border, so the line that they
// meet in counts too.
#include "range/range.h"

enum { CHOICES = 4, CHUNK_PIXELS = 1 << 12 };

typedef struct {
  const pc_image *depth;
  const pc_labels *coarse;
  int step;
  pc_noise noise, cell_noise;
  const pc_target *targets; // by label
  pc_borders borders;
  float *creases; // by border: the sign of (b's residual - a's) on a's side, or 0 for a step
  int32_t
      *work; // for each worker: three rows of cells with a margin, their candidates, and where those change
  int32_t *out;
  int *sizes; // for each worker, by label
  size_t entries;
} pixel_job;

enum { WORK_ROWS = 3 + CHOICES + 1 };
static size_t work_pitch(const pc_labels *coarse) { return (size_t)coarse->width + PC_LANES + 2; }

// The planes that a stretch of cells may give its pixels.
typedef struct {
  int count;
  pc_target targets[CHOICES];
  float sides[CHOICES][CHOICES]; // as `creases`, for each pair
} choices;

// For each cell, the different labels of the nine around it: highest first, then zeros. Floats
// hold them, because only floats have a maximum on every processor.
static const int32_t *list_candidates(const pc_labels *coarse, int row, int32_t *work) {
  size_t width = coarse->width, pitch = work_pitch(coarse);
  for (int k = 0; k < 3; k++)
    memcpy(work + k * pitch + 1, coarse->data + pc_clampi(row + k - 1, 0, coarse->height - 1) * width,
           width * sizeof *work);
  int32_t *candidates = work + 3 * pitch + 1;
  for (size_t i = 0; i < width; i += PC_LANES) {
    pc_floats near[9], bound = pc_splat(INFINITY);
    for (size_t k = 0; k < 9; k++) near[k] = pc_to_floats(pc_loadi(work + k / 3 * pitch + k % 3 + i));
    for (int c = 0; c < CHOICES; c++) {
      pc_floats highest = {0};
      for (int k = 0; k < 9; k++) highest = pc_higher(highest, pc_only(pc_less(near[k], bound), near[k]));
      pc_storei(candidates + c * pitch + i, __builtin_convertvector(bound = highest, pc_ints));
    }
  }
  return candidates;
}

// Dropped regions alone need not compete.
static inline choices choices_at(const pixel_job *job, const int32_t *candidates) {
  choices c;
  size_t pitch = work_pitch(job->coarse);
  int32_t names = 0;
  for (c.count = 0; c.count < CHOICES && candidates[c.count * pitch]; c.count++) {
    c.targets[c.count] = job->targets[candidates[c.count * pitch]];
    names |= c.targets[c.count].name;
    for (int k = 0; k < c.count; k++) {
      const pc_border *border =
          pc_find_border(&job->borders, candidates[c.count * pitch] - 1, candidates[k * pitch] - 1);
      c.sides[c.count][k] = border ? job->creases[border - job->borders.list] : 0;
    }
  }
  c.count *= names != 0;
  return c;
}

static inline pc_floats along(pc_planef plane, pc_vectors rays) {
  return plane.x * rays.x + (plane.y * rays.y + plane.z * rays.z);
}

// How far a pixel's inverse depth may lie from a plane. Noise changes too little down a cell to matter, so a
// pinhole grid needs this once. Other rays need it for each row: a missing pixel has none.
static inline pc_floats limit_of(const pixel_job *job, const pc_target *target, pc_vectors rays) {
  pc_floats w = pc_magnitude(along(target->plane, rays));
  pc_floats noise = pc_higher(pc_noises_at(job->noise, w), target->spread * pc_noises_at(job->cell_noise, w));
  return PC_MAX_CARRIED * pc_higher(noise, pc_splat(target->shift));
}

// Errors of inverse depth are all multiplied by the depth, which spares a division. A steep face is
// forgiven what jitter makes of it, or it would lose its edges to flatter ones.
PC_INLINE pc_ints best_labels(const choices *c, const pc_floats *limits, int count, pc_vectors rays,
                              pc_floats depth) {
  pc_floats heights[CHOICES], cost[CHOICES], least = pc_splat(INFINITY);
  for (int k = 0; k < count; k++) {
    heights[k] = along(c->targets[k].plane, rays);
    pc_floats error = pc_magnitude(heights[k] * depth + 1), limit = limits[k] * depth;
    if (count == 1) return pc_onlyi(pc_less(error, limit), pc_splati(c->targets[k].name));
    cost[k] = pc_select(pc_less(error, limit), error - c->targets[k].shift * depth, least);
    for (int other = 0; other < k; other++) {
      pc_floats lean = c->sides[k][other] * (heights[other] - heights[k]);
      cost[k] = pc_add_where(pc_less(lean, pc_splat(0)), cost[k], limit);
      cost[other] = pc_add_where(pc_positive(lean), cost[other], limit);
    }
  }
  pc_ints best = {0};
  for (int k = 0; k < count; k++) {
    best = pc_selecti(pc_less(cost[k], least), pc_splati(c->targets[k].name), best);
    least = pc_lower(cost[k], least);
  }
  return best;
}

// Whole vectors are stored wherever the row has room, since the areas to the right are written later.
PC_INLINE void label_area(const pixel_job *job, const choices *c, int count, bool pinhole, pc_area area,
                          int *sizes) {
  pc_image depth = *job->depth;
  if (pinhole) depth.rays.z = NULL;
  int32_t *out = job->out;
  size_t ahead = area.bottom < depth.height ? (size_t)(area.bottom - area.top) * depth.width : 0;
  pc_floats won[CHOICES] = {0};
  for (int x = area.left; x < area.right; x += PC_LANES) {
    pc_floats limits[CHOICES] = {0}, inside = pc_only(pc_first_lanes(area.right - x), pc_splat(1));
    for (int k = 0; pinhole && k < count; k++)
      limits[k] = limit_of(job, &c->targets[k], pc_load_rays(&depth, x, area.top));
    for (int y = area.top; y < area.bottom; y++) {
      size_t at = (size_t)y * depth.width + x;
      __builtin_prefetch(out + at + ahead, 1);
      pc_vectors rays = pc_load_rays(&depth, x, y);
      for (int k = 0; !pinhole && k < count; k++) limits[k] = limit_of(job, &c->targets[k], rays);
      pc_ints best = best_labels(c, limits, count, rays, pc_loadf(depth.data + at));
      pc_store_first(out + at, (pc_floats)best, depth.width - x);
      for (int k = 0; k < count; k++)
        won[k] = pc_add_where(pc_same(best, pc_splati(c->targets[k].name)), won[k], inside);
    }
  }
  for (int k = 0; k < count; k++) sizes[c->targets[k].name] += (int)pc_sum(won[k]);
}

// A constant count unrolls the loops over the choices.
PC_INLINE void label_cells(const pixel_job *job, bool pinhole, const int32_t *candidates, int row, int begin,
                           int end, int *sizes) {
  choices c = choices_at(job, candidates + begin);
  int step = job->step;
  pc_area area = {begin * step, row * step, pc_mini(end * step, job->depth->width),
                  pc_mini((row + 1) * step, job->depth->height)};
  if (c.count == 0)
    label_area(job, &c, 0, pinhole, area, sizes);
  else if (c.count == 1)
    label_area(job, &c, 1, pinhole, area, sizes);
  else if (c.count == 2)
    label_area(job, &c, 2, pinhole, area, sizes);
  else if (c.count == 3)
    label_area(job, &c, 3, pinhole, area, sizes);
  else
    label_area(job, &c, CHOICES, pinhole, area, sizes);
}

// Lists the cells at which the candidates change, and the row's end.
static int32_t *list_ends(const pc_labels *coarse, const int32_t *candidates, int32_t *end) {
  size_t pitch = work_pitch(coarse);
  for (int i = 1; i < coarse->width; i += PC_LANES) {
    unsigned changes = 0;
    for (int c = 0; c < CHOICES; c++)
      changes |=
          pc_bits(pc_differ(pc_loadi(candidates + c * pitch + i), pc_loadi(candidates + c * pitch + i - 1)));
    end = pc_append(end, i + pc_lane_numbers(), changes & pc_first_bits(coarse->width - i));
  }
  *end = coarse->width;
  return end + 1;
}

__attribute__((flatten)) static void label_rows(void *data, pc_span rows) {
  const pixel_job job = *(pixel_job *)data;
  size_t pitch = work_pitch(job.coarse);
  int *sizes = job.sizes + rows.worker * job.entries;
  int32_t *work = job.work + rows.worker * pitch * WORK_ROWS, *ends = work + (WORK_ROWS - 1) * pitch;
  for (int row = rows.begin; row < rows.end; row++) {
    const int32_t *candidates = list_candidates(job.coarse, row, work);
    const int32_t *last = list_ends(job.coarse, candidates, ends + 1);
    for (const int32_t *end = ends + 1; end < last; end++)
      if (job.depth->rays.z)
        label_cells(&job, false, candidates, row, end[-1], *end, sizes);
      else
        label_cells(&job, true, candidates, row, end[-1], *end, sizes);
  }
}

// The change of the ray from one pixel to the next, along a row or down a column, as the first pair with data
// from the middle on has it.
static double pixel_pitch(const pc_image *depth, int across, int down) {
  int width = depth->width, stride = across + down * width;
  for (int i = pc_pixel_count(depth) / 2; i + stride < pc_pixel_count(depth); i++) {
    if (i % width + across == width || !(depth->data[i] > 0 && depth->data[i + stride] > 0)) continue;
    pc_vec3 a = pc_ray(depth, i % width, i / width), b = pc_ray(depth, i % width + across, i / width + down);
    return sqrt(pc_square(a.x - b.x) + pc_square(a.y - b.y) + pc_square(a.z - b.z));
  }
  return 0;
}

// What the jitter of a ray makes of each plane's slope. A pinhole's rays move in x and y, and others all
// round.
static void allow_for_jitter(const pc_image *depth, const pc_graph *graph, pc_target *targets) {
  double across = pixel_pitch(depth, 1, 0), down = pixel_pitch(depth, 0, 1);
  for (int n = 0; n < graph->node_count; n++) {
    const pc_region *region = &graph->regions->nodes[n];
    const double *normal = region->fit.plane.n;
    double facing = pc_facing(&region->moments, &region->fit.plane, PC_ALONG_RAYS);
    double slope = depth->rays.z
                       ? pc_max(across, down) * sqrt(pc_max(1 - facing * facing, 0) * pc_dot(normal, normal))
                       : hypot(across * normal[0], down * normal[1]);
    targets[n + 1].shift = (float)(PC_JITTER * slope);
  }
}

// Two planes make a crease if they change places between the two sides of their border.
static bool find_creases(pc_context *ctx, const pc_graph *graph, pixel_job *job) {
  job->creases = PC_SCRATCH(ctx, float, graph->edge_count);
  if (!pc_start_borders(ctx, &job->borders, graph->edge_count)) return false;
  for (int e = 0; e < graph->edge_count; e++) {
    const pc_border_sums *border = &graph->regions->borders[e];
    pc_edge edge = graph->edges[e];
    const pc_plane *a = &graph->regions->nodes[edge.a].fit.plane,
                   *b = &graph->regions->nodes[edge.b].fit.plane;
    double on_a = pc_side_height(border, 0, b) - pc_side_height(border, 0, a);
    double on_b = pc_side_height(border, 1, b) - pc_side_height(border, 1, a);
    job->creases[e] = on_a * on_b < 0 && border->hidden == 0 ? copysignf(1, (float)on_a) : 0;
    pc_new_border(ctx, &job->borders, edge.a, edge.b);
  }
  return true;
}

pc_labels *pc_carry_to_pixels(pc_context *ctx, const pc_image *depth, const pc_image *cells,
                              const pc_graph *graph, const pc_carry_options *options, pc_labels *became) {
  const pc_labels *coarse = graph->regions->labels;
  pc_target *targets = pc_targets_of(ctx, graph, options->map);
  pixel_job job = {depth, coarse, pc_maxi(cells->step, 1), .targets = targets};
  pc_labels *out = pc_labels_on(ctx, depth);
  job.entries = (size_t)graph->node_count + PC_SHORT_TABLE;
  job.sizes = PC_ZEROED(ctx, int, pc_workers(ctx) * job.entries);
  job.work = PC_ZEROED(ctx, int32_t, pc_workers(ctx) * work_pitch(coarse) * WORK_ROWS);
  if (!find_creases(ctx, graph, &job) || !pc_noise_of(ctx, depth, &job.noise) ||
      !pc_noise_of(ctx, cells, &job.cell_noise))
    return NULL;
  allow_for_jitter(depth, graph, targets);
  job.out = out->data;
  out->top = graph->node_count;
  int chunk = pc_ceil_div(pc_rows_in_chunk(depth, CHUNK_PIXELS), job.step);
  if (!pc_parallel(ctx, label_rows, &job, coarse->height, chunk)) return NULL;
  for (size_t i = job.entries; i < pc_workers(ctx) * job.entries; i++)
    job.sizes[i % job.entries] += job.sizes[i];
  return pc_rank_carried(ctx, out, job.sizes, options->min_size, job.targets, became) ? out : NULL;
}
