#include "bind/bind.h"

#include "base/overlap.h"
#include "io/images.h"

static int labels_new(lua_State *L) {
  pc_context *ctx = begin_call(L, 2);
  int width = 0, height = 0, type = PC_I32;
  READ_OPTIONS(L, 2, INTEGER_OPTION("width", &width, 1, INT_MAX),
               INTEGER_OPTION("height", &height, 1, INT_MAX), CHOICE_OPTION("type", &type, PC_TYPE_NAMES));
  bulk data = check_bulk(L, ctx, 1, type);
  luaL_argcheck(L, data.count < INT_MAX, 1, "there are too many labels");
  int count = (int)data.count;
  if (!width) width = height ? count / height : (int)data.row_length;
  if (!height && width) height = count / width;
  if ((width || height) && ((long)width * height != count || !count))
    option_error(L, 1, "%d labels do not fill a grid of %dx%d", count, width, height);
  pc_labels *labels = pc_labels_new(ctx, count);
  check_call(ctx);
  labels->width = width;
  labels->height = height;
  luaL_argcheck(L, pc_fill_labels(labels, data.column), 1, "labels are whole numbers from 0 to 2147483647");
  return push_object(ctx, labels, LABELS);
}

static int labels_read(lua_State *L) {
  const char *path = check_path(L, 1);
  pc_context *ctx = begin_call(L, 2);
  int array = 0;
  READ_OPTIONS(L, 2, VALUE_OPTION("array", &array));
  luaL_argcheck(L, !array || lua_type(L, array) == LUA_TSTRING, 2, "option 'array' must be a name");
  const pc_labels *labels = pc_read_labels(ctx, path, array ? lua_tostring(L, array) : "label");
  return ctx->failed ? push_file_error(ctx, path) : push_object(ctx, labels, LABELS);
}

static int labels_write(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  const char *path = check_path(L, 2);
  pc_context *ctx = begin_call(L, 3);
  read_options(L, 3, &(option){0});
  pc_write_labels(ctx, path, labels);
  return push_written(ctx, path);
}

static int labels_length(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  lua_pushinteger(L, labels->count);
  return 1;
}

static int labels_size(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  return push_grid_size(L, labels->width, labels->height);
}

static int labels_get(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  lua_pushinteger(L, labels->data[check_position(L, labels->count, labels->width)]);
  return 1;
}

static int labels_values(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  pc_column column = pc_dense(labels->data, PC_I32);
  return push_table(L, &column, 1, labels->count);
}

static int labels_pack(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  pc_column column = pc_dense(labels->data, PC_I32);
  return push_packed(L, &column, 1, labels->count, luaL_checkoption(L, 2, "i32", PC_TYPE_NAMES));
}

static int labels_counts(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  pc_context *ctx = begin_call(L, 1);
  const int *sizes = pc_label_sizes(ctx, labels);
  check_call(ctx);
  int top = labels->top;
  while (top > 0 && !sizes[top]) top--;
  pc_column column = pc_dense(sizes + 1, PC_I32);
  return push_table(L, &column, 1, top);
}

static int labels_relabel(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS), *map = check_object(L, 2, LABELS);
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, pc_relabel(ctx, labels, map), LABELS);
}

static int labels_rank(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  pc_context *ctx = begin_call(L, 2);
  int min_size = 1;
  READ_OPTIONS(L, 2, INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  pc_labels *ranked = pc_labels_copy(ctx, labels);
  if (ranked) pc_rank_labels(ctx, ranked, min_size);
  return push_object(ctx, ranked, LABELS);
}

static int labels_split(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  luaL_argcheck(L, labels->width > 0, 1, "the labels have no grid");
  pc_context *ctx = begin_call(L, 1);
  return push_object(ctx, pc_split_labels(ctx, labels), LABELS);
}

static const pc_labels *check_matching(lua_State *L, const pc_labels *labels) {
  const pc_labels *other = check_object(L, 2, LABELS);
  if (labels->count != other->count || (labels->width && other->width && labels->width != other->width))
    option_error(L, 2, "%s do not match %s", luaL_tolstring(L, 2, NULL), luaL_tolstring(L, 1, NULL));
  return other;
}

static int labels_mask(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS), *mask = check_matching(L, labels);
  pc_context *ctx = begin_call(L, 3);
  bool invert = false;
  READ_OPTIONS(L, 3, BOOLEAN_OPTION("invert", &invert));
  return push_object(ctx, pc_mask_labels(ctx, labels, mask, invert), LABELS);
}

static int labels_overlaps(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS), *other = check_matching(L, labels);
  pc_context *ctx = begin_call(L, 2);
  int count = 0;
  pc_column flat = pc_dense(pc_overlaps(ctx, labels, other, &count), PC_I32);
  check_call(ctx);
  return push_table(
      L, (pc_column[]){pc_component(flat, 0, 3), pc_component(flat, 1, 3), pc_component(flat, 2, 3)}, 3,
      count);
}

static int labels_tostring(lua_State *L) {
  const pc_labels *labels = check_object(L, 1, LABELS);
  const char *size = labels->width ? lua_pushfstring(L, "%dx%d", labels->width, labels->height)
                                   : lua_pushfstring(L, "of %d", labels->count);
  lua_pushfstring(L, "Labels %s (0 to %d)", size, labels->top);
  return 1;
}

const luaL_Reg LABELS_FUNCTIONS[] = {{"new", labels_new}, {"read", labels_read}, {0}};

const luaL_Reg LABELS_METHODS[] = {
    {"size", labels_size},           {"get", labels_get},
    {"values", labels_values},       {"pack", labels_pack},
    {"counts", labels_counts},       {"relabel", labels_relabel},
    {"rank", labels_rank},           {"mask", labels_mask},
    {"write", labels_write},         {"split", labels_split},
    {"overlaps", labels_overlaps},   {"__len", labels_length},
    {"__tostring", labels_tostring}, {0},
};
