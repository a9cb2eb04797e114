// Moves the borders of regions to where their planes say they are, on the labels' own grid.
//
// Redundant regions dissolve first. Then each site on a border takes the neighbouring label that
// costs least: its squared error on that plane, plus a price for each neighbour that disagrees
// (iterated conditional modes, Besag 1986). A site that no plane explains has no label.
#include "range/range.h"

static const float MAX_SIGMAS = 3;    // a site joins no plane that it is farther from
static const float DISAGREEMENT = 1.0F; // variances for each neighbour with another label
static const double MAX_SPREAD = 2.5; // how much a rough region may widen the noise

enum { VISITS = 16 }; // to a site, on average, at most

typedef struct {
  pc_sites sites;
  pc_planef *planes; // by label, over the region's spread
  float *prices;     // by label: what its spread costs
  int width, count;
  int32_t *labels;
  int *queue; // a ring
  int32_t *queued;
} refiner;

static inline int32_t best_label(const refiner *r, int i, const int32_t near[4]) {
  int32_t own = r->labels[i], best = 0;
  float least = INFINITY;
  for (int k = -1; k < 4; k++) {
    int32_t label = k < 0 ? own : near[k];
    if (!label || label == best || (k >= 0 && label == own)) continue;
    float error = pc_squaref(pc_residual(r->planes[label], r->sites, i));
    int agreeing = (near[0] == label) + (near[1] == label) + (near[2] == label) + (near[3] == label);
    float cost = error + r->prices[label] - DISAGREEMENT * (float)agreeing;
    if (error < MAX_SIGMAS * MAX_SIGMAS && cost < least) least = cost, best = label;
  }
  return best;
}

// Clears the sites that their own plane does not explain.
static inline void drop_outliers(refiner *r) {
  for (int begin = 0, end; begin < r->count; begin = end) {
    end = pc_run_end(r->labels, begin, r->count);
    int32_t label = r->labels[begin], *labels = r->labels;
    pc_planef plane = r->planes[label];
    pc_sites sites = r->sites;
    PC_SIMD for (int i = begin; i < end; i++)
      labels[i] = (fabsf(pc_residual(plane, sites, i)) < MAX_SIGMAS) & (sites.w[i] > 0) ? label : 0;
  }
}

// Queues the valid sites that have another label beside them, and returns how many.
static inline int queue_borders(refiner *r) {
  int width = r->width, count = 0;
  for (int first = 0; first < r->count; first += width) {
    const int32_t *here = r->labels + first, *above = first ? here - width : here;
    const int32_t *below = first + width < r->count ? here + width : here;
    const float *w = r->sites.w + first;
    int32_t *queued = r->queued + first;
    PC_SIMD for (int i = 0; i < width; i++)
      queued[i] = ((above[i] != here[i]) & (above[i] != 0)) | ((below[i] != here[i]) & (below[i] != 0));
    PC_SIMD for (int i = 1; i < width; i++) queued[i] |= (here[i - 1] != here[i]) & (here[i - 1] != 0);
    PC_SIMD for (int i = 0; i < width - 1; i++) queued[i] |= (here[i + 1] != here[i]) & (here[i + 1] != 0);
    PC_SIMD for (int i = 0; i < width; i++) queued[i] &= w[i] > 0;
  }
  for (int i = 0; i < r->count; i++) r->queue[count] = i, count += r->queued[i];
  return count;
}

static void settle(refiner *r, pc_span all) {
  drop_outliers(r);
  int head = 0, tail = queue_borders(r), width = r->width, ring = all.end + 1;
  for (long visits = (long)VISITS * r->count; head != tail && visits > 0; visits--) {
    int i = r->queue[head], column = i % width;
    head = head + 1 == ring ? 0 : head + 1;
    r->queued[i] = false;
    const int places[4] = {column ? i - 1 : -1, column + 1 < width ? i + 1 : -1, i - width, i + width < r->count ? i + width : -1};
    int32_t near[4];
    for (int k = 0; k < 4; k++) near[k] = places[k] < 0 ? 0 : r->labels[places[k]];
    int32_t label = best_label(r, i, near);
    if (label == r->labels[i]) continue;
    r->labels[i] = label;
    for (int k = 0; k < 4; k++) {
      if (places[k] < 0 || near[k] == label || r->queued[places[k]] || !(r->sites.w[places[k]] > 0)) continue;
      r->queued[places[k]] = true;
      r->queue[tail] = places[k];
      tail = tail + 1 == ring ? 0 : tail + 1;
    }
  }
}
PC_KERNEL(settle);

pc_labels *pc_refine(pc_context *ctx, const pc_image *image, const pc_labels *labels) {
  pc_regions regions;
  pc_borders borders;
  if (!pc_image_regions(ctx, image, labels, &regions) || !pc_grid_borders(ctx, labels, regions.sites, &borders)) return NULL;
  const bool *redundant = pc_find_redundant(ctx, &regions, &borders);
  pc_labels *out = pc_labels_copy(ctx, labels);
  refiner r = {.sites = regions.sites, .width = labels->width, .count = labels->count};
  r.planes = PC_SCRATCH(ctx, pc_planef, labels->top + 1), r.prices = PC_SCRATCH(ctx, float, labels->top + 1);
  r.queue = PC_SCRATCH(ctx, int, labels->count + 1), r.queued = PC_SCRATCH(ctx, int32_t, labels->count);
  if (ctx->failed) return NULL;
  r.labels = out->data;
  for (int label = 0; label <= labels->top; label++) {
    double spread = pc_min(pc_max(pc_region_rms(&regions.of[label]), 1), MAX_SPREAD);
    r.planes[label] = pc_narrow(&regions.of[label].fit.plane, redundant[label] ? NAN : 1 / spread);
    r.prices[label] = 2 * logf((float)spread);
  }
  pc_serial(&settle_kernel, &r, labels->count);
  return out;
}
