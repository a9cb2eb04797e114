#include "regions/evidence.h"

#include "base/eigen3.h"

const char *const PC_JOIN_NAMES[] = {
    "bias",   "offset",      "waviness",    "turn",        "crease",       "incidence", "relief",
    "bend",   "angle",       "step",        "gap",         "contact",      "enclosure", "small",
    "large",  "rough_small", "rough_large", "seam_offset", "seam_angle",   "bridge",    "span",
    "convex", "correlation", "turn_small",  "turn_large",  "significance", "roughness", "kink",
    "sigma",  "stray",       "size",        "slope",       "step_relief",  "thickness", "near_wavy", "near_slope", "near_rough", "near_sites", "weight", "long_span", "noise", "gain"};

static const double PLAIN_COSINE = 0.5; // no sensor bends a wall by 60 degrees

void pc_extent_of(const pc_region *region, double extent[2]) {
  pc_spectrum spectrum = pc_eigenvalues(pc_scatter_of(&region->moments));
  extent[0] = sqrt(pc_max(spectrum.middle / region->moments.ww, 1e-300));
  extent[1] = sqrt(pc_max(spectrum.high / region->moments.ww, 1e-300));
}

double pc_step_across(const pc_border_sums *border, const pc_plane *a, const pc_plane *b) {
  double over_a = pc_side_height(border, 1, a) - pc_side_height(border, 0, a);
  double over_b = pc_side_height(border, 1, b) - pc_side_height(border, 0, b);
  return fabs(over_a + copysign(1, pc_dot(a->n, b->n)) * over_b) / 2;
}

void pc_survey_regions(pc_judge *judge, const pc_region *regions, int count) {
  double sum = 0, total = 1e-300, rough = 0, size = 0, slope = 0;
  for (int n = 0; n < count; n++) {
    if (!pc_has_plane(&regions[n])) continue;
    judge->quadrics[n] = pc_fit_quadric(&regions[n].powers, &regions[n].fit.plane, judge->frame->model);
    double sites = regions[n].moments.count, weight = sqrt(sites);
    sum += weight * log((judge->quadrics[n].gain + 3) / sites);
    rough += weight * log(pc_roughness(&regions[n]) + 0.01);
    size += weight * log(sites);
    slope += weight * log(judge->quadrics[n].turn + 0.02);
    total += weight;
  }
  judge->waviness = sum / total;
  judge->roughness = rough / total;
  judge->size = size / total;
  judge->slope = slope / total;
}

pc_seam pc_seam_of(const pc_judge *judge, const pc_region *a, const pc_region *b) {
  double n = pc_pair_count(a, b),
         added = pc_noise_cost(judge->frame, a, b) * pc_allowed_error(judge->frame, n);
  double cosine = pc_plane_cosine(&a->fit.plane, &b->fit.plane, judge->frame->model);
  return (pc_seam){log(added / n + 0.1), sqrt(pc_max(2 - 2 * cosine, 0))};
}

bool pc_join_evidence(const pc_judge *judge, const pc_pair *pair, double c[PC_JOIN_CLUES]) {
  pc_noise_model model = judge->frame->model;
  int s = pair->regions[1]->moments.count < pair->regions[0]->moments.count;
  const pc_region *small = pair->regions[s], *large = pair->regions[!s];
  const pc_quadric *qs = &judge->quadrics[pair->nodes[s]], *ql = &judge->quadrics[pair->nodes[!s]];
  const pc_border_sums *border = pair->border;
  double cosine = pc_plane_cosine(&small->fit.plane, &large->fit.plane, model);
  double jump = pc_step_across(border, &small->fit.plane, &large->fit.plane) / pc_max(pc_spread(small), pc_spread(large));
  if ((cosine < PLAIN_COSINE || (border->hidden == 0 && jump * jump > 4 * PC_MAX_SITE_ERROR)) && pc_noise_cost(judge->frame, small, large) > 1) return false;
  pc_region both = *large;
  pc_add_region(&both, small);
  both.fit = pc_fit_plane(&both.moments, model);
  if (!pc_has_plane(&both)) return false;
  pc_quadric q = pc_fit_quadric(&both.powers, &both.fit.plane, model);
  double added = pc_max(both.fit.error - small->fit.error - large->fit.error, 1e-9),
         n = pc_pair_count(small, large);
  double ww = small->moments.ww * large->moments.ww / both.moments.ww, relief = sqrt(added / ww);
  double extent[2], place[3], ns[3], nl[3], whole[2];
  pc_extent_of(small, extent);
  pc_extent_of(&both, whole);
  if (both.fit.error / both.moments.ww > 0.1 * pc_dot(both.fit.plane.n, both.fit.plane.n) * whole[0] * whole[0] && pc_noise_cost(judge->frame, small, large) > 1) return false;
  double w = border->side[0][3] + border->side[1][3];
  for (int k = 0; k < 3; k++) place[k] = (border->side[0][k] + border->side[1][k]) / w;
  pc_quadric_normal(qs, place, ns);
  pc_quadric_normal(ql, place, nl);
  double sign = copysign(1, pc_dot(small->fit.plane.n, large->fit.plane.n));
  double gap = 0, length = sqrt(pc_dot(both.fit.plane.n, both.fit.plane.n));
  for (int k = 0; k < 2; k++)
    gap +=
        (pc_side_height(border, k, &large->fit.plane) - sign * pc_side_height(border, k, &small->fit.plane)) /
        2;
  double step = pc_step_across(border, &small->fit.plane, &large->fit.plane);
  bool bridge = border->hidden > 0;
  int k = 0;
  c[k++] = 1;
  c[k++] = log(added / n + 0.1);
  c[k++] = judge->waviness;
  c[k++] = log(q.turn + 0.02);
  c[k++] = log(pc_max(added - q.gain + qs->gain + ql->gain, 0) / added + 0.02);
  c[k++] = pc_min(pc_facing(&small->moments, &small->fit.plane, model),
                  pc_facing(&large->moments, &large->fit.plane, model));
  c[k++] = log(relief / (model == PC_ALONG_RAYS ? 1 : whole[1]) + 1e-4);
  c[k++] = log(relief / length / extent[0] + 0.01);
  c[k++] = log(sqrt(pc_max(2 - 2 * cosine, 0)) + 0.02);
  c[k++] = log(step + 0.5);
  c[k++] = log(fabs(gap) + 0.5);
  c[k++] = log(border->length / sqrt(small->moments.count) + 0.1);
  c[k++] = bridge ? 0 : border->length / judge->rims[pair->nodes[s]];
  c[k++] = log(small->moments.count);
  c[k++] = log(large->moments.count);
  c[k++] = log(pc_roughness(small) + 0.1);
  c[k++] = log(pc_roughness(large) + 0.1);
  c[k++] = pair->seam.offset;
  c[k++] = log(pair->seam.angle + 0.02);
  c[k++] = bridge;
  c[k++] = log(1 + border->hidden / border->length);
  c[k++] = model == PC_ALONG_RAYS && pc_dot(large->fit.plane.n, qs->centre) + large->fit.plane.d > 0;
  c[k++] = log(judge->frame->correlation);
  c[k++] = log(qs->turn + 0.02);
  c[k++] = log(ql->turn + 0.02);
  c[k++] = log(added + 3);
  c[k++] = judge->roughness;
  c[k++] = log(sqrt(pc_max(2 - 2 * sign * pc_dot(ns, nl), 0)) + 0.02);
  c[k++] = log(sqrt(n / ww) / (model == PC_ALONG_RAYS ? 1 : extent[1] / sqrt(small->size)));
  c[k++] = log(
      (pc_plane_error(&small->moments, &large->fit.plane) - small->fit.error) / small->moments.count + 0.1);
  c[k++] = judge->size;
  c[k++] = judge->slope;
  c[k++] = log(step * 2 * border->length / w / (model == PC_ALONG_RAYS ? 1 : extent[1] / sqrt(small->size)) +
               (model == PC_ALONG_RAYS ? 0.001 : 0.05));
  c[k++] = log(sqrt(both.fit.error / both.moments.ww) / length / whole[0] + 0.003);
  const double *u = judge->around[pair->nodes[0]], *v = judge->around[pair->nodes[1]];
  for (int j = 1; j < 5; j++) c[k++] = (u[j] + v[j]) / (u[0] + v[0]);
  c[k++] = log(both.size / both.moments.count);
  c[k++] = border->hidden / border->length / sqrt(small->moments.count);
  c[k++] = log(sqrt(both.moments.count / both.moments.ww) / length / whole[0] + 0.003);
  c[k++] = pc_min(q.gain / (both.fit.error + 0.01 * both.moments.count), 1);
  return true;
}

double pc_odds_against_join(const pc_judge *judge, const pc_pair *pair) {
  double clues[PC_JOIN_CLUES];
  return pc_join_evidence(judge, pair, clues) ? pc_odds_against(&judge->model->join, clues)
                                              : INFINITY;
}
