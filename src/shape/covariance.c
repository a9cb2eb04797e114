// A sensor's errors are shared by neighbouring points, so the usual least-squares covariance is far
// too small. This one comes from how much whole blocks of the plane disagree (the cluster-robust
// estimate of Liang and Zeger 1986), widened for what all blocks share.
#include "shape/shape.h"

enum { SIDE = 5 };                  // blocks
static const double WIDENING = 6;   // blocks share errors too, and few of them give a rough estimate
static const double SHARED = 0.019; // the share of a point's variance that no number of points averages out

typedef struct {
  double normal[3][3];           // of the design
  double scores[SIDE * SIDE][3]; // its product with the residuals, by block
  double squares;
} sums;

// A point's place in the chart, moved along its ray onto the plane so that its noise is not in it.
static bool place_of(const pc_cloud *points, int i, const pc_chart *chart, const double *sensor,
                     double at[3]) {
  pc_to_chart(chart, points->points[i], at);
  for (int k = 0; sensor && k < 2; k++)
    at[k] = sensor[k] + (at[k] - sensor[k]) * sensor[2] / (sensor[2] - at[2]);
  return pc_is_valid(at);
}

static sums add_up(const pc_cloud *points, const pc_chart *chart, const double *sensor) {
  double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, at[3];
  for (int i = 0; i < points->count; i++)
    for (int k = 0, valid = place_of(points, i, chart, sensor, at); valid && k < 2; k++)
      low[k] = pc_min(low[k], at[k]), high[k] = pc_max(high[k], at[k]);
  sums s = {.squares = 0};
  for (int i = 0; i < points->count; i++) {
    if (!place_of(points, i, chart, sensor, at)) continue;
    int block = 0;
    for (int k = 0; k < 2; k++)
      block = block * SIDE + (int)pc_min(SIDE * (at[k] - low[k]) / (high[k] - low[k]), SIDE - 1);
    const double row[3] = {at[0], at[1], 1};
    for (int a = 0; a < 3; a++) {
      s.scores[block][a] += row[a] * at[2];
      for (int b = 0; b < 3; b++) s.normal[a][b] += row[a] * row[b];
    }
    s.squares += at[2] * at[2];
  }
  return s;
}

bool pc_plane_covariance(const pc_cloud *points, const pc_chart *chart, bool along_rays,
                         double covariance[3][3]) {
  double sensor[3], inverse[3][3];
  pc_to_chart(chart, points->viewpoint, sensor);
  sums s = add_up(points, chart, along_rays ? sensor : NULL);
  for (int k = 0; k < 3; k++) pc_cross(s.normal[(k + 1) % 3], s.normal[(k + 2) % 3], inverse[k]);
  double determinant = pc_dot(s.normal[0], inverse[0]), count = s.normal[2][2];
  if (!(determinant > 0)) return false;
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++)
      covariance[a][b] = (1 / count + SHARED) * s.squares * inverse[a][b] / determinant;
  for (int block = 0; block < SIDE * SIDE; block++)
    for (int a = 0; a < 3; a++)
      for (int b = 0; b < 3; b++)
        covariance[a][b] += WIDENING * pc_dot(inverse[a], s.scores[block]) *
                            pc_dot(inverse[b], s.scores[block]) / pc_square(determinant);
  return true;
}
