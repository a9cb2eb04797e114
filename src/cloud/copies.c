// Takes exact copies out of a tree. The corners of a mesh's triangles, or a scan that was merged with itself,
// would otherwise pass for evidence: three places, each six times, are a perfectly flat disc.
#include "cloud/tree.h"

// Writes behind where it reads.
typedef struct {
  pc_tree *tree;
  int32_t *places;
  int count, node_count; // kept so far
} pruner;

// A leaf's order puts copies side by side.
static void prune_leaf(pruner *p, pc_tree_node leaf) {
  const pc_tree t = *p->tree;
  int count = p->count;
  for (int i = leaf.begin; i < leaf.end; i++) {
    int last = count - 1, index = t.order[i];
    if (i == leaf.begin || t.x[i] != t.x[last] || t.y[i] != t.y[last] || t.z[i] != t.z[last]) {
      t.x[count] = t.x[i];
      t.y[count] = t.y[i];
      t.z[count] = t.z[i];
      t.order[count++] = index;
    }
    if (p->places) p->places[index] = count;
  }
  p->count = count;
}

// A node that is left with few points becomes a leaf.
static void prune(pruner *p, int index) {
  const pc_tree_node old = p->tree->nodes[index];
  pc_tree_node node = old;
  int place = p->node_count++;
  node.begin = p->count;
  if (old.right) {
    prune(p, index + 1);
    node.right = p->node_count;
    prune(p, old.right);
  } else {
    prune_leaf(p, old);
  }
  node.end = p->count;
  if (node.end - node.begin <= PC_LEAF_SIZE) {
    node.right = 0;
    p->node_count = place + 1;
  }
  p->tree->nodes[place] = node;
}

void pc_drop_copies(pc_tree *tree, int32_t *places) {
  pruner p = {tree, places, 0, 0};
  if (tree->count) prune(&p, 0);
  tree->count = p.count;
  tree->node_count = p.node_count;
}
