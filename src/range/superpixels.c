// Superpixels from modes: touching pixels whose modes lie close to a seed's. Pixels with the most
// support are the first seeds.
//
// The fill works on strips of a row, a bit for each pixel, so a strip takes a few instructions.
#include "range/meanshift.h"

enum { STRIP = 32, CHUNK_PIXELS = 1 << 11 };
static const float STRONG_SUPPORT = 0.75F, WEAK_SUPPORT = 0.2F; // shares of the window

// Pixels of a strip that a fill has reached, or has taken.
typedef struct {
  int row, left;
  unsigned pixels;
} strip;

typedef struct {
  int left, top, right, bottom;
} box;

typedef struct {
  const pc_modes *modes;
  const pc_meanshift_options *options;
  pc_labels *out;
  int across, down; // tiles
  int *counts;      // of superpixels, by tile
  strip *taken;     // for each worker
  size_t room;      // strips for each worker
} filler;

typedef struct {
  const filler *f;
  box tile;
  pc_vectors mode;
  pc_floats reach;
  strip *taken;
  int count, size;
} flood;

// The runs of `open` that hold a bit of `seeds`. A carry runs up through ones; doubling runs down.
static inline unsigned spread(unsigned seeds, unsigned open) {
  seeds &= open;
  seeds |= ((seeds + open) ^ open) & open;
  for (int shift = 1; shift < STRIP; shift *= 2) seeds |= (seeds >> shift) & open, open &= open >> shift;
  return seeds;
}

// Takes what a strip's reached pixels connect to. A taken pixel's mode becomes "no data".
static inline void reach_into(flood *fl, strip s) {
  const pc_modes *modes = fl->f->modes;
  size_t first = (size_t)s.row * modes->pitch + s.left;
  int width = pc_mini(STRIP, fl->tile.right - s.left);
  unsigned close = 0;
  for (int i = 0; i < width; i += PC_LANES) {
    pc_vectors offset = pc_minus(pc_load3(modes->at, first + i), fl->mode);
    close |= (pc_bits(pc_at_most(pc_dots(offset, offset), fl->reach)) & pc_first_bits(width - i)) << i;
  }
  if (!(close & s.pixels)) return;
  s.pixels = spread(s.pixels, close);
  for (int i = 0; i < width; i += PC_LANES)
    pc_store_chosen(modes->at[0] + first + i, pc_splat(NAN), s.pixels >> i);
  fl->taken[fl->count++] = s, fl->size += __builtin_popcount(s.pixels);
}

static inline bool fill_from(flood *fl, int column, int row, int label) {
  const pc_modes *modes = fl->f->modes;
  size_t at = (size_t)row * modes->pitch + column;
  int bit = (column - fl->tile.left) % STRIP;
  fl->mode = pc_splat3((pc_vec3){modes->at[0][at], modes->at[1][at], modes->at[2][at]}),
  fl->reach = pc_splat(modes->reach[at]);
  fl->count = fl->size = 0;
  reach_into(fl, (strip){row, column - bit, 1U << bit});
  for (int head = 0; head < fl->count; head++) {
    strip s = fl->taken[head];
    if (s.row > fl->tile.top) reach_into(fl, (strip){s.row - 1, s.left, s.pixels});
    if (s.row + 1 < fl->tile.bottom) reach_into(fl, (strip){s.row + 1, s.left, s.pixels});
    if (s.left > fl->tile.left && (s.pixels & 1))
      reach_into(fl, (strip){s.row, s.left - STRIP, 1U << (STRIP - 1)});
    if (s.left + STRIP < fl->tile.right && s.pixels >> (STRIP - 1))
      reach_into(fl, (strip){s.row, s.left + STRIP, 1});
  }
  if (fl->size < fl->f->options->min_size) return false;
  for (const strip *s = fl->taken; s < fl->taken + fl->count; s++)
    for (int i = 0; i < pc_mini(STRIP, fl->tile.right - s->left); i += PC_LANES)
      pc_store_chosen(fl->f->out->data + (size_t)s->row * fl->f->out->width + s->left + i,
                      (pc_floats)pc_splati(label), s->pixels >> i);
  return true;
}

static box tile_at(const filler *f, long x, long y) {
  return (box){(int)(x * f->out->width / f->across), (int)(y * f->out->height / f->down),
               (int)((x + 1) * f->out->width / f->across), (int)((y + 1) * f->out->height / f->down)};
}

static inline int fill_tile(flood *fl, int top) {
  const pc_modes *modes = fl->f->modes;
  float window = (float)pc_square(2 * fl->f->options->radius + 1);
  const float supports[] = {STRONG_SUPPORT * window,
                            pc_maxf(pc_minf(WEAK_SUPPORT * window, (float)fl->f->options->min_size), 1)};
  for (int pass = 0; pass < 2; pass++)
    for (int row = fl->tile.top; row < fl->tile.bottom; row++)
      for (int column = fl->tile.left; column < fl->tile.right; column += PC_LANES) {
        size_t at = (size_t)row * modes->pitch + column;
        unsigned seeds = pc_bits(pc_at_most(pc_splat(supports[pass]), pc_loadf(modes->support + at))) &
                         pc_first_bits(fl->tile.right - column);
        while (seeds &= pc_bits(pc_less(pc_loadf(modes->at[0] + at), pc_splat(INFINITY))))
          top += fill_from(fl, column + pc_take_bit(&seeds), row, top + 1);
      }
  return top;
}

// Each row of tiles numbers its superpixels from 1.
static void fill_tiles(void *data, pc_span rows) {
  const filler *f = data;
  flood fl = {.f = f, .taken = f->taken + rows.worker * f->room};
  for (int y = rows.begin; y < rows.end; y++) {
    box band = tile_at(f, 0, y);
    memset(f->out->data + (size_t)band.top * f->out->width, 0,
           (size_t)(band.bottom - band.top) * f->out->width * sizeof(int32_t));
    for (int x = 0; x < f->across; x++)
      fl.tile = tile_at(f, x, y), f->counts[y] = fill_tile(&fl, f->counts[y]);
  }
}

bool pc_fill_modes(pc_context *ctx, const pc_modes *modes, const pc_meanshift_options *options,
                   pc_labels *out) {
  int side = options->tile ? options->tile : pc_maxi(out->width, out->height);
  filler f = {modes, options, out, pc_ceil_div(out->width, side), pc_ceil_div(out->height, side),
              NULL,  NULL,    0};
  f.room = (size_t)pc_mini(side, out->width) * pc_mini(side, out->height);
  f.counts = PC_ZEROED(ctx, int, f.down),
  f.taken = PC_SCRATCH(ctx, strip, (f.down > 1 ? pc_workers(ctx) : 1) * f.room);
  if (!pc_parallel(ctx, fill_tiles, &f, f.down, (int)(CHUNK_PIXELS / ((long)side * out->width)) + 1))
    return false;
  for (int y = 0; y < f.down; out->top += f.counts[y++]) {
    box band = tile_at(&f, 0, y);
    int32_t *labels = out->data, before = out->top;
    for (int i = band.top * out->width; i < band.bottom * out->width; i++)
      labels[i] += labels[i] ? before : 0;
  }
  return true;
}
