// Moves the borders of regions to where their planes say they are.
//
// Redundant regions dissolve first: the strips that form along a crease, and patches that noise has tilted.
// Then each site on a border takes the neighbouring label that costs least: its squared error on that plane,
// less a reward for each neighbour that agrees (iterated conditional modes, Besag 1986). A site that no
// plane explains has no label. Last, thin faces grow from what is left.
#include "regions/graph.h"

#include "base/order.h"

static const float AGREEMENT =
    8; // variances, for all of a site's neighbours: they outweigh noise, not a stray
static const float MAX_SPREAD = 2; // a rougher region is no plane, and must not take what is near it
enum { VISITS = 8 };               // to a site, on average, at most

// A label's plane over its region's spread, and the likelihood that this width costs.
typedef struct {
  pc_planef plane; // NaN for label 0 and for a redundant region
  float penalty;
} candidate;

typedef struct {
  const pc_lattice *lattice;
  const pc_graph *graph;
  pc_run_lists members;
  pc_adjacency touching;
  pc_planef *planes; // by node; NaN once it has dissolved
} dissolver;

static const pc_planef NO_PLANE = {NAN, NAN, NAN, NAN};

// Whether its neighbours' planes explain a region's sites as well as its own does, within the noise.
static bool is_redundant(const dissolver *d, int node) {
  const pc_region_graph *regions = d->graph->regions;
  const pc_floats most = pc_splat(PC_MAX_SITE_ERROR);
  float allowed = (float)pc_allowed_error(&regions->frame, regions->nodes[node].moments.count), added = 0;
  for (int r = d->members.first[node + 1]; r >= 0 && added < allowed; r = d->members.runs[r].next)
    for (int at = d->members.runs[r].begin, end = d->members.runs[r].end; at < end; at += PC_LANES) {
      pc_site_lanes sites = pc_load_sites(d->lattice->sites, at);
      pc_floats own = pc_residuals(d->planes[node], sites), least = most;
      for (int k = d->touching.first[node]; k < d->touching.first[node + 1]; k++) {
        pc_floats other = pc_residuals(d->planes[d->touching.near[k]], sites);
        least = pc_lower(other * other, least);
      }
      added +=
          pc_sum(pc_only(pc_first_lanes(end - at) & pc_positive(sites.w), least - pc_lower(own * own, most)));
    }
  return added < allowed;
}

// Small regions go first, and one that has gone explains no other.
static candidate *make_candidates(pc_context *ctx, const pc_lattice *lattice, const pc_graph *graph,
                                  pc_run_lists members) {
  const pc_region *nodes = graph->regions->nodes;
  dissolver d = {lattice, graph, members, .planes = PC_SCRATCH(ctx, pc_planef, graph->node_count)};
  candidate *candidates = PC_SCRATCH(ctx, candidate, graph->node_count + 1);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, graph->node_count);
  d.touching = pc_adjacency_of(ctx, graph->node_count, graph->edges, sizeof *graph->edges, graph->edge_count);
  if (ctx->failed) return NULL;
  for (int n = 0; n < graph->node_count; n++) {
    d.planes[n] = pc_node_active(graph, n) ? pc_narrow(&nodes[n].fit.plane, 1) : NO_PLANE;
    order[n] = (pc_ranked){nodes[n].moments.count, n};
  }
  pc_sort_ranked(order, graph->node_count);
  candidates[0] = (candidate){NO_PLANE, 0};
  for (int k = 0; k < graph->node_count; k++) {
    int n = order[k].item;
    if (pc_node_active(graph, n) && is_redundant(&d, n)) d.planes[n] = NO_PLANE;
    float spread = pc_minf(pc_spread(&nodes[n]), MAX_SPREAD);
    candidates[n + 1] = (candidate){pc_narrow(&nodes[n].fit.plane, isnan(d.planes[n].x) ? NAN : 1 / spread),
                                    2 * logf(spread)};
  }
  return candidates;
}

typedef struct {
  pc_lattice lattice;
  const candidate *candidates;
  int32_t *labels;
  int32_t *queue, *next; // the sites to visit in this round, and in the next
  bool *queued;
} settler;

// Infinite if the plane does not explain the site.
static inline float cost_of(const settler *s, int32_t label, int i, const int32_t *near, int links) {
  int agreeing = 0;
  for (int k = 0; k < links; k++) agreeing += near[k] == label;
  float error = pc_squaref(pc_residual(s->candidates[label].plane, s->lattice.sites, i));
  float cost = error + s->candidates[label].penalty - AGREEMENT / (float)links * (float)agreeing;
  return error < PC_MAX_SITE_ERROR ? cost : INFINITY;
}

static inline int32_t highest_below(int32_t bound, int32_t own, const int32_t *near, int links) {
  int32_t highest = own < bound ? own : 0;
  for (int k = 0; k < links; k++) highest = pc_maxi(highest, near[k] < bound ? near[k] : 0);
  return highest;
}

// Labels are tried from the highest down. Two always are, since a branch on their number is seldom foreseen.
static inline int32_t best_label(const settler *s, int i, const int32_t *near, int links) {
  int32_t own = s->labels[i], label = highest_below(INT32_MAX, own, near, links);
  float least = cost_of(s, label, i, near, links);
  int32_t best = label * (least < INFINITY);
  label = highest_below(label, own, near, links);
  do {
    float cost = cost_of(s, label, i, near, links);
    best += (label - best) * (cost < least);
    least = pc_minf(cost, least);
    label = highest_below(label, own, near, links);
  } while (label);
  return best;
}

// Returns the length of the next round's queue.
static inline int visit_sites(const settler *s, int count, int links) {
  int changed = 0, listed = 0;
  for (int q = 0; q < count; q++) {
    int32_t i = s->queue[q], room[PC_GRID_LINKS], near[PC_LINKS];
    const int32_t *neighbours = pc_neighbours(&s->lattice, i, room);
    for (int k = 0; k < links; k++) near[k] = s->labels[neighbours[k]];
    int32_t label = best_label(s, i, near, links);
    s->queued[i] = false;
    s->queue[changed] = i;
    changed += label != s->labels[i];
    s->labels[i] = label;
  }
  for (int q = 0; q < changed; q++) {
    int32_t i = s->queue[q], room[PC_GRID_LINKS];
    const int32_t *neighbours = pc_neighbours(&s->lattice, i, room);
    for (int k = 0; k < links; k++) {
      int j = neighbours[k];
      bool wanted = (s->labels[j] != s->labels[i]) & !s->queued[j] & (s->lattice.sites.w[j] > 0);
      s->next[listed] = j;
      listed += wanted;
      s->queued[j] |= wanted;
    }
  }
  return listed;
}

static inline int queue_if_on_border(const settler *s, int i, int links, int count) {
  int32_t room[PC_GRID_LINKS];
  const int32_t *neighbours = pc_neighbours(&s->lattice, i, room);
  bool differs = false;
  for (int k = 0; k < links; k++)
    differs |= (s->labels[neighbours[k]] != s->labels[i]) & (s->labels[neighbours[k]] != 0);
  s->queue[count] = i;
  return count + (differs & (s->lattice.sites.w[i] > 0));
}

// The same for a stretch of sites that all have four neighbours.
static inline int queue_inner(const settler *s, int begin, int end, int count) {
  const int steps[PC_GRID_LINKS] = {-1, 1, -s->lattice.width, s->lattice.width};
  for (int i = begin; i < end; i += PC_LANES) {
    pc_ints here = pc_loadi(s->labels + i);
    pc_mask differs = pc_differ(here, here);
    for (int k = 0; k < PC_GRID_LINKS; k++) {
      pc_ints there = pc_loadi(s->labels + i + steps[k]);
      differs |= pc_differ(there, here) & pc_differ(there, pc_splati(0));
    }
    unsigned wanted =
        pc_bits(differs & pc_positive(pc_loadf(s->lattice.sites.w + i))) & pc_first_bits(end - i);
    count = (int)(pc_append(s->queue + count, i + pc_lane_numbers(), wanted) - s->queue);
  }
  return count;
}

// Queues the sites that have another region beside them, and returns how many.
static inline int queue_borders(const settler *s, int links) {
  int count = 0, width = s->lattice.width;
  for (int i = 0; i < s->lattice.count; i++) {
    count = queue_if_on_border(s, i, links, count);
    if (width < 3 || i < width || i + width >= s->lattice.count || i % width) continue;
    count = queue_inner(s, i + 1, i + width - 1, count);
    i += width - 2;
  }
  return count;
}

static inline void settle(pc_context *ctx, settler s, int links) {
  long visits = (long)VISITS * s.lattice.count;
  for (int count = queue_borders(&s, links); count && visits > 0 && pc_proceed(ctx);) {
    visits -= count;
    count = visit_sites(&s, count, links);
    int32_t *done = s.queue;
    s.queue = s.next;
    s.next = done;
  }
}

__attribute__((flatten)) static void settle_any(pc_context *ctx, const settler *s) {
  if (!s->lattice.links) {
    settle(ctx, *s, PC_GRID_LINKS);
    return;
  }
  // Links run one way, so a change does not reach every site that it concerns. Another pass does.
  for (int pass = 0; pass < 2; pass++) settle(ctx, *s, PC_LINKS);
}

// Each site keeps its label if that plane explains it.
static void keep_explained(const settler *s, const pc_run_lists *members, int top) {
  memset(s->labels, 0, s->lattice.count * sizeof *s->labels);
  for (int label = 1; label <= top; label++) {
    pc_planef plane = s->candidates[label].plane;
    for (int r = isnan(plane.x) ? -1 : members->first[label]; r >= 0; r = members->runs[r].next)
      for (int at = members->runs[r].begin, end = members->runs[r].end; at < end; at += PC_LANES) {
        pc_site_lanes sites = pc_load_sites(s->lattice.sites, at);
        pc_floats error = pc_residuals(plane, sites);
        pc_mask kept = pc_less(error * error, pc_splat(PC_MAX_SITE_ERROR)) & pc_positive(sites.w) &
                       pc_first_lanes(end - at);
        pc_storei(s->labels + at, pc_selecti(kept, pc_splati(label), pc_loadi(s->labels + at)));
      }
  }
}

bool pc_refine(pc_context *ctx, const pc_lattice *lattice, const pc_graph *graph, pc_labels *out) {
  size_t count = lattice->count;
  pc_run_lists members;
  if (!pc_list_runs_by_label(ctx, graph->regions->labels, &members)) return false;
  const settler s = {*lattice,
                     make_candidates(ctx, lattice, graph, members),
                     out->data,
                     PC_SCRATCH(ctx, int32_t, count + PC_LANES),
                     PC_SCRATCH(ctx, int32_t, count + PC_LANES),
                     PC_ZEROED(ctx, bool, count)};
  if (ctx->failed) return false;
  out->top = graph->node_count;
  keep_explained(&s, &members, out->top);
  settle_any(ctx, &s);
  return pc_grow_planes(ctx, lattice, &(pc_growth){.min_size = PC_MIN_REGION, .max_size = INT32_MAX}, out);
}
