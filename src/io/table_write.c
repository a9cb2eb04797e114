// From a cloud to a table: names the columns, and picks their types.
#include "io/table.h"

static const double MAX_MOVE = 1e-6; // of a point by rounding, as a share of the cloud's size

// A leading sign would make a spreadsheet run the name as a formula, and "_" alone is padding.
void pc_escape_name(char *out, const char *name, const char *reserved) {
  for (const char *c = name; *c; c++) {
    bool leading = c == name && (strchr("=+-@#/. 0123456789", *c) || strcmp(name, "_") == 0),
         trailing = !c[1] && *c == ' ';
    if ((unsigned char)*c < ' ' || *c == '%' || strchr(reserved, *c) || leading || trailing)
      out += sprintf(out, "%%%02X", (unsigned char)*c);
    else
      *out++ = *c;
  }
  *out = 0;
}

// Points at the origin add nothing to the size, since they often stand for lost returns. A cloud
// with no size has its distance from there instead, as long as floats hold millimetres.
static bool floats_suffice(const pc_cloud *cloud, double share) {
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY}, moved = 0;
  for (int i = 0; i < cloud->count; i++) {
    const double *point = cloud->points[i];
    double move = 0;
    for (int k = 0; k < 3; k++) move += isfinite(point[k]) ? pc_square(point[k] - (float)point[k]) : 0;
    moved = pc_max(moved, move);
    for (int k = 0; k < 3 && pc_is_valid(point) && (point[0] != 0 || point[1] != 0 || point[2] != 0); k++) {
      low[k] = pc_min(low[k], point[k]);
      high[k] = pc_max(high[k], point[k]);
    }
  }
  double size = 0;
  for (int k = 0; k < 3 && low[0] <= high[0]; k++) size += pc_square(high[k] - low[k]);
  if (size == 0 && pc_dot(low, low) < pc_square(PC_FLOAT_REACH)) size = pc_dot(low, low);
  return moved <= pc_square(share) * size;
}

// Whether a float keeps every value: fractions to its seven digits, and whole numbers exactly.
static bool fits_floats(pc_column values, long long rows) {
  for (long long row = 0; values.type >= PC_I32 && values.type != PC_F32 && row < rows; row++) {
    double value = pc_load(values, row);
    if (isfinite(value) && fabs(value) > 0x1p24) return false;
  }
  return true;
}

// PCL fills a point's member only from a field of the very same type, and otherwise leaves zeros.
static void use_pcl_type(pc_context *ctx, pc_table_column *column, long long rows, bool doubles) {
  const char *name = column->field->name;
  bool is_normal = strcmp(name, "normal") == 0 && column->field->width == 3;
  if (column->field->width != 1 && !is_normal) return;
  if (is_normal || strcmp(name, "intensity") == 0 || strcmp(name, "curvature") == 0) {
    if (!(doubles && column->type == PC_F64) && fits_floats(column->values, rows)) column->type = PC_F32;
  } else if (strcmp(name, "label") == 0 && column->type != PC_U32) {
    pc_column labels = pc_dense(PC_SCRATCH(ctx, uint32_t, rows), PC_U32);
    if (labels.data && pc_convert(labels, column->values, rows)) column->type = PC_U32;
  }
}

static bool add_field(pc_context *ctx, pc_table *table, const pc_field *field, const pc_naming *naming) {
  char name[PC_COLUMN_NAME_SIZE];
  pc_escape_name(name, field->name, naming->reserved);
  pc_table_column *columns = pc_add_columns(ctx, table, pc_text_of(name), field->type, field->width);
  static const char *const COLOUR[] = {"red", "green", "blue"};
  const char *const *spelling = strcmp(name, "normal") == 0 ? naming->normal
                                : pc_is_colour(field)       ? COLOUR
                                                            : NULL;
  for (int k = 0; columns && k < field->width; k++) {
    columns[k].values = pc_field_column(field, k);
    columns[k].field = field;
    if (spelling && field->width == 3) snprintf(columns[k].name, sizeof columns[k].name, "%s", spelling[k]);
  }
  return columns;
}

static bool check_names(pc_context *ctx, const pc_table *table) {
  for (size_t c = 0; c < table->count; c++)
    for (size_t other = 0; other < c; other++)
      if (strcmp(table->columns[c].name, table->columns[other].name) == 0)
        return pc_fail(ctx, "two fields would both be written as \"%s\"", table->columns[c].name);
  return !ctx->failed;
}

bool pc_table_from_cloud(pc_context *ctx, const pc_cloud_output *output, const pc_naming *naming,
                         pc_table *table) {
  const pc_cloud *cloud = output->cloud;
  *table = (pc_table){.rows = cloud->count, .width = cloud->width, .height = cloud->height};
  table->has_viewpoint = cloud->has_viewpoint;
  memcpy(table->viewpoint, cloud->viewpoint, sizeof table->viewpoint);
  if (cloud->has_viewpoint) memcpy(table->orientation, cloud->orientation, sizeof table->orientation);
  bool floats = output->precision == PC_SUFFICIENT ? floats_suffice(cloud, naming->for_pcl ? MAX_MOVE : 0)
                                                   : output->precision == PC_FLOATS;
  if (!pc_add_named_columns(ctx, table, "x y z", floats ? PC_F32 : PC_F64)) return false;
  for (int k = 0; k < 3; k++) table->columns[k].values = pc_coordinate(cloud, k);
  for (int f = 0; f < cloud->field_count; f++)
    if (!add_field(ctx, table, &cloud->fields[f], naming)) return false;
  for (size_t c = 3; naming->for_pcl && c < table->count; c++)
    use_pcl_type(ctx, &table->columns[c], table->rows, !floats);
  return check_names(ctx, table);
}
