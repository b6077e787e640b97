#include "lower/intrinsics/lower.h"

#include "ir/calls.h"
#include "ir/funclets.h"
#include "lower/intrinsics/lowering.h"

static IrValue recover_local(const Lowering *self) {
  uint64_t index = ir_as_constant(self->function, self->arguments[2])->word;
  int64_t offset = (int64_t)(IR_ANCHOR_ESCAPED + index * self->type->size);
  IrValue entry = ir_insert_constant_offset(self->function, self->call, self->arguments[1], offset);
  return ir_insert_load(self->function, self->call, self->type, entry, lowest_bit(self->type->size));
}

/* 0 for a call that has neither a value nor an effect. */
static IrValue lower(const Lowering *self) {
  const IrType *half = ir_simple_type(self->function->module, IR_TYPE_HALF);
  switch (self->intrinsic) {
  case IR_INTRINSIC_CONSTRAINED: return lower_constrained(self);
  case IR_INTRINSIC_SMUL_FIX:
  case IR_INTRINSIC_SMUL_FIX_SAT:
  case IR_INTRINSIC_UMUL_FIX:
  case IR_INTRINSIC_UMUL_FIX_SAT:
  case IR_INTRINSIC_SDIV_FIX:
  case IR_INTRINSIC_SDIV_FIX_SAT:
  case IR_INTRINSIC_UDIV_FIX:
  case IR_INTRINSIC_UDIV_FIX_SAT: return lower_fixed_point(self);
  case IR_INTRINSIC_CLMUL: return lower_carryless_product(self);
  case IR_INTRINSIC_FROM_FP16:
    return lowering_cast(self, IR_FPEXT, lowering_cast(self, IR_BITCAST, self->arguments[0], half), self->type);
  case IR_INTRINSIC_TO_FP16:
    return lowering_cast(self, IR_BITCAST, lowering_cast(self, IR_FPTRUNC, self->arguments[0], half), self->type);
  case IR_INTRINSIC_STACKADDRESS: return lowering_intrinsic(self, IR_INTRINSIC_STACKSAVE, self->type, NULL, 0);
  case IR_INTRINSIC_DYNAMIC_AREA_OFFSET: return lowering_integer(self, self->type, 0);
  case IR_INTRINSIC_ALLOW_RUNTIME_CHECK:
  case IR_INTRINSIC_ALLOW_UBSAN_CHECK: return lowering_integer(self, self->type, 1);
  case IR_INTRINSIC_ADJUST_TRAMPOLINE:
  case IR_INTRINSIC_PRESERVE_STATIC_OFFSET: return self->arguments[0];
  case IR_INTRINSIC_RECOVER_FRAME: return self->arguments[1];
  case IR_INTRINSIC_LOCALRECOVER: return recover_local(self);
  case IR_INTRINSIC_MEMSET_PATTERN: return lower_pattern(self);
  case IR_INTRINSIC_PREDICATED: return lower_predicated(self);
  case IR_INTRINSIC_GET_FPENV:
  case IR_INTRINSIC_SET_FPENV:
  case IR_INTRINSIC_RESET_FPENV:
  case IR_INTRINSIC_GET_FPMODE:
  case IR_INTRINSIC_SET_FPMODE:
  case IR_INTRINSIC_RESET_FPMODE:
  case IR_INTRINSIC_GET_ROUNDING:
  case IR_INTRINSIC_SET_ROUNDING: return lower_environment(self);
  case IR_INTRINSIC_INIT_TRAMPOLINE: return lower_trampoline(self);
  case IR_INTRINSIC_SETJMP:
  case IR_INTRINSIC_LONGJMP: lowering_require(self, false, "is not supported on this target"); return 0;
  case IR_INTRINSIC_PSEUDOPROBE:
  case IR_INTRINSIC_PCMARKER:
  case IR_INTRINSIC_CODEVIEW_ANNOTATION: return 0;
  default: return lower_vector(self);
  }
}

/* Returns false if the instruction stays. */
static bool lower_instruction(Lowering *self, IrValue *result) {
  const IrInst *inst = ir_inst(self->function, self->call);
  self->intrinsic = ir_intrinsic_of(inst);
  self->type = inst->type;
  if ((inst->op == IR_LOAD || inst->op == IR_STORE) && ir_is_in_segment(lowering_type_of(self, inst->operands[0]))) {
    *result = lower_segment_access(self);
    return true;
  }
  if (inst->op != IR_CALL || !ir_may_be_lowered(self->intrinsic)) return false;
  self->arguments = ir_arguments(inst);
  self->argument_count = inst->call->argument_count;
  if (lower_in_target(self, result)) return true;
  if (!ir_intrinsic_has(self->intrinsic, IR_IS_LOWERED)) return false;
  *result = lower(self);
  return true;
}

void intrinsics_lower_function(IrFunction *function, const IntrinsicTarget *target, RegisterSet reserved,
                               const Options *options, IrRarities *rarities, Arena *scratch) {
  Lowering self = {.function = function, .target = target, .reserved = reserved, .options = options};
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  IndexVec lowered = {0};
  /* Backwards, so that splitting a block at each of many calls moves each instruction once. */
  for (self.call = count - 1; self.call; self.call--) {
    IrValue result = 0;
    if (!lower_instruction(&self, &result)) continue;
    lowering_require(&self, self.type == (result ? lowering_type_of(&self, result) : ir_void_type(function)),
                     "has the wrong result type");
    /* Unreachable code may define a value by itself, which a chain of replacements must not. */
    replacements[self.call] = result && result < count ? lowering_cast(&self, IR_FREEZE, result, self.type) : result;
    VEC_PUSH(scratch, &lowered, self.call);
  }
  VEC_FOR_EACH (value, &lowered) ir_remove(function, *value);
  if (lowered.count) ir_replace_values(function, replacements, count);
  if (function->global->requests.flags & IR_CALL_HOOKS) lower_hooks(&self);

  /* The signatures of these intrinsics leave much unsaid. What they became is checked in their place. */
  if (lowered.count) rarities->has_assembly |= ir_verify_function(function, scratch).has_assembly;
}
