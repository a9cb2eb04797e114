// The weights of a region graph, and the cuts that follow them.
//
// By default an edge weighs its border's length times the chance that both sides are one surface. That is
// symmetric, and unlike eq. 6 of Hegde, Ye and Anderson it does not reward creases.
#include "regions/graph.h"

pc_pair pc_pair_of(const pc_graph *graph, const pc_traits *traits, int edge) {
  const pc_region_graph *regions = graph->regions;
  int a = graph->edges[edge].a, b = graph->edges[edge].b;
  return (pc_pair){&regions->frame,
                   {&regions->nodes[a], &regions->nodes[b]},
                   {&traits[a], &traits[b]},
                   &regions->borders[edge]};
}

static double weight_of(const pc_graph *graph, const pc_traits *traits, int edge) {
  if (graph->regions->weighed) return graph->edges[edge].weight;
  pc_pair pair = pc_pair_of(graph, traits, edge);
  return pair.border->length / (1 + pc_odds_against_join(&graph->regions->model, &pair));
}

bool pc_weigh(pc_context *ctx, const pc_graph *graph) {
  if (!graph->regions || graph->regions->weighed) return true;
  const pc_traits *traits = pc_traits_of(ctx, graph);
  if (!traits) return false;
  for (int e = 0; e < graph->edge_count; e++) graph->edges[e].weight = weight_of(graph, traits, e);
  ((pc_region_graph *)graph->regions)->weighed = true;
  return true;
}

// The paper's d, made symmetric: the mean distance of each centroid from the other's plane.
double pc_surface_gap(const pc_surface *a, const pc_surface *b) {
  double from_a = pc_dot(a->plane.n, b->centroid) + a->plane.d,
         from_b = pc_dot(b->plane.n, a->centroid) + b->plane.d;
  return (fabs(from_a) + fabs(from_b)) / 2;
}

void pc_weigh_as_paper(pc_graph *graph, const pc_paper_weight *options) {
  const pc_region_graph *regions = graph->regions;
  double parallel = cos(pc_radians(options->angle));
  for (pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    pc_surface a = pc_surface_of(&regions->nodes[edge->a].moments, &regions->frame);
    pc_surface b = pc_surface_of(&regions->nodes[edge->b].moments, &regions->frame);
    const double *first = regions->features + (size_t)edge->a * regions->channels;
    const double *second = regions->features + (size_t)edge->b * regions->channels;
    double colour = 0;
    for (int k = 0; k < regions->channels; k++) colour += pc_square(first[k] - second[k]);
    double gap =
        pc_plane_cosine(&a.plane, &b.plane, regions->frame.model) > parallel ? pc_surface_gap(&a, &b) : 0;
    edge->weight = isnan(colour) ? 0 : exp(-colour / options->sigma_f - gap / options->sigma_d);
  }
}

static bool is_one_plane(const void *context, const int *members, int count) {
  const pc_region_graph *regions = context;
  pc_moments all = {0};
  for (int k = 0; k < count; k++) all = pc_joined(&all, &regions->nodes[members[k]].moments);
  pc_plane plane = pc_fit_plane(&all, regions->frame.model).plane;
  for (int k = 0; k < count; k++) {
    const pc_region *node = &regions->nodes[members[k]];
    double added = pc_plane_error(&node->moments, &plane) - node->fit.error;
    if (added > pc_allowed_error(&regions->frame, node->moments.count)) return false;
  }
  return true;
}

// An edge between regions that are no plane together would be cut in the end, so it goes without a solve.
pc_labels *pc_cut_into_planes(pc_context *ctx, const pc_graph *graph, pc_solver solver) {
  const pc_region_graph *regions = graph->regions;
  pc_graph flat = {graph->node_count, 0, PC_SCRATCH(ctx, pc_edge, graph->edge_count), graph->active, NULL};
  const pc_traits *traits = pc_traits_of(ctx, graph);
  if (!traits) return NULL;
  for (int e = 0; e < graph->edge_count; e++) {
    pc_edge edge = graph->edges[e];
    if (pc_noise_cost(&regions->frame, &regions->nodes[edge.a], &regions->nodes[edge.b]) < 1)
      flat.edges[flat.edge_count++] = (pc_edge){edge.a, edge.b, weight_of(graph, traits, e)};
  }
  return pc_ncut(ctx, &flat,
                 &(pc_ncut_options){.is_whole = is_one_plane, .context = regions, .solver = solver});
}
