// The .bin scans of KITTI, nuScenes and their like: a few floats a point, with no header.
#include "io/clouds.h"

enum { LEAST_WIDTH = 3, MOST_WIDTH = 16, PROBES = 1 << 14 };
static const double MAX_REFLECTANCE = 65535; // KITTI's runs to 1; converted scans keep their sensor's scale
static const double MAX_COORDINATE = 1e9;    // halves of doubles, read as floats, soon pass this

typedef struct {
  double mean, error;
} estimate;

// How much numbers that lie `lag` apart differ. The root keeps a few far points from deciding.
static estimate difference_at(pc_column values, size_t length, int lag) {
  double sum = 0, squares = 0, count = 0;
  for (size_t i = 0; i + lag < length && i < PROBES; i++) {
    double difference = fabs(pc_load(values, i) - pc_load(values, i + lag));
    if (!isfinite(difference)) continue;
    sum += sqrt(difference);
    squares += difference;
    count++;
  }
  return (estimate){sum / count, sqrt(pc_max(squares / count - pc_square(sum / count), 0) / count)};
}

// Numbers of one column are more alike than those of different ones, so the true width is the lag
// with the least difference. Returns one that beats `width` by three standard errors, or 0.
static int better_width(pc_column values, size_t length, int width) {
  estimate best = difference_at(values, length, width);
  int found = 0;
  for (int lag = LEAST_WIDTH; lag <= MOST_WIDTH && 2 * (size_t)lag <= length; lag++) {
    if (lag % width == 0 || length % lag) continue;
    estimate other = difference_at(values, length, lag);
    if (!(other.mean + 3 * hypot(other.error, best.error) < best.mean)) continue;
    best = other;
    found = lag;
  }
  return found;
}

// In most other layouts, coordinates land in the column of reflectance.
static bool is_scan(const pc_table *table) {
  const float *values = table->columns[0].values.data;
  bool plausible = true;
  for (long long i = 0; i < table->rows; i++) {
    const float *point = values + i * table->count;
    for (int k = 0; k < 3; k++) plausible &= !(fabsf(point[k]) > MAX_COORDINATE && isfinite(point[k]));
    plausible &= !(point[3] < 0 || point[3] > MAX_REFLECTANCE);
  }
  return plausible;
}

static bool add_columns(pc_context *ctx, const char *path, pc_column_names names, pc_table *table) {
  if (names.count)
    return pc_add_columns(ctx, table, pc_text_of(""), PC_F32, names.count) &&
           pc_name_columns(ctx, table, path, names);
  bool nuscenes = pc_has_extension(path, ".pcd.bin");
  return pc_add_named_columns(ctx, table, nuscenes ? "x y z intensity ring" : "x y z intensity", PC_F32);
}

bool pc_read_floats(pc_context *ctx, const char *path, pc_text file, pc_column_names names, pc_table *table) {
  static const char *const REMEDY = "name each float with the option 'columns'";
  if (!add_columns(ctx, path, names, table)) return false;
  int width = (int)table->count;
  int better =
      names.count ? 0 : better_width(pc_dense(file.at, PC_F32), pc_length(file) / sizeof(float), width);
  if (better) return pc_fail(ctx, "seems to have %d floats a point, not %d: %s", better, width, REMEDY);
  if (pc_length(file) % pc_row_size(table))
    return pc_fail(ctx, "is cut short, or has not %d floats a point: %s", width, REMEDY);
  table->rows = (long long)(pc_length(file) / pc_row_size(table));
  if (!pc_take_binary_rows(ctx, &file, table, false)) return false;
  // A lidar's scan is in the sensor's own frame. Rooms in this format have colours instead.
  for (int k = 0; k < width; k++)
    table->has_viewpoint |= pc_equals(pc_text_of(table->columns[k].name), "intensity");
  return names.count || is_scan(table) ||
         pc_fail(ctx, "is no KITTI scan of %d floats a point: %s", width, REMEDY);
}
