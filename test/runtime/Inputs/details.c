#include <belay/runtime.h>

#include <stdio.h>
#include <stdlib.h>

static bool print_frame(const belay_frame *frame, void *unused) {
  (void)unused;
  printf("id %llx objects", (unsigned long long)belay_frame_id(frame));
  size_t objects = belay_frame_object_count(frame), values = belay_frame_deopt_count(frame);
  for (size_t i = 0; i < objects; i++) printf(" %d", *(int *)belay_frame_object(frame, i));
  printf(" deopt");
  if (belay_frame_object(frame, objects) || belay_frame_deopt_value(frame, values, NULL, 0)) abort();
  if (!belay_frame_deopt_value(frame, values - 1, NULL, 0)) abort(); /* They can be read in any order. */
  for (size_t i = 0; i < values; i++) {
    long long value = 0;
    size_t size = belay_frame_deopt_value(frame, i, &value, sizeof value);
    printf(" %zu:%lld", size, value);
  }
  return putchar('\n');
}

static bool stop(const belay_frame *frame, void *unused) { return !belay_frame_return_address(frame) && unused; }

static void print_all(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l, double m) {
  printf("arguments %d %g\n", a + b + c + d + e + f + g + h + i + j + k + l, m);
  size_t count = belay_visit_frames(belay_current_anchor(), print_frame, NULL);
  printf("%zu frames, or %zu if stopped\n", count, belay_visit_frames(belay_current_anchor(), stop, NULL));
}
BELAY_NATIVE_ENTRY(describe, print_all);

void outer(int value, double real);

int main(void) {
  if (belay_find_maps(BELAY_MAP_COMPACT | BELAY_MAP_LLVM) != BELAY_MAP_OK) return 1;
  outer(44, 1.0);
  return 0;
}
