// Turns a camera's intrinsics and a raster of raw values into a range image.
#pragma once

#include "base/image.h"

enum { PC_DISTORTION_TERMS = 8 };

// All that decides the rays. OpenCV's conventions: the first pixel's centre is (0, 0).
typedef struct {
  double fx, fy, cx, cy;
  double distortion[PC_DISTORTION_TERMS]; // k1, k2, p1, p2, k3, k4, k5, k6; of a fisheye, k1 to k4
  bool fisheye;
  bool radial; // values are lengths of rays, not z
} pc_lens;

typedef struct {
  pc_lens lens;
  int width, height; // 0 if not stated
  bool centred;      // fx and fy are in image widths, and the axis is central
  bool rescale;      // the frame is the same view at another size
  double margin;     // the share of a side, at each end, where an axis shows that the frame is another's
} pc_camera;

// The camera's lens for a frame of this size, unless it cannot belong to such a frame.
bool pc_fit_lens(pc_context *ctx, const pc_camera *camera, int width, int height, pc_lens *lens);

// Whether the rays cost work for each pixel, and not only for each row and column.
bool pc_is_costly(const pc_lens *lens);

// Makes a range image, in place, of an image whose one channel holds raw values.
bool pc_add_rays(pc_context *ctx, pc_image *image, const pc_lens *lens);

// The range image of a frame of ones. Other frames of that lens and size can borrow its rays.
pc_image *pc_unit_frame(pc_context *ctx, const pc_lens *lens, int width, int height);
bool pc_borrow_rays(pc_context *ctx, pc_image *image, const pc_image *unit);

// Divides by the values a metre, and clears the depths outside a range.
void pc_scale_depth(pc_image *image, double depth_scale, double min_depth, double max_depth);
static inline void pc_limit_depth(pc_image *image, double min_depth, double max_depth) {
  pc_scale_depth(image, 1, min_depth, max_depth);
}
