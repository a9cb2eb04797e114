// Number types, and the one converter that files, packed strings and fields all go through.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  PC_I8,
  PC_U8,
  PC_I16,
  PC_U16,
  PC_I32,
  PC_U32,
  PC_I64,
  PC_U64,
  PC_F32,
  PC_F64,
  PC_TYPE_COUNT
} pc_type;

extern const char *const PC_TYPE_NAMES[PC_TYPE_COUNT + 1]; // ends with NULL

// Numbers of one type at even distances in memory, which need not be aligned.
typedef struct {
  void *data;
  pc_type type;
  size_t stride; // bytes
  bool big_endian;
} pc_column;

static inline bool pc_is_float(pc_type type) { return type >= PC_F32; }
static inline bool pc_is_long(pc_type type) { return type == PC_I64 || type == PC_U64; }
static inline size_t pc_type_size(pc_type type) {
  return (size_t)1 << (pc_is_float(type) ? type - PC_F32 + 2 : type / 2);
}

// 'i', 'u' or 'f', in either case, and a size in bytes. False if there is no such type.
bool pc_type_of(char kind, long size, pc_type *type);
static inline char pc_type_kind(pc_type type) { return "iuf"[pc_is_float(type) ? 2 : type % 2]; }

static inline pc_column pc_dense(const void *data, pc_type type) {
  return (pc_column){(void *)data, type, pc_type_size(type), false};
}

static inline pc_column pc_column_from(pc_column column, size_t first) {
  column.data = (char *)column.data + first * column.stride;
  return column;
}

// Number k of each group of `width`.
static inline pc_column pc_component(pc_column column, int k, int width) {
  column = pc_column_from(column, k);
  column.stride *= width;
  return column;
}

// Equal types keep their bits. False if an integer type could not hold a value, which is then 0.
bool pc_convert(pc_column to, pc_column from, size_t count);

// The same from IEEE 754 binary16, whose bits `from` has as u16.
bool pc_convert_halves(pc_column to, pc_column from, size_t count);

double pc_load(pc_column column, size_t index);
bool pc_store(pc_column column, size_t index, double value);
