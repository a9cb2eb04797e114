// What the region stages need of an image or a cloud: its sites (see base/moments.h), and which are
// neighbours.
#pragma once

#include "base/labels.h"
#include "base/runs.h"

enum { PC_GRID_LINKS = 4, PC_LINKS = 12 }; // a site's neighbours on a grid, and in a cloud

typedef struct {
  pc_sites sites;
  pc_frame frame;
  int count;
  int width;            // of a grid, or 0
  bool wraps;           // the grid is a full turn, so its last column touches its first
  const int32_t *links; // PC_LINKS for each site of a cloud; NULL on a grid
  const float *weights; // the points that each site stands for, or NULL if each stands for `weight`
  double weight;
} pc_lattice;

static inline int pc_link_count(const pc_lattice *lattice) {
  return lattice->links ? PC_LINKS : PC_GRID_LINKS;
}

// A site's neighbours, which may be put in `room`. The site itself stands in for one that is missing.
static inline const int32_t *pc_neighbours(const pc_lattice *lattice, int i, int32_t room[PC_GRID_LINKS]) {
  if (lattice->links) return lattice->links + (size_t)i * PC_LINKS;
  int width = lattice->width, column = i % width, around = lattice->wraps ? width - 1 : 0;
  room[0] = column > 0 ? i - 1 : i + around;
  room[1] = column + 1 < width ? i + 1 : i - around;
  room[2] = i >= width ? i - width : i;
  room[3] = i + width < lattice->count ? i + width : i;
  return room;
}
