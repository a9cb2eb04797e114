// A simulated range sensor: ray casting with exact truth, then noise.
#pragma once

#include "base/image.h"
#include "base/labels.h"

enum { PC_FACES = 6, PC_CURVED = 65535, PC_MAX_SHAPES = 10000 }; // labels a shape; the label of "no plane"

enum { PC_BOX, PC_CYLINDER, PC_SPHERE }; // a shape's kind

// All doubles, so that a table of numbers fills it. A cylinder runs along its third axis.
typedef struct {
  double kind, centre[3], axes[3][3], half_size[3];
  double dents; // how deep they may go, as a share of the half size; a dented shape has no plane
} pc_shape;

typedef struct {
  double sigma[3];                    // of depth z: sigma[0] + sigma[1] z + sigma[2] z^2
  int blur;                           // the radius over which noise is correlated, in pixels
  double step;                        // of inverse depth, as a disparity's rounding makes it
  double warp;                        // a smooth error, as a share of depth
  double waviness[3];                 // like sigma, of an error that varies smoothly with direction
  double narrowest_wave, widest_wave; // in degrees
  double ripple, ripple_period;       // of a sine in inverse depth, which is added to it
  double holes, strays;               // shares of the pixels
  int seed;
} pc_sensor;

// Fills an image that has its rays, and labels shape s's face on the low or high side of axis k
// with PC_FACES s + 2 k + 1 or + 2. A shape around the sensor is seen from inside.
bool pc_cast_rays(pc_context *ctx, const pc_shape *shapes, int count, pc_image *depth, pc_labels *faces);

// Holes and strays get label 0.
bool pc_add_noise(pc_context *ctx, const pc_sensor *sensor, pc_image *depth, pc_labels *faces);
