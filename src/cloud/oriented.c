// Points with normals, scaled for clustering, and the graph that spectral clustering cuts.
#include "cloud/clusters.h"

#include "base/order.h"

static const double DEFAULT_LAMBDA = 4; // in units of R

static float *padded(pc_context *ctx, const float *values, int count) {
  float *copy = PC_ZEROED(ctx, float, count + PC_LANES);
  return copy && values ? memcpy(copy, values, count * sizeof *copy) : copy;
}

bool pc_orient(pc_context *ctx, const pc_cloud *cloud, const pc_metric *metric, pc_oriented *points) {
  pc_tree *tree = &points->tree;
  float *normals[3] = {0};
  if (!pc_tree_of(ctx, cloud, tree) ||
      (metric->lambda != 0 && !pc_normals_in_order(ctx, cloud, tree, normals)))
    return false;
  int count = points->count = tree->count;
  double variance = 0;
  for (int k = 0; k < 3; k++) {
    float *at = points->at[k] = padded(ctx, (float *[]){tree->x, tree->y, tree->z}[k], count);
    if (!(points->normal[k] = padded(ctx, normals[k], count))) return false;
    double mean = 0;
    for (int i = 0; i < count; i++) mean += (double)at[i] / count;
    for (int i = 0; i < count; i++) variance += pc_square(at[i] = (float)(at[i] - mean)) / count;
  }
  if (!(points->loose = padded(ctx, NULL, count))) return false;
  for (int i = 0; i < count; i++)
    points->loose[i] = pc_dot3(pc_entry(points->normal, i), pc_entry(points->normal, i)) == 0;
  double radius = variance > 0 ? sqrt(variance) : 1;
  for (int k = 0; k < 3; k++)
    for (int i = 0; i < count; i++) points->at[k][i] = (float)(points->at[k][i] / radius);
  points->radius = radius * tree->frame.unit;
  points->lambda =
      (float)(metric->lambda < 0 ? DEFAULT_LAMBDA : pc_min(metric->lambda / points->radius, 1e6));
  points->offset = (float)metric->offset, points->sign_mask = metric->is_signed ? -1 : INT32_MAX;
  return true;
}

static double distance_between(const pc_oriented *points, int i, int j) {
  float squared = 0, cosine = 0;
  for (int k = 0; k < 3; k++)
    squared += pc_squaref(points->at[k][i] - points->at[k][j]),
        cosine += points->normal[k][i] * points->normal[k][j];
  return points->radius *
         (sqrtf(squared) +
          pc_maxf(pc_angle_costs(points, pc_splat(cosine), pc_splat(points->loose[i] * points->loose[j]))[0],
                  0));
}

static bool lists(const int *neighbours, int count, int index) {
  for (int n = 0; n < count; n++)
    if (neighbours[n] == index) return true;
  return false;
}

pc_graph *pc_affinity(pc_context *ctx, const pc_cloud *cloud, const pc_metric *metric, int neighbours,
                      double sigma) {
  static const double WIDTH_QUANTILE = 0.8,
                      MIN_WEIGHT = 1e-6; // the default sigma; keeps an odd point attached
  pc_oriented points;
  pc_neighbour_lists near;
  int k = neighbours + 1, *position = PC_SCRATCH(ctx, int, cloud->count);
  if (cloud->count > PC_MAX_NODES) return pc_fail(ctx, "a graph has at most %d nodes", PC_MAX_NODES), NULL;
  if (!pc_orient(ctx, cloud, metric, &points) || !pc_nearest(ctx, cloud, cloud, k, &near)) return NULL;
  pc_graph *graph = pc_graph_new(ctx, cloud->count, points.count * k);
  float *lengths = PC_SCRATCH(ctx, float, (size_t)points.count *k);
  if (ctx->failed) return NULL;
  for (int i = 0; i < points.count; i++) position[points.tree.order[i]] = i;
  int count = 0;
  for (int i = 0; i < points.count; i++) // in the tree's order, the neighbours are still cached
    for (int n = 0; n < k; n++) {
      int a = points.tree.order[i], b = near.indices[(size_t)a * k + n] - 1;
      if (b < 0 || b == a || (b < a && lists(near.indices + (size_t)b * k, k, a + 1))) continue;
      graph->edges[count] = (pc_edge){a, b, distance_between(&points, i, position[b])};
      lengths[count] = (float)(graph->edges[count].weight / points.radius), count++;
    }
  if (!(sigma > 0)) sigma = points.radius * pc_maxf(pc_quantile(lengths, count, WIDTH_QUANTILE), 1e-12F);
  for (int e = 0; e < count; e++)
    graph->edges[e].weight = pc_max(exp(-pc_square(graph->edges[e].weight / sigma)), MIN_WEIGHT);
  graph->edge_count = count;
  return graph;
}
