#include "ir/edit.h"

#include "ir/records.h"

IrValue ir_insert(IrFunction *function, IrValue anchor, IrOp op, const IrType *type, const IrValue *operands,
                  uint32_t count) {
  IrValue value = ir_add_inst(function, op, type, operands, count);
  ir_inst(function, value)->position = ir_inst(function, anchor)->position;
  ir_inst(function, value)->debug_location = ir_inst(function, anchor)->debug_location;
  ir_link_before(function, anchor, value);
  if (ir_has_open_records(function) && op != IR_PHI && op != IR_ALLOCA) records_hand_over(function, anchor, value);
  return value;
}

IrValue ir_insert_phi(IrFunction *function, IrBlockId block, const IrType *type, uint32_t count) {
  IrValue phi = ir_insert(function, ir_block(function, block)->first, IR_PHI, type, NULL, count);
  ir_inst(function, phi)->incoming = ARENA_ARRAY(function->arena, IrBlockId, count);
  return phi;
}

IrValue ir_insert_parallel_phi(IrFunction *function, IrValue phi, const IrType *type) {
  uint32_t count = ir_inst(function, phi)->operand_count;
  IrValue parallel = ir_insert_phi(function, ir_inst(function, phi)->block, type, count);
  memcpy(ir_inst(function, parallel)->incoming, ir_inst(function, phi)->incoming, count * sizeof(IrBlockId));
  return parallel;
}

IrValue ir_insert_alloca(IrFunction *function, const IrType *type) {
  const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, 0);
  IrValue one = ir_integer(function, ir_bits_type(function, 32), 1);
  IrValue alloca = ir_insert(function, ir_block(function, 0)->first, IR_ALLOCA, pointer, &one, 1);
  ir_inst(function, alloca)->element_type = type;
  ir_inst(function, alloca)->log_alignment = (uint8_t)highest_bit(MAX(type->alignment, 1));
  return alloca;
}

IrValue ir_insert_offset(IrFunction *function, IrValue anchor, IrValue pointer, IrValue bytes) {
  IrValue sum = IR_INSERT(function, anchor, IR_GEP, ir_type_of(function, pointer), pointer, bytes);
  ir_inst(function, sum)->element_type = ir_bits_type(function, 8);
  return sum;
}

IrValue ir_insert_constant_offset(IrFunction *function, IrValue anchor, IrValue pointer, int64_t bytes) {
  if (!bytes) return pointer;
  return ir_insert_offset(function, anchor, pointer, ir_integer(function, ir_word_type(function), (uint64_t)bytes));
}

static IrValue with_path(IrFunction *function, IrValue value, uint32_t index) {
  IrPath *path = arena_allocate(function->arena, sizeof(IrPath) + sizeof(uint32_t));
  path->count = 1;
  path->indices[0] = index;
  ir_inst(function, value)->path = path;
  return value;
}

IrValue ir_insert_get_member(IrFunction *function, IrValue anchor, IrValue whole, uint32_t index) {
  const IrType *type = ir_type_of(function, whole), *member = ir_member_type(type, index);
  const IrConstant *constant = ir_as_constant(function, whole);
  if (constant && constant->kind != IR_CONSTANT_EXPRESSION)
    return ir_add_constant(function, ir_constant_member(function->arena, constant, index));
  if (type->kind != IR_TYPE_VECTOR)
    return with_path(function, ir_insert(function, anchor, IR_EXTRACTVALUE, member, &whole, 1), index);
  IrValue lane = ir_integer(function, ir_bits_type(function, 32), index);
  return IR_INSERT(function, anchor, IR_EXTRACTELEMENT, member, whole, lane);
}

IrValue ir_insert_set_member(IrFunction *function, IrValue anchor, IrValue whole, uint32_t index, IrValue member) {
  const IrType *type = ir_type_of(function, whole);
  if (type->kind != IR_TYPE_VECTOR)
    return with_path(function, IR_INSERT(function, anchor, IR_INSERTVALUE, type, whole, member), index);
  IrValue lane = ir_integer(function, ir_bits_type(function, 32), index);
  return IR_INSERT(function, anchor, IR_INSERTELEMENT, type, whole, member, lane);
}

static void unlink_inst(IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  IrBlock *block = ir_block(function, inst->block);
  *(inst->previous ? &ir_inst(function, inst->previous)->next : &block->first) = inst->next;
  *(inst->next ? &ir_inst(function, inst->next)->previous : &block->last) = inst->previous;
}

void ir_move_before(IrFunction *function, IrValue anchor, IrValue value) {
  if (anchor == value) return;
  if (ir_has_open_records(function)) {
    /* In another block it may run when its line would not. But a fault is best reported at its own. */
    IrInst *inst = ir_inst(function, value);
    if (inst->block != ir_inst(function, anchor)->block && !ir_op_has(inst->op, IR_TRAPS)) inst->debug_location = 0;
    records_leave_behind(function, value);
  }
  unlink_inst(function, value);
  ir_link_before(function, anchor, value);
}

const IrType *ir_bits_type(IrFunction *function, uint32_t bits) {
  return ir_integer_type(function->module, function->arena->trap, bits);
}

const IrType *ir_word_type(IrFunction *function) {
  return ir_bits_type(function, 8U * function->module->layout.pointer_size);
}

const IrType *ir_void_type(const IrFunction *function) { return ir_simple_type(function->module, IR_TYPE_VOID); }

IrValue ir_integer(IrFunction *function, const IrType *type, uint64_t word) {
  return ir_add_constant(function, ir_constant_bits(function->arena, type, word));
}

IrValue ir_zero(IrFunction *function, const IrType *type) {
  return ir_add_constant(function, ir_constant_zero(function->arena, type));
}

IrValue ir_undef(IrFunction *function, const IrType *type) {
  return ir_add_constant(function, ir_constant_undef(function->arena, type));
}

bool ir_match_offset(const IrFunction *function, const IrInst *gep, int64_t *bytes) {
  if (gep->type->kind != IR_TYPE_POINTER) return false;
  const IrType *type = gep->element_type;
  uint64_t sum = 0;
  for (uint32_t i = 1; i < gep->operand_count; i++) {
    uint64_t index;
    if (!ir_match_bits(function, gep->operands[i], &index)) return false;
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      sum += type->offsets[index];
      type = type->members[index];
      continue;
    }
    if (i > 1) type = type->element;
    sum += (uint64_t)sign_extend(index, ir_type_of(function, gep->operands[i])->bits) * type->size;
  }
  *bytes = sign_extend(sum, gep->type->bits);
  return true;
}

void ir_apply_replacements(IrFunction *function, IrValue *replacements, uint32_t count) {
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (replacements[value] && inst->op != IR_NOP && inst->block != IR_NO_BLOCK) ir_remove(function, value);
  }
  ir_replace_values(function, replacements, count);
}

IrValue ir_block_start(const IrFunction *function, IrBlockId block) {
  IrValue value = ir_block(function, block)->first;
  while (ir_inst(function, value)->op == IR_PHI ||
         (ir_op_has(ir_inst(function, value)->op, IR_OP_PAD) && ir_inst(function, value)->next))
    value = ir_inst(function, value)->next;
  return value;
}

IrBlockId ir_cut_block(IrFunction *function, IrValue value) {
  IrBlockId tail_id = ir_add_block(function);
  IrInst *inst = ir_inst(function, value);
  IrBlock *head = ir_block(function, inst->block), *tail = ir_block(function, tail_id);
  *tail = (IrBlock){value, head->last, head->successors, head->successor_count, 0};
  *(inst->previous ? &ir_inst(function, inst->previous)->next : &head->first) = 0;
  head->last = inst->previous;
  head->successors = NULL;
  head->successor_count = 0;
  inst->previous = 0;
  IR_FOR_EACH_INST (moved, function, tail_id) ir_inst(function, moved)->block = tail_id;
  return tail_id;
}

IrTails ir_begin_renaming(const IrFunction *function, Arena *scratch) {
  IrTails tails = {ARENA_ARRAY(scratch, IrBlockId, function->blocks.count), function->blocks.count};
  for (IrBlockId block = 0; block < tails.count; block++) tails.of[block] = block;
  return tails;
}

void ir_finish_renaming(IrFunction *function, IrTails tails) {
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *phi = ir_inst(function, value);
      if (phi->op != IR_PHI) break;
      for (uint32_t i = 0; i < phi->operand_count; i++)
        if (phi->incoming[i] < tails.count) phi->incoming[i] = tails.of[phi->incoming[i]];
    }
}

void ir_empty_block(IrFunction *function, IrBlockId id) {
  IrBlock *block = ir_block(function, id);
  if (!block->last) ir_append(function, id, ir_add_inst(function, IR_UNREACHABLE, NULL, NULL, 0));
  while (block->first != block->last) ir_remove(function, block->first);
  IrInst *last = ir_inst(function, block->last);
  last->op = IR_UNREACHABLE;
  last->type = ir_void_type(function);
  last->operand_count = 0;
  last->weights = NULL;
  block->successor_count = 0;
}

bool ir_isolate_returns(IrFunction *function, const Flow *flow, Arena *scratch) {
  IrBlockId *middles = NULL; /* The block put on each block's first edge, until a phi's edge has been renamed. */
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = flow->order[i];
    if (!ir_is_call(ir_inst(function, ir_block(function, block)->last)->op)) continue;
    IrBlockId target = ir_block(function, block)->successors[0];
    if (flow->predecessors[target].count == 1 && ir_inst(function, ir_block(function, target)->first)->op != IR_PHI)
      continue;
    if (!middles) middles = ARENA_ZEROED(scratch, IrBlockId, flow->node_count);
    middles[block] = ir_add_block(function);
    ir_append_jump(function, middles[block], target);
    ir_block(function, block)->successors[0] = middles[block];
  }
  if (!middles) return false;

  /* A callbr may have further edges to the same block, so each phi has only one of them renamed. */
  IrValue *renamed_in = ARENA_ZEROED(scratch, IrValue, flow->node_count);
  for (IrBlockId block = 0; block < flow->node_count; block++)
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *phi = ir_inst(function, value);
      if (phi->op != IR_PHI) break;
      for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrBlockId from = phi->incoming[i];
        if (!middles[from] || ir_block(function, middles[from])->successors[0] != block) continue;
        if (renamed_in[from] != value) phi->incoming[i] = middles[from];
        renamed_in[from] = value;
      }
    }
  return true;
}
