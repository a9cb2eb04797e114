// PLY (Turk 1994). The vertices are the cloud; other elements are only checked to be whole.
#include "io/clouds.h"

static const char *const TYPE_NAMES[][PC_TYPE_COUNT] = {
    {"char", "uchar", "short", "ushort", "int", "uint", "int64", "uint64", "float", "double"},
    {"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"}};
static const char *const FORMATS[] = {[PC_BINARY] = "binary_little_endian",
                                      [PC_ASCII] = "ascii",
                                      [PC_COMPRESSED] = "",
                                      [PC_BIG_ENDIAN] = "binary_big_endian"};

enum { MAX_ELEMENTS = 64, MAX_LISTS = 16, SLOT = 8 };

typedef struct {
  size_t before; // the scalar column that it precedes
  pc_type length, item;
} list;

typedef struct {
  pc_text name;
  pc_table table; // the scalar properties
  list lists[MAX_LISTS];
  int list_count;
} element;

typedef struct {
  pc_text file, rest;
  int encoding;
  element elements[MAX_ELEMENTS];
  int element_count;
  pc_table info; // the grid and the viewpoint
} reader;

static bool parse_type(pc_text word, pc_type *type) {
  for (*type = 0; *type < PC_TYPE_COUNT; ++*type)
    if (pc_equals(word, TYPE_NAMES[0][*type]) || pc_equals(word, TYPE_NAMES[1][*type])) return true;
  return false;
}

static bool read_property(pc_context *ctx, element *e, pc_text line) {
  pc_text word = pc_take_word(&line);
  pc_type type;
  if (!pc_equals(word, "list"))
    return parse_type(word, &type) && pc_add_columns(ctx, &e->table, pc_trim(line), type, 1);
  if (e->list_count == MAX_LISTS) return false;
  list *l = &e->lists[e->list_count++];
  l->before = e->table.count;
  return parse_type(pc_take_word(&line), &l->length) && parse_type(pc_take_word(&line), &l->item);
}

static bool read_statement(pc_context *ctx, reader *r, pc_text key, pc_text line) {
  if (pc_equals(key, "obj_info")) pc_read_notes(line, &r->info);
  if (pc_equals(key, "obj_info") || pc_equals(key, "comment") || pc_equals(key, "ply")) return true;
  if (pc_equals(key, "property"))
    return r->element_count && read_property(ctx, &r->elements[r->element_count - 1], line);
  pc_text word = pc_take_word(&line);
  if (pc_equals(key, "element") && r->element_count < MAX_ELEMENTS) {
    element *e = &r->elements[r->element_count++];
    e->name = word;
    return pc_parse_count(pc_trim(line), &e->table.rows);
  }
  for (int encoding = 0; pc_equals(key, "format") && pc_length(word) && encoding <= PC_BIG_ENDIAN; encoding++)
    if (pc_equals(word, FORMATS[encoding])) {
      r->encoding = encoding;
      return true;
    }
  return false;
}

static bool read_header(pc_context *ctx, reader *r) {
  for (;;) {
    pc_text whole = pc_take_filled_line(&r->rest), line = whole, key = pc_take_word(&line);
    if (!pc_length(key)) return pc_fail(ctx, "is cut short: its header has no end_header");
    if (pc_equals(key, "end_header")) break;
    if (!read_statement(ctx, r, key, line))
      return pc_fail(ctx, "line %ld: \"%.*s\" is not a valid PLY header line",
                     pc_line_number(r->file, key.at), PC_QUOTE(whole));
  }
  // Where lines end in a bare CR, a line feed after the last one is data.
  bool bare_returns = pc_has_magic(r->file, "ply\r") && r->file.at[4] != '\n';
  if (bare_returns && r->rest.at[-1] == '\n') r->rest.at--;
  return r->encoding >= 0 || pc_fail(ctx, "has no format line");
}

static bool skip_list(pc_context *ctx, reader *r, pc_text *from, list l) {
  static const pc_table_column entry = {.name = "a list's entry", .type = PC_F64};
  double length = -1, ignored;
  if (r->encoding == PC_ASCII) {
    pc_take_text_value(ctx, r->file, from, &entry, &length);
  } else {
    const char *at = pc_take_bytes(ctx, from, 1, pc_type_size(l.length));
    if (at) length = pc_load((pc_column){(void *)at, l.length, 0, r->encoding == PC_BIG_ENDIAN}, 0);
  }
  if (ctx->failed || !(length >= 0 && length < 0x1p53))
    return pc_fail(ctx, "has a list of length %g", length);
  if (r->encoding != PC_ASCII) return pc_take_bytes(ctx, from, (long long)length, pc_type_size(l.item));
  for (long long k = 0; k < (long long)length && !ctx->failed; k++)
    pc_take_text_value(ctx, r->file, from, &entry, &ignored);
  return !ctx->failed;
}

// Copies a row's scalars to `out`, and returns their end.
static char *read_uneven_row(pc_context *ctx, reader *r, const element *e, char *out) {
  const list *l = e->lists;
  for (size_t c = 0; c <= e->table.count && !ctx->failed; c++) {
    for (; l < e->lists + e->list_count && l->before == c; l++)
      if (!skip_list(ctx, r, &r->rest, *l)) return out;
    if (c == e->table.count) break;
    size_t size = r->encoding == PC_ASCII ? SLOT : pc_type_size(e->table.columns[c].type);
    if (r->encoding == PC_ASCII)
      pc_take_text_value(ctx, r->file, &r->rest, &e->table.columns[c], out);
    else if (pc_take_bytes(ctx, &r->rest, 1, size))
      memcpy(out, r->rest.at - size, size);
    out += size;
  }
  return out;
}

static bool read_element(pc_context *ctx, reader *r, element *e) {
  pc_table *table = &e->table;
  bool ascii = r->encoding == PC_ASCII, big_endian = r->encoding == PC_BIG_ENDIAN;
  if (!e->list_count)
    return ascii ? pc_take_text_rows(ctx, r->file, &r->rest, table)
                 : pc_take_binary_rows(ctx, &r->rest, table, big_endian);
  if (!pc_take_bytes(ctx, &(pc_text){r->rest.at, r->rest.end}, table->rows,
                     (ascii ? 0 : pc_row_size(table)) + 1))
    return false;
  char *start =
           ascii ? pc_make_text_room(ctx, r->rest, table) : pc_scratch(ctx, table->rows, pc_row_size(table)),
       *end = start;
  for (long long row = 0; row < table->rows && pc_proceed(ctx); row++) end = read_uneven_row(ctx, r, e, end);
  return !ctx->failed && (ascii || pc_take_binary_rows(ctx, &(pc_text){start, end}, table, big_endian));
}

static double property_of(const pc_table *camera, const char *stem, char axis) {
  char name[16];
  snprintf(name, sizeof name, "%s%c", stem, axis);
  for (size_t c = 0; camera->rows && c < camera->count; c++)
    if (strcmp(camera->columns[c].name, name) == 0) return pc_load(camera->columns[c].values, 0);
  return 0;
}

// PCL stores the pose and the grid in a "camera" element, whose "axes" are a rotation's rows.
static void read_camera(pc_table *info, const pc_table *camera) {
  static const char *const ROWS[] = {"x_axis", "y_axis", "z_axis"};
  double place[3], axes[3][3], turn[4];
  for (int k = 0; k < 3; k++) {
    place[k] = property_of(camera, "view_p", "xyz"[k]);
    for (int row = 0; row < 3; row++) axes[k][row] = property_of(camera, ROWS[row], "xyz"[k]);
  }
  pc_quaternion_of_axes(axes, turn);
  if (pc_dot(place, place) > 0 || pc_is_turned(turn)) {
    info->has_viewpoint = true;
    memcpy(info->viewpoint, place, sizeof place);
    memcpy(info->orientation, turn, sizeof turn);
  }
  double width = property_of(camera, "viewport", 'x'), height = property_of(camera, "viewport", 'y');
  if (width > 0 && width <= PC_MAX_POINTS) info->width = (long long)width;
  if (height > 0 && height <= PC_MAX_POINTS) info->height = (long long)height;
}

bool pc_read_ply(pc_context *ctx, pc_text file, pc_table *table) {
  reader r = {.file = file, .rest = file, .encoding = -1};
  const element *vertices = NULL;
  if (!read_header(ctx, &r)) return false;
  for (element *e = r.elements; e < r.elements + r.element_count; e++) {
    if (pc_equals(e->name, "vertex") && !vertices) vertices = e;
    if ((e == vertices && !pc_check_count(ctx, e->table.rows)) || !read_element(ctx, &r, e)) return false;
    if (pc_equals(e->name, "camera")) read_camera(&r.info, &e->table);
  }
  if (!vertices) return pc_fail(ctx, "has no vertex element");
  *table = r.info;
  table->rows = vertices->table.rows;
  table->columns = vertices->table.columns;
  table->count = vertices->table.count;
  return r.encoding != PC_ASCII || pc_expect_end(ctx, file, r.rest, table);
}

// PLY has no 64-bit integers, and Open3D reads no unsigned 32-bit ones, but PCL takes a label
// in no other type.
static bool choose_type(pc_context *ctx, pc_table_column *column, long long rows) {
  if (column->type < PC_U32 || pc_is_float(column->type) ||
      (column->type == PC_U32 && strcmp(column->name, "label") == 0))
    return true;
  double largest = 0;
  for (long long row = 0; row < rows; row++) largest = pc_max(largest, fabs(pc_load(column->values, row)));
  column->type = largest <= INT32_MAX ? PC_I32 : column->type == PC_U32 ? PC_U32 : PC_F64;
  return largest < 0x1p53 ||
         pc_fail(ctx, "PLY cannot hold the 64-bit integers of \"%s\": write PCD, VTK or NumPy", column->name);
}

bool pc_emit_ply(pc_context *ctx, FILE *out, const void *subject) {
  static const pc_naming naming = {{"nx", "ny", "nz"}, " ", true};
  const pc_cloud_output *output = subject;
  pc_table table;
  if (!pc_table_from_cloud(ctx, output, &naming, &table)) return false;
  fprintf(out, "ply\nformat %s 1.0\n", FORMATS[output->encoding]);
  pc_emit_notes(out, &table, "obj_info ", "\n");
  fprintf(out, "element vertex %lld\n", table.rows);
  for (pc_table_column *column = table.columns; column < table.columns + table.count; column++) {
    if (!choose_type(ctx, column, table.rows)) return false;
    fprintf(out, "property %s %s\n", TYPE_NAMES[0][column->type], column->name);
  }
  fputs("end_header\n", out);
  if (output->encoding == PC_ASCII) return pc_emit_text_rows(ctx, out, &table, ' ');
  return pc_emit_binary_rows(ctx, out, &table, output->encoding == PC_BIG_ENDIAN);
}
