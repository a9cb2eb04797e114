// Boxes are halved across their longest side. Unlike a split at the median, that leaves strays in
// boxes of their own, so that the boxes on surfaces stay tight. One counting sort makes many halvings.
#include "cloud/tree.h"

#include "base/order.h"

enum { POLL_POINTS = 1 << 12, CHUNK_NODES = 1 << 10, MAX_HALVINGS = 10, CELL_POINTS = 2 };
static const double MAX_COORDINATE = 1e9; // in the frame's unit; fourth powers stay finite floats
static const float MIN_SIDE = 1e-23F;     // points in a smaller box are copies: their squared distances are 0

typedef struct {
  float at[3];
  int index;
} entry;

// A box, halved several times. Each halving gives one bit of a cell's number, the first the highest.
typedef struct {
  float low[3], scale[3];
  int last[3];                         // slice along each axis
  uint16_t bits[3][1 << MAX_HALVINGS]; // by slice
} grid;

typedef struct {
  pc_context *ctx;
  pc_tree *tree;
  entry *entries, *spare;
  uint16_t *cell; // of each entry
  grid *grid;
  size_t capacity;
} builder;

static inline pc_tree_node bound(const entry *entries, int begin, int end) {
  float low[4], high[4];
  memcpy(low, &entries[begin], sizeof low);
  memcpy(high, low, sizeof high);
  for (int i = begin; i < end; i++) {
    float at[4]; // the index comes along, which makes this one vector
    memcpy(at, &entries[i], sizeof at);
    for (int k = 0; k < 4; k++) {
      low[k] = pc_minf(at[k], low[k]);
      high[k] = pc_maxf(at[k], high[k]);
    }
  }
  return (pc_tree_node){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}, begin, end, 0};
}

static int longest(const float sides[3]) {
  int axis = sides[1] > sides[0];
  return sides[2] > sides[axis] ? 2 : axis;
}

static void lay_grid(grid *g, const pc_tree_node *box, int cells) {
  float sides[3];
  for (int k = 0; k < 3; k++) {
    g->low[k] = box->low[k];
    g->last[k] = g->bits[k][0] = 0;
    sides[k] = box->high[k] - box->low[k];
  }
  for (int bit = cells / 2; bit; bit /= 2) {
    int k = longest(sides);
    sides[k] /= 2;
    g->last[k] = 2 * g->last[k] + 1;
    for (int slice = g->last[k]; slice >= 0; slice--)
      g->bits[k][slice] = g->bits[k][slice / 2] | slice % 2 * bit;
  }
  for (int k = 0; k < 3; k++) g->scale[k] = g->last[k] ? 1 / sides[k] : 0;
}

static inline int cell_of(const grid *g, const entry *e) {
  int cell = 0;
  for (int k = 0; k < 3; k++)
    cell |= g->bits[k][pc_mini((int)((e->at[k] - g->low[k]) * g->scale[k]), g->last[k])];
  return cell;
}

// Afterwards cell c holds entries first[c] to first[c + 1] - 1.
static void sort_into_cells(const builder *b, const pc_tree_node *box, int cells, int *first) {
  grid *g = b->grid;
  lay_grid(g, box, cells);
  memset(first, 0, (cells + 1) * sizeof *first);
  first[0] = box->begin;
  for (int i = box->begin; i < box->end; i++) {
    b->cell[i] = cell_of(g, &b->entries[i]);
    b->spare[i] = b->entries[i];
    first[b->cell[i]]++;
  }
  for (int c = 0; c < cells; c++) first[c + 1] += first[c];
  for (int i = box->end - 1; i >= box->begin; i--) b->entries[--first[b->cell[i]]] = b->spare[i];
}

// Returns its place, which is not to be used once the call has failed.
static int add_node(builder *b, pc_tree_node node, int depth) {
  pc_tree *tree = b->tree;
  if ((size_t)tree->node_count == b->capacity)
    tree->nodes = pc_grow(b->ctx, tree->nodes, &b->capacity, sizeof *tree->nodes);
  if (b->ctx->failed) return 0;
  tree->nodes[tree->node_count] = node;
  tree->depth = pc_maxi(tree->depth, depth);
  return tree->node_count++;
}

static void split(builder *b, int begin, int end, int depth);

// Makes the subtree over a run of cells.
static void join_cells(builder *b, const int *first, int cells, int depth) {
  int begin = first[0], end = first[cells];
  for (; cells > 1 && (first[cells / 2] == begin || first[cells / 2] == end); cells /= 2)
    if (first[cells / 2] == begin) first += cells / 2; // an empty half needs no node
  if (cells == 1 || end - begin <= PC_LEAF_SIZE) {
    split(b, begin, end, depth);
    return;
  }
  int index = add_node(b, (pc_tree_node){.begin = begin, .end = end}, depth);
  join_cells(b, first, cells / 2, depth + 1);
  int right = b->tree->node_count;
  join_cells(b, first + cells / 2, cells / 2, depth + 1);
  if (b->ctx->failed) return;
  pc_tree_node *nodes = b->tree->nodes;
  nodes[index].right = right;
  for (int k = 0; k < 3; k++) {
    nodes[index].low[k] = pc_minf(nodes[index + 1].low[k], nodes[right].low[k]);
    nodes[index].high[k] = pc_maxf(nodes[index + 1].high[k], nodes[right].high[k]);
  }
}

// The depth is bounded, since a side can be halved only so often.
static void split(builder *b, int begin, int end, int depth) {
  if (b->ctx->failed || (end - begin > POLL_POINTS && !pc_proceed(b->ctx))) return;
  pc_tree_node box = bound(b->entries, begin, end);
  float side = 0;
  for (int k = 0; k < 3; k++) side = pc_maxf(side, box.high[k] - box.low[k]);
  if (end - begin <= PC_LEAF_SIZE || side < MIN_SIDE) {
    add_node(b, box, depth);
    return;
  }
  int cells = 2;
  while (cells < 1 << MAX_HALVINGS && cells * CELL_POINTS < end - begin) cells *= 2;
  int first[cells + 1];
  sort_into_cells(b, &box, cells, first);
  join_cells(b, first, cells, depth);
}

static inline entry entry_at(const double at[3], int index) {
  entry e = {.index = index};
  for (int k = 0; k < 3; k++) e.at[k] = (float)pc_min(pc_max(at[k], -MAX_COORDINATE), MAX_COORDINATE);
  return e;
}

static int draw_entries(const pc_cloud *cloud, const pc_frame *frame, double share, entry *entries) {
  int count = 0;
  uint64_t seed = 0;
  for (int i = 0; i < cloud->count; i++) {
    if (!pc_is_valid(cloud->points[i]) || (share < 1 && pc_uniform(&seed) >= share)) continue;
    double at[3];
    pc_to_frame(frame, cloud->points[i], at);
    if (entries) entries[count] = entry_at(at, i);
    count++;
  }
  return count;
}

// A place along a curve that fills a leaf's box, as further halvings would order its points.
static inline float place_on_curve(const pc_tree_node *leaf, const entry *e, int axis, float scale) {
  static const float SPREAD_BITS[] = {0, 1, 8, 9, 9};
  float place = 0;
  for (int k = 0; k < 3; k++) {
    int along = (axis + k) % 3;
    place = 2 * place + SPREAD_BITS[(int)((e->at[along] - leaf->low[along]) * scale)];
  }
  return 5 * place + (e->at[axis] - leaf->low[axis]) * scale;
}

// If `sorted`, an entry's place is the number of those before it on that curve.
static void move_leaf_in(const pc_tree *tree, const pc_tree_node *leaf, const entry *entries, bool sorted) {
  float sides[3], keys[PC_LEAF_SIZE];
  int count = leaf->end - leaf->begin;
  for (int k = 0; k < 3; k++) sides[k] = leaf->high[k] - leaf->low[k];
  sorted &= count <= PC_LEAF_SIZE;
  for (int i = 0, axis = longest(sides); sorted && i < PC_LEAF_SIZE; i++)
    keys[i] = i < count ? place_on_curve(leaf, &entries[leaf->begin + i], axis, 4 / (sides[axis] + MIN_SIDE))
                        : INFINITY;
  for (int i = 0; i < count; i++) {
    int place = sorted ? leaf->begin : leaf->begin + i;
    for (int j = 0; sorted && j < PC_LEAF_SIZE; j++)
      place += (keys[j] < keys[i]) | ((keys[j] == keys[i]) & (j < i));
    const entry *e = &entries[leaf->begin + i];
    tree->x[place] = e->at[0];
    tree->y[place] = e->at[1];
    tree->z[place] = e->at[2];
    tree->order[place] = e->index;
  }
}

typedef struct {
  const pc_tree *tree;
  const entry *entries;
  bool sorted;
} move_job;

static void move_leaves_in(void *data, pc_span nodes) {
  const move_job *job = data;
  for (const pc_tree_node *node = job->tree->nodes + nodes.begin; node < job->tree->nodes + nodes.end; node++)
    if (!node->right) move_leaf_in(job->tree, node, job->entries, job->sorted);
}

static bool plant(pc_context *ctx, const pc_frame *frame, entry *entries, int count, bool sorted,
                  pc_tree *tree) {
  grid g;
  size_t room = count;
  float *block = PC_SCRATCH(ctx, float, 4 * room); // spare entries until the points move in
  builder b = {ctx, tree, entries, (entry *)block, PC_SCRATCH(ctx, uint16_t, count), &g, count / 6 + 1};
  *tree = (pc_tree){*frame, count, .nodes = PC_SCRATCH(ctx, pc_tree_node, b.capacity)};
  if (ctx->failed) return false;
  tree->x = block;
  tree->y = block + room;
  tree->z = block + 2 * room;
  tree->order = (int *)(block + 3 * room);
  if (count) split(&b, 0, count, 1);
  return pc_parallel(ctx, move_leaves_in, &(move_job){tree, entries, sorted}, tree->node_count, CHUNK_NODES);
}

bool pc_build_tree(pc_context *ctx, const pc_cloud *cloud, const pc_frame *frame, double share,
                   pc_tree *tree) {
  entry *entries = PC_SCRATCH(ctx, entry, share < 1 ? draw_entries(cloud, frame, share, NULL) : cloud->count);
  return entries && plant(ctx, frame, entries, draw_entries(cloud, frame, share, entries), false, tree);
}

bool pc_thin_tree(pc_context *ctx, const pc_tree *whole, int stride, pc_tree *tree) {
  int count = pc_ceil_div(whole->count, stride);
  entry *entries = PC_SCRATCH(ctx, entry, count);
  for (int i = 0; entries && i < whole->count; i += stride)
    entries[i / stride] = (entry){{whole->x[i], whole->y[i], whole->z[i]}, i};
  return plant(ctx, &whole->frame, entries, count, false, tree);
}

bool pc_tree_of(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree) {
  pc_frame frame = pc_cloud_frame(cloud);
  return pc_build_tree(ctx, cloud, &frame, 1, tree);
}

// Where the scatter has no axes, the cloud's own stay.
static void find_axes(pc_symmetric scatter, double axes[3][3]) {
  pc_spectrum spectrum = pc_eigenvalues(scatter);
  pc_direction high = pc_eigenvector(scatter, spectrum.high), low = pc_eigenvector(scatter, spectrum.low);
  double found[3][3] = {{high.x, high.y, high.z}, {0}, {low.x, low.y, low.z}};
  pc_cross(found[2], found[0], found[1]);
  if (fabs(pc_dot(found[1], found[1]) - 1) < 1e-12) memcpy(axes, found, sizeof found);
}

// Turns each axis towards the cloud's longer tail.
static void choose_signs(entry *entries, int count, const double skew[3]) {
  for (int i = 0; i < count; i++)
    for (int k = 0; k < 3; k++) entries[i].at[k] *= skew[k] < 0 ? -1.0F : 1.0F;
}

bool pc_principal_tree(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree) {
  pc_frame frame = pc_cloud_frame(cloud);
  pc_moments m = pc_cloud_moments(cloud, &frame);
  double axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, skew[3] = {0},
         mean[3] = {m.xw / m.ww, m.yw / m.ww, m.zw / m.ww};
  find_axes(pc_scatter_of(&m), axes);
  entry *entries = PC_SCRATCH(ctx, entry, cloud->count);
  int count = 0;
  for (int i = 0; entries && i < cloud->count; i++) {
    if (!pc_is_valid(cloud->points[i])) continue;
    double at[3], turned[3];
    pc_to_frame(&frame, cloud->points[i], at);
    for (int k = 0; k < 3; k++) {
      turned[k] = pc_dot(axes[k], at);
      double offset = turned[k] - pc_dot(axes[k], mean);
      skew[k] += offset * offset * offset;
    }
    entries[count++] = entry_at(turned, i);
  }
  choose_signs(entries, count, skew);
  return plant(ctx, &frame, entries, count, true, tree);
}
