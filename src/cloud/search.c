#include "cloud/search.h"

enum { SPARE_ROOM = 256, ROUGH_STEPS = 3, FINE_STEPS = 12 }; // candidates; bisections
static const float GUESS_MARGIN = 1.6F;                      // on the widest reach of the batch before

pc_batch *pc_make_batches(pc_context *ctx, const pc_tree *tree, int neighbours) {
  pc_batch *batches = PC_SCRATCH(ctx, pc_batch, pc_workers(ctx));
  int capacity =
      (PC_LANES + 2) * neighbours + SPARE_ROOM; // what all lanes keep, and as much again as one needs
  for (int w = 0; batches && w < pc_workers(ctx); w++)
    batches[w] = (pc_batch){.capacity = capacity,
                            .point = PC_SCRATCH(ctx, int, capacity),
                            .distances = PC_SCRATCH(ctx, pc_floats, capacity),
                            .column = PC_SCRATCH(ctx, float, capacity),
                            .tree = tree,
                            .stack = PC_SCRATCH(ctx, int, tree->depth + 2)};
  return ctx->failed ? NULL : batches;
}

void pc_load_batch(pc_batch *batch, const pc_tree *queries, int index) {
  batch->first = index * PC_LANES;
  batch->lanes = pc_mini(PC_LANES, queries->count - batch->first);
  if (index % PC_BATCH_CHUNK == 0) batch->guess = 0; // whichever thread takes the chunk
  batch->foreign = queries->x != batch->tree->x;
  int last = batch->first + batch->lanes - 1;
  pc_mask own = pc_first_lanes(batch->lanes);
  batch->at.x = pc_select(own, pc_loadf(queries->x + batch->first), pc_splat(queries->x[last]));
  batch->at.y = pc_select(own, pc_loadf(queries->y + batch->first), pc_splat(queries->y[last]));
  batch->at.z = pc_select(own, pc_loadf(queries->z + batch->first), pc_splat(queries->z[last]));
}

static inline pc_floats gap(pc_floats at, float low, float high) {
  return at - pc_lower(pc_higher(at, pc_splat(low)), pc_splat(high));
}

static inline pc_floats box_distances(const pc_batch *b, const pc_tree_node *node) {
  pc_vectors v = {gap(b->at.x, node->low[0], node->high[0]), gap(b->at.y, node->low[1], node->high[1]),
                  gap(b->at.z, node->low[2], node->high[2])};
  return pc_dots(v, v);
}

// Adds the points that some lane reaches.
static inline void add_candidates(pc_batch *b, int begin, int end) {
  const pc_vectors at = b->at;
  const pc_floats reach = b->reach;
  const float *x = b->tree->x, *y = b->tree->y, *z = b->tree->z;
  pc_floats *distances = b->distances;
  int count = b->count, *point = b->point;
  for (int p = begin; p < end; p++) {
    pc_vectors v = pc_minus(pc_splat3((pc_vec3){x[p], y[p], z[p]}), at);
    pc_floats squared = distances[count] = pc_dots(v, v);
    point[count] = p;
    count += pc_bits(pc_less(squared, reach)) != 0;
  }
  b->count = count;
}

// Pushes the children that some lane reaches, with the one that most lanes are nearer to on top.
static inline void push_children(pc_batch *b, int node) {
  int left = node + 1, right = b->tree->nodes[node].right;
  pc_floats to_left = box_distances(b, &b->tree->nodes[left]),
            to_right = box_distances(b, &b->tree->nodes[right]);
  bool left_first = pc_count_bits(pc_bits(pc_at_most(to_left, to_right))) >= PC_LANES / 2;
  int wants_left = pc_bits(pc_less(to_left, b->reach)) != 0,
      wants_right = pc_bits(pc_less(to_right, b->reach)) != 0;
  b->stack[b->height] = left_first ? right : left;
  b->height += left_first ? wants_right : wants_left;
  b->stack[b->height] = left_first ? left : right;
  b->height += left_first ? wants_left : wants_right;
}

// The way down to a tree's own point needs no distances, so those to the nodes beside it do not wait for each
// other.
static inline void start_walk(pc_batch *b) {
  const pc_tree_node *nodes = b->tree->nodes;
  int node = 0, height = 0, middle = b->first + b->lanes / 2;
  while (!b->foreign && nodes[node].right) {
    int left = node + 1, right = nodes[node].right;
    node = middle < nodes[left].end ? left : right;
    b->stack[height] = left + right - node;
    height += pc_bits(pc_less(box_distances(b, &nodes[left + right - node]), b->reach)) != 0;
  }
  b->stack[height] = node;
  b->height = height + (b->tree->count > 0);
}

// The next leaf that some lane still reaches, nearer ones first.
static inline const pc_tree_node *next_leaf(pc_batch *b) {
  while (b->height > 0) {
    int index = b->stack[--b->height];
    const pc_tree_node *node = &b->tree->nodes[index];
    if (node->right)
      push_children(b, index);
    else if (pc_bits(pc_less(box_distances(b, node), b->reach)))
      return node;
  }
  return NULL;
}

static inline pc_floats count_within(const pc_batch *b, pc_floats limit) {
  enum { CHAINS = 4 }; // sums that do not wait for each other
  const pc_floats *distances = b->distances, one = pc_splat(1);
  pc_floats counts[CHAINS] = {{0}};
  int c = 0;
  for (; c + CHAINS <= b->count; c += CHAINS)
    for (int k = 0; k < CHAINS; k++)
      counts[k] = pc_add_where(pc_at_most(distances[c + k], limit), counts[k], one);
  for (; c < b->count; c++) counts[0] = pc_add_where(pc_at_most(distances[c], limit), counts[0], one);
  return (counts[0] + counts[1]) + (counts[2] + counts[3]);
}

// Shrinks each reach towards the k-th distance. On a surface the count grows as the squared
// distance does, so interpolation closes in quickly. Returns the lanes that still reach more than k.
static unsigned shrink(pc_batch *b, int steps, float aim) {
  const pc_floats k = pc_splat((float)b->wanted);
  pc_floats low = {0}, below = {0}, above = count_within(b, b->reach);
  for (int step = 0; step < steps && pc_bits(pc_less(k, above)); step++) {
    pc_floats share =
        pc_lower(pc_higher((aim - below) / (above - below + 0.5F), pc_splat(0.03F)), pc_splat(0.9F));
    pc_floats trial = low + (b->reach - low) * (step % 4 == 3 ? pc_splat(0.5F) : share),
              counts = count_within(b, trial);
    pc_mask enough = pc_at_most(k, counts);
    b->reach = pc_select(enough, trial, b->reach);
    above = pc_select(enough, counts, above);
    low = pc_select(enough, low, trial);
    below = pc_select(enough, below, counts);
  }
  return pc_bits(pc_less(k, above));
}

static void shrink_roughly(pc_batch *b) { shrink(b, ROUGH_STEPS, 1.1F * (float)b->wanted + 1); }

// Lowers each reach onto the farthest candidate inside it.
static void snap(pc_batch *b) {
  pc_floats farthest = {0};
  for (int c = 0; c < b->count; c++)
    farthest = pc_higher(farthest, pc_only(pc_reached(b, c), b->distances[c]));
  b->reach = farthest;
}

// Where interpolation stalls, on ties or on a wide range of distances, selection is exact.
static void shrink_exactly(pc_batch *b) {
  for (unsigned lanes = shrink(b, FINE_STEPS, (float)b->wanted + 0.5F); lanes;) {
    int i = pc_take_bit(&lanes), count = 0;
    for (int c = 0; c < b->count; c++) {
      b->column[count] = b->distances[c][i];
      count += b->distances[c][i] <= b->reach[i];
    }
    b->reach[i] = pc_quantile(b->column, count, (b->wanted - 1.0) / (count - 1));
  }
  snap(b);
}

// Drops the candidates that no lane reaches. With `limit_ties`, a lane keeps only the ties it needs.
static inline void compact(pc_batch *b, bool limit_ties) {
  const pc_floats reach = b->reach, k = pc_splat((float)b->wanted);
  pc_floats *distances = b->distances, held = {0};
  int kept = 0, count = b->count, *point = b->point;
  for (int c = 0; limit_ties && c < count; c++)
    held = pc_add_where(pc_less(distances[c], reach), held, pc_splat(1));
  for (int c = 0; c < count; c++) {
    pc_floats squared = distances[kept] = distances[c];
    pc_mask wanted = pc_at_most(squared, reach);
    if (limit_ties) {
      pc_mask tie = wanted & pc_at_most(reach, squared) & pc_less(held, k);
      wanted = pc_less(squared, reach) | tie;
      held = pc_add_where(tie, held, pc_splat(1));
    }
    point[kept] = point[c];
    kept += pc_bits(wanted) != 0;
  }
  b->count = kept;
}

static void make_room(pc_batch *b, int limit) {
  shrink_roughly(b);
  compact(b, false);
  if (b->count <= limit) return;
  shrink_exactly(b);
  compact(b, true);
}

// Points beside the queries in the tree's order give a first reach.
static int seed_window(pc_batch *b, int size) {
  const pc_tree *tree = b->tree;
  int middle = b->first + PC_LANES / 2;
  b->reach = pc_splat(INFINITY);
  b->count = 0;
  if (b->foreign) {
    start_walk(b);
    const pc_tree_node *leaf = next_leaf(b);
    middle = (leaf->begin + leaf->end) / 2;
  }
  int begin = pc_clampi(middle - size / 2, 0, tree->count - size);
  add_candidates(b, begin, begin + size);
  snap(b);
  shrink_roughly(b);
  return begin;
}

// Lists all within reach but the window, and shrinks the reach as the list fills.
static void walk(pc_batch *b, int window, int window_end) {
  int most = pc_maxi(b->wanted, PC_LEAF_SIZE), limit = b->capacity - most - 1,
      crowded = 4 * b->wanted + 2 * PC_LANES + PC_LEAF_SIZE;
  start_walk(b);
  for (const pc_tree_node *leaf; (leaf = next_leaf(b));) {
    int end = pc_mini(leaf->end, leaf->begin + most); // copies past the k-th add nothing
    add_candidates(b, leaf->begin, pc_mini(end, window));
    add_candidates(b, pc_maxi(leaf->begin, window_end), end);
    if (b->count <= pc_mini(crowded, limit)) continue;
    make_room(b, limit);
    crowded = pc_maxi(crowded, 3 * b->count / 2);
  }
}

// Neighbouring batches are about as dense, so this mostly succeeds, and spares the window.
static bool guess_reaches_enough(pc_batch *b) {
  if (!(b->guess > 0)) return false;
  b->reach = pc_splat(b->guess);
  walk(b, 0, 0);
  return !pc_bits(pc_less(count_within(b, b->reach), pc_splat((float)b->wanted)));
}

void pc_find_nearest(pc_batch *b, int k) {
  b->count = 0;
  b->wanted = pc_mini(k, b->tree->count);
  if (!b->wanted) return;
  if (!guess_reaches_enough(b)) {
    int size = pc_mini(2 * b->wanted + PC_LANES, b->tree->count), window = seed_window(b, size);
    walk(b, window, window + size);
  }
  make_room(b, b->capacity);
  shrink_exactly(b);
  b->guess = 0;
  for (int i = 0; i < PC_LANES; i++) b->guess = pc_maxf(b->guess, GUESS_MARGIN * b->reach[i]);
}

pc_ints pc_find_closest(pc_batch *b, float reach) {
  pc_ints closest = pc_splati(-1);
  b->reach = pc_splat(reach);
  start_walk(b);
  for (const pc_tree_node *leaf; (leaf = next_leaf(b));) {
    pc_floats least = b->reach;
    for (int p = leaf->begin; p < pc_mini(leaf->end, leaf->begin + PC_LEAF_SIZE); p++) {
      pc_vectors v = pc_offsets_to(b, p);
      closest = pc_selecti(pc_less(pc_dots(v, v), least), pc_splati(p), closest);
      least = pc_lower(pc_dots(v, v), least);
    }
    b->reach = least;
  }
  return closest;
}

void pc_start_within(pc_batch *batch, float radius) {
  batch->reach = pc_splat(pc_inclusive_reach(radius));
  start_walk(batch);
  batch->resume = batch->resume_end = 0;
}

bool pc_next_within(pc_batch *b) {
  for (b->count = 0; b->count + PC_LEAF_SIZE < b->capacity;) {
    if (b->resume == b->resume_end) {
      const pc_tree_node *leaf = next_leaf(b);
      if (!leaf) break;
      b->resume = leaf->begin;
      b->resume_end = leaf->end;
    }
    int end = pc_mini(b->resume + PC_LEAF_SIZE, b->resume_end);
    add_candidates(b, b->resume, end);
    b->resume = end;
  }
  return b->count > 0;
}

int pc_sorted_neighbours(const pc_batch *batch, int lane, pc_ranked *out) {
  int count = 0;
  for (int c = 0; c < batch->count; c++) {
    out[count] = (pc_ranked){batch->distances[c][lane], batch->point[c]};
    count += batch->distances[c][lane] <= batch->reach[lane];
  }
  pc_sort_ranked(out, count);
  return count;
}

typedef struct {
  pc_batch *batches;
  int k;
  float *out;
} reach_job;

static void measure_reaches(void *data, pc_span span) {
  const reach_job *job = data;
  pc_batch *batch = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, batch->tree, index);
    pc_find_nearest(batch, job->k);
    pc_store_lanes(job->out, batch, batch->reach);
  }
}

float *pc_reaches(pc_context *ctx, const pc_tree *tree, int k) {
  reach_job job = {pc_make_batches(ctx, tree, k), k, PC_SCRATCH(ctx, float, tree->count)};
  return pc_parallel(ctx, measure_reaches, &job, pc_batch_count(tree), PC_BATCH_CHUNK) ? job.out : NULL;
}
