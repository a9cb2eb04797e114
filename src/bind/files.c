// File access for the readers and writers in Lua.
#include "bind/bind.h"

#include "io/images.h"
#include "io/npy.h"
#include "io/optional.h"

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

// (path of an .npy or .npz, [name]) -> that array's numbers, row by row
static int read_array(lua_State *L) {
  const char *path = check_path(L, 1), *name = luaL_optstring(L, 2, NULL);
  pc_context *ctx = begin_call(L, 2);
  pc_text file;
  pc_npy array;
  if (!pc_read_file(ctx, path, &file) || (pc_is_zip(file) && !pc_unpack_npz(ctx, &file, name, "")) ||
      !pc_read_npy(ctx, file, &array))
    return push_file_error(ctx, path);
  return push_table(L, &array.values, 1, array.fields.count ? 0 : array.fields.rows);
}

static int read_colour(lua_State *L) {
  const char *path = check_path(L, 1);
  pc_context *ctx = begin_call(L, 1);
  const pc_image *image = pc_read_colours(ctx, path);
  return ctx->failed ? push_file_error(ctx, path) : push_object(ctx, image, IMAGE);
}

// () -> the functions of the optional module geos
static int load_geos(lua_State *L) {
  pc_context *ctx = begin_call(L, 0);
  lua_CFunction open = (lua_CFunction)pc_load_optional(ctx, PC_GEOS);
  if (open) return open(L);
  lua_pushstring(L, ctx->message);
  return lua_error(L);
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

const luaL_Reg FILE_FUNCTIONS[] = {{"read_text", read_text},     {"read_array", read_array},
                                   {"read_colour", read_colour}, {"load_geos", load_geos},
                                   {"write_text", write_text},   {0}};
