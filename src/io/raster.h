// The stored numbers of a picture file, before they mean depth, colour or labels.
#pragma once

#include "base/image.h"
#include "io/file.h"

typedef struct {
  int width, height;
  int channels;           // 1 or 3; alpha is left out
  pc_column values;       // pixel by pixel, from the top left
  const uint8_t *palette; // if the values are indices: red, green and blue for each of 256
  bool lossy;             // the values are not exact
  bool whole;             // floats that were written as integers
  const char *format;     // for messages
} pc_raster;

// Gives a raster its size, and room for its values in scratch memory.
static inline void *pc_raster_new(pc_context *ctx, pc_raster *raster, long long width, long long height,
                                  int channels, pc_type type) {
  if (!pc_check_size(ctx, width, height)) return NULL;
  raster->width = (int)width;
  raster->height = (int)height;
  raster->channels = channels;
  raster->values = pc_dense(pc_scratch(ctx, width * height, channels * pc_type_size(type)), type);
  return raster->values.data;
}

typedef bool pc_decoder(pc_context *ctx, pc_text file, pc_raster *raster);
pc_decoder pc_decode_png, pc_decode_netpbm;
pc_decoder pc_decode_jpeg, pc_decode_tiff, pc_decode_exr; // in optional modules

bool pc_is_netpbm(pc_text file);

// PNG, JPEG, TIFF, EXR, PGM, PPM or PFM.
bool pc_is_raster(pc_text file);
pc_decoder pc_decode_raster;

// Rows of numbers in text. The width is the first row's, or 0 if that holds a word.
long long pc_matrix_width(pc_text file);
pc_decoder pc_decode_matrix;

// The values are u8 or u16, in the machine's byte order.
bool pc_write_png(pc_context *ctx, const char *path, const pc_raster *raster);
