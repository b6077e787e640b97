#include "map/decode.h"

/* Shapes may be shared, so a small damaged table could describe an enormous set. No frame has this many roots. */
enum { DECODED_ROOT_LIMIT = 1 << 22 };

typedef struct Reader {
  const MapTable *table;
  size_t position;
} Reader;

_Noreturn static void fail(const MapTable *table, const char *what) {
  trap_reject(table->arena->trap, NO_POSITION, "damaged %s: %s",
              table->format == MAP_LLVM ? MAP_LLVM_SECTION : MAP_COMPACT_SECTION, what);
}

static const char *skip(Reader *reader, uint64_t size) {
  String bytes = reader->table->bytes;
  if (reader->position > bytes.length || size > bytes.length - reader->position) fail(reader->table, "it is cut short");
  reader->position += (size_t)size;
  return bytes.bytes + reader->position - size;
}

static void take(Reader *reader, void *out, size_t size) { memcpy(out, skip(reader, size), size); }

static uint64_t take_integer(Reader *reader, size_t size) {
  uint64_t value = 0;
  take(reader, &value, size);
  return value;
}

static uint64_t take_leb(Reader *reader, bool is_signed) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    uint64_t byte = take_integer(reader, 1);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return is_signed ? (uint64_t)sign_extend(value, MIN(shift + 7, 64)) : value;
  }
  fail(reader->table, "a number is too long");
}

static uint64_t take_uleb(Reader *reader) { return take_leb(reader, false); }

/* ---- LLVM's format ---- */

static void skip_padding(Reader *reader) { skip(reader, -reader->position % LLVM_ALIGNMENT); }

static uint32_t take_live_out_count(Reader *reader) {
  skip_padding(reader);
  skip(reader, sizeof(uint16_t));
  return (uint32_t)take_integer(reader, sizeof(uint16_t));
}

static void open_llvm(MapTable *table) {
  Reader reader = {table, 0};
  LlvmHeader header;
  take(&reader, &header, sizeof header);
  if (header.version != LLVM_VERSION) fail(table, "its version is not 3");
  for (uint32_t i = 0; i < header.function_count; i++) {
    LlvmFunction function;
    take(&reader, &function, sizeof function);
    VEC_PUSH(table->arena, &table->functions, function);
  }
  table->shared = reader.position;
  table->constant_count = header.constant_count;
  skip(&reader, header.constant_count * (uint64_t)sizeof(uint64_t));

  for (uint32_t function = 0; function < header.function_count; function++) {
    for (uint64_t i = 0; i < table->functions.items[function].record_count; i++) {
      size_t position = reader.position;
      LlvmRecordHeader record;
      take(&reader, &record, sizeof record);
      skip(&reader, record.location_count * sizeof(LlvmLocation));
      skip(&reader, take_live_out_count(&reader) * sizeof(LlvmLiveOut));
      skip_padding(&reader);
      VEC_PUSH(table->arena, &table->entries, (MapEntry){function, record.offset, position});
    }
  }
  if (table->entries.count != header.record_count) fail(table, "its functions and its header count different records");
  table->bytes.length = reader.position;
}

static MapLocation take_llvm_location(Reader *reader) {
  const MapTable *table = reader->table;
  LlvmLocation stored;
  take(reader, &stored, sizeof stored);
  MapLocation location = {stored.kind, stored.reg, stored.size, stored.value};
  if (stored.kind == LLVM_CONSTANT_INDEX) {
    if ((uint32_t)stored.value >= table->constant_count) fail(table, "a constant is not in the pool");
    Reader pool = {table, table->shared + (uint32_t)stored.value * sizeof(uint64_t)};
    location.kind = LOCATION_CONSTANT;
    location.value = (int64_t)take_integer(&pool, sizeof(uint64_t));
  } else if (stored.kind < LOCATION_REGISTER || stored.kind > LOCATION_CONSTANT) {
    fail(table, "a location is of no known kind");
  }
  return location;
}

/* Sorts the locations in `values` into a statepoint's parts, if they have that form. */
static void split_statepoint(MapRecord *record, Arena *arena) {
  MapLocation *locations = record->values.items;
  uint32_t count = record->values.count;
  if (count < LLVM_STATEPOINT_PREFIX || record->live_outs.count) return;
  for (unsigned i = 0; i < LLVM_STATEPOINT_PREFIX; i++)
    if (locations[i].kind != LOCATION_CONSTANT || !fits_unsigned((uint64_t)locations[i].value, 16)) return;
  uint32_t value_count = (uint32_t)locations[2].value, first_root = LLVM_STATEPOINT_PREFIX + value_count;
  if (first_root > count) return;
  uint32_t end = first_root;
  while (end + 1 < count && locations[end].kind != LOCATION_DIRECT) end += 2;
  for (uint32_t i = end; i < count; i++)
    if (locations[i].kind != LOCATION_DIRECT) return;

  record->is_statepoint = true;
  record->convention = (uint32_t)locations[0].value;
  record->flags = (uint32_t)locations[1].value;
  for (uint32_t i = first_root; i < end; i += 2)
    VEC_PUSH(arena, &record->pairs, (MapPair){locations[i], locations[i + 1]});
  for (uint32_t i = end; i < count; i++) VEC_PUSH(arena, &record->objects, locations[i]);
  memmove(locations, locations + LLVM_STATEPOINT_PREFIX, value_count * sizeof *locations);
  record->values.count = value_count;
}

static void decode_llvm(Reader *reader, bool may_be_statepoint, MapRecord *record) {
  Arena *arena = reader->table->arena;
  LlvmRecordHeader header;
  take(reader, &header, sizeof header);
  record->id = header.id;
  for (uint32_t i = 0; i < header.location_count; i++) VEC_PUSH(arena, &record->values, take_llvm_location(reader));
  for (uint32_t count = take_live_out_count(reader); count--;) {
    LlvmLiveOut out;
    take(reader, &out, sizeof out);
    VEC_PUSH(arena, &record->live_outs, out);
  }
  if (may_be_statepoint) split_statepoint(record, arena);
}

/* ---- The compact format ---- */

static Reader shape_at(const MapTable *table, uint64_t offset) {
  if (!offset || offset >= table->bytes.length - table->shared) fail(table, "a shape is outside the table");
  return (Reader){table, table->shared + (size_t)offset};
}

static void open_compact(MapTable *table) {
  Reader pages = {table, 0};
  CompactHeader header;
  take(&pages, &header, sizeof header);
  if (!is_compact_version(header.version)) fail(table, "its version is not from 1 to 3");
  if ((header.index_bytes != 2 && header.index_bytes != 4) || (header.pointer_bytes != 4 && header.pointer_bytes != 8))
    fail(table, "its header is invalid");
  skip(&(Reader){table, 0}, header.size);
  table->bytes.length = header.size;
  table->pointer_bytes = header.pointer_bytes;

  Reader shapes = pages;
  skip(&shapes, (header.page_count + (uint64_t)1) * header.index_bytes);
  Reader places = shapes;
  skip(&places, (uint64_t)header.safepoint_count * header.index_bytes);
  Reader heap = places;
  skip(&heap, header.safepoint_count);
  table->shared = heap.position;

  if (take_integer(&pages, header.index_bytes)) fail(table, "its pages are out of order");
  for (uint32_t page = 0; page < header.page_count; page++) {
    uint64_t end = take_integer(&pages, header.index_bytes);
    if (end < table->entries.count || end > header.safepoint_count) fail(table, "its pages are out of order");
    while (table->entries.count < end) {
      uint32_t offset = header.first_offset + (page << COMPACT_PAGE_BITS) + (uint32_t)take_integer(&places, 1);
      size_t position = shape_at(table, take_integer(&shapes, header.index_bytes)).position;
      VEC_PUSH(table->arena, &table->entries, (MapEntry){0, offset, position});
    }
  }
  if (table->entries.count != header.safepoint_count) fail(table, "its pages leave out safepoints");
}

static MapLocation take_compact_location(Reader *reader) {
  uint64_t head = take_uleb(reader);
  unsigned kind = head & low_bits(COMPACT_KIND_BITS);
  return (MapLocation){.kind = (uint8_t)(kind - COMPACT_REGISTER + LOCATION_REGISTER),
                       .reg = (uint16_t)(head >> COMPACT_KIND_BITS),
                       .size = kind == COMPACT_CONSTANT ? sizeof(uint64_t) : reader->table->pointer_bytes,
                       .value = kind == COMPACT_REGISTER ? 0 : (int64_t)take_leb(reader, true)};
}

static void add_pair(const MapTable *table, MapPairVec *pairs, MapLocation base, MapLocation derived) {
  if (pairs->count == DECODED_ROOT_LIMIT) fail(table, "a safepoint has too many roots");
  VEC_PUSH(table->arena, pairs, (MapPair){base, derived});
}

typedef struct SlotWalk {
  const MapTable *table;
  const CompactFrame *frame;
  MapPairVec *out;
} SlotWalk;

static void decode_slots(const SlotWalk *walk, uint64_t set, uint64_t except, unsigned depth, uint64_t position) {
  const MapTable *table = walk->table;
  if (!depth) {
    FOR_EACH_BIT (bit, set & ~except) {
      int64_t offset = (int64_t)((position * COMPACT_LEAF_SLOTS + bit) * table->pointer_bytes);
      MapLocation slot = {LOCATION_INDIRECT, walk->frame->slot_register, table->pointer_bytes,
                          walk->frame->first_slot + offset};
      add_pair(table, walk->out, slot, slot);
    }
  } else if (set && set != except) {
    Reader node = shape_at(table, set), other = except ? shape_at(table, except) : node;
    uint32_t before = walk->out->count;
    for (unsigned i = 0; i < COMPACT_FAN_OUT; i++) {
      uint64_t child = take_uleb(&node);
      decode_slots(walk, child, except ? take_uleb(&other) : 0, depth - 1, position * COMPACT_FAN_OUT + i);
    }
    if (!except && walk->out->count == before) fail(table, "a node of slots is empty");
  }
}

void map_decode_slots(const MapTable *table, const CompactFrame *frame, uint64_t slots, uint64_t except,
                      MapPairVec *out) {
  decode_slots(&(SlotWalk){table, frame, out}, slots, except, frame->depth, 0);
}

/* Decodes the pairs that are a base's own, or else the others. Returns how many there are of both sorts. */
static uint64_t decode_pairs(const MapTable *table, MapRecord *record, uint64_t shape, unsigned depth, bool wants_own) {
  Reader node = shape_at(table, shape);
  uint64_t head = take_uleb(&node), total = 0;
  if (head < 2 || depth > COMPACT_DEPTH_LIMIT) fail(table, "a tree of pairs is malformed");
  for (uint64_t count = head >> 1; count--;) {
    if (head & 1) {
      total += decode_pairs(table, record, take_uleb(&node), depth + 1, wants_own);
    } else {
      MapLocation base = take_compact_location(&node), derived = take_compact_location(&node);
      if (base.reg & COMPACT_NARROW) base.size = derived.size = sizeof(uint32_t);
      base.reg &= ~COMPACT_NARROW;
      if (map_same_location(&base, &derived) == wants_own) add_pair(table, &record->pairs, base, derived);
      total++;
    }
    if (total > DECODED_ROOT_LIMIT) fail(table, "a safepoint has too many roots");
  }
  return total;
}

static void decode_frame(Reader reader, MapRecord *record) {
  take(&reader, &record->frame, sizeof record->frame);
  if (record->frame.depth > COMPACT_DEPTH_LIMIT) fail(reader.table, "a tree of slots is too deep");
  for (unsigned i = 0; i < record->frame.save_count; i++) {
    CompactSave save;
    take(&reader, &save, sizeof save);
    VEC_PUSH(reader.table->arena, &record->saves, save);
  }
}

static void decode_details(Reader reader, MapRecord *record) {
  Arena *arena = reader.table->arena;
  record->id = take_uleb(&reader);
  uint64_t object_count = take_uleb(&reader), value_count = take_uleb(&reader);
  while (object_count--) VEC_PUSH(arena, &record->objects, take_compact_location(&reader));
  while (value_count--) {
    MapLocation value = take_compact_location(&reader);
    if (value.kind != LOCATION_CONSTANT) value.size = (uint32_t)(take_uleb(&reader) >> 1);
    VEC_PUSH(arena, &record->values, value);
  }
}

static void decode_compact(Reader *reader, MapRecord *record) {
  const MapTable *table = reader->table;
  record->is_statepoint = true;
  record->id = COMPACT_DEFAULT_ID;
  decode_frame(shape_at(table, take_uleb(reader)), record);
  uint64_t head = take_uleb(reader);
  record->slots = take_uleb(reader);
  if (head & COMPACT_HAS_PAIRS) {
    uint64_t pairs = take_uleb(reader);
    decode_pairs(table, record, pairs, 0, false);
    decode_pairs(table, record, pairs, 0, true);
  }
  FOR_EACH_BIT (reg, head >> COMPACT_FLAG_BITS) {
    MapLocation place = {LOCATION_REGISTER, (uint16_t)reg, table->pointer_bytes, 0};
    add_pair(table, &record->pairs, place, place);
  }
  if (head & COMPACT_HAS_DETAILS) decode_details(shape_at(table, take_uleb(reader)), record);
}

MapTable map_open(MapFormats format, String bytes, Arena *arena) {
  MapTable table = {.format = format, .arena = arena, .bytes = bytes};
  (format == MAP_LLVM ? open_llvm : open_compact)(&table);
  return table;
}

void map_decode(const MapTable *table, uint32_t entry, bool may_be_statepoint, MapRecord *record) {
  record->is_statepoint = false;
  record->slots = 0;
  record->values.count = record->objects.count = record->pairs.count = 0;
  record->live_outs.count = record->saves.count = 0;
  Reader reader = {table, table->entries.items[entry].position};
  if (table->format == MAP_LLVM)
    decode_llvm(&reader, may_be_statepoint, record);
  else
    decode_compact(&reader, record);
}
