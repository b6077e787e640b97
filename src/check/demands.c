/* Sets of demands. */
#include "check/checker.h"

void demands_add(DemandSet *set, Demand demand) {
  DemandChain *place = &set->places[demand.place];
  for (uint32_t i = place->first; i; i = set->pool.items[i].next) {
    Demand *known = &set->pool.items[i];
    if (known->vreg != demand.vreg) continue;
    known->bytes = MAX(known->bytes, demand.bytes);
    return;
  }
  demands_touch(set, demand.place);
  if (!place->first) {
    place->position = set->wanted.count;
    VEC_PUSH(set->arena, &set->wanted, demand.place);
  }
  demand.next = place->first;
  if (set->unused) {
    place->first = set->unused;
    set->unused = set->pool.items[set->unused].next;
    set->pool.items[place->first] = demand;
  } else {
    place->first = set->pool.count;
    VEC_PUSH(set->arena, &set->pool, demand);
  }
  if (demand.vreg != ANY_REFERENCE) set->counts[demand.vreg]++;
}

void demands_take(DemandSet *set, MirPlace place, DemandVec *out) {
  DemandChain *state = &set->places[place];
  if (!state->first) return;
  demands_touch(set, place);
  MirPlace moved = VEC_POP(&set->wanted);
  set->wanted.items[state->position] = moved;
  set->places[moved].position = state->position;
  while (state->first) {
    uint32_t index = state->first;
    Demand *demand = &set->pool.items[index];
    VEC_PUSH(set->arena, out, *demand);
    if (demand->vreg != ANY_REFERENCE) set->counts[demand->vreg]--;
    state->first = demand->next;
    demand->next = set->unused;
    set->unused = index;
  }
}

void demands_take_all(DemandSet *set, DemandVec *out) {
  while (set->wanted.count) demands_take(set, VEC_LAST(&set->wanted), out);
}
