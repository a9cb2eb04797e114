// A cloud's points and fields, into and out of Lua.
#include "bind/bind.h"

#include "base/colour.h"
#include "base/rotation.h"

static const char *check_name(lua_State *L, int index) {
  const char *name = check_path(L, index);
  if (!*name || strlen(name) >= PC_NAME_SIZE)
    option_error(L, index, "a field's name has 1 to %d bytes", PC_NAME_SIZE - 1);
  return name;
}

static const pc_field *field_named(lua_State *L, int index, const pc_cloud *cloud, const char *name) {
  const pc_field *field = pc_find_field(cloud, name);
  if (!field) option_error(L, index, "there is no field '%s' in this %s", name, luaL_tolstring(L, 1, NULL));
  return field;
}

// The field that argument 2 names or, without one, the points.
static pc_field field_or_points(lua_State *L, const pc_cloud *cloud) {
  if (lua_isnoneornil(L, 2)) return (pc_field){.type = PC_F64, .width = 3, .data = cloud->points};
  return *field_named(L, 2, cloud, check_name(L, 2));
}

static int push_entry(lua_State *L, const pc_cloud *cloud, const pc_field *field) {
  int i = check_position(L, cloud->count, cloud->width);
  luaL_checkstack(L, field->width, NULL);
  for (int k = 0; k < field->width; k++) push_scalar(L, pc_field_column(field, k), i);
  return field->width;
}

static int cloud_point(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const double *point = cloud->points[check_position(L, cloud->count, cloud->width)];
  for (int k = 0; k < 3; k++) lua_pushnumber(L, point[k]);
  return 3;
}

static int cloud_normal(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  return push_entry(L, cloud, field_named(L, 1, cloud, "normal"));
}

static int cloud_points(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  return push_table(L,
                    (pc_column[]){pc_coordinate(cloud, 0), pc_coordinate(cloud, 1), pc_coordinate(cloud, 2)},
                    3, cloud->count);
}

static int cloud_field(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const pc_field *field = field_named(L, 2, cloud, check_name(L, 2));
  pc_column *columns = lua_newuserdatauv(L, field->width * sizeof *columns, 0);
  for (int k = 0; k < field->width; k++) columns[k] = pc_field_column(field, k);
  return push_table(L, columns, field->width, cloud->count);
}

static int cloud_pack(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_field field = field_or_points(L, cloud);
  pc_column flat = pc_dense(field.data, field.type);
  return push_packed(L, &flat, 1, (size_t)cloud->count * field.width,
                     luaL_checkoption(L, 3, PC_TYPE_NAMES[field.type], PC_TYPE_NAMES));
}

static int cloud_fields(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  lua_createtable(L, cloud->field_count, 0);
  for (int k = 0; k < cloud->field_count; k++) {
    lua_createtable(L, 0, 3);
    lua_pushstring(L, cloud->fields[k].name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, PC_TYPE_NAMES[cloud->fields[k].type]);
    lua_setfield(L, -2, "type");
    set_integer(L, "width", cloud->fields[k].width);
    lua_rawseti(L, -2, k + 1);
  }
  return 1;
}

static int cloud_words(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const pc_blob *list = field_named(L, 2, cloud, check_name(L, 2))->words;
  if (!list) {
    luaL_pushfail(L);
    return 1;
  }
  lua_newtable(L);
  lua_Integer number = 0;
  for (const char *word = list->bytes; word < list->bytes + list->size; word += strlen(word) + 1) {
    lua_pushstring(L, word);
    lua_rawseti(L, -2, ++number);
  }
  return 1;
}

static int cloud_orientation(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  if (cloud->has_viewpoint && pc_is_turned(cloud->orientation)) return push_vector(L, cloud->orientation, 4);
  luaL_pushfail(L);
  return 1;
}

static int cloud_usable(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 1);
  const pc_cloud *usable = pc_usable(ctx, cloud);
  check_call(ctx);
  if (usable != cloud) return push_object(ctx, usable, CLOUD);
  lua_pushvalue(L, 1);
  return 1;
}

static int cloud_labels(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const pc_field *field = field_named(L, 2, cloud, lua_isnoneornil(L, 2) ? "label" : check_name(L, 2));
  pc_context *ctx = begin_call(L, 2);
  pc_labels *labels = pc_labels_of(ctx, cloud);
  check_call(ctx);
  if (field->width != 1 || !pc_fill_labels(labels, pc_field_column(field, 0)))
    option_error(L, 2, "field '%s' does not hold one whole number from 0 up for each point", field->name);
  return push_object(ctx, labels, LABELS);
}

// The types in which other tools expect the fields that they know.
static pc_type usual_type(const char *name, bulk data) {
  if (strcmp(name, "normal") == 0) return PC_F32;
  if (!data.whole) return PC_F64;
  return strcmp(name, "colour") == 0 ? PC_U8 : strcmp(name, "label") == 0 ? PC_U32 : PC_I32;
}

static void make_colours_bytes(lua_State *L, pc_context *ctx, pc_cloud *cloud, const pc_field *given) {
  const pc_column parts[3] = {pc_field_column(given, 0), pc_field_column(given, 1),
                              pc_field_column(given, 2)};
  double unit = pc_colour_unit(parts, cloud->count, pc_is_float(given->type));
  luaL_argcheck(L, unit > 0, 3, "colours run from 0 to 1, 255 or 65535");
  pc_add_colours(ctx, cloud, parts, unit);
}

static int cloud_with(lua_State *L) {
  const pc_cloud *model = check_object(L, 1, CLOUD);
  const char *name = check_name(L, 2);
  luaL_argcheck(L, name[1] || !strchr("xyzXYZ", *name), 2,
                "x, y and z are the points; make a new cloud to change them");
  pc_context *ctx = begin_call(L, 4);
  int type = -1;
  READ_OPTIONS(L, 4, CHOICE_OPTION("type", &type, PC_TYPE_NAMES));
  bulk data = luaL_testudata(L, 3, LABELS)
                  ? (bulk){pc_dense(check_labels_for(L, 3, model)->data, PC_I32), model->count, 0, true}
                  : check_bulk(L, ctx, 3, type);
  size_t width = model->count ? data.count / model->count : 1;
  if (width * model->count != data.count || width < 1 || width > PC_MAX_COLUMNS ||
      (data.row_length && data.row_length != width))
    option_error(L, 3, "%I numbers are not one entry for each of %d points", (lua_Integer)data.count,
                 model->count);
  pc_cloud *cloud = pc_cloud_like(ctx, model, name, 1);
  const pc_field *field =
      cloud ? pc_add_field(ctx, cloud, name, type < 0 ? usual_type(name, data) : (pc_type)type, (int)width)
            : NULL;
  check_call(ctx);
  if (!pc_convert(pc_dense(field->data, field->type), data.column, data.count))
    option_error(L, 3, "the values do not fit the type '%s'; pass another as the option 'type'",
                 PC_TYPE_NAMES[field->type]);
  if (strcmp(name, "colour") == 0 && width == 3 && !pc_is_colour(field))
    make_colours_bytes(L, ctx, cloud, field);
  return push_object(ctx, cloud, CLOUD);
}

static int cloud_without(lua_State *L) {
  const pc_cloud *model = check_object(L, 1, CLOUD);
  const pc_field *field = field_named(L, 2, model, check_name(L, 2));
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, pc_cloud_like(ctx, model, field->name, 0), CLOUD);
}

const luaL_Reg CLOUD_FIELDS[] = {
    {"point", cloud_point},
    {"normal", cloud_normal},
    {"points", cloud_points},
    {"field", cloud_field},
    {"fields", cloud_fields},
    {"pack", cloud_pack},
    {"labels", cloud_labels},
    {"with", cloud_with},
    {"without", cloud_without},
    {"words", cloud_words},
    {"usable", cloud_usable},
    {"orientation", cloud_orientation},
    {0},
};
