// The stages that images and clouds share once their regions are gathered. Options are argument 3.
#include "bind/bind.h"

#include "cluster/features.h"
#include "range/range.h"

static const double MAX_TURN = 20; // degrees through which a surface may bend and still be a plane

void push_surface(lua_State *L, const pc_surface *surface, int label) {
  lua_createtable(L, 0, 7);
  set_integer(L, "label", label);
  set_integer(L, "count", (lua_Integer)surface->count);
  if (surface->count > 0) set_vector(L, "centroid", surface->centroid, 3);
  if (!surface->defined) return;
  set_vector(L, "normal", surface->plane.n, 3);
  set_number(L, "d", surface->plane.d);
  set_number(L, "rms", surface->rms);
}

int push_surfaces(pc_context *ctx, lua_State *L, const pc_surface *surfaces, int top) {
  check_call(ctx);
  lua_createtable(L, top, 0);
  for (int label = 1; label <= top; label++) {
    push_surface(L, &surfaces[label], label);
    lua_rawseti(L, -2, label);
  }
  return 1;
}

void push_node(lua_State *L, const pc_graph *graph, int node) {
  pc_surface surface = pc_surface_of(&graph->regions->nodes[node].moments, &graph->regions->frame);
  push_surface(L, &surface, node + 1);
  lua_pushboolean(L, pc_node_active(graph, node));
  lua_setfield(L, -2, "planar");
}

static void weigh_in_lua(lua_State *L, pc_graph *graph, int function) {
  lua_createtable(L, graph->node_count, 0);
  int nodes = lua_gettop(L);
  for (int node = 0; node < graph->node_count; node++) {
    push_node(L, graph, node);
    lua_rawseti(L, nodes, node + 1);
  }
  for (int e = 0; e < graph->edge_count; e++) {
    pc_edge *edge = &graph->edges[e];
    lua_pushvalue(L, function);
    lua_rawgeti(L, nodes, edge->a + 1);
    lua_rawgeti(L, nodes, edge->b + 1);
    lua_pushinteger(L, graph->regions->borders[e].length);
    lua_pushnumber(L, edge->weight);
    lua_call(L, 4, 1);
    edge->weight = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(edge->weight >= 0 && edge->weight < INFINITY))
      option_error(L, 3, "'weight' must return a finite number of 0 or more, but did not for nodes %d and %d",
                   edge->a + 1, edge->b + 1);
    lua_pop(L, 1);
  }
}

static bool is_word(lua_State *L, int index, const char *word) {
  return index && lua_type(L, index) == LUA_TSTRING && strcmp(lua_tostring(L, index), word) == 0;
}

int push_region_graph(lua_State *L, pc_context *ctx, const pc_labels *labels, const pc_regions *regions,
                      const pc_borders *borders) {
  pc_planar_test test = PC_PLANAR_TEST;
  pc_paper_weight paper = {.sigma_f = 100, .sigma_d = 0.05, .angle = 15};
  int weight = 0, features_index = 0;
  READ_OPTIONS(L, 3, VALUE_OPTION("weight", &weight), POSITIVE_OPTION("max_sigmas", &test.max_sigmas),
               POSITIVE_OPTION("max_rms", &test.max_rms), VALUE_OPTION("features", &features_index),
               POSITIVE_OPTION("sigma_f", &paper.sigma_f), POSITIVE_OPTION("sigma_d", &paper.sigma_d),
               NUMBER_OPTION("angle", &paper.angle, 0, 180));
  const pc_image *features = option_object(L, 3, "features", features_index, IMAGE);
  bool in_lua = weight && lua_isfunction(L, weight), as_paper = is_word(L, weight, "paper");
  if (weight && !in_lua && !as_paper && !is_word(L, weight, "fit"))
    option_error(L, 3, "option 'weight' must be 'fit', 'paper' or a function");
  if (as_paper && !(features && features->width == labels->width && features->height == labels->height))
    option_error(L, 3, "the paper's weight needs 'features', an image of the labels' size");
  check_call(ctx);
  pc_graph *graph = pc_graph_of_regions(ctx, regions, borders, test);
  check_call(ctx);
  if (in_lua) weigh_in_lua(L, graph, weight);
  if (as_paper && (paper.features = pc_region_means(ctx, features, labels))) {
    paper.channels = features->channels;
    pc_weigh_as_paper(ctx, graph, &paper);
  }
  return push_object(ctx, graph, GRAPH);
}

int push_without_curved(lua_State *L, pc_context *ctx, const pc_labels *labels, const pc_regions *regions,
                        const pc_borders *borders) {
  double max_turn = MAX_TURN;
  READ_OPTIONS(L, 3, NUMBER_OPTION("max_turn", &max_turn, 0, 360));
  check_call(ctx);
  const bool *curved = pc_find_curved(ctx, regions, borders, max_turn);
  pc_labels map = {.count = labels->top, .top = labels->top, .data = PC_SCRATCH(ctx, int32_t, labels->top)};
  check_call(ctx);
  for (int label = 1; label <= labels->top; label++) map.data[label - 1] = curved[label] ? 0 : label;
  pc_labels *flat = pc_join_labels(ctx, labels, &map);
  const pc_labels *all = labels->rivals ? labels->rivals : labels;
  if (flat && labels->atlas && pc_share(ctx, all)) flat->rivals = all;
  return push_object(ctx, flat, LABELS);
}

static const pc_graph *check_region_graph(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  luaL_argcheck(L, graph->regions, 1,
                "only a graph of regions has planes; make one with image:graph(labels)");
  return graph;
}

static int graph_node(lua_State *L) {
  const pc_graph *graph = check_region_graph(L);
  push_node(L, graph, check_position(L, graph->node_count, 0));
  return 1;
}

static int graph_merge(lua_State *L) {
  static const char *const methods[] = {"best", "transitive", "warp", NULL};
  const pc_graph *graph = check_region_graph(L);
  pc_context *ctx = begin_call(L, 2);
  pc_merge_options o = {.tolerance = 1, .angle = 10, .distance = 0.03};
  int method = PC_MERGE_BEST;
  READ_OPTIONS(L, 2, CHOICE_OPTION("method", &method, methods),
               NUMBER_OPTION("tolerance", &o.tolerance, 0, 1e6), NUMBER_OPTION("angle", &o.angle, 0, 180),
               NUMBER_OPTION("distance", &o.distance, 0, INFINITY));
  o.method = method;
  return push_object(ctx, pc_merge(ctx, graph, &o), LABELS);
}

void describe_border(lua_State *L, const pc_graph *graph, int edge) {
  set_integer(L, "border", graph->regions->borders[edge].length);
}

void stop_at_planes(const pc_graph *graph, pc_ncut_options *options) {
  options->is_whole = pc_is_one_plane;
  options->context = graph;
}

const luaL_Reg REGION_GRAPH_METHODS[] = {{"node", graph_node}, {"merge", graph_merge}, {0}};
