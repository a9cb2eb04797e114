#include "graph/graph.h"

#include "base/order.h"

pc_graph *pc_graph_new(pc_context *ctx, int node_count, int edge_count) {
  pc_graph *graph = PC_KEEP(ctx, pc_graph, 1);
  pc_edge *edges = PC_KEEP(ctx, pc_edge, edge_count);
  if (ctx->failed) return NULL;
  *graph = (pc_graph){.node_count = node_count, .edge_count = edge_count, .edges = edges};
  return graph;
}

pc_labels *pc_label_sets(pc_context *ctx, const pc_graph *graph, int *parent) {
  pc_labels *labels = pc_labels_new(ctx, graph->node_count);
  int *number = PC_ZEROED(ctx, int, graph->node_count);
  if (ctx->failed) return NULL;
  for (int i = 0; i < graph->node_count; i++) {
    int set = pc_set_of(parent, i);
    if (!number[set] && pc_node_active(graph, i)) number[set] = ++labels->top;
    labels->data[i] = number[set];
  }
  return labels;
}

pc_labels *pc_components(pc_context *ctx, const pc_graph *graph, double min_weight) {
  int *parent = pc_identity(ctx, graph->node_count);
  if (!parent) return NULL;
  for (int e = 0; e < graph->edge_count; e++)
    if (graph->edges[e].weight > min_weight) pc_unite(parent, graph->edges[e].a, graph->edges[e].b);
  return pc_label_sets(ctx, graph, parent);
}

pc_adjacency pc_adjacency_of(pc_context *ctx, int nodes, const void *pairs, size_t stride, size_t count) {
  pc_adjacency made = {PC_ZEROED(ctx, int, nodes + 1), PC_SCRATCH(ctx, int, 2 * count)};
  if (ctx->failed) return made;
  for (size_t k = 0; k < 2 * count; k++)
    made.first[((const int *)((const char *)pairs + k / 2 * stride))[k % 2]]++;
  for (int n = 0; n < nodes; n++) made.first[n + 1] += made.first[n];
  for (size_t k = 0; k < count; k++) {
    const int *pair = (const int *)((const char *)pairs + k * stride);
    made.near[--made.first[pair[0]]] = pair[1];
    made.near[--made.first[pair[1]]] = pair[0];
  }
  return made;
}
