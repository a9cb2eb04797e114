#include "graph/borders.h"

static int *slot_of(const pc_borders *borders, int a, int b) {
  size_t mask = 2 * borders->capacity - 1;
  size_t at = (((uint64_t)a << 32 | (uint32_t)b) * 0x9E3779B97F4A7C15U) >> 32;
  for (;; at++) {
    int *slot = &borders->slots[at & mask];
    if (!*slot || (borders->list[*slot - 1].a == a && borders->list[*slot - 1].b == b)) return slot;
  }
}

int pc_find_border(const pc_borders *borders, int a, int b) { return borders->count ? *slot_of(borders, a, b) - 1 : -1; }

static void grow(pc_context *ctx, pc_borders *borders) {
  borders->list = pc_grow(ctx, borders->list, &borders->capacity, sizeof *borders->list);
  borders->slots = PC_ZEROED(ctx, int, 2 * borders->capacity);
  for (size_t i = 0; !ctx->failed && i < borders->count; i++)
    *slot_of(borders, borders->list[i].a, borders->list[i].b) = (int)i + 1;
}

pc_border *pc_border_of(pc_context *ctx, pc_borders *borders, int a, int b) {
  if (borders->count == borders->capacity) grow(ctx, borders);
  if (ctx->failed) return NULL;
  int low = pc_mini(a, b), high = pc_maxi(a, b), *slot = slot_of(borders, low, high);
  if (!*slot) {
    borders->list[borders->count++] = (pc_border){.a = low, .b = high};
    *slot = (int)borders->count;
  }
  return &borders->list[*slot - 1];
}
