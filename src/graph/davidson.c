// The lowest modes from a rough inverse, by Davidson's method with a restart at every step.
//
// The basis holds the best modes so far and a few spares. Each step adds the corrections that the
// inverse proposes, and takes the lowest modes within that span. Products are weighted by degree.
#include "graph/davidson.h"

#include <lapacke.h>

enum { SPARES = 2, MAX_STEPS = 100, TILE = 64 };            // modes; steps; nodes that are rotated together
static const double TOLERANCE = 3e-4, MAX_TOLERANCE = 1e-2; // the relative error in an eigenvalue
static const double CANCELLED = 1e-6; // of a squared length; what is left is orthogonalized again

typedef struct {
  const pc_connected *graph;
  int n, size, capacity; // nodes; vectors in the basis
  double *vectors;       // the constant mode, and then the basis
  double *projection;    // of L on the basis, `capacity` square
  double *values, *work, *tile;
} basis;

static double *vector_at(const basis *b, int k) { return b->vectors + (size_t)(k + 1) * b->n; }

// Returns false if nothing but rounding is left.
static bool orthonormalize(const basis *b, double *v) {
  const double *degree = b->graph->degree;
  for (int pass = 0; pass < 2; pass++) {
    double removed = 0;
    for (int k = -1; k < b->size; k++) removed += pc_square(pc_remove_mode(v, vector_at(b, k), degree, b->n));
    double left = pc_square(pc_normalize_mode(v, degree, b->n));
    if (left > CANCELLED * removed) return true;
  }
  return false;
}

// Takes in the vector that follows the basis.
static void extend(basis *b) {
  double *v = vector_at(b, b->size), *column = b->projection + b->size * b->capacity;
  if (!orthonormalize(b, v)) return;
  pc_apply_laplacian(b->graph, v, b->work);
  b->size++;
  for (int k = 0; k < b->size; k++) column[k] = pc_inner(vector_at(b, k), b->work, b->n);
}

// Replaces the first vectors by combinations of all, whose shares are the projection's columns.
static void rotate(const basis *b, int count) {
  for (int first = 0; first < b->n; first += TILE) {
    size_t bytes = pc_mini(TILE, b->n - first) * sizeof(double);
    for (int k = 0; k < b->size; k++) memcpy(b->tile + k * TILE, vector_at(b, k) + first, bytes);
    for (int mode = 0; mode < count; mode++) {
      double sum[TILE] = {0};
      for (int k = 0; k < b->size; k++)
        for (int i = 0; i < TILE; i++)
          sum[i] += b->projection[mode * b->capacity + k] * b->tile[k * TILE + i];
      memcpy(vector_at(b, mode) + first, sum, bytes);
    }
  }
}

// Cuts the basis down to the lowest modes in its span (Rayleigh and Ritz).
static bool restart(pc_context *ctx, basis *b, int count) {
  if (!pc_proceed(ctx)) return false;
  int info = LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', b->size, b->projection, b->capacity, b->values,
                                b->tile, TILE * b->capacity);
  if (info != 0)
    return pc_fail(ctx, "LAPACK found no eigenvector for a component of %d nodes (code %d)", b->n, info);
  count = pc_mini(count, b->size);
  rotate(b, count);
  b->size = count;
  memset(b->projection, 0, sizeof(double) * b->capacity * b->capacity);
  for (int k = 0; k < count; k++) b->projection[k * b->capacity + k] = b->values[k];
  return true;
}

// Writes a mode's correction after the basis, and returns an estimate of its eigenvalue's error.
static double propose(const basis *b, pc_operator inverse, int k) {
  const double *mode = vector_at(b, k), *degree = b->graph->degree;
  pc_apply_laplacian(b->graph, mode, b->work);
  for (int i = 0; i < b->n; i++) b->work[i] = b->values[k] * degree[i] * mode[i] - b->work[i];
  inverse.apply(inverse.state, b->work, vector_at(b, b->size));
  return pc_inner(b->work, vector_at(b, b->size), b->n);
}

// Returns whether every mode has settled. The modes that it writes include their last correction,
// which alone reaches the nodes that are too light to count in a product.
static bool improve(pc_context *ctx, basis *b, pc_operator inverse, int count, double *modes) {
  double tolerance = pc_min(count * TOLERANCE, MAX_TOLERANCE); // of many modes, only the span matters
  bool settled = true;
  for (int k = 0; k < count && pc_proceed(ctx); k++) {
    double error = propose(b, inverse, k);
    const double *mode = vector_at(b, k), *correction = vector_at(b, b->size);
    for (int i = 0; i < b->n; i++) modes[(size_t)k * b->n + i] = mode[i] + correction[i];
    if (error > tolerance * (b->values[count - 1] + PC_SHIFT)) settled = false, extend(b);
  }
  return settled;
}

// Random vectors, in which light nodes count as much as heavy ones, smoothed once.
static void start(pc_context *ctx, basis *b, pc_operator inverse, int count) {
  const double *degree = b->graph->degree;
  pc_constant_mode(b->vectors, degree, b->n);
  for (uint64_t seed = 1; b->size < count && pc_proceed(ctx); extend(b)) {
    double *v = vector_at(b, b->size);
    for (int i = 0; i < b->n; i++) v[i] = (pc_uniform(&seed) - 0.5) / sqrt(degree[i]);
    orthonormalize(b, v);
    for (int i = 0; i < b->n; i++) b->work[i] = degree[i] * v[i];
    inverse.apply(inverse.state, b->work, v);
  }
}

bool pc_davidson(pc_context *ctx, const pc_connected *graph, pc_operator inverse, int count, double *modes) {
  int n = graph->node_count, kept = count + count / 2 + SPARES, capacity = kept + count;
  basis b = {graph, n, .capacity = capacity};
  b.vectors = PC_SCRATCH(ctx, double, (size_t)n *(capacity + 1));
  b.projection = PC_SCRATCH(ctx, double, capacity *capacity);
  b.values = PC_SCRATCH(ctx, double, capacity), b.work = PC_SCRATCH(ctx, double, n);
  b.tile = PC_SCRATCH(ctx, double, TILE *capacity);
  if (ctx->failed) return false;
  start(ctx, &b, inverse, count);
  for (int step = 0; step < MAX_STEPS && restart(ctx, &b, kept); step++)
    if (improve(ctx, &b, inverse, count, modes)) break;
  return !ctx->failed;
}
