// Picks a picture file's decoder by its first bytes.
#include "io/raster.h"

#include "io/optional.h"

static const struct signature {
  const char *format, *magic;
  size_t length;
  pc_decoder *decode; // or else:
  pc_library library;
} SIGNATURES[] = {
    {"PNG", "\x89PNG", 4, .decode = pc_decode_png}, {"JPEG", "\xFF\xD8\xFF", 3, .library = PC_JPEG},
    {"TIFF", "II*\0", 4, .library = PC_TIFF},       {"TIFF", "MM\0*", 4, .library = PC_TIFF},
    {"TIFF", "II+\0", 4, .library = PC_TIFF},       {"TIFF", "MM\0+", 4, .library = PC_TIFF},
    {"EXR", "v/1\1", 4, .library = PC_EXR}};

static const struct signature *signature_of(pc_text file) {
  static const struct signature netpbm = {"Netpbm file", .decode = pc_decode_netpbm};
  for (const struct signature *s = SIGNATURES; s < SIGNATURES + sizeof SIGNATURES / sizeof *s; s++)
    if (pc_length(file) >= s->length && memcmp(file.at, s->magic, s->length) == 0) return s;
  return pc_is_netpbm(file) ? &netpbm : NULL;
}

bool pc_is_raster(pc_text file) { return signature_of(file); }

bool pc_decode_raster(pc_context *ctx, pc_text file, pc_raster *raster) {
  const struct signature *s = signature_of(file);
  if (!s) return pc_fail(ctx, "is not a PNG, JPEG, TIFF, EXR, PGM, PPM or PFM image");
  *raster = (pc_raster){.format = s->format};
  pc_decoder *decode = s->decode ? s->decode : (pc_decoder *)pc_load_optional(ctx, s->library);
  return decode && decode(ctx, file, raster);
}
