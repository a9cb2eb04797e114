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

// Each language spells its errors in capitals of its own. A column too narrow for its number is
// a run of #, which differs from a banner by the cell that follows.
bool pc_starts_with_error(pc_text text) {
  static const char *const UNAVAILABLE[] = {"#N/A", "#NV", "#N/D", "#N/B"};
  if (!pc_has_magic(text, "#")) return false;
  pc_text word = {text.at, text.at + 1};
  while (word.end < text.end && !strchr(PC_SEPARATORS, *word.end)) word.end++;
  for (size_t k = 0; k < sizeof UNAVAILABLE / sizeof *UNAVAILABLE; k++)
    if (pc_equals(word, UNAVAILABLE[k])) return true;
  bool capitals = true, hashes = pc_length(word) > 2;
  for (const char *c = word.at; c < word.end; c++) {
    capitals &= *c < 'a' || *c > 'z';
    hashes &= *c == '#';
  }
  if (!hashes) return capitals && pc_length(word) > 4 && strchr("!?", word.end[-1]);
  pc_text rest = {word.end, text.end};
  return pc_length(pc_trim(rest)) && (*rest.at != ' ' || pc_cell_number(pc_take_word(&rest), &(double){0}));
}

bool pc_is_comment(pc_text line) {
  line = pc_trim(line);
  if (pc_has_magic(line, "#")) return !pc_starts_with_error(line);
  return pc_has_magic(line, "%") || pc_has_magic(line, "//");
}
