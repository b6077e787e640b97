#include "gc/references/canonicalize.h"

#include "gc/references/bases.h"
#include "ir/calls.h"

/* Recursion follows the type, whose depth is limited. */
static const IrConstant *without_undefined_references(Arena *arena, const IrConstant *constant) {
  const IrType *type = constant->type;
  if (!type->has_references) return constant;
  if (constant->kind == IR_CONSTANT_UNDEF) return ir_constant_zero(arena, type);
  if (constant->kind != IR_CONSTANT_AGGREGATE) return constant;
  const IrConstant **elements = ARENA_ARRAY(arena, const IrConstant *, type->count);
  for (uint64_t i = 0; i < type->count; i++) elements[i] = without_undefined_references(arena, constant->elements[i]);
  IrConstant *copy = arena_copy(arena, constant, sizeof *constant);
  copy->elements = elements;
  return copy;
}

static void lower_pointer_mask(IrFunction *function, IrValue call) {
  const IrValue *arguments = ir_arguments(ir_inst(function, call));
  IrValue pointer = arguments[0], mask = arguments[1];
  const IrType *type = ir_type_of(function, mask);
  IrValue bits = IR_INSERT(function, call, IR_PTRTOINT, type, pointer);
  IrValue change = IR_INSERT(function, call, IR_SUB, type, IR_INSERT(function, call, IR_AND, type, bits, mask), bits);
  const IrType *byte = ir_bits_type(function, 8);
  IrInst *inst = ir_inst(function, call);
  inst->op = IR_GEP;
  inst->element_type = byte;
  inst->operands[0] = pointer;
  inst->operands[1] = change;
  inst->operand_count = 2;
}

bool gc_is_identity(IrIntrinsic intrinsic) {
  return intrinsic == IR_INTRINSIC_LAUNDER_INVARIANT_GROUP || intrinsic == IR_INTRINSIC_STRIP_INVARIANT_GROUP ||
         intrinsic == IR_INTRINSIC_PTR_ANNOTATION || intrinsic == IR_INTRINSIC_SSA_COPY;
}

bool gc_carries_references(const IrInst *inst) {
  static const bool carriers[IR_OP_COUNT] = {
      [IR_GEP] = true,          [IR_BITCAST] = true,        [IR_PHI] = true,           [IR_SELECT] = true,
      [IR_FREEZE] = true,       [IR_EXTRACTELEMENT] = true, [IR_INSERTELEMENT] = true, [IR_SHUFFLEVECTOR] = true,
      [IR_EXTRACTVALUE] = true, [IR_INSERTVALUE] = true};
  return carriers[inst->op];
}

/* Only an operation that scalarization knows may move references between lanes. */
static void lower_reversal(IrFunction *function, IrValue call) {
  IrInst *inst = ir_inst(function, call);
  int32_t count = (int32_t)inst->type->count, *lanes = ARENA_ARRAY(function->arena, int32_t, count);
  for (int32_t i = 0; i < count; i++) lanes[i] = count - 1 - i;
  inst->op = IR_SHUFFLEVECTOR;
  inst->operands[0] = inst->operands[1];
  inst->operand_count = 2;
  inst->lanes = lanes;
}

/* The pointer that a few constant offsets lead back to, as from a field to its object; or 0. */
static IrValue undone_offsets(const IrFunction *function, const IrInst *inst) {
  enum { MOST_STEPS = 8 };
  uint64_t total = 0;
  for (unsigned steps = 0; steps < MOST_STEPS; steps++, inst = ir_inst(function, inst->operands[0])) {
    int64_t offset;
    if (!gc_is_derivation(inst) || !ir_match_offset(function, inst, &offset)) break;
    total += (uint64_t)offset;
    if (!total) return inst->operands[0];
  }
  return 0;
}

/* The reference that an instruction merely renames, or 0. */
static IrValue renamed_reference(const IrFunction *function, const IrInst *inst) {
  switch (inst->op) {
  case IR_GEP: return undone_offsets(function, inst);
  case IR_BITCAST: return ir_type_of(function, inst->operands[0]) == inst->type ? inst->operands[0] : 0;
  case IR_FREEZE: return ir_scalar_type(inst->type)->kind == IR_TYPE_POINTER ? inst->operands[0] : 0;
  case IR_ADDRSPACECAST: { /* Straight there and back. */
    const IrInst *inner = ir_inst(function, inst->previous);
    if (inst->previous != inst->operands[0] || inner->op != IR_ADDRSPACECAST) return 0;
    return ir_type_of(function, inner->operands[0]) == inst->type ? inner->operands[0] : 0;
  }
  case IR_CALL: return gc_is_identity(inst->call->intrinsic) ? ir_arguments(inst)[0] : 0;
  default: return 0;
  }
}

void gc_keep_marked_bases(IrFunction *function) {
  for (IrValue value = 1, count = function->insts.count; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if ((inst->op != IR_BITCAST && inst->op != IR_FREEZE) || !(inst->flags & IR_IS_BASE) ||
        !ir_is_reference(inst->type) || ir_type_of(function, inst->operands[0]) != inst->type)
      continue;
    IrValue base = ir_insert_base(function, value, inst->operands[0]);
    ir_inst(function, value)->operands[0] = base;
  }
}

void gc_canonicalize_references(IrFunction *function, Arena *scratch) {
  uint32_t count = function->insts.count;
  IrValue *replacements = NULL;
  for (IrValue value = 1; value < count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (!inst->type->has_references) continue;
    IrValue same = renamed_reference(function, inst);
    if (same) {
      if (!replacements) replacements = ARENA_ZEROED(scratch, IrValue, count);
      /* Only in unreachable code can a value be its own operand. */
      if (ir_resolve(replacements, same) != value) replacements[value] = same;
    } else if (inst->op == IR_CONSTANT) {
      inst->constant = without_undefined_references(function->arena, inst->constant);
    } else if (inst->op == IR_CALL && inst->call->intrinsic == IR_INTRINSIC_PTRMASK) {
      lower_pointer_mask(function, value);
    } else if (inst->op == IR_CALL && inst->call->intrinsic == IR_INTRINSIC_VECTOR_REVERSE) {
      lower_reversal(function, value);
    }
  }
  if (replacements) ir_apply_replacements(function, replacements, count);
}
