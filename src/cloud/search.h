// The one neighbour search. It serves a batch of nearby queries at once, one to a vector lane:
// they walk the tree together and share one list of candidates. A stage then loops over that list,
// and a lane takes the candidates within its reach.
#pragma once

#include "base/order.h"
#include "base/vector.h"
#include "cloud/tree.h"

enum { PC_MAX_NEIGHBOURS = 1024, PC_BATCH_CHUNK = 512 / PC_LANES }; // batches in a chunk of work

typedef struct {
  pc_vectors at;
  pc_floats reach;  // squared
  int first, lanes; // of the queries; spare lanes repeat the last one
  int count, capacity;
  int *point;           // each candidate, in the tree's order
  pc_floats *distances; // squared, from each candidate to each lane

  const pc_tree *tree;
  int *stack, height;
  int resume, resume_end; // what is left of a leaf
  int wanted;
  float guess;   // at the next reach, from the batch before; 0 for none
  bool foreign;  // the queries are not the tree's own points
  float *column; // room for one lane's distances
} __attribute__((aligned(PC_ALIGN))) pc_batch;

static inline int pc_batch_count(const pc_tree *queries) { return pc_ceil_div(queries->count, PC_LANES); }

// One for each worker, good for up to `neighbours` nearest.
pc_batch *pc_make_batches(pc_context *ctx, const pc_tree *tree, int neighbours);

// The queries are a tree in the same frame, often the same one.
void pc_load_batch(pc_batch *batch, const pc_tree *queries, int index);

// Sets each lane's reach to take in its k nearest, and any that tie with the last.
void pc_find_nearest(pc_batch *batch, int k);

// Each lane's closest point nearer than a squared distance, or -1. The reach is set to that point's.
pc_ints pc_find_closest(pc_batch *batch, float reach);

// Lists the candidates within a radius, a buffer at a time; false when there are no more.
void pc_start_within(pc_batch *batch, float radius);
bool pc_next_within(pc_batch *batch);

// A lane's candidates within reach, by rising distance.
int pc_sorted_neighbours(const pc_batch *batch, int lane, pc_ranked *out);

// The squared distance to each point's k-th nearest, itself included, in scratch memory.
float *pc_reaches(pc_context *ctx, const pc_tree *tree, int k);

static inline float pc_inclusive_reach(float radius) { return nextafterf(radius * radius, INFINITY); }

static inline pc_mask pc_reached(const pc_batch *batch, int c) {
  return pc_at_most(batch->distances[c], batch->reach);
}

// From each lane to a point of the tree.
static inline pc_vectors pc_offsets_to(const pc_batch *batch, int point) {
  const pc_tree *tree = batch->tree;
  return pc_minus(pc_splat3((pc_vec3){tree->x[point], tree->y[point], tree->z[point]}), batch->at);
}

static inline void pc_store_lanes(void *out, const pc_batch *batch, pc_floats values) {
  pc_store_first((float *)out + batch->first, values, batch->lanes);
}

static inline void pc_store_vectors(float *const out[3], const pc_batch *batch, pc_vectors values) {
  pc_store_lanes(out[0], batch, values.x);
  pc_store_lanes(out[1], batch, values.y);
  pc_store_lanes(out[2], batch, values.z);
}
