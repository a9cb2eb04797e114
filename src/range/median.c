// A 3x3 median of depth, which removes the strays that spoil the paper's normals.
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 16 };

typedef struct {
  const pc_image *depth;
  float *out;
} median_job;

typedef struct {
  pc_floats low, middle, high;
} triple;

static inline triple sorted(pc_floats a, pc_floats b, pc_floats c) {
  pc_floats low = pc_lower(a, b), high = pc_higher(a, b);
  return (triple){pc_lower(low, c), pc_higher(low, pc_lower(high, c)), pc_higher(high, c)};
}

static inline pc_floats median_at(const float *here, int width) {
  const int offsets[4] = {1, width - 1, width, width + 1};
  pc_floats centre = pc_loadf(here), near[8];
  for (int k = 0; k < 4;
       k++) { // opposite neighbours count only together, so that a slope is not pulled aside
    pc_floats before = pc_loadf(here - offsets[k]), after = pc_loadf(here + offsets[k]);
    pc_mask whole = pc_positive(pc_lower(before, after));
    near[k] = pc_select(whole, before, centre), near[k + 4] = pc_select(whole, after, centre);
  }
  triple a = sorted(near[0], near[1], near[2]), b = sorted(near[3], near[4], near[5]),
         c = sorted(near[6], near[7], centre);
  pc_floats low = sorted(a.low, b.low, c.low).high, high = sorted(a.high, b.high, c.high).low;
  return pc_only(pc_positive(centre), sorted(low, sorted(a.middle, b.middle, c.middle).middle, high).middle);
}

static void median_rows(void *data, pc_span rows) {
  const median_job *job = data;
  int width = job->depth->width;
  for (int row = pc_maxi(rows.begin, 1); row < pc_mini(rows.end, job->depth->height - 1); row++)
    for (int at = row * width + 1, end = (row + 1) * width - 1; at < end; at += PC_LANES)
      pc_store_first(job->out + at, median_at(job->depth->data + at, width), end - at);
}

pc_image *pc_median(pc_context *ctx, const pc_image *depth) {
  pc_image *out = pc_image_like(ctx, depth, PC_RANGE, 1);
  if (!out) return NULL;
  memcpy(out->data, depth->data, pc_pixel_count(depth) * sizeof *out->data);
  median_job job = {depth, out->data};
  return pc_parallel(ctx, median_rows, &job, depth->height, pc_rows_in_chunk(depth, CHUNK_PIXELS)) ? out
                                                                                                   : NULL;
}
