// Legacy VTK, versions 2 to 5.1: the points of a data set, and its point data. Binary is big-endian.
#pragma once

#include "io/clouds.h"

extern const char *const PC_VTK_TYPES[PC_TYPE_COUNT];

// VTK's reader stops at "nan" and "inf". In text, an array with such values has others in their
// place, and is followed by one whose name starts so and whose bytes are indices of what they were.
#define PC_VTK_NONFINITE "nonfinite_"
enum { PC_VTK_FINITE, PC_VTK_NAN, PC_VTK_ABOVE, PC_VTK_BELOW };

// A title that starts so goes on with notes.
#define PC_VTK_TITLE "planecut"
