#include "draw/draw.h"

#include "base/order.h"
#include "base/overlap.h"

enum { COLOURS = 18, NEAR = 3 }; // labels this many pixels apart are neighbours too
static const float PALETTE[COLOURS][3] = {
    {70, 130, 235},  {245, 150, 40},  {60, 185, 85},   {230, 60, 70},   {165, 100, 225}, {245, 225, 60},
    {55, 210, 215},  {245, 125, 195}, {150, 100, 50},  {175, 235, 120}, {20, 125, 125},  {185, 30, 140},
    {175, 205, 255}, {135, 145, 25},  {255, 200, 165}, {85, 60, 190},   {150, 25, 30},   {225, 255, 225}};
static const float CLEAR = 130; // the distance between two colours that nobody confuses
static const float UNLABELLED = 0.45F, TINT = 0.45F, EDGE = 0.35F; // brightness over a picture; of a border

static float contrast(int a, int b) {
  return sqrtf(pc_squaref(PALETTE[a][0] - PALETTE[b][0]) + pc_squaref(PALETTE[a][1] - PALETTE[b][1]) +
               pc_squaref(PALETTE[a][2] - PALETTE[b][2]));
}

// Pairs of neighbouring labels, keyed by the higher one.
static pc_ranked *list_neighbours(pc_context *ctx, const pc_labels *labels, int *count) {
  const int shifts[4] = {1, labels->width, NEAR, NEAR * labels->width};
  const pc_overlap *lists[4] = {0};
  int counts[4] = {0};
  for (int s = 0; s < 4 && labels->width; s++) {
    pc_labels before = {.count = labels->count - shifts[s], .data = labels->data};
    if (before.count > 0)
      lists[s] = pc_overlaps(ctx, &before, &(pc_labels){.data = labels->data + shifts[s]}, &counts[s]);
  }
  pc_ranked *pairs = PC_SCRATCH(ctx, pc_ranked, (size_t)counts[0] + counts[1] + counts[2] + counts[3]);
  for (int s = 0; pairs && s < 4; s++)
    for (const pc_overlap *o = lists[s]; counts[s] && o < lists[s] + counts[s]; o++)
      if (o->a && o->b && o->a != o->b)
        pairs[(*count)++] = (pc_ranked){pc_maxi(o->a, o->b), pc_mini(o->a, o->b)};
  pc_sort_ranked(pairs, *count);
  return pairs;
}

// A label takes its own colour of the palette if that is clear of its lower neighbours', or else
// the next that is, or else the clearest.
static uint8_t *choose_colours(pc_context *ctx, const pc_labels *labels) {
  int count = 0, next = 0;
  const pc_ranked *pairs = pc_check_dense(ctx, labels) ? list_neighbours(ctx, labels, &count) : NULL;
  uint8_t *colours = pairs ? PC_ZEROED(ctx, uint8_t, labels->top + 1) : NULL;
  for (int label = 1; colours && label <= labels->top; label++) {
    bool taken[COLOURS] = {false};
    for (; next < count && pairs[next].key == label; next++) taken[colours[pairs[next].item]] = true;
    float best = -1;
    for (int k = 0; k < COLOURS && best < CLEAR; k++) {
      int colour = (label - 1 + k) % COLOURS;
      float least = CLEAR;
      for (int other = 0; other < COLOURS; other++)
        least = taken[other] ? pc_minf(least, contrast(colour, other)) : least;
      if (least > best) best = least, colours[label] = (uint8_t)colour;
    }
  }
  return colours;
}

// For each of `count` pixels along a side, the cell that its middle lies in. One more repeats the last.
static int *stretched(pc_context *ctx, int cells, int count) {
  int *cell = PC_SCRATCH(ctx, int, count + 1);
  for (int i = 0; cell && i <= count; i++) cell[i] = (int)((pc_mini(i, count - 1) + 0.5) * cells / count);
  return cell;
}

// Runs of one label take one colour, so that the loop over their pixels vectorises.
static void tint_run(const pc_image *canvas, size_t begin, size_t end, const float *colour) {
  for (int k = 0; k < 3; k++) {
    float *out = pc_channel(canvas, k), base = colour ? colour[k] * (1 - TINT) : 0;
    float gain = colour ? colour[k] * TINT / 255 : UNLABELLED;
    for (size_t i = begin; i < end; i++) out[i] = base + gain * pc_maxf(out[i], 0);
  }
}

bool pc_tint(pc_context *ctx, pc_image *canvas, const pc_labels *labels) {
  const uint8_t *colours = choose_colours(ctx, labels);
  const int *columns = stretched(ctx, labels->width, canvas->width),
            *rows = stretched(ctx, labels->height, canvas->height);
  for (size_t y = 0, width = canvas->width; !ctx->failed && y < (size_t)canvas->height; y++) {
    const int32_t *row = labels->data + rows[y] * labels->width;
    for (size_t begin = 0, end = 0; begin < width; begin = end) {
      int label = row[columns[begin]];
      while (end < width && row[columns[end]] == label) end++;
      tint_run(canvas, y * width + begin, y * width + end, label ? PALETTE[colours[label]] : NULL);
    }
  }
  return !ctx->failed;
}

bool pc_darken_borders(pc_context *ctx, pc_image *canvas, const pc_labels *labels) {
  const int *columns = stretched(ctx, labels->width, canvas->width),
            *rows = stretched(ctx, labels->height, canvas->height);
  for (int y = 0; !ctx->failed && y < canvas->height; y++) {
    const int32_t *row = labels->data + rows[y] * labels->width,
                  *below = labels->data + rows[y + 1] * labels->width;
    for (int x = 0; x < canvas->width; x++) {
      if (row[columns[x + 1]] == row[columns[x]] && below[columns[x]] == row[columns[x]]) continue;
      for (int k = 0; k < 3; k++) pc_channel(canvas, k)[y * canvas->width + x] *= EDGE;
    }
  }
  return !ctx->failed;
}

pc_image *pc_paint_labels(pc_context *ctx, const pc_labels *labels) {
  const uint8_t *colours = choose_colours(ctx, labels);
  pc_image *image = pc_image_new(ctx, PC_COLOURS, labels->width ? labels->width : labels->count,
                                 pc_maxi(labels->height, 1), 3);
  for (int k = 0; !ctx->failed && k < 3; k++) {
    float *out = pc_channel(image, k);
    for (int i = 0; i < labels->count; i++)
      out[i] = labels->data[i] ? PALETTE[colours[labels->data[i]]][k] : 0;
  }
  return image;
}
