#include "gc/gcroot.h"

#include "ir/edit.h"

/* Typed pointers left casts around the alloca. */
static IrValue strip_casts(const IrFunction *function, IrValue value) {
  for (uint32_t steps = 0; ir_inst(function, value)->op == IR_BITCAST && steps < function->insts.count; steps++)
    value = ir_inst(function, value)->operands[0];
  return value;
}

GcRoots gcroot_find(const IrFunction *function, Arena *scratch) {
  bool *is_root = ARENA_ZEROED(scratch, bool, function->insts.count);
  GcRoots roots = {.is_root = is_root, .value_count = function->insts.count};
  for (int wants_metadata = 1; wants_metadata >= 0; wants_metadata--) {
    for (IrValue value = 1; value < function->insts.count; value++) {
      const IrInst *inst = ir_inst(function, value);
      if (ir_intrinsic_of(inst) != IR_INTRINSIC_GCROOT) continue;
      GcRoot root = {strip_casts(function, ir_arguments(inst)[0]), ir_as_constant(function, ir_arguments(inst)[1])};
      uint64_t count = 0;
      if (inst->op != IR_CALL || ir_inst(function, root.alloca)->op != IR_ALLOCA ||
          !ir_match_bits(function, ir_inst(function, root.alloca)->operands[0], &count) || count != 1)
        trap_reject(scratch->trap, inst->position, "llvm.gcroot must be called on an alloca of a single value");
      if (root.metadata->kind != IR_CONSTANT_BITS && root.metadata->kind != IR_CONSTANT_ADDRESS &&
          root.metadata->kind != IR_CONSTANT_UNDEF)
        trap_reject(scratch->trap, inst->position, "llvm.gcroot's metadata must be an address or a number");
      if (is_root[root.alloca] || ir_constant_is_zero(root.metadata) == wants_metadata) continue;
      is_root[root.alloca] = true;
      VEC_PUSH(scratch, &roots.list, root);
      roots.metadata_count += (uint32_t)wants_metadata;
    }
  }
  return roots;
}

void gcroot_remove_marks(IrFunction *function, const GcRoots *roots) {
  for (IrValue value = 1; value < roots->value_count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = inst->op == IR_CALL ? inst->call->intrinsic : IR_NO_INTRINSIC;
    bool is_marker = intrinsic == IR_INTRINSIC_LIFETIME_START || intrinsic == IR_INTRINSIC_LIFETIME_END;
    if (intrinsic == IR_INTRINSIC_GCROOT || (is_marker && roots->is_root[strip_casts(function, ir_arguments(inst)[0])]))
      ir_remove(function, value);
  }
}

/* The intrinsics' last argument is the address. */
void gcroot_lower_barriers(IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts) {
    IrIntrinsic intrinsic = inst->op == IR_CALL ? inst->call->intrinsic : IR_NO_INTRINSIC;
    if (intrinsic != IR_INTRINSIC_GCREAD && intrinsic != IR_INTRINSIC_GCWRITE) continue;
    inst->op = intrinsic == IR_INTRINSIC_GCREAD ? IR_LOAD : IR_STORE;
    inst->operands[0] = ir_arguments(inst)[inst->call->argument_count - 1];
    inst->operand_count = inst->op == IR_LOAD ? 1 : 2;
    inst->log_alignment = (uint8_t)highest_bit(ir_type_of(function, inst->operands[0])->alignment);
    inst->flags = 0;
    inst->call = NULL;
  }
}

void gcroot_keep_in_frame(IrFunction *function, Arena *scratch) {
  gcroot_lower_barriers(function);
  GcRoots roots = gcroot_find(function, scratch);
  VEC_FOR_EACH (root, &roots.list) {
    IrInst *alloca = ir_inst(function, root->alloca);
    if (alloca->element_type->kind != IR_TYPE_POINTER)
      trap_reject(scratch->trap, alloca->position, "a root in a frame table must be one pointer");
    alloca->element_type = ir_pointer_type(function->module, scratch->trap, IR_MANAGED_SPACE);
    alloca->flags |= IR_ROOTED;
    if (alloca->block) ir_move_before(function, ir_block(function, 0)->first, root->alloca);
  }
  gcroot_remove_marks(function, &roots);
}
