/* The names that a JIT's images define. Unlike a Table, this one can forget a name, and frees what it holds. */
#ifndef BELAY_JIT_EXPORTS_H
#define BELAY_JIT_EXPORTS_H

#include "support/base.h"

/* Whoever adds one owns it. Its name lies after it in memory, since a JIT may have millions. */
typedef struct Definition {
  struct Definition *next;
  void *address;
  uint32_t name_distance;
  uint32_t name_length : 30, is_exported : 1, is_thread_local : 1;
} Definition;

static inline String definition_name(const Definition *definition) {
  return (String){(const char *)definition + definition->name_distance, definition->name_length};
}

/* A zeroed one is empty. */
typedef struct Exports {
  Definition **buckets;
  size_t count, bucket_count;
} Exports;

/* Makes room for `more`, so that adding them cannot fail. Returns false if memory runs out. */
bool exports_reserve(Exports *exports, size_t more);

/* A definition hides any of its name that were added before it, until it is removed. */
void exports_add(Exports *exports, Definition *definition);
void exports_remove(Exports *exports, const Definition *definition);
const Definition *exports_find(const Exports *exports, String name);
void exports_release(Exports *exports);

#endif
