// Joins neighbouring regions that lie in one plane, in three ways:
// - best first: the cheapest pair, refitted after each join, while noise explains the cost;
// - transitive: eq. 7 of Hegde, Ye and Anderson, every pair within an angle and a distance;
// - warp: pairs that meet without a step and barely bend, as a flat wall does in a real sensor.
#include "regions/graph.h"

#include "base/order.h"

static const double WARP_ANGLE = 13.4;      // degrees
static const double WARP_STEP = 3.7;        // standard deviations, across their border
static const double WARP_DEPTH = 0.016;     // how far the smaller strays from their plane, over its distance
static const double SEAMLESS_DEPTH = 0.015; // and how much farther if they meet with no step at all
static const double GRAZING = 0.72; // the cosine of incidence below which errors along a ray count for less
// A small, shallow dent in a large plane may be steeper.
static const double DENT_ANGLE = 30, DENT_DEPTH = 0.014, DENT_SHARE = 0.1, DENT_SIGMAS = 8.7;

typedef struct {
  const pc_graph *graph;
  pc_node *nodes; // a set's joint fit is at its root
  int *parent;
  pc_heap heap;
  int joins;
  int *changed;     // by set: the count of joins when it last grew
  pc_ranked *costs; // by edge: its cost, and the count of joins when that was found
} merger;

static bool queue_edge(pc_context *ctx, merger *m, int edge, double cost, double limit) {
  return !(cost < limit) || pc_heap_push(ctx, &m->heap, (pc_ranked){cost, edge});
}

static double edge_cost(merger *m, int edge) {
  int a = pc_set_of(m->parent, m->graph->edges[edge].a), b = pc_set_of(m->parent, m->graph->edges[edge].b);
  pc_ranked *known = &m->costs[edge];
  if (a == b) return INFINITY;
  if (known->item < pc_maxi(m->changed[a], m->changed[b]))
    *known = (pc_ranked){pc_join_cost(m->graph, &m->nodes[a], &m->nodes[b]), m->joins};
  return known->key;
}

static void join(merger *m, int edge) {
  int a = pc_set_of(m->parent, m->graph->edges[edge].a), b = pc_set_of(m->parent, m->graph->edges[edge].b);
  pc_node *root = &m->nodes[pc_mini(a, b)];
  root->moments = pc_joined(&m->nodes[a].moments, &m->nodes[b].moments);
  root->fit = pc_fit_plane(&root->moments, m->graph->regions->frame.model);
  m->changed[pc_mini(a, b)] = ++m->joins;
  pc_unite(m->parent, a, b);
}

// A join outdates the costs around it. Each is renewed when it comes up, and waits again if it
// has clearly risen. Costs may also fall, so rounds repeat until one joins nothing.
static bool merge_round(pc_context *ctx, merger *m, double limit) {
  const double slack = 0.05 * limit;
  bool joined = false;
  for (int e = 0; e < m->graph->edge_count; e++)
    if (!queue_edge(ctx, m, e, edge_cost(m, e), limit)) return false;
  while (m->heap.count && !ctx->failed) {
    pc_ranked next = pc_heap_pop(&m->heap);
    double cost = edge_cost(m, next.item);
    if (cost < pc_min(next.key + slack, limit))
      join(m, next.item), joined = true;
    else
      queue_edge(ctx, m, next.item, cost, limit);
  }
  return joined;
}

static void merge_best_first(pc_context *ctx, const pc_graph *graph, int *parent, double limit) {
  merger m = {.graph = graph, .nodes = PC_SCRATCH(ctx, pc_node, graph->node_count), .parent = parent};
  m.changed = PC_ZEROED(ctx, int, graph->node_count), m.costs = PC_SCRATCH(ctx, pc_ranked, graph->edge_count);
  if (ctx->failed) return;
  for (int e = 0; e < graph->edge_count; e++) m.costs[e] = (pc_ranked){graph->regions->costs[e], 0};
  memcpy(m.nodes, graph->regions->nodes, graph->node_count * sizeof *m.nodes);
  while (merge_round(ctx, &m, limit) && pc_proceed(ctx)) continue;
}

static bool within_limits(const pc_graph *graph, int edge, const pc_merge_options *options) {
  pc_surface a = pc_surface_of(&graph->regions->nodes[graph->edges[edge].a].moments, &graph->regions->frame);
  pc_surface b = pc_surface_of(&graph->regions->nodes[graph->edges[edge].b].moments, &graph->regions->frame);
  return pc_plane_cosine(&a.plane, &b.plane, graph->regions->frame.model) >=
             cos(pc_radians(options->angle)) &&
         pc_surface_gap(&a, &b) <= options->distance;
}

static bool only_warped(const pc_graph *graph, int edge, double tolerance) {
  const pc_node *a = &graph->regions->nodes[graph->edges[edge].a],
                *b = &graph->regions->nodes[graph->edges[edge].b];
  const pc_node *small = a->moments.count < b->moments.count ? a : b, *large = small == a ? b : a;
  double across =
      pc_min(pc_facing(&large->moments, &large->fit.plane, graph->regions->frame.model) / GRAZING, 1);
  double step = across * pc_step_across(&graph->regions->borders[edge], &a->fit.plane, &b->fit.plane) /
                (tolerance * WARP_STEP);
  if (!(step < 1)) return false;
  double cosine = pc_plane_cosine(&a->fit.plane, &b->fit.plane, graph->regions->frame.model);
  double added = pc_max(pc_plane_error(&small->moments, &large->fit.plane) - small->fit.error, 0),
         stray = across * sqrt(added / small->moments.ww);
  pc_moments joint = pc_joined(&a->moments, &b->moments);
  pc_plane shared = pc_fit_plane(&joint, graph->regions->frame.model).plane;
  double bend = across * sqrt(pc_max(pc_plane_error(&small->moments, &shared) - small->fit.error, 0) /
                              small->moments.ww);
  if (cosine > cos(pc_radians(tolerance * WARP_ANGLE)))
    return bend < tolerance * (WARP_DEPTH + SEAMLESS_DEPTH * (1 - step));
  return cosine > cos(pc_radians(tolerance * DENT_ANGLE)) && stray < tolerance * DENT_DEPTH &&
         (small->moments.count < DENT_SHARE * large->moments.count ||
          added < pc_square(DENT_SIGMAS) * small->moments.count);
}

pc_labels *pc_merge(pc_context *ctx, const pc_graph *graph, const pc_merge_options *options) {
  int *parent = pc_identity(ctx, graph->node_count);
  if (!parent) return NULL;
  if (options->method == PC_MERGE_BEST) merge_best_first(ctx, graph, parent, options->tolerance);
  for (int e = 0; options->method != PC_MERGE_BEST && e < graph->edge_count; e++)
    if (options->method == PC_MERGE_WARP ? only_warped(graph, e, options->tolerance)
                                         : within_limits(graph, e, options))
      pc_unite(parent, graph->edges[e].a, graph->edges[e].b);
  return pc_label_sets(ctx, graph, parent);
}
