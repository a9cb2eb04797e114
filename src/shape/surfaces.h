// The surfaces that are not planes: cylinders, spheres, and whatever else is smooth.
#pragma once

#include "regions/graph.h"
#include "shape/net.h"
#include "shape/round.h"

typedef struct {
  pc_round round;
  double tolerance; // of a cell's distance from it, in standard deviations
  double ends[2];   // along a cylinder's axis, from its centre
  double arc, rms;  // degrees; in the data's unit
  int label;        // 0 if it is too small, or part of another
} pc_grown;

typedef struct {
  pc_net net;
  const pc_labels *regions; // of the cells: the planes, and the regions that were found to be none
  const pc_surface *planes; // by the source's label
  float (*normals)[3];      // of the cells, with either sign; zero where there is none
  float *noise, *widths;    // of the cells
  bool *taken;              // by the source's label: that plane was a facet of a round surface

  // What growth.c finds.
  int32_t *owners; // by cell: its place in the list, from 1
  pc_grown *list;
  size_t count, capacity;
} pc_curves;

// The cosine of the angle between two cells' normals.
static inline float pc_alignment(const pc_curves *curves, int i, int j) {
  const float *a = curves->normals[i], *b = curves->normals[j];
  return fabsf(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
}

// How far a cell may lie from a surface. The mean of some points lies inside a bend, the more so at a slant.
static inline double pc_allowance(const pc_curves *curves, int cell, const pc_round *round,
                                  double tolerance) {
  return tolerance * curves->noise[cell] + pc_squaref(curves->widths[cell]) / (2 * round->radius);
}

// growth.c
bool pc_grow_rounds(pc_context *ctx, pc_curves *curves);

// The graph is of the cells, and `became` is each of its regions' label in the source.
bool pc_start_curves(pc_context *ctx, const pc_source *source, pc_source cells, const pc_graph *graph,
                     const pc_labels *became, pc_curves *curves);

typedef struct {
  pc_labels *labels; // the planes that are left, and then the other surfaces, each by falling size
  pc_labels *became; // for each label of the source, and some more
  int plane_count;
} pc_surfaces;

// Also measures the round surfaces, and sets their labels.
bool pc_find_surfaces(pc_context *ctx, pc_curves *curves, const pc_column normals[3], int min_size,
                      pc_surfaces *found);
