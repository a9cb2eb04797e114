// A box is a level top with the upright sides that fall away from its edges, or sides that meet at a
// convex corner. A concave edge or a step joins nothing, so boxes that touch stay apart. A box ends
// at the plane of each side that was seen, and elsewhere where its faces do.
#include "shape/boxes.h"

#include "base/order.h"
#include "regions/borders.h"
#include "shape/support.h"

enum { FACE_POINTS = 1024, SCENE_PROBES = 1024, MIN_FACE_CELLS = 4, MAX_CUTS = 2 };
static const double SQUARE = 0.26;   // the sine of 15 degrees, by which faces may miss a right angle
static const double MIN_FILL = 0.87; // of its rectangle by a lone top; a disc fills 0.79
static const double GRAZING = 0.25;  // a cosine; flatter rays would multiply a plane's own error by four
static const double SIGMAS = 4;
static const double RECESS = 0.1;   // of a wall's height: how deep a door or a window may lie in it
static const double MIN_PART = 0.1; // of a top's points, on each side of a cut

typedef struct {
  pc_context *ctx;
  pc_layout *layout;
  pc_levelled *faces;
  int top;
  pc_members members;     // of the source
  pc_borders edges;       // between the labels of faces that touch
  int *groups;            // sets of faces
  int *next;              // by label: the next face of its group, or 0
  int *sides, *next_side; // by top, and then by end: the ends at which sides fall from it, from 1
} finder;

static int face_at(const pc_layout *l, int cell) {
  int label = l->raised[cell] ? l->search.net->cells.labels.data[cell] : 0;
  return l->faces[label].raised >= MIN_FACE_CELLS ? label : 0;
}

// Faces also touch across one cell without a plane, since an edge is seldom sharp.
static bool find_edges(finder *f) {
  const pc_layout *l = f->layout;
  const pc_net *net = l->search.net;
  pc_start_borders(f->ctx, &f->edges, f->top);
  for (int cell = 0; cell < net->count && !f->ctx->failed; cell++) {
    if (!l->raised[cell]) continue;
    int32_t room[PC_GRID_LINKS], own = face_at(l, cell);
    const int32_t *near = pc_neighbours(&net->lattice, cell, room);
    for (int link = 0; link < pc_link_count(&net->lattice); link++) {
      int other = face_at(l, near[link]);
      if (!other || other == own || !pc_is_beside(net, cell, net->at[near[link]])) continue;
      if (own) pc_border_of(f->ctx, &f->edges, own, other);
      own = own ? own : other;
    }
  }
  return !f->ctx->failed;
}

// Each edge has two ends, which are numbered in turn: end ^ 1 is the other.
static int face_of_end(const finder *f, size_t end) {
  return end % 2 ? f->edges.list[end / 2].b : f->edges.list[end / 2].a;
}

static double margin_of(const finder *f, const pc_levelled *face) {
  return pc_max(SIGMAS * face->rms, f->layout->search.gap / 4);
}

static bool is_behind(const pc_levelled *face, const pc_levelled *other) {
  return pc_height(&other->plane, face->centroid) < -other->rms;
}

static bool ends_at(const finder *f, const pc_levelled *side, const pc_levelled *top) {
  return side->high <= top->centroid[2] + margin_of(f, side);
}

// A side that rises past a top in front of it is only what that top stands against.
static bool falls_from(const finder *f, const pc_levelled *side, const pc_levelled *top) {
  return top->pose == PC_TOP && side->pose == PC_SIDE && side->low < top->centroid[2] - margin_of(f, top) &&
         (is_behind(top, side) || ends_at(f, side, top));
}

static bool is_one_face(const pc_levelled *a, const pc_levelled *b) {
  return pc_dot(a->plane.n, b->plane.n) > cos(pc_radians(5)) &&
         fabs(pc_height(&a->plane, b->centroid)) < 2 * pc_max(a->rms, b->rms);
}

static bool is_corner(const pc_levelled *a, const pc_levelled *b) {
  return a->pose == PC_SIDE && b->pose == PC_SIDE && fabs(pc_dot(a->plane.n, b->plane.n)) < SQUARE &&
         is_behind(a, b) && is_behind(b, a);
}

static bool bounds_scene(const finder *f, const pc_levelled *face) {
  const pc_layout *l = f->layout;
  int count = l->search.net->count, probes = pc_mini(count, SCENE_PROBES), behind = 0;
  for (int k = 0; k < probes; k++) {
    const double *at = l->at[pc_probe(k, SCENE_PROBES, count)];
    double height = pc_height(&face->plane, at);
    behind += -height > RECESS * (face->high - face->low) && !pc_is_on(height, face->rms, at, face->centroid);
  }
  return pc_bounds_scene(&(pc_support){(double)face->raised / count, (double)behind / probes, 0});
}

// For each side: the top that it falls from, 0 for none, or -1 if it is shared or rises past it.
static int *find_tops(finder *f) {
  f->sides = PC_ZEROED(f->ctx, int, f->top + 1);
  f->next_side = PC_SCRATCH(f->ctx, int, 2 * f->edges.count);
  int *tops = PC_ZEROED(f->ctx, int, f->top + 1);
  for (size_t e = 0; e < f->edges.count; e++) {
    int a = f->edges.list[e].a, b = f->edges.list[e].b;
    if (f->faces[a].pose == PC_TOP && is_one_face(&f->faces[a], &f->faces[b])) pc_unite(f->groups, a, b);
  }
  for (size_t end = 0; tops && end < 2 * f->edges.count; end++) {
    int side = face_of_end(f, end), top = pc_set_of(f->groups, face_of_end(f, end ^ 1));
    const pc_levelled *face = &f->faces[side];
    if (!falls_from(f, face, &f->faces[top])) continue;
    f->next_side[end] = f->sides[top];
    f->sides[top] = (int)end + 1;
    bool is_own = ends_at(f, face, &f->faces[top]) && (!tops[side] || tops[side] == top);
    tops[side] = is_own ? top : -1;
  }
  return tops;
}

static void group_faces(finder *f, const int *tops) {
  for (int label = 1; label <= f->top; label++)
    if (tops[label] > 0 && !f->faces[label].object) pc_unite(f->groups, label, tops[label]);
  for (size_t e = 0; e < f->edges.count; e++) {
    int a = f->edges.list[e].a, b = f->edges.list[e].b;
    if (!tops[a] && !tops[b] && !f->faces[a].object && !f->faces[b].object &&
        is_corner(&f->faces[a], &f->faces[b]))
      pc_unite(f->groups, a, b);
  }
  for (int label = f->top; label > 0; label--) {
    int first = pc_set_of(f->groups, label);
    if (first == label) continue;
    f->next[label] = f->next[first];
    f->next[first] = label;
  }
}

// A face's points, moved along their rays onto its plane, so that their noise is gone. Points near
// the support are left out: there a face takes in a strip of it. A grazed side keeps its noise, which would
// lengthen the box, so it counts only if there is no top.
static int add_points(const finder *f, int label, bool has_top, pc_point2 *points, float *heights,
                      int count) {
  const pc_object_search *s = &f->layout->search;
  const pc_source *source = s->net->source;
  const pc_plane *plane = &f->faces[label].plane;
  int first = f->members.first[label], size = f->members.first[label + 1] - first;
  double sensor[3] = {0}, point[3], at[3];
  if (source->depth) pc_to_chart(&s->chart, source->depth->rays.origin, sensor);
  bool grazed = source->depth && f->faces[label].pose == PC_SIDE && // a top is fitted well even so
                fabs(pc_height(plane, sensor)) < GRAZING * pc_distance(sensor, f->faces[label].centroid);
  bool along_rays = source->depth && !grazed;
  if (grazed && has_top) return count;
  for (int k = 0; k < pc_mini(size, FACE_POINTS); k++) {
    if (!pc_source_point(source, f->members.items[first + pc_probe(k, FACE_POINTS, size)], point)) continue;
    pc_to_chart(&s->chart, point, at);
    double height = pc_height(plane, at), share = height / (height - pc_height(plane, sensor));
    for (int a = 0; a < 3; a++) at[a] -= along_rays ? share * (at[a] - sensor[a]) : height * plane->n[a];
    if (!(at[2] > s->min_height && at[2] <= s->max_height)) continue;
    points[count] = (pc_point2){at[0], at[1]};
    heights[count++] = (float)at[2];
  }
  return count;
}

// The mean of the sides' directions, which count alike at every right angle.
static pc_point2 direction_of(const finder *f, int first) {
  double x = 0, y = 0;
  for (int label = first; label; label = f->next[label]) {
    const pc_levelled *face = &f->faces[label];
    if (face->pose != PC_SIDE) continue;
    double angle = 4 * atan2(face->plane.n[1], face->plane.n[0]), weight = pc_square(face->raised);
    x += weight * cos(angle);
    y += weight * sin(angle);
  }
  return x == 0 && y == 0 ? (pc_point2){0, 0} : (pc_point2){cos(atan2(y, x) / 4), sin(atan2(y, x) / 4)};
}

// False if the side is not at an edge of the rectangle.
static bool end_at_side(const finder *f, const pc_levelled *side, pc_rectangle *r) {
  pc_point2 n = pc_turned((pc_point2){side->plane.n[0], side->plane.n[1]}, r->along);
  pc_point2 at = pc_turned((pc_point2){side->centroid[0], side->centroid[1]}, r->along);
  bool is_x = fabs(n.x) > fabs(n.y);
  double *end = is_x ? (n.x > 0 ? &r->high.x : &r->low.x) : (n.y > 0 ? &r->high.y : &r->low.y);
  if (pc_min(fabs(n.x), fabs(n.y)) > SQUARE || fabs(*end - (is_x ? at.x : at.y)) > 2 * margin_of(f, side))
    return false;
  *end = is_x ? at.x : at.y;
  return true;
}

// Some of a group's points.
typedef struct {
  int first, sides; // its first face, and the first of the sides of its top
  pc_point2 along, *points;
  int count;
} part;

// Moves the points in front of a side to the end, and returns how many are left.
static int cut_at(const pc_levelled *side, part p) {
  int behind = 0;
  for (int i = 0; i < p.count; i++) {
    pc_point2 point = p.points[i];
    if (pc_height(&side->plane, (double[]){point.x, point.y, side->centroid[2]}) > side->rms) continue;
    p.points[i] = p.points[behind];
    p.points[behind++] = point;
  }
  return behind;
}

static double area_of(const finder *f, part p, int begin, int end) {
  pc_rectangle r = pc_footprint_of(f->ctx, p.points + begin, end - begin, p.along, &(double){0});
  return pc_rectangle_area(&r);
}

// Boxes of one height share a top, which then reaches past a side at the concave edge between them.
// Returns the side whose plane parts them most tightly, or NULL.
static const pc_levelled *best_cut(const finder *f, part p, double area) {
  const pc_levelled *best = NULL;
  for (int end = p.sides; end; end = f->next_side[end - 1]) {
    const pc_levelled *side = &f->faces[face_of_end(f, end - 1)];
    int behind = cut_at(side, p);
    if (pc_mini(behind, p.count - behind) < MIN_PART * p.count) continue;
    double sum = area_of(f, p, 0, behind) + area_of(f, p, behind, p.count);
    if (sum >= (best ? area : MIN_FILL * area)) continue;
    area = sum;
    best = side;
  }
  return best;
}

// Adds a copy of the object for each box of a part, within a number of cuts. Returns whether it is a box.
static bool add_boxes(finder *f, part p, pc_object object, int cuts) {
  double fill = 1;
  object.footprint = pc_footprint_of(f->ctx, p.points, p.count, p.along, &fill);
  p.along = object.footprint.along;
  const pc_levelled *cut = cuts ? best_cut(f, p, pc_rectangle_area(&object.footprint)) : NULL;
  if (cut) {
    int behind = cut_at(cut, p);
    add_boxes(f, (part){p.first, p.sides, p.along, p.points, behind}, object, cuts - 1);
    add_boxes(f, (part){p.first, p.sides, p.along, p.points + behind, p.count - behind}, object, cuts - 1);
    return true;
  }
  for (int end = p.sides; end; end = f->next_side[end - 1]) // some may be shared with other boxes
    end_at_side(f, &f->faces[face_of_end(f, end - 1)], &object.footprint);
  bool is_square = true;
  for (int label = p.first; label; label = f->next[label])
    if (f->faces[label].pose == PC_SIDE) is_square &= end_at_side(f, &f->faces[label], &object.footprint);
  f->layout->objects[f->layout->count++] = object;
  return p.count && is_square && fill > MIN_FILL;
}

// Adds the boxes of a group of faces, if that is what they are. A wall is measured alike.
static void add_group(finder *f, int first, pc_object_kind kind) {
  pc_layout *l = f->layout;
  int faces = 0, before = l->count;
  for (int label = first; label; label = f->next[label]) faces++;
  size_t mark = pc_mark(f->ctx), room = (size_t)faces * FACE_POINTS;
  part p = {first, 0, direction_of(f, first), PC_SCRATCH(f->ctx, pc_point2, room), 0};
  float *heights = PC_SCRATCH(f->ctx, float, room);
  if (f->ctx->failed) return;
  const pc_levelled *top = NULL;
  for (int label = first; label; label = f->next[label]) {
    const pc_levelled *face = &f->faces[label];
    p.sides = p.sides ? p.sides : f->sides[label];
    if (face->pose == PC_TOP && (!top || face->raised > top->raised)) top = face;
  }
  for (int label = first; label; label = f->next[label])
    p.count = add_points(f, label, top != NULL, p.points, heights, p.count);
  pc_object object = {.kind = kind, .margin = margin_of(f, &f->faces[first])};
  pc_span_of(heights, p.count, &object.base, &object.top);
  if (top) object.top = pc_min(top->centroid[2], l->search.max_height);
  if (!add_boxes(f, p, object, pc_mini(faces, MAX_CUTS)) && kind == PC_BOX) l->count = before;
  for (int label = first; label && l->count > before; label = f->next[label]) {
    f->faces[label].object = before + 1;
    f->faces[label].parts = l->count - before;
  }
  pc_release(f->ctx, mark);
}

// A wall has no top, and either hides all behind it or holds up a ceiling.
static void find_walls(finder *f, const int *tops) {
  bool *is_wall = PC_ZEROED(f->ctx, bool, f->top + 1);
  if (!is_wall) return;
  for (int label = 1; label <= f->top; label++) {
    pc_levelled *face = &f->faces[label];
    bool may_bound = face->pose == PC_UNDERSIDE || (face->pose == PC_SIDE && !tops[label]);
    if (!may_bound || face->raised < MIN_FACE_CELLS || !bounds_scene(f, face)) continue;
    is_wall[label] = face->pose == PC_SIDE;
    if (face->pose == PC_UNDERSIDE) face->object = -1;
  }
  for (size_t end = 0; end < 2 * f->edges.count; end++) {
    int side = face_of_end(f, end), other = face_of_end(f, end ^ 1);
    is_wall[side] |= f->faces[side].pose == PC_SIDE && f->faces[other].object < 0;
  }
  for (int label = 1; label <= f->top && pc_proceed(f->ctx); label++)
    if (is_wall[label]) add_group(f, label, PC_WALL);
}

static int owner_of(const pc_layout *l, int cell) {
  const pc_levelled *face = &l->faces[l->search.net->cells.labels.data[cell]];
  int best = face->object;
  for (int k = face->object + 1; k < face->object + face->parts; k++)
    if (pc_distance_outside(&l->objects[k - 1].footprint, l->at[cell]) <
        pc_distance_outside(&l->objects[best - 1].footprint, l->at[cell]))
      best = k;
  return best;
}

// An object takes the cells that are linked to it and lie inside it: edges, and its part of a shared face.
static void claim_cells(finder *f, int *queue) {
  pc_layout *l = f->layout;
  const pc_net *net = l->search.net;
  int count = 0;
  for (int cell = 0; cell < net->count; cell++) {
    l->owners[cell] = l->raised[cell] ? owner_of(l, cell) : 0;
    if (l->owners[cell] > 0) queue[count++] = cell;
  }
  for (int k = 0; k < count; k++) {
    int32_t room[PC_GRID_LINKS], owner = l->owners[queue[k]];
    const int32_t *near = pc_neighbours(&net->lattice, queue[k], room);
    for (int link = 0; link < pc_link_count(&net->lattice); link++) {
      int cell = near[link];
      if (l->owners[cell] || !l->raised[cell]) continue;
      const pc_object *object = &l->objects[owner - 1];
      if (pc_distance_outside(&object->footprint, l->at[cell]) > object->margin) continue;
      if (object->kind == PC_BOX && l->at[cell][2] > object->top + object->margin) continue;
      l->owners[cell] = owner;
      queue[count++] = cell;
    }
  }
}

bool pc_find_boxes(pc_context *ctx, pc_layout *layout) {
  const pc_net *net = layout->search.net;
  int top = net->source->labels.top, *queue = PC_SCRATCH(ctx, int, net->count);
  finder f = {ctx,
              layout,
              layout->faces,
              top,
              .groups = pc_identity(ctx, top + 1),
              .next = PC_ZEROED(ctx, int, top + 1)};
  const int *tops = !ctx->failed && find_edges(&f) ? find_tops(&f) : NULL;
  if (!tops || !pc_sort_by_label(ctx, &net->source->labels, 1, &f.members)) return false;
  find_walls(&f, tops);
  group_faces(&f, tops);
  for (int first = 1; first <= top && pc_proceed(ctx); first++) {
    const pc_levelled *face = &f.faces[first];
    bool is_free = f.groups[first] == first && face->raised >= MIN_FACE_CELLS && !face->object;
    if (is_free && (face->pose == PC_TOP || f.next[first])) add_group(&f, first, PC_BOX);
  }
  if (!ctx->failed) claim_cells(&f, queue);
  return !ctx->failed;
}
