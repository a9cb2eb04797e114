#include "draw/draw.h"

pc_labels *pc_splat_points(pc_context *ctx, const pc_cloud *cloud, int width, int height, int size) {
  pc_labels *indices = pc_check_size(ctx, width, height)
                           ? pc_labels_on(ctx, &(pc_image){.width = width, .height = height})
                           : NULL;
  double *nearest = PC_SCRATCH(ctx, double, (size_t)width *height);
  if (!indices || !nearest) return NULL;
  indices->top = cloud->count;
  for (int i = 0; i < indices->count; i++) indices->data[i] = 0, nearest[i] = INFINITY;
  for (int i = 0; i < cloud->count; i++) {
    const double *p = cloud->points[i];
    if (!(p[0] >= 0 && p[0] < width && p[1] >= 0 && p[1] < height)) continue;
    int left = (int)p[0] - size / 2, top = (int)p[1] - size / 2;
    for (int y = pc_maxi(top, 0); y < pc_mini(top + size, height); y++)
      for (int at = y * width + pc_maxi(left, 0); at < y * width + pc_mini(left + size, width); at++)
        if (p[2] < nearest[at]) nearest[at] = p[2], indices->data[at] = i + 1;
  }
  return indices;
}

pc_image *pc_gather_pixels(pc_context *ctx, const pc_image *colours, const pc_labels *indices) {
  pc_image *out = pc_image_new(ctx, PC_COLOURS, indices->width, indices->height, 3);
  for (int k = 0; out && k < 3; k++)
    for (int i = 0; i < indices->count; i++)
      pc_channel(out, k)[i] = indices->data[i] ? pc_channel(colours, k)[indices->data[i] - 1] : 0;
  return out;
}

pc_image *pc_blank(pc_context *ctx, int width, int height) {
  pc_image *canvas = pc_image_new(ctx, PC_COLOURS, width, height, 3);
  if (canvas) memset(canvas->data, 0, 3 * (size_t)width * height * sizeof *canvas->data);
  return canvas;
}

void pc_paste(pc_image *canvas, const pc_image *picture, pc_box box) {
  int right = pc_mini(box.left + box.width, canvas->width),
      bottom = pc_mini(box.top + box.height, canvas->height);
  double across = (double)picture->width / box.width, down = (double)picture->height / box.height;
  for (int k = 0; k < 3; k++)
    for (int y = box.top; y < bottom; y++) {
      const float *from = pc_channel(picture, k) + (size_t)((y - box.top + 0.5) * down) * picture->width;
      float *to = pc_channel(canvas, k) + (size_t)y * canvas->width;
      for (int x = box.left; x < right; x++) to[x] = from[(int)((x - box.left + 0.5) * across)];
    }
}

// The pixel farthest from its region's edge, by a two-pass chessboard distance.
int *pc_label_anchors(pc_context *ctx, const pc_labels *labels) {
  int *anchors = pc_check_dense(ctx, labels) ? PC_SCRATCH(ctx, int, labels->top + 1) : NULL,
      *depths = PC_ZEROED(ctx, int, labels->count);
  if (ctx->failed) return NULL;
  memset(anchors, -1, (labels->top + 1) * sizeof *anchors);
  for (int pass = 0, width = labels->width; pass < 2; pass++)
    for (int n = 0, step = pass ? -1 : 1; n < labels->count; n++) {
      int i = pass ? labels->count - 1 - n : n, label = labels->data[i], beside = i - step,
          over = i - step * width;
      bool inside = n >= width && n % width && labels->data[beside] == label && labels->data[over] == label;
      int depth = inside ? pc_mini(depths[beside] + 1, depths[over] + 2) : 0; // text is wider than it is high
      depths[i] = pass ? pc_mini(depths[i], depth) : depth;
      if (pass && (anchors[label] < 0 || depths[i] > depths[anchors[label]])) anchors[label] = i;
    }
  return anchors;
}
