#include "io/npy.h"

enum { MAGIC = 6, ALIGNMENT = 64, MAX_PLAIN_COLUMNS = 32 }; // a wider array is an image, or transposed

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
  if (end) *string = (pc_text){rest->at, end}, rest->at = end + 1;
  return end;
}

static bool take_shape(pc_text *rest, long long *shape, int *rank) {
  if (!take_mark(rest, '(')) return false;
  for (*rank = 0; !take_mark(rest, ')'); take_mark(rest, 'L'), take_mark(rest, ',')) {
    const char *start = rest->at;
    while (pc_length(*rest) && *rest->at >= '0' && *rest->at <= '9') rest->at++;
    if (*rank == PC_MAX_RANK || !pc_parse_count((pc_text){start, rest->at}, &shape[(*rank)++])) return false;
  }
  return true;
}

static long long product(const long long *shape, int rank) {
  double count = 1;
  for (int k = 0; k < rank; k++) count *= (double)shape[k];
  return (long long)pc_min(count, 0x1p62);
}

// Reads a type such as "<f4". `size` is its bytes; text and padding have one but are no numbers.
static bool parse_type(pc_text name, pc_column *column, long long *size) {
  if (pc_length(name) < 3 || !pc_parse_count((pc_text){name.at + 2, name.end}, size))
    return *size = -1, false;
  char kind = name.at[1];
  column->big_endian = name.at[0] == '>';
  if (kind == 'U') *size *= 4;
  bool number = strchr("biuf", kind) && pc_type_of(kind == 'b' ? 'u' : kind, *size, &column->type);
  if (!number && !strchr("VSU", kind)) *size = -1;
  return number;
}

// Until the data is found, a column's place is its offset in the record.
static bool take_fields(pc_context *ctx, pc_text *rest, pc_table *table, size_t *record) {
  for (; !take_mark(rest, ']'); take_mark(rest, ',')) {
    pc_text name, type;
    long long shape[PC_MAX_RANK], size;
    int rank = 0;
    pc_column column = {0};
    if (!take_mark(rest, '(') || !take_string(rest, &name) || !take_mark(rest, ',') ||
        !take_string(rest, &type))
      return false;
    if ((take_mark(rest, ',') && !take_shape(rest, shape, &rank)) || !take_mark(rest, ')')) return false;
    bool number = parse_type(type, &column, &size);
    long long width = product(shape, rank);
    if (size < 0 || (double)size * (double)width > INT32_MAX)
      return pc_fail(ctx, "has a field of type \"%.*s\", which is not supported", PC_QUOTE(type));
    pc_table_column *columns = pc_add_columns(ctx, table, name, column.type, number ? width : 0);
    if (!columns) return false;
    for (int k = 0; number && k < width; k++)
      columns[k].values = column, columns[k].values.stride = *record + k * size;
    *record += size * width;
  }
  return true;
}

static bool take_type(pc_context *ctx, pc_text *rest, pc_npy *array, size_t *record) {
  if (take_mark(rest, '[')) return take_fields(ctx, rest, &array->fields, record) && array->fields.count;
  pc_text type;
  long long size;
  if (!take_string(rest, &type)) return false;
  array->halves = pc_equals(type, "<f2");
  if (array->halves) return *record = 2, true;
  if (!parse_type(type, &array->values, &size))
    return pc_fail(ctx, "has the type \"%.*s\"; save it as integers, float32 or float64", PC_QUOTE(type));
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

// IEEE 754 binary16, in which depth networks often save their output.
static bool widen_halves(pc_context *ctx, const char *data, pc_npy *array) {
  float *values = PC_SCRATCH(ctx, float, array->fields.rows);
  for (long long i = 0; values && i < array->fields.rows; i++) {
    uint16_t bits;
    memcpy(&bits, data + i * sizeof bits, sizeof bits);
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float finite = ldexpf((float)(exponent ? fraction + 1024 : 2 * fraction), exponent - 25);
    values[i] = (bits >> 15 ? -1.0F : 1.0F) * (exponent < 31 ? finite : fraction ? NAN : INFINITY);
  }
  array->values = pc_dense(values, PC_F32);
  return values;
}

bool pc_read_npy(pc_context *ctx, pc_text file, pc_npy *array) {
  *array = (pc_npy){0};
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
  if (array->halves) return widen_halves(ctx, data, array);
  array->values.data = (void *)data, array->values.stride = record;
  for (size_t c = 0; c < array->fields.count; c++) {
    pc_column *values = &array->fields.columns[c].values;
    values->data = (void *)(data + values->stride), values->stride = record;
  }
  return true;
}

bool pc_read_npy_table(pc_context *ctx, pc_text file, pc_column_names names, pc_table *table) {
  pc_npy array;
  if (!pc_read_npy(ctx, file, &array)) return false;
  *table = array.fields;
  int axes = table->count ? array.rank : array.rank - 1;
  if (axes == 2) table->height = array.shape[0], table->width = array.shape[1];
  if (table->count) return true;
  long long columns = array.shape[axes];
  if (axes == 0 || columns < 3 || (columns > MAX_PLAIN_COLUMNS && columns != names.count))
    return pc_fail(ctx,
                   "its last axis is %lld long, but points need a shape of N x 3 to N x %d, or H x W x 3; "
                   "transpose it, or read it as depth, with a camera",
                   columns, MAX_PLAIN_COLUMNS);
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
  static const pc_naming naming = {{"nx", "ny", "nz"}, {"red", "green", "blue"}, "'\\"};
  const pc_cloud_output *output = subject;
  pc_table table;
  return pc_table_from_cloud(ctx, output->cloud, &naming, &table) && emit(ctx, out, &table, table.count > 3);
}
