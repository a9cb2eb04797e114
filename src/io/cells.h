// The cells of a line of delimited text.
#pragma once

#include "io/text.h"

// In the order tried: a comma may also be a decimal mark.
#define PC_SEPARATORS ";\t,| "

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
