// COLMAP's points3D.txt. A line has a point's id, place, colour and error, and then its track: a
// pair of numbers for each image that saw it.
#include "io/clouds.h"

enum { FIXED = 8, SLOTS };

bool pc_is_colmap(const char *path, pc_text file) {
  return pc_has_magic(file, "# 3D point list") || pc_has_extension(path, "points3D.txt");
}

static bool read_point(pc_text line, double point[SLOTS]) {
  long long track = 0;
  for (int k = 0; k < FIXED; k++)
    if (!pc_parse_number(pc_take_word(&line), &point[k])) return false;
  for (pc_text word; pc_length(word = pc_take_word(&line)); track++)
    if (!pc_parse_number(word, &(double){0})) return false;
  point[FIXED] = (double)track / 2;
  return track % 2 == 0;
}

bool pc_read_colmap(pc_context *ctx, pc_text file, pc_table *table) {
  static const pc_type TYPES[SLOTS] = {PC_I64, PC_F64, PC_F64, PC_F64, PC_I32,
                                       PC_I32, PC_I32, PC_F64, PC_I32};
  double(*points)[SLOTS] = pc_scratch(ctx, pc_most_rows(file, FIXED), sizeof *points);
  if (!pc_add_named_columns(ctx, table, "id x y z red green blue error track_length", PC_F64)) return false;
  for (int k = 0; k < SLOTS; k++) {
    table->columns[k].type = TYPES[k];
    table->columns[k].values = pc_component(pc_dense(points, PC_F64), k, SLOTS);
  }
  for (pc_text rest = file, line; pc_proceed(ctx) && pc_length(line = pc_take_filled_line(&rest));)
    if (!pc_has_magic(line, "#") && !read_point(line, points[table->rows++]))
      return pc_fail(ctx, "line %ld: \"%.*s\" is no point of COLMAP's", pc_line_number(file, line.at),
                     PC_QUOTE(line));
  return !ctx->failed;
}
