// Images and labels in files.
#pragma once

#include "base/labels.h"
#include "base/scalar.h"
#include "io/file.h"

// Raw values pixel by pixel, as an image with a channel each. With `as_depth`, the highest value
// of a 16 or 32-bit unsigned type is "no data", as sensors use it.
pc_image *pc_image_from_values(pc_context *ctx, pc_column values, int width, int height, int channels,
                               bool as_depth);

// x, y and z pixel by pixel, as a range image seen from `origin`.
pc_image *pc_image_from_points(pc_context *ctx, const pc_column xyz[3], int width, int height,
                               const double origin[3]);

// What the caller knows of a frame, and its file may not say.
typedef struct {
  bool has_camera;
  int width, height; // the camera's, or 0
  const char *array; // of an .npz, or NULL
} pc_frame_hints;

// Whether a file is more likely a frame than a cloud. A list of numbers can be either.
bool pc_holds_frame(pc_context *ctx, const char *path, pc_text file, pc_frame_hints hints);

// A range image, if the file holds x, y and z. Otherwise raw depth values of type `stored`, which
// need a camera.
pc_image *pc_parse_image(pc_context *ctx, const char *path, pc_text file, pc_frame_hints hints,
                         pc_type *stored);
pc_image *pc_read_image(pc_context *ctx, const char *path, pc_frame_hints hints, pc_type *stored);

// Red, green and blue from 0 to 255, or one channel of stored intensities.
pc_image *pc_read_colours(pc_context *ctx, const char *path);

// Depth is written as z, and in a PNG in units of 1 / depth_scale. Any other image in a PNG must
// be colours.
bool pc_write_image(pc_context *ctx, const char *path, const pc_image *image, double depth_scale);

pc_labels *pc_read_labels(pc_context *ctx, const char *path, const char *array); // of an .npz
bool pc_write_labels(pc_context *ctx, const char *path, const pc_labels *labels);

bool pc_is_swissranger(pc_text file);
pc_image *pc_read_swissranger(pc_context *ctx, pc_text file);
