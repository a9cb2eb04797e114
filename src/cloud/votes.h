// The formulas of the three voting passes. A vote is weight * u u'.
#pragma once

#include "base/numeric.h"

#define PC_VOTE_REACH 3.0F // sigmas

typedef struct {
  pc_vec3 u;
  float weight;
} pc_cast;

// The ball pass of Liu and Siegwart votes weight * (I - u u'): any normal across the line of sight.
static inline pc_cast pc_ball_vote(pc_vec3 offset, float squared_distance, float over_sigma2) {
  float z2 = squared_distance * over_sigma2, inverse = 1 / sqrtf(pc_maxf(squared_distance, 1e-37F));
  bool heard = (z2 > 0) & (z2 < PC_VOTE_REACH * PC_VOTE_REACH);
  return (pc_cast){{offset.x * inverse, offset.y * inverse, offset.z * inverse}, heard ? pc_decay(z2) : 0};
}

// The normal at the receiver of the circle that leaves the voter along its plane, up to 45 degrees.
static inline pc_cast pc_stick_vote(pc_vec3 offset, float squared_distance, float over_sigma2, pc_vec3 normal, float saliency) {
  pc_cast ball = pc_ball_vote(offset, squared_distance, over_sigma2);
  float sine = pc_dot3(normal, ball.u), cosine2 = 1 - sine * sine;
  pc_vec3 u = {normal.x - 2 * sine * ball.u.x, normal.y - 2 * sine * ball.u.y, normal.z - 2 * sine * ball.u.z};
  return (pc_cast){u, cosine2 >= 0.5F ? ball.weight * saliency * pc_squaref(pc_squaref(cosine2)) : 0};
}

// A voter offers its own plane, as loudly as it is flat, to the receivers that lie on it.
static inline pc_cast pc_plane_vote(pc_vec3 normal, float strength, float height, float over_width2) {
  return (pc_cast){normal, strength / pc_squaref(pc_squaref(1 + 0.25F * height * height * over_width2))};
}
