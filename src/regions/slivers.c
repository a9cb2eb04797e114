#include "regions/slivers.h"

static const double VEIL_ANGLE = 84;  // degrees between a veil's normal and the ray
static const double VEIL_INNER = 0.4; // the share of a veil's sites that are off its rim, at most

static const double SPECKLE_SITES = 200; // at most
static const double SPECKLE_RIM = 1.37;  // over the rim of its bounding box, at least

static const double STRIP_WIDTH = 6;   // sites, at most
static const double STRIP_RATIO = 1.5; // how much larger the regions beside it are, at least
static const double CORNER_ANGLE = 50; // degrees between those two, at least
static const double MAX_DETOUR = 1.2;  // the turn from one to the other by way of the strip, over that angle

bool pc_is_veil(const pc_regions *regions, int label, const pc_region_sample *sample) {
  const pc_region *region = &regions->of[label];
  if (pc_facing(&region->moments, &region->fit.plane, regions->frame.model) > cos(pc_radians(VEIL_ANGLE)))
    return false;
  int inner = 0, width = regions->labels->width;
  for (int k = 0; k < sample->count; k++) {
    int i = sample->site[k];
    const int32_t *at = regions->labels->data + i;
    inner += i >= width && i + width < regions->site_count && at[-1] == *at && at[1] == *at &&
             at[-width] == *at && at[width] == *at;
  }
  return inner < VEIL_INNER * sample->count;
}

// Half of the rim is the left end of each run and the top of each column.
bool pc_is_speckle(const pc_regions *regions, int label) {
  int width = regions->labels->width, rim = 0, left = width, right = 0, top = regions->site_count, bottom = 0;
  if (!width || regions->of[label].moments.count > SPECKLE_SITES) return false;
  for (int r = regions->first_run[label]; r >= 0; r = regions->runs[r].next, rim++)
    for (int i = regions->runs[r].begin; i < regions->runs[r].end; i++) {
      rim += i < width || regions->labels->data[i - width] != label;
      left = pc_mini(left, i % width), right = pc_maxi(right, i % width + 1);
      top = pc_mini(top, i / width), bottom = pc_maxi(bottom, i / width + 1);
    }
  return rim > SPECKLE_RIM * (right - left + bottom - top);
}

// A region's two longest borders.
typedef struct {
  int length[2], label[2];
} flanks;

static void note_flank(flanks *f, int label, int length) {
  int shorter = f->length[0] > f->length[1];
  if (length > f->length[shorter]) f->length[shorter] = length, f->label[shorter] = label;
}

static double degrees_between(const pc_region *a, const pc_region *b, pc_noise_model model) {
  return pc_degrees(acos(pc_plane_cosine(&a->fit.plane, &b->fit.plane, model)));
}

static bool cuts_corner(const pc_regions *regions, const pc_region *strip, flanks f) {
  const pc_region *a = &regions->of[f.label[0]], *b = &regions->of[f.label[1]];
  if (strip->moments.count > STRIP_WIDTH * pc_mini(f.length[0], f.length[1]) ||
      STRIP_RATIO * strip->moments.count > pc_min(a->moments.count, b->moments.count))
    return false;
  pc_noise_model model = regions->frame.model;
  double corner = degrees_between(a, b, model);
  return corner > CORNER_ANGLE &&
         degrees_between(a, strip, model) + degrees_between(strip, b, model) < MAX_DETOUR * corner;
}

bool *pc_find_corner_strips(pc_context *ctx, const pc_regions *regions, const pc_borders *borders) {
  bool *strips = PC_ZEROED(ctx, bool, regions->top + 1);
  flanks *all = PC_ZEROED(ctx, flanks, regions->top + 1);
  if (ctx->failed) return NULL;
  for (const pc_border *border = borders->list; border < borders->list + borders->count; border++)
    note_flank(&all[border->a], border->b, border->length),
        note_flank(&all[border->b], border->a, border->length);
  for (int label = 1; label <= regions->top; label++)
    strips[label] = cuts_corner(regions, &regions->of[label], all[label]);
  return strips;
}
