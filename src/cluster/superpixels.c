// Superpixels from modes: neighbours whose modes lie close to a seed's. Items with the most support
// are the first seeds.
//
// On a grid the fill works on strips of a row, a bit for each pixel, so a strip takes a few instructions.
#include "cluster/modes.h"

enum { STRIP = 16, CHUNK_PIXELS = 1 << 12, PASSES = 2 };
static const float STRONG_SUPPORT = 0.8F, WEAK_SUPPORT = 0.18F; // shares of the window

static float least_support(const pc_modes *modes, int pass) {
  float window = (float)modes->window;
  return pass == 0 ? STRONG_SUPPORT * window : pc_minf(WEAK_SUPPORT * window, (float)modes->options.min_size);
}

// The modes that join a seed's.
PC_INLINE void centre_on_seed(pc_ball *ball, const pc_modes *modes, pc_form form, int column, int row) {
  for (int k = 0; k < form.channels; k++)
    ball->centre[k] = pc_splat(modes->at[k][(size_t)row * modes->pitch + column]);
  pc_size_ball(ball, form, &modes->features, (size_t)row * modes->features.width + column, false,
               (float)(modes->options.bandwidth * modes->options.join));
}

// ---- On a grid

// Pixels of a strip that a fill has reached, or has taken.
typedef struct {
  int row, left;
  unsigned pixels;
} strip;

typedef struct {
  const pc_modes *modes;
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
  int32_t *labels;
  pc_area tile;
  int strips;     // in a row of the tile
  unsigned *open; // by strip of the tile: the pixels that have a mode and are not taken
  strip *taken;
  int count, size;
} flood;

static inline unsigned *open_pixels(const flood *fl, int row, int left) {
  return &fl->open[(row - fl->tile.top) * fl->strips + (unsigned)(left - fl->tile.left) / STRIP];
}

// The runs of `open` that hold a bit of `seeds`. A carry runs up through ones; doubling runs down.
static inline unsigned spread(unsigned seeds, unsigned open) {
  seeds &= open;
  seeds |= ((seeds + open) ^ open) & open;
  for (int shift = 1; shift < STRIP; shift *= 2) {
    seeds |= (seeds >> shift) & open;
    open &= open >> shift;
  }
  return seeds;
}

// Takes what a strip's reached pixels connect to.
PC_INLINE void reach_into(flood *fl, pc_form form, const pc_ball *ball, strip s) {
  unsigned *open = open_pixels(fl, s.row, s.left), close = 0;
  if (!(*open & s.pixels)) return;
  for (int i = 0; i < STRIP; i += PC_LANES) {
    pc_floats modes[PC_MAX_CHANNELS];
    for (int k = 0; k < form.channels; k++)
      modes[k] = pc_loadf(fl->modes.at[k] + (size_t)s.row * fl->modes.pitch + s.left + i);
    close |= pc_bits(pc_in_ball(ball, form, modes)) << i;
  }
  s.pixels = spread(s.pixels, close & *open);
  *open &= ~s.pixels;
  fl->taken[fl->count] = s;
  fl->count += s.pixels != 0;
  fl->size += __builtin_popcount(s.pixels);
}

// False if the superpixel is too small. Its pixels are then spent, and keep label 0.
PC_INLINE bool fill_from(flood *fl, pc_form form, int left, int bit, int row, int label) {
  pc_ball ball;
  centre_on_seed(&ball, &fl->modes, form, left + bit, row);
  fl->count = fl->size = 0;
  reach_into(fl, form, &ball, (strip){row, left, 1U << bit});
  for (int head = 0; head < fl->count; head++) {
    strip s = fl->taken[head];
    if (s.row > fl->tile.top) reach_into(fl, form, &ball, (strip){s.row - 1, s.left, s.pixels});
    if (s.row + 1 < fl->tile.bottom) reach_into(fl, form, &ball, (strip){s.row + 1, s.left, s.pixels});
    if (s.left > fl->tile.left)
      reach_into(fl, form, &ball, (strip){s.row, s.left - STRIP, (s.pixels & 1) << (STRIP - 1)});
    if (s.left + STRIP < fl->tile.right)
      reach_into(fl, form, &ball, (strip){s.row, s.left + STRIP, s.pixels >> (STRIP - 1)});
  }
  if (fl->size < fl->modes.options.min_size) return false;
  for (const strip *s = fl->taken; s < fl->taken + fl->count; s++)
    for (int i = 0; i < STRIP; i += PC_LANES)
      pc_store_chosen(fl->labels + (size_t)s->row * fl->modes.features.width + s->left + i,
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
  for (int i = 0; i < STRIP; i += PC_LANES) {
    pc_floats support = pc_loadf(fl->modes.support + (size_t)row * fl->modes.pitch + left + i);
    pixels |= pc_bits(pc_at_most(pc_splat(least), support)) << i;
  }
  return pixels & ((1U << pc_mini(STRIP, fl->tile.right - left)) - 1);
}

// Seeds are taken from the frame's nearer side inwards, so that left and right are treated alike.
PC_INLINE int fill_from_seeds(flood *fl, pc_form form, float least, int top) {
  bool leftwards = 2 * fl->tile.left >= fl->modes.features.width;
  for (int row = fl->tile.top; row < fl->tile.bottom; row++)
    for (int k = 0; k < fl->strips; k++) {
      int left = fl->tile.left + (leftwards ? fl->strips - 1 - k : k) * STRIP;
      for (unsigned seeds = supported(fl, row, left, least); seeds &= *open_pixels(fl, row, left);)
        top += fill_from(fl, form, left, leftwards ? pc_take_top_bit(&seeds) : pc_take_bit(&seeds), row,
                         top + 1);
    }
  return top;
}

PC_INLINE int fill_tile(flood *fl, pc_form form, pc_area tile, int top) {
  fl->tile = tile;
  fl->strips = pc_ceil_div(tile.right - tile.left, STRIP);
  for (int row = tile.top; row < tile.bottom; row++)
    for (int left = tile.left; left < tile.right; left += STRIP)
      *open_pixels(fl, row, left) = supported(fl, row, left, 1);
  for (int pass = 0; pass < PASSES; pass++)
    top = fill_from_seeds(fl, form, least_support(&fl->modes, pass), top);
  return top;
}

// Each row of tiles numbers its superpixels from 1.
static void fill_tiles(void *data, pc_span rows) {
  const filler *f = data;
  const pc_form form = pc_form_of(f->modes);
  flood fl = {*f->modes, f->out->data, .open = f->open + rows.worker * f->room,
              .taken = f->taken + rows.worker * (f->room + 1)};
  for (int y = rows.begin; y < rows.end; y++) {
    pc_area band = tile_at(f, 0, y);
    memset(f->out->data + (size_t)band.top * f->out->width, 0,
           (size_t)(band.bottom - band.top) * f->out->width * sizeof(int32_t));
    int count = 0;
    for (int x = 0; x < f->across; x++)
      count = pc_is_usual(form) ? fill_tile(&fl, PC_USUAL_FORM, tile_at(f, x, y), count)
                                : fill_tile(&fl, form, tile_at(f, x, y), count);
    f->counts[y] = count;
  }
}

static void number_through(const filler *f) {
  int32_t *labels = f->out->data, before = 0;
  for (int y = 0; y < f->down; y++) {
    pc_area band = tile_at(f, 0, y);
    for (int i = band.top * f->out->width, end = band.bottom * f->out->width; i < end; i++)
      labels[i] += labels[i] ? before : 0;
    before += f->counts[y];
  }
  f->out->top = before;
}

static bool fill_grid(pc_context *ctx, const pc_modes *modes, pc_labels *out) {
  int side = modes->options.tile ? modes->options.tile : pc_maxi(out->width, out->height);
  filler f = {modes, out, side, pc_ceil_div(out->width, side), .down = pc_ceil_div(out->height, side)};
  f.across += f.across > 1 && side > 1 && f.across % 2; // no tile lies on the middle
  f.room = (size_t)pc_mini(side, out->width) * pc_mini(side, out->height);
  size_t workers = pc_mini(pc_workers(ctx), f.down);
  f.counts = PC_SCRATCH(ctx, int, f.down);
  f.taken = PC_SCRATCH(ctx, strip, (f.room + 1) * workers);
  f.open = PC_SCRATCH(ctx, unsigned, f.room *workers);
  if (!pc_parallel(ctx, fill_tiles, &f, f.down, (int)(CHUNK_PIXELS / ((long)side * out->width)) + 1))
    return false;
  number_through(&f);
  return true;
}

// ---- Along lists of neighbours

enum { SPENT = -1 }; // the label of items that are not open, and in no superpixel

static bool joins(const pc_modes *modes, pc_form form, const pc_ball *ball, int item) {
  pc_floats mode[PC_MAX_CHANNELS];
  for (int k = 0; k < form.channels; k++) mode[k] = pc_splat(modes->at[k][item]);
  return modes->support[item] > 0 && pc_bits(pc_in_ball(ball, form, mode));
}

// Labels the seed's superpixel, lists its members and returns their number.
static int grow_from(const pc_modes *modes, int seed, int label, int32_t *labels, int *members) {
  const pc_windows *windows = modes->windows;
  const pc_form form = pc_form_of(modes);
  pc_ball ball;
  centre_on_seed(&ball, modes, form, seed, 0);
  members[0] = seed;
  labels[seed] = label;
  int size = 1;
  for (int head = 0; head < size; head++)
    for (int n = 0; n < windows->size && size < modes->options.max_size; n++) {
      int item = windows->lists[n * windows->pitch + members[head]];
      if (item == modes->features.width || labels[item] || !joins(modes, form, &ball, item)) continue;
      labels[item] = label;
      members[size++] = item;
    }
  return size;
}

static bool fill_lists(pc_context *ctx, const pc_modes *modes, pc_labels *out) {
  int *members = PC_SCRATCH(ctx, int, out->count);
  int32_t *labels = memset(out->data, 0, out->count * sizeof *labels);
  out->top = 0;
  for (int pass = 0; pass < PASSES && pc_proceed(ctx); pass++)
    for (int seed = 0; seed < out->count; seed++) {
      if (labels[seed] || modes->support[seed] < least_support(modes, pass)) continue;
      int size = grow_from(modes, seed, out->top + 1, labels, members);
      bool kept = size >= modes->options.min_size;
      out->top += kept;
      for (int k = 0; !kept && k < size; k++) labels[members[k]] = SPENT;
    }
  for (int i = 0; i < out->count; i++) labels[i] = pc_maxi(labels[i], 0);
  return !ctx->failed;
}

bool pc_fill_modes(pc_context *ctx, const pc_modes *modes, pc_labels *out) {
  return modes->windows ? fill_lists(ctx, modes, out) : fill_grid(ctx, modes, out);
}
