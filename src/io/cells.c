#include "io/cells.h"

#include "io/clouds.h"

enum { NANO_DIGITS = 9 };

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

// A number's digits as one integer, and how many of them are decimals. False past 64 bits.
static bool scan_fixed(pc_text cell, uint64_t *digits, int *decimals) {
  bool fraction = false, fits = true;
  cell.at += pc_has_magic(cell, "-") || pc_has_magic(cell, "+");
  *digits = *decimals = 0;
  for (const char *c = cell.at; c < cell.end && fits; c++) {
    if ((*c == '.' || *c == ',') && !fraction) {
      fraction = true;
      continue;
    }
    fits = *c >= '0' && *c <= '9' && !__builtin_mul_overflow(*digits, 10, digits) &&
           !__builtin_add_overflow(*digits, *c - '0', digits);
    *decimals += fraction;
  }
  return fits && pc_length(cell);
}

bool pc_cell_is_integer(pc_text cell) {
  int decimals;
  return scan_fixed(cell, &(uint64_t){0}, &decimals) && !decimals;
}

bool pc_cell_is_too_exact(pc_text cell, double value) {
  uint64_t digits;
  int decimals;
  if (!scan_fixed(cell, &digits, &decimals) || !(digits >> 53) || decimals > NANO_DIGITS) return false;
  if (!decimals) return true;
  double whole = floor(fabs(value)), power = exp10(decimals);
  return digits != (uint64_t)whole * (uint64_t)rint(power) + (uint64_t)rint((fabs(value) - whole) * power);
}

bool pc_read_exact_cells(pc_context *ctx, const pc_text *cells, long long count, bool seconds,
                         pc_table_column *column) {
  uint64_t *values = PC_SCRATCH(ctx, uint64_t, count);
  bool any_negative = false, any_past_signed = false;
  for (long long i = 0; values && i < count; i++) {
    int decimals, wanted = seconds ? NANO_DIGITS : 0;
    if (!scan_fixed(cells[i], &values[i], &decimals) || decimals > wanted) return false;
    for (; decimals < wanted; decimals++)
      if (__builtin_mul_overflow(values[i], 10, &values[i])) return false;
    any_past_signed |= values[i] > INT64_MAX;
    any_negative |= *cells[i].at == '-';
    if (*cells[i].at == '-') values[i] = -values[i];
  }
  column->type = any_past_signed ? PC_U64 : PC_I64;
  column->values = pc_dense(values, column->type);
  return values && !(any_negative && any_past_signed);
}

// Undoes a writer's doubled quotes, and the apostrophe with which it disarms a formula.
static char *copy_word(char *out, pc_text cell) {
  if (pc_length(cell) > 1 && *cell.at == '\'' && pc_is_formula(cell.at + 1)) cell.at++;
  for (const char *c = cell.at; c < cell.end; c++) {
    *out++ = *c;
    c += *c == '"' && c + 1 < cell.end && c[1] == '"';
  }
  *out = 0;
  return out + 1;
}

void pc_read_word_cells(pc_context *ctx, const pc_text *cells, long long count, pc_table_column *column) {
  size_t size = 0;
  for (long long i = 0; i < count; i++) size += pc_length(cells[i]) + 1;
  const char **strings = pc_scratch(ctx, count, sizeof *strings);
  char *at = PC_SCRATCH(ctx, char, size);
  column->type = PC_U32;
  column->values = pc_dense(PC_SCRATCH(ctx, uint32_t, count), PC_U32);
  if (ctx->failed) return;
  for (long long i = 0; i < count; i++) {
    strings[i] = at;
    at = copy_word(at, cells[i]);
  }
  column->words = pc_number_words(ctx, strings, (int)count, column->values.data);
}
