// The geometry of one plane, under planecut.result.
#include "bind/shapes.h"

static pc_source check_data(lua_State *L) {
  if (luaL_testudata(L, 1, CLOUD)) return (pc_source){.cloud = check_object(L, 1, CLOUD)};
  return (pc_source){.depth = check_range_image(L, 1)};
}

pc_source check_source(lua_State *L) {
  pc_source source = check_data(L);
  source.labels = source.cloud ? *check_labels_for(L, 2, source.cloud) : check_labels_on(L, source.depth);
  return source;
}

static const pc_chart *check_charts(lua_State *L, pc_context *ctx, int index, int *count) {
  bulk data = check_bulk(L, ctx, index, PC_F64);
  *count = (int)(data.count * sizeof(double) / sizeof(pc_chart));
  pc_chart *charts = PC_SCRATCH(ctx, pc_chart, *count);
  check_call(ctx);
  pc_convert(pc_dense(charts, PC_F64), data.column, *count * sizeof(pc_chart) / sizeof(double));
  for (int c = 0; c < *count; c++)
    luaL_argcheck(
        L, pc_is_valid(charts[c].origin) && fabs(pc_dot(charts[c].axes[2], charts[c].axes[2]) - 1) < 1e-6,
        index, "a plane needs a unit normal and a finite centroid");
  return charts;
}

const pc_chart *check_chart(lua_State *L, pc_context *ctx, int index) {
  int count;
  const pc_chart *chart = check_charts(L, ctx, index, &count);
  luaL_argcheck(L, count == 1, index, "one chart is needed");
  return chart;
}

static void push_ring(lua_State *L, const pc_ring *ring) {
  push_vector(L, (const double *)ring->points, 2 * ring->count);
  set_number(L, "area", ring->area);
}

// (image or cloud, labels, charts, tolerance) -> { { label =, area =, x, y, x, y, ... }, ... }
static int rings(lua_State *L) {
  pc_source source = check_source(L);
  double tolerance = luaL_optnumber(L, 4, 0);
  pc_context *ctx = begin_call(L, 4);
  int count;
  const pc_chart *charts = check_charts(L, ctx, 3, &count);
  pc_rings found = {0};
  if (source.cloud)
    pc_outline_cloud(ctx, source.cloud, &source.labels, charts, count, tolerance, &found);
  else
    pc_outline_image(ctx, source.depth, &source.labels, charts, count, tolerance, &found);
  check_call(ctx);
  lua_createtable(L, (int)found.count, 0);
  for (size_t r = 0; r < found.count; r++) {
    push_ring(L, &found.list[r]);
    set_integer(L, "label", found.list[r].label);
    lua_rawseti(L, -2, (lua_Integer)r + 1);
  }
  return 1;
}

// ({ x, y, x, y, ... }) -> the rings of their convex hull, and of their rectangle of least area
static int hull(lua_State *L) {
  pc_context *ctx = begin_call(L, 1);
  bulk data = check_bulk(L, ctx, 1, PC_F64);
  int count = (int)(data.count / 2);
  pc_point2 *points = PC_SCRATCH(ctx, pc_point2, count);
  check_call(ctx);
  pc_convert(pc_dense(points, PC_F64), data.column, 2 * (size_t)count);
  pc_ring convex;
  pc_convex_hull(ctx, points, count, &convex);
  check_call(ctx);
  pc_rectangle r = pc_least_rectangle(&convex);
  pc_point2 corners[] = {r.low, {r.high.x, r.low.y}, r.high, {r.low.x, r.high.y}};
  for (int k = 0; k < 4; k++) corners[k] = pc_turned_back(corners[k], r.along);
  push_ring(L, &convex);
  push_ring(L, count ? &(pc_ring){0, 4, corners, pc_rectangle_area(&r)} : &convex);
  return 2;
}

// (a plane's points, its chart, whether noise is along rays) -> 3 rows of 3, or nil
static int covariance(lua_State *L) {
  const pc_cloud *points = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 3);
  double m[3][3];
  if (!pc_plane_covariance(points, check_chart(L, ctx, 2), lua_toboolean(L, 3), m)) return 0;
  return push_table(L, (pc_column[]){pc_dense(m[0], PC_F64), pc_dense(m[1], PC_F64), pc_dense(m[2], PC_F64)},
                    3, 3);
}

// (cloud, { nx, ny, nz, d }, whether to pack) -> each point's height over that plane, or NaN
static int heights(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  double plane[4];
  luaL_argexpected(L, to_vector(L, 2, plane, 4), 2, "{ nx, ny, nz, d }");
  pc_context *ctx = begin_call(L, 3);
  double *values = PC_SCRATCH(ctx, double, cloud->count);
  check_call(ctx);
  for (int i = 0; i < cloud->count; i++)
    values[i] = pc_is_valid(cloud->points[i]) ? pc_dot(plane, cloud->points[i]) + plane[3] : NAN;
  pc_column column = pc_dense(values, PC_F64);
  return lua_toboolean(L, 3) ? push_packed(L, &column, 1, cloud->count, PC_F64)
                             : push_table(L, &column, 1, cloud->count);
}

// (labels) -> by label, the packed indices of its items, from 0
static int members(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  pc_context *ctx = begin_call(L, 1);
  pc_members list;
  pc_sort_by_label(ctx, labels, 1, &list);
  check_call(ctx);
  lua_createtable(L, labels->top, 0);
  for (int label = 1; label <= labels->top; label++) {
    size_t count = list.first[label + 1] - list.first[label];
    lua_pushlstring(L, (const char *)(list.items + list.first[label]), count * sizeof *list.items);
    lua_rawseti(L, -2, label);
  }
  return 1;
}

// (cloud, packed indices) -> those points
static int take(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  size_t size;
  const char *bytes = luaL_checklstring(L, 2, &size);
  pc_context *ctx = begin_call(L, 2);
  size_t count = size / sizeof(int);
  int *indices = PC_SCRATCH(ctx, int, count);
  check_call(ctx);
  memcpy(indices, bytes, count * sizeof *indices);
  for (size_t i = 0; i < count; i++)
    luaL_argcheck(L, indices[i] >= 0 && indices[i] < cloud->count, 2, "an index is outside the cloud");
  return push_object(ctx, pc_take(ctx, cloud, indices, (int)count), CLOUD);
}

// (image or cloud, chart, spacing, min_height, max_height, window) -> the grid, and its window
static int grid(lua_State *L) {
  pc_source source = check_data(L);
  pc_grid layout = {luaL_checknumber(L, 3), luaL_optnumber(L, 5, INFINITY), luaL_optnumber(L, 4, 0), {NAN}};
  luaL_argcheck(L, layout.spacing > 0, 3, "the spacing must be positive");
  luaL_argexpected(L, lua_isnoneornil(L, 6) || to_vector(L, 6, layout.window, 4), 6, "four numbers");
  pc_context *ctx = begin_call(L, 2);
  push_object(ctx, pc_height_grid(ctx, &source, check_chart(L, ctx, 2), &layout), IMAGE);
  return 1 + push_vector(L, layout.window, 4);
}

const luaL_Reg SHAPE_FUNCTIONS[] = {
    {"rings", rings},
    {"hull", hull},
    {"covariance", covariance},
    {"heights", heights},
    {"members", members},
    {"take", take},
    {"grid", grid},
    {"coplanar", group_coplanar},
    {"match", match_planes},
    {"scatters", label_scatters},
    {"supports", weigh_supports},
    {"view", view_directions},
    {"components", cloud_components},
    {"objects", find_objects},
    {"surfaces", find_surfaces},
    {0},
};
