// Measures a range image's noise as a function of depth.
//
// Inverse depth is linear in the ray on any plane, so four pixels on one plane obey one linear
// equation, whatever the lens. A low quantile of its error ignores edges and clutter. The pixels
// lie well apart, because real noise is correlated.
#include "range/range.h"

enum { PROBES = 3000, FEW_PROBES = 1500 }; // on cells, and on the pixels that only follow them
enum { LAG = 3, STRETCH = 16 };            // pixels from a probe's centre to its arms; pixels
enum { BANDS = 32, BAND_SHIFT = 21 };      // of depth: four an octave
enum { LEVELS = 128, LEVEL_SHIFT = 20 };   // of relative error: eight an octave
enum { MIN_PROBES = 40 };                  // in a band that is trusted
static const float LOWEST_ERROR = 0x1p-16F;
static const double QUANTILE = 0.33, NORMAL_AT_QUANTILE = 0.426; // of |error|; for a unit normal
static const double FLOOR =
    0.0005; // of the depth: a millimetre's rounding at arm's length, which differences miss
static const double MAX_GROWTH =
    4; // of the error from short probes to long ones; more is the scene's own shape

// Probes lie in short stretches of rows, which are spread evenly over the frame.
typedef struct {
  int count;
  float *depth;
  float *error; // over the centre's inverse depth
} probes;

typedef struct {
  double w, sigma, weight;
} band;

// The equation's coefficients are the cofactors of the four rays.
static inline pc_floats probe_errors(const pc_image *image, int column, int row, int lag) {
  int rise = pc_maxi(2 * lag / 3, 1);
  const int columns[3] = {column - lag, column + lag, column}, rows[3] = {row - rise, row - rise, row + lag};
  pc_vectors centre = pc_load_rays(image, column, row), arms[3];
  pc_floats depth = pc_loadf(image->data + (size_t)row * image->width + column), least = depth, sum = {0},
            norm = {0};
  for (int k = 0; k < 3; k++) arms[k] = pc_minus(pc_load_rays(image, columns[k], rows[k]), centre);
  pc_floats own = -pc_dots(arms[0], pc_crosses(arms[1], arms[2]));
  for (int k = 0; k < 3; k++) {
    pc_floats factor = pc_dots(centre, pc_crosses(arms[(k + 1) % 3], arms[(k + 2) % 3]));
    pc_floats there = pc_loadf(image->data + (size_t)rows[k] * image->width + columns[k]);
    sum += factor / there, own -= factor, norm += factor * factor, least = pc_lower(least, there);
  }
  return pc_select(pc_positive(least), pc_magnitude(own + depth * sum) / pc_root(norm + own * own),
                   pc_splat(NAN));
}

// Takes every other pixel of a stretch, from its outer end.
static inline void probe_stretch(const pc_image *image, int left, int length, int row, int lag, int first,
                                 probes *p) {
  float errors[STRETCH];
  for (int i = 0; i < length; i += PC_LANES) pc_storef(errors + i, probe_errors(image, left + i, row, lag));
  const float *depth = image->data + (size_t)row * image->width + left;
  for (int i = first; i < length; i += 2)
    p->depth[p->count] = depth[i], p->error[p->count] = errors[i], p->count += !isnan(errors[i]);
}

// Takes one stretch in every `stride` of the left half, and its twin in the right half.
static probes collect(pc_context *ctx, const pc_image *image, int stride, int lag) {
  int rise = pc_maxi(2 * lag / 3, 1), half = pc_maxi((image->width + 1) / 2 - lag, 0),
      across = pc_ceil_div(half, STRETCH);
  long stretches = (long)across * pc_maxi(image->height - lag - rise, 0),
       room = (stretches / stride + 1) * STRETCH;
  probes p = {0, PC_SCRATCH(ctx, float, room), PC_SCRATCH(ctx, float, room)};
  uint64_t seed = 0;
  for (long s = 0; !ctx->failed && s + stride <= stretches; s += stride) {
    int chosen = (int)(s + (long)((pc_random(&seed) >> 32) * stride >> 32)), row = rise + chosen / across,
        left = lag + chosen % across * STRETCH, length = pc_mini(STRETCH, lag + half - left);
    probe_stretch(image, left, length, row, lag, 0, &p);
    probe_stretch(image, image->width - left - length, length, row, lag, (length - 1) % 2, &p);
  }
  return p;
}

static int level_of(float error) {
  return pc_clampi((pc_float_bits(error) - pc_float_bits(LOWEST_ERROR)) >> LEVEL_SHIFT, 0, LEVELS - 1);
}

static double quantile_of(const int levels[LEVELS], int count) {
  double rank = QUANTILE * count;
  int level = 0;
  while (rank > levels[level]) rank -= levels[level++];
  return pc_bits_float(pc_float_bits(LOWEST_ERROR) +
                       (int32_t)((level + rank / levels[level]) * (1 << LEVEL_SHIFT)));
}

// Sorts probes by depth, pooling thin bands. Inverse depths are relative to the typical one.
static int make_bands(const probes *p, float typical, band bands[BANDS]) {
  int levels[BANDS + 1][LEVELS] = {{0}}, counts[BANDS + 1] = {0}, made = 0, left = p->count;
  double sums[BANDS + 1] = {0};
  for (int i = 0; i < p->count; i++) {
    float w = typical / p->depth[i];
    int b = pc_clampi(((pc_float_bits(w) - pc_float_bits(1)) >> BAND_SHIFT) + BANDS / 2, 0, BANDS - 1);
    levels[b][level_of(p->error[i])]++, counts[b]++, sums[b] += w;
  }
  for (int b = 0; b < BANDS && left > 0; b++) {
    if (counts[b] == left || (counts[b] >= MIN_PROBES && left - counts[b] >= MIN_PROBES)) {
      double w = sums[b] / counts[b],
             relative = hypot(quantile_of(levels[b], counts[b]) / NORMAL_AT_QUANTILE, FLOOR);
      bands[made++] = (band){w, w * relative, counts[b]};
      left -= counts[b];
      continue;
    }
    counts[b + 1] += counts[b], sums[b + 1] += sums[b];
    for (int level = 0; counts[b] && level < LEVELS; level++) levels[b + 1][level] += levels[b][level];
  }
  return made;
}

// One round of non-negative least squares, by coordinate descent. Errors count as shares of the curve so far,
// and a band far from it, as clutter or one step of a coarse sensor makes, loses weight.
static void improve_curve(const band *bands, int count, double curve[3]) {
  enum { SWEEPS = 24 };
  double gram[3][3] = {{0}}, target[3] = {0};
  for (const band *b = bands; b < bands + count; b++) {
    const double terms[3] = {1, b->w, b->w * b->w}, expected = pc_dot(terms, curve);
    double weight =
        b->weight / pc_square(expected + b->sigma) / (1 + pc_square(2 * log2(b->sigma / expected)));
    for (int j = 0; j < 3; j++) {
      target[j] += weight * terms[j] * b->sigma;
      for (int k = 0; k < 3; k++) gram[j][k] += weight * terms[j] * terms[k];
    }
  }
  for (int step = 0; step < 3 * SWEEPS; step++) {
    int k = step % 3;
    curve[k] = pc_max(curve[k] + (target[k] - pc_dot(gram[k], curve)) * (1 / gram[k][k]), 0);
  }
}

static float mean_depth(const probes *p) {
  double sum = 0;
  for (int i = 0; i < p->count; i++) sum += p->depth[i];
  return (float)(sum / p->count);
}

static double typical_error(const probes *p) {
  int levels[LEVELS] = {0};
  for (int i = 0; i < p->count; i++) levels[level_of(p->error[i])]++;
  return p->count ? hypot(quantile_of(levels, p->count) / NORMAL_AT_QUANTILE, FLOOR) : INFINITY;
}

bool pc_noise_of(pc_context *ctx, const pc_image *image, pc_noise *noise) {
  enum { ROUNDS = 4 };
  *noise = image->noise;
  if (noise->correlation > 0) return true;
  *noise = (pc_noise){.linear = (float)FLOOR, .typical_depth = 1, .correlation = 1};
  int wanted = image->step ? PROBES : FEW_PROBES, stride = pc_maxi(pc_pixel_count(image) / (2 * wanted), 1);
  int lag = pc_clampi(pc_mini(image->width, image->height) / 4, 1, LAG);
  probes wide = collect(ctx, image, stride, lag);
  if (wide.count < wanted / 8 && stride > 1) { // a mostly empty frame
    stride = pc_maxi(stride / 16, 1);
    wide = collect(ctx, image, stride, lag);
  }
  if (!wide.count) return !ctx->failed;

  float depth = mean_depth(&wide);
  double error = typical_error(&wide), curve[3] = {error / 2, error / 2, 0};
  band bands[BANDS];
  for (int round = 0, count = make_bands(&wide, depth, bands); round < ROUNDS; round++)
    improve_curve(bands, count, curve);

  // Noise that neighbours share hides from short probes.
  probes narrow = image->step ? collect(ctx, image, stride, 1) : wide;
  double growth = pc_max(error / typical_error(&narrow), 1), share = pc_min(MAX_GROWTH / growth, 1);
  *noise = (pc_noise){(float)(share * curve[0] / depth), (float)(share * curve[1]),
                      (float)(share * curve[2] * depth), depth, (float)pc_square(share * growth)};
  return !ctx->failed;
}
