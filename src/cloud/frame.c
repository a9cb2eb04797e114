#include "cloud/frame.h"

#include "base/order.h"

enum { PROBES = 256 };

// Valid points from all over the cloud, the same whatever invalid ones lie between them. Returns how many.
static int take_probes(const pc_cloud *cloud, double probes[PROBES][3]) {
  int valid = 0, taken = 0;
  for (int i = 0; i < cloud->count; i++) valid += pc_is_valid(cloud->points[i]);
  int stride = pc_maxi(pc_ceil_div(valid, PROBES), 1), leap = valid == cloud->count ? stride : 1;
  for (long i = 0, seen = 0; i < cloud->count; i += leap) {
    if (!pc_is_valid(cloud->points[i])) continue;
    if (seen == (long)taken * stride) memcpy(probes[taken++], cloud->points[i], sizeof *probes);
    seen += leap;
  }
  return taken;
}

// The median distance from the origin or, where most points lie on it, a greater one.
static double typical_distance(const pc_frame *frame, const double (*probes)[3], int count) {
  pc_ranked ranked[PROBES];
  for (int i = 0; i < count; i++) {
    double offset[3];
    pc_to_frame(frame, probes[i], offset);
    ranked[i] = (pc_ranked){sqrt(pc_dot(offset, offset)), i};
  }
  pc_sort_ranked(ranked, count);
  int middle = count / 2;
  while (middle < count - 1 && ranked[middle].key == 0) middle = (middle + count) / 2;
  return ranked[middle].key > 1e-150 ? ranked[middle].key : 1;
}

pc_frame pc_cloud_frame(const pc_cloud *cloud) {
  pc_frame frame = {.model = PC_ISOTROPIC, .unit = 1, .correlation = 1};
  double probes[PROBES][3];
  int count = take_probes(cloud, probes);
  if (!count) return frame;
  for (int k = 0; k < 3; k++) {
    pc_ranked ranked[PROBES];
    for (int i = 0; i < count; i++) ranked[i] = (pc_ranked){probes[i][k], i};
    pc_sort_ranked(ranked, count);
    frame.origin[k] = ranked[count / 2].key;
  }
  frame.unit = typical_distance(&frame, probes, count);
  return frame;
}

pc_moments pc_cloud_moments(const pc_cloud *cloud, const pc_frame *frame) {
  pc_moments moments = {0};
  for (int i = 0; i < cloud->count; i++) {
    double at[3];
    pc_to_frame(frame, cloud->points[i], at);
    if (pc_is_valid(cloud->points[i])) pc_add_site(&moments, at[0], at[1], at[2], 1);
  }
  return moments;
}

pc_frame pc_facing_frame(const pc_cloud *cloud) {
  pc_frame frame = pc_cloud_frame(cloud);
  pc_moments m = cloud->has_viewpoint ? (pc_moments){0} : pc_cloud_moments(cloud, &frame);
  const double sums[3] = {m.xw, m.yw, m.zw};
  for (int k = 0; k < 3 && m.count > 0; k++) frame.facing[k] = sums[k] / m.count;
  if (cloud->has_viewpoint) pc_to_frame(&frame, cloud->viewpoint, frame.facing);
  return frame;
}
