#include "ir/funclets.h"

#include "ir/effects.h"

static IrValue parent_of(const IrFunction *function, IrValue pad) {
  IrValue parent = ir_inst(function, pad)->operands[0];
  return ir_inst(function, parent)->op == IR_CONSTANT ? 0 : parent;
}

IrValue *ir_find_funclets(const IrFunction *function, Arena *arena) {
  IrValue *funclets = ARENA_ZEROED(arena, IrValue, function->blocks.count);
  Flow flow = ir_flow(function, arena);
  for (uint32_t i = 1; i < flow.reachable_count; i++) {
    IrBlockId block = flow.order[i], from = flow.predecessors[block].nodes[0];
    IrValue head = ir_block_head(function, block);
    IrOp op = ir_inst(function, head)->op;
    const IrInst *exit = ir_inst(function, ir_block(function, from)->last);
    funclets[block] = op == IR_CATCHPAD || op == IR_CLEANUPPAD ? head
                      : op == IR_CATCHSWITCH                   ? parent_of(function, head)
                      : exit->op == IR_CATCHRET ? parent_of(function, parent_of(function, exit->operands[0]))
                                                : funclets[from];
  }
  return funclets;
}

void ir_drop_funclet_bundles(IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts) {
    IrCall *call = ir_is_call(inst->op) ? inst->call : NULL;
    if (!call || call->other_count != 1 || !ir_op_has(ir_inst(function, *ir_other_operands(inst))->op, IR_OP_PAD))
      continue;
    memmove(ir_other_operands(inst), ir_other_operands(inst) + 1,
            (--inst->operand_count - 1 - call->argument_count) * sizeof(IrValue));
    call->other_count = call->bundle_count = 0;
  }
}

void ir_add_funclet_bundles(IrFunction *function, Arena *scratch) {
  const IrValue *funclets = ir_find_funclets(function, scratch);
  const IrBundle *bundle =
      arena_copy(function->arena, &(IrBundle){STRING("funclet"), IR_BUNDLE_OTHER, 1}, sizeof *bundle);
  VEC_FOR_EACH (inst, &function->insts) {
    IrCall *call = ir_is_call(inst->op) && funclets[inst->block] ? inst->call : NULL;
    if (!call || call->other_count || (call->intrinsic && !(ir_effects(inst) & IR_UNWINDS))) continue;
    uint32_t place = 1 + call->argument_count;
    IrValue *operands = ARENA_ARRAY(function->arena, IrValue, (uint64_t)inst->operand_count + 1);
    memcpy(operands, inst->operands, place * sizeof *operands);
    operands[place] = funclets[inst->block];
    memcpy(operands + place + 1, inst->operands + place, (inst->operand_count++ - place) * sizeof *operands);
    inst->operands = operands;
    call->bundles = bundle;
    call->other_count = call->bundle_count = 1;
  }
}
