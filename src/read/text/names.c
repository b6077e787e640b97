#include "read/text/names.h"

/* So that %007 is %7. */
static String digits_of(Name name) {
  while (name.text.length > 1 && name.text.bytes[0] == '0')
    name.text = (String){name.text.bytes + 1, name.text.length - 1};
  return name.text;
}

static inline uint32_t *probe(const NameMap *map, uint64_t head, uint64_t tail) {
  uint64_t hash = (head ^ head >> 29) * 0x9e3779b97f4a7c15U + (tail ^ tail >> 29) * 0xc2b2ae3d27d4eb4fU;
  for (uint32_t index = (uint32_t)(hash >> 32);; index++) {
    uint32_t *slot = &map->slots[index & (2 * map->short_names.capacity - 1)];
    if (!*slot) return slot;
    const ShortName *name = &map->short_names.items[*slot - 1];
    if (name->head == head && name->tail == tail) return slot;
  }
}

/* Bytes `offset` and up of a short name, padded with zeros. */
static inline uint64_t key_word(const char *bytes, size_t length, size_t offset) {
  static const char masks[2 * SHORT_NAME_BYTES] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
  return lex_load(bytes + offset) & lex_load(masks + SHORT_NAME_BYTES - length + offset);
}

uint32_t names_find_short(const NameMap *map, const char *bytes, size_t length) {
  uint32_t slot = map->slots ? *probe(map, key_word(bytes, length, 0), key_word(bytes, length, 8)) : 0;
  return slot ? map->short_names.items[slot - 1].value : TABLE_ABSENT;
}

static void grow(NameMap *map, Arena *arena) {
  uint32_t count = map->short_names.count, capacity = 2U << highest_bit(MAX(MAX(count, map->expected_count), 4));
  VEC_RESERVE(arena, &map->short_names, capacity - count);
  map->slots = ARENA_ZEROED(arena, uint32_t, 2 * (uint64_t)capacity);
  for (uint32_t i = 0; i < count; i++)
    *probe(map, map->short_names.items[i].head, map->short_names.items[i].tail) = i + 1;
}

static __attribute__((noinline)) uint32_t *grow_and_enter(NameMap *map, Arena *arena, const char *bytes,
                                                          size_t length) {
  grow(map, arena);
  return names_enter_short(map, arena, bytes, length);
}

uint32_t *names_enter_short(NameMap *map, Arena *arena, const char *bytes, size_t length) {
  if (UNLIKELY(map->short_names.count == map->short_names.capacity)) return grow_and_enter(map, arena, bytes, length);
  uint64_t head = key_word(bytes, length, 0), tail = key_word(bytes, length, 8);
  uint32_t *slot = probe(map, head, tail);
  if (!*slot) {
    map->short_names.items[map->short_names.count] = (ShortName){head, tail, TABLE_ABSENT};
    *slot = ++map->short_names.count;
  }
  return &map->short_names.items[*slot - 1].value;
}

uint32_t *names_enter(NameMap *map, Arena *arena, Name name) {
  if (name.number == NOT_NUMBERED) {
    if (name.text.length > SHORT_NAME_BYTES) return table_enter(&map->long_names, arena, name.text);
    char padded[SHORT_NAME_BYTES] = {0};
    return names_enter_short(map, arena, memcpy(padded, name.text.bytes, name.text.length), name.text.length);
  }
  if (name.number >= map->dense_limit) return table_enter(&map->sparse, arena, digits_of(name));
  IndexVec *numbered = &map->numbered;
  if (name.number >= numbered->count) {
    uint32_t wanted = MAX(name.number + 1, map->expected_count);
    VEC_RESERVE(arena, numbered, wanted - numbered->count);
    uint32_t count = MIN(numbered->capacity, map->dense_limit);
    memset(numbered->items + numbered->count, 0xff, (count - numbered->count) * sizeof *numbered->items);
    numbered->count = count;
  }
  return &numbered->items[name.number];
}

uint32_t names_find(const NameMap *map, Name name) {
  if (name.number < map->dense_limit)
    return name.number < map->numbered.count ? map->numbered.items[name.number] : TABLE_ABSENT;
  if (name.number != NOT_NUMBERED) return table_find(&map->sparse, digits_of(name));
  if (name.text.length > SHORT_NAME_BYTES) return table_find(&map->long_names, name.text);
  char padded[SHORT_NAME_BYTES] = {0};
  return names_find_short(map, memcpy(padded, name.text.bytes, name.text.length), name.text.length);
}
