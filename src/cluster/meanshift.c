// Mean shift (Comaniciu and Meer 2002) of any features.
//
// Each item's features climb to the mean of those near them in a window, with a flat kernel. The
// window stays on its item, so that neighbours on a grid share vector loads.
#include "cluster/modes.h"

enum { CHUNK_TAPS = 1 << 16 }; // items times window size

typedef struct {
  pc_modes modes;
  float *features[PC_MAX_CHANNELS]; // with a margin of "no data", so that no loop tests for an edge
  ptrdiff_t pitch;
  int margin;
  int *taps; // on a grid: from a pixel to each of its window
} shifter;

static size_t padded_index(const shifter *s, int column, int row) {
  return (row + s->margin) * s->pitch + column + s->margin;
}

static void fill_with_no_data(float *values, size_t begin, size_t end) {
  for (size_t i = begin; i < end; i++) values[i] = NAN;
}

static void pad(const shifter *s, int channel, size_t size) {
  const pc_image *image = &s->modes.features;
  size_t done = 0;
  for (int row = 0; row < image->height; row++) {
    size_t at = padded_index(s, 0, row);
    fill_with_no_data(s->features[channel], done, at);
    pc_read_channel(image, channel, (size_t)row * image->width, image->width, s->features[channel] + at);
    done = at + image->width;
  }
  fill_with_no_data(s->features[channel], done, size);
}

static int list_taps(const shifter *s) {
  int count = 0, radius = s->margin;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++)
      if (!s->modes.options.checkered || (dx + dy) % 2 == 0) s->taps[count++] = dy * (int)s->pitch + dx;
  return count;
}

PC_INLINE pc_floats load_tap(const shifter *s, const pc_windows *windows, int channel, size_t at, int tap) {
  if (!windows) return pc_loadf(s->features[channel] + at + s->taps[tap]);
  pc_ints items = pc_loadi(windows->lists + tap * windows->pitch + at);
  return (pc_floats)pc_look_up((const int32_t *)s->features[channel], items);
}

// Moves the ball to the mean of the window's features inside it, and returns their number.
PC_INLINE pc_floats climb(const shifter *s, pc_form form, const pc_windows *windows, size_t at,
                          pc_ball *ball) {
  pc_floats sums[PC_MAX_CHANNELS], support = {0};
  for (int k = 0; k < form.channels; k++) sums[k] = pc_splat(0);
  for (int tap = 0; tap < s->modes.window; tap++) {
    pc_floats offsets[PC_MAX_CHANNELS];
    for (int k = 0; k < form.channels; k++) offsets[k] = load_tap(s, windows, k, at, tap);
    pc_mask inside = pc_in_ball(ball, form, offsets);
    for (int k = 0; k < form.channels; k++) sums[k] = pc_add_where(inside, sums[k], offsets[k]);
    support = pc_add_where(inside, support, pc_splat(1));
  }
  pc_floats share = 1 / pc_higher(support, pc_splat(1));
  for (int k = 0; k < form.channels; k++) ball->centre[k] += sums[k] * share;
  return support;
}

PC_INLINE void shift_lanes(const shifter *s, pc_form form, const pc_windows *windows, int column, int row) {
  const pc_modes *modes = &s->modes;
  size_t at = padded_index(s, column, row), out = (size_t)row * modes->pitch + column;
  pc_ball ball;
  const pc_floats first = pc_loadf(s->features[0] + at);
  for (int k = 0; k < form.channels; k++) ball.centre[k] = pc_loadf(s->features[k] + at);
  pc_size_ball(&ball, form, &modes->features, (size_t)row * modes->features.width + column, true,
               (float)modes->options.bandwidth);
  pc_floats support = {0};
  if (pc_bits(pc_less(first, pc_splat(INFINITY)))) // some lane has data
    for (int iteration = 0; iteration < modes->options.iterations; iteration++)
      support = climb(s, form, windows, at, &ball);
  for (int k = 0; k < form.channels; k++) pc_storef(modes->at[k] + out, ball.centre[k]);
  pc_storef(modes->support + out, support);
}

// The span counts vectors, row by row.
static void shift_vectors(void *data, pc_span span) {
  const shifter s = *(shifter *)data;
  const pc_form form = pc_form_of(&s.modes);
  int across = s.modes.pitch / PC_LANES, row = span.begin / across, column = span.begin % across * PC_LANES;
  for (int i = span.begin; i < span.end; i++) {
    if (pc_is_usual(form) && !s.modes.windows)
      shift_lanes(&s, PC_USUAL_FORM, NULL, column, row);
    else if (form.channels == 3 && !s.modes.windows)
      shift_lanes(&s, (pc_form){3, true, -1}, NULL, column, row);
    else
      shift_lanes(&s, form, s.modes.windows, column, row);
    column = column + PC_LANES < s.modes.pitch ? column + PC_LANES : 0;
    row += column == 0;
  }
}

bool pc_meanshift(pc_context *ctx, const pc_image *features, const pc_windows *windows,
                  const pc_meanshift_options *options, pc_labels *out) {
  shifter s = {.modes = {.features = *features, .options = *options, .windows = windows},
               .margin = windows ? 0 : options->radius};
  s.modes.pitch = pc_ceil_div(features->width, PC_LANES) * PC_LANES;
  s.pitch =
      s.modes.pitch + (ptrdiff_t)pc_ceil_div(s.margin, PC_LANES) * PC_LANES; // one margin serves both sides
  size_t padded = padded_index(&s, s.margin + PC_SHORT_TABLE, features->height + s.margin);
  size_t size = (size_t)s.modes.pitch * features->height;
  for (int k = 0; k < features->channels; k++) {
    s.features[k] = PC_SCRATCH(ctx, float, padded);
    s.modes.at[k] = PC_SCRATCH(ctx, float, size);
  }
  s.modes.support = PC_SCRATCH(ctx, float, size);
  s.taps = PC_SCRATCH(ctx, int, (size_t)pc_square(2 * s.margin + 1));
  if (ctx->failed) return false;
  for (int k = 0; k < features->channels; k++) pad(&s, k, padded);
  s.modes.window = windows ? windows->size : list_taps(&s);
  int chunk = CHUNK_TAPS / PC_LANES / (s.modes.window + 1) + 1;
  return pc_parallel(ctx, shift_vectors, &s, (int)(size / PC_LANES), chunk) &&
         pc_fill_modes(ctx, &s.modes, out);
}
