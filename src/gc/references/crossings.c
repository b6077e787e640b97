#include "gc/references/crossings.h"

GcBody gc_analyze_events(IrFunction *function, EpochEventTest *is_event, Arena *scratch) {
  GcBody body = {.function = function, .scratch = scratch, .flow = ir_prune_blocks(function, scratch)};
  if (ir_isolate_returns(function, &body.flow, scratch)) body.flow = ir_prune_blocks(function, scratch);
  body.is_event = is_event;
  body.blocks = epochs_find(function, &body.flow, is_event, scratch);
  return body;
}

static bool is_safepoint(const IrFunction *function, const IrInst *inst) {
  (void)function;
  return gc_is_safepoint(inst);
}

GcBody gc_analyze_body(IrFunction *function, Arena *scratch) {
  return gc_analyze_events(function, is_safepoint, scratch);
}

static bool may_change(const IrFunction *function, const IrInst *inst) {
  return inst->type->has_references && !(inst->flags & IR_STALE) && !ir_is_static_alloca(function, inst);
}

static void scan_block(GcBody *body, IrBlockId block, bool deopt_too, GcUses *uses, IndexVec *phis) {
  const IrFunction *function = body->function;
  uint32_t epoch = body->blocks.at_start[block];
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PHI || inst->op == IR_LANDINGPAD) {
      body->header_ends[block] = value;
      if (inst->op == IR_PHI && inst->type->has_references) VEC_PUSH(body->scratch, phis, value);
    } else {
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        uint32_t defined = body->epochs[inst->operands[i]];
        if (defined && (defined != epoch || (deopt_too && gc_is_deopt_operand(inst, i))))
          VEC_PUSH(body->scratch, uses, (GcUse){value, i});
      }
      if (ir_is_call(inst->op) && body->is_event(function, inst)) epoch = value;
    }
    if (may_change(function, inst)) body->epochs[value] = epoch;
  }
}

GcUses gc_find_crossings(GcBody *body, bool deopt_too) {
  const IrFunction *function = body->function;
  body->epochs = ARENA_ZEROED(body->scratch, uint32_t, function->insts.count);
  body->header_ends = ARENA_ZEROED(body->scratch, IrValue, body->flow.node_count);
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++)
    if (ir_type_of(function, argument)->has_references) body->epochs[argument] = body->blocks.at_start[0];

  GcUses uses = {0};
  IndexVec phis = {0};
  for (uint32_t i = 0; i < body->flow.reachable_count; i++)
    scan_block(body, body->flow.order[i], deopt_too, &uses, &phis);
  VEC_FOR_EACH (value, &phis) {
    const IrInst *phi = ir_inst(function, *value);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
      uint32_t defined = body->epochs[phi->operands[i]];
      if (defined && defined != body->blocks.at_end[phi->incoming[i]])
        VEC_PUSH(body->scratch, &uses, (GcUse){*value, i});
    }
  }
  return uses;
}

const uint32_t *gc_find_epochs(const IrFunction *function, const Flow *flow, EpochEventTest *is_event, Arena *scratch) {
  Epochs blocks = epochs_find(function, flow, is_event, scratch);
  uint32_t *epochs = ARENA_ZEROED(scratch, uint32_t, function->insts.count);
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    uint32_t epoch = blocks.at_start[flow->order[i]];
    IR_FOR_EACH_INST (value, function, flow->order[i]) {
      epochs[value] = epoch;
      if (is_event(function, ir_inst(function, value))) epoch = value;
    }
  }
  return epochs;
}

IrValue gc_after_definition(const GcBody *body, IrValue value) {
  const IrFunction *function = body->function;
  const IrInst *inst = ir_inst(function, value);
  if (inst->block == IR_NO_BLOCK) return ir_block(function, 0)->first;
  if (ir_is_terminator(inst->op)) return ir_block(function, ir_block(function, inst->block)->successors[0])->first;
  return ir_inst(function, inst->op == IR_PHI ? body->header_ends[inst->block] : value)->next;
}

IrValue gc_before_use(const GcBody *body, GcUse use) {
  const IrInst *user = ir_inst(body->function, use.user);
  return user->op == IR_PHI ? ir_block(body->function, user->incoming[use.index])->last : use.user;
}

void gc_make_stale(const GcBody *body, GcUse use, IrValue *copies) {
  IrFunction *function = body->function;
  IrValue value = *gc_operand(body, use);
  if (!copies[value]) {
    copies[value] = IR_INSERT(function, gc_after_definition(body, value), IR_COPY, ir_type_of(function, value), value);
    ir_inst(function, copies[value])->flags |= IR_STALE;
  }
  *gc_operand(body, use) = copies[value];
}
