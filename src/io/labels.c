// Labels as a 16-bit grey PNG, or as text with one label a line.
#include "io/images.h"
#include "io/png_file.h"
#include "io/text.h"

static pc_labels *read_png(pc_context *ctx, pc_text file) {
  pc_png png;
  if (!pc_read_png(ctx, file, "labels, which are grey values or palette indices", &png)) return NULL;
  pc_labels *labels = pc_labels_on(ctx, &(pc_image){.width = png.width, .height = png.height});
  if (labels) pc_fill_labels(labels, png.values);
  return labels;
}

static pc_labels *read_text(pc_context *ctx, pc_text file) {
  return pc_fail(ctx, "text %p", file.at), NULL;
}

pc_labels *pc_read_labels(pc_context *ctx, const char *path) {
  pc_text file;
  if (!pc_read_file(ctx, path, &file)) return NULL;
  return pc_is_png(file) ? read_png(ctx, file) : read_text(ctx, file);
}

static bool write_png(pc_context *ctx, const char *path, const pc_labels *labels) {
  if (!labels->width) return pc_fail(ctx, "these labels have no grid: write them as .txt");
  pc_png png = {labels->width, labels->height, 1, false, pc_dense(PC_SCRATCH(ctx, uint16_t, labels->count), PC_U16)};
  if (ctx->failed || !pc_convert(png.values, pc_dense(labels->data, PC_I32), labels->count))
    return pc_fail(ctx, "a PNG holds labels up to 65535, not %d: write them as .txt", labels->top);
  return pc_write_png(ctx, path, &png);
}

static bool emit_text(pc_context *ctx, FILE *out, const void *subject) {
  const pc_labels *labels = subject;
  char buffer[BUFSIZ], *at = buffer;
  for (int i = 0; i < labels->count; i++) {
    at = pc_format_number(at, labels->data[i], false);
    *at++ = '\n';
    if (i + 1 < labels->count && at < buffer + sizeof buffer - PC_NUMBER_ROOM) continue;
    fwrite(buffer, 1, at - buffer, out);
    at = buffer;
    if (!pc_proceed(ctx)) return false;
  }
  return true;
}

bool pc_write_labels(pc_context *ctx, const char *path, const pc_labels *labels) {
  if (pc_has_extension(path, ".png")) return write_png(ctx, path, labels);
  if (pc_has_extension(path, ".txt") || pc_has_extension(path, ".csv")) return pc_write_file(ctx, path, emit_text, labels);
  return pc_fail(ctx, "labels are written as .png, .txt or .csv");
}
