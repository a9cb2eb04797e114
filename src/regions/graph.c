#include "regions/graph.h"

#include "base/order.h"

static bool is_planar(const pc_region *region, const pc_frame *frame, const pc_graph_options *options) {
  if (!pc_has_plane(region)) return false;
  if (options->max_rms > 0) return pc_surface_of(&region->moments, frame).rms < options->max_rms;
  return pc_roughness(region) < pc_square(options->max_sigmas);
}

// The labels of the active nodes. The others leave a gap, as they will once a stage has dropped them.
static const int32_t *active_labels(pc_context *ctx, const pc_labels *labels, const bool *active) {
  if (!memchr(active, false, labels->top)) return labels->data;
  int32_t *kept = PC_SCRATCH(ctx, int32_t, labels->count);
  for (int i = 0; kept && i < labels->count; i++)
    kept[i] = labels->data[i] && active[labels->data[i] - 1] ? labels->data[i] : 0;
  return kept;
}

static double *mean_features(pc_context *ctx, const pc_labels *labels, const pc_column *columns,
                             int channels) {
  double *means = PC_KEEP(ctx, double, (size_t)labels->top *channels),
         *values = PC_SCRATCH(ctx, double, labels->count);
  for (int k = 0; k < channels; k++) {
    double(*sums)[2] = pc_zeroed(ctx, (size_t)labels->top + 1, sizeof *sums);
    if (!sums) return NULL;
    pc_convert(pc_dense(values, PC_F64), columns[k], labels->count);
    for (int i = 0; i < labels->count; i++) {
      sums[labels->data[i]][0] += isfinite(values[i]) ? values[i] : 0;
      sums[labels->data[i]][1] += isfinite(values[i]);
    }
    for (int n = 0; n < labels->top; n++) means[(size_t)n * channels + k] = sums[n + 1][0] / sums[n + 1][1];
  }
  return means;
}

// A graph with an edge for each border. It has regions if some are given.
static pc_graph *assemble(pc_context *ctx, int nodes, const pc_borders *borders, pc_region_graph *regions) {
  pc_graph *graph = pc_graph_new(ctx, nodes, (int)borders->count);
  pc_border_sums *sums = regions ? PC_KEEP(ctx, pc_border_sums, borders->count) : NULL;
  if (ctx->failed) return NULL;
  for (size_t e = 0; e < borders->count; e++) {
    graph->edges[e] = (pc_edge){borders->list[e].a, borders->list[e].b, 0};
    if (sums) sums[e] = borders->list[e].sums;
  }
  if (regions) regions->borders = sums;
  graph->regions = regions;
  return graph;
}

pc_graph *pc_graph_of_regions(pc_context *ctx, const pc_lattice *lattice, const pc_labels *labels,
                              const pc_graph_options *options) {
  if (!pc_check_dense(ctx, labels)) return NULL;
  pc_region_graph *regions = PC_KEEP(ctx, pc_region_graph, 1);
  pc_region *nodes = PC_KEEP(ctx, pc_region, labels->top);
  bool *active = PC_KEEP(ctx, bool, labels->top);
  if (!pc_gather_regions(ctx, lattice, labels, nodes)) return NULL;
  for (int n = 0; n < labels->top; n++) active[n] = is_planar(&nodes[n], &lattice->frame, options);
  *regions = (pc_region_graph){labels, lattice->frame, *options->model, nodes, .channels = options->channels};
  if (options->channels) regions->features = mean_features(ctx, labels, options->features, options->channels);

  pc_borders borders;
  const int32_t *data = active_labels(ctx, labels, active);
  if (!pc_start_borders(ctx, &borders, 3 * (size_t)labels->top)) return NULL; // as many as a map can have
  pc_find_borders(ctx, lattice, data, &borders);
  if (options->bridges) pc_find_bridges(ctx, lattice, data, nodes, labels->top, &borders);
  pc_graph *graph = assemble(ctx, labels->top, &borders, regions);
  if (graph) graph->active = active;
  return graph;
}

void pc_add_features(double *a, double a_size, const double *b, double b_size, int channels) {
  for (int k = 0; k < channels; k++)
    if (!isnan(b[k]) && b_size > 0)
      a[k] = isnan(a[k]) ? b[k] : (a[k] * a_size + b[k] * b_size) / (a_size + b_size);
}

static pc_region_graph *join_regions(pc_context *ctx, const pc_region_graph *old, const pc_labels *map,
                                     bool *active) {
  pc_region_graph *joined = pc_keep_copy(ctx, old, 1, sizeof *old);
  size_t channels = old->channels;
  pc_region *nodes = PC_KEEP(ctx, pc_region, map->top);
  double *features = PC_KEEP(ctx, double, map->top *channels);
  const pc_labels *labels = pc_relabel(ctx, old->labels, map);
  if (ctx->failed) return NULL;
  memset(nodes, 0, map->top * sizeof *nodes);
  for (size_t k = 0; k < map->top * channels; k++) features[k] = NAN;
  for (int n = 0; n < map->count; n++) {
    int to = map->data[n] - 1;
    if (to < 0) continue;
    pc_add_features(features + to * channels, nodes[to].size, old->features + n * channels,
                    old->nodes[n].size, old->channels);
    pc_add_region(&nodes[to], &old->nodes[n]);
  }
  for (int n = 0; n < map->top; n++) {
    nodes[n].fit = pc_fit_plane(&nodes[n].moments, old->frame.model);
    active[n] = pc_has_plane(&nodes[n]);
  }
  joined->labels = labels;
  joined->nodes = nodes;
  joined->features = features;
  joined->weighed = old->custom_weights;
  return joined;
}

pc_graph *pc_contract(pc_context *ctx, const pc_graph *graph, const pc_labels *map) {
  pc_borders borders;
  if (!pc_check_dense(ctx, map) || !pc_start_borders(ctx, &borders, graph->edge_count)) return NULL;
  double *weights = PC_ZEROED(ctx, double, graph->edge_count);
  bool *active = graph->regions ? PC_KEEP(ctx, bool, map->top) : NULL;
  pc_region_graph *regions = graph->regions ? join_regions(ctx, graph->regions, map, active) : NULL;
  for (int e = 0; e < graph->edge_count && !ctx->failed; e++) {
    int a = map->data[graph->edges[e].a] - 1, b = map->data[graph->edges[e].b] - 1;
    if (a < 0 || b < 0 || a == b || (active && !(active[a] && active[b]))) continue;
    pc_border *border = pc_border_of(ctx, &borders, a, b); // there is room
    if (regions) pc_add_border(&border->sums, &graph->regions->borders[e], a > b);
    weights[border - borders.list] += graph->edges[e].weight;
  }
  pc_graph *contracted = assemble(ctx, map->top, &borders, regions);
  if (!contracted) return NULL;
  for (int e = 0; e < contracted->edge_count; e++) contracted->edges[e].weight = weights[e];
  contracted->active = active;
  return contracted;
}

pc_graph *pc_copy_graph(pc_context *ctx, const pc_graph *graph) {
  pc_graph *copy = pc_keep_copy(ctx, graph, 1, sizeof *graph);
  if (!copy || !pc_share(ctx, graph->active)) return NULL;
  copy->edges = pc_keep_copy(ctx, graph->edges, graph->edge_count, sizeof *graph->edges);
  pc_region_graph *regions = graph->regions ? pc_keep_copy(ctx, graph->regions, 1, sizeof *regions) : NULL;
  if (regions) {
    regions->labels = pc_labels_copy(ctx, regions->labels);
    regions->nodes = pc_keep_copy(ctx, regions->nodes, graph->node_count, sizeof *regions->nodes);
    regions->borders = pc_keep_copy(ctx, regions->borders, graph->edge_count, sizeof *regions->borders);
    regions->features =
        pc_keep_copy(ctx, regions->features, (size_t)graph->node_count * regions->channels, sizeof(double));
  }
  copy->regions = regions;
  return ctx->failed ? NULL : copy;
}
