// A module of its own, planecut.cpu: the instruction sets that this processor runs, best first.
// It loads before the kernels and their libraries do.
#include <lua.h>
#include <malloc.h>
#include <stdlib.h>

static void add(lua_State *L, const char *name) {
  lua_pushstring(L, name);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

// Only the command calls this, before the kernels load: a host's process is its own. OpenBLAS starts a pool
// as it loads, which spins for longer than a frame takes and is never used. And glibc would hand each dropped
// frame back to the kernel, to fault it in again for the next.
static int tune_process(lua_State *L) {
  enum { LARGEST_FRAME = 32 << 20, KEPT_FREE = 128 << 20 }; // bytes
  (void)L;
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
  mallopt(M_MMAP_THRESHOLD, LARGEST_FRAME);
  mallopt(M_TRIM_THRESHOLD, KEPT_FREE);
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
  lua_pushcfunction(L, tune_process);
  lua_setfield(L, -2, "tune_process");
  return 1;
}
