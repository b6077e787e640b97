/* Tables of names, for what a JIT may look up. */
#include "llvm/llvm.h"

#include <stdlib.h>

Mapping *llvm_map(Exports *table, Mapping **list, String name, void *address) {
  if (!exports_reserve(table, 1)) llvm_fatal("out of memory");
  Mapping *mapping = llvm_allocate(sizeof *mapping + name.length + 1);
  mapping->definition = (Definition){NULL, address, offsetof(Mapping, name), .name_length = (uint32_t)name.length};
  mapping->next = *list;
  memcpy(mapping->name, name.bytes, name.length);
  exports_add(table, &mapping->definition);
  return *list = mapping;
}

void llvm_unmap_all(Exports *table, Mapping **list) {
  while (*list) {
    Mapping *mapping = *list;
    *list = mapping->next;
    exports_remove(table, &mapping->definition);
    free(mapping);
  }
}

void *llvm_find_mapping(const Exports *table, String name) {
  const Definition *known = exports_find(table, name);
  return known ? known->address : NULL;
}
