// The USF region grower (Hoover et al. 1996), as section I of Hegde, Ye and Anderson describes it.
//
// Each pixel has a normal and an interiorness: the plane fitted to its window, and that fit's
// error. Seeds are taken by rising error. A four-connected pixel joins if its normal, its distance
// from the region's plane and its distance from its neighbour are all within their limits.
#include "base/order.h"
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 12 };

typedef struct {
  const pc_image *depth, *normals;
  const pc_grow_options *options;
  pc_vec3 *points;
  pc_ranked *seeds;
  int32_t *labels;
  int *members;
} grower;

static pc_vec3 normal_at(const grower *g, int i) {
  return (pc_vec3){pc_channel(g->normals, 0)[i], pc_channel(g->normals, 1)[i], pc_channel(g->normals, 2)[i]};
}
static pc_vec3 between(pc_vec3 a, pc_vec3 b) { return (pc_vec3){b.x - a.x, b.y - a.y, b.z - a.z}; }

// A window with a hole or an edge of the frame in it is no interior.
static double interiorness(const grower *g, int column, int row) {
  int radius = g->options->radius, width = g->depth->width, i = row * width + column;
  if (pc_mini(column, row) < radius || column + radius >= width || row + radius >= g->depth->height ||
      isnan(normal_at(g, i).x))
    return INFINITY;
  double sum = 0, squares = 0, count = pc_square(2 * radius + 1);
  for (int y = -radius; y <= radius; y++)
    for (int j = i + y * width - radius; j <= i + y * width + radius; j++) {
      if (!(g->depth->data[j] > 0)) return INFINITY;
      double height = pc_dot3(normal_at(g, i), between(g->points[i], g->points[j]));
      sum += height, squares += height * height;
    }
  return squares - sum * sum / count;
}

static void rate_seeds(void *data, pc_span rows) {
  const grower *g = data;
  for (int i = rows.begin * g->depth->width; i < rows.end * g->depth->width; i++)
    g->seeds[i] = (pc_ranked){interiorness(g, i % g->depth->width, i / g->depth->width), i};
}

static bool may_join(const grower *g, int i, int from, const pc_plane *plane, double min_cosine) {
  if (g->labels[i] > 0 || !(g->depth->data[i] > 0)) return false;
  pc_vec3 n = {(float)plane->n[0], (float)plane->n[1], (float)plane->n[2]},
          step = between(g->points[from], g->points[i]);
  return pc_dot3(n, normal_at(g, i)) >= min_cosine &&
         fabs(pc_dot3(n, g->points[i]) + plane->d) <= g->options->distance &&
         pc_dot3(step, step) <= pc_square(g->options->gap);
}

// The plane is the seed's until the region outgrows a window, and is then refitted as it grows.
static int grow(const grower *g, int seed, int label) {
  pc_vec3 n = normal_at(g, seed);
  pc_plane plane = {{n.x, n.y, n.z}, -pc_dot3(n, g->points[seed])};
  pc_moments sums = {0};
  double min_cosine = cos(pc_radians(g->options->angle)), refit_at = pc_square(2 * g->options->radius + 1);
  int count = 0, width = g->depth->width;
  g->labels[g->members[count++] = seed] = label;
  for (int head = 0; head < count; head++) {
    int i = g->members[head], near[4];
    pc_add_site(&sums, g->points[i].x, g->points[i].y, g->points[i].z, 1);
    if (head > refit_at) {
      pc_surface surface = pc_surface_of(&sums, &(pc_frame){.model = PC_ALONG_RAYS, .unit = 1});
      plane = surface.defined ? surface.plane : plane, refit_at *= 1.25;
    }
    for (int k = 0, found = pc_grid_neighbours(i, width, pc_pixel_count(g->depth), near); k < found; k++)
      if (may_join(g, near[k], i, &plane, min_cosine)) g->labels[g->members[count++] = near[k]] = label;
  }
  return count;
}

pc_labels *pc_grow_regions(pc_context *ctx, const pc_image *depth, const pc_grow_options *options) {
  int count = pc_pixel_count(depth);
  pc_labels *out = pc_labels_on(ctx, depth);
  grower g = {depth,
              pc_normals(ctx, depth, options->radius),
              options,
              PC_SCRATCH(ctx, pc_vec3, count),
              PC_SCRATCH(ctx, pc_ranked, count),
              NULL,
              PC_SCRATCH(ctx, int, count)};
  if (ctx->failed) return NULL;
  g.labels = memset(out->data, 0, count * sizeof *out->data);
  for (int i = 0; i < count; i++) {
    pc_vec3 ray = pc_ray(depth, i % depth->width, i / depth->width);
    g.points[i] = (pc_vec3){ray.x * depth->data[i], ray.y * depth->data[i], ray.z * depth->data[i]};
  }
  if (!pc_parallel(ctx, rate_seeds, &g, depth->height, pc_rows_in_chunk(depth, CHUNK_PIXELS))) return NULL;
  pc_sort_ranked(g.seeds, count);
  for (const pc_ranked *seed = g.seeds; seed < g.seeds + count && isfinite(seed->key) && pc_proceed(ctx);
       seed++) {
    if (g.labels[seed->item]) continue;
    int size = grow(&g, seed->item, out->top + 1);
    out->top += size >= options->min_size;
    for (int k = 0; size < options->min_size && k < size; k++)
      g.labels[g.members[k]] = -1; // free to join, but no seeds
  }
  for (int i = 0; i < count; i++) g.labels[i] = pc_maxi(g.labels[i], 0);
  return pc_rank_labels(ctx, out, 1) ? out : NULL;
}
