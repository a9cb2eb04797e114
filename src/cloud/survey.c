#include "cloud/survey.h"

#include "base/order.h"
#include "cloud/tensor.h"

enum { PROBES = 64, PROBE_SIZE = 16, NOISE_PROBES = 4096, MIN_POINTS = 1000, NOISE_CHUNK = 1 << 13, SLOT_BITS = 15 };
static const float LINE = 1e-4F;       // the middle variance over the highest below which points are a line
static const float FLAT = 0.12F;       // roughness over breadth that counts as flat
static const float NARROWNESS = 0.02F; // what a neighbourhood's length over its breadth adds to that
static const float WORTH_THINNING = 0.6F; // the drop in it that justifies a tree that is still not flat
static const double THINNING = 0.4;    // the share of points that each attempt keeps
static const float NOISE_FLOOR = 0.02F; // of a neighbourhood's spread, for data with no noise
static const double NOISE_QUANTILE = 0.4;
static const float MIN_NOISE = 0.7F, MAX_NOISE = 2.5F; // local noise over the typical one

typedef struct {
  pc_survey *survey;
  pc_batch *batches;
  int neighbours;
} survey_job;

// The decomposition of each lane's covariance, and the lane's offset from that plane.
static inline pc_decomposition fit_lanes(const pc_batch *b, pc_floats *offset) {
  pc_tensors t = {.xx = {0}};
  pc_vectors sum = pc_splat3((pc_vec3){0});
  pc_floats count = {0};
  for (int c = 0; c < b->count; c++) {
    pc_vectors v = pc_offsets_to(b, b->point[c]);
    pc_floats weight = pc_only(pc_reached(b, c), pc_splat(1));
    pc_add_outer(&t, v, weight);
    sum = pc_add_where3(pc_reached(b, c), sum, v), count += weight;
  }
  pc_add_outer(&t, sum, -1 / count);
  pc_decomposition fit = pc_decompose(&t, false);
  pc_floats freedom = 1 / pc_higher(count - 3, pc_splat(1));
  fit.vector = pc_times(fit.vector, pc_only(pc_less(LINE * fit.high, fit.middle - fit.low), pc_splat(1)));
  *offset = -pc_dots(fit.vector, sum) / count;
  return (pc_decomposition){fit.low * freedom, fit.middle * freedom, fit.high * freedom, fit.vector};
}

// A key is a distance with the candidate's slot in its low bits, so that a sorting network of
// minima and maxima finds each lane's links. A scanner's nearest points all lie on one line, so
// the distances are scattered at random: near points are still the likeliest.
static inline void link_lanes(const pc_batch *b, int *links) {
  const int32_t slot_mask = (1 << SLOT_BITS) - 1;
  const pc_floats none = pc_splat(INFINITY);
  pc_floats keys[PC_LINKS];
  for (int k = 0; k < PC_LINKS; k++) keys[k] = none;
  for (int c = 0; c < b->count; c++) {
    uint32_t seed = (uint32_t)b->point[c] * 0x9E3779B9U;
    pc_floats luck = pc_to_floats((pc_ints)(((seed ^ (seed >> 15)) * (2 * (pc_unsigned)(b->first + pc_lane_numbers()) + 0x85EBCA6BU)) >> 8) + 1);
    pc_floats key = (pc_floats)(((pc_ints)(b->distances[c] * luck) & ~slot_mask) | c);
    key = pc_select(pc_positive(b->distances[c]) & pc_reached(b, c), key, none);
    for (int k = 0; k < PC_LINKS; k++) {
      pc_floats held = keys[k];
      keys[k] = pc_lower(held, key), key = pc_higher(held, key);
    }
  }
  for (int i = 0; i < b->lanes; i++)
    for (int k = 0; k < PC_LINKS; k++)
      links[(size_t)(b->first + i) * PC_LINKS + k] = isinf(keys[k][i]) ? b->first + i : b->point[pc_float_bits(keys[k][i]) & slot_mask];
}

static void fit_batches(void *data, pc_span span) {
  const survey_job *job = data;
  pc_batch *batch = &job->batches[span.worker];
  const pc_local_fits *fits = &job->survey->fits;
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, batch->tree, index);
    pc_find_nearest(batch, job->neighbours);
    pc_floats offset;
    pc_decomposition fit = fit_lanes(batch, &offset);
    pc_store_lanes(fits->x, batch, fit.vector.x), pc_store_lanes(fits->y, batch, fit.vector.y), pc_store_lanes(fits->z, batch, fit.vector.z);
    pc_store_lanes(fits->offset, batch, offset);
    pc_store_lanes(fits->roughness, batch, fit.low), pc_store_lanes(fits->breadth, batch, fit.middle);
    if (job->survey->links) link_lanes(batch, job->survey->links);
  }
}

static float floored_variance(const pc_local_fits *fits, int i) { return fits->roughness[i] + NOISE_FLOOR * NOISE_FLOOR * fits->breadth[i]; }

static float typical_noise(const pc_survey *survey) {
  float variances[NOISE_PROBES];
  int count = 0;
  for (int i = 0; i < survey->tree.count; i += survey->tree.count / NOISE_PROBES + 1)
    if (survey->fits.breadth[i] > 0) variances[count++] = floored_variance(&survey->fits, i);
  return pc_maxf(sqrtf(pc_quantile(variances, count, NOISE_QUANTILE)), 1e-7F);
}

// A harmonic mean over a point's links follows the flattest of them, so creases do not raise it.
static void make_sites(void *data, pc_span span) {
  const pc_survey *survey = data;
  const pc_tree *tree = &survey->tree;
  for (int i = span.begin; i < span.end; i++) {
    float sum = 0;
    for (int k = 0; k < PC_LINKS; k++) sum += 1 / floored_variance(&survey->fits, survey->links[(size_t)i * PC_LINKS + k]);
    float w = 1 / pc_minf(pc_maxf(sqrtf(PC_LINKS / sum), MIN_NOISE * survey->noise), MAX_NOISE * survey->noise);
    survey->sites.x[i] = w * tree->x[i], survey->sites.y[i] = w * tree->y[i], survey->sites.z[i] = w * tree->z[i], survey->sites.w[i] = w;
  }
}

bool pc_survey_tree(pc_context *ctx, pc_survey *survey, int neighbours, bool linked) {
  int count = survey->tree.count;
  pc_local_fits *fits = &survey->fits;
  float **const arrays[] = {&fits->x, &fits->y, &fits->z, &fits->offset, &fits->roughness, &fits->breadth,
                            &survey->sites.x, &survey->sites.y, &survey->sites.z, &survey->sites.w};
  for (int k = 0; k < 10; k++) *arrays[k] = linked || k < 6 ? PC_SCRATCH(ctx, float, count) : NULL;
  survey->links = linked ? PC_SCRATCH(ctx, int, (size_t)count *PC_LINKS) : NULL;
  survey_job job = {survey, pc_make_batches(ctx, &survey->tree, neighbours), neighbours};
  if (!pc_parallel(ctx, fit_batches, &job, pc_batch_count(&survey->tree), PC_BATCH_CHUNK)) return false;
  survey->noise = typical_noise(survey);
  return !linked || pc_parallel(ctx, make_sites, survey, count, NOISE_CHUNK);
}

static float median_badness(pc_context *ctx, const pc_tree *tree) {
  float badness[PROBES * PROBE_SIZE];
  pc_batch *batch = pc_make_batches(ctx, tree, PC_FIT_NEIGHBOURS);
  int count = 0;
  for (int probe = 0; batch && probe < PROBES; probe++) {
    int first = (int)((probe + 0.5) * tree->count / PROBES) / PROBE_SIZE * PROBE_SIZE;
    for (int at = first; at < pc_mini(first + PROBE_SIZE, tree->count); at += PC_LANES) {
      pc_load_batch(batch, tree, at / PC_LANES);
      pc_find_nearest(batch, PC_FIT_NEIGHBOURS);
      pc_decomposition fit = fit_lanes(batch, &(pc_floats){0});
      pc_floats ratio = (fit.low + NARROWNESS * fit.high) / fit.middle;
      for (int i = 0; i < batch->lanes; i++)
        if (!isnan(ratio[i])) badness[count++] = ratio[i]; // copies of one point say nothing
    }
  }
  return pc_quantile(badness, count, 0.5);
}

bool pc_flat_tree(pc_context *ctx, const pc_cloud *cloud, double share, pc_tree *tree) {
  pc_frame frame = pc_cloud_frame(cloud);
  if (!pc_build_tree(ctx, cloud, &frame, share, tree)) return false;
  float badness = median_badness(ctx, tree), to_beat = WORTH_THINNING * badness;
  for (pc_tree thinner = *tree; badness > FLAT && thinner.count * THINNING >= MIN_POINTS;) {
    if (!pc_build_tree(ctx, cloud, &frame, share *= THINNING, &thinner)) return false;
    badness = median_badness(ctx, &thinner);
    if (badness < pc_maxf(to_beat, FLAT)) *tree = thinner, to_beat = badness;
  }
  return !ctx->failed;
}

const pc_survey *pc_survey_of(pc_context *ctx, const pc_cloud *cloud) {
  if (cloud->reduced) return cloud->reduced->survey;
  pc_survey *survey = PC_SCRATCH(ctx, pc_survey, 1);
  return survey && pc_tree_of(ctx, cloud, &survey->tree) && pc_survey_tree(ctx, survey, PC_FIT_NEIGHBOURS, true) ? survey : NULL;
}
