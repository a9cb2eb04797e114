// Finds the pieces into which the things in front of a surface may have divided it, as clutter does a desk.
//
// A bridge runs along a row or a column, from a region to the next one that lies on its plane. Where the
// sensor sees past that plane on the way, as between two tables, there is none.
#include "regions/borders.h"

enum { LINE_STEP = 2 }; // neighbouring lines cross the same things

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

// A plane is trusted as far as its region is wide. Missing data hides nothing, but a thing has its shadow.
static void cross_from(const builder *b, int from, int stride, int room) {
  const pc_region *region = &b->regions[b->labels[from] - 1];
  pc_planef plane = pc_narrow(&region->fit.plane, 1 / pc_spread(region));
  int reach = pc_mini(room, (int)sqrt(region->moments.count)), missing = 0;
  for (int hidden = 0, i = from + stride; hidden < reach; hidden++, i += stride) {
    float height = pc_residual(plane, b->lattice->sites, i);
    bool on_plane = height * height < PC_MAX_SITE_ERROR;
    if (b->labels[i] == b->labels[from] || (!on_plane && height < 0)) return;
    missing += !(b->lattice->sites.w[i] > 0);
    if (!on_plane || !b->labels[i]) continue;
    if (hidden > 0 && 2 * missing <= hidden) add_bridge(b, from, i, hidden);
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

bool pc_find_bridges(pc_context *ctx, const pc_lattice *lattice, const int32_t *labels,
                     const pc_region *regions, pc_borders *borders) {
  const builder b = {ctx, lattice, labels, regions, borders};
  int width = lattice->width, height = lattice->count / width;
  for (int row = 0; row < height; row += LINE_STEP) scan_line(&b, row * width, 1, width);
  for (int column = 0; column < width; column += LINE_STEP) scan_line(&b, column, width, height);
  return !ctx->failed;
}
