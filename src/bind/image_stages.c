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
  int step = 0, min_size = pc_default_min_size(pc_pixel_count(depth));
  READ_OPTIONS(L, 2, INTEGER_OPTION("step", &step, 1, PC_MAX_STEP),
               INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  return push_object(ctx, pc_reduce(ctx, depth, step ? step : pc_step_for(depth, min_size)), IMAGE);
}

static int image_noise(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 1);
  pc_noise noise;
  pc_measure_noise(ctx, depth, &noise);
  check_call(ctx);
  double z = noise.typical_depth;
  lua_createtable(L, 0, 3);
  set_number(L, "depth", z);
  set_number(L, "sigma", noise.quadratic + z * (noise.linear + z * noise.constant));
  set_vector(L, "curve", (double[]){noise.quadratic, noise.linear, noise.constant}, 3);
  return 1;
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

static int with_regions(lua_State *L, region_stage *stage, bool with_members) {
  const pc_image *image = check_range_image(L, 1);
  const pc_labels on_grid = check_labels_on(L, image), *given = check_object(L, 2, LABELS);
  const pc_labels *labels = given->width ? given : &on_grid; // a result can refer only to the argument itself
  pc_context *ctx = begin_call(L, 3);
  pc_regions regions;
  pc_borders borders;
  pc_image_regions(ctx, image, labels, with_members, &regions, &borders);
  return stage(L, ctx, labels, &regions, &borders);
}

static int image_graph(lua_State *L) { return with_regions(L, push_region_graph, false); }
static int image_drop_curved(lua_State *L) { return with_regions(L, push_without_curved, true); }

static int push_bridged(lua_State *L, pc_context *ctx, const pc_labels *labels, const pc_regions *regions,
                        const pc_borders *borders) {
  (void)labels;
  read_options(L, 3, &(option){0});
  check_call(ctx);
  return push_object(ctx, pc_bridge(ctx, regions, *borders), LABELS);
}

static int image_bridge(lua_State *L) { return with_regions(L, push_bridged, true); }

static bool reduces_to(const pc_image *depth, const pc_labels *labels, int step) {
  return pc_ceil_div(depth->width, step) == labels->width &&
         pc_ceil_div(depth->height, step) == labels->height;
}

// The cells that coarse labels were made on. For labels built in Lua they are made again.
static const pc_image *cells_under(lua_State *L, pc_context *ctx, const pc_image *depth,
                                   const pc_labels *labels) {
  if (labels->cells && reduces_to(depth, labels, labels->cells->step)) return labels->cells;
  for (int step = 2; step <= PC_MAX_STEP; step++)
    if (reduces_to(depth, labels, step)) return pc_reduce(ctx, depth, step);
  return size_error(L, depth, labels), NULL;
}

static int image_refine(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  const pc_labels *given = check_object(L, 2, LABELS);
  pc_context *ctx = begin_call(L, 3);
  int min_size = depth->step ? 1 : pc_default_min_size(pc_pixel_count(depth));
  READ_OPTIONS(L, 3, INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  bool carried =
      given->cells && given->cells != depth->cells && given->cells->step == 1; // a frame too small to reduce
  pc_labels *labels = NULL;
  if (given->width && (carried || !same_grid(depth, given))) {
    const pc_image *cells = cells_under(L, ctx, depth, given);
    if (cells) labels = pc_refine_pixels(ctx, depth, cells, given, min_size);
  } else {
    pc_labels on_grid = check_labels_on(L, depth);
    labels = pc_refine(ctx, depth, &on_grid, min_size);
  }
  return push_object(ctx, labels, LABELS);
}

static int image_fit(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_labels labels = check_labels_on(L, depth);
  pc_context *ctx = begin_call(L, 3);
  read_options(L, 3, &(option){0});
  return push_surfaces(ctx, L, pc_fit_image(ctx, depth, &labels), labels.top);
}

static int image_grow(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 2);
  pc_grow_options o = {.radius = 2,
                       .min_size = pc_default_min_size(pc_pixel_count(depth)),
                       .angle = 25,
                       .distance = 0.02,
                       .gap = 0.1};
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
    {"graph", image_graph},
    {"refine", image_refine},
    {"bridge", image_bridge},
    {"fit", image_fit},
    {"drop_curved", image_drop_curved},
    {0},
};
