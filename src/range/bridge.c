// Joins the pieces into which the things that stand on a plane divide it, as clutter does a desk.
// Where the sensor sees past the plane between two pieces, as between two tables, they stay apart.
#include "base/order.h"
#include "range/range.h"

#include <stdlib.h>

static const double MIN_SHARE = 0.01; // of the frame; a smaller piece's plane is too uncertain
static const double MIN_BORDER = 0.4; // between neighbours, over the side of a square as large as the smaller

// Each piece, against the plane of both.
static const double MAX_ANGLE = 4;     // degrees
static const double MAX_SIGMAS = 2;    // from it,
static const double MAX_STRAY = 0.002; // or this share of its distance

// The paths between them, most of which must be hidden.
enum { PATHS = 5 };
static const float BEHIND = 4;           // standard deviations
static const float MAX_HEIGHT = 0.3F;    // over the distance; what is farther in front does not stand on it
static const double MAX_ELSEWHERE = 0.1; // the share of a path that may be either
static const double MAX_LENGTH = 0.6;    // over the side of a square as large as the larger piece

static bool lies_in(const pc_region *piece, const pc_plane *plane) {
  double added = pc_plane_error(&piece->moments, plane) - piece->fit.error;
  return added <
             pc_max(pc_square(MAX_SIGMAS) * piece->moments.count, pc_square(MAX_STRAY) * piece->moments.ww) &&
         pc_plane_cosine(&piece->fit.plane, plane, PC_ALONG_RAYS) > cos(pc_radians(MAX_ANGLE));
}

// Missing data hides nothing, but an object has its shadow.
static bool is_hidden(const pc_regions *regions, const pc_plane *joint, int from, int to) {
  int width = regions->labels->width, right = to % width - from % width, down = to / width - from / width;
  int steps = pc_maxi(abs(right), abs(down)), gap = 0, missing = 0, elsewhere = 0;
  const int32_t *labels = regions->labels->data;
  for (long k = 1; k < steps; k++) {
    int i = (int)(from + down * k / steps * width + right * k / steps);
    if (labels[i] == labels[from] || labels[i] == labels[to]) continue;
    float height = pc_residual(pc_narrow(joint, 1), regions->sites, i), w = regions->sites.w[i];
    gap++, missing += !(w > 0), elsewhere += height < -BEHIND || height > MAX_HEIGHT * w;
  }
  return 2 * missing <= gap && elsewhere <= MAX_ELSEWHERE * gap &&
         gap < MAX_LENGTH * sqrt(regions->of[labels[to]].moments.count);
}

static int nearest_site(const pc_region_sample *sample, int to, int width) {
  pc_ranked nearest = {INFINITY, to};
  for (int k = 0; k < sample->count; k++) {
    int i = sample->site[k], right = i % width - to % width, down = i / width - to / width;
    double squared = pc_square(right) + pc_square(down);
    if (squared < nearest.key) nearest = (pc_ranked){squared, i};
  }
  return nearest.item;
}

static bool is_divided_from(const pc_regions *regions, int small, int large) {
  pc_moments both = pc_joined(&regions->of[small].moments, &regions->of[large].moments);
  pc_plane joint = pc_fit_plane(&both, PC_ALONG_RAYS).plane;
  if (!lies_in(&regions->of[small], &joint) || !lies_in(&regions->of[large], &joint)) return false;
  pc_region_sample starts, ends;
  pc_sample_region(regions, small, PC_SAMPLE_SIZE, &starts),
      pc_sample_region(regions, large, PC_SAMPLE_SIZE, &ends);
  int hidden = 0;
  for (int k = 0; k < PATHS && starts.count; k++) {
    int start = starts.site[(2 * k + 1) * starts.count / (2 * PATHS)];
    hidden += is_hidden(regions, &joint, start, nearest_site(&ends, start, regions->labels->width));
  }
  return 2 * hidden > PATHS;
}

// Neighbours are the merges' to judge, unless their border is too short to show a step.
static bool are_neighbours(const pc_regions *regions, const pc_borders *borders, int small, int large) {
  int border = pc_find_border(borders, pc_mini(small, large), pc_maxi(small, large));
  return border >= 0 && borders->list[border].length > MIN_BORDER * sqrt(regions->of[small].moments.count);
}

pc_labels *pc_bridge(pc_context *ctx, const pc_regions *regions, pc_borders borders) {
  int top = regions->top, *parent = pc_identity(ctx, top);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, top);
  if (!pc_index_borders(ctx, &borders) || ctx->failed) return NULL;
  for (int i = 0; i < top; i++) order[i] = (pc_ranked){-regions->of[i + 1].moments.count, i + 1};
  pc_sort_ranked(order, top);
  for (int s = 1; s < top && -order[s].key > MIN_SHARE * regions->site_count; s++)
    for (int l = 0, small = order[s].item; l < s; l++) {
      int large = order[l].item;
      if (!are_neighbours(regions, &borders, small, large) && is_divided_from(regions, small, large))
        pc_unite(parent, small - 1, large - 1);
    }
  const pc_labels *map = pc_label_sets(ctx, &(pc_graph){.node_count = top}, parent);
  return map ? pc_join_labels(ctx, regions->labels, map) : NULL;
}
