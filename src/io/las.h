// ASPRS LAS 1.0 to 1.4, point formats 0 to 10: the layout that its reader and writer share.
#pragma once

#include "io/clouds.h"

// Offsets in the public header, and its sizes.
enum {
  LAS_ENCODING = 6,
  LAS_MAJOR = 24,
  LAS_MINOR = 25,
  LAS_SOFTWARE = 58,
  LAS_HEADER_SIZE = 94,
  LAS_POINT_DATA = 96,
  LAS_RECORDS = 100,
  LAS_FORMAT = 104,
  LAS_POINT_SIZE = 105,
  LAS_LEGACY_COUNT = 107, // and then five by return
  LAS_SCALES = 131,
  LAS_OFFSETS = 155,
  LAS_BOUNDS = 179, // highest x, lowest x, highest y and so on
  LAS_WAVEFORMS = 227,
  LAS_FIRST_EXTENDED = 235,
  LAS_EXTENDED_RECORDS = 243,
  LAS_COUNT = 247, // and then fifteen by return
  LAS_HEADER_1_2 = 227,
  LAS_HEADER_1_3 = 235,
  LAS_HEADER_1_4 = 375
};
enum { LAS_COMPRESSED = 0xC0, LAS_FIRST_NEW_FORMAT = 6, LAS_FORMAT_COUNT = 11, LAS_NAME_SIZE = 32 };

// In a variable-length record, which has a longer header if it is an extended one after the points.
enum { LAS_USER = 2, LAS_ID = 18, LAS_LENGTH = 20, LAS_RECORD_HEADER = 54, LAS_EXTENDED_HEADER = 60 };
enum { LAS_EXTRA_BYTES_ID = 4, LAS_WAVEFORMS_ID = 65535 };

// In a description of extra bytes, and the bits of its options.
enum { LAS_TYPE = 2, LAS_OPTIONS = 3, LAS_NAME = 4, LAS_NO_DATA = 40, LAS_SCALE = 112, LAS_OFFSET = 136 };
enum { LAS_DESCRIPTION_SIZE = 192, LAS_HAS_NO_DATA = 1, LAS_HAS_SCALE = 8, LAS_HAS_OFFSET = 16 };

static inline double pc_las_number(const char *base, size_t offset, pc_type type) {
  return pc_load(pc_dense(base + offset, type), 0);
}

// A number of a point: the integer `type` at `offset`, or some bits of that byte.
typedef struct {
  char name[2 * LAS_NAME_SIZE];
  size_t offset;
  pc_type type;
  int shift, bits;
  double scale, shift_by; // value = stored * scale + shift_by
  double no_data;         // the stored value that means NaN; or NaN
} pc_las_item;

typedef struct {
  pc_las_item *items; // x, y, z, the format's own, and then extra bytes
  size_t count, capacity;
  size_t size; // of a point with these
} pc_las_layout;

// The items of a point format, with a header's scales and offsets.
bool pc_las_standard_items(pc_context *ctx, const char *header, int format, pc_las_layout *layout);

// The bytes that a description covers, or 0 if it is none. The second adds its items.
size_t pc_las_described_size(const char *description);
bool pc_las_described_items(pc_context *ctx, const char *description, pc_las_layout *layout);

// Describes one number, or with a negative type that many bytes of no stated meaning.
void pc_las_describe(char *description, const char *name, int type);

// The format that is like this one, and has colour.
int pc_las_with_colour(int format);

// What a cloud keeps of its LAS file, as one blob: this, and then the parts. Records that depend on
// the order of the points or on their compression are left out.
enum { LAS_HEADER, LAS_BEFORE, LAS_PADDING, LAS_AFTER, LAS_DESCRIPTIONS, LAS_PARTS };
typedef struct {
  size_t sizes[LAS_PARTS];
  size_t records_before, records_after;
  int colour_unit;
} pc_las_source;

static inline bool pc_las_record_is(const char *record, const char *user, int id) {
  return strncmp(record + LAS_USER, user, LAS_ID - LAS_USER) == 0 &&
         (id < 0 || pc_las_number(record, LAS_ID, PC_U16) == id);
}

// laz.c. These hold `count` points of `size` bytes. The second replaces a header with the
// compressed file.
const char *pc_laz_decode(pc_context *ctx, pc_text file, int count, size_t size, bool seekable);
bool pc_laz_encode(pc_context *ctx, pc_text *head, pc_text points);
