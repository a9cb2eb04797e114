// Superpixels from modes: touching pixels whose modes lie close to a seed's. Pixels with the most
// support are the first seeds.
//
// The fill works on strips of a row, a bit for each pixel, so a strip takes a few instructions.
#include "range/meanshift.h"

enum { STRIP = 32, CHUNK_PIXELS = 1 << 11 };
static const float STRONG_SUPPORT = 0.8F, WEAK_SUPPORT = 0.18F; // shares of the window

// Pixels of a strip that a fill has reached, or has taken.
typedef struct {
  int row, left;
  unsigned pixels;
} strip;

typedef struct {
  const pc_modes *modes;
  const pc_meanshift_options *options;
  pc_labels *out;
  int side;         // of a tile, at most
  int across, down; // tiles
  int *counts;      // of superpixels, by row of tiles
  strip *taken;     // for each worker
  unsigned *open;   // for each worker
  size_t room;      // pixels in a tile
} filler;

typedef struct {
  pc_modes modes;
  pc_labels out;
  const pc_meanshift_options *options;
  pc_area tile;
  int strips;     // in a row of the tile
  unsigned *open; // by strip of the tile: the pixels that have a mode and are not taken
  pc_vectors mode;
  pc_floats reach;
  strip *taken;
  int count, size;
} flood;

static inline unsigned *open_pixels(const flood *fl, int row, int left) {
  return &fl->open[(row - fl->tile.top) * fl->strips + (unsigned)(left - fl->tile.left) / STRIP];
}

static inline int strip_width(const flood *fl, int left) { return pc_mini(STRIP, fl->tile.right - left); }

// The runs of `open` that hold a bit of `seeds`. A carry runs up through ones; doubling runs down.
static inline unsigned spread(unsigned seeds, unsigned open) {
  seeds &= open;
  seeds |= ((seeds + open) ^ open) & open;
  for (int shift = 1; shift < STRIP; shift *= 2) seeds |= (seeds >> shift) & open, open &= open >> shift;
  return seeds;
}

// Takes what a strip's reached pixels connect to.
static inline void reach_into(flood *fl, strip s) {
  unsigned *open = open_pixels(fl, s.row, s.left), close = 0;
  if (!(*open & s.pixels)) return;
  for (int i = 0; i < strip_width(fl, s.left); i += PC_LANES) {
    pc_vectors offset =
        pc_minus(pc_load3(fl->modes.at, (size_t)s.row * fl->modes.pitch + s.left + i), fl->mode);
    close |= pc_bits(pc_at_most(pc_dots(offset, offset), fl->reach)) << i;
  }
  s.pixels = spread(s.pixels, close & *open), *open &= ~s.pixels;
  fl->taken[fl->count] = s, fl->count += s.pixels != 0, fl->size += __builtin_popcount(s.pixels);
}

static inline bool fill_from(flood *fl, int left, int bit, int row, int label) {
  const pc_modes *modes = &fl->modes;
  size_t at = (size_t)row * modes->pitch + left + bit;
  fl->mode = pc_splat3((pc_vec3){modes->at[0][at], modes->at[1][at], modes->at[2][at]});
  fl->reach = pc_splat(modes->reach[at]), fl->count = fl->size = 0;
  reach_into(fl, (strip){row, left, 1U << bit});
  for (int head = 0; head < fl->count; head++) {
    strip s = fl->taken[head];
    if (s.row > fl->tile.top) reach_into(fl, (strip){s.row - 1, s.left, s.pixels});
    if (s.row + 1 < fl->tile.bottom) reach_into(fl, (strip){s.row + 1, s.left, s.pixels});
    if (s.left > fl->tile.left) reach_into(fl, (strip){s.row, s.left - STRIP, s.pixels << (STRIP - 1)});
    if (s.left + STRIP < fl->tile.right)
      reach_into(fl, (strip){s.row, s.left + STRIP, s.pixels >> (STRIP - 1)});
  }
  if (fl->size < fl->options->min_size) return false;
  for (const strip *s = fl->taken; s < fl->taken + fl->count; s++)
    for (int i = 0; i < strip_width(fl, s->left); i += PC_LANES)
      pc_store_chosen(fl->out.data + (size_t)s->row * fl->out.width + s->left + i,
                      (pc_floats)pc_splati(label), s->pixels >> i);
  return true;
}

// The second half mirrors the first, unless rounding would then stretch a tile past its side.
static int tile_edge(long x, int tiles, int width, int side) {
  long half = tiles / 2, mirrored = width - (tiles - x) * width / tiles;
  if (x <= half) return (int)(x * width / tiles);
  long farthest = half * width / tiles + (x - half) * side;
  return (int)(mirrored < farthest ? mirrored : farthest);
}

static pc_area tile_at(const filler *f, int x, int y) {
  int width = f->out->width, height = f->out->height;
  return (pc_area){tile_edge(x, f->across, width, f->side), tile_edge(y, f->down, height, f->side),
                   tile_edge(x + 1, f->across, width, f->side), tile_edge(y + 1, f->down, height, f->side)};
}

// A pixel with no mode has no support.
static inline unsigned supported(const flood *fl, int row, int left, float least) {
  unsigned pixels = 0;
  for (int i = 0, width = strip_width(fl, left); i < width; i += PC_LANES) {
    pc_floats support = pc_loadf(fl->modes.support + (size_t)row * fl->modes.pitch + left + i);
    pixels |= (pc_bits(pc_at_most(pc_splat(least), support)) & pc_first_bits(width - i)) << i;
  }
  return pixels;
}

// Seeds are taken from the frame's nearer side inwards, so that left and right are treated alike.
static inline int fill_from_seeds(flood *fl, float least_support, int top) {
  bool leftwards = 2 * fl->tile.left >= fl->out.width;
  for (int row = fl->tile.top; row < fl->tile.bottom; row++)
    for (int k = 0; k < fl->strips; k++) {
      int left = fl->tile.left + (leftwards ? fl->strips - 1 - k : k) * STRIP;
      for (unsigned seeds = supported(fl, row, left, least_support); seeds &= *open_pixels(fl, row, left);)
        top += fill_from(fl, left, leftwards ? pc_take_top_bit(&seeds) : pc_take_bit(&seeds), row, top + 1);
    }
  return top;
}

static inline int fill_tile(flood *fl, pc_area tile, int top) {
  fl->tile = tile, fl->strips = pc_ceil_div(tile.right - tile.left, STRIP);
  for (int row = tile.top; row < tile.bottom; row++)
    for (int left = tile.left; left < tile.right; left += STRIP)
      *open_pixels(fl, row, left) = supported(fl, row, left, 1);
  float window = (float)pc_square(2 * fl->options->radius + 1);
  const float supports[] = {STRONG_SUPPORT * window,
                            pc_minf(WEAK_SUPPORT * window, (float)fl->options->min_size)};
  for (int pass = 0; pass < 2; pass++) top = fill_from_seeds(fl, supports[pass], top);
  return top;
}

// Each row of tiles numbers its superpixels from 1.
__attribute__((flatten)) static void fill_tiles(void *data, pc_span rows) {
  const filler *f = data;
  flood fl = {*f->modes, *f->out, f->options, .open = f->open + rows.worker * f->room,
              .taken = f->taken + rows.worker * (f->room + 1)};
  for (int y = rows.begin; y < rows.end; y++) {
    pc_area band = tile_at(f, 0, y);
    memset(f->out->data + (size_t)band.top * f->out->width, 0,
           (size_t)(band.bottom - band.top) * f->out->width * sizeof(int32_t));
    int count = 0;
    for (int x = 0; x < f->across; x++) count = fill_tile(&fl, tile_at(f, x, y), count);
    f->counts[y] = count;
  }
}

bool pc_fill_modes(pc_context *ctx, const pc_modes *modes, const pc_meanshift_options *options,
                   pc_labels *out) {
  int side = options->tile ? options->tile : pc_maxi(out->width, out->height);
  filler f = {
      modes, options, out, side, pc_ceil_div(out->width, side), .down = pc_ceil_div(out->height, side)};
  f.across += f.across > 1 && side > 1 && f.across % 2; // no tile lies on the middle
  f.room = (size_t)pc_mini(side, out->width) * pc_mini(side, out->height);
  size_t workers = pc_mini(pc_workers(ctx), f.down);
  f.counts = PC_SCRATCH(ctx, int, f.down);
  f.taken = PC_SCRATCH(ctx, strip, workers * (f.room + 1)),
  f.open = PC_SCRATCH(ctx, unsigned, workers *f.room);
  if (!pc_parallel(ctx, fill_tiles, &f, f.down, (int)(CHUNK_PIXELS / ((long)side * out->width)) + 1))
    return false;
  for (int y = 0; y < f.down; out->top += f.counts[y++]) {
    pc_area band = tile_at(&f, 0, y);
    int32_t *labels = out->data, before = out->top;
    for (int i = band.top * out->width, end = band.bottom * out->width; i < end; i++)
      labels[i] += labels[i] ? before : 0;
  }
  return true;
}
