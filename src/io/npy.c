#include "io/npy.h"

enum { MAGIC = 6, ALIGNMENT = 64 };

// The header is a Python literal. These take its tokens.
static bool take_mark(pc_text *rest, char mark) {
  *rest = pc_trim(*rest);
  bool found = pc_length(*rest) && *rest->at == mark;
  rest->at += found;
  return found;
}

static bool take_string(pc_text *rest, pc_text *string) {
  char quote = take_mark(rest, '\'') ? '\'' : take_mark(rest, '"') ? '"' : 0;
  const char *end = quote ? memchr(rest->at, quote, pc_length(*rest)) : NULL;
  if (!end) return false;
  *string = (pc_text){rest->at, end};
  rest->at = end + 1;
  return true;
}

static bool take_shape(pc_text *rest, long long *shape, int *rank) {
  if (!take_mark(rest, '(')) return false;
  for (*rank = 0; !take_mark(rest, ')'); take_mark(rest, ',')) {
    const char *start = rest->at;
    while (pc_length(*rest) && *rest->at >= '0' && *rest->at <= '9') rest->at++;
    if (*rank == PC_MAX_RANK || !pc_parse_count((pc_text){start, rest->at}, &shape[(*rank)++])) return false;
    take_mark(rest, 'L'); // Python 2's long integers
  }
  return true;
}

static long long product(const long long *shape, int rank) {
  double count = 1;
  for (int k = 0; k < rank; k++) count *= (double)shape[k];
  return (long long)pc_min(count, 0x1p62);
}

// Reads a type such as "<f4". `size` is its bytes; text and padding have one but are no numbers.
// A float16 is marked as a float whose values are u16, and a time is its count of ticks.
static bool parse_type(pc_text name, pc_table_column *column, long long *size) {
  const char *unit = memchr(name.at, '[', pc_length(name));
  *size = -1;
  if (unit) name.end = unit;
  if (pc_length(name) < 3 || !pc_parse_count((pc_text){name.at + 2, name.end}, size)) return false;
  char kind = name.at[1];
  bool half = kind == 'f' && *size == 2;
  if (kind == 'b' || half) kind = 'u';
  if (kind == 'M' || kind == 'm') kind = 'i';
  if (kind == 'U') *size *= 4;
  bool number = kind && strchr("iuf", kind) && pc_type_of(kind, *size, &column->values.type);
  if (!number && !strchr("VSU", kind)) *size = -1;
  column->values.big_endian = name.at[0] == '>';
  column->type = half ? PC_F32 : column->values.type;
  return number;
}

// Until the data is found, a column's stride is its offset in the record.
static bool take_fields(pc_context *ctx, pc_text *rest, pc_table *table, size_t *record) {
  for (; !take_mark(rest, ']'); take_mark(rest, ',')) {
    pc_text name, type;
    long long shape[PC_MAX_RANK], size;
    int rank = 0;
    pc_table_column model = {0};
    if (!take_mark(rest, '(') || !take_string(rest, &name) || !take_mark(rest, ',') ||
        !take_string(rest, &type))
      return false;
    if ((take_mark(rest, ',') && !take_shape(rest, shape, &rank)) || !take_mark(rest, ')')) return false;
    bool number = parse_type(type, &model, &size);
    long long width = product(shape, rank);
    if (size < 0 || (double)size * (double)width > INT32_MAX)
      return pc_fail(ctx, "has a field of type \"%.*s\", which is not supported", PC_QUOTE(type));
    pc_table_column *columns = pc_add_columns(ctx, table, name, model.type, number ? width : 0);
    if (!columns) return false;
    for (int k = 0; number && k < width; k++) {
      columns[k].values = model.values;
      columns[k].values.stride = *record + k * size;
    }
    *record += size * width;
  }
  return true;
}

static bool take_type(pc_context *ctx, pc_text *rest, pc_npy *array, size_t *record) {
  if (take_mark(rest, '[')) return take_fields(ctx, rest, &array->fields, record) && array->fields.count;
  pc_text type;
  long long size;
  pc_table_column plain = {0};
  if (!take_string(rest, &type)) return false;
  if (!parse_type(type, &plain, &size))
    return pc_fail(ctx, "has the type \"%.*s\"; save it as integers, float32 or float64", PC_QUOTE(type));
  array->values = plain.values;
  array->type = plain.type;
  *record = size;
  return true;
}

static bool read_header(pc_context *ctx, pc_text rest, pc_npy *array, size_t *record, bool *fortran) {
  if (!take_mark(&rest, '{')) return false;
  for (pc_text key; !take_mark(&rest, '}'); take_mark(&rest, ',')) {
    if (!take_string(&rest, &key) || !take_mark(&rest, ':')) return false;
    rest = pc_trim(rest);
    if (pc_equals(key, "descr") && !*record) {
      if (!take_type(ctx, &rest, array, record)) return false;
    } else if (pc_equals(key, "shape")) {
      if (!take_shape(&rest, array->shape, &array->rank))
        return pc_fail(ctx, "has no shape of at most %d axes", PC_MAX_RANK);
    } else if (pc_equals(key, "fortran_order") &&
               ((*fortran = pc_has_magic(rest, "True")) || pc_has_magic(rest, "False"))) {
      rest.at += strlen(*fortran ? "True" : "False");
    } else {
      return false;
    }
  }
  return *record && array->rank;
}

static const char *to_c_order(pc_context *ctx, const char *data, const pc_npy *array, size_t record) {
  long long a = array->shape[0], b = array->shape[1], c = array->rank > 2 ? array->shape[2] : 1,
            count = product(array->shape, array->rank);
  char *out = pc_scratch(ctx, count, record);
  for (long long i = 0; out && i < count; i++)
    memcpy(out + i * record, data + (i / (b * c) + a * (i / c % b + b * (i % c))) * record, record);
  return out;
}

// Points a column at its records, or at floats made of them.
static bool place(pc_context *ctx, pc_column *values, pc_type type, const char *data, size_t record,
                  long long count) {
  *values = (pc_column){(void *)(data + values->stride), values->type, record, values->big_endian};
  if (values->type == type) return true;
  pc_column halves = *values;
  *values = pc_dense(PC_SCRATCH(ctx, float, count), PC_F32);
  return values->data && pc_convert_halves(*values, halves, count);
}

bool pc_read_npy(pc_context *ctx, pc_text file, pc_npy *array) {
  *array = (pc_npy){0};
  if (!pc_is_npy(file)) return pc_fail(ctx, "is not a NumPy array");
  const char *start = pc_take_bytes(ctx, &file, 1, MAGIC + 2);
  pc_type length_type = start && start[MAGIC] == 1 ? PC_U16 : PC_U32;
  const char *length = pc_take_bytes(ctx, &file, 1, pc_type_size(length_type));
  const char *header =
      ctx->failed ? NULL : pc_take_bytes(ctx, &file, (long long)pc_load(pc_dense(length, length_type), 0), 1);
  size_t record = 0;
  bool fortran = false;
  if (!header || !read_header(ctx, (pc_text){header, file.at}, array, &record, &fortran))
    return pc_fail(ctx, "has a NumPy header that cannot be read");
  const char *data =
      pc_take_bytes(ctx, &file, array->fields.rows = product(array->shape, array->rank), record);
  if (data && fortran && array->rank > 1) data = to_c_order(ctx, data, array, record);
  if (!data) return false;
  const pc_table *fields = &array->fields;
  for (pc_table_column *column = fields->columns; column && column < fields->columns + fields->count;
       column++)
    place(ctx, &column->values, column->type, data, record, fields->rows);
  return place(ctx, &array->values, array->type, data, record, fields->rows) && !ctx->failed;
}

bool pc_read_npy_table(pc_context *ctx, pc_text file, pc_column_names names, pc_table *table) {
  pc_npy array;
  if (!pc_read_npy(ctx, file, &array)) return false;
  *table = array.fields;
  int axes = table->count ? array.rank : array.rank - 1;
  if (axes == 2) {
    table->height = array.shape[0];
    table->width = array.shape[1];
  }
  if (table->count) return !names.count || pc_name_columns(ctx, table, "", names);
  long long columns = array.shape[axes];
  if (axes == 0 || columns < 3 || (columns > PC_MAX_PLAIN_COLUMNS && columns != names.count))
    return pc_fail(ctx,
                   "its last axis is %lld long, but points need a shape of N x 3 to N x %d, or H x W x 3; "
                   "transpose it, or read it as depth, with a camera",
                   columns, PC_MAX_PLAIN_COLUMNS);
  table->rows = product(array.shape, axes);
  if (!pc_add_columns(ctx, table, pc_text_of(""), array.values.type, columns)) return false;
  for (int k = 0; k < columns; k++) table->columns[k].values = pc_component(array.values, k, (int)columns);
  return pc_name_columns(ctx, table, "", names);
}

static char *format_type(char *at, pc_type type) {
  return at +
         sprintf(at, "'%c%c%zu'", pc_type_size(type) > 1 ? '<' : '|', pc_type_kind(type), pc_type_size(type));
}

static bool emit(pc_context *ctx, FILE *out, const pc_table *table, bool structured) {
  char *header = pc_scratch(ctx, table->count + 1, PC_COLUMN_NAME_SIZE + 32), *at = header;
  if (!header) return false;
  at = stpcpy(at, structured ? "{'descr': [" : "{'descr': ");
  for (size_t c = 0; structured && c < table->count; c++)
    at = stpcpy(format_type(at + sprintf(at, "('%s', ", table->columns[c].name), table->columns[c].type),
                "), ");
  at = stpcpy(structured ? stpcpy(at, "]") : format_type(at, table->columns[0].type),
              ", 'fortran_order': False, 'shape': (");
  at += table->width ? sprintf(at, "%lld, %lld,", table->height, table->width)
                     : sprintf(at, "%lld,", table->rows);
  if (!structured && table->count > 1) at += sprintf(at, " %zu", table->count);
  size_t length = stpcpy(at, ")}") - header;

  bool plain = length < UINT16_MAX - ALIGNMENT; // version 1 is Latin-1, and 3 is UTF-8
  for (size_t i = 0; i < length; i++) plain &= (unsigned char)header[i] < 0x80;
  size_t length_size = plain ? 2 : 4, start = MAGIC + 2 + length_size;
  uint32_t padded = (uint32_t)((start + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start);
  fprintf(out, "\x93NUMPY%c%c", plain ? 1 : 3, 0);
  fwrite(&padded, length_size, 1, out);
  fprintf(out, "%-*s\n", (int)padded - 1, header);
  return pc_emit_binary_rows(ctx, out, table, false);
}

bool pc_emit_npy_array(pc_context *ctx, FILE *out, const void *table) { return emit(ctx, out, table, false); }

bool pc_emit_npy(pc_context *ctx, FILE *out, const void *subject) {
  static const pc_naming naming = {{"nx", "ny", "nz"}, "'\\", false};
  pc_table table;
  return pc_table_from_cloud(ctx, subject, &naming, &table) && emit(ctx, out, &table, table.count > 3);
}
