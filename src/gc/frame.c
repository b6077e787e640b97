#include "gc/frame.h"

#include "gc/calls.h"
#include "gc/safepoints.h"
#include "ir/edit.h"

IrValue gc_gather_allocas(IrFunction *function) {
  IrValue anchor = 0;
  for (IrValue value = ir_block(function, 0)->first, next; value; value = next) {
    next = ir_inst(function, value)->next;
    if (!ir_is_static_alloca(function, ir_inst(function, value)))
      anchor = anchor ? anchor : value;
    else if (anchor)
      ir_move_before(function, anchor, value);
  }
  return anchor;
}

void gc_copy_stack_arguments(IrFunction *function, Arena *scratch) {
  const IrSignature *signature = &function->global->signature;
  uint32_t count = (uint32_t)signature->type->count;
  IrValue *copies = NULL, anchor = ir_block(function, 0)->first;
  for (uint32_t i = 0; i < count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    if (!ir_has(attributes, IR_BYVAL) || !attributes->type->has_references) continue;
    if (!copies) copies = ARENA_ZEROED(scratch, IrValue, count + 1);
    copies[i + 1] = ir_insert_alloca(function, attributes->type);
    IrInst *copy = ir_inst(function, copies[i + 1]);
    copy->log_alignment = (uint8_t)highest_bit(attributes->alignment | attributes->type->alignment);
    if (copy->type != signature->type->members[i])
      trap_reject(scratch->trap, function->global->position, "a byval argument with references must be a plain 'ptr'");
  }
  if (!copies) return;
  ir_replace_values(function, copies, count + 1);
  for (IrValue argument = 1; argument <= count; argument++)
    if (copies[argument])
      gc_insert_copy(function, anchor, copies[argument], argument,
                     ir_inst(function, copies[argument])->element_type->size);
}

static bool is_rooted(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_ALLOCA && (inst->flags & IR_ROOTED);
}

/* A rooted alloca is read at every safepoint, so it lives throughout; and it need not be listed as well. */
static void forget_other_mentions(IrFunction *function) {
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = ir_intrinsic_of(inst);
    if (intrinsic == IR_INTRINSIC_LIFETIME_START || intrinsic == IR_INTRINSIC_LIFETIME_END) {
      if (inst->op == IR_CALL && is_rooted(function, ir_arguments(inst)[0])) ir_remove(function, value);
    } else if (gc_is_safepoint(inst)) {
      IrValue *live = ir_live_operands(inst);
      uint32_t kept = 0;
      for (uint32_t i = 0; i < inst->call->live_count; i++)
        if (!is_rooted(function, live[i])) live[kept++] = live[i];
      gc_resize_live_operands(function, value, kept);
    }
  }
}

/* An alloca that runs at most once may as well run on entry. */
static bool can_be_static(const IrFunction *function, IrBlockId block, Flow *flow, Arena *scratch) {
  if (!block) return true;
  if (!flow->node_count) {
    *flow = ir_flow(function, scratch);
    flow_find_dominators(flow, scratch);
    flow_find_loops(flow, scratch);
  }
  return flow->rank[block] == FLOW_NONE || flow->loop[block] == FLOW_NONE;
}

void gc_root_allocas(IrFunction *function, const IndexVec *doubtful, Arena *scratch) {
  VEC_FOR_EACH (value, doubtful)
    if (ir_inst(function, *value)->op == IR_ALLOCA)
      trap_reject(scratch->trap, ir_inst(function, *value)->position,
                  "this alloca holds references, but not always in the same places, so no stack map could describe it\n"
                  "give it a type that has a reference wherever one may be");
  Flow flow = {0};
  bool any = false;
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_ALLOCA || !inst->element_type->has_references) continue;
    uint64_t count;
    if (!ir_match_bits(function, inst->operands[0], &count) || !can_be_static(function, inst->block, &flow, scratch))
      trap_reject(scratch->trap, inst->position,
                  "a dynamic alloca cannot hold references, since no stack map could describe it\n"
                  "give it a constant size and put it in the entry block");
    any = true;
    inst->flags |= IR_ROOTED;
    if (inst->block) ir_move_before(function, ir_block(function, 0)->first, value);
    if (count == 1) continue;
    inst->element_type = ir_array_type(function->module, scratch->trap, inst->element_type, count);
    IrValue one = ir_integer(function, ir_bits_type(function, 32), 1);
    ir_inst(function, value)->operands[0] = one;
  }
  if (any) forget_other_mentions(function);
}
