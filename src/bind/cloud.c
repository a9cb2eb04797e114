// Selecting from, moving and describing clouds.
#include "bind/bind.h"

const pc_labels *check_labels_for(lua_State *L, int index, const pc_cloud *cloud) {
  const pc_labels *labels = check_object(L, index, LABELS);
  if (labels->count != cloud->count)
    option_error(L, index, "there are %d labels for %d points", labels->count, cloud->count);
  return labels;
}

// Argument 3 is one label or a list of them; without it, every label but 0 is wanted.
static int select_labelled(lua_State *L, pc_context *ctx, const pc_cloud *cloud, int *chosen) {
  const pc_labels *labels = check_labels_for(L, 2, cloud);
  bool *wanted = pc_check_dense(ctx, labels) ? PC_SCRATCH(ctx, bool, labels->top + 1) : NULL;
  check_call(ctx);
  for (int label = 0; label <= labels->top; label++) wanted[label] = label && lua_isnil(L, 3);
  double one = lua_isnil(L, 3) || lua_istable(L, 3) ? -1 : (double)luaL_checkinteger(L, 3);
  bulk list = lua_istable(L, 3) ? check_bulk(L, ctx, 3, PC_I32)
                                : (bulk){.column = pc_dense(&one, PC_F64), .count = 1};
  for (size_t k = 0; k < list.count; k++) {
    double label = pc_load(list.column, k);
    luaL_argcheck(L, label == floor(label), 3, "labels are whole numbers");
    if (label >= 0 && label <= labels->top) wanted[(int)label] = true;
  }
  int count = 0;
  for (int i = 0; i < cloud->count; i++) {
    chosen[count] = i;
    count += wanted[labels->data[i]];
  }
  return count;
}

// A table of booleans, or a string with a byte for each point.
static int select_masked(lua_State *L, const pc_cloud *cloud, int *chosen) {
  const char *bytes = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : NULL;
  luaL_argexpected(L, bytes || lua_istable(L, 2), 2, "labels or a mask");
  if (lua_rawlen(L, 2) != (size_t)cloud->count)
    option_error(L, 2, "the mask has %I entries for %d points", (lua_Integer)lua_rawlen(L, 2), cloud->count);
  int count = 0;
  for (int i = 0; i < cloud->count; i++) {
    if (!bytes && lua_rawgeti(L, 2, i + 1) != LUA_TBOOLEAN)
      option_error(L, 2, "entry %d of the mask is not true or false", i + 1);
    chosen[count] = i;
    count += bytes ? bytes[i] != 0 : lua_toboolean(L, -1);
    if (!bytes) lua_pop(L, 1);
  }
  return count;
}

static int cloud_select(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 3);
  int *chosen = PC_SCRATCH(ctx, int, cloud->count);
  check_call(ctx);
  int count =
      luaL_testudata(L, 2, LABELS) ? select_labelled(L, ctx, cloud, chosen) : select_masked(L, cloud, chosen);
  return push_object(ctx, pc_take(ctx, cloud, chosen, count), CLOUD);
}

// 1 for each point in the box that argument 2 gives.
static pc_labels *mark_inside(lua_State *L, pc_context *ctx, const pc_cloud *cloud) {
  double low[3] = {-INFINITY, -INFINITY, -INFINITY}, high[3] = {INFINITY, INFINITY, INFINITY};
  READ_OPTIONS(L, 2, BOUND_OPTION("min", low), BOUND_OPTION("max", high));
  pc_labels *marks = pc_labels_of(ctx, cloud);
  check_call(ctx);
  marks->top = 1;
  for (int i = 0; i < cloud->count; i++) {
    marks->data[i] = pc_is_valid(cloud->points[i]);
    for (int k = 0; k < 3; k++)
      marks->data[i] &= (cloud->points[i][k] >= low[k]) & (cloud->points[i][k] <= high[k]);
  }
  return marks;
}

static int cloud_inside(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, mark_inside(L, ctx, cloud), LABELS);
}

static int cloud_crop(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  const pc_labels *marks = mark_inside(L, ctx, cloud);
  int *chosen = PC_SCRATCH(ctx, int, cloud->count), count = 0;
  check_call(ctx);
  for (int i = 0; i < cloud->count; i++) {
    chosen[count] = i;
    count += marks->data[i];
  }
  return push_object(ctx, pc_take(ctx, cloud, chosen, count), CLOUD);
}

static int cloud_transform(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  bulk data = check_bulk(L, ctx, 2, PC_F64);
  double m[4][4] = {[3][3] = 1};
  luaL_argcheck(L, (data.count == 12 || data.count == 16) && (data.row_length == 0 || data.row_length == 4),
                2, "a 3x4 or 4x4 matrix is needed, row by row");
  pc_convert(pc_dense(m, PC_F64), data.column, data.count);
  for (int k = 0; k < 12; k++) luaL_argcheck(L, isfinite(m[k / 4][k % 4]), 2, "the matrix must be finite");
  luaL_argcheck(L, fabs(m[3][0]) + fabs(m[3][1]) + fabs(m[3][2]) + fabs(m[3][3] - 1) < 1e-6, 2,
                "the last row must be 0, 0, 0, 1; is the matrix transposed?");
  return push_object(ctx, pc_transform(ctx, cloud, m), CLOUD);
}

static int cloud_with_viewpoint(lua_State *L) {
  const pc_cloud *model = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  double place[3] = {0};
  luaL_argcheck(L, lua_isnil(L, 2) || (to_vector(L, 2, place, 3) && pc_is_valid(place)), 2,
                "a viewpoint is { x, y, z }, or nil for none");
  pc_cloud *cloud = pc_cloud_like(ctx, model, "", 0);
  check_call(ctx);
  cloud->has_viewpoint = !lua_isnil(L, 2);
  memcpy(cloud->viewpoint, place, sizeof place);
  return push_object(ctx, cloud, CLOUD);
}

static int cloud_viewpoint(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  if (!cloud->has_viewpoint) {
    luaL_pushfail(L);
    return 1;
  }
  return push_vector(L, cloud->viewpoint, 3);
}

static int cloud_bounds(lua_State *L) {
  double low[3], high[3];
  if (!pc_bounds(check_object(L, 1, CLOUD), low, high)) {
    luaL_pushfail(L);
    return 1;
  }
  return push_vector(L, low, 3) + push_vector(L, high, 3);
}

static int cloud_image(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 1);
  const double *sensor = pc_find_sensor(cloud);
  if (sensor) return push_object(ctx, pc_image_from_cloud(ctx, cloud, sensor), IMAGE);
  luaL_pushfail(L);
  lua_pushstring(L, pc_why_no_image(cloud));
  return 2;
}

static int cloud_length(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  lua_pushinteger(L, cloud->count);
  return 1;
}

static int cloud_size(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  return push_grid_size(L, cloud->width, cloud->height);
}

static int cloud_tostring(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const char *size = cloud->width ? lua_pushfstring(L, "%dx%d", cloud->width, cloud->height)
                                  : lua_pushfstring(L, "%d", cloud->count);
  lua_pushfstring(L, "Cloud of %s points", size);
  for (int k = 0; k < cloud->field_count; k++) {
    lua_pushfstring(L, "%s%s%s", k ? ", " : " (", cloud->fields[k].name,
                    k + 1 == cloud->field_count ? ")" : "");
    lua_concat(L, 2);
  }
  return 1;
}

const luaL_Reg CLOUD_METHODS[] = {
    {"size", cloud_size},           {"bounds", cloud_bounds},
    {"viewpoint", cloud_viewpoint}, {"with_viewpoint", cloud_with_viewpoint},
    {"select", cloud_select},       {"crop", cloud_crop},
    {"inside", cloud_inside},       {"transform", cloud_transform},
    {"image", cloud_image},         {"__len", cloud_length},
    {"__tostring", cloud_tostring}, {0},
};
