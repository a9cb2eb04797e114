// Gaussian elimination on the graph itself: a node goes, and its neighbours are joined in its place.
//
// Nodes with few edges go first, so a graph of superpixels leaves about three entries a node, where
// a band holds dozens. Nothing is subtracted, so the weakest edge keeps its digits.
#include "graph/laplacian.h"

#include "base/order.h"

typedef struct {
  int from, to;
  double share;
} handover;

typedef struct {
  int size, count;
  handover *handovers; // in the order of elimination
  double *inverse_pivot;
} factor;

typedef struct {
  int node;
  double weight;
} link;

// What is left of the graph. Each node has a row of `size` links and of `size` places.
typedef struct {
  int size, *link_count;
  link *links;
  uint16_t *places; // of each other node among the links, from 1
  double *leak;     // the node's share of the shift
} remainder_graph;

static inline void strengthen(const remainder_graph *g, int node, int other, double weight) {
  uint16_t *place = &g->places[node * g->size + other];
  link *links = g->links + node * g->size;
  int count = g->link_count[node], fresh = !*place;
  links[count].weight = 0;
  g->link_count[node] = count + fresh;
  *place += fresh * (count + 1);
  links[*place - 1] = (link){other, links[*place - 1].weight + weight};
}

static inline void join(const remainder_graph *g, int a, int b, double weight) {
  strengthen(g, a, b, weight), strengthen(g, b, a, weight);
}

static inline void unlink_from(const remainder_graph *g, int node, int other) {
  uint16_t *places = g->places + node * g->size;
  link *links = g->links + node * g->size, last = links[--g->link_count[node]];
  links[places[other] - 1] = last;
  places[last.node] = places[other];
}

static void eliminate(const remainder_graph *g, int node, factor *f) {
  const link *links = g->links + node * g->size, *end = links + g->link_count[node];
  double pivot = g->leak[node];
  for (const link *a = links; a < end; a++) pivot += a->weight;
  double inverse = f->inverse_pivot[node] = 1 / pivot;
  for (const link *a = links; a < end; a++) {
    double share = a->weight * inverse;
    f->handovers[f->count++] = (handover){node, a->node, share};
    g->leak[a->node] += share * g->leak[node];
    unlink_from(g, a->node, node);
    for (const link *b = links; b < a; b++) join(g, a->node, b->node, share * b->weight);
  }
}

static void substitute(const void *state, const double *b, double *x) {
  const factor *f = state;
  const handover *first = f->handovers, *end = first + f->count;
  memcpy(x, b, f->size * sizeof *x);
  for (const handover *h = first; h < end; h++) x[h->to] += h->share * x[h->from];
  for (int i = 0; i < f->size; i++) x[i] *= f->inverse_pivot[i];
  for (const handover *h = end; h-- > first;) x[h->from] += h->share * x[h->to];
}

// Rounds with a rising limit on the links stand in for a search for the node with the fewest.
static void eliminate_all(const remainder_graph *g, int *waiting, factor *f) {
  for (int count = g->size, limit = 2; count > 0; limit++) {
    int kept = 0;
    for (int k = 0; k < count; k++)
      if (g->link_count[waiting[k]] <= limit)
        eliminate(g, waiting[k], f);
      else
        waiting[kept++] = waiting[k];
    count = kept;
  }
}

bool pc_eliminate(pc_context *ctx, const pc_connected *graph, pc_operator *inverse) {
  int n = graph->node_count, *waiting = pc_identity(ctx, n);
  remainder_graph g = {n, PC_ZEROED(ctx, int, n), PC_SCRATCH(ctx, link, n * n),
                       PC_ZEROED(ctx, uint16_t, n * n), PC_SCRATCH(ctx, double, n)};
  factor *f = PC_SCRATCH(ctx, factor, 1),
         empty = {n, 0, PC_SCRATCH(ctx, handover, n * n / 2), PC_SCRATCH(ctx, double, n)};
  if (ctx->failed) return false;
  for (int i = 0; i < n; i++) g.leak[i] = PC_SHIFT * graph->degree[i];
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
    join(&g, edge->a, edge->b, edge->weight);
  *f = empty;
  eliminate_all(&g, waiting, f);
  *inverse = (pc_operator){n, substitute, f};
  return true;
}
