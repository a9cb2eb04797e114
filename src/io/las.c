// ASPRS LAS 1.0 to 1.4, point formats 0 to 10, with described extra bytes.
#include "io/clouds.h"

// Offsets in the public header.
enum {
  MAJOR = 24,
  MINOR = 25,
  HEADER_SIZE = 94,
  POINT_DATA = 96,
  RECORDS = 100,
  FORMAT = 104,
  POINT_SIZE = 105,
  LEGACY_COUNT = 107,
  SCALES = 131,
  OFFSETS = 155,
  OLD_HEADER = 227,
  COUNT = 247,
  NEW_HEADER = 375
};
// In a variable-length record, and in its description of extra bytes.
enum { USER = 2, RECORD_ID = 18, RECORD_LENGTH = 20, RECORD_HEADER = 54, EXTRA_BYTES_ID = 4 };
enum {
  EXTRA_TYPE = 2,
  EXTRA_OPTIONS = 3,
  EXTRA_NAME = 4,
  EXTRA_NAME_SIZE = 32,
  EXTRA_SCALE = 112,
  EXTRA_OFFSET = 136,
  EXTRA_SIZE = 192
};
enum { HAS_SCALE = 8, HAS_OFFSET = 16, COMPRESSED = 0xC0, FIRST_NEW_FORMAT = 6, FORMAT_COUNT = 11 };

// A point's size, and the offsets of what it may lack.
static const struct {
  int size, time, colour, infrared;
} FORMATS[FORMAT_COUNT] = {{20, 0, 0, 0},    {28, 20, 0, 0},  {26, 0, 20, 0},  {34, 20, 28, 0},
                           {57, 20, 0, 0},   {63, 20, 28, 0}, {30, 22, 0, 0},  {36, 22, 30, 0},
                           {38, 22, 30, 36}, {59, 22, 0, 0},  {67, 22, 30, 36}};

typedef struct {
  const char *name;
  int offset;
  pc_type type;
  int shift, bits; // of a byte, if it takes only part of one
} item;

enum { ITEMS = 6 };
static const item COMMON[2][ITEMS] = {{{"intensity", 12, PC_U16, 0, 0},
                                       {"return_number", 14, PC_U8, 0, 3},
                                       {"number_of_returns", 14, PC_U8, 3, 3},
                                       {"classification", 15, PC_U8, 0, 5},
                                       {"user_data", 17, PC_U8, 0, 0},
                                       {"point_source_id", 18, PC_U16, 0, 0}},
                                      {{"intensity", 12, PC_U16, 0, 0},
                                       {"return_number", 14, PC_U8, 0, 4},
                                       {"number_of_returns", 14, PC_U8, 4, 4},
                                       {"classification", 16, PC_U8, 0, 0},
                                       {"user_data", 17, PC_U8, 0, 0},
                                       {"point_source_id", 20, PC_U16, 0, 0}}};

typedef struct {
  pc_context *ctx;
  pc_table *table;
  const char *points;
  size_t size; // of a point
} reader;

static double number_at(const char *base, int offset, pc_type type) {
  return pc_load(pc_dense(base + offset, type), 0);
}

static pc_table_column *add(reader *r, pc_text name, size_t offset, pc_type type, int width) {
  pc_table_column *columns = pc_add_columns(r->ctx, r->table, name, type, width);
  for (int k = 0; columns && k < width; k++)
    columns[k].values =
        (pc_column){(void *)(r->points + offset + k * pc_type_size(type)), type, r->size, false};
  return columns;
}

static void rescale(reader *r, pc_table_column *column, double scale, double offset) {
  double *values = column ? PC_SCRATCH(r->ctx, double, r->table->rows) : NULL;
  if (!values) return;
  pc_convert(pc_dense(values, PC_F64), column->values, r->table->rows);
  for (long long i = 0; i < r->table->rows; i++) values[i] = values[i] * scale + offset;
  column->values = pc_dense(values, column->type = PC_F64);
}

static void add_item(reader *r, item it) {
  pc_table_column *column = add(r, pc_text_of(it.name), it.offset, it.type, 1);
  uint8_t *values = column && it.bits ? PC_SCRATCH(r->ctx, uint8_t, r->table->rows) : NULL;
  if (!values) return;
  for (long long i = 0; i < r->table->rows; i++)
    values[i] = (uint8_t)r->points[i * r->size + it.offset] >> it.shift & ((1 << it.bits) - 1);
  column->values = pc_dense(values, PC_U8);
}

static bool is_taken(const pc_table *table, pc_text name) {
  for (size_t c = 0; c < table->count; c++)
    if (pc_equals(name, table->columns[c].name)) return true;
  return false;
}

// Types 1 to 10 are scalars, 11 to 30 are pairs and triples of them, and 0 is undescribed bytes.
static void add_extra_bytes(reader *r, pc_text descriptions, size_t offset) {
  static const pc_type types[] = {PC_U8,  PC_I8,  PC_U16, PC_I16, PC_U32,
                                  PC_I32, PC_U64, PC_I64, PC_F32, PC_F64};
  for (const char *d = descriptions.at; descriptions.end - d >= EXTRA_SIZE && !r->ctx->failed;
       d += EXTRA_SIZE) {
    int code = (uint8_t)d[EXTRA_TYPE], options = (uint8_t)d[EXTRA_OPTIONS],
        width = code ? (code - 1) / 10 + 1 : options;
    pc_type type = code ? types[(code - 1) % 10] : PC_U8;
    size_t start = offset;
    offset += width * pc_type_size(type);
    if (code > 30 || offset > r->size) pc_fail(r->ctx, "describes more extra bytes than its points have");
    if (!code) continue;
    pc_text own = {d + EXTRA_NAME, d + EXTRA_NAME + strnlen(d + EXTRA_NAME, EXTRA_NAME_SIZE)};
    char name[PC_NAME_SIZE];
    snprintf(name, sizeof name, "%s%.*s", is_taken(r->table, own) ? "extra_" : "", PC_QUOTE(own));
    pc_table_column *columns = add(r, pc_text_of(name), start, type, width);
    for (int k = 0; columns && (options & (HAS_SCALE | HAS_OFFSET)) && k < width; k++)
      rescale(r, columns + k, options & HAS_SCALE ? number_at(d, EXTRA_SCALE + 8 * k, PC_F64) : 1,
              options & HAS_OFFSET ? number_at(d, EXTRA_OFFSET + 8 * k, PC_F64) : 0);
  }
}

static void read_records(reader *r, const char *header, size_t extra_offset) {
  const char *at = header + (size_t)number_at(header, HEADER_SIZE, PC_U16);
  for (long left = (long)number_at(header, RECORDS, PC_U32); left > 0 && r->points - at >= RECORD_HEADER;
       left--) {
    pc_text body = {at + RECORD_HEADER, at + RECORD_HEADER + (size_t)number_at(at, RECORD_LENGTH, PC_U16)};
    if (body.end > r->points) return;
    if (memcmp(at + USER, "LASF_Spec", 10) == 0 && number_at(at, RECORD_ID, PC_U16) == EXTRA_BYTES_ID)
      add_extra_bytes(r, body, extra_offset);
    at = body.end;
  }
}

static void add_columns(reader *r, const char *header, int format) {
  for (int k = 0; k < 3; k++)
    rescale(r, add(r, (pc_text){&"xyz"[k], &"xyz"[k + 1]}, 4 * (size_t)k, PC_I32, 1),
            number_at(header, SCALES + 8 * k, PC_F64), number_at(header, OFFSETS + 8 * k, PC_F64));
  for (int k = 0; k < ITEMS; k++) add_item(r, COMMON[format >= FIRST_NEW_FORMAT][k]);
  if (FORMATS[format].time) add(r, pc_text_of("gps_time"), FORMATS[format].time, PC_F64, 1);
  if (FORMATS[format].colour) add(r, pc_text_of("rgb"), FORMATS[format].colour, PC_U16, 3);
  if (FORMATS[format].infrared) add(r, pc_text_of("infrared"), FORMATS[format].infrared, PC_U16, 1);
  read_records(r, header, FORMATS[format].size);
}

bool pc_read_las(pc_context *ctx, pc_text file, pc_table *table) {
  const char *header = file.at;
  bool is_new = pc_length(file) > MINOR && header[MINOR] >= 4;
  if (pc_length(file) < (is_new ? NEW_HEADER : OLD_HEADER))
    return pc_fail(ctx, "is cut short in its LAS header");
  int format = (uint8_t)header[FORMAT];
  if (format & COMPRESSED)
    return pc_fail(ctx, "is LAZ, which is not supported: unpack it to LAS with laszip or PDAL");
  if (header[MAJOR] != 1 || format >= FORMAT_COUNT)
    return pc_fail(ctx, "is LAS %d.%d with point format %d, which is not supported", header[MAJOR],
                   header[MINOR], format);
  reader r = {ctx, table, NULL, (size_t)number_at(header, POINT_SIZE, PC_U16)};
  size_t start = (size_t)number_at(header, POINT_DATA, PC_U32);
  if (r.size < (size_t)FORMATS[format].size || start < OLD_HEADER ||
      number_at(header, HEADER_SIZE, PC_U16) > (double)start)
    return pc_fail(ctx, "has a damaged LAS header");
  table->rows = (long long)pc_min(
      pc_max(number_at(header, LEGACY_COUNT, PC_U32), is_new ? number_at(header, COUNT, PC_U64) : 0), 0x1p62);
  file.at += start < pc_length(file) ? start : pc_length(file);
  if (!pc_check_count(ctx, table->rows) || !(r.points = pc_take_bytes(ctx, &file, table->rows, r.size)))
    return false;
  add_columns(&r, header, format);
  return !ctx->failed;
}
