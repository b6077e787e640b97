/* A cell is one word of the heap, and a narrow reference is its index. Each collection copies and spoils them all. */
#include <belay/runtime.h>

#include <stdlib.h>

int32_t heap[1 << 20];
static uint32_t space = 1, old_space, top = 1, copies[1 << 20];
static bool is_wide_only;

static void move_narrow(uint32_t *root, void *unused) {
  (void)unused;
  if (!*root) return;
  if (*root < old_space || *root >= space) abort();
  if (!copies[*root]) heap[copies[*root] = top++] = heap[*root];
  *root = copies[*root];
}

static void move_wide(void **root, void *unused) {
  if (!*root) return;
  uint32_t index = (uint32_t)((int32_t *)*root - heap);
  move_narrow(&index, unused);
  *root = &heap[index];
}

static void collect(void) {
  old_space = space;
  space = top;
  belay_visit_mixed_roots(belay_current_anchor(), move_wide, is_wide_only ? NULL : move_narrow, NULL);
  for (uint32_t i = old_space; i < space; i++) heap[i] = -1;
}
BELAY_NATIVE_ENTRY(collect_with, collect);

static uint32_t allocate(int32_t value) {
  collect();
  heap[top] = value;
  return top++;
}
BELAY_NATIVE_ENTRY(new_narrow, allocate);

static int32_t *allocate_wide(int32_t value) { return &heap[allocate(value)]; }
BELAY_NATIVE_ENTRY(new_wide, allocate_wide);

static bool read_index(const belay_frame *frame, void *index) {
  return belay_frame_deopt_value(frame, 0, index, sizeof(uint32_t)) != sizeof(uint32_t);
}

static int32_t read_deopt(void) {
  uint32_t index = 0;
  collect();
  belay_visit_frames(belay_current_anchor(), read_index, &index);
  return heap[index];
}
BELAY_NATIVE_ENTRY(read_deopt_cell, read_deopt);

int32_t in_values(bool which), in_allocas(void), across_statepoint(uint32_t cell);
int32_t many(void) __attribute__((weak));

int main(int count, char **arguments) {
  is_wide_only = count > 1 && *arguments[1];
  if (belay_find_maps(BELAY_MAP_COMPACT | BELAY_MAP_LLVM)) return 2;
  if (many && many()) return 3;
  return in_values(true) != 54321 || in_allocas() != 321 || across_statepoint(allocate(9)) != 9;
}
