// Labelled sites: the moments, planes and members of each region.
#pragma once

#include "base/labels.h"
#include "base/parallel.h"

// Consecutive sites with one label.
typedef struct {
  int begin, end;
  int next; // the region's next run, or -1
} pc_run;

typedef struct {
  pc_moments moments;
  pc_fit fit;
  int first_run; // or -1
} pc_region;

typedef struct {
  pc_sites sites;
  pc_frame frame;
  const pc_labels *labels;
  int site_count, top;
  pc_region *of; // by label, from 0 to top; entry 0 is empty
  pc_run *runs;
} pc_regions;

bool pc_gather_regions(pc_context *ctx, pc_sites sites, const pc_frame *frame, const pc_labels *labels,
                       pc_regions *regions);

// The region's rms error in standard deviations.
static inline double pc_region_rms(const pc_region *region) {
  return sqrt(region->fit.error / pc_max(region->moments.count - 3, 1));
}

// How much a rough region widens its sites' noise.
float pc_region_spread(const pc_region *region);

// A plane that explains no site, if the region has none.
static inline pc_planef pc_region_plane(const pc_region *region, double scale) {
  return pc_narrow(&region->fit.plane, isfinite(region->fit.error) ? scale : NAN);
}

// Lists at most `limit` of a region's sites, evenly spread, and returns how many.
int pc_sample_region(const pc_regions *regions, int label, int limit, int *members);

// Adds a run of sites to moments, lane by lane so that the order of the sums is fixed.
static inline void pc_add_run(pc_moments *total, pc_sites sites, int begin, int end) {
  enum { WIDTH = 8, SUMS = sizeof(pc_moments) / sizeof(double) };
  double sum[SUMS][WIDTH] = {{0}};
  for (int at = begin; at < end; at += WIDTH) {
    PC_SIMD for (int lane = 0; lane < WIDTH; lane++) {
      int i = at + lane, inside = -(i < end);
      double x = pc_bits_float(pc_float_bits(sites.x[i]) & inside), y = pc_bits_float(pc_float_bits(sites.y[i]) & inside);
      double z = pc_bits_float(pc_float_bits(sites.z[i]) & inside), w = pc_bits_float(pc_float_bits(sites.w[i]) & inside);
      sum[0][lane] += x * x, sum[1][lane] += x * y, sum[2][lane] += x * z, sum[3][lane] += x * w;
      sum[4][lane] += y * y, sum[5][lane] += y * z, sum[6][lane] += y * w;
      sum[7][lane] += z * z, sum[8][lane] += z * w, sum[9][lane] += w * w, sum[10][lane] += w > 0 ? 1 : 0;
    }
  }
  double s[SUMS];
  for (int k = 0; k < SUMS; k++)
    s[k] = ((sum[k][0] + sum[k][4]) + (sum[k][2] + sum[k][6])) + ((sum[k][1] + sum[k][5]) + (sum[k][3] + sum[k][7]));
  *total = pc_joined(total, &(pc_moments){s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10]});
}
