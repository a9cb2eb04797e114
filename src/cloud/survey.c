#include "cloud/survey.h"

#include "base/order.h"
#include "cloud/tensor.h"

enum { PROBE_BATCHES = 48, NOISE_PROBES = 4096, MIN_POINTS = 1000, NOISE_CHUNK = 1 << 13, SLOT_BITS = 15 };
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
  float *badness; // when probing
} survey_job;

// Returns the decomposition of each lane's covariance, and the lane's offset from that plane.
static inline void fit_lanes(const pc_batch *b, pc_decomposition *fit, pc_lanes offset) {
  pc_tensors t = {0};
  pc_lanes x = {0}, y = {0}, z = {0}, count = {0};
  for (int c = 0; c < b->count; c++) {
    pc_vec3 point = pc_candidate(b, c);
    PC_EACH_LANE(i) {
      float weight = b->distances[c][i] <= b->reach[i] ? 1 : 0;
      pc_vec3 v = pc_offset_to(b, i, point);
      pc_add_outer(&t, i, v, weight);
      x[i] += weight * v.x, y[i] += weight * v.y, z[i] += weight * v.z, count[i] += weight;
    }
  }
  PC_EACH_LANE(i) pc_add_outer(&t, i, (pc_vec3){x[i], y[i], z[i]}, -1 / count[i]);
  pc_decompose(&t, false, fit);
  PC_EACH_LANE(i) {
    float defined = fit->middle[i] - fit->low[i] > LINE * fit->high[i] ? 1 : 0, freedom = 1 / pc_maxf(count[i] - 3, 1);
    fit->x[i] *= defined, fit->y[i] *= defined, fit->z[i] *= defined;
    fit->low[i] *= freedom, fit->middle[i] *= freedom, fit->high[i] *= freedom;
    offset[i] = -(fit->x[i] * x[i] + fit->y[i] * y[i] + fit->z[i] * z[i]) / count[i];
  }
}

// A key is a distance with the candidate's slot in its low bits, so that a sorting network of
// minima and maxima finds each lane's links. A scanner's nearest points all lie on one line, so
// the distances are scattered at random: near points are still the likeliest.
static inline void link_lanes(const pc_batch *b, int *links) {
  const int32_t slot_mask = (1 << SLOT_BITS) - 1;
  int32_t keys[PC_LINKS][PC_LANES];
  for (int k = 0; k < PC_LINKS; k++) {
    PC_EACH_LANE(i) keys[k][i] = INT32_MAX;
  }
  for (int c = 0; c < b->count; c++) {
    uint32_t seed = (uint32_t)b->point[c] * 0x9E3779B9U;
    PC_EACH_LANE(i) {
      float distance = b->distances[c][i], luck = (float)(int32_t)(((seed ^ (seed >> 15)) * (2U * (b->first + i) + 0x85EBCA6BU)) >> 8);
      int32_t key = (distance > 0) & (distance <= b->reach[i]) ? (pc_float_bits(distance * luck) & ~slot_mask) | c : INT32_MAX;
#pragma GCC unroll 16
      for (int k = 0; k < PC_LINKS; k++) {
        int32_t held = keys[k][i];
        keys[k][i] = pc_mini(held, key), key = pc_maxi(held, key);
      }
    }
  }
  for (int i = 0; i < b->lanes; i++)
    for (int k = 0; k < PC_LINKS; k++)
      links[(size_t)(b->first + i) * PC_LINKS + k] = keys[k][i] == INT32_MAX ? b->first + i : b->point[keys[k][i] & slot_mask];
}

static void fit_batches(survey_job *job, pc_span span) {
  pc_batch *batch = &job->batches[span.worker];
  const pc_local_fits *fits = &job->survey->fits;
  for (int index = span.begin; index < span.end; index++) {
    pc_decomposition fit;
    pc_lanes offset;
    pc_load_batch(batch, batch->tree, job->badness ? (int)((index + 0.5) * pc_batch_count(batch->tree) / PROBE_BATCHES) : index);
    pc_find_nearest(batch, job->neighbours);
    fit_lanes(batch, &fit, offset);
    if (job->badness) {
      PC_EACH_LANE(i) job->badness[index * PC_LANES + i] = (fit.low[i] + NARROWNESS * fit.high[i]) / fit.middle[i];
      continue;
    }
    pc_store_lanes(fits->x, batch, fit.x), pc_store_lanes(fits->y, batch, fit.y), pc_store_lanes(fits->z, batch, fit.z);
    pc_store_lanes(fits->offset, batch, offset);
    pc_store_lanes(fits->roughness, batch, fit.low), pc_store_lanes(fits->breadth, batch, fit.middle);
    if (job->survey->links) link_lanes(batch, job->survey->links);
  }
}
PC_KERNEL(fit_batches);

static float floored_variance(const pc_local_fits *fits, int i) { return fits->roughness[i] + NOISE_FLOOR * NOISE_FLOOR * fits->breadth[i]; }

static float typical_noise(const pc_survey *survey) {
  float variances[NOISE_PROBES];
  int count = 0;
  for (int i = 0; i < survey->tree.count; i += survey->tree.count / NOISE_PROBES + 1)
    if (survey->fits.breadth[i] > 0) variances[count++] = floored_variance(&survey->fits, i);
  return pc_maxf(sqrtf(pc_quantile(variances, count, NOISE_QUANTILE)), 1e-7F);
}

// A harmonic mean over a point's links follows the flattest of them, so creases do not raise it.
static void make_sites(pc_survey *survey, pc_span span) {
  const pc_tree *tree = &survey->tree;
  for (int i = span.begin; i < span.end; i++) {
    float sum = 0;
    for (int k = 0; k < PC_LINKS; k++) sum += 1 / floored_variance(&survey->fits, survey->links[(size_t)i * PC_LINKS + k]);
    float w = 1 / pc_minf(pc_maxf(sqrtf(PC_LINKS / sum), MIN_NOISE * survey->noise), MAX_NOISE * survey->noise);
    survey->sites.x[i] = w * tree->x[i], survey->sites.y[i] = w * tree->y[i], survey->sites.z[i] = w * tree->z[i], survey->sites.w[i] = w;
  }
}
PC_KERNEL(make_sites);

bool pc_survey_tree(pc_context *ctx, pc_survey *survey, int neighbours, bool linked) {
  int count = survey->tree.count;
  pc_local_fits *fits = &survey->fits;
  float **const arrays[] = {&fits->x, &fits->y, &fits->z, &fits->offset, &fits->roughness, &fits->breadth,
                            &survey->sites.x, &survey->sites.y, &survey->sites.z, &survey->sites.w};
  for (int k = 0; k < 10; k++) *arrays[k] = linked || k < 6 ? PC_SCRATCH(ctx, float, count) : NULL;
  survey->links = linked ? PC_SCRATCH(ctx, int, (size_t)count *PC_LINKS) : NULL;
  survey_job job = {survey, pc_make_batches(ctx, &survey->tree, neighbours), neighbours, NULL};
  if (!pc_parallel(ctx, &fit_batches_kernel, &job, pc_batch_count(&survey->tree), PC_BATCH_CHUNK)) return false;
  survey->noise = typical_noise(survey);
  return !linked || pc_parallel(ctx, &make_sites_kernel, survey, count, NOISE_CHUNK);
}

static float median_badness(pc_context *ctx, const pc_tree *tree) {
  float badness[PROBE_BATCHES * PC_LANES];
  survey_job job = {&(pc_survey){.links = NULL}, pc_make_batches(ctx, tree, PC_FIT_NEIGHBOURS), PC_FIT_NEIGHBOURS, badness};
  if (!tree->count || !pc_parallel(ctx, &fit_batches_kernel, &job, PROBE_BATCHES, PROBE_BATCHES)) return 0;
  int count = 0;
  for (int i = 0; i < PROBE_BATCHES * PC_LANES; i++)
    if (!isnan(badness[i])) badness[count++] = badness[i]; // copies of one point say nothing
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
