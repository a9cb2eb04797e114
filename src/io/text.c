#include "io/text.h"

#include <float.h>
#include <iconv.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

enum { EXACT_POWERS = 22, MAX_DIGITS = 19, MAX_NUMBER = 400 }; // 10^22 is a double; 10^19 fits 64 bits
static const double POWERS[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const double MIN_FIXED = 1e-4; // below this, printf writes an exponent

static locale_t c_locale;
static void make_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

locale_t pc_c_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_c_locale);
  return c_locale;
}

bool pc_decode_text(pc_context *ctx, pc_text *text) {
  if (pc_has_magic(*text, "\xEF\xBB\xBF")) text->at += 3;
  if (!pc_has_magic(*text, "\xFF\xFE") && !pc_has_magic(*text, "\xFE\xFF")) return true;
  size_t left = pc_length(*text), room = 2 * left;
  char *from = (char *)text->at, *start = PC_ZEROED(ctx, char, room + 1), *to = start;
  if (!start) return false;
  iconv_t decoder = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)decoder == -1) return pc_fail(ctx, "is UTF-16, which this system cannot decode");
  bool whole = iconv(decoder, &from, &left, &to, &room) != (size_t)-1;
  iconv_close(decoder);
  *text = (pc_text){start, to};
  return whole || pc_fail(ctx, "starts as UTF-16 text but is not");
}

bool pc_is_binary(pc_text file) {
  uint8_t found = 0;
  for (const uint8_t *c = (const uint8_t *)file.at; c < (const uint8_t *)file.end; c++) found |= *c < '\t';
  return found;
}

pc_text pc_take_line(pc_text *rest) {
  pc_text line = {rest->at, rest->at};
  while (line.end < rest->end && *line.end != '\n' && *line.end != '\r') line.end++;
  rest->at = line.end;
  if (rest->at < rest->end && *rest->at++ == '\r' && rest->at < rest->end && *rest->at == '\n') rest->at++;
  return line;
}

pc_text pc_take_filled_line(pc_text *rest) {
  pc_text line = pc_trim(pc_take_line(rest));
  while (!pc_length(line) && pc_length(*rest)) line = pc_trim(pc_take_line(rest));
  return line;
}

pc_text pc_take_word(pc_text *rest) {
  while (rest->at < rest->end && pc_is_space(*rest->at)) rest->at++;
  const char *start = rest->at;
  while (rest->at < rest->end && !pc_is_space(*rest->at)) rest->at++;
  return (pc_text){start, rest->at};
}

pc_text pc_trim(pc_text text) {
  while (text.at < text.end && pc_is_space(*text.at)) text.at++;
  while (text.at < text.end && pc_is_space(text.end[-1])) text.end--;
  return text;
}

bool pc_equals(pc_text text, const char *word) {
  return pc_length(text) == strlen(word) && strncasecmp_l(text.at, word, pc_length(text), pc_c_locale()) == 0;
}

bool pc_contains(pc_text text, const char *word) {
  for (size_t length = strlen(word); pc_length(text) >= length; text.at++)
    if (pc_equals((pc_text){text.at, text.at + length}, word)) return true;
  return false;
}

long pc_line_number(pc_text file, const char *at) {
  long number = 1;
  for (const char *c = file.at; c < at; c++) number += (*c == '\n') | ((*c == '\r') & (c[1] != '\n'));
  return number;
}

static const char *scan_with_libc(pc_text text, char point, double *value) {
  char copy[MAX_NUMBER + 1], *end;
  size_t length = 0;
  for (; length < MAX_NUMBER && length < pc_length(text); length++) {
    char c = text.at[length];
    if (pc_is_space(c) || (c | 0x20) == 'x' || (c == '.' && point != '.')) break; // no hexadecimal
    copy[length] = (char)(c == point ? '.' : c);
  }
  copy[length] = 0;
  *value = strtod_l(copy, &end, pc_c_locale());
  return end == copy ? NULL : text.at + (end - copy);
}

static const char *scan_digits(const char *at, const char *end, uint64_t *number) {
  for (; at < end && (unsigned)(*at - '0') < 10; at++) *number = *number * 10 + (uint64_t)(*at - '0');
  return at;
}

// An exact integer over an exact power of ten rounds correctly (Clinger 1990). Past 53 bits the
// quotient is a long double, which rounds rightly again unless it lies midway between two doubles.
static bool divide_exactly(uint64_t number, ptrdiff_t decimals, double *value) {
  if (decimals < 0 || decimals > EXACT_POWERS) return false;
  if (!(number >> DBL_MANT_DIG)) {
    *value = (double)number / POWERS[decimals];
    return true;
  }
  long double quotient = (long double)number / POWERS[decimals];
  *value = (double)quotient;
  long double mirrored = quotient + (quotient - *value);
  return LDBL_MANT_DIG >= 64 && (mirrored == *value || mirrored != (double)mirrored);
}

// Takes an exponent of a sign and two digits, as printf writes it.
static const char *scan_exponent(const char *at, const char *end, ptrdiff_t *decimals) {
  uint64_t exponent = 0;
  if (end - at < 4 || (at[1] != '+' && at[1] != '-') || scan_digits(at + 2, end, &exponent) != at + 4)
    return NULL;
  *decimals += at[1] == '-' ? (int)exponent : -(int)exponent;
  return at + 4;
}

// The usual forms take a fifth of strtod's time. The rest is left to that.
const char *pc_scan_number(pc_text text, char point, double *value) {
  bool negative = text.at < text.end && *text.at == '-';
  const char *start = text.at + negative;
  uint64_t number = 0;
  const char *whole_end = scan_digits(start, text.end, &number), *at = whole_end;
  bool fraction = at < text.end && *at == point;
  if (fraction) at = scan_digits(at + 1, text.end, &number);
  ptrdiff_t digits = at - start - fraction, decimals = at - whole_end - fraction;
  if (at < text.end && (*at | 0x20) == 'e') at = scan_exponent(at, text.end, &decimals);
  if (!at || digits == 0 || digits > MAX_DIGITS || !divide_exactly(number, decimals, value))
    return scan_with_libc(text, point, value);
  *value *= negative ? -1 : 1;
  return at;
}

bool pc_parse_number(pc_text word, double *value) { return pc_scan_number(word, '.', value) == word.end; }

bool pc_parse_count(pc_text word, long long *count) {
  double value;
  if (!pc_parse_number(word, &value) || !(value >= 0 && value < 0x1p53) || value != floor(value))
    return false;
  *count = (long long)value;
  return true;
}

int pc_parse_numbers(pc_text line, double *values, int most) {
  int count = 0;
  for (pc_text word; pc_length(word = pc_take_word(&line)); count++)
    if (count == most ||
        (!pc_parse_number(word, &values[count]) && pc_scan_number(word, ',', &values[count]) != word.end))
      return -1;
  return count;
}

size_t pc_most_rows(pc_text file, size_t numbers) {
  size_t lines = pc_line_number(file, file.end), fitting = pc_length(file) / numbers + 1;
  return (lines < fitting ? lines : fitting) + 1;
}

static char *format_fixed(char *out, uint64_t number, int decimals, bool negative) {
  char digits[PC_NUMBER_ROOM];
  int count = 0;
  for (; number || count <= decimals; number /= 10) digits[count++] = (char)('0' + number % 10);
  if (negative) *out++ = '-';
  while (count-- > 0) {
    *out++ = digits[count];
    if (count == decimals && decimals) *out++ = '.';
  }
  return out;
}

// As %.17g, which any double survives, in a fifth of its time. A long double keeps the last digit.
static char *format_in_full(char *out, double size, bool negative) {
  int decimals = 0;
  while (size * POWERS[decimals] < POWERS[DBL_DECIMAL_DIG - 1]) decimals++;
  uint64_t number = (uint64_t)llrintl((long double)size * POWERS[decimals]);
  for (; number % 10 == 0 && decimals > 0; number /= 10) decimals--;
  return format_fixed(out, number, decimals, negative);
}

// The first number of decimals that reads back, by the rule of pc_scan_number.
char *pc_format_number(char *out, double value, bool single) {
  double size = fabs(value);
  for (int decimals = 0; decimals < MAX_DIGITS && size * POWERS[decimals] < 0x1p53; decimals++) {
    uint64_t number = (uint64_t)(int64_t)(size * POWERS[decimals] + 0.5);
    double back = (double)(int64_t)number / POWERS[decimals];
    if (single ? (float)back == (float)size : back == size)
      return format_fixed(out, number, decimals, signbit(value));
  }
  if (!single && LDBL_MANT_DIG >= 64 && size >= MIN_FIXED && size < 0x1p53)
    return format_in_full(out, size, signbit(value));
  locale_t host = uselocale(pc_c_locale());
  int length = snprintf(out, PC_NUMBER_ROOM, single ? "%.9g" : "%.17g", isnan(value) ? NAN : value);
  uselocale(host);
  return out + length;
}
