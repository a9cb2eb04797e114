// TIFF through libtiff: the stored samples of strips or tiles, interleaved or in planes.
#include "io/optional.h"
#include "io/raster.h"

#include <tiffio.h>

typedef struct {
  pc_text file;
  toff_t at;
  char problem[200]; // the last that libtiff reported
} source;

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t wanted) {
  source *s = handle;
  size_t left = s->at < pc_length(s->file) ? pc_length(s->file) - s->at : 0;
  size_t count = (size_t)wanted < left ? (size_t)wanted : left;
  if (count) memcpy(out, s->file.at + s->at, count);
  s->at += count;
  return (tmsize_t)count;
}

static toff_t size_of(thandle_t handle) { return pc_length(((source *)handle)->file); }

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
  source *s = handle;
  s->at = offset + (whence == SEEK_CUR ? s->at : whence == SEEK_END ? size_of(s) : 0);
  return s->at;
}

static int close_nothing(thandle_t handle PC_UNUSED) { return 0; }

// Warnings come without a source, and are dropped.
__attribute__((format(printf, 4, 0))) static int note(TIFF *tiff PC_UNUSED, void *handle,
                                                      const char *module PC_UNUSED, const char *format,
                                                      va_list arguments) {
  source *s = handle;
  if (s) vsnprintf(s->problem, sizeof s->problem, format, arguments);
  return 1;
}

static int short_tag(TIFF *tiff, uint32_t tag) {
  uint16_t value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

static uint32_t long_tag(TIFF *tiff, uint32_t tag) {
  uint32_t value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

// A strip is a tile as wide as the image.
typedef struct {
  bool tiled, planar, halves;
  uint32_t width, height;
  int samples; // a pixel of the tile
  tmsize_t size;
  pc_column stored;
} tile;

static void copy_tile(const tile *t, int left, int top, int channel, pc_raster *raster) {
  size_t columns = (size_t)pc_min(t->width, raster->width - left);
  pc_column from = pc_component(t->stored, t->planar ? 0 : channel, t->samples);
  pc_column to = pc_component(raster->values, channel, raster->channels);
  for (size_t row = 0; row < t->height && top + row < (size_t)raster->height; row++)
    (t->halves ? pc_convert_halves : pc_convert)(pc_column_from(to, (top + row) * raster->width + left),
                                                 pc_column_from(from, row * t->width), columns);
}

static bool load_tile(TIFF *tiff, const tile *t, int left, int top, int plane) {
  if (t->tiled) return TIFFReadTile(tiff, t->stored.data, left, top, 0, plane) >= 0;
  return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), t->stored.data, t->size) >= 0;
}

static bool read_tiles(pc_context *ctx, TIFF *tiff, tile *t, pc_raster *raster) {
  t->tiled = TIFFIsTiled(tiff);
  t->width = t->tiled ? long_tag(tiff, TIFFTAG_TILEWIDTH) : (uint32_t)raster->width;
  t->height = t->tiled ? long_tag(tiff, TIFFTAG_TILELENGTH)
                       : (uint32_t)pc_min(long_tag(tiff, TIFFTAG_ROWSPERSTRIP), raster->height);
  t->size = t->tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  if (!pc_check_size(ctx, t->width, t->height) ||
      (size_t)t->size != (size_t)t->width * t->height * t->samples * t->stored.stride)
    return false;
  t->stored.data = pc_zeroed(ctx, t->size, 1);
  for (int top = 0; top < raster->height && pc_proceed(ctx); top += (int)t->height)
    for (int left = 0; left < raster->width; left += (int)t->width)
      for (int channel = 0; channel < raster->channels; channel++) {
        if ((t->planar || channel == 0) && !load_tile(tiff, t, left, top, channel)) return false;
        copy_tile(t, left, top, channel, raster);
      }
  return !ctx->failed;
}

static bool read_palette(pc_context *ctx, TIFF *tiff, pc_raster *raster) {
  uint16_t *parts[3];
  uint8_t *palette = PC_SCRATCH(ctx, uint8_t, 3 * 256);
  if (!palette || raster->values.type != PC_U8 || raster->channels != 1 ||
      !TIFFGetField(tiff, TIFFTAG_COLORMAP, &parts[0], &parts[1], &parts[2]))
    return false;
  for (int i = 0; i < 3 * 256; i++) palette[i] = parts[i % 3][i / 3] >> 8;
  raster->palette = palette;
  return true;
}

// Further pages may be previews or masks of the first, but not frames of their own.
static bool is_only_frame(pc_context *ctx, TIFF *tiff) {
  while (TIFFReadDirectory(tiff))
    if (!(long_tag(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
      return pc_fail(ctx, "is a TIFF of several frames: part them with tiffsplit");
  return true;
}

static bool decode(pc_context *ctx, TIFF *tiff, pc_raster *raster) {
  int bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE), format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT);
  int samples = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL), model = short_tag(tiff, TIFFTAG_PHOTOMETRIC);
  char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
  if (model == PHOTOMETRIC_YCBCR && TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
    model = PHOTOMETRIC_RGB;
  tile t = {.planar = short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
            .halves = kind == 'f' && bits == 16};
  t.samples = t.planar ? 1 : samples;
  pc_type type;
  if (bits % 8 || format > SAMPLEFORMAT_VOID || model > PHOTOMETRIC_PALETTE || samples > PC_MAX_CHANNELS ||
      !pc_type_of(t.halves ? 'u' : kind, bits / 8, &type))
    return pc_fail(ctx, "is no grey or RGB TIFF of whole bytes a sample: convert it with ImageMagick");
  t.stored = pc_dense(NULL, type);
  return pc_raster_new(ctx, raster, long_tag(tiff, TIFFTAG_IMAGEWIDTH), long_tag(tiff, TIFFTAG_IMAGELENGTH),
                       samples < 3 ? 1 : 3, t.halves ? PC_F32 : type) &&
         (model != PHOTOMETRIC_PALETTE || read_palette(ctx, tiff, raster)) &&
         read_tiles(ctx, tiff, &t, raster) && is_only_frame(ctx, tiff);
}

PC_EXPORT bool pc_decode_tiff(pc_context *ctx, pc_text file, pc_raster *raster) {
  source s = {file, 0, "its layout makes no sense"};
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  if (!options) return pc_fail(ctx, "not enough memory");
  TIFFOpenOptionsSetErrorHandlerExtR(options, note, &s);
  TIFFOpenOptionsSetWarningHandlerExtR(options, note, NULL);
  TIFF *tiff = TIFFClientOpenExt("TIFF", "rm", &s, read_bytes, read_bytes, seek, close_nothing, size_of, NULL,
                                 NULL, options);
  TIFFOpenOptionsFree(options);
  if (!tiff || !decode(ctx, tiff, raster)) pc_fail(ctx, "is a damaged TIFF (%s)", s.problem);
  if (tiff) TIFFClose(tiff);
  return !ctx->failed;
}
