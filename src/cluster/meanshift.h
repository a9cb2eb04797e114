// Mean shift and the superpixels that are filled from its modes.
#pragma once

#include "cluster/features.h"

typedef struct {
  double bandwidth; // in units of the features' scale, which is 1 if they have none
  double join;      // modes this close make one superpixel; a share of the bandwidth
  int iterations;
  int min_size;
  int radius, tile; // on a grid: of the window; superpixels stay inside squares of this side, or 0
  bool checkered;   // on a grid: the window holds only the pixels of its centre's colour on a chessboard
  int max_size;     // off the grid
} pc_meanshift_options;

// Sets the labels' values and `top`. Without windows, the features lie on their grid.
bool pc_meanshift(pc_context *ctx, const pc_image *features, const pc_windows *windows,
                  const pc_meanshift_options *options, pc_labels *out);
