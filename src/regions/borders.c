#include "regions/borders.h"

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

// A planar map has at most three borders for each region.
bool pc_start_borders(pc_context *ctx, pc_borders *borders, int top) {
  *borders = (pc_borders){0};
  return grow(ctx, borders, 3 * (size_t)pc_mini(top, 4096));
}

bool pc_index_borders(pc_context *ctx, pc_borders *borders) {
  return borders->slots || grow(ctx, borders, borders->count);
}

pc_border *pc_new_border(pc_context *ctx, pc_borders *borders, int a, int b) {
  if (borders->count == borders->capacity && !grow(ctx, borders, 2 * borders->capacity)) return NULL;
  int *slot = pc_border_slot(borders, a, b);
  borders->list[borders->count] = (pc_border){.a = a, .b = b};
  *slot = (int)++borders->count;
  return &borders->list[*slot - 1];
}

double pc_step_across(const pc_border *border, const pc_plane *a, const pc_plane *b) {
  double over_a = pc_side_height(border, 1, a) - pc_side_height(border, 0, a);
  double over_b = pc_side_height(border, 1, b) - pc_side_height(border, 0, b);
  return fabs(over_a + copysign(1, pc_dot(a->n, b->n)) * over_b) / 2;
}
