// The stages that images and clouds share. Each takes labels, or the region graph that has been made of them.
#include "bind/bind.h"

#include "cloud/planes.h"
#include "cloud/stages.h"
#include "cluster/features.h"
#include "range/range.h"

// A range image or a cloud.
typedef struct {
  const pc_image *image;
  const pc_cloud *cloud;
  int count;
} surface_data;

static surface_data check_data(lua_State *L, int index) {
  if (luaL_testudata(L, index, CLOUD)) {
    const pc_cloud *cloud = check_object(L, index, CLOUD);
    return (surface_data){NULL, cloud, cloud->count};
  }
  const pc_image *image = check_range_image(L, index);
  return (surface_data){image, NULL, pc_pixel_count(image)};
}

// Argument 2, with the grid of the data.
static pc_labels check_labels(lua_State *L, surface_data data) {
  return data.image ? check_labels_on(L, data.image) : *check_labels_for(L, 2, data.cloud);
}

static pc_lattice lattice_of(pc_context *ctx, surface_data data) {
  pc_lattice lattice;
  if (data.image) pc_image_lattice(ctx, data.image, &lattice);
  if (data.cloud) pc_cloud_lattice(ctx, data.cloud, &lattice);
  check_call(ctx);
  return lattice;
}

static bool is_reduced(surface_data data) {
  return data.image ? data.image->step > 0
                    : pc_find_field(data.cloud, "sigma") && pc_find_field(data.cloud, "weight");
}

static int default_min_size(surface_data data) {
  return data.image ? pc_smallest_plane(data.image) : PC_MIN_REGION;
}

void push_surface(lua_State *L, const pc_surface *surface, int label) {
  lua_createtable(L, 0, 8);
  set_integer(L, "label", label);
  set_integer(L, "count", (lua_Integer)surface->count);
  if (surface->count > 0) set_vector(L, "centroid", surface->centroid, 3);
  if (!surface->defined) return;
  set_vector(L, "normal", surface->plane.n, 3);
  set_number(L, "d", surface->plane.d);
  set_number(L, "rms", surface->rms);
}

static int data_fit(lua_State *L) {
  surface_data data = check_data(L, 1);
  pc_labels labels = check_labels(L, data);
  pc_context *ctx = begin_call(L, 3);
  read_options(L, 3, &(option){0});
  const pc_surface *surfaces =
      data.image ? pc_fit_image(ctx, data.image, &labels) : pc_fit_cloud(ctx, data.cloud, &labels);
  check_call(ctx);
  lua_createtable(L, labels.top, 0);
  for (int label = 1; label <= labels.top; label++) {
    push_surface(L, &surfaces[label], label);
    lua_rawseti(L, -2, label);
  }
  return 1;
}

static pc_graph *make_graph(lua_State *L, pc_context *ctx, const pc_lattice *lattice, const pc_labels *labels,
                            pc_graph_options options, int model_index) {
  pc_model model;
  read_model(L, model_index, lattice->frame.model, &model);
  options.model = &model;
  const pc_labels *kept = pc_labels_copy(ctx, labels);
  pc_graph *graph = kept ? pc_graph_of_regions(ctx, lattice, kept, &options) : NULL;
  check_call(ctx);
  return graph;
}

// Argument 2 as a graph of the data's regions.
static const pc_graph *check_regions(lua_State *L, pc_context *ctx, surface_data data,
                                     const pc_lattice *lattice) {
  if (!luaL_testudata(L, 2, GRAPH)) {
    pc_labels labels = check_labels(L, data);
    return make_graph(L, ctx, lattice, &labels, (pc_graph_options){.max_sigmas = INFINITY}, 0);
  }
  const pc_graph *graph = check_region_graph(L, 2);
  const pc_labels *labels = graph->regions->labels;
  bool same_grid = !data.image || labels->width == data.image->width;
  luaL_argcheck(
      L, labels->count == data.count && same_grid && graph->regions->frame.model == lattice->frame.model, 2,
      "the graph was made of other data");
  return graph;
}

static void read_features(lua_State *L, int index, int count, pc_column *columns, pc_graph_options *options) {
  const pc_image *features = option_object(L, 3, "features", index, IMAGE);
  if (!features) return;
  luaL_argcheck(L, pc_pixel_count(features) == count, 3,
                "option 'features' must be an image of the labels' size");
  for (int k = 0; k < features->channels; k++) columns[k] = pc_dense(pc_channel(features, k), PC_F32);
  options->features = columns;
  options->channels = features->channels;
}

static bool is_word(lua_State *L, int index, const char *word) {
  return index && lua_type(L, index) == LUA_TSTRING && strcmp(lua_tostring(L, index), word) == 0;
}

static void set_weights(lua_State *L, pc_context *ctx, pc_graph *graph, int weight, pc_paper_weight paper) {
  bool as_paper = is_word(L, weight, "paper");
  luaL_argcheck(L, as_paper || (paper.sigma_f == 0 && paper.sigma_d == 0 && paper.angle < 0), 3,
                "'sigma_f', 'sigma_d' and 'angle' are for weight = 'paper'");
  if (!weight || is_word(L, weight, "fit")) return;
  luaL_argcheck(L, as_paper || lua_isfunction(L, weight), 3,
                "option 'weight' must be 'fit', 'paper' or a function");
  luaL_argcheck(L, !as_paper || graph->regions->channels, 3,
                "the paper's weight needs 'features', an image of the labels' size");
  paper = (pc_paper_weight){paper.sigma_f > 0 ? paper.sigma_f : 100, paper.sigma_d > 0 ? paper.sigma_d : 0.05,
                            paper.angle >= 0 ? paper.angle : 15};
  if (as_paper) pc_weigh_as_paper(graph, &paper);
  if (!as_paper) weigh_in_lua(L, ctx, graph, weight);
  pc_region_graph *regions = (pc_region_graph *)graph->regions;
  regions->custom_weights = regions->weighed = true;
}

static int data_graph(lua_State *L) {
  surface_data data = check_data(L, 1);
  pc_labels labels = check_labels(L, data);
  pc_context *ctx = begin_call(L, 3);
  pc_graph_options o = {.max_sigmas = 0};
  pc_paper_weight paper = {.angle = -1};
  int weight = 0, features = 0, model = 0;
  READ_OPTIONS(L, 3, VALUE_OPTION("weight", &weight),
               NUMBER_OPTION("max_sigmas", &o.max_sigmas, 1e-300, INFINITY),
               POSITIVE_OPTION("max_rms", &o.max_rms), VALUE_OPTION("features", &features),
               BOOLEAN_OPTION("bridges", &o.bridges), VALUE_OPTION("model", &model),
               POSITIVE_OPTION("sigma_f", &paper.sigma_f), POSITIVE_OPTION("sigma_d", &paper.sigma_d),
               NUMBER_OPTION("angle", &paper.angle, 0, 180));
  luaL_argcheck(L, o.max_sigmas == 0 || o.max_rms == 0, 3, "give only one of 'max_sigmas' and 'max_rms'");
  if (o.max_sigmas == 0) o.max_sigmas = 1.6;
  pc_column columns[PC_MAX_CHANNELS];
  read_features(L, features, data.count, columns, &o);
  pc_lattice lattice = lattice_of(ctx, data);
  pc_graph *graph = make_graph(L, ctx, &lattice, &labels, o, model);
  set_weights(L, ctx, graph, weight, paper);
  return push_object(ctx, graph, GRAPH);
}

static bool reduces_to(const pc_image *depth, int step, int width, int height) {
  return pc_ceil_div(depth->width, step) == width && pc_ceil_div(depth->height, step) == height;
}

// Pushes the labels of all the data, and what each of the cells' labels has become.
static int push_carried(lua_State *L, pc_context *ctx, surface_data data, surface_data cells,
                        const pc_carry_options *o) {
  pc_lattice lattice = {.frame.model = cells.image ? PC_ALONG_RAYS : PC_ISOTROPIC};
  if (!luaL_testudata(L, 2, GRAPH)) lattice = lattice_of(ctx, cells);
  const pc_graph *graph = check_regions(L, ctx, cells, &lattice);
  if (o->map && o->map->count != graph->node_count)
    option_error(L, 4, "option 'map' has %d entries for %d labels", o->map->count, graph->node_count);
  pc_labels *became = pc_labels_new(ctx, graph->node_count);
  check_call(ctx);
  push_object(ctx,
              data.image ? pc_carry_to_pixels(ctx, data.image, cells.image, graph, o, became)
                         : pc_carry_to_points(ctx, data.cloud, cells.cloud, graph, o, became),
              LABELS);
  return 1 + push_object(ctx, became, LABELS);
}

static int data_carry(lua_State *L) {
  if (luaL_testudata(L, 1, CLOUD) && luaL_testudata(L, 3, LABELS)) return carry_from_selection(L);
  static const char *const methods[] = {"nearest", "plane", NULL};
  surface_data data = check_data(L, 1), cells = check_data(L, 3);
  luaL_argexpected(L, !data.image == !cells.image, 3, data.image ? IMAGE : CLOUD);
  pc_context *ctx = begin_call(L, 4);
  pc_carry_options o = {0};
  int by_plane = data.image != NULL, map = 0, owners = 0;
  double distance = INFINITY;
  READ_OPTIONS(L, 4, CHOICE_OPTION("method", &by_plane, methods), POSITIVE_OPTION("distance", &distance),
               INTEGER_OPTION("min_size", &o.min_size, 1, INT_MAX), VALUE_OPTION("map", &map),
               VALUE_OPTION("owners", &owners));
  o.map = option_object(L, 4, "map", map, LABELS);
  o.owners = option_object(L, 4, "owners", owners, LABELS);
  luaL_argcheck(L, !o.owners || (by_plane && data.cloud), 4, "'owners' is for the method 'plane' on clouds");
  if (o.owners && (o.owners->count != data.count || o.owners->top > cells.count))
    option_error(L, 4, "option 'owners' must give each of %d points one of %d cells", data.count,
                 cells.count);
  luaL_argcheck(L, by_plane ? isinf(distance) : data.cloud && !o.map && !o.min_size, 4,
                "'distance' is for the method 'nearest' on clouds, and 'map' and 'min_size' are for 'plane'");
  if (!by_plane)
    return push_object(
        ctx, pc_carry(ctx, data.cloud, cells.cloud, check_labels_for(L, 2, cells.cloud), distance), LABELS);
  luaL_argcheck(L,
                !data.image || reduces_to(data.image, pc_maxi(cells.image->step, 1), cells.image->width,
                                          cells.image->height),
                3, "these are not the image's cells");
  if (!o.min_size) o.min_size = default_min_size(data);
  return push_carried(L, ctx, data, cells, &o);
}

// The cells that coarser labels fit, or the data itself if there are none.
static surface_data cells_under(pc_context *ctx, surface_data data, const pc_labels *labels, int min_size) {
  if (labels->count >= data.count) return data;
  if (data.cloud) {
    const pc_cloud *cells = pc_reduce_cloud(ctx, data.cloud, min_size, NULL);
    check_call(ctx);
    return cells->count == labels->count ? (surface_data){NULL, cells, cells->count} : data;
  }
  for (int step = 2; step <= PC_MAX_STEP; step++)
    if (reduces_to(data.image, step, labels->width, labels->height)) {
      const pc_image *cells = pc_reduce(ctx, data.image, step);
      check_call(ctx);
      return (surface_data){cells, NULL, labels->count};
    }
  return data;
}

static int data_refine(lua_State *L) {
  surface_data data = check_data(L, 1);
  pc_context *ctx = begin_call(L, 3);
  int min_size = is_reduced(data) ? 1 : default_min_size(data);
  READ_OPTIONS(L, 3, INTEGER_OPTION("min_size", &min_size, 1, INT_MAX));
  surface_data cells =
      luaL_testudata(L, 2, GRAPH) ? data : cells_under(ctx, data, check_object(L, 2, LABELS), min_size);
  if (cells.count != data.count) {
    lua_pop(L, push_carried(L, ctx, data, cells, &(pc_carry_options){.min_size = min_size}) - 1);
    return 1;
  }
  pc_lattice lattice = lattice_of(ctx, data);
  const pc_graph *graph = check_regions(L, ctx, data, &lattice);
  pc_labels *labels = pc_labels_like(ctx, graph->regions->labels);
  if (labels && pc_refine(ctx, &lattice, graph, labels)) pc_rank_labels(ctx, labels, min_size);
  return push_object(ctx, labels, LABELS);
}

const luaL_Reg REGION_STAGES[] = {
    {"graph", data_graph}, {"refine", data_refine}, {"carry", data_carry}, {"fit", data_fit}, {0},
};
