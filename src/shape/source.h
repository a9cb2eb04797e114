// What a result was found in: a range image or a cloud, with a label for each pixel or point.
#pragma once

#include "base/cloud.h"

typedef struct {
  const pc_image *depth; // one of these two
  const pc_cloud *cloud;
  pc_labels labels;
} pc_source;

// NaN for "no data".
static inline void pc_place_pixel(const pc_image *depth, int column, int row, double point[3]) {
  double z = depth->data[row * depth->width + column], reach = z > 0 ? z : NAN;
  pc_vec3 ray = pc_ray(depth, column, row);
  point[0] = depth->rays.origin[0] + reach * ray.x;
  point[1] = depth->rays.origin[1] + reach * ray.y;
  point[2] = depth->rays.origin[2] + reach * ray.z;
}

// False for "no data".
static inline bool pc_source_point(const pc_source *source, int i, double point[3]) {
  if (source->depth) return pc_get_point(source->depth, i, point);
  memcpy(point, source->cloud->points[i], 3 * sizeof *point);
  return pc_is_valid(point);
}

// The place of probe k among `probes` spread over `count` items. Steps of the golden ratio never
// fall in step with an image's rows or a scanner's rings.
static inline int pc_probe(int k, int probes, int count) {
  return count <= probes ? k : (int)((uint64_t)(k * 0x9E3779B9U) * count >> 32);
}

// Items sorted by label: label l has items[first[l]] to items[first[l + 1] - 1].
typedef struct {
  int *first, *items;
} pc_members;

// Labels below `least` are left out.
bool pc_sort_by_label(pc_context *ctx, const pc_labels *labels, int least, pc_members *members);

// Some valid points from all over a source.
typedef struct {
  int count;
  double (*points)[3];
  int *labels;
} pc_probes;

bool pc_take_probes(pc_context *ctx, const pc_source *source, int most, pc_probes *probes);

// A plane as its user holds it. Only the equation is always there.
typedef struct {
  pc_plane plane;
  double centroid[3], count, rms;
  bool has_centroid;
} pc_face;

static inline double pc_height(const pc_plane *plane, const double point[3]) {
  return pc_dot(plane->n, point) + plane->d;
}

static inline void pc_subtract(const double a[3], const double b[3], double out[3]) {
  for (int k = 0; k < 3; k++) out[k] = a[k] - b[k];
}

static inline double pc_distance(const double a[3], const double b[3]) {
  double offset[3];
  pc_subtract(a, b, offset);
  return sqrt(pc_dot(offset, offset));
}
