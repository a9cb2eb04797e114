// A module of its own, planecut.cpu: the instruction sets that this processor runs, best first.
#include <lua.h>

static void add(lua_State *L, const char *name) {
  lua_pushstring(L, name);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

__attribute__((visibility("default"))) int luaopen_planecut_cpu(lua_State *L) {
  lua_newtable(L);
#ifdef __x86_64__
  int avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  if (avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    add(L, "avx512");
  if (avx2) add(L, "avx2");
#endif
  add(L, "portable");
  return 1;
}
