#include "graph/graph.h"

#include "base/order.h"

pc_graph *pc_graph_new(pc_context *ctx, int node_count, int edge_count) {
  pc_graph *graph = PC_KEEP(ctx, pc_graph, 1);
  pc_edge *edges = PC_KEEP(ctx, pc_edge, edge_count);
  if (ctx->failed) return NULL;
  *graph = (pc_graph){.node_count = node_count, .edge_count = edge_count, .edges = edges};
  return graph;
}

static void add_neighbour(pc_adjacency *adjacency, int from, int to, double weight) {
  int at = --adjacency->first[from];
  adjacency->node[at] = to;
  adjacency->weight[at] = weight;
}

bool pc_adjacency_of(pc_context *ctx, const pc_graph *graph, pc_adjacency *adjacency) {
  int *first = adjacency->first = PC_ZEROED(ctx, int, graph->node_count + 1);
  adjacency->node = PC_SCRATCH(ctx, int, 2 * (size_t)graph->edge_count);
  adjacency->weight = PC_SCRATCH(ctx, double, 2 * (size_t)graph->edge_count);
  if (ctx->failed) return false;
  const pc_edge *end = graph->edges + graph->edge_count;
  for (const pc_edge *edge = graph->edges; edge < end; edge++)
    if (edge->weight > 0) first[edge->a]++, first[edge->b]++;
  for (int i = 0; i < graph->node_count; i++) first[i + 1] += first[i];
  for (const pc_edge *edge = graph->edges; edge < end; edge++) {
    if (!(edge->weight > 0)) continue;
    add_neighbour(adjacency, edge->a, edge->b, edge->weight);
    add_neighbour(adjacency, edge->b, edge->a, edge->weight);
  }
  return true;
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
