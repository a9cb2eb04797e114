// Is this surface a plane? See evidence.h.
#include "regions/graph.h"

const char *const PC_PLANE_NAMES[] = {
    "bias",     "turn",      "gain",      "roughness", "size",       "sites",       "smooth",
    "rim",      "incidence", "thickness", "aspect",    "waviness",   "correlation", "noise",
    "relief",   "stepped",   "creased",   "near_turn", "bowl",       "sure_turn",   "closure",
    "residual", "near_size", "near_flat", "share",     "frame_slope", "weight", "open", "slender", "flat_gain", "big_turn", "depth_of_bend"};

typedef struct {
  double smooth, stepped, creased, turn, closure, size, flat;
} rim_sums;

static void note_border(const pc_graph *graph, const pc_judge *judge, int e, rim_sums *rims) {
  const pc_border_sums *border = &graph->regions->borders[e];
  if (border->hidden > 0) return;
  const int nodes[2] = {graph->edges[e].a, graph->edges[e].b};
  const pc_region *pair[2] = {&graph->regions->nodes[nodes[0]], &graph->regions->nodes[nodes[1]]};
  const pc_quadric *q[2] = {&judge->quadrics[nodes[0]], &judge->quadrics[nodes[1]]};
  double place[3], normals[2][3], w = border->side[0][3] + border->side[1][3];
  for (int k = 0; k < 3; k++) place[k] = (border->side[0][k] + border->side[1][k]) / w;
  for (int k = 0; k < 2; k++) pc_quadric_normal(q[k], place, normals[k]);
  double cosine = pc_dot(q[0]->normal, q[1]->normal),
         sign = judge->frame->model == PC_ALONG_RAYS ? 1 : copysign(1, cosine);
  double angle = sqrt(pc_max(2 - 2 * sign * cosine, 0)),
         kink = sqrt(pc_max(2 - 2 * sign * pc_dot(normals[0], normals[1]), 0));
  double step = pc_step_across(border, &pair[0]->fit.plane, &pair[1]->fit.plane);
  double continuous = 1 / (1 + step * step / (4 * PC_MAX_SITE_ERROR));
  for (int k = 0; k < 2; k++) {
    rim_sums *rim = &rims[nodes[k]];
    double share = border->length / judge->rims[nodes[k]];
    rim->smooth += share * continuous / (1 + pc_square(pc_square(kink / 0.5)));
    rim->stepped += share * (1 - continuous);
    rim->creased += share * continuous * pc_min(kink, 1.4);
    rim->turn += share * continuous * pc_min(q[!k]->turn, 0.5);
    rim->closure += share * continuous * pc_max(angle - kink, 0) / (angle + 0.1);
    rim->size += share * log(pair[!k]->size / pair[k]->size);
    rim->flat += share * continuous / (1 + pc_square(pc_square(angle / 0.3))) * pair[!k]->size /
                 (pair[0]->size + pair[1]->size);
  }
}

double (*pc_plane_evidence_of(pc_context *ctx, const pc_graph *graph))[PC_PLANE_CLUES] {
  double(*clues)[PC_PLANE_CLUES] = pc_zeroed(ctx, graph->node_count, sizeof *clues);
  rim_sums *rims = PC_ZEROED(ctx, rim_sums, graph->node_count);
  pc_judge judge;
  if (!pc_judge_of(ctx, graph, &judge)) return NULL;
  for (int e = 0; e < graph->edge_count; e++) note_border(graph, &judge, e, rims);
  for (int n = 0; n < graph->node_count; n++) {
    const pc_region *r = &graph->regions->nodes[n];
    if (!pc_has_plane(r)) continue;
    const pc_quadric *q = &judge.quadrics[n];
    double *c = clues[n], extent[2], length = sqrt(pc_dot(r->fit.plane.n, r->fit.plane.n)),
           sites = r->moments.count;
    pc_extent_of(r, extent);
    double rms = sqrt(r->fit.error / r->moments.ww), trace = 0;
    for (int k = 0; k < 3; k++) trace += q->shape[k][k];
    int k = 0;
    c[k++] = 1;
    c[k++] = log(q->turn + 0.02);
    c[k++] = pc_min(q->gain / (r->fit.error + 0.01 * sites), 1);
    c[k++] = log(pc_roughness(r) + 0.1);
    c[k++] = log(r->size);
    c[k++] = log(sites);
    c[k++] = rims[n].smooth;
    c[k++] = log(judge.rims[n] / sqrt(sites) + 1);
    c[k++] = pc_facing(&r->moments, &r->fit.plane, judge.frame->model);
    c[k++] = log(rms / length / extent[0] + 0.003);
    c[k++] = log(extent[1] / extent[0]);
    c[k++] = judge.waviness;
    c[k++] = log(judge.frame->correlation);
    c[k++] = log(sqrt(sites / r->moments.ww) / length / extent[0] + 0.003);
    c[k++] = log(rms / (judge.frame->model == PC_ALONG_RAYS ? 1 : extent[1]) + 1e-4);
    c[k++] = rims[n].stepped;
    c[k++] = rims[n].creased;
    c[k++] = rims[n].turn;
    c[k++] = judge.frame->model == PC_ALONG_RAYS ? tanh(trace * extent[0] * 10) : 0;
    c[k++] = q->turn * q->gain / (q->gain + PC_CHANCE_ERROR) / (q->turn + 0.3);
    c[k++] = rims[n].closure;
    c[k++] = log(pc_max(r->fit.error - q->gain, 0) / sites + 0.1);
    c[k++] = rims[n].size;
    c[k++] = rims[n].flat;
    c[k++] =
        judge.frame->model == PC_ALONG_RAYS ? log(sites / graph->regions->labels->count) : log(q->gain + 3);
    c[k++] = judge.slope;
    c[k++] = log(r->size / sites);
    c[k++] = 1 / (1 + judge.rims[n] / sqrt(sites));
    c[k++] = log(extent[0] * extent[1] / pc_square(sqrt(sites / r->moments.ww) / length) / sites);
    c[k++] = c[2] * q->turn / (q->turn + 0.05);
    c[k++] = q->turn / (q->turn + 0.3);
    c[k++] = log(sqrt(q->gain / r->moments.ww) / length / extent[0] + 0.01);
  }
  return clues;
}

// The angle through which an even arc turns, if its normals scatter as the quadric's do.
static double whole_turn(const pc_region *region, pc_noise_model model) {
  return pc_degrees(sqrt(12) * pc_fit_quadric(&region->powers, &region->fit.plane, model).turn);
}

static bool is_plane(const pc_region_graph *regions, int node, const pc_classify_options *options,
                     double confidence) {
  const pc_region *region = &regions->nodes[node];
  if (options->flatness < 0 && options->max_turn < 0) return confidence >= 0.5;
  return (options->flatness < 0 ||
          pc_surface_of(&region->moments, &regions->frame).rms <= options->flatness) &&
         (options->max_turn < 0 || whole_turn(region, regions->frame.model) <= options->max_turn);
}

pc_labels *pc_classify(pc_context *ctx, const pc_graph *graph, const pc_classify_options *options,
                       double *confidence) {
  const double(*clues)[PC_PLANE_CLUES] = pc_plane_evidence_of(ctx, graph);
  pc_labels *planes = pc_labels_new(ctx, graph->node_count);
  if (ctx->failed) return NULL;
  planes->top = graph->node_count;
  for (int n = 0; n < graph->node_count; n++) {
    bool active = pc_node_active(graph, n);
    confidence[n] =
        active ? 1 / (1 + pc_odds_against(&graph->regions->model.plane, clues[n])) : 0;
    planes->data[n] = active && is_plane(graph->regions, n, options, confidence[n]) ? n + 1 : 0;
  }
  return planes;
}
