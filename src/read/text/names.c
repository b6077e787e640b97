#include "read/text/parser.h"

/* So that %007 is %7. */
static String digits_of(Name name) {
  while (name.text.length > 1 && name.text.bytes[0] == '0')
    name.text = (String){name.text.bytes + 1, name.text.length - 1};
  return name.text;
}

uint32_t *names_enter(NameMap *map, Arena *arena, Name name) {
  if (name.number == NOT_NUMBERED) return table_enter(&map->named, arena, name.text);
  if (name.number >= map->dense_limit) return table_enter(&map->sparse, arena, digits_of(name));
  IndexVec *numbered = &map->numbered;
  if (name.number >= numbered->count) {
    VEC_RESERVE(arena, numbered, name.number + 1 - numbered->count);
    uint32_t count = MIN(numbered->capacity, map->dense_limit);
    memset(numbered->items + numbered->count, 0xff, (count - numbered->count) * sizeof *numbered->items);
    numbered->count = count;
  }
  return &numbered->items[name.number];
}

uint32_t names_find(const NameMap *map, Name name) {
  if (name.number == NOT_NUMBERED) return table_find(&map->named, name.text);
  if (name.number >= map->dense_limit) return table_find(&map->sparse, digits_of(name));
  return name.number < map->numbered.count ? map->numbered.items[name.number] : TABLE_ABSENT;
}
