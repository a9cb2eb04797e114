// The formulas of the three voting passes, for one voter and a receiver in each lane.
#pragma once

#include "base/vector.h"

#define PC_VOTE_REACH 3.0F  // sigmas
#define PC_PLANE_WIDTH 3.0F // standard deviations of noise at which a plane's vote is a sixteenth

// A vote is weight * u u'.
typedef struct {
  pc_vectors u;
  pc_floats weight;
} pc_cast;

// The ball pass of Liu and Siegwart votes weight * (I - u u'): any normal across the line of sight.
static inline pc_cast pc_ball_vote(pc_vectors offset, pc_floats squared_distance, float over_sigma2) {
  pc_floats z2 = squared_distance * over_sigma2;
  pc_mask heard = pc_positive(z2) & pc_less(z2, pc_splat(PC_VOTE_REACH * PC_VOTE_REACH));
  return (pc_cast){pc_times(offset, pc_only(heard, 1 / pc_root(squared_distance))),
                   pc_only(heard, pc_decay(z2))};
}

// The normal at the receiver of the circle that leaves the voter along its plane, up to 45 degrees.
static inline pc_cast pc_stick_vote(pc_vectors offset, pc_floats squared_distance, float over_sigma2,
                                    pc_vectors normal, float saliency) {
  pc_cast ball = pc_ball_vote(offset, squared_distance, over_sigma2);
  pc_floats sine = pc_dots(normal, ball.u), cosine2 = 1 - sine * sine, cosine4 = cosine2 * cosine2;
  return (pc_cast){pc_minus(normal, pc_times(ball.u, 2 * sine)),
                   pc_only(pc_at_most(pc_splat(0.5F), cosine2), ball.weight * saliency * cosine4 * cosine4)};
}

// A voter offers its own plane, as loudly as it is flat, to the receivers that lie on it and whose
// own rough normal leans its way. `height` is theirs over that plane.
static inline pc_cast pc_plane_vote(pc_vectors normal, float roughness, pc_floats height, float over_variance,
                                    pc_vectors own) {
  pc_floats miss = 1 + over_variance / (PC_PLANE_WIDTH * PC_PLANE_WIDTH) * height * height,
            lean = pc_dots(own, normal);
  pc_floats root = lean * lean / (miss * miss * (1 + roughness * over_variance));
  return (pc_cast){normal, root * root};
}
