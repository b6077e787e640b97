/* The tests' collector. Each collection moves every cell to memory that was never used, and spoils the old cells.
 * It stops the program at a root that is stale, visited twice, inside a cell, or no reference at all. */
#ifndef HEAP_H
#define HEAP_H

#include <belay/runtime.h>

typedef struct Cell {
  int32_t value, twice; /* `twice` starts as 2 * value, for derived pointers to point at. */
  struct Cell *next, *copy;
} Cell;

/* Collects, with the roots of these threads. */
void heap_collect(belay_anchor *const *anchors, int count);
Cell *heap_allocate(int32_t value);
void expect(int32_t found, int32_t wanted);

/* The managed program. The default `main` calls it, and fails unless a root was moved. */
void test(void) __attribute__((weak));

#endif
