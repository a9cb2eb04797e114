// Mean shift of an image's channels, or of a cloud's fields.
#include "bind/features.h"

#include "cloud/clusters.h"

enum { MAX_RADIUS = 32, MAX_ITERATIONS = 100, MAX_NEIGHBOURS = 256 };

// Where each pixel's noise is known, one step in a small window is enough, and half of that window:
// the local planes of adjacent pixels share most of their data. Other features get the settings of Comaniciu
// and Meer.
static const pc_meanshift_options WITH_SCALE = {
    .join = 0.44, .radius = 2, .iterations = 1, .min_size = 4, .tile = 16, .checkered = true};
static const pc_meanshift_options WITHOUT_SCALE = {.join = 0.5, .radius = 7, .iterations = 5, .min_size = 20};
static const pc_meanshift_options ON_CLOUDS = {
    .join = 1, .iterations = 2, .min_size = 8, .max_size = INT_MAX};

#define MEANSHIFT_OPTIONS(o)                                                                                 \
  NUMBER_OPTION("bandwidth", &(o).bandwidth, 1e-15, 1e15),                                                   \
      INTEGER_OPTION("iterations", &(o).iterations, 1, MAX_ITERATIONS),                                      \
      NUMBER_OPTION("join", &(o).join, 0, 100), INTEGER_OPTION("min_size", &(o).min_size, 1, INT_MAX)

// Three times the scale. Past three channels it grows as the noise of a distance does.
static double default_bandwidth(int channels) { return sqrt(3.0 * pc_maxi(channels, 3)); }

static void give_measured_scale(pc_context *ctx, pc_image *features) {
  size_t count = pc_pixel_count(features);
  float *scale = PC_SCRATCH(ctx, float, count * features->channels);
  check_call(ctx);
  for (int k = 0; k < features->channels; k++) pc_read_scale(features, k, scale + k * count);
  features->scale = scale;
  features->scale_for_each = features->channels > 1;
}

static int image_meanshift(lua_State *L) {
  const pc_image *given = check_object(L, 1, IMAGE);
  pc_image features = *given;
  pc_context *ctx = begin_call(L, 2);
  pc_meanshift_options o = features.scale ? WITH_SCALE : WITHOUT_SCALE;
  READ_OPTIONS(L, 2, MEANSHIFT_OPTIONS(o), INTEGER_OPTION("radius", &o.radius, 0, MAX_RADIUS),
               INTEGER_OPTION("tile", &o.tile, 0, INT_MAX), BOOLEAN_OPTION("checkered", &o.checkered));
  if (o.bandwidth == 0 && !features.scale) give_measured_scale(ctx, &features);
  if (o.bandwidth == 0) o.bandwidth = default_bandwidth(features.channels);
  pc_labels *labels = pc_labels_on(ctx, given);
  check_call(ctx);
  pc_meanshift(ctx, &features, NULL, &o, labels);
  return push_object(ctx, labels, LABELS);
}

static int cloud_meanshift(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  pc_meanshift_options o = ON_CLOUDS;
  pc_window_options window = {.neighbours = 16};
  int names = 0;
  READ_OPTIONS(L, 2, VALUE_OPTION("fields", &names), MEANSHIFT_OPTIONS(o),
               INTEGER_OPTION("max_size", &o.max_size, 1, INT_MAX),
               INTEGER_OPTION("neighbours", &window.neighbours, 2, MAX_NEIGHBOURS),
               BOOLEAN_OPTION("signed", &window.is_signed));
  pc_fields fields;
  if (names)
    check_fields(L, ctx, 2, names, cloud, &fields);
  else
    pc_select_fields(ctx, cloud, (const char *[]){"normal"}, 1, &fields);
  check_call(ctx);
  luaL_argcheck(L, fields.normal >= 0 || !window.is_signed, 2, "option 'signed' needs the field 'normal'");
  luaL_argcheck(L, o.min_size <= o.max_size, 2, "option 'max_size' is below 'min_size'");
  window.measured = o.bandwidth == 0;
  if (window.measured) o.bandwidth = default_bandwidth(fields.count);
  return push_object(ctx, pc_cloud_meanshift(ctx, cloud, &fields, &window, &o), LABELS);
}

const luaL_Reg IMAGE_MEANSHIFT[] = {{"meanshift", image_meanshift}, {0}};
const luaL_Reg CLOUD_MEANSHIFT[] = {{"meanshift", cloud_meanshift}, {0}};
