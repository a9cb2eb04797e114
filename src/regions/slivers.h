// Regions that are a sensor's artefacts, and no surface's.
#pragma once

#include "regions/borders.h"

// A sensor blurs a depth edge into a thin veil, which it then sees almost edge-on.
bool pc_is_veil(const pc_regions *regions, int label, const pc_region_sample *sample);

// Where a surface is noisy, a plane can pick a scatter of sites out of it.
bool pc_is_speckle(const pc_regions *regions, int label);

// By label, in scratch memory: whether it is a strip that cuts the corner between two larger regions.
bool *pc_find_corner_strips(pc_context *ctx, const pc_regions *regions, const pc_borders *borders);
