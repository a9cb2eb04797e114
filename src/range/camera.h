// Turns a camera's intrinsics and a raster of raw values into a range image.
#pragma once

#include "base/image.h"

enum { PC_DISTORTION_TERMS = 8 };

// OpenCV's conventions: the first pixel's centre is (0, 0).
typedef struct {
  double fx, fy, cx, cy;
  double distortion[PC_DISTORTION_TERMS]; // k1, k2, p1, p2, k3, k4, k5, k6
  bool centred;                           // fx and fy are in image widths, and the axis is central
  bool radial;                            // values are lengths of rays, not z
  double depth_scale;                     // values a metre
  double min_depth, max_depth;            // metres
} pc_camera;

// The image's one channel holds raw values, and is converted in place.
bool pc_apply_camera(pc_context *ctx, pc_image *image, const pc_camera *camera);

// Clears the depths outside a range.
void pc_limit_depth(pc_image *image, double min_depth, double max_depth);
