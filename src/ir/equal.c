#include "ir/equal.h"

#include "ir/effects.h"

static bool are_same_attributes(const IrAttributes *a, const IrAttributes *b) {
  if (a == b || !a || !b) return a == b;
  if (a->flags != b->flags || a->rare_flags != b->rare_flags || a->alignment != b->alignment || a->type != b->type ||
      a->stack_alignment != b->stack_alignment || a->string_count != b->string_count ||
      a->value_count != b->value_count)
    return false;
  for (uint32_t i = 0; i < a->string_count; i++)
    if (!string_equal(a->strings[i].key, b->strings[i].key) || !string_equal(a->strings[i].value, b->strings[i].value))
      return false;
  for (uint32_t i = 0; i < a->value_count; i++)
    if (a->values[i].attribute != b->values[i].attribute || a->values[i].number != b->values[i].number ||
        a->values[i].bounds != b->values[i].bounds)
      return false;
  return true;
}

static bool is_mergeable_call(const IrFunction *function, const IrInst *inst) {
  return !ir_is_fixed_call(inst) && !inst->call->safepoint && !inst->call->has_deopt &&
         inst->call->argument_count + 1 == inst->operand_count && !ir_call_has(function, inst, IR_NOMERGE) &&
         !ir_call_has(function, inst, IR_CONVERGENT);
}

static bool are_same_call(const IrFunction *function, const IrInst *a, const IrInst *b) {
  const IrSignature *first = &a->call->signature, *second = &b->call->signature;
  if (first->type != second->type || first->convention != second->convention || !is_mergeable_call(function, a) ||
      !is_mergeable_call(function, b))
    return false;
  if (a->call->tail != b->call->tail && !ir_is_pure(function, a)) return false;
  for (uint32_t i = 0; i < a->call->argument_count; i++)
    if (!are_same_attributes(ir_parameter_attributes(first, i), ir_parameter_attributes(second, i))) return false;
  return are_same_attributes(first->function, second->function) && are_same_attributes(first->result, second->result);
}

bool ir_are_same_kind(const IrFunction *function, const IrInst *a, const IrInst *b) {
  if (a->op != b->op || a->type != b->type || a->operand_count != b->operand_count ||
      (a->flags ^ b->flags) & ~(IR_PROMISES | IR_FAST_MATH))
    return false;
  switch (a->op) {
  case IR_PHI: return a->block == b->block;
  case IR_GEP:
    return a->element_type == b->element_type ||
           (a->operand_count == 2 && a->element_type->size == b->element_type->size);
  case IR_LOAD:
  case IR_STORE: return a->ordering == b->ordering && a->log_alignment == b->log_alignment;
  case IR_CALL:
  case IR_INVOKE: return are_same_call(function, a, b);
  case IR_SHUFFLEVECTOR: return memcmp(a->lanes, b->lanes, a->type->count * sizeof *a->lanes) == 0;
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE:
    return a->path->count == b->path->count &&
           memcmp(a->path->indices, b->path->indices, a->path->count * sizeof(uint32_t)) == 0;
  case IR_LANDINGPAD:
  case IR_BR:
  case IR_RESUME:
  case IR_UNREACHABLE: return true;
  default: return ir_op_has(a->op, IR_OP_COMPUTES);
  }
}
