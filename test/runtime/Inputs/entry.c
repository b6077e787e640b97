/* Both C and C++: an allocator for the demo's list, which counts the frames above it. */
#include <belay/runtime.h>

static int64_t cells[10][2];
static size_t cell_count, frame_count;

static void ignore(void **root, void *context) { (void)root, (void)context; }

static void *count_and_allocate(void) {
  frame_count += belay_visit_roots(belay_current_anchor(), ignore, NULL);
  return cells[cell_count++];
}
BELAY_NATIVE_ENTRY(allocate_cell, count_and_allocate);

int64_t sum_up_to(int64_t count) __asm__("sum_up_to");

int main(void) { return belay_find_maps(BELAY_MAP_COMPACT) || sum_up_to(10) != 55 || frame_count != 2 + 9 * 3; }
