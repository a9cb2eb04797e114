// Range images and organized clouds, each from the other.
#include "base/cloud.h"

enum { PROBES = 4096, LAG = 2 };
static const double MIN_ORDER = 0.93; // the share of rays that must lie in the grid's order

pc_cloud *pc_cloud_from_image(pc_context *ctx, const pc_image *image) {
  pc_cloud *cloud = pc_cloud_new(ctx, pc_pixel_count(image), 0);
  if (!cloud) return NULL;
  cloud->width = image->width;
  cloud->height = image->height;
  cloud->has_viewpoint = true;
  memcpy(cloud->viewpoint, image->rays.origin, sizeof cloud->viewpoint);
  for (int i = 0; i < cloud->count; i++) pc_get_point(image, i, cloud->points[i]);
  return cloud;
}

// From the sensor's true place, the grid never folds over: every triangle of rays turns the same
// way. Returns the share that agree.
static double order_seen_from(const pc_cloud *cloud, const double place[3]) {
  int turns[2] = {0}, count = 0, width = cloud->width;
  for (long i = 0; i + (long)LAG * width < cloud->count; i += (cloud->count / PROBES + 1) | 1) {
    if (i % width + LAG >= width) continue;
    const long corners[3] = {i, i + LAG, i + (long)LAG * width};
    double rays[3][3], across[3];
    bool valid = true;
    for (int c = 0; c < 3; c++) {
      const double *point = cloud->points[corners[c]];
      for (int k = 0; k < 3; k++) rays[c][k] = point[k] - place[k];
      valid &= pc_is_valid(point) && pc_dot(point, point) > 0; // some drivers mark a miss by zeros
    }
    pc_cross(rays[1], rays[2], across);
    double volume = pc_dot(rays[0], across);
    count += valid;
    if (valid && volume != 0) turns[volume > 0]++;
  }
  return count ? (double)pc_maxi(turns[0], turns[1]) / count : 1;
}

// Some files state the sensor's pose but keep the points in the sensor's own frame.
const double *pc_find_sensor(const pc_cloud *cloud) {
  static const double origin[3] = {0};
  if (!cloud->width) return NULL;
  double stated = order_seen_from(cloud, cloud->viewpoint), own = order_seen_from(cloud, origin);
  return pc_max(stated, own) < MIN_ORDER ? NULL : own > stated ? origin : cloud->viewpoint;
}

const char *pc_why_no_image(const pc_cloud *cloud) {
  return cloud->width ? "the cloud's grid was not seen from its viewpoint, so it is no range image"
                      : "the cloud has no grid, so it is no range image";
}

pc_image *pc_image_from_cloud(pc_context *ctx, const pc_cloud *cloud, const double sensor[3]) {
  pc_image *image = pc_image_with_rays(ctx, cloud->width, cloud->height);
  if (!image) return NULL;
  memcpy(image->rays.origin, sensor, sizeof image->rays.origin);
  for (int i = 0; i < cloud->count; i++) pc_set_point(image, i, cloud->points[i]);
  return image;
}
