#include "jit/exports.h"
#include "support/table.h"

#include <stdlib.h>

static Definition **bucket_of(const Exports *exports, String name) {
  return &exports->buckets[hash_bytes(name.bytes, name.length) & (exports->bucket_count - 1)];
}

void exports_add(Exports *exports, Definition *definition) {
  Definition **bucket = bucket_of(exports, definition_name(definition));
  definition->next = *bucket;
  *bucket = definition;
  exports->count++;
}

static Definition *reverse(Definition *list) {
  Definition *reversed = NULL;
  for (Definition *next; list; reversed = list, list = next) {
    next = list->next;
    list->next = reversed;
  }
  return reversed;
}

bool exports_reserve(Exports *exports, size_t more) {
  if (exports->count + more <= exports->bucket_count) return true;
  Exports grown = {.bucket_count = (size_t)BIT(highest_bit(exports->count + more + 15) + 1)};
  grown.buckets = calloc(grown.bucket_count, sizeof(Definition *));
  if (!grown.buckets) return false;
  for (size_t i = 0; i < exports->bucket_count; i++) {
    for (Definition *oldest = reverse(exports->buckets[i]), *next; oldest; oldest = next) {
      next = oldest->next;
      exports_add(&grown, oldest);
    }
  }
  exports_release(exports);
  *exports = grown;
  return true;
}

void exports_remove(Exports *exports, const Definition *definition) {
  Definition **link = bucket_of(exports, definition_name(definition));
  while (*link != definition) link = &(*link)->next;
  *link = definition->next;
  exports->count--;
}

const Definition *exports_find(const Exports *exports, String name) {
  for (const Definition *known = exports->count ? *bucket_of(exports, name) : NULL; known; known = known->next)
    if (string_equal(definition_name(known), name)) return known;
  return NULL;
}

void exports_release(Exports *exports) { free(exports->buckets); }
