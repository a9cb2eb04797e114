#include "regions/atlas.h"

bool pc_keep_atlas(pc_context *ctx, pc_labels *labels, const pc_region *of, const pc_borders *borders) {
  pc_atlas atlas = {pc_keep_copy(ctx, of, labels->top + 1, sizeof *of),
                    pc_keep_copy(ctx, borders->list, borders->count, sizeof *borders->list), borders->count};
  return (labels->atlas = pc_keep_copy(ctx, &atlas, 1, sizeof atlas)) != NULL;
}

static pc_region *join_regions(pc_context *ctx, const pc_labels *labels, const pc_labels *map) {
  pc_region *of = PC_ZEROED(ctx, pc_region, map->top + 1);
  if (!of) return NULL;
  for (int label = 1; label <= labels->top; label++) {
    pc_moments *sum = &of[map->data[label - 1]].moments;
    if (map->data[label - 1]) *sum = pc_joined(sum, &labels->atlas->of[label].moments);
  }
  for (int label = 0; label <= map->top; label++)
    of[label].fit = pc_fit_plane(&of[label].moments, PC_ALONG_RAYS);
  return of;
}

static bool join_borders(pc_context *ctx, const pc_atlas *atlas, const pc_labels *map, pc_borders *joined) {
  if (!pc_start_borders(ctx, joined, map->top)) return false;
  for (const pc_border *old = atlas->borders; old < atlas->borders + atlas->border_count; old++) {
    int a = map->data[old->a - 1], b = map->data[old->b - 1];
    if (!a || !b || a == b) continue;
    pc_border *border = pc_border_of(ctx, joined, a, b);
    if (!border) return false;
    border->side[a > b] += old->side[0], border->side[a < b] += old->side[1], border->length += old->length;
  }
  return true;
}

pc_labels *pc_join_labels(pc_context *ctx, const pc_labels *labels, const pc_labels *map) {
  pc_labels *out = pc_relabel(ctx, labels, map);
  if (!out || !labels->atlas || out->top > labels->top) return out; // a table by label could be huge
  pc_borders borders;
  const pc_region *of = join_regions(ctx, labels, map);
  return join_borders(ctx, labels->atlas, map, &borders) && pc_keep_atlas(ctx, out, of, &borders) ? out
                                                                                                  : NULL;
}
