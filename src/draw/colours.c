#include "draw/draw.h"

#include "base/order.h"
#include "range/range.h"

enum { PROBES = 4096, STOPS = 6 };
static const double TAIL = 0.02; // the share of values that a picture clips at each end
static const float SCALE[STOPS][3] = {{50, 20, 110},  {40, 90, 200},  {30, 170, 170},
                                      {120, 205, 80}, {245, 215, 50}, {235, 90, 40}};
static const float AMBIENT = 0.25F;
static const pc_vec3 LIGHT = {-0.3F, -0.45F, 0}; // added to the direction of the sensor

static float least_value(const pc_image *image) { return image->kind == PC_RANGE ? 0 : -INFINITY; }

pc_value_range pc_bulk_range(const pc_image *image, int channel) {
  const float *values = pc_channel(image, channel);
  int count = pc_pixel_count(image), found = 0;
  float probes[PROBES];
  for (int i = 0; i < count; i += (count / PROBES + 1) | 1)
    if (values[i] > least_value(image) && values[i] < INFINITY) probes[found++] = values[i];
  return (pc_value_range){pc_quantile(probes, found, TAIL), pc_quantile(probes, found, 1 - TAIL)};
}

// Maps a range onto 0 to 1, and "no data" to NaN.
static void stretch(const pc_image *image, int channel, pc_value_range range, float *out) {
  const float *values = pc_channel(image, channel), least = least_value(image);
  float low = range.low, gain = range.high > low ? 1 / (range.high - low) : 0;
  for (int i = 0, count = pc_pixel_count(image); i < count; i++)
    out[i] = values[i] > least ? pc_minf(pc_maxf(gain > 0 ? (values[i] - low) * gain : 0.5F, 0), 1) : NAN;
}

pc_image *pc_show_values(pc_context *ctx, const pc_image *image) { return pc_show_range(ctx, image, NULL); }

pc_image *pc_show_range(pc_context *ctx, const pc_image *image, const pc_value_range *range) {
  if (image->channels != 1 && image->channels != 3) {
    pc_fail(ctx, "a picture needs 1 or 3 channels, not %d", image->channels);
    return NULL;
  }
  pc_image *out = pc_image_new(ctx, PC_COLOURS, image->width, image->height, 3);
  if (!out) return NULL;
  size_t count = pc_pixel_count(image);
  for (int k = 0; k < image->channels; k++)
    stretch(image, k, range ? *range : pc_bulk_range(image, k), pc_channel(out, k));
  for (size_t i = 0; image->channels == 3 && i < 3 * count; i++) out->data[i] *= 255;
  for (size_t i = 0; image->channels == 1 && i < count; i++) {
    float place = out->data[i] * (STOPS - 1);
    int stop = place > 0 ? pc_mini((int)place, STOPS - 2) : 0;
    for (int k = 0; k < 3; k++)
      out->data[k * count + i] =
          SCALE[stop][k] + (place - (float)stop) * (SCALE[stop + 1][k] - SCALE[stop][k]);
  }
  return out;
}

void pc_shade(pc_image *planes, const pc_image *depth) {
  planes->kind = PC_COLOURS;
  planes->scale = NULL;
  float *x = pc_channel(planes, 0), *y = pc_channel(planes, 1), *z = pc_channel(planes, 2);
  for (int row = 0; row < depth->height; row++)
    for (int column = 0; column < depth->width; column += PC_LANES) {
      size_t i = (size_t)row * depth->width + column;
      pc_vectors n = pc_load3((float *[]){x, y, z}, i), ray = pc_load_rays(depth, column, row);
      pc_floats lit = (pc_dots(n, pc_splat3(LIGHT)) - pc_dots(n, ray) / pc_root(pc_dots(ray, ray))) /
                      pc_root(pc_dots(n, n));
      pc_floats shade = 255 * pc_lower(AMBIENT + pc_higher((1 - AMBIENT) * lit, pc_splat(0)), pc_splat(1));
      shade = pc_only(pc_positive(pc_loadf(depth->data + i)), shade);
      for (int k = 0; k < 3; k++) pc_store_first(pc_channel(planes, k) + i, shade, depth->width - column);
    }
}
