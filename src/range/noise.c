// Measures a range image's noise as a function of depth.
//
// Inverse depth is linear in the ray on any plane, so four pixels on one plane obey one linear
// equation, whatever the lens. A low quantile of its error ignores edges and clutter. The pixels
// lie well apart, because real noise is correlated.
#include "range/range.h"

#include "base/order.h"
#include <stdlib.h>
#include <stdio.h>

enum { PROBES = 3000, LAG = 3 };      // pixels from a probe's centre to its arms
enum { BANDS = 32, BAND_SHIFT = 21 }; // of depth: four an octave
enum { LEVELS = 128, LEVEL_SHIFT = 20 }; // of relative error: eight an octave
enum { MIN_PROBES = 40 };             // in a band that is trusted
static const float LOWEST_ERROR = 0x1p-16F;
static const double QUANTILE = 0.33, NORMAL_AT_QUANTILE = 0.426; // of |error|; for a unit normal
static const double FLOOR = 0.0005; // of the depth: rounding and fixed patterns, which differences miss
static const float CORRELATION_POWER = 2.2F, MAX_CORRELATION = 12;
static const double CLUTTER = 0.3;  // a band's weight falls when it lies this share above the curve

typedef struct {
  const pc_image *image;
  int stride, lag;
  int count;
  float *x[4], *y[4], *z[4], *depth[4]; // the centre, then the arms
  float *error;                         // over the centre's inverse depth
} probes;

typedef struct {
  double w, sigma, weight;
} band;

static void collect(probes *p) {
  const pc_image *image = p->image;
  int lag = p->lag, rise = pc_maxi(2 * lag / 3, 1);
  const int columns[4] = {0, -lag, lag, 0}, rows[4] = {0, -rise, -rise, lag};
  for (int row = rise; row + lag < image->height; row += p->stride)
    for (int column = lag + row / p->stride % p->stride; column + lag < image->width; column += p->stride) {
      bool valid = true;
      for (int k = 0; k < 4; k++) {
        pc_vec3 ray = pc_ray(image, column + columns[k], row + rows[k]);
        float depth = image->data[(row + rows[k]) * image->width + column + columns[k]];
        p->x[k][p->count] = ray.x, p->y[k][p->count] = ray.y, p->z[k][p->count] = ray.z;
        p->depth[k][p->count] = depth;
        valid &= depth > 0;
      }
      p->count += valid;
    }
}

static inline pc_vec3 arm(const probes *p, int k, int i) {
  return (pc_vec3){p->x[k][i] - p->x[0][i], p->y[k][i] - p->y[0][i], p->z[k][i] - p->z[0][i]};
}

// The coefficients are the cofactors of the four rays.
static void measure_probes(probes *job, pc_span span) {
  const probes copy = *job, *p = &copy;
  PC_SIMD for (int i = span.begin; i < span.end; i++) {
    pc_vec3 centre = {p->x[0][i], p->y[0][i], p->z[0][i]}, a = arm(p, 1, i), b = arm(p, 2, i), c = arm(p, 3, i);
    float ka = pc_dot3(centre, pc_cross3(b, c)), kb = pc_dot3(centre, pc_cross3(c, a)), kc = pc_dot3(centre, pc_cross3(a, b));
    float k = -(ka + kb + kc) - pc_dot3(a, pc_cross3(b, c)), depth = p->depth[0][i];
    float sum = k + depth * (ka / p->depth[1][i] + kb / p->depth[2][i] + kc / p->depth[3][i]);
    p->error[i] = pc_minf(fabsf(sum) / sqrtf(k * k + ka * ka + kb * kb + kc * kc), 1);
  }
}
PC_KERNEL(measure_probes);

static double quantile_of(const int levels[LEVELS], int count) {
  double rank = QUANTILE * count;
  int level = 0;
  while (rank > levels[level]) rank -= levels[level++];
  return pc_bits_float(pc_float_bits(LOWEST_ERROR) + (int32_t)((level + rank / levels[level]) * (1 << LEVEL_SHIFT)));
}

// Sorts probes by depth, pooling thin bands. Inverse depths are relative to the typical one.
static int make_bands(const probes *p, float typical, band bands[BANDS]) {
  int levels[BANDS + 1][LEVELS] = {{0}}, counts[BANDS + 1] = {0}, made = 0, left = p->count;
  double sums[BANDS + 1] = {0};
  for (int i = 0; i < p->count; i++) {
    float w = typical / p->depth[0][i];
    int b = pc_clampi(((pc_float_bits(w) - pc_float_bits(1)) >> BAND_SHIFT) + BANDS / 2, 0, BANDS - 1);
    int level = (pc_float_bits(p->error[i]) - pc_float_bits(LOWEST_ERROR)) >> LEVEL_SHIFT;
    levels[b][pc_clampi(level, 0, LEVELS - 1)]++, counts[b]++, sums[b] += w;
  }
  for (int b = 0; b < BANDS && left > 0; b++) {
    if (counts[b] == left || (counts[b] >= MIN_PROBES && left - counts[b] >= MIN_PROBES)) {
      double w = sums[b] / counts[b], relative = hypot(quantile_of(levels[b], counts[b]) / NORMAL_AT_QUANTILE, FLOOR);
      bands[made++] = (band){w, w * relative, sqrt(counts[b])};
      left -= counts[b];
      continue;
    }
    counts[b + 1] += counts[b], sums[b + 1] += sums[b];
    for (int level = 0; counts[b] && level < LEVELS; level++) levels[b + 1][level] += levels[b][level];
  }
  return made;
}

// Non-negative least squares in relative error, by coordinate descent. Clutter only ever raises a
// band, so those above the curve lose weight.
static void fit_curve(const band *bands, int count, double curve[3]) {
  enum { ROUNDS = 4, SWEEPS = 24 };
  for (int round = 0; round < ROUNDS; round++) {
    double gram[3][3] = {{0}}, target[3] = {0};
    for (const band *b = bands; b < bands + count; b++) {
      const double terms[3] = {1 / b->sigma, b->w / b->sigma, b->w * b->w / b->sigma};
      double excess = round ? pc_max(1 / pc_dot(terms, curve) - 1, 0) : 0;
      double weight = b->weight / (1 + pc_square(excess / CLUTTER));
      for (int j = 0; j < 3; j++) {
        target[j] += weight * terms[j];
        for (int k = 0; k < 3; k++) gram[j][k] += weight * terms[j] * terms[k];
      }
    }
    for (int step = 0; step < 3 * SWEEPS; step++) {
      int k = (step + 1) % 3;
      curve[k] = pc_max(curve[k] + (target[k] - pc_dot(gram[k], curve)) * (1 / gram[k][k]), 0);
    }
  }
}

static bool allocate(pc_context *ctx, probes *p) {
  size_t room = (size_t)pc_ceil_div(p->image->width, p->stride) * pc_ceil_div(p->image->height, p->stride);
  for (int k = 0; k < 4; k++) {
    p->x[k] = PC_SCRATCH(ctx, float, room), p->y[k] = PC_SCRATCH(ctx, float, room);
    p->z[k] = PC_SCRATCH(ctx, float, room), p->depth[k] = PC_SCRATCH(ctx, float, room);
  }
  p->error = PC_SCRATCH(ctx, float, room);
  return !ctx->failed;
}

static float mean_depth(const probes *p) {
  double sum = 0;
  for (int i = 0; i < p->count; i++) sum += p->depth[0][i];
  return (float)(sum / p->count);
}

static float typical_error(probes *p, int lag) {
  p->lag = lag, p->count = 0;
  collect(p);
  pc_serial(&measure_probes_kernel, p, p->count);
  return hypotf(pc_quantile(p->error, p->count, QUANTILE), (float)(FLOOR * NORMAL_AT_QUANTILE));
}

// Correlated noise hides from short probes.
static float measure_correlation(probes *p) {
  p->stride *= 2;
  float ratio = typical_error(p, p->lag);
  ratio /= typical_error(p, 1);
  if (getenv("PK")) fprintf(stderr, "%.2f ", ratio);
  return pc_minf(powf(pc_maxf(ratio, 1), CORRELATION_POWER), MAX_CORRELATION);
}

bool pc_measure_noise(pc_context *ctx, const pc_image *image, pc_noise *noise) {
  if (image->sites.w) return *noise = image->noise, true;
  *noise = (pc_noise){.linear = (float)FLOOR, .typical_depth = 1, .correlation = 1};
  int stride = pc_maxi((int)lround(sqrt((double)pc_pixel_count(image) / PROBES)), 1);
  probes p = {.image = image, .lag = pc_clampi(pc_mini(image->width, image->height) / 4, 1, LAG)};
  // A frame that is mostly empty gets a closer look.
  for (int next = stride; next >= pc_maxi(stride / 4, 1) && p.count < PROBES / 8; next /= 2) {
    p.stride = next, p.count = 0;
    if (!allocate(ctx, &p)) return false;
    collect(&p);
  }
  if (!p.count) return true;
  pc_serial(&measure_probes_kernel, &p, p.count);

  float typical = mean_depth(&p);
  band bands[BANDS];
  double curve[3] = {0};
  fit_curve(bands, make_bands(&p, typical, bands), curve);
  *noise = (pc_noise){(float)curve[0] / typical, (float)curve[1], (float)curve[2] * typical, typical, 1};
  if (image->step) noise->correlation = measure_correlation(&p);
  return true;
}
