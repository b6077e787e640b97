#include "jit/names.h"
#include "support/table.h"

#include <stdlib.h>

static Definition **bucket_of(const Names *names, String name) {
  return &names->buckets[hash_bytes(name.bytes, name.length) & (names->bucket_count - 1)];
}

void names_add(Names *names, Definition *definition) {
  Definition **bucket = bucket_of(names, definition->name);
  definition->next = *bucket;
  *bucket = definition;
  names->count++;
}

static Definition *reverse(Definition *list) {
  Definition *reversed = NULL;
  for (Definition *next; list; reversed = list, list = next) {
    next = list->next;
    list->next = reversed;
  }
  return reversed;
}

bool names_reserve(Names *names, size_t more) {
  if (names->count + more <= names->bucket_count) return true;
  Names grown = {.bucket_count = (size_t)BIT(highest_bit(names->count + more + 15) + 1)};
  grown.buckets = calloc(grown.bucket_count, sizeof(Definition *));
  if (!grown.buckets) return false;
  for (size_t i = 0; i < names->bucket_count; i++) {
    for (Definition *oldest = reverse(names->buckets[i]), *next; oldest; oldest = next) {
      next = oldest->next;
      names_add(&grown, oldest);
    }
  }
  names_release(names);
  *names = grown;
  return true;
}

void names_remove(Names *names, const Definition *definition) {
  Definition **link = bucket_of(names, definition->name);
  while (*link != definition) link = &(*link)->next;
  *link = definition->next;
  names->count--;
}

void *names_find(const Names *names, String name) {
  for (const Definition *known = names->count ? *bucket_of(names, name) : NULL; known; known = known->next)
    if (string_equal(known->name, name)) return known->address;
  return NULL;
}

void names_release(Names *names) { free(names->buckets); }
