// The coordinates in which a cloud's stages work, so that floats suffice wherever the cloud lies.
#pragma once

#include "base/cloud.h"

// Centred on the bulk of the points and scaled to it, whatever lies far away.
pc_frame pc_cloud_frame(const pc_cloud *cloud);

// The same, with the place that normals face: the viewpoint, or else the centroid.
pc_frame pc_facing_frame(const pc_cloud *cloud);

pc_moments pc_cloud_moments(const pc_cloud *cloud, const pc_frame *frame);

static inline void pc_to_frame(const pc_frame *frame, const double point[3], double out[3]) {
  for (int k = 0; k < 3; k++) out[k] = (point[k] - frame->origin[k]) * (1 / frame->unit);
}
