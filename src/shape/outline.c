// Outlines. An image's are traced on its own grid, and carried along the rays onto each plane. A
// cloud's are traced on a grid laid over each plane, through the outermost point of each cell.
#include "shape/shape.h"

#include "base/order.h"
#include "cloud/search.h"

static const double TOLERANCE = 0.025; // of the side of a square of the plane's area
static const double MIN_TOLERANCE_PIXELS = 2, MIN_TOLERANCE_CELLS = 1.5;
static const double MIN_RING = 0.004;    // of a plane's area: a smaller hole or island is dropped
static const double THIN = 0.4;          // of a ring's mean width: the tolerance that leaves it a shape
enum { MIN_PIXELS = 12, MIN_CELLS = 3 }; // in a ring
enum { SPACING_NEIGHBOURS = 8, CELLS_A_POINT = 16 };
enum { SPACING_POINTS = 8192 };     // that fill the cells; these are then about as wide as the tolerance
static const double COVERED = 0.8;  // of a plane's area is dense enough for its cells
static const double STRAYS = 0.005; // of its points may lie apart
static const double CELL = 1.25;    // a cell's side over a point's reach: it holds some 7 points

static const int OUTWARD[4][2] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}};

static double perimeter_of(const pc_ring *ring) {
  double length = 0;
  for (int i = 1; i < ring->count; i++)
    length += sqrt(pc_square(ring->points[i].x - ring->points[i - 1].x) +
                   pc_square(ring->points[i].y - ring->points[i - 1].y));
  return length;
}

// Simplifies the rings from `first` on, and drops those too small to matter.
static bool finish_rings(pc_context *ctx, pc_rings *rings, size_t first, int top, double tolerance,
                         double least_steps) {
  double *areas = PC_ZEROED(ctx, double, top + 1);
  if (!areas) return false;
  size_t kept = first;
  for (size_t r = first; r < rings->count; r++) areas[rings->list[r].label] += rings->list[r].area;
  for (size_t r = first; r < rings->count; r++) {
    pc_ring ring = rings->list[r];
    double area = fabs(areas[ring.label]), length = perimeter_of(&ring);
    double own = pc_min(pc_max(TOLERANCE * sqrt(area), least_steps * length / ring.count),
                        THIN * 2 * fabs(ring.area) / length);
    if (fabs(ring.area) > MIN_RING * area && pc_simplify_ring(ctx, &ring, tolerance > 0 ? tolerance : own) &&
        ring.count >= 3)
      rings->list[kept++] = ring;
  }
  rings->count = kept;
  return !ctx->failed;
}

typedef struct {
  const pc_image *depth;
  const pc_chart *charts;
  int count;
} image_view;

// The ray half a pixel outwards, from the neighbour on the inside where that one has a ray.
static bool locate_pixel(const void *state, int label, int column, int row, int side, pc_point2 *point) {
  const image_view *view = state;
  const pc_image *depth = view->depth;
  if (label > view->count) return false;
  pc_vec3 own = pc_ray(depth, column, row);
  pc_vec3 inner = pc_ray(depth, pc_clampi(column - OUTWARD[side][0], 0, depth->width - 1),
                         pc_clampi(row - OUTWARD[side][1], 0, depth->height - 1));
  if (pc_dot3(inner, inner) == 0) inner = own;
  const double ray[3] = {1.5 * own.x - 0.5 * inner.x, 1.5 * own.y - 0.5 * inner.y,
                         1.5 * own.z - 0.5 * inner.z};
  const pc_chart *chart = &view->charts[label - 1];
  double sensor[3];
  pc_to_chart(chart, depth->rays.origin, sensor);
  double reach = -sensor[2] / pc_dot(chart->axes[2], ray);
  *point = (pc_point2){sensor[0] + reach * pc_dot(chart->axes[0], ray),
                       sensor[1] + reach * pc_dot(chart->axes[1], ray)};
  return reach > 0 && reach < 2 * depth->data[row * depth->width + column]; // not near the plane's horizon
}

bool pc_outline_image(pc_context *ctx, const pc_image *depth, const pc_labels *labels, const pc_chart *charts,
                      int count, double tolerance, pc_rings *rings) {
  return pc_trace_rings(ctx, labels, MIN_PIXELS, locate_pixel, &(image_view){depth, charts, count}, rings) &&
         finish_rings(ctx, rings, 0, count, tolerance, MIN_TOLERANCE_PIXELS);
}

// A grid over one plane's points.
typedef struct {
  pc_cloud flat; // in the chart, with z = 0
  double low[3], side;
  double margin; // how far the true edge lies, on average, beyond a cell's outermost point
  pc_labels grid;
  int (*outermost)[4]; // by cell and side
} raster;

static bool locate_cell(const void *state, int label, int column, int row, int side, pc_point2 *point) {
  const raster *r = state;
  const double *at = r->flat.points[r->outermost[row * r->grid.width + column][side]];
  *point = (pc_point2){at[0] + r->margin * OUTWARD[side][0], at[1] + r->margin * OUTWARD[side][1]};
  return label;
}

// A point stands for an area in proportion to its squared reach. In a scan, few points cover most of it.
static double covering_reach(float *reaches, int count) {
  float most = pc_quantile(reaches, count, 1 - STRAYS), low = 0, high = most;
  double total = 0;
  for (int i = 0; i < count; i++) total += reaches[i] <= most ? reaches[i] : 0;
  while (high - low > 0.02F * high) {
    float middle = (low + high) / 2;
    double covered = 0;
    for (int i = 0; i < count; i++) covered += reaches[i] <= middle ? reaches[i] : 0;
    *(covered < COVERED * total ? &low : &high) = middle;
  }
  return high;
}

// With a tolerance, the cells are as fine as all the points allow.
static bool choose_cell(pc_context *ctx, raster *r, double tolerance) {
  pc_tree tree;
  pc_frame frame = pc_cloud_frame(&r->flat);
  double share = pc_min((double)SPACING_POINTS / r->flat.count, 1), high[3];
  if (!pc_build_tree(ctx, &r->flat, &frame, share, &tree) || !pc_bounds(&r->flat, r->low, high)) return false;
  float *reaches = pc_reaches(ctx, &tree, SPACING_NEIGHBOURS + 1);
  if (!reaches) return false;
  double width = high[0] - r->low[0], height = high[1] - r->low[1],
         cells = (double)CELLS_A_POINT * r->flat.count;
  double typical = share * pc_square(frame.unit) * pc_quantile(reaches, tree.count, 0.5);
  r->side = CELL * frame.unit * sqrt(covering_reach(reaches, tree.count));
  if (tolerance > 0) r->side = pc_min(r->side, pc_max(r->side * sqrt(share), tolerance));
  double least =
      pc_max(sqrt(width * height / cells), (width + height) / cells); // a stray cannot blow the grid up
  r->side = pc_max(r->side, least);
  if (!(r->side > 0)) return false;
  r->margin = M_PI / SPACING_NEIGHBOURS * typical / r->side;
  r->grid = (pc_labels){.width = (int)(width / r->side) + 1, .height = (int)(height / r->side) + 1};
  return pc_check_size(ctx, r->grid.width, r->grid.height);
}

static bool fill_cells(pc_context *ctx, raster *r, int label) {
  r->grid.count = r->grid.width * r->grid.height;
  r->grid.data = PC_ZEROED(ctx, int32_t, r->grid.count);
  r->outermost = pc_scratch(ctx, r->grid.count, sizeof *r->outermost);
  for (int i = 0; !ctx->failed && i < r->flat.count; i++) {
    const double *at = r->flat.points[i];
    int cell = (int)((at[1] - r->low[1]) / r->side) * r->grid.width + (int)((at[0] - r->low[0]) / r->side);
    for (int side = 0; side < 4; side++) {
      const double *best = r->grid.data[cell] ? r->flat.points[r->outermost[cell][side]] : at;
      if ((at[0] - best[0]) * OUTWARD[side][0] + (at[1] - best[1]) * OUTWARD[side][1] >= 0)
        r->outermost[cell][side] = i;
    }
    r->grid.data[cell] = label;
  }
  return !ctx->failed;
}

bool pc_outline_cloud(pc_context *ctx, const pc_cloud *cloud, const pc_labels *labels, const pc_chart *charts,
                      int count, double tolerance, pc_rings *rings) {
  pc_members members;
  double(*flat)[3] = pc_scratch(ctx, cloud->count, sizeof *flat);
  if (!flat || !pc_sort_by_label(ctx, labels, 1, &members)) return false;
  for (int label = 1; label <= pc_mini(count, labels->top) && pc_proceed(ctx); label++) {
    raster r = {.flat = {.points = flat}};
    for (int k = members.first[label]; k < members.first[label + 1]; k++) {
      const double *point = cloud->points[members.items[k]];
      pc_to_chart(&charts[label - 1], point, flat[r.flat.count]);
      flat[r.flat.count][2] = 0;
      r.flat.count += pc_is_valid(point);
    }
    size_t mark = pc_mark(ctx);
    bool has_area = r.flat.count >= 3 && choose_cell(ctx, &r, tolerance);
    pc_release(ctx, mark);
    if (has_area && fill_cells(ctx, &r, label))
      pc_trace_rings(ctx, &r.grid, MIN_CELLS, locate_cell, &r, rings);
  }
  return !ctx->failed && finish_rings(ctx, rings, 0, count, tolerance, MIN_TOLERANCE_CELLS);
}
