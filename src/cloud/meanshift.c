// Mean shift of a cloud's fields, with each point's nearest neighbours as its window.
#include "cloud/clusters.h"

typedef struct {
  pc_batch *batches;
  const pc_windows *windows;
} list_job;

// The farthest neighbour comes last, where the scale is measured.
static void list_neighbours(void *data, pc_span span) {
  const list_job *job = data;
  const pc_windows *w = job->windows;
  pc_batch *b = &job->batches[span.worker];
  for (int index = span.begin; index < span.end; index++) {
    pc_load_batch(b, b->tree, index);
    pc_find_nearest(b, w->size);
    for (int lane = 0; lane < PC_LANES; lane++) {
      int32_t *list = w->lists + b->first + lane;
      int near = 0, far = w->size;
      for (int c = 0; c < b->count; c++) {
        list[near * w->pitch] = b->point[c];
        near += b->distances[c][lane] < b->reach[lane] && near + 1 < w->size;
      }
      for (int c = 0; c < b->count && far > near; c++)
        if (b->distances[c][lane] == b->reach[lane]) list[--far * w->pitch] = b->point[c];
      while (far > near) list[--far * w->pitch] = b->tree->count;
    }
  }
}

// In the tree's order. Values are taken from the first one, so that floats keep their detail.
static void read_column(const pc_tree *tree, pc_column column, bool shifted, float *out) {
  double origin = shifted ? NAN : 0;
  for (int i = 0; i < tree->count; i++) {
    double value = pc_load(column, tree->order[i]);
    if (!isfinite(origin)) origin = value;
    out[i] = (float)(value - origin);
  }
}

static void measure_fields(pc_image *features, const pc_fields *fields, const pc_windows *windows) {
  for (int first = 0, end = 0; first < fields->count; first = end) {
    while (end < fields->count && fields->field[end] == fields->field[first]) end++;
    float scale = pc_measure_scale(features, first, end - first, windows);
    for (int k = first; k < end; k++)
      for (int i = 0; i < features->width; i++) pc_scale_of(features, k)[i] = scale;
  }
}

pc_labels *pc_cloud_meanshift(pc_context *ctx, const pc_cloud *cloud, const pc_fields *fields,
                              const pc_window_options *window, const pc_meanshift_options *options) {
  pc_tree tree;
  if (!pc_tree_of(ctx, cloud, &tree)) return NULL;
  size_t count = tree.count;
  pc_windows windows = {.size = pc_mini(window->neighbours, tree.count),
                        .pitch = (size_t)pc_batch_count(&tree) * PC_LANES,
                        .axis = window->is_signed ? -1 : fields->normal};
  windows.lists = PC_SCRATCH(ctx, int32_t, windows.pitch * windows.size);
  pc_image features = {.width = tree.count, .height = 1, .channels = fields->count};
  features.data = PC_SCRATCH(ctx, float, count * fields->count);
  for (int k = 0; k < fields->count; k++) features.scale_for_each |= window->measured && fields->field[k] > 0;
  if (window->measured) features.scale = PC_SCRATCH(ctx, float, count * fields->count);
  pc_labels ordered = {.count = tree.count, .data = PC_SCRATCH(ctx, int32_t, count)};
  list_job job = {pc_make_batches(ctx, &tree, windows.size), &windows};
  if (!pc_parallel(ctx, list_neighbours, &job, pc_batch_count(&tree), PC_BATCH_CHUNK)) return NULL;
  for (int k = 0; k < fields->count; k++)
    read_column(&tree, fields->columns[k], fields->field[k] != fields->normal, pc_channel(&features, k));
  if (count && window->measured) measure_fields(&features, fields, &windows);
  if (count && !pc_meanshift(ctx, &features, &windows, options, &ordered)) return NULL;
  return pc_scatter_labels(pc_labels_of(ctx, cloud), &ordered, tree.order);
}
