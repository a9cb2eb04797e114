#include "shape/support.h"

enum { PROBES = 2048 };     // a plane of 1% of the scene gets 20
enum { VIEW_PROBES = 128 }; // for the two directions

pc_scatter *pc_scatters(pc_context *ctx, const pc_source *source) {
  pc_probes probes;
  int top = source->labels.top;
  if (!pc_check_dense(ctx, &source->labels) || !pc_take_probes(ctx, source, PROBES, &probes)) return NULL;
  pc_moments *sums = PC_ZEROED(ctx, pc_moments, top + 1);
  pc_scatter *scatters = PC_ZEROED(ctx, pc_scatter, top + 1);
  if (ctx->failed) return NULL;
  for (int i = 0; i < probes.count; i++) {
    double p[3];
    pc_subtract(probes.points[i], probes.points[0], p);
    pc_add_site(&sums[probes.labels[i]], p[0], p[1], p[2], 1);
  }
  for (int label = 0; label <= top; label++) {
    const pc_moments *m = &sums[label];
    double n = pc_max(m->count, 1), x = m->xw / n, y = m->yw / n, z = m->zw / n;
    scatters[label] = (pc_scatter){m->count,
                                   {m->xx / n - x * x, m->xy / n - x * y, m->xz / n - x * z,
                                    m->yy / n - y * y, m->yz / n - y * z, m->zz / n - z * z}};
  }
  return scatters;
}

// Each probe's height over a face, or 0 if it is on the face.
static void clear_heights(const pc_probes *probes, const pc_face *face, float *heights) {
  for (int i = 0; i < probes->count; i++) {
    double height = pc_height(&face->plane, probes->points[i]);
    heights[i] = pc_is_on(height, face->rms, probes->points[i], face->centroid) ? 0 : (float)height;
  }
}

pc_support *pc_weigh_supports(pc_context *ctx, const pc_source *source, const pc_face *faces, int count) {
  pc_probes probes;
  pc_support *supports = PC_ZEROED(ctx, pc_support, count);
  float(*heights)[PROBES] = pc_scratch(ctx, count, sizeof *heights);
  float *least = PC_SCRATCH(ctx, float, PROBES); // over the planes that bound the scene
  if (!pc_take_probes(ctx, source, PROBES, &probes) || ctx->failed) return NULL;
  double share = 1.0 / pc_maxi(probes.count, 1);
  for (int i = 0; i < probes.count; i++) least[i] = INFINITY;
  for (int f = 0; f < count; f++) {
    int on = 0, behind = 0;
    clear_heights(&probes, &faces[f], heights[f]);
    for (int i = 0; i < probes.count; i++) {
      on += heights[f][i] == 0;
      behind += heights[f][i] < 0;
    }
    supports[f] = (pc_support){on * share, behind * share, 0};
    if (pc_bounds_scene(&supports[f]))
      for (int i = 0; i < probes.count; i++) least[i] = pc_minf(heights[f][i], least[i]);
  }
  for (int f = 0; f < count; f++) {
    int resting = 0;
    for (int i = 0; i < probes.count; i++) resting += (heights[f][i] > 0) & (heights[f][i] <= least[i]);
    supports[f].resting = resting * share;
  }
  return supports;
}

static bool unit_ray(const pc_image *depth, int i, double out[3]) {
  pc_vec3 ray = pc_ray(depth, i % depth->width, i / depth->width);
  memcpy(out, (double[]){ray.x, ray.y, ray.z}, 3 * sizeof *out);
  return pc_normalize(out) > 0;
}

void pc_view_directions(const pc_image *depth, double up[3], double ahead[3]) {
  int count = pc_pixel_count(depth) - depth->width, found = 0;
  for (int k = 0; k < 3; k++) up[k] = ahead[k] = 0;
  for (int probe = 0; probe < pc_mini(VIEW_PROBES, count); probe++) {
    double upper[3], lower[3];
    int i = pc_probe(probe, VIEW_PROBES, count);
    if (!unit_ray(depth, i, upper) || !unit_ray(depth, i + depth->width, lower)) continue;
    for (int k = 0; k < 3; k++) {
      up[k] += upper[k] - lower[k];
      ahead[k] += upper[k];
    }
    found++;
  }
  pc_normalize(up);
  for (int k = 0; k < 3; k++) ahead[k] /= pc_maxi(found, 1);
}
