// Delimited text: CSV, TSV, XYZ and PTS.
//
// The first line with enough numbers sets the separator and the columns. Above it may stand
// titles, comments, a header and a count. From there on every line is blank, a comment or a row.
#include "io/cells.h"
#include "io/clouds.h"

typedef struct {
  int cells, filled, numbers; // `cells` stops at the last one that is filled
  int all, missing;           // the second counts what stands for no value, or for an error
} line_shape;

typedef enum { EMPTY, WHOLE, LONG, FRACTIONAL, WORDS, SKIPPED } column_kind;

typedef struct {
  column_kind kind;
  bool needed;           // it cannot be empty
  bool has_gaps;         // which only fractions can hold, as NaN
  const char *too_exact; // a cell with more digits than a double has
} column_state;

typedef struct {
  pc_context *ctx;
  pc_text file;
  pc_table *table;
  int least;
  char separator, point; // the decimal mark, once one is seen
  bool named;
  long long promised; // by count lines; -1 without one
  column_state *states;
  const char **rows; // where each starts
} reader;

static line_shape shape_of(pc_text line, char separator) {
  line_shape shape = {0};
  pc_text cell;
  for (pc_cells cells = pc_cells_of(line, separator);
       shape.all <= PC_MAX_COLUMNS && pc_next_cell(&cells, &cell);) {
    shape.all++;
    if (!pc_length(cell)) continue;
    shape.cells = shape.all;
    shape.filled++;
    shape.numbers += pc_cell_number(cell, &(double){0}) != 0;
    shape.missing += pc_cell_is_missing(cell) || pc_starts_with_error(cell);
  }
  return shape;
}

// The first separator that leaves only numbers; failing that, the one that leaves the most. Words
// among blank-separated numbers more often make a title, so one at most is allowed there, unless a
// header has named the axes.
static char separator_of(pc_text line, int least, bool headed) {
  char best = 0;
  int most = least - 1;
  for (const char *separator = PC_SEPARATORS; *separator && !pc_is_comment(line); separator++) {
    if (*separator != ' ' && !pc_contains(pc_trim(line), (char[]){*separator, 0}))
      continue; // 7,3 is two cells
    line_shape shape = shape_of(line, *separator);
    if (shape.numbers >= least && shape.numbers == shape.filled) return *separator;
    bool title = *separator == ' ' && !headed && (least == 1 || shape.filled > shape.numbers + 1);
    if (shape.numbers > most && !title) {
      best = *separator;
      most = shape.numbers;
    }
  }
  return best;
}

static long line_of(const reader *r, pc_text text) { return pc_line_number(r->file, text.at); }

// PTS puts a count before each scan.
static bool take_count(reader *r, pc_text line) {
  pc_text cell;
  pc_cells cells = pc_cells_of(line, r->separator);
  long long count;
  if (r->least == 1 || shape_of(line, r->separator).cells != 1 || !pc_next_cell(&cells, &cell) ||
      !pc_parse_count(cell, &count))
    return false;
  r->promised = (long long)pc_min(pc_max((double)r->promised, 0) + (double)count, 0x1p62);
  return true;
}

static pc_text without_comment_mark(pc_text line) {
  while (pc_length(line) && strchr("#%/ ", *line.at)) line.at++;
  return line;
}

// "X (m)" names x. Other names keep their unit.
static void copy_name(char *name, pc_text cell) {
  size_t stem = 0;
  while (stem < pc_length(cell) && !strchr("([", cell.at[stem])) stem++;
  pc_text bare = pc_trim((pc_text){cell.at, cell.at + stem});
  snprintf(name, PC_COLUMN_NAME_SIZE, "%.*s", PC_QUOTE(bare));
  if (pc_axis_named(name) < 0)
    snprintf(name, PC_COLUMN_NAME_SIZE, "%.*s", (int)pc_min((double)pc_length(cell), PC_COLUMN_NAME_SIZE),
             cell.at);
}

// How many of x, y and z a line names.
static int axes_named(pc_text line, char separator) {
  bool seen[4] = {false};
  pc_text cell;
  for (pc_cells cells = pc_cells_of(line, separator); pc_next_cell(&cells, &cell);) {
    char name[PC_COLUMN_NAME_SIZE];
    copy_name(name, cell);
    seen[pc_axis_named(name) + 1] = true;
  }
  return seen[1] + seen[2] + seen[3];
}

static bool names_axes(pc_text line) {
  for (const char *separator = PC_SEPARATORS; *separator; separator++)
    if (axes_named(without_comment_mark(line), *separator) == 3) return true;
  return false;
}

typedef struct {
  pc_text line;
  char separator;
  bool names_axes;
} header;

// A line that names the axes beats one that only has as many cells as a row.
static void consider_header(const reader *r, pc_text line, line_shape row, header *best) {
  pc_text bare = without_comment_mark(line);
  for (const char *separator = PC_SEPARATORS; *separator; separator++) {
    line_shape shape = shape_of(bare, *separator);
    bool fits = shape.cells >= row.cells && shape.cells <= row.all,
         remark = pc_is_comment(line) || *separator == ' ';
    if (axes_named(bare, *separator) == 3 && (fits || !remark || shape.cells == 3)) {
      *best = (header){bare, *separator, true};
      return;
    }
    if (*separator == r->separator && fits && !pc_is_comment(line) && !best->names_axes)
      *best = (header){bare, *separator, false};
  }
}

// Between a header and the rows there may be units or a rule, but no part of a row.
static bool is_damaged_row(const reader *r, pc_text line, line_shape row, bool headed) {
  line_shape shape = shape_of(line, r->separator);
  bool fits = shape.all == row.all;
  if (pc_is_comment(line) || names_axes(line)) return false;
  if (shape.numbers + shape.missing == shape.filled) return true;
  if (headed) return shape.numbers || shape.missing || (fits && shape.filled < 3);
  if (fits && (shape.missing || (2 * shape.numbers > shape.all && r->separator != ' '))) return true;
  return fits && shape.numbers == shape.all - 1 && shape.numbers > 1 && !pc_is_letter(*pc_trim(line).at);
}

static bool read_preamble(reader *r, pc_text above, line_shape row, header *found) {
  while (pc_length(above)) {
    pc_text line = pc_take_line(&above);
    if (!shape_of(line, r->separator).filled || take_count(r, line)) continue;
    if (is_damaged_row(r, line, row, found->names_axes))
      return pc_fail(r->ctx, "line %ld: \"%.*s\" is not a whole row of numbers", line_of(r, line),
                     PC_QUOTE(line));
    consider_header(r, line, row, found);
  }
  return true;
}

static bool name_columns(reader *r, header h, line_shape row, pc_column_names names) {
  if (r->least > 1 && !h.names_axes && h.line.at && !names.count) {
    if (row.cells > 3 || axes_named(h.line, h.separator))
      return pc_fail(r->ctx, "line %ld: \"%.*s\" does not name x, y and z; pass the option 'columns'",
                     line_of(r, h.line), PC_QUOTE(h.line));
    h.line.at = NULL;
  }
  int count = names.count ? names.count : h.line.at ? shape_of(h.line, h.separator).cells : row.cells;
  if (count < row.cells || count > row.all)
    return pc_fail(r->ctx, "its rows have %d cells, but %s names %d columns", row.cells,
                   names.count ? "the option 'columns'" : "its header", count);
  if (!pc_add_columns(r->ctx, r->table, pc_text_of(""), PC_F64, count)) return false;
  r->named = names.count || h.line.at;
  pc_cells cells = pc_cells_of(h.line.at ? h.line : pc_text_of(""), h.separator);
  for (int c = 0; c < count; c++) {
    pc_text cell = pc_text_of(names.count ? names.names[c] : "");
    if (!names.count) pc_next_cell(&cells, &cell);
    copy_name(r->table->columns[c].name, cell);
    if (r->named && !pc_length(cell))
      snprintf(r->table->columns[c].name, PC_COLUMN_NAME_SIZE, "column%d", c + 1);
  }
  return true;
}

// A column holds text if it starts with a word, such as a point's name.
static void classify_columns(reader *r, pc_text first_row) {
  pc_cells cells = pc_cells_of(first_row, r->separator);
  pc_text cell;
  for (size_t c = 0, numeric = 0; c < r->table->count && pc_next_cell(&cells, &cell); c++) {
    const char *name = r->table->columns[c].name;
    bool for_number =
        pc_cell_is_missing(cell) || pc_starts_with_error(cell) || pc_cell_number(cell, &(double){0});
    column_state *state = &r->states[c];
    state->needed = r->named ? pc_axis_named(name) >= 0 : for_number && numeric++ < 3;
    state->kind = strcmp(name, "_") == 0 ? SKIPPED : for_number || state->needed ? EMPTY : WORDS;
  }
}

static bool read_other_cell(reader *r, pc_text cell, size_t c, double *value) {
  column_state *state = &r->states[c];
  bool missing = pc_cell_is_missing(cell);
  if (state->needed || (!missing && (state->kind != EMPTY || pc_starts_with_error(cell))))
    return pc_fail(r->ctx, "line %ld: \"%.*s\" in column %zu is not a number", line_of(r, cell),
                   PC_QUOTE(cell), c + 1);
  if (!missing) state->kind = WORDS;
  state->has_gaps = true;
  *value = NAN;
  return true;
}

static bool read_cell(reader *r, pc_text cell, size_t c, double *value) {
  column_state *state = &r->states[c];
  if (state->kind == SKIPPED || (state->kind == WORDS && (r->named || state->has_gaps))) return true;
  char point = pc_cell_number(cell, value);
  if (state->kind == WORDS)
    return !point ||
           pc_fail(r->ctx,
                   "line %ld: column %zu holds a number here, but a word in the first row; pass the option "
                   "'columns'",
                   line_of(r, cell), c + 1);
  if (!point) return read_other_cell(r, cell, c, value);
  bool whole = point == '0' && *value == trunc(*value) && (fabs(*value) < 0x1p53 || pc_cell_is_integer(cell));
  column_kind kind = !whole ? FRACTIONAL : fabs(*value) <= INT32_MAX ? WHOLE : LONG;
  if (kind > state->kind) state->kind = kind;
  if (fabs(*value) >= PC_LEAST_TIME && !state->too_exact && pc_cell_is_too_exact(cell, *value))
    state->too_exact = cell.at;
  if (point == '0') return true;
  if (!r->point) r->point = point;
  return point == r->point ||
         pc_fail(r->ctx, "line %ld: \"%.*s\" has another decimal mark than the numbers before it",
                 line_of(r, cell), PC_QUOTE(cell));
}

static bool read_row(reader *r, pc_text line, double *values) {
  pc_cells cells = pc_cells_of(line, r->separator);
  size_t c = 0, count = r->table->count;
  for (pc_text cell; pc_next_cell(&cells, &cell); c++) {
    if (c >= count && pc_length(cell))
      return pc_fail(r->ctx, "line %ld has more than %zu cells", line_of(r, line), count);
    if (c < count && !read_cell(r, cell, c, &values[c])) return false;
  }
  return c >= count || pc_fail(r->ctx, "line %ld has %zu cells, not %zu", line_of(r, line), c, count);
}

static bool is_blank(pc_text line, char separator) {
  while (pc_length(line) && (pc_is_space(*line.at) || *line.at == separator || *line.at == '"')) line.at++;
  return !pc_length(line);
}

static bool read_rows(reader *r, pc_text rest, pc_text header_line) {
  pc_table *table = r->table;
  size_t room = pc_most_rows(rest, table->count);
  double *values = pc_scratch(r->ctx, room, table->count * sizeof *values);
  r->rows = pc_scratch(r->ctx, room, sizeof *r->rows);
  for (size_t c = 0; values && c < table->count; c++)
    table->columns[c].values = pc_component(pc_dense(values, PC_F64), (int)c, (int)table->count);
  while (pc_length(rest) && !r->ctx->failed) {
    pc_text line = pc_take_line(&rest);
    bool repeats = pc_length(line) == pc_length(header_line) && header_line.at &&
                   memcmp(line.at, header_line.at, pc_length(line)) == 0;
    if (is_blank(line, r->separator) || pc_is_comment(line) || repeats ||
        (r->promised == table->rows && take_count(r, line)))
      continue;
    r->rows[table->rows] = line.at;
    read_row(r, line, values + table->rows++ * table->count);
    if (table->rows % PC_POLL_ROWS == 0 && pc_check_count(r->ctx, table->rows)) pc_proceed(r->ctx);
  }
  if (r->promised >= 0 && r->promised != table->rows)
    pc_fail(r->ctx, "its count line promises %lld rows, but there are %lld", r->promised, table->rows);
  return !r->ctx->failed;
}

// Reads a column again, for what doubles cannot hold.
static pc_text *cells_of_column(const reader *r, size_t c) {
  pc_text *column = PC_SCRATCH(r->ctx, pc_text, r->table->rows);
  for (long long row = 0; row < r->table->rows && pc_proceed(r->ctx); row++) {
    pc_cells cells = pc_cells_of(pc_take_line(&(pc_text){r->rows[row], r->file.end}), r->separator);
    for (size_t k = 0; k <= c; k++) pc_next_cell(&cells, &column[row]);
  }
  return r->ctx->failed ? NULL : column;
}

// A time in seconds stays a double, and gets a twin in nanoseconds.
static void keep_digits(reader *r, size_t c) {
  const column_state *state = &r->states[c];
  const pc_text *cells = cells_of_column(r, c);
  bool seconds = state->kind == FRACTIONAL;
  pc_table_column *column = &r->table->columns[c], exact = *column;
  if (!cells || !pc_read_exact_cells(r->ctx, cells, r->table->rows, seconds, &exact)) {
    if (!seconds)
      pc_fail(r->ctx,
              "line %ld: column %zu has more digits than a double, but not only 64-bit integers; skip it "
              "with \"_\" in the option 'columns'",
              pc_line_number(r->file, state->too_exact), c + 1);
    return;
  }
  if (seconds) {
    char name[PC_COLUMN_NAME_SIZE + 3];
    snprintf(name, sizeof name, "%s_ns", column->name);
    column = pc_add_columns(r->ctx, r->table, pc_text_of(r->named ? name : ""), PC_I64, 1);
  }
  if (!column) return;
  column->type = exact.type;
  column->values = exact.values;
}

static void settle_type(reader *r, size_t c) {
  const column_state *state = &r->states[c];
  pc_table_column *column = &r->table->columns[c];
  column->type = state->has_gaps || state->kind == FRACTIONAL ? PC_F64
                 : state->kind == LONG                        ? PC_I64
                                                              : PC_I32;
  const pc_text *cells = state->kind == WORDS ? cells_of_column(r, c) : NULL;
  if (cells)
    pc_read_word_cells(r->ctx, cells, r->table->rows, column);
  else if (state->too_exact && !state->needed)
    keep_digits(r, c);
}

// Without names, text goes last, so that the first three columns are x, y and z.
static void settle_types(reader *r) {
  pc_table *table = r->table;
  for (size_t c = 0, count = table->count; c < count; c++) settle_type(r, c);
  pc_table_column *sorted = PC_SCRATCH(r->ctx, pc_table_column, table->count);
  size_t kept = 0;
  for (int text = 0; sorted && text < 2; text++)
    for (size_t c = 0; c < table->count; c++)
      if (strcmp(table->columns[c].name, "_") != 0 && (table->columns[c].words && !r->named) == text)
        sorted[kept++] = table->columns[c];
  table->columns = sorted;
  table->count = table->capacity = kept;
  if (!kept) pc_fail(r->ctx, "has no column of numbers");
}

// A header with no rows under it is an empty cloud.
static bool read_lone_header(reader *r) {
  pc_text rest = r->file, line = without_comment_mark(pc_take_filled_line(&rest));
  for (const char *separator = PC_SEPARATORS; *separator && !pc_length(pc_trim(rest)); separator++)
    if (axes_named(line, *separator) == 3) {
      if (!name_columns(r, (header){line, *separator, true}, shape_of(line, *separator),
                        (pc_column_names){0}))
        return false;
      return read_rows(r, (pc_text){rest.end, rest.end}, line);
    }
  return pc_fail(r->ctx, "has no line with %d or more numbers; it starts with \"%.*s\"", r->least,
                 PC_QUOTE(line));
}

bool pc_read_delimited(pc_context *ctx, pc_text file, int least, pc_column_names names, pc_table *table) {
  reader r = {.ctx = ctx, .file = file, .table = table, .least = least, .promised = -1};
  pc_text rest = file, first = file;
  bool headed = false;
  for (int lines = 0; pc_length(rest) && !r.separator && lines < PC_MAX_PREAMBLE; lines++) {
    first = pc_take_line(&rest);
    r.separator = separator_of(first, least, headed);
    headed = headed || names_axes(first);
  }
  if (!r.separator) return read_lone_header(&r);
  line_shape row = shape_of(first, r.separator);
  header h = {0};
  if (!read_preamble(&r, (pc_text){file.at, first.at}, row, &h) || !name_columns(&r, h, row, names))
    return false;
  r.states = PC_ZEROED(ctx, column_state, table->count);
  if (ctx->failed) return false;
  classify_columns(&r, first);
  if (read_rows(&r, (pc_text){first.at, file.end}, h.line)) settle_types(&r);
  return !ctx->failed;
}
