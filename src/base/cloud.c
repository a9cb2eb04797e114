#include "base/cloud.h"

#include "base/colour.h"
#include "base/rotation.h"

#include <stdio.h>

bool pc_check_count(pc_context *ctx, long long count) {
  return count <= PC_MAX_POINTS || pc_fail(ctx, "%lld points are past the limit of %d", count, PC_MAX_POINTS);
}

static pc_cloud *new_header(pc_context *ctx, const pc_cloud *model, int room) {
  pc_cloud *cloud = PC_KEEP(ctx, pc_cloud, 1);
  pc_field *fields = PC_KEEP(ctx, pc_field, room);
  if (ctx->failed) return NULL;
  *cloud = *model;
  cloud->fields = fields;
  cloud->field_count = 0;
  return pc_share(ctx, model->survey_header) ? cloud : NULL;
}

static void share_field(pc_context *ctx, pc_cloud *cloud, const pc_field *field) {
  if (pc_share(ctx, field->data) && pc_share(ctx, field->words)) cloud->fields[cloud->field_count++] = *field;
}

static void copy_origins(pc_context *ctx, pc_cloud *to, const pc_cloud *from) {
  to->has_viewpoint = from->has_viewpoint;
  memcpy(to->viewpoint, from->viewpoint, sizeof to->viewpoint);
  memcpy(to->orientation, from->orientation, sizeof to->orientation);
  if (pc_share(ctx, from->survey_header)) to->survey_header = from->survey_header;
}

pc_cloud *pc_cloud_new(pc_context *ctx, long long count, int room) {
  if (!pc_check_count(ctx, count)) return NULL;
  return new_header(ctx, &(pc_cloud){.count = (int)count, .points = pc_keep(ctx, count, sizeof(double[3]))},
                    room);
}

pc_cloud *pc_cloud_like(pc_context *ctx, const pc_cloud *model, const char *except, int room) {
  pc_cloud *cloud = new_header(ctx, model, model->field_count + room);
  pc_share(ctx, model->points);
  pc_share(ctx, model->links);
  for (const pc_field *field = model->fields; cloud && field < model->fields + model->field_count; field++)
    if (strcmp(field->name, except) != 0) share_field(ctx, cloud, field);
  return ctx->failed ? NULL : cloud;
}

const pc_field *pc_find_field(const pc_cloud *cloud, const char *name) {
  for (int k = 0; k < cloud->field_count; k++)
    if (strcmp(cloud->fields[k].name, name) == 0) return &cloud->fields[k];
  return NULL;
}

pc_field *pc_add_field(pc_context *ctx, pc_cloud *cloud, const char *name, pc_type type, int width) {
  void *data = pc_keep(ctx, cloud->count, width * pc_type_size(type));
  if (!data) return NULL;
  pc_field *field = (pc_field *)pc_find_field(cloud, name);
  if (!field) field = &cloud->fields[cloud->field_count++];
  *field = (pc_field){.type = type, .width = width, .data = data};
  snprintf(field->name, sizeof field->name, "%s", name);
  return field;
}

pc_field *pc_add_colours(pc_context *ctx, pc_cloud *cloud, const pc_column parts[3], double unit) {
  pc_field *field = pc_add_field(ctx, cloud, "colour", PC_U8, 3);
  if (field) pc_colours_to_bytes(field->data, parts, cloud->count, unit);
  return field;
}

const pc_cloud *pc_usable(pc_context *ctx, const pc_cloud *cloud) {
  const pc_field *field = pc_find_field(cloud, "withheld");
  float *flags = field && field->width == 1 && !field->words ? PC_SCRATCH(ctx, float, cloud->count) : NULL;
  if (!flags) return cloud;
  pc_convert(pc_dense(flags, PC_F32), pc_field_column(field, 0), cloud->count);
  bool any = false;
  for (int i = 0; i < cloud->count; i++) any |= flags[i] > 0;
  pc_cloud *out = any ? pc_cloud_new(ctx, cloud->count, cloud->field_count) : NULL;
  if (!out) return cloud;
  out->width = cloud->width;
  out->height = cloud->height;
  copy_origins(ctx, out, cloud);
  for (int k = 0; k < cloud->field_count; k++) share_field(ctx, out, &cloud->fields[k]);
  for (int i = 0; i < cloud->count; i++)
    for (int k = 0; k < 3; k++) out->points[i][k] = flags[i] > 0 ? NAN : cloud->points[i][k];
  return out;
}

const double *pc_first_valid(const pc_cloud *cloud) {
  static const double origin[3] = {0};
  for (int i = 0; i < cloud->count; i++)
    if (pc_is_valid(cloud->points[i])) return cloud->points[i];
  return origin;
}

pc_labels *pc_labels_of(pc_context *ctx, const pc_cloud *cloud) {
  return pc_labels_like(ctx,
                        &(pc_labels){.count = cloud->count, .width = cloud->width, .height = cloud->height});
}

bool pc_bounds(const pc_cloud *cloud, double low[3], double high[3]) {
  for (int k = 0; k < 3; k++) {
    low[k] = INFINITY;
    high[k] = -INFINITY;
  }
  for (int i = 0; i < cloud->count; i++)
    for (int k = 0; k < 3 && pc_is_valid(cloud->points[i]); k++) {
      low[k] = pc_min(low[k], cloud->points[i][k]);
      high[k] = pc_max(high[k], cloud->points[i][k]);
    }
  return low[0] <= high[0];
}

static void take_rows(void *to, const void *from, size_t size, const int *indices, int count) {
  for (int i = 0; i < count; i++) memcpy((char *)to + i * size, (const char *)from + indices[i] * size, size);
}

pc_cloud *pc_take_with_room(pc_context *ctx, const pc_cloud *cloud, const int *indices, int count, int room) {
  pc_cloud *out = pc_cloud_new(ctx, count, cloud->field_count + room);
  if (!out) return NULL;
  copy_origins(ctx, out, cloud);
  take_rows(out->points, cloud->points, sizeof *cloud->points, indices, count);
  for (const pc_field *from = cloud->fields; from < cloud->fields + cloud->field_count; from++) {
    pc_field *to = pc_add_field(ctx, out, from->name, from->type, from->width);
    if (!to || !pc_share(ctx, from->words)) return NULL;
    to->words = from->words;
    take_rows(to->data, from->data, from->width * pc_type_size(from->type), indices, count);
  }
  return out;
}

static void map_point(const double matrix[3][4], const double *from, double *to) {
  for (int k = 0; k < 3; k++) to[k] = pc_dot(matrix[k], from) + matrix[k][3];
}

// Normals turn by the inverse transpose, which is the cofactors up to scale.
static void map_normals(pc_context *ctx, pc_cloud *cloud, pc_field from, const double matrix[3][4]) {
  double cofactors[3][3], (*normals)[3] = pc_scratch(ctx, cloud->count, sizeof *normals);
  pc_field *to = pc_add_field(ctx, cloud, "normal", from.type == PC_F64 ? PC_F64 : PC_F32, 3);
  if (!to) return;
  for (int k = 0; k < 3; k++) pc_cross(matrix[(k + 1) % 3], matrix[(k + 2) % 3], cofactors[k]);
  double sign = copysign(1, pc_dot(matrix[0], cofactors[0]));
  pc_convert(pc_dense(normals, PC_F64), pc_dense(from.data, from.type), 3 * (size_t)cloud->count);
  for (int i = 0; i < cloud->count; i++) {
    const double old[3] = {normals[i][0], normals[i][1], normals[i][2]};
    for (int k = 0; k < 3; k++) normals[i][k] = sign * pc_dot(cofactors[k], old);
    pc_normalize(normals[i]);
  }
  pc_convert(pc_dense(to->data, to->type), pc_dense(normals, PC_F64), 3 * (size_t)cloud->count);
}

static void map_orientation(const double matrix[3][4], double orientation[4]) {
  double axes[3][3];
  for (int axis = 0; axis < 3; axis++) {
    double old[3];
    pc_turned_axis(orientation, axis, old);
    for (int k = 0; k < 3; k++) axes[axis][k] = pc_dot(matrix[k], old);
  }
  pc_quaternion_of_axes(axes, orientation);
}

pc_cloud *pc_transform(pc_context *ctx, const pc_cloud *cloud, const double matrix[3][4]) {
  const pc_field *normals = pc_find_field(cloud, "normal");
  pc_cloud *out = new_header(ctx, cloud, cloud->field_count);
  if (!out || !(out->points = pc_keep(ctx, cloud->count, sizeof *out->points))) return NULL;
  for (int i = 0; i < cloud->count; i++) map_point(matrix, cloud->points[i], out->points[i]);
  out->links = NULL;
  out->has_viewpoint = cloud->has_viewpoint || cloud->width; // a grid's sensor is at the origin
  if (out->has_viewpoint) map_point(matrix, cloud->viewpoint, out->viewpoint);
  if (pc_is_turned(out->orientation)) map_orientation(matrix, out->orientation);
  out->survey_header = NULL; // the points have left its coordinate system
  for (const pc_field *field = cloud->fields; field < cloud->fields + cloud->field_count; field++)
    if (field == normals && field->width == 3)
      map_normals(ctx, out, *normals, matrix);
    else
      share_field(ctx, out, field);
  return ctx->failed ? NULL : out;
}

// Each part numbered its own words.
static void renumber_words(pc_context *ctx, pc_field *joined, const pc_cloud *const *parts, int count,
                           int total) {
  const char **strings = pc_scratch(ctx, total, sizeof *strings);
  uint32_t *numbers = joined->data, top;
  for (int p = 0, i = 0; p < count && !ctx->failed; p++) {
    const pc_field *field = pc_find_field(parts[p], joined->name);
    const char **words = field ? pc_list_words(ctx, field->words, &top) : NULL;
    for (int end = i + parts[p]->count; i < end; i++) strings[i] = words ? words[numbers[i]] : "";
  }
  if (!ctx->failed) joined->words = pc_number_words(ctx, strings, total, numbers);
}

// Integers meet in i64, which keeps a time's every digit, and other types in doubles.
static pc_type common_type(pc_type a, pc_type b) {
  if (a == b) return a;
  return pc_is_float(a) || pc_is_float(b) ? PC_F64 : PC_I64;
}

static void concatenate_field(pc_context *ctx, pc_cloud *out, const pc_cloud *const *parts, int count,
                              pc_field model) {
  for (int p = 0; p < count; p++) {
    const pc_field *field = pc_find_field(parts[p], model.name);
    if (field) model.type = common_type(model.type, field->type);
    if (field && !field->words != !model.words)
      pc_fail(ctx, "field '%s' holds text in one cloud and numbers in another", model.name);
    if (field && field->width != model.width)
      pc_fail(ctx, "field '%s' has %d numbers a point in one cloud and %d in another", model.name,
              model.width, field->width);
  }
  pc_field *joined = pc_add_field(ctx, out, model.name, model.type, model.width);
  pc_column to = pc_dense(joined ? joined->data : NULL, model.type);
  for (int p = 0; joined && p < count; p++) {
    const pc_field *field = pc_find_field(parts[p], model.name);
    size_t length = (size_t)parts[p]->count * model.width;
    if (!field)
      memset(to.data, 0, length * to.stride);
    else if (!pc_convert(to, pc_dense(field->data, field->type), length))
      pc_fail(ctx, "no one type holds field '%s' of all the clouds", model.name);
    to = pc_column_from(to, length);
  }
  if (joined && model.words) renumber_words(ctx, joined, parts, count, out->count);
}

static bool same_viewpoint(const pc_cloud *a, const pc_cloud *b) {
  return a->has_viewpoint && b->has_viewpoint && a->viewpoint[0] == b->viewpoint[0] &&
         a->viewpoint[1] == b->viewpoint[1] && a->viewpoint[2] == b->viewpoint[2];
}

pc_cloud *pc_concatenate(pc_context *ctx, const pc_cloud *const *parts, int count) {
  long long points = 0, fields = 0;
  for (int p = 0; p < count; p++) {
    points += parts[p]->count;
    fields += parts[p]->field_count;
  }
  pc_cloud *out = pc_cloud_new(ctx, points, (int)(fields < PC_MAX_COLUMNS ? fields : PC_MAX_COLUMNS));
  if (!out) return NULL;
  out->has_viewpoint = count > 0;
  for (int p = 0, first = 0; p < count && !ctx->failed; first += parts[p++]->count) {
    memcpy(out->points + first, parts[p]->points, parts[p]->count * sizeof *out->points);
    out->has_viewpoint &= same_viewpoint(parts[p], parts[0]);
    for (const pc_field *field = parts[p]->fields; field < parts[p]->fields + parts[p]->field_count;
         field++) {
      if (pc_find_field(out, field->name)) continue;
      if (out->field_count == PC_MAX_COLUMNS)
        pc_fail(ctx, "the clouds have more than %d fields", PC_MAX_COLUMNS);
      concatenate_field(ctx, out, parts, count, *field);
    }
  }
  if (out->has_viewpoint) {
    memcpy(out->viewpoint, parts[0]->viewpoint, sizeof out->viewpoint);
    memcpy(out->orientation, parts[0]->orientation, sizeof out->orientation);
  }
  const pc_blob *header = count ? parts[0]->survey_header : NULL;
  if (header) out->survey_header = pc_keep_copy(ctx, header, sizeof *header + header->size, 1);
  return ctx->failed ? NULL : out;
}
