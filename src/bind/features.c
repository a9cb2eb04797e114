// Features as data: an image's channels and their scale.
#include "bind/bind.h"

#include "cluster/features.h"
#include "draw/draw.h"

static const pc_image *check_same_size(lua_State *L, int index, const pc_image *model) {
  const pc_image *image = check_object(L, index, IMAGE);
  if (image->width != model->width || image->height != model->height)
    option_error(L, index, "the images differ in size: %dx%d and %dx%d", model->width, model->height,
                 image->width, image->height);
  return image;
}

// An image on the model's grid; or a number, or a list with one for each channel, as an image of one
// pixel in `room`.
static const pc_image *check_operand(lua_State *L, int index, const pc_image *model, pc_image *room) {
  if (luaL_testudata(L, index, IMAGE)) return check_same_size(L, index, model);
  double numbers[PC_MAX_CHANNELS] = {lua_tonumber(L, index)};
  size_t count = lua_istable(L, index) ? lua_rawlen(L, index) : 1;
  luaL_argexpected(L,
                   lua_type(L, index) == LUA_TNUMBER ||
                       (count >= 1 && count <= PC_MAX_CHANNELS && to_vector(L, index, numbers, (int)count)),
                   index, "image, number or list of a number for each channel");
  room->width = room->height = 1;
  room->channels = (int)count;
  for (size_t k = 0; k < count; k++) room->data[k] = (float)numbers[k];
  return room;
}

#define OPERAND_ROOM (&(pc_image){.data = (float[PC_MAX_CHANNELS]){0}})

static int image_stack(lua_State *L) {
  const pc_image *first = check_object(L, 1, IMAGE);
  pc_source sources[PC_MAX_CHANNELS];
  int count = 0, arguments = pc_maxi(lua_gettop(L), 2);
  for (int index = 1; index <= arguments; index++) {
    const pc_image *image = check_same_size(L, index, first);
    if (count + image->channels > PC_MAX_CHANNELS)
      option_error(L, index, "an image has at most %d channels", PC_MAX_CHANNELS);
    for (int k = 0; k < image->channels; k++) sources[count++] = (pc_source){image, k};
  }
  pc_context *ctx = begin_call(L, arguments);
  return push_object(ctx, pc_gather_channels(ctx, sources, count), IMAGE);
}

static int image_pick(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  pc_source sources[PC_MAX_CHANNELS];
  int count = pc_maxi(lua_gettop(L) - 1, 1);
  if (count > PC_MAX_CHANNELS)
    option_error(L, count + 1, "an image has at most %d channels", PC_MAX_CHANNELS);
  for (int k = 0; k < count; k++) {
    lua_Integer channel = luaL_checkinteger(L, k + 2);
    if (channel < 1 || channel > image->channels)
      option_error(L, k + 2, "channel %I is not between 1 and %d", channel, image->channels);
    sources[k] = (pc_source){image, (int)channel - 1};
  }
  pc_context *ctx = begin_call(L, 1);
  return push_object(ctx, pc_gather_channels(ctx, sources, count), IMAGE);
}

static int image_scale(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  luaL_argcheck(L, lua_gettop(L) == 1, 2, "scale() only reads the scale; with_scale sets it");
  if (!image->scale) {
    luaL_pushfail(L);
    return 1;
  }
  pc_context *ctx = begin_call(L, 1);
  return push_object(ctx, pc_scale_image(ctx, image), IMAGE);
}

static int image_with_scale(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE), *scale = NULL;
  pc_image *room = OPERAND_ROOM;
  pc_context *ctx = begin_call(L, 2);
  if (lua_type(L, 2) == LUA_TSTRING) {
    luaL_checkoption(L, 2, NULL, (const char *const[]){"measured", NULL});
    pc_image plain = *image;
    plain.scale = NULL;
    scale = pc_scale_image(ctx, &plain);
  } else if (!lua_isnil(L, 2)) {
    scale = check_operand(L, 2, image, room);
    if (scale->channels != 1 && scale->channels != image->channels)
      option_error(L, 2, "a scale of %d channels does not fit an image of %d", scale->channels,
                   image->channels);
  }
  return push_object(ctx, pc_with_scale(ctx, image, scale), IMAGE);
}

static int image_luv(lua_State *L) {
  const pc_image *colours = check_object(L, 1, IMAGE);
  luaL_argcheck(L, colours->channels == 3, 1, "three channels are needed, as from eri");
  pc_context *ctx = begin_call(L, 2);
  read_options(L, 2, &(option){0});
  if (colours->scale && colours->kind != PC_COLOURS) colours = pc_show_values(ctx, colours); // as the ERI
  return push_object(ctx, colours ? pc_luv(ctx, colours) : NULL, IMAGE);
}

const luaL_Reg IMAGE_FEATURES[] = {
    {"stack", image_stack},           {"pick", image_pick}, {"scale", image_scale},
    {"with_scale", image_with_scale}, {"luv", image_luv},   {0},
};
