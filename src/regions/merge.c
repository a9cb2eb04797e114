// Joins neighbours, the cheapest pair first. The union takes their place, with its own fit and borders, so
// every join looks at all that it would hold. The methods differ only in their cost:
// - best: the error that one plane adds, over what noise allows;
// - warp: the odds against one surface (see evidence.h), which forgive what a real sensor does to a wall.
// Eq. 7 of Hegde, Ye and Anderson, the transitive method, joins all pairs within two limits at once.
#include "regions/graph.h"

#include "base/order.h"

static const double SLACK = 1.05; // a cost that has risen by less than this keeps its turn

// What a border is to the merge.
typedef struct {
  int next[2];         // in the lists of its a and its b, or -1
  int dated;           // the count of joins when its cost was found; -1 if it never was
  double cost, weight; // a border that a join has replaced costs infinity for ever
} link;

typedef struct {
  int first, degree; // its list of links, and that list's length
  int changed;       // the count of joins when it last grew
  int last;          // member
} set;

typedef struct {
  pc_context *ctx;
  const pc_graph *graph;
  const pc_merge_options *options;
  pc_traits *traits;  // NULL unless the cost needs evidence
  pc_region *regions; // NULL for a plain graph
  double *features;
  size_t channels;
  set *sets;
  int *next, *parent; // members in a list, and as disjoint sets
  pc_borders borders;
  link *links;
  size_t capacity;
  pc_heap heap;
  int joins;
} merger;

enum { REPLACED = INT32_MAX };

// The rms distance of the farther of two regions from the plane of both.
static double rms_of_farther(const pc_frame *frame, const pc_region *const pair[2]) {
  pc_moments both = pc_joined(&pair[0]->moments, &pair[1]->moments);
  pc_plane plane = pc_fit_plane(&both, frame->model).plane;
  double squares = 0;
  for (int k = 0; k < 2; k++)
    squares = pc_max(squares, pc_plane_error(&pair[k]->moments, &plane) / pair[k]->moments.ww);
  return frame->unit * sqrt(squares / pc_dot(plane.n, plane.n));
}

static double method_cost(const merger *m, const pc_candidate *c) {
  if (!m->regions) return c->pair.border->length / c->weight;
  const pc_region_graph *regions = m->graph->regions;
  if (regions->custom_weights && c->weight == 0) return INFINITY;
  if (m->options->method == PC_MERGE_BEST)
    return pc_noise_cost(&regions->frame, c->pair.regions[0], c->pair.regions[1]);
  if (m->options->flatness > 0)
    return rms_of_farther(&regions->frame, c->pair.regions) / m->options->flatness;
  return pc_odds_against_join(&regions->model, &c->pair);
}

// A join outdates the costs around it. Each is renewed when it is next asked for.
static double cost_of(merger *m, int index) {
  const pc_border *border = &m->borders.list[index];
  link *l = &m->links[index];
  if (l->dated >= pc_maxi(m->sets[border->a].changed, m->sets[border->b].changed)) return l->cost;
  pc_candidate c = {{border->a, border->b}, m->next, .pair.border = &border->sums, .weight = l->weight};
  for (int k = 0; m->regions && k < 2; k++) {
    c.pair.frame = &m->graph->regions->frame;
    c.pair.traits[k] = m->traits ? &m->traits[c.nodes[k]] : NULL;
    c.pair.regions[k] = &m->regions[c.nodes[k]];
    c.features[k] = m->channels ? m->features + c.nodes[k] * m->channels : NULL;
  }
  c.cost = method_cost(m, &c);
  l->dated = m->joins;
  return l->cost = m->options->cost ? m->options->cost(m->options->context, &c) : c.cost;
}

// Adds to the border between two sets, and returns its place. The sums' first side is a's.
static int add_link(merger *m, int a, int b, pc_border_sums sums, double weight) {
  size_t before = m->borders.count;
  if (before == m->capacity) m->links = pc_grow(m->ctx, m->links, &m->capacity, sizeof *m->links);
  pc_border *border = m->ctx->failed ? NULL : pc_border_of(m->ctx, &m->borders, a, b);
  if (!border) return -1;
  int index = (int)(border - m->borders.list);
  link *l = &m->links[index];
  if (m->borders.count > before) {
    *l = (link){.next = {m->sets[border->a].first, m->sets[border->b].first}, .dated = -1};
    m->sets[a].first = m->sets[b].first = index;
    m->sets[a].degree++;
    m->sets[b].degree++;
  }
  pc_add_border(&border->sums, &sums, a > b);
  l->weight += weight;
  return index;
}

static void queue(merger *m, int index, double cost) {
  if (cost < m->options->tolerance) pc_heap_push(m->ctx, &m->heap, (pc_ranked){cost, index});
}

static void hand_over_borders(merger *m, int from, int to) {
  for (int index = m->sets[from].first; index >= 0 && !m->ctx->failed;) {
    pc_border border = m->borders.list[index];
    link old = m->links[index];
    m->links[index].dated = REPLACED;
    m->links[index].cost = INFINITY;
    index = old.next[border.b == from];
    int a = border.a == from ? to : border.a, b = border.b == from ? to : border.b;
    if (old.dated != REPLACED && a != b) queue(m, add_link(m, a, b, border.sums, old.weight), old.cost);
  }
}

static void join_regions(merger *m, int from, int to, const pc_border_sums *between) {
  pc_region *sum = &m->regions[to], *part = &m->regions[from];
  pc_noise_model model = m->graph->regions->frame.model;
  pc_add_features(m->features + to * m->channels, sum->size, m->features + from * m->channels, part->size,
                  (int)m->channels);
  if (m->traits)
    pc_add_region(sum, part);
  else
    sum->moments = pc_joined(&sum->moments, &part->moments);
  sum->fit = pc_fit_plane(&sum->moments, model);
  if (!m->traits) return;
  m->traits[to].quadric = pc_fit_quadric(&sum->powers, &sum->fit.plane, model);
  m->traits[to].rim += m->traits[from].rim - 2 * pc_touching_length(between);
  for (int k = 0; k < PC_NEAR_SUMS; k++) m->traits[to].near[k] += m->traits[from].near[k];
}

// The set with more borders stays, so that a border moves only a few times.
static void join(merger *m, int index) {
  pc_border border = m->borders.list[index];
  int to = m->sets[border.a].degree < m->sets[border.b].degree ? border.b : border.a,
      from = border.a + border.b - to;
  if (m->regions) join_regions(m, from, to, &border.sums);
  m->sets[to].changed = ++m->joins;
  m->next[m->sets[to].last] = from;
  m->sets[to].last = m->sets[from].last;
  pc_unite(m->parent, from, to);
  hand_over_borders(m, from, to);
}

// Costs may also fall, so rounds repeat until one joins nothing.
static bool merge_round(merger *m) {
  int before = m->joins;
  for (int index = 0; index < (int)m->borders.count && !m->ctx->failed; index++)
    queue(m, index, cost_of(m, index));
  while (m->heap.count && !m->ctx->failed) {
    pc_ranked next = pc_heap_pop(&m->heap);
    double cost = cost_of(m, next.item);
    if (cost < m->options->tolerance && cost <= pc_max(next.key, SLACK * next.key))
      join(m, next.item);
    else
      queue(m, next.item, cost);
  }
  return m->joins > before;
}

static void *scratch_copy(pc_context *ctx, const void *source, size_t count, size_t size) {
  void *copy = pc_scratch(ctx, count, size);
  return copy && count ? memcpy(copy, source, count * size) : copy;
}

static bool start(merger *m) {
  const pc_graph *graph = m->graph;
  const pc_region_graph *regions = graph->regions;
  m->sets = PC_SCRATCH(m->ctx, set, graph->node_count);
  m->next = PC_SCRATCH(m->ctx, int, graph->node_count);
  m->capacity = 2 * (size_t)graph->edge_count + 1;
  m->links = PC_SCRATCH(m->ctx, link, m->capacity);
  if (regions) {
    m->channels = regions->channels;
    m->regions = scratch_copy(m->ctx, regions->nodes, graph->node_count, sizeof *m->regions);
    m->features = scratch_copy(m->ctx, regions->features, graph->node_count * m->channels, sizeof(double));
    if (m->options->cost || m->options->method == PC_MERGE_WARP) m->traits = pc_traits_of(m->ctx, graph);
  }
  if (m->options->cost) pc_weigh(m->ctx, graph);
  if (!pc_start_borders(m->ctx, &m->borders, m->capacity)) return false;
  for (int n = 0; n < graph->node_count; n++) {
    m->sets[n] = (set){.first = -1, .last = n};
    m->next[n] = -1;
  }
  for (int e = 0; e < graph->edge_count; e++) {
    pc_edge edge = graph->edges[e];
    add_link(m, edge.a, edge.b, regions ? regions->borders[e] : (pc_border_sums){.length = 1}, edge.weight);
  }
  return !m->ctx->failed;
}

static bool within_limits(const pc_region_graph *regions, pc_edge edge, const pc_merge_options *options) {
  pc_surface a = pc_surface_of(&regions->nodes[edge.a].moments, &regions->frame);
  pc_surface b = pc_surface_of(&regions->nodes[edge.b].moments, &regions->frame);
  return pc_plane_cosine(&a.plane, &b.plane, regions->frame.model) >= cos(pc_radians(options->angle)) &&
         pc_surface_gap(&a, &b) <= options->distance && !(regions->custom_weights && edge.weight == 0);
}

pc_labels *pc_merge(pc_context *ctx, const pc_graph *graph, const pc_merge_options *options) {
  merger m = {.ctx = ctx, .graph = graph, .options = options, .parent = pc_identity(ctx, graph->node_count)};
  if (ctx->failed) return NULL;
  if (options->method == PC_MERGE_TRANSITIVE) {
    for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
      if (within_limits(graph->regions, *edge, options)) pc_unite(m.parent, edge->a, edge->b);
  } else if (start(&m)) {
    while (merge_round(&m) && pc_proceed(ctx)) continue;
  }
  return ctx->failed ? NULL : pc_label_sets(ctx, graph, m.parent);
}
