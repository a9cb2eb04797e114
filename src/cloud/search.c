#include "cloud/search.h"

#include "base/order.h"

enum { SPARE_ROOM = 256, ROUGH_STEPS = 3, MAX_STEPS = 40 }; // candidates; bisections

pc_batch *pc_make_batches(pc_context *ctx, const pc_tree *tree, int neighbours) {
  pc_batch *batches = PC_SCRATCH(ctx, pc_batch, pc_workers(ctx));
  int capacity = (PC_LANES + 2) * neighbours + SPARE_ROOM; // what all lanes keep, and as much again as one needs
  for (int w = 0; batches && w < pc_workers(ctx); w++)
    batches[w] = (pc_batch){.capacity = capacity, .point = PC_SCRATCH(ctx, int, capacity), .distances = PC_SCRATCH(ctx, pc_lanes, capacity),
                            .tree = tree, .stack = PC_SCRATCH(ctx, int, tree->depth + 2)};
  return ctx->failed ? NULL : batches;
}

void pc_load_batch(pc_batch *batch, const pc_tree *queries, int index) {
  batch->first = index * PC_LANES, batch->lanes = pc_mini(PC_LANES, queries->count - batch->first);
  for (int lane = 0; lane < PC_LANES; lane++) {
    int i = batch->first + pc_mini(lane, batch->lanes - 1);
    batch->x[lane] = queries->x[i], batch->y[lane] = queries->y[i], batch->z[lane] = queries->z[i];
  }
}

static inline float gap(float at, float low, float high) { return pc_maxf(pc_maxf(low - at, at - high), 0); }

static inline float box_distance(const pc_tree_node *node, float x, float y, float z) {
  return pc_squaref(gap(x, node->low[0], node->high[0])) + pc_squaref(gap(y, node->low[1], node->high[1])) +
         pc_squaref(gap(z, node->low[2], node->high[2]));
}

static inline bool any_below(const float *values, const float *limits) {
  int found = 0;
  PC_EACH_LANE(i) found |= -(values[i] < limits[i]);
  return found;
}

static inline bool reaches_box(const pc_batch *b, const pc_tree_node *node) {
  pc_lanes distances;
  PC_EACH_LANE(i) distances[i] = box_distance(node, b->x[i], b->y[i], b->z[i]);
  return any_below(distances, b->reach);
}

// Adds the points that some lane reaches.
static inline void offer(pc_batch *b, int begin, int end) {
  const pc_tree *tree = b->tree;
  int count = b->count;
  for (int p = begin; p < end; p++) {
    float x = tree->x[p], y = tree->y[p], z = tree->z[p], *distances = b->distances[count];
    PC_EACH_LANE(i) distances[i] = pc_squaref(x - b->x[i]) + pc_squaref(y - b->y[i]) + pc_squaref(z - b->z[i]);
    b->point[count] = p;
    count += any_below(distances, b->reach);
  }
  b->count = count;
}

static inline int nearer_child(const pc_batch *b, int node) {
  const pc_tree_node *nodes = b->tree->nodes;
  float x = b->x[PC_LANES / 2], y = b->y[PC_LANES / 2], z = b->z[PC_LANES / 2];
  return box_distance(&nodes[node + 1], x, y, z) <= box_distance(&nodes[nodes[node].right], x, y, z) ? node + 1 : nodes[node].right;
}

// The next leaf that some lane reaches, nearer ones first.
static inline const pc_tree_node *next_leaf(pc_batch *b) {
  while (b->height > 0) {
    int index = b->stack[--b->height];
    const pc_tree_node *node = &b->tree->nodes[index];
    if (!reaches_box(b, node)) continue;
    if (!node->right) return node;
    int near = nearer_child(b, index);
    b->stack[b->height++] = index + 1 + node->right - near;
    b->stack[b->height++] = near;
  }
  return NULL;
}

static inline void count_within(const pc_batch *b, const pc_lanes limit, pc_lanes counts) {
  int even[PC_LANES] = {0}, odd[PC_LANES] = {0}, c = 0;
  for (; c + 1 < b->count; c += 2) {
    PC_EACH_LANE(i) even[i] += b->distances[c][i] <= limit[i], odd[i] += b->distances[c + 1][i] <= limit[i];
  }
  if (c < b->count) {
    PC_EACH_LANE(i) even[i] += b->distances[c][i] <= limit[i];
  }
  PC_EACH_LANE(i) counts[i] = (float)(even[i] + odd[i]);
}

// Shrinks each reach towards the k-th distance. On a surface the count grows as the squared
// distance does, so interpolation closes in quickly. True when every lane has exactly k.
static inline bool shrink(pc_batch *b, int steps) {
  float k = (float)b->wanted;
  pc_lanes low = {0}, below = {0}, above, trial, counts, goal;
  count_within(b, b->reach, above);
  PC_EACH_LANE(i) goal[i] = k;
  for (int step = 0; step < steps && any_below(goal, above); step++) {
    float aim = steps == ROUGH_STEPS ? 1.1F * k + 1 : k + 0.5F;
    PC_EACH_LANE(i) {
      float share = pc_minf(pc_maxf((aim - below[i]) / (above[i] - below[i] + 0.5F), 0.03F), 0.97F);
      trial[i] = low[i] + (b->reach[i] - low[i]) * (step % 4 == 3 ? 0.5F : share);
    }
    count_within(b, trial, counts);
    PC_EACH_LANE(i) {
      bool enough = counts[i] >= k;
      float reach = b->reach[i], count = counts[i], tried = trial[i], old_above = above[i], old_low = low[i], old_below = below[i];
      b->reach[i] = enough ? tried : reach, above[i] = enough ? count : old_above;
      low[i] = enough ? old_low : tried, below[i] = enough ? old_below : count;
    }
  }
  return !any_below(goal, above);
}

// Lowers each reach onto the farthest candidate inside it.
static inline void snap(pc_batch *b) {
  pc_lanes farthest = {0};
  for (int c = 0; c < b->count; c++) {
    PC_EACH_LANE(i) farthest[i] = pc_maxf(farthest[i], b->distances[c][i] <= b->reach[i] ? b->distances[c][i] : 0);
  }
  memcpy(b->reach, farthest, sizeof farthest);
}

// Drops the candidates that no lane reaches. With `ration`, a lane keeps only the ties it needs.
static inline void compact(pc_batch *b, bool ration) {
  pc_lanes limit, inside, ties;
  PC_EACH_LANE(i) {
    limit[i] = pc_bits_float(pc_float_bits(b->reach[i]) + 1);
    inside[i] = b->reach[i] > 0 ? pc_bits_float(pc_float_bits(b->reach[i]) - 1) : -1;
  }
  if (ration) count_within(b, inside, ties);
  int kept = 0;
  for (int c = 0; c < b->count; c++) {
    memmove(b->distances[kept], b->distances[c], sizeof(pc_lanes));
    b->point[kept] = b->point[c];
    for (int i = 0; ration && i < PC_LANES; i++)
      if (b->distances[c][i] == b->reach[i] && ties[i]++ >= (float)b->wanted) limit[i] = b->reach[i];
    kept += any_below(b->distances[kept], limit);
  }
  b->count = kept;
}

// Where bisection stalls on ties or on a wide range of distances, selection is exact.
static inline void select_exactly(pc_batch *b) {
  float column[(PC_LANES + 2) * PC_MAX_NEIGHBOURS + SPARE_ROOM];
  for (int i = 0; i < PC_LANES; i++) {
    int count = 0;
    for (int c = 0; c < b->count; c++) column[count] = b->distances[c][i], count += b->distances[c][i] <= b->reach[i];
    if (count > b->wanted) b->reach[i] = pc_quantile(column, count, (b->wanted - 1.0) / (count - 1));
  }
}

static inline void make_room(pc_batch *b, int limit) {
  shrink(b, ROUGH_STEPS);
  compact(b, false);
  if (b->count <= limit) return;
  select_exactly(b);
  snap(b);
  compact(b, true);
}

// Points beside the queries in the tree's order give a first reach.
static inline int seed_window(pc_batch *b, int size) {
  const pc_tree *tree = b->tree;
  int node = 0;
  while (tree->nodes[node].right) node = nearer_child(b, node);
  int begin = pc_clampi((tree->nodes[node].begin + tree->nodes[node].end - size) / 2, 0, tree->count - size);
  PC_EACH_LANE(i) b->reach[i] = INFINITY;
  offer(b, begin, begin + size);
  snap(b);
  shrink(b, ROUGH_STEPS);
  return begin;
}

static void find_nearest(pc_batch *b, pc_span unused) {
  (void)unused;
  int size = pc_mini(2 * b->wanted + 2 * PC_LANES, b->tree->count), window = seed_window(b, size);
  int limit = b->capacity - pc_maxi(b->wanted, PC_LEAF_SIZE) - 1, crowded = 3 * size;
  b->stack[0] = 0, b->height = 1;
  for (const pc_tree_node *leaf; (leaf = next_leaf(b));) {
    int end = pc_mini(leaf->end, leaf->begin + pc_maxi(b->wanted, PC_LEAF_SIZE)); // copies past the k-th add nothing
    offer(b, leaf->begin, pc_mini(end, window));
    offer(b, pc_maxi(leaf->begin, window + size), end);
    if (b->count <= pc_mini(crowded, limit)) continue;
    make_room(b, limit);
    crowded = pc_maxi(crowded, 3 * b->count / 2);
  }
  make_room(b, b->capacity);
  if (!shrink(b, MAX_STEPS / 4)) select_exactly(b);
  snap(b);
}
PC_KERNEL(find_nearest);

void pc_find_nearest(pc_batch *batch, int k) {
  batch->count = 0, batch->wanted = pc_mini(k, batch->tree->count);
  if (batch->wanted) pc_serial(&find_nearest_kernel, batch, 1);
}

void pc_start_within(pc_batch *batch, float radius) {
  for (int i = 0; i < PC_LANES; i++) batch->reach[i] = nextafterf(radius * radius, INFINITY);
  batch->stack[0] = 0, batch->height = batch->tree->count > 0, batch->resume = batch->resume_end = 0;
}

static void find_within(pc_batch *b, pc_span unused) {
  (void)unused;
  for (b->count = 0; b->count + PC_LEAF_SIZE < b->capacity;) {
    if (b->resume == b->resume_end) {
      const pc_tree_node *leaf = next_leaf(b);
      if (!leaf) return;
      b->resume = leaf->begin, b->resume_end = leaf->end;
    }
    int end = pc_mini(b->resume + PC_LEAF_SIZE, b->resume_end);
    offer(b, b->resume, end);
    b->resume = end;
  }
}
PC_KERNEL(find_within);

bool pc_next_within(pc_batch *batch) {
  pc_serial(&find_within_kernel, batch, 1);
  return batch->count > 0;
}

int pc_sorted_neighbours(const pc_batch *batch, int lane, pc_ranked *out) {
  int count = 0;
  for (int c = 0; c < batch->count; c++) {
    out[count] = (pc_ranked){batch->distances[c][lane], batch->point[c]};
    count += batch->distances[c][lane] <= batch->reach[lane];
  }
  pc_sort_ranked(out, count);
  return count;
}

typedef struct {
  pc_batch *batches;
  int k;
  float *out;
} reach_job;

static void measure_reaches(reach_job *job, pc_span span) {
  pc_batch *batch = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, batch->tree, index);
    pc_find_nearest(batch, job->k);
    pc_store_lanes(job->out, batch, batch->reach);
  }
}
PC_KERNEL(measure_reaches);

float *pc_reaches(pc_context *ctx, const pc_tree *tree, int k) {
  reach_job job = {pc_make_batches(ctx, tree, k), k, PC_SCRATCH(ctx, float, tree->count)};
  return pc_parallel(ctx, &measure_reaches_kernel, &job, pc_batch_count(tree), PC_BATCH_CHUNK) ? job.out : NULL;
}
