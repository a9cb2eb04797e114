// Finds regions that their larger neighbours' planes explain as well as their own: the strips
// that form along a crease, and patches that noise has tilted.
#include "graph/graph.h"

#include "base/order.h"

enum { SAMPLE = 64 };                  // sites tested in a region
static const double EXTRA_ERROR = 1.3; // variances a site that the neighbours may add
static const double CHANCE_ERROR = 50; // variances in all that a plane of its own gains by chance
static const double MAX_ERROR = 25;    // variances; one stray site counts no more

// The neighbours of label l are entries first[l] to first[l + 1] - 1.
typedef struct {
  int *first, *label;
} neighbours;

static neighbours list_neighbours(pc_context *ctx, int top, const pc_borders *borders) {
  neighbours near = {PC_ZEROED(ctx, int, top + 2), PC_SCRATCH(ctx, int, 2 * borders->count)};
  if (ctx->failed) return near;
  for (size_t i = 0; i < borders->count; i++) near.first[borders->list[i].a]++, near.first[borders->list[i].b]++;
  for (int label = 0; label <= top; label++) near.first[label + 1] += near.first[label];
  for (size_t i = 0; i < borders->count; i++) {
    pc_border border = borders->list[i];
    near.label[--near.first[border.a]] = border.b;
    near.label[--near.first[border.b]] = border.a;
  }
  return near;
}

static bool is_explained(const pc_regions *regions, neighbours near, const bool *redundant, int label) {
  const pc_region *region = &regions->of[label];
  int members[SAMPLE], count = pc_sample_region(regions, label, SAMPLE, members);
  float x[SAMPLE], y[SAMPLE], z[SAMPLE], w[SAMPLE], best[SAMPLE];
  pc_sites sample = {x, y, z, w}, all = regions->sites;
  for (int k = 0; k < count; k++) {
    x[k] = all.x[members[k]], y[k] = all.y[members[k]], z[k] = all.z[members[k]], w[k] = all.w[members[k]];
    best[k] = (float)MAX_ERROR;
  }
  for (int at = near.first[label]; at < near.first[label + 1]; at++) {
    const pc_region *other = &regions->of[near.label[at]];
    if (redundant[near.label[at]] || !isfinite(other->fit.error)) continue;
    pc_planef plane = pc_narrow(&other->fit.plane, 1);
    for (int k = 0; k < count; k++) best[k] = pc_minf(best[k], pc_squaref(pc_residual(plane, sample, k)));
  }
  pc_planef own = pc_narrow(&region->fit.plane, 1);
  double extra = 0;
  for (int k = 0; k < count; k++) extra += best[k] - pc_min(pc_squaref(pc_residual(own, sample, k)), MAX_ERROR);
  return extra < count * (EXTRA_ERROR + CHANCE_ERROR / region->moments.count);
}

// Small regions go first, and one that has gone explains no other.
bool *pc_find_redundant(pc_context *ctx, const pc_regions *regions, const pc_borders *borders) {
  bool *redundant = PC_ZEROED(ctx, bool, regions->top + 1);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, regions->top);
  neighbours near = list_neighbours(ctx, regions->top, borders);
  if (ctx->failed) return NULL;
  for (int i = 0; i < regions->top; i++) order[i] = (pc_ranked){regions->of[i + 1].moments.count, i + 1};
  pc_sort_ranked(order, regions->top);
  for (int i = 0; i < regions->top; i++) {
    int label = order[i].item;
    redundant[label] = !isfinite(regions->of[label].fit.error) || is_explained(regions, near, redundant, label);
  }
  return redundant;
}
