#include "base/scalar.h"

#include "base/numeric.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "planecut needs a little-endian machine");

enum { BLOCK = 512 }; // numbers converted at a time, through doubles

const char *const PC_TYPE_NAMES[] = {"i8",  "u8",  "i16", "u16", "i32", "u32",
                                     "i64", "u64", "f32", "f64", NULL};

// Name, C type, and the range it holds: from the first bound to just below the second.
#define INTEGER_TYPES(X)                                                                                     \
  X(PC_I8, int8_t, -0x1p7, 0x1p7)                                                                            \
  X(PC_U8, uint8_t, 0, 0x1p8)                                                                                \
  X(PC_I16, int16_t, -0x1p15, 0x1p15)                                                                        \
  X(PC_U16, uint16_t, 0, 0x1p16)                                                                             \
  X(PC_I32, int32_t, -0x1p31, 0x1p31)                                                                        \
  X(PC_U32, uint32_t, 0, 0x1p32)                                                                             \
  X(PC_I64, int64_t, -0x1p63, 0x1p63)                                                                        \
  X(PC_U64, uint64_t, 0, 0x1p64)

bool pc_type_of(char kind, long size, pc_type *type) {
  for (*type = 0; *type < PC_TYPE_COUNT; ++*type)
    if (pc_type_kind(*type) == (kind | 0x20) && (long)pc_type_size(*type) == size) return true;
  return false;
}

static inline void copy_sized(pc_column to, pc_column from, size_t count, size_t size) {
  bool swap = to.big_endian != from.big_endian;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    memcpy(&bits, (char *)from.data + i * from.stride, size);
    if (swap) bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    memcpy((char *)to.data + i * to.stride, &bits, size);
  }
}

static void copy_bits(pc_column to, pc_column from, size_t count) {
  size_t size = pc_type_size(to.type);
  if (to.stride == size && from.stride == size && to.big_endian == from.big_endian)
    memcpy(to.data, from.data, count * size);
  else if (size == 1)
    copy_sized(to, from, count, 1);
  else if (size == 2)
    copy_sized(to, from, count, 2);
  else if (size == 4)
    copy_sized(to, from, count, 4);
  else
    copy_sized(to, from, count, 8);
}

typedef union {
#define MEMBER(name, type, ...) type name[BLOCK];
  INTEGER_TYPES(MEMBER) MEMBER(PC_F32, float, ) MEMBER(PC_F64, double, )
} block;

static void widen(double *to, const block *from, pc_type type, size_t count) {
  switch (type) {
#define WIDEN(name, ...)                                                                                     \
  case name:                                                                                                 \
    for (size_t i = 0; i < count; i++) to[i] = (double)from->name[i];                                        \
    break;
    INTEGER_TYPES(WIDEN) WIDEN(PC_F32, ) WIDEN(PC_F64, ) default : break;
  }
}

static bool narrow(block *to, const double *from, pc_type type, size_t count) {
  bool exact = true;
  switch (type) {
#define NARROW(name, type, low, high)                                                                        \
  case name:                                                                                                 \
    for (size_t i = 0; i < count; i++) {                                                                     \
      to->name[i] = (type)(from[i] >= (low) && from[i] < (high) ? from[i] : 0);                              \
      exact &= (double)to->name[i] == from[i];                                                               \
    }                                                                                                        \
    break;
    INTEGER_TYPES(NARROW)
  case PC_F32:
    for (size_t i = 0; i < count; i++) to->PC_F32[i] = (float)from[i];
    break;
  default:
    memcpy(to, from, count * sizeof *from);
  }
  return exact;
}

// Between i64 and u64, which a double would round.
static bool change_sign(pc_column to, pc_column from, size_t count) {
  bool exact = true;
  for (size_t i = 0; i < count; i++) {
    int64_t bits = 0;
    copy_bits(pc_dense(&bits, from.type), pc_column_from(from, i), 1);
    exact &= bits >= 0;
    copy_bits(pc_column_from(to, i), pc_dense(&(int64_t){bits < 0 ? 0 : bits}, to.type), 1);
  }
  return exact;
}

static bool is_plain(pc_column column, pc_type type) {
  return column.type == type && column.stride == pc_type_size(type) && !column.big_endian;
}

// A depth camera's frames are too many to go through doubles.
static bool words_to_floats(char *to, const char *from, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint16_t word;
    memcpy(&word, from + i * sizeof word, sizeof word);
    memcpy(to + i * sizeof(float), &(float){word}, sizeof(float));
  }
  return true;
}

bool pc_convert(pc_column to, pc_column from, size_t count) {
  if (is_plain(from, PC_U16) && is_plain(to, PC_F32)) return words_to_floats(to.data, from.data, count);
  if (to.type != from.type && pc_is_long(to.type) && pc_is_long(from.type))
    return change_sign(to, from, count);
  bool exact = true;
  if (to.type == from.type && count) copy_bits(to, from, count);
  for (size_t first = 0; to.type != from.type && first < count; first += BLOCK) {
    size_t length = count - first < BLOCK ? count - first : BLOCK;
    block packed;
    double wide[BLOCK];
    copy_bits(pc_dense(&packed, from.type), pc_column_from(from, first), length);
    widen(wide, &packed, from.type, length);
    exact &= narrow(&packed, wide, to.type, length);
    copy_bits(pc_column_from(to, first), pc_dense(&packed, to.type), length);
  }
  return exact;
}

static float widen_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float finite = ldexpf((float)(exponent ? fraction + 1024 : 2 * fraction), exponent - 25);
  return (bits >> 15 ? -1.0F : 1.0F) * (exponent < 31 ? finite : fraction ? NAN : INFINITY);
}

bool pc_convert_halves(pc_column to, pc_column from, size_t count) {
  bool exact = true;
  for (size_t first = 0; first < count; first += BLOCK) {
    size_t length = count - first < BLOCK ? count - first : BLOCK;
    uint16_t bits[BLOCK];
    float wide[BLOCK];
    copy_bits(pc_dense(bits, PC_U16), pc_column_from(from, first), length);
    for (size_t i = 0; i < length; i++) wide[i] = widen_half(bits[i]);
    exact &= pc_convert(pc_column_from(to, first), pc_dense(wide, PC_F32), length);
  }
  return exact;
}

double pc_load(pc_column column, size_t index) {
  double value = 0;
  pc_convert(pc_dense(&value, PC_F64), pc_column_from(column, index), 1);
  return value;
}

bool pc_store(pc_column column, size_t index, double value) {
  return pc_convert(pc_column_from(column, index), pc_dense(&value, PC_F64), 1);
}
