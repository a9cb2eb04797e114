#include "base/colour.h"

#include "base/numeric.h"

enum { BLOCK = 512 };
static const double OVERSHOOT = 1 + 0.5 / UINT8_MAX; // of white, by rounding

static size_t load_block(double block[BLOCK], pc_column column, size_t first, size_t count) {
  size_t length = count - first < BLOCK ? count - first : BLOCK;
  pc_convert(pc_dense(block, PC_F64), pc_column_from(column, first), length);
  for (size_t i = 0; i < length; i++) block[i] = isnan(block[i]) ? 0 : block[i];
  return length;
}

double pc_colour_unit(const pc_column parts[3], size_t count, bool fractional) {
  double low = 0, high = 0, block[BLOCK];
  bool whole = true, repeated = true;
  for (int k = 0; k < 3; k++)
    for (size_t first = 0; parts[k].type != PC_U8 && first < count; first += BLOCK)
      for (size_t i = 0, length = load_block(block, parts[k], first, count); i < length; i++) {
        low = pc_min(low, block[i]);
        high = pc_max(high, block[i]);
        whole &= block[i] == floor(block[i]);
        repeated &= block[i] == 257 * floor(block[i] / 256);
      }
  if (low < 1 - OVERSHOOT || high > UINT16_MAX) return 0;
  if (high <= OVERSHOOT && fractional) return 1.0 / UINT8_MAX;
  if (high < UINT8_MAX * OVERSHOOT) return 1;
  return !whole ? 0 : repeated ? 257 : 256;
}

void pc_colours_to_bytes(uint8_t (*bytes)[3], const pc_column parts[3], size_t count, double unit) {
  double block[BLOCK], gain = unit > 1 ? 1.0 / 256 : 1 / unit, bias = unit > 1 ? 0 : 0.5;
  for (int k = 0; k < 3; k++)
    for (size_t first = 0; first < count; first += BLOCK)
      for (size_t i = 0, length = load_block(block, parts[k], first, count); i < length; i++)
        bytes[first + i][k] = (uint8_t)pc_min(pc_max(block[i] * gain + bias, 0), UINT8_MAX);
}
