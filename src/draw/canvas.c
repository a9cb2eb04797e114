#include "draw/draw.h"

// For each pixel, the nearest thing so far and its depth.
typedef struct {
  pc_labels *indices;
  double *depths;
} depth_buffer;

static bool open_buffer(pc_context *ctx, int width, int height, int top, depth_buffer *buffer) {
  if (!pc_check_size(ctx, width, height)) return false;
  *buffer = (depth_buffer){pc_labels_on(ctx, &(pc_image){.width = width, .height = height}),
                           PC_SCRATCH(ctx, double, (size_t)height *width)};
  if (ctx->failed) return false;
  buffer->indices->top = top;
  memset(buffer->indices->data, 0, buffer->indices->count * sizeof(int32_t));
  for (int i = 0; i < buffer->indices->count; i++) buffer->depths[i] = INFINITY;
  return true;
}

static inline void plot(depth_buffer buffer, int pixel, double depth, int index) {
  if (!(depth < buffer.depths[pixel])) return;
  buffer.depths[pixel] = depth;
  buffer.indices->data[pixel] = index;
}

pc_labels *pc_splat_points(pc_context *ctx, const pc_cloud *cloud, int width, int height, int size) {
  depth_buffer buffer;
  if (!open_buffer(ctx, width, height, cloud->count, &buffer)) return NULL;
  for (int i = 0; i < cloud->count; i++) {
    const double *p = cloud->points[i];
    if (!(p[0] >= 0 && p[0] < width && p[1] >= 0 && p[1] < height)) continue;
    int left = (int)p[0] - size / 2, top = (int)p[1] - size / 2;
    for (int y = pc_maxi(top, 0); y < pc_mini(top + size, height); y++)
      for (int at = y * width + pc_maxi(left, 0); at < y * width + pc_mini(left + size, width); at++)
        plot(buffer, at, p[2], i + 1);
  }
  return buffer.indices;
}

// Twice the area of a triangle; positive if it is anticlockwise in the picture, whose y runs down.
static double turn_of(const double *a, const double *b, const double *c) {
  return (b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1]);
}

static void fill_triangle(depth_buffer buffer, const double *a, const double *b, const double *c, int index) {
  double whole = turn_of(a, b, c);
  if (!(whole > 0 && whole < INFINITY)) return;
  int low[2], high[2], sides[2] = {buffer.indices->width, buffer.indices->height};
  for (int k = 0; k < 2; k++) {
    low[k] = (int)pc_min(pc_max(pc_min(a[k], pc_min(b[k], c[k])), 0), sides[k]);
    high[k] = (int)pc_min(pc_max(pc_max(a[k], pc_max(b[k], c[k])) + 1, 0), sides[k]);
  }
  for (int y = low[1]; y < high[1]; y++)
    for (int x = low[0]; x < high[0]; x++) {
      const double p[2] = {x + 0.5, y + 0.5}, u = turn_of(b, c, p), v = turn_of(c, a, p),
                   w = turn_of(a, b, p);
      if (u >= 0 && v >= 0 && w >= 0)
        plot(buffer, y * sides[0] + x, (u * a[2] + v * b[2] + w * c[2]) / whole, index);
    }
}

pc_labels *pc_fill_triangles(pc_context *ctx, const pc_cloud *cloud, const pc_labels *corners, int width,
                             int height) {
  depth_buffer buffer;
  if (!open_buffer(ctx, width, height, corners->count / 3, &buffer)) return NULL;
  for (int t = 0; t < corners->count / 3 && pc_proceed(ctx); t++) {
    const int32_t *c = corners->data + 3 * t;
    if (c[0] && c[1] && c[2])
      fill_triangle(buffer, cloud->points[c[0] - 1], cloud->points[c[1] - 1], cloud->points[c[2] - 1], t + 1);
  }
  return buffer.indices;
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
      if (box.width == picture->width && right > box.left)
        memcpy(to + box.left, from, (right - box.left) * sizeof *to);
      else
        for (int x = box.left; x < right; x++) to[x] = from[(int)((x - box.left + 0.5) * across)];
    }
}

// One pass of a distance transform, forwards or backwards. Text is wider than it is high, so a row
// counts for two columns.
static inline void limit_depths(const pc_labels *labels, int step, uint16_t *depths) {
  ptrdiff_t width = labels->width, first = step > 0 ? 0 : labels->count - 1;
  for (ptrdiff_t row = 0; row < labels->height; row++) {
    const int32_t *label = labels->data + first + step * row * width;
    uint16_t *depth = depths + first + step * row * width;
    for (ptrdiff_t x = 0; x != step * width; x += step) // apart from the next loop, this one vectorises
      depth[x] =
          row && label[x - step * width] == label[x] ? pc_mini(depth[x], depth[x - step * width] + 2) : 0;
    int latest = depth[0] = 0;
    for (ptrdiff_t x = step; x != step * width; x += step)
      depth[x] = latest = label[x - step] == label[x] ? pc_mini(depth[x], latest + 1) : 0;
  }
}

// The pixel farthest from its region's edge.
int *pc_label_anchors(pc_context *ctx, const pc_labels *labels) {
  if (!pc_check_dense(ctx, labels)) return NULL;
  int *anchors = PC_SCRATCH(ctx, int, labels->top + 1), *deepest = PC_SCRATCH(ctx, int, labels->top + 1);
  uint16_t *depths = PC_SCRATCH(ctx, uint16_t, labels->count);
  if (ctx->failed) return NULL;
  for (int label = 0; label <= labels->top; label++) anchors[label] = deepest[label] = -1;
  memset(depths, -1, labels->count * sizeof *depths);
  limit_depths(labels, 1, depths), limit_depths(labels, -1, depths);
  for (int i = labels->count - 1; i >= 0; i--)
    if (depths[i] > deepest[labels->data[i]])
      anchors[labels->data[i]] = i, deepest[labels->data[i]] = depths[i];
  return anchors;
}
