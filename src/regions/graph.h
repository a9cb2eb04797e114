// Graphs whose nodes are regions. They hold what the stages share, and contract with no pass over the data.
#pragma once

#include "graph/graph.h"
#include "regions/evidence.h"

// Node n stands for label n + 1. The graph's active nodes are the planar regions.
typedef struct pc_region_graph {
  const pc_labels *labels;
  pc_frame frame;
  pc_model model;
  pc_region *nodes;
  pc_border_sums *borders; // for each edge
  double *features;        // `channels` means for each node
  int channels;
  bool custom_weights; // they were set, and are not the evidence's
  bool weighed;        // the evidence's are worked out when first read
} pc_region_graph;

typedef struct {
  double max_sigmas; // the planar test, against the measured noise
  double max_rms;    // or, if positive, in the data's unit
  bool bridges;
  const pc_model *model;
  const pc_column *features; // a value for each site
  int channels;
} pc_graph_options;

// graph.c. The labels must be kept memory.
pc_graph *pc_graph_of_regions(pc_context *ctx, const pc_lattice *lattice, const pc_labels *labels,
                              const pc_graph_options *options);

// Node n becomes part of node map[n] - 1, or is dropped. Weights that were set add up.
pc_graph *pc_contract(pc_context *ctx, const pc_graph *graph, const pc_labels *map);
pc_graph *pc_copy_graph(pc_context *ctx, const pc_graph *graph);

// Joins node b's means into node a's.
void pc_add_features(double *a, double a_size, const double *b, double b_size, int channels);

// weights.c
typedef struct {
  double sigma_f, sigma_d, angle;
} pc_paper_weight;

bool pc_weigh(pc_context *ctx, const pc_graph *graph);
void pc_weigh_as_paper(pc_graph *graph, const pc_paper_weight *options);
double pc_surface_gap(const pc_surface *a, const pc_surface *b);
pc_pair pc_pair_of(const pc_graph *graph, const pc_traits *traits, int edge);

// Normalized cuts, until each region of a part fits the part's plane within the noise.
pc_labels *pc_cut_into_planes(pc_context *ctx, const pc_graph *graph, pc_solver solver);

// merge.c
typedef enum { PC_MERGE_BEST, PC_MERGE_TRANSITIVE, PC_MERGE_WARP } pc_merge_method;

// Two sets of nodes that may be joined. Each is named by one of its nodes.
typedef struct {
  int nodes[2];
  const int *next;           // by node: the next member of its set, or -1
  const double *features[2]; // NULL if the graph has none
  pc_pair pair;              // without regions in a plain graph
  double weight, cost;       // the sum over their edges; what the method makes of them
} pc_candidate;

typedef struct {
  pc_merge_method method;
  double tolerance;       // a pair is joined while it costs less
  double flatness;        // warp: if positive, the rms that a plane may have, in place of the evidence
  double angle, distance; // transitive: eq. 7's limits
  double (*cost)(void *context, const pc_candidate *candidate); // optional, in place of the method's
  void *context;
} pc_merge_options;

pc_labels *pc_merge(pc_context *ctx, const pc_graph *graph, const pc_merge_options *options);

// classify.c. For each node, in scratch memory.
double (*pc_plane_evidence_of(pc_context *ctx, const pc_graph *graph))[PC_PLANE_CLUES];

typedef struct {
  double flatness, max_turn; // if not negative, limits that decide in place of the evidence
} pc_classify_options;

// Each plane keeps its label, and the other nodes get 0. Sets each node's confidence.
pc_labels *pc_classify(pc_context *ctx, const pc_graph *graph, const pc_classify_options *options,
                       double *confidence);

// refine.c. Sets the labels of `out`, which are not ranked.
bool pc_refine(pc_context *ctx, const pc_lattice *lattice, const pc_graph *graph, pc_labels *out);

// grow.c
typedef struct {
  int min_size, max_size; // sites
  const float *normals;   // optional: three for each site, which must agree with the plane's
  double angle;           // within so many degrees
} pc_growth;

// Gives new labels to flat regions among the sites that have none.
bool pc_grow_planes(pc_context *ctx, const pc_lattice *lattice, const pc_growth *growth, pc_labels *labels);
