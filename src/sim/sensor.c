// What a sensor does to true depths: noise, errors that vary smoothly, rounding, holes and strays.
#include "sim/simulate.h"

#include "sim/field.h"

enum { POLL_PIXELS = 1 << 16 };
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
      sum += weight * from[i + k * stride];
      squares += weight * weight;
    }
    to[i] = sum / sqrtf(squares);
  }
}

// A number of variance 1 for each pixel.
static float *unit_noise(pc_context *ctx, const pc_image *depth, int radius, uint64_t *state) {
  int count = pc_pixel_count(depth);
  float *noise = PC_SCRATCH(ctx, float, count), *spare = PC_SCRATCH(ctx, float, count);
  if (ctx->failed) return NULL;
  for (int i = 0; i < count; i++) noise[i] = normal_number(state);
  if (radius == 0) return noise;
  blur(noise, spare, depth->width, depth->height, radius, false);
  blur(spare, noise, depth->width, depth->height, radius, true);
  return noise;
}

static double at_depth(const double terms[3], double z) { return terms[0] + z * (terms[1] + z * terms[2]); }

static double warp_at(const pc_image *depth, int i, const double phases[2]) {
  int column = i % depth->width, row = i / depth->width;
  return sin(phases[0] + 2 * M_PI * column / depth->width) *
         sin(phases[1] + 1.5 * M_PI * row / depth->height);
}

// Of variance 1, with as much in every octave. It follows the ray's direction, so scans have it too.
static double wave_at(const pc_sensor *sensor, const pc_image *depth, int i) {
  pc_vec3 ray = pc_ray(depth, i % depth->width, i / depth->width);
  double direction[3] = {ray.x, ray.y, ray.z}, sum = 0;
  pc_normalize(direction);
  int octaves = 1 + ilogb(sensor->widest_wave / sensor->narrowest_wave);
  uint64_t state = ~(uint64_t)sensor->seed;
  for (int octave = 0; octave < octaves; octave++) {
    double frequency = (1 << octave) / pc_radians(sensor->widest_wave), at[3];
    for (int k = 0; k < 3; k++) at[k] = frequency * direction[k] + pc_uniform(&state);
    sum += pc_random_field(at, pc_random(&state));
  }
  return sum / (PC_FIELD_RMS * sqrt(octaves));
}

// Stereo matching is drawn to whole pixels of disparity, which are equal steps of inverse depth.
static double rippled(const pc_sensor *sensor, double z) {
  return 1 / (1 / z - sensor->ripple * sin(2 * M_PI / (z * sensor->ripple_period)));
}

bool pc_add_noise(pc_context *ctx, const pc_sensor *sensor, pc_image *depth, pc_labels *faces) {
  uint64_t state = (uint64_t)sensor->seed, other_state = ~state;
  const double phases[2] = {2 * M_PI * pc_uniform(&state), 2 * M_PI * pc_uniform(&other_state)};
  const float *noise = unit_noise(ctx, depth, sensor->blur, &state);
  for (int i = 0; i < faces->count && (i % POLL_PIXELS || pc_proceed(ctx)); i++) {
    double z = depth->data[i], draw = pc_uniform(&state), waviness = at_depth(sensor->waviness, z);
    if (z == 0) continue;
    if (sensor->ripple > 0) z = rippled(sensor, z);
    z += noise[i] * at_depth(sensor->sigma, z);
    if (waviness != 0) z += waviness * wave_at(sensor, depth, i);
    if (sensor->warp > 0) z *= 1 + sensor->warp * warp_at(depth, i, phases);
    if (sensor->step > 0) z = 1 / (sensor->step * round(1 / (sensor->step * z)));
    if (draw < sensor->holes + sensor->strays) {
      z *= draw < sensor->holes ? 0 : 1 + STRAY_SPREAD * (pc_uniform(&state) - 0.5);
      faces->data[i] = 0;
    }
    depth->data[i] = z >= PC_MIN_DEPTH && z <= PC_MAX_DEPTH ? (float)z : 0;
  }
  return !ctx->failed;
}
