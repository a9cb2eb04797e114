// The table of named columns that every cloud format reads into and writes from. A format only
// says where its numbers are and what it calls them.
#pragma once

#include "base/cloud.h"
#include "io/text.h"

enum { PC_COLUMN_NAME_SIZE = 3 * PC_NAME_SIZE + 16 }; // with escapes and a component's number

typedef struct {
  char name[PC_COLUMN_NAME_SIZE];
  pc_type type;          // as the file declares it
  pc_column values;      // where the numbers are; text is parsed into a wider type
  const pc_field *field; // when writing: where the column comes from, or NULL for a coordinate
  int component;
} pc_table_column;

typedef struct {
  long long rows;
  long long width, height; // a grid, if they multiply to the rows
  bool has_viewpoint;
  double viewpoint[3];
  pc_table_column *columns;
  size_t count, capacity;
} pc_table;

// Adds a column called `name`, or `width` of them called name_0, name_1 and so on. They are read
// back as one field. Returns the first, whose values the caller sets.
pc_table_column *pc_add_columns(pc_context *ctx, pc_table *table, pc_text name, pc_type type,
                                long long width);

// The bytes of one row, with no padding.
size_t pc_row_size(const pc_table *table);

// Takes the table's rows from the front of `rest`, or fails if the file is too short for them.
const char *pc_take_bytes(pc_context *ctx, pc_text *rest, long long count, size_t size);
bool pc_take_binary_rows(pc_context *ctx, pc_text *rest, pc_table *table, bool big_endian);
bool pc_take_text_rows(pc_context *ctx, pc_text file, pc_text *rest, pc_table *table);

// Fails if rows follow those that the header counts.
bool pc_expect_end(pc_context *ctx, pc_text file, pc_text rest, const pc_table *table);

// For rows that need parsing one by one: room for the table's values, and one value of text.
char *pc_make_text_room(pc_context *ctx, pc_text rest, pc_table *table);
bool pc_take_text_value(pc_context *ctx, pc_text file, pc_text *rest, const pc_table_column *column,
                        void *slot);

// 0, 1 or 2 for a name of x, y or z; otherwise -1.
int pc_axis_named(const char *name);

pc_cloud *pc_cloud_from_table(pc_context *ctx, const pc_table *table);

// What a format calls things.
typedef struct {
  const char *normal[3], *colour[3];
  const char *reserved; // characters that a name must escape, as %20 does a space
} pc_naming;

bool pc_table_from_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_naming *naming, pc_table *table);
void pc_escape_name(char *out, const char *name, const char *reserved);

bool pc_emit_binary_rows(pc_context *ctx, FILE *out, const pc_table *table, bool big_endian);
bool pc_emit_text_rows(pc_context *ctx, FILE *out, const pc_table *table, char separator);

// Floats stop holding millimetres past this many metres. Larger coordinates in text are therefore
// kept as written, even if the file calls them floats.
#define PC_FLOAT_REACH 16384.0
