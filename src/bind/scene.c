// How a result's planes lie to each other and to the rest of the scene, under planecut.result.
#include "bind/shapes.h"

#include "cloud/components.h"
#include "shape/pairs.h"
#include "shape/support.h"

// These two read the table on top of the stack.
static double number_field(lua_State *L, const char *key) {
  lua_getfield(L, -1, key);
  double value = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return isfinite(value) ? value : 0;
}

static bool vector_field(lua_State *L, const char *key, double vector[3]) {
  lua_getfield(L, -1, key);
  bool found = to_vector(L, lua_gettop(L), vector, 3) && pc_is_valid(vector);
  lua_pop(L, 1);
  if (!found) memset(vector, 0, 3 * sizeof *vector);
  return found;
}

pc_face *check_faces(lua_State *L, pc_context *ctx, int index, int *count) {
  luaL_checktype(L, index, LUA_TTABLE);
  *count = (int)lua_rawlen(L, index);
  pc_face *faces = PC_SCRATCH(ctx, pc_face, *count);
  check_call(ctx);
  for (int i = 0; i < *count; i++) {
    luaL_argexpected(L, lua_rawgeti(L, index, i + 1) == LUA_TTABLE, index, "list of planes");
    vector_field(L, "normal", faces[i].plane.n);
    faces[i].has_centroid = vector_field(L, "centroid", faces[i].centroid);
    faces[i].plane.d = number_field(L, "d");
    faces[i].count = number_field(L, "count");
    faces[i].rms = number_field(L, "rms");
    lua_pop(L, 1);
  }
  return faces;
}

// As Lua counts them.
static int push_places(lua_State *L, pc_context *ctx, int *places, int count) {
  check_call(ctx);
  for (int i = 0; i < count; i++) places[i]++;
  return push_table(L, (pc_column[]){pc_dense(places, PC_I32)}, 1, count);
}

// (planes, angle, gap) -> for each plane, the place of its group's first
int group_coplanar(lua_State *L) {
  double angle = luaL_checknumber(L, 2), gap = luaL_optnumber(L, 3, -1);
  pc_context *ctx = begin_call(L, 1);
  int count;
  const pc_face *faces = check_faces(L, ctx, 1, &count);
  return push_places(L, ctx, pc_group_coplanar(ctx, faces, count, angle, gap), count);
}

// (planes before, planes after, angle, gap, scale) -> for each plane after, its place before or 0
int match_planes(lua_State *L) {
  pc_match_limits limits = {luaL_checknumber(L, 3), luaL_checknumber(L, 4), luaL_checknumber(L, 5)};
  pc_context *ctx = begin_call(L, 2);
  int before_count, count;
  const pc_face *before = check_faces(L, ctx, 1, &before_count), *after = check_faces(L, ctx, 2, &count);
  return push_places(L, ctx, pc_match_faces(ctx, before, before_count, after, count, limits), count);
}

// (image or cloud, labels) -> a pc_scatter for each label from 0, packed
int label_scatters(lua_State *L) {
  pc_source source = check_source(L);
  pc_context *ctx = begin_call(L, 2);
  const pc_scatter *scatters = pc_scatters(ctx, &source);
  check_call(ctx);
  lua_pushlstring(L, (const char *)scatters, (source.labels.top + (size_t)1) * sizeof *scatters);
  return 1;
}

// (image or cloud, labels, planes) -> { { on =, behind =, resting =, bounds = }, ... }
int weigh_supports(lua_State *L) {
  pc_source source = check_source(L);
  pc_context *ctx = begin_call(L, 3);
  int count;
  const pc_face *faces = check_faces(L, ctx, 3, &count);
  const pc_support *supports = pc_weigh_supports(ctx, &source, faces, count);
  check_call(ctx);
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_createtable(L, 0, 4);
    set_number(L, "on", supports[i].on);
    set_number(L, "behind", supports[i].behind);
    set_number(L, "resting", supports[i].resting);
    lua_pushboolean(L, pc_bounds_scene(&supports[i]));
    lua_setfield(L, -2, "bounds");
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

// (depth) -> up, ahead, and the sensor's place
int view_directions(lua_State *L) {
  const pc_image *depth = check_range_image(L, 1);
  double up[3], ahead[3];
  pc_view_directions(depth, up, ahead);
  push_vector(L, up, 3);
  push_vector(L, ahead, 3);
  push_vector(L, depth->rays.origin, 3);
  return 3;
}

int cloud_components(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  double gap = 0;
  int min_size = 1;
  READ_OPTIONS(L, 2, POSITIVE_OPTION("gap", &gap), INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  luaL_argcheck(L, gap > 0, 2, "the option 'gap' is needed");
  return push_object(ctx, pc_cloud_components(ctx, cloud, gap, min_size), LABELS);
}
