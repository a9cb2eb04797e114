#include "range/camera.h"

#include "base/parallel.h"
#include "base/vector.h"

enum { CHUNK_PIXELS = 1 << 13, NEWTON_STEPS = 6 };
enum { LEAST_SENSOR_SIDE = 100 };    // pixels; a smaller frame is likely a window, whose axis may be anywhere
static const float MAX_MISS = 0.05F; // pixels; past its valid field a lens model has no inverse
static const float MAX_SLOPE = 1e6F; // of a ray against the axis

static bool rescale(pc_context *ctx, const pc_camera *camera, int width, int height, pc_lens *lens) {
  if (!camera->width || !camera->height)
    return pc_fail(ctx, "the camera states no size to rescale from: pass rescale = { width, height } "
                        "(--rescale-from WxH)");
  double x = (double)width / camera->width, y = (double)height / camera->height;
  if (fabs(x / y - 1) > 1.0 / width + 1.0 / height) // more than rounding each side can explain
    return pc_fail(ctx,
                   "the image is %dx%d, and the camera's %dx%d is another shape: rescaling undoes no crop",
                   width, height, camera->width, camera->height);
  lens->fx *= x;
  lens->fy *= y;
  lens->cx = (lens->cx + 0.5) * x - 0.5;
  lens->cy = (lens->cy + 0.5) * y - 0.5;
  return true;
}

static bool is_off_centre(const pc_camera *camera, double centre, int side) {
  return side >= LEAST_SENSOR_SIDE && fabs((centre + 0.5) / side - 0.5) > 0.5 - camera->margin;
}

static bool check_frame(pc_context *ctx, const pc_camera *camera, int width, int height,
                        const pc_lens *lens) {
  if ((camera->width && camera->width != width) || (camera->height && camera->height != height))
    return pc_fail(
        ctx,
        "the image is %dx%d, but the camera is for %dx%d; if that is the same view at another size, "
        "pass rescale = true (--rescale)",
        width, height, camera->width, camera->height);
  if ((!camera->width && is_off_centre(camera, lens->cx, width)) ||
      (!camera->height && is_off_centre(camera, lens->cy, height)))
    return pc_fail(
        ctx,
        "the camera's centre (cx %g, cy %g) is far from that of a %dx%d image, so it is for another "
        "size: pass that as rescale = { width, height } (--rescale-from WxH); for a crop, give the "
        "camera the image's width and height",
        lens->cx, lens->cy, width, height);
  return true;
}

bool pc_fit_lens(pc_context *ctx, const pc_camera *camera, int width, int height, pc_lens *lens) {
  *lens = camera->lens;
  if (camera->centred) {
    int across = camera->rescale && camera->width ? camera->width : width;
    int down = camera->rescale && camera->height ? camera->height : height;
    lens->fx *= across;
    lens->fy *= across;
    lens->cx = (across - 1) / 2.0;
    lens->cy = (down - 1) / 2.0;
  }
  if (camera->rescale && !rescale(ctx, camera, width, height, lens)) return false;
  if (!camera->rescale && !check_frame(ctx, camera, width, height, lens)) return false;
  double widest =
      pc_max((fabs(lens->cx) + width) / fabs(lens->fx), (fabs(lens->cy) + height) / fabs(lens->fy));
  return widest < MAX_SLOPE ||
         pc_fail(ctx, "the camera's fx and fy must be focal lengths in pixels, not %g and %g", lens->fx,
                 lens->fy);
}

typedef struct {
  pc_image *image;
  const pc_lens *lens;
} lens_job;

typedef struct {
  float k1, k2, p1, p2, k3, k4, k5, k6;
} terms;

// Where the lens puts a ray, and the symmetric derivative of that.
typedef struct {
  float x, y, xx, xy, yy;
} projection;

// Brown-Conrady with OpenCV's rational terms.
static inline projection distort(terms l, float x, float y) {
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

static inline void undistort_row(const pc_lens *lens, int width, float *x, float *y, float *depth) {
  const double *d = lens->distortion;
  terms l = {(float)d[0], (float)d[1], (float)d[2], (float)d[3],
             (float)d[4], (float)d[5], (float)d[6], (float)d[7]};
  float cx = (float)lens->cx, fx = (float)lens->fx, v = y[0];
  for (int step = 0; step < NEWTON_STEPS; step++) {
    PC_SIMD for (int i = 0; i < width; i++) {
      projection p = distort(l, x[i], y[i]);
      float dx = p.x - ((float)i - cx) / fx, dy = p.y - v, over = 1 / (p.xx * p.yy - p.xy * p.xy);
      x[i] -= (p.yy * dx - p.xy * dy) * over;
      y[i] -= (p.xx * dy - p.xy * dx) * over;
    }
  }
  PC_SIMD for (int i = 0; i < width; i++) {
    projection p = distort(l, x[i], y[i]);
    float miss = fabsf(p.x - ((float)i - cx) / fx) + fabsf(p.y - v), value = depth[i];
    bool inverted = (miss * fabsf(fx) < MAX_MISS) & (p.xx > 0) & (p.xx * p.yy > p.xy * p.xy);
    depth[i] = inverted ? value : 0;
  }
}

// Kannala-Brandt, as in OpenCV's fisheye module: a ray at the angle t from the axis lands at the radius
// t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8). Returns tan t over that radius, or NaN if no ray ahead does.
static double fisheye_stretch(const pc_lens *lens, double radius) {
  const double *k = lens->distortion;
  double angle = radius, miss = 0, slope = 1;
  for (int step = 0; step <= NEWTON_STEPS; step++) {
    angle -= miss / slope;
    double s = angle * angle;
    miss = angle * (1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3])))) - radius;
    slope = 1 + s * (3 * k[0] + s * (5 * k[1] + s * (7 * k[2] + s * 9 * k[3])));
  }
  if (!(fabs(miss * lens->fx) < MAX_MISS && slope > 0 && angle >= 0 && angle < M_PI_2)) return NAN;
  return radius > 0 ? tan(angle) / radius : 1;
}

static void unbend_row(const pc_lens *lens, int width, float *x, float *y) {
  for (int i = 0; i < width; i++) {
    float stretch = (float)fisheye_stretch(lens, sqrtf(x[i] * x[i] + y[i] * y[i]));
    x[i] *= stretch;
    y[i] *= stretch;
  }
}

static void correct_rays(void *data, pc_span rows) {
  const lens_job *job = data;
  const pc_lens *lens = job->lens;
  int width = job->image->width;
  for (int row = rows.begin; row < rows.end; row++) {
    size_t first = (size_t)row * width;
    float *x = job->image->rays.x + first, *y = job->image->rays.y + first, *z = job->image->rays.z + first;
    float *depth = job->image->data + first;
    for (int i = 0; i < width; i++) {
      x[i] = (float)((i - lens->cx) / lens->fx);
      y[i] = (float)((row - lens->cy) / lens->fy);
      z[i] = 1;
    }
    if (lens->fisheye)
      unbend_row(lens, width, x, y);
    else
      undistort_row(lens, width, x, y, depth);
    for (int i = 0; i < width; i++)
      if (!(fabsf(x[i]) + fabsf(y[i]) < MAX_SLOPE)) x[i] = y[i] = depth[i] = 0;
  }
}

static bool is_distorting(const pc_lens *lens) {
  bool distorting = lens->fisheye;
  for (int k = 0; k < PC_DISTORTION_TERMS; k++) distorting |= lens->distortion[k] != 0;
  return distorting;
}

bool pc_is_costly(const pc_lens *lens) { return lens->radial || is_distorting(lens); }

static bool make_rays(pc_context *ctx, pc_image *image, const pc_lens *lens) {
  bool distorting = is_distorting(lens);
  pc_rays *rays = &image->rays;
  rays->x = PC_KEEP(ctx, float, distorting ? pc_pixel_count(image) : image->width);
  rays->y = PC_KEEP(ctx, float, distorting ? pc_pixel_count(image) : image->height);
  rays->z = distorting ? PC_KEEP(ctx, float, pc_pixel_count(image)) : NULL;
  if (ctx->failed) return false;
  if (distorting)
    return pc_parallel(ctx, correct_rays, &(lens_job){image, lens}, image->height,
                       pc_ceil_div(CHUNK_PIXELS, image->width));
  for (int column = 0; column < image->width; column++)
    rays->x[column] = (float)((column - lens->cx) / lens->fx);
  for (int row = 0; row < image->height; row++) rays->y[row] = (float)((row - lens->cy) / lens->fy);
  return true;
}

bool pc_add_rays(pc_context *ctx, pc_image *image, const pc_lens *lens) {
  image->kind = PC_RANGE;
  if (!make_rays(ctx, image, lens)) return false;
  for (int row = 0; lens->radial && row < image->height; row++)
    for (int column = 0; column < image->width; column++) {
      pc_vec3 ray = pc_ray(image, column, row);
      image->data[row * image->width + column] /= sqrtf(pc_dot3(ray, ray));
    }
  return true;
}

pc_image *pc_unit_frame(pc_context *ctx, const pc_lens *lens, int width, int height) {
  pc_image *unit = pc_image_new(ctx, PC_RANGE, width, height, 1);
  if (!unit) return NULL;
  for (int i = 0, count = width * height; i < count; i++) unit->data[i] = 1;
  return pc_add_rays(ctx, unit, lens) ? unit : NULL;
}

bool pc_borrow_rays(pc_context *ctx, pc_image *image, const pc_image *unit) {
  image->kind = PC_RANGE;
  image->rays = unit->rays;
  float *depth = image->data;
  PC_SIMD for (int i = 0, count = pc_pixel_count(image); i < count; i++) depth[i] *= unit->data[i];
  return pc_share(ctx, unit->rays.x) && pc_share(ctx, unit->rays.y) && pc_share(ctx, unit->rays.z);
}

void pc_scale_depth(pc_image *image, double depth_scale, double min_depth, double max_depth) {
  pc_floats low = pc_splat(pc_maxf((float)min_depth, PC_MIN_DEPTH));
  pc_floats high = pc_splat(pc_minf((float)max_depth, PC_MAX_DEPTH));
  float *depth = image->data, scale = (float)depth_scale;
  for (int i = 0, count = pc_pixel_count(image); i < count; i += PC_LANES) {
    pc_floats metres = pc_loadf(depth + i) / scale;
    pc_storef(depth + i, pc_only(pc_at_most(low, metres) & pc_at_most(metres, high), metres));
  }
}
