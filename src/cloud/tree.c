// Boxes are halved across their longest side. Unlike a split at the median, that leaves strays in
// boxes of their own, so that the boxes on surfaces stay tight.
#include "cloud/tree.h"

#include "base/order.h"

enum { FRAME_PROBES = 1024, POLL_POINTS = 1 << 16 };
static const double MAX_COORDINATE = 1e9; // in the frame's unit; fourth powers stay finite floats

typedef struct {
  float at[3];
  int index;
} entry;

typedef struct {
  pc_context *ctx;
  pc_tree *tree;
  entry *entries;
  size_t capacity;
} builder;

// Medians of an even sample, so that a wild point moves neither the origin nor the unit.
static void measure_bulk(const double (*probes)[3], int count, pc_frame *frame) {
  pc_ranked ranked[FRAME_PROBES];
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < count; i++) {
      double offset[3];
      pc_to_frame(frame, probes[i], offset);
      ranked[i] = (pc_ranked){k < 3 ? probes[i][k] : sqrt(pc_dot(offset, offset)), i};
    }
    pc_sort_ranked(ranked, count);
    int middle = count / 2;
    while (k == 3 && middle < count - 1 && ranked[middle].key == 0) middle = (middle + count) / 2;
    if (k < 3) frame->origin[k] = ranked[middle].key;
    if (k == 3 && ranked[middle].key > 1e-150) frame->unit = ranked[middle].key;
  }
}

pc_frame pc_cloud_frame(const pc_cloud *cloud) {
  pc_frame frame = {.model = PC_ISOTROPIC, .unit = 1, .correlation = 1};
  double probes[FRAME_PROBES][3] = {{0}}, centroid[3] = {0};
  int valid = 0, taken = 0;
  for (int i = 0; i < cloud->count; i++) valid += pc_is_valid(cloud->points[i]);
  if (!valid) return frame;
  for (int i = 0, skip = 0, stride = pc_ceil_div(valid, FRAME_PROBES / 4); i < cloud->count; i++) {
    if (!pc_is_valid(cloud->points[i])) continue;
    if (skip-- == 0) memcpy(probes[taken++], cloud->points[i], sizeof *probes), skip = stride - 1;
    for (int k = 0; k < 3; k++) centroid[k] += cloud->points[i][k] - probes[0][k];
  }
  for (int k = 0; k < 3; k++) centroid[k] = probes[0][k] + centroid[k] / valid;
  measure_bulk(probes, taken, &frame);
  pc_to_frame(&frame, cloud->has_viewpoint ? cloud->viewpoint : centroid, frame.facing);
  return frame;
}

static inline pc_tree_node bound(const entry *entries, int begin, int end) {
  float low[4], high[4];
  memcpy(low, &entries[begin], sizeof low), memcpy(high, low, sizeof high);
  for (int i = begin; i < end; i++) {
    float at[4]; // the index comes along, which makes this one vector
    memcpy(at, &entries[i], sizeof at);
    for (int k = 0; k < 4; k++) low[k] = pc_minf(at[k], low[k]), high[k] = pc_maxf(at[k], high[k]);
  }
  return (pc_tree_node){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}, begin, end, 0};
}

static inline int partition(entry *entries, int begin, int end, int axis, float cut) {
  for (int i = begin; i < end; i++) {
    bool below = entries[i].at[axis] < cut;
    entry moved = entries[i];
    entries[i] = entries[begin], entries[begin] = moved;
    begin += below;
  }
  return begin;
}

// The depth is bounded by the floats' range: a side can be halved only so often.
static void split(builder *b, int begin, int end, int depth) {
  pc_tree *tree = b->tree;
  if ((size_t)tree->node_count == b->capacity)
    tree->nodes = pc_grow(b->ctx, tree->nodes, &b->capacity, sizeof *tree->nodes);
  if (b->ctx->failed || (end - begin > POLL_POINTS && !pc_proceed(b->ctx))) return;
  int index = tree->node_count++, axis = 0;
  pc_tree_node node = tree->nodes[index] = bound(b->entries, begin, end);
  tree->depth = pc_maxi(tree->depth, depth);
  for (int k = 1; k < 3; k++)
    if (node.high[k] - node.low[k] > node.high[axis] - node.low[axis]) axis = k;
  if (end - begin <= PC_LEAF_SIZE || !(node.high[axis] > node.low[axis])) return;
  float cut = (node.low[axis] + node.high[axis]) / 2;
  int middle = partition(b->entries, begin, end, axis, cut > node.low[axis] ? cut : node.high[axis]);
  split(b, begin, middle, depth + 1);
  if (b->ctx->failed) return;
  tree->nodes[index].right = tree->node_count;
  split(b, middle, end, depth + 1);
}

static int draw_entries(const pc_cloud *cloud, const pc_frame *frame, double share, entry *entries) {
  int count = 0;
  uint64_t seed = 0;
  for (int i = 0; i < cloud->count; i++) {
    if (!pc_is_valid(cloud->points[i]) || (share < 1 && pc_uniform(&seed) >= share)) continue;
    double at[3];
    pc_to_frame(frame, cloud->points[i], at);
    for (int k = 0; entries && k < 3; k++)
      entries[count].at[k] = (float)pc_min(pc_max(at[k], -MAX_COORDINATE), MAX_COORDINATE);
    if (entries) entries[count].index = i;
    count++;
  }
  return count;
}

static bool plant(pc_context *ctx, const pc_frame *frame, entry *entries, int count, pc_tree *tree) {
  builder b = {ctx, tree, entries, count / 6 + 1};
  *tree = (pc_tree){*frame,
                    count,
                    .x = PC_SCRATCH(ctx, float, count),
                    PC_SCRATCH(ctx, float, count),
                    PC_SCRATCH(ctx, float, count),
                    PC_SCRATCH(ctx, int, count),
                    PC_SCRATCH(ctx, pc_tree_node, b.capacity)};
  if (ctx->failed) return false;
  if (count) split(&b, 0, count, 1);
  for (int i = 0; i < count; i++)
    tree->x[i] = entries[i].at[0], tree->y[i] = entries[i].at[1], tree->z[i] = entries[i].at[2],
    tree->order[i] = entries[i].index;
  return !ctx->failed;
}

bool pc_build_tree(pc_context *ctx, const pc_cloud *cloud, const pc_frame *frame, double share,
                   pc_tree *tree) {
  entry *entries = PC_SCRATCH(ctx, entry, share < 1 ? draw_entries(cloud, frame, share, NULL) : cloud->count);
  return entries && plant(ctx, frame, entries, draw_entries(cloud, frame, share, entries), tree);
}

bool pc_thin_tree(pc_context *ctx, const pc_tree *whole, int stride, pc_tree *tree) {
  int count = pc_ceil_div(whole->count, stride);
  entry *entries = PC_SCRATCH(ctx, entry, count);
  for (int i = 0; entries && i < whole->count; i += stride)
    entries[i / stride] = (entry){{whole->x[i], whole->y[i], whole->z[i]}, i};
  return plant(ctx, &whole->frame, entries, count, tree);
}

bool pc_tree_of(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree) {
  pc_frame frame = pc_cloud_frame(cloud);
  return pc_build_tree(ctx, cloud, &frame, 1, tree);
}
