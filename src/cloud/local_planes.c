#include "cloud/local_planes.h"

#include "cluster/tensor.h"

static const float LINE = 1e-4F; // the middle variance over the highest below which points are a line

enum { NOISE_PROBES = 4096 };
static const float NOISE_FLOOR = 4e-4F; // of a neighbourhood's breadth, for data with no noise
static const float SMOOTH = 0.25F;      // roughness over breadth below which a neighbourhood shows noise
static const double MIN_SMOOTH = 0.1;   // the share of such neighbourhoods that is enough
static const double NOISE_QUANTILE = 0.3;
static const float CHI2_AT_QUANTILE = 0.84F; // over its mean, for a fit of 32 points

enum { FEW_PROBES = 16, MANY_PROBES = 128, PROBE_SIZE = 16 }; // runs of points; points in a run
enum { MIN_POINTS = 1000, FEWEST_POINTS = 400 };              // that thinning leaves; of a small cloud
static const double THINNING = 0.4;                           // the share of points that each attempt keeps
static const float FLAT = 0.12F;                              // roughness over breadth that counts as flat
static const float NARROWNESS = 0.02F; // what a neighbourhood's length over its breadth adds to that
// What the first thinning, and each further one, must multiply that by to be worth the detail lost.
// Noise falls this fast; terrain too looks flatter from afar, but slowly.
static const float FIRST_GAIN = 0.9F, FURTHER_GAIN = 0.78F;

typedef struct {
  const pc_local_planes *planes;
  pc_batch *batches;
  int neighbours;
} plane_job;

// The decomposition of each lane's covariance, and the lane's offset from that plane.
static inline pc_decomposition fit_lanes(const pc_batch *b, bool narrow, pc_floats *offset) {
  pc_tensors t = {.xx = {0}};
  pc_vectors sum = pc_splat3((pc_vec3){0});
  pc_floats count = {0}, over_reach = 1 / pc_higher(b->reach, pc_splat(1e-30F));
  for (int c = 0; c < b->count; c++) {
    pc_vectors v = pc_offsets_to(b, b->point[c]);
    pc_floats fall = 1 - b->distances[c] * over_reach;
    pc_floats weight = pc_only(pc_reached(b, c), narrow ? fall * fall : pc_splat(1));
    pc_add_outer(&t, v, weight);
    sum = pc_minus(sum, pc_times(v, -weight));
    count += weight;
  }
  pc_add_outer(&t, sum, -1 / count);
  pc_decomposition fit = pc_decompose(&t, false);
  pc_floats freedom = 1 / pc_higher(count - 3, pc_splat(1));
  fit.vector = pc_times(fit.vector, pc_only(pc_less(LINE * fit.high, fit.middle - fit.low), pc_splat(1)));
  *offset = -pc_dots(fit.vector, sum) / count;
  return (pc_decomposition){fit.low * freedom, fit.middle * freedom, fit.high * freedom, fit.vector};
}

pc_vectors pc_narrow_normals(const pc_batch *b) { return fit_lanes(b, true, &(pc_floats){0}).vector; }

static void fit_batches(void *data, pc_span span) {
  const plane_job *job = data;
  pc_batch *batch = &job->batches[span.worker];
  const pc_local_planes *planes = job->planes;
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, batch->tree, index);
    pc_find_nearest(batch, job->neighbours);
    pc_floats offset;
    pc_decomposition fit = fit_lanes(batch, false, &offset);
    pc_store_vectors(planes->normal, batch, fit.vector);
    pc_store_lanes(planes->offset, batch, offset);
    pc_store_lanes(planes->roughness, batch, fit.low);
    pc_store_lanes(planes->breadth, batch, fit.middle);
    pc_store_vectors(planes->narrow, batch, pc_narrow_normals(batch));
  }
}

// Smooth surfaces set the noise, not foliage or creases, unless there are hardly any.
static float typical_noise(const pc_local_planes *planes, int count) {
  float variances[NOISE_PROBES]; // the smooth ones fill the front, and the others the back
  int smooth = 0, other = 0;
  for (int i = 0; i < count; i += count / NOISE_PROBES + 1) {
    float breadth = planes->breadth[i], variance = planes->roughness[i] + NOISE_FLOOR * breadth;
    if (breadth > 0) variances[variance < SMOOTH * breadth ? smooth++ : NOISE_PROBES - ++other] = variance;
  }
  float low = smooth > MIN_SMOOTH * (smooth + other)
                  ? pc_quantile(variances, smooth, NOISE_QUANTILE)
                  : pc_quantile(variances + NOISE_PROBES - other, other, NOISE_QUANTILE);
  return pc_maxf(low / CHI2_AT_QUANTILE, 1e-14F);
}

bool pc_fit_local_planes(pc_context *ctx, const pc_tree *tree, int neighbours, pc_local_planes *planes) {
  for (int k = 0; k < 3; k++) {
    planes->normal[k] = PC_SCRATCH(ctx, float, tree->count);
    planes->narrow[k] = PC_SCRATCH(ctx, float, tree->count);
  }
  planes->offset = PC_SCRATCH(ctx, float, tree->count);
  planes->roughness = PC_SCRATCH(ctx, float, tree->count);
  planes->breadth = PC_SCRATCH(ctx, float, tree->count);
  plane_job job = {planes, pc_make_batches(ctx, tree, neighbours), neighbours};
  if (!pc_parallel(ctx, fit_batches, &job, pc_batch_count(tree), PC_BATCH_CHUNK)) return false;
  planes->noise = typical_noise(planes, tree->count);
  return true;
}

// How far evenly spread neighbourhoods are from flat discs, as a median.
static float typical_scatter(pc_context *ctx, const pc_tree *tree, int probes) {
  float ratios[MANY_PROBES * PROBE_SIZE];
  pc_batch *batch = pc_make_batches(ctx, tree, PC_FIT_NEIGHBOURS);
  int count = 0;
  for (int probe = 0; batch && probe < probes; probe++) {
    int first = (int)((probe + 0.5) * tree->count / probes) / PROBE_SIZE * PROBE_SIZE;
    for (int at = first; at < pc_mini(first + PROBE_SIZE, tree->count); at += PC_LANES) {
      pc_load_batch(batch, tree, at / PC_LANES);
      pc_find_nearest(batch, PC_FIT_NEIGHBOURS);
      pc_decomposition fit = fit_lanes(batch, false, &(pc_floats){0});
      pc_floats ratio = (fit.low + NARROWNESS * fit.high) / fit.middle;
      for (int i = 0; i < batch->lanes; i++)
        if (!isnan(ratio[i])) ratios[count++] = ratio[i]; // copies of one point say nothing
    }
  }
  return pc_quantile(ratios, count, 0.5);
}

bool pc_thin_until_flat(pc_context *ctx, const pc_cloud *cloud, pc_tree *tree) {
  if (typical_scatter(ctx, tree, FEW_PROBES) < FLAT / 2) return !ctx->failed; // a closer call takes more
  float scatter = typical_scatter(ctx, tree, MANY_PROBES), to_beat = FIRST_GAIN * scatter;
  int least = pc_clampi(tree->count / 3, FEWEST_POINTS, MIN_POINTS);
  const pc_frame frame = tree->frame;
  pc_tree thinner = *tree;
  for (double share = THINNING; scatter > FLAT && thinner.count * THINNING >= least; share *= THINNING) {
    if (!pc_build_tree(ctx, cloud, &frame, share, &thinner)) return false;
    scatter = typical_scatter(ctx, &thinner, MANY_PROBES);
    if (scatter < pc_maxf(to_beat, FLAT)) {
      *tree = thinner;
      to_beat = scatter;
    }
    to_beat *= FURTHER_GAIN;
  }
  return !ctx->failed;
}
