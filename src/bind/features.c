// Features as data: an image's channels, their scale, arithmetic on them, and a cloud's fields as channels.
#include "bind/features.h"

#include "draw/draw.h"

enum { MAX_STEP = 64 }; // as for a range image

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

int reduce_channels(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  pc_context *ctx = begin_call(L, 2);
  int step = 0;
  READ_OPTIONS(L, 2, INTEGER_OPTION("step", &step, 1, MAX_STEP));
  luaL_argcheck(L, step > 0, 2, "the option 'step' is needed, since this is not a range image");
  return push_object(ctx, pc_average_cells(ctx, image, step), IMAGE);
}

// Arguments 1 and 2, of which one is an image.
static void check_operands(lua_State *L, const pc_image *operands[2], pc_image *room) {
  const pc_image *model = check_object(L, luaL_testudata(L, 1, IMAGE) ? 1 : 2, IMAGE);
  for (int k = 0; k < 2; k++) operands[k] = check_operand(L, k + 1, model, room);
  int a = operands[0]->channels, b = operands[1]->channels;
  if (a != b && a != 1 && b != 1) option_error(L, 2, "%d channels do not match %d", b, a);
}

static int calculate(lua_State *L, pc_operator operation) {
  const pc_image *operands[2];
  pc_image *room = OPERAND_ROOM;
  check_operands(L, operands, room);
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, pc_calculate(ctx, operation, operands[0], operands[1]), IMAGE);
}

static int image_add(lua_State *L) { return calculate(L, PC_ADD); }
static int image_subtract(lua_State *L) { return calculate(L, PC_SUBTRACT); }
static int image_multiply(lua_State *L) { return calculate(L, PC_MULTIPLY); }
static int image_divide(lua_State *L) { return calculate(L, PC_DIVIDE); }
static int image_power(lua_State *L) { return calculate(L, PC_POWER); }

static int image_negate(lua_State *L) {
  lua_settop(L, 1);
  lua_pushinteger(L, -1);
  return calculate(L, PC_MULTIPLY);
}

static int compare(lua_State *L, bool above) {
  const pc_image *operands[2];
  pc_image *room = OPERAND_ROOM;
  check_object(L, 1, IMAGE);
  check_operands(L, operands, room);
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, pc_compare(ctx, operands[above], operands[!above]), LABELS);
}

static int image_above(lua_State *L) { return compare(L, true); }
static int image_below(lua_State *L) { return compare(L, false); }

static int transform(lua_State *L, pc_image *(*stage)(pc_context *, const pc_image *)) {
  const pc_image *image = check_object(L, 1, IMAGE);
  pc_context *ctx = begin_call(L, 2);
  read_options(L, 2, &(option){0});
  return push_object(ctx, stage(ctx, image), IMAGE);
}

static int image_abs(lua_State *L) { return transform(L, pc_magnitudes); }
static int image_sum(lua_State *L) { return transform(L, pc_sum_channels); }

static int image_mask(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  const pc_labels mask = check_labels_on(L, image);
  pc_context *ctx = begin_call(L, 3);
  bool invert = false;
  READ_OPTIONS(L, 3, BOOLEAN_OPTION("invert", &invert));
  return push_object(ctx, pc_mask_image(ctx, image, &mask, invert), IMAGE);
}

bulk image_bulk(pc_context *ctx, const pc_image *image) {
  int channels = image->channels, count = pc_pixel_count(image);
  float *values = PC_SCRATCH(ctx, float, (size_t)count *channels);
  check_call(ctx);
  bool whole = image->kind == PC_COLOURS;
  for (int k = 0; k < channels; k++)
    for (int i = 0; i < count; i++) {
      float value = values[(size_t)i * channels + k] = pc_channel(image, k)[i];
      whole &= value == floorf(value);
    }
  return (bulk){.column = pc_dense(values, PC_F32),
                .count = (size_t)count * channels,
                .row_length = channels,
                .whole = whole};
}

void check_fields(lua_State *L, pc_context *ctx, int argument, int index, const pc_cloud *cloud,
                  pc_fields *fields) {
  const char *names[PC_MAX_CHANNELS];
  bool listed = lua_istable(L, index);
  size_t count = listed ? lua_rawlen(L, index) : 1;
  bool valid = count >= 1 && count <= PC_MAX_CHANNELS;
  for (size_t k = 0; valid && k < count; k++) {
    if (listed)
      lua_rawgeti(L, index, (lua_Integer)k + 1);
    else
      lua_pushvalue(L, index);
    valid = lua_type(L, -1) == LUA_TSTRING;
    names[k] = valid ? lua_tostring(L, -1) : NULL; // the list keeps it alive
    lua_pop(L, 1);
  }
  if (!valid)
    option_error(L, argument, "'fields' must be a name, or a list of 1 to %d names", PC_MAX_CHANNELS);
  pc_select_fields(ctx, cloud, names, (int)count, fields);
  check_call(ctx);
}

static int cloud_channels(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 3);
  pc_fields fields;
  check_fields(L, ctx, 2, 2, cloud, &fields);
  int given = 0;
  READ_OPTIONS(L, 3, VALUE_OPTION("origin", &given));
  double origin[PC_MAX_CHANNELS] = {0};
  if (given && lua_type(L, given) == LUA_TNUMBER)
    for (int k = 0; k < fields.count; k++) origin[k] = lua_tonumber(L, given);
  else if (given && !to_vector(L, given, origin, fields.count))
    option_error(L, 3, "option 'origin' must be a number, or a list of %d", fields.count);
  return push_object(ctx, pc_field_image(ctx, cloud, &fields, origin), IMAGE);
}

const luaL_Reg IMAGE_FEATURES[] = {
    {"stack", image_stack},
    {"pick", image_pick},
    {"scale", image_scale},
    {"with_scale", image_with_scale},
    {"luv", image_luv},
    {"above", image_above},
    {"below", image_below},
    {"abs", image_abs},
    {"sum", image_sum},
    {"mask", image_mask},
    {"__add", image_add},
    {"__sub", image_subtract},
    {"__mul", image_multiply},
    {"__div", image_divide},
    {"__pow", image_power},
    {"__unm", image_negate},
    {0},
};

const luaL_Reg CLOUD_FEATURES[] = {{"channels", cloud_channels}, {0}};
