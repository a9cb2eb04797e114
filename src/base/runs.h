// Labels come in runs, and stages work run by run.
#pragma once

#include "base/moments.h"
#include "base/vector.h"

// Consecutive items with one label.
typedef struct {
  int begin, end;
  int next; // the label's next run, or -1
} pc_run;

// The end of the run that starts at `begin`; at most `end`.
static inline int pc_run_end(const int32_t *labels, int begin, int end) {
  for (int at = begin; at < end; at += PC_LANES) {
    unsigned others = pc_bits(pc_differ(pc_loadi(labels + at), pc_splati(labels[begin])));
    if (others) return pc_mini(at + pc_take_bit(&others), end);
  }
  return end;
}

// Adds the runs from `begin` to `end` to the lists that start at first[label]. Returns the new count.
static inline int pc_list_runs(const int32_t *labels, int begin, int end, int *first, pc_run *runs, int count) {
  for (int at = begin; at < end; at += PC_LANES) {
    unsigned last = pc_bits(pc_differ(pc_loadi(labels + at), pc_loadi(labels + at + 1)));
    if (end - at <= PC_LANES) last = (last | 1U << (end - at - 1)) & pc_first_bits(end - at);
    while (last) {
      int stop = at + pc_take_bit(&last) + 1, *head = &first[labels[begin]];
      runs[count] = (pc_run){begin, stop, *head};
      *head = count++, begin = stop;
    }
  }
  return count;
}

// A site in each lane.
typedef struct {
  pc_floats x, y, z, w;
} pc_site_lanes;

static inline pc_site_lanes pc_load_sites(pc_sites sites, size_t i) {
  return (pc_site_lanes){pc_loadf(sites.x + i), pc_loadf(sites.y + i), pc_loadf(sites.z + i), pc_loadf(sites.w + i)};
}

static inline pc_floats pc_residuals(pc_planef plane, pc_site_lanes s) { return plane.x * s.x + plane.y * s.y + plane.z * s.z + plane.w * s.w; }

// Moments, lane by lane. The error of a fit is their small difference, so they are doubles.
typedef struct {
  pc_doubles xx, xy, xz, xw, yy, yz, yw, zz, zw, ww;
  int count;
} pc_moment_lanes;

static inline void pc_add_half(pc_moment_lanes *m, pc_site_lanes s, int half) {
  pc_doubles x = pc_widen(s.x, half), y = pc_widen(s.y, half), z = pc_widen(s.z, half), w = pc_widen(s.w, half);
  m->xx += x * x, m->xy += x * y, m->xz += x * z, m->xw += x * w, m->yy += y * y;
  m->yz += y * z, m->yw += y * w, m->zz += z * z, m->zw += z * w, m->ww += w * w;
}

// Adds the first `count` lanes.
static inline void pc_add_lanes(pc_moment_lanes *m, pc_site_lanes s, int count) {
  pc_mask taken = pc_first_lanes(count) & pc_positive(s.w);
  s = (pc_site_lanes){pc_only(taken, s.x), pc_only(taken, s.y), pc_only(taken, s.z), pc_only(taken, s.w)};
  pc_add_half(m, s, 0), pc_add_half(m, s, 1);
  m->count += __builtin_popcount(pc_bits(taken));
}

static inline pc_moments pc_total(const pc_moment_lanes *m) {
  return (pc_moments){pc_sum_doubles(m->xx), pc_sum_doubles(m->xy), pc_sum_doubles(m->xz), pc_sum_doubles(m->xw),
                      pc_sum_doubles(m->yy), pc_sum_doubles(m->yz), pc_sum_doubles(m->yw), pc_sum_doubles(m->zz),
                      pc_sum_doubles(m->zw), pc_sum_doubles(m->ww), m->count};
}
