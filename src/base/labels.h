// One integer for each pixel, point or node; 0 is "none".
#pragma once

#include "base/image.h"
#include "base/parallel.h"

typedef struct pc_labels {
  int count;
  int width, height; // 0 without a grid
  int top;           // no label is higher
  int32_t *data;
} pc_labels;

// The values of new labels are not set.
pc_labels *pc_labels_new(pc_context *ctx, int count);
pc_labels *pc_labels_on(pc_context *ctx, const pc_image *image);
pc_labels *pc_labels_like(pc_context *ctx, const pc_labels *model);
pc_labels *pc_labels_copy(pc_context *ctx, const pc_labels *labels);

// Sets every label, and `top`. False if a value is no label.
bool pc_fill_labels(pc_labels *labels, pc_column values);

// Stages keep a table with a row for each label, so they refuse labels far above the count.
bool pc_check_dense(pc_context *ctx, const pc_labels *labels);

// How many items carry each label from 0 to top, in scratch memory.
int *pc_label_sizes(pc_context *ctx, const pc_labels *labels);

// Label l becomes map[l - 1].
pc_labels *pc_relabel(pc_context *ctx, const pc_labels *labels, const pc_labels *map);

// Turns sizes[0..top] into new labels: 1 for the largest, 0 for those under min_size. Returns how
// many are left.
int pc_rank_sizes(pc_context *ctx, int *sizes, int top, int min_size);

// Renumbers in place by falling size, and drops regions under min_size.
bool pc_rank_labels(pc_context *ctx, pc_labels *labels, int min_size);

// The same, for a caller that counts its labels as it makes them. Uses the sizes up, which need
// room for top + PC_SHORT_TABLE.
bool pc_rank_counted(pc_context *ctx, pc_labels *labels, int *sizes, int min_size);

// Keeps the labels where the mask is not 0 or, inverted, where it is.
pc_labels *pc_mask_labels(pc_context *ctx, const pc_labels *labels, const pc_labels *mask, bool invert);

// Lists the up to four pixels beside one, and returns how many.
static inline int pc_grid_neighbours(int i, int width, int count, int near[4]) {
  int found = 0, column = i % width;
  if (column > 0) near[found++] = i - 1;
  if (column + 1 < width) near[found++] = i + 1;
  if (i >= width) near[found++] = i - width;
  if (i + width < count) near[found++] = i + width;
  return found;
}
