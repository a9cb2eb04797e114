// Mean shift (Comaniciu and Meer 2002) of an image with up to three channels.
//
// Each pixel's features climb to the mean of those near them in a window, with a flat kernel. The
// window stays on its pixel, so that neighbours share vector loads.
#include "range/meanshift.h"

enum { CHUNK_TAPS = 1 << 17 };  // pixels times window size
static const float FAR = 1e18F; // stands for "no data": near nothing, yet its square is finite

typedef struct {
  const pc_image *image;
  const pc_meanshift_options *options;
  float *features[3]; // with a margin of "no data", so that no loop tests for the image's edge
  ptrdiff_t pitch;
  pc_modes modes;
} shifter;

static size_t padded_index(const shifter *s, int column, int row) {
  return (row + s->options->radius) * s->pitch + column + s->options->radius;
}

static void pad(const shifter *s, size_t size) {
  const pc_image *image = s->image;
  const pc_floats far = pc_splat(FAR), least = pc_splat(image->kind == PC_RANGE ? 0 : -FAR);
  size_t top = padded_index(s, 0, 0), bottom = padded_index(s, 0, image->height);
  for (int k = 0; k < 3; k++) {
    for (size_t i = 0; i < top; i++) s->features[k][i] = FAR;
    for (int row = 0; row < image->height; row++)
      for (int column = 0; column < s->pitch; column += PC_LANES) {
        pc_floats value = k < image->channels && column < image->width
                              ? pc_loadf(pc_channel(image, k) + (size_t)row * image->width + column)
                              : pc_splat(1);
        pc_mask valid = pc_first_lanes(image->width - column) & pc_less(least, value) & pc_less(value, far);
        pc_storef(s->features[k] + padded_index(s, column, row), pc_select(valid, value, far));
      }
    for (size_t i = bottom; i < size; i++) s->features[k][i] = FAR;
  }
}

static inline void shift_lanes(const shifter *s, int column, int row) {
  const pc_meanshift_options *o = s->options;
  size_t at = padded_index(s, column, row), out = (size_t)row * s->modes.pitch + column;
  pc_vectors mode = pc_load3(s->features, at);
  pc_floats reach = pc_splat((float)o->bandwidth), support = {0};
  if (s->image->scale) reach *= pc_loadf(s->image->scale + (size_t)row * s->image->width + column);
  pc_mask valid = pc_less(pc_higher(pc_higher(mode.x, mode.y), mode.z), pc_splat(FAR));
  reach = pc_select(valid, reach * reach, pc_splat(-1));
  for (int iteration = 0; iteration < o->iterations && pc_bits(valid); iteration++) {
    pc_vectors sum = pc_splat3((pc_vec3){0});
    support = pc_splat(0);
    for (int dy = -o->radius; dy <= o->radius; dy++)
      for (int dx = -o->radius; dx <= o->radius; dx++) {
        pc_vectors offset = pc_minus(pc_load3(s->features, at + dy * s->pitch + dx), mode);
        pc_mask near = pc_at_most(pc_dots(offset, offset), reach);
        sum = pc_add_where3(near, sum, offset), support = pc_add_where(near, support, pc_splat(1));
      }
    mode = pc_minus(mode, pc_times(sum, -1 / pc_higher(support, pc_splat(1))));
  }
  pc_storef(s->modes.at[0] + out, mode.x);
  pc_storef(s->modes.at[1] + out, mode.y), pc_storef(s->modes.at[2] + out, mode.z);
  pc_storef(s->modes.reach + out, reach * (float)pc_square(o->join)),
      pc_storef(s->modes.support + out, support);
}

static void shift_rows(void *data, pc_span rows) {
  const shifter s = *(shifter *)data;
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < s.image->width; column += PC_LANES) shift_lanes(&s, column, row);
}

pc_labels *pc_meanshift(pc_context *ctx, const pc_image *features, const pc_meanshift_options *options) {
  shifter s = {.image = features,
               .options = options,
               .modes.pitch = pc_ceil_div(features->width, PC_LANES) * PC_LANES};
  s.pitch = s.modes.pitch +
            (ptrdiff_t)pc_ceil_div(options->radius, PC_LANES) * PC_LANES; // one margin serves both sides
  size_t padded = s.pitch * (features->height + 2 * options->radius + 1),
         size = (size_t)s.modes.pitch * features->height;
  for (int k = 0; k < 3; k++)
    s.features[k] = PC_SCRATCH(ctx, float, padded), s.modes.at[k] = PC_SCRATCH(ctx, float, size);
  s.modes.reach = PC_SCRATCH(ctx, float, size), s.modes.support = PC_SCRATCH(ctx, float, size);
  pc_labels *out = pc_labels_on(ctx, features);
  if (ctx->failed) return NULL;
  pad(&s, padded);
  int chunk = pc_rows_in_chunk(features, CHUNK_TAPS / (int)pc_square(2 * options->radius + 1) / 2);
  return pc_parallel(ctx, shift_rows, &s, features->height, chunk) &&
                 pc_fill_modes(ctx, &s.modes, options, out) && pc_chart(ctx, out)
             ? out
             : NULL;
}

double *pc_region_means(pc_context *ctx, const pc_image *features, const pc_labels *labels) {
  int channels = features->channels;
  double *means = PC_ZEROED(ctx, double, (size_t)labels->top *channels);
  int *counts = PC_ZEROED(ctx, int, (size_t)labels->top *channels);
  if (ctx->failed) return NULL;
  for (int k = 0; k < channels; k++)
    for (int i = 0; i < labels->count; i++) {
      float value = pc_channel(features, k)[i];
      size_t at = (size_t)(labels->data[i] - 1) * channels + k;
      if (labels->data[i] && isfinite(value)) means[at] += value, counts[at]++;
    }
  for (size_t at = 0; at < (size_t)labels->top * channels; at++) means[at] /= counts[at];
  return means;
}
