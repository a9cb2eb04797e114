// Carries labels from cells to points (see regions/carry.h). The cells around a point are the closest one and
// its links.
#include "cloud/planes.h"

typedef struct {
  pc_lattice cells;
  pc_tree tree, points;
  const int32_t *labels;
  const pc_target *targets;
  pc_batch *batches;
  int32_t *out;
} point_job;

// A cell without a label lies on no plane, so its points join one only if that has most of its links.
static inline int32_t nearest_plane(const point_job *job, int cell, pc_vec3 at) {
  int32_t near[PC_LINKS], own = job->labels[cell], label = own, best = 0;
  for (int k = 0; k < PC_LINKS; k++) near[k] = job->labels[job->cells.links[(size_t)cell * PC_LINKS + k]];
  float least = INFINITY;
  for (unsigned untried = (1U << PC_LINKS) - 1;; label = near[__builtin_ctz(untried)]) {
    unsigned agreeing = 0;
    for (int k = 0; k < PC_LINKS; k++) agreeing |= (unsigned)(near[k] == label) << k;
    const pc_target *target = &job->targets[label];
    float error =
        fabsf(target->plane.x * at.x + target->plane.y * at.y + target->plane.z * at.z + target->plane.w);
    bool offered = own || 2 * __builtin_popcount(agreeing) >= PC_LINKS;
    if (offered && error < least && error * job->cells.sites.w[cell] < PC_MAX_CARRIED * target->spread) {
      least = error;
      best = target->name;
    }
    untried &= ~agreeing;
    if (!untried) return best;
  }
}

static void label_points(void *data, pc_span span) {
  const point_job *job = data;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, &job->points, index);
    pc_ints closest = pc_find_closest(b, INFINITY);
    for (int i = 0; i < b->lanes; i++) {
      pc_vec3 at = {b->at.x[i], b->at.y[i], b->at.z[i]};
      if (closest[i] >= 0)
        job->out[job->points.order[b->first + i]] = nearest_plane(job, job->tree.order[closest[i]], at);
    }
  }
}

pc_labels *pc_carry_to_points(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *cells,
                              const pc_graph *graph, const pc_carry_options *options, pc_labels *became) {
  point_job job = {.labels = graph->regions->labels->data,
                   .targets = pc_targets_of(ctx, graph, options->map)};
  pc_labels *out = pc_labels_of(ctx, cloud);
  if (!out || !pc_cloud_lattice(ctx, cells, &job.cells) ||
      !pc_build_tree(ctx, cells, &graph->regions->frame, 1, &job.tree) ||
      !pc_build_tree(ctx, cloud, &graph->regions->frame, 1, &job.points))
    return NULL;
  job.batches = pc_make_batches(ctx, &job.tree, 1);
  job.out = memset(out->data, 0, out->count * sizeof *out->data);
  out->top = graph->node_count;
  if (!pc_parallel(ctx, label_points, &job, pc_batch_count(&job.points), PC_BATCH_CHUNK)) return NULL;
  return pc_rank_carried(ctx, out, pc_label_sizes(ctx, out), options->min_size, job.targets, became) ? out
                                                                                                     : NULL;
}
