// A persistent red-black map with boxed values; an old version must survive later inserts.
// sizes: stress=150 bench=2500000
#include "managed.h"

enum { RED, BLACK };
typedef struct Map GC *Map;
struct Map {
  Header header;
  Map left, right;
  Box value;
  int32_t key, colour;
};

INLINE Map node(int colour, Map left, int key, Box value, Map right) {
  Map map = NEW(Map, 3);
  map->left = left;
  map->right = right;
  map->value = value;
  map->key = key;
  map->colour = colour;
  return map;
}

INLINE int is_red(Map map) { return map && map->colour == RED; }

// Arranges the entries of x < y < z over the subtrees a to d.
static Map rotate(Map a, Map x, Map b, Map y, Map c, Map z, Map d) {
  Map left = node(BLACK, a, x->key, x->value, b);
  Map right = node(BLACK, c, z->key, z->value, d);
  return node(RED, left, y->key, y->value, right);
}

static Map balance(Map l, Map entry, Map r) {
  if (entry->colour == BLACK) {
    if (is_red(l) && is_red(l->left)) return rotate(l->left->left, l->left, l->left->right, l, l->right, entry, r);
    if (is_red(l) && is_red(l->right)) return rotate(l->left, l, l->right->left, l->right, l->right->right, entry, r);
    if (is_red(r) && is_red(r->left)) return rotate(l, entry, r->left->left, r->left, r->left->right, r, r->right);
    if (is_red(r) && is_red(r->right)) return rotate(l, entry, r->left, r, r->right->left, r->right, r->right->right);
  }
  return node(entry->colour, l, entry->key, entry->value, r);
}

static Map insert_below(Map map, int key, Box value) {
  if (!map) return node(RED, 0, key, value, 0);
  if (key < map->key) return balance(insert_below(map->left, key, value), map, map->right);
  if (key > map->key) return balance(map->left, map, insert_below(map->right, key, value));
  return node(map->colour, map->left, key, value, map->right);
}

static Map insert(Map map, int key, Box value) {
  Map root = insert_below(map, key, value);
  return node(BLACK, root->left, root->key, root->value, root->right);
}

static int checked_black_height(Map map) {
  if (!map) return 0;
  int height = checked_black_height(map->left);
  CHECK(height == checked_black_height(map->right));
  CHECK(!is_red(map) || (!is_red(map->left) && !is_red(map->right)));
  return height + (map->colour == BLACK);
}

static uint64_t digest(Map map, uint64_t sum) {
  if (!map) return sum;
  return digest(map->right, mix(mix(digest(map->left, sum), map->key), map->value->value));
}

void managed_main(int64_t inserts) {
  uint64_t seed = 1;
  Map map = 0, snapshot = 0;
  for (int64_t i = 0; i < inserts; i++) {
    map = insert(map, next_random(&seed) % 4096, box(i));
    if (i == inserts / 2) snapshot = map;
  }
  report("black-height", checked_black_height(map));
  report("final", digest(map, 0));
  report("snapshot", digest(snapshot, 0));
}
