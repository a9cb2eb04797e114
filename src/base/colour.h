// A point's colour is three bytes. Files and scripts also give it from 0 to 1, or in 16 bits.
#pragma once

#include "base/scalar.h"

#include <stdint.h>

// What one step of a byte is worth in these columns of red, green and blue: 1/255, 1, or for 16 bits
// 257 if that explains every value and otherwise 256. It is 0 if they can be no colours.
// The values decide, since many writers put bytes into wider types.
double pc_colour_unit(const pc_column parts[3], size_t count, bool fractional);

// A missing colour is black.
void pc_colours_to_bytes(uint8_t (*bytes)[3], const pc_column parts[3], size_t count, double unit);
