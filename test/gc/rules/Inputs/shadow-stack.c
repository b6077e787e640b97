#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

typedef struct FrameMap {
  int32_t root_count, metadata_count;
  const char *metadata[];
} FrameMap;

typedef struct StackEntry {
  struct StackEntry *next;
  const FrameMap *map;
  long roots[];
} StackEntry;

extern StackEntry *llvm_gc_root_chain;

void print_chain(void) {
  if (!llvm_gc_root_chain) puts("empty");
  for (StackEntry *entry = llvm_gc_root_chain; entry; entry = entry->next) {
    for (int i = 0; i < entry->map->root_count; i++) {
      printf(i ? ", " : "[");
      if (i < entry->map->metadata_count) printf("%s ", entry->map->metadata[i]);
      printf("%ld", entry->roots[i]);
      if (entry->roots[i]) entry->roots[i] += 100;
    }
    printf(entry->next ? "] " : "]\n");
  }
}

void print_chain_and_throw(void) {
  static struct _Unwind_Exception exception;
  print_chain();
  _Unwind_RaiseException(&exception);
  abort();
}
