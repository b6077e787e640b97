/* The names that a JIT's images define. Unlike a Table, this one can forget a name, and frees what it holds. */
#ifndef BELAY_JIT_NAMES_H
#define BELAY_JIT_NAMES_H

#include "support/base.h"

/* Whoever adds one owns it. */
typedef struct Definition {
  struct Definition *next;
  String name;
  void *address;
  bool is_exported;
} Definition;

/* A zeroed one is empty. */
typedef struct Names {
  Definition **buckets;
  size_t count, bucket_count;
} Names;

/* Makes room for `more`, so that adding them cannot fail. Returns false if memory runs out. */
bool names_reserve(Names *names, size_t more);

/* A definition hides any of its name that were added before it, until it is removed. */
void names_add(Names *names, Definition *definition);
void names_remove(Names *names, const Definition *definition);
void *names_find(const Names *names, String name);
void names_release(Names *names);

#endif
