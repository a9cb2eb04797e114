// Plane fitting from additive moments, for images and clouds alike.
//
// A *site* is a pixel, cell or point in homogeneous coordinates (x, y, z, w), scaled so that its
// product with a plane is its error in standard deviations of noise. A pixel is (ray, 1 / depth)
// over the noise of 1 / depth; a point is (position, 1) over its noise. Missing data is all zeros.
// The two differ only in how a plane is normalised.
#pragma once

#include "base/context.h"
#include "base/eigen3.h"

typedef enum {
  PC_ALONG_RAYS, // noise lies along rays from the origin; a plane has d = 1
  PC_ISOTROPIC   // noise has no direction; a plane has a unit normal
} pc_noise_model;

typedef struct {
  float *x, *y, *z, *w;
} pc_sites;

typedef struct {
  double xx, xy, xz, xw, yy, yz, yw, zz, zw, ww;
  double count;
} pc_moments;

// n . p + d = 0
typedef struct {
  double n[3], d;
} pc_plane;

typedef struct {
  pc_plane plane;
  double error; // the sum of squares; infinite if the sites do not define a plane
} pc_fit;

// A plane for kernels.
typedef struct {
  float x, y, z, w;
} pc_planef;

// A fit as users see it: a unit normal, and lengths in the data's unit and frame.
typedef struct {
  pc_plane plane;
  double centroid[3], rms, count;
  bool defined;
} pc_surface;

// How sites relate to the user's coordinates: position = origin + unit * (x, y, z) / w.
typedef struct {
  pc_noise_model model;
  double origin[3], unit;
  double correlation; // how many sites count as one independent measurement
  double facing[3];   // the place that normals face, in the sites' coordinates
} pc_frame;

static inline pc_sites pc_new_sites(pc_context *ctx, size_t count) {
  return (pc_sites){PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count),
                    PC_SCRATCH(ctx, float, count), PC_SCRATCH(ctx, float, count)};
}

// The weighted sums of products of positions about their mean.
static inline pc_symmetric pc_scatter_of(const pc_moments *m) {
  double x = m->xw / m->ww, y = m->yw / m->ww, z = m->zw / m->ww;
  return (pc_symmetric){m->xx - x * m->xw, m->xy - x * m->yw, m->xz - x * m->zw,
                        m->yy - y * m->yw, m->yz - y * m->zw, m->zz - z * m->zw};
}

static inline pc_planef pc_narrow(const pc_plane *p, double scale) {
  return (pc_planef){(float)(scale * p->n[0]), (float)(scale * p->n[1]), (float)(scale * p->n[2]),
                     (float)(scale * p->d)};
}

static inline float pc_residual(pc_planef plane, pc_sites sites, int i) {
  return plane.x * sites.x[i] + plane.y * sites.y[i] + plane.z * sites.z[i] + plane.w * sites.w[i];
}

static inline pc_moments pc_joined(const pc_moments *a, const pc_moments *b) {
  return (pc_moments){a->xx + b->xx, a->xy + b->xy, a->xz + b->xz,      a->xw + b->xw,
                      a->yy + b->yy, a->yz + b->yz, a->yw + b->yw,      a->zz + b->zz,
                      a->zw + b->zw, a->ww + b->ww, a->count + b->count};
}

static inline void pc_add_site(pc_moments *m, double x, double y, double z, double w) {
  *m = pc_joined(m,
                 &(pc_moments){x * x, x * y, x * z, x * w, y * y, y * z, y * w, z * z, z * w, w * w, w > 0});
}

pc_fit pc_fit_plane(const pc_moments *m, pc_noise_model model);
double pc_plane_error(const pc_moments *m, const pc_plane *plane);
pc_surface pc_surface_of(const pc_moments *m, const pc_frame *frame);

// Whether a unit plane faces away. On a tie, the normal's largest component is made positive.
bool pc_faces_away(const pc_plane *plane, const pc_frame *frame);

// The cosine between a plane's normal and the direction of its sites' noise.
double pc_facing(const pc_moments *m, const pc_plane *plane, pc_noise_model model);

// The cosine of the angle between two planes. Only a sensor's rays tell a plane's sides apart.
double pc_plane_cosine(const pc_plane *a, const pc_plane *b, pc_noise_model model);
