// A map of heights, or of what is free and occupied, over a plane.
#include "shape/shape.h"

static bool place_of(const pc_source *source, int i, const pc_chart *chart, const pc_grid *grid,
                     double at[3]) {
  double point[3];
  if (!pc_source_point(source, i, point)) return false;
  pc_to_chart(chart, point, at);
  return at[2] <= grid->max_height;
}

static void cover_points(const pc_source *source, int count, const pc_chart *chart, pc_grid *grid) {
  double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, at[3];
  for (int i = 0; i < count; i++) {
    if (!place_of(source, i, chart, grid, at)) continue;
    for (int k = 0; k < 2; k++) {
      low[k] = pc_min(low[k], at[k]);
      high[k] = pc_max(high[k], at[k]);
    }
  }
  for (int k = 0; k < 2; k++) { // cells start on multiples of the spacing, so that two grids line up
    bool any = low[k] <= high[k];
    grid->window[k] = grid->spacing * (any ? floor(low[k] / grid->spacing) : 0);
    grid->window[k + 2] = grid->spacing * (any ? floor(high[k] / grid->spacing) + 1 : 1);
  }
}

static long long cells_along(const pc_grid *grid, int axis) {
  double cells = (grid->window[axis + 2] - grid->window[axis]) / grid->spacing;
  return (long long)pc_min(pc_max(ceil(cells - 1e-6), 1), INT32_MAX);
}

pc_image *pc_height_grid(pc_context *ctx, const pc_source *source, const pc_chart *chart, pc_grid *grid) {
  int count = source->depth ? pc_pixel_count(source->depth) : source->cloud->count;
  if (isnan(grid->window[0])) cover_points(source, count, chart, grid);
  long long width = cells_along(grid, 0), height = cells_along(grid, 1);
  if (width * height > PC_MAX_PIXELS) {
    pc_fail(ctx, "a grid of %lld x %lld cells is too large: raise 'spacing', or give a 'window'", width,
            height);
    return NULL;
  }
  pc_image *out = pc_image_new(ctx, PC_VALUES, (int)width, (int)height, 1);
  if (!out) return NULL;
  for (int i = 0; i < pc_pixel_count(out); i++) out->data[i] = NAN;
  for (int i = 0; i < count; i++) {
    double at[3];
    if (!place_of(source, i, chart, grid, at)) continue;
    double column = (at[0] - grid->window[0]) / grid->spacing,
           row = (grid->window[3] - at[1]) / grid->spacing;
    if (!(column >= 0 && column < out->width && row >= 0 && row <= out->height)) continue;
    float *cell = &out->data[pc_mini((int)row, out->height - 1) * out->width + (int)column];
    float value = grid->min_height > 0 ? (float)(fabs(at[2]) > grid->min_height) : (float)at[2];
    *cell = *cell > value ? *cell : value;
  }
  return out;
}
