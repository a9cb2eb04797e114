// Adapted k-means (eq. 12 of Liu and Siegwart), seeded by greedy k-means++ (Arthur and
// Vassilvitskii 2007). The mean does not minimise eq. 12, so a run ends when no label changes.
//
// Late in a run the centres barely move. Items are then passed over until the centres have drifted far
// enough for a second one to come as near as their own (after Hamerly 2010).
#include "cluster/clusters.h"

#include "base/eigen3.h"

enum { POLL_ITEMS = 4096 };          // between two looks at whether the host wants to stop
static const double ROUNDING = 1e-5; // of the largest distance: what floats may lose of one

// Sums over a cluster. An item that changes cluster moves only its own share.
typedef struct {
  double count, loose, at[PC_MAX_FEATURES], normal[3];
  pc_symmetric outer;
} cluster;

struct pc_lloyd {
  const pc_context *ctx;
  const pc_items *items;
  pc_kmeans_options options;
  int k;
  pc_item *centres;
  cluster *clusters;             // by label
  float *nearest, *trial, *best; // squared distances while seeding
  double drift;                  // the most that any item's distance to any centre has changed
  double *safe_drift;            // by vector of items: up to which none can change cluster
  double extent;                 // no item is farther from any centre, in its channels
  uint64_t seed;
  int32_t *labels;
};

// The items are centred, and each centre lies among them.
static double extent_of(const pc_items *items) {
  pc_floats most = {0};
  for (int first = 0; first < items->count; first += PC_LANES) {
    pc_item_lanes lanes;
    pc_load_items(items, items->makeup, first, &lanes);
    most = pc_higher(most, pc_squared_gaps(items->makeup, &lanes, &(pc_item){0}));
  }
  float squared = 0;
  for (int i = 0; i < PC_LANES; i++) squared = pc_maxf(squared, most[i]);
  return 2 * sqrtf(squared);
}

pc_lloyd *pc_make_lloyd(pc_context *ctx, const pc_items *items, int k, const pc_kmeans_options *options) {
  pc_lloyd *l = PC_SCRATCH(ctx, pc_lloyd, 1);
  if (!l) return NULL;
  *l = (pc_lloyd){.ctx = ctx, .items = items, .options = *options, .k = k, .extent = extent_of(items)};
  l->safe_drift = PC_SCRATCH(ctx, double, items->count / PC_LANES + 1);
  l->centres = PC_SCRATCH(ctx, pc_item, k);
  l->clusters = PC_SCRATCH(ctx, cluster, k + 1);
  l->nearest = PC_SCRATCH(ctx, float, items->count + PC_LANES);
  l->trial = PC_SCRATCH(ctx, float, items->count + PC_LANES);
  l->best = PC_SCRATCH(ctx, float, items->count + PC_LANES);
  return ctx->failed ? NULL : l;
}

// Eq. 12's terms.
PC_INLINE pc_floats costs_to(const pc_items *items, pc_makeup makeup, const pc_item_lanes *lanes,
                             const pc_item *centre) {
  if (!makeup.oriented) return pc_squared_gaps(makeup, lanes, centre);
  pc_floats distances = pc_distances(items, makeup, lanes, centre);
  if (makeup.channels >= 3) {
    pc_vectors v = {lanes->at[0] - centre->at[0], lanes->at[1] - centre->at[1], lanes->at[2] - centre->at[2]};
    distances += items->offset * pc_magnitude(pc_dots(v, pc_splat3(centre->normal)));
  }
  return distances * distances;
}

// The costs with one more centre, and their sum.
PC_INLINE double add_centre(const pc_items *items, pc_makeup makeup, int centre, const float *before,
                            float *after) {
  pc_floats sums = {0};
  pc_item item;
  pc_get_item(items, makeup, centre, &item);
  for (int i = 0; i < items->count; i += PC_LANES) {
    pc_item_lanes lanes;
    pc_load_items(items, makeup, i, &lanes);
    pc_floats least = pc_lower(pc_loadf(before + i), costs_to(items, makeup, &lanes, &item));
    pc_storef(after + i, least);
    sums += least;
  }
  return pc_sum(sums);
}

static inline int draw_by_weight(const float *weights, int count, double target) {
  int i = 0;
  for (float block; i + PC_LANES < count && (block = pc_sum(pc_loadf(weights + i))) <= target; i += PC_LANES)
    target -= block;
  while (i + 1 < count && (target -= weights[i]) >= 0) i++;
  return i;
}

static inline void swap(float **a, float **b) {
  float *spare = *a;
  *a = *b;
  *b = spare;
}

PC_INLINE void spread_centres(pc_lloyd *l, const pc_items *items, pc_makeup makeup) {
  for (int i = 0; i < items->count + PC_LANES; i++) l->nearest[i] = i < items->count ? INFINITY : 0;
  double total = 0;
  for (int c = 0, trials = 2 + (int)log(l->k); c < l->k && !pc_stopping(l->ctx); c++) {
    double least = INFINITY;
    for (int trial = 0; trial < (c ? trials : 1); trial++) {
      double share = pc_uniform(&l->seed);
      int candidate =
          c ? draw_by_weight(l->nearest, items->count, share * total) : (int)(share * items->count);
      double sum = add_centre(items, makeup, candidate, l->nearest, l->trial);
      if (!(sum < least) && trial) continue;
      least = sum;
      pc_get_item(items, makeup, candidate, &l->centres[c]);
      swap(&l->best, &l->trial);
    }
    total = least;
    swap(&l->nearest, &l->best);
  }
}

// Different items, while there are any. The labels serve as marks.
static void draw_centres(pc_lloyd *l) {
  const pc_items *items = l->items;
  memset(l->labels, 0, items->count * sizeof *l->labels);
  for (int c = 0; c < l->k; c++) {
    int i;
    do i = (int)(pc_uniform(&l->seed) * items->count);
    while (l->labels[i] && c < items->count);
    l->labels[i] = 1;
    pc_get_item(items, items->makeup, i, &l->centres[c]);
  }
}

PC_INLINE void tally(cluster *c, pc_makeup makeup, const pc_item *item, double sign) {
  c->count += sign;
  for (int k = 0; k < makeup.channels; k++) c->at[k] += sign * item->at[k];
  if (!makeup.oriented) return;
  const double n[3] = {item->normal.x, item->normal.y, item->normal.z};
  c->loose += sign * item->loose;
  for (int k = 0; k < 3; k++) c->normal[k] += sign * n[k];
  c->outer.xx += sign * n[0] * n[0];
  c->outer.xy += sign * n[0] * n[1];
  c->outer.xz += sign * n[0] * n[2];
  c->outer.yy += sign * n[1] * n[1];
  c->outer.yz += sign * n[1] * n[2];
  c->outer.zz += sign * n[2] * n[2];
}

PC_INLINE void move_item(pc_lloyd *l, const pc_items *items, pc_makeup makeup, int i, int label) {
  pc_item item;
  pc_get_item(items, makeup, i, &item);
  if (l->labels[i]) tally(&l->clusters[l->labels[i]], makeup, &item, -1);
  tally(&l->clusters[label], makeup, &item, 1);
  l->labels[i] = label;
}

// Each lane's cheapest centre. Notes how far the centres may drift before that can change.
PC_INLINE pc_ints cheapest_centres(pc_lloyd *l, const pc_items *items, pc_makeup makeup, int first) {
  pc_item_lanes lanes;
  pc_load_items(items, makeup, first, &lanes);
  pc_floats least = pc_splat(INFINITY), second = least;
  pc_ints best = pc_splati(1);
  for (int c = 0; c < l->k; c++) {
    pc_floats costs = costs_to(items, makeup, &lanes, &l->centres[c]);
    best = pc_selecti(pc_less(costs, least), pc_splati(c + 1), best);
    second = pc_lower(pc_higher(costs, least), second);
    least = pc_lower(costs, least);
  }
  pc_floats leads = pc_root(second) - pc_root(least);
  float lead = INFINITY;
  for (int i = 0; i < PC_LANES; i++) lead = pc_minf(lead, leads[i]);
  l->safe_drift[first / PC_LANES] = l->drift + lead / 2;
  return best;
}

// Returns how many items changed cluster.
PC_INLINE int assign(pc_lloyd *l, const pc_items *items, pc_makeup makeup) {
  int changes = 0;
  for (int first = 0; first < items->count; first += PC_LANES) {
    if (first % POLL_ITEMS == 0 && pc_stopping(l->ctx)) return 0;
    if (l->drift < l->safe_drift[first / PC_LANES]) continue;
    pc_ints best = cheapest_centres(l, items, makeup, first);
    unsigned moved =
        pc_bits(pc_differ(best, pc_loadi(l->labels + first))) & pc_first_bits(items->count - first);
    for (; moved; changes++) {
      int lane = pc_take_bit(&moved);
      move_item(l, items, makeup, first + lane, best[lane]);
    }
  }
  return changes;
}

// Each vector of items has few clusters, mostly one.
PC_INLINE double mean_cost(const pc_lloyd *l, const pc_items *items, pc_makeup makeup) {
  pc_floats sums = {0};
  for (int first = 0; first < items->count; first += PC_LANES) {
    pc_item_lanes lanes;
    pc_load_items(items, makeup, first, &lanes);
    pc_ints labels = pc_onlyi(pc_first_lanes(items->count - first), pc_loadi(l->labels + first));
    for (unsigned left = pc_bits(pc_lessi(pc_splati(0), labels)); left;) {
      int label = labels[__builtin_ctz(left)];
      pc_mask members = pc_same(labels, pc_splati(label));
      sums = pc_add_where(members, sums, costs_to(items, makeup, &lanes, &l->centres[label - 1]));
      left &= ~pc_bits(members);
    }
  }
  return (double)pc_sum(sums) / items->count;
}

// Normals without a sign average to the main axis of their outer products.
static void turn_centre(pc_item *centre, const cluster *sums, bool is_signed) {
  double aligned = pc_eigenvalues(sums->outer).high;
  pc_direction axis = pc_eigenvector(sums->outer, aligned);
  double n[3] = {axis.x, axis.y, axis.z};
  if (is_signed) memcpy(n, sums->normal, sizeof n);
  centre->loose = sums->loose > aligned;
  if (sums->loose > aligned) memset(n, 0, sizeof n);
  pc_normalize(n);
  centre->normal = (pc_vec3){(float)n[0], (float)n[1], (float)n[2]};
}

// The most by which a centre's move can change the root of any item's cost to it.
static double drift_between(const pc_lloyd *l, const pc_item *a, const pc_item *b) {
  const pc_items *items = l->items;
  double squares = 0;
  for (int k = 0; k < items->makeup.channels; k++) squares += pc_square(a->at[k] - b->at[k]);
  double n[3] = {a->normal.x, a->normal.y, a->normal.z}, m[3] = {b->normal.x, b->normal.y, b->normal.z};
  double cosine = items->sign_mask < 0 ? pc_dot(n, m) : fabs(pc_dot(n, m));
  double turn = sqrt(pc_max(pc_dot(n, n) + pc_dot(m, m) - 2 * cosine, 0)) + fabsf(a->loose - b->loose);
  return (1 + items->offset) * (sqrt(squares) + ROUNDING * l->extent) +
         (items->lambda + items->offset * l->extent) * (turn + ROUNDING);
}

static void move_centres(pc_lloyd *l) {
  const pc_items *items = l->items;
  double drift = 0;
  for (int c = 0; c < l->k; c++) {
    const cluster *sums = &l->clusters[c + 1];
    if (sums->count == 0) continue;
    pc_item before = l->centres[c];
    for (int k = 0; k < items->makeup.channels; k++) l->centres[c].at[k] = (float)(sums->at[k] / sums->count);
    if (items->makeup.oriented) turn_centre(&l->centres[c], sums, items->sign_mask < 0);
    drift = pc_max(drift, drift_between(l, &before, &l->centres[c]));
  }
  l->drift += drift;
}

// Returns the cost.
PC_INLINE double run(pc_lloyd *l, pc_makeup makeup) {
  const pc_items items = *l->items;
  if (l->options.start == PC_RANDOM_START)
    draw_centres(l);
  else
    spread_centres(l, &items, makeup);
  memset(l->labels, 0, items.count * sizeof *l->labels);
  memset(l->clusters, 0, (l->k + 1) * sizeof *l->clusters);
  memset(l->safe_drift, 0, (items.count / PC_LANES + 1) * sizeof *l->safe_drift);
  l->drift = 0;
  for (int left = l->options.iterations; assign(l, &items, makeup) && --left > 0;) move_centres(l);
  return mean_cost(l, &items, makeup);
}

double pc_run_kmeans(pc_lloyd *lloyd, uint64_t seed, int32_t *labels) {
  const pc_makeup makeup = lloyd->items->makeup;
  lloyd->seed = seed;
  lloyd->labels = labels;
  if (!lloyd->items->count) return 0;
  if (pc_is_oriented_points(makeup)) return run(lloyd, PC_ORIENTED_POINTS);
  if (makeup.oriented) return run(lloyd, (pc_makeup){makeup.channels, true});
  return run(lloyd, (pc_makeup){makeup.channels, false});
}
