// A result's cells as points, each with its plane and its neighbours. What is built on them is written
// once, for images and clouds.
#pragma once

#include "regions/lattice.h"
#include "shape/source.h"

typedef struct {
  const pc_source *source;
  pc_source cells; // the source reduced, with the source's labels
  pc_lattice lattice;
  int count;
  double (*at)[3]; // NaN where there is no data
  double angle;    // an image's: between the rays of two cells side by side
} pc_net;

// Cells without labels take those of an image's pixels, or a cloud's field `label`. In scratch memory.
bool pc_make_net(pc_context *ctx, const pc_source *source, pc_source cells, pc_net *net);

// Whether a point is no farther from a cell than the cell's neighbours on one surface may be.
bool pc_is_beside(const pc_net *net, int cell, const double point[3]);

// About how far the points of a cell spread. 0 if it is a single one.
double pc_cell_width(const pc_net *net, int cell);

// The standard deviation of a cell's place.
static inline double pc_cell_noise(const pc_net *net, int cell) {
  return (net->cells.depth ? net->cells.depth->data[cell] : net->lattice.frame.unit) /
         net->lattice.sites.w[cell];
}

// How new labels go from cells to the source.
typedef struct {
  const pc_labels *labels; // of the cells
  const int32_t *map;      // by the source's label: what its items become, unless they take a cell's label
  const bool *open;        // by the source's label: they may
  // Of giving a point, whose label is `own`, that of a cell nearby. Infinite if it must not have it.
  double (*cost)(const void *state, int cell, int32_t own, const double point[3]);
  const void *state;
} pc_transfer;

pc_labels *pc_label_source(pc_context *ctx, const pc_net *net, const pc_transfer *transfer);
