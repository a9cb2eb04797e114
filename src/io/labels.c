// Labels as a 16-bit grey PNG, a NumPy array, or text with one label a line.
#include "io/images.h"
#include "io/npy.h"
#include "io/raster.h"

static pc_labels *make_labels(pc_context *ctx, pc_column values, long long count, long long width) {
  if (ctx->failed || !pc_check_count(ctx, count)) return NULL;
  pc_labels *labels = pc_labels_new(ctx, (int)count);
  if (!labels) return NULL;
  if (width && count) {
    labels->width = (int)width;
    labels->height = (int)(count / width);
  }
  if (pc_fill_labels(labels, values)) return labels;
  long long i = 0;
  while (labels->data[i] >= 0 && labels->data[i] == pc_load(values, i)) i++;
  pc_fail(ctx, "entry %lld is %g, but labels are whole numbers from 0 (none) up", i + 1, pc_load(values, i));
  return NULL;
}

static pc_labels *read_raster(pc_context *ctx, pc_text file) {
  pc_raster raster;
  if (!pc_decode_raster(ctx, file, &raster)) return NULL;
  if (raster.channels > 1 || raster.lossy)
    pc_fail(ctx, "is a %s%s, not labels, which are exact grey values or palette indices",
            raster.channels > 1 ? "colour " : "", raster.format);
  return make_labels(ctx, raster.values, (long long)raster.width * raster.height, raster.width);
}

static pc_labels *read_npy(pc_context *ctx, pc_text file) {
  pc_npy array;
  if (!pc_read_npy(ctx, file, &array)) return NULL;
  if (array.fields.count || array.rank > 2) pc_fail(ctx, "is not a plain array of N or H x W labels");
  return make_labels(ctx, array.values, array.fields.rows, array.rank == 2 ? array.shape[1] : 0);
}

// Words are numbered from 1. One among numbers is more likely damage than a name.
static pc_labels *labels_of_column(pc_context *ctx, const pc_table_column *column, long long rows) {
  const pc_blob *list = column->words;
  for (size_t at = 0; list && at < list->size; at += strlen(list->bytes + at) + 1)
    if (pc_parse_number(pc_text_of(list->bytes + at), &(double){0}))
      pc_fail(ctx, "has both words and numbers as labels: \"%.40s\" and %.40s", list->bytes,
              list->bytes + at);
  return make_labels(ctx, column->values, rows, 0);
}

static pc_labels *read_text(pc_context *ctx, pc_text file) {
  pc_table table = {0};
  if (!pc_decode_text(ctx, &file) || !pc_read_delimited(ctx, file, 1, (pc_column_names){0}, &table))
    return NULL;
  for (size_t c = 0; c < table.count; c++)
    if (table.count == 1 || pc_equals(pc_text_of(table.columns[c].name), "label"))
      return labels_of_column(ctx, &table.columns[c], table.rows);
  pc_fail(ctx, "has %zu columns, and none is called \"label\"", table.count);
  return NULL;
}

pc_labels *pc_read_labels(pc_context *ctx, const char *path, const char *array) {
  pc_text file;
  if (!pc_read_file(ctx, path, &file) || (pc_is_zip(file) && !pc_unpack_npz(ctx, &file, array, "")))
    return NULL;
  return (pc_is_raster(file) ? read_raster : pc_is_npy(file) ? read_npy : read_text)(ctx, file);
}

static bool write_png(pc_context *ctx, const char *path, const pc_labels *labels) {
  if (!labels->width) return pc_fail(ctx, "these labels have no grid: write them as .txt");
  pc_raster png = {0};
  if (!pc_raster_new(ctx, &png, labels->width, labels->height, 1, PC_U16) ||
      !pc_convert(png.values, pc_dense(labels->data, PC_I32), labels->count))
    return pc_fail(ctx, "a PNG holds labels up to 65535, not %d: write them as .txt", labels->top);
  return pc_write_png(ctx, path, &png);
}

static bool emit_text(pc_context *ctx, FILE *out, const void *table) {
  return pc_emit_text_rows(ctx, out, table, ' ');
}

bool pc_write_labels(pc_context *ctx, const char *path, const pc_labels *labels) {
  pc_table_column column = {.type = PC_I32, .values = pc_dense(labels->data, PC_I32)};
  pc_table table = {.rows = labels->count,
                    .width = labels->width,
                    .height = labels->height,
                    .columns = &column,
                    .count = 1};
  if (pc_has_extension(path, ".png")) return write_png(ctx, path, labels);
  if (pc_has_extension(path, ".npy")) return pc_write_file(ctx, path, pc_emit_npy_array, &table);
  if (pc_has_extension(path, ".txt") || pc_has_extension(path, ".csv"))
    return pc_write_file(ctx, path, emit_text, &table);
  return pc_fail(ctx, "labels are written as .png, .npy, .txt or .csv");
}
