/* Checks the maps, as decoded from the bytes that an object would hold. */
#include "check/checker.h"
#include "support/bitset.h"

enum { FORMAT_LIMIT = 2 };

typedef struct WrittenMap {
  MapTable table;
  uint32_t *entries; /* For each of the code's records; TABLE_ABSENT if this format leaves it out. */
} WrittenMap;

/* What is known of a place, or a virtual register, at the statepoint at hand. It holds if `visit` is the current. */
typedef struct Mark {
  uint32_t visit, value;
} Mark;

typedef struct MapChecker {
  WrittenMap formats[FORMAT_LIMIT];
  unsigned format_count;
  Table record_of_call;
  uint32_t *twins; /* For each record, another of the same call, if that was emitted twice; or TABLE_ABSENT. */
  MapRecord record;

  /* Locations by number. A spill slot's and a register's are places; the others are words of other slots. */
  PlaceNumbers numbers;
  IndexVec place_of;
  IndexVec permanent; /* The numbers of those that every statepoint must report. */

  uint32_t visit;
  VEC(Mark) named;   /* By number: the number of its base. */
  Mark *place_bases; /* By place: the same. */
  Mark *pair_bases;  /* By virtual register: the index in the site's pairs of its base. */
  DemandVec added;
} MapChecker;

static Location register_location(const Checker *checker, unsigned reg) {
  return (Location){.kind = LOCATION_REGISTER, .reg = checker->target->registers[reg].dwarf};
}

static Location slot_location(const Checker *checker, LocationKind kind, SlotId slot, int64_t offset) {
  MirAddress address = mir_slot_address(checker->function, slot);
  return (Location){
      .kind = (uint8_t)kind, .reg = checker->target->registers[address.base].dwarf, .value = address.offset + offset};
}

static Location place_location(const Checker *checker, MirPlace place) {
  if (place < REGISTER_LIMIT) return register_location(checker, place);
  return slot_location(checker, LOCATION_INDIRECT, mir_place_slot(place), 0);
}

static uint32_t number_location(Checker *checker, Location location, MirPlace place) {
  MapChecker *maps = checker->maps;
  uint32_t number = map_number_place(&maps->numbers, &location, checker->arena);
  if (number == maps->place_of.count) {
    VEC_PUSH(checker->arena, &maps->place_of, place);
    VEC_PUSH(checker->arena, &maps->named, (Mark){0});
  }
  return number;
}

static const char *location_name(const Checker *checker, const Location *location) {
  Buffer text = {.arena = checker->arena};
  buffer_printf(&text, location->kind == LOCATION_REGISTER ? "r%u" : "[r%u%+lld]", location->reg,
                (long long)location->value);
  buffer_put8(&text, 0);
  return (const char *)text.bytes;
}

/* ---- What does not depend on the flow of values ---- */

static bool is_at(const Checker *checker, const MirInst *call, const Recorded *recorded, const Location *written) {
  Location expected;
  switch (recorded->kind) {
  case RECORDED_CONSTANT: return written->kind == LOCATION_CONSTANT && written->value == recorded->value;
  case RECORDED_ADDRESS:
    expected = slot_location(checker, LOCATION_DIRECT, recorded->index, recorded->value);
    return map_same_place(&expected, written);
  case RECORDED_MEMORY: expected = slot_location(checker, LOCATION_INDIRECT, recorded->index, recorded->value); break;
  default: {
    const MirOperand *operand =
        recorded->kind == RECORDED_RESULT ? call->operands : mir_call_operand(call, recorded->index);
    MirPlace place = check_operand_place(checker, call, operand);
    if (place == MIR_NO_PLACE) return true; /* It is undefined. */
    expected = place_location(checker, place);
  }
  }
  return map_same_place(&expected, written) && written->size == recorded->size;
}

static void check_recorded(const Checker *checker, const MirInst *call, const char *what, const Recorded *recorded,
                           uint32_t count, const Location *written, uint32_t written_count) {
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
    if (rule->kind > UNWIND_RESTORED) continue;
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
  if ((size == LLVM_UNKNOWN_FRAME_SIZE) != map_frame_size_varies(checker->function))
    check_fail(checker, call, "has a map that is wrong about whether its frame's size is known");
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

static void check_record(Checker *checker, const WrittenMap *map, uint32_t index, const UnwindState *state) {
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
      number_location(checker, slot_location(checker, LOCATION_INDIRECT, root->index, root->value + at), MIR_NO_PLACE);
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
      uint32_t number =
          number_location(checker, slot_location(checker, LOCATION_INDIRECT, slot, roots->items[i]), MIR_NO_PLACE);
      VEC_PUSH(checker->arena, &checker->maps->permanent, number);
    }
  }
}

void check_open_maps(Checker *checker, FunctionMaps encoded) {
  Arena *arena = checker->arena;
  const MachineCode *code = checker->code;
  MapChecker *maps = checker->maps = ARENA_NEW(arena, MapChecker);
  maps->place_bases = ARENA_ZEROED(arena, Mark, checker->place_count);
  maps->pair_bases = ARENA_ZEROED(arena, Mark, checker->function->vregs.count);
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

/* ---- Roots ---- */

static uint32_t find_root(const Checker *checker, const MirInst *call, const Location *location) {
  const MirTarget *target = checker->target;
  uint32_t number = map_find_place(&checker->maps->numbers, location);
  if (number == TABLE_ABSENT || location->size != checker->pointer_bytes)
    check_fail(checker, call, "has a map with a root at %s, where no reference is kept",
               location_name(checker, location));
  if (location->kind == LOCATION_INDIRECT && location->reg == target->registers[target->stack_pointer].dwarf &&
      checker->function->dag->frame.moves_stack)
    check_fail(checker, call, "has a map that counts from a stack pointer which moves");
  return number;
}

static bool is_named(const MapChecker *maps, uint32_t number) {
  return number != TABLE_ABSENT && maps->named.items[number].visit == maps->visit;
}

static void check_register_roots(const Checker *checker, const MirInst *call, RegisterSet roots) {
  const Dag *dag = checker->function->dag;
  RegisterSet usable = dag->frame.calls_returns_twice ? 0 : checker->target->preserved_by_c & ~call->call->clobbers;
  if (roots & ~usable)
    check_fail(checker, call, "has a root in %s, where a collector cannot update it",
               check_place_name(checker, lowest_bit(roots & ~usable)));
  RegisterSet unsaved = dag->frame.preserved & checker->target->banks[0].allocatable & ~checker->function->frame.saved;
  if (dag->frame.calls_returns_twice && unsaved)
    check_fail(checker, call, "leaves a caller's root in %s, which longjmp would make stale",
               check_place_name(checker, lowest_bit(unsaved)));
  if (count_bits(roots) > dag->options->max_register_roots)
    check_fail(checker, call, "has more roots in registers than are allowed");
}

/* Marks the locations that the record names, each with its base. */
static void mark_roots(Checker *checker, const MirInst *call) {
  MapChecker *maps = checker->maps;
  RegisterSet registers = 0;
  VEC_FOR_EACH (pair, &maps->record.pairs) {
    if (pair->derived.kind == LOCATION_CONSTANT) continue;
    uint32_t derived = find_root(checker, call, &pair->derived);
    uint32_t base = pair->base.kind == LOCATION_CONSTANT          ? TABLE_ABSENT
                    : map_same_place(&pair->base, &pair->derived) ? derived
                                                                  : find_root(checker, call, &pair->base);
    if (is_named(maps, derived) || is_named(maps, base))
      check_fail(checker, call, "has a map that names %s twice, or after its base",
                 location_name(checker, &pair->derived));
    maps->named.items[derived] = (Mark){maps->visit, base};
    MirPlace place = maps->place_of.items[derived];
    if (place != MIR_NO_PLACE) maps->place_bases[place] = maps->named.items[derived];
    if (place < REGISTER_LIMIT) registers |= BIT(place);
  }
  check_register_roots(checker, call, registers);

  VEC_FOR_EACH (pair, &maps->record.pairs) {
    if (pair->base.kind == LOCATION_CONSTANT) continue;
    uint32_t base = map_find_place(&maps->numbers, &pair->base);
    if (!is_named(maps, base) || maps->named.items[base].value != base)
      check_fail(checker, call, "has a map in which the base at %s has no pair of its own",
                 location_name(checker, &pair->base));
    MirPlace place = maps->place_of.items[base];
    if (place != MIR_NO_PLACE && !checker->demands.places[place].first)
      VEC_PUSH(checker->arena, &maps->added, (Demand){place, ANY_REFERENCE, checker->pointer_bytes, 0, call});
  }
}

static void check_roots_in_memory(const Checker *checker, const MirInst *call) {
  const MapChecker *maps = checker->maps;
  for (uint32_t i = 0; i < maps->permanent.count; i++)
    if (!is_named(maps, maps->permanent.items[i]))
      check_fail(checker, call, "has a map that leaves out a reference in a local variable");
  const Site *site = call->call->site;
  for (uint32_t i = 1; i < site->pairs.count; i += 2) {
    const Recorded *root = &site->pairs.items[i];
    if (root[-1].kind == RECORDED_CONSTANT) continue;
    for (uint32_t at = 0; root->kind == RECORDED_MEMORY && at < root->size; at += checker->pointer_bytes) {
      Location word = slot_location(checker, LOCATION_INDIRECT, root->index, root->value + at);
      if (!is_named(maps, map_find_place(&maps->numbers, &word)))
        check_fail(checker, call, "has a map that leaves out the root at %s", location_name(checker, &word));
    }
  }
}

/* The base of a reference at this statepoint, or 0 if that is a constant or an address, which never moves. */
static Vreg base_of(const Checker *checker, const MirInst *call, const Demand *demand) {
  const Mark *listed = &checker->maps->pair_bases[demand->vreg];
  const VregInfo *info = mir_vreg(checker->function, demand->vreg);
  Vreg base = info->base ? info->base : demand->vreg;
  if (listed->visit == checker->maps->visit) {
    const Recorded *recorded = &call->call->site->pairs.items[listed->value];
    base = recorded->kind == RECORDED_OPERAND ? mir_call_operand(call, recorded->index)->vreg : 0;
  } else if ((info->flags & VREG_DERIVED) && !info->base) {
    check_fail(checker, call, "knows no base for %s", check_demand_name(checker, demand));
  }
  return base && vreg_has(checker, base, VREG_REFERENCE) ? base : 0;
}

static void check_survivor(Checker *checker, const MirInst *call, const Demand *demand) {
  MapChecker *maps = checker->maps;
  const Mark *root = &maps->place_bases[demand->place];
  bool is_root = root->visit == maps->visit;
  if (vreg_has(checker, demand->vreg, VREG_CONSTANT)) return;
  if (demand->vreg == ANY_REFERENCE) {
    if (!is_root) check_fail(checker, call, "leaves stale %s", check_demand_name(checker, demand));
    return;
  }
  if (!vreg_has(checker, demand->vreg, VREG_REFERENCE)) {
    if (is_root)
      check_fail(checker, call, "has a map that takes for a reference %s", check_demand_name(checker, demand));
    return;
  }
  Vreg base = base_of(checker, call, demand);
  if (!base) {
    if (is_root && root->value != TABLE_ABSENT && maps->place_of.items[root->value] == demand->place)
      check_fail(checker, call, "has a map that takes for a base %s", check_demand_name(checker, demand));
    return;
  }
  if (!is_root || root->value == TABLE_ABSENT)
    check_fail(checker, call, "leaves stale %s", check_demand_name(checker, demand));
  MirPlace base_place = maps->place_of.items[root->value];
  if (base_place == MIR_NO_PLACE)
    check_fail(checker, call, "has the wrong base for %s", check_demand_name(checker, demand));
  if (base != demand->vreg || base_place != demand->place)
    VEC_PUSH(checker->arena, &maps->added, (Demand){base_place, base, checker->pointer_bytes, 0, call});
}

/* A value that is listed with another as its base has that one, even if it is listed as its own too. */
static void mark_listed(Checker *checker, const MirInst *call) {
  const Site *site = call->call->site;
  MapChecker *maps = checker->maps;
  for (uint32_t i = 0; i < site->pairs.count; i++) {
    const Recorded *root = &site->pairs.items[i];
    if (root->kind != RECORDED_OPERAND) continue;
    Vreg vreg = mir_call_operand(call, root->index)->vreg;
    const Recorded *base = &site->pairs.items[i & ~1U];
    bool has_other_base = base->kind != RECORDED_OPERAND || mir_call_operand(call, base->index)->vreg != vreg;
    Mark *mark = &maps->pair_bases[vreg];
    if (has_other_base || mark->visit != maps->visit) *mark = (Mark){maps->visit, i & ~1U};
  }
}

static void check_written_roots(Checker *checker, const MirInst *call, const MapTable *table, uint32_t entry) {
  const DemandSet *demands = &checker->demands;
  checker->maps->visit++;
  map_decode(table, entry, true, &checker->maps->record);
  mark_roots(checker, call);
  mark_listed(checker, call);
  check_roots_in_memory(checker, call);
  for (uint32_t k = 0; k < demands->wanted.count; k++)
    for (uint32_t i = demands->places[demands->wanted.items[k]].first; i; i = demands->pool.items[i].next)
      check_survivor(checker, call, &demands->pool.items[i]);
}

void check_roots(Checker *checker, const MirInst *call) {
  MapChecker *maps = checker->maps;
  String key = {(const char *)&call, sizeof call};
  uint32_t index = table_find(&maps->record_of_call, key);
  if (index == TABLE_ABSENT) check_fail(checker, call, "has no record");
  maps->added.count = 0;
  for (; index != TABLE_ABSENT; index = maps->twins[index])
    for (const WrittenMap *map = maps->formats; map < maps->formats + maps->format_count; map++)
      if (map->entries[index] != TABLE_ABSENT) check_written_roots(checker, call, &map->table, map->entries[index]);
  VEC_FOR_EACH (demand, &maps->added) demands_add(&checker->demands, *demand);
}
