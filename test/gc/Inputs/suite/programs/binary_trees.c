// Short-lived complete trees built beside one long-lived tree.
// sizes: stress=5 bench=17
#include "managed.h"

typedef struct Tree GC *Tree;
struct Tree {
  Header header;
  Tree left, right;
};

static Tree build(int depth) {
  Tree left = depth ? build(depth - 1) : 0;
  Tree right = depth ? build(depth - 1) : 0;
  Tree tree = NEW(Tree, 2);
  tree->left = left;
  tree->right = right;
  return tree;
}

// Builds top-down, so each parent is live while its children are made.
static Tree mirror(Tree tree) {
  Tree copy = NEW(Tree, 2);
  if (tree->left) {
    copy->left = mirror(tree->right);
    copy->right = mirror(tree->left);
  }
  return copy;
}

static int64_t count(Tree tree) { return tree->left ? 1 + count(tree->left) + count(tree->right) : 1; }

void managed_main(int64_t max_depth) {
  Tree long_lived = build(max_depth);
  for (int depth = 2; depth <= max_depth; depth += 2) {
    int64_t trees = (int64_t)3 << (max_depth - depth + 2), nodes = 0;
    for (int64_t i = 0; i < trees; i++) nodes += count(mirror(build(depth)));
    CHECK(nodes == trees * ((2 << depth) - 1));
    report("nodes", nodes);
  }
  report("long-lived", count(long_lived));
}
