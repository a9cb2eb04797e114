// A cloud as a lattice of sites (see base/moments.h), each linked to its nearest neighbours.
#include "cloud/planes.h"

typedef struct {
  const pc_tree *tree;
  pc_batch *batches;
  int32_t *links;
} link_job;

enum { WORD = 32 }; // bits

// By their place in the tree. The search's own order depends on the vectors' width, and growth follows the
// links'.
static inline void sort_candidates(const pc_batch *b, int *sorted) {
  for (int c = 0; c < b->count; c++) {
    int rank = 0;
    for (int other = 0; other < b->count; other++) rank += b->point[other] < b->point[c];
    sorted[rank] = c;
  }
}

// In each lane, a bit for each of a word's worth of candidates that is its neighbour.
static inline pc_ints neighbours_among(const pc_batch *b, const int *sorted, int first) {
  pc_ints chosen = {0}, own = b->first + pc_lane_numbers();
  for (int c = first; c < pc_mini(first + WORD, b->count); c++)
    chosen |= pc_onlyi(pc_reached(b, sorted[c]) & pc_differ(own, pc_splati(b->point[sorted[c]])),
                       pc_splati((int32_t)(1U << (c - first))));
  return chosen;
}

// Two words mostly hold all candidates, so that the loop over a lane's has a length that is foreseen.
static inline void link_lanes(const link_job *job, const pc_batch *b) {
  const int *order = job->tree->order;
  int32_t *rows[PC_LANES];
  int made[PC_LANES] = {0}, sorted[b->capacity];
  sort_candidates(b, sorted);
  for (int i = 0; i < b->lanes; i++) rows[i] = job->links + (size_t)order[b->first + i] * PC_LINKS;
  for (int first = 0; first < b->count; first += 2 * WORD) {
    pc_ints low = neighbours_among(b, sorted, first), high = neighbours_among(b, sorted, first + WORD);
    for (int i = 0; i < b->lanes; i++) {
      uint64_t chosen = (uint64_t)(uint32_t)high[i] << WORD | (uint32_t)low[i];
      for (; chosen && made[i] < PC_LINKS; chosen &= chosen - 1)
        rows[i][made[i]++] = order[b->point[sorted[first + __builtin_ctzll(chosen)]]];
    }
  }
}

static void link_batches(void *data, pc_span span) {
  const link_job *job = data;
  pc_batch *batch = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(batch, job->tree, index);
    pc_find_nearest(batch, PC_LINKS + 1);
    link_lanes(job, batch);
  }
}

bool pc_link_points(pc_context *ctx, const pc_cloud *cloud, int32_t *links) {
  size_t mark = pc_mark(ctx);
  pc_tree tree;
  if (!pc_principal_tree(ctx, cloud, &tree)) return false;
  for (int i = 0; i < cloud->count; i++)
    for (int k = 0; k < PC_LINKS; k++) links[(size_t)i * PC_LINKS + k] = i;
  link_job job = {&tree, pc_make_batches(ctx, &tree, PC_LINKS + 1), links};
  pc_parallel(ctx, link_batches, &job, pc_batch_count(&tree), PC_BATCH_CHUNK);
  pc_release(ctx, mark);
  return !ctx->failed;
}

// A field of one number a point, as floats. NULL if there is none.
static const float *floats_of(pc_context *ctx, const pc_cloud *cloud, const char *name) {
  const pc_field *field = pc_find_field(cloud, name);
  if (!field || field->width != 1) return NULL;
  if (field->type == PC_F32) return field->data;
  float *values = PC_SCRATCH(ctx, float, cloud->count);
  if (values) pc_convert(pc_dense(values, PC_F32), pc_field_column(field, 0), cloud->count);
  return values;
}

// Each point's standard deviation: the field `sigma`, or else what is measured.
static const float *sigmas_of(pc_context *ctx, const pc_cloud *cloud) {
  const float *given = floats_of(ctx, cloud, "sigma");
  float *sigmas = given ? NULL : PC_ZEROED(ctx, float, cloud->count);
  int32_t *places = given ? NULL : PC_ZEROED(ctx, int32_t, cloud->count);
  pc_tree tree;
  if (!places || !pc_principal_tree(ctx, cloud, &tree)) return given;
  pc_drop_copies(&tree, places);
  const pc_node_shape *shapes = pc_measure_nodes(ctx, &tree);
  for (int n = 0; shapes && n < tree.node_count; n++)
    for (int i = tree.nodes[n].begin; !tree.nodes[n].right && i < tree.nodes[n].end; i++)
      sigmas[tree.order[i]] = (float)(sqrtf(shapes[n].noise) * tree.frame.unit);
  for (int i = 0; i < cloud->count; i++) sigmas[i] = places[i] ? sigmas[tree.order[places[i] - 1]] : 0;
  return sigmas;
}

double pc_typical_noise(pc_context *ctx, const pc_cloud *cloud) {
  const float *sigmas = sigmas_of(ctx, cloud);
  float *known = PC_SCRATCH(ctx, float, cloud->count);
  int count = 0;
  for (int i = 0; !ctx->failed && i < cloud->count; i++)
    if (sigmas[i] > 0) known[count++] = sigmas[i];
  return pc_quantile(known, count, 0.5);
}

bool pc_cloud_lattice(pc_context *ctx, const pc_cloud *cloud, pc_lattice *lattice) {
  const float *sigmas = sigmas_of(ctx, cloud);
  int32_t *links = cloud->links ? NULL : PC_SCRATCH(ctx, int32_t, (size_t)cloud->count * PC_LINKS);
  *lattice =
      (pc_lattice){pc_new_sites(ctx, cloud->count),       pc_facing_frame(cloud),          cloud->count,
                   .links = links ? links : cloud->links, floats_of(ctx, cloud, "weight"), 1};
  if (ctx->failed || (links && !pc_link_points(ctx, cloud, links))) return false;
  for (int i = 0; i < cloud->count; i++) {
    double at[3] = {0};
    float w = (float)(lattice->frame.unit / sigmas[i]);
    bool valid = pc_is_valid(cloud->points[i]) && w > 0 && w < INFINITY;
    if (valid) pc_to_frame(&lattice->frame, cloud->points[i], at);
    lattice->sites.w[i] = w = valid ? w : 0;
    lattice->sites.x[i] = (float)(w * at[0]);
    lattice->sites.y[i] = (float)(w * at[1]);
    lattice->sites.z[i] = (float)(w * at[2]);
  }
  return true;
}
