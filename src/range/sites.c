// A range image as sites (see base/moments.h), and the regions that labels make of them.
#include "range/range.h"

void pc_fill_sites(const pc_image *image, pc_noise noise, pc_sites sites) {
  for (int row = 0; row < image->height; row++)
    for (int column = 0; column < image->width; column += PC_LANES) {
      size_t at = (size_t)row * image->width + column; // a store past the row is overwritten, or is padding
      pc_floats depth = pc_loadf(image->data + at), w = pc_only(pc_positive(depth), 1 / depth);
      pc_floats scale = pc_only(pc_positive(depth), 1 / pc_noises_at(noise, w));
      pc_vectors rays = pc_times(pc_load_rays(image, column, row), scale);
      pc_storef(sites.x + at, rays.x), pc_storef(sites.y + at, rays.y), pc_storef(sites.z + at, rays.z),
          pc_storef(sites.w + at, w * scale);
    }
}

bool pc_image_sites(pc_context *ctx, const pc_image *image, pc_sites *sites) {
  *sites = image->sites;
  if (sites->w) return true;
  int count = pc_pixel_count(image);
  *sites = (pc_sites){PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count),
                      PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count)};
  pc_noise noise;
  if (ctx->failed || !pc_measure_noise(ctx, image, &noise)) return false;
  pc_fill_sites(image, noise, *sites);
  return true;
}

pc_frame pc_image_frame(const pc_image *image) {
  const double *origin = image->rays.origin;
  return (pc_frame){.model = PC_ALONG_RAYS,
                    .origin = {origin[0], origin[1], origin[2]},
                    .unit = 1,
                    .correlation = pc_maxf(image->noise.correlation, 1)};
}

bool pc_image_regions(pc_context *ctx, const pc_image *image, const pc_labels *labels, pc_regions *regions,
                      pc_borders *borders) {
  pc_sites sites;
  pc_frame frame = pc_image_frame(image);
  return pc_image_sites(ctx, image, &sites) && pc_gather_regions(ctx, sites, &frame, labels, regions) &&
         pc_grid_borders(ctx, labels, sites, borders);
}

double pc_pixel_angle(const pc_image *image) {
  for (int count = pc_pixel_count(image), k = 0; k < count; k++) {
    int i = (k + image->height / 2 * image->width + image->width / 2) % count, column = i % image->width;
    if (column + 1 == image->width || !(image->data[i] > 0 && image->data[i + 1] > 0)) continue;
    pc_vec3 a = pc_ray(image, column, i / image->width), b = pc_ray(image, column + 1, i / image->width);
    pc_vec3 apart = {b.x - a.x, b.y - a.y, b.z - a.z};
    return sqrtf(pc_dot3(apart, apart) / pc_dot3(a, a));
  }
  return 0;
}

double pc_slope(const pc_moments *moments, const pc_plane *plane) {
  double facing = pc_facing(moments, plane, PC_ALONG_RAYS);
  return sqrt(pc_dot(plane->n, plane->n) * pc_max(1 - facing * facing, 0));
}
