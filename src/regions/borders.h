// Which regions touch, along how much border, and where. A border is a sum over pairs of neighbouring sites.
#pragma once

#include "regions/region.h"

typedef struct {
  double length;     // pairs of sites
  double hidden;     // for a bridge: the sites between each pair, summed. 0 where the regions touch
  double side[2][4]; // the sums of a's and of b's sites
} pc_border_sums;

typedef struct {
  int a, b; // nodes, a < b
  pc_border_sums sums;
} pc_border;

// Grows in scratch memory.
typedef struct {
  pc_border *list;
  size_t count, capacity;
  int *slots; // a sparse hash table of places in the list, counted from 1
} pc_borders;

enum { PC_SLOTS_A_BORDER = 4 };

bool pc_start_borders(pc_context *ctx, pc_borders *borders, size_t room);
pc_border *pc_new_border(pc_context *ctx, pc_borders *borders, int a, int b);

static inline int *pc_border_slot(const pc_borders *borders, int a, int b) {
  size_t mask = PC_SLOTS_A_BORDER * borders->capacity - 1;
  for (size_t at = (((uint64_t)a << 26 ^ (uint32_t)b) * 0x9E3779B97F4A7C15U) >> 33;; at++) {
    int *slot = &borders->slots[at & mask];
    if (!*slot || (borders->list[*slot - 1].a == a && borders->list[*slot - 1].b == b)) return slot;
  }
}

// The border between two different nodes, or NULL.
static inline pc_border *pc_find_border(const pc_borders *borders, int one, int other) {
  int place = *pc_border_slot(borders, pc_mini(one, other), pc_maxi(one, other));
  return place ? &borders->list[place - 1] : NULL;
}

// The same, made if it is new. NULL on failure.
static inline pc_border *pc_border_of(pc_context *ctx, pc_borders *borders, int one, int other) {
  pc_border *border = pc_find_border(borders, one, other);
  return border ? border : pc_new_border(ctx, borders, pc_mini(one, other), pc_maxi(one, other));
}

// Counts sites i and j as a pair; i is on the given side.
static inline void pc_extend_border(pc_border_sums *sums, pc_sites sites, int i, int j, bool side) {
  const float *const coordinates[4] = {sites.x, sites.y, sites.z, sites.w};
  for (int k = 0; k < 4; k++) {
    sums->side[side][k] += coordinates[k][i];
    sums->side[!side][k] += coordinates[k][j];
  }
  sums->length++;
}

// Where two regions touch, a bridge between them adds nothing. `swapped` if the part's a is on the sum's b
// side.
void pc_add_border(pc_border_sums *sum, const pc_border_sums *part, bool swapped);

// On a grid, regions also touch across the narrow gaps that edges and strays leave.
bool pc_find_borders(pc_context *ctx, const pc_lattice *lattice, const int32_t *labels, pc_borders *borders);

// bridges.c
bool pc_find_bridges(pc_context *ctx, const pc_lattice *lattice, const int32_t *labels,
                     const pc_region *regions, int nodes, pc_borders *borders);

static inline double pc_touching_length(const pc_border_sums *sums) {
  return sums->hidden > 0 ? 0 : sums->length;
}

// A side's mean height over a plane, in standard deviations.
static inline double pc_side_height(const pc_border_sums *sums, int side, const pc_plane *plane) {
  return (pc_dot(plane->n, sums->side[side]) + plane->d * sums->side[side][3]) / sums->length;
}
