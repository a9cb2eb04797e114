#pragma once

#include "base/cloud.h"

// Euclidean clusters: points at most `gap` apart share a label. Labels are ranked by size.
pc_labels *pc_cloud_components(pc_context *ctx, const pc_cloud *cloud, double gap, int min_size);
