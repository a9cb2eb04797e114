#include "base/moments.h"

// Sites whose spread across a line is under this share of their squared size lie on that line.
static const double COLLINEAR = 1e-12;
// A plane this close to the place it should face, over the scene's size, holds that place.
static const double EDGE_ON = 1e-6;

static const pc_fit UNDEFINED = {{{0, 0, 0}, 0}, INFINITY};

// Linear least squares of w on the ray, by an LDL' factorization.
static pc_fit fit_along_rays(const pc_moments *m) {
  double over_x = 1 / m->xx, yx = m->xy * over_x, zx = m->xz * over_x, wx = m->xw * over_x;
  double yy = m->yy - yx * m->xy, yz = m->yz - yx * m->xz, yw = m->yw - yx * m->xw;
  double over_y = 1 / yy, zy = yz * over_y, wy = yw * over_y;
  double zz = m->zz - zx * m->xz - zy * yz, zw = m->zw - zx * m->xw - zy * yw;
  double least = COLLINEAR * (m->xx + m->yy + m->zz);
  if (!(m->xx > least && yy > least && zz > least)) return UNDEFINED;
  double c = zw / zz, b = wy - zy * c, a = wx - yx * b - zx * c;
  return (pc_fit){{{-a, -b, -c}, 1}, pc_max(m->ww - wx * m->xw - wy * yw - c * zw, 0)};
}

// Total least squares: the normal is the direction of least scatter.
static pc_fit fit_isotropic(const pc_moments *m) {
  double x = m->xw / m->ww, y = m->yw / m->ww, z = m->zw / m->ww;
  pc_symmetric scatter = pc_scatter_of(m);
  pc_spectrum spectrum = pc_eigenvalues(scatter);
  if (!(spectrum.middle - spectrum.low > sqrt(COLLINEAR) * spectrum.high)) return UNDEFINED;
  pc_direction n = pc_eigenvector(scatter, spectrum.low);
  return (pc_fit){{{n.x, n.y, n.z}, -(n.x * x + n.y * y + n.z * z)}, pc_max(spectrum.low, 0)};
}

pc_fit pc_fit_plane(const pc_moments *m, pc_noise_model model) {
  if (m->count < 3) return UNDEFINED;
  return model == PC_ALONG_RAYS ? fit_along_rays(m) : fit_isotropic(m);
}

double pc_plane_error(const pc_moments *m, const pc_plane *plane) {
  double x = plane->n[0], y = plane->n[1], z = plane->n[2], w = plane->d;
  double mixed = x * (y * m->xy + z * m->xz + w * m->xw) + y * (z * m->yz + w * m->yw) + z * w * m->zw;
  return pc_max(x * x * m->xx + y * y * m->yy + z * z * m->zz + w * w * m->ww + 2 * mixed, 0);
}

double pc_facing(const pc_moments *m, const pc_plane *plane, pc_noise_model model) {
  return model == PC_ALONG_RAYS ? fabs(pc_plane_cosine(&(pc_plane){{m->xw, m->yw, m->zw}, 0}, plane, model))
                                : 1;
}

double pc_plane_cosine(const pc_plane *a, const pc_plane *b, pc_noise_model model) {
  double cosine = pc_dot(a->n, b->n) / sqrt(pc_dot(a->n, a->n) * pc_dot(b->n, b->n));
  return model == PC_ALONG_RAYS ? cosine : fabs(cosine);
}

bool pc_faces_away(const pc_plane *plane, const pc_frame *frame) {
  double height = pc_dot(plane->n, frame->facing) + plane->d;
  if (frame->model == PC_ALONG_RAYS || fabs(height) > EDGE_ON) return height < 0;
  int largest = fabs(plane->n[1]) > fabs(plane->n[0]);
  return plane->n[fabs(plane->n[2]) > fabs(plane->n[largest]) ? 2 : largest] < 0;
}

pc_surface pc_surface_of(const pc_moments *m, const pc_frame *frame) {
  pc_fit fit = pc_fit_plane(m, frame->model);
  pc_surface surface = {.plane = fit.plane, .count = m->count, .defined = isfinite(fit.error)};
  const double sums[3] = {m->xw, m->yw, m->zw};
  for (int k = 0; k < 3; k++) surface.centroid[k] = frame->origin[k] + frame->unit * sums[k] / m->ww;
  if (!surface.defined) return surface;

  pc_plane *plane = &surface.plane;
  plane->d /= pc_normalize(plane->n);
  surface.rms = frame->unit * sqrt(pc_plane_error(m, plane) / m->ww);
  double sign = pc_faces_away(plane, frame) ? -1 : 1;
  for (int k = 0; k < 3; k++) plane->n[k] = sign * plane->n[k] + 0.0; // adding zero clears -0
  plane->d = sign * frame->unit * plane->d - pc_dot(plane->n, frame->origin);
  return surface;
}
