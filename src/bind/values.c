// Bulk data across the boundary, as tables and as packed strings.
#include "bind/bind.h"

static bulk packed_bulk(lua_State *L, int index, int type) {
  if (type < 0) option_error(L, index, "a packed string needs the option 'type', such as 'u16' or 'f32'");
  size_t length, size = pc_type_size(type);
  const char *bytes = lua_tolstring(L, index, &length);
  if (length % size)
    option_error(L, index, "%I bytes are no whole number of %s", (lua_Integer)length, PC_TYPE_NAMES[type]);
  return (bulk){pc_dense(bytes, type), length / size, 0, !pc_is_float(type)};
}

// Copies the numbers of the table on top of the stack. `row` is 0 for a flat table.
static void copy_numbers(lua_State *L, int index, size_t row, size_t count, double *out, bool *whole) {
  for (size_t i = 1; i <= count; i++) {
    if (lua_rawgeti(L, -1, (lua_Integer)i) != LUA_TNUMBER) {
      const char *found = luaL_typename(L, -1),
                 *place = row ? lua_pushfstring(L, " of row %I", (lua_Integer)row) : "";
      option_error(L, index, "entry %I%s is %s, not a number", (lua_Integer)i, place, found);
    }
    *whole &= lua_isinteger(L, -1);
    out[i - 1] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
}

bulk check_bulk(lua_State *L, pc_context *ctx, int index, int type) {
  if (lua_type(L, index) == LUA_TSTRING) return packed_bulk(L, index, type);
  if (luaL_testudata(L, index, IMAGE)) return image_bulk(ctx, check_object(L, index, IMAGE));
  luaL_argexpected(L, lua_istable(L, index), index, "table or packed string");
  int top = lua_gettop(L);
  size_t rows = lua_rawlen(L, index);
  bool nested = lua_rawgeti(L, index, 1) == LUA_TTABLE;
  bulk b = {.row_length = nested ? lua_rawlen(L, -1) : 0, .whole = true};
  luaL_argcheck(L, rows <= INT_MAX && b.row_length <= INT_MAX, index, "the table is too long");
  b.count = nested ? rows * b.row_length : rows;
  double *numbers = PC_SCRATCH(ctx, double, b.count);
  check_call(ctx);
  lua_pushvalue(L, index);
  if (!nested) copy_numbers(L, index, 0, rows, numbers, &b.whole);
  for (size_t row = 1; nested && row <= rows; row++) {
    if (lua_rawgeti(L, index, (lua_Integer)row) != LUA_TTABLE || lua_rawlen(L, -1) != b.row_length)
      option_error(L, index, "row %I is not a table of %I numbers, as row 1 is", (lua_Integer)row,
                   (lua_Integer)b.row_length);
    copy_numbers(L, index, row, b.row_length, numbers + (row - 1) * b.row_length, &b.whole);
    lua_pop(L, 1);
  }
  lua_settop(L, top);
  b.column = pc_dense(numbers, PC_F64);
  return b;
}

void push_scalar(lua_State *L, pc_column column, size_t index) {
  lua_Integer whole = 0;
  bool is_u64 = column.type == PC_U64; // keeps its bits, which a double would round
  if (!pc_is_float(column.type) &&
      pc_convert(pc_dense(&whole, is_u64 ? PC_U64 : PC_I64), pc_column_from(column, index), 1) &&
      (!is_u64 || whole >= 0))
    lua_pushinteger(L, whole);
  else
    lua_pushnumber(L, pc_load(column, index));
}

int push_table(lua_State *L, const pc_column *columns, int width, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    if (width > 1) lua_createtable(L, width, 0);
    for (int k = 0; k < width; k++) {
      push_scalar(L, columns[k], i);
      if (width > 1) lua_rawseti(L, -2, k + 1);
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

int push_packed(lua_State *L, const pc_column *columns, int width, size_t count, pc_type type) {
  size_t size = pc_type_size(type);
  luaL_Buffer buffer;
  char *bytes = luaL_buffinitsize(L, &buffer, count * width * size);
  for (int k = 0; k < width; k++)
    if (!pc_convert((pc_column){bytes + k * size, type, width * size, false}, columns[k], count))
      return luaL_error(L, "the values do not fit the type '%s'", PC_TYPE_NAMES[type]);
  luaL_pushresultsize(&buffer, count * width * size);
  return 1;
}

static int check_index(lua_State *L, int index, int count) {
  lua_Integer value = luaL_checkinteger(L, index);
  if (value < 1 || value > count) option_error(L, index, "%I is not between 1 and %d", value, count);
  return (int)value - 1;
}

int check_position(lua_State *L, int count, int width) {
  if (lua_isnoneornil(L, 3)) return check_index(L, 2, count);
  luaL_argcheck(L, width > 0, 3, "there is no grid, so one index is enough");
  int column = check_index(L, 2, width);
  return check_index(L, 3, count / pc_maxi(width, 1)) * width + column;
}

void set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

void set_integer(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

int push_vector(lua_State *L, const double *vector, int length) {
  lua_createtable(L, length, 0);
  for (int k = 0; k < length; k++) {
    lua_pushnumber(L, vector[k]);
    lua_rawseti(L, -2, k + 1);
  }
  return 1;
}

void set_vector(lua_State *L, const char *key, const double *vector, int length) {
  push_vector(L, vector, length);
  lua_setfield(L, -2, key);
}

int push_grid_size(lua_State *L, int width, int height) {
  if (!width) {
    luaL_pushfail(L);
    return 1;
  }
  lua_pushinteger(L, width);
  lua_pushinteger(L, height);
  return 2;
}
