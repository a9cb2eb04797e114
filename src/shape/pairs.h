// Which planes are the same one: within a result, and from one result to the next.
#pragma once

#include "shape/source.h"

// For each face, the earliest one of its group, in scratch memory. A negative gap follows the noise.
int *pc_group_coplanar(pc_context *ctx, const pc_face *faces, int count, double angle, double gap);

typedef struct {
  double angle, gap; // the most that a plane turns, and moves along its normal
  double scale;      // the scene's size
} pc_match_limits;

// For each face of `after`, its face of `before` or -1, in scratch memory.
int *pc_match_faces(pc_context *ctx, const pc_face *before, int before_count, const pc_face *after,
                    int after_count, pc_match_limits limits);
