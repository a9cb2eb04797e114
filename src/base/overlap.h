// What two labellings have in common, and the connected pieces of one.
#pragma once

#include "base/labels.h"

typedef struct {
  int32_t a, b, count;
} pc_overlap;

// Every pair of labels that occurs, 0 included, by rising a and then b. In scratch memory.
pc_overlap *pc_overlaps(pc_context *ctx, const pc_labels *a, const pc_labels *b, int *count);

// A label for each four-connected piece of a grid's labels, by first pixel.
pc_labels *pc_split_labels(pc_context *ctx, const pc_labels *labels);
