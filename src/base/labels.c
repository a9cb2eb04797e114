#include "base/labels.h"

#include "base/order.h"
#include "base/runs.h"

enum { ALWAYS_DENSE = 65535, CHUNK = 1 << 13 };

pc_labels *pc_labels_new(pc_context *ctx, int count) {
  pc_labels *labels = PC_KEEP(ctx, pc_labels, 1);
  int32_t *data = PC_KEEP(ctx, int32_t, count);
  if (ctx->failed) return NULL;
  *labels = (pc_labels){.count = count, .data = data};
  return labels;
}

pc_labels *pc_labels_like(pc_context *ctx, const pc_labels *model) {
  pc_labels *labels = pc_labels_new(ctx, model->count);
  if (!labels) return NULL;
  int32_t *data = labels->data;
  *labels = *model;
  labels->data = data;
  return labels;
}

pc_labels *pc_labels_on(pc_context *ctx, const pc_image *image) {
  pc_labels grid = {.count = pc_pixel_count(image), image->width, image->height};
  return pc_labels_like(ctx, &grid);
}

pc_labels *pc_labels_copy(pc_context *ctx, const pc_labels *labels) {
  pc_labels *copy = pc_labels_like(ctx, labels);
  if (copy) memcpy(copy->data, labels->data, labels->count * sizeof *labels->data);
  return copy;
}

bool pc_fill_labels(pc_labels *labels, pc_column values) {
  bool whole = pc_convert(pc_dense(labels->data, PC_I32), values, labels->count);
  int top = 0, bottom = 0;
  for (int i = 0; i < labels->count; i++) {
    top = pc_maxi(top, labels->data[i]);
    bottom = pc_mini(bottom, labels->data[i]);
  }
  labels->top = top;
  return whole && bottom == 0;
}

bool pc_check_dense(pc_context *ctx, const pc_labels *labels) {
  int limit = pc_maxi(labels->count, ALWAYS_DENSE);
  return labels->top <= limit ||
         pc_fail(ctx, "label %d is too high for %d items (at most %d)", labels->top, labels->count, limit);
}

int *pc_label_sizes(pc_context *ctx, const pc_labels *labels) {
  int *sizes = pc_check_dense(ctx, labels) ? PC_ZEROED(ctx, int, labels->top + PC_SHORT_TABLE) : NULL;
  int32_t ends[PC_RUN_BLOCK + PC_LANES];
  for (int at = 0, begin = 0; sizes && at < labels->count; at += PC_RUN_BLOCK)
    for (int k = 0, found = pc_find_run_ends(labels->data, at, labels->count, ends); k < found;
         begin = ends[k++])
      sizes[labels->data[begin]] += ends[k] - begin;
  return sizes;
}

typedef struct {
  const int32_t *labels, *table;
  int first; // in place, lower labels may be passed over, since they map to themselves
  int32_t *out;
} look_up_job;

static void look_up(void *data, pc_span span) {
  const look_up_job job = *(look_up_job *)data;
  for (int at = span.begin; at < span.end; at += PC_LANES) {
    pc_ints here = pc_loadi(job.labels + at);
    if (pc_bits(pc_lessi(pc_splati(job.first - 1), here)))
      pc_storei(job.out + at, pc_look_up(job.table, pc_onlyi(pc_first_lanes(span.end - at), here)));
  }
}

pc_labels *pc_relabel(pc_context *ctx, const pc_labels *labels, const pc_labels *map) {
  if (labels->top > map->count) {
    pc_fail(ctx, "the labels go up to %d, but the map has %d entries", labels->top, map->count);
    return NULL;
  }
  pc_labels *out = pc_labels_like(ctx, labels);
  int *table = PC_SCRATCH(ctx, int, (size_t)map->count + PC_SHORT_TABLE);
  if (ctx->failed) return NULL;
  table[0] = 0;
  memcpy(table + 1, map->data, map->count * sizeof *table);
  out->top = map->top;
  return pc_parallel(ctx, look_up, &(look_up_job){labels->data, table, INT32_MIN + 1, out->data},
                     labels->count, CHUNK)
             ? out
             : NULL;
}

int pc_rank_sizes(pc_context *ctx, int *sizes, int top, int min_size) {
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, top);
  if (!order) return 0;
  int kept = 0;
  for (int label = 1; label <= top; label++)
    if (sizes[label] >= pc_maxi(min_size, 1)) order[kept++] = (pc_ranked){-sizes[label], label};
  pc_sort_ranked(order, kept);
  memset(sizes, 0, (top + 1) * sizeof *sizes);
  for (int rank = 0; rank < kept; rank++) sizes[order[rank].item] = rank + 1;
  return kept;
}

bool pc_rank_labels(pc_context *ctx, pc_labels *labels, int min_size) {
  return pc_rank_counted(ctx, labels, pc_label_sizes(ctx, labels), min_size);
}

bool pc_rank_counted(pc_context *ctx, pc_labels *labels, int *table, int min_size) {
  int first = 1, top = labels->top;
  if (table) labels->top = pc_rank_sizes(ctx, table, top, min_size);
  if (ctx->failed) return false;
  while (first <= top && table[first] == first) first++;
  return first > top || pc_parallel(ctx, look_up, &(look_up_job){labels->data, table, first, labels->data},
                                    labels->count, CHUNK);
}

pc_labels *pc_mask_labels(pc_context *ctx, const pc_labels *labels, const pc_labels *mask, bool invert) {
  pc_labels *out = pc_labels_like(ctx, labels);
  for (int i = 0; out && i < labels->count; i++)
    out->data[i] = (mask->data[i] != 0) != invert ? labels->data[i] : 0;
  return out;
}
