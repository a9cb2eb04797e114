#include "shape/source.h"

#include "base/runs.h"

// Moves each label's counter on by its items, and lists them there if there is a list.
static void count_runs(const pc_labels *labels, int least, int *counters, int *items) {
  int32_t ends[PC_RUN_BLOCK + PC_LANES];
  for (int at = 0, begin = 0; at < labels->count; at += PC_RUN_BLOCK) {
    int found = pc_find_run_ends(labels->data, at, labels->count, ends);
    for (int k = 0; k < found; begin = ends[k++]) {
      int label = labels->data[begin], length = ends[k] - begin;
      if (label < least) continue;
      for (int i = 0, place = counters[label]; items && i < length; i++) items[place + i] = begin + i;
      counters[label] += length;
    }
  }
}

bool pc_sort_by_label(pc_context *ctx, const pc_labels *labels, int least, pc_members *members) {
  int *first = pc_check_dense(ctx, labels) ? PC_ZEROED(ctx, int, labels->top + 3) : NULL;
  if (!first) return false;
  count_runs(labels, least, first + 2, NULL);
  for (int label = 1; label <= labels->top; label++) first[label + 2] += first[label + 1];
  *members = (pc_members){first, PC_SCRATCH(ctx, int, first[labels->top + 2])};
  if (members->items) count_runs(labels, least, first + 1, members->items);
  return !ctx->failed;
}

bool pc_take_probes(pc_context *ctx, const pc_source *source, int most, pc_probes *probes) {
  int count = source->labels.count;
  *probes = (pc_probes){0, pc_scratch(ctx, most, sizeof *probes->points), PC_SCRATCH(ctx, int, most)};
  if (ctx->failed) return false;
  for (int k = 0; k < pc_mini(most, count); k++) {
    int i = pc_probe(k, most, count);
    probes->labels[probes->count] = source->labels.data[i];
    probes->count += pc_source_point(source, i, probes->points[probes->count]);
  }
  return true;
}
