// The region graph: the planar test, and how alike two neighbouring regions are.
//
// The default weight asks how much squared error one plane adds over two, against what noise
// would add. It is symmetric, and unlike eq. 6 it does not reward creases.
#include "regions/graph.h"

const pc_planar_test PC_PLANAR_TEST = {.max_sigmas = 1.6};

static const double CHANCE_ERROR = 16; // what chance adds to a joint fit, in variances (3 degrees of freedom)
static const double BIAS_ERROR = 0.98; // variances a site that a sensor's fixed pattern adds
static const double BIAS_GROWTH = 20;  // how much that grows for a region as large as the data
static const double WEIGHT_DECAY = 3;  // weight = border length * exp(-WEIGHT_DECAY * cost)
static const double MAX_COST = 1.6;    // past this the weight is 0

static double added_error(const pc_graph *graph, const pc_node *a, const pc_node *b) {
  pc_moments joint = pc_joined(&a->moments, &b->moments);
  return pc_max(pc_fit_plane(&joint, graph->regions->frame.model).error - a->fit.error - b->fit.error, 0);
}

double pc_allowed_error(const pc_graph *graph, double count) {
  return CHANCE_ERROR * graph->regions->frame.correlation +
         BIAS_ERROR * count * (1 + BIAS_GROWTH * count / graph->regions->site_count);
}

double pc_join_cost(const pc_graph *graph, const pc_node *a, const pc_node *b) {
  double count = a->moments.count * b->moments.count / (a->moments.count + b->moments.count);
  return added_error(graph, a, b) / pc_allowed_error(graph, count);
}

bool pc_is_one_plane(const void *context, const int *members, int count) {
  const pc_graph *graph = context;
  const pc_node *nodes = graph->regions->nodes;
  pc_moments joint = {0};
  for (int i = 0; i < count; i++) joint = pc_joined(&joint, &nodes[members[i]].moments);
  pc_plane plane = pc_fit_plane(&joint, graph->regions->frame.model).plane;
  for (int i = 0; i < count; i++) {
    const pc_node *node = &nodes[members[i]];
    double added = pc_plane_error(&node->moments, &plane) - node->fit.error;
    if (added > pc_allowed_error(graph, node->moments.count)) return false;
  }
  return true;
}

static bool is_planar(const pc_region *region, const pc_frame *frame, pc_planar_test test) {
  if (!isfinite(region->fit.error)) return false;
  if (test.max_rms > 0) return pc_surface_of(&region->moments, frame).rms < test.max_rms;
  return pc_region_rms(region) < test.max_sigmas;
}

pc_graph *pc_graph_of_regions(pc_context *ctx, const pc_regions *regions, const pc_borders *borders,
                              pc_planar_test test) {
  pc_graph *graph = pc_graph_new(ctx, regions->top, (int)borders->count);
  pc_node *nodes = PC_KEEP(ctx, pc_node, regions->top);
  pc_border *kept = PC_KEEP(ctx, pc_border, borders->count);
  double *costs = PC_KEEP(ctx, double, borders->count);
  bool *planar = PC_KEEP(ctx, bool, regions->top);
  pc_region_graph *described = PC_KEEP(ctx, pc_region_graph, 1);
  if (ctx->failed) return NULL;
  *described = (pc_region_graph){nodes, kept, costs, regions->frame, regions->site_count};
  *graph = (pc_graph){regions->top, 0, graph->edges, planar, described};
  for (int i = 0; i < regions->top; i++) {
    const pc_region *region = &regions->of[i + 1];
    nodes[i] = (pc_node){region->moments, region->fit};
    planar[i] = is_planar(region, &regions->frame, test);
  }
  for (size_t i = 0; i < borders->count; i++) {
    pc_border border = borders->list[i];
    if (!planar[border.a - 1] || !planar[border.b - 1]) continue;
    kept[graph->edge_count] = border;
    double cost = costs[graph->edge_count] = pc_join_cost(graph, &nodes[border.a - 1], &nodes[border.b - 1]);
    double weight = cost < MAX_COST ? border.length * exp(-WEIGHT_DECAY * cost) : 0;
    graph->edges[graph->edge_count++] = (pc_edge){border.a - 1, border.b - 1, weight};
  }
  return graph;
}

// The paper's d, made symmetric: the mean distance of each centroid from the other's plane.
double pc_surface_gap(const pc_surface *a, const pc_surface *b) {
  return (fabs(pc_dot(a->plane.n, b->centroid) + a->plane.d) +
          fabs(pc_dot(b->plane.n, a->centroid) + b->plane.d)) /
         2;
}

bool pc_weigh_as_paper(pc_context *ctx, pc_graph *graph, const pc_paper_weight *options) {
  double parallel = cos(pc_radians(options->angle));
  for (pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    pc_surface a = pc_surface_of(&graph->regions->nodes[edge->a].moments, &graph->regions->frame);
    pc_surface b = pc_surface_of(&graph->regions->nodes[edge->b].moments, &graph->regions->frame);
    const double *first = options->features + (size_t)edge->a * options->channels;
    const double *second = options->features + (size_t)edge->b * options->channels;
    double colour = 0;
    for (int k = 0; k < options->channels; k++) colour += pc_square(first[k] - second[k]);
    double gap = pc_plane_cosine(&a.plane, &b.plane, graph->regions->frame.model) > parallel
                     ? pc_surface_gap(&a, &b)
                     : 0;
    edge->weight = isnan(colour) ? 0 : exp(-colour / options->sigma_f - gap / options->sigma_d);
  }
  return pc_proceed(ctx);
}
