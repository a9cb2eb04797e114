// The life of a call, and of the memory it makes.
//
// Each kept array is a userdata, so the collector sees its size. A result is a pointer in a box,
// whose user value is a table from address to userdata of all that it needs. A call is a
// to-be-closed value, so an error at any point returns its scratch memory.
#include "bind/bind.h"

#define CALL "planecut.Call"

typedef struct {
  pc_threads threads;
  pc_arena spare; // lent to one call at a time; the user value holds its reserve
} module_state;

typedef struct {
  pc_context context; // first, so that either pointer gives the other
  lua_State *L;
  module_state *module;
  int index; // on the stack; the arguments are below it
  lua_Hook hook;
  lua_State *main_thread;
} call;

enum { KEPT = 1, MODULE = 2, RESERVE = 3 }; // a call's user values

static pc_allocator allocator_of(lua_State *L) {
  pc_allocator allocator;
  allocator.resize = lua_getallocf(L, &allocator.state);
  return allocator;
}

// Also the finalizer, for a call in a coroutine that died and was never closed.
static int close_call(lua_State *L) {
  call *c = luaL_checkudata(L, 1, CALL);
  if (!c->module) return 0;
  pc_release(&c->context, 0);
  if (!c->module->spare.reserve) {
    c->module->spare = c->context.arena;
    lua_getiuservalue(L, 1, MODULE);
    lua_getiuservalue(L, 1, RESERVE);
    lua_setiuservalue(L, -2, 1);
  }
  c->module = NULL;
  lua_pushnil(L);
  lua_setiuservalue(L, 1, KEPT);
  lua_pushnil(L);
  lua_setiuservalue(L, 1, RESERVE);
  return 0;
}

void push_module_state(lua_State *L) {
  luaL_newmetatable(L, CALL);
  luaL_setfuncs(L, (const luaL_Reg[]){{"__close", close_call}, {"__gc", close_call}, {0}}, 0);
  lua_pop(L, 1);
  *(module_state *)lua_newuserdatauv(L, sizeof(module_state), 1) =
      (module_state){.threads.count = pc_default_threads()};
}

pc_threads *module_threads(lua_State *L) {
  return &((module_state *)lua_touserdata(L, lua_upvalueindex(1)))->threads;
}

// (kept table, size) -> the aligned address of a new array
static int new_array(lua_State *L) {
  char *block = lua_newuserdatauv(L, (size_t)lua_tointeger(L, 2) + PC_ALIGN, 0);
  block += -(uintptr_t)block & (PC_ALIGN - 1);
  lua_rawsetp(L, 1, block);
  lua_pushlightuserdata(L, block);
  return 1;
}

// (kept table, address, owner) -> address
static int hold_owner(lua_State *L) {
  lua_rawsetp(L, 1, lua_touserdata(L, 2));
  return 1;
}

// The code below the bindings must never be jumped out of, so what may raise runs protected.
static void *protect(call *c, lua_CFunction function, int arguments) {
  lua_State *L = c->L;
  lua_pushcfunction(L, function);
  lua_getiuservalue(L, c->index, KEPT);
  lua_rotate(L, -arguments - 2, 2);
  void *result = lua_pcall(L, arguments + 1, 1, 0) == LUA_OK ? lua_touserdata(L, -1) : NULL;
  lua_pop(L, 1);
  return result;
}

static void *keep(pc_context *ctx, size_t bytes) {
  call *c = (call *)ctx;
  if (!lua_checkstack(c->L, 4)) return NULL;
  lua_pushinteger(c->L, (lua_Integer)bytes);
  return protect(c, new_array, 1);
}

// Pushes what keeps an address alive, if the value at `index` is or holds it.
static bool push_owner(lua_State *L, int index, const void *address) {
  if (lua_type(L, index) != LUA_TUSERDATA) return false;
  if (lua_rawlen(L, index) == sizeof address && *(void **)lua_touserdata(L, index) == address) {
    lua_pushvalue(L, index);
    return true;
  }
  int top = lua_gettop(L);
  bool found = lua_getiuservalue(L, index, KEPT) == LUA_TTABLE && lua_rawgetp(L, -1, address) != LUA_TNIL;
  if (found) lua_remove(L, -2);
  lua_settop(L, top + found);
  return found;
}

static bool share(pc_context *ctx, const void *address) {
  call *c = (call *)ctx;
  if (!lua_checkstack(c->L, 6)) return false;
  for (int index = 1; index <= lua_gettop(c->L); index++) {
    if (!push_owner(c->L, index, address)) continue;
    lua_pushlightuserdata(c->L, (void *)address);
    lua_insert(c->L, -2);
    return protect(c, hold_owner, 2) != NULL;
  }
  return false;
}

// The stand-alone interpreter answers Ctrl-C by setting a hook, and other hosts can do the same.
static bool cancelled(const pc_context *ctx) {
  const call *c = (const call *)ctx;
  return lua_gethook(c->main_thread) != c->hook;
}

// (kept table, call, size) -> the address of the call's new reserve
static int new_reserve(lua_State *L) {
  void *block = lua_newuserdatauv(L, (size_t)lua_tointeger(L, 3), 0);
  lua_setiuservalue(L, 2, RESERVE);
  lua_pushlightuserdata(L, block);
  return 1;
}

// Takes the module's reserve, and grows it to what earlier calls needed if that can be had. It is a
// userdata because the collector paces itself by the memory that it sees, and would otherwise run
// several times a frame.
static void borrow_reserve(call *c) {
  lua_State *L = c->L;
  pc_arena *arena = &c->context.arena;
  *arena = c->module->spare;
  c->module->spare = (pc_arena){0};
  lua_getiuservalue(L, lua_upvalueindex(1), 1);
  lua_setiuservalue(L, c->index, RESERVE);
  if (arena->peak <= arena->capacity) return;
  size_t size = arena->peak + PC_ALIGN;
  arena->peak = 0;
  lua_pushvalue(L, c->index);
  lua_pushinteger(L, (lua_Integer)size);
  void *block = protect(c, new_reserve, 2);
  if (block) pc_set_reserve(arena, block, size);
}

pc_context *begin_call(lua_State *L, int arguments) {
  lua_settop(L, arguments);
  module_state *module = lua_touserdata(L, lua_upvalueindex(1));
  call *c = lua_newuserdatauv(L, sizeof *c, 3);
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  *c = (call){.L = L, .index = arguments + 1, .main_thread = lua_tothread(L, -1)};
  lua_pop(L, 1);
  c->hook = lua_gethook(c->main_thread);
  lua_createtable(L, 0, 4);
  lua_setiuservalue(L, -2, KEPT);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_setiuservalue(L, -2, MODULE);
  luaL_setmetatable(L, CALL);
  lua_toclose(L, -1);
  c->context = (pc_context){allocator_of(L), {0}, &module->threads, keep, share, cancelled, false, ""};
  c->module = module;
  borrow_reserve(c);
  return &c->context;
}

void check_call(pc_context *ctx) {
  if (ctx->failed) luaL_error(((call *)ctx)->L, "%s", ctx->message);
}

int push_object(pc_context *ctx, const void *object, const char *type) {
  call *c = (call *)ctx;
  check_call(ctx);
  *(const void **)lua_newuserdatauv(c->L, sizeof object, 1) = object;
  lua_getiuservalue(c->L, c->index, KEPT);
  lua_setiuservalue(c->L, -2, KEPT);
  luaL_setmetatable(c->L, type);
  return 1;
}

int push_file_error(pc_context *ctx, const char *path) {
  lua_State *L = ((call *)ctx)->L;
  luaL_pushfail(L);
  lua_pushfstring(L, "%s: %s", path, ctx->message);
  return 2;
}

int push_written(pc_context *ctx, const char *path) {
  if (ctx->failed) return push_file_error(ctx, path);
  lua_pushboolean(((call *)ctx)->L, true);
  return 1;
}
