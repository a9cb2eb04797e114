// The stages that start from a range image. Each has a file of its own name.
#pragma once

#include "regions/carry.h"

enum { PC_MAX_STEP = 64 };  // pixels along a cell's side
enum { PC_MIN_PLANE = 40 }; // pixels in the smallest plane that any frame gives by default
#define PC_JITTER 0.29F     // pixels: the standard deviation of a place that is anywhere in its pixel

// The rays of the pixels from this one along its row.
static inline pc_vectors pc_load_rays(const pc_image *image, int column, int row) {
  const pc_rays *rays = &image->rays;
  if (!rays->z) return (pc_vectors){pc_loadf(rays->x + column), pc_splat(rays->y[row]), pc_splat(1)};
  return pc_load3((float *[]){rays->x, rays->y, rays->z}, (size_t)row * image->width + column);
}

// noise.c. The image's own noise if it has one, or else what is measured.
bool pc_noise_of(pc_context *ctx, const pc_image *image, pc_noise *noise);

static inline pc_floats pc_noises_at(pc_noise noise, pc_floats w) {
  return noise.constant + w * (noise.linear + w * noise.quadratic);
}

// lattice.c
bool pc_fill_sites(pc_context *ctx, const pc_image *image, pc_noise noise, pc_sites sites);
pc_frame pc_image_frame(const pc_image *image);
bool pc_image_lattice(pc_context *ctx, const pc_image *image, pc_lattice *lattice);

// reduce.c
int pc_smallest_plane(const pc_image *depth); // that is wanted by default, in pixels with data
int pc_step_for(const pc_image *depth, int min_size);
pc_image *pc_reduce(pc_context *ctx, const pc_image *depth, int step);

// eri.c
pc_image *pc_local_planes(pc_context *ctx, const pc_image *depth, int radius);
pc_image *pc_normals(pc_context *ctx, const pc_image *depth, int radius);
pc_image *pc_paper_eri(pc_context *ctx, const pc_image *depth, int radius);

// carry.c. The graph is of the cells.
pc_labels *pc_carry_to_pixels(pc_context *ctx, const pc_image *depth, const pc_image *cells,
                              const pc_graph *graph, const pc_carry_options *options, pc_labels *became);

// usf.c
typedef struct {
  int radius, min_size;
  double angle, distance, gap; // degrees; from the region's plane; from a neighbour
} pc_grow_options;

pc_labels *pc_grow_regions(pc_context *ctx, const pc_image *depth, const pc_grow_options *options);

typedef struct {
  double radius, sigma_f, sigma_x;
} pc_affinity_options;

pc_graph *pc_pixel_graph(pc_context *ctx, const pc_image *image, const pc_affinity_options *options);
pc_image *pc_median(pc_context *ctx, const pc_image *depth);
pc_surface *pc_fit_image(pc_context *ctx, const pc_image *depth, const pc_labels *labels);
