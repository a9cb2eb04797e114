// Walks the cracks between cells, clockwise around each four-connected region.
#include "shape/shape.h"

#include "base/runs.h"

// By side: the step along it. The step out through it is that of the side before.
static const int ALONG[4][2] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};

typedef struct {
  int column, row, side;
} crack;

typedef struct {
  const pc_labels *grid;
  bool *walked; // for each cell: its left side
  crack *cracks;
  size_t count, capacity;
} tracer;

static bool holds(const pc_labels *grid, int column, int row, int label) {
  return (unsigned)column < (unsigned)grid->width && (unsigned)row < (unsigned)grid->height &&
         grid->data[row * grid->width + column] == label;
}

static crack next_crack(const pc_labels *grid, crack c, int label) {
  int outward = (c.side + 3) % 4, column = c.column + ALONG[c.side][0], row = c.row + ALONG[c.side][1];
  if (!holds(grid, column, row, label)) return (crack){c.column, c.row, (c.side + 1) % 4};
  crack around = {column + ALONG[outward][0], row + ALONG[outward][1], outward};
  return holds(grid, around.column, around.row, label) ? around : (crack){column, row, c.side};
}

// Lists a ring's cracks, and returns the cells that it encloses: negative for a hole.
static long walk(pc_context *ctx, tracer *t, crack start, int label) {
  long enclosed = 0;
  crack c = start;
  t->count = 0;
  do {
    if (t->count == t->capacity && !(t->cracks = pc_grow(ctx, t->cracks, &t->capacity, sizeof c))) return 0;
    t->cracks[t->count++] = c;
    if (c.side == 0) t->walked[c.row * t->grid->width + c.column] = true;
    if (c.side == 0) enclosed -= c.column;
    if (c.side == 2) enclosed += c.column + 1;
    c = next_crack(t->grid, c, label);
  } while (c.column != start.column || c.row != start.row || c.side != start.side);
  return enclosed;
}

static void reverse(pc_ring *ring) {
  for (int i = 0, j = ring->count - 1; i < j; i++, j--) {
    pc_point2 first = ring->points[i];
    ring->points[i] = ring->points[j];
    ring->points[j] = first;
  }
  ring->area = -ring->area;
}

static void add_ring(pc_context *ctx, const tracer *t, int label, bool is_hole, pc_locator *locate,
                     const void *state, pc_rings *rings) {
  if (rings->count == rings->capacity)
    rings->list = pc_grow(ctx, rings->list, &rings->capacity, sizeof *rings->list);
  pc_ring ring = {.label = label, .points = PC_SCRATCH(ctx, pc_point2, t->count)};
  if (ctx->failed) return;
  for (const crack *c = t->cracks; c < t->cracks + t->count; c++)
    ring.count += locate(state, label, c->column, c->row, c->side, &ring.points[ring.count]);
  ring.area = pc_ring_area(&ring);
  if ((ring.area < 0) != is_hole) reverse(&ring);
  if (ring.count >= 3) rings->list[rings->count++] = ring;
}

bool pc_trace_rings(pc_context *ctx, const pc_labels *grid, int min_cells, pc_locator *locate,
                    const void *state, pc_rings *rings) {
  tracer t = {.grid = grid, .walked = PC_ZEROED(ctx, bool, grid->count)};
  int32_t ends[PC_RUN_BLOCK + PC_LANES];
  for (int row = 0; row < grid->height && pc_proceed(ctx); row++) {
    int first = row * grid->width, begin = first;
    for (int at = first; at < first + grid->width; at += PC_RUN_BLOCK)
      for (int k = 0, found = pc_find_run_ends(grid->data, at, first + grid->width, ends);
           k < found && !ctx->failed; begin = ends[k++]) {
        if (!grid->data[begin] || t.walked[begin]) continue;
        long enclosed = walk(ctx, &t, (crack){begin - first, row, 0}, grid->data[begin]);
        if (enclosed >= min_cells || -enclosed >= min_cells)
          add_ring(ctx, &t, grid->data[begin], enclosed < 0, locate, state, rings);
      }
  }
  return !ctx->failed;
}
