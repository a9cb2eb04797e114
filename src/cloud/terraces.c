// Finds the steps to which a sensor has rounded its depth, since they are noise that no small disc shows.
//
// Where a step is wider than the gap between points, as far from a Kinect, a wall is a flight of terraces.
// Each is exactly flat. What gives them away is that they are many, and all parallel.
#include "cloud/planes.h"

enum { MIN_LEAF = 8 };    // points that are not coplanar by chance
enum { MIN_LEVELS = 16 }; // more than a made part or a made building has
enum { TRIALS = 8 };      // leaves whose direction is tried
enum { NEAR_LEVELS = 4 }; // on each side; not every level has a leaf of its own, so their least gap counts
static const double PARALLEL = 1 - PC_EXACT / 2; // a cosine, as sharp as the leaves are flat
static const double MOST = 0.9;

static bool is_exact(const pc_tree_node *node, const pc_node_shape *shape) {
  return !node->right && node->end - node->begin >= MIN_LEAF && !pc_is_line(node, shape) &&
         shape->thickness < PC_EXACT * PC_EXACT * shape->breadth;
}

// The mean of the normals that are parallel to a trial. Returns how many are.
static int agree_with(const double trial[3], const double (*normals)[3], int count, double mean[3]) {
  int agreeing = 0;
  mean[0] = mean[1] = mean[2] = 0;
  for (int i = 0; i < count; i++) {
    double cosine = pc_dot(trial, normals[i]);
    if (fabs(cosine) < PARALLEL) continue;
    for (int k = 0; k < 3; k++) mean[k] += cosine * normals[i][k];
    agreeing++;
  }
  pc_normalize(mean);
  return agreeing;
}

static bool find_axis(pc_context *ctx, const pc_tree *tree, const int *leaves, int count, double axis[3]) {
  double(*normals)[3] = pc_scratch(ctx, count, sizeof *normals);
  for (int i = 0; normals && i < count; i++) {
    pc_moments moments = pc_leaf_moments(tree, &tree->nodes[leaves[i]]);
    memcpy(normals[i], pc_fit_plane(&moments, PC_ISOTROPIC).plane.n, sizeof *normals);
  }
  for (long trial = 0; normals && trial < TRIALS; trial++)
    if (agree_with(normals[trial * count / TRIALS], normals, count, axis) > MOST * count) return true;
  return false;
}

static double height_of(const pc_tree *tree, int node, const double axis[3]) {
  int i = (tree->nodes[node].begin + tree->nodes[node].end) / 2;
  return axis[0] * tree->x[i] + axis[1] * tree->y[i] + axis[2] * tree->z[i];
}

// Sorts the leaves' heights and keeps each once. Returns how many are left.
static int distinct_levels(pc_ranked *levels, int count, const pc_node_shape *shapes) {
  pc_sort_ranked(levels, count);
  int kept = 1;
  for (int i = 1; i < count; i++)
    if (pc_square(levels[i].key - levels[kept - 1].key) > PC_EXACT * shapes[levels[i].item].breadth)
      levels[kept++] = levels[i];
  return kept;
}

static double step_at(const pc_ranked *levels, int count, double height) {
  int low = 0, high = count - 1;
  while (high - low > 1) *(levels[(low + high) / 2].key > height ? &high : &low) = (low + high) / 2;
  double step = INFINITY;
  for (int i = pc_maxi(low - NEAR_LEVELS, 0); i < pc_mini(high + NEAR_LEVELS, count - 1); i++)
    step = pc_min(step, levels[i + 1].key - levels[i].key);
  return height > levels[0].key - step && height < levels[count - 1].key + step ? step : 0;
}

void pc_allow_for_terraces(pc_context *ctx, const pc_tree *tree, pc_node_shape *shapes) {
  int *leaves = PC_SCRATCH(ctx, int, tree->node_count), count = 0;
  for (int n = 0; leaves && n < tree->node_count; n++)
    if (is_exact(&tree->nodes[n], &shapes[n])) leaves[count++] = n;
  double axis[3];
  pc_ranked *levels = PC_SCRATCH(ctx, pc_ranked, count);
  if (count < MIN_LEVELS || !find_axis(ctx, tree, leaves, count, axis)) return;
  for (int i = 0; i < count; i++) levels[i] = (pc_ranked){height_of(tree, leaves[i], axis), leaves[i]};
  count = distinct_levels(levels, count, shapes);
  for (int n = 0; count >= MIN_LEVELS && n < tree->node_count; n++) {
    double sigma = step_at(levels, count, height_of(tree, n, axis)) / 2; // a sensor's steps match its noise
    shapes[n].noise = pc_maxf(shapes[n].noise, (float)pc_square(sigma));
  }
}
