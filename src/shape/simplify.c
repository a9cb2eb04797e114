// Douglas and Peucker (1973) on a closed ring. Their corners are points of the ring, which noise
// has moved and sampling has rounded, so each side is then fitted with a line of its own.
#include "shape/shape.h"

static const double MAX_SHIFT = 3; // of a corner, in tolerances
static const double TRIM = 0.15;   // the share of a side at each end that its line leaves out

typedef struct {
  pc_point2 at, along;
} line;

static double cross(pc_point2 a, pc_point2 b) { return a.x * b.y - a.y * b.x; }
static pc_point2 minus(pc_point2 a, pc_point2 b) { return (pc_point2){a.x - b.x, a.y - b.y}; }

double pc_ring_area(const pc_ring *ring) {
  double twice = 0;
  for (int i = 2; i < ring->count; i++)
    twice += cross(minus(ring->points[i - 1], ring->points[0]), minus(ring->points[i], ring->points[0]));
  return twice / 2;
}

// The point between two others that is farthest from their segment, if that is past the tolerance.
static int farthest(const pc_point2 *points, int from, int to, double tolerance) {
  pc_point2 chord = minus(points[to], points[from]);
  double over = 1 / (chord.x * chord.x + chord.y * chord.y + 1e-300), most = tolerance * tolerance;
  int found = 0;
  for (int i = from + 1; i < to; i++) {
    pc_point2 v = minus(points[i], points[from]);
    double share = pc_min(pc_max((v.x * chord.x + v.y * chord.y) * over, 0), 1);
    double squared = pc_square(v.x - share * chord.x) + pc_square(v.y - share * chord.y);
    if (squared > most) most = squared, found = i;
  }
  return found;
}

static int find_corners(const pc_point2 *points, int count, double tolerance, int *corners, int *pending) {
  int found = 0, height = 0;
  corners[found++] = 0, pending[height++] = count;
  while (height) {
    int split = farthest(points, corners[found - 1], pending[height - 1], tolerance);
    if (split)
      pending[height++] = split;
    else
      corners[found++] = pending[--height];
  }
  return found - 1; // the last one is the first again
}

// A split in the middle of a straight side is no corner.
static int drop_needless(const pc_point2 *points, int count, double tolerance, int *corners, int found) {
  int kept = 1;
  for (int k = 1; k < found; k++)
    if (kept + found - k <= 3 || farthest(points, corners[kept - 1], corners[k + 1], tolerance))
      corners[kept++] = corners[k];
  corners[kept] = count;
  return kept;
}

static line fit_line(const pc_point2 *points, int from, int to) {
  int trim = (int)(TRIM * (to - from)), count = to - from + 1 - 2 * trim;
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (int i = from + trim; i <= to - trim; i++) {
    pc_point2 v = minus(points[i], points[from]);
    x += v.x, y += v.y, xx += v.x * v.x, xy += v.x * v.y, yy += v.y * v.y;
  }
  double angle = atan2(2 * (xy - x * y / count), xx - yy - (x * x - y * y) / count) / 2;
  return (line){{points[from].x + x / count, points[from].y + y / count}, {cos(angle), sin(angle)}};
}

static pc_point2 meet(line a, line b, pc_point2 corner, double tolerance) {
  double reach = cross(minus(b.at, a.at), b.along) / cross(a.along, b.along);
  pc_point2 point = {a.at.x + reach * a.along.x, a.at.y + reach * a.along.y};
  return pc_square(point.x - corner.x) + pc_square(point.y - corner.y) < pc_square(MAX_SHIFT * tolerance)
             ? point
             : corner;
}

bool pc_simplify_ring(pc_context *ctx, pc_ring *ring, double tolerance) {
  size_t mark = pc_mark(ctx);
  int count = ring->count, *corners = PC_SCRATCH(ctx, int, count + 2),
      *pending = PC_SCRATCH(ctx, int, count + 2);
  pc_point2 *points = PC_SCRATCH(ctx, pc_point2, count + 1);
  if (ctx->failed) return false;
  pc_point2 first = ring->points[0];
  int start = 0; // the farthest point from any other is a corner
  for (double most = 0, squared; count-- > 0;)
    if ((squared = pc_square(ring->points[count].x - first.x) + pc_square(ring->points[count].y - first.y)) >
        most)
      most = squared, start = count;
  count = ring->count;
  memcpy(points, ring->points + start, (count - start) * sizeof *points),
      memcpy(points + count - start, ring->points, (start + 1) * sizeof *points);

  ring->count = drop_needless(points, count, tolerance, corners,
                              find_corners(points, count, tolerance, corners, pending));
  line before = fit_line(points, corners[ring->count - 1], count);
  for (int k = 0; k < ring->count; k++) {
    line after = fit_line(points, corners[k], corners[k + 1]);
    ring->points[k] = meet(before, after, points[corners[k]], tolerance), before = after;
  }
  ring->area = copysign(pc_ring_area(ring), ring->area);
  pc_release(ctx, mark);
  return true;
}
