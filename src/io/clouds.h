// Clouds in files. Each format has a file of its own name.
#pragma once

#include "io/table.h"

typedef enum { PC_BINARY, PC_ASCII, PC_COMPRESSED, PC_BIG_ENDIAN } pc_encoding;

// Names for the columns of a text file or a plain array, in place of its own; "_" skips one.
typedef struct {
  const char *const *names;
  int count;
} pc_column_names;

// The content decides the format, except for KITTI's, which has no header.
pc_cloud *pc_parse_cloud(pc_context *ctx, const char *path, pc_text file, pc_column_names names);
pc_cloud *pc_read_cloud(pc_context *ctx, const char *path, pc_column_names names);
bool pc_is_cloud_format(pc_text file);

// The extension decides the format.
bool pc_write_cloud(pc_context *ctx, const char *path, const pc_cloud *cloud, pc_encoding encoding);

typedef struct {
  const pc_cloud *cloud;
  pc_encoding encoding;
} pc_cloud_output;

// Names columns by position, unless `names` does.
bool pc_name_columns(pc_context *ctx, pc_table *table, const char *path, pc_column_names names);

bool pc_is_pcd(pc_text file);
bool pc_read_pcd(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_ply(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_vtk(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_las(pc_context *ctx, pc_text file, pc_table *table);
bool pc_read_kitti(pc_context *ctx, pc_text file, pc_table *table);

// Delimited text with at least `least` numbers a row. Columns have no names unless it has a header.
bool pc_read_delimited(pc_context *ctx, pc_text file, int least, pc_column_names names, pc_table *table);

pc_emitter pc_emit_pcd, pc_emit_ply, pc_emit_vtk, pc_emit_csv, pc_emit_tsv, pc_emit_xyz, pc_emit_npy;
