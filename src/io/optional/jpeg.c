// JPEG through libjpeg.
#include "io/optional.h"
#include "io/raster.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

typedef struct {
  struct jpeg_decompress_struct jpeg; // first, so that either pointer gives the other
  struct jpeg_error_mgr errors;
  pc_context *ctx;
  jmp_buf escape;
} decoder;

static void on_error(j_common_ptr jpeg) {
  decoder *d = (decoder *)jpeg;
  char message[JMSG_LENGTH_MAX];
  d->errors.format_message(jpeg, message);
  pc_fail(d->ctx, "is a JPEG that cannot be read (%s)", message);
  longjmp(d->escape, 1);
}

// libjpeg only warns of lost data, and invents pixels in its place.
static void on_message(j_common_ptr jpeg, int level) {
  int code = jpeg->err->msg_code;
  if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
    on_error(jpeg);
}

static void decode(decoder *d, pc_text file, pc_raster *raster) {
  if (setjmp(d->escape)) return;
  j_decompress_ptr jpeg = &d->jpeg;
  jpeg_create_decompress(jpeg);
  jpeg_mem_src(jpeg, (const unsigned char *)file.at, pc_length(file));
  jpeg_read_header(jpeg, TRUE);
  int channels = jpeg->num_components == 1 ? 1 : 3;
  jpeg->out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  JSAMPROW row = pc_raster_new(d->ctx, raster, jpeg->image_width, jpeg->image_height, channels, PC_U8);
  if (!row) return;
  jpeg_start_decompress(jpeg);
  while (jpeg->output_scanline < jpeg->output_height && pc_proceed(d->ctx))
    row += jpeg_read_scanlines(jpeg, &row, 1) * (size_t)raster->width * channels;
}

PC_EXPORT bool pc_decode_jpeg(pc_context *ctx, pc_text file, pc_raster *raster) {
  decoder d = {.ctx = ctx};
  raster->lossy = true;
  d.jpeg.err = jpeg_std_error(&d.errors);
  d.errors.error_exit = on_error;
  d.errors.emit_message = on_message;
  decode(&d, file, raster);
  jpeg_destroy_decompress(&d.jpeg);
  return !ctx->failed;
}
