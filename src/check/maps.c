/* Opens the maps, as decoded from the bytes that an object would hold, and checks all in them but their roots. */
#include "check/maps.h"

#include "support/bitset.h"

static MapLocation register_location(const Checker *checker, unsigned reg) {
  return (MapLocation){.kind = LOCATION_REGISTER, .reg = checker->target->registers[reg].dwarf};
}

MapLocation check_slot_location(const Checker *checker, LocationKind kind, SlotId slot, int64_t offset) {
  MirAddress address = mir_slot_address(checker->function, slot);
  return (MapLocation){
      .kind = (uint8_t)kind, .reg = checker->target->registers[address.base].dwarf, .value = address.offset + offset};
}

static MapLocation place_location(const Checker *checker, MirPlace place) {
  if (place < REGISTER_LIMIT) return register_location(checker, place);
  return check_slot_location(checker, LOCATION_INDIRECT, mir_place_slot(place), 0);
}

static uint32_t number_location(Checker *checker, MapLocation location, MirPlace place) {
  WrittenMaps *maps = checker->maps;
  uint32_t number = map_number_location(&maps->numbers, &location, checker->arena);
  if (number == maps->homes.count) VEC_PUSH(checker->arena, &maps->homes, (RootHome){.place = place});
  if (place != MIR_NO_PLACE && maps->homes.items[number].place == place) maps->number_of_place[place] = number;
  return number;
}

static bool is_at(const Checker *checker, const MirInst *call, const Recorded *recorded, const MapLocation *written) {
  MapLocation expected;
  switch (recorded->kind) {
  case RECORDED_CONSTANT: return written->kind == LOCATION_CONSTANT && written->value == recorded->value;
  case RECORDED_ADDRESS:
    expected = check_slot_location(checker, LOCATION_DIRECT, recorded->index, recorded->value);
    return map_same_location(&expected, written);
  case RECORDED_MEMORY:
    expected = check_slot_location(checker, LOCATION_INDIRECT, recorded->index, recorded->value);
    break;
  default: {
    const MirOperand *operand =
        recorded->kind == RECORDED_RESULT ? call->operands : mir_call_operand(call, recorded->index);
    MirPlace place = check_operand_place(checker, call, operand);
    if (place == MIR_NO_PLACE) return true; /* It is undefined. */
    expected = place_location(checker, place);
  }
  }
  return map_same_location(&expected, written) && written->size == recorded->size;
}

static void check_recorded(const Checker *checker, const MirInst *call, const char *what, const Recorded *recorded,
                           uint32_t count, const MapLocation *written, uint32_t written_count) {
  if (written_count != count) check_fail(checker, call, "has %u %ss, and its map %u", count, what, written_count);
  for (uint32_t i = 0; i < count; i++)
    if (!is_at(checker, call, &recorded[i], &written[i]))
      check_fail(checker, call, "does not keep %s %u where its map says", what, i);
}

/* The frame as the unwind rules describe it, which is how the prologue really built it. */
typedef struct UnwindState {
  uint32_t next_rule;
  uint16_t top_register;
  int64_t top;
  int64_t saved_at[REGISTER_LIMIT]; /* 0 if it is not saved. */
} UnwindState;

static void advance_unwind_state(const Checker *checker, UnwindState *state, uint32_t return_offset) {
  for (; state->next_rule < checker->code->unwind_rules.count; state->next_rule++) {
    const UnwindRule *rule = &checker->code->unwind_rules.items[state->next_rule];
    if (rule->offset >= return_offset) return;
    if (rule->kind == UNWIND_SIGNING || rule->kind == UNWIND_VERBATIM) continue;
    if (rule->kind == UNWIND_TOP) {
      state->top_register = rule->reg;
      state->top = rule->value;
      continue;
    }
    FOR_EACH_BIT (reg, checker->function->frame.saved)
      if (checker->target->registers[reg].dwarf == rule->reg)
        state->saved_at[reg] = rule->kind == UNWIND_SAVED ? rule->value : 0;
  }
}

static void check_frame_size(const Checker *checker, const MirInst *call, const UnwindState *state, uint64_t size) {
  if (size != map_llvm_frame_size(checker->function)) check_fail(checker, call, "has a map with the wrong frame size");
  if (state->top_register == checker->target->registers[checker->target->stack_pointer].dwarf &&
      size + checker->function->dag->target->return_address_bytes != (uint64_t)state->top)
    check_fail(checker, call, "has a map and an unwind table that disagree about its frame's size");
}

static void check_compact_frame(const Checker *checker, const MirInst *call, const UnwindState *state) {
  const MapRecord *record = &checker->maps->record;
  const MirFrame *frame = &checker->function->frame;
  if (record->frame.top_register == state->top_register && record->frame.top != state->top)
    check_fail(checker, call, "has a map and an unwind table that disagree about the top of its frame");
  if (record->frame.return_address >= 0) check_fail(checker, call, "has a map that misplaces the return address");
  FOR_EACH_BIT (reg, frame->saved) {
    if (!(checker->function->dag->frame.preserved & BIT(reg))) continue;
    int64_t described = frame->saved_at[reg] == frame->return_address_offset ? record->frame.return_address : 0;
    for (uint32_t i = 0; i < record->saves.count; i++)
      if (record->saves.items[i].reg == checker->target->registers[reg].dwarf)
        described = record->saves.items[i].words * (int64_t)checker->pointer_bytes;
    if (!described || (state->saved_at[reg] && state->saved_at[reg] != described))
      check_fail(checker, call, "has a map that does not say where %s is saved",
                 check_place_name(checker, (MirPlace)reg));
  }
}

static void check_record(Checker *checker, WrittenMap *map, uint32_t index, const UnwindState *state) {
  const CodeRecord *source = &checker->code->records.items[index];
  const MirInst *call = source->inst;
  const Site *site = source->site;
  MapRecord *record = &checker->maps->record;
  bool is_statepoint = site->kind == SITE_STATEPOINT;
  map_decode(&map->table, map->entries[index], is_statepoint, record);
  if (record->is_statepoint != is_statepoint || record->id != site->id ||
      map->table.entries.items[map->entries[index]].offset != source->offset)
    check_fail(checker, call, "has a record that is not its own");
  check_recorded(checker, call, "recorded value", site->values.items, site->values.count, record->values.items,
                 record->values.count);
  if (!is_statepoint) return;
  check_recorded(checker, call, "stack object", site->allocas.items, site->allocas.count, record->objects.items,
                 record->objects.count);
  if (map->table.format == MAP_COMPACT) {
    if (!map->entries[index]) map->frame = record->frame;
    if (record->frame.first_slot != map->frame.first_slot || record->frame.slot_register != map->frame.slot_register ||
        record->frame.depth != map->frame.depth)
      check_fail(checker, call, "has a map that counts its slots from another place than the function's first");
    check_compact_frame(checker, call, state);
    return;
  }
  if (record->convention != site->convention || record->flags != site->flags)
    check_fail(checker, call, "has a record with the wrong convention or flags");
  check_frame_size(checker, call, state, map->table.functions.items[0].frame_size);
}

static void open_format(Checker *checker, MapFormats format, String bytes) {
  const MachineCode *code = checker->code;
  WrittenMap *map = &checker->maps->formats[checker->maps->format_count++];
  map->table = map_open(format, bytes, checker->arena);
  map->entries = ARENA_ARRAY(checker->arena, uint32_t, code->records.count);
  map->roots = ARENA_ZEROED(checker->arena, Root, checker->maps->homes.count);
  bool has_statepoints = checker->function->dag->options->maps & format;
  UnwindState state = {.top_register = UINT16_MAX};
  uint32_t count = 0, last_return = 0;
  for (uint32_t i = 0; i < code->records.count; i++) {
    const CodeRecord *record = &code->records.items[i];
    bool is_statepoint = record->site->kind == SITE_STATEPOINT;
    if (is_statepoint && record->offset <= last_return) check_fail(checker, record->inst, "shares its return address");
    if (is_statepoint) last_return = record->offset;
    map->entries[i] = (is_statepoint ? has_statepoints : format == MAP_LLVM) ? count++ : TABLE_ABSENT;
    if (map->entries[i] == TABLE_ABSENT) continue;
    if (count > map->table.entries.count) check_fail(checker, record->inst, "has no record");
    advance_unwind_state(checker, &state, record->offset);
    check_record(checker, map, i, &state);
  }
  if (count != map->table.entries.count) check_fail(checker, NULL, "has more records than sites");
}

/* Notes what a site lists, and what its record is. */
static void note_site(Checker *checker, const CodeRecord *record, uint32_t index) {
  String key = {(const char *)&record->inst, sizeof record->inst};
  uint32_t *latest = table_enter(&checker->maps->record_of_call, checker->arena, key);
  checker->maps->twins[index] = *latest;
  *latest = index;
  for (uint32_t i = 0; i < record->site->pairs.count; i++) {
    const Recorded *root = &record->site->pairs.items[i];
    if (root->kind == RECORDED_OPERAND) bitset_add(checker->listed, mir_call_operand(record->inst, root->index)->vreg);
    for (uint32_t at = 0; root->kind == RECORDED_MEMORY && at < root->size; at += checker->pointer_bytes)
      number_location(checker, check_slot_location(checker, LOCATION_INDIRECT, root->index, root->value + at),
                      MIR_NO_PLACE);
  }
}

static void number_places(Checker *checker) {
  const MirFunction *function = checker->function;
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++)
    FOR_EACH_BIT (reg, checker->target->banks[bank].allocatable)
      number_location(checker, register_location(checker, (unsigned)reg), (MirPlace)reg);
  for (Vreg vreg = 1; vreg < function->vregs.count; vreg++) {
    if (vreg_has(checker, vreg, VREG_CONSTANT) || !mir_vreg(function, vreg)->slot) continue;
    MirPlace place = mir_slot_place(mir_vreg(function, vreg)->slot);
    if (bitset_has(checker->used_slots, mir_place_slot(place)))
      number_location(checker, place_location(checker, place), place);
  }
  for (SlotId slot = 0; slot < function->dag->slots.count; slot++) {
    const IndexVec *roots = &function->dag->slots.items[slot].roots;
    for (uint32_t i = 0; i < roots->count; i++) {
      MapLocation location = check_slot_location(checker, LOCATION_INDIRECT, slot, roots->items[i] & ~SLOT_NARROW_ROOT);
      uint32_t number = number_location(checker, location, MIR_NO_PLACE);
      checker->maps->homes.items[number].is_narrow = roots->items[i] & SLOT_NARROW_ROOT;
      checker->maps->permanent_count += !checker->maps->homes.items[number].is_permanent;
      checker->maps->homes.items[number].is_permanent = true;
    }
  }
}

void check_open_maps(Checker *checker, FunctionMaps encoded) {
  Arena *arena = checker->arena;
  const MachineCode *code = checker->code;
  WrittenMaps *maps = checker->maps = ARENA_NEW(arena, WrittenMaps);
  maps->number_of_place = ARENA_ARRAY(arena, uint32_t, checker->place_count);
  for (MirPlace place = 0; place < checker->place_count; place++) maps->number_of_place[place] = TABLE_ABSENT;
  maps->listings = ARENA_ZEROED(arena, Listing, checker->function->vregs.count);
  maps->twins = ARENA_ARRAY(arena, uint32_t, code->records.count);
  number_places(checker);
  MapFormats needed = 0;
  for (uint32_t i = 0; i < code->records.count; i++) {
    if (code->records.items[i].site->kind == SITE_STATEPOINT) note_site(checker, &code->records.items[i], i);
    needed |= code->records.items[i].site->kind == SITE_STATEPOINT ? checker->function->dag->options->maps : MAP_LLVM;
  }
  if (((needed & MAP_LLVM) && !encoded.llvm) || ((needed & MAP_COMPACT) && !encoded.compact))
    check_fail(checker, NULL, "lacks a map");

  if (encoded.llvm) {
    Buffer bytes = {.arena = arena};
    map_join_llvm(&bytes, &encoded.llvm, 1, arena);
    buffer_put_string(&bytes, map_llvm_records(encoded.llvm));
    open_format(checker, MAP_LLVM, buffer_string(&bytes));
  }
  if (encoded.compact) {
    Buffer bytes = {.arena = arena};
    map_join_compact(&bytes, &(PlacedShapes){encoded.compact, 0}, 1, arena);
    open_format(checker, MAP_COMPACT, buffer_string(&bytes));
  }
}
