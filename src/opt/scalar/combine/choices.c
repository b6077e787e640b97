/* Phis and selects, and operations on them that are better done on each of their choices. */
#include "analysis/constant_fold.h"
#include "opt/scalar/combine/combiner.h"

static bool is_never_poison(const Combiner *c, IrValue value, unsigned depth) {
  enum { DEEPEST = 3 };
  const IrInst *inst = inst_of(c, value);
  switch (inst->op) {
  case IR_CONSTANT: return inst->constant->kind == IR_CONSTANT_BITS || inst->constant->kind == IR_CONSTANT_ADDRESS;
  case IR_ARGUMENT: return ir_has(ir_parameter_attributes(&c->function->global->signature, value - 1), IR_NOUNDEF);
  case IR_LOAD: return ir_attachment(inst, IR_MD_NOUNDEF);
  case IR_CALL: return ir_has(inst->call->signature.result, IR_NOUNDEF);
  case IR_FREEZE:
  case IR_ALLOCA: return true;
  case IR_ICMP:
    return depth < DEEPEST && !inst->flags && is_never_poison(c, inst->operands[0], depth + 1) &&
           is_never_poison(c, inst->operands[1], depth + 1);
  default: return false;
  }
}

/* Undef may become any value, but not poison. */
static bool may_stand_for(const Combiner *c, IrValue value, IrValue undefined) {
  return is_poison(c, undefined) || is_never_poison(c, value, 0);
}

enum { MOST_CHOICES = 16 };

/* ---- Phis ---- */

static bool is_available_above(const Combiner *c, IrValue value, IrBlockId block) {
  const IrInst *inst = inst_of(c, value);
  if (inst->block == IR_NO_BLOCK) return true;
  return inst->block != block && !ir_is_terminator(inst->op) && flow_dominates(&c->flow, inst->block, block);
}

/* Undefined operands may be the same as the rest, if that is defined on their edges too. An undefined reference is
 * null. */
IrValue phi_only_value(const Combiner *c, IrValue phi) {
  const IrInst *inst = inst_of(c, phi);
  IrValue only = 0, undefined = 0;
  for (uint32_t column = 0; column < inst->operand_count; column++) {
    IrValue operand = resolved(c, inst->operands[column]);
    if (operand == phi || operand == only || !is_live_column(c, inst->block, column)) continue;
    if (is_undefined(c, operand)) {
      if (!undefined || !is_poison(c, operand)) undefined = operand;
    } else if (only) {
      return 0;
    } else {
      only = operand;
    }
  }
  if (!only || !undefined) {
    const IrInst *source = inst_of(c, only);
    bool is_to_come =
        only && source->block != IR_NO_BLOCK && (source->block == inst->block || !c->blocks[source->block].is_visited);
    return is_to_come || source->flags & IR_STALE ? 0 : only ? only : undefined;
  }
  return may_stand_for(c, only, undefined) && is_available_above(c, only, inst->block) ? only : 0;
}

IrValue combine_phi(Combiner *c, IrValue value) { return phi_only_value(c, value); }

/* ---- Operations on choices ---- */

/* What an instruction would give if its first operand were another, if that takes no new instruction; otherwise 0. */
static IrValue outcome_for(Combiner *c, const IrInst *inst, IrValue choice) {
  const IrInst *source = inst_of(c, choice);
  if (source->op == IR_CONSTANT) {
    const IrConstant *operands[] = {source->constant,
                                    ir_as_constant(c->function, inst->operands[inst->operand_count - 1])};
    if (source->constant->kind == IR_CONSTANT_UNDEF && inst->op != IR_ZEXT && inst->op != IR_SEXT &&
        inst->op != IR_ICMP)
      return ir_undef(c->function, inst->type);
    const IrConstant *constant = constant_fold(c->function->arena, inst, operands);
    return constant ? ir_add_constant(c->function, constant) : 0;
  }
  if (!ir_is_cast(source->op) || ir_is_reference_cast(c->function, source)) return 0;
  IrValue inner = resolved(c, source->operands[0]);
  if (type_of(c, inner) != inst->type) return 0;
  bool undoes = inst->op == IR_TRUNC ? source->op == IR_ZEXT || source->op == IR_SEXT
                : inst->op == IR_ICMP
                    ? source->op == IR_ZEXT && inst->detail == IR_NE && is_word(c, inst->operands[1], 0)
                : inst->op == IR_INTTOPTR ? source->op == IR_PTRTOINT && source->type->bits == inst->type->bits
                                          : inst->op == IR_BITCAST && source->op == IR_BITCAST;
  return undoes ? inner : 0;
}

static IrValue over_select(Combiner *c, IrInst inst, IrInst select) {
  if (type_of(c, select.operands[0]) != c->truth) return 0;
  IrValue outcomes[2];
  bool is_alone = has_one_use(c, inst.operands[0]);
  if (inst.op != IR_ICMP && !is_alone) return 0;
  for (uint32_t i = 0; i < 2; i++) outcomes[i] = outcome_for(c, &inst, select.operands[1 + i]);
  for (uint32_t i = 0; i < 2 && inst.op == IR_ICMP && is_alone; i++)
    if (outcomes[i] && !outcomes[!i])
      outcomes[!i] = emit_compare(c, inst.detail, select.operands[2 - i], inst.operands[1]);
  return outcomes[0] && outcomes[1] ? EMIT(c, IR_SELECT, inst.type, select.operands[0], outcomes[0], outcomes[1]) : 0;
}

static IrValue over_phi(Combiner *c, IrInst inst, IrInst phi) {
  IrValue outcomes[MOST_CHOICES];
  if (phi.operand_count > MOST_CHOICES || (!has_one_use(c, inst.operands[0]) && inst.type != c->truth)) return 0;
  for (uint32_t column = 0; column < phi.operand_count; column++) {
    IrValue choice = resolved(c, phi.operands[column]);
    bool is_free = choice == inst.operands[0] || !is_live_column(c, phi.block, column);
    if (!(outcomes[column] = is_free ? UINT32_MAX : outcome_for(c, &inst, choice))) return 0;
  }
  IrValue result = ir_edges_add_phi(&c->edges, phi.block, inst.type);
  for (uint32_t column = 0; column < phi.operand_count; column++)
    inst_of(c, result)->operands[column] = outcomes[column] == UINT32_MAX ? result : outcomes[column];
  c->work |= OPT_VALUES;
  return result;
}

IrValue combine_over_choice(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value), *choice = inst_of(c, inst->operands[0]);
  if (LIKELY(choice->op != IR_PHI && choice->op != IR_SELECT)) return 0;
  /* A dynamic language's truth values are references. */
  bool tests_truth = inst->op == IR_ICMP && choice->op == IR_SELECT && is_constant(c, choice->operands[1]) &&
                     is_constant(c, choice->operands[2]);
  if (inst->type->has_references || (choice->type->has_references && !tests_truth) ||
      inst->type->kind == IR_TYPE_VECTOR || (inst->op == IR_ICMP && !is_constant(c, inst->operands[1])))
    return 0;
  return choice->op == IR_PHI ? over_phi(c, *inst, *choice) : over_select(c, *inst, *choice);
}

/* ---- Selects ---- */

/* A piece of an integer is taken from the frozen whole, so that pieces can be seen to make it up again. */
IrValue combine_freeze(Combiner *c, IrValue value) {
  IrValue operand = inst_of(c, value)->operands[0];
  IrInst piece = *inst_of(c, operand);
  uint64_t count;
  bool is_shift = piece.op == IR_LSHR && match_word(c, piece.operands[1], &count) && count < piece.type->bits;
  if (!is_small_integer(piece.type) || (piece.op != IR_TRUNC && !is_shift))
    return piece.op != IR_ICMP && is_never_poison(c, operand, 0) ? operand : 0;
  IrValue whole = EMIT(c, IR_FREEZE, type_of(c, piece.operands[0]), piece.operands[0]);
  return is_shift ? EMIT(c, IR_LSHR, piece.type, whole, piece.operands[1]) : EMIT(c, IR_TRUNC, piece.type, whole);
}

/* Of two operations that differ in one operand, one operation on a select. */
static IrValue select_operands(Combiner *c, IrInst select) {
  IrInst a = *inst_of(c, select.operands[1]), b = *inst_of(c, select.operands[2]);
  if (a.op != b.op) return 0;
  bool is_resize = a.op == IR_ZEXT || a.op == IR_SEXT,
       is_binary = ir_op_has(a.op, IR_OP_INTEGER_BINARY) && !ir_op_has(a.op, IR_TRAPS);
  if (!is_resize && !is_binary &&
      !(a.op == IR_GEP && a.operand_count == 2 && b.operand_count == 2 && a.element_type == b.element_type))
    return 0;
  const IrInst *test = inst_of(c, select.operands[0]);
  bool is_extreme =
      is_resize && test->op == IR_ICMP &&
      (test->operands[0] == a.operands[0] ? test->operands[1] == b.operands[0]
                                          : test->operands[0] == b.operands[0] && test->operands[1] == a.operands[0]);
  if (!is_extreme && (!has_one_use(c, select.operands[1]) || !has_one_use(c, select.operands[2]))) return 0;
  uint32_t differing = !is_resize && a.operands[0] == b.operands[0];
  if ((!is_resize && a.operands[!differing] != b.operands[!differing]) || (a.flags | b.flags) & IR_IS_BASE) return 0;
  const IrType *type = type_of(c, a.operands[differing]);
  if (type != type_of(c, b.operands[differing])) return 0;
  IrValue chosen = EMIT(c, IR_SELECT, type, select.operands[0], a.operands[differing], b.operands[differing]);
  IrValue result = ir_add_copy(c->function, &a);
  inst_of(c, result)->operands[differing] = chosen;
  ir_link_before(c->function, c->at, result);
  return with_flags(c, result, a.flags & b.flags);
}

/* References are compared where they were, since a safepoint may come between. */
static IrValue emit_opposite(Combiner *c, IrValue comparison) {
  const IrInst *inst = inst_of(c, comparison);
  return ir_insert_compare(c->function, ir_passes_references(c->function, inst) ? inst->next : c->at,
                           ir_negate_predicate(inst->detail), inst->operands[0], inst->operands[1]);
}

/* One select within another, both by a comparison of one value, can be a test of its range. */
static IrValue join_selects(Combiner *c, IrInst outer) {
  IrInst inner = *inst_of(c, outer.operands[1]);
  if (type_of(c, outer.operands[0]) != c->truth || !has_one_use(c, outer.operands[1])) return 0;
  bool counts =
      inner.op == IR_ADD && inner.operands[0] == outer.operands[2] && inst_of(c, inner.operands[1])->op == IR_ZEXT;
  if (!counts && (inner.op != IR_SELECT || inner.operands[2] != outer.operands[2])) return 0;
  IrValue condition = counts ? inst_of(c, inner.operands[1])->operands[0] : inner.operands[0];
  const IrInst *first = inst_of(c, outer.operands[0]), *second = inst_of(c, condition);
  if (first->op != IR_ICMP || second->op != IR_ICMP || first->operands[0] != second->operands[0]) return 0;
  IrValue both = EMIT(c, IR_SELECT, c->truth, outer.operands[0], condition, values_integer(c, c->truth, false));
  return counts ? EMIT(c, IR_ADD, outer.type, outer.operands[2], EMIT(c, IR_ZEXT, outer.type, both))
                : EMIT(c, IR_SELECT, outer.type, both, inner.operands[1], outer.operands[2]);
}

IrValue combine_select(Combiner *c, IrValue value) {
  IrInst *inst = inst_of(c, value);
  IrValue *operands = inst->operands, condition = operands[0], parts[2];
  uint64_t word;
  if (match_word(c, condition, &word)) return operands[word ? 1 : 2];
  if (operands[1] == operands[2] || is_undefined(c, condition)) return operands[1];
  for (uint32_t side = 1; side <= 2; side++)
    if (is_undefined(c, operands[side]) && may_stand_for(c, operands[3 - side], operands[side]))
      return operands[3 - side];
  if (type_of(c, condition) != c->truth) return 0;
  for (uint32_t side = 1; side <= 2; side++) {
    const IrInst *inner = inst_of(c, operands[side]);
    if (inner->op == IR_SELECT && inner->operands[0] == condition)
      return values_set_operand(c, value, side, inner->operands[side]);
  }
  bool is_and = match_logic(c, value, true, parts);
  if (is_and || match_logic(c, value, false, parts))
    return is_never_poison(c, parts[1], 0) ? EMIT(c, is_and ? IR_AND : IR_OR, c->truth, parts[0], parts[1]) : 0;
  IrValue opposite = match_negation(c, condition);
  if (!opposite && inst->type == c->truth && (is_word(c, operands[1], 0) || is_word(c, operands[2], 1)) &&
      inst_of(c, condition)->op == IR_ICMP && has_one_use(c, condition))
    opposite = emit_opposite(c, condition);
  if (!opposite) {
    IrValue joined = join_selects(c, *inst);
    return joined ? joined : select_operands(c, *inst);
  }
  IrValue if_true = operands[1];
  operands[1] = operands[2];
  operands[2] = if_true;
  swap_weights(c, inst_of(c, value));
  return values_set_operand(c, value, 0, opposite);
}
