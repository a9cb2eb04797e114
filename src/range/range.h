// The stages that start from an image. Each has a file of its own name.
#pragma once

#include "regions/atlas.h"
#include "regions/graph.h"

enum { PC_MAX_STEP = 64 }; // pixels along a cell's side

typedef struct {
  int radius, min_size;
  double angle, distance, gap; // degrees; from the region's plane; from a neighbour
} pc_grow_options;

typedef struct {
  double radius, sigma_f, sigma_x;
} pc_affinity_options;

// noise.c
bool pc_measure_noise(pc_context *ctx, const pc_image *image, pc_noise *noise);

static inline pc_floats pc_noises_at(pc_noise noise, pc_floats w) {
  return noise.constant + w * (noise.linear + w * noise.quadratic);
}

// sites.c
pc_frame pc_image_frame(const pc_image *image);
bool pc_image_sites(pc_context *ctx, const pc_image *image, pc_sites *sites);
bool pc_fill_sites(pc_context *ctx, const pc_image *image, pc_noise noise, pc_sites sites);

// The rays of the pixels from this one along its row.
static inline pc_vectors pc_load_rays(const pc_image *image, int column, int row) {
  const pc_rays *rays = &image->rays;
  if (!rays->z) return (pc_vectors){pc_loadf(rays->x + column), pc_splat(rays->y[row]), pc_splat(1)};
  return pc_load3((float *[]){rays->x, rays->y, rays->z}, (size_t)row * image->width + column);
}

// regions.c. The runs of labels with an atlas are listed only `with_members`.
bool pc_image_regions(pc_context *ctx, const pc_image *image, const pc_labels *labels, bool with_members,
                      pc_regions *regions, pc_borders *borders);
bool pc_chart(pc_context *ctx, pc_labels *labels); // gives labels that were made on cells their atlas

// neighbours.c
bool pc_grid_borders(pc_context *ctx, const pc_labels *labels, pc_sites sites, pc_borders *borders);

int pc_step_for(const pc_image *depth, int min_size);
pc_image *pc_reduce(pc_context *ctx, const pc_image *depth, int step);
pc_image *pc_median(pc_context *ctx, const pc_image *depth);

// eri.c
pc_image *pc_local_planes(pc_context *ctx, const pc_image *depth, int radius);
pc_image *pc_normals(pc_context *ctx, const pc_image *depth, int radius);
pc_image *pc_paper_eri(pc_context *ctx, const pc_image *depth, int radius);

bool pc_seed_leftovers(pc_context *ctx, pc_sites sites, double pixel_angle, pc_labels *labels);

// Radians between two neighbouring rays, or 0 if there are none.
double pc_pixel_angle(const pc_image *image);

// How much a region's inverse depth changes over a radian. A ray's direction is uncertain too, so
// a face that is seen at a slant is noisier than the noise model says.
double pc_slope(const pc_moments *moments, const pc_plane *plane);
pc_labels *pc_refine(pc_context *ctx, const pc_image *image, const pc_labels *labels, int min_size);
pc_labels *pc_refine_pixels(pc_context *ctx, const pc_image *depth, const pc_image *cells,
                            const pc_labels *given, int min_size);
pc_labels *pc_bridge(pc_context *ctx, const pc_regions *regions, pc_borders borders);
pc_labels *pc_grow_regions(pc_context *ctx, const pc_image *depth, const pc_grow_options *options);
pc_graph *pc_pixel_graph(pc_context *ctx, const pc_image *image, const pc_affinity_options *options);
pc_surface *pc_fit_image(pc_context *ctx, const pc_image *depth, const pc_labels *labels);
