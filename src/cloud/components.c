// Euclidean clusters, by walking the tree against itself. Once all the points of a box are in one
// cluster, the box counts as one point, so a gap far above the points' spacing costs nothing extra.
#include "cloud/components.h"

#include "base/order.h"
#include "cloud/tree.h"

typedef struct {
  pc_context *ctx;
  pc_tree tree;
  float reach;  // the gap, squared
  int *sets;    // of the points, in the tree's order
  bool *joined; // by node: all its points are in one set
} search;

static float squared_gap(const pc_tree_node *a, const pc_tree_node *b) {
  float sum = 0;
  for (int k = 0; k < 3; k++)
    sum += pc_squaref(pc_maxf(pc_maxf(a->low[k] - b->high[k], b->low[k] - a->high[k]), 0));
  return sum;
}

static float squared_diagonal(const pc_tree_node *box) {
  float sum = 0;
  for (int k = 0; k < 3; k++) sum += pc_squaref(box->high[k] - box->low[k]);
  return sum;
}

// A longer leaf holds copies of one point.
static int leaf_end(const pc_tree_node *leaf) { return pc_mini(leaf->end, leaf->begin + PC_LEAF_SIZE); }

static void join_leaves(const search *s, int first, int second) {
  const pc_tree *t = &s->tree;
  const pc_tree_node *a = &t->nodes[first], *b = &t->nodes[second];
  for (int i = a->begin; i < leaf_end(a); i++) {
    bool near[PC_LEAF_SIZE];
    int begin = first == second ? i + 1 : b->begin, count = leaf_end(b) - begin;
    for (int k = 0, j = begin; k < count; k++, j++)
      near[k] =
          pc_squaref(t->x[j] - t->x[i]) + pc_squaref(t->y[j] - t->y[i]) + pc_squaref(t->z[j] - t->z[i]) <=
          s->reach;
    for (int k = 0; k < count; k++) {
      if (!near[k]) continue;
      pc_unite(s->sets, i, begin + k);
      if (s->joined[first] && s->joined[second]) return;
      if (s->joined[second]) break;
    }
  }
}

static bool in_one_set(const search *s, int first, int second) {
  return s->joined[first] && s->joined[second] &&
         pc_set_of(s->sets, s->tree.nodes[first].begin) == pc_set_of(s->sets, s->tree.nodes[second].begin);
}

static void join_across(const search *s, int first, int second) {
  const pc_tree_node *a = &s->tree.nodes[first], *b = &s->tree.nodes[second];
  if (squared_gap(a, b) > s->reach || in_one_set(s, first, second)) return;
  if (!a->right && !b->right) {
    join_leaves(s, first, second);
    return;
  }
  bool halve_first = a->right && (!b->right || squared_diagonal(a) > squared_diagonal(b));
  int halved = halve_first ? first : second, other = halve_first ? second : first;
  join_across(s, halved + 1, other);
  join_across(s, s->tree.nodes[halved].right, other);
}

static bool holds_one_set(const search *s, const pc_tree_node *box) {
  for (int i = box->begin, set = pc_set_of(s->sets, i); i < box->end; i++)
    if (pc_set_of(s->sets, i) != set) return false;
  return true;
}

// A node's children are done before it, since they follow it in the tree.
static void join_inside(const search *s, int node) {
  const pc_tree_node *box = &s->tree.nodes[node];
  if (box->right) {
    join_across(s, node + 1, box->right);
    s->joined[node] = in_one_set(s, node + 1, box->right) || holds_one_set(s, box);
    return;
  }
  if (squared_diagonal(box) <= s->reach)
    for (int i = box->begin; i < box->end; i++) s->sets[i] = box->begin;
  else
    join_leaves(s, node, node);
  s->joined[node] = holds_one_set(s, box);
}

pc_labels *pc_cloud_components(pc_context *ctx, const pc_cloud *cloud, double gap, int min_size) {
  search s = {.ctx = ctx};
  pc_labels *labels = pc_labels_of(ctx, cloud);
  if (!labels || !pc_tree_of(ctx, cloud, &s.tree)) return NULL;
  s.reach =
      (float)pc_min(pc_square(gap / s.tree.frame.unit * (1 + 1e-5)), 1e30); // a lattice of that gap holds
  s.sets = pc_identity(ctx, s.tree.count);
  s.joined = PC_ZEROED(ctx, bool, s.tree.node_count);
  int *numbers = PC_ZEROED(ctx, int, s.tree.count);
  for (int node = s.tree.count ? s.tree.node_count - 1 : -1; node >= 0 && pc_proceed(ctx); node--)
    join_inside(&s, node);
  if (ctx->failed) return NULL;
  memset(labels->data, 0, cloud->count * sizeof *labels->data);
  labels->top = 0;
  for (int i = 0; i < s.tree.count; i++) {
    int *number = &numbers[pc_set_of(s.sets, i)];
    if (!*number) *number = ++labels->top;
    labels->data[s.tree.order[i]] = *number;
  }
  return pc_rank_labels(ctx, labels, min_size) ? labels : NULL;
}
