// Finds which labelled regions of a grid touch, also across a narrow unlabelled gap.
#include "range/range.h"

enum { MAX_GAP = 2 }; // pixels; edges and strays leave such gaps between superpixels

typedef struct {
  pc_context *ctx;
  const pc_labels *labels;
  pc_sites sites;
  pc_borders *borders;
  pc_border *last; // most pairs repeat the one before
  int32_t *above;  // for each column, the nearest label above and its row
  int *above_row;
  int32_t *meets;  // whether the pixel in this row has another label than that
} border_job;

// Noise decides where exactly a border runs, so the sites right on it are no fair sample.
static inline int step_inside(const pc_labels *labels, int i, int stride) {
  int inner = i + stride;
  return inner >= 0 && inner < labels->count && labels->data[inner] == labels->data[i] ? inner : i;
}

static inline void add_pair(border_job *job, int i, int j, int stride) {
  int first = job->labels->data[i], second = job->labels->data[j], a = pc_mini(first, second), b = pc_maxi(first, second);
  if (!job->last || job->last->a != a || job->last->b != b) job->last = pc_border_of(job->ctx, job->borders, a, b);
  i = step_inside(job->labels, i, -stride), j = step_inside(job->labels, j, stride);
  if (job->last) pc_extend_border(job->last, job->sites, first == a ? i : j, first == a ? j : i);
}

static inline void scan_across(border_job *job, int begin, int end) {
  const int32_t *labels = job->labels->data;
  for (int at = begin, previous = -1, next; at < end; at = next) {
    next = pc_run_end(labels, at, end);
    if (!labels[at]) continue;
    if (previous >= 0 && at - previous <= MAX_GAP + 1 && labels[previous] != labels[at]) add_pair(job, previous, at, 1);
    previous = next - 1;
  }
}

static inline void scan_down(border_job *job, int row) {
  int width = job->labels->width, *above_row = job->above_row;
  const int32_t *labels = job->labels->data + (size_t)row * width;
  int32_t *above = job->above, *meets = job->meets;
  PC_SIMD for (int i = 0; i < width; i++)
    meets[i] = (labels[i] != 0) & (above[i] != 0) & (labels[i] != above[i]) & (row - above_row[i] <= MAX_GAP + 1);
  for (int i = 0; i < width;) {
    if (meets[i])
      add_pair(job, above_row[i] * width + i, row * width + i, width), i++;
    else
      i = pc_run_end(meets, i, width);
  }
  PC_SIMD for (int i = 0; i < width; i++) {
    int32_t label = labels[i], old_label = above[i], old_row = above_row[i];
    above[i] = label ? label : old_label, above_row[i] = label ? row : old_row;
  }
}

static void find_borders(border_job *job, pc_span rows) {
  for (int row = rows.begin; row < rows.end; row++) {
    scan_across(job, row * job->labels->width, (row + 1) * job->labels->width);
    scan_down(job, row);
  }
}
PC_KERNEL(find_borders);

bool pc_grid_borders(pc_context *ctx, const pc_labels *labels, pc_sites sites, pc_borders *borders) {
  int width = labels->width;
  *borders = (pc_borders){0};
  border_job job = {ctx, labels, sites, borders, NULL, PC_ZEROED(ctx, int32_t, width), PC_ZEROED(ctx, int, width),
                    PC_SCRATCH(ctx, int32_t, width)};
  if (!ctx->failed) pc_serial(&find_borders_kernel, &job, labels->height);
  return !ctx->failed;
}
