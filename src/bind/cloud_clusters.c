// The stages that cluster a cloud and score its clusters.
#include "bind/bind.h"

#include "cloud/clusters.h"

enum { MAX_RESTARTS = 10000, EXACT_POINTS = 10000, SAMPLED_PAIRS = 4000000 };
static const double PLANE_OFFSET = 2; // the default factor on a point's distance from its cluster's plane
static const double CEF_SIGMA = 0.1;  // in units of R

static const pc_metric METRIC = {.lambda = -1, .offset = -1};
static const pc_kmeans_options KMEANS = {.restarts = 10, .iterations = 100, .seed = 1};

#define METRIC_OPTIONS(m)                                                                                    \
  NUMBER_OPTION("lambda", &(m).lambda, 0, 1e300), BOOLEAN_OPTION("signed", &(m).is_signed)
#define KMEANS_OPTIONS(m, o)                                                                                 \
  METRIC_OPTIONS(m), NUMBER_OPTION("offset", &(m).offset, 0, 1e6),                                           \
      INTEGER_OPTION("restarts", &(o).restarts, 1, MAX_RESTARTS),                                            \
      INTEGER_OPTION("iterations", &(o).iterations, 1, INT_MAX),                                             \
      INTEGER_OPTION("seed", &(o).seed, 0, INT_MAX)

typedef struct {
  double sigma; // in the cloud's unit
  double pairs; // negative for the default
} score_options;

#define SCORE_OPTIONS(s) POSITIVE_OPTION("sigma", &(s).sigma), NUMBER_OPTION("pairs", &(s).pairs, 1, INFINITY)

static void orient(lua_State *L, pc_context *ctx, const pc_cloud *cloud, pc_metric metric,
                   pc_oriented *points) {
  if (metric.offset < 0) metric.offset = metric.lambda == 0 ? 0 : PLANE_OFFSET;
  if (metric.offset > 0 && metric.lambda == 0) metric.lambda = 1e-300; // the offset needs normals too
  luaL_argcheck(L, metric.lambda == 0 || pc_find_field(cloud, "normal"), 1,
                "the cloud has no normals: call :vote() first, or pass lambda = 0");
  pc_orient(ctx, cloud, &metric, points);
  check_call(ctx);
}

static pc_scorer *make_scorer(pc_context *ctx, const pc_oriented *points, int top, score_options s,
                              int seed) {
  if (s.pairs < 0) s.pairs = points->count > EXACT_POINTS ? SAMPLED_PAIRS : INFINITY;
  double sigma = s.sigma > 0 ? pc_min(pc_max(s.sigma / points->radius, 1e-9), 1e9) : CEF_SIGMA;
  pc_score_options options = {sigma, s.pairs < pc_square(points->count) / 2 ? (long)s.pairs : 0,
                              (uint64_t)seed};
  pc_scorer *scorer = pc_make_scorer(ctx, points, top, &options);
  check_call(ctx);
  return scorer;
}

static int push_clusters(pc_context *ctx, const pc_cloud *cloud, const pc_oriented *points,
                         const pc_trials *trials, int k) {
  pc_labels *labels = ctx->failed ? NULL : pc_in_cloud_order(ctx, cloud, &points->tree, trials->labels, k);
  if (labels) pc_rank_labels(ctx, labels, 1);
  return push_object(ctx, labels, LABELS);
}

static int cloud_kmeans(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  pc_metric metric = METRIC;
  pc_kmeans_options o = KMEANS;
  int k = 0;
  READ_OPTIONS(L, 2, INTEGER_OPTION("k", &k, 1, PC_MAX_CLUSTERS), KMEANS_OPTIONS(metric, o));
  luaL_argcheck(L, k > 0, 2, "the option 'k' is needed");
  pc_oriented points;
  pc_trials trials;
  orient(L, ctx, cloud, metric, &points);
  pc_try_k(ctx, &points, k, &o, NULL, &trials);
  push_clusters(ctx, cloud, &points, &trials, k);
  double least = INFINITY;
  for (int r = 0; r < o.restarts; r++) least = pc_min(least, trials.cost[r]);
  lua_pushnumber(L, least);
  return 2;
}

static pc_scores score(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  const pc_labels *labels = check_labels_for(L, 2, cloud);
  pc_context *ctx = begin_call(L, 3);
  pc_metric metric = {.lambda = pc_find_field(cloud, "normal") ? -1 : 0};
  score_options s = {.pairs = -1};
  int seed = 1;
  READ_OPTIONS(L, 3, METRIC_OPTIONS(metric), SCORE_OPTIONS(s), INTEGER_OPTION("seed", &seed, 0, INT_MAX));
  pc_oriented points;
  pc_check_dense(ctx, labels);
  orient(L, ctx, cloud, metric, &points);
  int32_t *ordered = PC_SCRATCH(ctx, int32_t, points.count);
  pc_scorer *scorer = make_scorer(ctx, &points, labels->top, s, seed);
  for (int i = 0; i < points.count; i++) ordered[i] = labels->data[points.tree.order[i]];
  pc_scores scores = pc_score(ctx, scorer, 0, ordered);
  check_call(ctx);
  return scores;
}

static int cloud_nic(lua_State *L) { return lua_pushnumber(L, score(L).nic), 1; }
static int cloud_cef(lua_State *L) { return lua_pushnumber(L, score(L).cef), 1; }

// Whether the progress function lets the sweep go on.
static bool report(lua_State *L, int progress, int k, int k_max) {
  if (!progress) return true;
  lua_pushvalue(L, progress), lua_pushinteger(L, k), lua_pushinteger(L, k_max);
  lua_call(L, 2, 1);
  bool cancelled = lua_isboolean(L, -1) && !lua_toboolean(L, -1);
  lua_pop(L, 1);
  return !cancelled;
}

// The runs of a sweep, from which planecut.sweep chooses K.
int sweep_runs(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  pc_metric metric = METRIC;
  pc_kmeans_options o = KMEANS;
  score_options s = {.pairs = -1};
  int k_max = 15, progress = 0;
  o.restarts = 20;
  READ_OPTIONS(L, 2, INTEGER_OPTION("k_max", &k_max, 1, PC_MAX_CLUSTERS), KMEANS_OPTIONS(metric, o),
               SCORE_OPTIONS(s), VALUE_OPTION("progress", &progress));
  luaL_argcheck(L, !progress || lua_isfunction(L, progress), 2, "option 'progress' must be a function");
  pc_oriented points;
  orient(L, ctx, cloud, metric, &points);
  pc_scorer *scorer = make_scorer(ctx, &points, k_max = pc_mini(k_max, points.count), s, o.seed);
  lua_createtable(L, k_max, 0);
  bool going = true;
  for (int k = 1; going && k <= k_max; k++) {
    size_t mark = pc_mark(ctx);
    pc_trials trials;
    pc_try_k(ctx, &points, k, &o, scorer, &trials);
    lua_createtable(L, 0, 5);
    push_clusters(ctx, cloud, &points, &trials, k);
    lua_setfield(L, -2, "labels");
    set_integer(L, "k", k);
    set_vector(L, "cost", trials.cost, o.restarts), set_vector(L, "nic", trials.nic, o.restarts),
        set_vector(L, "cef", trials.cef, o.restarts);
    lua_rawseti(L, -2, k);
    pc_release(ctx, mark);
    going = report(L, progress, k, k_max);
  }
  lua_pushboolean(L, !going);
  return 2;
}

static int cloud_affinity(lua_State *L) {
  const pc_cloud *cloud = check_object(L, 1, CLOUD);
  pc_context *ctx = begin_call(L, 2);
  pc_metric metric = {.lambda = -1};
  int neighbours = 12;
  double sigma = 0;
  READ_OPTIONS(L, 2, METRIC_OPTIONS(metric),
               INTEGER_OPTION("neighbours", &neighbours, 1, PC_MAX_NEIGHBOURS - 1),
               POSITIVE_OPTION("sigma", &sigma));
  return push_object(ctx, pc_affinity(ctx, cloud, &metric, neighbours, sigma), GRAPH);
}

const luaL_Reg CLOUD_CLUSTERS[] = {
    {"kmeans", cloud_kmeans}, {"nic", cloud_nic}, {"cef", cloud_cef}, {"affinity", cloud_affinity}, {0},
};
