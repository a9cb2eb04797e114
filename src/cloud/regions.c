// A labelled cloud as regions: their borders, their refinement and their planes.
#include "cloud/stages.h"

pc_labels *pc_in_cloud_order(pc_context *ctx, const pc_cloud *cloud, const pc_tree *tree,
                             const int32_t *labels, int top) {
  pc_labels *out = pc_labels_of(ctx, cloud);
  if (!out) return NULL;
  out->top = top;
  memset(out->data, 0, out->count * sizeof *out->data);
  for (int i = 0; i < tree->count; i++) out->data[tree->order[i]] = pc_maxi(labels[i], 0);
  return out;
}

// Links count both ways: those of a sparse face lead into a dense one, but few lead back.
static bool find_borders(pc_context *ctx, const pc_survey *survey, const int32_t *labels, int top,
                         pc_borders *borders) {
  if (!pc_start_borders(ctx, borders, top)) return false;
  for (int i = 0; i < survey->tree.count; i++) {
    for (unsigned abroad = labels[i] ? pc_links_abroad(survey, labels, i) : 0; abroad;) {
      int j = survey->links[(size_t)i * PC_LINKS + pc_take_bit(&abroad)];
      pc_border *border = pc_border_of(ctx, borders, labels[i], labels[j]);
      if (!border) return false;
      pc_extend_border(border, survey->sites, i, j, labels[i] > labels[j]);
    }
  }
  return true;
}

// The regions' labels are a copy in the tree's order.
bool pc_cloud_regions(pc_context *ctx, const pc_survey *survey, const pc_labels *labels, pc_regions *regions,
                      pc_borders *borders) {
  const pc_tree *tree = &survey->tree;
  pc_labels *ordered = PC_SCRATCH(ctx, pc_labels, 1);
  int32_t *data = PC_SCRATCH(ctx, int32_t, tree->count);
  if (ctx->failed) return false;
  *ordered = (pc_labels){.count = tree->count, .top = labels->top, .data = data};
  for (int i = 0; i < tree->count; i++) data[i] = labels->data[tree->order[i]];
  return pc_gather_regions(ctx, survey->sites, &tree->frame, ordered, regions) &&
         (!borders || find_borders(ctx, survey, data, labels->top, borders));
}

pc_surface *pc_fit_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels) {
  if (!pc_check_dense(ctx, labels)) return NULL;
  pc_moments *sums = PC_ZEROED(ctx, pc_moments, labels->top + 1);
  pc_surface *surfaces = PC_SCRATCH(ctx, pc_surface, labels->top + 1);
  if (ctx->failed) return NULL;
  pc_frame frame = pc_cloud_frame(cloud);
  for (int i = 0; i < cloud->count; i++) {
    double at[3];
    pc_to_frame(&frame, cloud->points[i], at);
    if (labels->data[i] && pc_is_valid(cloud->points[i]))
      pc_add_site(&sums[labels->data[i]], at[0], at[1], at[2], 1);
  }
  for (int label = 1; label <= labels->top; label++) surfaces[label] = pc_surface_of(&sums[label], &frame);
  return surfaces;
}
