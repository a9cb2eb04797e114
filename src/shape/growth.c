// Grows cylinders and spheres from seeds: first each region as a whole, and then small patches of what is
// left. A surface takes in the neighbouring cells that lie on it, and is fitted again, until it stops. Its
// tolerance follows its own cells' spread, so on exact data, such as a sampled drawing, it closes in on one
// face.
#include "shape/surfaces.h"

#include "base/eigen3.h"
#include "base/order.h"

#include <stdlib.h>

enum { SEED_CELLS = 32, MIN_SEED = 12, MIN_CELLS = 20 }; // the last: four for each parameter of a cylinder
enum { FEW_POINTS = 48, SEED_STEPS = 8, GROWTH_STEPS = 2, MAX_ROUNDS = 40 };
static const double SPREADS = 3;           // from the surface, within which a cell is on it;
static const double MAX_SIGMAS = 4;        // but never more than this much noise,
static const double OUT_OF_ROUND = 0.02;   // or this share of the surface's size
static const double MAX_ERROR = 0.05;      // of the radius: noise beyond that hides what shape a thing has
static const double ROUNDING = 1e-6;       // of coordinates that were floats
static const double EXACT = 2e-4;          // of a surface's size: no sensor is as precise
static const double MAX_RANGE = 30;        // between the tolerances of two surfaces in exact data
static const double MAX_TURN = 35;         // degrees between a cell's normal and the surface's
static const double STRAYS = 0.03;         // of a surface's cells, which noise may put off it
static const double FACET_SHARE = 1.0 / 3; // of a plane's cells on a surface, for it to take those
static const double CLEARLY = 1.5;         // times less error, for one shape to fit better than another
// Noise aside, a surface must fit this many times better than a plane, about as a crease would. It needs more
// as the square of its arc falls short, since a sensor bends a flat wall a little.
static const double MIN_GAIN = 3.5, TELLING_ARC = 60, MIN_ARC = 3; // a ratio; degrees
// In a drawing, so much better a fit, whose errors have no pattern, is sure even where it runs smoothly into
// another shape.
static const double SURE_GAIN = 70;
// A cone, a torus or an egg explains the errors far better, or slopes away from the fit.
static const double MAX_EXPLAINED = 3, MIN_SLOPE = 0.2, MAX_SLOPE = 6; // a ratio; degrees

typedef struct {
  pc_context *ctx;
  pc_curves *curves;
  const pc_net *net;
  const int32_t *labels; // each cell's plane
  pc_members planes;     // each plane's cells
  bool *tried;           // by cell: it is no seed any more
  bool is_drawn;         // the data has exact planes
  double tightest;       // the tolerance of an exact surface, once one is found

  // The surface that is growing.
  pc_round round;
  double spread, tolerance;
  bool is_exact;
  int *members, count;
  int *marks, mark;       // by cell: it is a member
  int *verdicts, verdict; // by plane: +verdict for a facet of the present fit, and -verdict for none
  pc_fit_points points;
  double weight; // their mean
  int means;     // among those points: cells that stand for several, which are never exact
} grower;

static void gather(grower *g, const int *cells, int count, int most) {
  g->points.count = pc_mini(count, most);
  g->means = 0;
  g->weight = 0;
  for (int k = 0; k < g->points.count; k++) {
    int cell = cells[pc_probe(k, most, count)];
    memcpy(g->points.at[k], g->net->at[cell], sizeof g->points.at[k]);
    g->points.weight[k] = 1 / g->curves->noise[cell];
    g->weight += g->points.weight[k] / g->points.count;
    g->means += g->curves->widths[cell] > 0;
  }
}

// Of the gathered points, in standard deviations: twice the mean distance of a few from the first.
static double extent_of(const grower *g) {
  const pc_fit_points *points = &g->points;
  double sum = 0;
  for (int i = 1; i < MIN_SEED; i++) sum += pc_distance(points->at[points->count - i], points->at[0]);
  return 2 * sum / MIN_SEED * g->weight;
}

static double size_of(const grower *g) { return pc_min(g->round.radius * g->weight, extent_of(g)); }

static double loosest(const grower *g) {
  double noisy = pc_min(MAX_SIGMAS, SPREADS * MAX_ERROR * g->round.radius * g->weight);
  return pc_min(pc_max(noisy, OUT_OF_ROUND * size_of(g)), MAX_RANGE * g->tightest);
}

// Coordinates that are far larger than the surface were not floats.
static void set_tolerance(grower *g) {
  double size = size_of(g), offset = sqrt(pc_dot(g->points.at[0], g->points.at[0])) * g->weight;
  g->tolerance =
      pc_max(pc_min(SPREADS * g->spread, loosest(g)), ROUNDING * (size + pc_min(offset, 100 * size)));
  g->is_exact = g->is_drawn && g->tolerance < EXACT * size && 2 * g->means < g->points.count;
  g->verdict++;
}

static bool is_on(const grower *g, int cell) {
  return fabs(pc_round_distance(&g->round, g->net->at[cell])) <=
         pc_allowance(g->curves, cell, &g->round, g->tolerance);
}

static bool is_facet(grower *g, int label) {
  if (abs(g->verdicts[label]) == g->verdict) return g->verdicts[label] > 0;
  int first = g->planes.first[label], count = g->planes.first[label + 1] - first;
  int probes = pc_mini(count, FEW_POINTS), outside = 0;
  double allowed = (1 - FACET_SHARE) * probes;
  for (int k = 0; k < probes && outside <= allowed; k++) {
    int cell = g->planes.items[first + pc_probe(k, FEW_POINTS, count)];
    outside += !is_on(g, cell);
  }
  bool facet = outside <= allowed;
  g->verdicts[label] = facet ? g->verdict : -g->verdict;
  return facet;
}

static inline bool agrees(const grower *g, int cell, const double radial[3], double reach) {
  const float *n = g->curves->normals[cell];
  return fabs(pc_dot((double[]){n[0], n[1], n[2]}, radial)) >= cos(pc_radians(MAX_TURN)) * reach;
}

// Exact distances need no help from normals, which edges blur. A cell of a true plane joins only if the
// plane has clearly missed it.
static inline bool belongs(grower *g, int cell) {
  const double *at = g->net->at[cell];
  double radial[3];
  if (g->curves->owners[cell]) return false;
  pc_radial(&g->round, at, radial);
  double reach = sqrt(pc_dot(radial, radial)), distance = fabs(reach - g->round.radius);
  double tolerance = pc_allowance(g->curves, cell, &g->round, g->tolerance);
  if (!(distance <= tolerance && tolerance < INFINITY)) return false;
  if (!g->is_exact && !agrees(g, cell, radial, reach)) return false;
  int label = g->labels[cell];
  return !label || is_facet(g, label) ||
         fabs(pc_height(&g->curves->planes[label].plane, at)) > distance + tolerance / SPREADS;
}

static void add_member(grower *g, int cell) {
  g->marks[cell] = g->mark;
  g->members[g->count++] = cell;
}

static void prune(grower *g) {
  int count = g->count;
  g->count = 0;
  g->mark++;
  for (int k = 0; k < count; k++)
    if (belongs(g, g->members[k])) add_member(g, g->members[k]);
}

// At most trebles the members, since a fit holds only so far beyond them.
static void expand(grower *g) {
  int32_t room[PC_GRID_LINKS], links = pc_link_count(&g->net->lattice);
  for (int k = 0, most = 3 * g->count; k < g->count && g->count < most; k++) {
    const int32_t *near = pc_neighbours(&g->net->lattice, g->members[k], room);
    for (int link = 0; link < links; link++)
      if (g->marks[near[link]] != g->mark && belongs(g, near[link])) add_member(g, near[link]);
  }
}

static bool grow(grower *g) {
  for (int round = 0, largest = 0; round < MAX_ROUNDS && pc_proceed(g->ctx); round++) {
    double before = round ? g->tolerance : INFINITY;
    set_tolerance(g);
    if (CLEARLY * g->tolerance < before) prune(g);
    expand(g);
    if (g->count < MIN_SEED) return false;
    bool has_stopped = g->count <= largest + largest / 16;
    gather(g, g->members, g->count, has_stopped ? PC_FIT_POINTS : 2 * FEW_POINTS);
    g->spread = pc_refine_round(&g->points, &g->round, g->tolerance / SPREADS, GROWTH_STEPS);
    bool has_hope = round < 2 || pc_flat_error(&g->points) > MIN_GAIN / CLEARLY * g->spread;
    if (g->spread == INFINITY || (!has_hope && g->count < 2 * largest)) return false;
    if (has_stopped) break;
    largest = g->count;
  }
  set_tolerance(g);
  prune(g);
  gather(g, g->members, g->count, PC_FIT_POINTS);
  return g->count >= MIN_CELLS;
}

// Tries several axes for the gathered cells: the one that their normals turn about, their longest, the normal
// of a plane that they stand on, and that of the last cylinder, since they often run side by side.
static double guess_cylinder(const grower *g, const int *cells, int count, pc_round *best) {
  pc_moments normals = {.ww = 1}, places = {0};
  pc_round rounds[4] = {0};
  for (int k = 0; k < pc_mini(count, FEW_POINTS); k++) {
    int32_t room[PC_GRID_LINKS], cell = cells[pc_probe(k, FEW_POINTS, count)];
    const float *n = g->curves->normals[cell];
    double p[3];
    pc_subtract(g->net->at[cell], g->points.at[0], p);
    pc_add_site(&normals, n[0], n[1], n[2], 0);
    pc_add_site(&places, p[0], p[1], p[2], 1);
    int label = g->labels[pc_neighbours(&g->net->lattice, cell, room)[k % pc_link_count(&g->net->lattice)]];
    if (label && label != g->labels[cell])
      memcpy(rounds[2].axis, g->curves->planes[label].plane.n, sizeof best->axis);
  }
  pc_symmetric turns = pc_scatter_of(&normals), extent = pc_scatter_of(&places);
  pc_direction axes[2] = {pc_eigenvector(turns, pc_eigenvalues(turns).low),
                          pc_eigenvector(extent, pc_eigenvalues(extent).high)};
  for (int k = 0; k < 2; k++) memcpy(rounds[k].axis, &axes[k], sizeof best->axis);
  if (g->curves->count) rounds[3] = g->curves->list[g->curves->count - 1].round;
  double least = INFINITY;
  for (int k = 0; k < 4; k++) {
    double spread = pc_normalize(rounds[k].axis) > 0 ? pc_guess_round(&g->points, &rounds[k]) : INFINITY;
    if (!(spread < least)) continue;
    least = spread;
    *best = rounds[k];
  }
  return least;
}

// A true cylinder or sphere ends at edges and planes. A patch of some other shape just drifts off it, along a
// whole side or more. Noise also leaves a few cells out. Marks those that it counts.
static bool is_open(grower *g) {
  int32_t room[PC_GRID_LINKS], links = pc_link_count(&g->net->lattice), open = 0;
  for (int k = 0; k < g->count; k++) {
    int cell = g->members[k];
    const int32_t *near = pc_neighbours(&g->net->lattice, cell, room);
    for (int link = 0; link < links; link++) {
      int next = near[link];
      if (abs(g->marks[next]) == g->mark || g->curves->owners[next]) continue;
      if (g->labels[next] && g->labels[next] != g->labels[cell]) continue;
      if (pc_alignment(g->curves, cell, next) < cos(pc_radians(MAX_TURN / 2)) || is_on(g, next)) continue;
      g->marks[next] = -g->mark;
      open += pc_is_beside(g->net, cell, g->net->at[next]);
    }
  }
  return open > sqrt(g->count) + STRAYS * g->count;
}

// Points of a lattice lie on many a small cylinder, but their normals show that to be chance.
static bool mostly_agrees(const grower *g) {
  int agreeing = 0;
  for (int k = 0; k < g->points.count; k++) {
    double radial[3];
    pc_radial(&g->round, g->points.at[k], radial);
    agreeing += agrees(g, g->members[pc_probe(k, PC_FIT_POINTS, g->count)], radial, g->round.radius);
  }
  return 3 * agreeing > g->points.count;
}

// The part of the squared error that neighbours do not share, which says nothing of the shape. It is taken
// along the link where it is least, since a misfit does not change along a cylinder's axis.
static double noise_variance(const grower *g) {
  double squares[PC_GRID_LINKS] = {0}, pairs[PC_GRID_LINKS] = {0}, least = INFINITY;
  for (int k = 0; k < g->points.count; k++) {
    int32_t room[PC_GRID_LINKS], cell = g->members[pc_probe(k, PC_FIT_POINTS, g->count)];
    const int32_t *near = pc_neighbours(&g->net->lattice, cell, room);
    double own = pc_round_distance(&g->round, g->net->at[cell]);
    for (int link = 0; link < PC_GRID_LINKS; link += 2) {
      if (near[link] == cell || g->marks[near[link]] != g->mark) continue;
      squares[link] +=
          pc_square((pc_round_distance(&g->round, g->net->at[near[link]]) - own) * g->points.weight[k]);
      pairs[link] += 2;
    }
  }
  for (int link = 0; link < PC_GRID_LINKS; link += 2)
    least = pc_min(least, squares[link] / pc_max(pairs[link], 1));
  return least;
}

static bool is_round(grower *g) {
  double arc = pc_degrees(pc_arc_of(&g->points, &g->round));
  pc_round_errors e = pc_round_errors_of(&g->points, &g->round);
  double gain = MIN_GAIN * pc_max(pc_square(TELLING_ARC / arc), 1), flat = pc_flat_error(&g->points);
  double slope = pc_degrees(e.slope);
  if (g->is_exact) gain = pc_min(gain, SURE_GAIN);
  double error = pc_max(e.error, (g->is_exact ? g->tolerance / 2 : EXACT * size_of(g)) / SPREADS);
  double noise = pc_min(noise_variance(g), error * error / 2);
  bool is_bent = arc > MIN_ARC && flat < INFINITY && (flat > 1 || g->is_exact) &&
                 flat * flat - noise > gain * gain * (error * error - noise);
  double chance =
      sqrt(1 + 2 * PC_CHANCE_ERROR / g->points.count); // doubled, for the neighbours' points at its rim
  bool is_sure = g->is_drawn && flat > SURE_GAIN * e.error && e.error < chance * e.unexplained;
  bool is_cone = e.error > MAX_EXPLAINED * e.unexplained && (slope > MIN_SLOPE || arc < 90);
  return is_bent && pc_span_a_surface(&g->points) && mostly_agrees(g) && !is_cone && slope <= MAX_SLOPE &&
         2 * e.error < loosest(g) && (is_sure || !is_open(g));
}

// A sensor's errors are not all random, so more cells than chance allows lie just beyond the tolerance.
static void take_fringe(grower *g) {
  double tolerance = g->tolerance;
  g->tolerance *= CLEARLY;
  g->verdict++;
  expand(g);
  gather(g, g->members, g->count, PC_FIT_POINTS);
  pc_refine_round(&g->points, &g->round, tolerance / SPREADS, 1);
}

static void keep(grower *g) {
  pc_curves *curves = g->curves;
  if (curves->count == curves->capacity)
    curves->list = pc_grow(g->ctx, curves->list, &curves->capacity, sizeof *curves->list);
  if (g->ctx->failed) return;
  pc_grown *grown = &curves->list[curves->count++];
  *grown = (pc_grown){
      g->round, g->tolerance, {INFINITY, -INFINITY}, .arc = pc_degrees(pc_arc_of(&g->points, &g->round))};
  for (int k = 0; k < g->count; k++) {
    int cell = g->members[k];
    double radial[3], along = pc_radial(&g->round, g->net->at[cell], radial);
    grown->ends[0] = pc_min(grown->ends[0], along);
    grown->ends[1] = pc_max(grown->ends[1], along);
    curves->owners[cell] = (int32_t)curves->count;
  }
  if (g->is_exact) g->tightest = pc_min(g->tightest, g->tolerance);
}

// Fits both shapes to some cells, which are gathered, and takes one. A narrow band around a cylinder also
// lies on a sphere, so that must fit clearly better.
static void choose_shape(grower *g, const int *cells, int count, double flat) {
  pc_round rounds[2] = {0};
  double spreads[2] = {guess_cylinder(g, cells, count, &rounds[0]), pc_guess_round(&g->points, &rounds[1])};
  double worst = pc_min(flat, 3 * pc_min(spreads[0], spreads[1])); // that is worth refining
  for (int k = 0; k < 2; k++)
    spreads[k] =
        spreads[k] < worst ? pc_refine_round(&g->points, &rounds[k], spreads[k], SEED_STEPS) : INFINITY;
  int best = CLEARLY * spreads[1] < spreads[0];
  g->round = rounds[best];
  g->spread = spreads[best];
}

// A seed is too small to be sure of its shape, so a grown surface may change it once.
static bool grow_best_shape(grower *g) {
  if (!grow(g)) return false;
  pc_round round = g->round;
  double spread = g->spread;
  gather(g, g->members, g->count, FEW_POINTS);
  choose_shape(g, g->members, g->count, CLEARLY * CLEARLY * spread);
  bool is_better = pc_is_sphere(&g->round) ? CLEARLY * g->spread < spread : g->spread < CLEARLY * spread;
  if (is_better && pc_is_sphere(&g->round) != pc_is_sphere(&round)) return grow(g);
  g->round = round;
  g->spread = spread;
  gather(g, g->members, g->count, PC_FIT_POINTS);
  return true;
}

// A seed must bend by some standard deviations, and fit some times better than a plane.
static void try_seed(grower *g, const int *seed, int count, double bend, double gain) {
  if (count < MIN_SEED || !pc_proceed(g->ctx)) return;
  gather(g, seed, count, FEW_POINTS);
  double flat = pc_flat_error(&g->points);
  if (!(flat > pc_max(bend, SPREADS * ROUNDING * extent_of(g)) && flat < INFINITY)) return;
  choose_shape(g, seed, count, flat);
  if (!(gain * g->spread < flat && 2 * g->spread <= loosest(g))) return;
  g->count = count;
  memcpy(g->members, seed, count * sizeof *seed);
  if (grow_best_shape(g) && is_round(g)) {
    if (!g->is_exact) take_fringe(g);
    keep(g);
  }
  for (int k = 0; k < g->count; k++) g->tried[g->members[k]] = true;
}

// Exact data also shows bends that are too slight for the planes' stage.
static bool may_seed(const grower *g, int cell) {
  int label = g->labels[cell];
  return !g->tried[cell] && g->net->lattice.sites.w[cell] > 0 &&
         (!label || g->curves->planes[label].rms > g->tightest * g->curves->noise[cell]);
}

// The free cells around one, as far as the surface is smooth.
static void seed_patch(grower *g, int start) {
  int32_t room[PC_GRID_LINKS], seed[SEED_CELLS] = {start}, count = 1;
  g->marks[start] = ++g->mark;
  for (int k = 0; k < count && count < SEED_CELLS; k++) {
    const int32_t *near = pc_neighbours(&g->net->lattice, seed[k], room);
    for (int link = 0; link < pc_link_count(&g->net->lattice) && count < SEED_CELLS; link++) {
      int cell = near[link];
      if (g->marks[cell] == g->mark || g->curves->owners[cell]) continue;
      if (g->labels[cell] && g->labels[cell] != g->labels[start]) continue;
      if (pc_alignment(g->curves, cell, seed[k]) < cos(pc_radians(MAX_TURN))) continue;
      g->marks[cell] = g->mark;
      seed[count++] = cell;
    }
  }
  bool is_exact = g->tightest < INFINITY;
  for (int k = 0; k < (is_exact ? pc_mini(count, SEED_CELLS / 2) : count); k++) g->tried[seed[k]] = true;
  try_seed(g, seed, count, is_exact ? 0 : 1, is_exact ? 1 : 2);
}

static void seed_regions(grower *g, const pc_members *regions, int count) {
  for (int region = 1; region <= count; region++) {
    int *cells = regions->items + regions->first[region], size = 0;
    for (int k = regions->first[region]; k < regions->first[region + 1]; k++) {
      int cell = regions->items[k];
      if (!g->tried[cell] && g->net->lattice.sites.w[cell] > 0) cells[size++] = cell;
    }
    try_seed(g, cells, size, 0, size && g->labels[cells[0]] ? CLEARLY : 1);
  }
}

static bool search(grower *g) {
  pc_curves *curves = g->curves;
  pc_members regions;
  curves->count = 0;
  curves->owners = PC_ZEROED(g->ctx, int32_t, g->net->count);
  g->tried = PC_ZEROED(g->ctx, bool, g->net->count);
  if (g->ctx->failed || !pc_sort_by_label(g->ctx, curves->regions, 1, &regions)) return false;
  bool was_exact = g->tightest < INFINITY;
  seed_regions(g, &regions, curves->regions->top);
  for (int cell = 0; cell < g->net->count && was_exact == (g->tightest < INFINITY); cell++)
    if (may_seed(g, cell)) seed_patch(g, cell);
  return !g->ctx->failed;
}

// Whether a cell's neighbours lie all around it, and exactly in a plane like its own.
static bool is_exactly_flat(const pc_curves *curves, int cell) {
  const pc_net *net = &curves->net;
  int32_t room[PC_GRID_LINKS], label = net->cells.labels.data[cell];
  const int32_t *near = pc_neighbours(&net->lattice, cell, room);
  pc_moments m = {0};
  for (int link = 0; link < pc_link_count(&net->lattice); link++) {
    double step[3];
    pc_subtract(net->at[near[link]], net->at[cell], step);
    pc_add_site(&m, step[0], step[1], step[2], 1);
  }
  pc_spectrum spread = pc_eigenvalues(pc_scatter_of(&m));
  const float *n = curves->normals[cell];
  double cosine = pc_dot((double[]){n[0], n[1], n[2]}, curves->planes[label].plane.n);
  return label && fabs(cosine) > cos(pc_radians(MAX_TURN)) && spread.low < EXACT * EXACT * spread.high &&
         4 * spread.middle > spread.high;
}

// A scanner's rings and rounded ranges also lie exactly on some spheres, but its planes are never exact.
static bool has_exact_planes(const pc_curves *curves) {
  int probes = pc_mini(curves->net.count, PC_FIT_POINTS), exact = 0;
  for (int k = 0; k < probes; k++)
    exact += is_exactly_flat(curves, pc_probe(k, PC_FIT_POINTS, curves->net.count));
  return exact > STRAYS * probes;
}

// Data that turns out to be exact gives no benefit of the doubt to the rougher fits before, so it starts
// again.
bool pc_grow_rounds(pc_context *ctx, pc_curves *curves) {
  const pc_net *net = &curves->net;
  grower g = {ctx,
              curves,
              net,
              net->cells.labels.data,
              .is_drawn = has_exact_planes(curves),
              .tightest = INFINITY,
              .members = PC_SCRATCH(ctx, int, net->count),
              .marks = PC_ZEROED(ctx, int, net->count),
              .verdicts = PC_ZEROED(ctx, int, net->source->labels.top + 1)};
  return !ctx->failed && pc_sort_by_label(ctx, &net->cells.labels, 1, &g.planes) && search(&g) &&
         (g.tightest == INFINITY || search(&g));
}
