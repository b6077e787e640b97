/* What the formats share: the places that roots are kept in. */
#include "map/formats.h"

static uint64_t place_key(const Location *place) {
  uint32_t offset = place->kind == LOCATION_REGISTER ? 0 : (uint32_t)place->value;
  return (uint64_t)place->kind << 48 | (uint64_t)place->reg << 32 | offset;
}

uint32_t map_find_place(const PlaceNumbers *places, const Location *place) {
  uint64_t key = place_key(place);
  return table_find(&places->numbers, (String){(const char *)&key, sizeof key});
}

uint32_t map_number_place(PlaceNumbers *places, const Location *place, Arena *arena) {
  uint32_t number = map_find_place(places, place);
  if (number != TABLE_ABSENT) return number;
  uint64_t key = place_key(place);
  number = places->numbers.count;
  *table_enter(&places->numbers, arena, (String){arena_copy(arena, &key, sizeof key), sizeof key}) = number;
  return number;
}

int32_t map_frame_offset(int64_t offset, Arena *arena) {
  if (!fits_signed(offset, 32)) trap_reject(arena->trap, NO_POSITION, "a stack map cannot describe a frame over 2 GiB");
  return (int32_t)offset;
}
