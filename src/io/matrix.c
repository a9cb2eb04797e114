// A depth image as text, with a line for each row of pixels.
#include "io/cells.h"
#include "io/clouds.h"
#include "io/raster.h"

// A row of empty cells is a row of holes, but a line without a separator is none.
static bool take_row(pc_text *rest, char separator, pc_text *row) {
  while (pc_length(*rest)) {
    *row = pc_take_line(rest);
    bool filled = pc_length(pc_trim(*row)) || (separator == '\t' && pc_contains(*row, "\t"));
    if (filled && !pc_is_comment(*row)) return true;
  }
  return false;
}

static char separator_of(pc_text row) {
  const char *separator = PC_SEPARATORS;
  while (*separator != ' ' && !memchr(row.at, *separator, pc_length(row))) separator++;
  bool decimal_commas = *separator == ',' && pc_contains(pc_trim(row), " ") && !pc_contains(row, ", ");
  return (char)(decimal_commas ? ' ' : *separator);
}

// pandas numbers the columns from 0, and leaves a blank above its numbers of the rows.
static bool numbers_columns(pc_text row, char separator, int *margin) {
  pc_cells cells = pc_cells_of(row, separator);
  long long expected = 0, number;
  int blanks = 0;
  for (pc_text cell; pc_next_cell(&cells, &cell);)
    if (!pc_length(cell) && !expected && !blanks)
      blanks = 1;
    else if (!pc_parse_count(cell, &number) || number != expected++)
      return false;
  if (expected < 3) return false;
  *margin = blanks;
  return true;
}

typedef struct {
  pc_context *ctx;
  pc_text file;
  char separator;
  int margin;         // cells before the pixels
  bool open_ended;    // every row ends in a separator
  bool has_fractions; // so that the values are metres
} reader;

static bool read_row(reader *r, pc_text row, int width, float *out) {
  pc_cells cells = pc_cells_of(row, r->separator);
  long long column = -r->margin;
  for (pc_text cell; pc_next_cell(&cells, &cell); column++) {
    double value;
    char point = pc_cell_number(cell, &value);
    if (!point && !pc_cell_is_missing(cell))
      return pc_fail(r->ctx, "line %ld: \"%.*s\" is no depth, and a title needs # before it",
                     pc_line_number(r->file, row.at), PC_QUOTE(cell));
    r->has_fractions |= point == '.' || point == ',';
    if (column >= 0 && column < width) out[column] = point ? (float)value : NAN;
  }
  return column == width + r->open_ended ||
         pc_fail(r->ctx, "line %ld has %lld cells, but the first row has %d", pc_line_number(r->file, row.at),
                 column, width + r->open_ended);
}

static long long count_cells(pc_text row, long long *words) {
  long long count = 0;
  pc_text cell;
  *words = 0;
  for (pc_cells cells = pc_cells_of(row, separator_of(row)); pc_next_cell(&cells, &cell); count++)
    *words += !pc_cell_is_missing(cell) && !pc_starts_with_error(cell) && !pc_cell_number(cell, &(double){0});
  return count;
}

// Words above the numbers make a table of points, unless the rows are too wide for the words to name.
long long pc_matrix_width(pc_text file) {
  long long names = 0, words;
  pc_text row;
  for (int line = 0; line < PC_MAX_PREAMBLE && take_row(&file, ' ', &row); line++) {
    long long width = count_cells(row, &words);
    if (!words) return !names || (width > PC_MAX_PLAIN_COLUMNS && width > 2 * names) ? width : 0;
    names = words > names ? words : names;
  }
  return 0;
}

bool pc_decode_matrix(pc_context *ctx, pc_text file, pc_raster *raster) {
  pc_text rest = file, first, row;
  if (!take_row(&rest, ' ', &first)) return pc_fail(ctx, "has no numbers");
  reader r = {ctx, file, separator_of(first), .open_ended = true};
  if (!numbers_columns(first, r.separator, &r.margin)) rest = file;
  long long width = pc_matrix_width(file) - r.margin, height = 0;
  for (pc_text ahead = rest; take_row(&ahead, r.separator, &row); height++)
    r.open_ended &= r.separator != ' ' && row.end[-1] == r.separator;
  width -= r.open_ended;
  if ((double)width * (double)height > (double)pc_length(file) + 1)
    return pc_fail(ctx, "has rows that are shorter than its first");
  *raster = (pc_raster){.format = "matrix"};
  float *values = pc_raster_new(ctx, raster, width, height, 1, PC_F32);
  for (; pc_proceed(ctx) && take_row(&rest, r.separator, &row); values += width)
    read_row(&r, row, (int)width, values);
  raster->whole = !r.has_fractions;
  return !ctx->failed;
}
