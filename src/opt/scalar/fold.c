#include "opt/scalar/fold.h"

#include "ir/edit.h"
#include "support/padded.h"

static bool is_word(const IrType *type) {
  return (type->kind == IR_TYPE_INTEGER || type->kind == IR_TYPE_POINTER) && type->bits <= 64;
}

static IrValue fold_constants(IrFunction *function, const IrInst *inst) {
  const IrConstant *right = inst->operand_count > 1 ? ir_as_constant(function, inst->operands[1]) : NULL;
  const IrConstant *result =
      ir_constant_expression(function->arena, inst->op, inst->type, ir_as_constant(function, inst->operands[0]), right);
  return result->kind == IR_CONSTANT_BITS ? ir_add_constant(function, result) : 0;
}

static void swap_operands(IrInst *inst) {
  IrValue left = inst->operands[0];
  inst->operands[0] = inst->operands[1];
  inst->operands[1] = left;
}

static IrValue fold_arithmetic(IrFunction *function, IrInst *inst) {
  static const uint64_t commutative = BIT(IR_ADD) | BIT(IR_MUL) | BIT(IR_AND) | BIT(IR_OR) | BIT(IR_XOR);
  static const uint64_t ignores_zero =
      BIT(IR_ADD) | BIT(IR_SUB) | BIT(IR_OR) | BIT(IR_XOR) | BIT(IR_SHL) | BIT(IR_LSHR) | BIT(IR_ASHR);
  static const uint64_t ignores_one = BIT(IR_MUL) | BIT(IR_UDIV) | BIT(IR_SDIV);
  uint64_t op = BIT(inst->op), word;
  if (ir_match_bits(function, inst->operands[0], &word)) {
    if (ir_match_bits(function, inst->operands[1], &word)) return fold_constants(function, inst);
    if (op & commutative) swap_operands(inst);
  }
  IrValue left = inst->operands[0], right = inst->operands[1];
  if (!ir_match_bits(function, right, &word)) return left == right && (op & (BIT(IR_AND) | BIT(IR_OR))) ? left : 0;
  bool is_all_ones = word == low_bits(inst->type->bits);
  if ((!word && (op & ignores_zero)) || (word == 1 && (op & ignores_one)) || (is_all_ones && inst->op == IR_AND))
    return left;
  if ((!word && (op & (BIT(IR_MUL) | BIT(IR_AND)))) || (is_all_ones && inst->op == IR_OR)) return right;

  const IrInst *inner = ir_inst(function, left);
  uint64_t inner_word;
  if (inst->op == IR_XOR && inner->op == IR_XOR && ir_match_bits(function, inner->operands[1], &inner_word) &&
      inner_word == word)
    return inner->operands[0];
  return 0;
}

static bool is_resize(IrOp op) { return op == IR_TRUNC || op == IR_ZEXT || op == IR_SEXT; }

static IrValue fold_cast(IrFunction *function, IrInst *inst) {
  const IrInst *inner = ir_inst(function, inst->operands[0]);
  uint64_t word;
  if (inner->type == inst->type) return inst->operands[0];
  if (ir_match_bits(function, inst->operands[0], &word))
    return inst->type->kind == IR_TYPE_VECTOR ? 0 : fold_constants(function, inst);
  if (!ir_is_cast(inner->op)) return 0;
  IrValue source = inner->operands[0];
  const IrType *from = ir_type_of(function, source);
  if (from->has_references || inner->type->has_references || inst->type->has_references) return 0;

  bool is_round_trip = (inst->op == IR_BITCAST && inner->op == IR_BITCAST) ||
                       (inst->op == IR_PTRTOINT && inner->op == IR_INTTOPTR && from->bits == inner->type->bits) ||
                       (inst->op == IR_INTTOPTR && inner->op == IR_PTRTOINT && from->bits == inner->type->bits);
  if (is_round_trip) return from == inst->type ? source : 0;
  if (!is_resize(inst->op) || !is_resize(inner->op)) return 0;
  if (inst->op == IR_TRUNC) {
    if (from == inst->type) return source;
    inst->op = from->bits > inst->type->bits ? IR_TRUNC : inner->op;
  } else if (inner->op == IR_ZEXT || inner->op == inst->op) {
    inst->op = inner->op;
  } else {
    return 0;
  }
  inst->operands[0] = source;
  inst->flags = 0;
  return 0;
}

static IrValue fold_comparison(IrFunction *function, IrValue value) {
  IrInst *inst = ir_inst(function, value);
  const IrType *type = ir_type_of(function, inst->operands[0]);
  uint64_t left, right;
  if (!is_word(type)) return 0;
  if (inst->operands[0] == inst->operands[1])
    return ir_integer(function, inst->type, ir_compare(inst->detail, 1, 0, 0));
  if (ir_match_bits(function, inst->operands[0], &left)) {
    if (ir_match_bits(function, inst->operands[1], &right))
      return ir_integer(function, inst->type, ir_compare(inst->detail, type->bits, left, right));
    swap_operands(inst);
    inst->detail = (uint8_t)ir_swap_predicate(inst->detail);
  }

  /* A truth value that was widened only to be tested. */
  const IrInst *inner = ir_inst(function, inst->operands[0]);
  if (inner->op != IR_ZEXT || ir_type_of(function, inner->operands[0]) != inst->type) return 0;
  if (!ir_match_bits(function, inst->operands[1], &right)) return 0;
  IrValue truth = inner->operands[0];
  bool if_true = ir_compare(inst->detail, type->bits, 1, right);
  if (if_true == ir_compare(inst->detail, type->bits, 0, right)) return ir_integer(function, inst->type, if_true);
  if (if_true) return truth;
  IrValue one = ir_integer(function, inst->type, 1);
  inst = ir_inst(function, value);
  inst->op = IR_XOR;
  inst->flags = 0;
  inst->detail = 0;
  inst->operands[0] = truth;
  inst->operands[1] = one;
  return fold_arithmetic(function, inst);
}

/* Looks back along a chain of insertions, but not far. */
static IrValue fold_extraction(const IrFunction *function, const IrInst *inst) {
  const IrInst *whole = ir_inst(function, inst->operands[0]);
  for (unsigned steps = 0; steps < 8 && whole->op == IR_INSERTVALUE; steps++) {
    uint32_t common = MIN(whole->path->count, inst->path->count);
    if (memcmp(whole->path->indices, inst->path->indices, common * sizeof(uint32_t)) == 0)
      return whole->path->count == inst->path->count ? whole->operands[1] : 0;
    whole = ir_inst(function, whole->operands[0]);
  }
  return 0;
}

static IrValue fold_address(IrFunction *function, const IrInst *inst) {
  int64_t bytes;
  if ((inst->flags & IR_IS_BASE) || !ir_match_offset(function, inst, &bytes)) return 0;
  return bytes ? 0 : inst->operands[0];
}

IrValue opt_fold(IrFunction *function, IrValue value) {
  IrInst *inst = ir_inst(function, value);
  uint64_t word;
  if (ir_op_has(inst->op, IR_OP_INTEGER_BINARY)) return is_word(inst->type) ? fold_arithmetic(function, inst) : 0;
  if (ir_is_cast(inst->op)) return fold_cast(function, inst);
  switch (inst->op) {
  case IR_ICMP: return fold_comparison(function, value);
  case IR_GEP: return fold_address(function, inst);
  case IR_EXTRACTVALUE: return fold_extraction(function, inst);
  case IR_SELECT:
    if (ir_match_bits(function, inst->operands[0], &word)) return inst->operands[word ? 1 : 2];
    return inst->operands[1] == inst->operands[2] ? inst->operands[1] : 0;
  default: return 0;
  }
}

IrBlockId opt_known_target(const IrFunction *function, IrBlockId block) {
  const IrInst *inst = ir_inst(function, ir_block(function, block)->last);
  const IrBlockId *successors = ir_block(function, block)->successors;
  uint64_t word, label;
  bool is_choice = (inst->op == IR_BR) | (inst->op == IR_SWITCH);
  if (!ir_match_bits(function, *or_zero(inst->operands, inst->operand_count * is_choice), &word)) return IR_NO_BLOCK;
  if (inst->op == IR_BR) return successors[!word];
  for (uint32_t i = 1; i < inst->operand_count; i++)
    if (ir_match_bits(function, inst->operands[i], &label) && label == word) return successors[i];
  return successors[0];
}
