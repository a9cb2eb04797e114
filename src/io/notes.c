// The grid and the sensor's pose as words, for a header that has only free text for them.
#include "io/table.h"

static bool take_numbers(pc_text *rest, double *values, int count) {
  pc_text ahead = *rest;
  double parsed[4];
  for (int k = 0; k < count; k++)
    if (!pc_parse_number(pc_take_word(&ahead), &parsed[k])) return false;
  memcpy(values, parsed, count * sizeof *values);
  *rest = ahead;
  return true;
}

bool pc_read_pose(pc_text *rest, pc_table *table) {
  if (!take_numbers(rest, table->viewpoint, 3)) return false;
  take_numbers(rest, table->orientation, 4);
  return true;
}

// Free text may follow these words too, so what does not parse is passed over.
void pc_read_notes(pc_text line, pc_table *table) {
  for (bool known = true; known;) {
    pc_text key = pc_take_word(&line);
    known = (pc_equals(key, "num_cols") && pc_parse_count(pc_take_word(&line), &table->width)) ||
            (pc_equals(key, "num_rows") && pc_parse_count(pc_take_word(&line), &table->height));
    if (pc_equals(key, "viewpoint") && pc_read_pose(&line, table)) known = table->has_viewpoint = true;
  }
}

void pc_emit_pose(FILE *out, const pc_table *table) {
  for (int k = 0; k < 3; k++) fprintf(out, " %.17g", table->viewpoint[k]);
  for (int k = 0; k < 4 && pc_is_turned(table->orientation); k++)
    fprintf(out, " %.17g", table->orientation[k]);
}

void pc_emit_notes(FILE *out, const pc_table *table, const char *before, const char *after) {
  if (table->width)
    fprintf(out, "%snum_cols %lld%s%snum_rows %lld%s", before, table->width, after, before, table->height,
            after);
  if (!table->has_viewpoint) return;
  fprintf(out, "%sviewpoint", before);
  pc_emit_pose(out, table);
  fputs(after, out);
}
