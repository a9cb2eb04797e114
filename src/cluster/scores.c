// NIC (eq. 9) and CEF (eq. 11) of Liu and Siegwart, in units of R. Label 0 is left out.
//
// Both need only the pairs inside each cluster: CEF's pairs across clusters are all pairs less those.
// Restarts of k-means find many of the same clusters, so the sums of each cluster are remembered.
#include "cluster/clusters.h"

#include <pthread.h>

enum { ROWS_IN_CHUNK = 256, MEMOS = 4096 };
enum { FACTORS = 4 };                    // distances, up to 10^7 R each, whose product a float holds
static const float MAX_FALL = 17;        // past this, a kernel is under a float's rounding of its peak
static const float MIN_DISTANCE = 1e-4F; // of R; copies of an item would give log 0
static const double MAX_EXACT_PAIRS = 2e10;

typedef struct {
  double logs, kernels;
} pair_sums;

typedef struct {
  uint64_t members; // a hash
  pair_sums sums;
} memo;

// Items grouped by label. With sampling each group is shuffled, and an item pairs only with the
// few that follow it around its group.
typedef struct {
  pc_items items;
  int *first;        // by label, and one more
  uint64_t *members; // by label
  int top;
  pc_scorer *scorer;
  pair_sums *chunks;
  int begin, end; // of the group that is being summed
} grouping;

struct pc_scorer {
  const pc_context *ctx;
  const pc_items *items;
  pc_score_options options;
  int *shuffled;
  double all_kernels; // over every pair
  grouping *groupings;
  memo *memos; // shared by the workers, who would all compute the same bytes
  pthread_mutex_t lock;
};

static void add_sums(pair_sums *total, pair_sums more) {
  total->logs += more.logs;
  total->kernels += more.kernels;
}

// The squared distance that CEF's kernel falls with: between the channels or, without any, the normals.
PC_INLINE pc_floats kernel_distances(const pc_items *items, pc_makeup makeup, const pc_item_lanes *lanes,
                                     const pc_item *item) {
  return makeup.channels ? pc_squared_gaps(makeup, lanes, item)
                         : pc_higher(2 - 2 * pc_cosines(items, lanes, item), pc_splat(0));
}

// A logarithm is taken once for each lane. Until then, the product's exponent moves to an integer.
typedef struct {
  pc_floats product, kernels;
  pc_ints exponent;
} row_sums;

PC_INLINE void add_pairs(row_sums *sums, const pc_items *items, pc_makeup makeup, const pc_item *item,
                         int first, int count, float over_width) {
  pc_item_lanes lanes;
  pc_load_items(items, makeup, first, &lanes);
  pc_floats distances = pc_higher(pc_distances(items, makeup, &lanes, item), pc_splat(MIN_DISTANCE));
  pc_floats falls = kernel_distances(items, makeup, &lanes, item) * over_width;
  pc_mask inside = pc_first_lanes(count);
  sums->product *= count < PC_LANES ? pc_select(inside, distances, pc_splat(1)) : distances;
  if (!pc_bits(inside & pc_less(falls, pc_splat(MAX_FALL)))) return;
  sums->kernels += count < PC_LANES ? pc_only(inside, pc_decay(falls)) : pc_decay(falls);
}

static inline void take_exponent(row_sums *sums) {
  const int32_t one = pc_float_bits(1), fraction = (1 << 23) - 1;
  sums->exponent += ((pc_ints)sums->product - one) >> 23;
  sums->product = (pc_floats)(((pc_ints)sums->product & fraction) | one);
}

// Sums over the pairs of item i with items begin to end - 1.
PC_INLINE pair_sums sum_row(const pc_items *items, pc_makeup makeup, int i, int begin, int end,
                            float over_width) {
  row_sums sums = {.product = pc_splat(1)};
  pc_item item;
  pc_get_item(items, makeup, i, &item);
  int j = begin;
  while (j + FACTORS * PC_LANES <= end) {
    for (int k = 0; k < FACTORS; k++, j += PC_LANES)
      add_pairs(&sums, items, makeup, &item, j, PC_LANES, over_width);
    take_exponent(&sums);
  }
  for (; j < end; j += PC_LANES) add_pairs(&sums, items, makeup, &item, j, end - j, over_width);
  take_exponent(&sums);
  float quarters[4] = {1, 1, 1, 1};
  for (int k = 0; k < PC_LANES; k++) quarters[k % 4] *= sums.product[k];
  float whole = (quarters[0] * quarters[1]) * (quarters[2] * quarters[3]);
  return (pair_sums){logf(whole) + M_LN2 * pc_sum(pc_to_floats(sums.exponent)), pc_sum(sums.kernels)};
}

PC_INLINE void sum_rows_as(const grouping *g, pc_makeup makeup, pc_span rows) {
  const pc_items items = g->items;
  const pc_score_options *options = &g->scorer->options;
  float over_width = (float)(1 / (4 * options->sigma * options->sigma));
  long span = options->pairs ? options->pairs / items.count + 1 : INT32_MAX;
  int begin = g->begin, end = g->end, size = end - begin;
  bool exact = 2 * span >= size;
  double scale = exact ? 1 : (size - 1.0) / (2.0 * (double)span);
  for (int i = begin + rows.begin; i < begin + rows.end && !pc_stopping(g->scorer->ctx); i++) {
    int last = exact ? end : i + 1 + (int)span;
    pair_sums sums = sum_row(&items, makeup, i, i + 1, pc_mini(last, end), over_width), wrapped = {0};
    if (last > end) wrapped = sum_row(&items, makeup, i, begin, begin + last - end, over_width);
    pair_sums *total = &g->chunks[(i - begin) / ROWS_IN_CHUNK];
    total->logs += scale * (sums.logs + wrapped.logs) / (size - 1);
    total->kernels += scale * (sums.kernels + wrapped.kernels);
  }
}

static void sum_rows(void *data, pc_span rows) {
  const grouping *g = data;
  if (pc_is_oriented_points(g->items.makeup))
    sum_rows_as(g, PC_ORIENTED_POINTS, rows);
  else
    sum_rows_as(g, g->items.makeup, rows);
}

static void copy_item(const pc_items *from, int i, const pc_items *to, int at) {
  for (int k = 0; k < from->makeup.channels; k++) to->at[k][at] = from->at[k][i];
  if (!from->makeup.oriented) return;
  for (int k = 0; k < 3; k++) to->normal[k][at] = from->normal[k][i];
  to->loose[at] = from->loose[i];
}

// With `lumped`, all labelled items form one group. Without labels, all items do.
static void group(grouping *g, const int32_t *labels, bool lumped) {
  const pc_items *from = g->scorer->items;
  memset(g->first, 0, (g->top + 3) * sizeof *g->first);
  for (int i = 0; i < from->count; i++)
    if (!labels || labels[i]) g->first[(lumped ? 1 : labels[i]) + 2]++;
  for (int label = 1; label <= g->top + 1; label++) g->first[label + 1] += g->first[label];
  g->items.count = g->first[g->top + 2];
  for (int label = 1; label <= g->top; label++)
    g->members[label] = (uint64_t)g->items.count; // it sets the span
  for (int n = 0; n < from->count; n++) {
    int i = g->scorer->shuffled ? g->scorer->shuffled[n] : n;
    if (labels && !labels[i]) continue;
    int label = lumped ? 1 : labels[i];
    g->members[label] += pc_random(&(uint64_t){(uint64_t)i});
    copy_item(from, i, &g->items, g->first[label + 1]++);
  }
}

// The memo in the place for these members, which may be another cluster's.
static memo recall(pc_scorer *scorer, uint64_t members) {
  pthread_mutex_lock(&scorer->lock);
  memo known = scorer->memos[members % MEMOS];
  pthread_mutex_unlock(&scorer->lock);
  return known;
}

static void remember(pc_scorer *scorer, memo found) {
  pthread_mutex_lock(&scorer->lock);
  scorer->memos[found.members % MEMOS] = found;
  pthread_mutex_unlock(&scorer->lock);
}

static pair_sums sum_group(pc_context *ctx, grouping *g, int label) {
  g->begin = g->first[label];
  g->end = g->first[label + 1];
  int size = g->end - g->begin, chunks = pc_ceil_div(size, ROWS_IN_CHUNK);
  if (size < 2) return (pair_sums){0};
  memo known = recall(g->scorer, g->members[label]);
  if (known.members == g->members[label]) return known.sums;
  memset(g->chunks, 0, chunks * sizeof *g->chunks);
  if (ctx)
    pc_parallel(ctx, sum_rows, g, size, ROWS_IN_CHUNK);
  else
    sum_rows(g, (pc_span){0, size, 0});
  memo found = {.members = g->members[label]};
  for (int c = 0; c < chunks; c++) add_sums(&found.sums, g->chunks[c]);
  remember(g->scorer, found);
  return found.sums;
}

static pair_sums sum_groups(pc_context *ctx, grouping *g, const int32_t *labels, bool lumped) {
  group(g, labels, lumped);
  pair_sums total = {0};
  for (int label = 1; label <= g->top; label++) add_sums(&total, sum_group(ctx, g, label));
  return total;
}

static bool is_one_group(const grouping *g) {
  int label = 1;
  while (g->first[label + 1] == 0) label++;
  return g->first[label + 1] == g->items.count;
}

pc_scores pc_score(pc_context *ctx, pc_scorer *scorer, int worker, const int32_t *labels) {
  grouping *g = &scorer->groupings[worker];
  pair_sums inside = sum_groups(ctx, g, labels, false);
  int dimensions = g->items.makeup.channels ? g->items.makeup.channels : 2;
  double n = g->items.count, density = pow(4 * M_PI * pc_square(scorer->options.sigma), -0.5 * dimensions);
  if (n == 0) return (pc_scores){NAN, NAN};
  if (is_one_group(g)) return (pc_scores){6 * inside.logs / n, 0};
  double all = n == scorer->items->count ? scorer->all_kernels : sum_groups(ctx, g, labels, true).kernels;
  return (pc_scores){6 * inside.logs / n, density * pc_max(all - inside.kernels, 0) / (n * n)};
}

static int *shuffled_order(pc_context *ctx, int count, uint64_t seed) {
  int *order = PC_SCRATCH(ctx, int, count);
  for (int i = 0; order && i < count; i++) {
    int other = (int)(pc_uniform(&seed) * (i + 1));
    order[i] = other < i ? order[other] : i;
    order[other] = i;
  }
  return order;
}

static void make_grouping(pc_context *ctx, pc_scorer *scorer, int top, grouping *g) {
  *g = (grouping){.items = *scorer->items, .top = pc_maxi(top, 1), .scorer = scorer};
  g->first = PC_SCRATCH(ctx, int, top + 4);
  g->members = PC_SCRATCH(ctx, uint64_t, top + 2);
  g->chunks = PC_SCRATCH(ctx, pair_sums, g->items.count / ROWS_IN_CHUNK + 1);
  pc_make_room_for_items(ctx, &g->items, g->items.count);
}

pc_scorer *pc_make_scorer(pc_context *ctx, const pc_items *items, int top, const pc_score_options *options) {
  if ((options->pairs ? (double)options->pairs : pc_square(items->count) / 2) > MAX_EXACT_PAIRS)
    pc_fail(ctx, "an exact score of %d points is past the limit of %.0f pairs: pass the option 'pairs'",
            items->count, MAX_EXACT_PAIRS);
  pc_scorer *scorer = PC_SCRATCH(ctx, pc_scorer, 1);
  if (!scorer) return NULL;
  *scorer = (pc_scorer){.ctx = ctx, .items = items, .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER};
  if (options->pairs) scorer->shuffled = shuffled_order(ctx, items->count, options->seed);
  scorer->groupings = PC_SCRATCH(ctx, grouping, pc_workers(ctx));
  scorer->memos = PC_ZEROED(ctx, memo, MEMOS);
  for (int w = 0; w < pc_workers(ctx) && !ctx->failed; w++)
    make_grouping(ctx, scorer, top, &scorer->groupings[w]);
  if (!ctx->failed) scorer->all_kernels = sum_groups(ctx, scorer->groupings, NULL, true).kernels;
  return ctx->failed ? NULL : scorer;
}
