// A table's rows as bytes and as text.
#include "io/table.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { BUFFER = 1 << 18, SLOT = 8 }; // bytes written at once; bytes of a parsed value

pc_table_column *pc_add_columns(pc_context *ctx, pc_table *table, pc_text name, pc_type type,
                                long long width) {
  if (width > PC_MAX_COLUMNS - (long long)table->count)
    pc_fail(ctx, "has more than %d numbers a point", PC_MAX_COLUMNS);
  if (pc_length(name) >= 3 * PC_NAME_SIZE) pc_fail(ctx, "the name \"%.*s...\" is too long", PC_QUOTE(name));
  while (table->count + width >= table->capacity && !ctx->failed)
    table->columns = pc_grow(ctx, table->columns, &table->capacity, sizeof *table->columns);
  if (ctx->failed) return NULL;
  pc_table_column *first = table->columns + table->count;
  bool padding = pc_equals(name, "_");
  for (int k = 0; k < width; k++) {
    first[k] = (pc_table_column){.type = type, .component = k};
    snprintf(first[k].name, sizeof first[k].name, width > 1 && !padding ? "%.*s_%d" : "%.*s",
             (int)pc_length(name), name.at, k);
  }
  table->count += width;
  return first;
}

pc_table_column *pc_add_named_columns(pc_context *ctx, pc_table *table, const char *names, pc_type type) {
  size_t first = table->count;
  for (pc_text rest = pc_text_of(names); pc_length(rest);)
    if (!pc_add_columns(ctx, table, pc_take_word(&rest), type, 1)) return NULL;
  return table->columns + first;
}

size_t pc_row_size(const pc_table *table) {
  size_t size = 0;
  for (size_t c = 0; c < table->count; c++) size += pc_type_size(table->columns[c].type);
  return size;
}

const char *pc_take_bytes(pc_context *ctx, pc_text *rest, long long count, size_t size) {
  if (size && (size_t)count > pc_length(*rest) / size) {
    pc_fail(ctx, "is cut short: its header promises %lld entries, but there is room for %zu", count,
            pc_length(*rest) / size);
    return NULL;
  }
  rest->at += count * size;
  return rest->at - count * size;
}

bool pc_take_binary_rows(pc_context *ctx, pc_text *rest, pc_table *table, bool big_endian) {
  size_t size = pc_row_size(table);
  const char *at = pc_take_bytes(ctx, rest, table->rows, size);
  for (size_t c = 0; at && c < table->count; at += pc_type_size(table->columns[c++].type))
    table->columns[c].values = (pc_column){(void *)at, table->columns[c].type, size, big_endian};
  return !ctx->failed;
}

// Text passes through rows of slots, each a double or a 64-bit integer.
static pc_column slot_column(const pc_table *table, char *slots, size_t c, pc_type type) {
  return (pc_column){slots + SLOT * c, pc_is_long(type) ? type : PC_F64, SLOT * table->count, false};
}

char *pc_make_text_room(pc_context *ctx, pc_text rest, pc_table *table) {
  rest.end++; // the last value needs no separator
  if (!pc_take_bytes(ctx, &rest, table->rows, 2 * table->count)) return NULL;
  char *slots = pc_scratch(ctx, table->rows, SLOT * table->count);
  for (size_t c = 0; slots && c < table->count; c++)
    table->columns[c].values = slot_column(table, slots, c, table->columns[c].type);
  return slots;
}

// A double cannot hold every 64-bit integer, such as a time in nanoseconds.
static const char *scan_long(pc_text text, pc_type type, void *slot) {
  char *end;
  errno = 0;
  uint64_t bits = type == PC_I64 ? (uint64_t)strtoll(text.at, &end, 10) : strtoull(text.at, &end, 10);
  memcpy(slot, &bits, sizeof bits);
  return errno || end == text.at || (type == PC_U64 && *text.at == '-') ? NULL : end;
}

bool pc_take_text_value(pc_context *ctx, pc_text file, pc_text *rest, const pc_table_column *column,
                        void *slot) {
  while (rest->at < rest->end && pc_is_space(*rest->at)) rest->at++;
  if (rest->at == rest->end)
    return pc_fail(ctx, "is cut short at line %ld, where \"%s\" should follow",
                   pc_line_number(file, rest->at), column->name);
  const char *end =
      pc_is_long(column->type) ? scan_long(*rest, column->type, slot) : pc_scan_number(*rest, '.', slot);
  if (end && (end == rest->end || pc_is_space(*end))) {
    rest->at = end;
    return true;
  }
  pc_text word = pc_take_word(rest);
  return pc_fail(ctx, "line %ld: \"%.*s\" is not a number", pc_line_number(file, word.at), PC_QUOTE(word));
}

// A row is one line, so that a missing value cannot shift all the rest.
bool pc_take_text_rows(pc_context *ctx, pc_text file, pc_text *rest, pc_table *table) {
  char *slot = pc_make_text_room(ctx, *rest, table);
  for (long long row = 0; slot && table->count && row < table->rows; row++) {
    pc_text line = pc_take_filled_line(rest);
    if (!pc_length(line))
      return pc_fail(ctx, "is cut short: its header promises %lld rows, but there are %lld", table->rows,
                     row);
    for (size_t c = 0; c < table->count; c++, slot += SLOT)
      if (!pc_take_text_value(ctx, file, &line, &table->columns[c], slot)) return false;
    if (pc_length(line))
      return pc_fail(ctx, "line %ld has more than %zu numbers", pc_line_number(file, line.at), table->count);
    if (row % PC_POLL_ROWS == 0 && !pc_proceed(ctx)) return false;
  }
  return !ctx->failed;
}

bool pc_expect_end(pc_context *ctx, pc_text file, pc_text rest, const pc_table *table) {
  pc_text word = pc_take_word(&rest);
  if (!pc_parse_number(word, &(double){0})) return true;
  return pc_fail(ctx, "line %ld: there are more rows than its header counts (%lld points)",
                 pc_line_number(file, word.at), table->rows);
}

bool pc_emit_binary_rows(pc_context *ctx, FILE *out, const pc_table *table, bool big_endian) {
  size_t size = pc_row_size(table), batch = BUFFER / (size + 1) + 1;
  char *buffer = pc_scratch(ctx, batch, size);
  for (size_t first = 0; first < (size_t)table->rows && pc_proceed(ctx) && !ferror(out); first += batch) {
    size_t count = table->rows - first < batch ? table->rows - first : batch;
    char *at = buffer;
    for (const pc_table_column *column = table->columns; column < table->columns + table->count;
         at += pc_type_size(column++->type))
      pc_convert((pc_column){at, column->type, size, big_endian}, pc_column_from(column->values, first),
                 count);
    fwrite(buffer, size, count, out);
  }
  return !ctx->failed;
}

static char *format_value(char *at, const pc_table_column *column, const char *slot) {
  union {
    uint64_t bits;
    double number;
  } value;
  memcpy(&value, slot, SLOT);
  if (!pc_is_long(column->values.type)) {
    double number = column->type == PC_F32 ? (float)value.number : value.number;
    // Readers keep a large float's digits as they are, so it needs them all.
    return pc_format_number(at, number, column->type == PC_F32 && !(fabs(number) >= PC_FLOAT_REACH));
  }
  return at +
         snprintf(at, PC_NUMBER_ROOM, column->values.type == PC_I64 ? "%" PRId64 : "%" PRIu64, value.bits);
}

// A word may be of any length, so it is written at once, after the text before it.
static char *spell_value(FILE *out, char *text, const char *at, const pc_table_column *column,
                         const char *slot) {
  double number;
  memcpy(&number, slot, SLOT);
  fwrite(text, 1, at - text, out);
  fputs(column->spellings[(size_t)number], out);
  return text;
}

// Converting many values of a column at once costs far less than one at a time.
static void fill_slots(const pc_table *table, size_t first, size_t count, char *slots) {
  for (size_t c = 0; c < table->count; c++) {
    pc_column values = pc_column_from(table->columns[c].values, first);
    pc_convert(slot_column(table, slots, c, values.type), values, count);
  }
}

bool pc_emit_text_rows(pc_context *ctx, FILE *out, const pc_table *table, char separator) {
  size_t batch = BUFFER / (SLOT * table->count + 1) + 1;
  char *slots = pc_scratch(ctx, batch, SLOT * table->count),
       *text = pc_scratch(ctx, batch, PC_NUMBER_ROOM * table->count);
  for (size_t first = 0; first < (size_t)table->rows && pc_proceed(ctx) && !ferror(out); first += batch) {
    size_t count = table->rows - first < batch ? table->rows - first : batch;
    fill_slots(table, first, count, slots);
    char *at = text;
    for (const char *slot = slots; slot < slots + count * table->count * SLOT;)
      for (size_t c = 0; c < table->count; c++, slot += SLOT) {
        at = table->columns[c].spellings ? spell_value(out, text, at, &table->columns[c], slot)
                                         : format_value(at, &table->columns[c], slot);
        *at++ = (char)(c + 1 < table->count ? separator : '\n');
      }
    fwrite(text, 1, at - text, out);
  }
  return !ctx->failed;
}
