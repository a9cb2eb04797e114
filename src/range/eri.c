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
static const float THIN_WINDOW = 0.01F; // and the ratio of their lengths
static const double QUANTILE = 0.33, NORM_AT_QUANTILE = 1.266; // of the difference of two 2-D unit normals

typedef struct {
  pc_sites sites;
  pc_image *out;
  int radius;
  size_t pitch;
  float *work; // for each worker and coordinate: two rows of column sums, with a margin of zeros
} eri_job;

enum { ROWS_OF_WORK = 8 };

// Sums each column over the window's rows: plain, and weighted by row.
static inline void sum_columns(const eri_job *job, const float *values, int row, int radius, float *plain) {
  int width = job->out->width, first = pc_maxi(-radius, -row),
      last = pc_mini(radius, job->out->height - 1 - row);
  for (int i = 0; i < width; i += PC_LANES) {
    pc_floats sum = {0}, tilted = {0};
    for (int dy = first; dy <= last; dy++) {
      pc_floats line = pc_only(pc_first_lanes(width - i), pc_loadf(values + (size_t)(row + dy) * width + i));
      sum += line, tilted += (float)dy * line;
    }
    pc_storef(plain + i, sum), pc_storef(plain + job->pitch + i, tilted);
  }
}

// One coordinate's sums over the window: x is plain, y is weighted by column and z by row.
static inline pc_vectors sum_window(const float *plain, size_t pitch, int radius) {
  pc_vectors sums = {pc_loadf(plain), pc_splat(0), pc_loadf(plain + pitch)};
  for (int dx = 1; dx <= radius; dx++) {
    pc_floats left = pc_loadf(plain - dx), right = pc_loadf(plain + dx);
    sums.x += left + right, sums.y += (float)dx * (right - left),
        sums.z += pc_loadf(plain + pitch - dx) + pc_loadf(plain + pitch + dx);
  }
  return sums;
}

// Cramer's rule. The cofactors of the two slopes also say how much noise reaches the plane.
static inline void solve_windows(const eri_job *job, const pc_vectors sums[4], size_t at, int count) {
  pc_floats unit = 1 / (pc_magnitude(sums[0].x) + pc_magnitude(sums[1].x) +
                        pc_magnitude(sums[2].x)); // keeps products in range
  pc_vectors x = pc_times(sums[0], unit), y = pc_times(sums[1], unit), z = pc_times(sums[2], unit);
  pc_vectors nx = pc_crosses(y, z), ny = pc_crosses(z, x), nz = pc_crosses(x, y);
  pc_floats volume = pc_dots(x, nx), across = nx.y * nx.y + ny.y * ny.y + nz.y * nz.y,
            down = nx.z * nx.z + ny.z * ny.z + nz.z * nz.z;
  pc_mask defined = pc_positive(pc_loadf(job->sites.w + at)) &
                    pc_less(FLAT_WINDOW * FLAT_WINDOW * across * down, volume * volume) &
                    pc_less(THIN_WINDOW * THIN_WINDOW * pc_higher(across, down), pc_lower(across, down));
  pc_floats factor = pc_select(defined, -unit / volume, pc_splat(NAN));
  pc_store_first(pc_channel(job->out, 0) + at, factor * pc_dots(nx, sums[3]), count);
  pc_store_first(pc_channel(job->out, 1) + at, factor * pc_dots(ny, sums[3]), count);
  pc_store_first(pc_channel(job->out, 2) + at, factor * pc_dots(nz, sums[3]), count);
  pc_store_first(job->out->scale + at, pc_magnitude(factor) * pc_root(across + down), count);
}

static inline void fit_row(const eri_job *job, int row, int radius, float *work) {
  const float *const coordinates[4] = {job->sites.x, job->sites.y, job->sites.z, job->sites.w};
  for (size_t k = 0; k < 4; k++) sum_columns(job, coordinates[k], row, radius, work + 2 * k * job->pitch);
  for (int i = 0, width = job->out->width; i < width; i += PC_LANES) {
    pc_vectors sums[4];
    for (size_t k = 0; k < 4; k++) sums[k] = sum_window(work + 2 * k * job->pitch + i, job->pitch, radius);
    solve_windows(job, sums, (size_t)row * width + i, width - i);
  }
}

__attribute__((flatten)) static void fit_windows(void *data, pc_span rows) {
  const eri_job job = *(eri_job *)data;
  float *work = job.work + rows.worker * job.pitch * ROWS_OF_WORK + job.radius;
  for (int row = rows.begin; row < rows.end; row++)
    job.radius == 1 ? fit_row(&job, row, 1, work) : fit_row(&job, row, job.radius, work);
}

static float squared_change(const pc_image *planes, int i, int offset) {
  float sum = 0;
  for (int k = 0; k < 3; k++) sum += pc_squaref(pc_channel(planes, k)[i] - pc_channel(planes, k)[i + offset]);
  return sum / pc_squaref(planes->scale[i]);
}

// How noise is correlated decides how much of it reaches a slope, so that is measured too. Each
// probe has a twin in the other half of its row.
static void calibrate_scale(pc_image *planes, int radius) {
  int count = pc_pixel_count(planes), width = planes->width, lag = LAG + radius - 1, made = 0;
  float differences[PROBES + 2];
  for (int i = 0, probe = 0; i / width + lag < planes->height; i += (2 * count / PROBES + 1) | 1, probe++) {
    int column = i % width, twin = i + width - 1 - 2 * column;
    bool sideways = probe % 2 && column + lag < width;
    differences[made] = squared_change(planes, i, sideways ? lag : lag * width);
    made += !isnan(differences[made]);
    differences[made] = squared_change(planes, twin, sideways ? -lag : lag * width);
    made += !isnan(differences[made]);
  }
  float factor =
      pc_maxf(sqrtf(pc_quantile(differences, made, QUANTILE)) / (float)NORM_AT_QUANTILE, (float)radius);
  for (int i = 0; i < count; i++) planes->scale[i] *= factor;
}

pc_image *pc_local_planes(pc_context *ctx, const pc_image *depth, int radius) {
  eri_job job = {.out = pc_image_like(ctx, depth, PC_VALUES, 3), .radius = radius};
  pc_lattice lattice;
  if (!job.out || !pc_image_lattice(ctx, depth, &lattice)) return NULL;
  job.sites = lattice.sites;
  job.out->scale = PC_KEEP(ctx, float, pc_pixel_count(depth));
  job.pitch = (size_t)depth->width + PC_LANES + 2 * (size_t)radius;
  job.work = PC_ZEROED(ctx, float, pc_workers(ctx) * job.pitch * ROWS_OF_WORK);
  if (!pc_parallel(ctx, fit_windows, &job, depth->height, pc_rows_in_chunk(depth, CHUNK_PIXELS))) return NULL;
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

// An image made from points stores each one's range along a unit ray.
static float axial_depth(const pc_image *depth, int i) {
  return depth->rays.z && depth->data[i] > 0 ? depth->data[i] * fabsf(depth->rays.z[i]) : depth->data[i];
}

// Eq. 4, with the constants that map each channel onto 0 to 255.
pc_image *pc_paper_eri(pc_context *ctx, const pc_image *depth, int radius) {
  pc_image *eri = pc_normals(ctx, depth, radius);
  if (!eri) return NULL;
  eri->kind = PC_COLOURS;
  int count = pc_pixel_count(depth);
  float farthest = 0, *red = pc_channel(eri, 0), *green = pc_channel(eri, 1), *blue = pc_channel(eri, 2);
  for (int i = 0; i < count; i++) farthest = pc_maxf(farthest, axial_depth(depth, i));
  for (int i = 0; i < count; i++) {
    if (isnan(red[i])) continue;
    red[i] = (float)(255 / M_PI) * acosf(pc_minf(pc_maxf(red[i], -1), 1));
    green[i] = (float)(255 / M_PI) * acosf(pc_minf(pc_maxf(green[i], -1), 1));
    blue[i] = 255 * axial_depth(depth, i) / pc_maxf(farthest, PC_MIN_DEPTH);
  }
  return eri;
}
