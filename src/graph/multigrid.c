// Multigrid by aggregation (Braess 1995). Relaxation removes the rough part of an error, and a
// graph of groups of nodes removes the smooth part. Groups follow strong edges only, so a weak seam
// is still there in the coarsest graphs.
#include "graph/laplacian.h"

#include "base/order.h"

static const double STRONG = 0.5;    // of a node's heaviest edge
static const double OVERSHOOT = 1.7; // a staircase is stiffer than the slope it stands for; under 2
static const double SHRINKAGE = 2.5; // of the edges, past which two visits to a level still cost little

typedef struct level {
  int size;
  pc_adjacency edges;
  double *leak, *inverse_diagonal; // the shift's term of the diagonal; all of it
  double *b, *x;                   // for a visit from the level above
  int *group;                      // each node's node in the coarser level
  int visits;                      // to that level
  struct level *coarser;
} level;

// The entry of each node's heaviest edge.
static void find_heaviest(const level *l, int *heaviest) {
  for (int i = 0; i < l->size; i++) {
    int best = l->edges.first[i];
    for (int at = best + 1; at < l->edges.first[i + 1]; at++)
      best = l->edges.weight[at] > l->edges.weight[best] ? at : best;
    heaviest[i] = best;
  }
}

// Whether an edge is strong for the node at its far end.
static bool holds(const pc_adjacency *edges, const int *heaviest, int at) {
  return edges->weight[at] >= STRONG * edges->weight[heaviest[edges->node[at]]];
}

// A node founds a group of the neighbours that it holds, unless one of them is taken.
static void found_group(const pc_adjacency *edges, const int *heaviest, int node, int *parent, bool *taken) {
  for (int at = edges->first[node]; at < edges->first[node + 1]; at++)
    if (taken[edges->node[at]] && holds(edges, heaviest, at)) return;
  for (int at = edges->first[node]; at < edges->first[node + 1]; at++)
    if (holds(edges, heaviest, at))
      pc_unite(parent, node, edges->node[at]), taken[node] = taken[edges->node[at]] = true;
}

// Nodes that are left over follow their heaviest edge. Returns the number of groups.
static int group_nodes(pc_context *ctx, const level *l) {
  size_t mark = pc_mark(ctx);
  int *parent = pc_identity(ctx, l->size), *heaviest = PC_SCRATCH(ctx, int, l->size), count = 0;
  bool *taken = PC_ZEROED(ctx, bool, l->size);
  if (ctx->failed) return 0;
  find_heaviest(l, heaviest);
  for (int i = 0; i < l->size; i++)
    if (!taken[i]) found_group(&l->edges, heaviest, i, parent, taken);
  for (int i = 0; i < l->size; i++)
    if (!taken[i]) pc_unite(parent, i, l->edges.node[heaviest[i]]);
  for (int i = 0; i < l->size; i++) l->group[i] = parent[i] == i ? count++ : l->group[parent[i]];
  pc_release(ctx, mark);
  return count;
}

// Sums the edges between groups, and the leaks in each.
static bool contract(pc_context *ctx, const level *fine, level *coarse) {
  size_t mark = pc_mark(ctx);
  int *member = PC_ZEROED(ctx, int, coarse->size), *next = PC_SCRATCH(ctx, int, fine->size); // lists, from 1
  int *past = PC_ZEROED(ctx, int, coarse->size),
      count = 0; // the entry after the latest that leads to a group
  if (ctx->failed) return false;
  for (int i = fine->size - 1; i >= 0; i--) next[i] = member[fine->group[i]], member[fine->group[i]] = i + 1;
  const pc_adjacency from = fine->edges, to = coarse->edges;
  for (int group = 0; group < coarse->size; to.first[++group] = count)
    for (int i = member[group] - 1; i >= 0; i = next[i] - 1) {
      coarse->leak[group] += fine->leak[i];
      for (int at = from.first[i]; at < from.first[i + 1]; at++) {
        int other = fine->group[from.node[at]];
        if (other == group) continue;
        if (past[other] <= to.first[group])
          to.node[count] = other, to.weight[count] = 0, past[other] = ++count;
        to.weight[past[other] - 1] += from.weight[at];
      }
    }
  pc_release(ctx, mark);
  return true;
}

static level *coarsen(pc_context *ctx, level *fine) {
  fine->group = PC_SCRATCH(ctx, int, fine->size);
  int size = group_nodes(ctx, fine), entries = fine->edges.first[fine->size];
  level *coarse = PC_ZEROED(ctx, level, 1);
  if (!coarse) return NULL;
  coarse->size = size;
  coarse->edges = (pc_adjacency){PC_ZEROED(ctx, int, size + 1), PC_SCRATCH(ctx, int, entries),
                                 PC_SCRATCH(ctx, double, entries)};
  coarse->leak = PC_ZEROED(ctx, double, size);
  coarse->b = PC_SCRATCH(ctx, double, size), coarse->x = PC_SCRATCH(ctx, double, size);
  if (!contract(ctx, fine, coarse)) return NULL;
  fine->visits = SHRINKAGE * coarse->edges.first[size] < entries ? 2 : 1;
  return coarse;
}

static bool invert_diagonal(pc_context *ctx, level *l) {
  if (!(l->inverse_diagonal = PC_SCRATCH(ctx, double, l->size))) return false;
  for (int i = 0; i < l->size; i++) {
    double sum = l->leak[i];
    for (int at = l->edges.first[i]; at < l->edges.first[i + 1]; at++) sum += l->edges.weight[at];
    l->inverse_diagonal[i] = 1 / sum;
  }
  return true;
}

static inline double residual_at(const level *l, const double *b, const double *x, int i) {
  double sum = b[i] - l->leak[i] * x[i];
  for (int at = l->edges.first[i]; at < l->edges.first[i + 1]; at++)
    sum -= l->edges.weight[at] * (x[i] - x[l->edges.node[at]]);
  return sum;
}

static void solve(const level *l, int cycles, const double *b, double *x);

static void correct(const level *l, const double *b, double *x) {
  const level *coarse = l->coarser;
  memset(coarse->b, 0, coarse->size * sizeof *b);
  for (int i = 0; i < l->size; i++) coarse->b[l->group[i]] += residual_at(l, b, x, i);
  solve(coarse, l->visits, coarse->b, coarse->x);
  double step = l->visits > 1 ? OVERSHOOT : 1; // without a second visit, overshoots would compound
  for (int i = 0; i < l->size; i++) x[i] += step * coarse->x[l->group[i]];
}

// Gauss-Seidel runs forwards and then backwards, which keeps the operator symmetric.
static void solve(const level *l, int cycles, const double *b, double *x) {
  memset(x, 0, l->size * sizeof *x);
  for (int cycle = 0; cycle < cycles; cycle++) {
    for (int i = 0; i < l->size; i++) x[i] += residual_at(l, b, x, i) * l->inverse_diagonal[i];
    if (l->coarser) correct(l, b, x);
    for (int i = l->size - 1; i >= 0; i--) x[i] += residual_at(l, b, x, i) * l->inverse_diagonal[i];
  }
}

static void cycle_once(const void *finest, const double *b, double *x) { solve(finest, 1, b, x); }

bool pc_multigrid(pc_context *ctx, const pc_connected *graph, pc_operator *inverse) {
  int n = graph->node_count;
  level *finest = PC_SCRATCH(ctx, level, 1);
  double *leak = PC_SCRATCH(ctx, double, n);
  pc_adjacency edges;
  if (!pc_adjacency_of(ctx, &(pc_graph){.node_count = n, graph->edge_count, graph->edges}, &edges))
    return false;
  for (int i = 0; i < n; i++) leak[i] = PC_SHIFT * graph->degree[i];
  *finest = (level){.size = n, .edges = edges, .leak = leak};
  for (level *l = finest; l && invert_diagonal(ctx, l) && l->size > 1; l = l->coarser)
    l->coarser = coarsen(ctx, l);
  *inverse = (pc_operator){n, cycle_once, finest};
  return !ctx->failed;
}
