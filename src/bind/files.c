// File access for the readers and writers in Lua.
#include "bind/bind.h"

#include "io/npy.h"

// (path, most bytes) -> a file's text as UTF-8, for the readers written in Lua
static int read_text(lua_State *L) {
  const char *path = check_path(L, 1);
  lua_Integer limit = luaL_checkinteger(L, 2);
  pc_context *ctx = begin_call(L, 2);
  pc_text text;
  if (!pc_read_small_file(ctx, path, (size_t)limit, &text) || !pc_decode_text(ctx, &text))
    return push_file_error(ctx, path);
  lua_pushlstring(L, text.at, pc_length(text));
  return 1;
}

// (path of an .npz, name) -> that array's numbers
static int read_array(lua_State *L) {
  const char *path = check_path(L, 1), *name = luaL_checkstring(L, 2);
  pc_context *ctx = begin_call(L, 2);
  pc_text file;
  pc_npy array;
  if (!pc_read_file(ctx, path, &file) || !pc_unpack_npz(ctx, &file, name) || !pc_read_npy(ctx, file, &array))
    return push_file_error(ctx, path);
  return push_table(L, &array.values, 1, array.fields.count ? 0 : array.fields.rows);
}

static bool emit_text(pc_context *ctx, FILE *out, const void *subject) {
  const pc_text *text = subject;
  fwrite(text->at, 1, pc_length(*text), out);
  return !ctx->failed;
}

// (path, text): an atomic write, for the writers in Lua
static int write_text(lua_State *L) {
  size_t length;
  const char *path = check_path(L, 1), *text = luaL_checklstring(L, 2, &length);
  pc_context *ctx = begin_call(L, 2);
  pc_write_file(ctx, path, emit_text, &(pc_text){text, text + length});
  return push_written(ctx, path);
}

const luaL_Reg FILE_FUNCTIONS[] = {
    {"read_text", read_text}, {"read_array", read_array}, {"write_text", write_text}, {0}};
