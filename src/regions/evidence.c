// What both decisions need to know about regions and their borders.
#include "regions/graph.h"

enum { HOPS = 3 }; // from region to region; enough to average a few dozen

// A large region says more, but not in proportion, since its errors are correlated.
static void describe(const pc_region *region, pc_noise_model model, pc_traits *traits) {
  double sites = region->moments.count, weight = sqrt(sites);
  traits->quadric = pc_fit_quadric(&region->powers, &region->fit.plane, model);
  traits->near[PC_NEAR_WEIGHT] = weight;
  traits->near[PC_NEAR_WAVINESS] = weight * pc_log(traits->quadric.gain / sites, PC_CHANCE_GAIN / sites);
  traits->near[PC_NEAR_TURN] = weight * pc_log(traits->quadric.turn, PC_LEAST_ANGLE);
  traits->near[PC_NEAR_ROUGHNESS] = weight * pc_log(pc_roughness(region), pc_square(PC_LEAST_ERROR));
  traits->near[PC_NEAR_SIZE] = weight * pc_log(sites, 0);
}

// Each region takes the mean of its own and its neighbours', and keeps its weight.
static void spread_once(const pc_graph *graph, pc_traits *traits, double (*sums)[PC_NEAR_SUMS]) {
  for (int n = 0; n < graph->node_count; n++) memcpy(sums[n], traits[n].near, sizeof *sums);
  for (int e = 0; e < graph->edge_count; e++) {
    pc_edge edge = graph->edges[e];
    for (int k = 0; k < PC_NEAR_SUMS && graph->regions->borders[e].hidden == 0; k++) {
      sums[edge.a][k] += traits[edge.b].near[k];
      sums[edge.b][k] += traits[edge.a].near[k];
    }
  }
  for (int n = 0; n < graph->node_count; n++) {
    double share = traits[n].near[PC_NEAR_WEIGHT] / pc_max(sums[n][PC_NEAR_WEIGHT], 1);
    for (int k = 0; k < PC_NEAR_SUMS; k++) traits[n].near[k] = share * sums[n][k];
  }
}

pc_traits *pc_traits_of(pc_context *ctx, const pc_graph *graph) {
  const pc_region_graph *regions = graph->regions;
  pc_traits *traits = PC_ZEROED(ctx, pc_traits, graph->node_count);
  double(*sums)[PC_NEAR_SUMS] = pc_scratch(ctx, graph->node_count, sizeof *sums);
  if (ctx->failed) return NULL;
  for (int n = 0; n < graph->node_count; n++)
    if (pc_has_plane(&regions->nodes[n])) describe(&regions->nodes[n], regions->frame.model, &traits[n]);
  for (int hop = 0; hop < HOPS; hop++) spread_once(graph, traits, sums);
  for (int e = 0; e < graph->edge_count; e++) {
    traits[graph->edges[e].a].rim += pc_touching_length(&regions->borders[e]);
    traits[graph->edges[e].b].rim += pc_touching_length(&regions->borders[e]);
  }
  return traits;
}

double pc_step_across(const pc_border_sums *border, const pc_plane *a, const pc_plane *b) {
  double over_a = pc_side_height(border, 1, a) - pc_side_height(border, 0, a);
  double over_b = pc_side_height(border, 1, b) - pc_side_height(border, 0, b);
  return fabs(over_a + copysign(1, pc_dot(a->n, b->n)) * over_b) / 2;
}

double pc_kink_at(const pc_border_sums *border, const pc_quadric *a, const pc_quadric *b,
                  pc_noise_model model) {
  double place[3], on_a[3], on_b[3], w = border->side[0][3] + border->side[1][3];
  for (int k = 0; k < 3; k++) place[k] = (border->side[0][k] + border->side[1][k]) / w;
  pc_quadric_normal(a, place, on_a);
  pc_quadric_normal(b, place, on_b);
  double sign = model == PC_ALONG_RAYS ? 1 : copysign(1, pc_dot(a->normal, b->normal));
  return pc_chord(sign * pc_dot(on_a, on_b));
}

double pc_thickness(const pc_region *region, pc_spectrum spread) {
  const double *normal = region->fit.plane.n;
  return sqrt(region->fit.error / pc_max(pc_dot(normal, normal) * spread.middle, 1e-300));
}
