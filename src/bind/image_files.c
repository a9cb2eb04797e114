// Making, reading and writing images.
#include "bind/bind.h"

#include "draw/draw.h"
#include "io/images.h"
#include "range/camera.h"

static const char *const USUAL_SCALES =
    "1000 for millimetres (RealSense, Kinect, ROS), 5000 for TUM and ICL-NUIM";

// The options that say what raw depth means, as planecut.camera resolves them.
typedef struct {
  pc_camera camera;
  double integer_scale; // a camera file's or preset's, which describes its integer frames
  int width, height;
  int index; // of the camera's table; 0 without one
} depth_options;

#define DEPTH_OPTIONS(o)                                                                                     \
  VALUE_OPTION("camera", &(o).index), POSITIVE_OPTION("depth_scale", &(o).camera.depth_scale),               \
      NUMBER_OPTION("min_depth", &(o).camera.min_depth, 0, INFINITY),                                        \
      NUMBER_OPTION("max_depth", &(o).camera.max_depth, 0, INFINITY),                                        \
      BOOLEAN_OPTION("radial", &(o).camera.radial)

static const depth_options DEPTH_DEFAULTS = {.camera.max_depth = INFINITY};

static void read_camera(lua_State *L, depth_options *o) {
  if (o->camera.min_depth > o->camera.max_depth) option_error(L, 2, "'min_depth' is above 'max_depth'");
  if (!o->index) return;
  pc_camera *c = &o->camera;
  int distortion = 0;
  READ_OPTIONS(L, o->index, NUMBER_OPTION("fx", &c->fx, -1e300, 1e300),
               NUMBER_OPTION("fy", &c->fy, -1e300, 1e300), NUMBER_OPTION("cx", &c->cx, -1e300, 1e300),
               NUMBER_OPTION("cy", &c->cy, -1e300, 1e300), INTEGER_OPTION("width", &o->width, 1, INT_MAX),
               INTEGER_OPTION("height", &o->height, 1, INT_MAX),
               POSITIVE_OPTION("integer_scale", &o->integer_scale), VALUE_OPTION("distortion", &distortion),
               BOOLEAN_OPTION("centred", &c->centred));
  if (distortion && !to_vector(L, distortion, c->distortion, PC_DISTORTION_TERMS))
    option_error(L, 2, "a camera's distortion must be %d finite numbers", PC_DISTORTION_TERMS);
}

static bool to_range_image(pc_context *ctx, pc_image *image, depth_options o, bool whole) {
  if (!o.index)
    return pc_fail(ctx, "a depth image needs a camera: a file, a preset such as 'tum1', or { fx =, fy =, cx "
                        "=, cy =, depth_scale = }");
  if ((o.width && o.width != image->width) || (o.height && o.height != image->height))
    return pc_fail(ctx, "the image is %dx%d, but the camera is for %dx%d", image->width, image->height,
                   o.width, o.height);
  if (o.camera.depth_scale == 0) o.camera.depth_scale = whole ? o.integer_scale : 1;
  if (o.camera.depth_scale == 0)
    return pc_fail(ctx, "integer depth needs a depth_scale, its units a metre: %s", USUAL_SCALES);
  return pc_apply_camera(ctx, image, &o.camera);
}

static int image_read(lua_State *L) {
  const char *path = check_path(L, 1);
  pc_context *ctx = begin_call(L, 2);
  depth_options o = DEPTH_DEFAULTS;
  const char *array = NULL;
  READ_OPTIONS(L, 2, DEPTH_OPTIONS(o), STRING_OPTION("array", &array));
  read_camera(L, &o);
  pc_type stored = PC_F32;
  pc_image *image = pc_read_image(ctx, path, (pc_frame_hints){o.index, o.width, o.height, array}, &stored);
  if (image && stored == PC_U8 && o.camera.depth_scale == 0)
    pc_fail(ctx, "has 8 bits a pixel, so it is more likely a picture of depth; if it is depth, pass the "
                 "option depth_scale");
  else if (image && image->kind == PC_RANGE)
    pc_limit_depth(image, o.camera.min_depth, o.camera.max_depth);
  else if (image)
    to_range_image(ctx, image, o, !pc_is_float(stored));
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
  int width = 0, height = 0, channels = 1, type = -1;
  READ_OPTIONS(L, 2, INTEGER_OPTION("width", &width, 1, INT_MAX),
               INTEGER_OPTION("height", &height, 1, INT_MAX), CHOICE_OPTION("type", &type, PC_TYPE_NAMES),
               INTEGER_OPTION("channels", &channels, 1, PC_MAX_CHANNELS), DEPTH_OPTIONS(o));
  read_camera(L, &o);
  bool is_depth = o.index || o.camera.depth_scale > 0;
  luaL_argcheck(L, !is_depth || channels == 1, 2, "a depth image has one channel");
  bulk data = check_bulk(L, ctx, 1, type);
  if (!width && data.row_length <= 1) width = o.width ? o.width : (int)data.row_length;
  check_shape(L, 1, data, channels, &width, &height);
  pc_image *image = pc_image_from_values(ctx, data.column, width, height, channels, is_depth);
  for (int i = 0; image && is_depth && lua_istable(L, 1) && data.whole && i < pc_pixel_count(image); i++)
    if (image->data[i] == UINT16_MAX) image->data[i] = 0;
  if (image && is_depth) to_range_image(ctx, image, o, data.whole);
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
  if (image->kind == PC_VALUES && pc_has_extension(path, ".png")) image = pc_show_values(ctx, image);
  if (image) pc_write_image(ctx, path, image, depth_scale);
  return push_written(ctx, path);
}

const luaL_Reg IMAGE_FUNCTIONS[] = {
    {"read", image_read}, {"new", image_new}, {"from_points", image_from_points}, {0}};

const luaL_Reg IMAGE_FILES[] = {{"write", image_write}, {0}};
