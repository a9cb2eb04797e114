#include "io/vtk.h"

const char *const PC_VTK_TYPES[] = {"char",  "unsigned_char", "short",        "unsigned_short",
                                    "int",   "unsigned_int",  "vtktypeint64", "vtktypeuint64",
                                    "float", "double"};

// Types beyond planecut's own: bits are read as bytes.
static const pc_type BITS = PC_TYPE_COUNT;
static const struct {
  const char *name;
  pc_type type;
} OTHER_TYPES[] = {{"signed_char", PC_I8}, {"long", PC_I64},         {"unsigned_long", PC_U64},
                   {"vtkIdType", PC_I32},  {"vtktypeint32", PC_I32}, {"vtktypeuint32", PC_U32},
                   {"bit", PC_TYPE_COUNT}};

// Attributes of the form "KEYWORD name type", and their numbers a point.
static const struct {
  const char *keyword;
  int width;
} ATTRIBUTES[] = {{"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},   {"TENSORS6", 6},
                  {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}};

static const char *const CELLS[] = {"VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS", "CELLS"};

typedef struct {
  pc_context *ctx;
  pc_text file, rest;
  pc_table *table;
  bool binary, is_ours, has_points, has_normals, has_colours;
  bool on_points;   // whether attributes now belong to points
  long long tuples; // in each attribute
} reader;

static bool bad_line(reader *r, pc_text line) {
  return pc_fail(r->ctx, "line %ld: \"%.*s\" is not valid here", pc_line_number(r->file, line.at),
                 PC_QUOTE(line));
}

static bool parse_type(pc_text word, pc_type *type) {
  for (*type = 0; *type < PC_TYPE_COUNT; ++*type)
    if (pc_equals(word, PC_VTK_TYPES[*type])) return true;
  for (size_t k = 0; k < sizeof OTHER_TYPES / sizeof *OTHER_TYPES; k++) {
    *type = OTHER_TYPES[k].type;
    if (pc_equals(word, OTHER_TYPES[k].name)) return true;
  }
  return false;
}

static bool next_is(const reader *r, const char *keyword) {
  pc_text ahead = r->rest;
  return pc_equals(pc_take_word(&ahead), keyword);
}

// The block ends at a blank line, but a component without a name has one too.
static void skip_metadata(reader *r, long long width) {
  if (!next_is(r, "METADATA")) return;
  for (pc_text line = pc_take_filled_line(&r->rest); pc_length(line); line = pc_trim(pc_take_line(&r->rest)))
    for (long long k = 0; pc_equals(line, "COMPONENT_NAMES") && k < width && pc_length(r->rest); k++)
      pc_take_line(&r->rest);
}

// Eight to a byte, from its top.
static pc_column take_bits(reader *r, long long count) {
  const char *packed = pc_take_bytes(r->ctx, &r->rest, (count + 7) / 8, 1);
  uint8_t *bytes = packed ? PC_SCRATCH(r->ctx, uint8_t, count) : NULL;
  for (long long i = 0; bytes && i < count; i++) bytes[i] = packed[i / 8] >> (7 - i % 8) & 1;
  return pc_dense(bytes, PC_U8);
}

static bool take_array(reader *r, pc_type type, long long tuples, long long width, pc_column *values) {
  pc_table_column column = {.name = "a value", .type = type == BITS ? PC_U8 : type};
  pc_table flat = {
      .rows = (long long)pc_min((double)tuples * (double)width, 0x1p62), .columns = &column, .count = 1};
  char *slots = r->binary ? NULL : pc_make_text_room(r->ctx, r->rest, &flat);
  if (r->binary && type == BITS) column.values = take_bits(r, flat.rows);
  if (r->binary && type != BITS) pc_take_binary_rows(r->ctx, &r->rest, &flat, true);
  for (long long i = 0; slots && i < flat.rows && (i % PC_POLL_ROWS || pc_proceed(r->ctx)); i++)
    if (!pc_take_text_value(r->ctx, r->file, &r->rest, &column, slots + i * column.values.stride))
      return false;
  *values = column.values;
  skip_metadata(r, width);
  return !r->ctx->failed;
}

static bool skip_array(reader *r, pc_type type, long long count) {
  size_t mark = pc_mark(r->ctx);
  bool taken = take_array(r, type, count, 1, &(pc_column){0});
  pc_release(r->ctx, mark);
  return taken;
}

// `parts` names each component, if it is given.
static bool add_array(reader *r, pc_text name, const char *parts, pc_type type, long long width,
                      pc_column values) {
  pc_table_column *columns = pc_add_columns(r->ctx, r->table, name, type == BITS ? PC_U8 : type, width);
  pc_text names = pc_text_of(parts);
  for (int k = 0; columns && k < width; k++) {
    columns[k].values = pc_component(values, k, (int)width);
    pc_text part = pc_take_word(&names);
    if (pc_length(part)) snprintf(columns[k].name, sizeof columns[k].name, "%.*s", PC_QUOTE(part));
  }
  return columns;
}

static bool read_attribute(reader *r, pc_text name, const char *parts, pc_type type, long long width) {
  pc_column values;
  return take_array(r, type, r->tuples, width, &values) &&
         (!r->on_points || add_array(r, name, parts, type, width, values));
}

static bool read_points(reader *r, pc_text line) {
  pc_type type;
  pc_column values;
  if (r->has_points || !pc_parse_count(pc_take_word(&line), &r->table->rows) ||
      !parse_type(pc_take_word(&line), &type))
    return false;
  r->has_points = true;
  return pc_check_count(r->ctx, r->table->rows) && take_array(r, type, r->table->rows, 3, &values) &&
         add_array(r, pc_text_of("points"), "x y z", type, 3, values);
}

// Version 5 splits cells into two arrays, each under a line of its own.
static bool skip_cells(reader *r, pc_text line) {
  long long counts[2];
  if (!pc_parse_count(pc_take_word(&line), &counts[0]) || !pc_parse_count(pc_take_word(&line), &counts[1]))
    return false;
  if (!next_is(r, "OFFSETS")) return skip_array(r, PC_I32, counts[1]);
  for (int k = 0; k < 2; k++) {
    pc_type type;
    line = pc_take_filled_line(&r->rest);
    pc_take_word(&line);
    if (!parse_type(pc_take_word(&line), &type) || !skip_array(r, type, counts[k])) return false;
  }
  return true;
}

static bool read_scalars(reader *r, pc_text line) {
  pc_text name = pc_take_word(&line);
  pc_type type;
  long long width = 1;
  if (!parse_type(pc_take_word(&line), &type) ||
      (pc_length(line) && !pc_parse_count(pc_take_word(&line), &width)))
    return false;
  if (next_is(r, "LOOKUP_TABLE")) pc_take_filled_line(&r->rest);
  return read_attribute(r, name, "", type, width);
}

// Colours are bytes in binary files, and run from 0 to 1 in text.
static bool read_colours(reader *r, pc_text line) {
  pc_text name = pc_take_word(&line);
  long long width;
  pc_column values;
  if (!pc_parse_count(pc_take_word(&line), &width) || !take_array(r, PC_U8, r->tuples, width, &values))
    return false;
  for (long long i = 0; !r->binary && i < r->tuples * width; i++)
    pc_store(values, i, round(255 * pc_load(values, i)));
  bool first = r->on_points && !r->has_colours && (width == 3 || width == 4);
  r->has_colours |= first;
  return !r->on_points || add_array(r, name, first ? "red green blue alpha" : "", PC_U8, width, values);
}

// In binary, the top two bits of a string's length say how many bytes that length takes.
static bool skip_strings(reader *r, double count) {
  for (long long i = 0; (double)i < count; i++) {
    if (!pc_length(r->rest)) return pc_fail(r->ctx, "is cut short in an array of strings");
    if (!r->binary) {
      pc_take_line(&r->rest);
      continue;
    }
    int size = 8 >> ((uint8_t)*r->rest.at >> 6);
    const uint8_t *bytes = (const uint8_t *)pc_take_bytes(r->ctx, &r->rest, size, 1);
    long long length = 0;
    for (int k = 0; bytes && k < size; k++) length = length << 8 | (k ? bytes[k] : bytes[k] & 0x3F);
    if (!bytes || !pc_take_bytes(r->ctx, &r->rest, length, 1)) return false;
  }
  return true;
}

// False unless this array marks the one before it.
static bool restore_nonfinite(reader *r, pc_text name, long long width, pc_column marks) {
  static const double VALUES[] = {[PC_VTK_NAN] = NAN, [PC_VTK_ABOVE] = INFINITY, [PC_VTK_BELOW] = -INFINITY};
  if (!r->is_ours || r->binary || !pc_has_magic(name, PC_VTK_NONFINITE) || (size_t)width > r->table->count)
    return false;
  const pc_table_column *columns = r->table->columns + r->table->count - width;
  for (long long i = 0; i < r->tuples * width; i++) {
    double mark = pc_load(marks, i);
    if (mark >= PC_VTK_NAN && mark <= PC_VTK_BELOW)
      pc_store(columns[i % width].values, i / width, VALUES[(int)mark]);
  }
  return true;
}

static bool read_field(reader *r, pc_text line) {
  long long count, width, tuples;
  pc_take_word(&line);
  if (!pc_parse_count(pc_take_word(&line), &count)) return false;
  for (; count > 0; count--) {
    pc_text whole = line = pc_take_filled_line(&r->rest), name = pc_take_word(&line);
    pc_type type;
    pc_column values;
    if (pc_equals(name, "NULL_ARRAY")) continue;
    if (!pc_parse_count(pc_take_word(&line), &width) || !pc_parse_count(pc_take_word(&line), &tuples))
      return bad_line(r, whole);
    if (pc_contains(line, "string")) {
      if (!skip_strings(r, (double)width * (double)tuples)) return false;
      continue;
    }
    if (!parse_type(pc_take_word(&line), &type) || (r->on_points && tuples != r->tuples))
      return bad_line(r, whole);
    if (!take_array(r, type, tuples, width, &values)) return false;
    if (r->on_points && !restore_nonfinite(r, name, width, values) &&
        !add_array(r, name, "", type, width, values))
      return false;
  }
  return true;
}

static bool read_plain_attribute(reader *r, pc_text key, pc_text line) {
  pc_text name = pc_take_word(&line);
  long long width = 0;
  pc_type type;
  for (size_t k = 0; k < sizeof ATTRIBUTES / sizeof *ATTRIBUTES; k++)
    if (pc_equals(key, ATTRIBUTES[k].keyword)) width = ATTRIBUTES[k].width;
  if (pc_equals(key, "TEXTURE_COORDINATES")) pc_parse_count(pc_take_word(&line), &width);
  bool normals = pc_equals(key, "NORMALS") && r->on_points && !r->has_normals;
  r->has_normals |= normals;
  return width && parse_type(pc_take_word(&line), &type) &&
         read_attribute(r, name, normals ? "nx ny nz" : "", type, width);
}

static bool read_section(reader *r, pc_text line) {
  pc_text key = pc_take_word(&line);
  long long count;
  for (size_t k = 0; k < sizeof CELLS / sizeof *CELLS; k++)
    if (pc_equals(key, CELLS[k])) return skip_cells(r, line);
  if (pc_equals(key, "DATASET"))
    return pc_contains(line, "POLYDATA") || pc_contains(line, "STRUCTURED_GRID") ||
           pc_fail(r->ctx, "holds%.*s, which lists no points", PC_QUOTE(line));
  if (pc_equals(key, "DIMENSIONS"))
    return pc_parse_count(pc_take_word(&line), &r->table->width) &&
           pc_parse_count(pc_take_word(&line), &r->table->height);
  if (pc_equals(key, "POINTS")) return read_points(r, line);
  if (pc_equals(key, "CELL_TYPES"))
    return pc_parse_count(pc_trim(line), &count) && skip_array(r, PC_I32, count);
  if (pc_equals(key, "POINT_DATA") || pc_equals(key, "CELL_DATA")) {
    r->on_points = pc_equals(key, "POINT_DATA");
    return pc_parse_count(pc_trim(line), &r->tuples) &&
           (!r->on_points || (r->has_points && r->tuples == r->table->rows));
  }
  if (pc_equals(key, "SCALARS")) return read_scalars(r, line);
  if (pc_equals(key, "COLOR_SCALARS")) return read_colours(r, line);
  if (pc_equals(key, "FIELD")) return read_field(r, line);
  if (!pc_equals(key, "LOOKUP_TABLE")) return read_plain_attribute(r, key, line);
  pc_take_word(&line);
  return pc_parse_count(pc_trim(line), &count) && skip_array(r, PC_U8, 4 * count);
}

static bool is_encoding(pc_text line) { return pc_equals(line, "ASCII") || pc_equals(line, "BINARY"); }

bool pc_read_vtk(pc_context *ctx, pc_text file, pc_table *table) {
  reader r = {.ctx = ctx, .file = file, .rest = file, .table = table};
  pc_take_filled_line(&r.rest);
  pc_text line = pc_take_filled_line(&r.rest), title = line;
  r.is_ours = pc_equals(pc_take_word(&title), PC_VTK_TITLE);
  if (r.is_ours) pc_read_notes(title, table);
  if (!next_is(&r, "DATASET")) line = pc_take_filled_line(&r.rest); // the title may be empty
  if (!is_encoding(line)) return bad_line(&r, line);
  r.binary = pc_equals(line, "BINARY");
  while (pc_length(line = pc_take_filled_line(&r.rest)))
    if (!read_section(&r, line)) return bad_line(&r, line);
  return r.has_points || pc_fail(ctx, "has no POINTS");
}
