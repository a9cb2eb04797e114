// The plane of each labelled region of a cloud, by total least squares.
#include "cloud/planes.h"

pc_surface *pc_fit_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels) {
  if (!pc_check_dense(ctx, labels)) return NULL;
  pc_moments *sums = PC_ZEROED(ctx, pc_moments, labels->top + 1);
  pc_surface *surfaces = PC_SCRATCH(ctx, pc_surface, labels->top + 1);
  if (ctx->failed) return NULL;
  pc_frame frame = pc_facing_frame(cloud);
  for (int i = 0; i < cloud->count; i++) {
    double at[3];
    pc_to_frame(&frame, cloud->points[i], at);
    if (labels->data[i] && pc_is_valid(cloud->points[i]))
      pc_add_site(&sums[labels->data[i]], at[0], at[1], at[2], 1);
  }
  for (int label = 1; label <= labels->top; label++) surfaces[label] = pc_surface_of(&sums[label], &frame);
  return cloud->has_viewpoint || pc_face_seen_side(ctx, cloud, labels, surfaces) ? surfaces : NULL;
}
