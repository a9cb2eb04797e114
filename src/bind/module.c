// The C module. It is built once for each instruction set, and planecut.core loads the best.
#include "bind/bind.h"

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

static int errors_reach_a_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(STDERR_FILENO));
  return 1;
}

static const luaL_Reg FUNCTIONS[] = {
    {"threads", threads},  {"clock", monotonic_clock}, {"errors_reach_a_terminal", errors_reach_a_terminal},
    {"sweep", sweep_runs}, {"simulate", simulate},     {0}};

enum { MAX_TABLES = 16 }; // of a type's methods

static const struct {
  const char *metatable, *name, *library;
  const luaL_Reg *functions, *methods[MAX_TABLES];
} TYPES[] = {
    {IMAGE,
     "Image",
     "image",
     IMAGE_FUNCTIONS,
     {IMAGE_METHODS, IMAGE_FILES, IMAGE_STAGES, REGION_STAGES, IMAGE_FEATURES, IMAGE_MEANSHIFT, IMAGE_VOTING,
      CLUSTERING}},
    {CLOUD,
     "Cloud",
     "cloud",
     CLOUD_FUNCTIONS,
     {CLOUD_METHODS, CLOUD_FILES, CLOUD_FIELDS, CLOUD_STAGES, REGION_STAGES, CLOUD_CLUSTERS, CLOUD_FEATURES,
      CLOUD_MEANSHIFT, CLUSTERING}},
    {LABELS, "Labels", "labels", LABELS_FUNCTIONS, {LABELS_METHODS}},
    {GRAPH, "Graph", "graph", GRAPH_FUNCTIONS, {GRAPH_METHODS, REGION_GRAPH_METHODS}},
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
  load_default_model(L);
  push_module_state(L);
  int state = lua_gettop(L);
  lua_newtable(L);
  add_functions(L, FUNCTIONS, state);
  add_functions(L, FILE_FUNCTIONS, state);
  add_functions(L, COMMAND_FUNCTIONS, state);
  add_functions(L, SHAPE_FUNCTIONS, state);
  add_functions(L, PICTURE_FUNCTIONS, state);
  for (size_t t = 0; t < sizeof TYPES / sizeof *TYPES; t++) {
    luaL_newmetatable(L, TYPES[t].metatable);
    for (int k = 0; k < MAX_TABLES; k++) add_functions(L, TYPES[t].methods[k], state);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_setfield(L, -2, TYPES[t].name);
    lua_newtable(L);
    add_functions(L, TYPES[t].functions, state);
    lua_setfield(L, -2, TYPES[t].library);
  }
  return 1;
}
