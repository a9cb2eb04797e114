// Delimited text: CSV, TSV, XYZ and PTS.
//
// The first line with enough numbers sets the separator and the columns. Above it may stand
// titles, comments, a header and a count. From there on every line is blank, a comment or a row.
#include "io/cells.h"
#include "io/clouds.h"

enum { POLL_ROWS = 1 << 14, MAX_PREAMBLE = 1000 }; // lines

typedef struct {
  int cells, filled, numbers; // `cells` stops at the last one that is filled
  int all;
} line_shape;

typedef enum { WHOLE, FRACTIONAL, WORDS } column_kind;

typedef struct {
  pc_context *ctx;
  pc_text file;
  pc_table *table;
  int least;
  char separator, point; // the decimal mark, once one is seen
  bool named;
  long long promised; // by count lines; -1 without one
  column_kind *kinds;
  bool *needed; // columns that cannot be empty
} reader;

static line_shape shape_of(pc_text line, char separator) {
  line_shape shape = {0};
  pc_text cell;
  for (pc_cells cells = pc_cells_of(line, separator);
       shape.all <= PC_MAX_COLUMNS && pc_next_cell(&cells, &cell);) {
    shape.all++;
    if (pc_length(cell))
      shape.cells = shape.all, shape.filled++, shape.numbers += pc_cell_number(cell, &(double){0}) != 0;
  }
  return shape;
}

// The first separator that leaves only numbers; failing that, the one that leaves the most. Words
// among blank-separated numbers more often make a title, so one at most is allowed there.
static char separator_of(pc_text line, int least) {
  char best = 0;
  int most = least - 1;
  for (const char *separator = PC_SEPARATORS; *separator && !pc_is_comment(line); separator++) {
    line_shape shape = shape_of(line, *separator);
    if (shape.numbers >= least && shape.numbers == shape.filled) return *separator;
    bool title = *separator == ' ' && (least == 1 || shape.filled > shape.numbers + 1);
    if (shape.numbers > most && !title) best = *separator, most = shape.numbers;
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

static bool read_preamble(reader *r, pc_text above, line_shape row, header *found) {
  while (pc_length(above)) {
    pc_text line = pc_take_line(&above);
    line_shape shape = shape_of(line, r->separator);
    if (!shape.filled || take_count(r, line)) continue;
    bool numeric = shape.numbers == shape.filled ||
                   (shape.all == row.all && 2 * shape.numbers > shape.all && r->separator != ' ');
    if (!pc_is_comment(line) && (numeric || (shape.all == row.all && shape.numbers == shape.all - 1 &&
                                             shape.numbers > 1 && !pc_is_letter(*pc_trim(line).at))))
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

// A column is passed over if it starts with a word, such as a point's name.
static void classify_columns(reader *r, pc_text first_row) {
  pc_cells cells = pc_cells_of(first_row, r->separator);
  pc_text cell;
  for (size_t c = 0, numeric = 0; c < r->table->count && pc_next_cell(&cells, &cell); c++) {
    const char *name = r->table->columns[c].name;
    bool for_number =
        pc_cell_is_missing(cell) || pc_starts_with_error(cell) || pc_cell_number(cell, &(double){0});
    bool words = strcmp(name, "_") == 0 || !for_number;
    r->needed[c] = r->named ? pc_axis_named(name) >= 0 : !words && numeric++ < 3;
    r->kinds[c] = words && !r->needed[c] ? WORDS : WHOLE;
  }
}

static bool read_cell(reader *r, pc_text cell, size_t c, double *value) {
  char point = pc_cell_number(cell, value);
  if (r->kinds[c] == WORDS)
    return r->named || !point ||
           pc_fail(r->ctx,
                   "line %ld: column %zu holds a number here, but a word in the first row; pass the option "
                   "'columns'",
                   line_of(r, cell), c + 1);
  if (!point && (r->needed[c] || !pc_cell_is_missing(cell)))
    return pc_fail(r->ctx, "line %ld: \"%.*s\" in column %zu is not a number", line_of(r, cell),
                   PC_QUOTE(cell), c + 1);
  if (!point) *value = NAN;
  if (point != '0' || !(fabs(*value) <= INT32_MAX) || *value != (int32_t)*value) r->kinds[c] = FRACTIONAL;
  if (point != '.' && point != ',') return true;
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
  size_t room = (size_t)pc_min((double)pc_line_number(rest, rest.end),
                               (double)pc_length(rest) / (double)table->count + 1) +
                1;
  double *values = pc_scratch(r->ctx, room, table->count * sizeof *values);
  for (size_t c = 0; values && c < table->count; c++)
    table->columns[c].values = pc_component(pc_dense(values, PC_F64), (int)c, (int)table->count);
  while (pc_length(rest) && !r->ctx->failed) {
    pc_text line = pc_take_line(&rest);
    bool repeats = pc_length(line) == pc_length(header_line) && header_line.at &&
                   memcmp(line.at, header_line.at, pc_length(line)) == 0;
    if (is_blank(line, r->separator) || pc_is_comment(line) || repeats ||
        (r->promised == table->rows && take_count(r, line)))
      continue;
    read_row(r, line, values + table->rows++ * table->count);
    if (table->rows % POLL_ROWS == 0 && pc_check_count(r->ctx, table->rows)) pc_proceed(r->ctx);
  }
  if (r->promised >= 0 && r->promised != table->rows)
    pc_fail(r->ctx, "its count line promises %lld rows, but there are %lld", r->promised, table->rows);
  return !r->ctx->failed;
}

static void settle_types(reader *r) {
  pc_table *table = r->table;
  size_t kept = 0;
  for (size_t c = 0; c < table->count; c++) {
    table->columns[c].type = r->kinds[c] == WHOLE ? PC_I32 : PC_F64;
    if (r->kinds[c] != WORDS) table->columns[kept++] = table->columns[c];
  }
  table->count = kept;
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
  for (int lines = 0; pc_length(rest) && !r.separator && lines < MAX_PREAMBLE; lines++)
    r.separator = separator_of(first = pc_take_line(&rest), least);
  if (!r.separator) return read_lone_header(&r);
  line_shape row = shape_of(first, r.separator);
  header h = {0};
  if (!read_preamble(&r, (pc_text){file.at, first.at}, row, &h) || !name_columns(&r, h, row, names))
    return false;
  r.kinds = PC_ZEROED(ctx, column_kind, table->count), r.needed = PC_ZEROED(ctx, bool, table->count);
  if (ctx->failed) return false;
  classify_columns(&r, first);
  if (read_rows(&r, (pc_text){first.at, file.end}, h.line)) settle_types(&r);
  return !ctx->failed;
}
