/* Writes LLVM's stack map format, in which every record lists all of its roots.
 *
 * The roots are kept as the very bytes that a record needs, and only their changes are encoded. So a record costs
 * two copies, however many it has. */
#include "map/formats.h"
#include "mir/target.h"

enum { LARGEST_RECORDS = 1 << 30 }; /* The bytes for one function. */

/* A location that waits for its constant's index in the pool of the whole table. */
typedef struct PooledConstant {
  size_t field;
  int64_t value;
} PooledConstant;

struct LlvmRecords {
  uint64_t frame_size;
  uint32_t record_count, pooled_count;
  uint8_t *bytes;
  size_t size;
  const PooledConstant *pooled;
};

typedef struct Pair {
  LlvmLocation base, derived;
} Pair;

typedef struct PairList {
  VEC(Pair) pairs;
  IndexVec places; /* The number of each pair's derived place. */
} PairList;

typedef struct Listing {
  PairList *list; /* NULL while the place holds no root. */
  uint32_t index;
} Listing;

typedef struct Encoder {
  const MirFunction *function;
  Arena *scratch;
  uint8_t *start, *next;
  VEC(PooledConstant) pooled;
  PairList derived, bases; /* Written in this order: a collector may update each pair as it reads it. */
  LocationNumbers places;
  VEC(Listing) listings; /* By place. */
} Encoder;

static LlvmLocation small_constant(int32_t value) {
  return (LlvmLocation){.kind = LOCATION_CONSTANT, .size = sizeof(uint64_t), .value = value};
}

/* Any location but a constant that needs the pool. */
static LlvmLocation convert_location(Encoder *encoder, const MapLocation *location) {
  if (location->kind == LOCATION_CONSTANT) return small_constant((int32_t)location->value);
  if (location->size > UINT16_MAX)
    trap_reject(encoder->scratch->trap, NO_POSITION, "a stack map cannot record a value of %u bytes; the limit is %u",
                location->size, UINT16_MAX);
  return (LlvmLocation){.kind = location->kind,
                        .size = (uint16_t)location->size,
                        .reg = location->reg,
                        .value = map_frame_offset(location->value, encoder->scratch)};
}

static void apply_change(Encoder *encoder, const RootChange *change) {
  Arena *scratch = encoder->scratch;
  uint32_t place = map_number_location(&encoder->places, &change->derived, scratch);
  if (place == encoder->listings.count) VEC_PUSH(scratch, &encoder->listings, (Listing){0});
  Listing *listing = &encoder->listings.items[place];
  if (change->is_added == (listing->list != NULL))
    trap_bug(scratch->trap, "a root is %s", change->is_added ? "added twice" : "removed without being added");

  if (change->is_added) {
    PairList *list = map_same_location(&change->base, &change->derived) ? &encoder->bases : &encoder->derived;
    *listing = (Listing){list, list->pairs.count};
    Pair pair = {convert_location(encoder, &change->base), convert_location(encoder, &change->derived)};
    VEC_PUSH(scratch, &list->pairs, pair);
    VEC_PUSH(scratch, &list->places, place);
  } else {
    PairList *list = listing->list;
    uint32_t moved = VEC_POP(&list->places);
    list->pairs.items[listing->index] = VEC_POP(&list->pairs);
    list->places.items[listing->index] = moved;
    encoder->listings.items[moved].index = listing->index;
    listing->list = NULL;
  }
}

static void put(Encoder *encoder, const void *bytes, size_t size) {
  if (size) memcpy(encoder->next, bytes, size);
  encoder->next += size;
}

static void put_padding(Encoder *encoder) {
  if ((encoder->next - encoder->start) % LLVM_ALIGNMENT) put(encoder, &(uint32_t){0}, sizeof(uint32_t));
}

static void put_locations(Encoder *encoder, const MapLocation *locations, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    LlvmLocation converted = convert_location(encoder, &locations[i]);
    if (locations[i].kind == LOCATION_CONSTANT && !fits_signed(locations[i].value, 32)) {
      converted.kind = LLVM_CONSTANT_INDEX;
      size_t field = (size_t)(encoder->next - encoder->start) + offsetof(LlvmLocation, value);
      VEC_PUSH(encoder->scratch, &encoder->pooled, (PooledConstant){field, locations[i].value});
    }
    put(encoder, &converted, sizeof converted);
  }
}

/* By rising DWARF number. */
static void put_live_outs(Encoder *encoder, RegisterSet live, RegisterSet long_ones) {
  const MirTarget *target = encoder->function->target;
  uint16_t head[2] = {0, (uint16_t)count_bits(live)};
  put(encoder, head, sizeof head);
  while (live) {
    unsigned first = lowest_bit(live), bank = 0;
    FOR_EACH_BIT (reg, live)
      if (target->registers[reg].dwarf < target->registers[first].dwarf) first = (unsigned)reg;
    for (unsigned i = 1; i < BANK_LIMIT; i++)
      if (target->banks[i].allocatable & BIT(first)) bank = i;
    MachineType whole = target->banks[bank].widest, type = long_ones & BIT(first) ? whole : type_shortened(whole);
    LlvmLiveOut out = {.reg = target->registers[first].dwarf, .size = (uint8_t)type_size(type)};
    put(encoder, &out, sizeof out);
    live &= ~BIT(first);
  }
}

static uint64_t count_locations(const CodeRecord *record, uint64_t root_count) {
  const Site *site = record->site;
  if (site->kind != SITE_STATEPOINT) return site->values.count;
  return LLVM_STATEPOINT_PREFIX + (uint64_t)site->values.count + 2 * (root_count + record->constant_pairs) +
         site->allocas.count;
}

static void put_record(Encoder *encoder, const CodeRecord *record) {
  const Site *site = record->site;
  for (uint32_t i = 0; i < record->change_count; i++) apply_change(encoder, &record->changes[i]);
  uint64_t count = count_locations(record, (uint64_t)encoder->derived.pairs.count + encoder->bases.pairs.count);
  LlvmRecordHeader header = {.id = site->id, .offset = record->offset, .location_count = (uint16_t)count};
  put(encoder, &header, sizeof header);

  if (site->kind == SITE_STATEPOINT) {
    LlvmLocation prefix[LLVM_STATEPOINT_PREFIX] = {small_constant((int32_t)site->convention),
                                                   small_constant((int32_t)site->flags),
                                                   small_constant((int32_t)site->values.count)};
    put(encoder, prefix, sizeof prefix);
    put_locations(encoder, record->values, site->values.count);
    put(encoder, encoder->derived.pairs.items, encoder->derived.pairs.count * sizeof(Pair));
    put(encoder, encoder->bases.pairs.items, encoder->bases.pairs.count * sizeof(Pair));
    for (uint32_t i = 0; i < record->constant_pairs; i++)
      put(encoder, &(Pair){small_constant(0), small_constant(0)}, sizeof(Pair));
    put_locations(encoder, record->allocas, site->allocas.count);
  } else {
    put_locations(encoder, record->values, site->values.count);
  }
  put_padding(encoder);
  put_live_outs(encoder, record->live_out, record->long_live_out);
  put_padding(encoder);
}

static bool is_written(const CodeRecord *record, bool with_statepoints) {
  return with_statepoints || record->site->kind != SITE_STATEPOINT;
}

/* The bytes that the records take. Refuses too many, before any memory goes into them. */
static uint64_t measure_records(const MachineCode *code, bool with_statepoints, Trap *trap) {
  uint64_t size = 0, root_count = 0;
  for (const CodeRecord *record = code->records.items; record < code->records.items + code->records.count; record++) {
    if (!is_written(record, with_statepoints)) continue;
    for (uint32_t i = 0; i < record->change_count; i++) root_count += record->changes[i].is_added ? 1 : UINT64_MAX;
    uint64_t count = count_locations(record, root_count);
    if (count > UINT16_MAX)
      trap_reject(trap, NO_POSITION, "a stack map record needs %llu locations, and LLVM's format holds only 65535%s",
                  (unsigned long long)count,
                  record->site->kind == SITE_STATEPOINT ? "\n--gc-map=compact has no such limit" : "");
    size += align_up(sizeof(LlvmRecordHeader) + count * sizeof(LlvmLocation), LLVM_ALIGNMENT);
    size += align_up((1 + count_bits(record->live_out)) * sizeof(LlvmLiveOut), LLVM_ALIGNMENT);
  }
  if (size > LARGEST_RECORDS)
    trap_reject(trap, NO_POSITION, "the stack map would take %llu MiB in LLVM's format, and the limit is %d%s",
                (unsigned long long)size >> 20, LARGEST_RECORDS >> 20,
                with_statepoints ? "\n--gc-map=compact has no such limit" : "");
  return size;
}

const LlvmRecords *map_encode_llvm(const MachineCode *code, bool with_statepoints, Arena *keep, Arena *scratch) {
  uint64_t size = measure_records(code, with_statepoints, scratch->trap);
  if (!size) return NULL;
  const MirFunction *function = code->function;
  LlvmRecords *records = ARENA_NEW(keep, LlvmRecords);
  records->bytes = arena_allocate(keep, size);
  records->size = (size_t)size;
  records->frame_size = map_llvm_frame_size(function);

  Encoder encoder = {.function = function, .scratch = scratch, .start = records->bytes, .next = records->bytes};
  for (const CodeRecord *record = code->records.items; record < code->records.items + code->records.count; record++) {
    if (!is_written(record, with_statepoints)) continue;
    put_record(&encoder, record);
    records->record_count++;
  }
  records->pooled_count = encoder.pooled.count;
  if (encoder.pooled.count)
    records->pooled = arena_copy(keep, encoder.pooled.items, encoder.pooled.count * sizeof(PooledConstant));
  return records;
}

void map_join_llvm(Buffer *out, const LlvmRecords *const *functions, uint32_t count, Arena *scratch) {
  size_t start = out->size;
  LlvmHeader header = {.version = LLVM_VERSION, .function_count = count};
  buffer_put_zeros(out, sizeof header);
  for (uint32_t i = 0; i < count; i++) {
    LlvmFunction entry = {.frame_size = functions[i]->frame_size, .record_count = functions[i]->record_count};
    buffer_put(out, &entry, sizeof entry);
    header.record_count += functions[i]->record_count;
  }

  Table pool = {0};
  for (uint32_t i = 0; i < count; i++) {
    for (uint32_t k = 0; k < functions[i]->pooled_count; k++) {
      const PooledConstant *constant = &functions[i]->pooled[k];
      uint32_t *index = table_enter(&pool, scratch, (String){(const char *)&constant->value, sizeof constant->value});
      if (*index == TABLE_ABSENT) {
        *index = header.constant_count++;
        buffer_put64(out, (uint64_t)constant->value);
      }
      memcpy(functions[i]->bytes + constant->field, index, sizeof *index);
    }
  }
  memcpy(out->bytes + start, &header, sizeof header);
}

String map_llvm_records(const LlvmRecords *function) { return (String){(const char *)function->bytes, function->size}; }
