// The regions that labels make of a range image, and their borders.
#include "range/range.h"

typedef struct {
  pc_context *ctx;
  const pc_regions *regions;
  pc_borders *borders;
} gather_job;

// Two tasks of about the same length. The first takes memory.
static void gather(void *data, pc_span task) {
  const gather_job *job = data;
  if (task.begin == 0)
    pc_grid_borders(job->ctx, job->regions->labels, job->regions->sites, job->borders);
  else
    pc_fit_regions(job->regions);
}

bool pc_image_regions(pc_context *ctx, const pc_image *image, const pc_labels *labels, bool with_members,
                      pc_regions *regions, pc_borders *borders) {
  pc_sites sites;
  pc_frame frame = pc_image_frame(image);
  if (!pc_image_sites(ctx, image, &sites) || !pc_start_regions(ctx, sites, &frame, labels, regions))
    return false;
  if (!labels->atlas || labels->cells != image)
    return pc_parallel(ctx, gather, &(gather_job){ctx, regions, borders}, 2, 1);
  regions->of = labels->atlas->of;
  *borders = (pc_borders){.list = labels->atlas->borders, .count = labels->atlas->border_count};
  if (with_members) pc_list_members(regions);
  return true;
}

bool pc_chart(pc_context *ctx, pc_labels *labels) {
  pc_regions regions;
  pc_borders borders;
  return !labels->cells || (pc_image_regions(ctx, labels->cells, labels, false, &regions, &borders) &&
                            pc_keep_atlas(ctx, labels, regions.of, &borders));
}
