// Seeded region growing. A seed is a few free sites that are flat within the noise. It takes in the free
// neighbours that lie on its plane, which is fitted again as it grows.
//
// This makes a cloud's superpixels, and finds the faces of a frame that are too thin for a local plane.
#include "regions/graph.h"

enum { TAKEN, TRIED, UNTRIED };
static const double MIN_BREADTH = 4; // variances

typedef struct {
  const pc_lattice *lattice;
  const pc_growth *growth;
  float min_cosine;
  uint8_t *state;
  int *members, count;
  pc_moments moments; // of the first members; summing them in stretches keeps the sums in registers
  int summed;
} grower;

static inline void take(grower *g, int i) {
  g->members[g->count++] = i;
  g->state[i] = TAKEN;
}

static inline const pc_moments *moments_of(grower *g) {
  pc_sites s = g->lattice->sites;
  pc_moments m = g->moments;
  for (const int *i = g->members + g->summed; i < g->members + g->count; i++)
    pc_add_site(&m, s.x[*i], s.y[*i], s.z[*i], s.w[*i]);
  g->summed = g->count;
  g->moments = m;
  return &g->moments;
}

// Most seeds in clutter fail, and in a cloud that shows without a fit.
static inline bool is_flat(grower *g) {
  const pc_moments *m = moments_of(g);
  if (g->lattice->frame.model == PC_ISOTROPIC && pc_eigenvalues_exceed(pc_scatter_of(m), g->count))
    return false;
  return pc_fit_plane(m, g->lattice->frame.model).error < g->count;
}

static inline bool is_mostly_free(const grower *g, int i) {
  int32_t room[PC_GRID_LINKS], links = pc_link_count(g->lattice), untried = 0;
  const int32_t *near = pc_neighbours(g->lattice, i, room);
  for (int k = 0; k < links; k++) untried += g->state[near[k]] != TAKEN;
  return 2 * untried > links;
}

// Takes the nearest free sites, twice as many as a plane needs on a grid and all links in a cloud.
static inline bool plant_seed(grower *g, int first) {
  int links = pc_link_count(g->lattice), wanted = pc_mini(pc_maxi(links, 6), g->growth->max_size);
  g->moments = (pc_moments){0};
  g->count = g->summed = 0;
  take(g, first);
  for (int head = 0; head < g->count && g->count < wanted; head++) {
    int32_t room[PC_GRID_LINKS];
    const int32_t *near = pc_neighbours(g->lattice, g->members[head], room);
    for (int k = 0; k < links && g->count < wanted; k++)
      if (g->state[near[k]] != TAKEN) take(g, near[k]);
  }
  return g->count == wanted && is_flat(g);
}

static inline bool belongs(const grower *g, pc_planef plane, int i) {
  if (!(pc_squaref(pc_residual(plane, g->lattice->sites, i)) < PC_MAX_SITE_ERROR)) return false;
  if (!g->growth->normals) return true;
  const float *normal = g->growth->normals + 3 * (size_t)i;
  return fabsf(plane.x * normal[0] + plane.y * normal[1] + plane.z * normal[2]) >= g->min_cosine;
}

static inline void grow(grower *g) {
  pc_planef plane = {0};
  for (int head = 0, fitted = 0, links = pc_link_count(g->lattice); head < g->count; head++) {
    if (2 * g->count >= 3 * fitted) {
      pc_fit fit = pc_fit_plane(moments_of(g), g->lattice->frame.model);
      plane = pc_narrow(&fit.plane, isfinite(fit.error) ? 1 : NAN);
      fitted = g->count;
    }
    int32_t room[PC_GRID_LINKS];
    const int32_t *near = pc_neighbours(g->lattice, g->members[head], room);
    for (int k = 0; k < links; k++) {
      if (g->count == g->growth->max_size) return;
      if (g->state[near[k]] != TAKEN && belongs(g, plane, near[k])) take(g, near[k]);
    }
  }
}

// Noise along the beams makes a flat ribbon of one scan line. A surface is broader than its noise.
static inline bool spans_surface(grower *g) {
  return !g->lattice->links || pc_eigenvalues(pc_scatter_of(moments_of(g))).middle > MIN_BREADTH * g->count;
}

// The sites of a region that stays too small are free to join another, but seed none.
static inline void grow_from(grower *g, int first, pc_labels *labels) {
  bool flat = plant_seed(g, first);
  if (flat) grow(g);
  bool kept = flat && g->count >= pc_mini(g->growth->min_size, g->growth->max_size) && spans_surface(g);
  labels->top += kept;
  for (int k = 0; k < g->count; k++) {
    if (kept) labels->data[g->members[k]] = labels->top;
    if (!kept) g->state[g->members[k]] = flat || k < 3 ? TRIED : UNTRIED;
  }
}

bool pc_grow_planes(pc_context *ctx, const pc_lattice *lattice, const pc_growth *growth, pc_labels *labels) {
  grower g = {lattice,
              growth,
              (float)cos(pc_radians(growth->angle)),
              PC_SCRATCH(ctx, uint8_t, lattice->count),
              PC_SCRATCH(ctx, int, lattice->count),
              .count = 0};
  if (ctx->failed) return false;
  int count = lattice->count;
  const int32_t *data = labels->data;
  const float *w = lattice->sites.w;
  uint8_t *state = g.state;
  PC_SIMD for (int i = 0; i < count; i++) state[i] = UNTRIED * ((data[i] == 0) & (w[i] > 0));
  for (uint8_t *at = state; (at = memchr(at, UNTRIED, state + count - at)); at++)
    if (is_mostly_free(&g, (int)(at - state))) grow_from(&g, (int)(at - state), labels);
  return pc_proceed(ctx);
}
