// PGM and PPM, as text or big-endian bytes, and PFM, whose rows run from the bottom up.
#include "io/raster.h"
#include "io/table.h"

enum { WIDTH, HEIGHT, RANGE, NUMBERS }; // the range is the highest value, or PFM's scale

static pc_text take_token(pc_text *rest) {
  pc_text word = pc_take_word(rest);
  while (pc_has_magic(word, "#")) {
    pc_take_line(rest);
    word = pc_take_word(rest);
  }
  return word;
}

static bool read_header(pc_text *rest, double header[NUMBERS]) {
  pc_text magic = pc_take_word(rest);
  if (pc_length(magic) != 2 || magic.at[0] != 'P' || !magic.at[1] || !strchr("2356fF", magic.at[1]))
    return false;
  for (int k = 0; k < NUMBERS; k++)
    if (!pc_parse_number(take_token(rest), &header[k])) return false;
  for (int k = WIDTH; k <= HEIGHT; k++)
    if (!(header[k] >= 1 && header[k] <= INT32_MAX) || header[k] != floor(header[k])) return false;
  return pc_is_letter(magic.at[1]) ? header[RANGE] != 0 : header[RANGE] >= 1 && header[RANGE] <= UINT16_MAX;
}

// "P2 4 5 6" may also be a surveyor's first point; then the next line starts with a name too.
bool pc_is_netpbm(pc_text file) {
  bool plain = pc_has_magic(file, "P2") || pc_has_magic(file, "P3");
  if (!pc_has_magic(file, "P") || !read_header(&file, (double[NUMBERS]){0})) return false;
  pc_take_line(&file);
  return !plain || pc_parse_count(take_token(&file), &(long long){0});
}

static bool read_plain(pc_context *ctx, pc_text file, pc_text rest, pc_raster *raster, size_t count) {
  for (size_t i = 0; i < count; i++) {
    pc_text word = take_token(&rest);
    double value;
    if (!pc_length(word)) return pc_fail(ctx, "is cut short after %zu of %zu values", i, count);
    if (!pc_parse_number(word, &value) || !pc_store(raster->values, i, value))
      return pc_fail(ctx, "line %ld: \"%.*s\" is no pixel's value", pc_line_number(file, word.at),
                     PC_QUOTE(word));
  }
  return true;
}

bool pc_decode_netpbm(pc_context *ctx, pc_text file, pc_raster *raster) {
  double header[NUMBERS];
  pc_text rest = file;
  if (!read_header(&rest, header)) return pc_fail(ctx, "has a damaged header");
  char kind = file.at[1];
  bool floats = pc_is_letter(kind), plain = kind == '2' || kind == '3';
  int channels = strchr("36F", kind) ? 3 : 1;
  pc_type type = floats ? PC_F32 : header[RANGE] > UINT8_MAX ? PC_U16 : PC_U8;
  long long width = (long long)header[WIDTH], height = (long long)header[HEIGHT];
  size_t row_length = width * channels, row_size = row_length * (plain ? 1 : pc_type_size(type));
  // One blank ends the header, which Windows may have made two.
  rest.at += pc_has_magic(rest, "\r\n") && (pc_length(rest) - 2) / row_size >= (size_t)height;
  rest.at += pc_length(rest) > 0;
  const char *data = pc_take_bytes(ctx, &(pc_text){rest.at, rest.end}, height, row_size);
  if (!data || !pc_raster_new(ctx, raster, width, height, channels, type)) return false;
  raster->format = floats ? "PFM" : channels == 3 ? "PPM" : "PGM";
  if (plain) return read_plain(ctx, file, rest, raster, row_length * height);
  pc_column stored = {(void *)data, type, pc_type_size(type), header[RANGE] > 0};
  for (long long row = 0; row < height; row++)
    pc_convert(pc_column_from(raster->values, row * row_length),
               pc_column_from(stored, (floats ? height - 1 - row : row) * row_length), row_length);
  return true;
}
