// The pixel work under planecut.pictures.
#include "bind/bind.h"

#include "draw/draw.h"
#include "range/range.h"

enum { MAX_SIDE = 1 << 15, SHADING_RADIUS = 2 };

static int check_side(lua_State *L, int index, int least) {
  lua_Integer value = luaL_checkinteger(L, index);
  luaL_argcheck(L, value >= least && value <= MAX_SIDE, index, "a picture is at most 32768 pixels on a side");
  return (int)value;
}

static const pc_image *check_colours(lua_State *L, int index) {
  const pc_image *image = check_object(L, index, IMAGE);
  luaL_argcheck(L, image->channels == 3, index, "red, green and blue are needed");
  return image;
}

static const pc_labels *check_grid(lua_State *L, int index) {
  const pc_labels *labels = check_object(L, index, LABELS);
  luaL_argcheck(L, labels->width > 0, index, "the labels have no grid");
  return labels;
}

// (image, range) -> its values as colours and, for one channel, the range that they span
static int show(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  if (image->kind == PC_COLOURS) {
    lua_settop(L, 1);
    return 1;
  }
  double ends[2];
  bool is_given = to_vector(L, 2, ends, 2);
  pc_value_range range =
      is_given ? (pc_value_range){(float)ends[0], (float)ends[1]} : pc_bulk_range(image, 0);
  pc_context *ctx = begin_call(L, 1);
  push_object(ctx, pc_show_range(ctx, image, is_given ? &range : NULL), IMAGE);
  return image->channels == 1 ? 1 + push_vector(L, (double[]){range.low, range.high}, 2) : 1;
}

// (depth) -> its surfaces lit from beside the sensor
static int shade(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 1);
  pc_image *picture = pc_local_planes(ctx, depth, SHADING_RADIUS);
  if (picture) pc_shade(picture, depth);
  return push_object(ctx, picture, IMAGE);
}

// (labels) -> a colour for each
static int paint(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  pc_context *ctx = begin_call(L, 1);
  return push_object(ctx, pc_paint_labels(ctx, labels), IMAGE);
}

// (cloud in pixels, width, height, size of a point) -> the point at each pixel
static int splat(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  int width = check_side(L, 2, 1), height = check_side(L, 3, 1), size = check_side(L, 4, 1);
  pc_context *ctx = begin_call(L, 4);
  return push_object(ctx, pc_splat_points(ctx, cloud, width, height, size), LABELS);
}

// (vertices in pixels, three of them for each triangle, width, height) -> the triangle at each pixel
static int fill(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const pc_labels *corners = check_object(L, 2, LABELS);
  luaL_argcheck(L, corners->top <= cloud->count, 2, "a face has a corner that is no vertex");
  int width = check_side(L, 3, 1), height = check_side(L, 4, 1);
  pc_context *ctx = begin_call(L, 4);
  return push_object(ctx, pc_fill_triangles(ctx, cloud, corners, width, height), LABELS);
}

// (a colour for each point, the point at each pixel)
static int gather(lua_State *L) {
  const pc_image *colours = check_colours(L, 1);
  const pc_labels *indices = check_object(L, 2, LABELS);
  luaL_argcheck(L, indices->top <= pc_pixel_count(colours), 2, "there are more points than colours");
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, pc_gather_pixels(ctx, colours, indices), IMAGE);
}

// (labels) -> by label, the index of a pixel well inside it, or 0
static int anchors(lua_State *L) {
  const pc_labels *labels = check_grid(L, 1);
  pc_context *ctx = begin_call(L, 1);
  int *places = pc_label_anchors(ctx, labels);
  check_call(ctx);
  for (int label = 1; label <= labels->top; label++) places[label]++;
  return push_table(L, (pc_column[]){pc_dense(places + 1, PC_I32)}, 1, labels->top);
}

// A layer's entries are on the stack from `at`.
static void draw_layer(lua_State *L, pc_context *ctx, pc_image *canvas, int at) {
  if (luaL_testudata(L, at, LABELS)) {
    static const char *const styles[] = {"tint", "borders", NULL};
    (luaL_checkoption(L, at + 1, NULL, styles) ? pc_darken_borders : pc_tint)(ctx, canvas, check_grid(L, at));
    return;
  }
  int left = check_side(L, at + 1, 0), top = check_side(L, at + 2, 0), size = check_side(L, at + 3, 1);
  if (lua_type(L, at) == LUA_TSTRING)
    pc_print(canvas, lua_tostring(L, at), left, top, size);
  else
    pc_paste(canvas, check_colours(L, at), (pc_box){left, top, size, check_side(L, at + 4, 1)});
}

// (width, height, layers) -> a picture. A layer is { picture, left, top, width, height } or
// { text, left, top, scale }, in pixels from 0, or { labels, "tint" or "borders" }.
static int compose(lua_State *L) {
  int width = check_side(L, 1, 1), height = check_side(L, 2, 1);
  luaL_checktype(L, 3, LUA_TTABLE);
  pc_context *ctx = begin_call(L, 3);
  pc_image *canvas = pc_blank(ctx, width, height);
  check_call(ctx);
  for (int layer = 1, top = lua_gettop(L); lua_rawgeti(L, 3, layer) == LUA_TTABLE;
       layer++, lua_settop(L, top)) {
    for (int k = 1; k <= 5; k++) lua_rawgeti(L, top + 1, k);
    draw_layer(L, ctx, canvas, top + 2);
    check_call(ctx);
  }
  return push_object(ctx, canvas, IMAGE);
}

const luaL_Reg PICTURE_FUNCTIONS[] = {{"show", show},       {"shade", shade},     {"paint", paint},
                                      {"splat", splat},     {"fill", fill},       {"gather", gather},
                                      {"anchors", anchors}, {"compose", compose}, {0}};
