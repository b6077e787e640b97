/* Promotion of allocas. One whose accesses all have one type and place is a variable as it stands. For the others,
 * copies, fills and accesses of whole aggregates are first expanded into scalar loads and stores, and the alloca is
 * then cut into pieces that are variables. */
#include "ir/edit.h"
#include "ir/records.h"
#include "opt/opt.h"
#include "opt/scalar/split_access.h"
#include "opt/scalar/sroa/chosen_copies.h"
#include "opt/scalar/sroa/promotion.h"
#include "support/padded.h"

enum {
  MAX_ADDRESS_DEPTH = 32, /* Of getelementptrs that are each used before they are defined. */
  /* A round promotes the variables that hold allocas' addresses, and so enables the next. */
  MAX_ROUNDS = 5,
};

/* ---- Which allocas can go ---- */

/* One in a loop will do as well. Unless its address escapes, only the memory of its latest run can be reached. */
static void consider(Promotion *p, IrValue value) {
  const IrInst *inst = ir_inst(p->function, value);
  uint64_t count;
  if (!ir_match_bits(p->function, inst->operands[0], &count)) return;
  if (!count || count > INT32_MAX || MIN(inst->element_type->size, UINT32_MAX) * count > INT32_MAX) return;
  if (inst->flags & IR_ROOTED || inst->detail == OPT_LEFT_IN_MEMORY) return;
  const IrType *type = inst->element_type;
  if (count > 1) type = ir_array_type(p->function->module, p->scratch->trap, type, count);
  VEC_PUSH(p->scratch, &p->candidates, (Candidate){.alloca = value, .type = type});
}

static bool may_be_step(const IrInst *inst) { return (inst->op == IR_GEP) | (inst->op == IR_BITCAST); }

static void find_candidates(Promotion *p) {
  IrValue *allocas = ARENA_ARRAY(p->scratch, IrValue, p->old_count),
          *steps = ARENA_ARRAY(p->scratch, IrValue, p->old_count);
  uint32_t count = 0, step_count = 0;
  const IrInst *insts = p->function->insts.items;
  for (IrValue value = 1, end = p->old_count; value < end; value++) {
    push_if(insts[value].op == IR_ALLOCA, allocas, &count, value);
    push_if(may_be_step(&insts[value]), steps, &step_count, value);
  }
  p->steps = (IndexVec){steps, step_count, step_count};
  VEC_START(p->scratch, &p->candidates, count);
  for (uint32_t i = 0; i < count; i++) consider(p, allocas[i]);
  p->hopeful_count = p->candidates.count;
}

static bool is_address_step(const IrInst *inst) { return may_be_step(inst) && inst->type->kind == IR_TYPE_POINTER; }

/* The values before `user` have been located already. */
static Spot locate(Promotion *p, IrValue value, IrValue user, unsigned depth) {
  const IrInst *inst = ir_inst(p->function, value);
  if (value < user || !is_address_step(inst) || p->spots[value].candidate) return p->spots[value];
  p->is_lost |= depth == MAX_ADDRESS_DEPTH;
  if (p->is_lost) return (Spot){0};
  Spot spot = locate(p, inst->operands[0], user, depth + 1);
  int64_t bytes = 0;
  if (!spot.candidate || (inst->op == IR_GEP && !ir_match_offset(p->function, inst, &bytes))) return (Spot){0};
  Candidate *candidate = &p->candidates.items[spot.candidate - 1];
  if ((uint64_t)bytes + spot.offset > candidate->type->size) return (Spot){0};
  p->has_idle_step |= !bytes;
  VEC_PUSH(p->scratch, &p->leftovers, (Access){value, 0, spot.candidate - 1});
  return p->spots[value] = (Spot){spot.candidate, (uint32_t)(spot.offset + bytes)};
}

/* Records a use of a pointer into a candidate, or returns false if it is one that keeps the alloca in memory. */
static bool note_use(Promotion *p, IrValue user, uint32_t operand, Spot spot) {
  const IrInst *inst = ir_inst(p->function, user);
  Candidate *candidate = &p->candidates.items[spot.candidate - 1];
  Access access = {user, spot.offset, spot.candidate - 1};
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  uint64_t size;
  if (inst->op == IR_CALL && (intrinsic == IR_INTRINSIC_LIFETIME_START || intrinsic == IR_INTRINSIC_LIFETIME_END)) {
    VEC_PUSH(p->scratch, &p->leftovers, access);
    return true;
  }
  if (inst->op == IR_LOAD || inst->op == IR_STORE) {
    candidate->is_stored |= operand == 1;
    if (operand == 1 || (inst->flags & IR_VOLATILE) || inst->ordering != IR_NOT_ATOMIC) return false;
    const IrType *type = accessed_type(p->function, inst);
    if (!candidate->access_type) candidate->access_type = type;
    candidate->is_mixed |= access.offset || type != candidate->access_type;
    candidate->has_bulk_access |= opt_is_bulk_type(type);
    if (UNLIKELY(is_long_vector(type)) && !candidate->type->has_references) candidate->vector = type;
    size = ir_store_size(type);
  } else if (opt_match_bulk_call(p->function, inst, &size)) {
    candidate->is_mixed = candidate->has_bulk_access = true;
  } else {
    if (inst->op == IR_PHI) VEC_PUSH(p->scratch, &p->phis, user);
    return false;
  }
  VEC_PUSH(p->scratch, &p->accesses, access);
  candidate->accesses.capacity++;
  return size <= candidate->type->size - access.offset;
}

static void note_uses(Promotion *p, IrValue user) {
  const IrInst *inst = ir_inst(p->function, user);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Spot spot = p->spots[inst->operands[i]];
    if (!spot.candidate) continue;
    Candidate *candidate = &p->candidates.items[spot.candidate - 1];
    if (candidate->escapes || note_use(p, user, i, spot)) continue;
    candidate->escapes = true;
    p->hopeful_count--;
  }
}

static inline bool is_user(const IrFunction *function, const Spot *spots, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  const IrValue *operands = or_zero(inst->operands, inst->operand_count);
  uint32_t used = 0;
  FOR_EACH_PADDED(i, inst->operand_count, 2, used |= spots[operands[i]].candidate);
  return (used != 0) & !spots[value].candidate;
}

/* Of the values before `first_new`, only those that were users already are looked at. */
static void find_uses(Promotion *p, IrValue first_new) {
  const IrFunction *function = p->function;
  Spot *spots = p->spots = ARENA_ZEROED(p->scratch, Spot, p->old_count);
  for (uint32_t i = 0; i < p->candidates.count; i++) spots[p->candidates.items[i].alloca].candidate = i + 1;
  VEC_START(p->scratch, &p->leftovers, p->steps.count + 2 * p->candidates.count);
  VEC_FOR_EACH (step, &p->steps) {
    IrValue base = ir_inst(function, *step)->operands[0];
    if (spots[base].candidate | ((base >= *step) & may_be_step(ir_inst(function, base)))) locate(p, *step, *step, 0);
  }
  IrValue *users = ARENA_ARRAY(p->scratch, IrValue, p->old_count);
  uint32_t count = 0;
  VEC_FOR_EACH (user, &p->users) push_if(is_user(function, spots, *user), users, &count, *user);
  for (IrValue value = first_new, end = p->old_count; value < end; value++)
    push_if(is_user(function, spots, value), users, &count, value);
  p->users = (IndexVec){users, count, count};
  VEC_START(p->scratch, &p->accesses, count);
  for (uint32_t i = 0; i < count && p->hopeful_count; i++) note_uses(p, users[i]);
}

/* Starts again with the candidates that are left, now that their copies have been expanded. */
static void find_uses_again(Promotion *p) {
  IrValue first_new = p->old_count;
  p->old_count = p->function->insts.count;
  for (IrValue value = first_new; value < p->old_count; value++)
    if (may_be_step(ir_inst(p->function, value))) VEC_PUSH(p->scratch, &p->steps, value);
  p->hopeful_count = 0;
  VEC_FOR_EACH (old, &p->candidates) {
    Candidate fresh = {.alloca = old->alloca, .type = old->type};
    if (!old->escapes && !old->is_promoted) p->candidates.items[p->hopeful_count++] = fresh;
  }
  p->candidates.count = p->hopeful_count;
  p->accesses.count = p->leftovers.count = 0;
  p->replacements = NULL;
  find_uses(p, first_new);
}

static void group_accesses(Promotion *p) {
  VEC_FOR_EACH (candidate, &p->candidates) VEC_START(p->scratch, &candidate->accesses, candidate->accesses.capacity);
  VEC_FOR_EACH (access, &p->accesses) {
    AccessList *list = &p->candidates.items[access->candidate].accesses;
    list->items[list->count++] = *access;
  }
}

static bool is_variable(const Candidate *candidate) {
  const IrType *type = candidate->access_type;
  if (!type) return !candidate->accesses.count;
  if (candidate->is_mixed || (ir_is_aggregate(type) && !opt_can_expand(type, 0, type->size))) return false;
  return type == candidate->type || !candidate->type->has_references;
}

static void take_as_variable(Promotion *p, Candidate *candidate) {
  if (candidate->access_type) ir_inst(p->function, candidate->alloca)->element_type = candidate->access_type;
  if (candidate->access_type && candidate->access_type->size < candidate->type->size)
    ir_note_piece(p->function, candidate->alloca, candidate->alloca, 0);
  VEC_FOR_EACH (access, &candidate->accesses) ir_inst(p->function, access->inst)->operands[0] = candidate->alloca;
  candidate->is_promoted = true;
  VEC_PUSH(p->scratch, &p->variables, candidate->alloca);
}

/* ---- Copies, fills and whole aggregates ---- */

static bool can_expand_accesses(const Promotion *p, const Candidate *candidate) {
  VEC_FOR_EACH (access, &candidate->accesses) {
    const IrInst *inst = ir_inst(p->function, access->inst);
    uint64_t size;
    if (opt_match_bulk_call(p->function, inst, &size)) {
      if (!opt_can_expand(candidate->type, access->offset, size)) return false;
    } else if (inst->op != IR_NOP) {
      const IrType *type = accessed_type(p->function, inst);
      if (opt_is_bulk_type(type) && !opt_can_expand(type, 0, type->size)) return false;
    }
  }
  return true;
}

static bool expand_accesses(Promotion *p, const Candidate *candidate) {
  if (!can_expand_accesses(p, candidate)) return false;
  const IrType *layout = candidate->type, *vector = candidate->vector;
  if (vector && layout->size % vector->size == 0)
    layout = ir_array_type(p->function->module, p->scratch->trap, vector, layout->size / vector->size);
  VEC_FOR_EACH (access, &candidate->accesses) {
    const IrInst *inst = ir_inst(p->function, access->inst);
    if (inst->op == IR_CALL)
      opt_expand_bulk_call(p->function, access->inst, layout, access->offset);
    else if (inst->op != IR_NOP && opt_is_bulk_type(accessed_type(p->function, inst)))
      replace(p, access->inst, opt_expand_access(p->function, access->inst));
  }
  return true;
}

/* ---- Rounds ---- */

/* An optimizer leaves a few allocas that are copied, hardly any other that could go, and no idle step. */
static bool looks_optimized(const Promotion *p) {
  enum { SMALL_BODY = 128, VALUES_PER_COPY = 24, VALUES_PER_ACCESS = 256 };
  uint64_t accounted = SMALL_BODY;
  VEC_FOR_EACH (candidate, &p->candidates)
    if (!candidate->escapes)
      accounted += (uint64_t)MAX(candidate->accesses.capacity, 1) *
                   (candidate->has_bulk_access ? VALUES_PER_COPY : VALUES_PER_ACCESS);
  return accounted < p->old_count && !p->has_idle_step;
}

static void leave_copied_allocas(Promotion *p) {
  VEC_FOR_EACH (candidate, &p->candidates) {
    p->hopeful_count -= candidate->has_bulk_access && !candidate->escapes;
    candidate->escapes |= candidate->has_bulk_access;
  }
}

/* Makes variables of the candidates that are ready, and returns whether it has expanded the accesses of others. */
static bool split_candidates(Promotion *p) {
  bool expanded = false;
  ir_find_tenants(p->function);
  group_accesses(p);
  /* A copy between two allocas is expanded along the one that knows where the references are. */
  for (int with_references = 1; with_references >= 0; with_references--)
    VEC_FOR_EACH (candidate, &p->candidates) {
      if (candidate->type->has_references != with_references || candidate->escapes) continue;
      if (is_variable(candidate))
        take_as_variable(p, candidate);
      else if (candidate->has_bulk_access)
        expanded |= expand_accesses(p, candidate);
      else
        promotion_cut(p, candidate);
    }
  VEC_FOR_EACH (leftover, &p->leftovers) {
    const Candidate *candidate = &p->candidates.items[leftover->candidate];
    if (candidate->piece_count) promotion_forget_at_start(p, candidate, *leftover);
    if (candidate->is_promoted) ir_remove(p->function, leftover->inst);
  }
  if (p->replacements) ir_replace_values(p->function, p->replacements, p->old_count);
  return expanded;
}

/* Returns whether another round could do more. `flow` is found when it is first needed. If `is_optimized` is given and
 * comes to be true, only the allocas that are never copied have gone. */
static bool promote_once(IrFunction *function, Flow *flow, bool *is_optimized, Arena *scratch) {
  Promotion p = {.function = function, .scratch = scratch, .old_count = function->insts.count};
  find_candidates(&p);
  if (p.hopeful_count) find_uses(&p, 1);
  if (is_optimized && (*is_optimized = looks_optimized(&p)))
    leave_copied_allocas(&p);
  else if (p.phis.count && opt_copy_before_choosing(function, &p.phis, scratch))
    return true;
  if (!p.hopeful_count || p.is_lost) return false;

  bool any_stored = false;
  VEC_FOR_EACH (candidate, &p.candidates) any_stored |= candidate->is_stored;
  VEC_START(scratch, &p.variables, p.candidates.count);
  for (unsigned round = 0; round < MAX_ROUNDS && !p.is_lost && split_candidates(&p); round++) find_uses_again(&p);
  if (!p.variables.count) return false;
  if (!flow->node_count) *flow = ir_prune_blocks(function, scratch);
  opt_build_ssa(function, flow, &p.variables, scratch);
  return any_stored;
}

static bool promote(IrFunction *function, bool *is_optimized, Arena *scratch) {
  Flow flow = {0};
  bool goes_on = promote_once(function, &flow, is_optimized, scratch);
  if (is_optimized && *is_optimized) return false;
  for (unsigned round = 1; round < MAX_ROUNDS && goes_on; round++)
    goes_on = promote_once(function, &flow, NULL, scratch);
  return flow.node_count;
}

bool opt_promote_allocas(IrFunction *function, Arena *scratch) { return promote(function, NULL, scratch); }

bool opt_promote_if_raw(IrFunction *function, Arena *scratch) { return promote(function, &(bool){false}, scratch); }
