// The table of named columns that every cloud format reads into and writes from. A format only
// says where its numbers are and what it calls them.
#pragma once

#include "base/cloud.h"
#include "base/rotation.h"
#include "io/text.h"

enum { PC_COLUMN_NAME_SIZE = 3 * PC_NAME_SIZE + 16 }; // with escapes and a component's number
enum { PC_POLL_ROWS = 1 << 14 };

typedef struct {
  char name[PC_COLUMN_NAME_SIZE];
  pc_type type;          // as the file declares it
  pc_column values;      // where the numbers are; text is parsed into a wider type
  const pc_field *field; // when writing: where the column comes from, or NULL for a coordinate
  int component;
  const pc_blob *words;         // when reading: the list of a column of text
  const char *const *spellings; // when writing text: what stands for each value, if not digits
} pc_table_column;

typedef struct {
  long long rows;
  long long width, height; // a grid, if they multiply to the rows
  bool has_viewpoint;
  double viewpoint[3], orientation[4];
  const pc_blob *survey_header;
  pc_table_column *columns;
  size_t count, capacity;
} pc_table;

// Adds a column called `name`, or `width` of them called name_0, name_1 and so on. They are read
// back as one field. Returns the first, whose values the caller sets.
pc_table_column *pc_add_columns(pc_context *ctx, pc_table *table, pc_text name, pc_type type,
                                long long width);

// Adds a column for each word of `names`, and returns the first.
pc_table_column *pc_add_named_columns(pc_context *ctx, pc_table *table, const char *names, pc_type type);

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

// Whether two columns would be read as the same part of the same field.
bool pc_same_meaning(const char *a, const char *b);

pc_cloud *pc_cloud_from_table(pc_context *ctx, const pc_table *table);

typedef enum { PC_BINARY, PC_ASCII, PC_COMPRESSED, PC_BIG_ENDIAN } pc_encoding;
typedef enum { PC_FLOATS, PC_DOUBLES, PC_SUFFICIENT } pc_precision; // of coordinates

typedef struct {
  const pc_cloud *cloud;
  pc_encoding encoding;
  pc_precision precision;
} pc_cloud_output;

// What a format's readers expect.
typedef struct {
  const char *normal[3];
  const char *reserved; // characters that a name must escape, as %20 does a space
  bool for_pcl;         // the types of PCL's points; otherwise no number is rounded
} pc_naming;

bool pc_table_from_cloud(pc_context *ctx, const pc_cloud_output *output, const pc_naming *naming,
                         pc_table *table);
void pc_escape_name(char *out, const char *name, const char *reserved);

bool pc_emit_binary_rows(pc_context *ctx, FILE *out, const pc_table *table, bool big_endian);
bool pc_emit_text_rows(pc_context *ctx, FILE *out, const pc_table *table, char separator);

// notes.c. A pose is a place, and perhaps a quaternion. Notes are "num_cols", "num_rows" and
// "viewpoint", each with its numbers.
bool pc_read_pose(pc_text *rest, pc_table *table);
void pc_emit_pose(FILE *out, const pc_table *table);
void pc_read_notes(pc_text line, pc_table *table);
void pc_emit_notes(FILE *out, const pc_table *table, const char *before, const char *after);

// Floats stop holding millimetres past this many metres. Larger coordinates in text are therefore
// kept as written, even if the file calls them floats.
#define PC_FLOAT_REACH 16384.0
