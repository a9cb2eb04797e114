// The scale of features: how far apart two values may be and still stand for the same thing.
//
// It is measured as the median difference between nearby items, which for independent noise is
// about its standard deviation, and which the few pairs across an edge do not move.
#include "cluster/features.h"

#include "base/order.h"

enum { PROBES = 512, LAG = 3 }; // pixels between a pair: features from 3x3 windows then share no data

// Smooth features have no noise to measure, and still drift across a region. So a scale is at least
// this share of the features' standard deviation.
static const double FINEST = 0.1;

// An item near this one, or -1.
static int partner(const pc_image *features, const pc_windows *windows, int item, int probe) {
  int width = features->width, count = pc_pixel_count(features);
  if (windows) {
    int other = windows->lists[(windows->size - 1) * windows->pitch + item];
    return other < count ? other : -1;
  }
  bool sideways = item % width + LAG < width, down = item / width + LAG < features->height;
  return sideways && (probe % 2 || !down) ? item + LAG : down ? item + LAG * width : -1;
}

// The mean square over the channels; NaN without data. A direction without a sign takes the nearer one.
static float squared_difference(const pc_image *features, int first, int width, bool is_axis, int a, int b) {
  float apart = 0, opposed = 0;
  for (int k = first; k < first + width; k++) {
    float u, v;
    pc_read_channel(features, k, a, 1, &u);
    pc_read_channel(features, k, b, 1, &v);
    apart += pc_squaref(u - v);
    opposed += pc_squaref(u + v);
  }
  return (is_axis ? pc_minf(apart, opposed) : apart) / (float)width;
}

float pc_measure_scale(const pc_image *features, int first, int width, const pc_windows *windows) {
  bool is_axis = windows && windows->axis == first;
  int count = pc_pixel_count(features), near_count = 0, far_count = 0;
  float near[PROBES], far[PROBES];
  uint64_t seed = 1;
  // Items are drawn until enough have data, however few do.
  for (int probe = 0, last = -1; probe < pc_maxi(count, PROBES) && far_count < PROBES; probe++) {
    int item = (int)(pc_uniform(&seed) * count), other = partner(features, windows, item, probe);
    if (squared_difference(features, first, width, false, item, item) != 0) continue;
    if (other >= 0 && near_count < PROBES) {
      near[near_count] = squared_difference(features, first, width, is_axis, item, other);
      near_count += isfinite(near[near_count]);
    }
    if (last >= 0) far[far_count++] = squared_difference(features, first, width, is_axis, item, last);
    last = item;
  }
  // Two items at random differ by twice the variance. The largest are capped, since strays would rule.
  double cap = pc_quantile(far, far_count, 0.98), variance = 0;
  for (int i = 0; i < far_count; i++) variance += (cap > 0 ? pc_min(far[i], cap) : far[i]) / (2 * far_count);
  double scale = sqrt(pc_max(pc_quantile(near, near_count, 0.5), FINEST * FINEST * variance));
  return scale > 0 && isfinite(scale) ? (float)scale : 1e-12F;
}

static void fill(float *values, int count, float value) {
  for (int i = 0; i < count; i++) values[i] = value;
}

void pc_read_scale(const pc_image *image, int channel, float *out) {
  if (image->scale)
    memcpy(out, pc_scale_of(image, channel), pc_pixel_count(image) * sizeof *out);
  else
    fill(out, pc_pixel_count(image), pc_measure_scale(image, channel, 1, NULL));
}

pc_image *pc_scale_image(pc_context *ctx, const pc_image *image) {
  pc_image *scale =
      pc_image_like(ctx, image, PC_VALUES, image->scale ? pc_scale_channels(image) : image->channels);
  for (int k = 0; scale && k < scale->channels; k++) pc_read_scale(image, k, pc_channel(scale, k));
  return scale;
}

pc_image *pc_with_scale(pc_context *ctx, const pc_image *image, const pc_image *scale) {
  int count = pc_pixel_count(image);
  pc_image *out = pc_image_like(ctx, image, image->kind, image->channels);
  if (!out) return NULL;
  memcpy(out->data, image->data, (size_t)count * image->channels * sizeof *out->data);
  if (!scale) return out;
  out->scale = PC_KEEP(ctx, float, (size_t)count * scale->channels);
  out->scale_for_each = scale->channels > 1;
  for (int k = 0; out->scale && k < scale->channels; k++) {
    float *values = pc_scale_of(out, k);
    if (pc_pixel_count(scale) == count)
      pc_read_channel(scale, k, 0, count, values);
    else
      fill(values, count, scale->data[k]);
    int wrong = 0;
    for (int i = 0; i < count; i++) wrong += (values[i] <= 0) | (values[i] == INFINITY);
    if (wrong) pc_fail(ctx, "a scale must be positive and finite, or NaN for no data");
  }
  return ctx->failed ? NULL : out;
}
