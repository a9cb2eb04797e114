// Groups nodes along their strong edges, across which a low mode barely changes.
#include "graph/modes.h"

enum { MAX_FOLLOWED = 4, MAX_GROUP = 8 }; // nodes in a group around its leader; with those left over
static const double STRONG = 0.5;         // of a node's heaviest edge

typedef struct {
  double heaviest; // of its edges; infinite if it may follow no other node
  int nearest;     // the neighbour across that edge
  int size;        // of the group that it leads
  int overflow;    // the leader of those for whom its own group had no room
} member;

typedef struct {
  member *members;
  int *leader; // by node, or -1
} grouping;

static inline void note_edge(member *node, int neighbour, double weight) {
  node->nearest = weight > node->heaviest ? neighbour : node->nearest;
  node->heaviest = pc_max(weight, node->heaviest);
}

static void find_heaviest(const pc_laplacian *graph, double min_hold, const grouping *g) {
  for (int i = 0; i < graph->node_count; i++) {
    bool is_loose = graph->degree[i] < min_hold * graph->mass[i];
    g->members[i] = (member){.heaviest = is_loose ? INFINITY : 0, .nearest = -1, .size = 1, .overflow = -1};
    g->leader[i] = -1;
  }
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    note_edge(&g->members[edge->a], edge->b, edge->weight);
    note_edge(&g->members[edge->b], edge->a, edge->weight);
  }
}

static inline void join(const grouping *g, int node, int leader) {
  g->leader[leader] = leader;
  g->leader[node] = leader;
  g->members[leader].size++;
}

static inline bool try_to_follow(const grouping *g, int node, int leader, double weight) {
  if (g->leader[node] >= 0 || (g->leader[leader] >= 0 && g->leader[leader] != leader)) return false;
  if (weight < STRONG * g->members[node].heaviest || g->members[leader].size == MAX_FOLLOWED) return false;
  join(g, node, leader);
  return true;
}

// The many leaves of a hub fill its group, and then form groups of their own.
static void place_leftover(const grouping *g, int node) {
  int nearest = g->members[node].nearest;
  g->leader[node] = node;
  if (nearest < 0) return;
  int host = g->leader[nearest] >= 0 ? g->leader[nearest] : nearest;
  int leader = g->members[host].overflow >= 0 ? g->members[host].overflow : host;
  if (g->members[leader].size < MAX_GROUP)
    join(g, node, leader);
  else
    g->members[host].overflow = node;
}

// Numbers the groups from 0, and returns their count.
static int form_groups(const pc_laplacian *graph, double min_hold, const grouping *g, int *group) {
  find_heaviest(graph, min_hold, g);
  for (const pc_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
    if (!try_to_follow(g, edge->b, edge->a, edge->weight)) try_to_follow(g, edge->a, edge->b, edge->weight);
  int count = 0;
  for (int i = 0; i < graph->node_count; i++) {
    if (g->leader[i] < 0) place_leftover(g, i);
    if (g->leader[i] == i) group[i] = count++;
  }
  for (int i = 0; i < graph->node_count; i++) group[i] = group[g->leader[i]];
  return count;
}

// Lists the edges between groups, sorted by their lower end. `first` starts as zeros.
static int sort_crossings(const pc_laplacian *fine, const int *group, int group_count, int *first,
                          pc_edge *sorted) {
  const pc_edge *end = fine->edges + fine->edge_count;
  for (const pc_edge *edge = fine->edges; edge < end; edge++)
    first[pc_mini(group[edge->a], group[edge->b]) + 1] += group[edge->a] != group[edge->b];
  for (int i = 0; i < group_count; i++) first[i + 1] += first[i];
  for (const pc_edge *edge = fine->edges; edge < end; edge++) {
    int a = pc_mini(group[edge->a], group[edge->b]), b = pc_maxi(group[edge->a], group[edge->b]);
    if (a != b) sorted[first[a]++] = (pc_edge){a, b, edge->weight};
  }
  return first[group_count];
}

// Adds up the sorted edges that join the same two nodes. `latest` gets each node's last edge as higher end.
static void fuse_edges(pc_laplacian *graph, int crossings, int *latest) {
  pc_edge *edges = graph->edges;
  memset(latest, -1, graph->node_count * sizeof *latest);
  for (int e = 0; e < crossings; e++) {
    pc_edge edge = edges[e];
    if (latest[edge.b] >= 0 && edges[latest[edge.b]].a == edge.a) {
      edges[latest[edge.b]].weight += edge.weight;
    } else {
      latest[edge.b] = graph->edge_count;
      edges[graph->edge_count++] = edge;
    }
  }
}

bool pc_coarsen(pc_context *ctx, const pc_laplacian *fine, double min_hold, int *group,
                pc_laplacian *coarse) {
  size_t mark = pc_mark(ctx);
  grouping g = {PC_SCRATCH(ctx, member, fine->node_count), PC_SCRATCH(ctx, int, fine->node_count)};
  if (ctx->failed) return false;
  int n = form_groups(fine, min_hold, &g, group);
  pc_release(ctx, mark);
  *coarse = (pc_laplacian){n, 0, PC_SCRATCH(ctx, pc_edge, fine->edge_count), PC_ZEROED(ctx, double, n),
                           PC_ZEROED(ctx, double, n)};
  int *work = PC_ZEROED(ctx, int, n + 1);
  if (ctx->failed) return false;
  fuse_edges(coarse, sort_crossings(fine, group, n, work, coarse->edges), work);
  pc_sum_degrees(coarse);
  for (int i = 0; i < fine->node_count; i++) coarse->mass[group[i]] += fine->mass[i];
  return true;
}
