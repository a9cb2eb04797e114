// A range image as sites (see base/moments.h).
#include "range/range.h"

#include "base/order.h"

enum { CHUNK_PIXELS = 1 << 12 };

typedef struct {
  const pc_image *image;
  pc_noise noise;
  pc_sites sites;
} site_job;

static void fill_rows(void *data, pc_span rows) {
  const site_job job = *(site_job *)data;
  const pc_image image = *job.image;
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < image.width; column += PC_LANES) {
      size_t at = (size_t)row * image.width + column;
      pc_floats depth = pc_loadf(image.data + at), w = pc_only(pc_positive(depth), 1 / depth);
      pc_floats scale = pc_only(pc_positive(depth), 1 / pc_noises_at(job.noise, w));
      pc_vectors rays = pc_times(pc_load_rays(&image, column, row), scale);
      int count = image.width - column;
      pc_store_first(job.sites.x + at, rays.x, count), pc_store_first(job.sites.y + at, rays.y, count);
      pc_store_first(job.sites.z + at, rays.z, count), pc_store_first(job.sites.w + at, w * scale, count);
    }
}

bool pc_fill_sites(pc_context *ctx, const pc_image *image, pc_noise noise, pc_sites sites) {
  return pc_parallel(ctx, fill_rows, &(site_job){image, noise, sites}, image->height,
                     pc_rows_in_chunk(image, CHUNK_PIXELS));
}

bool pc_image_sites(pc_context *ctx, const pc_image *image, pc_sites *sites) {
  *sites = image->sites;
  if (sites->w) return true;
  int count = pc_pixel_count(image);
  *sites = (pc_sites){PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count),
                      PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count)};
  pc_noise noise;
  return !ctx->failed && pc_measure_noise(ctx, image, &noise) && pc_fill_sites(ctx, image, noise, *sites);
}

pc_frame pc_image_frame(const pc_image *image) {
  const double *origin = image->rays.origin;
  return (pc_frame){.model = PC_ALONG_RAYS,
                    .origin = {origin[0], origin[1], origin[2]},
                    .unit = 1,
                    .correlation = pc_maxf(image->noise.correlation, 1)};
}

double pc_pixel_angle(const pc_image *image) {
  enum { SPAN = 8 }; // pairs that are compared; the ray of a cell on an edge is off its centre
  float squares[SPAN];
  int found = 0, middle = image->height / 2 * image->width + (image->width - SPAN) / 2;
  for (int count = pc_pixel_count(image), k = 0; k < count && found < SPAN; k++) {
    int i = (k + pc_maxi(middle, 0)) % count, column = i % image->width;
    if (column + 1 == image->width || !(image->data[i] > 0 && image->data[i + 1] > 0)) continue;
    pc_vec3 a = pc_ray(image, column, i / image->width), b = pc_ray(image, column + 1, i / image->width);
    pc_vec3 apart = {b.x - a.x, b.y - a.y, b.z - a.z};
    squares[found++] = pc_dot3(apart, apart) / pc_dot3(a, a);
  }
  return sqrtf(pc_quantile(squares, found, 0.5));
}

double pc_slope(const pc_moments *moments, const pc_plane *plane) {
  double facing = pc_facing(moments, plane, PC_ALONG_RAYS);
  return sqrt(pc_dot(plane->n, plane->n) * pc_max(1 - facing * facing, 0));
}
