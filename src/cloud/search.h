// The one neighbour search. It serves a batch of nearby queries at once, one to a vector lane:
// they walk the tree together and share one list of candidates. A stage then loops over that list,
// and a lane takes the candidates within its reach.
#pragma once

#include "cloud/tree.h"

enum { PC_MAX_NEIGHBOURS = 1024, PC_BATCH_CHUNK = 32 }; // batches in a chunk of work

typedef float pc_lanes[PC_LANES];

typedef struct {
  pc_lanes x, y, z;
  pc_lanes reach;   // squared
  int first, lanes; // of the queries; spare lanes repeat the last one
  int count, capacity;
  int *point;          // each candidate, in the tree's order
  pc_lanes *distances; // squared, from each candidate to each lane

  const pc_tree *tree;
  int *stack, height;
  int resume, resume_end; // what is left of a leaf
  int wanted;
} __attribute__((aligned(PC_ALIGN))) pc_batch;

#define PC_EACH_LANE(i) PC_SIMD for (int i = 0; i < PC_LANES; i++)

static inline int pc_batch_count(const pc_tree *queries) { return pc_ceil_div(queries->count, PC_LANES); }

// One for each worker, good for up to `neighbours` nearest.
pc_batch *pc_make_batches(pc_context *ctx, const pc_tree *tree, int neighbours);

// The queries are a tree in the same frame, often the same one.
void pc_load_batch(pc_batch *batch, const pc_tree *queries, int index);

// Sets each lane's reach to take in its k nearest, and any that tie with the last.
void pc_find_nearest(pc_batch *batch, int k);

// Lists the candidates within a radius, a buffer at a time; false when there are no more.
void pc_start_within(pc_batch *batch, float radius);
bool pc_next_within(pc_batch *batch);

// A lane's candidates within reach, by rising distance.
struct pc_ranked;
int pc_sorted_neighbours(const pc_batch *batch, int lane, struct pc_ranked *out);

// The squared distance to each point's k-th nearest, itself included, in scratch memory.
float *pc_reaches(pc_context *ctx, const pc_tree *tree, int k);

static inline void pc_store_lanes(float *out, const pc_batch *batch, const pc_lanes values) {
  memcpy(out + batch->first, values, batch->lanes * sizeof *values);
}
