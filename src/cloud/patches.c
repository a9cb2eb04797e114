// A cloud's superpixels: small flat patches (see regions/grow.c), and the quick normals that guide them.
#include "cloud/planes.h"

#include "cluster/tensor.h"

enum { CHUNK_POINTS = 1 << 11 };
static const float LINE = 1e-5F; // of the highest variance; floats lose a middle one that is less

typedef struct {
  pc_lattice lattice;
  float (*normals)[3];
} normal_job;

// In each lane, the position of one site, or NaN.
static inline pc_vectors positions_of(pc_sites sites, pc_ints indices) {
  const float *const coordinates[4] = {sites.x, sites.y, sites.z, sites.w};
  float values[4][PC_LANES];
  for (int k = 0; k < 4; k++)
    for (int i = 0; i < PC_LANES; i++) values[k][i] = coordinates[k][indices[i]];
  return pc_times((pc_vectors){pc_loadf(values[0]), pc_loadf(values[1]), pc_loadf(values[2])},
                  1 / pc_loadf(values[3]));
}

static inline pc_ints link_of(const pc_lattice *lattice, pc_ints sites, int k) {
  pc_ints links;
  for (int i = 0; i < PC_LANES; i++) links[i] = lattice->links[(size_t)sites[i] * PC_LINKS + k];
  return links;
}

// The normals of the planes through some sites and their links. NaN where they lie in a line.
static inline pc_vectors fit_links(const pc_lattice *lattice, pc_ints own) {
  pc_vectors centre = positions_of(lattice->sites, own), sum = pc_splat3((pc_vec3){0});
  pc_tensors scatter = {.xx = {0}};
  for (int k = 0; k < PC_LINKS; k++) {
    pc_vectors step = pc_minus(centre, positions_of(lattice->sites, link_of(lattice, own, k)));
    pc_add_outer(&scatter, step, pc_splat(1));
    sum = pc_minus(sum, step);
  }
  pc_add_outer(&scatter, sum, pc_splat(-1.0F / (PC_LINKS + 1)));
  pc_decomposition fit = pc_decompose(&scatter, false);
  const double *eye = lattice->frame.facing;
  pc_floats away = pc_dots(
      fit.vector, pc_minus(centre, pc_splat3((pc_vec3){(float)eye[0], (float)eye[1], (float)eye[2]})));
  pc_floats sign = pc_select(pc_positive(away), pc_splat(-1), pc_splat(1));
  return pc_times(fit.vector, pc_select(pc_less(LINE * fit.high, fit.middle - fit.low), sign, pc_splat(NAN)));
}

static void fit_normals(void *data, pc_span span) {
  const normal_job *job = data;
  for (int first = span.begin; first < span.end; first += PC_LANES) {
    pc_ints own = first + pc_onlyi(pc_first_lanes(span.end - first), pc_lane_numbers());
    pc_vectors n = fit_links(&job->lattice, own);
    for (int i = 0; i < pc_mini(PC_LANES, span.end - first); i++)
      memcpy(job->normals[first + i], (float[]){n.x[i], n.y[i], n.z[i]}, sizeof *job->normals);
  }
}

pc_cloud *pc_cloud_normals(pc_context *ctx, const pc_cloud *cloud) {
  pc_cloud *out = pc_cloud_like(ctx, cloud, "normal", 1);
  const pc_field *field = out ? pc_add_field(ctx, out, "normal", PC_F32, 3) : NULL;
  normal_job job = {.normals = field ? field->data : NULL};
  return field && pc_cloud_lattice(ctx, cloud, &job.lattice) &&
                 pc_parallel(ctx, fit_normals, &job, cloud->count, CHUNK_POINTS)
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
