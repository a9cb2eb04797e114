// Walls and boxes: the objects that are known by their faces.
#pragma once

#include "shape/objects.h"

typedef enum { PC_SLANTED, PC_TOP, PC_SIDE, PC_UNDERSIDE, PC_SUPPORT } pc_pose;

// A plane, in the chart.
typedef struct {
  pc_plane plane;
  double centroid[3], rms;
  pc_pose pose;
  int raised;       // its cells that are clear of the support
  double low, high; // their least and greatest height
  int parts;        // boxes that share it, from `object` on
  int object;       // from 1, if it is known by this face; -1 for a ceiling
} pc_levelled;

typedef struct {
  pc_object_search search;
  double (*at)[3];    // the cells, in the chart
  bool *raised;       // by cell
  pc_levelled *faces; // by label
  int32_t *owners;    // by cell: its object, from 1
  pc_object *objects;
  int count;
} pc_layout;

// Sets the faces' `object`, the cells' owners, and the objects but for their counts and bases.
// Needs room for two objects a plane.
bool pc_find_boxes(pc_context *ctx, pc_layout *layout);

// 0 inside.
static inline double pc_distance_outside(const pc_rectangle *r, const double at[3]) {
  pc_point2 p = pc_turned((pc_point2){at[0], at[1]}, r->along);
  return pc_max(pc_max(pc_max(r->low.x - p.x, p.x - r->high.x), pc_max(r->low.y - p.y, p.y - r->high.y)), 0);
}
