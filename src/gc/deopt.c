/* llvm.experimental.deoptimize is a call of __llvm_deoptimize with its arguments and deopt state, and a guard is a
 * branch to one. The runtime normally replaces the frame and never comes back. If it does, the function returns
 * what it was given, unless that would take a hidden argument, which the runtime does not expect. */
#include "gc/deopt.h"

#include "gc/references/calls.h"
#include "ir/edit.h"

static void redirect(IrFunction *function, IrValue value) {
  const IrType *result = function->global->signature.type->element;
  bool can_return = result->kind == IR_TYPE_VOID || (!ir_is_aggregate(result) && result->bits <= 64);
  const IrInst *inst = ir_inst(function, value);
  IrCall *call = inst->call;
  uint32_t skipped = call->intrinsic == IR_INTRINSIC_GUARD;
  const IrAttributes *const *parameters = call->signature.parameters;
  const IrGlobal *intrinsic = ir_direct_callee(function, inst);

  /* "deopt-lowering" may be on the declaration, which the call is about to forget. */
  IrAttributes *attributes = ARENA_NEW(function->arena, IrAttributes);
  if (call->signature.function) *attributes = *call->signature.function;
  const String *lowering = intrinsic ? ir_string_attribute(intrinsic->signature.function, "deopt-lowering") : NULL;
  if (lowering && !ir_string_attribute(attributes, "deopt-lowering")) {
    IrStringAttribute *strings = ARENA_ARRAY(function->arena, IrStringAttribute, attributes->string_count + 1);
    for (uint32_t i = 0; i < attributes->string_count; i++) strings[i] = attributes->strings[i];
    strings[attributes->string_count++] = (IrStringAttribute){STRING("deopt-lowering"), *lowering};
    attributes->strings = strings;
  }
  attributes->flags |= BIT(IR_COLD);

  gc_redirect_call(function, value, "__llvm_deoptimize", can_return ? result : ir_void_type(function),
                   ir_arguments(inst) + skipped, call->argument_count - skipped);
  call->signature.function = attributes;
  call->signature.parameters = parameters ? parameters + skipped : NULL;

  IrBlockId block = ir_inst(function, value)->block;
  while (ir_block(function, block)->last != value) ir_remove(function, ir_block(function, block)->last);
  IrValue end = ir_add_inst(function, can_return ? IR_RET : IR_UNREACHABLE, ir_void_type(function), &value,
                            can_return && result->kind != IR_TYPE_VOID);
  ir_inst(function, end)->position = ir_inst(function, value)->position;
  ir_append(function, block, end);
}

/* Returns the block that holds what followed the guard. */
static IrBlockId lower_guard(IrFunction *function, IrValue guard) {
  static const uint32_t weights[] = {1 << 20, 1};
  IrBlockId head = ir_inst(function, guard)->block;
  IrBlockId successors[2];
  successors[0] = ir_cut_block(function, ir_inst(function, guard)->next);
  successors[1] = ir_cut_block(function, guard);
  IrValue branch = ir_add_inst(function, IR_BR, ir_void_type(function), ir_arguments(ir_inst(function, guard)), 1);
  ir_inst(function, branch)->weights = weights;
  ir_inst(function, branch)->position = ir_inst(function, guard)->position;
  ir_append(function, head, branch);
  ir_block(function, head)->successors = arena_copy(function->arena, successors, sizeof successors);
  ir_block(function, head)->successor_count = 2;
  redirect(function, guard);
  return successors[0];
}

void gc_lower_deoptimization(IrFunction *function, Arena *scratch) {
  IrTails tails = ir_begin_renaming(function, scratch);
  for (IrBlockId block = 0; block < tails.count; block++) {
    /* Backwards, so that each instruction changes its block only once. */
    for (IrValue value = ir_block(function, block)->last, previous; value; value = previous) {
      const IrInst *inst = ir_inst(function, value);
      IrIntrinsic intrinsic = ir_intrinsic_of(inst);
      previous = inst->previous;
      if (intrinsic != IR_INTRINSIC_GUARD && intrinsic != IR_INTRINSIC_DEOPTIMIZE) continue;
      if (inst->op != IR_CALL) trap_reject(scratch->trap, inst->position, "a deoptimization cannot be invoked");
      if (intrinsic == IR_INTRINSIC_GUARD) {
        IrBlockId rest = lower_guard(function, value);
        if (tails.of[block] == block) tails.of[block] = rest;
      } else if (ir_inst(function, inst->next)->op == IR_RET) {
        redirect(function, value);
      } else {
        trap_reject(scratch->trap, inst->position, "a call of llvm.experimental.deoptimize must be followed by 'ret'");
      }
    }
  }
  ir_finish_renaming(function, tails);
}
