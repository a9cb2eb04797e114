// From a cloud to a table: names the columns, and picks the coordinates' type.
#include "io/table.h"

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

static bool floats_suffice(const pc_cloud *cloud) {
  const double *values = cloud->points[0];
  bool exact = true;
  for (size_t i = 0; i < 3 * (size_t)cloud->count; i++)
    exact &= ((float)values[i] == values[i] && fabs(values[i]) < PC_FLOAT_REACH) || !isfinite(values[i]);
  return exact;
}

static bool add_field(pc_context *ctx, pc_table *table, const pc_field *field, const pc_naming *naming) {
  char name[PC_COLUMN_NAME_SIZE];
  pc_escape_name(name, field->name, naming->reserved);
  pc_table_column *columns = pc_add_columns(ctx, table, pc_text_of(name), field->type, field->width);
  const char *const *spelling = strcmp(name, "normal") == 0   ? naming->normal
                                : strcmp(name, "colour") == 0 ? naming->colour
                                                              : NULL;
  for (int k = 0; columns && k < field->width; k++) {
    columns[k].values = pc_field_column(field, k), columns[k].field = field;
    if (spelling && field->width == 3) snprintf(columns[k].name, sizeof columns[k].name, "%s", spelling[k]);
  }
  return columns;
}

bool pc_table_from_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_naming *naming, pc_table *table) {
  *table = (pc_table){.rows = cloud->count,
                      .width = cloud->width,
                      .height = cloud->height,
                      .has_viewpoint = cloud->has_viewpoint};
  memcpy(table->viewpoint, cloud->viewpoint, sizeof table->viewpoint);
  pc_type type = floats_suffice(cloud) ? PC_F32 : PC_F64;
  for (int k = 0; k < 3; k++) {
    pc_table_column *column = pc_add_columns(ctx, table, (pc_text){&"xyz"[k], &"xyz"[k + 1]}, type, 1);
    if (!column) return false;
    column->values = pc_coordinate(cloud, k);
  }
  for (int f = 0; f < cloud->field_count; f++)
    if (!add_field(ctx, table, &cloud->fields[f], naming)) return false;
  for (size_t c = 0; c < table->count; c++)
    for (size_t other = 0; other < c; other++)
      if (strcmp(table->columns[c].name, table->columns[other].name) == 0)
        return pc_fail(ctx, "two fields would both be written as \"%s\"", table->columns[c].name);
  return true;
}
