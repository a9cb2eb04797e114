// The shape of a plane's region: its outline, and how well its points fix the plane.
#pragma once

#include "shape/source.h"

// Coordinates in a plane: two unit axes, its normal, and an origin on it.
typedef struct {
  double axes[3][3], origin[3];
} pc_chart;

typedef struct {
  double x, y;
} pc_point2;

typedef struct {
  int label, count;
  pc_point2 *points;
  double area; // negative for a hole, which runs clockwise
} pc_ring;

// Grows in scratch memory.
typedef struct {
  pc_ring *list;
  size_t count, capacity;
} pc_rings;

// Where a border crosses one side of a grid's cell: 0 is left, then top, right and bottom. False if
// that has no place on the plane.
typedef bool pc_locator(const void *state, int label, int column, int row, int side, pc_point2 *point);

// Adds every ring of a grid's labels that encloses at least `min_cells`, in or out.
bool pc_trace_rings(pc_context *ctx, const pc_labels *grid, int min_cells, pc_locator *locate,
                    const void *state, pc_rings *rings);

// Keeps a ring's corners, and moves each to where the lines through its two sides meet.
bool pc_simplify_ring(pc_context *ctx, pc_ring *ring, double tolerance);
double pc_ring_area(const pc_ring *ring); // positive if anticlockwise

// Anticlockwise, in scratch memory. Sorts the points.
bool pc_convex_hull(pc_context *ctx, pc_point2 *points, int count, pc_ring *hull);

// Its corners are in coordinates along a unit direction, and to the left of it.
typedef struct {
  pc_point2 along, low, high;
} pc_rectangle;

pc_rectangle pc_least_rectangle(const pc_ring *hull);

// Where values that thin out, or have a few strays, really end. Uses them up.
void pc_span_of(float *values, int count, double *low, double *high);

// The tightest rectangle around the bulk of some points, along a direction or, if that is zero, along
// the best one. Sets the share of it that their hull fills, if it chose the direction.
pc_rectangle pc_footprint_of(pc_context *ctx, const pc_point2 *points, int count, pc_point2 along,
                             double *fill);

static inline pc_point2 pc_turned(pc_point2 p, pc_point2 along) {
  return (pc_point2){p.x * along.x + p.y * along.y, p.y * along.x - p.x * along.y};
}

static inline pc_point2 pc_turned_back(pc_point2 p, pc_point2 along) {
  return pc_turned(p, (pc_point2){along.x, -along.y});
}

static inline double pc_rectangle_area(const pc_rectangle *r) {
  return (r->high.x - r->low.x) * (r->high.y - r->low.y);
}

typedef struct {
  double spacing, max_height;
  double min_height; // if positive, a cell is 1 where a point is farther than this from the plane, or else 0
  double window[4];  // the least x and y in the chart, and the greatest; NaN is set to cover the points
} pc_grid;

// Each cell's highest point, or NaN. The first row has the greatest y. Needs no labels.
pc_image *pc_height_grid(pc_context *ctx, const pc_source *source, const pc_chart *chart, pc_grid *grid);

// The simplified rings of each label from 1 to `count`, in its chart. A tolerance of 0 follows each
// plane's size and its points' spacing.
bool pc_outline_image(pc_context *ctx, const pc_image *depth, const pc_labels *labels, const pc_chart *charts,
                      int count, double tolerance, pc_rings *rings);
bool pc_outline_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels, const pc_chart *charts,
                      int count, double tolerance, pc_rings *rings);

// Of the plane's slopes along the chart's axes, and its height at the origin. With `along_rays`,
// the points' noise lies along the rays from their viewpoint. False if they fix no plane.
bool pc_plane_covariance(const pc_cloud *points, const pc_chart *chart, bool along_rays,
                         double covariance[3][3]);

static inline void pc_to_chart(const pc_chart *chart, const double point[3], double out[3]) {
  const double offset[3] = {point[0] - chart->origin[0], point[1] - chart->origin[1],
                            point[2] - chart->origin[2]};
  for (int k = 0; k < 3; k++) out[k] = pc_dot(chart->axes[k], offset);
}
