// Images and clouds from a host's buffers, laid out as drivers and ROS messages have them.
#include "bind/bind.h"

#include "io/table.h"

// The rows of a string without the bytes between them. The last row need not be padded.
static pc_text without_padding(lua_State *L, pc_context *ctx, pc_text bytes, size_t row, size_t stride) {
  if (stride == row) return bytes;
  if (stride < row)
    option_error(L, 2, "rows of %I bytes cannot lie %I bytes apart", (lua_Integer)row, (lua_Integer)stride);
  size_t rows = (pc_length(bytes) + stride - row) / stride;
  if (rows * stride < pc_length(bytes))
    option_error(L, 1, "%I bytes are no whole number of rows %I bytes apart", (lua_Integer)pc_length(bytes),
                 (lua_Integer)stride);
  char *dense = pc_scratch(ctx, rows, row);
  check_call(ctx);
  for (size_t r = 0; r < rows; r++) memcpy(dense + r * row, bytes.at + r * stride, row);
  return (pc_text){dense, dense + rows * row};
}

static pc_text check_bytes(lua_State *L, const packing *p) {
  luaL_argcheck(L, lua_type(L, 1) == LUA_TSTRING, 1,
                "'stride', 'row_stride', 'offset', 'layout' and 'big_endian' are for a packed string");
  size_t length;
  const char *bytes = lua_tolstring(L, 1, &length);
  luaL_argcheck(L, (size_t)p->offset <= length, 2, "option 'offset' is past the end of the data");
  return (pc_text){bytes + p->offset, bytes + length};
}

static bool is_dense(const packing *p) { return !p->stride && !p->offset && !p->big_endian; }

bulk check_raster(lua_State *L, pc_context *ctx, const packing *p, size_t row_length) {
  if (is_dense(p) || (p->type < 0 && lua_type(L, 1) == LUA_TSTRING)) return check_bulk(L, ctx, 1, p->type);
  pc_text bytes = check_bytes(L, p);
  size_t size = pc_type_size(p->type);
  luaL_argcheck(L, row_length > 0, 1, "flat data needs the option 'width'");
  if (p->stride) bytes = without_padding(L, ctx, bytes, row_length * size, p->stride);
  if (pc_length(bytes) % size)
    option_error(L, 1, "%I bytes are no whole number of %s", (lua_Integer)pc_length(bytes),
                 PC_TYPE_NAMES[p->type]);
  pc_column column = {(void *)bytes.at, p->type, size, p->big_endian};
  return (bulk){column, pc_length(bytes) / size, 0, !pc_is_float(p->type)};
}

// Until the data is known, a column's `values.stride` holds its offset in the record.
static void add_columns(pc_context *ctx, pc_table *table, const char *name, pc_type type, int width,
                        size_t offset) {
  pc_table_column *first = pc_add_columns(ctx, table, (pc_text){name, name + strlen(name)}, type, width);
  check_call(ctx);
  for (int k = 0; k < width; k++) first[k].values.stride = offset + k * pc_type_size(type);
}

static void read_layout_entry(lua_State *L, pc_context *ctx, pc_table *table, int type) {
  int entry = lua_gettop(L), name = 0, offset = -1, width = 1;
  luaL_argcheck(L, lua_istable(L, entry), 2,
                "option 'layout' must be a list of { name =, offset =, type = }");
  READ_OPTIONS(L, entry, VALUE_OPTION("name", &name), INTEGER_OPTION("offset", &offset, 0, INT_MAX),
               CHOICE_OPTION("type", &type, PC_TYPE_NAMES),
               INTEGER_OPTION("width", &width, 1, PC_MAX_COLUMNS));
  luaL_argcheck(L, name && lua_type(L, name) == LUA_TSTRING && offset >= 0 && type >= 0, 2,
                "each entry of 'layout' needs a name, an offset and a type");
  add_columns(ctx, table, lua_tostring(L, name), type, width, offset);
  lua_settop(L, entry - 1);
}

// Without a layout, a record starts with x, y and z.
static void read_layout(lua_State *L, pc_context *ctx, pc_table *table, int layout, int type) {
  if (!layout) {
    luaL_argcheck(L, type >= 0, 1, "a packed string needs the option 'type', such as 'f32'");
    for (int k = 0; k < 3; k++)
      add_columns(ctx, table, (const char *[]){"x", "y", "z"}[k], type, 1, k * pc_type_size(type));
    return;
  }
  lua_Integer count = lua_istable(L, layout) ? (lua_Integer)lua_rawlen(L, layout) : 0;
  luaL_argcheck(L, count > 0, 2, "option 'layout' must be a list of { name =, offset =, type = }");
  for (lua_Integer k = 1; k <= count; k++) {
    lua_rawgeti(L, layout, k);
    read_layout_entry(L, ctx, table, type);
  }
}

static size_t record_size(const pc_table *table) {
  size_t size = 0;
  for (size_t c = 0; c < table->count; c++) {
    size_t end = table->columns[c].values.stride + pc_type_size(table->columns[c].type);
    if (end > size) size = end;
  }
  return size;
}

// The columns go the way of a file's, so that `rgb` and `normal_x` mean what they do there.
static pc_cloud *from_records(lua_State *L, pc_context *ctx, const packing *p, int layout, int width,
                              int row_stride) {
  pc_table table = {0};
  pc_text bytes = check_bytes(L, p);
  read_layout(L, ctx, &table, layout, p->type);
  size_t size = record_size(&table), stride = p->stride ? (size_t)p->stride : size;
  if (stride < size)
    option_error(L, 2, "points of %I bytes cannot lie %d bytes apart", (lua_Integer)size, p->stride);
  if (row_stride) bytes = without_padding(L, ctx, bytes, width * stride, row_stride);
  if (!stride || pc_length(bytes) % stride)
    option_error(L, 1, "%I bytes are no whole number of points of %I bytes", (lua_Integer)pc_length(bytes),
                 (lua_Integer)stride);
  table.rows = stride ? (long long)(pc_length(bytes) / stride) : 0;
  for (pc_table_column *column = table.columns; column < table.columns + table.count; column++)
    column->values =
        (pc_column){(char *)bytes.at + column->values.stride, column->type, stride, p->big_endian};
  return pc_cloud_from_table(ctx, &table);
}

static pc_cloud *from_triples(lua_State *L, pc_context *ctx, int type) {
  bulk data = check_bulk(L, ctx, 1, type);
  luaL_argcheck(L, data.count % 3 == 0 && (data.row_length == 0 || data.row_length == 3), 1,
                "a point is { x, y, z }");
  pc_cloud *cloud = pc_cloud_new(ctx, (long long)data.count / 3, 0);
  if (cloud) pc_convert(pc_dense(cloud->points, PC_F64), data.column, data.count);
  return cloud;
}

int cloud_new(lua_State *L) {
  pc_context *ctx = begin_call(L, 2);
  packing p = {.type = -1};
  int width = 0, row_stride = 0, layout = 0;
  double viewpoint[3] = {NAN};
  READ_OPTIONS(L, 2, PACKING_OPTIONS(p), VALUE_OPTION("layout", &layout),
               INTEGER_OPTION("width", &width, 1, INT_MAX),
               INTEGER_OPTION("row_stride", &row_stride, 1, INT_MAX), VECTOR_OPTION("viewpoint", viewpoint));
  luaL_argcheck(L, width || !row_stride, 2, "option 'row_stride' needs the option 'width'");
  pc_cloud *cloud = is_dense(&p) && !layout && !row_stride
                        ? from_triples(L, ctx, p.type)
                        : from_records(L, ctx, &p, layout, width, row_stride);
  check_call(ctx);
  if (width && cloud->count % width)
    option_error(L, 2, "%d points do not fill rows of %d", cloud->count, width);
  if (width && cloud->count) {
    cloud->width = width;
    cloud->height = cloud->count / width;
  }
  cloud->has_viewpoint = !isnan(viewpoint[0]);
  if (cloud->has_viewpoint) memcpy(cloud->viewpoint, viewpoint, sizeof viewpoint);
  return push_object(ctx, cloud, CLOUD);
}
