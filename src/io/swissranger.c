// SwissRanger text exports: rasters of numbers, each under a title that starts with "%".
#include "io/clouds.h"
#include "io/images.h"

enum { Z, X, Y, AMPLITUDE, CONFIDENCE, SECTIONS };
static const char *const TITLES[SECTIONS] = {"Distance", "xVector", "yVector", "Amplitude", "Confidence"};

// A pixel is dropped when the camera gives it under this share of its best confidence. Ranges
// that have wrapped around come back weak for their apparent distance, so they go too.
static const float MIN_CONFIDENCE = 0.5F;

typedef struct {
  float *values;
  size_t count, capacity;
  int width;
  bool titled;
} section;

static bool read_row(pc_context *ctx, pc_text file, pc_text line, section *s) {
  size_t before = s->count;
  for (pc_text word; pc_length(word = pc_take_word(&line));) {
    double value;
    if (!pc_parse_number(word, &value) && pc_scan_number(word, ',', &value) != word.end)
      return pc_fail(ctx, "line %ld: \"%.*s\" is not a number", pc_line_number(file, word.at),
                     PC_QUOTE(word));
    if (s->count == PC_MAX_PIXELS) return pc_check_size(ctx, PC_MAX_PIXELS + 1, 1);
    if (s->count == s->capacity) s->values = pc_grow(ctx, s->values, &s->capacity, sizeof *s->values);
    if (ctx->failed) return false;
    s->values[s->count++] = (float)value;
  }
  int width = (int)(s->count - before);
  if (before == 0) s->width = width;
  return width == s->width || pc_fail(ctx, "line %ld has %d numbers, but the lines above have %d",
                                      pc_line_number(file, line.at), width, s->width);
}

static bool read_sections(pc_context *ctx, pc_text file, section sections[SECTIONS]) {
  section *current = NULL;
  for (pc_text rest = file; pc_length(rest) && pc_proceed(ctx);) {
    pc_text line = pc_trim(pc_take_line(&rest));
    if (pc_has_magic(line, "%")) {
      current = NULL;
      for (int k = 0; k < SECTIONS; k++)
        if (pc_contains(line, TITLES[k])) current = &sections[k];
      if (current && current->count)
        return pc_fail(ctx, "line %ld starts a second frame", pc_line_number(file, line.at));
      if (current) current->titled = true;
    } else if (current && pc_length(line)) {
      read_row(ctx, file, line, current);
    }
  }
  return !ctx->failed;
}

bool pc_is_swissranger(pc_text file) {
  if (pc_length(file) > 4096) file.end = file.at + 4096;
  while (pc_length(file)) {
    pc_text line = pc_trim(pc_take_line(&file));
    if (pc_length(line) < 64 && pc_contains(line, "%") && pc_contains(line, "Calibrated Distance"))
      return true;
  }
  return false;
}

static pc_image *read_frame(pc_context *ctx, pc_text file, section s[SECTIONS]) {
  if (!read_sections(ctx, file, s)) return NULL;
  for (int k = 0; k < SECTIONS; k++) {
    if (!s[k].count && k <= Y) pc_fail(ctx, "has no \"%% Calibrated %s\" section", TITLES[k]);
    if (s[k].titled && (s[k].count != s[Z].count || s[k].width != s[Z].width))
      pc_fail(ctx, "its %s section has %zu numbers, but its Distance section has %zu", TITLES[k], s[k].count,
              s[Z].count);
  }
  pc_image *image = ctx->failed ? NULL : pc_image_with_rays(ctx, s[Z].width, (int)s[Z].count / s[Z].width);
  if (!image) return NULL;
  const section *confidence = &s[CONFIDENCE];
  float best = 0;
  for (size_t i = 0; i < confidence->count; i++) best = pc_maxf(confidence->values[i], best);
  for (int i = 0; i < pc_pixel_count(image); i++) {
    bool trusted = !confidence->count || confidence->values[i] > MIN_CONFIDENCE * best;
    pc_set_point(image, i, (double[]){s[X].values[i], s[Y].values[i], trusted ? s[Z].values[i] : NAN});
  }
  return image;
}

pc_image *pc_read_swissranger(pc_context *ctx, pc_text file) {
  return read_frame(ctx, file, (section[SECTIONS]){{0}});
}

pc_cloud *pc_read_swissranger_cloud(pc_context *ctx, pc_text file) {
  static const char *const FIELDS[SECTIONS] = {[AMPLITUDE] = "intensity", [CONFIDENCE] = "confidence"};
  section s[SECTIONS] = {{0}};
  const pc_image *image = read_frame(ctx, file, s);
  const pc_cloud *points = image ? pc_cloud_from_image(ctx, image) : NULL;
  pc_cloud *cloud = points ? pc_cloud_like(ctx, points, "", 2) : NULL;
  for (int k = AMPLITUDE; cloud && k < SECTIONS; k++) {
    const pc_field *field = s[k].count ? pc_add_field(ctx, cloud, FIELDS[k], PC_F32, 1) : NULL;
    if (field) memcpy(field->data, s[k].values, s[k].count * sizeof(float));
  }
  return ctx->failed ? NULL : cloud;
}
