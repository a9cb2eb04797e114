// PCD, the Point Cloud Library's format. Compressed data is LZF over one field after another.
#include "io/clouds.h"

#include <lzf.h>

enum { FIELDS, SIZE, TYPE, COUNT, WIDTH, HEIGHT, POINTS, VIEWPOINT, VERSION, DATA, KEYS };
static const char *const KEY_NAMES[KEYS] = {"FIELDS", "SIZE",   "TYPE",      "COUNT",   "WIDTH",
                                            "HEIGHT", "POINTS", "VIEWPOINT", "VERSION", "DATA"};

enum { MAX_LZF_RATIO = 88 }; // three bytes refer back to at most 264

static const char AT_THE_ORIGIN[] = "# The sensor is at the origin";

static pc_text take_statement(pc_text *rest) {
  pc_text line = pc_take_filled_line(rest);
  while (pc_has_magic(line, "#")) line = pc_take_filled_line(rest);
  return line;
}

static int key_of(pc_text word) {
  int key = 0;
  while (key < KEYS && !pc_equals(word, KEY_NAMES[key])) key++;
  return pc_equals(word, "COLUMNS") ? FIELDS : key;
}

bool pc_is_pcd(pc_text file) {
  int keys[2];
  for (int k = 0; k < 2; k++) {
    pc_text line = take_statement(&file);
    keys[k] = key_of(pc_take_word(&line));
  }
  return (keys[0] == VERSION && keys[1] == FIELDS) || (keys[0] == FIELDS && keys[1] < KEYS);
}

static bool read_header(pc_context *ctx, pc_text file, pc_text *rest, pc_text values[KEYS]) {
  while (!values[DATA].at) {
    pc_text line = take_statement(rest), word = pc_take_word(&line);
    if (!pc_length(word)) return pc_fail(ctx, "is cut short: its header has no DATA line");
    if (key_of(word) == KEYS)
      return pc_fail(ctx, "line %ld: \"%.*s\" is no PCD keyword", pc_line_number(file, word.at),
                     PC_QUOTE(word));
    values[key_of(word)] = pc_trim(line);
  }
  return true;
}

static bool read_fields(pc_context *ctx, pc_text values[KEYS], pc_table *table) {
  for (pc_text name; pc_length(name = pc_take_word(&values[FIELDS]));) {
    long long size = 4, count = 1;
    pc_text kind = values[TYPE].at ? pc_take_word(&values[TYPE]) : pc_text_of("F");
    pc_type type;
    if ((values[SIZE].at && !pc_parse_count(pc_take_word(&values[SIZE]), &size)) ||
        (values[COUNT].at && !pc_parse_count(pc_take_word(&values[COUNT]), &count)) || pc_length(kind) != 1 ||
        !pc_type_of(*kind.at, size, &type))
      return pc_fail(ctx, "field \"%.*s\" has no valid SIZE, TYPE and COUNT", PC_QUOTE(name));
    if (!pc_add_columns(ctx, table, name, type, count)) return false;
  }
  if (pc_length(values[SIZE]) || pc_length(values[TYPE]) || pc_length(values[COUNT]))
    return pc_fail(ctx, "SIZE, TYPE or COUNT has more entries than FIELDS");
  return true;
}

static bool read_shape(pc_context *ctx, pc_text values[KEYS], pc_table *table) {
  long long *const targets[] = {[WIDTH] = &table->width, [HEIGHT] = &table->height, [POINTS] = &table->rows};
  table->height = 1;
  for (int key = WIDTH; key <= POINTS; key++)
    if (values[key].at && !pc_parse_count(values[key], targets[key]))
      return pc_fail(ctx, "%s is not a count", KEY_NAMES[key]);
  if (!values[POINTS].at && !values[WIDTH].at) return pc_fail(ctx, "has neither POINTS nor WIDTH");
  double cells = (double)table->width * (double)table->height;
  if (!values[POINTS].at) table->rows = (long long)pc_min(cells, 0x1p62);
  if (cells > 0 && cells != (double)table->rows)
    return pc_fail(ctx, "WIDTH %lld and HEIGHT %lld do not make POINTS %lld", table->width, table->height,
                   table->rows);
  return pc_check_count(ctx, table->rows);
}

// PCL writes the origin and no turn for "unknown", so a sensor that is truly there needs a comment.
static bool read_viewpoint(pc_context *ctx, pc_text header, pc_text pose, pc_table *table) {
  if (pose.at && !pc_read_pose(&pose, table)) return pc_fail(ctx, "VIEWPOINT is not a pose");
  table->has_viewpoint = pc_dot(table->viewpoint, table->viewpoint) > 0 || pc_is_turned(table->orientation) ||
                         pc_contains(header, AT_THE_ORIGIN);
  return true;
}

// Points the columns into a block that holds one field after another.
static void lay_out_by_field(pc_table *table, char *at, pc_column *places) {
  for (size_t first = 0, width; first < table->count; first += width) {
    for (width = 1; first + width < table->count && table->columns[first + width].component > 0;) width++;
    pc_column field = pc_dense(at, table->columns[first].type);
    for (size_t k = 0; k < width; k++) places[first + k] = pc_component(field, (int)k, (int)width);
    at += table->rows * width * field.stride;
  }
}

// PCL leaves padding out of the compressed block, whether or not the header lists it.
static void drop_padding(pc_table *table) {
  size_t kept = 0;
  for (size_t c = 0; c < table->count; c++)
    if (strcmp(table->columns[c].name, "_") != 0) table->columns[kept++] = table->columns[c];
  table->count = kept;
}

static bool read_compressed(pc_context *ctx, pc_text rest, pc_table *table) {
  uint32_t sizes[2] = {0}; // packed, unpacked
  const char *head = pc_take_bytes(ctx, &rest, table->rows ? 2 : 0, sizeof *sizes);
  if (head && table->rows) memcpy(sizes, head, sizeof sizes);
  if (ctx->failed || sizes[0] > pc_length(rest))
    return pc_fail(ctx, "is cut short: %zu of %u compressed bytes are there", pc_length(rest), sizes[0]);
  if (sizes[1] != table->rows * pc_row_size(table)) drop_padding(table);
  if (sizes[1] != table->rows * pc_row_size(table) || sizes[1] / MAX_LZF_RATIO > sizes[0])
    return pc_fail(ctx, "its compressed data is not the size of %lld points", table->rows);
  char *block = PC_SCRATCH(ctx, char, sizes[1]);
  pc_column *places = PC_SCRATCH(ctx, pc_column, table->count);
  if (ctx->failed ||
      (sizes[1] && (!sizes[0] || lzf_decompress(rest.at, sizes[0], block, sizes[1]) != sizes[1])))
    return pc_fail(ctx, "its compressed data is damaged");
  lay_out_by_field(table, block, places);
  for (size_t c = 0; c < table->count; c++) table->columns[c].values = places[c];
  return true;
}

bool pc_read_pcd(pc_context *ctx, pc_text file, pc_table *table) {
  pc_text values[KEYS] = {{0}}, rest = file;
  if (!read_header(ctx, file, &rest, values) || !read_fields(ctx, values, table) ||
      !read_shape(ctx, values, table) ||
      !read_viewpoint(ctx, (pc_text){file.at, rest.at}, values[VIEWPOINT], table))
    return false;
  if (pc_equals(values[DATA], "binary")) return pc_take_binary_rows(ctx, &rest, table, false);
  if (pc_equals(values[DATA], "binary_compressed")) return read_compressed(ctx, rest, table);
  if (!pc_equals(values[DATA], "ascii"))
    return pc_fail(ctx, "DATA \"%.*s\" is not ascii, binary or binary_compressed", PC_QUOTE(values[DATA]));
  return pc_take_text_rows(ctx, file, &rest, table) && pc_expect_end(ctx, file, rest, table);
}

// Replaces the columns of an 8-bit colour with PCL's packed one. Text would mangle it as a float.
static void pack_colour(pc_context *ctx, pc_table *table, const pc_cloud *cloud, bool as_text) {
  const pc_field *colour = pc_find_field(cloud, "colour"), *alpha = pc_find_field(cloud, "alpha");
  if (!pc_is_colour(colour) || pc_find_field(cloud, "rgb") || pc_find_field(cloud, "rgba")) return;
  if (alpha && (alpha->type != PC_U8 || alpha->width != 1)) alpha = NULL;
  uint8_t *bytes = pc_zeroed(ctx, cloud->count, 4);
  if (!bytes) return;
  for (int k = 0; k < 3; k++)
    pc_convert((pc_column){bytes + 2 - k, PC_U8, 4, false}, pc_field_column(colour, k), cloud->count);
  if (alpha) pc_convert((pc_column){bytes + 3, PC_U8, 4, false}, pc_field_column(alpha, 0), cloud->count);
  size_t kept = 0;
  for (size_t c = 0; c < table->count; c++) {
    pc_table_column column = table->columns[c];
    if (column.field == colour && column.component == 0) {
      column = (pc_table_column){.type = alpha || as_text ? PC_U32 : PC_F32};
      column.values = pc_dense(bytes, column.type);
      snprintf(column.name, sizeof column.name, "%s", alpha ? "rgba" : "rgb");
    }
    if (!column.field || (column.field != colour && column.field != alpha)) table->columns[kept++] = column;
  }
  table->count = kept;
}

static void emit_fields(FILE *out, const pc_table *table, int key) {
  fputs(KEY_NAMES[key], out);
  for (const pc_table_column *column = table->columns; column < table->columns + table->count; column++) {
    if (column->component > 0) continue;
    int count =
        column + 1 < table->columns + table->count && column[1].component > 0 ? column->field->width : 1;
    if (key == FIELDS) fprintf(out, " %.*s", (int)strlen(column->name) - (count > 1 ? 2 : 0), column->name);
    if (key == SIZE) fprintf(out, " %zu", pc_type_size(column->type));
    if (key == TYPE) fprintf(out, " %c", pc_type_kind(column->type) - 'a' + 'A');
    if (key == COUNT) fprintf(out, " %d", count);
  }
  fputc('\n', out);
}

static bool emit_compressed(pc_context *ctx, FILE *out, pc_table *table) {
  size_t size = table->rows * pc_row_size(table), room = size + size / 16 + 64;
  if (room > UINT32_MAX) return pc_fail(ctx, "compressed PCD holds less than 4 GiB: write it as binary");
  char *block = PC_SCRATCH(ctx, char, size), *packed = PC_SCRATCH(ctx, char, room);
  pc_column *places = PC_SCRATCH(ctx, pc_column, table->count);
  if (ctx->failed) return false;
  lay_out_by_field(table, block, places);
  for (size_t c = 0; c < table->count; c++) pc_convert(places[c], table->columns[c].values, table->rows);
  const uint32_t sizes[2] = {lzf_compress(block, (unsigned)size, packed, (unsigned)room), (uint32_t)size};
  fwrite(sizes, sizeof sizes, 1, out);
  fwrite(packed, 1, sizes[0], out);
  return sizes[0] || !size || pc_fail(ctx, "liblzf could not compress the points");
}

static void emit_header(FILE *out, const pc_table *table, pc_encoding encoding) {
  static const char *const ENCODINGS[] = {
      [PC_BINARY] = "binary", [PC_ASCII] = "ascii", [PC_COMPRESSED] = "binary_compressed"};
  bool turned = pc_is_turned(table->orientation);
  fputs("# .PCD v0.7 - Point Cloud Data file format\n", out);
  if (table->has_viewpoint && !turned && pc_dot(table->viewpoint, table->viewpoint) == 0)
    fprintf(out, "%s\n", AT_THE_ORIGIN);
  fputs("VERSION 0.7\n", out);
  for (int key = FIELDS; key <= COUNT; key++) emit_fields(out, table, key);
  fprintf(out, "WIDTH %lld\nHEIGHT %lld\nVIEWPOINT", table->width ? table->width : table->rows,
          table->width ? table->height : 1);
  pc_emit_pose(out, table);
  fprintf(out, "%s\nPOINTS %lld\nDATA %s\n", turned ? "" : " 1 0 0 0", table->rows, ENCODINGS[encoding]);
}

bool pc_emit_pcd(pc_context *ctx, FILE *out, const void *subject) {
  static const pc_naming naming = {{"normal_x", "normal_y", "normal_z"}, " ", true};
  const pc_cloud_output *output = subject;
  pc_table table;
  if (!pc_table_from_cloud(ctx, output, &naming, &table)) return false;
  pack_colour(ctx, &table, output->cloud, output->encoding == PC_ASCII);
  for (pc_table_column *column = table.columns; column < table.columns + table.count; column++) {
    if (!column->field || column->field->width != 3) continue;
    bool is_normal = strcmp(column->field->name, "normal") == 0;
    if (is_normal || pc_is_colour(column->field)) column->component = 0; // each part has a name of its own
    if (is_normal && table.columns[0].type == PC_F64)
      column->type = PC_F64; // Open3D reads normals in the points' type
  }
  emit_header(out, &table, output->encoding);
  if (output->encoding == PC_COMPRESSED) return emit_compressed(ctx, out, &table);
  return output->encoding == PC_ASCII ? pc_emit_text_rows(ctx, out, &table, ' ')
                                      : pc_emit_binary_rows(ctx, out, &table, false);
}
