// Mean-shift superpixels (Comaniciu and Meer 2002) of an image with up to three channels.
//
// Each pixel's features climb to the mean of those near them in a window, with a flat kernel. The
// window stays on its pixel, so that neighbours share vector loads. Touching pixels whose modes
// lie close to a seed's then make a superpixel; pixels with the most support are the first seeds.
#include "range/range.h"

enum { CHUNK_PIXELS = 1 << 11 };
static const float FAR = 1e18F; // stands for "no data": near nothing, yet its square is finite
static const float STRONG_SUPPORT = 0.75F, WEAK_SUPPORT = 0.2F; // shares of the window

// The grids have a margin of "no data", so that no loop tests for the image's edge.
typedef struct {
  const pc_image *image;
  const pc_meanshift_options *options;
  int margin, pitch;
  float *features[3], *modes[3];
  float *reach;   // the squared bandwidth
  float *support; // the share of its window that a mode draws on
  int32_t *labels;
  int *stack;
} shifter;

static int padded_index(const shifter *s, int column, int row) { return (row + s->margin) * s->pitch + column + s->margin; }

static void pad_rows(shifter *s, pc_span rows) {
  const pc_image *image = s->image;
  int width = image->width;
  float bandwidth = (float)s->options->bandwidth;
  for (int row = rows.begin; row < rows.end; row++) {
    int at = padded_index(s, 0, row), first = row * width;
    float *reach = s->reach + at;
    for (int i = 0; i < width; i++) reach[i] = pc_squaref(image->scale ? bandwidth * image->scale[first + i] : bandwidth);
    for (int k = 0; k < 3; k++) {
      const float *from = pc_channel(image, pc_mini(k, image->channels - 1)) + first;
      float *to = s->features[k] + at, weight = k < image->channels ? 1 : 0, least = image->kind == PC_RANGE ? 0 : -FAR;
      PC_SIMD for (int i = 0; i < width; i++) {
        bool valid = (from[i] > least) & (from[i] < FAR);
        to[i] = valid ? weight * from[i] : FAR;
        reach[i] = valid ? reach[i] : -1;
      }
    }
  }
}
PC_KERNEL(pad_rows);

static inline void shift_block(const shifter *s, int at) {
  int radius = s->options->radius;
  const float *reach = s->reach + at, *f0 = s->features[0] + at, *f1 = s->features[1] + at, *f2 = s->features[2] + at;
  float m0[PC_LANES], m1[PC_LANES], m2[PC_LANES], support[PC_LANES] = {0};
  PC_SIMD for (int i = 0; i < PC_LANES; i++) m0[i] = f0[i], m1[i] = f1[i], m2[i] = f2[i];
  for (int iteration = 0; iteration < s->options->iterations; iteration++) {
    float s0[PC_LANES] = {0}, s1[PC_LANES] = {0}, s2[PC_LANES] = {0}, count[PC_LANES] = {0};
    for (int dy = -radius; dy <= radius; dy++)
      for (ptrdiff_t offset = dy * s->pitch - radius; offset <= dy * s->pitch + radius; offset++) {
        PC_SIMD for (int i = 0; i < PC_LANES; i++) {
          float d0 = f0[offset + i] - m0[i], d1 = f1[offset + i] - m1[i], d2 = f2[offset + i] - m2[i];
          bool near = d0 * d0 + d1 * d1 + d2 * d2 <= reach[i];
          s0[i] += near ? d0 : 0, s1[i] += near ? d1 : 0, s2[i] += near ? d2 : 0, count[i] += near ? 1 : 0;
        }
      }
    PC_SIMD for (int i = 0; i < PC_LANES; i++) {
      float share = 1 / pc_maxf(count[i], 1);
      m0[i] += s0[i] * share, m1[i] += s1[i] * share, m2[i] += s2[i] * share, support[i] = count[i];
    }
  }
  memcpy(s->modes[0] + at, m0, sizeof m0), memcpy(s->modes[1] + at, m1, sizeof m1), memcpy(s->modes[2] + at, m2, sizeof m2);
  memcpy(s->support + at, support, sizeof support);
}

static void shift_rows(shifter *s, pc_span rows) {
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < s->image->width; column += PC_LANES) shift_block(s, padded_index(s, column, row));
}
PC_KERNEL(shift_rows);

typedef struct {
  int left, top, right, bottom;
} box;

typedef struct {
  pc_vec3 mode;
  float reach;
} seed;

static inline bool joins(const shifter *s, seed from, int at) {
  pc_vec3 d = {s->modes[0][at] - from.mode.x, s->modes[1][at] - from.mode.y, s->modes[2][at] - from.mode.z};
  return !s->labels[at] && pc_dot3(d, d) <= from.reach;
}

// Floods from a seed, and returns how many pixels it took; they are left on the stack.
static int flood(const shifter *s, box tile, int column, int row, int label) {
  int at = padded_index(s, column, row), count = 0;
  seed from = {{s->modes[0][at], s->modes[1][at], s->modes[2][at]}, s->reach[at] * (float)pc_square(s->options->join)};
  int *columns = s->stack, *rows = columns + (tile.right - tile.left) * (tile.bottom - tile.top);
  s->labels[at] = label, columns[0] = column, rows[count++] = row;
  for (int head = 0; head < count; head++) {
    int x = columns[head], y = rows[head];
    at = padded_index(s, x, y);
    if (x > tile.left && joins(s, from, at - 1)) s->labels[at - 1] = label, columns[count] = x - 1, rows[count++] = y;
    if (x + 1 < tile.right && joins(s, from, at + 1)) s->labels[at + 1] = label, columns[count] = x + 1, rows[count++] = y;
    if (y > tile.top && joins(s, from, at - s->pitch)) s->labels[at - s->pitch] = label, columns[count] = x, rows[count++] = y - 1;
    if (y + 1 < tile.bottom && joins(s, from, at + s->pitch)) s->labels[at + s->pitch] = label, columns[count] = x, rows[count++] = y + 1;
  }
  if (count < s->options->min_size)
    for (int k = 0; k < count; k++) s->labels[padded_index(s, columns[k], rows[k])] = -1;
  return count;
}

static int fill_tile(const shifter *s, box tile, int top) {
  float window = (float)pc_square(2 * s->options->radius + 1);
  const float supports[] = {STRONG_SUPPORT * window, pc_maxf(pc_minf(WEAK_SUPPORT * window, (float)s->options->min_size), 1)};
  for (int pass = 0; pass < 2; pass++)
    for (int row = tile.top; row < tile.bottom; row++)
      for (int column = tile.left; column < tile.right; column++) {
        int at = padded_index(s, column, row);
        if (s->labels[at] || s->support[at] < supports[pass]) continue;
        top += flood(s, tile, column, row, top + 1) >= s->options->min_size;
      }
  return top;
}

static void fill(const shifter *s, pc_labels *out, int side) {
  int across = pc_ceil_div(out->width, side), down = pc_ceil_div(out->height, side);
  for (long y = 0; y < down; y++)
    for (long x = 0; x < across; x++) {
      box tile = {(int)(x * out->width / across), (int)(y * out->height / down), (int)((x + 1) * out->width / across),
                  (int)((y + 1) * out->height / down)};
      out->top = fill_tile(s, tile, out->top);
    }
  for (int row = 0; row < out->height; row++)
    for (int i = 0; i < out->width; i++) out->data[row * out->width + i] = pc_maxi(s->labels[padded_index(s, i, row)], 0);
}

pc_labels *pc_meanshift(pc_context *ctx, const pc_image *features, const pc_meanshift_options *options) {
  shifter s = {.image = features, .options = options, .margin = options->radius};
  s.pitch = pc_ceil_div(features->width, PC_LANES) * PC_LANES + 2 * s.margin;
  size_t size = (size_t)s.pitch * (features->height + 2 * s.margin);
  for (int k = 0; k < 3; k++) s.features[k] = PC_SCRATCH(ctx, float, size), s.modes[k] = PC_SCRATCH(ctx, float, size);
  s.reach = PC_ZEROED(ctx, float, size), s.support = PC_SCRATCH(ctx, float, size);
  s.labels = PC_ZEROED(ctx, int32_t, size);
  s.stack = PC_SCRATCH(ctx, int, 2 * size);
  pc_labels *out = pc_labels_on(ctx, features);
  if (ctx->failed) return NULL;
  for (int k = 0; k < 3; k++)
    for (size_t i = 0; i < size; i++) s.features[k][i] = FAR;
  pc_serial(&pad_rows_kernel, &s, features->height);
  if (!pc_parallel(ctx, &shift_rows_kernel, &s, features->height, pc_rows_in_chunk(features, CHUNK_PIXELS))) return NULL;
  fill(&s, out, options->tile ? options->tile : pc_maxi(out->width, out->height));
  return out;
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
