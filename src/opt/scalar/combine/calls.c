/* Calls of intrinsics, and calls that do not return. */
#include "analysis/constant_fold.h"
#include "ir/evaluate.h"
#include "opt/scalar/combine/combiner.h"

static IrValue emit_pair(Combiner *c, const IrType *type, IrValue result, IrValue overflows) {
  IrValue pair = ir_insert_set_member(c->function, c->at, ir_undef(c->function, type), 0, result);
  return ir_insert_set_member(c->function, c->at, pair, 1, overflows);
}

static IrValue combine_checked_arithmetic(Combiner *c, IrInst call, IrOp op, uint32_t flag) {
  IrValue *operands = ir_arguments(&call), left = operands[0], right = operands[1];
  const IrType *type = type_of(c, left);
  if (op != IR_SUB && is_constant(c, left) && !is_constant(c, right)) {
    operands[0] = right;
    operands[1] = left;
    return c->at;
  }
  bool is_safe = (type->bits > 1 && is_word(c, right, op == IR_MUL)) ||
                 range_wrap_flags(op, known_of(c, left).range, known_of(c, right).range, type->bits) & flag ||
                 (op == IR_SUB && flag == IR_NO_UNSIGNED_WRAP && facts_decide(c, IR_UGE, left, right) == TRUTH_TRUE);
  uint64_t factor;
  /* A comparison is quicker than the upper half of a product, and teaches the range. */
  if (!is_safe && op == IR_MUL && flag == IR_NO_UNSIGNED_WRAP && match_word(c, right, &factor) && factor) {
    IrValue overflows = emit_compare(c, IR_UGT, left, values_integer(c, type, low_bits(type->bits) / factor));
    return emit_pair(c, call.type, EMIT(c, IR_MUL, type, left, right), overflows);
  }
  if (!is_safe) return 0;
  return emit_pair(c, call.type, with_flags(c, EMIT(c, op, type, left, right), flag),
                   values_integer(c, c->truth, false));
}

/* A copy becomes an integer's only where no reference could hide in it. */
static IrValue combine_bulk_access(Combiner *c, IrValue value) {
  IrInst call = *inst_of(c, value);
  const IrValue *arguments = ir_arguments(&call);
  IrIntrinsic intrinsic = call.call->intrinsic;
  bool fills = !ir_intrinsic_has(intrinsic, IR_READS);
  uint64_t size, byte = 0;
  if (is_word(c, arguments[2], 0) || arguments[0] == arguments[1] || is_undefined(c, arguments[1]))
    return values_remove(c, value);
  if (match_word(c, arguments[2], &size) && is_power_of_two(size) && size <= c->word->size &&
      (!c->function->module->has_collector || size < 4) && (!fills || match_word(c, arguments[1], &byte))) {
    const IrType *type = ir_bits_type(c->function, 8 * (uint32_t)size);
    IrValue bits = fills ? values_integer(c, type, byte * 0x0101010101010101U)
                         : ir_insert_load(c->function, value, type, arguments[1], ir_argument_alignment(&call, 1));
    ir_insert_store(c->function, value, arguments[0], bits, ir_argument_alignment(&call, 0));
    return values_remove(c, value);
  }
  if (intrinsic != IR_INTRINSIC_MEMMOVE) return 0;
  Location to = alias_locate_bulk(&c->aliases, &call, 0), from = alias_locate_bulk(&c->aliases, &call, 1);
  if (!alias_is_constant(&c->aliases, &from) && alias_may_overlap(&c->aliases, &to, &from)) return 0;
  IrValue copy =
      ir_insert_bulk_access(c->function, value, IR_INTRINSIC_MEMCPY, arguments[0], arguments[1], arguments[2]);
  inst_of(c, copy)->call->signature.parameters = call.call->signature.parameters;
  return values_remove(c, value);
}

/* What is not known once inlining is over never will be. */
static IrValue object_size(Combiner *c, IrInst call) {
  const IrValue *arguments = ir_arguments(&call);
  Location location = alias_locate(&c->aliases, arguments[0], 0);
  uint64_t size = alias_object_size(&c->aliases, &location), start = (uint64_t)location.displacement;
  if (size && !location.stride && size <= low_bits(call.type->bits))
    return values_integer(c, call.type, start <= size ? size - start : 0);
  return c->optimizer->is_late ? values_integer(c, call.type, is_word(c, arguments[1], 0) ? UINT64_MAX : 0) : 0;
}

static IrValue combine_intrinsic(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  const IrValue *arguments = ir_arguments(inst);
  bool is_late = c->optimizer->is_late;
  IrOp op;
  uint32_t flag;
  if (ir_intrinsic_has(inst->call->intrinsic, IR_IS_BULK_ACCESS))
    return ir_is_fixed_call(inst) ? 0 : combine_bulk_access(c, value);
  switch (inst->call->intrinsic) {
  case IR_INTRINSIC_EXPECT:
  case IR_INTRINSIC_EXPECT_WITH_PROBABILITY:
  case IR_INTRINSIC_SSA_COPY: return arguments[0];
  case IR_INTRINSIC_IS_CONSTANT: return is_late ? values_integer(c, c->truth, false) : 0;
  case IR_INTRINSIC_OBJECTSIZE: return is_small_integer(inst->type) ? object_size(c, *inst) : 0;
  case IR_INTRINSIC_POWI:
    return is_word(c, arguments[1], 2) ? EMIT(c, IR_FMUL, inst->type, arguments[0], arguments[0]) : 0;
  case IR_INTRINSIC_DONOTHING: return values_remove(c, value);
  case IR_INTRINSIC_LIFETIME_START:
  case IR_INTRINSIC_LIFETIME_END:
    return is_constant(c, arguments[inst->call->argument_count - 1]) ? values_remove(c, value) : 0;
  case IR_INTRINSIC_ASSUME:
    if (is_word(c, arguments[0], false)) {
      ir_edges_end_before(&c->edges, value);
      return value;
    }
    if (!is_late && !is_word(c, arguments[0], true)) return 0;
    facts_learn(c, arguments[0], true);
    return values_remove(c, value);
  default: break;
  }
  if (match_checked_arithmetic(c, value, &op, &flag)) return combine_checked_arithmetic(c, *inst, op, flag);
  return ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMPUTES) ? match_rules(c, value) : 0;
}

IrValue combine_call(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  if (inst->call->promises.marks & IR_NEVER_RETURNS && !ir_is_fixed_call(inst) &&
      inst_of(c, inst->next)->op != IR_UNREACHABLE)
    ir_edges_end_before(&c->edges, inst->next);
  return inst->call->intrinsic ? combine_intrinsic(c, value) : 0;
}
