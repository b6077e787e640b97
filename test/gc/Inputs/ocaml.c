/* Moves every root by one byte at each collection. */
#include <stdint.h>
#include <stdlib.h>

typedef struct Descriptor {
  void *return_address;
  uint16_t frame_size, root_count, offsets[2];
} Descriptor;

extern struct {
  uint16_t count;
  Descriptor descriptors[];
} frame_table __asm__("camlList__frametable");
extern char data_begin[] __asm__("camlList__data_begin"), data_end[] __asm__("camlList__data_end");
extern int between;
char *keep(char *object);

static int nulls;

void collect(void) {
  char *stack = __builtin_dwarf_cfa();
  for (int i = 0; i < frame_table.count; i++) {
    const Descriptor *frame = &frame_table.descriptors[i];
    if (frame->return_address != __builtin_return_address(0)) continue;
    for (int root = 0; root < frame->root_count; root++) {
      if (frame->offsets[root] >= frame->frame_size) abort();
      char **slot = (char **)(stack + frame->offsets[root]);
      if (*slot)
        ++*slot;
      else
        nulls++;
    }
  }
}

int main(void) {
  static char heap[3];
  uintptr_t variable = (uintptr_t)&between;
  return keep(heap) != heap + 2 || nulls != 2 || variable < (uintptr_t)data_begin || variable >= (uintptr_t)data_end;
}
