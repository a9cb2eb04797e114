// Averages a cloud over cells where that loses nothing, which cuts the work and evens out the spacing.
//
// Where the cloud is flat within its noise, a leaf of the tree becomes a cell, and so does a node that is no
// larger than the noise. A scan line becomes a few cells, about as far apart as the lines, so that their
// neighbours span the surface. Everywhere else each point stays, however large the cloud is.
#include "cloud/planes.h"

enum { TESTED = 48 };    // points in the smallest node whose flatness counts; two full leaves
enum { KEPT = 32 };      // cells that a flat stretch keeps at least: enough to show that it is a plane
enum { LINE_CELLS = 4 }; // for a piece of line, which the tree has cut to about the gap between lines
static const float WITHIN_NOISE = 2; // variances; chance takes a node's thickness past this once in 10,000
static const float RIBBON =
    64; // variances; a beam that meets the ground at 7 degrees spreads its noise so far

typedef struct {
  const pc_tree *tree;
  const pc_node_shape *shapes;
  bool *flat; // by node
  int max_weight;
  bool repeats;
  pc_cells *cells;
} reducer;

static int size_of(const pc_tree_node *node) { return node->end - node->begin; }

// A node is flat if its parts are too, or else a small face could hide in a large one.
static bool mark_flat(const reducer *r, int index) {
  const pc_tree_node *node = &r->tree->nodes[index];
  if (size_of(node) < TESTED) return true;
  bool flat = r->shapes[index].thickness < WITHIN_NOISE * r->shapes[index].noise;
  if (node->right) flat &= mark_flat(r, index + 1);
  if (node->right) flat &= mark_flat(r, node->right);
  return r->flat[index] = flat;
}

static float squared_distance(const pc_tree *tree, int i, int j) {
  return pc_squaref(tree->x[i] - tree->x[j]) + pc_squaref(tree->y[i] - tree->y[j]) +
         pc_squaref(tree->z[i] - tree->z[j]);
}

// Consecutive points of a node lie close together. A cell takes its even share of them, and then those that
// noise alone could have moved from its last, as repeated sweeps leave them.
static void add_cells(const reducer *r, int index, int weight) {
  const pc_tree_node *node = &r->tree->nodes[index];
  float noise = r->shapes[index].noise;
  weight = pc_mini(weight, r->max_weight);
  for (int i = node->begin; i < node->end;) {
    int left = node->end - i, end = i + pc_ceil_div(left, pc_ceil_div(left, weight)), last = end - 1;
    while (r->repeats && end < node->end && end - i < r->max_weight &&
           squared_distance(r->tree, last, end) < PC_MAX_SITE_ERROR * noise)
      end++;
    while (i < end) r->cells->cell[i++] = r->cells->count;
    r->cells->noise[r->cells->count++] = noise;
  }
}

static void visit(const reducer *r, int index, int weight) {
  const pc_tree_node *node = &r->tree->nodes[index];
  const pc_node_shape *shape = &r->shapes[index];
  if (r->flat[index]) weight = pc_maxi(weight, pc_mini(size_of(node) / KEPT, PC_LEAF_SIZE));
  if (shape->length < WITHIN_NOISE * shape->noise) {
    add_cells(r, index, size_of(node));
  } else if (pc_is_line(node, shape) && shape->breadth < RIBBON * shape->noise) {
    add_cells(r, index, pc_maxi(weight, pc_ceil_div(size_of(node), LINE_CELLS)));
  } else if (!node->right) {
    add_cells(r, index, weight);
  } else {
    visit(r, index + 1, weight);
    visit(r, node->right, weight);
  }
}

bool pc_find_cells(pc_context *ctx, const pc_tree *tree, int max_weight, bool repeats, pc_cells *cells) {
  *cells = (pc_cells){0, PC_SCRATCH(ctx, int, tree->count), PC_SCRATCH(ctx, float, tree->count)};
  reducer r = {tree, pc_measure_nodes(ctx, tree), PC_ZEROED(ctx, bool, tree->node_count), max_weight, repeats,
               cells};
  if (ctx->failed) return false;
  if (tree->count) {
    mark_flat(&r, 0);
    visit(&r, 0, 1);
  }
  return true;
}

// If each point is a cell, labels fit both clouds, and must then mean the same in both.
static void keep_order(pc_context *ctx, const pc_tree *tree, pc_cells *r) {
  float *noise = PC_SCRATCH(ctx, float, r->count);
  for (int i = 0; noise && i < r->count; i++) {
    r->cell[i] = tree->order[i];
    noise[r->cell[i]] = r->noise[i];
  }
  r->noise = noise;
}

// A cell lies at its points' mean, and has the fields of the first.
static pc_cloud *make_cells(pc_context *ctx, const pc_cloud *cloud, const pc_tree *tree, const pc_cells *r) {
  int *firsts = PC_SCRATCH(ctx, int, r->count);
  for (int i = tree->count - 1; firsts && i >= 0; i--) firsts[r->cell[i]] = tree->order[i];
  pc_cloud *cells = firsts ? pc_take_with_room(ctx, cloud, firsts, r->count, 2) : NULL;
  const pc_field *sigma = cells ? pc_add_field(ctx, cells, "sigma", PC_F32, 1) : NULL;
  const pc_field *weight = sigma ? pc_add_field(ctx, cells, "weight", PC_F32, 1) : NULL;
  if (!weight) return NULL;
  for (int first = 0, end = 0; first < tree->count; first = end) {
    int c = r->cell[first];
    double offset[3] = {0};
    for (; end < tree->count && r->cell[end] == c; end++)
      for (int k = 0; k < 3; k++) offset[k] += cloud->points[tree->order[end]][k] - cells->points[c][k];
    for (int k = 0; k < 3; k++) cells->points[c][k] += offset[k] / (end - first);
    ((float *)sigma->data)[c] = (float)(sqrtf(r->noise[c]) * tree->frame.unit);
    ((float *)weight->data)[c] = (float)(end - first);
  }
  return cells;
}

static void follow_places(const pc_cells *r, pc_labels *owners) {
  for (int i = 0; i < owners->count; i++)
    owners->data[i] = owners->data[i] ? r->cell[owners->data[i] - 1] + 1 : 0;
  owners->top = r->count;
}

pc_cloud *pc_reduce_cloud(pc_context *ctx, const pc_cloud *cloud, int min_size, pc_labels *owners) {
  int max_weight = min_size < PC_MIN_REGION ? min_size : INT32_MAX; // a cell must not hide such a plane
  size_t mark = pc_mark(ctx);
  pc_tree tree;
  pc_cells r;
  if (!pc_principal_tree(ctx, cloud, &tree)) return NULL;
  pc_drop_copies(&tree, owners ? memset(owners->data, 0, owners->count * sizeof *owners->data) : NULL);
  if (!pc_find_cells(ctx, &tree, max_weight, true, &r)) return NULL;
  if (r.count == cloud->count) keep_order(ctx, &tree, &r);
  if (owners && !ctx->failed) follow_places(&r, owners);
  pc_cloud *cells = make_cells(ctx, cloud, &tree, &r);
  pc_release(ctx, mark);
  int32_t *links = PC_KEEP(ctx, int32_t, (size_t)r.count * PC_LINKS);
  if (!links || !pc_link_points(ctx, cells, links)) return NULL;
  cells->links = links;
  return cells;
}
