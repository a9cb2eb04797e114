// Local planes, and from them normals and the enhanced range image (ERI).
//
// Any sum of sites on a plane lies on it too. So the plane through three sums over a window (all
// sites, and those weighted by column and by row) is exact for any rays and any holes.
//
// The default ERI holds that plane as normal / distance. Unlike eq. 4 of Hegde, Ye and Anderson it
// is constant across a tilted plane, and it comes with each pixel's noise.
#include "range/range.h"

#include "base/order.h"

enum { CHUNK_PIXELS = 1 << 12, PROBES = 600, LAG = 3 };
static const float FLAT_WINDOW = 0.05F; // the sine between a window's two axes below which it is a line
static const double QUANTILE = 0.33, NORM_AT_QUANTILE = 1.266; // of the difference of two 2-D unit normals

enum { PLAIN, TILTED, MOMENTS = 2, ROWS_OF_WORK = 4 * (MOMENTS + 3) };

typedef struct {
  pc_sites sites;
  pc_image *out;
  int radius;
  float *work; // for each worker, rows with a margin of zeros
} eri_job;

// One coordinate's window sums: plain, weighted by column, and weighted by row.
typedef struct {
  float *all, *across, *down;
} window_sums;

static inline window_sums sum_windows(const eri_job *job, const float *values, int row, int radius, float *work) {
  int width = job->out->width, pitch = width + 2 * radius;
  float *plain = work + radius, *tilted = plain + pitch;
  window_sums sums = {tilted + pitch, tilted + 2 * (size_t)pitch, tilted + 3 * (size_t)pitch};
  memset(work, 0, (size_t)MOMENTS * pitch * sizeof *work);
  for (int dy = pc_maxi(-radius, -row); dy <= pc_mini(radius, job->out->height - 1 - row); dy++) {
    const float *line = values + (size_t)(row + dy) * width;
    PC_SIMD for (int i = 0; i < width; i++) plain[i] += line[i], tilted[i] += (float)dy * line[i];
  }
  PC_SIMD for (int i = 0; i < width; i++) sums.all[i] = plain[i], sums.across[i] = 0, sums.down[i] = tilted[i];
  for (int dx = 1; dx <= radius; dx++) {
    PC_SIMD for (int i = 0; i < width; i++) {
      sums.all[i] += plain[i - dx] + plain[i + dx];
      sums.across[i] += (float)dx * (plain[i + dx] - plain[i - dx]);
      sums.down[i] += tilted[i - dx] + tilted[i + dx];
    }
  }
  return sums;
}

static inline void solve_row(const eri_job *job, int row, window_sums x, window_sums y, window_sums z, window_sums w) {
  const pc_image *out = job->out;
  int width = out->width;
  size_t first = (size_t)row * width;
  float *nx = pc_channel(out, 0) + first, *ny = pc_channel(out, 1) + first, *nz = pc_channel(out, 2) + first;
  float *scale = out->scale + first;
  const float *valid = job->sites.w + first;
  PC_SIMD for (int i = 0; i < width; i++) {
    float unit = 1 / (fabsf(x.all[i]) + fabsf(y.all[i]) + fabsf(z.all[i])); // keeps products in range
    pc_vec3 centre = {x.all[i] * unit, y.all[i] * unit, z.all[i] * unit};
    pc_vec3 across = {x.across[i] * unit, y.across[i] * unit, z.across[i] * unit};
    pc_vec3 down = {x.down[i] * unit, y.down[i] * unit, z.down[i] * unit};
    pc_vec3 a = pc_cross3(across, down), b = pc_cross3(down, centre), c = pc_cross3(centre, across);
    float volume = pc_dot3(centre, a), factor = -unit / volume, bb = pc_dot3(b, b), cc = pc_dot3(c, c);
    bool defined = (valid[i] > 0) & (volume * volume > FLAT_WINDOW * FLAT_WINDOW * bb * cc) & (pc_minf(bb, cc) > 1e-4F * pc_maxf(bb, cc));
    factor = defined ? factor : NAN;
    nx[i] = factor * (a.x * w.all[i] + b.x * w.across[i] + c.x * w.down[i]);
    ny[i] = factor * (a.y * w.all[i] + b.y * w.across[i] + c.y * w.down[i]);
    nz[i] = factor * (a.z * w.all[i] + b.z * w.across[i] + c.z * w.down[i]);
    scale[i] = fabsf(factor) * sqrtf(bb + cc);
  }
}

static size_t work_size(const eri_job *job) { return (size_t)ROWS_OF_WORK * (job->out->width + 2 * job->radius); }

static void fit_windows(eri_job *job, pc_span rows) {
  size_t quarter = work_size(job) / 4;
  float *work = job->work + rows.worker * work_size(job);
  const float *const coordinates[4] = {job->sites.x, job->sites.y, job->sites.z, job->sites.w};
  for (int row = rows.begin; row < rows.end; row++) {
    window_sums sums[4];
    for (int k = 0; k < 4; k++) sums[k] = sum_windows(job, coordinates[k], row, job->radius, work + k * quarter);
    solve_row(job, row, sums[0], sums[1], sums[2], sums[3]);
  }
}
PC_KERNEL(fit_windows);

// How noise is correlated decides how much of it reaches a slope, so that is measured too.
static void calibrate_scale(pc_image *planes, int radius) {
  int count = pc_pixel_count(planes), lag = LAG + radius - 1, made = 0, stride = (count / PROBES + 1) | 1;
  float differences[PROBES + 1];
  for (int i = 0, probe = 0; i + lag * planes->width < count; i += stride, probe++) {
    int other = i + (probe % 2 ? lag : lag * planes->width);
    float sum = 0;
    for (int k = 0; k < 3; k++) sum += pc_squaref((pc_channel(planes, k)[i] - pc_channel(planes, k)[other]) / planes->scale[i]);
    differences[made] = sum;
    made += !isnan(sum);
  }
  float factor = pc_maxf(sqrtf(pc_quantile(differences, made, QUANTILE)) / (float)NORM_AT_QUANTILE, (float)radius);
  for (int i = 0; i < count; i++) planes->scale[i] *= factor;
}

pc_image *pc_local_planes(pc_context *ctx, const pc_image *depth, int radius) {
  eri_job job = {.out = pc_image_like(ctx, depth, PC_VALUES, 3), .radius = radius};
  if (!job.out || !pc_image_sites(ctx, depth, &job.sites)) return NULL;
  job.out->scale = PC_KEEP(ctx, float, pc_pixel_count(depth));
  job.work = PC_SCRATCH(ctx, float, pc_workers(ctx) * work_size(&job));
  if (!pc_parallel(ctx, &fit_windows_kernel, &job, depth->height, pc_rows_in_chunk(depth, CHUNK_PIXELS))) return NULL;
  calibrate_scale(job.out, radius);
  return job.out;
}

pc_image *pc_normals(pc_context *ctx, const pc_image *depth, int radius) {
  pc_image *normals = pc_local_planes(ctx, depth, radius);
  if (!normals) return NULL;
  normals->scale = NULL;
  float *x = pc_channel(normals, 0), *y = pc_channel(normals, 1), *z = pc_channel(normals, 2);
  PC_SIMD for (int i = 0; i < pc_pixel_count(depth); i++) {
    float inverse = 1 / sqrtf(x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
    x[i] *= inverse, y[i] *= inverse, z[i] *= inverse;
  }
  return normals;
}

// Eq. 4, with the constants that map each channel onto 0 to 255.
pc_image *pc_paper_eri(pc_context *ctx, const pc_image *depth, int radius) {
  pc_image *eri = pc_normals(ctx, depth, radius);
  if (!eri) return NULL;
  eri->kind = PC_COLOURS;
  int count = pc_pixel_count(depth);
  float farthest = 0, *red = pc_channel(eri, 0), *green = pc_channel(eri, 1), *blue = pc_channel(eri, 2);
  for (int i = 0; i < count; i++) farthest = pc_maxf(farthest, depth->data[i]);
  for (int i = 0; i < count; i++) {
    if (isnan(red[i])) continue;
    red[i] = (float)(255 / M_PI) * acosf(pc_minf(pc_maxf(red[i], -1), 1));
    green[i] = (float)(255 / M_PI) * acosf(pc_minf(pc_maxf(green[i], -1), 1));
    blue[i] = 255 * depth->data[i] / farthest;
  }
  return eri;
}
