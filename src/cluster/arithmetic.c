// Arithmetic on whole images. "No data" is NaN, so it passes through by itself.
#include "cluster/features.h"

enum { BLOCK = 1024, CHUNK = 1 << 15 }; // pixels

typedef struct {
  pc_operator operation;
  const pc_image *a, *b;
  pc_image *out;
  int32_t *marks;
} job;

// An operand with one pixel, or with one channel, stands for all.
static void read_block(const pc_image *image, int channel, int first, int count, float *out) {
  channel = pc_mini(channel, image->channels - 1);
  if (pc_pixel_count(image) > 1) {
    pc_read_channel(image, channel, first, count, out);
    return;
  }
  pc_read_channel(image, channel, 0, 1, out);
  for (int i = 1; i < count; i++) out[i] = out[0];
}

// The compiler makes a loop of each case.
PC_INLINE float apply(pc_operator operation, float a, float b) {
  return operation == PC_ADD        ? a + b
         : operation == PC_SUBTRACT ? a - b
         : operation == PC_MULTIPLY ? a * b
                                    : a / b;
}

static void combine(pc_operator operation, const float *a, const float *b, int count, float *restrict out) {
  if (operation != PC_POWER)
    for (int i = 0; i < count; i++) out[i] = apply(operation, a[i], b[i]);
  else // powf would make 1 of NaN to the power of 0
    for (int i = 0; i < count; i++)
      out[i] = isunordered(a[i], b[i]) ? NAN : b[i] == 2 ? a[i] * a[i] : powf(a[i], b[i]);
}

static void calculate(void *data, pc_span span) {
  const job *j = data;
  float a[BLOCK], b[BLOCK];
  for (int first = span.begin; first < span.end; first += BLOCK)
    for (int k = 0, count = pc_mini(BLOCK, span.end - first); k < j->out->channels; k++) {
      read_block(j->a, k, first, count, a);
      read_block(j->b, k, first, count, b);
      combine(j->operation, a, b, count, pc_channel(j->out, k) + first);
    }
}

// A constant shifts or stretches the features, and their scale follows. Nothing else says what the
// result's scale is.
static void carry_scale(pc_context *ctx, const job *j) {
  const pc_image *scaled = j->a->scale ? j->a : j->b, *other = j->a->scale ? j->b : j->a;
  bool stretched = j->operation == PC_MULTIPLY || (j->operation == PC_DIVIDE && scaled == j->a);
  bool shifted = j->operation == PC_ADD || j->operation == PC_SUBTRACT;
  if (!scaled->scale || pc_pixel_count(other) > 1 || !(stretched || shifted)) return;
  int count = pc_pixel_count(j->out);
  j->out->scale_for_each = scaled->scale_for_each || (stretched && other->channels > 1);
  j->out->scale = PC_KEEP(ctx, float, (size_t)count *(j->out->scale_for_each ? j->out->channels : 1));
  for (int k = 0; k < pc_scale_channels(j->out) && !ctx->failed; k++) {
    float factor =
        stretched ? fabsf(apply(j->operation, 1, other->data[pc_mini(k, other->channels - 1)])) : 1;
    if (!(factor > 0 && factor < INFINITY)) factor = 1; // the channel is now constant, or has no data
    const float *from = pc_scale_of(scaled, k);
    float *to = pc_scale_of(j->out, k);
    for (int i = 0; i < count; i++) to[i] = factor * from[i];
  }
}

pc_image *pc_calculate(pc_context *ctx, pc_operator operation, const pc_image *a, const pc_image *b) {
  const pc_image *model = pc_pixel_count(a) >= pc_pixel_count(b) ? a : b;
  job j = {operation, a, b, pc_image_like(ctx, model, PC_VALUES, pc_maxi(a->channels, b->channels)), NULL};
  if (!j.out || !pc_parallel(ctx, calculate, &j, pc_pixel_count(model), CHUNK)) return NULL;
  carry_scale(ctx, &j);
  return ctx->failed ? NULL : j.out;
}

static void compare(void *data, pc_span span) {
  const job *j = data;
  float a[BLOCK], b[BLOCK];
  for (int first = span.begin; first < span.end; first += BLOCK)
    for (int k = 0, count = pc_mini(BLOCK, span.end - first); k < pc_maxi(j->a->channels, j->b->channels);
         k++) {
      int32_t *marks = j->marks + first;
      read_block(j->a, k, first, count, a);
      read_block(j->b, k, first, count, b);
      for (int i = 0; i < count; i++) marks[i] = (k == 0 || marks[i]) & (a[i] < b[i]);
    }
}

pc_labels *pc_compare(pc_context *ctx, const pc_image *lower, const pc_image *higher) {
  pc_labels *out = pc_labels_on(ctx, pc_pixel_count(lower) >= pc_pixel_count(higher) ? lower : higher);
  if (!out) return NULL;
  out->top = 1;
  return pc_parallel(ctx, compare, &(job){.a = lower, .b = higher, .marks = out->data}, out->count, CHUNK)
             ? out
             : NULL;
}

pc_image *pc_magnitudes(pc_context *ctx, const pc_image *image) {
  pc_image *out = pc_image_like(ctx, image, PC_VALUES, image->channels);
  for (int k = 0, count = pc_pixel_count(image); out && k < image->channels; k++) {
    float *values = pc_channel(out, k);
    pc_read_channel(image, k, 0, count, values);
    for (int i = 0; i < count; i++) values[i] = fabsf(values[i]);
  }
  return out;
}

pc_image *pc_sum_channels(pc_context *ctx, const pc_image *image) {
  pc_image *out = pc_image_like(ctx, image, PC_VALUES, 1);
  if (!out) return NULL;
  int count = pc_pixel_count(image);
  pc_read_channel(image, 0, 0, count, out->data);
  for (int k = 1; k < image->channels; k++)
    for (int i = 0; i < count; i++) out->data[i] += pc_channel(image, k)[i];
  return out;
}

pc_image *pc_mask_image(pc_context *ctx, const pc_image *image, const pc_labels *mask, bool invert) {
  pc_image *out = pc_image_like(ctx, image, image->kind, image->channels);
  if (!pc_share(ctx, image->scale)) return NULL;
  out->scale = image->scale;
  out->scale_for_each = image->scale_for_each;
  const float no_data = image->kind == PC_RANGE ? 0 : NAN;
  for (int k = 0; k < image->channels; k++) {
    const float *from = pc_channel(image, k);
    float *to = pc_channel(out, k);
    for (int i = 0; i < mask->count; i++) to[i] = (mask->data[i] != 0) != invert ? from[i] : no_data;
  }
  return out;
}
