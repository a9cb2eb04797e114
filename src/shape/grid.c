// A map of heights, or of what is free and occupied, over a plane.
#include "shape/shape.h"

enum { BLOCK = 256 };

// Consecutive points in the chart; NaN for "no data".
typedef struct {
  int count;
  double at[3][BLOCK];
} block;

// Stops at the end of an image's row, so that the loops vectorise.
static void load_block(const pc_source *source, int first, int count, const pc_chart *chart, block *b) {
  const pc_image *depth = source->depth;
  double points[BLOCK][3];
  int column = depth ? first % depth->width : 0, row = depth ? first / depth->width : 0;
  b->count = pc_mini(depth ? depth->width - column : count - first, BLOCK);
  for (int i = 0; depth && i < b->count; i++) pc_place_pixel(depth, column + i, row, points[i]);
  for (int i = 0; i < b->count; i++) {
    double at[3];
    pc_to_chart(chart, depth ? points[i] : source->cloud->points[first + i], at);
    for (int k = 0; k < 3; k++) b->at[k][i] = at[k];
  }
}

static void cover_points(const pc_source *source, int count, const pc_chart *chart, pc_grid *grid) {
  double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
  block b;
  for (int first = 0; first < count; first += b.count) {
    load_block(source, first, count, chart, &b);
    for (int i = 0; i < b.count; i++)
      for (int k = 0; k < 2 && b.at[2][i] <= grid->max_height && isfinite(b.at[2][i]); k++) {
        low[k] = pc_min(low[k], b.at[k][i]);
        high[k] = pc_max(high[k], b.at[k][i]);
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

static void fill_cells(const block *b, pc_grid grid, pc_image out) {
  int cells[BLOCK];
  for (int i = 0; i < b->count; i++) {
    double column = (b->at[0][i] - grid.window[0]) / grid.spacing,
           row = (grid.window[3] - b->at[1][i]) / grid.spacing;
    bool inside = (column >= 0) & (column < out.width) & (row >= 0) & (row <= out.height) &
                  (b->at[2][i] <= grid.max_height);
    cells[i] = pc_mini((int)(inside ? row : 0), out.height - 1) * out.width + (int)(inside ? column : -1);
  }
  for (int i = 0; i < b->count; i++) {
    float value = grid.min_height > 0 ? (float)(fabs(b->at[2][i]) > grid.min_height) : (float)b->at[2][i];
    if (cells[i] >= 0) out.data[cells[i]] = pc_maxf(out.data[cells[i]], value); // NaN gives way
  }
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
  block b;
  for (int first = 0; first < count; first += b.count) {
    load_block(source, first, count, chart, &b);
    fill_cells(&b, *grid, *out);
  }
  return out;
}
