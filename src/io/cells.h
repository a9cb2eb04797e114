// The cells of a line of delimited text.
#pragma once

#include "io/table.h"

// In the order tried: a comma may also be a decimal mark.
#define PC_SEPARATORS ";\t,| "

enum { PC_MAX_PREAMBLE = 1000 }; // lines above the first row

typedef struct {
  pc_text rest;
  char separator; // a space stands for any run of blanks
  bool done;
} pc_cells;

static inline pc_cells pc_cells_of(pc_text line, char separator) {
  return (pc_cells){separator == ' ' ? pc_trim(line) : line, separator, false};
}

// The next cell, without its blanks and quotes. False after the last.
bool pc_next_cell(pc_cells *cells, pc_text *cell);

// The cell's decimal mark ('.' or ','), '0' if it is a number without one, or 0 if it is none.
char pc_cell_number(pc_text cell, double *value);

// Empty, or a word for "no value".
bool pc_cell_is_missing(pc_text cell);

// True for what a spreadsheet prints in place of a number, such as #DIV/0!.
bool pc_starts_with_error(pc_text text);

// A line after #, % or //, but not a row that starts with such an error.
bool pc_is_comment(pc_text line);

// A Unix time in seconds is at least this, and has more digits with its nanoseconds than a double.
#define PC_LEAST_TIME 1e8

bool pc_cell_is_integer(pc_text cell);

// Whether a number without an exponent has digits that its double would not print.
bool pc_cell_is_too_exact(pc_text cell, double value);

// These set a column's type and values. The first makes 64-bit integers, of nanoseconds if the
// cells are seconds, and is false if one is no such number.
bool pc_read_exact_cells(pc_context *ctx, const pc_text *cells, long long count, bool seconds,
                         pc_table_column *column);
void pc_read_word_cells(pc_context *ctx, const pc_text *cells, long long count, pc_table_column *column);
