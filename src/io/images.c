#include "io/images.h"

#include "draw/draw.h"
#include "io/npy.h"
#include "io/png_file.h"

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

static pc_image *read_depth_png(pc_context *ctx, pc_text file, pc_type *stored) {
  pc_png png;
  if (!pc_read_png(ctx, file, "a depth image: use the 16-bit grey frame that it was coloured from", &png))
    return NULL;
  if (png.palette)
    return pc_fail(ctx, "is a palette PNG, not a depth image: use the 16-bit grey frame"), NULL;
  *stored = png.values.type;
  return pc_image_from_values(ctx, png.values, png.width, png.height, 1, true);
}

static pc_image *read_organized(pc_context *ctx, const char *path, pc_text file) {
  const pc_cloud *cloud = pc_parse_cloud(ctx, path, file, (pc_column_names){0});
  const double *sensor = cloud ? pc_find_sensor(cloud) : NULL;
  if (cloud && !sensor) pc_fail(ctx, "%s; read it with pc.cloud.read", pc_why_no_image(cloud));
  return sensor ? pc_image_from_cloud(ctx, cloud, sensor) : NULL;
}

static pc_image *read_npy(pc_context *ctx, const char *path, pc_text file, pc_type *stored) {
  pc_npy array;
  if (!pc_read_npy(ctx, file, &array)) return NULL;
  const long long *shape =
      array.shape + (array.rank == 3 && array.shape[0] == 1 && array.shape[2] > 3); // 1 x H x W
  bool is_depth =
      !array.fields.count && (array.rank == 2 || shape != array.shape || (array.rank == 3 && shape[2] == 1));
  if (!is_depth && array.values.type == PC_U8 && array.rank == 3 && !array.fields.count)
    return pc_fail(ctx, "is a colour picture, not depth"), NULL;
  if (!is_depth) return read_organized(ctx, path, file);
  *stored = array.values.type;
  return pc_check_size(ctx, shape[1], shape[0])
             ? pc_image_from_values(ctx, array.values, (int)shape[1], (int)shape[0], 1, true)
             : NULL;
}

pc_image *pc_read_image(pc_context *ctx, const char *path, pc_type *stored) {
  pc_text file;
  if (!pc_read_file(ctx, path, &file)) return NULL;
  if (pc_is_png(file)) return read_depth_png(ctx, file, stored);
  if (pc_is_npy(file)) return read_npy(ctx, path, file, stored);
  if (pc_has_magic(file, "\xFF\xD8\xFF"))
    return pc_fail(ctx, "is a JPEG, which cannot hold depth: use the 16-bit PNG frame"), NULL;
  if (!pc_decode_text(ctx, &file)) return NULL;
  if (pc_is_swissranger(file)) return pc_read_swissranger(ctx, file);
  if (pc_is_cloud_format(file)) return read_organized(ctx, path, file);
  return pc_fail(ctx, "is not a PNG, a NumPy array, a SwissRanger export or an organized cloud"), NULL;
}

static bool write_depth_png(pc_context *ctx, const char *path, const pc_image *image, double depth_scale) {
  if (!(depth_scale > 0)) return pc_fail(ctx, "a depth PNG needs a depth_scale: 1000 for millimetres");
  uint16_t *values = PC_SCRATCH(ctx, uint16_t, pc_pixel_count(image));
  if (!values) return false;
  for (int i = 0; i < pc_pixel_count(image); i++) {
    double value = image->data[i] * depth_scale + 0.5;
    if (value >= UINT16_MAX || (value < 1 && image->data[i] > 0))
      return pc_fail(ctx, "a depth of %g does not fit 16 bits at a depth_scale of %g", image->data[i],
                     depth_scale);
    values[i] = (uint16_t)value;
  }
  return pc_write_png(ctx, path, &(pc_png){image->width, image->height, 1, false, pc_dense(values, PC_U16)});
}

static bool write_picture(pc_context *ctx, const char *path, const pc_image *image) {
  if (image->kind != PC_COLOURS && !(image = pc_show_values(ctx, image))) return false;
  size_t count = pc_pixel_count(image);
  uint8_t *shades = PC_SCRATCH(ctx, uint8_t, 3 * count);
  if (!shades) return false;
  for (size_t k = 0; k < 3; k++)
    for (size_t i = 0; i < count; i++)
      shades[3 * i + k] = (uint8_t)pc_minf(pc_maxf(image->data[k * count + i] + 0.5F, 0), 255);
  return pc_write_png(ctx, path, &(pc_png){image->width, image->height, 3, false, pc_dense(shades, PC_U8)});
}

static bool write_npy(pc_context *ctx, const char *path, const pc_image *image) {
  pc_table_column columns[PC_MAX_CHANNELS];
  for (int k = 0; k < image->channels; k++)
    columns[k] = (pc_table_column){.type = PC_F32, .values = pc_dense(pc_channel(image, k), PC_F32)};
  pc_table table = {.rows = pc_pixel_count(image),
                    .width = image->width,
                    .height = image->height,
                    .columns = columns,
                    .count = image->channels};
  return pc_write_file(ctx, path, pc_emit_npy_array, &table);
}

bool pc_write_image(pc_context *ctx, const char *path, const pc_image *image, double depth_scale) {
  if (pc_has_extension(path, ".npy")) return write_npy(ctx, path, image);
  if (!pc_has_extension(path, ".png"))
    return pc_fail(ctx, "an image is written as .png or .npy; for other formats, write its :cloud()");
  return image->kind == PC_RANGE ? write_depth_png(ctx, path, image, depth_scale)
                                 : write_picture(ctx, path, image);
}
