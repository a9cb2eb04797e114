// A factor of a graph grows faster than the graph does, but its lowest modes are smooth. So a large graph is
// coarsened until it is cheap to solve, and the modes are carried back and smoothed at each level (after
// Barnard and Simon 1994). They are then close to the true ones, and the time follows the edge count.
//
// A node's hold is its degree over its mass: the Ncut value of cutting it off.
#include "graph/modes.h"

#include "base/order.h"

enum { NODES_PER_MODE = 16 }; // that a coarse graph keeps
enum { SWEEPS = 6 };          // of smoothing; they reach across a group
enum { HOLD_PROBES = 255 };
static const double DAMPING = 2.0 / 3; // the usual one of Jacobi's method, which wipes out rough errors
static const double LOOSE = 0.25;      // of the median hold; such a node has a low mode of its own
static const double UNRESOLVED = 1e-6; // of the mean; see clear_unresolved

static double median_hold(const pc_laplacian *graph) {
  float exponents[HOLD_PROBES]; // a hold may be too small for a float
  uint64_t seed = 1;
  for (int k = 0; k < HOLD_PROBES; k++) {
    int node = (int)(pc_uniform(&seed) * graph->node_count);
    exponents[k] = (float)log2(graph->degree[node] / graph->mass[node]);
  }
  return exp2((double)pc_quantile(exponents, HOLD_PROBES, 0.5));
}

static void normalize(const pc_laplacian *graph, double *mode) {
  double squares = 0;
  for (int i = 0; i < graph->node_count; i++) squares += graph->mass[i] * mode[i] * mode[i];
  double factor = squares > 0 ? 1 / sqrt(squares) : 0;
  for (int i = 0; i < graph->node_count; i++) mode[i] *= factor;
}

static void sweep(const pc_laplacian *graph, const double *step, double *pull, double *mode) {
  memset(pull, 0, graph->node_count * sizeof *pull);
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    double flow = edge->weight * (mode[edge->b] - mode[edge->a]);
    pull[edge->a] += flow;
    pull[edge->b] -= flow;
  }
  for (int i = 0; i < graph->node_count; i++) mode[i] += step[i] * pull[i];
}

// Moves each node towards the mean of its neighbours. One that is held less than usual moves less.
static bool smooth(pc_context *ctx, const pc_laplacian *graph, double usual_hold, int count, double *modes) {
  size_t n = graph->node_count;
  double *step = PC_SCRATCH(ctx, double, n), *pull = PC_SCRATCH(ctx, double, n);
  if (ctx->failed) return false;
  for (size_t i = 0; i < n; i++) step[i] = DAMPING / pc_max(graph->degree[i], usual_hold * graph->mass[i]);
  for (int k = 0; k < count && pc_proceed(ctx); k++) {
    for (int round = 0; round < SWEEPS; round++) sweep(graph, step, pull, modes + k * n);
    normalize(graph, modes + k * n);
  }
  return !ctx->failed;
}

// A solver's error at a node grows as its mass shrinks. Where a very light node has next to no share in a
// mode, its value is noise, and only its neighbours can tell it. Returns whether there is such a node.
static bool clear_unresolved(const pc_laplacian *graph, int count, double *modes) {
  size_t n = graph->node_count;
  double volume = 0, least_share = UNRESOLVED / graph->node_count;
  bool found = false;
  for (size_t i = 0; i < n; i++) volume += graph->mass[i];
  for (size_t i = 0; i < n; i++)
    for (int k = 0; k < count && graph->mass[i] < least_share * volume; k++) {
      if (graph->mass[i] * pc_square(modes[k * n + i]) >= least_share) continue;
      modes[k * n + i] = 0;
      found = true;
    }
  return found;
}

static bool solve_coarsened(pc_context *ctx, const pc_laplacian *graph, pc_mode_options options,
                            double *modes) {
  size_t n = graph->node_count;
  int *group = PC_SCRATCH(ctx, int, n);
  double hold = median_hold(graph);
  pc_laplacian coarse;
  if (!pc_proceed(ctx) || !pc_coarsen(ctx, graph, options.only_broad ? 0 : LOOSE * hold, group, &coarse))
    return false;
  size_t coarse_n = coarse.node_count;
  double *coarse_modes = PC_SCRATCH(ctx, double, coarse_n *options.count);
  options.solver = PC_SOLVER_AUTO;
  if (ctx->failed || !pc_lowest_modes(ctx, &coarse, options, coarse_modes)) return false;
  for (int k = 0; k < options.count; k++)
    for (size_t i = 0; i < n; i++) modes[k * n + i] = coarse_modes[k * coarse_n + group[i]];
  return smooth(ctx, graph, hold, options.count, modes);
}

bool pc_lowest_modes(pc_context *ctx, const pc_laplacian *graph, pc_mode_options options, double *modes) {
  size_t mark = pc_mark(ctx);
  bool is_large = graph->node_count > pc_maxi(PC_COARSEST, NODES_PER_MODE * options.count);
  bool directly = options.solver != PC_SOLVER_AUTO || !is_large;
  if (!directly || !pc_solve_modes(ctx, graph, options.count, options.solver, modes))
    solve_coarsened(ctx, graph, options, modes);
  else if (clear_unresolved(graph, options.count, modes))
    smooth(ctx, graph, median_hold(graph), options.count, modes);
  pc_release(ctx, mark);
  return !ctx->failed;
}
