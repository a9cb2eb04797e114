// Finds which labelled regions of a grid touch, also across a narrow unlabelled gap.
#include "range/range.h"

enum { MAX_GAP = 2 }; // pixels; edges and strays leave such gaps between superpixels

typedef struct {
  pc_context *ctx;
  const int32_t *labels;
  int count;
  pc_sites sites;
  pc_borders *borders;
} scanner;

// Noise decides where exactly a border runs, so the sites right on it are no fair sample.
static inline int step_inside(const scanner *s, int i, int stride) {
  int inner = (unsigned)(i + stride) < (unsigned)s->count ? i + stride : i;
  return i + (inner - i) * (s->labels[inner] == s->labels[i]);
}

static inline void add_pair(const scanner *s, int i, int j, int stride) {
  pc_border *border = pc_border_of(s->ctx, s->borders, s->labels[i], s->labels[j]);
  if (border) pc_extend_border(border, s->sites, step_inside(s, i, -stride), step_inside(s, j, stride), s->labels[i] > s->labels[j]);
}

// Pairs each of `count` sites with the next labelled one along `stride`, within `room` steps.
static inline void scan(const scanner *s, int first, int count, int stride, pc_ints room) {
  const pc_ints zero = {0}, here = pc_loadi(s->labels + first);
  pc_mask open = pc_first_lanes(count) & pc_differ(here, zero);
  for (int steps = 1; steps <= MAX_GAP + 1 && pc_bits(open &= pc_lessi(pc_splati(steps - 1), room)); steps++) {
    pc_ints there = pc_loadi(s->labels + first + (ptrdiff_t)steps * stride);
    for (unsigned meet = pc_bits(open & pc_differ(there, here) & pc_differ(there, zero)); meet;) {
      int i = first + pc_take_bit(&meet);
      add_pair(s, i, i + steps * stride, stride);
    }
    open &= pc_same(there, zero);
  }
}

bool pc_grid_borders(pc_context *ctx, const pc_labels *labels, pc_sites sites, pc_borders *borders) {
  const scanner s = {ctx, labels->data, labels->count, sites, borders};
  int width = labels->width;
  if (!pc_start_borders(ctx, borders, labels->top)) return false;
  for (int row = 0; row < labels->height; row++)
    for (int column = 0; column < width; column += PC_LANES) {
      scan(&s, row * width + column, width - column, 1, width - 1 - column - pc_lane_numbers());
      scan(&s, row * width + column, width - column, width, pc_splati(labels->height - 1 - row));
    }
  return !ctx->failed;
}
