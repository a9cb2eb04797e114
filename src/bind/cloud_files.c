// Reading, joining and writing clouds.
#include "bind/bind.h"

#include "io/clouds.h"

static pc_column_names check_column_names(lua_State *L, pc_context *ctx, int index) {
  if (!index) return (pc_column_names){0};
  lua_Unsigned count = lua_istable(L, index) ? lua_rawlen(L, index) : 0;
  luaL_argcheck(L, count > 0 && count <= PC_MAX_COLUMNS, 2, "option 'columns' must be a list of names");
  const char **names = pc_scratch(ctx, count, sizeof *names);
  check_call(ctx);
  luaL_checkstack(L, (int)count + LUA_MINSTACK, NULL);
  for (int k = 0; k < (int)count; k++) { // they stay on the stack, safe from the collector
    luaL_argcheck(L, lua_rawgeti(L, index, k + 1) == LUA_TSTRING, 2,
                  "option 'columns' must be a list of names");
    names[k] = lua_tostring(L, -1);
  }
  return (pc_column_names){names, (int)count};
}

static int cloud_read(lua_State *L) {
  const char *path = check_path(L, 1);
  pc_context *ctx = begin_call(L, 2);
  int columns = 0;
  pc_cloud_hints hints = {0};
  READ_OPTIONS(L, 2, VALUE_OPTION("columns", &columns), STRING_OPTION("array", &hints.array),
               INTEGER_OPTION("scan", &hints.scan, 1, INT_MAX));
  hints.columns = check_column_names(L, ctx, columns);
  const pc_cloud *cloud = pc_read_cloud(ctx, path, hints);
  return ctx->failed ? push_file_error(ctx, path) : push_object(ctx, cloud, CLOUD);
}

static int cloud_write(lua_State *L) {
  static const char *const encodings[] = {"binary", "ascii", "binary_compressed", "binary_big_endian", NULL};
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const char *path = check_path(L, 2);
  pc_context *ctx = begin_call(L, 3);
  int encoding = PC_BINARY, precision = PC_SUFFICIENT;
  READ_OPTIONS(L, 3, CHOICE_OPTION("encoding", &encoding, encodings),
               CHOICE_OPTION("type", &precision, PC_TYPE_NAMES + PC_F32));
  pc_write_cloud(ctx, path, (pc_cloud_output){cloud, encoding, precision});
  return push_written(ctx, path);
}

static int cloud_concatenate(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  pc_context *ctx = begin_call(L, 1);
  int count = (int)pc_min((double)lua_rawlen(L, 1), INT_MAX - 1);
  const pc_cloud **parts = pc_scratch(ctx, count, sizeof(void *));
  check_call(ctx);
  lua_createtable(L, count, 0); // holds the parts, whatever a finalizer does to the list
  for (int p = 0; p < count; p++) {
    lua_rawgeti(L, 1, p + 1);
    if (!luaL_testudata(L, -1, CLOUD)) option_error(L, 1, "entry %d is not a cloud", p + 1);
    parts[p] = check_object(L, -1, CLOUD);
    lua_rawseti(L, -2, p + 1);
  }
  return push_object(ctx, pc_concatenate(ctx, parts, count), CLOUD);
}

const luaL_Reg CLOUD_FUNCTIONS[] = {
    {"new", cloud_new}, {"read", cloud_read}, {"concatenate", cloud_concatenate}, {0}};

const luaL_Reg CLOUD_FILES[] = {{"write", cloud_write}, {0}};
