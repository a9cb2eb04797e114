// Adapted k-means (eq. 12 of Liu and Siegwart), seeded by greedy k-means++ (Arthur and
// Vassilvitskii 2007). The mean does not minimise eq. 12, so a run ends when no label changes.
#include "cloud/clusters.h"

#include "base/eigen3.h"

enum { POLL_POINTS = 4096 }; // between two looks at whether the host wants to stop

typedef struct {
  pc_vec3 at, normal;
  float loose;
} centre;

// Sums over a cluster. A point that changes cluster moves only its own share.
typedef struct {
  double count, loose, at[3], normal[3];
  pc_symmetric outer;
} cluster;

struct pc_lloyd {
  const pc_context *ctx;
  const pc_oriented *points;
  centre *centres;
  cluster *clusters;
  float *nearest, *trial, *best; // squared distances while seeding
  int k, iterations;
  uint64_t seed;
  int32_t *labels;
  double cost;
};

pc_lloyd *pc_make_lloyd(pc_context *ctx, const pc_oriented *points, int max_k) {
  pc_lloyd *lloyd = PC_SCRATCH(ctx, pc_lloyd, 1);
  size_t room = (size_t)points->count + PC_LANES;
  if (lloyd)
    *lloyd = (pc_lloyd){.ctx = ctx,
                        .points = points,
                        PC_SCRATCH(ctx, centre, max_k),
                        PC_SCRATCH(ctx, cluster, max_k + 1),
                        PC_SCRATCH(ctx, float, room),
                        PC_SCRATCH(ctx, float, room),
                        PC_SCRATCH(ctx, float, room)};
  return ctx->failed ? NULL : lloyd;
}

static inline centre point_at(const pc_oriented *p, int i) {
  return (centre){pc_entry(p->at, i), pc_entry(p->normal, i), p->loose[i]};
}

static inline pc_floats distances_to(const pc_oriented *p, pc_vectors at, pc_vectors normals, pc_floats loose,
                                     centre c) {
  pc_vectors v = pc_minus(at, pc_splat3(c.at)), normal = pc_splat3(c.normal);
  return pc_root(pc_dots(v, v)) + pc_angle_costs(p, pc_dots(normals, normal), loose * c.loose) +
         p->offset * pc_magnitude(pc_dots(v, normal));
}

// The squared distances with one more centre, and their sum.
static inline double add_centre(const pc_oriented *p, centre c, const float *before, float *after) {
  pc_floats sums = {0};
  for (int i = 0; i < p->count; i += PC_LANES) {
    pc_floats distances =
                  distances_to(p, pc_load3(p->at, i), pc_load3(p->normal, i), pc_loadf(p->loose + i), c),
              least = pc_lower(pc_loadf(before + i), distances * distances);
    pc_storef(after + i, least), sums += least;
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

static inline void seed_centres(pc_lloyd *l, const pc_oriented *p) {
  for (int i = 0; i < p->count + PC_LANES; i++) l->nearest[i] = i < p->count ? INFINITY : 0;
  double total = 0;
  for (int c = 0, trials = 2 + (int)log(l->k); c < l->k && !pc_stopping(l->ctx); c++) {
    double least = INFINITY;
    for (int trial = 0; trial < (c ? trials : 1); trial++) {
      double luck = pc_uniform(&l->seed);
      centre candidate =
          point_at(p, c ? draw_by_weight(l->nearest, p->count, luck * total) : (int)(luck * p->count));
      double sum = add_centre(p, candidate, l->nearest, l->trial);
      if (!(sum < least) && trial) continue;
      float *spare = l->best;
      least = sum, l->centres[c] = candidate, l->best = l->trial, l->trial = spare;
    }
    float *spare = l->nearest;
    total = least, l->nearest = l->best, l->best = spare;
  }
}

static inline void tally(cluster *c, centre point, double sign) {
  double x = point.normal.x, y = point.normal.y, z = point.normal.z;
  c->count += sign, c->loose += sign * point.loose, c->at[0] += sign * point.at.x,
      c->at[1] += sign * point.at.y, c->at[2] += sign * point.at.z;
  c->normal[0] += sign * x, c->normal[1] += sign * y, c->normal[2] += sign * z;
  c->outer.xx += sign * x * x, c->outer.xy += sign * x * y, c->outer.xz += sign * x * z;
  c->outer.yy += sign * y * y, c->outer.yz += sign * y * z, c->outer.zz += sign * z * z;
}

// Returns how many points changed cluster.
static inline int assign(pc_lloyd *l, const pc_oriented *p) {
  int changes = 0;
  pc_floats costs = {0};
  for (int first = 0; first < p->count; first += PC_LANES) {
    if (first % POLL_POINTS == 0 && pc_stopping(l->ctx)) return 0;
    pc_vectors at = pc_load3(p->at, first), normals = pc_load3(p->normal, first);
    pc_floats least = pc_splat(INFINITY);
    pc_ints best = pc_splati(1);
    for (int c = 0; c < l->k; c++) {
      pc_floats distances = distances_to(p, at, normals, pc_loadf(p->loose + first), l->centres[c]);
      best = pc_selecti(pc_less(distances, least), pc_splati(c + 1), best),
      least = pc_lower(distances, least);
    }
    costs = pc_add_where(pc_first_lanes(p->count - first), costs, least * least);
    for (unsigned moved =
             pc_bits(pc_differ(best, pc_loadi(l->labels + first))) & pc_first_bits(p->count - first);
         moved; changes++) {
      int lane = pc_take_bit(&moved), i = first + lane;
      if (l->labels[i]) tally(&l->clusters[l->labels[i]], point_at(p, i), -1);
      tally(&l->clusters[l->labels[i] = best[lane]], point_at(p, i), 1);
    }
  }
  l->cost = (double)pc_sum(costs) / p->count;
  return changes;
}

// Normals without a sign average to the main axis of their outer products.
static inline void move_centres(pc_lloyd *l, bool is_signed) {
  for (int c = 0; c < l->k; c++) {
    const cluster *sums = &l->clusters[c + 1];
    if (sums->count == 0) continue;
    double aligned = pc_eigenvalues(sums->outer).high;
    pc_direction axis = pc_eigenvector(sums->outer, aligned);
    double n[3] = {axis.x, axis.y, axis.z};
    if (is_signed) memcpy(n, sums->normal, sizeof n);
    bool loose = sums->loose > aligned;
    if (loose) memset(n, 0, sizeof n);
    pc_normalize(n);
    l->centres[c] = (centre){{(float)(sums->at[0] / sums->count), (float)(sums->at[1] / sums->count),
                              (float)(sums->at[2] / sums->count)},
                             {(float)n[0], (float)n[1], (float)n[2]},
                             loose};
  }
}

static void run(pc_lloyd *l) {
  const pc_oriented points = *l->points;
  seed_centres(l, &points);
  memset(l->labels, 0, points.count * sizeof *l->labels),
      memset(l->clusters, 0, (l->k + 1) * sizeof *l->clusters);
  for (int iteration = 0; iteration < l->iterations && assign(l, &points); iteration++)
    move_centres(l, points.sign_mask < 0);
}

double pc_run_kmeans(pc_lloyd *lloyd, int k, uint64_t seed, int iterations, int32_t *labels) {
  lloyd->k = k, lloyd->seed = seed, lloyd->iterations = iterations, lloyd->labels = labels, lloyd->cost = 0;
  if (lloyd->points->count) run(lloyd);
  return lloyd->cost;
}
