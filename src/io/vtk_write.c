#include "io/vtk.h"

typedef struct {
  pc_context *ctx;
  FILE *out;
  const pc_cloud *cloud;
  bool ascii;
} writer;

static void emit_rows(const writer *w, pc_table_column *first, int width, long long rows) {
  pc_table part = {.rows = rows, .columns = first, .count = width};
  if (w->ascii)
    pc_emit_text_rows(w->ctx, w->out, &part, ' ');
  else if (pc_emit_binary_rows(w->ctx, w->out, &part, true))
    fputc('\n', w->out);
}

static void emit_named(const writer *w, const char *prefix, const char *name, pc_table_column *first,
                       int width) {
  fprintf(w->out, "FIELD FieldData 1\n%s%s %d %d %s\n", prefix, name, width, w->cloud->count,
          PC_VTK_TYPES[first->type]);
  emit_rows(w, first, width, w->cloud->count);
}

// Replaces the values that text cannot hold. Returns the columns that mark them, if there are any.
static pc_table_column *replace_nonfinite(const writer *w, pc_table_column *columns, int width,
                                          const double *stand_in) {
  if (!w->ascii || !pc_is_float(columns->type)) return NULL;
  int count = w->cloud->count;
  pc_table_column *marks = PC_ZEROED(w->ctx, pc_table_column, width);
  bool any = false;
  for (int k = 0; k < width; k++) {
    double *values = PC_SCRATCH(w->ctx, double, count);
    uint8_t *kinds = PC_ZEROED(w->ctx, uint8_t, count);
    if (w->ctx->failed) return NULL;
    pc_convert(pc_dense(values, PC_F64), columns[k].values, count);
    for (int i = 0; i < count; i++) {
      if (isfinite(values[i])) continue;
      kinds[i] = isnan(values[i]) ? PC_VTK_NAN : values[i] > 0 ? PC_VTK_ABOVE : PC_VTK_BELOW;
      values[i] = stand_in ? stand_in[k] : 0;
      any = true;
    }
    columns[k].values = pc_dense(values, PC_F64);
    marks[k] = (pc_table_column){.type = PC_U8, .values = pc_dense(kinds, PC_U8)};
  }
  return any ? marks : NULL;
}

// Viewers draw only the points that belong to a cell.
static void emit_vertices(const writer *w) {
  static const int32_t one = 1;
  int *indices = PC_SCRATCH(w->ctx, int, w->cloud->count), count = 0;
  for (int i = 0; indices && i < w->cloud->count; i++)
    if (pc_is_valid(w->cloud->points[i])) indices[count++] = i;
  pc_table_column cells[2] = {{.type = PC_I32, .values = {(void *)&one, PC_I32, 0, false}},
                              {.type = PC_I32, .values = pc_dense(indices, PC_I32)}};
  fprintf(w->out, "VERTICES %d %d\n", count, 2 * count);
  emit_rows(w, cells, 2, count);
}

// Rounded up, so that readers who truncate get the byte back too.
static void to_unit_colours(const writer *w, pc_table_column *columns) {
  for (int k = 0; k < 3; k++) {
    float *shades = PC_SCRATCH(w->ctx, float, w->cloud->count);
    for (int i = 0; shades && i < w->cloud->count; i++)
      shades[i] = (float)(ceil(pc_load(columns[k].values, i) * 1e4 / 255) / 1e4);
    columns[k].type = PC_F32;
    columns[k].values = pc_dense(shades, PC_F32);
  }
}

static void emit_field(const writer *w, pc_table_column *first) {
  const pc_field *field = first->field;
  char name[PC_COLUMN_NAME_SIZE];
  pc_escape_name(name, field->name, " \"");
  pc_table_column *marks = replace_nonfinite(w, first, field->width, NULL);
  if (strcmp(name, "normal") == 0 && field->width == 3) {
    fprintf(w->out, "NORMALS normal %s\n", PC_VTK_TYPES[first->type]);
    emit_rows(w, first, 3, w->cloud->count);
  } else if (pc_is_colour(field)) {
    fputs("COLOR_SCALARS colour 3\n", w->out);
    if (w->ascii) to_unit_colours(w, first);
    emit_rows(w, first, 3, w->cloud->count);
  } else {
    emit_named(w, "", name, first, field->width);
  }
  if (marks) emit_named(w, PC_VTK_NONFINITE, name, marks, field->width);
}

bool pc_emit_vtk(pc_context *ctx, FILE *out, const void *subject) {
  static const pc_naming naming = {{"nx", "ny", "nz"}, " ", true};
  const pc_cloud_output *output = subject;
  const writer w = {ctx, out, output->cloud, output->encoding == PC_ASCII};
  pc_table table;
  if (!pc_table_from_cloud(ctx, output, &naming, &table)) return false;
  fputs("# vtk DataFile Version 4.2\n" PC_VTK_TITLE, out);
  pc_emit_notes(out, &table, " ", "");
  fprintf(out, "\n%s\nDATASET POLYDATA\nPOINTS %lld %s\n", w.ascii ? "ASCII" : "BINARY", table.rows,
          PC_VTK_TYPES[table.columns[0].type]);
  pc_table_column *marks = replace_nonfinite(&w, table.columns, 3, pc_first_valid(w.cloud));
  emit_rows(&w, table.columns, 3, table.rows);
  emit_vertices(&w);
  if (table.count > 3 || marks) fprintf(out, "POINT_DATA %lld\n", table.rows);
  if (marks) emit_named(&w, PC_VTK_NONFINITE, "points", marks, 3);
  for (size_t c = 3; c < table.count; c += table.columns[c].field->width) emit_field(&w, &table.columns[c]);
  return !ctx->failed;
}
