// Carries labels from cells to points (see regions/carry.h). The cells around a point are its own and that
// one's links.
#include "cloud/planes.h"

#include "base/order.h"
#include "cloud/stages.h"

enum { CHUNK = 1 << 12 };

typedef struct {
  const pc_cloud *cloud;
  const pc_frame *frame;
  pc_lattice cells;
  const int32_t *owners, *labels;
  const pc_target *targets;
  uint16_t *rivals; // by cell: a bit for each link that offers its points a further label
  int32_t *out;
} point_job;

_Static_assert(PC_LINKS <= 16, "a cell's rivals have a bit for each link");

// A cell without a label lies on no plane, so its points join one only if that has most of its links.
static inline unsigned rivals_of(const point_job *job, int cell) {
  int32_t near[PC_LINKS], own = job->labels[cell];
  unsigned untried = 0, rivals = 0;
  for (int k = 0; k < PC_LINKS; k++) {
    near[k] = job->labels[job->cells.links[(size_t)cell * PC_LINKS + k]];
    untried |= (unsigned)((near[k] != own) & (near[k] != 0)) << k;
  }
  while (untried) {
    int first = __builtin_ctz(untried);
    unsigned agreeing = 0;
    for (int k = 0; k < PC_LINKS; k++) agreeing |= (unsigned)(near[k] == near[first]) << k;
    rivals |= (unsigned)(own || 2 * __builtin_popcount(agreeing) >= PC_LINKS) << first;
    untried &= ~agreeing;
  }
  return rivals;
}

static void find_rivals(void *data, pc_span span) {
  const point_job job = *(point_job *)data;
  for (int cell = span.begin; cell < span.end; cell++) job.rivals[cell] = rivals_of(&job, cell);
}

static inline int32_t nearest_plane(const point_job *job, int cell, const double at[3]) {
  const int32_t *links = job->cells.links + (size_t)cell * PC_LINKS;
  double least = INFINITY;
  int32_t best = 0, label = job->labels[cell];
  for (unsigned rivals = job->rivals[cell];; label = job->labels[links[pc_take_bit(&rivals)]]) {
    const pc_target *target = &job->targets[label];
    double error =
        fabs(target->plane.x * at[0] + target->plane.y * at[1] + target->plane.z * at[2] + target->plane.w);
    if (error < least && error * job->cells.sites.w[cell] < PC_MAX_CARRIED * target->spread) {
      least = error;
      best = target->name;
    }
    if (!rivals) return best;
  }
}

static void label_points(void *data, pc_span span) {
  const point_job job = *(point_job *)data;
  for (int i = span.begin; i < span.end; i++) {
    double at[3];
    int cell = job.owners[i] - 1;
    pc_to_frame(job.frame, job.cloud->points[i], at);
    job.out[i] = cell >= 0 && job.cells.sites.w[cell] > 0 ? nearest_plane(&job, cell, at) : 0;
  }
}

static const pc_labels *closest_cells(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *cells) {
  int *numbers = pc_identity(ctx, cells->count + 1);
  if (!numbers) return NULL;
  const pc_labels each = {.count = cells->count, .top = cells->count, .data = numbers + 1};
  return pc_carry(ctx, cloud, cells, &each, INFINITY);
}

pc_labels *pc_carry_to_points(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *cells,
                              const pc_graph *graph, const pc_carry_options *options, pc_labels *became) {
  const pc_labels *owners = options->owners ? options->owners : closest_cells(ctx, cloud, cells);
  point_job job = {cloud, &graph->regions->frame, .labels = graph->regions->labels->data,
                   .targets = pc_targets_of(ctx, graph, options->map),
                   .rivals = PC_SCRATCH(ctx, uint16_t, cells->count)};
  pc_labels *out = pc_labels_of(ctx, cloud);
  if (!owners || !out || !pc_cloud_lattice(ctx, cells, &job.cells)) return NULL;
  job.owners = owners->data;
  job.out = out->data;
  out->top = graph->node_count;
  if (!pc_parallel(ctx, find_rivals, &job, cells->count, CHUNK) ||
      !pc_parallel(ctx, label_points, &job, cloud->count, CHUNK))
    return NULL;
  return pc_rank_carried(ctx, out, pc_label_sizes(ctx, out), options->min_size, job.targets, became) ? out
                                                                                                     : NULL;
}
