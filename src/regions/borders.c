#include "regions/borders.h"

enum { MAX_GAP = 2 }; // sites: one on a depth edge, and one beside it whose window holds that edge
enum { BLOCK = 512 }; // pairs listed before they are counted

// On failure the old table stays.
static bool grow(pc_context *ctx, pc_borders *borders, size_t wanted) {
  size_t capacity = 64;
  while (capacity < wanted) capacity *= 2;
  pc_borders grown = {PC_SCRATCH(ctx, pc_border, capacity), borders->count, capacity,
                      PC_ZEROED(ctx, int, PC_SLOTS_A_BORDER *capacity)};
  if (ctx->failed) return false;
  for (size_t i = 0; i < borders->count; i++) {
    grown.list[i] = borders->list[i];
    *pc_border_slot(&grown, grown.list[i].a, grown.list[i].b) = (int)i + 1;
  }
  *borders = grown;
  return true;
}

bool pc_start_borders(pc_context *ctx, pc_borders *borders, size_t room) {
  *borders = (pc_borders){0};
  return grow(ctx, borders, room);
}

pc_border *pc_new_border(pc_context *ctx, pc_borders *borders, int a, int b) {
  if (borders->count == borders->capacity && !grow(ctx, borders, 2 * borders->capacity)) return NULL;
  int *slot = pc_border_slot(borders, a, b);
  borders->list[borders->count] = (pc_border){.a = a, .b = b};
  *slot = (int)++borders->count;
  return &borders->list[*slot - 1];
}

void pc_add_border(pc_border_sums *sum, const pc_border_sums *part, bool swapped) {
  if (part->hidden > 0 && sum->length > 0 && sum->hidden == 0) return;
  if (part->hidden == 0 && sum->hidden > 0) *sum = (pc_border_sums){0};
  sum->length += part->length;
  sum->hidden += part->hidden;
  for (int k = 0; k < 4; k++) {
    sum->side[swapped][k] += part->side[0][k];
    sum->side[!swapped][k] += part->side[1][k];
  }
}

typedef struct {
  pc_context *ctx;
  const pc_lattice *lattice;
  const int32_t *labels;
  pc_borders *borders;
  int32_t from[BLOCK + PC_LINKS + PC_LANES], to[BLOCK + PC_LINKS + PC_LANES];
  int count;
} scanner;

static void count_pairs(scanner *s) {
  for (int k = 0; k < s->count; k++) {
    int i = s->from[k], j = s->to[k];
    pc_border *border = pc_border_of(s->ctx, s->borders, s->labels[i] - 1, s->labels[j] - 1);
    if (border) pc_extend_border(&border->sums, s->lattice->sites, i, j, s->labels[i] > s->labels[j]);
  }
  s->count = 0;
}

static inline void list_pair(scanner *s, int i, int j) {
  s->from[s->count] = i;
  s->to[s->count] = j;
  s->count += (s->labels[j] != 0) & (s->labels[j] != s->labels[i]);
}

// Pairs sites with the next labelled one along the stride: within `steps` of it, and each lane's `room`.
static inline void list_lanes(scanner *s, int first, int lanes, int stride, int steps, pc_ints room) {
  const int32_t *labels = s->labels + first;
  const pc_ints zero = {0}, here = pc_loadi(labels);
  if (steps < 1 || !pc_bits(pc_differ(here, zero) & pc_differ(here, pc_loadi(labels + stride)))) return;
  pc_ints there = zero, distance = zero;
  for (int k = steps; k > 0; k--) {
    pc_ints label = pc_loadi(labels + (ptrdiff_t)k * stride);
    there = pc_selecti(pc_differ(label, zero), label, there);
    distance = pc_selecti(pc_differ(label, zero), pc_splati(k), distance);
  }
  pc_mask meet =
      pc_differ(here, zero) & pc_differ(there, zero) & pc_differ(there, here) & pc_lessi(distance, room + 1);
  unsigned bits = pc_bits(meet) & pc_first_bits(lanes);
  pc_append(s->to + s->count, first + pc_lane_numbers() + distance * stride, bits);
  s->count = (int)(pc_append(s->from + s->count, first + pc_lane_numbers(), bits) - s->from);
}

static inline void scan_grid(scanner *s, bool down) {
  int width = s->lattice->width, height = s->lattice->count / width;
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column += PC_LANES) {
      int steps = pc_mini(MAX_GAP + 1, down ? height - 1 - row : width - 1 - column);
      pc_ints room = down ? pc_splati(steps) : width - 1 - column - pc_lane_numbers();
      list_lanes(s, row * width + column, width - column, down ? width : 1, steps, room);
      if (s->count >= BLOCK) count_pairs(s);
    }
}

static void scan_seam(scanner *s) {
  for (int i = 0, width = s->lattice->width; i < s->lattice->count; i += width) {
    if (s->labels[i]) list_pair(s, i, i + width - 1);
    if (s->count >= BLOCK) count_pairs(s);
  }
}

// Links count both ways: those of a sparse face lead into a dense one, but few lead back.
static void scan_links(scanner *s) {
  for (int i = 0; i < s->lattice->count; i++) {
    for (int k = 0; s->labels[i] && k < PC_LINKS; k++)
      list_pair(s, i, s->lattice->links[(size_t)i * PC_LINKS + k]);
    if (s->count >= BLOCK) count_pairs(s);
  }
}

bool pc_find_borders(pc_context *ctx, const pc_lattice *lattice, const int32_t *labels, pc_borders *borders) {
  scanner s = {.ctx = ctx, .lattice = lattice, .labels = labels, .borders = borders};
  if (lattice->links) {
    scan_links(&s);
  } else {
    scan_grid(&s, false);
    scan_grid(&s, true);
  }
  if (lattice->wraps) scan_seam(&s);
  count_pairs(&s);
  return !ctx->failed;
}
