/* Hash tables from byte strings to indices, in an arena. A zeroed one is empty.
 * They cannot be iterated, so no output can come to depend on a hash. */
#ifndef BELAY_SUPPORT_TABLE_H
#define BELAY_SUPPORT_TABLE_H

#include "support/arena.h"

#define TABLE_ABSENT UINT32_MAX

typedef struct TableEntry TableEntry;

typedef struct Table {
  TableEntry *entries;
  uint32_t count, capacity;
} Table;

uint32_t hash_bytes(const void *bytes, size_t size);

/* The key's value, or TABLE_ABSENT. */
uint32_t table_find(const Table *table, String key);

/* The key's value, which is TABLE_ABSENT if this call added the key. The pointer holds until the next
 * addition. The table keeps the key's bytes without copying them. */
uint32_t *table_enter(Table *table, Arena *arena, String key);

#endif
