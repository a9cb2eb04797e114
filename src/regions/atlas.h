// What labels made on cells remember of their regions. Moments and borders add up, so the atlas of
// merged labels follows from the old one, and no stage has to go over the cells again.
#pragma once

#include "regions/borders.h"

typedef struct pc_atlas {
  pc_region *of; // by label, from 0 to top
  pc_border *borders;
  size_t border_count;
} pc_atlas;

// The regions must be those of labels->cells.
bool pc_keep_atlas(pc_context *ctx, pc_labels *labels, const pc_region *of, const pc_borders *borders);

// As pc_relabel, and the result has an atlas if the labels have one.
pc_labels *pc_join_labels(pc_context *ctx, const pc_labels *labels, const pc_labels *map);
