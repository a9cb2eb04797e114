// Lines, words and numbers of text, the same in every locale.
#pragma once

#include "io/file.h"

#include <locale.h>

// For "%.*s" in a message, cut short.
#define PC_QUOTE(text) (int)(pc_length(text) < 40 ? pc_length(text) : 40), (text).at

locale_t pc_c_locale(void);

static inline bool pc_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline bool pc_is_letter(char c) { return (unsigned)((c | 0x20) - 'a') < 26 || (c & 0x80); }
static inline pc_text pc_text_of(const char *string) { return (pc_text){string, string + strlen(string)}; }

// Drops a byte-order mark, and turns UTF-16 that carries one into UTF-8.
bool pc_decode_text(pc_context *ctx, pc_text *text);

// Whether a file holds any of the first control characters, which text never does.
bool pc_is_binary(pc_text file);

// These take from the front of `rest`. A line ends with LF, CRLF or CR.
pc_text pc_take_line(pc_text *rest);
pc_text pc_take_filled_line(pc_text *rest); // the next that is not blank, trimmed
pc_text pc_take_word(pc_text *rest);

pc_text pc_trim(pc_text text);
bool pc_equals(pc_text text, const char *word); // in either case
bool pc_contains(pc_text text, const char *word);

// The number of the line that holds `at`, from 1.
long pc_line_number(pc_text file, const char *at);

// Reads the number at the front of `text`, with `point` as its decimal mark. Returns its end, or
// NULL if there is none. "nan" and "inf" are numbers.
const char *pc_scan_number(pc_text text, char point, double *value);

// Whether a whole word is a number, or a count from 0 up.
bool pc_parse_number(pc_text word, double *value);
bool pc_parse_count(pc_text word, long long *count);

// How many numbers a line has between blanks, or -1 if it has a word or more than `most`.
int pc_parse_numbers(pc_text line, double *values, int most);

// A bound on the rows of that many numbers, with room for one that is not whole.
size_t pc_most_rows(pc_text file, size_t numbers);

// The shortest of a few precisions that reads back as the same float or double. Returns the end.
enum { PC_NUMBER_ROOM = 32 };
char *pc_format_number(char *out, double value, bool single);
