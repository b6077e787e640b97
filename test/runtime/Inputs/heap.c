#include "heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { HEAP_CELLS = 1 << 21 };

static Cell heap[HEAP_CELLS];
static Cell *space = heap, *top = heap, *old_space;
static unsigned roots_moved;

/* For managed code: an object outside the heap, and a root outside the stack. */
Cell static_cell = {1000, 2000, NULL, NULL};
Cell *global_root;

static void fail(const char *problem, const void *pointer) {
  fprintf(stderr, "heap: %s: %p\n", problem, pointer);
  exit(1);
}

static Cell *new_space_cell(void) {
  if (top == heap + HEAP_CELLS) fail("out of memory", top);
  return top++;
}

static Cell *forward(Cell *cell) {
  if (!cell || cell == &static_cell) return cell;
  if (cell < heap || cell >= top) fail("not a reference", cell);
  if (cell < old_space) fail("a stale reference", cell);
  if (cell >= space) fail("a root that was visited twice", cell);
  if (((char *)cell - (char *)heap) % sizeof(Cell)) fail("a derived pointer as a base", cell);
  if (!cell->copy) {
    Cell *copy = new_space_cell();
    *copy = *cell;
    cell->copy = copy;
  }
  return cell->copy;
}

static void move_root(void **root, void *unused) {
  (void)unused;
  Cell *moved = forward(*root);
  roots_moved += moved != *root;
  *root = moved;
}

void heap_collect(belay_anchor *const *anchors, int count) {
  old_space = space;
  space = top;
  for (int i = 0; i < count; i++) belay_visit_roots(anchors[i], move_root, NULL);
  global_root = forward(global_root);
  for (Cell *scan = space; scan < top; scan++) scan->next = forward(scan->next);
  memset(old_space, 0xdb, (size_t)(space - old_space) * sizeof(Cell));
}

Cell *heap_allocate(int32_t value) {
  Cell *cell = new_space_cell();
  *cell = (Cell){value, 2 * value, NULL, NULL};
  return cell;
}

void expect(int32_t found, int32_t wanted) {
  if (found == wanted) return;
  fprintf(stderr, "found %d where %d was expected\n", found, wanted);
  exit(1);
}

static void collect_here(void) { heap_collect((belay_anchor *[]){belay_current_anchor()}, 1); }
BELAY_NATIVE_ENTRY(collect, collect_here);

static Cell *collect_and_allocate(int32_t value) {
  collect_here();
  return heap_allocate(value);
}
BELAY_NATIVE_ENTRY(new_cell, collect_and_allocate);

/* Calls managed code, with values of its own in the registers that managed code keeps roots in. */
static int32_t call_with_busy_registers(int32_t (*function)(int32_t), int32_t argument) {
  static volatile intptr_t source = 0x55;
  intptr_t a = source, b = source, c = source, d = source, e = source, f = source;
  int32_t result = function(argument);
  expect((a == source) + (b == source) + (c == source) + (d == source) + (e == source) + (f == source), 6);
  return result;
}
BELAY_NATIVE_ENTRY(call_back, call_with_busy_registers);

static void collect_and_raise(void) {
  static struct _Unwind_Exception exception;
  collect_here();
  _Unwind_RaiseException(&exception);
  fail("nothing caught the exception", &exception);
}
BELAY_NATIVE_ENTRY(collect_and_throw, collect_and_raise);

static bool find_value(const belay_frame *frame, void *index_and_value) {
  int64_t *slot = index_and_value;
  size_t index = (size_t)*slot;
  *slot = 0;
  if (!belay_frame_deopt_value(frame, index, slot, sizeof *slot)) fail("no such deopt value", frame);
  return false;
}

/* Collects, and returns the first 8 bytes of one of the caller's deopt values. */
static int64_t collect_and_read(int32_t index) {
  int64_t slot = index;
  collect_here();
  belay_visit_frames(belay_current_anchor(), find_value, &slot);
  return slot;
}
BELAY_NATIVE_ENTRY(deopt_value, collect_and_read);

#ifndef _WIN32 /* There a library's would win. */
__attribute__((weak))
#endif
int main(void) {
  expect(belay_find_maps(BELAY_MAP_COMPACT | BELAY_MAP_LLVM), BELAY_MAP_OK);
  test();
  expect(belay_current_anchor() == NULL, true);
  expect(roots_moved > 0, true);
  return 0;
}
