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
  int32_t *queued;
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

// Clears the sites that their own plane does not explain.
static inline void drop_outliers(const settler *s) {
  const pc_sites sites = s->sites;
  int32_t *labels = s->labels;
  for (int32_t label = 1; label <= s->regions->top; label++)
    for (int r = s->regions->of[label].first_run; r >= 0; r = s->regions->runs[r].next) {
      pc_run run = s->regions->runs[r];
      pc_planef plane = s->planes[label];
      PC_SIMD for (int i = run.begin; i < run.end; i++)
        labels[i] = (fabsf(pc_residual(plane, sites, i)) < MAX_SIGMAS) & (sites.w[i] > 0) ? label : 0;
    }
}

static inline int32_t offers(int32_t neighbour, int32_t own) { return (neighbour != own) & (neighbour != 0); }

// Marks the valid sites that have another label beside them.
static inline void mark_grid_borders(const settler *s) {
  int width = s->width;
  for (int first = 0; first < s->count; first += width) {
    const int32_t *here = s->labels + first, *above = first ? here - width : here, *below = first + width < s->count ? here + width : here;
    const float *w = s->sites.w + first;
    int32_t *queued = s->queued + first;
    PC_SIMD for (int i = 0; i < width; i++) queued[i] = offers(above[i], here[i]) | offers(below[i], here[i]);
    PC_SIMD for (int i = 1; i < width; i++) queued[i] |= offers(here[i - 1], here[i]);
    PC_SIMD for (int i = 0; i < width - 1; i++) queued[i] |= offers(here[i + 1], here[i]);
    PC_SIMD for (int i = 0; i < width; i++) queued[i] &= w[i] > 0;
  }
}

static inline void mark_linked_borders(const settler *s) {
  for (int i = 0; i < s->count; i++) {
    int32_t found = 0;
    for (int k = 0; k < PC_LINKS; k++) found |= offers(s->labels[s->links[(size_t)i * PC_LINKS + k]], s->labels[i]);
    s->queued[i] = found;
  }
}

static inline void visit_borders(const settler *s, int degree) {
  int head = 0, tail = 0, ring = s->count + 1;
  for (int i = 0; i < s->count; i++) s->queue[tail] = i, tail += s->queued[i];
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
static void settle(settler *job, pc_span unused) {
  (void)unused;
  const settler s = *job;
  drop_outliers(&s);
  if (!s.links) mark_grid_borders(&s), visit_borders(&s, GRID_LINKS);
  for (int round = 0; s.links && round < 2; round++) mark_linked_borders(&s), visit_borders(&s, PC_LINKS);
}
PC_KERNEL(settle);

bool pc_settle(pc_context *ctx, const pc_regions *regions, const pc_borders *borders, const int *links, int32_t *labels) {
  const bool *redundant = pc_find_redundant(ctx, regions, borders);
  int count = regions->site_count;
  settler s = {regions, regions->sites, PC_SCRATCH(ctx, pc_planef, regions->top + 1), PC_SCRATCH(ctx, float, regions->top + 1), links,
               regions->labels->width, count, labels, PC_SCRATCH(ctx, int, count + 1), PC_SCRATCH(ctx, int32_t, count)};
  if (ctx->failed) return false;
  for (int label = 1; label <= regions->top; label++) {
    float spread = pc_region_spread(&regions->of[label]);
    s.planes[label] = pc_region_plane(&regions->of[label], redundant[label] ? NAN : 1 / spread);
    s.prices[label] = 2 * logf(spread);
  }
  if (count) pc_serial(&settle_kernel, &s, count);
  return true;
}
