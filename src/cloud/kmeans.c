// Adapted k-means (eq. 12 of Liu and Siegwart), seeded by greedy k-means++ (Arthur and
// Vassilvitskii 2007). The mean does not minimise eq. 12, so a run ends when no label changes.
#include "cloud/clusters.h"

#include "base/eigen3.h"

typedef struct {
  pc_vec3 at, normal;
} centre;

// Sums over a cluster. A point that changes cluster moves only its own share.
typedef struct {
  double count, at[3], normal[3];
  pc_symmetric outer;
} cluster;

struct pc_lloyd {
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
    *lloyd = (pc_lloyd){.points = points, PC_SCRATCH(ctx, centre, max_k), PC_SCRATCH(ctx, cluster, max_k + 1), PC_SCRATCH(ctx, float, room),
                        PC_SCRATCH(ctx, float, room), PC_SCRATCH(ctx, float, room)};
  return ctx->failed ? NULL : lloyd;
}

static inline centre point_at(const pc_oriented *p, int i) {
  return (centre){{p->at[0][i], p->at[1][i], p->at[2][i]}, {p->normal[0][i], p->normal[1][i], p->normal[2][i]}};
}

static inline float distance_to(const pc_oriented *p, int i, centre c) {
  pc_vec3 v = {p->at[0][i] - c.at.x, p->at[1][i] - c.at.y, p->at[2][i] - c.at.z}, normal = {p->normal[0][i], p->normal[1][i], p->normal[2][i]};
  return sqrtf(pc_dot3(v, v)) + pc_angle_cost(p, pc_dot3(normal, c.normal)) + p->offset * fabsf(pc_dot3(v, c.normal));
}

// The squared distances with one more centre, and their sum.
static inline double add_centre(const pc_oriented *p, centre c, const float *before, float *after) {
  pc_lanes sums = {0};
  for (int first = 0; first < p->count; first += PC_LANES) {
    PC_EACH_LANE(i) sums[i] += after[first + i] = pc_minf(before[first + i], pc_squaref(distance_to(p, first + i, c)));
  }
  double total = 0;
  for (int i = 0; i < PC_LANES; i++) total += sums[i];
  return total;
}

static inline int draw_by_weight(const float *weights, int count, double target) {
  int i = 0;
  for (; i + PC_LANES < count; i += PC_LANES) {
    const float *w = weights + i;
    float half[PC_LANES / 2];
    for (int k = 0; k < PC_LANES / 2; k++) half[k] = w[k] + w[k + PC_LANES / 2];
    float block = ((half[0] + half[4]) + (half[2] + half[6])) + ((half[1] + half[5]) + (half[3] + half[7]));
    if (block > target) break;
    target -= block;
  }
  while (i + 1 < count && (target -= weights[i]) >= 0) i++;
  return i;
}

static inline void seed_centres(pc_lloyd *l, const pc_oriented *p) {
  for (int i = 0; i < p->count + PC_LANES; i++) l->nearest[i] = i < p->count ? INFINITY : 0;
  double total = 0;
  for (int c = 0, trials = 2 + (int)log(l->k); c < l->k; c++) {
    double least = INFINITY;
    for (int trial = 0; trial < (c ? trials : 1); trial++) {
      double luck = pc_uniform(&l->seed);
      centre candidate = point_at(p, c ? draw_by_weight(l->nearest, p->count, luck * total) : (int)(luck * p->count));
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
  c->count += sign, c->at[0] += sign * point.at.x, c->at[1] += sign * point.at.y, c->at[2] += sign * point.at.z;
  c->normal[0] += sign * x, c->normal[1] += sign * y, c->normal[2] += sign * z;
  c->outer.xx += sign * x * x, c->outer.xy += sign * x * y, c->outer.xz += sign * x * z;
  c->outer.yy += sign * y * y, c->outer.yz += sign * y * z, c->outer.zz += sign * z * z;
}

// Returns how many points changed cluster.
static inline int assign(pc_lloyd *l, const pc_oriented *p) {
  int changes = 0;
  pc_lanes costs = {0};
  for (int first = 0; first < p->count; first += PC_LANES) {
    pc_lanes least;
    int32_t best[PC_LANES];
    PC_EACH_LANE(i) least[i] = INFINITY, best[i] = 1;
    for (int c = 0; c < l->k; c++) {
      centre here = l->centres[c];
      PC_EACH_LANE(i) {
        float distance = distance_to(p, first + i, here);
        best[i] = distance < least[i] ? c + 1 : best[i], least[i] = pc_minf(distance, least[i]);
      }
    }
    PC_EACH_LANE(i) costs[i] += first + i < p->count ? least[i] * least[i] : 0;
    int lanes = pc_mini(PC_LANES, p->count - first);
    if (lanes == PC_LANES && memcmp(best, l->labels + first, sizeof best) == 0) continue;
    for (int i = 0; i < lanes; i++) {
      int32_t *label = &l->labels[first + i];
      if (*label == best[i]) continue;
      if (*label) tally(&l->clusters[*label], point_at(p, first + i), -1);
      tally(&l->clusters[*label = best[i]], point_at(p, first + i), 1);
      changes++;
    }
  }
  l->cost = 0;
  for (int i = 0; i < PC_LANES; i++) l->cost += (double)costs[i] / p->count;
  return changes;
}

// Normals without a sign average to the main axis of their outer products.
static inline void move_centres(pc_lloyd *l, bool is_signed) {
  for (int c = 0; c < l->k; c++) {
    const cluster *sums = &l->clusters[c + 1];
    if (sums->count == 0) continue;
    pc_direction axis = pc_eigenvector(sums->outer, pc_eigenvalues(sums->outer).high);
    double n[3] = {axis.x, axis.y, axis.z};
    if (is_signed) memcpy(n, sums->normal, sizeof n);
    pc_normalize(n);
    l->centres[c] = (centre){{(float)(sums->at[0] / sums->count), (float)(sums->at[1] / sums->count), (float)(sums->at[2] / sums->count)},
                             {(float)n[0], (float)n[1], (float)n[2]}};
  }
}

static void run(pc_lloyd *l, pc_span unused) {
  (void)unused;
  const pc_oriented points = *l->points;
  seed_centres(l, &points);
  memset(l->labels, 0, points.count * sizeof *l->labels), memset(l->clusters, 0, (l->k + 1) * sizeof *l->clusters);
  for (int iteration = 0; iteration < l->iterations && assign(l, &points); iteration++) move_centres(l, points.sign_mask < 0);
}
PC_KERNEL(run);

double pc_run_kmeans(pc_lloyd *lloyd, int k, uint64_t seed, int iterations, int32_t *labels) {
  lloyd->k = k, lloyd->seed = seed, lloyd->iterations = iterations, lloyd->labels = labels, lloyd->cost = 0;
  if (lloyd->points->count) pc_serial(&run_kernel, lloyd, 1);
  return lloyd->cost;
}
