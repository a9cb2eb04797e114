// Refines labels on their own grid: settles their borders (see graph/settle.h), then looks again at
// what is left. Sweeps run down and up by turns, and visit only where something may still change.
#include "graph/settle.h"
#include "range/range.h"

static const float DISAGREEMENT = 2; // variances for each of a pixel's four neighbours
enum { MAX_SWEEPS = 200 };

// The labels have a margin of zeros. A row is read whole before it is written.
typedef struct {
  pc_sites sites;
  const pc_offer *offers;
  int width, height, blocks; // vectors in a row
  ptrdiff_t pitch;
  int32_t *labels;
  uint8_t *stale; // by row and block, also with a margin
  pc_ints *fresh; // one row's new labels
  int *changed;   // and their blocks
} settler;

static inline pc_ints best_labels(const settler *s, const int32_t *at, pc_site_lanes sites, pc_mask valid) {
  const int32_t *const places[5] = {at, at - 1, at + 1, at - s->pitch, at + s->pitch};
  pc_ints near[5], best = {0};
  pc_floats least = pc_splat(INFINITY);
  unsigned unheard[5];
  for (int k = 0; k < 5; k++)
    near[k] = pc_loadi(places[k]), unheard[k] = pc_bits(valid & pc_differ(near[k], best));
#pragma GCC unroll 5
  for (int source = 0; source < 5; source++)
    while (unheard[source]) {
      int32_t label = places[source][__builtin_ctz(unheard[source])];
      pc_floats residuals = pc_residuals(s->offers[label].plane, sites), errors = residuals * residuals,
                agreed = {0};
      pc_mask own = pc_same(near[0], pc_splati(label));
      unheard[0] &= ~pc_bits(own);
      for (int k = 1; k < 5; k++) {
        pc_mask same = pc_same(near[k], pc_splati(label));
        agreed = pc_add_where(same, agreed, pc_splat(DISAGREEMENT)), unheard[k] &= ~pc_bits(same);
      }
      pc_floats costs = errors + s->offers[label].price - agreed;
      pc_mask better = (own | pc_positive(agreed)) & valid & pc_less(errors, pc_splat(PC_MAX_SETTLED_ERROR)) &
                       pc_less(costs, least);
      least = pc_select(better, costs, least), best = pc_selecti(better, pc_splati(label), best);
    }
  return best;
}

// Neighbours could trade labels for ever, so odd and even columns take turns at that.
static inline bool settle_row(const settler *s, int row, int parity) {
  int32_t *labels = s->labels + row * s->pitch;
  ptrdiff_t stride = s->blocks + 1;
  uint8_t *stale = s->stale + row * stride;
  const pc_ints zero = {0};
  const pc_mask turn = pc_same(pc_lane_numbers() & 1, pc_splati(parity));
  int count = 0;
  for (int block = 0; block < s->blocks; block++)
    s->changed[count] = block, count += stale[block], stale[block] = false;
  unsigned any = 0;
  for (int k = 0; k < count; k++) {
    int block = s->changed[k], column = block * PC_LANES;
    pc_site_lanes sites = pc_load_sites(s->sites, (size_t)row * s->width + column);
    pc_ints old = pc_loadi(labels + column),
            best = best_labels(s, labels + column, sites,
                               pc_first_lanes(s->width - column) & pc_positive(sites.w));
    s->fresh[k] = pc_selecti(turn | pc_same(old, zero) | pc_same(best, zero), best, old);
    unsigned wanted = pc_bits(pc_differ(best, old)), moved = pc_bits(pc_differ(s->fresh[k], old));
    stale[block] |= wanted != 0, stale[block - 1] |= moved & 1, stale[block + 1] |= moved >> (PC_LANES - 1);
    stale[block - stride] |= moved != 0, stale[block + stride] |= moved != 0, any |= wanted;
  }
  for (int k = 0; k < count; k++) pc_storei(labels + (size_t)s->changed[k] * PC_LANES, s->fresh[k]);
  return any;
}

__attribute__((flatten)) static void settle(pc_context *ctx, const settler s) {
  bool moving = true;
  for (int sweep = 0; moving && sweep < MAX_SWEEPS && pc_proceed(ctx); sweep++) {
    moving = false;
    for (int k = 0; k < s.height; k++) moving |= settle_row(&s, sweep % 2 ? s.height - 1 - k : k, sweep % 2);
  }
}

static bool settle_grid(pc_context *ctx, pc_sites sites, const pc_offer *offers, const pc_labels *labels,
                        pc_labels *out) {
  int blocks = pc_ceil_div(labels->width, PC_LANES);
  size_t width = labels->width, rows = (size_t)labels->height + 2, pitch = ((size_t)blocks + 1) * PC_LANES;
  int32_t *padded = PC_ZEROED(ctx, int32_t, rows * pitch);
  uint8_t *stale = PC_SCRATCH(ctx, uint8_t, rows * (blocks + 1));
  pc_ints *fresh = PC_SCRATCH(ctx, pc_ints, blocks);
  int *changed = PC_SCRATCH(ctx, int, blocks);
  if (ctx->failed) return false;
  memset(stale, true, rows * (blocks + 1));
  for (size_t row = 0; row < rows - 2; row++)
    memcpy(padded + (row + 1) * pitch, labels->data + row * width, width * sizeof *padded);
  settle(ctx, (settler){sites, offers, labels->width, labels->height, blocks, (ptrdiff_t)pitch,
                        padded + pitch, stale + blocks + 1, fresh, changed});
  for (size_t row = 0; row < rows - 2; row++)
    memcpy(out->data + row * width, padded + (row + 1) * pitch, width * sizeof *padded);
  return !ctx->failed;
}

pc_labels *pc_refine(pc_context *ctx, const pc_image *image, const pc_labels *labels) {
  pc_regions regions;
  pc_borders borders;
  pc_labels *out = pc_labels_on(ctx, image);
  if (!out || !pc_image_regions(ctx, image, labels, &regions, &borders)) return NULL;
  out->top = labels->top;
  return settle_grid(ctx, regions.sites, pc_make_offers(ctx, &regions, &borders), labels, out) &&
                 pc_seed_leftovers(ctx, regions.sites, pc_pixel_angle(image) / pc_maxi(image->step, 1), out)
             ? out
             : NULL;
}
