// The stages that start from an image.
#include "bind/bind.h"

#include "range/range.h"

enum { MAX_RADIUS = 32 };

static bool same_grid(const pc_image *image, const pc_labels *labels) {
  return labels->width == image->width && labels->height == image->height;
}

static void size_error(lua_State *L, const pc_image *image, const pc_labels *labels) {
  const char *size =
      labels->width ? lua_pushfstring(L, "are %dx%d", labels->width, labels->height) : "have no grid";
  option_error(L, 2, "the labels %s, but the image is %dx%d", size, image->width, image->height);
}

// Labels without a grid take the image's, if their number is right.
pc_labels check_labels_on(lua_State *L, const pc_image *image) {
  pc_labels labels = *(const pc_labels *)check_object(L, 2, LABELS);
  if (!labels.width && labels.count == pc_pixel_count(image))
    labels.width = image->width, labels.height = image->height;
  if (!same_grid(image, &labels)) size_error(L, image, &labels);
  return labels;
}

static int image_reduce(lua_State *L) {
  if (((const pc_image *)check_object(L, 1, IMAGE))->kind != PC_RANGE) return reduce_channels(L);
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  int step = 0, min_size = INT_MAX;
  READ_OPTIONS(L, 2, INTEGER_OPTION("step", &step, 1, PC_MAX_STEP),
               INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  luaL_argcheck(L, !step || min_size == INT_MAX, 2, "give only one of 'step' and 'min_size'");
  return push_object(ctx, pc_reduce(ctx, depth, step ? step : pc_step_for(depth, min_size)), IMAGE);
}

static int image_noise(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 1);
  pc_noise noise;
  pc_noise_of(ctx, depth, &noise);
  check_call(ctx);
  double z = noise.typical_depth;
  lua_createtable(L, 0, 3);
  set_number(L, "depth", z);
  set_number(L, "sigma", noise.quadratic + z * (noise.linear + z * noise.constant));
  set_vector(L, "curve", (double[]){noise.quadratic, noise.linear, noise.constant}, 3);
  set_number(L, "correlation", noise.correlation);
  return 1;
}

static pc_noise check_noise(lua_State *L) {
  double curve[3] = {0}, depth = 1, sigma = 0, correlation = 1;
  READ_OPTIONS(L, 2, VECTOR_OPTION("curve", curve),
               NUMBER_OPTION("depth", &depth, PC_MIN_DEPTH, PC_MAX_DEPTH), POSITIVE_OPTION("sigma", &sigma),
               NUMBER_OPTION("correlation", &correlation, 1, 1e6));
  double at_depth = curve[0] + depth * (curve[1] + depth * curve[2]);
  luaL_argcheck(L, curve[0] >= 0 && curve[1] >= 0 && curve[2] >= 0, 2, "option 'curve' must not be negative");
  luaL_argcheck(L, sigma > 0 || at_depth > 0, 2, "one of the options 'sigma' and 'curve' is needed");
  if (at_depth == 0) curve[0] = at_depth = sigma;
  double factor = sigma > 0 ? sigma / at_depth : 1;
  return (pc_noise){(float)(factor * curve[2]), (float)(factor * curve[1]), (float)(factor * curve[0]),
                    (float)depth, (float)correlation};
}

// The same pixels under another header.
static pc_image *begin_view(lua_State *L, pc_context **ctx) {
  const pc_image *depth = check_range_image(L, 1);
  *ctx = begin_call(L, 2);
  pc_image *view = pc_image_view(*ctx, depth);
  check_call(*ctx);
  return view;
}

static int image_with_noise(lua_State *L) {
  pc_context *ctx;
  pc_image *view = begin_view(L, &ctx);
  view->noise = lua_isnil(L, 2) ? (pc_noise){0} : check_noise(L);
  return push_object(ctx, view, IMAGE);
}

static int image_step(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  lua_pushinteger(L, pc_maxi(image->step, 1));
  return 1;
}

static int image_with_step(lua_State *L) {
  lua_Integer step = luaL_checkinteger(L, 2);
  if (step < 1 || step > PC_MAX_STEP) option_error(L, 2, "a step is from 1 to %d", PC_MAX_STEP);
  pc_context *ctx;
  pc_image *view = begin_view(L, &ctx);
  view->step = (int)step;
  return push_object(ctx, view, IMAGE);
}

static int image_rays(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 1);
  push_object(ctx, pc_ray_image(ctx, depth), IMAGE);
  return 1 + push_vector(L, depth->rays.origin, 3);
}

static int image_with_rays(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1), *rays = check_object(L, 2, IMAGE);
  luaL_argcheck(L, rays->width == depth->width && rays->height == depth->height && rays->channels == 3, 2,
                "an image of the same size with three channels is needed");
  pc_context *ctx = begin_call(L, 3);
  double origin[3];
  memcpy(origin, depth->rays.origin, sizeof origin);
  READ_OPTIONS(L, 3, VECTOR_OPTION("viewpoint", origin));
  return push_object(ctx, pc_with_rays(ctx, depth, rays, origin), IMAGE);
}

static int image_median(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  read_options(L, 2, &(option){0});
  return push_object(ctx, pc_median(ctx, depth), IMAGE);
}

static int image_normals(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  int radius = 1;
  READ_OPTIONS(L, 2, INTEGER_OPTION("radius", &radius, 1, MAX_RADIUS));
  return push_object(ctx, pc_normals(ctx, depth, radius), IMAGE);
}

static int image_eri(lua_State *L) {
  static const char *const methods[] = {"plane", "paper", NULL};
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  int radius = 1, as_paper = 0;
  READ_OPTIONS(L, 2, CHOICE_OPTION("method", &as_paper, methods),
               INTEGER_OPTION("radius", &radius, 1, MAX_RADIUS));
  return push_object(ctx, (as_paper ? pc_paper_eri : pc_local_planes)(ctx, depth, radius), IMAGE);
}

static int image_grow(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  pc_grow_options o = {
      .radius = 2, .min_size = pc_smallest_plane(depth), .angle = 25, .distance = 0.02, .gap = 0.1};
  READ_OPTIONS(L, 2, INTEGER_OPTION("radius", &o.radius, 1, MAX_RADIUS),
               INTEGER_OPTION("min_size", &o.min_size, 1, INT_MAX), NUMBER_OPTION("angle", &o.angle, 0, 180),
               POSITIVE_OPTION("distance", &o.distance), POSITIVE_OPTION("gap", &o.gap));
  return push_object(ctx, pc_grow_regions(ctx, depth, &o), LABELS);
}

static int image_affinity(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  pc_context *ctx = begin_call(L, 2);
  pc_affinity_options o = {.radius = 2, .sigma_f = 100, .sigma_x = 16};
  READ_OPTIONS(L, 2, NUMBER_OPTION("radius", &o.radius, 1, MAX_RADIUS),
               POSITIVE_OPTION("sigma_f", &o.sigma_f), POSITIVE_OPTION("sigma_x", &o.sigma_x));
  return push_object(ctx, pc_pixel_graph(ctx, image, &o), GRAPH);
}

const luaL_Reg IMAGE_STAGES[] = {
    {"grow", image_grow},
    {"affinity", image_affinity},
    {"reduce", image_reduce},
    {"noise", image_noise},
    {"median", image_median},
    {"normals", image_normals},
    {"eri", image_eri},
    {"with_noise", image_with_noise},
    {"rays", image_rays},
    {"with_rays", image_with_rays},
    {"step", image_step},
    {"with_step", image_with_step},
    {0},
};
