// CIE 1976 L*u*v* from red, green and blue of 0 to 255, taken as linear with the sRGB primaries
// and the D65 white. An ERI codes angles, not light, so no gamma applies.
#include "cluster/features.h"

enum { CHUNK = 1 << 13 };
static const pc_vec3 TO_X = {0.4124564F, 0.3575761F, 0.1804375F}, TO_Y = {0.2126729F, 0.7151522F, 0.0721750F},
                     TO_Z = {0.0193339F, 0.1191920F, 0.9503041F};
static const float WHITE_U = 0.1978398F, WHITE_V = 0.4683363F;
static const float DARK = 216.0F / 24389, DARK_SLOPE = 24389.0F / 27; // lightness is linear below DARK

typedef struct {
  const pc_image *colours;
  pc_image *luv;
} luv_job;

// Unlike cbrtf, this vectorises. A third of the exponent is within 6%, and Halley's method cubes that.
static inline float cube_root(float y) {
  float root = pc_bits_float(pc_float_bits(y) / 3 + pc_float_bits(1) / 3 * 2);
  for (int step = 0; step < 2; step++) {
    float cube = root * root * root;
    root *= (cube + 2 * y) / (2 * cube + y);
  }
  return root;
}

static void convert(void *data, pc_span span) {
  const luv_job *job = data;
  const float *red = pc_channel(job->colours, 0), *green = pc_channel(job->colours, 1),
              *blue = pc_channel(job->colours, 2);
  float *l = pc_channel(job->luv, 0), *u = pc_channel(job->luv, 1), *v = pc_channel(job->luv, 2);
  PC_SIMD for (int i = span.begin; i < span.end; i++) {
    pc_vec3 rgb = {red[i] / 255, green[i] / 255, blue[i] / 255};
    float x = pc_dot3(TO_X, rgb), y = pc_dot3(TO_Y, rgb), sum = x + 15 * y + 3 * pc_dot3(TO_Z, rgb);
    l[i] = y > DARK ? 116 * cube_root(y) - 16 : DARK_SLOPE * y;
    u[i] = sum == 0 ? 0 : 13 * l[i] * (4 * x / sum - WHITE_U);
    v[i] = sum == 0 ? 0 : 13 * l[i] * (9 * y / sum - WHITE_V);
  }
}

pc_image *pc_luv(pc_context *ctx, const pc_image *colours) {
  luv_job job = {colours, pc_image_like(ctx, colours, PC_VALUES, 3)};
  return pc_parallel(ctx, convert, &job, pc_pixel_count(colours), CHUNK) ? job.luv : NULL;
}
