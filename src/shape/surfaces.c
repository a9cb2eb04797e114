// Round surfaces are grown first. What is left, and smooth, is "curved". Both then go to the pixels or
// points.
#include "shape/surfaces.h"

#include "base/order.h"
#include "shape/shape.h"

static const double SMOOTH = 25;    // degrees between neighbours' normals on one surface
static const double ITEM_NOISE = 2; // a pixel or point may be this many times as far off as a cell
static const double PARALLEL = 5, SAME_RADIUS = 0.05; // degrees and a share: two pieces of one surface
static const double MIN_LEFT = 0.25;                  // of a plane's cells
enum { MEASURED = 1024 };                             // points of a surface

bool pc_start_curves(pc_context *ctx, const pc_source *source, pc_source cells, const pc_graph *graph,
                     const pc_labels *became, pc_curves *curves) {
  const pc_region_graph *regions = graph->regions;
  const pc_labels *labels = pc_relabel(ctx, regions->labels, became);
  pc_surface *planes = PC_ZEROED(ctx, pc_surface, source->labels.top + 1);
  if (ctx->failed) return false;
  for (int n = 0; n < graph->node_count; n++)
    planes[became->data[n]] = pc_surface_of(&regions->nodes[n].moments, &regions->frame);
  *curves = (pc_curves){.regions = regions->labels, .planes = planes};
  cells.labels = *labels;
  cells.labels.top = source->labels.top;
  return pc_make_net(ctx, source, cells, &curves->net) &&
         (labels->count == curves->net.count || pc_fail(ctx, "the graph was made of other cells"));
}

static bool describe_cells(pc_context *ctx, pc_curves *curves, const pc_column normals[3]) {
  int count = curves->net.count;
  const float *weights = curves->net.lattice.weights; // a cloud's noise is that of one point
  curves->normals = pc_scratch(ctx, count, sizeof *curves->normals);
  curves->noise = PC_SCRATCH(ctx, float, count);
  curves->taken = PC_ZEROED(ctx, bool, curves->net.source->labels.top + 1);
  curves->widths = PC_SCRATCH(ctx, float, count);
  if (ctx->failed) return false;
  for (int k = 0; k < 3; k++)
    pc_convert(pc_component(pc_dense(curves->normals, PC_F32), k, 3), normals[k], count);
  for (int i = 0; i < count; i++) {
    float *n = curves->normals[i], inverse = 1 / sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (int k = 0; k < 3; k++) n[k] = inverse > 0 && inverse < INFINITY ? n[k] * inverse : 0;
    curves->noise[i] = (float)pc_cell_noise(&curves->net, i) / (weights ? sqrtf(pc_maxf(weights[i], 1)) : 1);
    curves->widths[i] = (float)pc_cell_width(&curves->net, i);
  }
  return true;
}

// Such as the two sides of a tunnel. Cylinders in line, like two holes for one bolt, stay apart.
static bool is_same(const pc_grown *a, const pc_grown *b, double noise) {
  double radial[3], middle[3];
  double slack = pc_min(SAME_RADIUS * a->round.radius, 3 * (a->tolerance + b->tolerance) * noise);
  if (fabs(a->round.radius - b->round.radius) > slack) return false;
  for (int k = 0; k < 3; k++)
    middle[k] = b->round.centre[k] + b->round.axis[k] * (b->ends[0] + b->ends[1]) / 2;
  double along = pc_radial(&a->round, middle, radial), reach = (b->ends[1] - b->ends[0]) / 2 + slack;
  bool is_parallel = fabs(pc_dot(a->round.axis, b->round.axis)) > cos(pc_radians(PARALLEL));
  return (is_parallel || (pc_is_sphere(&a->round) && pc_is_sphere(&b->round))) &&
         sqrt(pc_dot(radial, radial)) <= slack && along + reach >= a->ends[0] && along - reach <= a->ends[1];
}

// By round surface, the first of those that are the same. They are compared in the order of their radii.
static int *join_pieces(pc_context *ctx, const pc_curves *curves) {
  int count = (int)curves->count, *sets = pc_identity(ctx, count), *cells = PC_SCRATCH(ctx, int, count + 1);
  pc_ranked *order = PC_SCRATCH(ctx, pc_ranked, count);
  if (ctx->failed) return NULL;
  for (int i = 0; i < curves->net.count; i++) cells[curves->owners[i]] = i;
  for (int r = 0; r < count; r++) order[r] = (pc_ranked){curves->list[r].round.radius, r};
  pc_sort_ranked(order, count);
  for (int a = 0; a < count && pc_proceed(ctx); a++)
    for (int b = a + 1, own = order[a].item; b < count && order[b].key <= (1 + SAME_RADIUS) * order[a].key;
         b++)
      if (is_same(&curves->list[own], &curves->list[order[b].item], curves->noise[cells[own + 1]]))
        pc_unite(sets, own, order[b].item);
  for (int r = 0; r < count; r++) {
    pc_grown *first = &curves->list[pc_set_of(sets, r)];
    if (first != &curves->list[r]) first->arc = pc_min(first->arc + curves->list[r].arc, 360);
  }
  return sets;
}

static bool is_free(const pc_curves *curves, int cell) {
  int label = curves->net.cells.labels.data[cell];
  return !curves->owners[cell] && (!label || curves->taken[label]) && curves->net.lattice.sites.w[cell] > 0;
}

// Gives the next labels to the smooth groups of free cells.
static void label_curved(pc_context *ctx, const pc_curves *curves, pc_labels *labels) {
  const pc_net *net = &curves->net;
  int32_t room[PC_GRID_LINKS], *queue = PC_SCRATCH(ctx, int32_t, net->count);
  bool *seen = PC_ZEROED(ctx, bool, net->count);
  for (int first = 0; first < net->count && !ctx->failed; first++) {
    if (seen[first] || !is_free(curves, first)) continue;
    int count = 1;
    queue[0] = first;
    seen[first] = true;
    for (int k = 0; k < count; k++) {
      const int32_t *near = pc_neighbours(&net->lattice, queue[k], room);
      for (int link = 0; link < pc_link_count(&net->lattice); link++) {
        int cell = near[link];
        if (seen[cell] || !is_free(curves, cell) ||
            pc_alignment(curves, queue[k], cell) < cos(pc_radians(SMOOTH)))
          continue;
        seen[cell] = true;
        queue[count++] = cell;
      }
    }
    labels->top += count >= PC_MIN_REGION;
    for (int k = 0; count >= PC_MIN_REGION && k < count; k++) labels->data[queue[k]] = labels->top;
  }
}

// In units of the tolerance, so that a round surface goes before a curved one.
static double misfit(const void *state, int cell, int32_t own, const double point[3]) {
  const pc_curves *curves = state;
  bool has_plane = own && !curves->taken[own];
  double noise = ITEM_NOISE * curves->noise[cell];
  if (curves->owners[cell]) {
    const pc_grown *grown = &curves->list[curves->owners[cell] - 1];
    double distance = fabs(pc_round_distance(&grown->round, point));
    double cost = distance / pc_allowance(curves, cell, &grown->round, ITEM_NOISE * grown->tolerance);
    return cost > 1 || (has_plane && fabs(pc_height(&curves->planes[own].plane, point)) <= distance)
               ? INFINITY
               : cost;
  }
  if (has_plane) return INFINITY;
  const float *n = curves->normals[cell];
  double offset[3];
  pc_subtract(point, curves->net.at[cell], offset);
  double across = fabs(pc_dot(offset, (double[]){n[0], n[1], n[2]})), apart = sqrt(pc_dot(offset, offset));
  return across > 3 * noise + sin(pc_radians(SMOOTH)) * apart ? INFINITY : 1 + apart / noise;
}

// A plane that has lost nearly all its cells was a facet of a round surface.
static bool take_remains(pc_context *ctx, const pc_curves *curves, int *map, bool *open) {
  const pc_labels *labels = &curves->net.cells.labels;
  int *lost = PC_ZEROED(ctx, int, labels->top + 1);
  if (!lost) return false;
  for (int i = 0; i < labels->count; i++) lost[labels->data[i]] += curves->owners[i] != 0;
  for (int label = 0; label <= labels->top; label++) {
    curves->taken[label] = lost[label] > (1 - MIN_LEFT) * curves->planes[label].count;
    map[label] = curves->taken[label] ? 0 : label;
    open[label] = !label || lost[label];
  }
  return true;
}

// The planes keep their labels, the curved surfaces follow, and then the round ones.
static pc_labels *label_source(pc_context *ctx, const pc_curves *curves) {
  const pc_net *net = &curves->net;
  int planes = net->source->labels.top, *sets = join_pieces(ctx, curves),
      *map = PC_SCRATCH(ctx, int, planes + 1);
  pc_labels labels = {net->count, .top = planes, .data = PC_ZEROED(ctx, int32_t, net->count)};
  bool *open = PC_SCRATCH(ctx, bool, planes + 1);
  if (!take_remains(ctx, curves, map, open)) return NULL;
  label_curved(ctx, curves, &labels);
  for (int i = 0; i < net->count; i++)
    if (curves->owners[i]) labels.data[i] = labels.top + 1 + pc_set_of(sets, curves->owners[i] - 1);
  labels.top += (int)curves->count;
  return pc_label_source(ctx, net, &(pc_transfer){&labels, map, open, misfit, curves});
}

// From its pixels or points, which tell its ends better than its cells.
static void measure(const pc_source *source, const int *items, int count, pc_grown *grown) {
  int probes = pc_mini(count, MEASURED);
  double point[3], radial[3], squares = 0;
  float places[MEASURED];
  for (int k = 0; k < probes; k++) {
    pc_source_point(source, items[pc_probe(k, MEASURED, count)], point);
    places[k] = (float)pc_radial(&grown->round, point, radial);
    squares += pc_square(sqrt(pc_dot(radial, radial)) - grown->round.radius);
  }
  pc_span_of(places, probes, &grown->ends[0], &grown->ends[1]);
  grown->rms = sqrt(squares / pc_maxi(probes, 1));
}

// Planes go first, whatever their size.
static bool rank(pc_context *ctx, int planes, int min_size, pc_surfaces *found) {
  int *ranks = pc_label_sizes(ctx, found->labels), most = 0;
  found->became = pc_labels_new(ctx, found->labels->top);
  if (ctx->failed) return false;
  for (int label = found->labels->top; label > 0; label--) {
    if (label > planes) most = pc_maxi(most, ranks[label]);
    if (label <= planes && ranks[label]) ranks[label] += pc_maxi(most, min_size);
    found->plane_count += label <= planes && ranks[label];
  }
  if (!pc_rank_counted(ctx, found->labels, ranks, min_size)) return false;
  memcpy(found->became->data, ranks + 1, found->became->count * sizeof *ranks);
  found->became->top = found->labels->top;
  return true;
}

bool pc_find_surfaces(pc_context *ctx, pc_curves *curves, const pc_column normals[3], int min_size,
                      pc_surfaces *found) {
  const pc_source *source = curves->net.source;
  if (!describe_cells(ctx, curves, normals) || !pc_grow_rounds(ctx, curves)) return false;
  *found = (pc_surfaces){.labels = label_source(ctx, curves)};
  pc_members members;
  int first = found->labels ? found->labels->top - (int)curves->count + 1 : 0;
  if (!first || (curves->count && !pc_sort_by_label(ctx, found->labels, first, &members))) return false;
  for (size_t r = 0; r < curves->count; r++) {
    const int *bounds = members.first + first + r;
    measure(source, members.items + bounds[0], bounds[1] - bounds[0], &curves->list[r]);
  }
  if (!rank(ctx, source->labels.top, min_size, found)) return false;
  for (size_t r = 0; r < curves->count; r++) curves->list[r].label = found->became->data[first - 1 + r];
  return true;
}
