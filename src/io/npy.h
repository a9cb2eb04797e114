// NumPy's .npy, versions 1 to 3.
#pragma once

#include "io/clouds.h"

enum { PC_MAX_RANK = 3 };

typedef struct {
  int rank;
  long long shape[PC_MAX_RANK];
  pc_column values; // a plain array's, in C order
  pc_table fields;  // a structured array's; no columns otherwise
  pc_type type;     // of those; float16 is widened to f32
} pc_npy;

static inline bool pc_is_npy(pc_text file) { return pc_has_magic(file, "\x93NUMPY"); }
static inline bool pc_is_zip(pc_text file) { return pc_has_magic(file, "PK\3\4"); }

// Replaces an archive with the .npy file of the array `name`. Without a name, that is its only
// array, or else the one called `usual`.
bool pc_unpack_npz(pc_context *ctx, pc_text *file, const char *name, const char *usual);

// The same for a file that may be no archive, and is then left as it is.
bool pc_open_archive(pc_context *ctx, const char *path, pc_text *file, const char *name, const char *usual);

bool pc_read_npy(pc_context *ctx, pc_text file, pc_npy *array);
bool pc_read_npy_table(pc_context *ctx, pc_text file, pc_column_names names, pc_table *table);

// A plain array with the table's grid or rows, and its columns as a last axis if it has several.
bool pc_emit_npy_array(pc_context *ctx, FILE *out, const void *table);
