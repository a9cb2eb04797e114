// CSV, TSV and XYZ. Text declares no types, so every number is written to read back as a double.
#include "io/clouds.h"

// In quotes, and after an apostrophe if a spreadsheet would run it as a formula.
static const char *quote(pc_context *ctx, const char *word) {
  char *quoted = PC_SCRATCH(ctx, char, 2 * strlen(word) + 4), *at = quoted;
  if (!quoted) return NULL;
  at = stpcpy(at, pc_is_formula(word) ? "\"'" : "\"");
  for (; *word; word++) {
    if (*word == '"') *at++ = '"';
    *at++ = *word;
  }
  stpcpy(at, "\"");
  return quoted;
}

static void spell_out(pc_context *ctx, pc_table_column *column) {
  uint32_t top;
  const char **words = pc_list_words(ctx, column->field->words, &top);
  for (uint32_t number = 0; words && number <= top; number++) words[number] = quote(ctx, words[number]);
  column->spellings = words;
}

// XYZ has no header. Where fields need one, it is a comment, which other readers pass over.
static bool emit(pc_context *ctx, FILE *out, const pc_cloud_output *output, char separator) {
  const pc_naming naming = {{"nx", "ny", "nz"}, separator == ' ' ? " ,;|\"" : ",;|\"", false};
  pc_table table;
  if (!pc_table_from_cloud(ctx, output, &naming, &table)) return false;
  bool headed = separator != ' ' || table.count > 3 || table.rows == 0;
  if (headed && separator == ' ') fputs("# ", out);
  for (size_t c = 0; c < table.count; c++) {
    pc_table_column *column = &table.columns[c];
    if (headed) fprintf(out, "%s%c", column->name, c + 1 < table.count ? separator : '\n');
    if (column->type == PC_F32) column->type = PC_F64;
    if (column->field && column->field->words) spell_out(ctx, column);
  }
  return pc_emit_text_rows(ctx, out, &table, separator);
}

bool pc_emit_csv(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, ','); }
bool pc_emit_tsv(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, '\t'); }
bool pc_emit_xyz(pc_context *ctx, FILE *out, const void *subject) { return emit(ctx, out, subject, ' '); }
