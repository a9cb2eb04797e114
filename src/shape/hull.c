// The convex hull (Andrew 1979), and the rectangle of least area, one side of which lies along one
// of the hull's (Freeman and Shapira 1975).
#include "shape/shape.h"

#include <stdlib.h>

static int by_x_then_y(const void *first, const void *second) {
  const pc_point2 *a = first, *b = second;
  return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

// Adds a point to a chain that turns left, and keeps the chain's first `fixed` points.
static void extend(pc_ring *hull, int fixed, pc_point2 point) {
  for (; hull->count > fixed; hull->count--) {
    pc_point2 a = hull->points[hull->count - 2], b = hull->points[hull->count - 1];
    if ((b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x)) break;
  }
  hull->points[hull->count++] = point;
}

bool pc_convex_hull(pc_context *ctx, pc_point2 *points, int count, pc_ring *hull) {
  *hull = (pc_ring){.points = PC_SCRATCH(ctx, pc_point2, 2 * (size_t)count)};
  if (ctx->failed || !count) return !ctx->failed;
  qsort(points, count, sizeof *points, by_x_then_y);
  for (int i = 0; i < count; i++) extend(hull, 1, points[i]);
  for (int i = count - 2, lower = hull->count; i >= 0; i--) extend(hull, lower, points[i]);
  hull->count -= count > 1; // the first point again
  hull->area = pc_ring_area(hull);
  return true;
}

static pc_rectangle rectangle_along(const pc_ring *hull, pc_point2 along) {
  pc_rectangle r = {along, {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (int i = 0; i < hull->count; i++) {
    pc_point2 p = pc_turned(hull->points[i], along);
    r.low = (pc_point2){pc_min(r.low.x, p.x), pc_min(r.low.y, p.y)};
    r.high = (pc_point2){pc_max(r.high.x, p.x), pc_max(r.high.y, p.y)};
  }
  return r;
}

pc_rectangle pc_least_rectangle(const pc_ring *hull) {
  pc_rectangle best = rectangle_along(hull, (pc_point2){1, 0});
  for (int i = 0; i < hull->count; i++) {
    pc_point2 a = hull->points[i], b = hull->points[(i + 1) % hull->count];
    double length = hypot(b.x - a.x, b.y - a.y);
    if (!(length > 0)) continue;
    pc_rectangle r = rectangle_along(hull, (pc_point2){(b.x - a.x) / length, (b.y - a.y) / length});
    if (pc_rectangle_area(&r) < pc_rectangle_area(&best)) best = r;
  }
  return best;
}
