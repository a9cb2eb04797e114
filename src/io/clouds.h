// Clouds in files. Each format has a file of its own name.
#pragma once

#include "io/table.h"

// Names for the columns of a text file or a plain array, in place of its own; "_" skips one.
typedef struct {
  const char *const *names;
  int count;
} pc_column_names;

// More columns without names are more likely a depth image, or points that lie across the rows.
enum { PC_MAX_PLAIN_COLUMNS = 32 };

// What the caller says of a file. Each is an error with a format that has no use for it.
typedef struct {
  pc_column_names columns;
  const char *array; // of an .npz, or NULL
  int scan;          // of a PTX file, from 1; 0 for all
} pc_cloud_hints;

// Fails, and returns true, if the file is of a format that planecut knows but does not read.
bool pc_refuse_foreign(pc_context *ctx, const char *path, pc_text file);

// The content decides the format, except for bare floats, which need the extension .bin.
pc_cloud *pc_parse_cloud(pc_context *ctx, const char *path, pc_text file, pc_cloud_hints hints);
pc_cloud *pc_read_cloud(pc_context *ctx, const char *path, pc_cloud_hints hints);
bool pc_is_cloud_format(pc_text file);

// The extension decides the format.
bool pc_write_cloud(pc_context *ctx, const char *path, pc_cloud_output output);

// Names columns by position, unless `names` does.
bool pc_name_columns(pc_context *ctx, pc_table *table, const char *path, pc_column_names names);

bool pc_is_pcd(pc_text file);
bool pc_is_ptx(pc_text file);
bool pc_is_obj(pc_text file);
bool pc_is_colmap(const char *path, pc_text file);

bool pc_read_pcd(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_ply(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_vtk(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_las(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_obj(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_colmap(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_ptx(pc_context *ctx, pc_text file, int scan, pc_table *table);
bool pc_read_floats(pc_context *ctx, const char *path, pc_text file, pc_column_names names, pc_table *table);
pc_cloud *pc_read_swissranger_cloud(pc_context *ctx, pc_text file);

// Delimited text with at least `least` numbers a row. Columns have no names unless it has a header.
bool pc_read_delimited(pc_context *ctx, pc_text file, int least, pc_column_names names, pc_table *table);

pc_emitter pc_emit_pcd, pc_emit_ply, pc_emit_vtk, pc_emit_csv, pc_emit_tsv, pc_emit_xyz, pc_emit_npy;
pc_emitter pc_emit_las, pc_emit_laz;

// Whether a spreadsheet would run a cell's text.
static inline bool pc_is_formula(const char *text) { return *text && strchr("=+-@", *text); }
