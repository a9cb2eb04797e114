// CSV, TSV and XYZ. Text declares no types, so every number is written to read back as a double.
#include "io/clouds.h"

// XYZ has no header. Where fields need one, it is a comment, which other readers pass over.
static bool emit(pc_context *ctx, FILE *out, const pc_cloud_output *output, char separator) {
  const pc_naming naming = {
      {"nx", "ny", "nz"}, {"red", "green", "blue"}, separator == ' ' ? " ,;|\"" : ",;|\""};
  pc_table table;
  if (!pc_table_from_cloud(ctx, output->cloud, &naming, &table)) return false;
  bool headed = separator != ' ' || table.count > 3 || table.rows == 0;
  if (headed && separator == ' ') fputs("# ", out);
  for (size_t c = 0; c < table.count; c++) {
    if (headed) fprintf(out, "%s%c", table.columns[c].name, c + 1 < table.count ? separator : '\n');
    if (table.columns[c].type == PC_F32) table.columns[c].type = PC_F64;
  }
  return pc_emit_text_rows(ctx, out, &table, separator);
}

bool pc_emit_csv(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, ','); }
bool pc_emit_tsv(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, '\t'); }
bool pc_emit_xyz(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, ' '); }
