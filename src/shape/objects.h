// The things that stand on a plane. Lengths are in a chart of that plane, whose z is the height.
#pragma once

#include "shape/net.h"
#include "shape/shape.h"

typedef enum { PC_BOX, PC_WALL, PC_OTHER } pc_object_kind;

typedef struct {
  pc_object_kind kind;
  pc_rectangle footprint;
  double base, top;
  double margin; // within which a cell beside a box or a wall is part of it
  int count;
} pc_object;

typedef struct {
  const pc_net *net;
  const pc_face *planes; // by label, from 1 at planes[0]
  pc_chart chart;
  double gap, min_height, max_height; // 0 for the first two follows the plane's size and noise
  double rms;                         // the plane's
  int min_size;
} pc_object_search;

typedef struct {
  pc_labels *labels;
  pc_object *list; // one for each label, largest first
} pc_objects;

bool pc_find_objects(pc_context *ctx, pc_object_search search, pc_objects *found);
