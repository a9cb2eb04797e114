// Features are the channels of an image. A cloud's fields become an image of one row.
#pragma once

#include "base/cloud.h"
#include "base/vector.h"

// The neighbours of features that lie on no grid. Neighbour n of item i is lists[n * pitch + i]; an
// item with too few names the item count in their place. Rows are padded to whole vectors.
typedef struct {
  int32_t *lists;
  int size;
  size_t pitch;
  int axis; // the first of three channels that are a direction without a sign, or -1
} pc_windows;

// scale.c
// How much `width` channels from `first` on differ between nearby items. Without windows, on the grid.
float pc_measure_scale(const pc_image *features, int first, int width, const pc_windows *windows);

// Writes the scale of one channel: its own, or else the measured one.
void pc_read_scale(const pc_image *image, int channel, float *out);

// The scale as an image: its own, or else the measured one.
pc_image *pc_scale_image(pc_context *ctx, const pc_image *image);

// The scale has one channel or the image's number, and one pixel or the image's number. NULL is none.
pc_image *pc_with_scale(pc_context *ctx, const pc_image *image, const pc_image *scale);

// channels.c
typedef struct {
  const pc_image *image;
  int channel;
} pc_source;

// A plain image of channels from images of one size. It has a scale if any of them has.
pc_image *pc_gather_channels(pc_context *ctx, const pc_source *sources, int count);

// The mean of each channel for each label from 1, in scratch memory.
double *pc_region_means(pc_context *ctx, const pc_image *features, const pc_labels *labels);

// luv.c
pc_image *pc_luv(pc_context *ctx, const pc_image *colours);
