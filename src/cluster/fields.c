// A cloud's fields as the channels of an image.
#include "cluster/features.h"

// Floats keep seven digits. A field that needs more, such as a time or a map coordinate, would lose
// this share of its range or more.
static const double MAX_ROUNDING = 1e-4;

static bool add_columns(pc_context *ctx, pc_fields *fields, const pc_field *field) {
  int first = fields->count;
  if (first + field->width > PC_MAX_CHANNELS)
    return pc_fail(ctx, "the fields have more than %d numbers a point", PC_MAX_CHANNELS);
  if (strcmp(field->name, "normal") == 0 && field->width == 3 && fields->normal < 0) fields->normal = first;
  for (int k = 0; k < field->width; k++) {
    fields->columns[fields->count] = pc_field_column(field, k);
    fields->field[fields->count++] = first;
  }
  return true;
}

bool pc_select_fields(pc_context *ctx, const pc_cloud *cloud, const char *const *names, int count,
                      pc_fields *fields) {
  *fields = (pc_fields){.normal = -1, .position = -1};
  int axes = 0; // those so far, as the digits of a number
  for (int n = 0; n < count; n++) {
    const char *axis = names[n][0] && !names[n][1] ? strchr("xyz", names[n][0]) : NULL;
    const pc_field *field = axis ? &(pc_field){.width = 1, .type = PC_F64, .data = cloud->points}
                                 : pc_find_field(cloud, names[n]);
    if (!field && strcmp(names[n], "normal") == 0)
      return pc_fail(ctx, "the cloud has no normals: call :vote() first");
    if (!field) return pc_fail(ctx, "there is no field '%s' in this cloud", names[n]);
    if (!add_columns(ctx, fields, field)) return false;
    if (!axis) continue;
    if (fields->position < 0) fields->position = fields->count - 1;
    fields->columns[fields->count - 1] = pc_coordinate(cloud, *axis - 'x');
    fields->field[fields->count - 1] = fields->position;
    axes = pc_mini(10 * axes + *axis - 'x' + 1, 1000);
  }
  fields->has_xyz = axes == 123;
  return true;
}

// Returns false if floats lose the detail of the values.
static bool read_column(const pc_cloud *cloud, pc_column column, bool is_position, double origin,
                        double *work, float *out) {
  double low = INFINITY, high = -INFINITY, rounding = 0;
  pc_convert(pc_dense(work, PC_F64), column, cloud->count);
  for (int i = 0; i < cloud->count; i++) {
    double value = is_position && !pc_is_valid(cloud->points[i]) ? NAN : work[i] - origin;
    out[i] = (float)value;
    if (!isfinite(value)) continue;
    low = pc_min(low, value);
    high = pc_max(high, value);
    rounding = pc_max(rounding, fabs(out[i] - value));
  }
  return !(high > low) || rounding <= MAX_ROUNDING * (high - low);
}

pc_image *pc_field_image(pc_context *ctx, const pc_cloud *cloud, const pc_fields *fields,
                         const double *origin) {
  pc_image *image = pc_image_new(ctx, PC_VALUES, cloud->width ? cloud->width : cloud->count,
                                 pc_maxi(cloud->height, 1), fields->count);
  double *work = PC_SCRATCH(ctx, double, cloud->count);
  for (int k = 0; k < fields->count && !ctx->failed; k++)
    if (!read_column(cloud, fields->columns[k], fields->field[k] == fields->position, origin[k], work,
                     pc_channel(image, k)))
      pc_fail(ctx,
              "channel %d lies too far from 0 for 32-bit floats: pass a value near it as the option 'origin'",
              k + 1);
  return ctx->failed ? NULL : image;
}
