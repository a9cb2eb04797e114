// What mean shift hands to the fill that makes superpixels of it.
#pragma once

#include "range/range.h"

typedef struct {
  float *at[3];   // each pixel's mode
  float *reach;   // the squared distance within which another mode joins it
  float *support; // how many pixels of its window it draws on; 0 for "no data"
  int pitch;
} pc_modes;

bool pc_fill_modes(pc_context *ctx, const pc_modes *modes, const pc_meanshift_options *options,
                   pc_labels *out);
