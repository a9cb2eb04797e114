// PNG through libpng's row interface, which applies no gamma to the stored values.
#pragma once

#include "base/scalar.h"
#include "io/file.h"

typedef struct {
  int width, height;
  int channels;     // 1 or 3
  bool palette;     // the values are indices
  pc_column values; // u8 or u16, pixel by pixel
} pc_png;

static inline bool pc_is_png(pc_text file) { return pc_has_magic(file, "\x89PNG"); }

// Reads one channel into scratch memory. `wanted` completes "is a colour PNG, not ...".
bool pc_read_png(pc_context *ctx, pc_text file, const char *wanted, pc_png *png);

// The values are in the machine's byte order.
bool pc_write_png(pc_context *ctx, const char *path, const pc_png *png);
