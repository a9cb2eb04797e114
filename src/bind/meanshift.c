// Mean shift of an image's channels.
#include "bind/bind.h"

#include "cluster/meanshift.h"

enum { MAX_RADIUS = 32, MAX_ITERATIONS = 100 };

// Where each pixel's noise is known, one step in a small window is enough, and half of that window:
// the local planes of adjacent pixels share most of their data. Other features get the settings of Comaniciu
// and Meer.
static const pc_meanshift_options WITH_SCALE = {
    .join = 0.44, .radius = 2, .iterations = 1, .min_size = 4, .tile = 16, .checkered = true};
static const pc_meanshift_options WITHOUT_SCALE = {.join = 0.5, .radius = 7, .iterations = 5, .min_size = 20};

#define MEANSHIFT_OPTIONS(o)                                                                                 \
  NUMBER_OPTION("bandwidth", &(o).bandwidth, 1e-15, 1e15),                                                   \
      INTEGER_OPTION("iterations", &(o).iterations, 1, MAX_ITERATIONS),                                      \
      NUMBER_OPTION("join", &(o).join, 0, 100), INTEGER_OPTION("min_size", &(o).min_size, 1, INT_MAX)

// Three times the scale. Past three channels it grows as the noise of a distance does.
static double default_bandwidth(int channels) { return sqrt(3.0 * pc_maxi(channels, 3)); }

static int image_meanshift(lua_State *L) {
  const pc_image *given = check_object(L, 1, IMAGE), *features = given;
  pc_context *ctx = begin_call(L, 2);
  pc_meanshift_options o = features->scale ? WITH_SCALE : WITHOUT_SCALE;
  READ_OPTIONS(L, 2, MEANSHIFT_OPTIONS(o), INTEGER_OPTION("radius", &o.radius, 0, MAX_RADIUS),
               INTEGER_OPTION("tile", &o.tile, 0, INT_MAX), BOOLEAN_OPTION("checkered", &o.checkered));
  if (o.bandwidth == 0) {
    o.bandwidth = default_bandwidth(features->channels);
    if (!features->scale) features = pc_with_scale(ctx, given, pc_scale_image(ctx, given));
  }
  pc_labels *labels = pc_labels_on(ctx, given);
  check_call(ctx);
  pc_meanshift(ctx, features, NULL, &o, labels);
  return push_object(ctx, labels, LABELS);
}

const luaL_Reg IMAGE_CLUSTERS[] = {{"meanshift", image_meanshift}, {0}};
