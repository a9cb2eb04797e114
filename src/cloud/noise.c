// Measures a cloud's noise at full density, place by place.
//
// The smallest nodes of the tree that look like discs are samples of surfaces, and their thickness is the
// noise. Creases and strays only ever thicken a node, so a low quantile of those nearby ignores them. Foliage
// has no discs, and takes the noise of the surfaces around it.
//
// Neighbours share some of their noise, which only wider discs show. So this is done at several scales.
#include "cloud/planes.h"

#include "base/eigen3.h"

#include <float.h>

enum { MIN_DISC = 16 };              // points, whose thickness then has a standard error of a fifth
enum { SCALES = 5, WIDER = 4 };      // each has so many times the points of the last, up to a few superpixels
enum { MIN_SAMPLES = 32 };           // of the smallest discs, for one quantile
static const float LINE = 1.0F / 16; // breadth over length at most
static const float FLATTENING = 3;   // clearly less than WIDER, by which a disc with no noise grows
static const double QUANTILE = 0.25;
static const float CHI2_AT_QUANTILE = 0.77F; // over its mean, with 20 degrees of freedom

// Of a disc, or low quantiles over several.
typedef struct {
  float thickness, aspect; // the second is over its breadth
} sample;

static const sample NO_DISC = {FLT_MAX, FLT_MAX};

typedef struct {
  const pc_tree *tree;
  pc_node_shape *shapes;
  int *found;      // by node: the samples under it
  sample *samples; // in the tree's order
  float *spare;
  int count;
  int scale;
  sample (*around)[SCALES]; // by node
} surveyor;

pc_moments pc_leaf_moments(const pc_tree *tree, const pc_tree_node *leaf) {
  pc_moment_lanes sums = {.count = 0};
  for (int i = leaf->begin; i < leaf->end; i += PC_LANES)
    pc_add_lanes(
        &sums,
        (pc_site_lanes){pc_loadf(tree->x + i), pc_loadf(tree->y + i), pc_loadf(tree->z + i), pc_splat(1)},
        leaf->end - i);
  return pc_total(&sums);
}

static pc_node_shape shape_of(const pc_moments *m) {
  pc_spectrum spectrum = pc_eigenvalues(pc_scatter_of(m));
  return (pc_node_shape){(float)(pc_max(spectrum.low, 0) / pc_max(m->count - 3, 1)),
                         (float)(spectrum.middle / m->count), (float)(spectrum.high / m->count), 0};
}

static sample sample_of(pc_node_shape shape) {
  float thickness = shape.thickness / CHI2_AT_QUANTILE + PC_EXACT * shape.breadth;
  return shape.thickness < PC_DISC * shape.breadth ? (sample){thickness, thickness / shape.breadth} : NO_DISC;
}

static pc_moments measure_shapes(const surveyor *s, int index) {
  const pc_tree_node *node = &s->tree->nodes[index];
  pc_moments m;
  if (node->right) {
    pc_moments left = measure_shapes(s, index + 1), right = measure_shapes(s, node->right);
    m = pc_joined(&left, &right);
  } else {
    m = pc_leaf_moments(s->tree, node);
  }
  s->shapes[index] = shape_of(&m);
  return m;
}

// A corridor is long too, but a square piece of it holds a disc's worth of points.
bool pc_is_line(const pc_tree_node *node, const pc_node_shape *shape) {
  float count = (float)(node->end - node->begin);
  return 2 * count >= MIN_DISC && shape->breadth < LINE * shape->length &&
         count * count * shape->breadth < MIN_DISC * MIN_DISC * shape->length;
}

// Noise along the beams makes a ribbon of one scan line, whose pieces would pass for perfect discs.
// At the wider scales a node that is no disc counts too, since most must be discs for noise to be the cause.
static int collect_discs(surveyor *s, int index, int least) {
  const pc_tree_node *node = &s->tree->nodes[index];
  const pc_node_shape *shape = &s->shapes[index];
  if (node->end - node->begin < least || pc_is_line(node, shape)) return s->found[index] = 0;
  int found = node->right ? collect_discs(s, index + 1, least) : 0;
  found += node->right ? collect_discs(s, node->right, least) : 0;
  sample own = sample_of(*shape);
  if (!found && (own.thickness < FLT_MAX || s->scale > 0)) {
    s->samples[s->count++] = own;
    found = 1;
  }
  return s->found[index] = found;
}

static sample quantile_of(const surveyor *s, int first, int count) {
  float *thicknesses = s->spare, *aspects = s->spare + count;
  for (int i = 0; i < count; i++) {
    thicknesses[i] = s->samples[first + i].thickness;
    aspects[i] = s->samples[first + i].aspect;
  }
  return (sample){pc_quantile(thicknesses, count, QUANTILE), pc_quantile(aspects, count, QUANTILE)};
}

// Each node takes the thickness of the smallest one around it that has enough samples.
static void spread_thickness(const surveyor *s, int index, int first, sample around) {
  int right = s->tree->nodes[index].right, found = s->found[index];
  int enough = pc_maxi(MIN_SAMPLES >> s->scale, 8);
  bool divides = right && s->found[index + 1] >= enough && s->found[right] >= enough;
  if (found >= enough && !divides) around = quantile_of(s, first, found);
  s->around[index][s->scale] = around;
  if (!right) return;
  spread_thickness(s, index + 1, first, around);
  spread_thickness(s, right, first + s->found[index + 1], around);
}

// With no disc at all, the thinnest part is the best there is.
static float least_thickness(const surveyor *s) {
  float least = s->shapes[0].thickness;
  for (int n = 0; n < s->tree->node_count; n++)
    if (s->tree->nodes[n].end - s->tree->nodes[n].begin >= MIN_DISC)
      least = pc_minf(least, s->shapes[n].thickness);
  return pc_maxf(pc_minf(least, PC_DISC * s->shapes[0].breadth),
                 PC_EXACT * PC_EXACT * s->shapes[0].length + 1e-30F);
}

static sample sample_around(pc_batch *batch, int point) {
  pc_moments m = {0};
  pc_load_batch(batch, batch->tree, point / PC_LANES);
  pc_find_nearest(batch, MIN_DISC);
  for (int c = 0, lane = point % PC_LANES; c < batch->count; c++) {
    pc_vectors v = pc_offsets_to(batch, batch->point[c]);
    if (batch->distances[c][lane] <= batch->reach[lane]) pc_add_site(&m, v.x[lane], v.y[lane], v.z[lane], 1);
  }
  return sample_of(shape_of(&m));
}

// The tree's boxes can all hold both faces of a thin wall, and then only huge ones pass for discs. If most
// points' own neighbourhoods are discs, those are the samples in their place.
static void sample_neighbourhoods(pc_context *ctx, surveyor *s) {
  pc_batch *batch = pc_make_batches(ctx, s->tree, MIN_DISC);
  sample samples[MIN_SAMPLES];
  int count = 0;
  for (int probe = 0; batch && probe < MIN_SAMPLES; probe++) {
    samples[count] = sample_around(batch, (int)((probe + 0.5) * s->tree->count / MIN_SAMPLES));
    count += samples[count].thickness < FLT_MAX;
  }
  if (2 * count <= MIN_SAMPLES) return;
  memset(s->found, 0, s->tree->node_count * sizeof *s->found);
  memcpy(s->samples, samples, count * sizeof *samples);
  s->count = count;
}

static void measure_scale(pc_context *ctx, surveyor *s, int least) {
  memset(s->found, 0, s->tree->node_count * sizeof *s->found);
  s->count = 0;
  collect_discs(s, 0, least);
  if (s->scale == 0 && s->tree->count / (MIN_DISC * WIDER * WIDER) > pc_maxi(s->count, 1))
    sample_neighbourhoods(ctx, s);
  sample overall = s->scale > 0 ? NO_DISC
                   : s->count   ? quantile_of(s, 0, s->count)
                                : (sample){least_thickness(s), 1};
  spread_thickness(s, 0, 0, overall);
}

// Whether the smaller discs held a single scan line: the wider ones are suddenly broad, or still very thin.
static bool spans_more_lines(sample smaller, sample wider) {
  float breadth = smaller.thickness / smaller.aspect;
  return wider.thickness > WIDER * WIDER * smaller.thickness &&
         (wider.thickness / wider.aspect > WIDER * WIDER * breadth || wider.aspect < PC_DISC * PC_DISC);
}

// Thickness is noise where it grows more slowly than the disc, which then looks ever flatter. The first such
// stretch of scales counts. Smooth waves may come before it, and grow as the area squared; more is an edge.
static float noise_among(const sample discs[SCALES]) {
  float noise = discs[0].thickness;
  bool found = false, restarted = false;
  for (int k = 1; k < SCALES && discs[k].thickness < FLT_MAX; k++) {
    float growth = discs[k].thickness / discs[k - 1].thickness;
    bool restarts = !restarted && (!found || discs[k - 1].aspect < 10 * PC_EXACT) &&
                    spans_more_lines(discs[k - 1], discs[k]);
    if (!restarts && growth > (found ? FLATTENING : WIDER * WIDER)) break;
    restarted |= restarts;
    found = growth <= FLATTENING;
    if (found) noise = pc_maxf(noise, discs[k].thickness);
  }
  return noise;
}

pc_node_shape *pc_measure_nodes(pc_context *ctx, const pc_tree *tree) {
  pc_node_shape *shapes = PC_SCRATCH(ctx, pc_node_shape, tree->node_count);
  size_t mark = pc_mark(ctx), room = tree->count / MIN_DISC + 1;
  surveyor s = {tree,
                shapes,
                PC_SCRATCH(ctx, int, tree->node_count),
                PC_SCRATCH(ctx, sample, room),
                PC_SCRATCH(ctx, float, 2 * room),
                .around = pc_scratch(ctx, tree->node_count, sizeof *s.around)};
  if (ctx->failed) return NULL;
  if (tree->count) measure_shapes(&s, 0);
  for (int least = MIN_DISC; tree->count && s.scale < SCALES; s.scale++, least *= WIDER)
    measure_scale(ctx, &s, least);
  for (int n = 0; n < tree->node_count; n++) shapes[n].noise = noise_among(s.around[n]);
  pc_allow_for_terraces(ctx, tree, shapes);
  pc_release(ctx, mark);
  return ctx->failed ? NULL : shapes;
}
