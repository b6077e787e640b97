/* First each statepoint becomes the call that it wraps, with one pair of scalar live operands for each relocate, and
 * each relocate moves up to just after it. In that form a relocate has no operand: `.relocate.base` is its safepoint,
 * and `.relocate.derived` the number of its pair. A landing pad's relocate becomes a phi of one relocate for each
 * invoke that leads there, and those are in no block.
 *
 * Then each use that a safepoint separates from its definition is given a copy of the bits. Nothing needs the old
 * value of a reference after that, so a relocate can be the value that it names. */
#include "gc/statepoints.h"

#include "gc/references/bases.h"
#include "gc/references/canonicalize.h"
#include "gc/references/scalarize.h"
#include "ir/calls.h"
#include "opt/opt.h"

typedef struct Relocation {
  IrValue value, safepoint, base, derived;
} Relocation;

typedef struct Lowering {
  GcBody body;
  IrFunction *function;
  Arena *scratch;
  const IrType *reference;
  VEC(Relocation) relocations;
  IndexVec safepoints;
} Lowering;

/* ---- From projections to pairs ---- */

/* What a root is relocated as: a plain pointer counts as a reference. */
static const IrType *root_type(const Lowering *l, const IrType *type) {
  return type->has_references ? ir_scalar_type(type) : l->reference;
}

/* One lane of a live operand, as a reference. */
static IrValue scalar_root(Lowering *l, IrValue statepoint, uint32_t index, uint32_t lane) {
  IrFunction *function = l->function;
  IrValue value = ir_live_operands(ir_inst(function, statepoint))[index];
  if (ir_type_of(function, value)->kind == IR_TYPE_VECTOR) {
    if (lane >= ir_type_of(function, value)->count)
      trap_reject(l->scratch->trap, ir_inst(function, statepoint)->position, "a relocated vector has too few lanes");
    value = ir_insert_get_member(function, statepoint, value, lane);
  }
  if (ir_is_reference(ir_type_of(function, value))) return value;
  return IR_INSERT(function, statepoint, IR_ADDRSPACECAST, l->reference, value);
}

static IrValue add_relocation(Lowering *l, IrValue statepoint, IrValue projection, uint32_t lane) {
  IrFunction *function = l->function;
  const IrInst *inst = ir_inst(function, statepoint);
  uint32_t base_index = ir_inst(function, projection)->relocate.base;
  uint32_t derived_index = ir_inst(function, projection)->relocate.derived;
  if (!gc_is_safepoint(inst) || MAX(base_index, derived_index) >= inst->call->live_count)
    trap_reject(l->scratch->trap, ir_inst(function, projection)->position,
                "each invoke that unwinds to this gc.relocate must be a statepoint that lists what it names");
  IrValue derived = scalar_root(l, statepoint, derived_index, lane);
  IrValue base = base_index == derived_index ? derived : scalar_root(l, statepoint, base_index, lane);
  const IrType *type = root_type(l, ir_type_of(function, projection));
  if (ir_type_of(function, derived) != type || ir_type_of(function, base) != type)
    trap_reject(l->scratch->trap, ir_inst(function, projection)->position,
                "a narrow reference can be relocated only as one, and with one for its base");
  IrValue value = ir_add_inst(function, IR_GC_RELOCATE, type, NULL, 0);
  ir_inst(function, value)->position = ir_inst(function, projection)->position;
  ir_inst(function, value)->relocate.base = statepoint;
  ir_inst(function, value)->relocate.derived = ir_inst(function, statepoint)->call->pair_count++;
  VEC_PUSH(l->scratch, &l->relocations, (Relocation){value, statepoint, base, derived});
  return value;
}

static IrValue relocate_lane(Lowering *l, IrValue anchor, IrValue projection, uint32_t lane) {
  IrFunction *function = l->function;
  IrValue token = ir_inst(function, projection)->operands[0];
  if (ir_inst(function, token)->op != IR_LANDINGPAD) {
    IrValue value = add_relocation(l, token, projection, lane);
    ir_link_before(function, anchor, value);
    return value;
  }
  IrBlockId pad = ir_inst(function, token)->block;
  FlowEdges invokes = l->body.flow.predecessors[pad];
  IrValue phi = ir_insert_phi(function, pad, root_type(l, ir_type_of(function, projection)), invokes.count);
  for (uint32_t i = 0; i < invokes.count; i++) {
    IrValue value = add_relocation(l, ir_block(function, invokes.nodes[i])->last, projection, lane);
    ir_inst(function, phi)->operands[i] = value;
    ir_inst(function, phi)->incoming[i] = invokes.nodes[i];
  }
  return phi;
}

static IrValue replace_projection(Lowering *l, IrValue projection) {
  IrFunction *function = l->function;
  const IrType *type = ir_type_of(function, projection);
  IrValue token = ir_inst(function, projection)->operands[0];
  if (ir_inst(function, token)->op != IR_LANDINGPAD && !gc_is_safepoint(ir_inst(function, token)))
    return ir_zero(function, type);
  if (ir_inst(function, projection)->op == IR_GC_RESULT) return token;

  IrValue anchor = gc_after_definition(&l->body, token);
  bool is_vector = type->kind == IR_TYPE_VECTOR;
  IrValue whole = is_vector ? ir_zero(function, type) : 0;
  for (uint32_t lane = 0; lane < (is_vector ? type->count : 1); lane++) {
    IrValue value = relocate_lane(l, anchor, projection, lane);
    if (!type->has_references) value = IR_INSERT(function, anchor, IR_ADDRSPACECAST, ir_scalar_type(type), value);
    whole = is_vector ? ir_insert_set_member(function, anchor, whole, lane, value) : value;
  }
  return whole;
}

/* Keeps the allocas among a safepoint's live operands, after room for its pairs. One in the managed address space
 * is an object rather than a slot, and one that is rooted is reported anyway. */
static void make_room_for_pairs(Lowering *l, IrValue safepoint) {
  IrFunction *function = l->function;
  IrInst *inst = ir_inst(function, safepoint);
  IrCall *call = inst->call;
  IrValue *live = ir_live_operands(inst);
  uint32_t slot_count = 0;
  for (uint32_t i = 0; i < call->live_count; i++) {
    const IrInst *slot = ir_inst(function, live[i]);
    if (slot->op == IR_ALLOCA && !(slot->flags & IR_ROOTED) &&
        (!slot->type->has_references || slot->element_type->has_references))
      live[slot_count++] = live[i];
  }
  IrValue *slots =
      gc_resize_live_operands(function, safepoint, 2 * call->pair_count + slot_count) + 2 * (size_t)call->pair_count;
  memmove(slots, live, slot_count * sizeof(IrValue));
  call->safepoint = IR_LISTED_SAFEPOINT;
  call->tail = IR_NO_TAIL_MARK;
  inst->type = call->signature.type->element;
}

static void reject_tokens(const Lowering *l) {
  const IrFunction *function = l->function;
  VEC_FOR_EACH (inst, &function->insts) {
    if (inst->op == IR_GC_RESULT || inst->op == IR_GC_RELOCATE) continue;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      const IrInst *operand = ir_inst(function, inst->operands[i]);
      if (gc_is_safepoint(operand) && operand->call->safepoint == IR_STATEPOINT)
        trap_reject(l->scratch->trap, inst->position, "only gc.result and gc.relocate can use a statepoint's token");
    }
  }
}

static IrValue *pair_of(const Lowering *l, IrValue relocate) {
  const IrInst *inst = ir_inst(l->function, relocate);
  return ir_live_operands(ir_inst(l->function, inst->relocate.base)) + 2 * (size_t)inst->relocate.derived;
}

static Lowering list_pairs(IrFunction *function, Arena *scratch) {
  Lowering l = {.body = gc_analyze_body(function, scratch), .function = function, .scratch = scratch};
  l.reference = ir_pointer_type(function->module, scratch->trap, IR_MANAGED_SPACE);
  reject_tokens(&l);
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (gc_is_safepoint(inst))
      VEC_PUSH(scratch, &l.safepoints, value);
    else if (inst->op == IR_GC_RESULT || inst->op == IR_GC_RELOCATE)
      replacements[value] = replace_projection(&l, value);
  }
  VEC_FOR_EACH (safepoint, &l.safepoints) make_room_for_pairs(&l, *safepoint);
  VEC_FOR_EACH (relocation, &l.relocations) {
    IrValue *pair = pair_of(&l, relocation->value);
    pair[0] = relocation->base;
    pair[1] = relocation->derived;
  }
  ir_apply_replacements(function, replacements, count);
  return l;
}

/* ---- Unrelocated uses ---- */

static void copy_unrelocated_uses(Lowering *l) {
  IrFunction *function = l->function;
  GcUses uses = gc_find_crossings(&l->body, false);
  if (!uses.count) return;
  IrValue *stale = ARENA_ZEROED(l->scratch, IrValue, function->insts.count);
  IrValue *revived = ARENA_ZEROED(l->scratch, IrValue, function->insts.count);
  IrValue *revived_for = ARENA_ZEROED(l->scratch, IrValue, function->insts.count);
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(&l->body, *use);
    gc_make_stale(&l->body, *use, stale);
    const IrInst *user = ir_inst(function, use->user);
    if (!gc_is_safepoint(user) || user->operands + use->index < ir_deopt_operands(user)) continue;

    /* A root is reported and changed, whatever its past, so it cannot be the copy that other uses share. */
    if (revived_for[value] != use->user)
      revived[value] = IR_INSERT(function, use->user, IR_COPY, ir_type_of(function, value), stale[value]);
    revived_for[value] = use->user;
    *gc_operand(&l->body, *use) = revived[value];
  }
}

/* ---- Removing the relocates ---- */

static IrValue *plan_replacements(const Lowering *l) {
  IrValue *replacements = ARENA_ZEROED(l->scratch, IrValue, l->function->insts.count);
  VEC_FOR_EACH (relocation, &l->relocations) replacements[relocation->value] = pair_of(l, relocation->value)[1];
  opt_find_trivial_phis(l->function, replacements, l->scratch);
  return replacements;
}

/* The base that one safepoint gives a value. */
typedef struct Claim {
  IrValue safepoint, base;
} Claim;

/* Finds the values that, with the relocates gone, would have two bases at one safepoint. A base is its own, so that
 * counts as one. Copying them makes fewer values equal, bases among them, so when it `copies` it trusts only bases that
 * are equal as they stand. */
static bool find_conflicts(Lowering *l, IrValue *replacements, bool copies) {
  IrFunction *function = l->function;
  Claim *claims = ARENA_ZEROED(l->scratch, Claim, function->insts.count);
  VEC_FOR_EACH (safepoint, &l->safepoints) {
    IrValue *pairs = ir_live_operands(ir_inst(function, *safepoint));
    IrValue *end = pairs + 2 * (size_t)ir_inst(function, *safepoint)->call->pair_count;
    for (IrValue *pair = pairs; pair != end; pair += 2)
      claims[ir_resolve(replacements, pair[0])] = (Claim){*safepoint, 0};
    for (IrValue *pair = pairs; pair != end; pair += 2) {
      IrValue derived = ir_resolve(replacements, pair[1]), base = copies ? pair[0] : ir_resolve(replacements, pair[0]);
      if (base == (copies ? pair[1] : derived)) base = 0;
      if (claims[derived].safepoint != *safepoint) claims[derived] = (Claim){*safepoint, base};
      if (claims[derived].base == base || !base || ir_as_constant(function, derived)) continue;
      if (!copies) return true;
      pair[1] = IR_INSERT(function, *safepoint, IR_COPY, ir_type_of(function, pair[1]), pair[1]);
    }
  }
  return false;
}

static bool same_constant_pair(const IrFunction *function, const IrValue *a, const IrValue *b) {
  uint64_t words[4];
  return ir_match_bits(function, a[0], &words[0]) && ir_match_bits(function, a[1], &words[1]) &&
         ir_match_bits(function, b[0], &words[2]) && ir_match_bits(function, b[1], &words[3]) && words[0] == words[2] &&
         words[1] == words[3];
}

typedef struct Listing {
  IndexVec operands;
  IrValue *listed_at;     /* For each value, the last safepoint that listed it as derived. */
  uint32_t last_constant; /* The end in `operands` of the last constant pair, or 0. */
} Listing;

static void list_pair(Lowering *l, Listing *listing, IrValue safepoint, IrValue base, IrValue derived) {
  const IrFunction *function = l->function;
  if (listing->listed_at[derived] == safepoint || ir_is_static_alloca(function, ir_inst(function, derived))) return;
  listing->listed_at[derived] = safepoint;
  if (ir_is_static_alloca(function, ir_inst(function, base))) base = ir_zero(l->function, l->reference);
  if (ir_as_constant(function, derived)) {
    if (listing->last_constant &&
        same_constant_pair(function, listing->operands.items + listing->last_constant - 2, (IrValue[]){base, derived}))
      return;
    listing->last_constant = listing->operands.count + 2;
  }
  VEC_PUSH(l->scratch, &listing->operands, base);
  VEC_PUSH(l->scratch, &listing->operands, derived);
}

/* Lists each root once, those in deopt state included. */
static void settle_roots(Lowering *l) {
  IrFunction *function = l->function;
  Listing listing = {.listed_at = ARENA_ZEROED(l->scratch, IrValue, function->insts.count)};
  VEC_FOR_EACH (safepoint, &l->safepoints) {
    IrCall *call = ir_inst(function, *safepoint)->call;
    const IrValue *deopt = ir_deopt_operands(ir_inst(function, *safepoint)), *live = deopt + call->deopt_count;
    listing.operands.count = listing.last_constant = 0;
    uint32_t i = 0;
    for (; i < 2 * call->pair_count; i += 2) list_pair(l, &listing, *safepoint, live[i], live[i + 1]);
    for (uint32_t d = 0; d < call->deopt_count && function->global->strategy != IR_GC_NONE; d++)
      if (ir_is_reference(ir_type_of(function, deopt[d]))) list_pair(l, &listing, *safepoint, deopt[d], deopt[d]);
    call->pair_count = listing.operands.count / 2;
    for (; i < call->live_count; i++) {
      if (listing.listed_at[live[i]] != *safepoint) VEC_PUSH(l->scratch, &listing.operands, live[i]);
      listing.listed_at[live[i]] = *safepoint;
    }
    IrValue *settled = gc_resize_live_operands(function, *safepoint, listing.operands.count);
    for (i = 0; i < listing.operands.count; i++) settled[i] = listing.operands.items[i];
  }
}

static void remove_relocates(const Lowering *l, IrValue *replacements, uint32_t count) {
  ir_apply_replacements(l->function, replacements, count);
  VEC_FOR_EACH (relocation, &l->relocations) ir_remove(l->function, relocation->value);
}

void gc_list_statepoints(IrFunction *function, Arena *scratch) {
  Lowering l = list_pairs(function, scratch);
  gc_canonicalize_references(function, scratch);
  bool has_composites = false;
  VEC_FOR_EACH (inst, &function->insts) has_composites |= inst->op != IR_NOP && gc_is_composite(inst->type);
  if (has_composites) gc_scalarize(&l.body);
  if (function->global->strategy != IR_GC_NONE) copy_unrelocated_uses(&l);

  IrValue *replacements = plan_replacements(&l);
  if (find_conflicts(&l, replacements, false)) {
    find_conflicts(&l, replacements, true);
    replacements = plan_replacements(&l);
  }
  remove_relocates(&l, replacements, function->insts.count);
  settle_roots(&l);
}

/* ---- Implied safepoints. They have no pairs, so a derived pointer must show its base by how it is computed. ---- */

enum { MOST_ANCESTORS = 32 };

/* A reference, and all that getelementptrs, phis and selects make it from. */
typedef struct Ancestry {
  uint32_t count;
  IrValue values[MOST_ANCESTORS];
} Ancestry;

static bool has_ancestor(const Ancestry *ancestry, IrValue value) {
  for (uint32_t i = 0; i < ancestry->count; i++)
    if (ancestry->values[i] == value) return true;
  return false;
}

static bool has_parents(const IrInst *inst) {
  return gc_is_derivation(inst) || inst->op == IR_PHI || inst->op == IR_SELECT;
}

/* Returns false if there are too many. */
static bool trace_ancestry(const IrFunction *function, IrValue *same, IrValue value, Ancestry *ancestry) {
  *ancestry = (Ancestry){1, {ir_resolve(same, value)}};
  for (uint32_t done = 0; done < ancestry->count; done++) {
    const IrInst *inst = ir_inst(function, ancestry->values[done]);
    uint32_t end = !has_parents(inst) ? 0 : inst->op == IR_GEP ? 1 : inst->operand_count;
    if (end > MOST_ANCESTORS) return false;
    for (uint32_t i = inst->op == IR_SELECT; i < end; i++) {
      IrValue parent = ir_resolve(same, inst->operands[i]);
      if (has_ancestor(ancestry, parent) || ir_as_constant(function, parent)) continue;
      if (ancestry->count == MOST_ANCESTORS) return false;
      ancestry->values[ancestry->count++] = parent;
    }
  }
  return true;
}

/* It does if it starts from nothing but what the base does. */
static bool shows_base(const IrFunction *function, IrValue *same, IrValue base, IrValue derived) {
  if (derived == base || ir_as_constant(function, derived)) return true;
  if (gc_is_derivation(ir_inst(function, derived)) && ir_inst(function, derived)->operands[0] == base) return true;
  Ancestry of_base, of_derived;
  if (!trace_ancestry(function, same, base, &of_base) || !trace_ancestry(function, same, derived, &of_derived))
    return false;
  for (uint32_t i = 0; i < of_derived.count; i++)
    if (!has_parents(ir_inst(function, of_derived.values[i])) && !has_ancestor(&of_base, of_derived.values[i]))
      return false;
  return true;
}

/* As the object of a bump allocator does. */
static bool looks_derived(const IrFunction *function, IrValue *same, IrValue base) {
  if (ir_inst(function, base)->flags & IR_IS_BASE) return false;
  Ancestry ancestry;
  trace_ancestry(function, same, base, &ancestry);
  for (uint32_t i = 0; i < ancestry.count; i++) {
    const IrInst *inst = ir_inst(function, ancestry.values[i]);
    if (inst->op == IR_GEP && !(inst->flags & IR_IS_BASE)) return true;
  }
  return false;
}

/* Has the instructions say what a pair says: that one is a base, and that the other is derived from it. */
static void spell_out_pair(IrFunction *function, IrValue *same, IrValue safepoint, IrValue *pair) {
  IrValue base = pair[0], derived = pair[1];
  const IrType *word = ir_word_type(function);
  if (!ir_as_constant(function, derived) && looks_derived(function, same, base)) {
    pair[0] = ir_insert_base(function, safepoint, base);
  } else if (shows_base(function, same, base, derived)) {
    return;
  }
  pair[1] = pair[0];
  if (derived != base)
    pair[1] =
        ir_insert_offset(function, safepoint, pair[0], gc_insert_distance(function, safepoint, word, base, derived));
  const IrInst *call = ir_inst(function, safepoint);
  for (uint32_t i = 0; i < call->call->deopt_count; i++)
    if (ir_deopt_operands(call)[i] == derived) ir_deopt_operands(call)[i] = pair[1];
}

void gc_imply_statepoints(IrFunction *function, Arena *scratch) {
  Lowering l = list_pairs(function, scratch);
  IrValue *same = plan_replacements(&l);
  VEC_FOR_EACH (relocation, &l.relocations)
    spell_out_pair(function, same, relocation->safepoint, pair_of(&l, relocation->value));
  remove_relocates(&l, plan_replacements(&l), function->insts.count);
  VEC_FOR_EACH (safepoint, &l.safepoints) {
    IrCall *call = ir_inst(function, *safepoint)->call;
    IrValue *live = ir_live_operands(ir_inst(function, *safepoint));
    uint32_t slot_count = call->live_count - 2 * call->pair_count;
    memmove(live, live + 2 * (size_t)call->pair_count, slot_count * sizeof(IrValue));
    gc_resize_live_operands(function, *safepoint, slot_count);
    call->pair_count = 0;
    call->safepoint = IR_IMPLIED_SAFEPOINT;
  }
}
