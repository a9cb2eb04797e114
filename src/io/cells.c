#include "io/cells.h"

static bool ends_cell(char c, char separator) { return separator == ' ' ? pc_is_space(c) : c == separator; }

bool pc_next_cell(pc_cells *cells, pc_text *cell) {
  if (cells->done) return false;
  const char *at = cells->rest.at, *end = cells->rest.end;
  while (at < end && pc_is_space(*at) && (*at != cells->separator || *at == ' ')) at++;
  const char *start = at;
  bool quoted = at < end && *at == '"';
  for (bool inside = false; at < end && (inside || !ends_cell(*at, cells->separator)); at++)
    inside ^= quoted && *at == '"';
  *cell = pc_trim((pc_text){start, at});
  if (quoted && pc_length(*cell) > 1 && cell->end[-1] == '"')
    *cell = pc_trim((pc_text){cell->at + 1, cell->end - 1});
  cells->done = at == end;
  cells->rest.at = at + !cells->done;
  return true;
}

char pc_cell_number(pc_text cell, double *value) {
  const char *mark = cell.at;
  while (mark < cell.end && *mark != '.' && *mark != ',') mark++;
  char point = (char)(mark < cell.end ? *mark : '0');
  return (char)(pc_scan_number(cell, point == ',' ? ',' : '.', value) == cell.end ? point : 0);
}

bool pc_cell_is_missing(pc_text cell) {
  return !pc_length(cell) || pc_equals(cell, "NA") || pc_equals(cell, "N/A") || pc_equals(cell, "#N/A") ||
         pc_equals(cell, "null");
}

bool pc_starts_with_error(pc_text text) {
  static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                       "#NUM!", "#NAME?",  "#NULL!",  "####"};
  for (size_t k = 0; pc_has_magic(text, "#") && k < sizeof errors / sizeof *errors; k++)
    if (pc_has_magic(text, errors[k])) return true;
  return false;
}
