// Sparse tensor voting (Medioni, Lee and Tang 2000; section III of Liu and Siegwart): the votes, with
// a receiver in each lane, and what their sum says.
//
// Each receiver sums its neighbours' votes into a tensor. The first eigenvector is its normal, and the
// gaps between eigenvalues are its stick (surface), plate (curve) and ball (junction) saliency.
#pragma once

#include "cluster/tensor.h"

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
  pc_mask in_reach = pc_positive(z2) & pc_less(z2, pc_splat(PC_VOTE_REACH * PC_VOTE_REACH));
  return (pc_cast){pc_times(offset, pc_only(in_reach, 1 / pc_root(squared_distance))),
                   pc_only(in_reach, pc_decay(z2))};
}

// The normal at the receiver of the circle that leaves the voter along its plane, up to 45 degrees.
static inline pc_cast pc_stick_vote(pc_vectors offset, pc_floats squared_distance, float over_sigma2,
                                    pc_vectors normal, float saliency) {
  pc_cast ball = pc_ball_vote(offset, squared_distance, over_sigma2);
  pc_floats sine = pc_dots(normal, ball.u), cosine2 = 1 - sine * sine, cosine4 = cosine2 * cosine2;
  return (pc_cast){pc_minus(normal, pc_times(ball.u, 2 * sine)),
                   pc_only(pc_at_most(pc_splat(0.5F), cosine2), ball.weight * saliency * cosine4 * cosine4)};
}

// A voter votes for its own plane. The weight is high where that is flat, and where the receiver lies on it
// and has a similar rough normal of its own. `height` is the receiver's over that plane.
static inline pc_cast pc_plane_vote(pc_vectors normal, pc_floats roughness, pc_floats height,
                                    float over_variance, pc_vectors own) {
  pc_floats miss = 1 + over_variance / (PC_PLANE_WIDTH * PC_PLANE_WIDTH) * height * height,
            lean = pc_dots(own, normal);
  pc_floats root = lean * lean / (miss * miss * (1 + roughness * over_variance));
  return (pc_cast){normal, root * root};
}

// On a plane the voters agree, and at a crease they form two camps. On a curved surface they
// disagree a little, and their mean is biased: there the receiver trusts its own fit.
static inline void pc_trust_bends(pc_tensors *t, pc_vectors own) {
  const float bend = 0.05F;  // the second eigenvalue over the first at which that fit equals the votes
  const float crease = 0.2F; // and past which it is a crease
  const float most = 3;
  pc_decomposition d = pc_decompose(t, true);
  pc_floats spread = d.middle / d.high, trust = pc_lower(spread * spread / (bend * bend), pc_splat(most));
  pc_add_outer(t, own, d.high * pc_only(pc_less(spread, pc_splat(crease)), trust));
}

typedef struct {
  pc_vectors normal; // without a sign; zero where none stands out
  pc_floats stick, plate, ball;
} pc_saliencies;

static inline pc_saliencies pc_count_votes(const pc_tensors *t) {
  const float undefined = 1e-4F; // the stick over the first eigenvalue below which no normal stands out
  pc_decomposition d = pc_decompose(t, true);
  pc_floats stands_out = pc_only(pc_less(undefined * d.high, d.high - d.middle), pc_splat(1));
  return (pc_saliencies){pc_times(d.vector, stands_out), d.high - d.middle, d.middle - d.low, d.low};
}
