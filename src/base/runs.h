// Labels come in runs, and stages work run by run.
#pragma once

#include "base/moments.h"
#include "base/vector.h"

// Consecutive items with one label.
typedef struct {
  int begin, end;
  int next; // the label's next run, or -1
} pc_run;

enum { PC_RUN_BLOCK = 1024 }; // items searched for the ends of runs at a time

// Lists where runs end in the block from `at`, and returns how many do. The last ends at `end`.
static inline int pc_find_run_ends(const int32_t *labels, int at, int end,
                                   int32_t ends[PC_RUN_BLOCK + PC_LANES]) {
  int32_t *next = ends;
  bool is_last = end - at <= PC_RUN_BLOCK;
  for (int stop = is_last ? end - 1 : at + PC_RUN_BLOCK; at < stop; at += PC_LANES)
    next = pc_append(next, at + 1 + pc_lane_numbers(),
                     pc_bits(pc_differ(pc_loadi(labels + at), pc_loadi(labels + at + 1))) &
                         pc_first_bits(stop - at));
  if (is_last) *next++ = end;
  return (int)(next - ends);
}

// Adds the runs from `begin` to `end` to the lists that start at first[label]. Returns the new count.
static inline int pc_list_runs(const int32_t *labels, int begin, int end, int *first, pc_run *runs,
                               int count) {
  int32_t ends[PC_RUN_BLOCK + PC_LANES];
  for (int at = begin; at < end; at += PC_RUN_BLOCK)
    for (int k = 0, found = pc_find_run_ends(labels, at, end, ends); k < found; begin = ends[k++]) {
      int *head = &first[labels[begin]];
      runs[count] = (pc_run){begin, ends[k], *head};
      *head = count++;
    }
  return count;
}

// A site in each lane.
typedef struct {
  pc_floats x, y, z, w;
} pc_site_lanes;

static inline pc_site_lanes pc_load_sites(pc_sites sites, size_t i) {
  return (pc_site_lanes){pc_loadf(sites.x + i), pc_loadf(sites.y + i), pc_loadf(sites.z + i),
                         pc_loadf(sites.w + i)};
}

static inline pc_floats pc_residuals(pc_planef plane, pc_site_lanes s) {
  return plane.x * s.x + plane.y * s.y + plane.z * s.z + plane.w * s.w;
}

// Moments, lane by lane. The error of a fit is their small difference, so they are doubles.
typedef struct {
  pc_doubles xx, xy, xz, xw, yy, yz, yw, zz, zw, ww;
  int count;
} pc_moment_lanes;

static inline void pc_add_half(pc_moment_lanes *m, pc_site_lanes s, int half) {
  pc_doubles x = pc_widen(s.x, half), y = pc_widen(s.y, half), z = pc_widen(s.z, half),
             w = pc_widen(s.w, half);
  pc_add_product(&m->xx, x, x), pc_add_product(&m->xy, x, y), pc_add_product(&m->xz, x, z),
      pc_add_product(&m->xw, x, w);
  pc_add_product(&m->yy, y, y), pc_add_product(&m->yz, y, z), pc_add_product(&m->yw, y, w);
  pc_add_product(&m->zz, z, z), pc_add_product(&m->zw, z, w), pc_add_product(&m->ww, w, w);
}

// Adds the first `count` lanes.
static inline void pc_add_lanes(pc_moment_lanes *m, pc_site_lanes s, int count) {
  pc_mask taken = pc_first_lanes(count) & pc_positive(s.w);
  s = (pc_site_lanes){pc_only(taken, s.x), pc_only(taken, s.y), pc_only(taken, s.z), pc_only(taken, s.w)};
  pc_add_half(m, s, 0), pc_add_half(m, s, 1);
  m->count += pc_count_bits(pc_bits(taken));
}

static inline pc_moments pc_total(const pc_moment_lanes *m) {
  return (pc_moments){pc_sum_doubles(m->xx),
                      pc_sum_doubles(m->xy),
                      pc_sum_doubles(m->xz),
                      pc_sum_doubles(m->xw),
                      pc_sum_doubles(m->yy),
                      pc_sum_doubles(m->yz),
                      pc_sum_doubles(m->yw),
                      pc_sum_doubles(m->zz),
                      pc_sum_doubles(m->zw),
                      pc_sum_doubles(m->ww),
                      m->count};
}
