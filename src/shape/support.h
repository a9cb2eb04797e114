// How a scene lies around its planes, from a few probes: quick enough for every frame of a stream.
#pragma once

#include "shape/source.h"

// The covariance of a label's probes, as xx, xy, xz, yy, yz and zz.
typedef struct {
  double count, covariance[6];
} pc_scatter;

// For each label from 0 to the top, in scratch memory.
pc_scatter *pc_scatters(pc_context *ctx, const pc_source *source);

// Within three times the plane's rms, and 2% of the distance from its centroid, since sensors warp.
static inline bool pc_is_on(double height, double rms, const double point[3], const double centroid[3]) {
  double offset[3];
  pc_subtract(point, centroid, offset);
  return height * height <= pc_square(3 * rms) + pc_square(0.02) * pc_dot(offset, offset);
}

// Shares of the scene's points.
typedef struct {
  double on, behind;
  double resting; // clear of this plane, and yet no nearer to any plane that bounds the scene
} pc_support;

// For each face, in scratch memory.
pc_support *pc_weigh_supports(pc_context *ctx, const pc_source *source, const pc_face *faces, int count);

// A plane bounds the scene, as a floor or a wall does, if little is seen behind it.
static inline bool pc_bounds_scene(const pc_support *s) { return s->behind < 0.2 * s->on; }

// The unit direction towards an image's first row, and the mean of its unit rays.
void pc_view_directions(const pc_image *depth, double up[3], double ahead[3]);
