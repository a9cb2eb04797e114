// A module of its own, planecut.cpu: the instruction sets that this processor runs, best first.
// It loads before the kernels and their libraries do.
#include <lua.h>
#include <stdlib.h>

static void add(lua_State *L, const char *name) {
  lua_pushstring(L, name);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

// OpenBLAS starts a pool as it loads, which spins for longer than a frame takes and is never used.
// Only the command calls this, before the kernels load: a host's environment is its own.
static int forgo_blas_pool(lua_State *L) {
  (void)L;
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
  return 0;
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
  lua_pushcfunction(L, forgo_blas_pool);
  lua_setfield(L, -2, "forgo_blas_pool");
  return 1;
}
