// Refines labels on their own grid: settles their borders (see graph/settle.h), then looks again at
// what is left. Sweeps run down and up by turns, and visit only where something may still change.
#include "range/range.h"
#include "regions/settle.h"

#include <float.h>

static const float DISAGREEMENT = 2.1F; // variances for each of a pixel's four neighbours
enum { MAX_SWEEPS = 200, BAND_SITES = 3200 };

// The labels have a margin of zeros. A row is read whole before it is written.
typedef struct {
  pc_context *ctx;
  pc_sites sites;
  const pc_offer *offers;
  int width, height, blocks; // vectors in a row
  ptrdiff_t pitch;
  int32_t *labels;
  uint8_t *stale; // by row and block, also with a margin
  int32_t *work;  // for each worker: a row of wishes, of gains and of stale blocks
} settler;

enum { WORK_ROWS = 3 };

// The label that each site would take, and how much that would save.
typedef struct {
  pc_ints label;
  pc_floats gain;
} wish;

static inline wish best_labels(const settler *s, const int32_t *at, pc_site_lanes sites, pc_mask valid) {
  const int32_t *const places[5] = {at, at - 1, at + 1, at - s->pitch, at + s->pitch};
  pc_ints near[5], best = {0};
  pc_floats least = pc_splat(INFINITY), own_cost = least;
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
      pc_mask near_enough = valid & pc_less(errors, pc_splat(PC_MAX_SETTLED_ERROR)),
              better = (own | pc_positive(agreed)) & near_enough & pc_less(costs, least);
      own_cost = pc_select(own & near_enough, costs, own_cost);
      least = pc_select(better, costs, least), best = pc_selecti(better, pc_splati(label), best);
    }
  return (wish){best, pc_only(pc_differ(best, near[0]), pc_lower(own_cost - least, pc_splat(INFINITY)))};
}

// Neighbours could trade labels for ever, so of two that want different ones, the lesser gain waits.
static inline pc_mask may_move(const int32_t *wishes, const float *gains) {
  pc_floats gain = pc_loadf(gains);
  pc_mask free = pc_positive(gain);
  for (int side = -1; side <= 1; side += 2)
    free &= pc_less(pc_loadf(gains + side), gain) | pc_same(pc_loadi(wishes + side), pc_loadi(wishes));
  return free | pc_less(pc_splat(FLT_MAX), gain);
}

// Lists a row's stale blocks, and returns how many.
static inline int take_stale(uint8_t *stale, int blocks, int32_t *listed) {
  int count = 0;
  for (int block = 0; block < blocks; block++)
    listed[count] = block, count += stale[block], stale[block] = false;
  return count;
}

// A move only confirms a neighbour that has the new label already. The others are stale.
static inline bool move_block(const settler *s, int row, int block, const int32_t *work, pc_span band) {
  int column = block * PC_LANES;
  int32_t *at = s->labels + row * s->pitch + column;
  const float *gains = (const float *)work + s->pitch + column;
  const pc_ints wished = pc_loadi(work + column);
  const pc_mask moves = may_move(work + column, gains);
  unsigned left = pc_bits(moves & pc_differ(wished, pc_loadi(at - 1))),
           right = pc_bits(moves & pc_differ(wished, pc_loadi(at + 1))),
           waiting = pc_bits(pc_positive(pc_loadf(gains))) & ~pc_bits(moves);
  pc_storei(at, pc_selecti(moves, wished, pc_loadi(at)));
  uint8_t *stale = s->stale + (ptrdiff_t)row * (s->blocks + 1) + block;
  stale[0] |= (left | right | waiting) != 0, stale[-1] |= left & 1, stale[1] |= right >> (PC_LANES - 1);
  if (row > band.begin)
    stale[-s->blocks - 1] |= pc_bits(moves & pc_differ(wished, pc_loadi(at - s->pitch))) != 0;
  if (row + 1 < band.end)
    stale[s->blocks + 1] |= pc_bits(moves & pc_differ(wished, pc_loadi(at + s->pitch))) != 0;
  return pc_bits(moves);
}

static inline bool settle_row(const settler *s, int row, pc_span band, int32_t *work) {
  int32_t *listed = work + 2 * s->pitch;
  float *gains = (float *)work + s->pitch;
  int count = take_stale(s->stale + (ptrdiff_t)row * (s->blocks + 1), s->blocks, listed), wishing = 0;
  for (int k = 0; k < count; k++) {
    int column = listed[k] * PC_LANES;
    pc_site_lanes sites = pc_load_sites(s->sites, (size_t)row * s->width + column);
    wish w = best_labels(s, s->labels + row * s->pitch + column, sites,
                         pc_first_lanes(s->width - column) & pc_positive(sites.w));
    pc_storei(work + column, w.label), pc_storef(gains + column, w.gain);
    listed[wishing] = listed[k], wishing += pc_bits(pc_positive(w.gain)) != 0;
  }
  bool moved = false;
  for (int k = 0; k < wishing; k++) moved |= move_block(s, row, listed[k], work, band);
  for (int k = 0; k < wishing; k++) pc_storef(gains + (size_t)listed[k] * PC_LANES, pc_splat(0));
  return moved;
}

__attribute__((flatten)) static void settle_rows(const settler s, pc_span rows) {
  int32_t *work = s.work + rows.worker * (WORK_ROWS * s.pitch + PC_LANES) + PC_LANES;
  bool moving = true;
  for (int sweep = 0; moving && sweep < MAX_SWEEPS && !pc_stopping(s.ctx); sweep++) {
    moving = false;
    for (int k = rows.begin; k < rows.end; k++) {
      int row = sweep % 2 ? rows.begin + rows.end - 1 - k : k;
      moving |= settle_row(&s, row, rows, work);
    }
  }
}

// Bands settle side by side. The first row of each stays as it is, stale, for the last sweeps.
static void settle_band(void *data, pc_span rows) {
  settle_rows(*(settler *)data, (pc_span){rows.begin + 1, rows.end, rows.worker});
}

static bool settle_grid(pc_context *ctx, pc_sites sites, const pc_offer *offers, const pc_labels *labels,
                        pc_labels *out) {
  int blocks = pc_ceil_div(labels->width, PC_LANES);
  size_t width = labels->width, rows = (size_t)labels->height + 2, pitch = ((size_t)blocks + 1) * PC_LANES;
  int32_t *padded = PC_ZEROED(ctx, int32_t, rows * pitch);
  uint8_t *stale = PC_SCRATCH(ctx, uint8_t, rows * (blocks + 1));
  int32_t *work = PC_ZEROED(ctx, int32_t, pc_workers(ctx) * (WORK_ROWS * pitch + PC_LANES));
  if (ctx->failed) return false;
  memset(stale, true, rows * (blocks + 1));
  for (size_t row = 0; row < rows - 2; row++)
    memcpy(padded + (row + 1) * pitch, labels->data + row * width, width * sizeof *padded);
  settler s = {ctx,
               sites,
               offers,
               labels->width,
               labels->height,
               blocks,
               (ptrdiff_t)pitch,
               padded + pitch,
               stale + blocks + 1,
               work};
  if (pc_parallel(ctx, settle_band, &s, s.height, pc_maxi(BAND_SITES / s.width, 16)))
    settle_rows(s, (pc_span){0, s.height, 0});
  for (size_t row = 0; row < rows - 2; row++)
    memcpy(out->data + row * width, padded + (row + 1) * pitch, width * sizeof *padded);
  return pc_proceed(ctx);
}

pc_labels *pc_refine(pc_context *ctx, const pc_image *image, const pc_labels *labels, int min_size) {
  pc_regions regions;
  pc_borders borders;
  pc_labels *out = pc_labels_on(ctx, image);
  if (!out || !pc_image_regions(ctx, image, labels, true, &regions, &borders)) return NULL;
  out->top = labels->top;
  return settle_grid(ctx, regions.sites, pc_make_offers(ctx, &regions, &borders), labels, out) &&
                 pc_seed_leftovers(ctx, regions.sites, pc_pixel_angle(image) / pc_maxi(image->step, 1),
                                   out) &&
                 pc_rank_labels(ctx, out, min_size) && pc_chart(ctx, out)
             ? out
             : NULL;
}
