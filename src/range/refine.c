// Refines labels on their own grid: settles their borders, then looks again at what is left.
#include "range/range.h"

pc_labels *pc_refine(pc_context *ctx, const pc_image *image, const pc_labels *labels) {
  pc_regions regions;
  pc_borders borders;
  pc_labels *out = pc_labels_on(ctx, image);
  if (!out || !pc_image_regions(ctx, image, labels, &regions, &borders)) return NULL;
  memcpy(out->data, labels->data, labels->count * sizeof *out->data);
  out->top = labels->top;
  return pc_settle(ctx, &regions, &borders, NULL, out->data) && pc_seed_leftovers(ctx, regions.sites, out) ? out : NULL;
}
