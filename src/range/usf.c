// The USF region grower (Hoover et al. 1996), as section I of Hegde, Ye and Anderson describes it.
//
// Each pixel has a normal and an interiorness: the plane fitted to its window, and that fit's
// error. Seeds are taken by rising error. A four-connected pixel joins if its normal, its distance
// from the region's plane and its distance from its neighbour are all within their limits.
#include "base/order.h"
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 12, PROBES = 1024, LOOKAHEAD = 8 };
enum { FREE = 0, SPENT = -1 };           // labels; a spent pixel may join a region, but seeds none
static const double REFIT_GROWTH = 1.25; // of a region between two fits of its plane
// Most pixels join a region before their turn as a seed, so seeds are sorted in batches. These are
// the quantiles of the error at which all but the last end.
static const double BATCHES[] = {0.01, 0.05, 0.15, 0.3, 0.5, 0.75};
enum { BATCH_COUNT = sizeof BATCHES / sizeof *BATCHES };

// Side by side, because a region's front runs across the rows.
typedef struct {
  pc_vec3 point, normal; // the normal is NaN where there is no data
} pixel;

typedef struct {
  const pc_image *depth, *normals;
  const pc_grow_options *options;
  double min_cosine;
  pixel *pixels;
  float *errors;
  pc_labels *labels;
  int *members;
} grower;

static inline pc_vectors load_points(const pc_image *depth, int column, int row) {
  return pc_times(pc_load_rays(depth, column, row), pc_loadf(depth->data + row * depth->width + column));
}

// A window with a hole in it is no interior.
static inline pc_floats interiorness(const grower *g, int column, int row) {
  int radius = g->options->radius, width = g->depth->width;
  float *const channels[3] = {pc_channel(g->normals, 0), pc_channel(g->normals, 1),
                              pc_channel(g->normals, 2)};
  pc_vectors normal = pc_load3(channels, row * width + column), centre = load_points(g->depth, column, row);
  pc_floats sum = {0}, squares = {0}, nearest = pc_splat(INFINITY);
  for (int y = row - radius; y <= row + radius; y++)
    for (int x = column - radius; x <= column + radius; x++) {
      pc_floats height = pc_dots(normal, pc_minus(load_points(g->depth, x, y), centre));
      sum += height, squares += height * height;
      nearest = pc_lower(nearest, pc_loadf(g->depth->data + y * width + x));
    }
  return pc_select(pc_positive(nearest), squares - sum * sum / (float)pc_square(2 * radius + 1),
                   pc_splat(NAN));
}

// Pixels that are no interior get an error of NaN.
static void describe_rows(void *data, pc_span rows) {
  const grower *g = data;
  int radius = g->options->radius, width = g->depth->width;
  const float *x = pc_channel(g->normals, 0), *y = pc_channel(g->normals, 1), *z = pc_channel(g->normals, 2);
  for (int row = rows.begin; row < rows.end; row++) {
    for (int column = 0, i = row * width; column < width; column++, i++) {
      pc_vec3 ray = pc_ray(g->depth, column, row);
      float depth = g->depth->data[i];
      g->pixels[i] = (pixel){{ray.x * depth, ray.y * depth, ray.z * depth}, {x[i], y[i], z[i]}};
      g->errors[i] = NAN, g->labels->data[i] = FREE;
    }
    if (row < radius || row + radius >= g->depth->height) continue;
    for (int column = radius; column < width - radius; column += PC_LANES)
      pc_store_first(g->errors + row * width + column, interiorness(g, column, row), width - radius - column);
  }
}

static inline bool may_join(const grower *g, const pixel *p, const pixel *from, const pc_plane *plane) {
  pc_vec3 n = {(float)plane->n[0], (float)plane->n[1], (float)plane->n[2]};
  pc_vec3 step = {p->point.x - from->point.x, p->point.y - from->point.y, p->point.z - from->point.z};
  return pc_dot3(n, p->normal) >= g->min_cosine &&
         fabs(pc_dot3(n, p->point) + plane->d) <= g->options->distance &&
         pc_dot3(step, step) <= pc_square(g->options->gap);
}

// Asks the cache for a pixel and those above and below it, well before their turn.
static inline void prefetch_around(const grower *g, int i) {
  int width = g->depth->width;
  for (int j = i < width ? i : i - width; j <= i + width && j < g->labels->count; j += width)
    __builtin_prefetch(&g->pixels[j]), __builtin_prefetch(&g->labels->data[j]);
}

// The plane is the seed's until the region outgrows a window, and is then refitted as it grows.
static int grow(const grower *g, int seed, int label) {
  pc_vec3 n = g->pixels[seed].normal;
  pc_plane plane = {{n.x, n.y, n.z}, -pc_dot3(n, g->pixels[seed].point)};
  pc_moments sums = {0};
  double refit_at = pc_square(2 * g->options->radius + 1);
  int32_t *labels = g->labels->data, count = 0;
  labels[g->members[count++] = seed] = label;
  for (int head = 0; head < count; head++) {
    prefetch_around(g, g->members[pc_mini(head + LOOKAHEAD, count - 1)]);
    int i = g->members[head], near[4];
    const pixel *from = &g->pixels[i];
    pc_add_site(&sums, from->point.x, from->point.y, from->point.z, 1);
    if (head > refit_at) {
      pc_surface surface = pc_surface_of(&sums, &(pc_frame){.model = PC_ALONG_RAYS, .unit = 1});
      plane = surface.defined ? surface.plane : plane, refit_at *= REFIT_GROWTH;
    }
    for (int k = 0, found = pc_grid_neighbours(i, g->depth->width, g->labels->count, near); k < found; k++)
      if (labels[near[k]] <= FREE && may_join(g, &g->pixels[near[k]], from, &plane))
        labels[g->members[count++] = near[k]] = label;
  }
  return count;
}

// Grows a region from each free pixel whose error is within a limit.
static void grow_batch(pc_context *ctx, const grower *g, float limit, pc_ranked *seeds) {
  int32_t *labels = g->labels->data, count = 0;
  for (int i = 0; i < g->labels->count; i++)
    seeds[count] = (pc_ranked){g->errors[i], i}, count += (labels[i] == FREE) & (g->errors[i] <= limit);
  pc_sort_ranked(seeds, count);
  for (int s = 0; s < count; s++) {
    prefetch_around(g, seeds[pc_mini(s + LOOKAHEAD, count - 1)].item);
    if (labels[seeds[s].item] != FREE) continue;
    if (!pc_proceed(ctx)) return;
    int size = grow(g, seeds[s].item, g->labels->top + 1);
    g->labels->top += size >= g->options->min_size;
    for (int k = 0; size < g->options->min_size && k < size; k++) labels[g->members[k]] = SPENT;
  }
}

static void grow_all(pc_context *ctx, const grower *g, pc_ranked *seeds) {
  float probes[PROBES];
  int count = 0;
  for (int i = 0; i < g->labels->count; i += (g->labels->count / PROBES + 1) | 1)
    if (!isnan(g->errors[i])) probes[count++] = g->errors[i];
  for (int batch = 0; batch <= BATCH_COUNT && !ctx->failed; batch++)
    grow_batch(ctx, g, batch < BATCH_COUNT ? pc_quantile(probes, count, BATCHES[batch]) : INFINITY, seeds);
}

pc_labels *pc_grow_regions(pc_context *ctx, const pc_image *depth, const pc_grow_options *options) {
  int count = pc_pixel_count(depth);
  grower g = {depth, pc_normals(ctx, depth, options->radius), options, cos(pc_radians(options->angle)),
              .labels = pc_labels_on(ctx, depth)};
  g.pixels = PC_SCRATCH(ctx, pixel, count), g.errors = PC_SCRATCH(ctx, float, count);
  g.members = PC_SCRATCH(ctx, int, count);
  pc_ranked *seeds = PC_SCRATCH(ctx, pc_ranked, count);
  if (!pc_parallel(ctx, describe_rows, &g, depth->height, pc_rows_in_chunk(depth, CHUNK_PIXELS))) return NULL;
  grow_all(ctx, &g, seeds);
  for (int i = 0; i < count; i++) g.labels->data[i] = pc_maxi(g.labels->data[i], FREE);
  return !ctx->failed && pc_rank_labels(ctx, g.labels, 1) ? g.labels : NULL;
}
