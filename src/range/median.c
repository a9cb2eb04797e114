// A 3x3 median of depth, which removes the strays that spoil the paper's normals.
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 16 };

typedef struct {
  const pc_image *depth;
  float *out;
} median_job;

typedef struct {
  float low, middle, high;
} triple;

static inline triple sorted(float a, float b, float c) {
  float low = pc_minf(a, b), high = pc_maxf(a, b);
  return (triple){pc_minf(low, c), pc_maxf(low, pc_minf(high, c)), pc_maxf(high, c)};
}

// Opposite neighbours count only if both are valid, so that a slope is not pulled aside.
static inline triple line_through(float before, float centre, float after) {
  bool whole = pc_minf(before, after) > 0;
  return (triple){whole ? before : centre, centre, whole ? after : centre};
}

static void median_rows(median_job *job, pc_span rows) {
  int width = job->depth->width;
  for (int row = pc_maxi(rows.begin, 1); row < pc_mini(rows.end, job->depth->height - 1); row++) {
    const float *here = job->depth->data + (size_t)row * width, *above = here - width, *below = here + width;
    float *out = job->out + (size_t)row * width;
    PC_SIMD for (int i = 1; i < width - 1; i++) {
      float centre = here[i];
      triple across = line_through(here[i - 1], centre, here[i + 1]), down = line_through(above[i], centre, below[i]);
      triple falling = line_through(above[i - 1], centre, below[i + 1]), rising = line_through(below[i - 1], centre, above[i + 1]);
      triple a = sorted(falling.low, down.low, rising.high), b = sorted(across.low, centre, across.high);
      triple c = sorted(rising.low, down.high, falling.high);
      float low = pc_maxf(pc_maxf(a.low, b.low), c.low), high = pc_minf(pc_minf(a.high, b.high), c.high);
      float median = sorted(low, sorted(a.middle, b.middle, c.middle).middle, high).middle;
      out[i] = centre > 0 ? median : 0;
    }
  }
}
PC_KERNEL(median_rows);

pc_image *pc_median(pc_context *ctx, const pc_image *depth) {
  pc_image *out = pc_image_like(ctx, depth, PC_RANGE, 1);
  if (!out) return NULL;
  memcpy(out->data, depth->data, pc_pixel_count(depth) * sizeof *out->data);
  median_job job = {depth, out->data};
  return pc_parallel(ctx, &median_rows_kernel, &job, depth->height, pc_rows_in_chunk(depth, CHUNK_PIXELS)) ? out : NULL;
}
