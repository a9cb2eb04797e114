// Finds which labelled regions of a grid touch, also across a narrow unlabelled gap.
#include "range/range.h"

enum { MAX_GAP = 2 }; // pixels; edges and strays leave such gaps between superpixels

enum { BLOCK = 512 }; // pairs listed before they are counted

typedef struct {
  const pc_labels *labels;
  pc_sites sites;
  int stride; // from a pixel to its neighbour
  int32_t from[BLOCK + PC_LANES], to[BLOCK + PC_LANES];
  int count;
} scanner;

// Noise decides where exactly a border runs, so the sites right on it are no fair sample.
static inline int step_inside(const int32_t *labels, int count, int i, int stride) {
  int inner = (unsigned)(i + stride) < (unsigned)count ? i + stride : i;
  return i + (inner - i) * (labels[inner] == labels[i]);
}

static void count_pairs(pc_context *ctx, scanner *s, pc_borders *borders) {
  const int32_t *labels = s->labels->data;
  for (int k = 0, count = s->labels->count, stride = s->stride; k < s->count; k++) {
    int i = s->from[k], j = s->to[k];
    pc_border *border = pc_border_of(ctx, borders, labels[i], labels[j]);
    if (border)
      pc_extend_border(border, s->sites, step_inside(labels, count, i, -stride),
                       step_inside(labels, count, j, stride), labels[i] > labels[j]);
  }
  s->count = 0;
}

// Pairs pixels with the next labelled one along the stride: within `steps` of it, and each lane's `room`.
static inline void list_pairs(scanner *s, int first, int lanes, int steps, pc_ints room) {
  const int32_t *labels = s->labels->data + first;
  const pc_ints zero = {0}, here = pc_loadi(labels);
  pc_ints there = zero, distance = zero;
  for (int k = steps; k > 0; k--) {
    pc_ints label = pc_loadi(labels + (ptrdiff_t)k * s->stride);
    pc_mask nearer = pc_differ(label, zero);
    there = pc_selecti(nearer, label, there), distance = pc_selecti(nearer, pc_splati(k), distance);
  }
  unsigned meet = pc_bits(pc_differ(here, zero) & pc_differ(there, zero) & pc_differ(there, here) &
                          pc_lessi(distance, room + 1)) &
                  pc_first_bits(lanes);
  pc_append(s->to + s->count, first + pc_lane_numbers() + distance * s->stride, meet);
  s->count = (int)(pc_append(s->from + s->count, first + pc_lane_numbers(), meet) - s->from);
}

static inline void scan(pc_context *ctx, scanner *s, bool down, pc_borders *borders) {
  int width = s->labels->width, height = s->labels->height;
  s->stride = down ? width : 1;
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column += PC_LANES) {
      int steps = pc_mini(MAX_GAP + 1, down ? height - 1 - row : width - 1 - column);
      list_pairs(s, row * width + column, width - column, steps,
                 down ? pc_splati(steps) : width - 1 - column - pc_lane_numbers());
      if (s->count >= BLOCK) count_pairs(ctx, s, borders);
    }
  count_pairs(ctx, s, borders);
}

bool pc_grid_borders(pc_context *ctx, const pc_labels *labels, pc_sites sites, pc_borders *borders) {
  scanner s = {.labels = labels, .sites = sites};
  if (!pc_start_borders(ctx, borders, labels->top)) return false;
  scan(ctx, &s, false, borders), scan(ctx, &s, true, borders);
  return !ctx->failed;
}
