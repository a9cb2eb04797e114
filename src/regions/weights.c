// The weights of a region graph, and the cuts that follow them.
//
// By default an edge weighs its border's length times the chance that both sides are one surface. That is
// symmetric, and unlike eq. 6 of Hegde, Ye and Anderson it does not reward creases.
#include "regions/graph.h"
#include <stdlib.h>

bool pc_judge_of(pc_context *ctx, const pc_graph *graph, pc_judge *judge) {
  const pc_region_graph *regions = graph->regions;
  *judge = (pc_judge){&regions->frame, &regions->model, PC_SCRATCH(ctx, pc_quadric, graph->node_count),
                      .rims = PC_ZEROED(ctx, double, graph->node_count)};
  if (ctx->failed) return false;
  for (int e = 0; e < graph->edge_count; e++) {
    double length = regions->borders[e].hidden > 0 ? 0 : regions->borders[e].length;
    judge->rims[graph->edges[e].a] += length;
    judge->rims[graph->edges[e].b] += length;
  }
  pc_survey_regions(judge, regions->nodes, graph->node_count);
  double(*own)[5] = pc_zeroed(ctx, graph->node_count, sizeof *own);
  judge->around = pc_zeroed(ctx, graph->node_count, sizeof *own);
  for (int n = 0; n < graph->node_count; n++) {
    const pc_region *r = &regions->nodes[n];
    if (!pc_has_plane(r)) continue;
    double sites = r->moments.count, w = sqrt(sites);
    double v[5] = {w, w * log((judge->quadrics[n].gain + 3) / sites), w * log(judge->quadrics[n].turn + 0.02), w * log(pc_roughness(r) + 0.01), w * log(sites)};
    for (int j = 0; j < 5; j++) judge->around[n][j] = own[n][j] = v[j];
  }
  int hops = getenv("HOPS") ? atoi(getenv("HOPS")) : 3;
  double *mass = pc_zeroed(ctx, graph->node_count, sizeof *mass);
  for (int n = 0; n < graph->node_count; n++) mass[n] = own[n][0];
  for (int hop = 0; hop < hops; hop++) {
  for (int e = 0; e < graph->edge_count; e++)
    for (int j = 0; j < 5; j++) {
      judge->around[graph->edges[e].a][j] += own[graph->edges[e].b][j];
      judge->around[graph->edges[e].b][j] += own[graph->edges[e].a][j];
    }
  for (int n = 0; n < graph->node_count; n++) {
    double share = mass[n] / (judge->around[n][0] + 1e-300);
    for (int j = 0; j < 5; j++) own[n][j] = judge->around[n][j] *= share;
  }
  }
  return true;
}

pc_pair pc_pair_of(const pc_graph *graph, const pc_judge *judge, int edge) {
  const pc_region_graph *regions = graph->regions;
  int a = graph->edges[edge].a, b = graph->edges[edge].b;
  return (pc_pair){{a, b},
                   {&regions->nodes[a], &regions->nodes[b]},
                   &regions->borders[edge],
                   pc_seam_of(judge, &regions->nodes[a], &regions->nodes[b])};
}

static double weight_of(const pc_graph *graph, const pc_judge *judge, int edge) {
  if (graph->regions->weighed) return graph->edges[edge].weight;
  pc_pair pair = pc_pair_of(graph, judge, edge);
  return pair.border->length / (1 + pc_odds_against_join(judge, &pair));
}

bool pc_weigh(pc_context *ctx, const pc_graph *graph) {
  pc_judge judge;
  if (!graph->regions || graph->regions->weighed) return true;
  if (!pc_judge_of(ctx, graph, &judge)) return false;
  for (int e = 0; e < graph->edge_count; e++) graph->edges[e].weight = weight_of(graph, &judge, e);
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
  pc_judge judge;
  if (!pc_judge_of(ctx, graph, &judge)) return NULL;
  for (int e = 0; e < graph->edge_count; e++) {
    pc_edge edge = graph->edges[e];
    if (pc_noise_cost(&regions->frame, &regions->nodes[edge.a], &regions->nodes[edge.b]) < 1)
      flat.edges[flat.edge_count++] = (pc_edge){edge.a, edge.b, weight_of(graph, &judge, e)};
  }
  return pc_ncut(ctx, &flat,
                 &(pc_ncut_options){.is_whole = is_one_plane, .context = regions, .solver = solver});
}
