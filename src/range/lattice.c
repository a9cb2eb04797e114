// A range image as a lattice of sites (see base/moments.h).
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 15 };

typedef struct {
  const pc_image *image;
  pc_noise noise;
  float jitter; // in cells
  pc_sites sites;
} site_job;

// The change of depth from one pixel to the next. Of the two sides the lesser counts, so that an edge has
// none.
static inline pc_floats slope_between(const float *before, pc_floats depth, const float *after) {
  pc_floats in = depth - pc_loadf(before), out = pc_loadf(after) - depth;
  return pc_only(pc_positive(in * out), pc_lower(pc_magnitude(in), pc_magnitude(out)));
}

// A ray is known only to a part of a pixel, which on a steep face adds to the noise.
static inline pc_floats noises_of(const site_job *job, int column, int row, pc_floats depth, pc_floats w) {
  int width = job->image->width, last = job->image->height - 1;
  const float *at = job->image->data + (size_t)row * width + column;
  pc_ints columns = column + pc_lane_numbers();
  pc_mask inner = pc_lessi(pc_splati(0), columns) & pc_lessi(columns, pc_splati(width - 1));
  float first[PC_LANES + 1] = {0}; // nothing may be read before the image
  const float *left = row || column ? at - 1 : (float *)memcpy(first + 1, at, sizeof depth) - 1;
  pc_floats across = pc_only(inner, slope_between(left, depth, at + 1));
  pc_floats down = slope_between(row ? at - width : at, depth, row < last ? at + width : at);
  pc_floats noise = pc_noises_at(job->noise, w), shift = job->jitter * w * w;
  return pc_root(noise * noise + (shift * across) * (shift * across) + (shift * down) * (shift * down));
}

static void fill_rows(void *data, pc_span rows) {
  const site_job job = *(site_job *)data;
  const pc_image image = *job.image;
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < image.width; column += PC_LANES) {
      size_t at = (size_t)row * image.width + column;
      pc_floats depth = pc_loadf(image.data + at), w = pc_only(pc_positive(depth), 1 / depth);
      pc_floats scale = pc_only(pc_positive(depth), 1 / noises_of(&job, column, row, depth, w));
      pc_vectors rays = pc_times(pc_load_rays(&image, column, row), scale);
      int count = image.width - column;
      pc_store_first(job.sites.x + at, rays.x, count);
      pc_store_first(job.sites.y + at, rays.y, count);
      pc_store_first(job.sites.z + at, rays.z, count);
      pc_store_first(job.sites.w + at, w * scale, count);
    }
}

bool pc_fill_sites(pc_context *ctx, const pc_image *image, pc_noise noise, pc_sites sites) {
  site_job job = {image, noise, PC_JITTER / (float)pc_maxi(image->step, 1), sites};
  return pc_parallel(ctx, fill_rows, &job, image->height, pc_rows_in_chunk(image, CHUNK_PIXELS));
}

static float squared_distance(pc_vec3 a, pc_vec3 b) {
  pc_vec3 apart = {b.x - a.x, b.y - a.y, b.z - a.z};
  return pc_dot3(apart, apart);
}

// In a full turn, the last column is much nearer to the first than the third is to it.
static bool is_full_turn(const pc_image *image) {
  enum { COLUMNS = 4 }; // over which a column's width is taken; a cell with holes has its ray off centre
  int last = image->width - 1;
  for (int row = 0; image->rays.z && last > 4 * COLUMNS && row < image->height; row++) {
    const float *depth = image->data + (size_t)row * image->width;
    pc_vec3 first = pc_ray(image, 0, row);
    if (depth[0] > 0 && depth[COLUMNS] > 0 && depth[last] > 0)
      return squared_distance(first, pc_ray(image, last, row)) <
             squared_distance(first, pc_ray(image, COLUMNS, row));
  }
  return false;
}

pc_frame pc_image_frame(const pc_image *image) {
  const double *origin = image->rays.origin;
  return (pc_frame){.model = PC_ALONG_RAYS, .origin = {origin[0], origin[1], origin[2]}, .unit = 1};
}

bool pc_image_lattice(pc_context *ctx, const pc_image *image, pc_lattice *lattice) {
  int count = pc_pixel_count(image);
  pc_sites sites = image->sites.w ? image->sites : pc_new_sites(ctx, count);
  pc_noise noise;
  if (ctx->failed || !pc_noise_of(ctx, image, &noise)) return false;
  *lattice = (pc_lattice){sites,        pc_image_frame(image), count,
                          image->width, is_full_turn(image),   .weight = pc_square(pc_maxi(image->step, 1))};
  lattice->frame.correlation = noise.correlation;
  return image->sites.w || pc_fill_sites(ctx, image, noise, sites);
}
