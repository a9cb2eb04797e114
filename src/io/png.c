// PNG through libpng's row interface, which applies no gamma to the stored values.
#include "io/raster.h"

#include <png.h>
#include <zlib.h>

enum { MAX_DEFLATE_RATIO = 1032 };

// libpng's memory is scratch memory, so its jumps can leak nothing.
static png_voidp allocate(png_structp png, png_alloc_size_t size) {
  return pc_scratch(png_get_mem_ptr(png), size, 1);
}
static void keep_until_the_end(png_structp png PC_UNUSED, png_voidp block PC_UNUSED) {}
static void ignore_warning(png_structp png PC_UNUSED, png_const_charp message PC_UNUSED) {}

static void on_error(png_structp png, png_const_charp message) {
  pc_fail(png_get_error_ptr(png), "is a damaged PNG (%s)", message);
  png_longjmp(png, 1);
}

static void take_bytes(png_structp png, png_bytep out, size_t length) {
  pc_text *rest = png_get_io_ptr(png);
  if (length > pc_length(*rest)) png_error(png, "it ends early");
  memcpy(out, rest->at, length);
  rest->at += length;
}

static const uint8_t *copy_palette(pc_context *ctx, png_structp png, png_infop info) {
  png_colorp palette = PC_ZEROED(ctx, png_color, PNG_MAX_PALETTE_LENGTH), stored;
  int count;
  if (palette && png_get_PLTE(png, info, &stored, &count)) memcpy(palette, stored, count * sizeof *stored);
  return (const uint8_t *)palette;
}

static bool decode(pc_context *ctx, png_structp png, png_infop info, size_t file_size, pc_raster *out) {
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // skips all but the pixels
  png_read_info(png, info);
  long long width = png_get_image_width(png, info), height = png_get_image_height(png, info);
  int bits = png_get_bit_depth(png, info);
  if (!pc_check_size(ctx, width, height)) return false;
  if (height * png_get_rowbytes(png, info) > file_size * MAX_DEFLATE_RATIO) png_error(png, "it ends early");
  if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) out->palette = copy_palette(ctx, png, info);
  png_set_packing(png);
  png_set_strip_alpha(png);
  png_set_swap(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  png_bytep pixels =
      pc_raster_new(ctx, out, width, height, png_get_channels(png, info), bits == 16 ? PC_U16 : PC_U8);
  for (int pass = 0; pass < passes; pass++)
    for (long long row = 0; row < height && pc_proceed(ctx); row++)
      png_read_row(png, pixels + row * png_get_rowbytes(png, info), NULL);
  if (!ctx->failed) png_read_end(png, NULL);
  return !ctx->failed;
}

bool pc_decode_png(pc_context *ctx, pc_text file, pc_raster *out) {
  png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, ctx, on_error, ignore_warning, ctx,
                                             allocate, keep_until_the_end);
  png_infop info = png ? png_create_info_struct(png) : NULL;
  if (!info) return pc_fail(ctx, "libpng could not start");
  if (setjmp(png_jmpbuf(png))) return false;
  png_set_read_fn(png, &file, take_bytes);
  return decode(ctx, png, info, pc_length(file), out);
}

// pc_write_file finds a failed write, and names its cause better than libpng does.
static void put_bytes(png_structp png, png_bytep bytes, size_t length) {
  fwrite(bytes, 1, length, png_get_io_ptr(png));
}

static void encode(pc_context *ctx, png_structp png, png_infop info, const pc_raster *image) {
  size_t size = pc_type_size(image->values.type), row_size = size * image->width * image->channels;
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(png, info, image->width, image->height, 8 * (int)size,
               image->channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_filter(png, 0, PNG_FILTER_SUB); // with run lengths: labels shrink well, and quickly
  png_set_compression_strategy(png, Z_RLE);
  png_write_info(png, info);
  png_set_swap(png);
  for (int row = 0; row < image->height && pc_proceed(ctx); row++)
    png_write_row(png, (png_bytep)image->values.data + row * row_size);
  if (!ctx->failed) png_write_end(png, NULL);
}

static bool emit(pc_context *ctx, FILE *out, const void *subject) {
  png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, ctx, on_error, ignore_warning, ctx,
                                              allocate, keep_until_the_end);
  png_infop info = png ? png_create_info_struct(png) : NULL;
  if (!info) return pc_fail(ctx, "libpng could not start");
  if (setjmp(png_jmpbuf(png))) return false;
  png_set_write_fn(png, out, put_bytes, NULL);
  encode(ctx, png, info, subject);
  return !ctx->failed;
}

bool pc_write_png(pc_context *ctx, const char *path, const pc_raster *raster) {
  return pc_write_file(ctx, path, emit, raster);
}
