/* Derives each statepoint's roots from the liveness of references, as a difference from the statepoint before.
 *
 * A place is a register or a spill slot, and holds at most one live reference. Most roots are their own base and
 * sit in their slots, so they are touched only when they are born and when they die. The others (those in
 * registers, derived pointers, and a statepoint's own pairs) are laid over these for one statepoint, and taken off
 * again. So a long run of calls with many live references costs their sum, not their product. */
#include "emit/emitter.h"
#include "emit/locations.h"

typedef struct RootState {
  MirPlace base;     /* Of the reference that it holds now, or MIR_NO_PLACE. */
  MirPlace reported; /* The same, as of the last statepoint. */
  uint8_t size, reported_size;
  bool is_listed; /* In `changed`. */
} RootState;

typedef struct Overlay {
  MirPlace place, old_base;
  uint8_t old_size;
} Overlay;

typedef VEC(RootChange) RootChanges;

typedef struct RootTracker {
  const MirFunction *function;
  Arena *arena;
  const MirBlock *block;
  const MirInst *reached; /* The first instruction of `block` not yet followed; NULL before the first. */
  bool is_started;

  RootState *places;
  IndexVec changed;
  IndexVec live, derived; /* May hold references that have since died. */
  bool *is_live;
  VEC(Overlay) overlays;
  RootChanges in_memory; /* The last statepoint's own pairs in memory, which the next removes. */
} RootTracker;

RootTracker *roots_create(const MirFunction *function, Arena *arena) {
  RootTracker *roots = ARENA_NEW(arena, RootTracker);
  uint32_t place_count = mir_place_count(function);
  roots->function = function;
  roots->arena = arena;
  roots->is_live = ARENA_ZEROED(arena, bool, function->vregs.count);
  roots->places = ARENA_ARRAY(arena, RootState, place_count);
  for (MirPlace place = 0; place < place_count; place++)
    roots->places[place] = (RootState){.base = MIR_NO_PLACE, .reported = MIR_NO_PLACE};
  return roots;
}

static bool has_changed(const RootState *state) {
  return state->base != state->reported || (state->base != MIR_NO_PLACE && state->size != state->reported_size);
}

static void set_base(RootTracker *roots, MirPlace place, MirPlace base, uint8_t size) {
  RootState *state = &roots->places[place];
  state->base = base;
  state->size = size;
  if (state->is_listed || !has_changed(state)) return;
  state->is_listed = true;
  VEC_PUSH(roots->arena, &roots->changed, place);
}

static uint8_t size_of(const RootTracker *roots, Vreg vreg) {
  return (uint8_t)type_size((MachineType)mir_vreg(roots->function, vreg)->type);
}

static void overlay(RootTracker *roots, MirPlace place, Vreg vreg, MirPlace base) {
  const RootState *state = &roots->places[place];
  VEC_PUSH(roots->arena, &roots->overlays, (Overlay){place, state->base, state->size});
  set_base(roots, place, base, size_of(roots, vreg));
}

static MirPlace slot_of(const RootTracker *roots, Vreg vreg) {
  SlotId slot = mir_vreg(roots->function, vreg)->slot;
  return slot ? mir_slot_place(slot) : MIR_NO_PLACE;
}

static void set_live(RootTracker *roots, Vreg vreg, bool is_live) {
  const VregInfo *info = mir_vreg(roots->function, vreg);
  if (!(info->flags & VREG_REFERENCE) || roots->is_live[vreg] == is_live) return;
  roots->is_live[vreg] = is_live;
  MirPlace slot = slot_of(roots, vreg);
  if (slot != MIR_NO_PLACE) set_base(roots, slot, is_live ? slot : MIR_NO_PLACE, size_of(roots, vreg));
  if (!is_live) return;
  VEC_PUSH(roots->arena, &roots->live, vreg);
  if (info->base) VEC_PUSH(roots->arena, &roots->derived, vreg);
}

void roots_enter_block(RootTracker *roots, const MirBlock *block) {
  roots->block = block;
  roots->reached = NULL;
}

static void end_uses(RootTracker *roots, const MirInst *inst, MirRole role) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (inst->operands[i].role == role && inst->operands[i].is_last) set_live(roots, inst->operands[i].vreg, false);
}

static void follow(RootTracker *roots, const MirInst *inst) {
  if (mir_is_move(inst)) return;
  uint32_t count = inst->opcode == MIR_PHI ? 1 : inst->operand_count;
  for (uint32_t i = 0; i < count; i++)
    if (!mir_is_def(&inst->operands[i]) && inst->operands[i].is_last) set_live(roots, inst->operands[i].vreg, false);
  for (uint32_t i = 0; i < count; i++)
    if (mir_is_def(&inst->operands[i]) && !inst->operands[i].is_last) set_live(roots, inst->operands[i].vreg, true);
}

/* Blocks with no statepoint are never followed. */
static void follow_until(RootTracker *roots, const MirInst *statepoint) {
  if (!roots->reached) {
    VEC_FOR_EACH (vreg, &roots->live) set_live(roots, *vreg, false);
    roots->live.count = roots->derived.count = 0;
    VEC_FOR_EACH (vreg, &roots->block->live_references) set_live(roots, *vreg, true);
    roots->reached = roots->block->first;
  }
  for (; roots->reached != statepoint; roots->reached = roots->reached->next) follow(roots, roots->reached);
  end_uses(roots, statepoint, MIR_USE);
}

static const RegisterRoot *find_in_register(const MirSite *site, Vreg vreg) {
  VEC_FOR_EACH (root, &site->register_roots)
    if (root->vreg == vreg) return root;
  return NULL;
}

/* Gives every copy of a live reference the same base. */
static void overlay_copies(RootTracker *roots, const MirSite *site, Vreg vreg, MirPlace base) {
  const RegisterRoot *held = find_in_register(site, vreg);
  if (held) overlay(roots, held->reg, vreg, base);
  if (!held || held->is_in_slot) overlay(roots, slot_of(roots, vreg), vreg, base);
}

static void overlay_base(RootTracker *roots, const MirSite *site, Vreg vreg, Vreg base) {
  if (!roots->is_live[base])
    trap_bug(roots->arena->trap, "v%u lives across a safepoint without its base, v%u", vreg, base);
  const RegisterRoot *held = find_in_register(site, base);
  overlay_copies(roots, site, vreg, held ? held->reg : slot_of(roots, base));
}

static void overlay_references(RootTracker *roots, const MirSite *site) {
  VEC_FOR_EACH (root, &site->register_roots) {
    overlay(roots, root->reg, root->vreg, root->reg);
    if (!root->is_in_slot && slot_of(roots, root->vreg) != MIR_NO_PLACE)
      overlay(roots, slot_of(roots, root->vreg), root->vreg, MIR_NO_PLACE);
  }
  uint32_t kept = 0;
  VEC_FOR_EACH (vreg, &roots->derived)
    if (roots->is_live[*vreg]) roots->derived.items[kept++] = *vreg;
  roots->derived.count = kept;
  if (!site->call.site->implies_roots) return;
  VEC_FOR_EACH (vreg, &roots->derived) overlay_base(roots, site, *vreg, mir_vreg(roots->function, *vreg)->base);
}

static bool is_tracked(const RootTracker *roots, const MirInst *statepoint, const Recorded *recorded) {
  return recorded->kind == RECORDED_OPERAND && roots->is_live[mir_call_operand(statepoint, recorded->index)->vreg];
}

/* Returns the pairs that no place stands for. */
static RootChanges overlay_pairs(RootTracker *roots, const MirInst *statepoint, CodeRecord *record) {
  RootChanges in_memory = {0};
  for (uint32_t i = 0; i < record->site->pairs.count; i += 2) {
    const Recorded *base = &record->site->pairs.items[i], *derived = base + 1;
    if (derived->kind == RECORDED_CONSTANT) {
      record->constant_pairs |= !derived->value;
    } else if (is_tracked(roots, statepoint, derived) && is_tracked(roots, statepoint, base)) {
      Vreg vreg = mir_call_operand(statepoint, derived->index)->vreg;
      Vreg base_vreg = mir_call_operand(statepoint, base->index)->vreg;
      if (vreg != base_vreg) overlay_base(roots, mir_site(statepoint), vreg, base_vreg);
    } else if (is_tracked(roots, statepoint, derived)) { /* Its base never moves, so nor does it. */
      overlay_copies(roots, mir_site(statepoint), mir_call_operand(statepoint, derived->index)->vreg, MIR_NO_PLACE);
    } else if (derived->kind == RECORDED_MEMORY && base->kind != RECORDED_CONSTANT) {
      VEC_PUSH(roots->arena, &in_memory,
               (RootChange){true, locate_recorded(roots->function, statepoint, base),
                            locate_recorded(roots->function, statepoint, derived)});
    }
  }
  return in_memory;
}

static void add_rooted_allocas(RootTracker *roots, RootChanges *changes) {
  const Dag *dag = roots->function->dag;
  for (SlotId slot = 0; slot < dag->slots.count; slot++)
    VEC_FOR_EACH (root, &dag->slots.items[slot].roots) {
      uint32_t size = type_size(*root & SLOT_NARROW_ROOT ? TYPE_I32 : dag->target->pointer_type);
      MapLocation location = locate_in_slot(roots->function, slot, *root & ~SLOT_NARROW_ROOT, size);
      VEC_PUSH(roots->arena, changes, (RootChange){true, location, location});
    }
}

static RootChange change_of(const RootTracker *roots, bool is_added, MirPlace base, MirPlace place, uint32_t size) {
  return (RootChange){is_added, locate_place(roots->function, base, size), locate_place(roots->function, place, size)};
}

static void list_changes(RootTracker *roots, RootChanges *changes) {
  VEC_FOR_EACH (place, &roots->changed) {
    const RootState *state = &roots->places[*place];
    if (state->reported != MIR_NO_PLACE && has_changed(state))
      VEC_PUSH(roots->arena, changes, change_of(roots, false, state->reported, *place, state->reported_size));
  }
  VEC_FOR_EACH (place, &roots->changed) {
    RootState *state = &roots->places[*place];
    if (state->base != MIR_NO_PLACE && has_changed(state))
      VEC_PUSH(roots->arena, changes, change_of(roots, true, state->base, *place, state->size));
    state->reported = state->base;
    state->reported_size = state->size;
    state->is_listed = false;
  }
  roots->changed.count = 0;
}

void roots_describe(RootTracker *roots, const MirInst *statepoint, CodeRecord *record) {
  follow_until(roots, statepoint);
  overlay_references(roots, mir_site(statepoint));
  RootChanges in_memory = overlay_pairs(roots, statepoint, record), changes = {0};

  VEC_FOR_EACH (pair, &roots->in_memory)
    VEC_PUSH(roots->arena, &changes, (RootChange){false, pair->base, pair->derived});
  list_changes(roots, &changes);
  VEC_FOR_EACH (pair, &in_memory) VEC_PUSH(roots->arena, &changes, *pair);
  if (!roots->is_started) add_rooted_allocas(roots, &changes);
  roots->is_started = true;
  roots->in_memory = in_memory;
  record->changes = changes.items;
  record->change_count = changes.count;

  while (roots->overlays.count) {
    Overlay top = VEC_POP(&roots->overlays);
    set_base(roots, top.place, top.old_base, top.old_size);
  }
}
