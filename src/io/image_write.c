// Images as PNG and NumPy files.
#include "io/images.h"
#include "io/npy.h"
#include "io/raster.h"

// An image made from points holds lengths of rays, but every reader of a depth file expects z.
static const float *depths_along_z(pc_context *ctx, const pc_image *image) {
  if (!image->rays.z) return image->data;
  float *z = PC_SCRATCH(ctx, float, pc_pixel_count(image));
  for (int i = 0; z && i < pc_pixel_count(image); i++) {
    z[i] = image->data[i] * image->rays.z[i];
    if (image->data[i] > 0 && z[i] <= 0)
      pc_fail(ctx, "a depth file holds z, but this sensor does not look along z: write the image's :cloud()");
  }
  return ctx->failed ? NULL : z;
}

static bool write_depth_png(pc_context *ctx, const char *path, const pc_image *image, double depth_scale) {
  if (!(depth_scale > 0)) return pc_fail(ctx, "a depth PNG needs a depth_scale: 1000 for millimetres");
  pc_raster raster = {0};
  const float *z = depths_along_z(ctx, image);
  uint16_t *values = pc_raster_new(ctx, &raster, image->width, image->height, 1, PC_U16);
  if (!values) return false;
  for (int i = 0; i < pc_pixel_count(image); i++) {
    double value = z[i] * depth_scale + 0.5;
    if (value >= UINT16_MAX || (value < 1 && z[i] > 0))
      return pc_fail(ctx, "a depth of %g does not fit 16 bits at a depth_scale of %g", z[i], depth_scale);
    values[i] = (uint16_t)value;
  }
  return pc_write_png(ctx, path, &raster);
}

static bool write_colours(pc_context *ctx, const char *path, const pc_image *image) {
  pc_raster raster = {0};
  uint8_t *shades = pc_raster_new(ctx, &raster, image->width, image->height, 3, PC_U8);
  if (!shades) return false;
  size_t count = pc_pixel_count(image);
  for (size_t k = 0; k < 3; k++)
    for (size_t i = 0; i < count; i++)
      shades[3 * i + k] = (uint8_t)pc_minf(pc_maxf(image->data[k * count + i] + 0.5F, 0), 255);
  return pc_write_png(ctx, path, &raster);
}

static bool write_npy(pc_context *ctx, const char *path, const pc_image *image) {
  const float *data = image->kind == PC_RANGE ? depths_along_z(ctx, image) : image->data;
  pc_table table = {.rows = pc_pixel_count(image), .width = image->width, .height = image->height};
  if (!pc_add_columns(ctx, &table, pc_text_of(""), PC_F32, image->channels)) return false;
  for (int k = 0; k < image->channels; k++) table.columns[k].values = pc_dense(data + k * table.rows, PC_F32);
  return pc_write_file(ctx, path, pc_emit_npy_array, &table);
}

bool pc_write_image(pc_context *ctx, const char *path, const pc_image *image, double depth_scale) {
  if (pc_has_extension(path, ".npy")) return write_npy(ctx, path, image);
  if (!pc_has_extension(path, ".png"))
    return pc_fail(ctx, "an image is written as .png or .npy; for other formats, write its :cloud()");
  return image->kind == PC_RANGE ? write_depth_png(ctx, path, image, depth_scale)
                                 : write_colours(ctx, path, image);
}
