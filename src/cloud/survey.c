#include "cloud/survey.h"

#include "base/order.h"
#include "cluster/tensor.h"

enum {
  FEW_PROBES = 64,
  MANY_PROBES = 256,
  PROBE_SIZE = 16,
  NOISE_PROBES = MANY_PROBES * PROBE_SIZE,
  MIN_POINTS = 1000,   // that thinning leaves
  FEWEST_POINTS = 400, // that it leaves of a small cloud
};
static const float LINE = 1e-4F;       // the middle variance over the highest below which points are a line
static const float FLAT = 0.12F;       // roughness over breadth that counts as flat
static const float NARROWNESS = 0.02F; // what a neighbourhood's length over its breadth adds to that
// What the first thinning, and each further one, must multiply that by to be worth the detail lost.
// Noise falls this fast; terrain too looks flatter from afar, but slowly.
static const float FIRST_GAIN = 0.9F, FURTHER_GAIN = 0.78F;
static const double THINNING = 0.4;     // the share of points that each attempt keeps
static const float NOISE_FLOOR = 0.02F; // of a neighbourhood's spread, for data with no noise
static const float SMOOTH = 0.25F;      // roughness over breadth below which a neighbourhood shows noise
static const double MIN_SMOOTH = 0.1;   // the share of such neighbourhoods that is enough
static const double NOISE_QUANTILE = 0.3;
static const float CHI2_AT_QUANTILE = 0.84F; // over its mean, for a fit of 32 points

typedef struct {
  pc_survey *survey;
  pc_batch *batches;
  int neighbours;
} survey_job;

// The decomposition of each lane's covariance, and the lane's offset from that plane. In a narrow
// fit the weights fall with distance.
static inline pc_decomposition fit_lanes(const pc_batch *b, bool narrow, pc_floats *offset) {
  pc_tensors t = {.xx = {0}};
  pc_vectors sum = pc_splat3((pc_vec3){0});
  pc_floats count = {0}, over_reach = 1 / pc_higher(b->reach, pc_splat(1e-30F));
  for (int c = 0; c < b->count; c++) {
    pc_vectors v = pc_offsets_to(b, b->point[c]);
    pc_floats fall = 1 - b->distances[c] * over_reach;
    pc_floats weight = pc_only(pc_reached(b, c), narrow ? fall * fall : pc_splat(1));
    pc_add_outer(&t, v, weight);
    sum = pc_minus(sum, pc_times(v, -weight)), count += weight;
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
  const survey_job *job = data;
  pc_batch *batch = &job->batches[span.worker];
  const pc_local_fits *fits = &job->survey->fits;
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, batch->tree, index);
    pc_find_nearest(batch, job->neighbours);
    pc_floats offset;
    pc_decomposition fit = fit_lanes(batch, false, &offset);
    pc_store_lanes(fits->x, batch, fit.vector.x), pc_store_lanes(fits->y, batch, fit.vector.y),
        pc_store_lanes(fits->z, batch, fit.vector.z);
    pc_store_lanes(fits->offset, batch, offset);
    pc_store_lanes(fits->roughness, batch, fit.low), pc_store_lanes(fits->breadth, batch, fit.middle);
    pc_store_lanes(fits->reach, batch, batch->reach);
    pc_vectors narrow = pc_narrow_normals(batch);
    pc_store_lanes(fits->narrow[0], batch, narrow.x), pc_store_lanes(fits->narrow[1], batch, narrow.y),
        pc_store_lanes(fits->narrow[2], batch, narrow.z);
  }
}

static float floored_variance(const pc_local_fits *fits, int i) {
  return fits->roughness[i] + NOISE_FLOOR * NOISE_FLOOR * fits->breadth[i];
}

// Variances across local planes. Those of flat neighbourhoods fill the front, and the others the back.
typedef struct {
  float variances[NOISE_PROBES];
  int flat, other;
} noise_sample;

static void note_variance(noise_sample *s, float variance, float breadth) {
  if (breadth > 0)
    s->variances[variance < SMOOTH * breadth ? s->flat++ : NOISE_PROBES - ++s->other] = variance;
}

// Smooth surfaces set the noise, not foliage or creases, unless there are hardly any.
static float noise_from(noise_sample *s) {
  bool smooth = s->flat > MIN_SMOOTH * (s->flat + s->other);
  return sqrtf(pc_quantile(smooth ? s->variances : s->variances + NOISE_PROBES - s->other,
                           smooth ? s->flat : s->other, NOISE_QUANTILE) /
               CHI2_AT_QUANTILE);
}

static float typical_noise(const pc_survey *survey) {
  noise_sample sample = {.flat = 0};
  for (int i = 0; i < survey->tree.count; i += survey->tree.count / NOISE_PROBES + 1)
    note_variance(&sample, floored_variance(&survey->fits, i), survey->fits.breadth[i]);
  return pc_maxf(noise_from(&sample), 1e-7F);
}

// What a few evenly spread neighbourhoods say of a tree.
typedef struct {
  float badness; // the median of how far they are from a flat disc
  float noise;
} impression;

static impression probe(pc_context *ctx, const pc_tree *tree, int probes) {
  float badness[NOISE_PROBES];
  noise_sample sample = {.flat = 0};
  pc_batch *batch = pc_make_batches(ctx, tree, PC_FIT_NEIGHBOURS);
  int count = 0;
  for (int index = 0; batch && index < probes; index++) {
    int first = (int)((index + 0.5) * tree->count / probes) / PROBE_SIZE * PROBE_SIZE;
    for (int at = first; at < pc_mini(first + PROBE_SIZE, tree->count); at += PC_LANES) {
      pc_load_batch(batch, tree, at / PC_LANES);
      pc_find_nearest(batch, PC_FIT_NEIGHBOURS);
      pc_decomposition fit = fit_lanes(batch, false, &(pc_floats){0});
      pc_floats ratio = (fit.low + NARROWNESS * fit.high) / fit.middle;
      for (int i = 0; i < batch->lanes; i++)
        if (!isnan(ratio[i]))
          badness[count++] = ratio[i],
          note_variance(&sample, fit.low[i], fit.middle[i]); // copies of one point say nothing
    }
  }
  return (impression){pc_quantile(badness, count, 0.5), noise_from(&sample)};
}

bool pc_fit_locally(pc_context *ctx, pc_survey *survey, int neighbours) {
  pc_local_fits *fits = &survey->fits;
  float **const arrays[] = {&fits->x,         &fits->y,        &fits->z,     &fits->offset,
                            &fits->roughness, &fits->breadth,  &fits->reach, &fits->narrow[0],
                            &fits->narrow[1], &fits->narrow[2]};
  for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
    *arrays[k] = PC_SCRATCH(ctx, float, survey->tree.count);
  survey_job job = {survey, pc_make_batches(ctx, &survey->tree, neighbours), neighbours};
  if (!pc_parallel(ctx, fit_batches, &job, pc_batch_count(&survey->tree), PC_BATCH_CHUNK)) return false;
  survey->noise = typical_noise(survey);
  return true;
}

bool pc_flat_tree(pc_context *ctx, const pc_cloud *cloud, double share, pc_tree *tree) {
  pc_frame frame = pc_cloud_frame(cloud);
  if (!pc_build_tree(ctx, cloud, &frame, share, tree)) return false;
  if (probe(ctx, tree, FEW_PROBES).badness < FLAT / 2) return !ctx->failed; // a closer call takes more
  float badness = probe(ctx, tree, MANY_PROBES).badness, to_beat = FIRST_GAIN * badness;
  int least = pc_clampi(tree->count / 3, FEWEST_POINTS, MIN_POINTS);
  for (pc_tree thinner = *tree; badness > FLAT && thinner.count * THINNING >= least;) {
    if (!pc_build_tree(ctx, cloud, &frame, share *= THINNING, &thinner)) return false;
    badness = probe(ctx, &thinner, MANY_PROBES).badness;
    if (badness < pc_maxf(to_beat, FLAT)) *tree = thinner, to_beat = badness;
    to_beat *= FURTHER_GAIN;
  }
  return !ctx->failed;
}
