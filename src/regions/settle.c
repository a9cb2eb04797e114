// Finds regions that their larger neighbours' planes explain as well as their own: the strips
// that form along a crease, and patches that noise has tilted.
#include "regions/settle.h"

#include "base/order.h"

enum { SAMPLE = 64 };                  // sites tested in a region
static const double EXTRA_ERROR = 1.2; // variances a site that the neighbours may add
static const double CHANCE_ERROR = 66; // variances in all that a plane of its own gains by chance
static const double MAX_DEPTH = 4;     // sites for each on its borders; a bulkier region is not tested
static const float MAX_ERROR = 25;     // variances; one stray site counts no more
static const float MAX_SPREAD = 2.3F;  // how much a rough region may widen its sites' noise

// The neighbours of label l are entries first[l] to first[l + 1] - 1.
typedef struct {
  int *first, *label;
  int *rim; // by label: the length of its borders
} neighbours;

static neighbours list_neighbours(pc_context *ctx, int top, const pc_borders *borders) {
  neighbours near = {PC_ZEROED(ctx, int, top + 2), PC_SCRATCH(ctx, int, 2 * borders->count),
                     PC_ZEROED(ctx, int, top + 1)};
  if (ctx->failed) return near;
  for (size_t i = 0; i < borders->count; i++)
    near.first[borders->list[i].a]++, near.first[borders->list[i].b]++;
  for (int label = 0; label <= top; label++) near.first[label + 1] += near.first[label];
  for (size_t i = 0; i < borders->count; i++) {
    pc_border border = borders->list[i];
    near.label[--near.first[border.a]] = border.b;
    near.label[--near.first[border.b]] = border.a;
    near.rim[border.a] += border.length, near.rim[border.b] += border.length;
  }
  return near;
}

static bool is_explained(const pc_regions *regions, neighbours near, const bool *redundant, int label) {
  const pc_region *region = &regions->of[label];
  pc_region_sample sample;
  pc_sample_region(regions, label, SAMPLE, &sample);
  pc_floats extra = {0};
  for (int i = 0; i < sample.count; i += PC_LANES) {
    pc_site_lanes sites = pc_sample_lanes(&sample, i);
    pc_floats best = pc_splat(MAX_ERROR), own = pc_residuals(pc_region_plane(region, 1), sites);
    for (int at = near.first[label]; at < near.first[label + 1]; at++) {
      pc_floats other = pc_residuals(
          pc_region_plane(&regions->of[near.label[at]], redundant[near.label[at]] ? NAN : 1), sites);
      best = pc_lower(other * other, best);
    }
    extra = pc_add_where(pc_positive(sites.w), extra, best - pc_lower(own * own, pc_splat(MAX_ERROR)));
  }
  return pc_sum(extra) < sample.count * (EXTRA_ERROR + CHANCE_ERROR / region->moments.count);
}

// Small regions go first, and one that has gone explains no other.
static bool *find_redundant(pc_context *ctx, const pc_regions *regions, const pc_borders *borders) {
  bool *redundant = PC_ZEROED(ctx, bool, regions->top + 1);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, regions->top);
  neighbours near = list_neighbours(ctx, regions->top, borders);
  if (ctx->failed) return NULL;
  for (int label = 1; label <= regions->top; label++) // of equal ones, the worse fit
    order[label - 1] =
        (pc_ranked){regions->of[label].moments.count + 1 / (2 + regions->of[label].fit.error), label};
  pc_sort_ranked(order, regions->top);
  for (int i = 0; i < regions->top; i++) {
    int label = order[i].item;
    redundant[label] = !isfinite(regions->of[label].fit.error) ||
                       (regions->of[label].moments.count < MAX_DEPTH * near.rim[label] &&
                        is_explained(regions, near, redundant, label));
  }
  return redundant;
}

pc_offer *pc_make_offers(pc_context *ctx, const pc_regions *regions, const pc_borders *borders) {
  const bool *redundant = find_redundant(ctx, regions, borders);
  pc_offer *offers = PC_SCRATCH(ctx, pc_offer, regions->top + 1);
  for (int label = 0; offers && label <= regions->top; label++) {
    float spread = pc_minf(pc_region_spread(&regions->of[label]), MAX_SPREAD);
    offers[label] = (pc_offer){pc_region_plane(&regions->of[label], redundant[label] ? NAN : 1 / spread),
                               2 * logf(spread)};
  }
  return offers;
}
