// Labelled sites: the moments, planes and members of each region.
#pragma once

#include "base/labels.h"
#include "base/runs.h"

typedef struct {
  pc_moments moments;
  pc_fit fit;
} pc_region;

typedef struct {
  pc_sites sites;
  pc_frame frame;
  const pc_labels *labels; // in the sites' order
  int site_count, top;
  pc_region *of;  // by label, from 0 to top; entry 0 is empty
  int *first_run; // by label, or -1
  pc_run *runs;
} pc_regions;

bool pc_gather_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                       pc_regions *regions);

// The same in steps: taking the memory, then listing the runs alone or with the fits.
bool pc_start_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                      pc_regions *regions);
void pc_list_members(const pc_regions *regions);
void pc_fit_regions(const pc_regions *regions);

// The region's rms error in standard deviations.
static inline double pc_region_rms(const pc_region *region) {
  return sqrt(region->fit.error / pc_max(region->moments.count - 3, 1));
}

// How much a rough region widens its sites' noise.
static inline float pc_region_spread(const pc_region *region) {
  return (float)pc_max(pc_region_rms(region), 1);
}

// A plane that explains no site, if the region has none.
static inline pc_planef pc_region_plane(const pc_region *region, double scale) {
  return pc_narrow(&region->fit.plane, isfinite(region->fit.error) ? scale : NAN);
}

// About `limit` of a region's sites, evenly spread, and zeros after them. A region of up to PC_WHOLE_SAMPLE
// times the limit is taken whole, which is as quick.
enum { PC_SAMPLE_SIZE = 96, PC_WHOLE_SAMPLE = 2, PC_SAMPLE_ROOM = PC_WHOLE_SAMPLE * PC_SAMPLE_SIZE + 16 };
typedef struct {
  float x[PC_SAMPLE_ROOM], y[PC_SAMPLE_ROOM], z[PC_SAMPLE_ROOM], w[PC_SAMPLE_ROOM];
  int site[PC_SAMPLE_ROOM], count;
} pc_region_sample;

void pc_sample_region(const pc_regions *regions, int label, int limit, pc_region_sample *sample);

static inline pc_site_lanes pc_sample_lanes(const pc_region_sample *s, int i) {
  return (pc_site_lanes){pc_loadf(s->x + i), pc_loadf(s->y + i), pc_loadf(s->z + i), pc_loadf(s->w + i)};
}
