// From a table to a cloud: finds the coordinates, and gathers columns into fields.
#include "io/table.h"

#include "base/colour.h"
#include "base/parallel.h"

#include <ctype.h>
#include <stdlib.h>

enum { CHUNK_ROWS = 1 << 14 };

typedef const char *const triple[3];

static triple AXES[] = {{"x", "y", "z"},
                        {"easting", "northing", "elevation"},
                        {"east", "north", "height"},
                        {"Points:0", "Points:1", "Points:2"},
                        {"Points_0", "Points_1", "Points_2"},
                        {"Point:0", "Point:1", "Point:2"},
                        {"Point_0", "Point_1", "Point_2"},
                        {"xyz_0", "xyz_1", "xyz_2"},
                        {"position_0", "position_1", "position_2"},
                        {0}};
static triple NORMALS[] = {{"nx", "ny", "nz"},
                           {"normal_x", "normal_y", "normal_z"},
                           {"NormalX", "NormalY", "NormalZ"},
                           {"Normals_0", "Normals_1", "Normals_2"},
                           {"Normals:0", "Normals:1", "Normals:2"},
                           {"normal_0", "normal_1", "normal_2"},
                           {0}};
static triple COLOURS[] = {{"red", "green", "blue"},
                           {"r", "g", "b"},
                           {"diffuse_red", "diffuse_green", "diffuse_blue"},
                           {"rgb_0", "rgb_1", "rgb_2"},
                           {"rgb:0", "rgb:1", "rgb:2"},
                           {"Rf", "Gf", "Bf"},
                           {"colour_0", "colour_1", "colour_2"},
                           {"color_0", "color_1", "color_2"},
                           {"colors_0", "colors_1", "colors_2"},
                           {0}};

// Other spellings of the fields that planecut knows.
static const char *const SPELLINGS[][2] = {{"intensity", "intensity"},
                                           {"scalar_intensity", "intensity"},
                                           {"label", "label"},
                                           {"scalar_label", "label"}};

typedef struct {
  const pc_table *table;
  pc_cloud *cloud;
  bool *used; // by column
} assembler;

static int place_in(triple *spellings, const char *name) {
  for (; (*spellings)[0]; spellings++)
    for (int k = 0; k < 3; k++)
      if (pc_equals(pc_text_of(name), (*spellings)[k])) return k;
  return -1;
}

int pc_axis_named(const char *name) { return place_in(AXES, name); }

static const pc_table_column *find_column(const assembler *a, const char *name) {
  for (size_t c = 0; c < a->table->count; c++)
    if (!a->used[c] && !a->table->columns[c].words && pc_equals(pc_text_of(a->table->columns[c].name), name))
      return &a->table->columns[c];
  return NULL;
}

// The first spelling that is there in full; failing that, and if `mixed`, any for each part.
static bool find_triple(const assembler *a, triple *spellings, bool mixed, const pc_table_column *found[3]) {
  const pc_table_column *any[3] = {0};
  for (; (*spellings)[0]; spellings++) {
    for (int k = 0; k < 3; k++) {
      found[k] = find_column(a, (*spellings)[k]);
      if (!any[k]) any[k] = found[k];
    }
    if (found[0] && found[1] && found[2]) return true;
  }
  memcpy(found, any, sizeof any);
  return mixed && any[0] && any[1] && any[2];
}

static void claim_triple(assembler *a, const pc_table_column *const parts[3]) {
  for (int k = 0; k < 3; k++) a->used[parts[k] - a->table->columns] = true;
}

static void unescape(char *out, const char *name, size_t length) {
  for (const char *end = name + length; name < end; out++) {
    bool escaped = *name == '%' && end - name > 2 && isxdigit((unsigned char)name[1]) &&
                   isxdigit((unsigned char)name[2]);
    long code = escaped ? strtol((char[]){name[1], name[2], 0}, NULL, 16) : 0;
    *out = (char)(code ? code : *name);
    name += code ? 3 : 1;
  }
  *out = 0;
}

static const char *known_spelling(const char *name) {
  for (size_t k = 0; k < sizeof SPELLINGS / sizeof *SPELLINGS; k++)
    if (pc_equals(pc_text_of(name), SPELLINGS[k][0])) return SPELLINGS[k][1];
  return name;
}

bool pc_same_meaning(const char *a, const char *b) {
  char plain[2][PC_COLUMN_NAME_SIZE];
  unescape(plain[0], a, strlen(a));
  unescape(plain[1], b, strlen(b));
  int part = place_in(NORMALS, a);
  return (part >= 0 && part == place_in(NORMALS, b)) ||
         strcmp(known_spelling(plain[0]), known_spelling(plain[1])) == 0;
}

// Text that does not fit its declared type is kept as it is written.
static bool add_field(pc_context *ctx, assembler *a, const char *name, const pc_table_column *const *parts,
                      int width) {
  if (strlen(name) >= PC_NAME_SIZE) return pc_fail(ctx, "the name \"%.40s...\" is too long", name);
  if (pc_find_field(a->cloud, name) || pc_equals(pc_text_of(name), "x") || pc_equals(pc_text_of(name), "y") ||
      pc_equals(pc_text_of(name), "z"))
    return pc_fail(ctx, "has two columns for \"%s\"", name);
  pc_type type = parts[0]->type;
  for (int k = 1; k < width; k++) type = parts[k]->type == parts[0]->type ? type : PC_F64;
  for (bool fits = false; !fits; type = PC_F64) {
    pc_field *field = pc_add_field(ctx, a->cloud, name, type, width);
    if (!field) return false;
    field->words = parts[0]->words;
    fits = true;
    for (int k = 0; k < width; k++)
      fits &= pc_convert(pc_field_column(field, k), parts[k]->values, a->cloud->count);
  }
  return true;
}

// What 16-bit colours hold besides their high bytes, unless that follows from the unit.
static void add_low_bytes(pc_context *ctx, assembler *a, const pc_column parts[3]) {
  size_t length = 3 * (size_t)a->cloud->count;
  uint16_t *wide = PC_SCRATCH(ctx, uint16_t, length), any = 0;
  if (!wide) return;
  for (int k = 0; k < 3; k++)
    pc_convert(pc_component(pc_dense(wide, PC_U16), k, 3), parts[k], a->cloud->count);
  for (size_t i = 0; i < length; i++) any |= wide[i] & UINT8_MAX;
  const pc_field *low = any ? pc_add_field(ctx, a->cloud, "colour_low", PC_U8, 3) : NULL;
  if (low) pc_convert(pc_dense(low->data, PC_U8), (pc_column){wide, PC_U8, sizeof *wide, false}, length);
}

// Columns whose values can be no colours keep their own names.
static bool add_colour(pc_context *ctx, assembler *a) {
  const pc_table_column *found[3];
  if (!find_triple(a, COLOURS, false, found)) return false;
  const pc_column parts[3] = {found[0]->values, found[1]->values, found[2]->values};
  bool fractional = pc_is_float(found[0]->type) || pc_is_float(found[1]->type) || pc_is_float(found[2]->type);
  double unit = pc_colour_unit(parts, a->cloud->count, fractional);
  if (unit == 0) return false;
  claim_triple(a, found);
  pc_add_colours(ctx, a->cloud, parts, unit);
  if (unit == 256) add_low_bytes(ctx, a, parts);
  return true;
}

// PCL packs alpha, red, green and blue into the 32 bits of an integer or a float.
static void add_packed_colour(pc_context *ctx, assembler *a) {
  const pc_table_column *with_alpha = find_column(a, "rgba"),
                        *packed = with_alpha ? with_alpha : find_column(a, "rgb");
  if (!packed || pc_type_size(packed->type) != 4) return;
  uint8_t *bytes = pc_scratch(ctx, a->cloud->count, 4);
  if (!bytes || !pc_convert(pc_dense(bytes, packed->type), packed->values, a->cloud->count)) return;
  a->used[packed - a->table->columns] = true;
  pc_table_column parts[4];
  for (int k = 0; k < 4; k++)
    parts[k] = (pc_table_column){.type = PC_U8, .values = {bytes + k, PC_U8, 4, false}};
  add_field(ctx, a, "colour", (const pc_table_column *[]){&parts[2], &parts[1], &parts[0]}, 3);
  if (with_alpha && !find_column(a, "alpha"))
    add_field(ctx, a, "alpha", (const pc_table_column *[]){&parts[3]}, 1);
}

// How many columns from `first` on are called stem_0, stem_1 and so on.
static int group_width(const assembler *a, size_t first, size_t stem) {
  const pc_table_column *columns = a->table->columns;
  int width = 0;
  for (char expected[PC_COLUMN_NAME_SIZE];
       first + width < a->table->count && !a->used[first + width] && !columns[first + width].words; width++) {
    snprintf(expected, sizeof expected, "%.*s_%d", (int)stem, columns[first].name, width);
    if (strcmp(expected, columns[first + width].name) != 0) break;
  }
  return width;
}

static void add_other_fields(pc_context *ctx, assembler *a) {
  const pc_table_column **parts = pc_scratch(ctx, a->table->count, sizeof(void *));
  for (size_t c = 0, width; c < a->table->count && !ctx->failed; c += width) {
    const char *spelt = a->table->columns[c].name;
    size_t length = strlen(spelt);
    width = pc_maxi(length > 2 ? group_width(a, c, length - 2) : 1, 1);
    if (a->used[c] || length == 0 || strcmp(spelt, "_") == 0) continue;
    char name[PC_COLUMN_NAME_SIZE];
    unescape(name, spelt, width > 1 ? length - 2 : length);
    const char *known = pc_find_field(a->cloud, known_spelling(name)) ? name : known_spelling(name);
    for (size_t k = 0; k < width; k++) parts[k] = &a->table->columns[c + k];
    add_field(ctx, a, known, parts, (int)width);
  }
}

typedef struct {
  pc_cloud *cloud;
  const pc_table_column *const *axes;
} point_job;

static void copy_points(void *data, pc_span rows) {
  const point_job *job = data;
  for (int k = 0; k < 3; k++)
    pc_convert(pc_column_from(pc_coordinate(job->cloud, k), rows.begin),
               pc_column_from(job->axes[k]->values, rows.begin), rows.end - rows.begin);
}

// Floats in text stand for the same points as floats in binary do.
static void round_to_floats(pc_cloud *cloud) {
  double *values = cloud->points[0];
  for (size_t i = 0; i < 3 * (size_t)cloud->count; i++)
    if (fabs(values[i]) >= PC_FLOAT_REACH && isfinite(values[i])) return;
  for (size_t i = 0; i < 3 * (size_t)cloud->count; i++) values[i] = (float)values[i];
}

static void fail_without_axes(pc_context *ctx, const pc_table *table) {
  char names[200] = "";
  for (size_t c = 0, length = 0; c < table->count && length < sizeof names; c++)
    length += snprintf(names + length, sizeof names - length, " %s", table->columns[c].name);
  pc_fail(ctx, "has no x, y and z among its columns:%s", names);
}

static void copy_grid_and_pose(pc_cloud *cloud, const pc_table *table) {
  if (table->width > 1 && table->height > 1 &&
      (double)table->width * (double)table->height == (double)table->rows) {
    cloud->width = (int)table->width;
    cloud->height = (int)table->height;
  }
  cloud->survey_header = table->survey_header;
  cloud->has_viewpoint = table->has_viewpoint && pc_is_valid(table->viewpoint);
  if (!cloud->has_viewpoint) return;
  memcpy(cloud->viewpoint, table->viewpoint, sizeof cloud->viewpoint);
  if (isfinite(table->orientation[0]) && pc_is_valid(table->orientation + 1))
    memcpy(cloud->orientation, table->orientation, sizeof cloud->orientation);
}

pc_cloud *pc_cloud_from_table(pc_context *ctx, const pc_table *table) {
  assembler a = {table, NULL, PC_ZEROED(ctx, bool, table->count)};
  const pc_table_column *axes[3], *normals[3];
  if (ctx->failed || !find_triple(&a, AXES, true, axes)) {
    fail_without_axes(ctx, table);
    return NULL;
  }
  claim_triple(&a, axes);
  pc_cloud *cloud = a.cloud = pc_cloud_new(ctx, table->rows, (int)table->count);
  if (!cloud || !pc_parallel(ctx, copy_points, &(point_job){cloud, axes}, cloud->count, CHUNK_ROWS))
    return NULL;
  if (axes[0]->type == PC_F32 && axes[1]->type == PC_F32 && axes[2]->type == PC_F32 &&
      axes[0]->values.type != PC_F32)
    round_to_floats(cloud);
  copy_grid_and_pose(cloud, table);
  if (find_triple(&a, NORMALS, false, normals)) {
    claim_triple(&a, normals);
    add_field(ctx, &a, "normal", normals, 3);
  }
  if (!add_colour(ctx, &a)) add_packed_colour(ctx, &a);
  add_other_fields(ctx, &a);
  return ctx->failed ? NULL : cloud;
}
