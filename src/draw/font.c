// Capitals and digits of 5 by 7 dots, for the numbers and titles of pictures.
#include "draw/draw.h"

enum { COLUMNS = 5, ROWS = 7 };
static const float BACKDROP = 0.3F; // the brightness of a picture behind text

// Row by row from the top left, which is the highest of 35 bits.
static const uint64_t GLYPHS[128] = {
    ['0'] = 0x3A33AE62E, ['1'] = 0x11842108E, ['2'] = 0x3A213221F, ['3'] = 0x78217043E, ['4'] = 0x4A52F8842,
    ['5'] = 0x7E1E0862E, ['6'] = 0x3A10F462E, ['7'] = 0x7C2221084, ['8'] = 0x3A317462E, ['9'] = 0x3A317842E,
    ['A'] = 0x11518FE31, ['B'] = 0x7A31F463E, ['C'] = 0x3E108420F, ['D'] = 0x7A318C63E, ['E'] = 0x7E10F421F,
    ['F'] = 0x7E10F4210, ['G'] = 0x3E109C62F, ['H'] = 0x4631FC631, ['I'] = 0x38842108E, ['J'] = 0x04210862E,
    ['K'] = 0x4654C5251, ['L'] = 0x42108421F, ['M'] = 0x47758C631, ['N'] = 0x47359C631, ['O'] = 0x3A318C62E,
    ['P'] = 0x7A31F4210, ['Q'] = 0x3A318D64D, ['R'] = 0x7A31F4A31, ['S'] = 0x3E107043E, ['T'] = 0x7C8421084,
    ['U'] = 0x46318C62E, ['V'] = 0x46318A944, ['W'] = 0x46318D771, ['X'] = 0x462A22A31, ['Y'] = 0x462A21084,
    ['Z'] = 0x7C222221F, [' '] = 0x000000000, ['.'] = 0x000000004, [','] = 0x000000088, ['-'] = 0x000070000,
    ['_'] = 0x00000001F, ['='] = 0x001F07C00, [':'] = 0x008000080, ['/'] = 0x042222210, ['('] = 0x088842082,
    [')'] = 0x208210888, ['+'] = 0x0084F9080, ['*'] = 0x02AE23AA0, ['%'] = 0x672222273, ['?'] = 0x3A2131004};

static uint64_t glyph_of(unsigned char c) {
  if (c >= 'a' && c <= 'z') c -= 'a' - 'A';
  return c < 128 && (GLYPHS[c] || c == ' ') ? GLYPHS[c] : GLYPHS['?'];
}

static bool is_dot(const char *text, long length, long column, int row) {
  if (column < 0 || column >= length * PC_GLYPH_WIDTH || column % PC_GLYPH_WIDTH == COLUMNS || row < 0 ||
      row >= ROWS)
    return false;
  return glyph_of(text[column / PC_GLYPH_WIDTH]) >> ((ROWS - row) * COLUMNS - 1 - column % PC_GLYPH_WIDTH) &
         1;
}

void pc_print(pc_image *canvas, const char *text, int left, int top, int scale) {
  long length = (long)strnlen(text, canvas->width), width = (length * PC_GLYPH_WIDTH + 1) * scale;
  for (int y = top; y < pc_mini(top + (PC_GLYPH_HEIGHT + 1) * scale, canvas->height); y++)
    for (int x = left; x < canvas->width && x - left < width; x++) {
      bool dot = is_dot(text, length, (x - left) / scale - 1, (y - top) / scale - 1);
      for (int k = 0; k < 3; k++) {
        float *pixel = pc_channel(canvas, k) + (size_t)y * canvas->width + x;
        *pixel = dot ? 255 : BACKDROP * *pixel;
      }
    }
}
