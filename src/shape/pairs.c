// Both searches walk a tree of the centroids, so that a town's planes are not compared two by two.
#include "shape/pairs.h"

#include "base/order.h"
#include "cloud/stages.h"

static const double SIGMAS = 4;   // between coplanar pieces, in the rougher one's rms
static const double WARP = 0.005; // and a share of their distance, since neither normal is exact
static const double SLIDE = 0.3;  // the weight of a centroid's move, which only tells coplanar pieces apart
enum { NEAREST = 16 };            // centroids among which a plane looks for its match
enum { LEADING = 64 };            // the first planes, and so the largest, look everywhere: theirs move far

static pc_cloud centroids_of(pc_context *ctx, const pc_face *faces, int count) {
  pc_cloud cloud = {.count = count, .points = pc_scratch(ctx, count, sizeof *cloud.points)};
  for (int i = 0; cloud.points && i < count; i++)
    for (int k = 0; k < 3; k++) cloud.points[i][k] = faces[i].has_centroid ? faces[i].centroid[k] : NAN;
  return cloud;
}

typedef struct {
  const pc_face *faces;
  pc_tree tree;
  double cosine, gap, roughest;
  int *leaders;
} grouping;

static double allowed_gap(const grouping *g, double rms, double apart) {
  return g->gap >= 0 ? g->gap : SIGMAS * rms + WARP * apart;
}

static bool reaches_box(const grouping *g, const pc_face *leader, const pc_tree_node *box) {
  const pc_frame *frame = &g->tree.frame;
  double middle[3], half[3], thickness = 0;
  for (int k = 0; k < 3; k++) {
    double rounding = 1e-6 * (fabsf(box->low[k]) + fabsf(box->high[k])); // the tree holds floats
    middle[k] = frame->origin[k] + frame->unit * (box->low[k] + box->high[k]) / 2;
    half[k] = frame->unit * ((box->high[k] - box->low[k]) / 2 + rounding);
    thickness += fabs(leader->plane.n[k]) * half[k];
  }
  double farthest = pc_distance(middle, leader->centroid) + sqrt(pc_dot(half, half));
  return fabs(pc_height(&leader->plane, middle)) <= thickness + allowed_gap(g, g->roughest, farthest);
}

static bool is_coplanar(const grouping *g, const pc_face *leader, const pc_face *face) {
  if (fabs(pc_dot(leader->plane.n, face->plane.n)) < g->cosine) return false;
  double gap = allowed_gap(g, pc_max(leader->rms, face->rms), pc_distance(leader->centroid, face->centroid));
  return fabs(pc_height(&leader->plane, face->centroid)) <= gap;
}

static void gather_group(const grouping *g, int leader, int *stack) {
  int height = g->tree.count > 0;
  for (stack[0] = 0; height;) {
    int index = stack[--height];
    const pc_tree_node *node = &g->tree.nodes[index];
    if (!reaches_box(g, &g->faces[leader], node)) continue;
    if (node->right) {
      stack[height++] = index + 1;
      stack[height++] = node->right;
      continue;
    }
    for (const int *i = g->tree.order + node->begin; i < g->tree.order + node->end; i++)
      if (*i > leader && g->leaders[*i] == *i && is_coplanar(g, &g->faces[leader], &g->faces[*i]))
        g->leaders[*i] = leader;
  }
}

int *pc_group_coplanar(pc_context *ctx, const pc_face *faces, int count, double angle, double gap) {
  grouping g = {faces, .cosine = cos(pc_radians(angle)), .gap = gap, .leaders = pc_identity(ctx, count)};
  pc_cloud centroids = centroids_of(ctx, faces, count);
  int *stack =
      !ctx->failed && pc_tree_of(ctx, &centroids, &g.tree) ? PC_SCRATCH(ctx, int, g.tree.depth + 2) : NULL;
  if (!stack) return NULL;
  for (int i = 0; i < count; i++) g.roughest = pc_max(g.roughest, faces[i].rms);
  for (int i = 0; i < count; i++)
    if (g.leaders[i] == i) gather_group(&g, i, stack);
  return g.leaders;
}

typedef struct {
  pc_context *ctx;
  const pc_face *before, *after;
  pc_match_limits limits;
  double cosine;
  pc_heap costs; // its items are places in `pairs`
  int (*pairs)[2];
  size_t count, capacity;
} matching;

// Infinite past a limit. A plane that is only an equation has no place or size to compare.
static double match_cost(const matching *m, const pc_face *a, const pc_face *b) {
  double cosine = pc_dot(a->plane.n, b->plane.n);
  if (cosine < m->cosine) return INFINITY;
  double shift = a->plane.d - b->plane.d, slide = 0;
  if (a->has_centroid || b->has_centroid) {
    shift = (b->has_centroid ? pc_height(&a->plane, b->centroid) : 0) -
            (a->has_centroid ? pc_height(&b->plane, a->centroid) : 0);
    shift /= a->has_centroid + b->has_centroid;
  }
  if (fabs(shift) > m->limits.gap) return INFINITY;
  if (a->has_centroid && b->has_centroid) slide += pc_distance(a->centroid, b->centroid) / m->limits.scale;
  if (a->count > 0 && b->count > 0) slide += fabs(log(a->count / b->count));
  return pc_degrees(acos(pc_min(cosine, 1))) / m->limits.angle + fabs(shift) / m->limits.gap + SLIDE * slide;
}

static void consider(matching *m, int before, int after) {
  double cost = match_cost(m, &m->before[before], &m->after[after]);
  if (cost == INFINITY || m->ctx->failed) return;
  if (m->count == m->capacity) m->pairs = pc_grow(m->ctx, m->pairs, &m->capacity, sizeof *m->pairs);
  if (!m->pairs || !pc_heap_push(m->ctx, &m->costs, (pc_ranked){cost, (int)m->count})) return;
  m->pairs[m->count][0] = before;
  m->pairs[m->count++][1] = after;
}

static void list_pairs(matching *m, int before_count, int after_count) {
  pc_neighbour_lists near = {0};
  if (after_count > LEADING) {
    pc_cloud before = centroids_of(m->ctx, m->before, before_count);
    pc_cloud after = centroids_of(m->ctx, m->after, after_count);
    if (m->ctx->failed || !pc_nearest(m->ctx, &before, &after, NEAREST, &near)) return;
  }
  for (int after = 0; after < after_count; after++) {
    bool everywhere = after < LEADING || !m->after[after].has_centroid;
    for (int k = 0; k < (everywhere ? before_count : NEAREST); k++) {
      int before = everywhere ? k : near.indices[(size_t)after * NEAREST + k] - 1;
      if (before >= 0) consider(m, before, after);
    }
  }
  for (int before = 0; before < before_count; before++)
    for (int after = LEADING; !m->before[before].has_centroid && after < after_count; after++)
      consider(m, before, after);
}

// The cheapest pairs first, each plane once.
int *pc_match_faces(pc_context *ctx, const pc_face *before, int before_count, const pc_face *after,
                    int after_count, pc_match_limits limits) {
  matching m = {ctx, before, after, limits, .cosine = cos(pc_radians(pc_min(limits.angle, 180)))};
  int *matches = PC_SCRATCH(ctx, int, after_count);
  bool *taken = PC_ZEROED(ctx, bool, before_count);
  list_pairs(&m, before_count, after_count);
  if (ctx->failed) return NULL;
  for (int i = 0; i < after_count; i++) matches[i] = -1;
  while (m.costs.count) {
    const int *pair = m.pairs[pc_heap_pop(&m.costs).item];
    if (taken[pair[0]] || matches[pair[1]] >= 0) continue;
    taken[pair[0]] = true;
    matches[pair[1]] = pair[0];
  }
  return matches;
}
