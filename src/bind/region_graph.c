// The methods of a region graph, and those that any graph shares with it.
#include "bind/bind.h"

#define DEFAULT_MODEL "planecut.model"

const pc_graph *check_region_graph(lua_State *L, int index) {
  const pc_graph *graph = check_object(L, index, GRAPH);
  luaL_argcheck(L, graph->regions, index,
                "only a graph of regions has planes; make one with image:graph(labels)");
  return graph;
}

void load_default_model(lua_State *L) {
  lua_getglobal(L, "require");
  lua_pushstring(L, DEFAULT_MODEL);
  lua_call(L, 1, 1);
  lua_setfield(L, LUA_REGISTRYINDEX, DEFAULT_MODEL);
}

static int check_clue(lua_State *L, const char *const *names, int count, const char *name, size_t length) {
  for (int k = 0; k < count; k++)
    if (strncmp(names[k], name, length) == 0 && !names[k][length]) return k;
  return option_error(L, 3, "option 'model' has the unknown clue '%s'", lua_pushlstring(L, name, length));
}

// From the key and the value on top. A key names a clue, or two with a * between them.
static struct pc_term check_term(lua_State *L, const char *const *names, int count) {
  bool is_weight = lua_type(L, -2) == LUA_TSTRING && lua_type(L, -1) == LUA_TNUMBER;
  luaL_argcheck(L, is_weight && isfinite(lua_tonumber(L, -1)), 3,
                "option 'model' must map names to finite weights");
  const char *key = lua_tostring(L, -2), *star = strchr(key, '*');
  return (struct pc_term){check_clue(L, names, count, key, star ? (size_t)(star - key) : strlen(key)),
                          star ? check_clue(L, names, count, star + 1, strlen(star + 1)) : 0,
                          lua_tonumber(L, -1)};
}

// From a member of the table on top. Terms are sorted, since a table's order would reach the last bit of a
// sum.
static void read_decision(lua_State *L, const char *member, const char *const *names, int count,
                          pc_decision *decision) {
  luaL_argcheck(L, lua_getfield(L, -1, member) == LUA_TTABLE, 3,
                "option 'model' needs the tables 'join' and 'plane'");
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (decision->count == PC_MAX_TERMS) option_error(L, 3, "a decision has at most %d terms", PC_MAX_TERMS);
    struct pc_term term = check_term(L, names, count), *at = decision->terms + decision->count++;
    for (; at > decision->terms && at[-1].first * count + at[-1].second > term.first * count + term.second;
         at--)
      at[0] = at[-1];
    *at = term;
  }
  lua_pop(L, 1);
}

void read_model(lua_State *L, int index, pc_noise_model noise, pc_model *model) {
  int top = lua_gettop(L);
  if (index) {
    luaL_argcheck(L, lua_istable(L, index), 3, "option 'model' must be a table");
    lua_pushvalue(L, index);
  } else {
    lua_getfield(L, LUA_REGISTRYINDEX, DEFAULT_MODEL);
    lua_getfield(L, -1, noise == PC_ALONG_RAYS ? "frames" : "clouds");
  }
  *model = (pc_model){0};
  read_decision(L, "join", PC_JOIN_NAMES, PC_JOIN_CLUES, &model->join);
  read_decision(L, "plane", PC_PLANE_NAMES, PC_PLANE_CLUES, &model->plane);
  lua_settop(L, top);
}

static void push_clues(lua_State *L, const char *const *names, const double *clues, int count) {
  lua_createtable(L, 0, count);
  for (int k = 0; k < count; k++) set_number(L, names[k], clues[k]);
}

static void push_region(lua_State *L, const pc_region_graph *regions, int node, const pc_region *region,
                        const double *features) {
  pc_surface surface = pc_surface_of(&region->moments, &regions->frame);
  push_surface(L, &surface, node + 1);
  set_number(L, "size", region->size);
  if (regions->channels) set_vector(L, "features", features, regions->channels);
}

static void push_node(lua_State *L, const pc_graph *graph, int node) {
  const pc_region_graph *regions = graph->regions;
  push_region(L, regions, node, &regions->nodes[node],
              regions->channels ? regions->features + (size_t)node * regions->channels : NULL);
  lua_pushboolean(L, pc_node_active(graph, node));
  lua_setfield(L, -2, "planar");
}

static int graph_node(lua_State *L) {
  const pc_graph *graph = check_region_graph(L, 1);
  push_node(L, graph, check_position(L, graph->node_count, 0));
  return 1;
}

// In the table on top.
static void describe_pair(lua_State *L, const pc_pair *pair) {
  double clues[PC_JOIN_CLUES];
  set_integer(L, "border", (lua_Integer)pair->border->length);
  if (pair->border->hidden > 0) set_number(L, "hidden", pair->border->hidden / pair->border->length);
  if (!pc_join_evidence(pair, clues)) return;
  push_clues(L, PC_JOIN_NAMES, clues, PC_JOIN_CLUES);
  lua_setfield(L, -2, "evidence");
}

void describe_borders(lua_State *L, pc_context *ctx, const pc_graph *graph) {
  const pc_traits *traits = pc_traits_of(ctx, graph);
  check_call(ctx);
  for (int e = 0; e < graph->edge_count; e++) {
    pc_pair pair = pc_pair_of(graph, traits, e);
    lua_rawgeti(L, -1, e + 1);
    describe_pair(L, &pair);
    lua_pop(L, 1);
  }
}

void weigh_in_lua(lua_State *L, pc_context *ctx, pc_graph *graph, int function) {
  pc_weigh(ctx, graph);
  check_call(ctx);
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
    lua_pushinteger(L, (lua_Integer)graph->regions->borders[e].length);
    lua_pushnumber(L, edge->weight);
    lua_call(L, 4, 1);
    edge->weight = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(edge->weight >= 0 && edge->weight < INFINITY))
      option_error(L, 3, "'weight' must return a finite number of 0 or more, but did not for nodes %d and %d",
                   edge->a + 1, edge->b + 1);
    lua_pop(L, 1);
  }
}

static int graph_labels(lua_State *L) {
  const pc_graph *graph = check_region_graph(L, 1);
  pc_context *ctx = begin_call(L, 1);
  return push_object(ctx, pc_labels_copy(ctx, graph->regions->labels), LABELS);
}

static int graph_contract(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  const pc_labels *map = check_object(L, 2, LABELS);
  if (map->count != graph->node_count)
    option_error(L, 2, "there are %d labels for %d nodes", map->count, graph->node_count);
  pc_context *ctx = begin_call(L, 2);
  return push_object(ctx, pc_contract(ctx, graph, map), GRAPH);
}

typedef struct {
  lua_State *L;
  pc_context *ctx;
  const pc_graph *graph;
  int function, error; // on the stack; the second once it has raised
  const pc_candidate *candidate;
} lua_cost;

static void push_set(lua_State *L, const lua_cost *rule, int side) {
  const pc_candidate *c = rule->candidate;
  if (rule->graph->regions) {
    push_region(L, rule->graph->regions, c->nodes[side], c->pair.regions[side], c->features[side]);
  } else {
    lua_newtable(L);
    set_integer(L, "label", c->nodes[side] + 1);
  }
  lua_newtable(L);
  for (int node = c->nodes[side], count = 0; node >= 0; node = c->next[node]) {
    lua_pushinteger(L, node + 1);
    lua_rawseti(L, -2, ++count);
  }
  lua_setfield(L, -2, "members");
}

// (the rule, its function) -> the cost
static int ask_for_cost(lua_State *L) {
  const lua_cost *rule = lua_touserdata(L, 1);
  const pc_candidate *c = rule->candidate;
  push_set(L, rule, 0);
  push_set(L, rule, 1);
  lua_createtable(L, 0, 5);
  set_number(L, "weight", c->weight);
  set_number(L, "cost", c->cost);
  if (rule->graph->regions) describe_pair(L, &c->pair);
  lua_call(L, 3, 1);
  if (lua_type(L, -1) != LUA_TNUMBER || isnan(lua_tonumber(L, -1)))
    luaL_error(L, "option 'cost' must return a number");
  return 1;
}

// The merge must not be jumped out of, so an error waits on the stack until it has returned.
static double cost_in_lua(void *context, const pc_candidate *candidate) {
  lua_cost *rule = context;
  lua_State *L = rule->L;
  if (rule->error) return INFINITY;
  rule->candidate = candidate;
  lua_pushcfunction(L, ask_for_cost);
  lua_pushlightuserdata(L, rule);
  lua_pushvalue(L, rule->function);
  if (lua_pcall(L, 2, 1, 0) != LUA_OK) {
    rule->error = lua_gettop(L);
    pc_fail(rule->ctx, "the cost failed");
    return INFINITY;
  }
  double cost = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return cost;
}

// Fills in the defaults, and refuses what the method would ignore.
static void check_merge_options(lua_State *L, const pc_graph *graph, pc_merge_options *o) {
  bool transitive = o->method == PC_MERGE_TRANSITIVE;
  luaL_argcheck(L, graph->regions || o->method == PC_MERGE_BEST, 2, "that 'method' needs a graph of regions");
  luaL_argcheck(L, transitive || (o->angle < 0 && o->distance < 0), 2,
                "'angle' and 'distance' are for the method 'transitive'");
  luaL_argcheck(L, !transitive || (o->tolerance < 0 && !o->cost), 2,
                "'tolerance' and 'cost' are not for the method 'transitive'");
  luaL_argcheck(L, o->flatness == 0 || o->method == PC_MERGE_WARP, 2, "'flatness' is for the method 'warp'");
  if (o->tolerance < 0) o->tolerance = 1;
  if (o->angle < 0) o->angle = 10;
  if (o->distance < 0) o->distance = 0.03;
}

static int graph_merge(lua_State *L) {
  static const char *const methods[] = {"best", "transitive", "warp", NULL};
  const pc_graph *graph = check_object(L, 1, GRAPH);
  pc_context *ctx = begin_call(L, 2);
  lua_cost rule = {L, ctx, graph, .function = 0};
  pc_merge_options o = {.tolerance = -1, .angle = -1, .distance = -1, .context = &rule};
  int method = PC_MERGE_BEST;
  READ_OPTIONS(L, 2, CHOICE_OPTION("method", &method, methods),
               NUMBER_OPTION("tolerance", &o.tolerance, 0, INFINITY),
               POSITIVE_OPTION("flatness", &o.flatness), VALUE_OPTION("cost", &rule.function),
               NUMBER_OPTION("angle", &o.angle, 0, 180), NUMBER_OPTION("distance", &o.distance, 0, INFINITY));
  luaL_argcheck(L, !rule.function || lua_isfunction(L, rule.function), 2, "option 'cost' must be a function");
  o.method = method;
  o.cost = rule.function ? cost_in_lua : NULL;
  check_merge_options(L, graph, &o);
  const pc_labels *labels = pc_merge(ctx, graph, &o);
  if (!rule.error) return push_object(ctx, labels, LABELS);
  lua_pushvalue(L, rule.error);
  return lua_error(L);
}

static int graph_classify(lua_State *L) {
  const pc_graph *graph = check_region_graph(L, 1);
  pc_context *ctx = begin_call(L, 2);
  pc_classify_options o = {-1, -1};
  READ_OPTIONS(L, 2, POSITIVE_OPTION("flatness", &o.flatness),
               NUMBER_OPTION("max_turn", &o.max_turn, 0, 360));
  double *confidence = PC_SCRATCH(ctx, double, graph->node_count);
  push_object(ctx, pc_classify(ctx, graph, &o, confidence), LABELS);
  return 1 + push_vector(L, confidence, graph->node_count);
}

static int graph_evidence(lua_State *L) {
  const pc_graph *graph = check_region_graph(L, 1);
  pc_context *ctx = begin_call(L, 1);
  const double(*clues)[PC_PLANE_CLUES] = pc_plane_evidence_of(ctx, graph);
  check_call(ctx);
  lua_createtable(L, graph->node_count, 0);
  for (int n = 0; n < graph->node_count; n++) {
    push_clues(L, PC_PLANE_NAMES, clues[n], pc_node_active(graph, n) ? PC_PLANE_CLUES : 0);
    lua_rawseti(L, -2, n + 1);
  }
  return 1;
}

// The doubles that argument 2 names: `width` of them at each `stride`.
typedef struct {
  char *first;
  size_t stride, width, count;
} graph_part;

enum { WEIGHT, MOMENTS, BORDERS, FEATURES };

static graph_part check_part(lua_State *L, const pc_graph *graph, int *part) {
  *part =
      luaL_checkoption(L, 2, NULL, (const char *const[]){"weight", "moments", "borders", "features", NULL});
  if (*part == WEIGHT)
    return (graph_part){(char *)graph->edges + offsetof(pc_edge, weight), sizeof(pc_edge), 1,
                        graph->edge_count};
  const pc_region_graph *r = check_region_graph(L, 1) ? graph->regions : NULL;
  if (*part == MOMENTS)
    return (graph_part){(char *)r->nodes, sizeof *r->nodes, offsetof(pc_region, fit) / sizeof(double),
                        graph->node_count};
  if (*part == BORDERS)
    return (graph_part){(char *)r->borders, sizeof *r->borders, sizeof *r->borders / sizeof(double),
                        graph->edge_count};
  return (graph_part){(char *)r->features, r->channels * sizeof(double), r->channels,
                      r->channels ? graph->node_count : 0};
}

static int graph_field(lua_State *L) {
  const pc_graph *graph = check_object(L, 1, GRAPH);
  int name;
  graph_part part = check_part(L, graph, &name);
  pc_context *ctx = begin_call(L, 2);
  if (name == WEIGHT) pc_weigh(ctx, graph);
  pc_column *columns = PC_SCRATCH(ctx, pc_column, part.width);
  check_call(ctx);
  for (size_t k = 0; k < part.width; k++)
    columns[k] = (pc_column){part.first + k * sizeof(double), PC_F64, part.stride, false};
  return push_table(L, columns, (int)part.width, part.count);
}

static int graph_with(lua_State *L) {
  const pc_graph *model = check_object(L, 1, GRAPH);
  pc_context *ctx = begin_call(L, 3);
  pc_graph *graph = pc_copy_graph(ctx, model);
  check_call(ctx);
  int name;
  graph_part part = check_part(L, graph, &name);
  bulk data = check_bulk(L, ctx, 3, PC_F64);
  if (data.count != part.width * part.count)
    option_error(L, 3, "%I rows of %I numbers are needed", (lua_Integer)part.count, (lua_Integer)part.width);
  for (size_t k = 0; k < data.count; k++) {
    double value = pc_load(data.column, k);
    luaL_argcheck(L, name == FEATURES || (isfinite(value) && (name != WEIGHT || value >= 0)), 3,
                  "the numbers must be finite, and weights 0 or more");
    memcpy(part.first + k / part.width * part.stride + k % part.width * sizeof value, &value, sizeof value);
  }
  pc_region_graph *regions = (pc_region_graph *)graph->regions;
  for (int n = 0; name == MOMENTS && n < graph->node_count; n++) {
    pc_moments *moments = &regions->nodes[n].moments;
    luaL_argcheck(L, moments->count >= 0 && moments->count <= regions->labels->count, 3,
                  "a region's count is out of range");
    regions->nodes[n].fit = pc_fit_plane(moments, regions->frame.model);
  }
  if (regions) regions->weighed = regions->custom_weights |= name == WEIGHT;
  return push_object(ctx, graph, GRAPH);
}

const luaL_Reg REGION_GRAPH_METHODS[] = {
    {"node", graph_node},   {"labels", graph_labels},     {"contract", graph_contract},
    {"merge", graph_merge}, {"classify", graph_classify}, {"evidence", graph_evidence},
    {"field", graph_field}, {"with", graph_with},         {0},
};
