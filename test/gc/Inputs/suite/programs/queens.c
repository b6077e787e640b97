// All solutions of the n-queens problem, on immutable cons lists.
// sizes: stress=6 bench=13
#include "managed.h"

typedef struct List GC *List;
struct List {
  Header header;
  Ref head;
  List tail;
};

INLINE List cons(Ref head, List tail) {
  List list = NEW(List, 2);
  list->head = head;
  list->tail = tail;
  return list;
}

static List append(List front, List back) { return front ? cons(front->head, append(front->tail, back)) : back; }

static int is_safe(int64_t column, List placed) {
  for (int64_t distance = 1; placed; placed = placed->tail, distance++) {
    int64_t other = unbox(placed->head);
    if (other == column + distance || other == column - distance) return 0;
  }
  return 1;
}

// Adds to `found` every completion of `placed` whose next column is one of `untried`.
static List solve(List untried, List skipped, List placed, List found) {
  if (!untried) return skipped ? found : cons(placed, found);
  if (is_safe(unbox(untried->head), placed))
    found = solve(append(untried->tail, skipped), 0, cons(untried->head, placed), found);
  return solve(untried->tail, cons(untried->head, skipped), placed, found);
}

void managed_main(int64_t n) {
  for (int64_t board = 1; board <= n; board++) {
    List columns = 0;
    for (int64_t i = 0; i < board; i++) columns = cons(box(i), columns);
    uint64_t solutions = 0, digest = 0;
    for (List found = solve(columns, 0, 0, 0); found; found = found->tail, solutions++)
      for (List placed = found->head; placed; placed = placed->tail) {
        CHECK(is_safe(unbox(placed->head), placed->tail));
        digest = mix(digest, unbox(placed->head));
      }
    report("solutions", solutions);
    report("digest", digest);
  }
}
