// Finds the pieces of a surface that do not touch, as those of a desk under clutter, or a lidar's outer
// rings.
//
// On a grid, a bridge runs along a row or a column, from a region to the next one that lies on its plane.
// Where the sensor sees past that plane on the way, as between two tables, there is none. A cloud does not
// tell what was seen, so there a small piece is bridged to a large one that spreads around it, and two
// nearby pieces are if they touch the same region, as the halves of a roof beside a gable do.
#include "regions/borders.h"

#include "base/order.h"
#include "graph/graph.h"

static const double SMALL = 0.25; // of the large piece
static const double REACH = 3;    // standard deviations of its spread; an even disc ends at 2
enum { LINE_STEP = 4 };           // neighbouring lines cross the same things

typedef struct {
  pc_context *ctx;
  const pc_lattice *lattice;
  const int32_t *labels;
  const pc_region *regions;
  pc_borders *borders;
} builder;

static void add_bridge(const builder *b, int from, int to, int hidden) {
  pc_border_sums bridge = {.hidden = hidden};
  pc_extend_border(&bridge, b->lattice->sites, from, to, b->labels[from] > b->labels[to]);
  pc_border *border = pc_border_of(b->ctx, b->borders, b->labels[from] - 1, b->labels[to] - 1);
  if (border) pc_add_border(&border->sums, &bridge, false);
}

// How many sites may lie between a piece and the next: fewer than half its width. A full turn sees only a
// band of a room, and so its floor only in the corners; there the limit just bounds the work.
static int reach_of(const builder *b, int site) {
  double sites = b->regions[b->labels[site] - 1].moments.count;
  return (int)(b->lattice->wraps ? sites : sqrt(sites) / 2);
}

// Missing data hides nothing, but a thing has its shadow.
static void cross_from(const builder *b, int from, int stride, int room) {
  const pc_region *region = &b->regions[b->labels[from] - 1];
  pc_planef plane = pc_narrow(&region->fit.plane, 1 / pc_spread(region));
  int reach = pc_mini(room, reach_of(b, from)), missing = 0;
  for (int hidden = 0, i = from + stride; hidden < reach; hidden++, i += stride) {
    float height = pc_residual(plane, b->lattice->sites, i);
    bool on_plane = height * height < PC_MAX_SITE_ERROR;
    if (b->labels[i] == b->labels[from] || (!on_plane && height < 0)) return;
    missing += !(b->lattice->sites.w[i] > 0);
    if (!on_plane || !b->labels[i]) continue;
    if (hidden > 0 && 2 * missing <= hidden && (b->lattice->wraps || hidden < reach_of(b, i)))
      add_bridge(b, from, i, hidden);
    return;
  }
}

static void scan_line(const builder *b, int first, int stride, int count) {
  for (int k = 0, i = first; k + 1 < count; k++, i += stride) {
    if (b->labels[i] == b->labels[i + stride]) continue;
    if (b->labels[i]) cross_from(b, i, stride, count - 1 - k);
    if (b->labels[i + stride]) cross_from(b, i + stride, -stride, k + 1);
  }
}

static void bridge_on_grid(const builder *b) {
  int width = b->lattice->width, height = b->lattice->count / width;
  for (int row = 0; row < height; row += b->lattice->wraps ? 1 : LINE_STEP)
    scan_line(b, row * width, 1, width);
  for (int column = 0; column < width; column += LINE_STEP) scan_line(b, column, width, height);
}

// Looks through the neighbours of the one that has fewer.
static bool share_neighbour(const builder *b, const pc_adjacency *touching, int one, int other) {
  if (pc_degree(touching, one) > pc_degree(touching, other)) return share_neighbour(b, touching, other, one);
  for (int k = touching->first[one]; k < touching->first[one + 1]; k++) {
    const pc_border *border =
        touching->near[k] == other ? NULL : pc_find_border(b->borders, touching->near[k], other);
    if (border && border->sums.hidden == 0) return true;
  }
  return false;
}

// A region's mean site: its place, and the inverse of its noise.
typedef struct {
  double at[3], w;
  int node;
} centre;

// The mean squared error of sites that lie on a region's plane, at most.
static double most_error(const pc_region *region) { return PC_MAX_SITE_ERROR * pc_square(pc_spread(region)); }

// A narrow piece shows little of its surface's width, so one that is its plane within the noise may lie as
// far beside it as along it.
static bool continues_exactly(const builder *b, const centre *c, int large, const pc_ellipse *spread) {
  const double offset[3] = {c->at[0] - spread->centre[0], c->at[1] - spread->centre[1],
                            c->at[2] - spread->centre[2]};
  return pc_dot(offset, offset) < pc_square(2 * REACH * spread->radii[1]) &&
         pc_noise_cost(&b->lattice->frame, &b->regions[c->node], &b->regions[large]) < 1;
}

// Both ends of the bridge are the smaller piece's mean site.
static void bridge_if_near(const builder *b, const pc_adjacency *touching, const centre *c, int large,
                           const pc_ellipse *spread) {
  int small = c->node;
  const pc_moments *m = &b->regions[small].moments;
  double share = b->regions[small].size / b->regions[large].size;
  double distance = pc_ellipse_distance(spread, c->at);
  if (share > 1 || !(distance < 2 * REACH || continues_exactly(b, c, large, spread))) return;
  double error = pc_plane_error(m, &b->regions[large].fit.plane) / m->count;
  if (!(error < most_error(&b->regions[large]))) return;
  if (!(distance < REACH && share < SMALL) && !share_neighbour(b, touching, small, large)) return;
  pc_border_sums bridge = {.length = 1, .hidden = 1 + distance};
  for (int k = 0; k < 4; k++) bridge.side[0][k] = bridge.side[1][k] = k < 3 ? c->w * c->at[k] : c->w;
  pc_border *border = pc_border_of(b->ctx, b->borders, small, large);
  if (border) pc_add_border(&border->sums, &bridge, false);
}

// Of the regions that have a plane, along x. Returns how many.
static int sort_centres(const builder *b, int nodes, centre *centres) {
  pc_ranked *order = PC_SCRATCH(b->ctx, pc_ranked, nodes);
  int count = 0;
  for (int n = 0; !b->ctx->failed && n < nodes; n++)
    if (pc_has_plane(&b->regions[n]))
      order[count++] = (pc_ranked){b->regions[n].moments.xw / b->regions[n].moments.ww, n};
  if (count) pc_sort_ranked(order, count);
  for (int k = 0; k < count; k++) {
    const pc_moments *m = &b->regions[order[k].item].moments;
    centres[k] =
        (centre){{order[k].key, m->yw / m->ww, m->zw / m->ww}, sqrt(m->ww / m->count), order[k].item};
  }
  return count;
}

// Each region looks only at those within its reach along x, and most of those have their centre off its
// plane.
static void bridge_in_cloud(const builder *b, int nodes) {
  centre *centres = PC_SCRATCH(b->ctx, centre, nodes);
  pc_adjacency touching =
      pc_adjacency_of(b->ctx, nodes, b->borders->list, sizeof *b->borders->list, b->borders->count);
  for (int k = 0, count = sort_centres(b, nodes, centres); k < count && pc_proceed(b->ctx); k++) {
    const pc_region *large = &b->regions[centres[k].node];
    pc_ellipse spread = pc_ellipse_of(large);
    double reach = 2 * REACH * spread.radii[1], most = most_error(large);
    for (int way = -1; way <= 1; way += 2)
      for (int j = k + way; j >= 0 && j < count && fabs(centres[j].at[0] - centres[k].at[0]) < reach;
           j += way)
        if (pc_square(centres[j].w * (pc_dot(large->fit.plane.n, centres[j].at) + large->fit.plane.d)) < most)
          bridge_if_near(b, &touching, &centres[j], centres[k].node, &spread);
  }
}

bool pc_find_bridges(pc_context *ctx, const pc_lattice *lattice, const int32_t *labels,
                     const pc_region *regions, int nodes, pc_borders *borders) {
  const builder b = {ctx, lattice, labels, regions, borders};
  if (lattice->links)
    bridge_in_cloud(&b, nodes);
  else
    bridge_on_grid(&b);
  return !ctx->failed;
}
