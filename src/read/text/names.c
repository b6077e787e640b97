#include "read/text/names.h"

/* So that %007 is %7. */
static String digits_of(Name name) {
  while (name.text.length > 1 && name.text.bytes[0] == '0')
    name.text = (String){name.text.bytes + 1, name.text.length - 1};
  return name.text;
}

/* The name's slot, or the vacant one that it would have. Sets what that would hold above the mask. */
SCAN_INLINE uint32_t *probe(const NameMap *map, const char *bytes, size_t length, uint32_t *tag) {
  uint64_t hash = scan_hash(bytes, length);
  *tag = (uint32_t)(hash >> 16) & ~map->mask;
  for (size_t index = (size_t)(hash >> map->shift);; index = (index + 1) & map->mask) {
    uint32_t *slot = &map->slots[index];
    if (!*slot) return slot;
    if ((*slot ^ *tag) > map->mask) continue;
    const NameEntry *entry = &map->entries.items[(*slot ^ *tag) - 1];
    if (LIKELY(entry->length == length && scan_equal(entry->bytes, bytes, length))) return slot;
  }
}

uint32_t names_find_text(const NameMap *map, const char *bytes, size_t length) {
  if (!map->slots) return TABLE_ABSENT;
  uint32_t tag, slot = *probe(map, bytes, length, &tag);
  return slot ? map->entries.items[(slot ^ tag) - 1].value : TABLE_ABSENT;
}

/* A body whose values are numbered still has a few names, so only a map that outgrows those takes the expected size. */
static OUT_OF_LINE uint32_t *grow_and_enter(NameMap *map, Arena *arena, const char *bytes, size_t length) {
  enum { FEW = 16, SLOTS_PER_ENTRY = 4 };
  uint32_t count = map->entries.count;
  VEC_RESERVE(arena, &map->entries, count ? MAX(3 * (uint64_t)count, map->expected_count) : FEW);
  unsigned bits = highest_bit((uint64_t)SLOTS_PER_ENTRY * map->entries.capacity);
  if (bits > 31) trap_out_of_memory(arena->trap);
  map->slots = ARENA_ZEROED(arena, uint32_t, BIT(bits));
  map->mask = (uint32_t)low_bits(bits);
  map->shift = 64 - bits;
  map->moves++;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t tag, *slot = probe(map, map->entries.items[i].bytes, map->entries.items[i].length, &tag);
    *slot = tag | (i + 1);
  }
  return names_enter_text(map, arena, bytes, length);
}

uint32_t *names_enter_text(NameMap *map, Arena *arena, const char *bytes, size_t length) {
  if (UNLIKELY(map->entries.count == map->entries.capacity)) return grow_and_enter(map, arena, bytes, length);
  uint32_t tag, *slot = probe(map, bytes, length, &tag);
  if (*slot) return &map->entries.items[(*slot ^ tag) - 1].value;
  NameEntry *entry = &map->entries.items[map->entries.count++];
  *entry = (NameEntry){bytes, (uint32_t)length, TABLE_ABSENT};
  *slot = tag | map->entries.count;
  return &entry->value;
}

void names_add_word(NameMap *map, Arena *arena, String word, uint32_t value) {
  *names_enter_text(map, arena, lex_pad(arena, word).bytes, word.length) = value;
}

uint32_t *names_enter(NameMap *map, Arena *arena, Name name) {
  if (name.number == NOT_NUMBERED) return names_enter_text(map, arena, name.text.bytes, name.text.length);
  IndexVec *numbered = &map->numbered;
  if (name.number < numbered->count) return &numbered->items[name.number];
  map->moves++;
  if (name.number >= map->dense_limit) return table_enter(&map->sparse, arena, digits_of(name));
  uint32_t wanted = MAX(name.number + 1, map->expected_count);
  VEC_RESERVE(arena, numbered, wanted - numbered->count);
  uint32_t count = MIN(numbered->capacity, map->dense_limit);
  memset(numbered->items + numbered->count, 0xff, (count - numbered->count) * sizeof *numbered->items);
  numbered->count = count;
  return &numbered->items[name.number];
}

uint32_t names_find(const NameMap *map, Name name) {
  if (name.number == NOT_NUMBERED) return names_find_text(map, name.text.bytes, name.text.length);
  if (name.number >= map->dense_limit) return table_find(&map->sparse, digits_of(name));
  return name.number < map->numbered.count ? map->numbered.items[name.number] : TABLE_ABSENT;
}
