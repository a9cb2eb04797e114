// Reads LAS and LAZ, and keeps what a writer needs to give the survey back whole.
#include "io/las.h"

#include "base/colour.h"
#include "base/parallel.h"

enum { CHUNK_ROWS = 1 << 12, POINTWISE = 1 }; // LASzip's oldest compressor, which has no chunks

typedef struct {
  pc_context *ctx;
  pc_text file;
  size_t point_size;
  pc_las_layout layout;
  pc_las_source source;
  char *parts[LAS_PARTS];
  bool seekable;
} reader;

static size_t header_number(const reader *r, size_t offset, pc_type type) {
  return (size_t)pc_min(pc_las_number(r->file.at, offset, type), 0x1p62);
}

static void keep_part(reader *r, int part, const char *bytes, size_t size) {
  if (!r->ctx->failed) memcpy(r->parts[part] + r->source.sizes[part], bytes, size);
  r->source.sizes[part] += size;
}

static void keep_description(reader *r, const char *description) {
  if (pc_las_described_items(r->ctx, description, &r->layout))
    keep_part(r, LAS_DESCRIPTIONS, description, LAS_DESCRIPTION_SIZE);
}

// Tools that drop extra bytes may leave their record behind. One that does not fit is stale.
static void read_descriptions(reader *r, pc_text body) {
  size_t size = r->layout.size, count = pc_length(body) / LAS_DESCRIPTION_SIZE;
  for (size_t k = 0; k < count; k++) {
    size_t own = pc_las_described_size(body.at + k * LAS_DESCRIPTION_SIZE);
    size += own;
    if (!own || size > r->point_size) return;
  }
  for (size_t k = 0; k < count; k++) keep_description(r, body.at + k * LAS_DESCRIPTION_SIZE);
}

static void describe_the_rest(reader *r) {
  while (r->layout.size < r->point_size && !r->ctx->failed) {
    char description[LAS_DESCRIPTION_SIZE];
    pc_las_describe(description, "extra_bytes", -pc_mini((int)(r->point_size - r->layout.size), UINT8_MAX));
    keep_description(r, description);
  }
}

// Takes one record from the front of `rest`. False if there is no whole one.
static bool take_record(reader *r, pc_text *rest, bool extended) {
  const char *record = rest->at;
  size_t head = extended ? LAS_EXTENDED_HEADER : LAS_RECORD_HEADER;
  if (pc_length(*rest) < head) return false;
  double length = pc_las_number(record, LAS_LENGTH, extended ? PC_U64 : PC_U16);
  if (length > (double)(pc_length(*rest) - head)) return false;
  pc_text body = {record + head, record + head + (size_t)length};
  rest->at = body.end;
  if (pc_las_record_is(record, "LASF_Spec", LAS_EXTRA_BYTES_ID)) {
    read_descriptions(r, body);
  } else if (pc_las_record_is(record, "laszip encoded", -1)) {
    r->seekable = length >= 2 && pc_las_number(body.at, 0, PC_U16) != POINTWISE;
  } else if (!pc_las_record_is(record, "copc", -1) &&
             !(extended && pc_las_record_is(record, "LAStools", -1))) {
    keep_part(r, extended ? LAS_AFTER : LAS_BEFORE, record, body.end - record);
    ++*(extended ? &r->source.records_after : &r->source.records_before);
  }
  return true;
}

// Version 1.3 can have one extended record, for waveforms.
static pc_text extended_records(const reader *r, size_t header_size, size_t *count) {
  bool is_new = r->file.at[LAS_MINOR] >= 4,
       has_one = r->file.at[LAS_MINOR] == 3 && header_size >= LAS_HEADER_1_3;
  size_t start =
      is_new || has_one ? header_number(r, is_new ? LAS_FIRST_EXTENDED : LAS_WAVEFORMS, PC_U64) : 0;
  *count = !start ? 0 : is_new ? header_number(r, LAS_EXTENDED_RECORDS, PC_U32) : 1;
  return (pc_text){*count && start < pc_length(r->file) ? r->file.at + start : r->file.end, r->file.end};
}

static bool read_records(reader *r, size_t header_size, size_t start) {
  size_t extended;
  pc_text before = {r->file.at + header_size, r->file.at + start},
          after = extended_records(r, header_size, &extended);
  for (int part = 0; part < LAS_PARTS; part++)
    r->parts[part] = PC_SCRATCH(
        r->ctx, char, start + pc_length(after) + (r->point_size / UINT8_MAX + 1) * LAS_DESCRIPTION_SIZE);
  keep_part(r, LAS_HEADER, r->file.at, header_size);
  for (size_t left = header_number(r, LAS_RECORDS, PC_U32); left > 0 && take_record(r, &before, false);)
    left--;
  keep_part(r, LAS_PADDING, before.at, pc_length(before));
  for (; extended > 0; extended--)
    if (!take_record(r, &after, true))
      return pc_fail(r->ctx, "is cut short before the end of its last record");
  describe_the_rest(r);
  return !r->ctx->failed;
}

static const pc_blob *keep_source(const reader *r) {
  size_t size = sizeof r->source;
  for (int part = 0; part < LAS_PARTS; part++) size += r->source.sizes[part];
  pc_blob *blob = pc_blob_new(r->ctx, size);
  char *at = blob ? mempcpy(blob->bytes, &r->source, sizeof r->source) : NULL;
  for (int part = 0; at && part < LAS_PARTS; part++) at = mempcpy(at, r->parts[part], r->source.sizes[part]);
  return blob;
}

static pc_column stored_column(const pc_las_item *item, const char *points, size_t point_size) {
  return (pc_column){(void *)(points + item->offset), item->type, point_size, false};
}

// A 64-bit integer keeps its stored values, since doubles would round them.
static bool needs_doubles(const pc_las_item *item) {
  return item->scale != 1 || item->shift_by != 0 || (!isnan(item->no_data) && !pc_is_long(item->type));
}

typedef struct {
  const reader *r;
  const char *points;
  const pc_table *table;
} unpack_job;

static void unpack_item(const pc_las_item *item, pc_column from, pc_column to, size_t count) {
  if (item->bits) {
    const uint8_t *bytes = from.data;
    for (size_t i = 0; i < count; i++)
      ((uint8_t *)to.data)[i] = bytes[i * from.stride] >> item->shift & ((1 << item->bits) - 1);
    return;
  }
  double *values = to.data;
  pc_convert(to, from, count);
  for (size_t i = 0; needs_doubles(item) && i < count; i++)
    values[i] = values[i] == item->no_data ? NAN : values[i] * item->scale + item->shift_by;
}

// Every item of a few points at a time, while their records are in the cache.
static void unpack_rows(void *data, pc_span rows) {
  const unpack_job *job = data;
  for (size_t c = 0; c < job->table->count; c++) {
    const pc_las_item *item = &job->r->layout.items[c];
    unpack_item(item, pc_column_from(stored_column(item, job->points, job->r->point_size), rows.begin),
                pc_column_from(job->table->columns[c].values, rows.begin), rows.end - rows.begin);
  }
}

static bool add_columns(reader *r, const char *points, pc_table *table) {
  for (size_t c = 0; c < r->layout.count; c++) {
    const pc_las_item *item = &r->layout.items[c];
    pc_type type = needs_doubles(item) ? PC_F64 : item->type;
    pc_table_column *column = pc_add_columns(r->ctx, table, pc_text_of(item->name), type, 1);
    if (!column) return false;
    column->values = pc_dense(pc_scratch(r->ctx, table->rows, pc_type_size(type)), type);
  }
  return !r->ctx->failed &&
         pc_parallel(r->ctx, unpack_rows, &(unpack_job){r, points, table}, (int)table->rows, CHUNK_ROWS);
}

static int colour_unit(const pc_table *table, int format) {
  if (pc_las_with_colour(format) != format) return 0;
  const pc_table_column *red = table->columns;
  while (strcmp(red->name, "red") != 0) red++;
  return (int)pc_colour_unit((pc_column[]){red[0].values, red[1].values, red[2].values}, table->rows, false);
}

bool pc_read_las(pc_context *ctx, pc_text file, pc_table *table) {
  const char *header = file.at;
  bool is_new = pc_length(file) > LAS_MINOR && header[LAS_MINOR] >= 4;
  size_t least = is_new ? LAS_HEADER_1_4 : LAS_HEADER_1_2;
  if (pc_length(file) < least) return pc_fail(ctx, "is cut short in its LAS header");
  int format = (uint8_t)header[LAS_FORMAT] & ~LAS_COMPRESSED;
  if (header[LAS_MAJOR] != 1 || format >= LAS_FORMAT_COUNT)
    return pc_fail(ctx, "is LAS %d.%d with point format %d, which is not supported", header[LAS_MAJOR],
                   header[LAS_MINOR], format);
  reader r = {.ctx = ctx, .file = file};
  r.point_size = header_number(&r, LAS_POINT_SIZE, PC_U16);
  size_t header_size = header_number(&r, LAS_HEADER_SIZE, PC_U16),
         start = header_number(&r, LAS_POINT_DATA, PC_U32);
  if (!pc_las_standard_items(ctx, header, format, &r.layout)) return false;
  if (r.point_size < r.layout.size || header_size < least || header_size > start)
    return pc_fail(ctx, "has a damaged LAS header");
  if (start > pc_length(file)) return pc_fail(ctx, "is cut short before its points");
  table->rows = (long long)pc_max((double)header_number(&r, LAS_LEGACY_COUNT, PC_U32),
                                  is_new ? (double)header_number(&r, LAS_COUNT, PC_U64) : 0);
  if (!pc_check_count(ctx, table->rows) || !read_records(&r, header_size, start)) return false;
  const char *points =
      header[LAS_FORMAT] & LAS_COMPRESSED
          ? pc_laz_decode(ctx, file, (int)table->rows, r.point_size, r.seekable)
          : pc_take_bytes(ctx, &(pc_text){file.at + start, file.end}, table->rows, r.point_size);
  if (!points || !add_columns(&r, points, table)) return false;
  r.source.colour_unit = colour_unit(table, format);
  table->survey_header = keep_source(&r);
  return !ctx->failed;
}
