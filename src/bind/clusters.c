// The stages that cluster an image's pixels or a cloud's points, and score the clusters.
#include "bind/features.h"

#include "cloud/clusters.h"

enum { MAX_RESTARTS = 10000, EXACT_ITEMS = 10000, SAMPLED_PAIRS = 4000000, MAX_OPTIONS = 24 };
static const double PLANE_OFFSET = 2; // the default factor on a point's distance from its cluster's plane
static const double CEF_SIGMA = 0.1;  // in units of R
static const double COMPACTNESS = 6; // in units of the scale: neighbouring superpixels differ as an edge does

// What is clustered, and how its items are compared.
typedef struct {
  const pc_image *image; // or else
  const pc_cloud *cloud;
  int options;      // the argument
  bool has_centres; // the stage runs k-means
  int names;        // the option `fields`, on the stack
  pc_metric metric;
  pc_pixel_options pixels;
  pc_fields fields;
  pc_items items;
} subject;

static subject check_subject(lua_State *L, int options, bool has_centres) {
  subject s = {.options = options, .has_centres = has_centres, .metric = {.lambda = -1, .offset = -1}};
  if (luaL_testudata(L, 1, IMAGE))
    s.image = check_object(L, 1, IMAGE);
  else
    s.cloud = check_object(L, 1, CLOUD);
  s.pixels.drop_edges = s.image && s.image->scale;
  return s;
}

static void select_named_fields(lua_State *L, pc_context *ctx, subject *s) {
  check_fields(L, ctx, s->options, s->names, s->cloud, &s->fields);
  bool oriented = s->fields.normal >= 0;
  luaL_argcheck(L, oriented || !s->metric.is_signed, s->options, "option 'signed' needs the field 'normal'");
  luaL_argcheck(L, (oriented && s->fields.count > 3) || s->metric.lambda < 0, s->options,
                "option 'lambda' needs the field 'normal' and another");
  luaL_argcheck(L, (oriented && s->fields.has_xyz) || s->metric.offset <= 0, s->options,
                "option 'offset' needs the fields 'x', 'y', 'z' and 'normal'");
}

// Reads a stage's own options, and those of its subject.
static void read_subject_options(lua_State *L, pc_context *ctx, subject *s, const option *own) {
  option all[MAX_OPTIONS] = {0}, *next = all;
  while (own->name) *next++ = *own++;
  if (s->image && s->image->scale) *next++ = (option)BOOLEAN_OPTION("drop_edges", &s->pixels.drop_edges);
  if (s->cloud) {
    *next++ = (option)VALUE_OPTION("fields", &s->names);
    *next++ = (option)NUMBER_OPTION("lambda", &s->metric.lambda, 0, 1e300);
    *next++ = (option)BOOLEAN_OPTION("signed", &s->metric.is_signed);
    if (s->has_centres) *next = (option)NUMBER_OPTION("offset", &s->metric.offset, 0, 1e6);
  }
  read_options(L, s->options, all);
  if (s->names) select_named_fields(L, ctx, s);
  luaL_argcheck(L, !s->metric.is_signed || s->metric.lambda != 0 || s->metric.offset > 0, s->options,
                "option 'signed' needs a 'lambda' above 0");
}

#define READ_SUBJECT_OPTIONS(L, ctx, s, ...)                                                                 \
  read_subject_options(L, ctx, s, (const option[]){__VA_ARGS__, {0}})

// The position, and the normal unless it has no part in the distance.
static void select_usual_fields(lua_State *L, pc_context *ctx, subject *s) {
  static const char *const names[] = {"x", "y", "z", "normal"};
  bool oriented = s->metric.lambda != 0 || s->metric.offset > 0;
  luaL_argcheck(L, !oriented || pc_find_field(s->cloud, "normal"), 1,
                "the cloud has no normals: call :vote() first, or pass lambda = 0");
  pc_select_fields(ctx, s->cloud, names, 3 + oriented, &s->fields);
  check_call(ctx);
}

// A cloud's items are in a tree's order, so that the order of its points does not matter.
static void make_items(lua_State *L, pc_context *ctx, subject *s) {
  if (s->image) {
    pc_pixel_items(ctx, s->image, &s->pixels, &s->items);
  } else {
    if (!s->names) select_usual_fields(L, ctx, s);
    if (s->metric.offset < 0)
      s->metric.offset = s->metric.lambda != 0 && s->fields.has_xyz ? PLANE_OFFSET : 0;
    pc_tree tree;
    if (pc_tree_of(ctx, s->cloud, &tree))
      pc_point_items(ctx, &s->fields, tree.order, tree.count, &s->metric, &s->items);
  }
  check_call(ctx);
}

static int push_clusters(pc_context *ctx, const subject *s, const pc_trials *trials, int k) {
  check_call(ctx);
  pc_labels *labels = s->image ? pc_labels_on(ctx, s->image) : pc_labels_of(ctx, s->cloud);
  if (pc_scatter_labels(labels, &(pc_labels){.count = s->items.count, .top = k, .data = trials->labels},
                        s->items.order))
    pc_rank_labels(ctx, labels, 1);
  return push_object(ctx, labels, LABELS);
}

static const char *const STARTS[] = {"spread", "random", NULL};

#define KMEANS_OPTIONS(o)                                                                                    \
  INTEGER_OPTION("restarts", &(o).restarts, 1, MAX_RESTARTS),                                                \
      INTEGER_OPTION("iterations", &(o).iterations, 1, INT_MAX),                                             \
      INTEGER_OPTION("seed", &(o).seed, 0, INT_MAX), CHOICE_OPTION("start", &(o).start, STARTS)

static int kmeans(lua_State *L) {
  subject s = check_subject(L, 2, true);
  pc_context *ctx = begin_call(L, 2);
  pc_kmeans_options o = {.restarts = 10, .iterations = 100, .seed = 1};
  if (s.image && s.image->scale) { // superpixels: one short run, as in SLIC (Achanta et al. 2012)
    o.restarts = 1;
    o.iterations = 10;
    s.pixels.compactness = COMPACTNESS;
  }
  READ_SUBJECT_OPTIONS(L, ctx, &s, INTEGER_OPTION("k", &s.pixels.k, 1, PC_MAX_CLUSTERS), KMEANS_OPTIONS(o),
                       NUMBER_OPTION(s.image ? "compactness" : NULL, &s.pixels.compactness, 0, 1e15));
  luaL_argcheck(L, s.pixels.k > 0, 2, "the option 'k' is needed");
  pc_trials trials;
  make_items(L, ctx, &s);
  pc_try_k(ctx, &s.items, s.pixels.k, &o, NULL, &trials);
  push_clusters(ctx, &s, &trials, s.pixels.k);
  double least = INFINITY;
  for (int r = 0; r < o.restarts; r++) least = pc_min(least, trials.cost[r]);
  lua_pushnumber(L, least);
  return 2;
}

typedef struct {
  double sigma; // in the features' unit
  double pairs; // negative for the default
} score_options;

#define SCORE_OPTIONS(s) NUMBER_OPTION("pairs", &(s).pairs, 1, INFINITY), POSITIVE_OPTION("sigma", &(s).sigma)

static pc_scorer *make_scorer(pc_context *ctx, const pc_items *items, int top, score_options s, int seed) {
  if (s.pairs < 0) s.pairs = items->count > EXACT_ITEMS ? SAMPLED_PAIRS : INFINITY;
  double sigma = s.sigma > 0 ? pc_min(pc_max(s.sigma / items->radius, 1e-9), 1e9) : CEF_SIGMA;
  pc_score_options options = {sigma, s.pairs < pc_square(items->count) / 2 ? (long)s.pairs : 0,
                              (uint64_t)seed};
  pc_scorer *scorer = pc_make_scorer(ctx, items, top, &options);
  check_call(ctx);
  return scorer;
}

// CEF's kernel falls with the distance between normals only where there is no other field.
static void check_score_options(lua_State *L, const subject *s, score_options o, bool is_cef) {
  bool only_normals = s->names && s->fields.normal >= 0 && s->fields.count == 3;
  luaL_argcheck(L, is_cef || o.sigma == 0, 3, "option 'sigma' is for cef");
  luaL_argcheck(L, !is_cef || only_normals || (s->metric.lambda < 0 && !s->metric.is_signed), 3,
                "'lambda' and 'signed' have no part in the CEF of other fields than 'normal'");
}

static pc_scores score(lua_State *L, bool is_cef) {
  subject s = check_subject(L, 3, false);
  const pc_labels labels = s.image ? check_labels_on(L, s.image) : *check_labels_for(L, 2, s.cloud);
  pc_context *ctx = begin_call(L, 3);
  score_options o = {.pairs = -1};
  int seed = 1;
  READ_SUBJECT_OPTIONS(L, ctx, &s, SCORE_OPTIONS(o), INTEGER_OPTION("seed", &seed, 0, INT_MAX));
  check_score_options(L, &s, o, is_cef);
  if (s.cloud && !s.names && s.metric.lambda < 0 && !pc_find_field(s.cloud, "normal")) s.metric.lambda = 0;
  pc_check_dense(ctx, &labels);
  make_items(L, ctx, &s);
  int32_t *ordered = PC_SCRATCH(ctx, int32_t, s.items.count);
  pc_scorer *scorer = make_scorer(ctx, &s.items, labels.top, o, seed);
  for (int i = 0; i < s.items.count; i++) ordered[i] = labels.data[s.items.order[i]];
  pc_scores scores = pc_score(ctx, scorer, 0, ordered);
  check_call(ctx);
  return scores;
}

static int nic(lua_State *L) {
  lua_pushnumber(L, score(L, false).nic);
  return 1;
}

static int cef(lua_State *L) {
  lua_pushnumber(L, score(L, true).cef);
  return 1;
}

// Whether the progress function lets the sweep go on.
static bool report(lua_State *L, int progress, int k, int k_max) {
  if (!progress) return true;
  lua_pushvalue(L, progress);
  lua_pushinteger(L, k);
  lua_pushinteger(L, k_max);
  lua_call(L, 2, 1);
  bool cancelled = lua_isboolean(L, -1) && !lua_toboolean(L, -1);
  lua_pop(L, 1);
  return !cancelled;
}

static void push_run(lua_State *L, pc_context *ctx, const subject *s, int k, const pc_kmeans_options *o,
                     pc_scorer *scorer) {
  size_t mark = pc_mark(ctx);
  pc_trials trials;
  pc_try_k(ctx, &s->items, k, o, scorer, &trials);
  lua_createtable(L, 0, 5);
  push_clusters(ctx, s, &trials, k);
  lua_setfield(L, -2, "labels");
  set_integer(L, "k", k);
  set_vector(L, "cost", trials.cost, o->restarts);
  set_vector(L, "nic", trials.nic, o->restarts);
  set_vector(L, "cef", trials.cef, o->restarts);
  pc_release(ctx, mark);
}

// The runs of a sweep, and what else planecut.sweep chooses K from.
int sweep_runs(lua_State *L) {
  static const char *const rules[] = {"price", "valley", NULL};
  subject s = check_subject(L, 2, true);
  pc_context *ctx = begin_call(L, 2);
  pc_kmeans_options o = {.restarts = 20, .iterations = 100, .seed = 1};
  score_options scores = {.pairs = -1};
  int k_max = 15, progress = 0, rule = 0;
  READ_SUBJECT_OPTIONS(L, ctx, &s, INTEGER_OPTION("k_max", &k_max, 1, PC_MAX_CLUSTERS),
                       CHOICE_OPTION("rule", &rule, rules), KMEANS_OPTIONS(o), SCORE_OPTIONS(scores),
                       VALUE_OPTION("progress", &progress));
  luaL_argcheck(L, !progress || lua_isfunction(L, progress), 2, "option 'progress' must be a function");
  make_items(L, ctx, &s);
  k_max = pc_mini(k_max, s.items.count);
  pc_scorer *scorer = make_scorer(ctx, &s.items, k_max, scores, o.seed);
  lua_createtable(L, k_max, 0);
  bool going = true;
  for (int k = 1; going && k <= k_max; k++) {
    push_run(L, ctx, &s, k, &o, scorer);
    lua_rawseti(L, -2, k);
    going = report(L, progress, k, k_max);
  }
  lua_createtable(L, 0, 4);
  lua_pushboolean(L, !going);
  lua_setfield(L, -2, "cancelled");
  lua_pushstring(L, rules[rule]);
  lua_setfield(L, -2, "rule");
  lua_pushboolean(L, s.fields.has_xyz);
  lua_setfield(L, -2, "of_points");
  set_integer(L, "channels", s.items.makeup.channels);
  return 2;
}

static int cloud_affinity(lua_State *L) {
  check_object(L, 1, CLOUD);
  subject s = check_subject(L, 2, false);
  pc_context *ctx = begin_call(L, 2);
  int neighbours = 12;
  double sigma = 0;
  READ_SUBJECT_OPTIONS(L, ctx, &s, INTEGER_OPTION("neighbours", &neighbours, 1, PC_MAX_NEIGHBOURS - 1),
                       POSITIVE_OPTION("sigma", &sigma));
  make_items(L, ctx, &s);
  return push_object(ctx, pc_affinity(ctx, s.cloud, &s.items, neighbours, sigma), GRAPH);
}

const luaL_Reg CLUSTERING[] = {{"kmeans", kmeans}, {"nic", nic}, {"cef", cef}, {0}}; // of images and clouds
const luaL_Reg CLOUD_CLUSTERS[] = {{"affinity", cloud_affinity}, {0}};
