// Clustering by position and normal (sections IV and V of Liu and Siegwart), and its scores.
#pragma once

#include "cloud/stages.h"

enum { PC_MAX_CLUSTERS = 4096 };

// Eq. 6 to 8: distance + lambda (1 - cosine), and between a point and a cluster also
// offset * the point's distance from the cluster's plane.
typedef struct {
  double lambda; // in the cloud's unit; negative for the default, 4 R
  double offset;
  bool is_signed; // the paper's cosine, in place of its magnitude
} pc_metric;

// Valid points in a tree's order, in units of R, their rms distance from the centroid. Arrays are
// padded to whole vectors.
typedef struct {
  int count;
  float *at[3], *normal[3];
  float *loose; // 1 where there is no normal. Such points agree with each other, and with no others.
  float lambda, offset;
  int32_t sign_mask; // clears a cosine's sign, or keeps it
  double radius;     // R, in the cloud's unit
  pc_tree tree;
} pc_oriented;

static inline pc_floats pc_angle_costs(const pc_oriented *points, pc_floats cosines, pc_floats both_loose) {
  return points->lambda - points->lambda * ((pc_floats)((pc_ints)cosines & points->sign_mask) + both_loose);
}

static inline pc_vec3 pc_entry(float *const arrays[3], int i) {
  return (pc_vec3){arrays[0][i], arrays[1][i], arrays[2][i]};
}

bool pc_orient(pc_context *ctx, const pc_cloud *cloud, const pc_metric *metric, pc_oriented *points);

// One worker's memory for k-means runs.
typedef struct pc_lloyd pc_lloyd;
pc_lloyd *pc_make_lloyd(pc_context *ctx, const pc_oriented *points, int max_k);

// One seeded run. Writes labels from 1, and returns the mean of eq. 12's terms.
double pc_run_kmeans(pc_lloyd *lloyd, int k, uint64_t seed, int iterations, int32_t *labels);

typedef struct {
  double nic, cef;
} pc_scores;

typedef struct {
  double sigma; // CEF's, in units of R
  long pairs;   // drawn at random, or 0 for all
  uint64_t seed;
} pc_score_options;

typedef struct pc_scorer pc_scorer;

// For labels up to `top`, and one for each worker.
pc_scorer *pc_make_scorer(pc_context *ctx, const pc_oriented *points, int top,
                          const pc_score_options *options);

// With a context, on all threads; without one, on the caller's own as `worker`.
pc_scores pc_score(pc_context *ctx, pc_scorer *scorer, int worker, const int32_t *labels);

typedef struct {
  int restarts, iterations, seed;
} pc_kmeans_options;

// The restarts of one K.
typedef struct {
  double *cost, *nic, *cef; // for each; the scores only with a scorer
  int32_t *labels;          // of the one with the lowest cost, in the points' order
} pc_trials;

bool pc_try_k(pc_context *ctx, const pc_oriented *points, int k, const pc_kmeans_options *options,
              pc_scorer *scorer, pc_trials *trials);

// Joins each point to its nearest, with weight exp(-(distance / sigma)^2) under the metric.
pc_graph *pc_affinity(pc_context *ctx, const pc_cloud *cloud, const pc_metric *metric, int neighbours,
                      double sigma);
