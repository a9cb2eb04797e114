#include "base/regions.h"

static pc_moments sum_runs(const pc_regions *regions, int label) {
  pc_moment_lanes sums = {.count = 0};
  for (int r = regions->first_run[label]; r >= 0; r = regions->runs[r].next)
    for (int at = regions->runs[r].begin, end = regions->runs[r].end; at < end; at += PC_LANES)
      pc_add_lanes(&sums, pc_load_sites(regions->sites, at), end - at);
  return pc_total(&sums);
}

bool pc_start_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                      pc_regions *regions) {
  if (!pc_check_dense(ctx, labels)) return false;
  *regions = (pc_regions){sites, *frame, labels, .site_count = labels->count, .top = labels->top};
  regions->of = PC_SCRATCH(ctx, pc_region, labels->top + 1);
  regions->first_run = PC_SCRATCH(ctx, int, labels->top + 1);
  regions->runs = PC_SCRATCH(ctx, pc_run, labels->count);
  return !ctx->failed;
}

void pc_list_members(const pc_regions *regions) {
  memset(regions->first_run, -1, (regions->top + 1) * sizeof *regions->first_run);
  pc_list_runs(regions->labels->data, 0, regions->site_count, regions->first_run, regions->runs, 0);
  regions->first_run[0] = -1;
}

void pc_fit_regions(const pc_regions *regions) {
  pc_list_members(regions);
  for (int label = 0; label <= regions->top; label++) regions->of[label].moments = sum_runs(regions, label);
  for (int label = 0; label <= regions->top; label++)
    regions->of[label].fit = pc_fit_plane(&regions->of[label].moments, regions->frame.model);
}

bool pc_gather_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                       pc_regions *regions) {
  return pc_start_regions(ctx, sites, frame, labels, regions) && (pc_fit_regions(regions), true);
}

static int copy_sites(const pc_regions *regions, int label, pc_region_sample *sample) {
  int count = 0;
  for (int r = regions->first_run[label]; r >= 0; r = regions->runs[r].next)
    for (int at = regions->runs[r].begin, end = regions->runs[r].end; at < end; at += PC_LANES) {
      pc_site_lanes s = pc_load_sites(regions->sites, at);
      unsigned valid = pc_bits(pc_positive(s.w)) & pc_first_bits(end - at);
      pc_append_floats(sample->x + count, s.x, valid), pc_append_floats(sample->y + count, s.y, valid);
      pc_append_floats(sample->z + count, s.z, valid), pc_append_floats(sample->w + count, s.w, valid);
      count = (int)(pc_append(sample->site + count, at + pc_lane_numbers(), valid) - sample->site);
    }
  return count;
}

static inline int add_site(pc_sites all, int i, pc_region_sample *sample, int count) {
  sample->x[count] = all.x[i], sample->y[count] = all.y[i], sample->z[count] = all.z[i],
  sample->w[count] = all.w[i];
  sample->site[count] = i;
  return count + (all.w[i] > 0);
}

// Picks pairs from both ends of a run inwards, so that left and right are treated alike. The
// golden ratio spreads the starts of successive rows evenly.
static int pick_sites(const pc_regions *regions, int label, int limit, pc_region_sample *sample) {
  float stride = (float)(regions->of[label].moments.count / limit);
  int count = 0, width = pc_maxi(regions->labels->width, 1);
  for (int r = regions->first_run[label]; r >= 0; r = regions->runs[r].next) {
    pc_run run = regions->runs[r];
    float start = (float)((uint32_t)(run.begin / width) * 0x9E3779B9U >> 8) * 0x1p-24F;
    for (int k = 0; count + 2 <= PC_WHOLE_SAMPLE * limit; k++) {
      float inwards = (start + (float)k) * stride;
      if (2 * inwards >= (float)(run.end - run.begin)) break;
      count = add_site(regions->sites, run.begin + (int)inwards, sample, count);
      count = add_site(regions->sites, run.end - 1 - (int)inwards, sample, count);
    }
  }
  return count;
}

void pc_sample_region(const pc_regions *regions, int label, int limit, pc_region_sample *sample) {
  int count = sample->count = regions->of[label].moments.count <= PC_WHOLE_SAMPLE * limit
                                  ? copy_sites(regions, label, sample)
                                  : pick_sites(regions, label, limit, sample);
  float *const arrays[] = {sample->x, sample->y, sample->z, sample->w};
  for (int k = 0; k < 4; k++) pc_storef(arrays[k] + count, pc_splat(0));
}
