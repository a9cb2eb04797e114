#include "base/regions.h"

static const double MAX_SPREAD = 2.5;

typedef struct {
  pc_regions *regions;
  const int32_t *labels;
} gather_job;

static void gather_runs(gather_job *job, pc_span span) {
  pc_regions *regions = job->regions;
  int run_count = 0;
  for (int begin = span.begin, end; begin < span.end; begin = end) {
    end = pc_run_end(job->labels, begin, span.end);
    if (!job->labels[begin]) continue;
    pc_region *region = &regions->of[job->labels[begin]];
    pc_add_run(&region->moments, regions->sites, begin, end);
    regions->runs[run_count] = (pc_run){begin, end, region->first_run};
    region->first_run = run_count++;
  }
}
PC_KERNEL(gather_runs);

bool pc_gather_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                       pc_regions *regions) {
  if (!pc_check_dense(ctx, labels)) return false;
  *regions = (pc_regions){.sites = sites, .frame = *frame, .labels = labels, .site_count = labels->count, .top = labels->top};
  regions->of = PC_SCRATCH(ctx, pc_region, labels->top + 1);
  regions->runs = PC_SCRATCH(ctx, pc_run, labels->count);
  if (ctx->failed) return false;
  for (int label = 0; label <= labels->top; label++) regions->of[label] = (pc_region){.first_run = -1};
  pc_serial(&gather_runs_kernel, &(gather_job){regions, labels->data}, labels->count);
  for (int label = 0; label <= labels->top; label++)
    regions->of[label].fit = pc_fit_plane(&regions->of[label].moments, frame->model);
  return true;
}

float pc_region_spread(const pc_region *region) { return (float)pc_min(pc_max(pc_region_rms(region), 1), MAX_SPREAD); }

int pc_sample_region(const pc_regions *regions, int label, int limit, int *members) {
  const pc_region *region = &regions->of[label];
  double stride = pc_max(region->moments.count / limit, 1), skip = stride / 2;
  int count = 0;
  for (int r = region->first_run; r >= 0; r = regions->runs[r].next) {
    pc_run run = regions->runs[r];
    for (; skip < run.end - run.begin && count < limit; skip += stride)
      if (regions->sites.w[run.begin + (int)skip] > 0) members[count++] = run.begin + (int)skip;
    skip -= run.end - run.begin;
  }
  return count;
}
