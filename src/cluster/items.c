// The pixels of an image or the points of a cloud, scaled for clustering.
#include "cluster/clusters.h"

#include "base/order.h"

enum { PROBES = 1024 };
static const double DEFAULT_LAMBDA = 4; // in units of R

// Across an edge, in units of the scale. Noise gives two pixels a distance of about 2, and 6 once
// in ten thousand times.
static const float JUMP = 6;

bool pc_make_room_for_items(pc_context *ctx, pc_items *items, int count) {
  for (int k = 0; k < items->makeup.channels; k++) items->at[k] = PC_ZEROED(ctx, float, count + PC_LANES);
  for (int k = 0; items->makeup.oriented && k < 3; k++)
    items->normal[k] = PC_ZEROED(ctx, float, count + PC_LANES);
  if (items->makeup.oriented) items->loose = PC_ZEROED(ctx, float, count + PC_LANES);
  return !ctx->failed;
}

// Stores a channel less its mean, in this unit, and returns its variance.
static double centre(const pc_items *items, int channel, pc_column column, double unit, double *work) {
  double mean = 0, variance = 0;
  for (int i = 0; i < items->count; i++) {
    work[i] = pc_load(column, items->order[i]) / unit;
    mean += (work[i] - work[0]) / items->count;
  }
  for (int i = 0; i < items->count; i++) {
    double value = work[i] - work[0] - mean;
    items->at[channel][i] = (float)value;
    variance += value * value / items->count;
  }
  return variance;
}

// Divides channels by the root of their variance, which is returned.
static double standardize(const pc_items *items, int first, int end, double variance) {
  double radius = variance > 0 ? sqrt(variance) : 1;
  for (int k = first; k < end; k++)
    for (int i = 0; i < items->count; i++) items->at[k][i] = (float)(items->at[k][i] / radius);
  return radius;
}

// ---- Pixels

static float typical_scale(const pc_image *image, const pc_items *items, int channel) {
  float probes[PROBES];
  int count = 0;
  for (int i = 0; image->scale && i < items->count; i += items->count / PROBES + 1)
    probes[count++] = pc_scale_of(image, channel)[items->order[i]];
  return count ? pc_quantile(probes, count, 0.5) : 1;
}

// Whether the pixels on either side of this one differ. NaN does not.
static bool jumps(const pc_image *image, int i, int offset) {
  float sum = 0;
  for (int k = 0; k < image->channels; k++) {
    const float *at = pc_channel(image, k) + i;
    sum += pc_squaref((at[offset] - at[-offset]) / pc_scale_of(image, k)[i]);
  }
  return sum > JUMP * JUMP;
}

static bool is_edge(const pc_image *image, int column, int row) {
  int i = row * image->width + column;
  return (column > 0 && column + 1 < image->width && jumps(image, i, 1)) ||
         (row > 0 && row + 1 < image->height && jumps(image, i, image->width));
}

static bool has_data(const pc_image *image, int i) {
  bool valid = image->kind != PC_RANGE || image->data[i] > 0;
  for (int k = 0; k < image->channels; k++)
    valid &= isfinite(pc_channel(image, k)[i]) && (!image->scale || pc_scale_of(image, k)[i] > 0);
  return valid;
}

// Adds each pixel's place as two more channels, and returns their variance.
static double place_pixels(const pc_items *items, const pc_image *image, double unit, double *work) {
  double variance = 0, *places = work + items->count;
  for (int axis = 0; axis < 2; axis++) {
    for (int i = 0; i < pc_pixel_count(image); i++) places[i] = axis ? i / image->width : i % image->width;
    variance += centre(items, image->channels + axis, pc_dense(places, PC_F64), unit, work);
  }
  return variance;
}

bool pc_pixel_items(pc_context *ctx, const pc_image *image, const pc_pixel_options *options,
                    pc_items *items) {
  bool compact = options->compactness > 0;
  *items = (pc_items){.makeup.channels = image->channels + 2 * compact};
  items->order = PC_SCRATCH(ctx, int, pc_pixel_count(image));
  for (int i = 0; items->order && i < pc_pixel_count(image); i++) {
    items->order[items->count] = i;
    items->count +=
        has_data(image, i) && !(options->drop_edges && is_edge(image, i % image->width, i / image->width));
  }
  double *work = PC_SCRATCH(ctx, double, items->count + (compact ? pc_pixel_count(image) : 0)), variance = 0;
  if (!pc_make_room_for_items(ctx, items, items->count)) return false;
  for (int k = 0; k < image->channels; k++)
    variance +=
        centre(items, k, pc_dense(pc_channel(image, k), PC_F32), typical_scale(image, items, k), work);
  if (compact)
    variance +=
        place_pixels(items, image, sqrt((double)items->count / options->k) / options->compactness, work);
  items->radius = standardize(items, 0, items->makeup.channels, variance);
  return true;
}

// ---- Points

// The unit normal of a point, or zeros. False without one.
static bool read_normal(const pc_fields *fields, int point, double normal[3]) {
  for (int k = 0; k < 3; k++) normal[k] = pc_load(fields->columns[fields->normal + k], point);
  double length = pc_normalize(normal);
  if (length > 0 && length < INFINITY) return true;
  memset(normal, 0, 3 * sizeof *normal);
  return false;
}

static bool is_normal(const pc_fields *fields, int column) { return fields->field[column] == fields->normal; }

// A point without a normal still counts if it has other features.
static bool has_features(const pc_fields *fields, int point) {
  if (fields->normal >= 0 && fields->count == 3) return read_normal(fields, point, (double[3]){0});
  for (int k = 0; k < fields->count; k++)
    if (!is_normal(fields, k) && !(fabs(pc_load(fields->columns[k], point)) < PC_MAX_FEATURE)) return false;
  return true;
}

// Adds a field's channels from `first` on, and returns their end. The first field sets R.
static int add_field(pc_items *items, const pc_fields *fields, int field, int first, double *work) {
  double variance = 0;
  int end = first;
  for (int k = field; k < fields->count; k++)
    if (fields->field[k] == field) variance += centre(items, end++, fields->columns[k], 1, work);
  double radius = standardize(items, first, end, variance);
  if (first == 0) items->radius = radius;
  return end;
}

bool pc_point_items(pc_context *ctx, const pc_fields *fields, const int *order, int count,
                    const pc_metric *metric, pc_items *items) {
  bool oriented = fields->normal >= 0;
  *items = (pc_items){.makeup = {fields->count - 3 * oriented, oriented}, .radius = 1};
  items->order = PC_SCRATCH(ctx, int, count);
  double *work = PC_SCRATCH(ctx, double, count);
  if (!pc_make_room_for_items(ctx, items, count)) return false;
  for (int i = 0; i < count; i++) {
    items->order[items->count] = order[i];
    items->count += has_features(fields, order[i]);
  }
  int channels = fields->position < 0 ? 0 : add_field(items, fields, fields->position, 0, work);
  for (int k = 0; k < fields->count; k++)
    if (fields->field[k] == k && k != fields->position && k != fields->normal)
      channels = add_field(items, fields, k, channels, work);
  for (int i = 0; oriented && i < items->count; i++) {
    double normal[3];
    items->loose[i] = !read_normal(fields, items->order[i], normal);
    for (int k = 0; k < 3; k++) items->normal[k][i] = (float)normal[k];
  }
  items->lambda = (float)(metric->lambda < 0 ? DEFAULT_LAMBDA : pc_min(metric->lambda / items->radius, 1e6));
  items->offset = (float)metric->offset;
  items->sign_mask = metric->is_signed ? -1 : INT32_MAX;
  return true;
}
