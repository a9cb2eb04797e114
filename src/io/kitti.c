// KITTI's Velodyne scans: x, y, z and reflectance as floats, with no header.
#include "io/clouds.h"

static const double MAX_REFLECTANCE = 65535; // KITTI's runs to 1; converted scans keep their sensor's scale

bool pc_read_kitti(pc_context *ctx, pc_text file, pc_table *table) {
  for (pc_text names = pc_text_of("x y z intensity"); pc_length(names);)
    if (!pc_add_columns(ctx, table, pc_take_word(&names), PC_F32, 1)) return false;
  if (pc_length(file) % pc_row_size(table))
    return pc_fail(ctx, "is cut short or no KITTI scan: its size is no multiple of 16 bytes");
  table->rows = (long long)(pc_length(file) / pc_row_size(table));
  if (!pc_take_binary_rows(ctx, &file, table, false)) return false;
  // In any other layout, coordinates land in this column.
  const float *values = table->columns[3].values.data;
  for (long long i = 0; i < table->rows; i++)
    if (values[4 * i] < 0 || values[4 * i] > MAX_REFLECTANCE)
      return pc_fail(ctx,
                     "is no KITTI scan of four floats a point: point %lld would have a reflectance of %g",
                     i + 1, values[4 * i]);
  return true;
}
