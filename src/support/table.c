#include "support/table.h"

/* Open addressing with linear probing, at most half full. A zero hash marks a vacant entry. */
struct TableEntry {
  String key;
  uint32_t hash, value;
};

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

static uint64_t load(const uint8_t *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return word;
}

uint32_t hash_bytes(const void *bytes, size_t size) {
  const uint8_t *next = bytes;
  uint64_t hash = size;
  if (size >= 8) {
    const uint8_t *last = next + size - 8;
    for (; next < last; next += 8) hash = mix(hash, load(next, 8));
    hash = mix(hash, load(last, 8));
  } else if (size >= 4) {
    hash = mix(hash, load(next, 4) << 32 | load(next + size - 4, 4));
  } else if (size) {
    hash = mix(hash, (uint64_t)next[0] << 24 | (uint64_t)next[size / 2] << 16 | (uint64_t)next[size - 1] << 8);
  }
  return (uint32_t)mix(hash, 0);
}

static uint32_t hash_key(String key) { return hash_bytes(key.bytes, key.length) | (uint32_t)BIT(31); }

static TableEntry *probe(const Table *table, String key, uint32_t hash) {
  for (uint32_t index = hash;; index++) {
    TableEntry *entry = &table->entries[index & (table->capacity - 1)];
    if (!entry->hash || (entry->hash == hash && string_equal(entry->key, key))) return entry;
  }
}

uint32_t table_find(const Table *table, String key) {
  if (!table->count) return TABLE_ABSENT;
  const TableEntry *entry = probe(table, key, hash_key(key));
  return entry->hash ? entry->value : TABLE_ABSENT;
}

static void grow(Table *table, Arena *arena) {
  Table grown = {.count = table->count, .capacity = table->capacity ? table->capacity * 2 : 32};
  grown.entries = ARENA_ZEROED(arena, TableEntry, grown.capacity);
  for (uint32_t i = 0; i < table->capacity; i++) {
    const TableEntry *entry = &table->entries[i];
    if (entry->hash) *probe(&grown, entry->key, entry->hash) = *entry;
  }
  *table = grown;
}

uint32_t *table_enter(Table *table, Arena *arena, String key) {
  if (table->count >= table->capacity / 2) grow(table, arena);
  uint32_t hash = hash_key(key);
  TableEntry *entry = probe(table, key, hash);
  if (!entry->hash) {
    *entry = (TableEntry){key, hash, TABLE_ABSENT};
    table->count++;
  }
  return &entry->value;
}
