// NumPy's .npy, versions 1 to 3.
#pragma once

#include "io/clouds.h"

enum { PC_MAX_RANK = 3 };

typedef struct {
  int rank;
  long long shape[PC_MAX_RANK];
  pc_column values; // a plain array's, in C order
  pc_table fields;  // a structured array's; no columns otherwise
  bool halves;      // the file holds float16, which `values` has as f32
} pc_npy;

static inline bool pc_is_npy(pc_text file) { return pc_has_magic(file, "\x93NUMPY"); }

// Replaces an archive with the .npy file of one of its arrays.
bool pc_unpack_npz(pc_context *ctx, pc_text *file, const char *name);

bool pc_read_npy(pc_context *ctx, pc_text file, pc_npy *array);
bool pc_read_npy_table(pc_context *ctx, pc_text file, pc_column_names names, pc_table *table);

// A plain array with the table's grid or rows, and its columns as a last axis if it has several.
bool pc_emit_npy_array(pc_context *ctx, FILE *out, const void *table);
