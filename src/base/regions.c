#include "base/regions.h"

static pc_moments sum_runs(const pc_regions *regions, int label) {
  pc_moment_lanes sums = {.count = 0};
  for (int r = regions->first_run[label]; r >= 0; r = regions->runs[r].next)
    for (int at = regions->runs[r].begin, end = regions->runs[r].end; at < end; at += PC_LANES)
      pc_add_lanes(&sums, pc_load_sites(regions->sites, at), end - at);
  return pc_total(&sums);
}

bool pc_gather_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                       pc_regions *regions) {
  if (!pc_check_dense(ctx, labels)) return false;
  int top = labels->top;
  *regions = (pc_regions){sites,
                          *frame,
                          labels,
                          labels->count,
                          top,
                          PC_SCRATCH(ctx, pc_region, top + 1),
                          PC_SCRATCH(ctx, int, top + 1),
                          PC_SCRATCH(ctx, pc_run, labels->count)};
  if (ctx->failed) return false;
  memset(regions->first_run, -1, (top + 1) * sizeof *regions->first_run);
  pc_list_runs(labels->data, 0, labels->count, regions->first_run, regions->runs, 0);
  regions->first_run[0] = -1;
  for (int label = 0; label <= top; label++) regions->of[label].moments = sum_runs(regions, label);
  for (int label = 0; label <= top; label++)
    regions->of[label].fit = pc_fit_plane(&regions->of[label].moments, frame->model);
  return true;
}

void pc_sample_region(const pc_regions *regions, int label, int limit, pc_region_sample *sample) {
  enum { FRACTION = 8 }; // bits, of positions along the runs
  long stride = (long)(pc_max(regions->of[label].moments.count / limit, 1) * (1 << FRACTION)),
       skip = stride / 2;
  pc_sites all = regions->sites;
  int count = 0;
  for (int r = regions->first_run[label]; r >= 0; r = regions->runs[r].next) {
    long length = (long)(regions->runs[r].end - regions->runs[r].begin) << FRACTION;
    for (; skip < length && count < limit; skip += stride) {
      int i = sample->site[count] = regions->runs[r].begin + (int)(skip >> FRACTION);
      sample->x[count] = all.x[i], sample->y[count] = all.y[i], sample->z[count] = all.z[i],
      sample->w[count] = all.w[i];
      count += all.w[i] > 0;
    }
    skip -= length;
  }
  for (sample->count = count; count % PC_LANES; count++)
    sample->x[count] = sample->y[count] = sample->z[count] = sample->w[count] = 0;
}
