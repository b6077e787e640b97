/* What the formats share: the locations that roots are kept in. */
#include "map/formats.h"

static uint64_t location_key(const MapLocation *location) {
  uint32_t offset = location->kind == LOCATION_REGISTER ? 0 : (uint32_t)location->value;
  return (uint64_t)location->kind << 48 | (uint64_t)location->reg << 32 | offset;
}

uint32_t map_find_location(const LocationNumbers *locations, const MapLocation *location) {
  uint64_t key = location_key(location);
  return table_find(&locations->numbers, (String){(const char *)&key, sizeof key});
}

uint32_t map_number_location(LocationNumbers *locations, const MapLocation *location, Arena *arena) {
  uint32_t number = map_find_location(locations, location);
  if (number != TABLE_ABSENT) return number;
  uint64_t key = location_key(location);
  number = locations->numbers.count;
  *table_enter(&locations->numbers, arena, (String){arena_copy(arena, &key, sizeof key), sizeof key}) = number;
  return number;
}

int32_t map_frame_offset(int64_t offset, Arena *arena) {
  if (!fits_signed(offset, 32)) trap_reject(arena->trap, NO_POSITION, "a stack map cannot describe a frame over 2 GiB");
  return (int32_t)offset;
}
