#include "sim/simulate.h"

static const double STRAY_SPREAD = 0.6; // a stray's depth is off by up to half this share

// The sum of four uniform numbers is close enough to normal, and the same on every machine.
static float normal_number(uint64_t *state) {
  uint64_t bits = pc_random(state);
  float sum = (float)((bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48));
  return (sum / 65535 - 2) * 1.7320508F;
}

// A triangular filter along one direction, which keeps the variance.
static void blur(const float *from, float *to, int width, int height, int radius, bool down) {
  int length = down ? height : width, stride = down ? width : 1;
  for (int i = 0; i < width * height; i++) {
    int at = down ? i / width : i % width;
    float sum = 0, squares = 0;
    for (int k = pc_maxi(-radius, -at); k <= pc_mini(radius, length - 1 - at); k++) {
      float weight = (float)(radius + 1 - pc_maxi(k, -k));
      sum += weight * from[i + k * stride], squares += weight * weight;
    }
    to[i] = sum / sqrtf(squares);
  }
}

static double warp_at(const pc_image *depth, int i, const double phases[2]) {
  int column = i % depth->width, row = i / depth->width;
  return sin(phases[0] + 2 * M_PI * column / depth->width) *
         sin(phases[1] + 1.5 * M_PI * row / depth->height);
}

bool pc_add_noise(pc_context *ctx, const pc_sensor *sensor, pc_image *depth, pc_labels *faces) {
  float *noise = PC_SCRATCH(ctx, float, faces->count), *spare = PC_SCRATCH(ctx, float, faces->count);
  if (ctx->failed) return false;
  uint64_t state = (uint64_t)sensor->seed;
  const double phases[2] = {2 * M_PI * pc_uniform(&state),
                            2 * M_PI * pc_uniform(&(uint64_t){~(uint64_t)sensor->seed})};
  for (int i = 0; i < faces->count; i++) noise[i] = normal_number(&state);
  if (sensor->blur)
    blur(noise, spare, depth->width, depth->height, sensor->blur, false),
        blur(spare, noise, depth->width, depth->height, sensor->blur, true);
  for (int i = 0; i < faces->count; i++) {
    double z = depth->data[i], luck = pc_uniform(&state);
    if (z == 0) continue;
    z += noise[i] * (sensor->sigma[0] + z * (sensor->sigma[1] + z * sensor->sigma[2]));
    if (sensor->warp > 0) z *= 1 + sensor->warp * warp_at(depth, i, phases);
    if (sensor->step > 0) z = 1 / (sensor->step * round(1 / (sensor->step * z)));
    if (luck < sensor->holes + sensor->strays)
      faces->data[i] = 0, z *= luck < sensor->holes ? 0 : 1 + STRAY_SPREAD * (pc_uniform(&state) - 0.5);
    depth->data[i] = z >= PC_MIN_DEPTH && z <= PC_MAX_DEPTH ? (float)z : 0;
  }
  return pc_proceed(ctx);
}
