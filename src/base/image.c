#include "base/image.h"

bool pc_check_size(pc_context *ctx, long long width, long long height) {
  if (width < 1 || height < 1) return pc_fail(ctx, "an image of %lldx%lld has no pixels", width, height);
  if (width <= PC_MAX_PIXELS / height) return true;
  return pc_fail(ctx, "an image of %lldx%lld is past the limit of %d pixels", width, height, PC_MAX_PIXELS);
}

pc_image *pc_image_new(pc_context *ctx, pc_image_kind kind, int width, int height, int channels) {
  if (!pc_check_size(ctx, width, height)) return NULL;
  pc_image *image = PC_KEEP(ctx, pc_image, 1);
  float *data = PC_KEEP(ctx, float, (size_t)width *height *channels);
  if (ctx->failed) return NULL;
  *image = (pc_image){.kind = kind, .width = width, .height = height, .channels = channels, .data = data};
  return image;
}

pc_image *pc_image_like(pc_context *ctx, const pc_image *model, pc_image_kind kind, int channels) {
  pc_image *image = pc_image_new(ctx, kind, model->width, model->height, channels);
  if (!image) return NULL;
  if (kind != PC_RANGE) return image;
  image->rays = model->rays;
  image->step = model->step;
  image->noise = model->noise;
  const void *shared[] = {image->rays.x, image->rays.y, image->rays.z};
  for (int k = 0; k < 3; k++) pc_share(ctx, shared[k]);
  return ctx->failed ? NULL : image;
}

pc_image *pc_image_view(pc_context *ctx, const pc_image *depth) {
  const void *shared[] = {depth->data, depth->scale, depth->rays.x, depth->rays.y, depth->rays.z};
  for (int k = 0; k < 5; k++) pc_share(ctx, shared[k]);
  pc_image *view = pc_keep_copy(ctx, depth, 1, sizeof *depth);
  if (view) view->sites = (pc_sites){0};
  return view;
}

void pc_read_channel(const pc_image *image, int channel, size_t first, int count, float *out) {
  memcpy(out, pc_channel(image, channel) + first, count * sizeof *out);
  if (image->kind != PC_RANGE) return;
  for (int i = 0; i < count; i++) out[i] = out[i] > 0 ? out[i] : NAN;
}

void pc_fill_image(pc_image *image, pc_column values) {
  for (int k = 0; k < image->channels; k++)
    pc_convert(pc_dense(pc_channel(image, k), PC_F32), pc_component(values, k, image->channels),
               pc_pixel_count(image));
}

pc_image *pc_image_with_rays(pc_context *ctx, int width, int height) {
  pc_image *image = pc_image_new(ctx, PC_RANGE, width, height, 1);
  if (!image) return NULL;
  image->rays.x = PC_KEEP(ctx, float, pc_pixel_count(image));
  image->rays.y = PC_KEEP(ctx, float, pc_pixel_count(image));
  image->rays.z = PC_KEEP(ctx, float, pc_pixel_count(image));
  return ctx->failed ? NULL : image;
}

pc_image *pc_ray_image(pc_context *ctx, const pc_image *depth) {
  pc_image *rays = pc_image_like(ctx, depth, PC_VALUES, 3);
  for (int i = 0; rays && i < pc_pixel_count(depth); i++) {
    pc_vec3 ray = pc_ray(depth, i % depth->width, i / depth->width);
    pc_channel(rays, 0)[i] = ray.x;
    pc_channel(rays, 1)[i] = ray.y;
    pc_channel(rays, 2)[i] = ray.z;
  }
  return rays;
}

pc_image *pc_with_rays(pc_context *ctx, const pc_image *depth, const pc_image *rays, const double origin[3]) {
  const float SHORTEST = 1e-3F, LONGEST = 1e3F; // a pinhole's ray at 89.9 degrees is shorter than that
  pc_image *image = pc_image_with_rays(ctx, depth->width, depth->height);
  if (!image) return NULL;
  memcpy(image->rays.origin, origin, sizeof image->rays.origin);
  image->step = depth->step;
  image->noise = depth->noise;
  for (int i = 0; i < pc_pixel_count(depth); i++) {
    pc_vec3 ray = {pc_channel(rays, 0)[i], pc_channel(rays, 1)[i], pc_channel(rays, 2)[i]};
    float length = sqrtf(pc_dot3(ray, ray));
    bool sound = length >= SHORTEST && length <= LONGEST;
    image->data[i] = sound ? depth->data[i] : 0;
    image->rays.x[i] = sound ? ray.x : 0;
    image->rays.y[i] = sound ? ray.y : 0;
    image->rays.z[i] = sound ? ray.z : 0;
  }
  return image;
}

void pc_set_point(pc_image *image, int i, const double point[3]) {
  double ray[3];
  for (int k = 0; k < 3; k++) ray[k] = point[k] - image->rays.origin[k];
  float range = (float)pc_normalize(ray);
  if (!(range >= PC_MIN_DEPTH && range <= PC_MAX_DEPTH)) range = 0;
  image->data[i] = range;
  image->rays.x[i] = range > 0 ? (float)ray[0] : 0;
  image->rays.y[i] = range > 0 ? (float)ray[1] : 0;
  image->rays.z[i] = range > 0 ? (float)ray[2] : 0;
}

bool pc_get_point(const pc_image *image, int i, double point[3]) {
  pc_vec3 ray = pc_ray(image, i % image->width, i / image->width);
  float depth = image->data[i];
  const float offset[3] = {ray.x * depth, ray.y * depth, ray.z * depth};
  for (int k = 0; k < 3; k++) point[k] = depth > 0 ? image->rays.origin[k] + offset[k] : NAN;
  return depth > 0;
}
