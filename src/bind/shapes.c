// The geometry under planecut.plane.
#include "bind/bind.h"

#include "shape/shape.h"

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

// (image or cloud, labels, charts, tolerance) -> { { label =, area =, x, y, x, y, ... }, ... }
static int rings(lua_State *L) {
  const pc_cloud *cloud = luaL_testudata(L, 1, CLOUD) ? check_object(L, 1, CLOUD) : NULL;
  const pc_image *depth = cloud ? NULL : check_range_image(L, 1);
  pc_labels labels = cloud ? *check_labels_for(L, 2, cloud) : check_labels_on(L, depth);
  double tolerance = luaL_optnumber(L, 4, 0);
  pc_context *ctx = begin_call(L, 4);
  int count;
  const pc_chart *charts = check_charts(L, ctx, 3, &count);
  pc_rings found = {0};
  if (cloud)
    pc_outline_cloud(ctx, cloud, &labels, charts, count, tolerance, &found);
  else
    pc_outline_image(ctx, depth, &labels, charts, count, tolerance, &found);
  check_call(ctx);
  lua_createtable(L, (int)found.count, 0);
  for (size_t r = 0; r < found.count; r++) {
    push_vector(L, (const double *)found.list[r].points, 2 * found.list[r].count);
    set_integer(L, "label", found.list[r].label), set_number(L, "area", found.list[r].area);
    lua_rawseti(L, -2, (lua_Integer)r + 1);
  }
  return 1;
}

// (a plane's points, its chart, whether noise is along rays) -> 3 rows of 3, or nil
static int covariance(lua_State *L) {
  const pc_cloud *points = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 3);
  int count;
  const pc_chart *chart = check_charts(L, ctx, 2, &count);
  double m[3][3];
  if (!count || !pc_plane_covariance(points, chart, lua_toboolean(L, 3), m)) return luaL_pushfail(L), 1;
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

const luaL_Reg SHAPE_FUNCTIONS[] = {{"rings", rings}, {"covariance", covariance}, {"heights", heights}, {0}};
