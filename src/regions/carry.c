#include "regions/carry.h"

pc_target *pc_targets_of(pc_context *ctx, const pc_graph *graph, const pc_labels *map) {
  const pc_region *nodes = graph->regions->nodes;
  int top = map ? map->top : graph->node_count;
  pc_target *targets = PC_SCRATCH(ctx, pc_target, graph->node_count + 1);
  int *names = !map || pc_check_dense(ctx, map) ? PC_ZEROED(ctx, int, (size_t)top + 1) : NULL;
  if (ctx->failed) return NULL;
  for (int n = 0; n < graph->node_count; n++)
    names[map ? map->data[n] : n + 1] += (int)nodes[n].moments.count;
  pc_rank_sizes(ctx, names, top, 1);
  targets[0] = (pc_target){{NAN, NAN, NAN, NAN}, .spread = 1};
  for (int n = 0; n < graph->node_count; n++)
    targets[n + 1] = (pc_target){pc_narrow(&nodes[n].fit.plane, pc_has_plane(&nodes[n]) ? 1 : NAN),
                                 pc_spread(&nodes[n]), .name = names[map ? map->data[n] : n + 1]};
  return ctx->failed ? NULL : targets;
}

bool pc_rank_carried(pc_context *ctx, pc_labels *labels, int *sizes, int min_size, const pc_target *targets,
                     pc_labels *became) {
  if (!pc_rank_counted(ctx, labels, sizes, min_size)) return false;
  for (int n = 0; n < became->count; n++) became->data[n] = sizes[targets[n + 1].name];
  became->top = labels->top;
  return true;
}
