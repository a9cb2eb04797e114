// Sampling by density, by voxel and at random, and the removal of strays. All keep the order.
#include "cloud/stages.h"

#include "base/order.h"

enum { DENSITY_NEIGHBOURS = 16, VOXEL_STEPS = 24, FIRST_SLOTS = 1024, MAX_GROWTH = 16 };
static const double SPARSEST = 0.95; // the quantile of area a point past which sparseness earns nothing more

// Takes the `count` points with the lowest keys. A NaN key is never taken.
static pc_cloud *take_lowest(pc_context *ctx, const pc_cloud *cloud, const float *keys, int count) {
  float *copy = PC_SCRATCH(ctx, float, cloud->count);
  int *chosen = PC_SCRATCH(ctx, int, cloud->count), available = 0, taken = 0;
  if (ctx->failed) return NULL;
  for (int i = 0; i < cloud->count; i++) {
    copy[available] = keys[i];
    available += !isnan(keys[i]);
  }
  count = pc_mini(count, available);
  int ties = count;
  float limit = count < available
                    ? pc_quantile(copy, available, pc_maxi(count - 1, 0) / pc_max(available - 1, 1))
                    : INFINITY;
  for (int i = 0; i < cloud->count; i++) ties -= keys[i] < limit;
  for (int i = 0; i < cloud->count; i++)
    if (keys[i] < limit || (keys[i] == limit && ties-- > 0)) chosen[taken++] = i;
  return pc_take(ctx, cloud, chosen, taken);
}

static float *random_keys(pc_context *ctx, const pc_cloud *cloud, int seed) {
  float *keys = PC_SCRATCH(ctx, float, cloud->count);
  uint64_t state = (uint64_t)seed;
  for (int i = 0; keys && i < cloud->count; i++)
    keys[i] = pc_is_valid(cloud->points[i]) ? (float)pc_uniform(&state) : NAN;
  return keys;
}

// A point is drawn in proportion to the area that it stands for. Returns how many points give
// the spacing.
static int weigh_by_area(pc_context *ctx, const pc_cloud *cloud, const pc_sample_options *options,
                         float *keys) {
  pc_tree tree;
  float *reaches = pc_tree_of(ctx, cloud, &tree) ? pc_reaches(ctx, &tree, DENSITY_NEIGHBOURS) : NULL;
  float *copy = PC_SCRATCH(ctx, float, tree.count);
  if (!reaches || !copy) return 0;
  float widest = pc_quantile(memcpy(copy, reaches, tree.count * sizeof *copy), tree.count, SPARSEST);
  double to_share = M_PI / (DENSITY_NEIGHBOURS - 1) * pc_square(tree.frame.unit / options->spacing),
         total = 0;
  for (int i = 0; i < tree.count; i++) {
    if (options->spacing > 0) total += pc_min(reaches[i] * to_share, 1);
    float area = options->spacing > 0 ? reaches[i] : pc_minf(reaches[i], widest);
    if (options->method == PC_BY_DENSITY) keys[tree.order[i]] /= pc_maxf(area, 1e-30F);
  }
  return (int)ceil(total);
}

typedef struct {
  int64_t cell[3];
  int point; // from 1; 0 marks a free slot
  float distance;
} voxel;

// A hash table that is at most half full.
typedef struct {
  voxel *slots;
  size_t capacity;
  int count;
} voxel_table;

static inline voxel voxel_of(const pc_cloud *cloud, int i, double over_side) {
  voxel v = {.point = i + 1};
  for (int k = 0; k < 3; k++) {
    double at = pc_min(pc_max(cloud->points[i][k] * over_side, -0x1p62), 0x1p62);
    v.cell[k] = (int64_t)floor(at);
    v.distance += (float)pc_square(at - floor(at) - 0.5);
  }
  return v;
}

static inline voxel *slot_for(const voxel_table *table, voxel v) {
  uint64_t hash = 0;
  for (int k = 0; k < 3; k++) hash = (hash ^ (hash >> 29) ^ (uint64_t)v.cell[k]) * 0x9E3779B97F4A7C15U;
  for (hash >>= 32;; hash++) {
    voxel *slot = &table->slots[hash & (table->capacity - 1)];
    if (!slot->point ||
        (slot->cell[0] == v.cell[0] && slot->cell[1] == v.cell[1] && slot->cell[2] == v.cell[2]))
      return slot;
  }
}

// Moving is slow, so the table grows towards what the share of points seen so far foretells.
static bool make_room(pc_context *ctx, voxel_table *table, double progress) {
  if (2 * (size_t)table->count < table->capacity) return true;
  voxel_table old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : FIRST_SLOTS;
  while (old.count &&
         (double)table->capacity < pc_min(2.0 * old.count / progress, MAX_GROWTH * (double)old.capacity))
    table->capacity *= 2;
  table->slots = PC_ZEROED(ctx, voxel, table->capacity);
  if (!table->slots) {
    *table = old;
    return false;
  }
  for (size_t s = 0; s < old.capacity; s++)
    if (old.slots[s].point) *slot_for(table, old.slots[s]) = old.slots[s];
  return true;
}

// Marks the point nearest the centre of each voxel, and returns how many there are.
static int mark_voxels(pc_context *ctx, const pc_cloud *cloud, double side, int limit, bool *marked) {
  size_t mark = pc_mark(ctx);
  voxel_table table = {0};
  memset(marked, 0, cloud->count);
  for (int i = 0; i < cloud->count && table.count < limit && make_room(ctx, &table, (double)i / cloud->count);
       i++) {
    if (!pc_is_valid(cloud->points[i])) continue;
    voxel v = voxel_of(cloud, i, 1 / side), *slot = slot_for(&table, v);
    table.count += !slot->point;
    if (!slot->point || v.distance < slot->distance) *slot = v;
  }
  for (size_t s = 0; s < table.capacity; s++)
    if (table.slots[s].point) marked[table.slots[s].point - 1] = true;
  pc_release(ctx, mark);
  return table.count;
}

// Searches for a side that gives a few more voxels than are wanted.
static double side_for(pc_context *ctx, const pc_cloud *cloud, int wanted, bool *marked) {
  double side = 3 * pc_cloud_frame(cloud).unit / sqrt(wanted), fine = 0, coarse = INFINITY;
  for (int step = 0; step < VOXEL_STEPS && pc_proceed(ctx); step++) {
    int count = mark_voxels(ctx, cloud, side, (int)pc_min(8.0 * wanted, PC_MAX_POINTS), marked);
    *(count >= wanted ? &fine : &coarse) = side;
    if (count >= wanted && count <= 1.03 * wanted + 1) break;
    side *= sqrt((count + 1.0) / (1.015 * wanted + 1)) * (fine == 0 && step > 3 ? 0.25 : 1);
    if (!(side > fine && side < coarse))
      side = fine > 0 && coarse < INFINITY ? sqrt(fine * coarse) : fine > 0 ? 2 * fine : coarse / 2;
  }
  return fine > 0 ? fine : side;
}

static pc_cloud *one_a_voxel(pc_context *ctx, const pc_cloud *cloud, const pc_sample_options *options) {
  bool *marked = PC_SCRATCH(ctx, bool, cloud->count);
  if (!marked) return NULL;
  double side = options->spacing > 0 ? options->spacing : side_for(ctx, cloud, options->count, marked);
  int *chosen = PC_SCRATCH(ctx, int, mark_voxels(ctx, cloud, side, PC_MAX_POINTS, marked)), count = 0;
  for (int i = 0; chosen && i < cloud->count; i++)
    if (marked[i]) chosen[count++] = i;
  return chosen ? pc_take(ctx, cloud, chosen, count) : NULL;
}

pc_cloud *pc_sample(pc_context *ctx, const pc_cloud *cloud, const pc_sample_options *options) {
  bool spaced = options->spacing > 0, thinned = spaced || options->count < cloud->count;
  if (options->method == PC_BY_VOXEL && thinned) {
    cloud = one_a_voxel(ctx, cloud, options);
    if (!cloud || spaced) return (pc_cloud *)cloud;
  }
  float *keys = random_keys(ctx, cloud, options->seed);
  if (!keys) return NULL;
  bool weighed = spaced || (thinned && options->method == PC_BY_DENSITY);
  int for_spacing = weighed ? weigh_by_area(ctx, cloud, options, keys) : 0;
  return take_lowest(ctx, cloud, keys, spaced ? for_spacing : options->count);
}

typedef struct {
  pc_batch *batches;
  int neighbours;
  const float *reaches;
  float *sparseness; // a point's squared reach over the harmonic mean of its neighbours'
} stray_job;

static void compare_reaches(void *data, pc_span span) {
  const stray_job *job = data;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, b->tree, index);
    pc_find_nearest(b, job->neighbours);
    pc_floats sum = {0}, count = {0};
    for (int c = 0; c < b->count; c++) {
      float reach = job->reaches[b->point[c]];
      if (!(reach > 0)) continue;
      sum = pc_add_where(pc_reached(b, c), sum, pc_splat(1 / reach));
      count = pc_add_where(pc_reached(b, c), count, pc_splat(1));
    }
    pc_store_lanes(job->sparseness, b, sum * b->reach / pc_higher(count, pc_splat(1)));
  }
}

// A stray is much sparser than its own neighbours (after Breunig et al. 2000), so the far, thin
// parts of a scan stay.
pc_cloud *pc_drop_strays(pc_context *ctx, const pc_cloud *cloud, int neighbours, double factor) {
  pc_tree tree;
  if (!pc_tree_of(ctx, cloud, &tree)) return NULL;
  stray_job job = {pc_make_batches(ctx, &tree, neighbours), neighbours, pc_reaches(ctx, &tree, neighbours),
                   PC_SCRATCH(ctx, float, tree.count)};
  float *keys = random_keys(ctx, cloud, 0);
  if (!pc_parallel(ctx, compare_reaches, &job, pc_batch_count(&tree), PC_BATCH_CHUNK)) return NULL;
  for (int i = 0; i < tree.count; i++)
    if (job.sparseness[i] > factor * factor) keys[tree.order[i]] = NAN;
  return take_lowest(ctx, cloud, keys, cloud->count);
}
