#include "regions/quadric.h"

enum { TERMS = PC_QUADRIC_TERMS };
static const double OPEN_TERM = 1e-4; // the share of a term that the others leave, below which it is skipped

static pc_vec3 narrow(const double v[3]) { return (pc_vec3){(float)v[0], (float)v[1], (float)v[2]}; }

static void set_axes(pc_quadric *q, const pc_region *region, pc_noise_model model) {
  const pc_moments *m = &region->moments;
  *q = (pc_quadric){.model = model, .base = region->fit.plane};
  double centroid[3] = {m->xw / m->ww, m->yw / m->ww, m->zw / m->ww}, axis[3], first[3], second[3];
  memcpy(axis, model == PC_ALONG_RAYS ? centroid : q->base.n, sizeof axis);
  if (model == PC_ISOTROPIC) q->centre = narrow(centroid);
  pc_normalize(axis);
  bool along_x = fabs(axis[0]) > 0.7;
  pc_cross(axis, (double[]){!along_x, along_x, 0}, first);
  pc_normalize(first);
  pc_cross(axis, first, second);
  q->axis = narrow(axis), q->across[0] = narrow(first), q->across[1] = narrow(second);
}

// Coordinates across the axis, and the scale that a site's noise gives it.
typedef struct {
  pc_floats s, t, scale;
  pc_mask valid;
} places;

static inline places locate(const pc_quadric *q, pc_site_lanes sites) {
  pc_vectors p = pc_minus((pc_vectors){sites.x, sites.y, sites.z}, pc_times(pc_splat3(q->centre), sites.w));
  pc_floats scale = q->model == PC_ALONG_RAYS ? pc_dots(p, pc_splat3(q->axis)) : sites.w;
  pc_mask valid = pc_positive(sites.w);
  pc_floats inverse = pc_only(valid, 1 / scale);
  return (places){pc_dots(p, pc_splat3(q->across[0])) * inverse,
                  pc_dots(p, pc_splat3(q->across[1])) * inverse, pc_only(valid, scale), valid};
}

// Eliminates the terms in turn from the lower triangle of the normal equations, whose last row is
// the height. Returns the error left.
static double solve(double m[TERMS + 1][TERMS + 1], float coefficients[TERMS]) {
  double inverse[TERMS], diagonal[TERMS];
  for (int k = 0; k < TERMS; k++) diagonal[k] = m[k][k];
  for (int k = 0; k < TERMS; k++) {
    inverse[k] = m[k][k] > OPEN_TERM * diagonal[k] ? 1 / m[k][k] : 0;
    for (int a = k + 1; a <= TERMS; a++)
      for (int b = k + 1; b <= a; b++) m[a][b] -= m[a][k] * m[b][k] * inverse[k];
  }
  for (int k = TERMS - 1; k >= 0; k--) {
    double rest = m[TERMS][k];
    for (int a = k + 1; a < TERMS; a++) rest -= m[a][k] * coefficients[a];
    coefficients[k] = (float)(rest * inverse[k]);
  }
  return m[TERMS][TERMS];
}

double pc_fit_quadric(pc_quadric *quadric, const pc_region *region, pc_noise_model model,
                      const pc_region_sample *sample) {
  set_axes(quadric, region, model);
  pc_planef base = pc_narrow(&quadric->base, 1);
  pc_floats rows[PC_SAMPLE_ROOM / PC_LANES][TERMS + 1];
  int made = 0;
  for (int i = 0; i < sample->count; i += PC_LANES, made++) {
    pc_site_lanes sites = pc_sample_lanes(sample, i);
    places p = locate(quadric, sites);
    pc_floats *row = rows[made], s = p.scale * p.s, t = p.scale * p.t;
    row[0] = p.scale, row[1] = s, row[2] = t, row[3] = s * p.s, row[4] = s * p.t, row[5] = t * p.t;
    row[TERMS] = pc_only(p.valid, pc_residuals(base, sites));
  }
  double sums[TERMS + 1][TERMS + 1];
  for (int a = 0; a <= TERMS; a++)
    for (int b = 0; b <= a; b++) {
      pc_floats sum = {0};
      for (int i = 0; i < made; i++) sum += rows[i][a] * rows[i][b];
      sums[a][b] = pc_sum(sum);
    }
  return solve(sums, quadric->coefficients);
}

double pc_sample_error(const pc_region_sample *sample, const pc_plane *plane) {
  pc_floats sum = {0};
  for (int i = 0; i < sample->count; i += PC_LANES) {
    pc_site_lanes sites = pc_sample_lanes(sample, i);
    pc_floats residuals = pc_residuals(pc_narrow(plane, 1), sites);
    sum = pc_add_where(pc_positive(sites.w), sum, residuals * residuals);
  }
  return pc_sum(sum);
}

static inline pc_vectors normals_at(const pc_quadric *q, places p) {
  const float *c = q->coefficients;
  pc_floats slope_s = c[1] + 2 * c[3] * p.s + c[4] * p.t, slope_t = c[2] + c[4] * p.s + 2 * c[5] * p.t;
  pc_vectors n = pc_minus(pc_splat3(narrow(q->base.n)), pc_times(pc_splat3(q->across[0]), slope_s));
  n = pc_minus(n, pc_times(pc_splat3(q->across[1]), slope_t));
  if (q->model == PC_ALONG_RAYS)
    n = pc_minus(n,
                 pc_times(pc_splat3(q->axis), c[0] - c[3] * p.s * p.s - c[4] * p.s * p.t - c[5] * p.t * p.t));
  return pc_times(n, 1 / pc_root(pc_dots(n, n)));
}

double pc_quadric_turn(const pc_quadric *quadric, const pc_region_sample *sample) {
  pc_vectors sum = pc_splat3((pc_vec3){0});
  int sites = 0;
  for (int i = 0; i < sample->count; i += PC_LANES) {
    places p = locate(quadric, pc_sample_lanes(sample, i));
    sum = pc_add_where3(p.valid, sum, normals_at(quadric, p));
    sites += pc_count_bits(pc_bits(p.valid));
  }
  return pc_degrees(sqrt(
      24 * pc_max(1 - pc_normalize((double[]){pc_sum(sum.x), pc_sum(sum.y), pc_sum(sum.z)}) / sites, 0)));
}

void pc_keep_core(const pc_quadric *quadric, double degrees, pc_region_sample *sample) {
  pc_floats least =
      pc_splat((float)(cos(pc_radians(degrees)) * sqrt(pc_dot(quadric->base.n, quadric->base.n))));
  for (int i = 0; i < sample->count; i += PC_LANES) {
    pc_site_lanes sites = pc_sample_lanes(sample, i);
    pc_floats cosines =
        pc_dots(normals_at(quadric, locate(quadric, sites)), pc_splat3(narrow(quadric->base.n)));
    pc_storef(sample->w + i, pc_only(pc_less(least, cosines), sites.w));
  }
}

void pc_quadric_normal(const pc_quadric *quadric, const float site[4], double normal[3]) {
  pc_vectors n = normals_at(quadric, locate(quadric, (pc_site_lanes){pc_splat(site[0]), pc_splat(site[1]),
                                                                     pc_splat(site[2]), pc_splat(site[3])}));
  normal[0] = n.x[0], normal[1] = n.y[0], normal[2] = n.z[0];
}
