// Everything that is clear of a plane is an object, unless the plane is seen to end before it. Walls and
// boxes are found by their faces, and the rest as Euclidean clusters.
#include "shape/objects.h"

#include "base/order.h"
#include "base/runs.h"
#include "cloud/components.h"
#include "shape/boxes.h"

enum { HULL_POINTS = 512, MEASURED = 512 };
static const double CLEAR_SIGMAS = 4;  // the plane's rms errors above which a point is off it
static const double GAP = 0.035;       // between two objects, over the side of a square of the plane's area
static const double GAP_SPACINGS = 10; // but no more than so many cells, however wide the plane is
static const double TILT = 15;         // degrees within which a face is level, or upright
static const double MAX_BELOW =
    0.05; // of a plane's own cells: with more below it, it is a table and has edges

static pc_levelled level_face(const pc_face *face, const pc_chart *chart) {
  pc_levelled out = {.rms = face->rms, .low = INFINITY, .high = -INFINITY};
  for (int k = 0; k < 3; k++) out.plane.n[k] = pc_dot(chart->axes[k], face->plane.n);
  pc_to_chart(chart, face->centroid, out.centroid);
  out.plane.d = -pc_dot(out.plane.n, out.centroid);
  double up = out.plane.n[2];
  if (fabs(up) > cos(pc_radians(TILT))) out.pose = up > 0 ? PC_TOP : PC_UNDERSIDE;
  if (fabs(up) < sin(pc_radians(TILT)) && pc_dot(out.plane.n, out.plane.n) > 0) out.pose = PC_SIDE;
  return out;
}

// The support is the level faces at its height, within their noise or a given least height.
static void level_faces(pc_layout *l) {
  pc_object_search *s = &l->search;
  double rms = s->rms;
  l->faces[0] = (pc_levelled){0};
  for (int label = 1; label <= s->net->source->labels.top; label++) {
    pc_levelled *face = &l->faces[label];
    *face = level_face(&s->planes[label - 1], &s->chart);
    double clear = s->min_height > 0 ? s->min_height : CLEAR_SIGMAS * pc_max(rms, face->rms);
    if ((face->pose != PC_TOP && face->pose != PC_UNDERSIDE) || fabs(face->centroid[2]) > clear) continue;
    face->pose = PC_SUPPORT;
    if (!(s->rms > 0)) s->rms = face->rms;
  }
}

static bool find_hull(pc_context *ctx, const pc_layout *l, pc_ring *hull, int *seen) {
  const pc_net *net = l->search.net;
  int *cells = PC_SCRATCH(ctx, int, net->count), count = 0;
  pc_point2 points[HULL_POINTS];
  if (!cells) return false;
  for (int i = 0; i < net->count; i++) {
    cells[count] = i;
    count += l->faces[net->cells.labels.data[i]].pose == PC_SUPPORT && pc_is_valid(l->at[i]);
  }
  for (int k = 0; k < pc_mini(count, HULL_POINTS); k++) {
    const double *at = l->at[cells[pc_probe(k, HULL_POINTS, count)]];
    points[k] = (pc_point2){at[0], at[1]};
  }
  *seen = count;
  return pc_convex_hull(ctx, points, pc_mini(count, HULL_POINTS), hull);
}

// The typical distance between two linked cells.
static double spacing_of(const pc_net *net) {
  float distances[HULL_POINTS];
  int found = 0;
  for (int k = 0; k < pc_mini(net->count, HULL_POINTS); k++) {
    int32_t room[PC_GRID_LINKS], cell = pc_probe(k, HULL_POINTS, net->count);
    int next = pc_neighbours(&net->lattice, cell, room)[k % pc_link_count(&net->lattice)];
    distances[found] = (float)pc_distance(net->at[cell], net->at[next]);
    found += distances[found] > 0;
  }
  return pc_quantile(distances, found, 0.5);
}

static void choose_lengths(pc_layout *l, double area) {
  pc_object_search *s = &l->search;
  double widest = GAP_SPACINGS * spacing_of(s->net);
  if (!(s->gap > 0))
    s->gap = pc_max(area > 0 ? pc_min(GAP * sqrt(area), widest) : widest, CLEAR_SIGMAS * s->rms);
  if (!(s->min_height > 0)) s->min_height = s->rms > 0 ? CLEAR_SIGMAS * s->rms : s->gap / 4;
}

// A cell without a plane may be one of the support's that noise has lifted. A sensor's noise is along its
// rays.
static bool is_clear(const pc_layout *l, int cell, double sensor_height) {
  const pc_net *net = l->search.net;
  double share = net->cells.depth ? pc_min(fabs(sensor_height) / net->cells.depth->data[cell], 1) : 1;
  return net->cells.labels.data[cell] || l->at[cell][2] > CLEAR_SIGMAS * share * pc_cell_noise(net, cell);
}

// Returns how many cells are below the plane.
static int raise_cells(pc_layout *l) {
  const pc_object_search *s = &l->search;
  int below = 0;
  double sensor[3];
  pc_to_chart(&s->chart, s->net->lattice.frame.origin, sensor);
  for (int i = 0; i < s->net->count; i++) {
    pc_levelled *face = &l->faces[s->net->cells.labels.data[i]];
    double height = l->at[i][2];
    below += height < -s->gap && face->pose != PC_SUPPORT;
    l->raised[i] = height > s->min_height && height <= s->max_height && face->pose != PC_SUPPORT &&
                   is_clear(l, i, sensor[2]);
    if (!l->raised[i] || face == l->faces) continue;
    face->raised++;
    face->low = pc_min(face->low, height);
    face->high = pc_max(face->high, height);
  }
  return below;
}

static bool cluster_the_rest(pc_context *ctx, pc_layout *l) {
  int count = l->search.net->count, *cells = PC_SCRATCH(ctx, int, count);
  pc_cloud rest = {.points = pc_scratch(ctx, count, sizeof *rest.points)};
  if (ctx->failed) return false;
  for (int i = 0; i < count; i++) {
    if (!l->raised[i] || l->owners[i]) continue;
    memcpy(rest.points[rest.count], l->at[i], sizeof *l->at);
    cells[rest.count++] = i;
  }
  const pc_labels *clusters = pc_cloud_components(ctx, &rest, l->search.gap, 1);
  pc_object *objects = clusters ? PC_SCRATCH(ctx, pc_object, l->count + clusters->top) : NULL;
  if (!objects) return false;
  for (int k = 0; k < rest.count; k++) l->owners[cells[k]] = l->count + clusters->data[k];
  l->objects = memcpy(objects, l->objects, l->count * sizeof *objects);
  for (int k = 0; k < clusters->top; k++) objects[l->count++] = (pc_object){.kind = PC_OTHER};
  return true;
}

static bool is_over(const pc_ring *hull, const double at[3], double margin) {
  for (int i = 0; i < hull->count; i++) {
    pc_point2 a = hull->points[i], b = hull->points[i + 1 < hull->count ? i + 1 : 0];
    double outside = (b.y - a.y) * (at[0] - a.x) - (b.x - a.x) * (at[1] - a.y);
    if (outside > 0 && outside * outside > margin * margin * (pc_square(b.x - a.x) + pc_square(b.y - a.y)))
      return false;
  }
  return true;
}

// Takes the cells from ceilings, and from objects that lie wholly beyond the edges, if there are any.
static bool drop_beyond(pc_context *ctx, pc_layout *l, const pc_ring *edges) {
  bool *kept = PC_ZEROED(ctx, bool, l->count + 1);
  int count = l->search.net->count;
  if (!kept) return false;
  for (int i = 0; i < count; i++)
    if (l->owners[i] > 0 && !kept[l->owners[i]])
      kept[l->owners[i]] = !edges || is_over(edges, l->at[i], l->search.gap);
  for (int i = 0; i < count; i++) l->owners[i] = l->owners[i] > 0 && kept[l->owners[i]] ? l->owners[i] : 0;
  return true;
}

static double nearness(const void *state, int cell, int32_t own, const double point[3]) {
  const pc_layout *l = state;
  const pc_object_search *s = &l->search;
  double at[3];
  pc_to_chart(&s->chart, point, at);
  double distance = pc_distance(at, l->at[cell]);
  bool is_near = distance <= s->gap || (own && own == s->net->cells.labels.data[cell]);
  return at[2] > s->min_height && at[2] <= s->max_height && is_near ? distance : INFINITY;
}

// A face that one object has whole goes to it whole. Other points follow the cells.
static pc_labels *label_source(pc_context *ctx, const pc_layout *l) {
  const pc_net *net = l->search.net;
  int32_t *map = PC_ZEROED(ctx, int32_t, net->source->labels.top + 1);
  bool *open = PC_ZEROED(ctx, bool, net->source->labels.top + 1);
  if (ctx->failed) return NULL;
  for (int i = 0; i < net->count; i++) {
    int label = net->cells.labels.data[i];
    const pc_levelled *face = &l->faces[label];
    if (!l->owners[i]) continue;
    open[label] = face->parts != 1 || l->search.max_height < face->high + l->search.gap;
    map[label] = open[label] ? 0 : face->object;
  }
  open[0] = true;
  pc_labels owners = {net->count, .top = l->count, .data = l->owners};
  return pc_label_source(ctx, net, &(pc_transfer){&owners, map, open, nearness, l});
}

static void measure_other(pc_context *ctx, const pc_layout *l, const int *items, pc_object *object) {
  pc_point2 points[MEASURED];
  float heights[MEASURED];
  int count = 0;
  for (int k = 0; k < pc_mini(object->count, MEASURED); k++) {
    double point[3], at[3];
    if (!pc_source_point(l->search.net->source, items[pc_probe(k, MEASURED, object->count)], point)) continue;
    pc_to_chart(&l->search.chart, point, at);
    points[count] = (pc_point2){at[0], at[1]};
    heights[count++] = (float)at[2];
  }
  object->footprint = pc_footprint_of(ctx, points, count, (pc_point2){0, 0}, &(double){0});
  pc_span_of(heights, count, &object->base, &object->top);
}

// An object stands on the plane, unless it is linked to the top of a box that lies under its middle.
static void find_bases(const pc_layout *l, double *bases) {
  const pc_net *net = l->search.net;
  for (int cell = 0; cell < net->count; cell++) {
    const pc_levelled *face = &l->faces[net->cells.labels.data[cell]];
    if (face->pose != PC_TOP || !face->parts || !l->owners[cell]) continue;
    int32_t room[PC_GRID_LINKS];
    const int32_t *near = pc_neighbours(&net->lattice, cell, room);
    for (int link = 0; link < pc_link_count(&net->lattice); link++) {
      int owner = l->owners[near[link]];
      if (!owner || owner == l->owners[cell]) continue;
      const pc_object *box = &l->objects[l->owners[cell] - 1], *object = &l->objects[owner - 1];
      const pc_rectangle *r = &object->footprint;
      pc_point2 middle =
          pc_turned_back((pc_point2){(r->low.x + r->high.x) / 2, (r->low.y + r->high.y) / 2}, r->along);
      if (object->kind != PC_WALL && object->top > box->top && object->base > box->top - l->search.gap &&
          pc_distance_outside(&box->footprint, (double[]){middle.x, middle.y, 0}) == 0)
        bases[owner] = pc_max(bases[owner], box->top);
    }
  }
}

static bool describe(pc_context *ctx, pc_layout *l, pc_objects *found) {
  pc_members members;
  double *bases = PC_ZEROED(ctx, double, l->count + 1);
  int *ranks = PC_ZEROED(ctx, int, l->count + PC_SHORT_TABLE);
  found->list = PC_SCRATCH(ctx, pc_object, l->count);
  if (ctx->failed || !pc_sort_by_label(ctx, found->labels, 1, &members)) return false;
  for (int label = 1; label <= l->count && pc_proceed(ctx); label++) {
    pc_object *object = &l->objects[label - 1];
    ranks[label] = object->count = members.first[label + 1] - members.first[label];
    if (object->kind == PC_OTHER && object->count >= l->search.min_size)
      measure_other(ctx, l, members.items + members.first[label], object);
  }
  if (!pc_rank_counted(ctx, found->labels, ranks, l->search.min_size)) return false;
  find_bases(l, bases);
  for (int label = 1; label <= l->count; label++) {
    l->objects[label - 1].base = bases[label];
    if (ranks[label]) found->list[ranks[label] - 1] = l->objects[label - 1];
  }
  return true;
}

bool pc_find_objects(pc_context *ctx, pc_object_search search, pc_objects *found) {
  const pc_net *net = search.net;
  int top = net->source->labels.top, seen;
  pc_layout l = {search,
                 pc_scratch(ctx, net->count, sizeof *l.at),
                 PC_SCRATCH(ctx, bool, net->count),
                 PC_SCRATCH(ctx, pc_levelled, top + 1),
                 PC_SCRATCH(ctx, int32_t, net->count),
                 PC_SCRATCH(ctx, pc_object, 2 * (size_t)top),
                 0};
  pc_ring hull;
  *found = (pc_objects){0};
  if (ctx->failed) return false;
  for (int i = 0; i < net->count; i++) pc_to_chart(&search.chart, net->at[i], l.at[i]);
  level_faces(&l);
  if (!find_hull(ctx, &l, &hull, &seen)) return false;
  choose_lengths(&l, hull.area);
  bool has_edges = raise_cells(&l) > MAX_BELOW * seen && hull.area > 0;
  if (!pc_find_boxes(ctx, &l) || !cluster_the_rest(ctx, &l) ||
      !drop_beyond(ctx, &l, has_edges ? &hull : NULL))
    return false;
  found->labels = label_source(ctx, &l);
  return found->labels && describe(ctx, &l, found);
}
