// Writes LAS and LAZ. A cloud that came from such a file gets its header and records back, and any
// field for which the point format has no place becomes extra bytes.
#include "io/las.h"

enum { BLOCK = 512, NEW_FORMAT = 6, WKT_BIT = 16, LEGACY_RETURNS = 5, RETURNS = 15, FULL_COLOUR = 257 };
static const double COARSEST_SCALE = 1e-3, MAX_MOVE = 1e-6; // the second is a share of the cloud's size
static const double ON_GRID = 1e-3; // steps; above the rounding of doubles, below any real move

typedef struct {
  pc_context *ctx;
  const pc_cloud *cloud;
  pc_las_source source;
  pc_text parts[LAS_PARTS];
  char *header, *descriptions;
  size_t description_count;
  pc_table table;
  const pc_table_column *columns[PC_MAX_COLUMNS]; // for each item, or NULL
  bool placed[PC_MAX_COLUMNS];                    // by column
  pc_las_layout layout;
  char *points;
} writer;

static void set(char *base, size_t offset, pc_type type, double value) {
  pc_store(pc_dense(base + offset, type), 0, value);
}

static bool start_header(writer *w) {
  const pc_blob *kept = w->cloud->survey_header;
  if (kept) {
    memcpy(&w->source, kept->bytes, sizeof w->source);
    const char *at = kept->bytes + sizeof w->source;
    for (int part = 0; part < LAS_PARTS; at += w->source.sizes[part++])
      w->parts[part] = (pc_text){at, at + w->source.sizes[part]};
  }
  size_t size = kept ? w->source.sizes[LAS_HEADER] : LAS_HEADER_1_4;
  char *header = w->header = PC_ZEROED(w->ctx, char, size);
  if (!header) return false;
  memcpy(header, kept ? w->parts[LAS_HEADER].at : "LASF", kept ? size : 4);
  w->parts[LAS_HEADER] = (pc_text){header, header + size};
  strncpy(header + LAS_SOFTWARE, "planecut", LAS_NAME_SIZE);
  if (kept) return true;
  header[LAS_MAJOR] = 1;
  header[LAS_MINOR] = 4;
  header[LAS_FORMAT] = NEW_FORMAT;
  header[LAS_ENCODING] = WKT_BIT; // which the new formats demand
  set(header, LAS_HEADER_SIZE, PC_U16, LAS_HEADER_1_4);
  return true;
}

// ---- Where each column goes

// The stored values of some rows. False if one would not read back as it is.
static bool encode(const pc_las_item *item, pc_column from, pc_column to, size_t count) {
  if (pc_is_long(item->type) && item->scale == 1 && item->shift_by == 0) return pc_convert(to, from, count);
  double values[BLOCK], stored[BLOCK], highest = item->bits ? (1 << item->bits) - 1 : INFINITY;
  pc_convert(pc_dense(values, PC_F64), from, count);
  bool exact = true, whole = !pc_is_float(item->type);
  double slack = whole && item->scale != 1 ? ON_GRID * fabs(item->scale) : 0;
  for (size_t i = 0; i < count; i++) {
    double steps = (values[i] - item->shift_by) / item->scale;
    steps = whole ? rint(steps) : item->type == PC_F32 ? (float)steps : steps;
    double back = steps * item->scale + item->shift_by;
    exact &= isnan(values[i]) || ((back == values[i] || fabs(back - values[i]) <= slack) &&
                                  steps <= highest && steps != item->no_data);
    stored[i] = isnan(values[i]) && !isnan(item->no_data) ? item->no_data : steps;
  }
  return pc_convert(to, pc_dense(stored, PC_F64), count) && exact;
}

static bool fits(const pc_las_item *item, pc_column values, size_t rows) {
  bool plain = !item->bits && item->scale == 1 && item->shift_by == 0 && isnan(item->no_data);
  for (size_t first = 0; !(plain && item->type == values.type) && first < rows; first += BLOCK) {
    double room[BLOCK];
    if (!encode(item, pc_column_from(values, first), pc_dense(room, item->type),
                rows - first < BLOCK ? rows - first : BLOCK))
      return false;
  }
  return true;
}

// An item whose name was taken got "extra_" before it, and so did its column.
static const pc_table_column *find_column(const writer *w, const pc_las_item *item) {
  for (size_t c = 0; c < w->table.count; c++)
    if (!w->placed[c] && pc_same_meaning(w->table.columns[c].name, item->name))
      return fits(item, w->table.columns[c].values, w->table.rows) ? &w->table.columns[c] : NULL;
  return NULL;
}

static void place(writer *w, size_t item, const pc_table_column *column) {
  w->columns[item] = column;
  if (column) w->placed[column - w->table.columns] = true;
}

static bool add_description(writer *w, const char *description) {
  if ((w->description_count + 1) * LAS_DESCRIPTION_SIZE > UINT16_MAX)
    return pc_fail(w->ctx, "LAS holds at most %d extra numbers a point", UINT16_MAX / LAS_DESCRIPTION_SIZE);
  memcpy(w->descriptions + w->description_count++ * LAS_DESCRIPTION_SIZE, description, LAS_DESCRIPTION_SIZE);
  return pc_las_described_items(w->ctx, description, &w->layout);
}

// The source's description stays if the cloud still has values that suit it.
static void reuse_description(writer *w, const char *description) {
  size_t first = w->layout.count, size = w->layout.size;
  bool suits = add_description(w, description);
  for (size_t i = first; suits && i < w->layout.count; i++) {
    w->columns[i] = find_column(w, &w->layout.items[i]);
    suits = w->columns[i];
  }
  for (size_t i = first; suits && i < w->layout.count; i++) place(w, i, w->columns[i]);
  if (suits || w->ctx->failed) return;
  w->layout.count = first;
  w->layout.size = size;
  w->description_count--;
}

static void describe_column(writer *w, const pc_table_column *column) {
  char description[LAS_DESCRIPTION_SIZE];
  pc_las_describe(description, column->name, column->type);
  if (!add_description(w, description)) return;
  const char *name = w->layout.items[w->layout.count - 1].name; // differs if the column's is taken
  if (strlen(column->name) > LAS_NAME_SIZE || strlen(name) > LAS_NAME_SIZE)
    pc_fail(w->ctx, "a name in LAS has at most %d bytes, unlike \"%s\"", LAS_NAME_SIZE, column->name);
  pc_las_describe(w->descriptions + (w->description_count - 1) * LAS_DESCRIPTION_SIZE, name, column->type);
  place(w, w->layout.count - 1, column);
}

static pc_table_column *column_named(writer *w, const char *name) {
  for (size_t c = 0; c < w->table.count; c++)
    if (strcmp(w->table.columns[c].name, name) == 0) return &w->table.columns[c];
  return NULL;
}

// Colours go back to 16 bits, in the source's own way.
static void widen_colours(writer *w) {
  static const char *const LOW_NAMES[] = {"colour_low_0", "colour_low_1", "colour_low_2"};
  pc_table_column *colours = column_named(w, "red");
  for (int k = 0; k < 3; k++) {
    const pc_table_column *low = column_named(w, LOW_NAMES[k]);
    if (low && low->type != PC_U8) low = NULL;
    int unit = low ? 256 : w->source.colour_unit ? w->source.colour_unit : FULL_COLOUR;
    uint16_t *wide = PC_ZEROED(w->ctx, uint16_t, w->table.rows);
    if (!wide) return;
    if (low) pc_convert(pc_dense(wide, PC_U16), low->values, w->table.rows);
    if (low) w->placed[low - w->table.columns] = true;
    const uint8_t *bytes = colours[k].values.data;
    for (long long i = 0; i < w->table.rows; i++) wide[i] += bytes[3 * i] * unit;
    colours[k].type = PC_U16;
    colours[k].values = pc_dense(wide, PC_U16);
  }
}

// LAS has no invalid points. They are withheld, and lie where a valid one does.
static void replace_invalid_points(writer *w) {
  const pc_cloud *cloud = w->cloud;
  int valid = 0;
  for (int i = 0; i < cloud->count; i++) valid += pc_is_valid(cloud->points[i]);
  double(*points)[3] = valid < cloud->count ? pc_scratch(w->ctx, cloud->count, sizeof *points) : NULL;
  if (!points) return;
  const double *stand_in = pc_first_valid(cloud);
  for (int i = 0; i < cloud->count; i++)
    memcpy(points[i], pc_is_valid(cloud->points[i]) ? cloud->points[i] : stand_in, sizeof *points);
  for (int k = 0; k < 3; k++) w->table.columns[k].values = pc_component(pc_dense(points, PC_F64), k, 3);
}

// The source's grid stays if every point lies on it. A new one is decimal, and as fine as floats.
static void choose_grid(writer *w) {
  bool on_grid = w->cloud->survey_header;
  for (int k = 0; k < 3; k++)
    on_grid = on_grid && fits(&w->layout.items[k], w->table.columns[k].values, w->table.rows);
  double low[3], high[3], size = 0;
  if (on_grid) return;
  if (!pc_bounds(w->cloud, low, high))
    for (int k = 0; k < 3; k++) low[k] = high[k] = 0;
  for (int k = 0; k < 3; k++) size = pc_max(size, high[k] - low[k]);
  double wanted = pc_min(COARSEST_SCALE, exp10(floor(log10(MAX_MOVE * size))));
  double scale = pc_max(wanted, exp10(ceil(log10((size / 2 + 1) / INT32_MAX))));
  for (int k = 0; k < 3; k++) {
    pc_las_item *axis = &w->layout.items[k];
    axis->scale = scale;
    axis->shift_by = round((low[k] + high[k]) / 2);
    set(w->header, LAS_SCALES + 8 * k, PC_F64, axis->scale);
    set(w->header, LAS_OFFSETS + 8 * k, PC_F64, axis->shift_by);
  }
}

static bool lay_out(writer *w) {
  int format = (uint8_t)w->header[LAS_FORMAT] & ~LAS_COMPRESSED;
  if (pc_is_colour(pc_find_field(w->cloud, "colour"))) {
    format = pc_las_with_colour(format);
    w->header[LAS_MINOR] = (char)pc_maxi(w->header[LAS_MINOR], 2); // the first version with colour
    widen_colours(w);
  }
  w->header[LAS_FORMAT] = (char)format;
  replace_invalid_points(w);
  w->descriptions = PC_SCRATCH(w->ctx, char, UINT16_MAX);
  if (!pc_las_standard_items(w->ctx, w->header, format, &w->layout)) return false;
  choose_grid(w);
  for (size_t i = 0; i < w->layout.count; i++)
    place(w, i, i < 3 ? &w->table.columns[i] : find_column(w, &w->layout.items[i]));
  for (pc_text old = w->parts[LAS_DESCRIPTIONS]; pc_length(old) && !w->ctx->failed;
       old.at += LAS_DESCRIPTION_SIZE)
    reuse_description(w, old.at);
  for (size_t c = 0; c < w->table.count && !w->ctx->failed; c++)
    if (!w->placed[c]) describe_column(w, &w->table.columns[c]);
  return !w->ctx->failed;
}

// ---- The points

// Without a column, a point is the only return of its pulse, and the rest is 0.
static void pack_bits(const writer *w, const pc_las_item *item, const pc_table_column *column, size_t first,
                      size_t count) {
  uint8_t values[BLOCK];
  memset(values, strstr(item->name, "return") != NULL, count);
  if (column) pc_convert(pc_dense(values, PC_U8), pc_column_from(column->values, first), count);
  for (size_t i = 0; strcmp(item->name, "withheld") == 0 && i < count; i++)
    values[i] |= !pc_is_valid(w->cloud->points[first + i]);
  uint8_t *bytes = (uint8_t *)w->points + first * w->layout.size + item->offset;
  for (size_t i = 0; i < count; i++) bytes[i * w->layout.size] |= values[i] << item->shift;
}

static bool pack_points(writer *w) {
  size_t rows = w->table.rows, size = w->layout.size;
  w->points = pc_zeroed(w->ctx, rows, size);
  for (size_t first = 0; first < rows && pc_proceed(w->ctx); first += BLOCK)
    for (size_t i = 0, count = rows - first < BLOCK ? rows - first : BLOCK; i < w->layout.count; i++) {
      const pc_las_item *item = &w->layout.items[i];
      const pc_table_column *column = w->columns[i];
      pc_column to = {w->points + first * size + item->offset, item->type, size, false};
      if (item->bits)
        pack_bits(w, item, column, first, count);
      else if (column)
        encode(item, pc_column_from(column->values, first), to, count);
    }
  return !w->ctx->failed;
}

// ---- The header and the records

static void set_bounds(writer *w) {
  for (int k = 0; k < 3; k++) {
    const pc_las_item *axis = &w->layout.items[k];
    double low = INFINITY, high = -INFINITY;
    for (long long i = 0; i < w->table.rows; i++) {
      int32_t steps;
      memcpy(&steps, w->points + i * w->layout.size + axis->offset, sizeof steps);
      low = pc_min(low, steps * axis->scale + axis->shift_by);
      high = pc_max(high, steps * axis->scale + axis->shift_by);
    }
    set(w->header, LAS_BOUNDS + 16 * k, PC_F64, w->table.rows ? high : 0);
    set(w->header, LAS_BOUNDS + 16 * k + 8, PC_F64, w->table.rows ? low : 0);
  }
}

// In version 1.4, the old counts are for the old formats only.
static void set_counts(writer *w) {
  const pc_las_item *item = w->layout.items;
  while (strcmp(item->name, "return_number") != 0) item++;
  double counts[1 + RETURNS] = {0};
  for (long long i = 0; i < w->table.rows; i++)
    counts[w->points[i * w->layout.size + item->offset] & ((1 << item->bits) - 1)]++;
  counts[0] = (double)w->table.rows;
  bool is_new = w->header[LAS_MINOR] >= 4, legacy = !is_new || w->header[LAS_FORMAT] < LAS_FIRST_NEW_FORMAT;
  for (int k = 0; k <= LEGACY_RETURNS; k++)
    set(w->header, LAS_LEGACY_COUNT + 4 * k, PC_U32, legacy ? counts[k] : 0);
  for (int k = 0; is_new && k <= RETURNS; k++) set(w->header, LAS_COUNT + 8 * k, PC_U64, counts[k]);
}

// Says where the extended records start, and which of them holds waveforms.
static void point_at_extended(char *header, pc_text records, size_t count, size_t start) {
  if (header[LAS_MINOR] < 3 || pc_las_number(header, LAS_HEADER_SIZE, PC_U16) < LAS_HEADER_1_3) return;
  set(header, LAS_WAVEFORMS, PC_U64, header[LAS_MINOR] == 3 && count ? (double)start : 0);
  if (header[LAS_MINOR] == 3) return;
  set(header, LAS_FIRST_EXTENDED, PC_U64, count ? (double)start : 0);
  set(header, LAS_EXTENDED_RECORDS, PC_U32, (double)count);
  for (const char *at = records.at; count > 0; count--) {
    if (pc_las_record_is(at, "LASF_Spec", LAS_WAVEFORMS_ID))
      set(header, LAS_WAVEFORMS, PC_U64, (double)(start + (at - records.at)));
    at += LAS_EXTENDED_HEADER + (size_t)pc_las_number(at, LAS_LENGTH, PC_U64);
  }
}

// All that comes before the points.
static pc_text make_head(writer *w) {
  char record[LAS_RECORD_HEADER] = {0};
  size_t described = w->description_count * LAS_DESCRIPTION_SIZE, size = 0;
  strcpy(record + LAS_USER, "LASF_Spec");
  set(record, LAS_ID, PC_U16, LAS_EXTRA_BYTES_ID);
  set(record, LAS_LENGTH, PC_U16, (double)described);
  const pc_text pieces[] = {w->parts[LAS_HEADER],
                            w->parts[LAS_BEFORE],
                            {record, record + (described ? sizeof record : 0)},
                            {w->descriptions, w->descriptions + described},
                            w->parts[LAS_PADDING]};
  for (size_t k = 0; k < sizeof pieces / sizeof *pieces; k++) size += pc_length(pieces[k]);
  set(w->header, LAS_POINT_DATA, PC_U32, (double)size);
  set(w->header, LAS_RECORDS, PC_U32, (double)(w->source.records_before + (described > 0)));
  set(w->header, LAS_POINT_SIZE, PC_U16, (double)w->layout.size);
  point_at_extended(w->header, w->parts[LAS_AFTER], 0, 0);
  char *head = PC_SCRATCH(w->ctx, char, size), *at = head;
  for (size_t k = 0; head && k < sizeof pieces / sizeof *pieces; k++)
    if (pc_length(pieces[k])) at = mempcpy(at, pieces[k].at, pc_length(pieces[k]));
  return (pc_text){head, at};
}

static bool emit(pc_context *ctx, FILE *out, const pc_cloud_output *output, bool compressed) {
  static const pc_naming naming = {{"NormalX", "NormalY", "NormalZ"}, "", false}; // as PDAL has them
  writer *w = PC_ZEROED(ctx, writer, 1);
  if (!w) return false;
  w->ctx = ctx;
  w->cloud = output->cloud;
  if (!pc_table_from_cloud(ctx, output, &naming, &w->table) || !start_header(w) || !lay_out(w) ||
      !pack_points(w))
    return false;
  set_bounds(w);
  set_counts(w);
  pc_text head = make_head(w), points = {w->points, w->points + w->table.rows * w->layout.size};
  if (ctx->failed || (compressed && !pc_laz_encode(ctx, &head, points))) return false;
  if (compressed) points.end = points.at;
  const pc_text pieces[] = {head, points, w->parts[LAS_AFTER]};
  point_at_extended((char *)head.at, w->parts[LAS_AFTER], w->source.records_after,
                    pc_length(head) + pc_length(points));
  for (size_t k = 0; k < sizeof pieces / sizeof *pieces; k++)
    if (pc_length(pieces[k])) fwrite(pieces[k].at, 1, pc_length(pieces[k]), out);
  return true;
}

bool pc_emit_las(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, false); }
bool pc_emit_laz(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, true); }
