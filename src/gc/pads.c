#include "gc/pads.h"

#include "ir/edit.h"

void gc_retype_token_pads(IrFunction *function) {
  Trap *trap = function->arena->trap;
  const IrType *members[] = {ir_pointer_type(function->module, trap, 0), ir_bits_type(function, 32)};
  const IrType *pair = ir_struct_type(function->module, trap, members, 2, false);
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    const IrInst *resume = ir_inst(function, ir_block(function, block)->last);
    if (resume->op != IR_RESUME) continue;
    IrValue *exception = resume->operands;
    if (ir_type_of(function, *exception)->kind != IR_TYPE_TOKEN) continue;
    if (ir_inst(function, *exception)->op == IR_LANDINGPAD)
      ir_inst(function, *exception)->type = pair;
    else
      *exception = ir_undef(function, pair);
  }
}

/* A relocate names its invoke by the pad, so each invoke gets one of its own. The old pad becomes their phi. */
static void separate_pad(IrFunction *function, IrBlockId block, IrValue pad, FlowEdges invokes, bool is_used,
                         IrTails tails) {
  IrValue phi = is_used ? ir_insert_phi(function, block, ir_type_of(function, pad), invokes.count) : 0;
  for (uint32_t i = 0; i < invokes.count; i++) {
    IrBlockId own = tails.of[invokes.nodes[i]] = ir_add_block(function);
    ir_append_jump(function, own, block);
    ir_block(function, invokes.nodes[i])->successors[1] = own;
    IrInst old = *ir_inst(function, pad);
    IrValue copy =
        ir_insert(function, ir_block(function, own)->first, IR_LANDINGPAD, old.type, old.operands, old.operand_count);
    ir_inst(function, copy)->flags = old.flags;
    if (!phi) continue;
    ir_inst(function, phi)->operands[i] = copy;
    ir_inst(function, phi)->incoming[i] = own;
  }
  if (phi) { /* Takes over the phi's place, so that its uses need not change. */
    ir_move_before(function, phi, pad);
    IrInst *to = ir_inst(function, pad), *from = ir_inst(function, phi);
    to->op = IR_PHI;
    to->flags = 0;
    to->operands = from->operands;
    to->operand_count = from->operand_count;
    to->incoming = from->incoming;
  }
  ir_remove(function, phi ? phi : pad);
}

void gc_separate_pads(IrFunction *function, const Flow *flow, Arena *scratch) {
  gc_retype_token_pads(function);
  bool *is_used = ARENA_ZEROED(scratch, bool, function->insts.count);
  VEC_FOR_EACH (inst, &function->insts)
    for (uint32_t i = 0; i < inst->operand_count; i++) is_used[inst->operands[i]] = true;

  /* The pads and resumes of one function must agree in type. */
  const IrType *type = ir_simple_type(function->module, IR_TYPE_TOKEN);
  IndexVec pads = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_RESUME) type = ir_type_of(function, inst->operands[0]);
    if (inst->op != IR_LANDINGPAD) continue;
    VEC_PUSH(scratch, &pads, value);
    if (is_used[value]) type = inst->type;
  }
  IrTails tails = ir_begin_renaming(function, scratch);
  VEC_FOR_EACH (pad, &pads) {
    IrBlockId block = ir_inst(function, *pad)->block;
    if (!is_used[*pad]) ir_inst(function, *pad)->type = type;
    if (flow->predecessors[block].count > 1 || ir_block(function, block)->first != *pad)
      separate_pad(function, block, *pad, flow->predecessors[block], is_used[*pad], tails);
  }
  ir_finish_renaming(function, tails);
}
