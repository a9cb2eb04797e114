// How far the bulk of some values or points reaches, in spite of a few strays.
#include "shape/shape.h"

#include "base/order.h"

enum { DIRECTIONS = 24 };        // in which the hull of a footprint is probed
static const double TAIL = 0.02; // the share of values at each end that may be strays

// Evenly spread values end as far beyond one quantile as the next lies before it. Twice that allows for
// values that thin out towards a corner.
static double low_end(float *values, int count) {
  int tail = (int)(3 * TAIL * (count - 1) + 0.5) + 1; // the quantile moves that many to the front
  double inner = pc_quantile(values, count, 3 * TAIL), end = pc_quantile(values, tail, 1.0 / 3),
         least = 2 * end - inner;
  for (int i = 0; i < tail; i++) end = values[i] >= least ? pc_min(values[i], end) : end;
  return end;
}

void pc_span_of(float *values, int count, double *low, double *high) {
  *low = count ? low_end(values, count) : 0;
  for (int i = 0; i < count; i++) values[i] = -values[i];
  *high = count ? -low_end(values, count) : 0;
}

static void find_outermost(const pc_point2 *points, int count, pc_point2 outermost[DIRECTIONS]) {
  double x[DIRECTIONS], y[DIRECTIONS], most[DIRECTIONS];
  int64_t best[DIRECTIONS] = {0};
  for (int k = 0; k < DIRECTIONS; k++) {
    x[k] = cos(2 * M_PI * k / DIRECTIONS);
    y[k] = sin(2 * M_PI * k / DIRECTIONS);
    most[k] = -INFINITY;
  }
  for (int i = 0; i < count; i++)
    for (int k = 0; k < DIRECTIONS; k++) {
      double reach = x[k] * points[i].x + y[k] * points[i].y;
      best[k] = reach > most[k] ? i : best[k];
      most[k] = pc_max(reach, most[k]);
    }
  for (int k = 0; count && k < DIRECTIONS; k++) outermost[k] = points[best[k]];
}

pc_rectangle pc_footprint_of(pc_context *ctx, const pc_point2 *points, int count, pc_point2 along,
                             double *fill) {
  size_t mark = pc_mark(ctx);
  float *values = PC_SCRATCH(ctx, float, count);
  pc_rectangle r = {.along = along};
  if (!values) return r;
  if (along.x == 0 && along.y == 0) {
    pc_point2 outermost[DIRECTIONS];
    pc_ring hull;
    find_outermost(points, count, outermost);
    if (!pc_convex_hull(ctx, outermost, count ? DIRECTIONS : 0, &hull)) return r;
    r = pc_least_rectangle(&hull);
    *fill = hull.area / pc_rectangle_area(&r);
  }
  pc_point2 origin =
      count ? pc_turned(points[0], r.along) : (pc_point2){0, 0}; // floats hold only the offsets
  for (int i = 0; i < count; i++) values[i] = (float)(pc_turned(points[i], r.along).x - origin.x);
  pc_span_of(values, count, &r.low.x, &r.high.x);
  for (int i = 0; i < count; i++) values[i] = (float)(pc_turned(points[i], r.along).y - origin.y);
  pc_span_of(values, count, &r.low.y, &r.high.y);
  r.low = (pc_point2){r.low.x + origin.x, r.low.y + origin.y};
  r.high = (pc_point2){r.high.x + origin.x, r.high.y + origin.y};
  pc_release(ctx, mark);
  return r;
}
