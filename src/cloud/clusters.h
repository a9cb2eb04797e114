// The stages that cluster a cloud along its neighbours. Each has a file of its own name.
#pragma once

#include "cloud/search.h"
#include "cluster/clusters.h"
#include "cluster/meanshift.h"
#include "graph/graph.h"

// Joins each point to its nearest, with weight exp(-(distance / sigma)^2) under the items' metric.
pc_graph *pc_affinity(pc_context *ctx, const pc_cloud *cloud, const pc_items *items, int neighbours,
                      double sigma);

typedef struct {
  int neighbours;
  bool is_signed; // opposite normals differ
  bool measured;  // each field gets its measured scale
} pc_window_options;

pc_labels *pc_cloud_meanshift(pc_context *ctx, const pc_cloud *cloud, const pc_fields *fields,
                              const pc_window_options *window, const pc_meanshift_options *options);
