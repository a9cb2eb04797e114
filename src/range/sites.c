// A range image as sites (see base/moments.h), and the regions that labels make of them.
#include "range/range.h"

typedef struct {
  const pc_image *image;
  pc_noise noise;
  pc_sites sites;
} site_job;

// A pinhole row's spare rays go where its sites' y and z will be.
static void make_sites(site_job *job, pc_span rows) {
  const pc_image *image = job->image;
  const pc_noise noise = job->noise;
  int width = image->width;
  for (int row = rows.begin; row < rows.end; row++) {
    size_t first = (size_t)row * width;
    pc_sites out = pc_sites_from(job->sites, first);
    pc_ray_row rays = {image->rays.x, out.y, out.z};
    if (image->rays.z)
      rays = pc_rays_in_row(image, row, NULL);
    else
      for (int i = 0; i < width; i++) out.y[i] = image->rays.y[row], out.z[i] = 1;
    const float *depth = image->data + first;
    PC_SIMD for (int i = 0; i < width; i++) {
      float w = depth[i] > 0 ? 1 / depth[i] : 0, scale = depth[i] > 0 ? 1 / pc_noise_at(noise, w) : 0;
      out.x[i] = rays.x[i] * scale, out.y[i] = rays.y[i] * scale, out.z[i] = rays.z[i] * scale;
      out.w[i] = w * scale;
    }
  }
}
PC_KERNEL(make_sites);

void pc_fill_sites(const pc_image *image, pc_noise noise, pc_sites sites) {
  pc_serial(&make_sites_kernel, &(site_job){image, noise, sites}, image->height);
}

bool pc_image_sites(pc_context *ctx, const pc_image *image, pc_sites *sites) {
  *sites = image->sites;
  if (sites->w) return true;
  int count = pc_pixel_count(image);
  *sites = (pc_sites){PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count),
                      PC_SCRATCH(ctx, float, count)};
  pc_noise noise;
  if (ctx->failed || !pc_measure_noise(ctx, image, &noise)) return false;
  pc_fill_sites(image, noise, *sites);
  return true;
}

pc_frame pc_image_frame(const pc_image *image) {
  const double *origin = image->rays.origin;
  return (pc_frame){.model = PC_ALONG_RAYS, .origin = {origin[0], origin[1], origin[2]}, .unit = 1,
 .correlation = pc_maxf(image->noise.correlation, 1)};
}

bool pc_image_regions(pc_context *ctx, const pc_image *image, const pc_labels *labels, pc_regions *regions) {
  pc_sites sites;
  pc_frame frame = pc_image_frame(image);
  return pc_image_sites(ctx, image, &sites) && pc_gather_regions(ctx, sites, &frame, labels, regions);
}
