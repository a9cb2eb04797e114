// Making, reading and writing images.
#include "bind/bind.h"

#include "draw/draw.h"
#include "io/images.h"
#include "range/camera.h"

static const char *const USUAL_SCALES =
    "1000 for millimetres (RealSense, Kinect, ROS), 5000 for TUM and ICL-NUIM";

// A calibration's scale describes its integer frames, and floats are metres. Two cases belie that.
static const float FARTHEST_METRES = 100; // no depth camera sees nine tenths of a frame beyond this
static const double COARSEST_SCALE = 20;  // nor counts in steps of 5 cm: such a number is in another unit

enum { MAX_REMEMBERED_PIXELS = 1 << 22 };

// The options that say what raw depth means, as planecut.camera resolves them.
typedef struct {
  pc_camera camera;
  double depth_scale, min_depth, max_depth;
  double integer_scale; // a camera file's or preset's
  int index;            // of the camera's table; 0 without one
} depth_options;

#define DEPTH_OPTIONS(o)                                                                                     \
  VALUE_OPTION("camera", &(o).index), POSITIVE_OPTION("depth_scale", &(o).depth_scale),                      \
      NUMBER_OPTION("min_depth", &(o).min_depth, 0, INFINITY),                                               \
      NUMBER_OPTION("max_depth", &(o).max_depth, 0, INFINITY),                                               \
      BOOLEAN_OPTION("radial", &(o).camera.lens.radial)

static const depth_options DEPTH_DEFAULTS = {.max_depth = INFINITY};

static void read_camera(lua_State *L, depth_options *o) {
  if (o->min_depth > o->max_depth) option_error(L, 2, "'min_depth' is above 'max_depth'");
  if (!o->index) return;
  pc_camera *c = &o->camera;
  pc_lens *lens = &c->lens;
  int distortion = 0;
  READ_OPTIONS(L, o->index, NUMBER_OPTION("fx", &lens->fx, -1e300, 1e300),
               NUMBER_OPTION("fy", &lens->fy, -1e300, 1e300), NUMBER_OPTION("cx", &lens->cx, -1e300, 1e300),
               NUMBER_OPTION("cy", &lens->cy, -1e300, 1e300), VALUE_OPTION("distortion", &distortion),
               BOOLEAN_OPTION("fisheye", &lens->fisheye), INTEGER_OPTION("width", &c->width, 1, INT_MAX),
               INTEGER_OPTION("height", &c->height, 1, INT_MAX), BOOLEAN_OPTION("centred", &c->centred),
               BOOLEAN_OPTION("rescale", &c->rescale), NUMBER_OPTION("margin", &c->margin, 0, 0.5),
               POSITIVE_OPTION("integer_scale", &o->integer_scale));
  if (distortion && !to_vector(L, distortion, lens->distortion, PC_DISTORTION_TERMS))
    option_error(L, 2, "a camera's distortion must be %d finite numbers", PC_DISTORTION_TERMS);
}

static bool is_nearly_all_beyond(const pc_image *image, float limit) {
  int valid = 0, beyond = 0;
  for (int i = 0, count = pc_pixel_count(image); i < count; i++) {
    valid += image->data[i] > 0 && image->data[i] < INFINITY;
    beyond += image->data[i] > limit && image->data[i] < INFINITY;
  }
  return valid > 0 && beyond >= valid - valid / 10;
}

static bool settle_scale(pc_context *ctx, const pc_image *image, depth_options *o, bool whole) {
  if (o->depth_scale > 0) return true;
  o->depth_scale = whole ? o->integer_scale : 1;
  if (whole && o->integer_scale == 0)
    return pc_fail(ctx, "integer depth needs a depth_scale, its units a metre: %s", USUAL_SCALES);
  if (whole && o->integer_scale <= COARSEST_SCALE)
    return pc_fail(ctx,
                   "the camera's depth_scale makes steps of %g m. If it is millimetres a unit, as in BOP's "
                   "files, pass a depth_scale of 1000 over it; if it is right, pass %g",
                   1 / o->integer_scale, o->integer_scale);
  if (!whole && o->integer_scale > 1 && is_nearly_all_beyond(image, FARTHEST_METRES))
    return pc_fail(ctx,
                   "holds floats, which are taken as metres, but nearly all are above %g: pass a depth_scale "
                   "of %g if they are in the camera's units, or of 1 if they are metres",
                   FARTHEST_METRES, o->integer_scale);
  return true;
}

// Undoing a lens takes longer than finding the planes, so the state keeps the last one's rays.
// Leaves their owner on the stack.
static const pc_image *recall_rays(lua_State *L, pc_context *ctx, const pc_lens *lens, int width,
                                   int height) {
  static const char MEMORY = 0;
  double key[8 + PC_DISTORTION_TERMS] = {lens->fx, lens->fy, lens->cx,      lens->cy,
                                         width,    height,   lens->fisheye, lens->radial};
  memcpy(key + 8, lens->distortion, sizeof lens->distortion);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &MEMORY) == LUA_TTABLE) {
    lua_pushlstring(L, (const char *)key, sizeof key);
    if (lua_rawget(L, -2) != LUA_TNIL) return check_object(L, -1, IMAGE);
  }
  const pc_image *unit = pc_unit_frame(ctx, lens, width, height);
  if (!unit) return NULL;
  lua_createtable(L, 0, 1);
  lua_pushlstring(L, (const char *)key, sizeof key);
  push_object(ctx, unit, IMAGE);
  lua_rawset(L, -3);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &MEMORY);
  return unit;
}

static bool add_rays(lua_State *L, pc_context *ctx, pc_image *image, const pc_lens *lens) {
  if (!pc_is_costly(lens) || pc_pixel_count(image) > MAX_REMEMBERED_PIXELS)
    return pc_add_rays(ctx, image, lens);
  const pc_image *unit = recall_rays(L, ctx, lens, image->width, image->height);
  return unit && pc_borrow_rays(ctx, image, unit);
}

static void to_range_image(lua_State *L, pc_context *ctx, pc_image *image, depth_options o, bool whole) {
  pc_lens lens;
  if (!o.index)
    pc_fail(ctx,
            "a depth image needs a camera: a file, a preset such as 'tum1', or { fx =, fy =, cx =, cy =, "
            "depth_scale = }");
  else if (pc_fit_lens(ctx, &o.camera, image->width, image->height, &lens) &&
           settle_scale(ctx, image, &o, whole) && add_rays(L, ctx, image, &lens))
    pc_scale_depth(image, o.depth_scale, o.min_depth, o.max_depth);
}

static pc_frame_hints hints_of(const depth_options *o, const char *array) {
  const pc_camera *c = &o->camera;
  return (pc_frame_hints){o->index, c->rescale ? 0 : c->width, c->rescale ? 0 : c->height, array};
}

// (path, the options of `read`) -> whether the file is a frame rather than a cloud
static int image_holds_frame(lua_State *L) {
  const char *path = check_path(L, 1), *array = NULL;
  pc_context *ctx = begin_call(L, 2);
  depth_options o = DEPTH_DEFAULTS;
  READ_OPTIONS(L, 2, DEPTH_OPTIONS(o), STRING_OPTION("array", &array));
  read_camera(L, &o);
  pc_text file;
  lua_pushboolean(L, pc_read_file(ctx, path, &file) && pc_holds_frame(ctx, path, file, hints_of(&o, array)));
  return 1;
}

static int image_read(lua_State *L) {
  const char *path = check_path(L, 1);
  pc_context *ctx = begin_call(L, 2);
  depth_options o = DEPTH_DEFAULTS;
  const char *array = NULL;
  READ_OPTIONS(L, 2, DEPTH_OPTIONS(o), STRING_OPTION("array", &array));
  read_camera(L, &o);
  pc_type stored = PC_F32;
  pc_image *image = pc_read_image(ctx, path, hints_of(&o, array), &stored);
  if (!image) return push_file_error(ctx, path);
  if (stored == PC_U8 && o.depth_scale == 0)
    pc_fail(ctx, "has 8 bits a pixel, so it is more likely a picture of depth; if it is depth, pass the "
                 "option depth_scale");
  else if (image->kind != PC_RANGE)
    to_range_image(L, ctx, image, o, !pc_is_float(stored));
  else if (o.index || o.depth_scale > 0 || o.camera.lens.radial)
    pc_fail(ctx, "holds x, y and z, so it takes no camera, depth_scale or radial");
  else
    pc_limit_depth(image, o.min_depth, o.max_depth);
  return ctx->failed ? push_file_error(ctx, path) : push_object(ctx, image, IMAGE);
}

void check_shape(lua_State *L, int index, bulk data, int channels, int *width, int *height) {
  if (!*width && data.row_length > (size_t)channels) *width = (int)data.row_length / channels;
  if (!*width) option_error(L, index, "flat data needs the option 'width'");
  if (!*height) *height = (int)pc_min((double)data.count / channels / *width, INT_MAX);
  if ((double)*width * *height * channels != (double)data.count)
    option_error(L, index, "%I numbers do not make %dx%d pixels of %d each", (lua_Integer)data.count, *width,
                 *height, channels);
}

static int image_new(lua_State *L) {
  pc_context *ctx = begin_call(L, 2);
  depth_options o = DEPTH_DEFAULTS;
  packing p = {.type = -1};
  int width = 0, height = 0, channels = 1;
  READ_OPTIONS(L, 2, INTEGER_OPTION("width", &width, 1, INT_MAX),
               INTEGER_OPTION("height", &height, 1, INT_MAX), PACKING_OPTIONS(p),
               INTEGER_OPTION("channels", &channels, 1, PC_MAX_CHANNELS), DEPTH_OPTIONS(o));
  read_camera(L, &o);
  bool is_depth =
      o.index || o.depth_scale > 0 || o.camera.lens.radial || o.min_depth > 0 || isfinite(o.max_depth);
  luaL_argcheck(L, !is_depth || channels == 1, 2, "a depth image has one channel");
  int stated_width = hints_of(&o, NULL).width;
  bulk data = check_raster(L, ctx, &p, (size_t)(width ? width : stated_width) * channels);
  if (!width && data.row_length <= 1) width = stated_width ? stated_width : (int)data.row_length;
  check_shape(L, 1, data, channels, &width, &height);
  pc_image *image = pc_image_from_values(ctx, data.column, width, height, channels, is_depth);
  bool saturates = image && is_depth && lua_istable(L, 1) && data.whole;
  for (int i = 0; saturates && i < pc_pixel_count(image); i++)
    if (image->data[i] == UINT16_MAX) image->data[i] = 0;
  if (image && is_depth) to_range_image(L, ctx, image, o, data.whole);
  return push_object(ctx, image, IMAGE);
}

static int image_from_points(lua_State *L) {
  pc_context *ctx = begin_call(L, 2);
  int width = 0, height = 0, type = -1;
  double viewpoint[3] = {0};
  READ_OPTIONS(L, 2, INTEGER_OPTION("width", &width, 1, INT_MAX),
               INTEGER_OPTION("height", &height, 1, INT_MAX), CHOICE_OPTION("type", &type, PC_TYPE_NAMES),
               VECTOR_OPTION("viewpoint", viewpoint));
  bulk data = check_bulk(L, ctx, 1, type);
  check_shape(L, 1, data, 3, &width, &height);
  pc_column xyz[3];
  for (int k = 0; k < 3; k++) xyz[k] = pc_component(data.column, k, 3);
  return push_object(ctx, pc_image_from_points(ctx, xyz, width, height, viewpoint), IMAGE);
}

static int image_write(lua_State *L) {
  const pc_image *image = check_object(L, 1, IMAGE);
  const char *path = check_path(L, 2);
  pc_context *ctx = begin_call(L, 3);
  double depth_scale = 0;
  READ_OPTIONS(L, 3, POSITIVE_OPTION("depth_scale", &depth_scale));
  if (depth_scale > 0 && depth_scale < 1) depth_scale = 1 / depth_scale; // metres a unit, as in reading
  if (image->kind == PC_VALUES && pc_has_extension(path, ".png")) image = pc_show_values(ctx, image);
  if (image) pc_write_image(ctx, path, image, depth_scale);
  return push_written(ctx, path);
}

const luaL_Reg IMAGE_FUNCTIONS[] = {{"read", image_read},
                                    {"holds_frame", image_holds_frame},
                                    {"new", image_new},
                                    {"from_points", image_from_points},
                                    {0}};

const luaL_Reg IMAGE_FILES[] = {{"write", image_write}, {0}};
