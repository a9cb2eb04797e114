// An image's pixels, into and out of Lua.
#include "bind/bind.h"

#include "range/camera.h"

const pc_image *check_range_image(lua_State *L, int index) {
  const pc_image *image = check_object(L, index, IMAGE);
  luaL_argcheck(L, image->kind == PC_RANGE, index,
                "a range image is needed: one with a camera, or with x, y and z");
  return image;
}

static int image_with(lua_State *L) {
  const pc_image *model = check_object(L, 1, IMAGE);
  pc_context *ctx = begin_call(L, 3);
  int type = PC_F32, width = model->width, height = model->height, channels = model->channels;
  READ_OPTIONS(L, 3, CHOICE_OPTION("type", &type, PC_TYPE_NAMES));
  bulk data = check_bulk(L, ctx, 2, type);
  check_shape(L, 2, data, channels, &width, &height);
  pc_image *image = pc_image_like(ctx, model, model->kind, channels);
  pc_share(ctx, model->scale);
  check_call(ctx);
  pc_fill_image(image, data.column);
  image->scale = model->scale;
  image->scale_for_each = model->scale_for_each;
  if (image->kind == PC_RANGE) pc_limit_depth(image, 0, INFINITY);
  return push_object(ctx, image, IMAGE);
}

static int image_cloud(lua_State *L) {
  const pc_image *image = check_range_image(L, 1);
  pc_context *ctx = begin_call(L, 1);
  return push_object(ctx, pc_cloud_from_image(ctx, image), CLOUD);
}

static int image_size(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  lua_pushinteger(L, image->width);
  lua_pushinteger(L, image->height);
  lua_pushinteger(L, image->channels);
  return 3;
}

static int image_is_range(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  lua_pushboolean(L, image->kind == PC_RANGE);
  return 1;
}

static int image_length(lua_State *L) {
  lua_pushinteger(L, pc_pixel_count(check_object(L, 1, IMAGE)));
  return 1;
}

static int image_get(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  int i = check_position(L, pc_pixel_count(image), image->width);
  for (int k = 0; k < image->channels; k++) lua_pushnumber(L, pc_channel(image, k)[i]);
  return image->channels;
}

static int image_point(lua_State *L) {
  const pc_image *image = check_range_image(L, 1);
  double point[3];
  pc_get_point(image, check_position(L, pc_pixel_count(image), image->width), point);
  for (int k = 0; k < 3; k++) lua_pushnumber(L, point[k]);
  return 3;
}

static const pc_image *check_columns(lua_State *L, pc_column columns[PC_MAX_CHANNELS]) {
  const pc_image *image = check_object(L, 1, IMAGE);
  for (int k = 0; k < image->channels; k++) columns[k] = pc_dense(pc_channel(image, k), PC_F32);
  return image;
}

static int image_values(lua_State *L) {
  pc_column columns[PC_MAX_CHANNELS];
  const pc_image *image = check_columns(L, columns);
  return push_table(L, columns, image->channels, pc_pixel_count(image));
}

static int image_pack(lua_State *L) {
  pc_column columns[PC_MAX_CHANNELS];
  const pc_image *image = check_columns(L, columns);
  return push_packed(L, columns, image->channels, pc_pixel_count(image),
                     luaL_checkoption(L, 2, "f32", PC_TYPE_NAMES));
}

static int image_tostring(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  const char *content = image->kind == PC_RANGE ? "range"
                                                : lua_pushfstring(L, "%d channel%s", image->channels,
                                                                  image->channels > 1 ? "s" : "");
  lua_pushfstring(L, "Image %dx%d (%s)", image->width, image->height, content);
  return 1;
}

const luaL_Reg IMAGE_METHODS[] = {
    {"size", image_size},
    {"is_range", image_is_range},
    {"get", image_get},
    {"point", image_point},
    {"values", image_values},
    {"pack", image_pack},
    {"with", image_with},
    {"cloud", image_cloud},
    {"__len", image_length},
    {"__tostring", image_tostring},
    {0},
};
