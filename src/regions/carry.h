// Carries labels from cells to all the data. Each pixel or point takes the nearest plane among those of the
// cells around it, if it is near enough. A region that is to be dropped still competes, or its neighbours
// would creep onto it. range/carry.c and cloud/carry.c find those cells.
#pragma once

#include "regions/graph.h"

#define PC_MAX_CARRIED 5.0F // standard deviations; noise alone puts under one point in a million farther

typedef struct {
  pc_planef plane; // NaN if the region has none
  float spread;
  int32_t name; // the label that it gives
  float shift;  // on a grid: the least noise that its slope makes
} pc_target;

typedef struct {
  const pc_labels *map; // optional: what each label becomes
  int min_size;
  const pc_labels *owners; // optional, in a cloud: each point's cell, from 1; by default the closest
} pc_carry_options;

// By label, in scratch memory. Names fall in the order of size already, so that few change when they are
// ranked.
pc_target *pc_targets_of(pc_context *ctx, const pc_graph *graph, const pc_labels *map);

// Ranks carried labels by their `sizes`, which it uses up, and sets each node's final label in `became`.
bool pc_rank_carried(pc_context *ctx, pc_labels *labels, int *sizes, int min_size, const pc_target *targets,
                     pc_labels *became);
