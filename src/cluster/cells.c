// Averages the channels of a plain image over square cells, from the top left. "No data" is left out.
#include "cluster/features.h"

enum { CHUNK_PIXELS = 1 << 15 };

typedef struct {
  const pc_image *image;
  pc_image *cells;
  int step;
  float *work; // for each worker: a row of sums, and one of counts
} job;

static void average_row(const job *j, const float *from, float *to, int row, float *restrict sums) {
  const int width = j->image->width, step = j->step;
  float *restrict counts = sums + width;
  memset(sums, 0, 2 * (size_t)width * sizeof *sums);
  for (int y = row * step; y < pc_mini((row + 1) * step, j->image->height); y++)
    for (int x = 0; x < width; x++) {
      float value = from[(size_t)y * width + x];
      bool valid = fabsf(value) < INFINITY;
      sums[x] += valid ? value : 0;
      counts[x] += valid ? 1.0F : 0;
    }
  for (int cell = 0; cell < j->cells->width; cell++) {
    float sum = 0, count = 0;
    for (int x = cell * step; x < pc_mini((cell + 1) * step, width); x++) {
      sum += sums[x];
      count += counts[x];
    }
    to[(size_t)row * j->cells->width + cell] = sum / count;
  }
}

static void average_rows(void *data, pc_span rows) {
  const job *j = data;
  float *work = j->work + 2 * (size_t)rows.worker * j->image->width;
  for (int row = rows.begin; row < rows.end; row++) {
    for (int k = 0; k < j->image->channels; k++)
      average_row(j, pc_channel(j->image, k), pc_channel(j->cells, k), row, work);
    for (int k = 0; k < pc_scale_channels(j->image); k++)
      average_row(j, pc_scale_of(j->image, k), pc_scale_of(j->cells, k), row, work);
  }
}

pc_image *pc_average_cells(pc_context *ctx, const pc_image *image, int step) {
  int width = pc_ceil_div(image->width, step), height = pc_ceil_div(image->height, step);
  job j = {image, pc_image_new(ctx, image->kind, width, height, image->channels), step,
           PC_SCRATCH(ctx, float, 2 * (size_t)pc_mini(pc_workers(ctx), height) * image->width)};
  if (ctx->failed) return NULL;
  j.cells->scale_for_each = image->scale_for_each;
  if (image->scale) j.cells->scale = PC_KEEP(ctx, float, (size_t)width *height *pc_scale_channels(image));
  return pc_parallel(ctx, average_rows, &j, height, pc_rows_in_chunk(image, CHUNK_PIXELS / step + 1))
             ? j.cells
             : NULL;
}
