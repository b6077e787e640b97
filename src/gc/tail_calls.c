#include "gc/tail_calls.h"

#include "ir/edit.h"

static bool is_guaranteed(const IrFunction *function, const IrInst *inst, const Options *options) {
  if (inst->op != IR_CALL || inst->call->tail != IR_TAIL) return false;
  const IrCall *call = inst->call;
  const IrSignature *own = &function->global->signature;
  uint32_t convention = call->signature.convention;
  if (convention != IR_CC_TAIL && convention != IR_CC_SWIFT_TAIL &&
      (convention != IR_CC_FAST || !options->guarantees_tail_calls))
    return false;
  return convention == own->convention && inst->type == own->type->element && !call->intrinsic && !call->has_deopt &&
         !call->has_transition && !call->signature.type->is_variadic &&
         !ir_string_attribute(call->signature.function, "statepoint-id") &&
         !ir_string_attribute(call->signature.function, "statepoint-num-patch-bytes");
}

void gc_mark_guaranteed_tail_call(IrFunction *function, IrValue call, const Options *options) {
  const IrInst *inst = ir_inst(function, call), *next = ir_inst(function, inst->next);
  if (next->op == IR_RET && (!next->operand_count || next->operands[0] == call) &&
      is_guaranteed(function, inst, options))
    inst->call->tail = IR_MUST_TAIL;
}

static bool is_hint(const IrInst *inst) {
  switch (ir_intrinsic_of(inst)) {
  case IR_INTRINSIC_LIFETIME_END:
  case IR_INTRINSIC_ASSUME:
  case IR_INTRINSIC_NOALIAS_SCOPE_DECL:
  case IR_INTRINSIC_DBG_DECLARE:
  case IR_INTRINSIC_DBG_VALUE:
  case IR_INTRINSIC_DBG_LABEL:
  case IR_INTRINSIC_DBG_ASSIGN: return true;
  default: return false;
  }
}

/* The last instruction before a block's terminator that does anything, or 0. */
static IrValue last_act(const IrFunction *function, IrBlockId block) {
  IrValue value = ir_inst(function, ir_block(function, block)->last)->previous;
  while (value && is_hint(ir_inst(function, value))) value = ir_inst(function, value)->previous;
  return value;
}

/* Makes a block end by returning its last act, if that is a guaranteed tail call and is what would be `returned`. */
static bool return_at_once(IrFunction *function, IrBlockId block, IrValue returned, const Options *options) {
  IrValue call = last_act(function, block), last = ir_block(function, block)->last;
  if (!call || (returned && returned != call) || !is_guaranteed(function, ir_inst(function, call), options))
    return false;
  if (ir_inst(function, last)->op != IR_RET &&
      (ir_inst(function, last)->op != IR_BR || ir_inst(function, last)->operand_count))
    return false;
  ir_inst(function, call)->call->tail = IR_MUST_TAIL;
  ir_insert(function, last, IR_RET, ir_void_type(function), &call, returned != 0);
  ir_remove(function, last);
  ir_block(function, block)->successor_count = 0;
  while (ir_inst(function, call)->next != ir_block(function, block)->last)
    ir_remove(function, ir_inst(function, call)->next);
  return true;
}

static void drop_ended_edges(IrFunction *function, IrBlockId block) {
  IR_FOR_EACH_INST (value, function, block) {
    IrInst *phi = ir_inst(function, value);
    if (phi->op != IR_PHI) break;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
      if (!ir_block(function, phi->incoming[i])->successor_count) continue;
      phi->operands[kept] = phi->operands[i];
      phi->incoming[kept++] = phi->incoming[i];
    }
    phi->operand_count = kept;
  }
}

void gc_mark_guaranteed_tail_calls(IrFunction *function, const Options *options, Arena *scratch) {
  Flow flow = ir_prune_blocks(function, scratch);
  bool any = false;
  for (IrBlockId block = 0; block < flow.node_count; block++) {
    const IrInst *exit = ir_inst(function, ir_block(function, block)->last);
    if (exit->op != IR_RET) continue;
    IrValue returned = exit->operand_count ? exit->operands[0] : 0, act = last_act(function, block);
    if (act && ir_inst(function, act)->op != IR_PHI) {
      return_at_once(function, block, returned, options);
      continue;
    }
    IrInst phi = *ir_inst(function, returned);
    bool is_chosen = phi.op == IR_PHI && phi.block == block;
    FlowEdges edges = is_chosen ? (FlowEdges){phi.incoming, phi.operand_count} : flow.predecessors[block];
    for (uint32_t i = 0; i < edges.count; i++)
      any |= return_at_once(function, edges.nodes[i], is_chosen ? phi.operands[i] : returned, options);
    drop_ended_edges(function, block);
  }
  if (any) ir_prune_blocks(function, scratch);
}
