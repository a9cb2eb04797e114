#include "range/camera.h"

#include "base/parallel.h"
#include "base/vector.h"

enum { CHUNK_PIXELS = 1 << 13, NEWTON_STEPS = 6 };
static const float MAX_MISS = 0.05F; // pixels; past its valid field a lens model has no inverse
static const float MAX_SLOPE = 1e6F; // of a ray against the axis

typedef struct {
  pc_image *image;
  const pc_camera *camera;
} camera_job;

typedef struct {
  float k1, k2, p1, p2, k3, k4, k5, k6;
} lens;

// Where the lens puts a ray, and the symmetric derivative of that.
typedef struct {
  float x, y, xx, xy, yy;
} projection;

// Brown-Conrady with OpenCV's rational terms.
static inline projection distort(lens l, float x, float y) {
  float r = x * x + y * y, over = 1 / (1 + r * (l.k4 + r * (l.k5 + r * l.k6)));
  float gain = (1 + r * (l.k1 + r * (l.k2 + r * l.k3))) * over;
  float slope =
      2 * over * (l.k1 + r * (2 * l.k2 + 3 * r * l.k3) - gain * (l.k4 + r * (2 * l.k5 + 3 * r * l.k6)));
  return (projection){x * gain + 2 * l.p1 * x * y + l.p2 * (r + 2 * x * x),
                      y * gain + 2 * l.p2 * x * y + l.p1 * (r + 2 * y * y),
                      gain + slope * x * x + 2 * l.p1 * y + 6 * l.p2 * x,
                      slope * x * y + 2 * l.p1 * x + 2 * l.p2 * y,
                      gain + slope * y * y + 2 * l.p2 * x + 6 * l.p1 * y};
}

static inline void undistort_row(lens l, const pc_camera *camera, float v, int width, float *x, float *y,
                                 float *depth) {
  float cx = (float)camera->cx, fx = (float)camera->fx;
  for (int step = 0; step < NEWTON_STEPS; step++) {
    PC_SIMD for (int i = 0; i < width; i++) {
      projection p = distort(l, x[i], y[i]);
      float dx = p.x - ((float)i - cx) / fx, dy = p.y - v, over = 1 / (p.xx * p.yy - p.xy * p.xy);
      x[i] -= (p.yy * dx - p.xy * dy) * over, y[i] -= (p.xx * dy - p.xy * dx) * over;
    }
  }
  PC_SIMD for (int i = 0; i < width; i++) {
    projection p = distort(l, x[i], y[i]);
    float miss = fabsf(p.x - ((float)i - cx) / fx) + fabsf(p.y - v), value = depth[i];
    bool inverted = (miss * fabsf(fx) < MAX_MISS) & (p.xx > 0) & (p.xx * p.yy > p.xy * p.xy);
    depth[i] = inverted ? value : 0;
  }
}

static void correct_rays(void *data, pc_span rows) {
  const camera_job *job = data;
  const pc_camera *camera = job->camera;
  const double *d = camera->distortion;
  lens l = {(float)d[0], (float)d[1], (float)d[2], (float)d[3],
            (float)d[4], (float)d[5], (float)d[6], (float)d[7]};
  int width = job->image->width;
  for (int row = rows.begin; row < rows.end; row++) {
    size_t first = (size_t)row * width;
    float *x = job->image->rays.x + first, *y = job->image->rays.y + first, *z = job->image->rays.z + first;
    float *depth = job->image->data + first, v = (float)((row - camera->cy) / camera->fy);
    for (int i = 0; i < width; i++) x[i] = (float)((i - camera->cx) / camera->fx), y[i] = v, z[i] = 1;
    undistort_row(l, camera, v, width, x, y, depth);
    for (int i = 0; i < width; i++)
      if (!(fabsf(x[i]) + fabsf(y[i]) < MAX_SLOPE)) x[i] = y[i] = depth[i] = 0;
  }
}

static bool make_rays(pc_context *ctx, pc_image *image, const pc_camera *camera) {
  bool distorted = false;
  for (int k = 0; k < PC_DISTORTION_TERMS; k++) distorted |= camera->distortion[k] != 0;
  double widest = pc_max((fabs(camera->cx) + image->width) / fabs(camera->fx),
                         (fabs(camera->cy) + image->height) / fabs(camera->fy));
  if (!(widest < MAX_SLOPE))
    return pc_fail(ctx, "the camera's fx and fy must be focal lengths in pixels, not %g and %g", camera->fx,
                   camera->fy);
  pc_rays *rays = &image->rays;
  rays->x = PC_KEEP(ctx, float, distorted ? pc_pixel_count(image) : image->width);
  rays->y = PC_KEEP(ctx, float, distorted ? pc_pixel_count(image) : image->height);
  rays->z = distorted ? PC_KEEP(ctx, float, pc_pixel_count(image)) : NULL;
  if (ctx->failed) return false;
  if (distorted)
    return pc_parallel(ctx, correct_rays, &(camera_job){image, camera}, image->height,
                       pc_ceil_div(CHUNK_PIXELS, image->width));
  for (int column = 0; column < image->width; column++)
    rays->x[column] = (float)((column - camera->cx) / camera->fx);
  for (int row = 0; row < image->height; row++) rays->y[row] = (float)((row - camera->cy) / camera->fy);
  return true;
}

static void scale_depth(pc_image *image, const pc_camera *camera) {
  pc_floats low = pc_splat(pc_maxf((float)camera->min_depth, PC_MIN_DEPTH)),
            high = pc_splat(pc_minf((float)camera->max_depth, PC_MAX_DEPTH));
  float *depth = image->data, scale = (float)camera->depth_scale;
  for (int i = 0, count = pc_pixel_count(image); i < count; i += PC_LANES) {
    pc_floats metres = pc_loadf(depth + i) / scale;
    pc_storef(depth + i, pc_only(pc_at_most(low, metres) & pc_at_most(metres, high), metres));
  }
}

bool pc_apply_camera(pc_context *ctx, pc_image *image, const pc_camera *given) {
  pc_camera in_pixels = *given, *camera = &in_pixels;
  if (camera->centred) {
    camera->fx *= image->width, camera->fy *= image->width;
    camera->cx = (image->width - 1) / 2.0, camera->cy = (image->height - 1) / 2.0;
  }
  image->kind = PC_RANGE;
  if (!make_rays(ctx, image, camera)) return false;
  for (int row = 0; camera->radial && row < image->height; row++)
    for (int column = 0; column < image->width; column++) {
      pc_vec3 ray = pc_ray(image, column, row);
      image->data[row * image->width + column] /= sqrtf(pc_dot3(ray, ray));
    }
  scale_depth(image, camera);
  return true;
}

void pc_limit_depth(pc_image *image, double min_depth, double max_depth) {
  pc_camera limits = {.depth_scale = 1, .min_depth = min_depth, .max_depth = max_depth};
  scale_depth(image, &limits);
}
