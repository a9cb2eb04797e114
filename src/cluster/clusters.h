// Clustering by features and normals (sections IV and V of Liu and Siegwart), and its scores.
#pragma once

#include "cluster/features.h"

enum { PC_MAX_CLUSTERS = 4096, PC_MAX_FEATURES = PC_MAX_CHANNELS + 2 }; // channels, and a place on the grid

// Eq. 6 to 8: distance + lambda (1 - cosine), and between an item and a cluster also
// offset * the item's distance from the cluster's plane.
typedef struct {
  double lambda; // in the features' unit; negative for the default, 4 R
  double offset;
  bool is_signed; // the paper's cosine, in place of its magnitude
} pc_metric;

// What a kernel is to compute. Points with normals are passed as a constant, so that their loops
// unroll and their vectors stay in registers.
typedef struct {
  int channels;
  bool oriented; // the items have normals
} pc_makeup;

static const pc_makeup PC_ORIENTED_POINTS = {3, true};

static inline bool pc_is_oriented_points(pc_makeup makeup) { return makeup.channels == 3 && makeup.oriented; }

// The pixels or points that have data, in units of R, their features' rms distance from the mean.
// Arrays are padded to whole vectors. Where `offset` is not 0, the first three channels are x, y and z.
typedef struct {
  int count;
  pc_makeup makeup;
  float *at[PC_MAX_FEATURES], *normal[3];
  float *loose; // 1 where there is no normal. Such items agree with each other, and with no others.
  float lambda, offset;
  int32_t sign_mask; // clears a cosine's sign, or keeps it
  double radius;     // R, in the features' unit
  int *order;        // each item's pixel or point
} pc_items;

// An item, or the centre of a cluster.
typedef struct {
  float at[PC_MAX_FEATURES];
  pc_vec3 normal;
  float loose;
} pc_item;

// An item in each lane.
typedef struct {
  pc_floats at[PC_MAX_FEATURES];
  pc_vectors normal;
  pc_floats loose;
} pc_item_lanes;

PC_INLINE void pc_get_item(const pc_items *items, pc_makeup makeup, int i, pc_item *item) {
  for (int k = 0; k < makeup.channels; k++) item->at[k] = items->at[k][i];
  item->normal = makeup.oriented ? (pc_vec3){items->normal[0][i], items->normal[1][i], items->normal[2][i]}
                                 : (pc_vec3){0};
  item->loose = makeup.oriented ? items->loose[i] : 0;
}

PC_INLINE void pc_load_items(const pc_items *items, pc_makeup makeup, int first, pc_item_lanes *lanes) {
  for (int k = 0; k < makeup.channels; k++) lanes->at[k] = pc_loadf(items->at[k] + first);
  lanes->normal = makeup.oriented ? pc_load3(items->normal, first) : pc_splat3((pc_vec3){0});
  lanes->loose = makeup.oriented ? pc_loadf(items->loose + first) : pc_splat(0);
}

PC_INLINE pc_floats pc_squared_gaps(pc_makeup makeup, const pc_item_lanes *lanes, const pc_item *item) {
  pc_floats sum = {0};
  for (int k = 0; k < makeup.channels; k++) {
    pc_floats gap = lanes->at[k] - item->at[k];
    sum = k ? sum + gap * gap : gap * gap;
  }
  return sum;
}

PC_INLINE pc_floats pc_cosines(const pc_items *items, const pc_item_lanes *lanes, const pc_item *item) {
  pc_floats cosines = pc_dots(lanes->normal, pc_splat3(item->normal));
  return (pc_floats)((pc_ints)cosines & items->sign_mask) + lanes->loose * item->loose;
}

// Eq. 6.
PC_INLINE pc_floats pc_distances(const pc_items *items, pc_makeup makeup, const pc_item_lanes *lanes,
                                 const pc_item *item) {
  pc_floats gaps = makeup.channels ? pc_root(pc_squared_gaps(makeup, lanes, item)) : pc_splat(0);
  return makeup.oriented ? gaps + (items->lambda - items->lambda * pc_cosines(items, lanes, item)) : gaps;
}

// items.c
bool pc_make_room_for_items(pc_context *ctx, pc_items *items, int count); // the arrays of their makeup

typedef struct {
  bool drop_edges;    // leaves out the pixels at which the features jump
  double compactness; // what the distance between the centres of `k` even superpixels counts as
  int k;
} pc_pixel_options;

bool pc_pixel_items(pc_context *ctx, const pc_image *image, const pc_pixel_options *options, pc_items *items);

// Of the points in `order`. The field "normal" gives the normals; each other field is scaled to the
// spread of the first, with x, y and z as one.
bool pc_point_items(pc_context *ctx, const pc_fields *fields, const int *order, int count,
                    const pc_metric *metric, pc_items *items);

// kmeans.c
enum { PC_SPREAD_START, PC_RANDOM_START }; // by k-means++; k items drawn evenly, as in the paper

typedef struct {
  int restarts, iterations, seed;
  int start;
} pc_kmeans_options;

// One worker's memory for k-means runs.
typedef struct pc_lloyd pc_lloyd;
pc_lloyd *pc_make_lloyd(pc_context *ctx, const pc_items *items, int k, const pc_kmeans_options *options);

// One seeded run. Writes labels from 1, and returns the mean of eq. 12's terms.
double pc_run_kmeans(pc_lloyd *lloyd, uint64_t seed, int32_t *labels);

// scores.c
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
pc_scorer *pc_make_scorer(pc_context *ctx, const pc_items *items, int top, const pc_score_options *options);

// With a context, on all threads; without one, on the caller's own as `worker`.
pc_scores pc_score(pc_context *ctx, pc_scorer *scorer, int worker, const int32_t *labels);

// trials.c: the restarts of one K.
typedef struct {
  double *cost, *nic, *cef; // for each; the scores only with a scorer
  int32_t *labels;          // of the one with the lowest cost, in the items' order
} pc_trials;

bool pc_try_k(pc_context *ctx, const pc_items *items, int k, const pc_kmeans_options *options,
              pc_scorer *scorer, pc_trials *trials);
