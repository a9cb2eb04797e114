// Cylinders and spheres: their fits to a few points.
#pragma once

#include "shape/source.h"

typedef struct {
  double centre[3], radius;
  double axis[3]; // of unit length; zero for a sphere
} pc_round;

// At most this many points are fitted, so a fit costs the same on any surface.
enum { PC_FIT_POINTS = 192 };

typedef struct {
  int count;
  double at[PC_FIT_POINTS][3];
  double weight[PC_FIT_POINTS]; // one over the standard deviation
} pc_fit_points;

static inline bool pc_is_sphere(const pc_round *round) { return pc_dot(round->axis, round->axis) == 0; }

// From the axis or the centre to a point. Returns the point's place along the axis.
static inline double pc_radial(const pc_round *round, const double point[3], double radial[3]) {
  pc_subtract(point, round->centre, radial);
  double along = pc_dot(radial, round->axis);
  for (int k = 0; k < 3; k++) radial[k] -= along * round->axis[k];
  return along;
}

// Positive outside.
static inline double pc_round_distance(const pc_round *round, const double point[3]) {
  double radial[3];
  pc_radial(round, point, radial);
  return sqrt(pc_dot(radial, radial)) - round->radius;
}

// These return the points' spread: their typical distance in standard deviations, which outliers do not
// change. It is infinite if there is no fit. The first keeps the axis, and needs no other start.
double pc_guess_round(const pc_fit_points *points, pc_round *round);
double pc_refine_round(const pc_fit_points *points, pc_round *round, double spread, int steps);

// The rms distance from the best plane, in standard deviations.
double pc_flat_error(const pc_fit_points *points);

// False for points on a few lines or two rings, as a scanner leaves them: some sphere or cylinder always fits
// those.
bool pc_span_a_surface(const pc_fit_points *points);

// Root mean squares, in standard deviations.
typedef struct {
  double error;
  double unexplained; // by a surface whose radius and axis may also change along it
  double slope;       // of that surface against this one, in radians
} pc_round_errors;

pc_round_errors pc_round_errors_of(const pc_fit_points *points, const pc_round *round);

// The angle that the points span: around a cylinder's axis, or across a sphere.
double pc_arc_of(const pc_fit_points *points, const pc_round *round);
