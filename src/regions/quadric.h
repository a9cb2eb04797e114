// A quadric through a sample of a region: the height over the region's plane, as a quadratic in two
// coordinates across the direction of the noise.
#pragma once

#include "base/regions.h"

enum { PC_QUADRIC_TERMS = 6 }; // 1, s, t, ss, st, tt

typedef struct {
  pc_noise_model model;
  pc_plane base;
  pc_vec3 centre, axis, across[2];
  float coefficients[PC_QUADRIC_TERMS];
} pc_quadric;

// These return a sum of squared errors. Sites with w = 0 are left out.
double pc_fit_quadric(pc_quadric *quadric, const pc_region *region, pc_noise_model model,
                      const pc_region_sample *sample);
double pc_sample_error(const pc_region_sample *sample, const pc_plane *plane);

// The angle through which it turns over the sample, in degrees: that of an even arc whose normals
// scatter as much.
double pc_quadric_turn(const pc_quadric *quadric, const pc_region_sample *sample);

// Clears the sites at which it has turned from the plane by more than `degrees`.
void pc_keep_core(const pc_quadric *quadric, double degrees, pc_region_sample *sample);

// Its unit normal at a site, on the side of the plane's.
void pc_quadric_normal(const pc_quadric *quadric, const float site[4], double normal[3]);
