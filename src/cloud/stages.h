// The stages that start from a cloud. Each has a file of its own name.
#pragma once

#include "cloud/search.h"

typedef enum { PC_VOTE_PLANE, PC_VOTE_BALL, PC_VOTE_STICK, PC_VOTE_FIT } pc_vote_method;

typedef struct {
  pc_vote_method method;
  double sigma;       // ball and stick: the kernel's width, or 0 to take it from the spacing
  int neighbours;     // plane and fit: points in a fit, or 0 for a default count of cells
  double max_scatter; // plane: no normal where few voters' roughness over breadth is this low
} pc_vote_options;

typedef enum { PC_BY_DENSITY, PC_BY_VOXEL, PC_AT_RANDOM } pc_sample_method;

typedef struct {
  pc_sample_method method;
  int count;
  double spacing; // if positive, in place of the count
  int seed;
} pc_sample_options;

// The k nearest of each query, as the cloud's indices from 1, or 0 where there is none.
typedef struct {
  int *indices;
  double *distances;
} pc_neighbour_lists;

pc_cloud *pc_vote(pc_context *ctx, const pc_cloud *cloud, const pc_vote_options *options);

// sample.c
pc_cloud *pc_sample(pc_context *ctx, const pc_cloud *cloud, const pc_sample_options *options);
pc_cloud *pc_drop_strays(pc_context *ctx, const pc_cloud *cloud, int neighbours, double factor);

// nearest.c
bool pc_nearest(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries, int k,
                pc_neighbour_lists *lists);
// The neighbours of query q are entries first[q] to first[q] + counts[q] - 1, in no order.
bool pc_within(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *queries, double radius, size_t **first,
               int **counts, int **indices);
pc_labels *pc_carry(pc_context *ctx, const pc_cloud *cloud, const pc_cloud *sample, const pc_labels *labels,
                    double max_distance);
