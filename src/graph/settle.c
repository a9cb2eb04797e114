// Moves the borders of regions to where their planes say they are.
//
// Redundant regions dissolve first. Then each site on a border takes the neighbouring label that
// costs least: its squared error on that plane, plus a price for each neighbour that disagrees
// (iterated conditional modes, Besag 1986). A site that no plane explains has no label.
#include "graph/graph.h"

static const float MAX_SIGMAS = 3;      // a site joins no plane that it is farther from
static const float DISAGREEMENT = 1.0F; // variances for each of a pixel's four neighbours
static const float LINK_DISAGREEMENT = 0.5F; // and for each of a point's links

enum { VISITS = 16, GRID_LINKS = 4 }; // visits to a site, on average, at most

typedef struct {
  const pc_regions *regions;
  pc_sites sites;
  pc_planef *planes; // by label, over the region's spread
  float *prices;     // by label: what its spread costs
  const int *links;  // or NULL on a grid
  int width, count;
  int32_t *labels;
  int *queue; // a ring
  bool *queued;
  float *costs; // of each site's first label
} settler;

// A site stands in for a neighbour that it lacks.
static inline void list_neighbours(const settler *s, int i, int degree, int *near) {
  if (degree == PC_LINKS) {
    memcpy(near, s->links + (size_t)i * PC_LINKS, PC_LINKS * sizeof *near);
    return;
  }
  int width = s->width, column = i % width;
  near[0] = i - (column > 0), near[1] = i + (column + 1 < width);
  near[2] = i >= width ? i - width : i, near[3] = i + width < s->count ? i + width : i;
}

static inline int32_t best_label(const settler *s, int i, int degree, const int32_t *near) {
  int32_t own = s->labels[i], best = 0;
  float least = INFINITY;
  for (int k = -1; k < degree; k++) {
    int32_t label = k < 0 ? own : near[k];
    if (!label || label == best || (k >= 0 && label == own)) continue;
    int agreeing = 0;
    for (int other = 0; other < degree; other++) agreeing += near[other] == label;
    float error = pc_squaref(pc_residual(s->planes[label], s->sites, i));
    float cost = error + s->prices[label] - (degree == PC_LINKS ? LINK_DISAGREEMENT : DISAGREEMENT) * (float)agreeing;
    if (error < MAX_SIGMAS * MAX_SIGMAS && cost < least) least = cost, best = label;
  }
  return best;
}

// Clears the sites that their own plane does not explain, and notes what the others cost.
static void drop_outliers(const settler *s) {
  memset(s->costs, 0, s->count * sizeof *s->costs);
  for (int32_t label = 1; label <= s->regions->top; label++)
    for (int r = s->regions->first_run[label]; r >= 0; r = s->regions->runs[r].next)
      for (int at = s->regions->runs[r].begin, end = s->regions->runs[r].end; at < end; at += PC_LANES) {
        pc_site_lanes sites = pc_load_sites(s->sites, at);
        pc_floats residuals = pc_residuals(s->planes[label], sites), errors = residuals * residuals;
        pc_mask kept = pc_less(errors, pc_splat(MAX_SIGMAS * MAX_SIGMAS)) & pc_positive(sites.w);
        pc_store_chosen(s->labels + at, pc_splat(0), ~pc_bits(kept) & pc_first_bits(end - at));
        pc_store_first(s->costs + at, errors + s->prices[label], end - at);
      }
}

// Queues the valid sites that a neighbour's label could win. Most on a border fit too well for that.
static int queue_grid_borders(const settler *s) {
  const pc_ints zero = {0};
  int width = s->width, tail = 0;
  for (int first = 0; first < s->count; first += width)
    for (int column = 0; column < width; column += PC_LANES) {
      int at = first + column;
      pc_ints here = pc_loadi(s->labels + at), columns = column + pc_lane_numbers();
      const pc_ints near[GRID_LINKS] = {
          pc_onlyi(pc_differ(columns, zero), at ? pc_loadi(s->labels + at - 1) : here + 1),
          pc_onlyi(pc_lessi(columns, pc_splati(width - 1)), pc_loadi(s->labels + at + 1)),
          first ? pc_loadi(s->labels + at - width) : zero, first + width < s->count ? pc_loadi(s->labels + at + width) : zero};
      pc_floats own = {0}, others = {0};
      for (int k = 0; k < GRID_LINKS; k++) {
        own = pc_add_where(pc_same(near[k], here), own, pc_splat(DISAGREEMENT));
        others = pc_add_where(pc_differ(near[k], here) & pc_differ(near[k], zero), others, pc_splat(DISAGREEMENT));
      }
      pc_mask open = pc_positive(others) & pc_positive(pc_loadf(s->sites.w + at)) & (pc_same(here, zero) | pc_less(own - others, pc_loadf(s->costs + at)));
      for (unsigned bits = pc_bits(open) & pc_first_bits(width - column); bits;) s->queued[s->queue[tail++] = at + pc_take_bit(&bits)] = true;
    }
  return tail;
}

static int queue_linked_borders(const settler *s) {
  int tail = 0;
  for (int i = 0; i < s->count; i++) {
    bool offered = false;
    for (int k = 0; k < PC_LINKS; k++) {
      int32_t label = s->labels[s->links[(size_t)i * PC_LINKS + k]];
      offered |= (label != s->labels[i]) & (label != 0);
    }
    s->queue[tail] = i, tail += s->queued[i] = offered;
  }
  return tail;
}

static inline void visit_queue(const settler *s, int tail, int degree) {
  int head = 0, ring = s->count + 1;
  for (long visits = (long)VISITS * s->count; head != tail && visits > 0; visits--) {
    int i = s->queue[head], places[PC_LINKS];
    int32_t near[PC_LINKS];
    head = head + 1 == ring ? 0 : head + 1;
    list_neighbours(s, i, degree, places);
    for (int k = 0; k < degree; k++) near[k] = places[k] == i ? 0 : s->labels[places[k]];
    int32_t label = best_label(s, i, degree, near);
    for (int k = 0; label != s->labels[i] && k < degree; k++) {
      if (near[k] == label || s->queued[places[k]] || !(s->sites.w[places[k]] > 0)) continue;
      s->queued[s->queue[tail] = places[k]] = true;
      tail = tail + 1 == ring ? 0 : tail + 1;
    }
    s->labels[i] = label, s->queued[i] = false;
  }
}

// Links run one way, so a change does not reach every site that it concerns. A second round does.
__attribute__((flatten)) static void settle(const settler s) {
  drop_outliers(&s);
  if (!s.links) visit_queue(&s, queue_grid_borders(&s), GRID_LINKS);
  for (int round = 0; s.links && round < 2; round++) visit_queue(&s, queue_linked_borders(&s), PC_LINKS);
}

bool pc_settle(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, const int *links, int32_t *labels) {
  const bool *redundant = pc_find_redundant(ctx, regions, borders);
  int count = regions->site_count;
  settler s = {regions, regions->sites, PC_SCRATCH(ctx, pc_planef, regions->top + 1), PC_SCRATCH(ctx, float, regions->top + 1), links,
               regions->labels->width, count, labels, PC_SCRATCH(ctx, int, count + 1), PC_ZEROED(ctx, bool, count), PC_SCRATCH(ctx, float, count)};
  if (ctx->failed) return false;
  for (int label = 1; label <= regions->top; label++) {
    float spread = pc_region_spread(&regions->of[label]);
    s.planes[label] = pc_region_plane(&regions->of[label], redundant[label] ? NAN : 1 / spread);
    s.prices[label] = 2 * logf(spread);
  }
  if (count) settle(s);
  return true;
}
