// Images made of the channels of others.
#include "cluster/features.h"

static bool share_one_scale(const pc_source *sources, int count) {
  for (int k = 0; k < count; k++)
    if (!sources[k].image->scale ||
        pc_scale_of(sources[k].image, sources[k].channel) != pc_scale_of(sources->image, sources->channel))
      return false;
  return true;
}

pc_image *pc_gather_channels(pc_context *ctx, const pc_source *sources, int count) {
  pc_image *out = pc_image_like(ctx, sources->image, PC_VALUES, count);
  if (!out) return NULL;
  int pixels = pc_pixel_count(out);
  bool scaled = false;
  for (int k = 0; k < count; k++) {
    pc_read_channel(sources[k].image, sources[k].channel, 0, pixels, pc_channel(out, k));
    scaled |= sources[k].image->scale != NULL;
  }
  if (!scaled) return out;
  out->scale_for_each = !share_one_scale(sources, count);
  out->scale = PC_KEEP(ctx, float, (size_t)pixels *(out->scale_for_each ? count : 1));
  if (!out->scale) return NULL;
  for (int k = 0; k < pc_scale_channels(out); k++)
    pc_read_scale(sources[k].image, sources[k].channel, pc_scale_of(out, k));
  return out;
}

pc_labels *pc_scatter_labels(pc_labels *out, const pc_labels *items, const int *order) {
  if (!out) return NULL;
  memset(out->data, 0, out->count * sizeof *out->data);
  for (int i = 0; i < items->count; i++) out->data[order[i]] = items->data[i];
  out->top = items->top;
  return out;
}
