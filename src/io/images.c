#include "io/images.h"

#include "io/npy.h"
#include "io/raster.h"

enum { POINT_BLOCK = 256 };

pc_image *pc_image_from_values(pc_context *ctx, pc_column values, int width, int height, int channels,
                               bool as_depth) {
  pc_image *image = pc_image_new(ctx, PC_VALUES, width, height, channels);
  if (!image) return NULL;
  int count = pc_pixel_count(image);
  pc_fill_image(image, values);
  if (as_depth && (values.type == PC_U16 || values.type == PC_U32)) {
    float saturated = values.type == PC_U16 ? UINT16_MAX : (float)UINT32_MAX, *data = image->data;
    for (int i = 0; i < count; i++) data[i] = data[i] == saturated ? 0 : data[i];
  }
  return image;
}

pc_image *pc_image_from_points(pc_context *ctx, const pc_column xyz[3], int width, int height,
                               const double origin[3]) {
  pc_image *image = pc_image_with_rays(ctx, width, height);
  if (!image) return NULL;
  memcpy(image->rays.origin, origin, sizeof image->rays.origin);
  for (int first = 0; first < width * height; first += POINT_BLOCK) {
    double points[POINT_BLOCK][3];
    int count = pc_mini(POINT_BLOCK, width * height - first);
    for (int k = 0; k < 3; k++)
      pc_convert((pc_column){&points[0][k], PC_F64, sizeof points[0], false}, pc_column_from(xyz[k], first),
                 count);
    for (int i = 0; i < count; i++) pc_set_point(image, first + i, points[i]);
  }
  return image;
}

static pc_image *image_of_cloud(pc_context *ctx, const pc_cloud *cloud) {
  const double *sensor = cloud ? pc_find_sensor(cloud) : NULL;
  if (cloud && !sensor) pc_fail(ctx, "%s; read it with pc.cloud.read", pc_why_no_image(cloud));
  return sensor ? pc_image_from_cloud(ctx, cloud, sensor) : NULL;
}

// Renderers write depth to all three channels, or to the first alone.
static bool repeats_first_channel(pc_context *ctx, const pc_raster *raster) {
  size_t count = (size_t)raster->width * raster->height;
  float(*pixels)[3] = pc_scratch(ctx, count, sizeof *pixels);
  if (!pixels) return false;
  pc_convert(pc_dense(pixels, PC_F32), raster->values, 3 * count);
  bool repeated = true, alone = true;
  for (size_t i = 0; i < count; i++) {
    repeated &= isnan(pixels[i][0]) || (pixels[i][0] == pixels[i][1] && pixels[i][0] == pixels[i][2]);
    alone &= isnan(pixels[i][0]) || (pixels[i][1] == 0 && pixels[i][2] == 0);
  }
  return repeated || alone;
}

static pc_image *image_of_three_floats(pc_context *ctx, const pc_raster *raster) {
  pc_cloud *cloud = pc_cloud_new(ctx, (long long)raster->width * raster->height, 0);
  if (!cloud) return NULL;
  cloud->width = raster->width;
  cloud->height = raster->height;
  pc_convert(pc_dense(cloud->points, PC_F64), raster->values, 3 * (size_t)cloud->count);
  if (cloud->width < 3 || cloud->height < 3 || !pc_find_sensor(cloud))
    pc_fail(ctx, "is a colour %s: its three channels are neither one depth nor x, y and z", raster->format);
  return ctx->failed ? NULL : image_of_cloud(ctx, cloud);
}

static pc_image *image_of_raster(pc_context *ctx, const pc_raster *raster, pc_type *stored) {
  pc_type type = raster->values.type;
  if (raster->lossy)
    pc_fail(ctx, "is a %s, which cannot hold depth: use the 16-bit PNG frame", raster->format);
  if (raster->palette)
    pc_fail(ctx, "is a palette %s, not a depth image: use the 16-bit grey frame", raster->format);
  if (raster->channels == 3 && (type == PC_U8 || !repeats_first_channel(ctx, raster))) {
    if (pc_is_float(type)) return image_of_three_floats(ctx, raster);
    pc_fail(ctx, "is a colour %s, not a depth image: use the 16-bit grey frame that it was coloured from",
            raster->format);
  }
  if (ctx->failed) return NULL;
  *stored = raster->whole ? PC_I32 : type;
  pc_image *image = pc_image_from_values(ctx, pc_component(raster->values, 0, raster->channels),
                                         raster->width, raster->height, 1, true);
  for (int i = 0; image && raster->whole && i < pc_pixel_count(image); i++)
    if (image->data[i] == UINT16_MAX) image->data[i] = 0;
  return image;
}

// H x W, H x W x 1, 1 x H x W, or bytes of colour.
static bool is_raster_array(pc_context *ctx, const pc_npy *array, pc_raster *raster) {
  bool batch = array->rank == 3 && array->shape[0] == 1 && array->shape[2] > 3;
  const long long *shape = array->shape + batch;
  long long channels = array->rank == 3 && !batch ? shape[2] : 1;
  if (array->fields.count || array->rank == 1 || (channels != 1 && array->values.type != PC_U8)) return false;
  if (channels != 1) return pc_fail(ctx, "is a colour picture, not depth");
  if (!pc_check_size(ctx, shape[1], shape[0])) return false;
  *raster = (pc_raster){(int)shape[1], (int)shape[0], 1, array->values, .format = "array"};
  return true;
}

// Rows of a few numbers each are points, whatever camera comes with them.
static bool is_list(const pc_raster *raster, pc_frame_hints hints) {
  return raster->width >= 3 && raster->width <= PC_MAX_PLAIN_COLUMNS &&
         raster->height > PC_MAX_PLAIN_COLUMNS && raster->width != hints.width;
}

// Bare pixels of 16 bits or floats, which only the camera's size describes.
static bool is_raw(const char *path, pc_text file, pc_frame_hints hints) {
  size_t pixels = (size_t)hints.width * hints.height;
  bool fits = pc_length(file) == pixels * sizeof(uint16_t) || pc_length(file) == pixels * sizeof(float);
  return pc_has_extension(path, ".raw") ||
         (fits && !pc_is_cloud_format(file) && !pc_is_raster(file) && !pc_is_zip(file) && pc_is_binary(file));
}

static bool decode_raw(pc_context *ctx, pc_text file, pc_frame_hints hints, pc_raster *raster) {
  size_t pixels = (size_t)hints.width * hints.height;
  if (!pixels) return pc_fail(ctx, "is raw depth, so it needs a camera that gives its width and height");
  pc_type type = pc_length(file) == pixels * sizeof(float) ? PC_F32 : PC_U16;
  if (pc_length(file) != pixels * pc_type_size(type))
    return pc_fail(ctx, "has %zu bytes, which are not the camera's %dx%d pixels of 16 bits or floats",
                   pc_length(file), hints.width, hints.height);
  *raster = (pc_raster){hints.width, hints.height, 1, pc_dense(file.at, type), .format = "raw frame"};
  return true;
}

// False, with no failure, for a file of points.
static bool decode_values(pc_context *ctx, const char *path, pc_text file, pc_frame_hints hints,
                          pc_raster *raster) {
  pc_npy array;
  if (is_raw(path, file, hints)) return decode_raw(ctx, file, hints, raster);
  if (pc_is_raster(file)) return pc_decode_raster(ctx, file, raster);
  if (pc_is_npy(file))
    return pc_read_npy(ctx, file, &array) && is_raster_array(ctx, &array, raster) && !is_list(raster, hints);
  if (pc_refuse_foreign(ctx, path, file) || !pc_decode_text(ctx, &file)) return false;
  if (pc_is_swissranger(file) || pc_is_cloud_format(file)) return false;
  if (pc_is_binary(file))
    return pc_fail(ctx, "is in no format of depth images; raw depth needs a camera of its width and height");
  if (!pc_matrix_width(file)) return false;
  return pc_decode_matrix(ctx, file, raster) && !is_list(raster, hints);
}

pc_image *pc_parse_image(pc_context *ctx, const char *path, pc_text file, pc_frame_hints hints,
                         pc_type *stored) {
  pc_raster raster = {0};
  if (!pc_open_archive(ctx, path, &file, hints.array, "depth")) return NULL;
  if (decode_values(ctx, path, file, hints, &raster)) return image_of_raster(ctx, &raster, stored);
  if (ctx->failed) return NULL;
  if (!pc_is_swissranger(file))
    return image_of_cloud(ctx, pc_parse_cloud(ctx, path, file, (pc_cloud_hints){0}));
  return pc_decode_text(ctx, &file) ? pc_read_swissranger(ctx, file) : NULL;
}

pc_image *pc_read_image(pc_context *ctx, const char *path, pc_frame_hints hints, pc_type *stored) {
  pc_text file;
  return pc_read_file(ctx, path, &file) ? pc_parse_image(ctx, path, file, hints, stored) : NULL;
}

bool pc_holds_frame(pc_context *ctx, const char *path, pc_text file, pc_frame_hints hints) {
  if (pc_is_raster(file) || is_raw(path, file, hints) || pc_is_swissranger(file)) return true;
  if (!hints.has_camera) return false;
  long long width = 0;
  if (pc_is_zip(file) || pc_is_npy(file)) {
    pc_raster raster = {0};
    if (pc_open_archive(ctx, path, &file, hints.array, "depth") &&
        decode_values(ctx, path, file, hints, &raster))
      width = raster.width;
  } else if (pc_decode_text(ctx, &file)) {
    width = pc_matrix_width(file);
  }
  return width > PC_MAX_PLAIN_COLUMNS || (width && width == hints.width);
}

pc_image *pc_read_colours(pc_context *ctx, const char *path) {
  pc_text file;
  pc_raster raster = {0};
  if (!pc_read_file(ctx, path, &file) || (!pc_is_raster(file) && pc_refuse_foreign(ctx, path, file)) ||
      !pc_decode_raster(ctx, file, &raster))
    return NULL;
  if (raster.channels == 1 && !raster.palette)
    return pc_image_from_values(ctx, raster.values, raster.width, raster.height, 1, false);
  pc_image *image = pc_image_new(ctx, PC_COLOURS, raster.width, raster.height, 3);
  if (!image) return NULL;
  size_t count = pc_pixel_count(image);
  if (raster.palette) {
    const uint8_t *indices = raster.values.data;
    for (int k = 0; k < 3; k++)
      for (size_t i = 0; i < count; i++) pc_channel(image, k)[i] = raster.palette[3 * indices[i] + k];
    return image;
  }
  pc_fill_image(image, raster.values);
  float white = pc_is_float(raster.values.type) ? 1 : exp2f(8 * (float)pc_type_size(raster.values.type)) - 1;
  for (size_t i = 0; white != UINT8_MAX && i < 3 * count; i++)
    image->data[i] = image->data[i] * UINT8_MAX / white;
  return image;
}
