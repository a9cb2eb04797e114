// The C module. It is built once for each instruction set, and planecut.core loads the best.
#include "bind/bind.h"

#include "io/npy.h"

#include <unistd.h>

static int threads(lua_State *L) {
  if (!lua_isnoneornil(L, 1)) {
    lua_Integer count = luaL_checkinteger(L, 1);
    if (count < 1 || count > PC_MAX_THREADS)
      option_error(L, 1, "the thread count must be from 1 to %d", PC_MAX_THREADS);
    module_threads(L)->count = (int)count;
  }
  lua_pushinteger(L, module_threads(L)->count);
  return 1;
}

static int monotonic_clock(lua_State *L) {
  lua_pushnumber(L, pc_clock());
  return 1;
}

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

static int errors_reach_a_terminal(lua_State *L) { return lua_pushboolean(L, isatty(STDERR_FILENO)), 1; }

static const luaL_Reg FUNCTIONS[] = {{"threads", threads},
                                     {"clock", monotonic_clock},
                                     {"read_text", read_text},
                                     {"read_array", read_array},
                                     {"write_text", write_text},
                                     {"errors_reach_a_terminal", errors_reach_a_terminal},
                                     {"sweep", sweep_runs},
                                     {"simulate", simulate},
                                     {0}};

static const struct {
  const char *metatable, *name, *library;
  const luaL_Reg *functions, *methods[4];
} TYPES[] = {
    {IMAGE, "Image", "image", IMAGE_FUNCTIONS, {IMAGE_METHODS, IMAGE_STAGES}},
    {CLOUD, "Cloud", "cloud", CLOUD_FUNCTIONS, {CLOUD_METHODS, CLOUD_FIELDS, CLOUD_STAGES, CLOUD_CLUSTERS}},
    {LABELS, "Labels", "labels", LABELS_FUNCTIONS, {LABELS_METHODS}},
    {GRAPH, "Graph", "graph", GRAPH_FUNCTIONS, {GRAPH_METHODS}},
};

static void add_functions(lua_State *L, const luaL_Reg *functions, int state) {
  if (!functions) return;
  lua_pushvalue(L, state);
  luaL_setfuncs(L, functions, 1);
}

// Lua ignores what follows a hyphen in a module's name, so every build has this one entry.
__attribute__((visibility("default"))) int luaopen_planecut_kernels(lua_State *L) {
  luaL_checkversion(L);
  pc_parallel_start();
  push_module_state(L);
  int state = lua_gettop(L);
  lua_newtable(L);
  add_functions(L, FUNCTIONS, state), add_functions(L, SHAPE_FUNCTIONS, state),
      add_functions(L, PICTURE_FUNCTIONS, state);
  for (size_t t = 0; t < sizeof TYPES / sizeof *TYPES; t++) {
    luaL_newmetatable(L, TYPES[t].metatable);
    for (int k = 0; k < 4; k++) add_functions(L, TYPES[t].methods[k], state);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_setfield(L, -2, TYPES[t].name);
    lua_newtable(L);
    add_functions(L, TYPES[t].functions, state);
    lua_setfield(L, -2, TYPES[t].library);
  }
  return 1;
}
