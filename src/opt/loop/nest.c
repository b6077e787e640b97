#include "opt/loop/nest.h"

#include "ir/records.h"

enum { MOST_STEPS_BACK = 12, COLD_ODDS = 1000, CALL_SIZE = 4, POLL_SIZE = 2 };

/* ---- Blocks and edges ---- */

IrBlockId nest_add_block(Nest *nest, IrBlockId target, IrValue like) {
  IrFunction *function = nest->function;
  IrBlockId block = ir_add_block(function);
  ir_append_jump(function, block, target);
  IrInst *jump = ir_terminator(function, block);
  jump->position = ir_inst(function, like)->position;
  jump->debug_location = ir_inst(function, like)->debug_location;
  return block;
}

void nest_branch(Nest *nest, IrBlockId block, IrValue condition, IrBlockId if_true, IrBlockId if_false) {
  IrFunction *function = nest->function;
  IrInst *branch = ir_terminator(function, block);
  branch->operands = arena_copy(function->arena, &condition, sizeof condition);
  branch->operand_count = 1;
  ir_block(function, block)->successors =
      arena_copy(function->arena, (IrBlockId[]){if_true, if_false}, 2 * sizeof block);
  ir_block(function, block)->successor_count = 2;
}

void nest_decide_branch(Nest *nest, IrBlockId block, bool truth) {
  IrValue constant = ir_integer(nest->function, ir_bits_type(nest->function, 1), truth);
  ir_terminator(nest->function, block)->operands[0] = constant;
  nest->has_changed = true;
}

IrValue *nest_incoming(const Nest *nest, IrValue phi, IrBlockId from) {
  const IrInst *inst = ir_inst(nest->function, phi);
  for (uint32_t i = inst->operand_count; i--;)
    if (inst->incoming[i] == from) return &inst->operands[i];
  return NULL;
}

void nest_rename_edge(Nest *nest, IrBlockId block, IrBlockId old_name, IrBlockId new_name) {
  IR_FOR_EACH_PHI (phi, nest->function, block) {
    const IrInst *inst = ir_inst(nest->function, phi);
    inst->incoming[nest_incoming(nest, phi, old_name) - inst->operands] = new_name;
  }
}

static uint32_t *appended(Arena *arena, const uint32_t *items, uint32_t count, uint32_t item) {
  uint32_t *longer = ARENA_ARRAY(arena, uint32_t, count + 1);
  if (count) memcpy(longer, items, count * sizeof *items);
  longer[count] = item;
  return longer;
}

void nest_add_incoming(Nest *nest, IrValue phi, IrValue value, IrBlockId from) {
  IrInst *inst = ir_inst(nest->function, phi);
  inst->operands = appended(nest->function->arena, inst->operands, inst->operand_count, value);
  inst->incoming = appended(nest->function->arena, inst->incoming, inst->operand_count++, from);
}

void nest_forget_variables(const Nest *nest, const Loop *loop, IrBlockId block) {
  if (!ir_has_open_records(nest->function)) return;
  VEC_FOR_EACH (passed, &loop->blocks) records_bypass(nest->function, *passed, block);
}

/* ---- Work ---- */

OptWork nest_finish(const Nest *nest, OptWork work) {
  if (nest->has_changed) nest->optimizer->postponed |= work | nest->more_work;
  bool is_due = nest->is_urgent || nest->optimizer->postponed & OPT_NESTS;
  return OPT_LOOPS | (nest->has_changed || nest->has_new_preheaders ? OPT_CHANGED : 0) |
         (is_due ? opt_end_loops(nest->optimizer) : 0);
}

OptWork opt_end_loops(Optimizer *optimizer) {
  OptWork work = optimizer->postponed;
  optimizer->postponed = 0;
  return work;
}

/* ---- Sizes ---- */

bool nest_makes_calls(const Nest *nest) {
  VEC_FOR_EACH (value, &nest->body.insts)
    if (is_real_call(ir_inst(nest->function, *value))) return true;
  return false;
}

uint32_t nest_size_of(const Nest *nest, IrValue value) {
  const IrInst *inst = ir_inst(nest->function, value);
  switch (inst->op) {
  case IR_PHI:
  case IR_TRUNC:
  case IR_BITCAST:
  case IR_FREEZE:
  case IR_EXTRACTVALUE:
  case IR_GEP: return 0;
  case IR_BR:
  case IR_SWITCH: return inst->operand_count;
  case IR_CALL:
  case IR_INVOKE:
    if (ir_is_annotation(inst)) return 0;
    if (ir_is_poll(inst)) return POLL_SIZE;
    return ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMPUTES) ? 1 : CALL_SIZE + inst->operand_count;
  default: return 1;
  }
}

/* What makes no code still takes time to copy. */
uint32_t nest_block_size(const Nest *nest, IrBlockId block) {
  uint64_t size = 0, count = 0;
  IR_FOR_EACH_INST (value, nest->function, block) {
    if (!ir_is_duplicable(nest->function, ir_inst(nest->function, value))) return UNCOPYABLE;
    size += nest_size_of(nest, value);
    count++;
  }
  return ir_block(nest->function, block)->address_id ? UNCOPYABLE : (uint32_t)MIN(MAX(size, count / 3), UNCOPYABLE);
}

uint32_t nest_loop_size(const Nest *nest, const Loop *loop) {
  uint64_t size = 0;
  VEC_FOR_EACH (block, &loop->blocks) size += nest_block_size(nest, *block);
  return (uint32_t)MIN(MAX(size, loop->blocks.count), UNCOPYABLE);
}

/* A loop that an unwinding exception, or an unlikely branch, comes to soon before. */
static bool is_rarely_entered(const Nest *nest, const Loop *loop) {
  IrBlockId block = loop->header;
  for (unsigned steps = 0; block && steps < MOST_STEPS_BACK; steps++) {
    IrBlockId above = nest->flow.dominator[block];
    const IrInst *branch = ir_terminator(nest->function, above);
    const IrBlock *from = ir_block(nest->function, above);
    if (nest->flow.predecessors[block].count == 1 && from->successor_count == 2) {
      bool is_second = from->successors[1] == block;
      if (branch->op == IR_INVOKE && is_second) return true;
      if (branch->op == IR_BR && branch->weights && nest->flow.loop[above] == FLOW_NONE &&
          branch->weights[!is_second] > COLD_ODDS * (uint64_t)branch->weights[is_second])
        return true;
    }
    block = above;
  }
  return false;
}

bool nest_favours_size(const Nest *nest, const Loop *loop) {
  return nest->optimizer->size_goal || ir_has(nest->function->global->signature.function, IR_COLD) ||
         is_rarely_entered(nest, loop);
}

bool nest_spend(Nest *nest, uint64_t size) {
  if (size > nest->budget) return false;
  nest->budget -= size;
  return true;
}

/* ---- Memory ---- */

const IrAttachments *nest_without_scopes(const Nest *nest, const IrAttachments *attachments) {
  if (!alias_tags_have_scopes(attachments)) return attachments;
  IrAttachment *kept = ARENA_ARRAY(nest->scratch, IrAttachment, attachments->count);
  uint32_t count = 0;
  for (const IrAttachment *item = attachments->items; item < attachments->items + attachments->count; item++)
    if (item->kind != IR_MD_ALIAS_SCOPE && item->kind != IR_MD_NOALIAS) kept[count++] = *item;
  return ir_make_attachments(nest->function->arena, attachments->op, attachments->type, kept, count);
}

Location nest_locate_range(Nest *nest, IrValue access) {
  Location location = alias_locate_access(&nest->aliases, ir_inst(nest->function, access));
  location.size = LOCATION_ANYWHERE;
  location.attachments = nest_without_scopes(nest, location.attachments);
  return location;
}
