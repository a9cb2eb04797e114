// Points with named fields. Arrays never change once made, so clouds share them.
#pragma once

#include "base/labels.h"
#include "base/words.h"

enum { PC_MAX_POINTS = 1 << 28, PC_MAX_COLUMNS = 4096, PC_NAME_SIZE = 128 }; // columns: numbers a point

typedef struct {
  char name[PC_NAME_SIZE];
  pc_type type;
  int width; // numbers a point
  void *data;
  const pc_blob *words; // if it holds text, as u32
} pc_field;

typedef struct pc_cloud {
  int count;
  int width, height;   // 0 unless the cloud is organized
  double (*points)[3]; // a point with a coordinate that is not finite is invalid
  int field_count;
  pc_field *fields;
  const pc_blob *survey_header; // of its LAS file, for writing it back; see io/las.h
  double orientation[4];        // the sensor's, if a file stated it; see base/rotation.h
  bool has_viewpoint;
  double viewpoint[3];

  const int32_t *links; // optional: a cache of each point's neighbours (see cloud/lattice.c)
} pc_cloud;

static inline bool pc_is_valid(const double point[3]) {
  return fabs(point[0]) + fabs(point[1]) + fabs(point[2]) < 1e150;
}

static inline pc_column pc_coordinate(const pc_cloud *cloud, int axis) {
  return pc_component(pc_dense(cloud->points, PC_F64), axis, 3);
}

static inline pc_column pc_field_column(const pc_field *field, int k) {
  return pc_component(pc_dense(field->data, field->type), k, field->width);
}

static inline bool pc_is_colour(const pc_field *field) {
  return field && strcmp(field->name, "colour") == 0 && field->width == 3 && field->type == PC_U8;
}

bool pc_check_count(pc_context *ctx, long long count);

// With room for that many fields. The points are not set.
pc_cloud *pc_cloud_new(pc_context *ctx, long long count, int room);

// Shares the model's points and its fields but `except`, with room for more fields.
pc_cloud *pc_cloud_like(pc_context *ctx, const pc_cloud *model, const char *except, int room);

const pc_field *pc_find_field(const pc_cloud *cloud, const char *name);

// Adds or replaces a field, whose values are not set.
pc_field *pc_add_field(pc_context *ctx, pc_cloud *cloud, const char *name, pc_type type, int width);

// Sets the field "colour" from red, green and blue in a unit that pc_colour_unit found.
pc_field *pc_add_colours(pc_context *ctx, pc_cloud *cloud, const pc_column parts[3], double unit);

// This cloud, or one in which the points that the field "withheld" marks are invalid.
const pc_cloud *pc_usable(pc_context *ctx, const pc_cloud *cloud);

// Or the origin, if there is none.
const double *pc_first_valid(const pc_cloud *cloud);

pc_labels *pc_labels_of(pc_context *ctx, const pc_cloud *cloud); // values not set

// False if no point is valid.
bool pc_bounds(const pc_cloud *cloud, double low[3], double high[3]);

// The points at these indices, with their fields.
pc_cloud *pc_take_with_room(pc_context *ctx, const pc_cloud *cloud, const int *indices, int count, int room);
static inline pc_cloud *pc_take(pc_context *ctx, const pc_cloud *cloud, const int *indices, int count) {
  return pc_take_with_room(ctx, cloud, indices, count, 0);
}

// An affine map of the points, the normals and the viewpoint.
pc_cloud *pc_transform(pc_context *ctx, const pc_cloud *cloud, const double matrix[3][4]);

// A field that a part lacks is 0 there.
pc_cloud *pc_concatenate(pc_context *ctx, const pc_cloud *const *parts, int count);

pc_cloud *pc_cloud_from_image(pc_context *ctx, const pc_image *image);

// The place from which an organized cloud is a range image, or NULL.
const double *pc_find_sensor(const pc_cloud *cloud);
const char *pc_why_no_image(const pc_cloud *cloud);
pc_image *pc_image_from_cloud(pc_context *ctx, const pc_cloud *cloud, const double sensor[3]);
