// A cloud's superpixels: small flat patches (see regions/grow.c), and the quick normals that guide them.
#include "cloud/planes.h"

enum { CHUNK_POINTS = 1 << 11 };

typedef struct {
  const pc_cloud *cloud;
  pc_lattice lattice;
  float (*normals)[3];
} normal_job;

static void fit_links(void *data, pc_span span) {
  const normal_job *job = data;
  pc_sites s = job->lattice.sites;
  for (int i = span.begin; i < span.end; i++) {
    pc_moments m = {0};
    pc_add_site(&m, s.x[i], s.y[i], s.z[i], s.w[i]);
    for (int k = 0; k < PC_LINKS; k++) {
      int j = job->lattice.links[(size_t)i * PC_LINKS + k];
      pc_add_site(&m, s.x[j], s.y[j], s.z[j], s.w[j]);
    }
    pc_fit fit = pc_fit_plane(&m, PC_ISOTROPIC);
    double sign = !isfinite(fit.error) ? NAN : pc_faces_away(&fit.plane, &job->lattice.frame) ? -1 : 1;
    for (int k = 0; k < 3; k++) job->normals[i][k] = (float)(sign * fit.plane.n[k]);
  }
}

pc_cloud *pc_cloud_normals(pc_context *ctx, const pc_cloud *cloud) {
  pc_cloud *out = pc_cloud_like(ctx, cloud, "normal", 1);
  const pc_field *field = out ? pc_add_field(ctx, out, "normal", PC_F32, 3) : NULL;
  normal_job job = {.cloud = cloud, .normals = field ? field->data : NULL};
  return field && pc_cloud_lattice(ctx, cloud, &job.lattice) &&
                 pc_parallel(ctx, fit_links, &job, cloud->count, CHUNK_POINTS)
             ? out
             : NULL;
}

static float *unit_normals(pc_context *ctx, const pc_cloud *cloud) {
  const pc_field *field = pc_find_field(cloud, "normal");
  if (!field || field->width != 3) pc_fail(ctx, "the cloud has no normals: call :normals() or :vote() first");
  float *normals = PC_SCRATCH(ctx, float, 3 * (size_t)cloud->count);
  if (!normals) return NULL;
  pc_convert(pc_dense(normals, PC_F32), pc_dense(field->data, field->type), 3 * (size_t)cloud->count);
  for (float *n = normals; n < normals + 3 * (size_t)cloud->count; n += 3) {
    float inverse = 1 / sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (int k = 0; k < 3; k++) n[k] *= inverse;
  }
  return normals;
}

pc_labels *pc_patches(pc_context *ctx, const pc_cloud *cloud, int size, double angle) {
  pc_growth growth = {PC_LINKS, size, unit_normals(ctx, cloud), angle};
  pc_labels *labels = pc_labels_of(ctx, cloud);
  pc_lattice lattice;
  if (!labels || !pc_cloud_lattice(ctx, cloud, &lattice)) return NULL;
  memset(labels->data, 0, labels->count * sizeof *labels->data);
  return pc_grow_planes(ctx, &lattice, &growth, labels) ? labels : NULL;
}
