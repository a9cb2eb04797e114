// Clouds from the numbers and buffers of a host.
#include "bind/bind.h"

int cloud_new(lua_State *L) {
  pc_context *ctx = begin_call(L, 2);
  int width = 0, type = -1;
  double viewpoint[3] = {NAN};
  READ_OPTIONS(L, 2, CHOICE_OPTION("type", &type, PC_TYPE_NAMES), INTEGER_OPTION("width", &width, 1, INT_MAX),
               VECTOR_OPTION("viewpoint", viewpoint));
  bulk data = check_bulk(L, ctx, 1, type);
  luaL_argcheck(L, data.count % 3 == 0 && (data.row_length == 0 || data.row_length == 3), 1,
                "a point is { x, y, z }");
  pc_cloud *cloud = pc_cloud_new(ctx, (long long)data.count / 3, 0);
  check_call(ctx);
  if (width && cloud->count % width)
    option_error(L, 2, "%d points do not fill rows of %d", cloud->count, width);
  if (width && cloud->count) cloud->width = width, cloud->height = cloud->count / width;
  if ((cloud->has_viewpoint = !isnan(viewpoint[0]))) memcpy(cloud->viewpoint, viewpoint, sizeof viewpoint);
  pc_convert(pc_dense(cloud->points, PC_F64), data.column, data.count);
  return push_object(ctx, cloud, CLOUD);
}
