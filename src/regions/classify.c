// Is this surface a plane? See evidence.h, and docs/methods.md for what each clue measures.
#include "regions/graph.h"

enum {
  BIAS,
  TURN,
  GAIN,
  ROUGHNESS,
  RESIDUAL,
  THICKNESS,
  SIZE,
  SITES,
  INCIDENCE,
  NEAR_WAVINESS,
  NEAR_TURN,
  NEAR_ROUGHNESS,
  SMOOTH_RIM,
  STEPPED_RIM,
  ROUNDED_RIM,
  FLAT_RIM,
  RIM_TURN,
  RIM_SIZE
};

const char *const PC_PLANE_NAMES[] = {
    "bias",       "turn",        "gain",        "roughness",     "residual",  "thickness",
    "size",       "sites",       "incidence",   "near_waviness", "near_turn", "near_roughness",
    "smooth_rim", "stepped_rim", "rounded_rim", "flat_rim",      "rim_turn",  "rim_size"};

static const double CORNER = 0.5; // radians; half the 60 degrees at which regions are plainly two surfaces

// Falls smoothly from 1 to 0, through a half at the limit.
static double is_below(double value, double limit) { return 1 / (1 + pc_square(pc_square(value / limit))); }

// A facet of a curved surface carries on smoothly into its neighbours. A face ends in a step or a corner.
static void describe_border(const pc_graph *graph, const pc_traits *traits, int e,
                            double (*clues)[PC_PLANE_CLUES]) {
  const pc_region_graph *regions = graph->regions;
  const pc_border_sums *border = &regions->borders[e];
  const int nodes[2] = {graph->edges[e].a, graph->edges[e].b};
  const pc_plane *a = &regions->nodes[nodes[0]].fit.plane, *b = &regions->nodes[nodes[1]].fit.plane;
  double angle = pc_chord(pc_plane_cosine(a, b, regions->frame.model));
  double kink =
      pc_kink_at(border, &traits[nodes[0]].quadric, &traits[nodes[1]].quadric, regions->frame.model);
  double unbroken = 1 / (1 + pc_square(pc_step_across(border, a, b)) / (4 * PC_MAX_SITE_ERROR));
  for (int k = 0; k < 2; k++) {
    double *c = clues[nodes[k]], share = border->length / traits[nodes[k]].rim;
    double own = regions->nodes[nodes[k]].size, other = regions->nodes[nodes[!k]].size;
    c[STEPPED_RIM] += share * (1 - unbroken);
    c[SMOOTH_RIM] += share * unbroken * is_below(kink, CORNER);
    c[ROUNDED_RIM] += share * unbroken * pc_max(angle - kink, 0) / (angle + CORNER / 5);
    c[FLAT_RIM] += share * unbroken * is_below(angle, CORNER / 2) * other / (own + other);
    c[RIM_TURN] += share * unbroken * pc_min(traits[nodes[!k]].quadric.turn, CORNER);
    c[RIM_SIZE] += share * pc_log(other / own, 0);
  }
}

static void describe_region(const pc_region_graph *regions, int node, const pc_traits *traits,
                            double *clues) {
  const pc_region *region = &regions->nodes[node];
  double sites = region->moments.count;
  clues[BIAS] = 1;
  clues[TURN] = pc_log(traits->quadric.turn, PC_LEAST_ANGLE);
  clues[GAIN] = pc_gain_share(region, &traits->quadric);
  clues[ROUGHNESS] = pc_log(pc_roughness(region), PC_LEAST_ERROR);
  clues[RESIDUAL] = pc_log(pc_max(region->fit.error - traits->quadric.gain, 0) / sites, PC_LEAST_ERROR);
  clues[THICKNESS] =
      pc_log(pc_thickness(region, pc_eigenvalues(pc_scatter_of(&region->moments))), PC_LEAST_THICKNESS);
  clues[SIZE] = pc_log(region->size, 0);
  clues[SITES] = pc_log(sites, 0);
  clues[INCIDENCE] = pc_facing(&region->moments, &region->fit.plane, regions->frame.model);
  clues[NEAR_WAVINESS] = traits->near[PC_NEAR_WAVINESS] / traits->near[PC_NEAR_WEIGHT];
  clues[NEAR_ROUGHNESS] = traits->near[PC_NEAR_ROUGHNESS] / traits->near[PC_NEAR_WEIGHT];
  clues[NEAR_TURN] = traits->near[PC_NEAR_TURN] / traits->near[PC_NEAR_WEIGHT];
}

double (*pc_plane_evidence_of(pc_context *ctx, const pc_graph *graph))[PC_PLANE_CLUES] {
  double(*clues)[PC_PLANE_CLUES] = pc_zeroed(ctx, graph->node_count, sizeof *clues);
  const pc_traits *traits = pc_traits_of(ctx, graph);
  if (!traits) return NULL;
  for (int e = 0; e < graph->edge_count; e++)
    if (graph->regions->borders[e].hidden == 0) describe_border(graph, traits, e, clues);
  for (int n = 0; n < graph->node_count; n++)
    if (pc_has_plane(&graph->regions->nodes[n])) describe_region(graph->regions, n, &traits[n], clues[n]);
  return clues;
}

// The angle through which an even arc turns, if its normals scatter as the quadric's do.
static double whole_turn(const pc_region *region, pc_noise_model model) {
  return pc_degrees(sqrt(12) * pc_fit_quadric(&region->powers, &region->fit.plane, model).turn);
}

static bool is_plane(const pc_region_graph *regions, int node, const pc_classify_options *options,
                     double confidence) {
  const pc_region *region = &regions->nodes[node];
  if (options->flatness < 0 && options->max_turn < 0) return confidence >= 0.5;
  return (options->flatness < 0 ||
          pc_surface_of(&region->moments, &regions->frame).rms <= options->flatness) &&
         (options->max_turn < 0 || whole_turn(region, regions->frame.model) <= options->max_turn);
}

pc_labels *pc_classify(pc_context *ctx, const pc_graph *graph, const pc_classify_options *options,
                       double *confidence) {
  const double(*clues)[PC_PLANE_CLUES] = pc_plane_evidence_of(ctx, graph);
  pc_labels *planes = pc_labels_new(ctx, graph->node_count);
  if (ctx->failed) return NULL;
  planes->top = graph->node_count;
  for (int n = 0; n < graph->node_count; n++) {
    bool active = pc_node_active(graph, n);
    confidence[n] = active ? 1 / (1 + pc_odds_against(&graph->regions->model.plane, clues[n])) : 0;
    planes->data[n] = active && is_plane(graph->regions, n, options, confidence[n]) ? n + 1 : 0;
  }
  return planes;
}
