// The graph of a cloud's points that spectral clustering cuts.
#include "cloud/clusters.h"

#include "cloud/stages.h"

static const double WIDTH_QUANTILE = 0.8; // of the distances: the default sigma
static const double MIN_WEIGHT = 1e-6;    // keeps an odd point attached

static double distance_between(const pc_items *items, int i, int j) {
  pc_item item;
  pc_item_lanes lanes;
  pc_get_item(items, items->makeup, i, &item);
  pc_load_items(items, items->makeup, j, &lanes);
  return pc_maxf(pc_distances(items, items->makeup, &lanes, &item)[0], 0);
}

static bool lists(const int *neighbours, int count, int index) {
  for (int n = 0; n < count; n++)
    if (neighbours[n] == index) return true;
  return false;
}

pc_graph *pc_affinity(pc_context *ctx, const pc_cloud *cloud, const pc_items *items, int neighbours,
                      double sigma) {
  pc_neighbour_lists near;
  int k = neighbours + 1, *position = PC_SCRATCH(ctx, int, cloud->count), count = 0;
  if (cloud->count > PC_MAX_NODES) pc_fail(ctx, "a graph has at most %d nodes", PC_MAX_NODES);
  if (ctx->failed || !pc_nearest(ctx, cloud, cloud, k, &near)) return NULL;
  pc_graph *graph = pc_graph_new(ctx, cloud->count, items->count * k);
  float *lengths = PC_SCRATCH(ctx, float, (size_t)items->count *k);
  if (ctx->failed) return NULL;
  memset(position, -1, cloud->count * sizeof *position);
  for (int i = 0; i < items->count; i++) position[items->order[i]] = i;
  for (int i = 0; i < items->count; i++) // in the items' order, the neighbours are still cached
    for (int n = 0; n < k; n++) {
      int a = items->order[i], b = near.indices[(size_t)a * k + n] - 1;
      if (b < 0 || b == a || position[b] < 0 || (b < a && lists(near.indices + (size_t)b * k, k, a + 1)))
        continue;
      graph->edges[count] = (pc_edge){a, b, distance_between(items, i, position[b])};
      lengths[count] = (float)graph->edges[count].weight;
      count++;
    }
  sigma = sigma > 0 ? sigma / items->radius : pc_maxf(pc_quantile(lengths, count, WIDTH_QUANTILE), 1e-12F);
  for (int e = 0; e < count; e++)
    graph->edges[e].weight = pc_max(exp(-pc_square(graph->edges[e].weight / sigma)), MIN_WEIGHT);
  graph->edge_count = count;
  return graph;
}
