/* Checks a statepoint's roots against the demands that must survive it.
 *
 * Neighbouring statepoints have nearly the same of both. So a place is looked at only if its demands, or what the map
 * says of it, have changed since the last statepoint that the walk met. */
#include "check/maps.h"

static const char *location_name(const Checker *checker, const MapLocation *location) {
  Buffer text = {.arena = checker->arena};
  buffer_printf(&text, location->kind == LOCATION_REGISTER ? "r%u" : "[r%u%+lld]", location->reg,
                (long long)location->value);
  buffer_put8(&text, 0);
  return (const char *)text.bytes;
}

/* ---- What the map names ---- */

static uint32_t find_root(const Checker *checker, const MirInst *call, const MapLocation *location) {
  const MirTarget *target = checker->target;
  uint32_t number = map_find_location(&checker->maps->numbers, location);
  const RootHome *home = number == TABLE_ABSENT ? NULL : &checker->maps->homes.items[number];
  bool is_narrow = location->size != checker->pointer_bytes;
  if (!home || (is_narrow && location->size != sizeof(uint32_t)) ||
      (home->is_permanent && home->is_narrow != is_narrow))
    check_fail(checker, call, "has a map with a root at %s, where no reference is kept",
               location_name(checker, location));
  if (location->kind == LOCATION_INDIRECT && location->reg == target->registers[target->stack_pointer].dwarf &&
      checker->function->dag->frame.moves_stack)
    check_fail(checker, call, "has a map that counts from a stack pointer which moves");
  return number;
}

static Root root_at(const WrittenMap *map, uint32_t number) {
  return number == TABLE_ABSENT ? (Root){.base = TABLE_ABSENT} : map->roots[number];
}

static void set_root(Checker *checker, WrittenMap *map, uint32_t number, Root root) {
  const RootHome *home = &checker->maps->homes.items[number];
  map->roots[number] = root;
  if (home->is_permanent) map->permanent_count += root.naming ? 1 : UINT32_MAX;
  if (home->place != MIR_NO_PLACE) demands_touch(&checker->demands, home->place);
}

static void name_root(Checker *checker, WrittenMap *map, const MirInst *call, const MapPair *pair, Naming naming) {
  uint32_t derived = find_root(checker, call, &pair->derived);
  uint32_t base = pair->base.kind == LOCATION_CONSTANT             ? TABLE_ABSENT
                  : map_same_location(&pair->base, &pair->derived) ? derived
                                                                   : find_root(checker, call, &pair->base);
  if (map->roots[derived].naming || root_at(map, base).naming == NAMED_BY_PAIR)
    check_fail(checker, call, "has a map that names %s twice, or after its base",
               location_name(checker, &pair->derived));
  set_root(checker, map, derived, (Root){naming, base, pair->derived.size});
  if (naming == NAMED_BY_PAIR) VEC_PUSH(checker->arena, &map->paired, derived);
}

/* The slots of one set that are not in another. */
static const MapPairVec *subtract(WrittenMaps *maps, const WrittenMap *map, uint64_t slots, uint64_t except) {
  maps->changes.count = 0;
  map_decode_slots(&map->table, &map->frame, slots, except, &maps->changes);
  return &maps->changes;
}

/* Brings `map->roots` to what a record says. */
static void read_roots(Checker *checker, WrittenMap *map, const MirInst *call, const MapRecord *record) {
  while (map->paired.count) set_root(checker, map, VEC_POP(&map->paired), (Root){0});
  const MapPairVec *changes = subtract(checker->maps, map, map->slots, record->slots);
  VEC_FOR_EACH (pair, changes) set_root(checker, map, find_root(checker, call, &pair->derived), (Root){0});
  VEC_FOR_EACH (pair, &record->pairs)
    if (pair->derived.kind != LOCATION_CONSTANT) name_root(checker, map, call, pair, NAMED_BY_PAIR);
  changes = subtract(checker->maps, map, record->slots, map->slots);
  VEC_FOR_EACH (pair, changes) name_root(checker, map, call, pair, NAMED_BY_SET);
  map->slots = record->slots;

  VEC_FOR_EACH (pair, &record->pairs) {
    bool is_own = pair->derived.kind != LOCATION_CONSTANT && map_same_location(&pair->base, &pair->derived);
    if (pair->base.kind == LOCATION_CONSTANT || is_own) continue;
    uint32_t base = map_find_location(&checker->maps->numbers, &pair->base);
    if (!root_at(map, base).naming || map->roots[base].base != base)
      check_fail(checker, call, "has a map in which the base at %s has no pair of its own",
                 location_name(checker, &pair->base));
  }
}

static void check_register_roots(const Checker *checker, const WrittenMap *map, const MirInst *call) {
  const Dag *dag = checker->function->dag;
  RegisterSet roots = 0;
  VEC_FOR_EACH (number, &map->paired) {
    MirPlace place = checker->maps->homes.items[*number].place;
    if (place < REGISTER_LIMIT) roots |= BIT(place);
  }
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

static void check_roots_in_memory(const Checker *checker, const WrittenMap *map, const MirInst *call) {
  if (map->permanent_count != checker->maps->permanent_count)
    check_fail(checker, call, "has a map that leaves out a reference in a local variable");
  const Site *site = call->call->site;
  for (uint32_t i = 1; i < site->pairs.count; i += 2) {
    const Recorded *root = &site->pairs.items[i];
    if (root[-1].kind == RECORDED_CONSTANT) continue;
    for (uint32_t at = 0; root->kind == RECORDED_MEMORY && at < root->size; at += checker->pointer_bytes) {
      MapLocation word = check_slot_location(checker, LOCATION_INDIRECT, root->index, root->value + at);
      if (!root_at(map, map_find_location(&checker->maps->numbers, &word)).naming)
        check_fail(checker, call, "has a map that leaves out the root at %s", location_name(checker, &word));
    }
  }
}

/* ---- What the code needs ---- */

/* Where no site says otherwise; 0 if only a site can say. */
static Vreg usual_base(const Checker *checker, Vreg vreg) {
  const VregInfo *info = mir_vreg(checker->function, vreg);
  return info->base ? info->base : info->flags & VREG_DERIVED ? 0 : vreg;
}

/* A value that is listed with another as its base has that one, even if it is listed as its own too. Returns whether
 * any reference gets another base than its usual one. */
static bool read_listings(Checker *checker, const MirInst *call) {
  const Site *site = call->call->site;
  WrittenMaps *maps = checker->maps;
  bool is_unusual = false;
  maps->visit++;
  for (uint32_t i = 0; i < site->pairs.count; i++) {
    const Recorded *root = &site->pairs.items[i], *listed_base = &site->pairs.items[i & ~1U];
    if (root->kind != RECORDED_OPERAND) continue;
    Vreg vreg = mir_call_operand(call, root->index)->vreg;
    Vreg base = listed_base->kind == RECORDED_OPERAND ? mir_call_operand(call, listed_base->index)->vreg : 0;
    if (base != vreg || maps->listings[vreg].visit != maps->visit) maps->listings[vreg] = (Listing){maps->visit, base};
    is_unusual |= !base || base != usual_base(checker, vreg);
  }
  return is_unusual;
}

/* The base of a reference at this statepoint, or 0 if that is a constant or an address, which never moves. */
static Vreg base_of(const Checker *checker, const MirInst *call, const Demand *demand) {
  const Listing *listing = &checker->maps->listings[demand->vreg];
  bool is_listed = listing->visit == checker->maps->visit;
  Vreg base = is_listed ? listing->base : usual_base(checker, demand->vreg);
  if (!base && !is_listed) check_fail(checker, call, "knows no base for %s", check_demand_name(checker, demand));
  return base && vreg_has(checker, base, VREG_REFERENCE) ? base : 0;
}

static void check_survivor(Checker *checker, const MirInst *call, const Demand *demand, Root root) {
  WrittenMaps *maps = checker->maps;
  if (vreg_has(checker, demand->vreg, VREG_CONSTANT)) return;
  if (demand->vreg == ANY_REFERENCE) {
    if (!root.naming) check_fail(checker, call, "leaves stale %s", check_demand_name(checker, demand));
    return;
  }
  if (!vreg_has(checker, demand->vreg, VREG_REFERENCE)) {
    if (root.naming)
      check_fail(checker, call, "has a map that takes for a reference %s", check_demand_name(checker, demand));
    return;
  }
  if (root.naming && root.size != type_size((MachineType)mir_vreg(checker->function, demand->vreg)->type))
    check_fail(checker, call, "has a map with the wrong size for %s", check_demand_name(checker, demand));
  bool moves = root.naming && root.base != TABLE_ABSENT;
  MirPlace base_place = moves ? maps->homes.items[root.base].place : MIR_NO_PLACE;
  Vreg base = base_of(checker, call, demand);
  if (!base) {
    if (base_place == demand->place)
      check_fail(checker, call, "has a map that takes for a base %s", check_demand_name(checker, demand));
    return;
  }
  if (!moves) check_fail(checker, call, "leaves stale %s", check_demand_name(checker, demand));
  if (base_place == MIR_NO_PLACE)
    check_fail(checker, call, "has the wrong base for %s", check_demand_name(checker, demand));
  if (base != demand->vreg || base_place != demand->place)
    VEC_PUSH(checker->arena, &maps->added, (Demand){base_place, base, root.size, 0, call});
}

static void check_changed_places(Checker *checker, const WrittenMap *map, const MirInst *call) {
  WrittenMaps *maps = checker->maps;
  const DemandSet *demands = &checker->demands;
  VEC_FOR_EACH (place, &demands->changed) {
    uint32_t number = maps->number_of_place[*place], first = demands->places[*place].first;
    Root root = root_at(map, number);
    if (!first && root.naming && root.base == number)
      VEC_PUSH(checker->arena, &maps->added, (Demand){*place, ANY_REFERENCE, root.size, 0, call});
    for (uint32_t i = first; i; i = demands->pool.items[i].next)
      check_survivor(checker, call, &demands->pool.items[i], root);
  }
}

void check_roots(Checker *checker, const MirInst *call) {
  WrittenMaps *maps = checker->maps;
  DemandSet *demands = &checker->demands;
  uint32_t index = table_find(&maps->record_of_call, (String){(const char *)&call, sizeof call});
  if (index == TABLE_ABSENT) check_fail(checker, call, "has no record");
  bool had_listed_bases = maps->has_listed_bases;
  maps->has_listed_bases = read_listings(checker, call);
  if (had_listed_bases || maps->has_listed_bases)
    VEC_FOR_EACH (place, &demands->wanted) demands_touch(demands, *place);

  for (; index != TABLE_ABSENT; index = maps->twins[index])
    for (WrittenMap *map = maps->formats; map < maps->formats + maps->format_count; map++) {
      if (map->entries[index] == TABLE_ABSENT) continue;
      map_decode(&map->table, map->entries[index], true, &maps->record);
      read_roots(checker, map, call, &maps->record);
      check_register_roots(checker, map, call);
      check_roots_in_memory(checker, map, call);
      check_changed_places(checker, map, call);
    }
  while (demands->changed.count) demands->places[VEC_POP(&demands->changed)].has_changed = false;
  while (maps->added.count) demands_add(demands, VEC_POP(&maps->added));
}
