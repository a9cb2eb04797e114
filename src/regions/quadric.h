// How a region bends: its height over its own plane, as a quadratic in two coordinates across the noise.
//
// That fit needs the sums of all products of x, y and z up to the fourth degree. They add up, so any union
// of regions has its quadric with no pass over the data.
#pragma once

#include "base/runs.h"

enum { PC_DEGREE = 4, PC_POWERS = 35 };

typedef struct {
  double origin[3]; // inside the region: about a far one, fourth powers would lose its shape
  double sums[PC_POWERS];
} pc_powers;

typedef struct {
  double gain; // the squared error that it takes off the plane's, in variances
  double turn; // the rms angle between its normals and the plane's, in radians
  double centre[3], normal[3];
  double shape[3][3]; // the change of the normal along a step from the centre
} pc_quadric;

// The powers of a list of runs.
void pc_sum_powers(pc_sites sites, const pc_run *runs, int first, const pc_moments *moments,
                   pc_powers *powers);
void pc_add_powers(pc_powers *sum, const pc_powers *other);

pc_quadric pc_fit_quadric(const pc_powers *powers, const pc_plane *plane, pc_noise_model model);
void pc_quadric_normal(const pc_quadric *quadric, const double place[3], double normal[3]);
