#include "bind/bind.h"

static const double PLAIN_THRESHOLD = 0.1; // the Ncut value that ends cutting when nodes have no planes
static const char *const SOLVERS[] = {"auto", "dense", "banded", "arpack", NULL};
enum { MAX_SPECTRAL = 256 }; // clusters

static void edge_columns(const pc_edge *edges, pc_column columns[3]) {
  char *first = (char *)edges;
  columns[0] = (pc_column){first + offsetof(pc_edge, a), PC_I32, sizeof *edges, false};
  columns[1] = (pc_column){first + offsetof(pc_edge, b), PC_I32, sizeof *edges, false};
  columns[2] = (pc_column){first + offsetof(pc_edge, weight), PC_F64, sizeof *edges, false};
}

static int graph_new(lua_State *L) {
  lua_Integer nodes = luaL_checkinteger(L, 1);
  if (nodes < 0 || nodes > PC_MAX_NODES) option_error(L, 1, "a graph has from 0 to %d nodes", PC_MAX_NODES);
  pc_context *ctx = begin_call(L, 3);
  int type = PC_F64;
  READ_OPTIONS(L, 3, CHOICE_OPTION("type", &type, PC_TYPE_NAMES));
  bulk data = check_bulk(L, ctx, 2, type);
  luaL_argcheck(L, data.count % 3 == 0 && (data.row_length == 0 || data.row_length == 3), 2,
                "an edge is { node, node, weight }");
  if (data.count / 3 > PC_MAX_EDGES) option_error(L, 2, "a graph has at most %d edges", PC_MAX_EDGES);
  pc_graph *graph = pc_graph_new(ctx, (int)nodes, (int)(data.count / 3));
  check_call(ctx);
  pc_column columns[3];
  edge_columns(graph->edges, columns);
  for (int k = 0; k < 3; k++)
    luaL_argcheck(L, pc_convert(columns[k], pc_component(data.column, k, 3), graph->edge_count), 2,
                  "nodes are whole numbers");
  for (int e = 0; e < graph->edge_count; e++) {
    pc_edge *edge = &graph->edges[e];
    if (edge->a < 1 || edge->a > nodes || edge->b < 1 || edge->b > nodes || edge->a == edge->b)
      option_error(L, 2, "edge %d must join two different nodes from 1 to %I", e + 1, nodes);
    if (!(edge->weight >= 0 && edge->weight < INFINITY))
      option_error(L, 2, "edge %d needs a finite weight of 0 or more", e + 1);
    edge->a--, edge->b--;
  }
  return push_object(ctx, graph, GRAPH);
}

static int graph_length(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  lua_pushinteger(L, graph->node_count);
  return 1;
}

static int graph_edges(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  pc_context *ctx = begin_call(L, 1);
  pc_weigh(ctx, graph);
  check_call(ctx);
  lua_createtable(L, graph->edge_count, 0);
  for (int e = 0; e < graph->edge_count; e++) {
    lua_createtable(L, 3, graph->regions != NULL);
    lua_pushinteger(L, graph->edges[e].a + 1), lua_rawseti(L, -2, 1);
    lua_pushinteger(L, graph->edges[e].b + 1), lua_rawseti(L, -2, 2);
    lua_pushnumber(L, graph->edges[e].weight), lua_rawseti(L, -2, 3);
    lua_rawseti(L, -2, e + 1);
  }
  if (graph->regions) describe_borders(L, ctx, graph);
  return 1;
}

static int graph_pack(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  pc_type type = luaL_checkoption(L, 2, "f64", PC_TYPE_NAMES);
  pc_context *ctx = begin_call(L, 2);
  pc_weigh(ctx, graph);
  pc_edge *edges = PC_SCRATCH(ctx, pc_edge, graph->edge_count);
  check_call(ctx);
  for (int e = 0; e < graph->edge_count; e++)
    edges[e] = (pc_edge){graph->edges[e].a + 1, graph->edges[e].b + 1, graph->edges[e].weight};
  pc_column columns[3];
  edge_columns(edges, columns);
  return push_packed(L, columns, 3, graph->edge_count, type);
}

static int graph_components(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  pc_context *ctx = begin_call(L, 2);
  double min_weight = 0;
  READ_OPTIONS(L, 2, NUMBER_OPTION("min_weight", &min_weight, 0, INFINITY));
  pc_weigh(ctx, graph);
  return push_object(ctx, pc_components(ctx, graph, min_weight), LABELS);
}

static int graph_ncut(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  pc_context *ctx = begin_call(L, 2);
  pc_ncut_options o = {0};
  int solver = PC_SOLVER_AUTO;
  READ_OPTIONS(L, 2, INTEGER_OPTION("segments", &o.segments, 1, INT_MAX),
               POSITIVE_OPTION("threshold", &o.threshold), CHOICE_OPTION("solver", &solver, SOLVERS));
  o.solver = solver;
  bool has_stop = o.segments || o.threshold > 0;
  if (!has_stop && graph->regions) return push_object(ctx, pc_cut_into_planes(ctx, graph, o.solver), LABELS);
  if (!has_stop) o.threshold = PLAIN_THRESHOLD;
  pc_weigh(ctx, graph);
  return push_object(ctx, pc_ncut(ctx, graph, &o), LABELS);
}

static int graph_spectral(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  pc_context *ctx = begin_call(L, 2);
  int k = 0, solver = PC_SOLVER_AUTO;
  READ_OPTIONS(L, 2, INTEGER_OPTION("k", &k, 1, MAX_SPECTRAL), CHOICE_OPTION("solver", &solver, SOLVERS));
  luaL_argcheck(L, k > 0, 2, "the option 'k' is needed");
  pc_weigh(ctx, graph);
  return push_object(ctx, pc_spectral(ctx, graph, k, solver), LABELS);
}

static int graph_tostring(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  lua_pushfstring(L, "Graph of %d nodes and %d edges", graph->node_count, graph->edge_count);
  return 1;
}

const luaL_Reg GRAPH_FUNCTIONS[] = {{"new", graph_new}, {0}};

const luaL_Reg GRAPH_METHODS[] = {
    {"edges", graph_edges},
    {"pack", graph_pack},
    {"ncut", graph_ncut},
    {"spectral", graph_spectral},
    {"components", graph_components},
    {"__len", graph_length},
    {"__tostring", graph_tostring},
    {0},
};
