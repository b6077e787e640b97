/* Where a web's objects go into the heap, and what each name may then be in each block.
 *
 * An object is allocated at the first block from which it is nearly sure to escape. Waiting any longer would save
 * nothing, and would keep its fields in registers meanwhile. If that block is the one that defines it, it stays as it
 * is. Where a path that has allocated it meets one that has not, a flag tells them apart, if that costs less than the
 * allocations that it saves. */
#include "opt/escape/web.h"
#include "support/sort.h"

static const float NEARLY_SURE = 0.8F, SELDOM = 0.05F;
static const float ALLOCATION_COST = 24, TEST_COST = 1.5F, FIELD_COST = 0.25F; /* In instructions. */
enum { SWEEPS = 4, MOST_COPIES = 16 };

static bool pin_all(const Web *web) {
  VEC_FOR_EACH (name, &web->names) (*name)->is_pinned = true;
  return false;
}

/* ---- Spots ---- */

static Spot *add_spot(Escape *e, Web *web, Name *name, IrBlockId block) {
  Spot *spot = ARENA_NEW(e->scratch, Spot);
  *spot = (Spot){.name = name, .block = block};
  VEC_PUSH(e->scratch, &web->spots, spot);
  return spot;
}

static void link_spots(Escape *e, Spot *from, Spot *to, float chance) {
  Link *link = ARENA_NEW(e->scratch, Link);
  *link = (Link){from, to, chance, from->out, to->in};
  from->out = to->in = link;
}

static Spot *find_spot(const Escape *e, const Name *name, IrBlockId block) {
  Spot *spot = e->spot_at[block];
  return spot && spot->name == name ? spot : NULL;
}

static Spot *enter_spot(Escape *e, Web *web, Name *name, IrBlockId block) {
  return find_spot(e, name, block) ? e->spot_at[block] : (e->spot_at[block] = add_spot(e, web, name, block));
}

static float chance_of_join(Escape *e, const Use *use) {
  const IrInst *join = ir_inst(e->function, use->user);
  if (join->op == IR_SELECT) return 0.5F;
  uint32_t i = 0;
  while (e->flow.successors[use->block].nodes[i] != join->block) i++;
  e->steps_left -= i;
  return e->frequencies.chances[use->block][i];
}

static void link_successors(Escape *e, Spot *spot) {
  FlowEdges successors = e->flow.successors[spot->block];
  e->steps_left -= successors.count;
  for (uint32_t i = 0; i < successors.count; i++) {
    Spot *next = find_spot(e, spot->name, successors.nodes[i]);
    if (next && next != spot->name->home) link_spots(e, spot, next, e->frequencies.chances[spot->block][i]);
  }
}

static void find_spots(Escape *e, Web *web, Name *name) {
  uint32_t first = web->spots.count;
  e->spot_at[name->home->block] = name->home;
  VEC_FOR_EACH (use, &name->uses) {
    Spot *spot = use->spot = enter_spot(e, web, name, use->block);
    spot->needs_heap |= use_escapes(e, use);
    spot->is_changed |= use->kind == USE_STORE || use->kind == USE_BULK;
    if (use->kind == USE_JOIN && !use_escapes(e, use) && e->steps_left > 0)
      link_spots(e, spot, e->names.of[use->user]->home, chance_of_join(e, use));
  }
  for (uint32_t i = first; i < web->spots.count && e->steps_left > 0; i++) {
    FlowEdges predecessors = e->flow.predecessors[web->spots.items[i]->block];
    e->steps_left -= predecessors.count;
    for (uint32_t p = 0; p < predecessors.count; p++) enter_spot(e, web, name, predecessors.nodes[p]);
  }
  link_successors(e, name->home);
  for (uint32_t i = first; i < web->spots.count; i++) link_successors(e, web->spots.items[i]);
  for (uint32_t i = first; i < web->spots.count; i++) e->spot_at[web->spots.items[i]->block] = NULL;
  e->spot_at[name->home->block] = NULL;
}

static void sort_spots(const Escape *e, Web *web) {
  uint32_t count = web->spots.count;
  uint64_t *order = ARENA_ARRAY(e->scratch, uint64_t, count);
  Spot **found = arena_copy(e->scratch, web->spots.items, count * sizeof(Spot *));
  for (uint32_t i = 0; i < count; i++) order[i] = sort_word(e->flow.rank[found[i]->block], i);
  sort_words(e->scratch, order, count);
  for (uint32_t i = 0; i < count; i++) web->spots.items[i] = found[(uint32_t)order[i]];
}

/* ---- Where the heap is needed ---- */

/* The sweeps do not converge for an object that escapes only after a loop. It had better be virtual in there anyway. */
static void find_chances(const Web *web) {
  bool has_changed = true;
  for (unsigned sweep = 0; sweep < SWEEPS && has_changed; sweep++) {
    has_changed = false;
    for (uint32_t i = web->spots.count; i--;) {
      Spot *spot = web->spots.items[i];
      float sum = spot->needs_heap;
      for (const Link *link = spot->out; link; link = link->next_out) sum += link->chance * link->to->chance;
      has_changed |= MIN(sum, 1) > spot->chance;
      spot->chance = MIN(sum, 1);
    }
  }
}

/* At a loop's header, each turn would ask again whether it had been done. */
static bool can_allocate_at(Escape *e, const Spot *spot) {
  if (spot == spot->name->home && ir_inst(e->function, spot->name->value)->op != IR_PHI) return false;
  return e->flow.loop[spot->block] != spot->block && !escape_is_sealed(e, spot->block);
}

static bool spread_needs(Escape *e, const Web *web) {
  VEC(Spot *) pending = {0};
  bool is_unchanged = true;
  VEC_FOR_EACH (spot, &web->spots) {
    (*spot)->needs_heap = (*spot)->chance >= NEARLY_SURE;
    if ((*spot)->needs_heap) VEC_PUSH(e->scratch, &pending, *spot);
  }
  while (pending.count) {
    const Spot *spot = VEC_POP(&pending);
    bool is_home = spot == spot->name->home, is_met = !is_home;
    for (const Link *link = spot->in; link; link = link->next_in) is_met &= link->from->needs_heap;
    if (is_met || can_allocate_at(e, spot)) continue;
    if (is_home) spot->name->is_pinned = true, is_unchanged = false;
    for (const Link *link = spot->in; link; link = link->next_in) {
      if (!link->from->needs_heap) VEC_PUSH(e->scratch, &pending, link->from);
      link->from->needs_heap = true;
    }
  }
  return is_unchanged;
}

/* Most objects that stay have an escape beside them, and most that go have none at all. Neither needs its liveness. */
static bool place_plainly(Escape *e, Name *name) {
  bool escapes = false;
  VEC_FOR_EACH (use, &name->uses) {
    use->spot = name->home;
    escapes |= use->kind == USE_JOIN || use_escapes(e, use);
    name->is_pinned |= name->size && use_escapes(e, use) && use->block == name->home->block;
    /* The cells of a list would each be allocated one turn late. */
    Name *holder = use->kind == USE_ESCAPE ? escape_holder(&e->names, use) : NULL;
    if (holder && holder->web == name->web) name->is_pinned = holder->is_pinned = true;
  }
  return !escapes;
}

bool escape_place(Escape *e, Web *web) {
  bool is_plain = web->names.count == 1, is_unchanged = true;
  VEC_FOR_EACH (name, &web->names) {
    (*name)->home = add_spot(e, web, *name, ir_inst(e->function, (*name)->value)->block);
    is_plain &= place_plainly(e, *name);
  }
  VEC_FOR_EACH (name, &web->names) is_unchanged &= !(*name)->is_pinned;
  if (is_plain || !is_unchanged) return is_unchanged;
  if (!e->spot_at) {
    e->spot_at = ARENA_ZEROED(e->scratch, Spot *, e->flow.node_count);
    e->frequencies = frequency_guess(e->function, &e->flow, e->scratch);
  }
  VEC_FOR_EACH (name, &web->names) {
    find_spots(e, web, *name);
    if (e->steps_left <= 0) return pin_all(web);
  }
  sort_spots(e, web);
  find_chances(web);
  return spread_needs(e, web);
}

/* ---- States ---- */

static State state_at_definition(const Escape *e, const Name *name) {
  if (name->size) return MAY_BE_VIRTUAL;
  const IrInst *join = ir_inst(e->function, name->value);
  State state = 0;
  for (uint32_t i = join->op == IR_SELECT; i < join->operand_count; i++) {
    const IrConstant *constant = ir_as_constant(e->function, join->operands[i]);
    if (web_member(e, name->web, join->operands[i])) continue;
    state |=
        constant && (constant->kind == IR_CONSTANT_UNDEF || ir_constant_is_zero(constant)) ? MAY_BE_NULL : MAY_BE_REAL;
  }
  return state;
}

static void spread_states(const Escape *e, const Web *web) {
  VEC(Spot *) pending = {0};
  VEC_FOR_EACH (name, &web->names) {
    (*name)->home->arriving = (uint8_t)state_at_definition(e, *name);
    VEC_PUSH(e->scratch, &pending, (*name)->home);
  }
  while (pending.count) {
    Spot *spot = VEC_POP(&pending);
    spot->state = spot_allocates(spot) ? (spot->arriving & ~MAY_BE_VIRTUAL) | MAY_BE_REAL : spot->arriving;
    for (const Link *link = spot->out; link; link = link->next_out) {
      if (spot->state & ~link->to->arriving) VEC_PUSH(e->scratch, &pending, link->to);
      link->to->arriving |= spot->state;
    }
  }
}

/* An allocation that may fail must do so where the program looks for that. One that is given an object needs it.
 * And a function without a strategy may hold references only between its safepoints. */
static bool can_be_delayed(const Escape *e, const IrInst *allocation) {
  if (!e->function->global->strategy && allocation->type->has_references && ir_effects(allocation) & IR_COLLECTS)
    return false;
  if (escape_is_leaf_by_place(e->function, allocation)) return false;
  for (uint32_t i = 1; i < allocation->operand_count; i++)
    if (name_behind(&e->names, allocation->operands[i])) return false;
  const IrPromises *promises = &allocation->call->promises;
  return ir_is_gc_allocation(allocation) || (promises->marks & IR_RETURNS_NONNULL && promises->lacks & IR_UNWINDS);
}

static bool is_like_model(const Escape *e, const Name *name) {
  const IrInst *call = ir_inst(e->function, name->allocation),
               *model = ir_inst(e->function, name->web->model->allocation);
  const IrGlobal *callee = ir_direct_callee(e->function, call);
  if (!callee || callee != ir_direct_callee(e->function, model) || call->operand_count != model->operand_count)
    return false;
  for (uint32_t i = 1; i < (ir_is_gc_allocation(call) ? 2 : call->operand_count); i++) {
    uint64_t own, other;
    if (!ir_match_bits(e->function, call->operands[i], &own) ||
        !ir_match_bits(e->function, model->operands[i], &other) || own != other)
      return false;
  }
  return true;
}

static bool check_allocations(const Escape *e, const Web *web) {
  bool is_unchanged = true, join_allocates = false;
  int64_t copies_left = 0;
  VEC_FOR_EACH (name, &web->names) copies_left += (*name)->size ? MOST_COPIES : 0;
  VEC_FOR_EACH (item, &web->spots) {
    Spot *spot = *item;
    if (!spot_allocates(spot)) continue;
    const Name *maker = spot->name->size ? spot->name : web->model;
    join_allocates |= !spot->name->size;
    if (!copies_left--) return pin_all(web);
    if (!can_be_delayed(e, ir_inst(e->function, maker->allocation)) ||
        (!e->may_mix && spot->arriving != MAY_BE_VIRTUAL))
      spot->name->is_pinned = true, is_unchanged = false;
  }
  VEC_FOR_EACH (name, &web->names)
    if (is_unchanged && join_allocates && (*name)->size && !is_like_model(e, *name)) (*name)->is_pinned = true;
  VEC_FOR_EACH (name, &web->names) is_unchanged &= !(*name)->is_pinned;
  return is_unchanged;
}

/* Whether flags would be carried round a loop that makes none of the objects. No saving covers an unknown number of
 * trips. */
static bool mixes_in_inner_loop(const Escape *e, const Web *web) {
  uint32_t deepest_made = 0, deepest_mixed = 0;
  VEC_FOR_EACH (name, &web->names) {
    uint32_t depth = e->flow.loop_depth[(*name)->home->block];
    if ((*name)->size) deepest_made = MAX(deepest_made, depth);
    if (is_mixed((*name)->home->state)) deepest_mixed = MAX(deepest_mixed, depth);
  }
  return deepest_mixed > deepest_made;
}

static bool does_mixing_pay(const Escape *e, const Web *web) {
  if (mixes_in_inner_loop(e, web)) return false;
  const float *frequencies = e->frequencies.of_block;
  float balance = 0;
  VEC_FOR_EACH (item, &web->names) {
    const Name *name = *item;
    if (name->size) balance += ALLOCATION_COST * frequencies[name->home->block] * (1 - name->home->chance);
    if (is_mixed(name->home->state)) balance -= FIELD_COST * (float)web->fields.count * frequencies[name->home->block];
    VEC_FOR_EACH (use, &name->uses)
      if (use->kind != USE_JOIN && is_mixed(use->spot->state)) balance -= TEST_COST * frequencies[use->block];
  }
  return balance > 0;
}

static bool is_seldom_real(const Escape *e, const Web *web) {
  const float *frequencies = e->frequencies.of_block;
  float made = 0, real = 0;
  VEC_FOR_EACH (spot, &web->spots) real += spot_allocates(*spot) && (*spot)->out ? frequencies[(*spot)->block] : 0;
  VEC_FOR_EACH (name, &web->names) {
    const IrInst *join = ir_inst(e->function, (*name)->value);
    if ((*name)->size) made += frequencies[join->block];
    for (uint32_t i = join->op == IR_SELECT; !(*name)->size && i < join->operand_count; i++)
      if (!web_member(e, web, join->operands[i]) && !ir_as_constant(e->function, join->operands[i]))
        real += frequencies[join->op == IR_PHI ? join->incoming[i] : join->block];
  }
  return real < SELDOM * made;
}

/* An object in the heap may be larger than any of the web's, so an index into it may lead anywhere. */
static bool check_mixing(const Escape *e, Web *web) {
  bool is_any_mixed = false, is_unchanged = true;
  VEC_FOR_EACH (spot, &web->spots) is_any_mixed |= is_mixed((*spot)->state);
  if (!is_any_mixed) return true;
  web->is_seldom_real = is_seldom_real(e, web);
  bool pays = e->may_mix && does_mixing_pay(e, web);
  VEC_FOR_EACH (name, &web->names)
    VEC_FOR_EACH (use, &(*name)->uses)
      if (is_mixed(use->spot->state) && (!pays || use->stride || use->kind == USE_BULK))
        (*name)->is_pinned = true, is_unchanged = false;
  return is_unchanged;
}

bool escape_find_states(Escape *e, Web *web) {
  spread_states(e, web);
  VEC_FOR_EACH (spot, &web->spots) web->has_addresses |= (*spot)->state != MAY_BE_VIRTUAL;
  return check_allocations(e, web) && check_mixing(e, web);
}
