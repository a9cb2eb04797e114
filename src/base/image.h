// A raster of float channels. A range image also knows its pixels' rays.
#pragma once

#include "base/context.h"
#include "base/moments.h"
#include "base/scalar.h"

enum { PC_MAX_PIXELS = 1 << 26, PC_MAX_CHANNELS = 16 };

typedef enum {
  PC_VALUES,  // any channels; NaN is "no data"
  PC_COLOURS, // red, green and blue from 0 to 255; NaN is "no data"
  PC_RANGE    // one channel, the depth: point = origin + depth * ray; 0 is "no data"
} pc_image_kind;

// A pinhole grid has an x for each column, a y for each row, and no z, which is 1.
// Other rays have all three for each pixel.
typedef struct {
  float *x, *y, *z;
  double origin[3];
} pc_rays;

// The standard deviation of inverse depth w is constant + linear * w + quadratic * w^2.
typedef struct {
  float constant, linear, quadratic;
  float typical_depth;
  float correlation; // how many pixels count as one independent measurement
} pc_noise;

typedef struct pc_image {
  pc_image_kind kind;
  int width, height, channels;
  float *data; // one whole channel after another
  pc_rays rays;
  float *scale;        // optional: each pixel's noise, in its channel's unit
  bool scale_for_each; // channel; otherwise all have the same

  int step;       // the pixels along a side of each cell of a reduced range image; otherwise 0
  pc_noise noise; // of a range image; its correlation is 0 if stages are to measure it
  pc_sites sites; // optional: a cache of what range/lattice.c makes of the rest
} pc_image;

static inline int pc_pixel_count(const pc_image *image) { return image->width * image->height; }

static inline float *pc_channel(const pc_image *image, int channel) {
  return image->data + (size_t)channel * pc_pixel_count(image);
}

static inline float *pc_scale_of(const pc_image *image, int channel) {
  return image->scale + (image->scale_for_each ? (size_t)channel * pc_pixel_count(image) : 0);
}

static inline int pc_scale_channels(const pc_image *image) {
  return image->scale_for_each ? image->channels : image->scale != NULL;
}

// Pixels from `left` and `top`, up to but without `right` and `bottom`.
typedef struct {
  int left, top, right, bottom;
} pc_area;

// Rows in a chunk of work that pays for a thread.
static inline int pc_rows_in_chunk(const pc_image *image, int pixels) {
  return pc_ceil_div(pixels, image->width);
}

static inline pc_vec3 pc_ray(const pc_image *image, int column, int row) {
  const pc_rays *rays = &image->rays;
  int i = row * image->width + column;
  return rays->z ? (pc_vec3){rays->x[i], rays->y[i], rays->z[i]}
                 : (pc_vec3){rays->x[column], rays->y[row], 1};
}

// Depths outside this range are "no data": their squares and inverses must stay finite floats.
#define PC_MIN_DEPTH 1e-9F
#define PC_MAX_DEPTH 1e9F

bool pc_check_size(pc_context *ctx, long long width, long long height);
pc_image *pc_image_new(pc_context *ctx, pc_image_kind kind, int width, int height, int channels);

// A new image on the grid of another. A range image also takes over its rays.
pc_image *pc_image_like(pc_context *ctx, const pc_image *model, pc_image_kind kind, int channels);

// A new header for the pixels and rays of a range image.
pc_image *pc_image_view(pc_context *ctx, const pc_image *depth);

// Copies `count` values of a channel from pixel `first` on, with NaN for "no data" in any kind of image.
void pc_read_channel(const pc_image *image, int channel, size_t first, int count, float *out);

// Sets every channel from values that come pixel by pixel.
void pc_fill_image(pc_image *image, pc_column values);

// A range image with room for a ray a pixel.
pc_image *pc_image_with_rays(pc_context *ctx, int width, int height);

// A range image's rays as three channels, and the image on other rays. A pixel without a sound ray has no
// data.
pc_image *pc_ray_image(pc_context *ctx, const pc_image *depth);
pc_image *pc_with_rays(pc_context *ctx, const pc_image *depth, const pc_image *rays, const double origin[3]);

// Stores a pixel of an image with a ray a pixel as a unit ray and a range, or as "no data".
void pc_set_point(pc_image *image, int i, const double point[3]);

// False for "no data".
bool pc_get_point(const pc_image *image, int i, double point[3]);
