/* A copying collector for list.ll, and the program's main. It collects at every allocation, and then spoils the old
 * space, so the sum comes out right only if the stack map names every reference. */
#include <belay/runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPACE_CELLS = 1000, MOVED = -1 };

typedef struct Cell {
  int64_t value; /* MOVED once the cell has been copied; `next` is then the copy. */
  struct Cell *next;
} Cell;

static Cell spaces[2][SPACE_CELLS];
static Cell *space = spaces[0], *top = spaces[0];
static unsigned collections, roots_moved, cells_copied;

static Cell *forward(Cell *cell) {
  if (!cell) return NULL;
  if (cell->value != MOVED) {
    *top = *cell;
    *cell = (Cell){MOVED, top++};
    cells_copied++;
  }
  return cell->next;
}

static void move_root(void **root, void *unused) {
  (void)unused;
  roots_moved += *root != NULL;
  *root = forward(*root);
}

/* Cheney's algorithm: copy what the roots point to, and then what the copies point to. */
static void collect(void) {
  Cell *old_space = space;
  top = space = spaces[++collections % 2];
  belay_visit_roots(belay_current_anchor(), move_root, NULL);
  for (Cell *scan = space; scan < top; scan++) scan->next = forward(scan->next);
  memset(old_space, 0xdb, sizeof spaces[0]);
}

static Cell *collect_and_allocate(void) {
  collect();
  if (top == space + SPACE_CELLS) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  *top = (Cell){0};
  return top++;
}

/* This is the function that list.ll calls. It marks where the managed frames start. */
BELAY_NATIVE_ENTRY(allocate_cell, collect_and_allocate);

int64_t sum_up_to(int64_t count);

int main(void) {
  if (belay_find_maps(BELAY_MAP_LLVM | BELAY_MAP_COMPACT) != BELAY_MAP_OK) {
    fputs("cannot read the stack maps\n", stderr);
    return 1;
  }
  int64_t total = sum_up_to(100);
  printf("1 + 2 + ... + 100 = %lld\n", (long long)total);
  printf("%u collections moved %u roots and copied %u cells\n", collections, roots_moved, cells_copied);
  return total != 5050;
}
