// What is found on a result's cells: curved surfaces, and the objects on a plane.
// Each function starts with (image or cloud, labels, its cells).
#include "bind/shapes.h"

#include "shape/objects.h"
#include "shape/surfaces.h"

enum { MIN_SURFACE = 20, MIN_OBJECT = 40 }; // pixels or points

// In a frame, the default is also a thousandth of it.
static int smallest_thing(const pc_source *source, int least) {
  return pc_maxi(source->depth ? source->labels.count / 1000 : 0, least);
}

static pc_source check_cells(lua_State *L, const pc_source *source) {
  return source->depth ? (pc_source){.depth = check_range_image(L, 3)}
                       : (pc_source){.cloud = check_object(L, 3, CLOUD)};
}

static void check_normals(lua_State *L, int index, const pc_net *net, pc_column normals[3]) {
  const pc_image *image = net->cells.depth ? check_object(L, index, IMAGE) : NULL;
  const pc_cloud *cloud = image ? NULL : check_object(L, index, CLOUD);
  const pc_field *field = cloud ? pc_find_field(cloud, "normal") : NULL;
  bool fits = image ? image->channels == 3 && pc_pixel_count(image) == net->count
                    : field && field->width == 3 && cloud->count == net->count;
  luaL_argcheck(L, fits, index, "each cell needs a normal");
  for (int k = 0; k < 3; k++)
    normals[k] = image ? pc_dense(pc_channel(image, k), PC_F32) : pc_field_column(field, k);
}

static void along_axis(const pc_round *round, double place, double point[3]) {
  for (int k = 0; k < 3; k++) point[k] = round->centre[k] + place * round->axis[k];
}

static void push_round(lua_State *L, const pc_grown *grown) {
  const pc_round *round = &grown->round;
  double point[3];
  lua_createtable(L, 0, 12);
  along_axis(round, (grown->ends[0] + grown->ends[1]) / 2, point);
  set_vector(L, "centre", point, 3);
  set_number(L, "radius", round->radius);
  set_number(L, "rms", grown->rms);
  if (pc_is_sphere(round)) return;
  set_vector(L, "axis", round->axis, 3);
  set_number(L, "length", grown->ends[1] - grown->ends[0]);
  set_number(L, "arc", grown->arc);
  lua_createtable(L, 2, 0);
  for (int k = 0; k < 2; k++) {
    along_axis(round, grown->ends[k], point);
    push_vector(L, point, 3);
    lua_rawseti(L, -2, k + 1);
  }
  lua_setfield(L, -2, "ends");
}

// (..., their normals, their region graph, each region's label, min_size)
// -> labels, what each former label became, how many are planes, the round surfaces by label
int find_surfaces(lua_State *L) {
  pc_source source = check_source(L), cells = check_cells(L, &source);
  const pc_graph *graph = check_region_graph(L, 5);
  const pc_labels *became = check_object(L, 6, LABELS);
  luaL_argcheck(L, became->count == graph->node_count && became->top <= source.labels.top, 6,
                "each region needs a label");
  int min_size =
      (int)pc_min(luaL_optnumber(L, 7, smallest_thing(&source, MIN_SURFACE)), source.labels.count + 1);
  pc_context *ctx = begin_call(L, 6);
  pc_curves curves;
  pc_column normals[3];
  pc_start_curves(ctx, &source, cells, graph, became, &curves);
  check_call(ctx);
  check_normals(L, 4, &curves.net, normals);
  pc_surfaces found = {0};
  pc_find_surfaces(ctx, &curves, normals, min_size, &found);
  push_object(ctx, found.labels, LABELS);
  push_object(ctx, found.became, LABELS);
  lua_pushinteger(L, found.plane_count);
  lua_newtable(L);
  for (size_t r = 0; r < curves.count; r++) {
    if (!curves.list[r].label) continue;
    push_round(L, &curves.list[r]);
    lua_rawseti(L, -2, curves.list[r].label);
  }
  return 4;
}

static void from_chart(const pc_chart *chart, const double origin[3], pc_point2 p, double z, double out[3]) {
  for (int k = 0; k < 3; k++)
    out[k] = origin[k] + p.x * chart->axes[0][k] + p.y * chart->axes[1][k] + z * chart->axes[2][k];
}

static void push_box(lua_State *L, const pc_object *object, const pc_chart *chart) {
  static const char *const kinds[] = {"box", "wall", "other"};
  const pc_rectangle *r = &object->footprint;
  pc_point2 sides = {r->high.x - r->low.x, r->high.y - r->low.y};
  pc_point2 middle = {r->low.x + sides.x / 2, r->low.y + sides.y / 2};
  pc_point2 along = sides.x >= sides.y ? r->along : (pc_point2){-r->along.y, r->along.x};
  const pc_point2 axes[] = {along, {-along.y, along.x}, {0, 0}};
  double v[3];
  lua_createtable(L, 0, 6);
  lua_pushstring(L, kinds[object->kind]);
  lua_setfield(L, -2, "kind");
  set_integer(L, "count", object->count);
  from_chart(chart, chart->origin, pc_turned_back(middle, r->along), (object->base + object->top) / 2, v);
  set_vector(L, "centre", v, 3);
  set_vector(L, "size",
             (double[]){pc_max(sides.x, sides.y), pc_min(sides.x, sides.y), object->top - object->base}, 3);
  lua_createtable(L, 3, 0);
  for (int k = 0; k < 3; k++) {
    from_chart(chart, (double[3]){0}, axes[k], k == 2, v);
    push_vector(L, v, 3);
    lua_rawseti(L, -2, k + 1);
  }
  lua_setfield(L, -2, "axes");
}

// (..., the planes, the chart of one, its rms, options) -> objects, labels
int find_objects(lua_State *L) {
  pc_source source = check_source(L), cells = check_cells(L, &source);
  pc_net net;
  pc_object_search search = {&net, .max_height = INFINITY, .rms = luaL_optnumber(L, 6, 0),
                             .min_size = smallest_thing(&source, MIN_OBJECT)};
  pc_context *ctx = begin_call(L, 7);
  READ_OPTIONS(L, 7, POSITIVE_OPTION("gap", &search.gap), POSITIVE_OPTION("min_height", &search.min_height),
               POSITIVE_OPTION("max_height", &search.max_height),
               INTEGER_OPTION("min_size", &search.min_size, 1, INT_MAX));
  int count;
  search.planes = check_faces(L, ctx, 4, &count);
  luaL_argcheck(L, count >= source.labels.top, 4, "each label needs a plane");
  search.chart = *check_chart(L, ctx, 5);
  pc_objects found = {0};
  if (pc_make_net(ctx, &source, cells, &net)) pc_find_objects(ctx, search, &found);
  push_object(ctx, found.labels, LABELS);
  lua_createtable(L, found.labels->top, 0);
  for (int k = 0; k < found.labels->top; k++) {
    push_box(L, &found.list[k], &search.chart);
    set_integer(L, "label", k + 1);
    lua_rawseti(L, -2, k + 1);
  }
  lua_insert(L, -2);
  return 2;
}
