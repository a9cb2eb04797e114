// Options tables: every key must be known, and every value of the right type and in range.
#include "bind/bind.h"

int option_error(lua_State *L, int index, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  return luaL_argerror(L, index, message);
}

// Describes a value without running its metamethods.
static const char *describe(lua_State *L, int index) {
  if (lua_type(L, index) == LUA_TSTRING) return lua_pushfstring(L, "'%s'", lua_tostring(L, index));
  if (lua_type(L, index) != LUA_TNUMBER) return lua_pushfstring(L, "a %s", luaL_typename(L, index));
  lua_pushvalue(L, index);
  return lua_tostring(L, -1);
}

static void append_name(lua_State *L, const char *name, bool first) {
  lua_pushfstring(L, first ? "%s" : ", %s", name);
  if (!first) lua_concat(L, 2);
}

static void check_keys(lua_State *L, int index, const option *options) {
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    const option *known = options;
    while (known->name && !(lua_type(L, -2) == LUA_TSTRING && strcmp(known->name, lua_tostring(L, -2)) == 0))
      known++;
    if (known->name) continue;
    const char *key = describe(L, -2);
    for (known = options; known->name; known++) append_name(L, known->name, known == options);
    option_error(L, index, "unknown option %s; valid: %s", key, options->name ? lua_tostring(L, -1) : "none");
  }
}

bool to_vector(lua_State *L, int index, double *vector, int length) {
  if (!lua_istable(L, index) || lua_rawlen(L, index) != (size_t)length) return false;
  bool numbers = true;
  for (int k = 0; k < length; k++) {
    numbers &= lua_rawgeti(L, index, k + 1) == LUA_TNUMBER && !isnan(vector[k] = lua_tonumber(L, -1));
    lua_pop(L, 1);
  }
  return numbers;
}

static bool to_choice(lua_State *L, const option *o) {
  for (int k = 0; lua_type(L, -1) == LUA_TSTRING && o->choices[k]; k++)
    if (strcmp(o->choices[k], lua_tostring(L, -1)) == 0) {
      *(int *)o->target = k;
      return true;
    }
  return false;
}

// Stores the value on top of the stack, if it fits.
static bool store(lua_State *L, const option *o) {
  double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
  bool in_range = number >= o->low && number <= o->high;
  switch (o->kind) {
  case NUMBER:
    *(double *)o->target = number;
    return in_range;
  case INTEGER:
    return in_range && (*(int *)o->target = (int)number) == number;
  case BOOLEAN:
    *(bool *)o->target = lua_toboolean(L, -1);
    return lua_isboolean(L, -1);
  case CHOICE:
    return to_choice(L, o);
  case STRING:
    return lua_type(L, -1) == LUA_TSTRING && (*(const char **)o->target = lua_tostring(L, -1));
  case VECTOR:
    return to_vector(L, -1, o->target, 3) && (isinf(o->high) || pc_is_valid(o->target));
  default:
    *(int *)o->target = lua_gettop(L);
    return true;
  }
}

static const char *expectation(lua_State *L, const option *o) {
  switch (o->kind) {
  case NUMBER:
    if (o->high < 1e300) return lua_pushfstring(L, "a number from %f to %f", o->low, o->high);
    return o->low > 0 ? "a positive number" : o->low == 0 ? "a number of 0 or more" : "a finite number";
  case INTEGER:
    return lua_pushfstring(L, "an integer from %d to %d", (int)o->low, (int)o->high);
  case BOOLEAN:
    return "true or false";
  case STRING:
    return "a string";
  case VECTOR:
    return "a table of 3 finite numbers";
  default:
    for (int k = 0; o->choices[k]; k++) append_name(L, o->choices[k], k == 0);
    return lua_pushfstring(L, "one of %s", lua_tostring(L, -1));
  }
}

void read_options(lua_State *L, int index, const option *options) {
  if (lua_isnoneornil(L, index)) return;
  luaL_argexpected(L, lua_istable(L, index), index, "table of options");
  check_keys(L, index, options);
  for (const option *o = options; o->name; o++) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    bool given = lua_getfield(L, index, o->name) != LUA_TNIL;
    if (given && !store(L, o)) {
      const char *value = describe(L, -1);
      option_error(L, index, "option '%s' must be %s, not %s", o->name, expectation(L, o), value);
    }
    if (!given || (o->kind != VALUE && o->kind != STRING)) lua_pop(L, 1);
  }
}

const void *option_object(lua_State *L, int index, const char *name, int value, const char *type) {
  void **box = value ? luaL_testudata(L, value, type) : NULL;
  if (value && !box)
    option_error(L, index, "option '%s' must be a %s, not %s", name, type, describe(L, value));
  return box ? *box : NULL;
}

const char *check_path(lua_State *L, int index) {
  size_t length = 0;
  luaL_checktype(L, index, LUA_TSTRING);
  const char *path = lua_tolstring(L, index, &length);
  luaL_argcheck(L, strlen(path) == length, index, "a path cannot hold a zero byte");
  return path;
}
