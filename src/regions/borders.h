// Which regions touch, along how much border, and where.
#pragma once

#include "base/regions.h"

typedef float pc_site_sum __attribute__((vector_size(16)));

typedef struct {
  int a, b;            // labels, a < b
  int length;          // pairs of neighbouring sites
  pc_site_sum side[2]; // the sums of a's and of b's sites, a little way in from the border
} pc_border;

// Grows in scratch memory.
typedef struct {
  pc_border *list;
  size_t count, capacity;
  int *slots; // a sparse hash table of places in the list, counted from 1
} pc_borders;

enum { PC_SLOTS_A_BORDER = 8 };

bool pc_start_borders(pc_context *ctx, pc_borders *borders, int top);
bool pc_index_borders(pc_context *ctx, pc_borders *borders); // gives a bare list its slots
pc_border *pc_new_border(pc_context *ctx, pc_borders *borders, int a, int b);

static inline int *pc_border_slot(const pc_borders *borders, int a, int b) {
  size_t mask = PC_SLOTS_A_BORDER * borders->capacity - 1;
  for (size_t at = (((uint64_t)a << 24 ^ (uint32_t)b) * 0x9E3779B97F4A7C15U) >> 36;; at++) {
    int *slot = &borders->slots[at & mask];
    if (!*slot || (borders->list[*slot - 1].a == a && borders->list[*slot - 1].b == b)) return slot;
  }
}

// Its place in the list, for a < b; -1 if they do not touch.
static inline int pc_find_border(const pc_borders *borders, int a, int b) {
  return *pc_border_slot(borders, a, b) - 1;
}

// The border between two different labels, which is made if it is new. NULL on failure.
static inline pc_border *pc_border_of(pc_context *ctx, pc_borders *borders, int one, int other) {
  int a = pc_mini(one, other), b = pc_maxi(one, other), place = pc_find_border(borders, a, b);
  return place >= 0 ? &borders->list[place] : pc_new_border(ctx, borders, a, b);
}

// Counts sites i and j as a neighbouring pair; i is on the given side.
static inline void pc_extend_border(pc_border *border, pc_sites sites, int i, int j, bool side) {
  border->side[side] += (pc_site_sum){sites.x[i], sites.y[i], sites.z[i], sites.w[i]};
  border->side[!side] += (pc_site_sum){sites.x[j], sites.y[j], sites.z[j], sites.w[j]};
  border->length++;
}

// The jump in the data across a border, in standard deviations: the mean of what each plane makes of it.
double pc_step_across(const pc_border *border, const pc_plane *a, const pc_plane *b);

// A side's mean height over a plane, in standard deviations.
static inline double pc_side_height(const pc_border *border, int side, const pc_plane *plane) {
  pc_site_sum p = border->side[side];
  return (plane->n[0] * p[0] + plane->n[1] * p[1] + plane->n[2] * p[2] + plane->d * p[3]) / border->length;
}
