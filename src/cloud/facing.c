// Which side of a plane was seen, in a cloud without a viewpoint. Up is +z.
//
// A wall faces the centroid. A plane that is not steep faces the taller free space, above or below it, which
// tells a ceiling from the floor over it. With nothing above, it faces up like a roof, unless most of the
// cloud has two levels: then it is the ceiling of a scan made indoors.
#include "cloud/planes.h"

static const double STEEP = 0.34;                  // the cosine of 70 degrees; steeper than any roof
enum { PLANE_SAMPLES = 256, COLUMN_SAMPLES = 32 }; // points, on average

// A place where a plane passes through a vertical column.
typedef struct {
  int column, label;
  double height;
} level;

static int sample_levels(const pc_cloud *cloud, const pc_labels *labels, const pc_surface *surfaces,
                         int stride, level *levels) {
  double low[3], high[3];
  int count = 0, side = (int)sqrt((double)cloud->count / stride / COLUMN_SAMPLES) + 1;
  pc_bounds(cloud, low, high);
  double width = pc_max(high[0] - low[0], high[1] - low[1]) / side;
  uint64_t seed = 0;
  for (int first = 0; first < cloud->count; first += stride) {
    int i = first + (int)(pc_uniform(&seed) * pc_mini(stride, cloud->count - first)); // beams take turns
    const double *p = cloud->points[i];
    const pc_surface *surface = &surfaces[labels->data[i]];
    if (!labels->data[i] || !pc_is_valid(p) || !surface->defined || fabs(surface->plane.n[2]) < STEEP)
      continue;
    int x = (int)((p[0] - low[0]) / width), y = (int)((p[1] - low[1]) / width);
    const double centre[3] = {low[0] + (x + 0.5) * width, low[1] + (y + 0.5) * width, 0};
    levels[count++] = (level){y * (side + 1) + x, labels->data[i],
                              -(pc_dot(surface->plane.n, centre) + surface->plane.d) / surface->plane.n[2]};
  }
  return count;
}

// By column and then height, each once. Returns how many are left.
static int sort_levels(pc_context *ctx, const level *levels, int count, level *sorted) {
  pc_ranked *by_height = PC_SCRATCH(ctx, pc_ranked, count), *by_column = PC_SCRATCH(ctx, pc_ranked, count);
  if (ctx->failed) return 0;
  for (int k = 0; k < count; k++) by_height[k] = (pc_ranked){levels[k].height, k};
  pc_sort_ranked(by_height, count);
  for (int k = 0; k < count; k++) by_column[k] = (pc_ranked){levels[by_height[k].item].column, k};
  pc_sort_ranked(by_column, count);
  int kept = 0;
  for (int k = 0; k < count; k++) {
    level next = levels[by_height[by_column[k].item].item];
    if (!kept || next.column != sorted[kept - 1].column || next.label != sorted[kept - 1].label)
      sorted[kept++] = next;
  }
  return kept;
}

static bool shares_column(const level *levels, int count, int k, int other) {
  return other >= 0 && other < count && levels[other].column == levels[k].column;
}

static bool is_indoors(const level *levels, int count) {
  int surplus = 0;
  for (int k = 0; k < count; k++)
    if (!shares_column(levels, count, k, k + 1)) surplus += shares_column(levels, count, k, k - 1) ? 1 : -1;
  return surplus > 0;
}

static void count_votes_for_up(const level *levels, int count, int *votes) {
  bool indoors = is_indoors(levels, count);
  for (int k = 0; k < count; k++) {
    double below = shares_column(levels, count, k, k - 1) ? levels[k].height - levels[k - 1].height : 0;
    double above = shares_column(levels, count, k, k + 1) ? levels[k + 1].height - levels[k].height : 0;
    votes[levels[k].label] += indoors && below > above ? -1 : 1;
  }
}

bool pc_face_seen_side(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels,
                       pc_surface *surfaces) {
  int stride = (int)(cloud->count / (PLANE_SAMPLES * (labels->top + 16L))) + 1,
      room = pc_ceil_div(cloud->count, stride);
  level *levels = PC_SCRATCH(ctx, level, room), *sorted = PC_SCRATCH(ctx, level, room);
  int *votes = PC_ZEROED(ctx, int, (size_t)labels->top + 1);
  if (ctx->failed) return false;
  int count = sample_levels(cloud, labels, surfaces, stride, levels);
  count_votes_for_up(sorted, sort_levels(ctx, levels, count, sorted), votes);
  for (int label = 1; label <= labels->top; label++) {
    pc_plane *plane = &surfaces[label].plane;
    if (fabs(plane->n[2]) < STEEP || (plane->n[2] > 0) == (votes[label] >= 0)) continue;
    for (int k = 0; k < 3; k++) plane->n[k] = 0 - plane->n[k];
    plane->d = 0 - plane->d;
  }
  return !ctx->failed;
}
