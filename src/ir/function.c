#include "ir/function.h"

#include "ir/records.h"
#include "support/padded.h"

IrFunction *ir_function_create(IrModule *module, const IrGlobal *global, Arena *arena) {
  IrFunction *function = ARENA_NEW(arena, IrFunction);
  function->module = module;
  function->global = global;
  function->arena = arena;
  function->kept_flow = ARENA_NEW(arena, IrKeptFlow);
  function->attachments = global->attachments;
  const IrType *type = global->signature.type;
  VEC_RESERVE(arena, &function->insts, type->count + 64);
  ir_add_inst(function, IR_NOP, ir_simple_type(module, IR_TYPE_VOID), NULL, 0);
  for (uint32_t i = 0; i < type->count; i++) ir_add_inst(function, IR_ARGUMENT, type->members[i], NULL, 0);
  return function;
}

#define COPY_ARRAY(arena, items, count) arena_copy(arena, items, (count) * sizeof *(items))

#define COPY_VEC(arena, vec)                                                                                           \
  ((vec)->items = COPY_ARRAY(arena, (vec)->items, (vec)->count), (vec)->capacity = (vec)->count)

DebugBody *ir_copy_debug(const DebugBody *debug, Arena *arena) {
  DebugBody *copy = COPY_ARRAY(arena, debug, 1);
  COPY_VEC(arena, &copy->locations);
  COPY_VEC(arena, &copy->operands);
  COPY_VEC(arena, &copy->records);
  COPY_VEC(arena, &copy->sites);
  return copy;
}

uint32_t ir_merge_locations(IrFunction *function, uint32_t a, uint32_t b) {
  if (a == b || !a || !b) return a ? a : b;
  DebugBody *debug = function->debug;
  DebugLocation first = debug->locations.items[a - 1], second = debug->locations.items[b - 1];
  bool shares_scope = first.scope == second.scope && first.inlined_at == second.inlined_at;
  if (shares_scope && first.line == second.line) return a;
  DebugLocation merged = {.scope = shares_scope ? first.scope : debug->subprogram,
                          .inlined_at = shares_scope ? first.inlined_at : 0};
  VEC_PUSH(function->arena, &debug->locations, merged);
  return debug->locations.count;
}

const char *const ir_bundle_tags[IR_BUNDLE_LIVE + 1] = {"", "gc-transition", "deopt", "gc-live"};

IrBlockId ir_add_block(IrFunction *function) {
  VEC_PUSH(function->arena, &function->blocks, (IrBlock){0});
  return function->blocks.count - 1;
}

IrValue ir_add_inst(IrFunction *function, IrOp op, const IrType *type, const IrValue *operands, uint32_t count) {
  IrValue *copy = ARENA_ARRAY(function->arena, IrValue, count);
  for (uint32_t i = 0; i < count; i++) copy[i] = operands ? operands[i] : 0;
  VEC_PUSH(function->arena, &function->insts,
           (IrInst){.op = (uint8_t)op,
                    .operand_count = count,
                    .block = IR_NO_BLOCK,
                    .position = NO_POSITION,
                    .type = type,
                    .operands = copy,
                    .relocate = {0, 0}});
  return function->insts.count - 1;
}

IrValue ir_add_constant(IrFunction *function, const IrConstant *constant) {
  VEC_PUSH(function->arena, &function->insts,
           (IrInst){.op = IR_CONSTANT,
                    .block = IR_NO_BLOCK,
                    .position = NO_POSITION,
                    .type = constant->type,
                    .constant = constant});
  return function->insts.count - 1;
}

/* Makes `first` and `second` neighbours. Either may be 0, for that end of the block. */
static void join(IrFunction *function, IrBlockId block, IrValue first, IrValue second) {
  *(first ? &ir_inst(function, first)->next : &ir_block(function, block)->first) = second;
  *(second ? &ir_inst(function, second)->previous : &ir_block(function, block)->last) = first;
}

static void link_between(IrFunction *function, IrBlockId block, IrValue previous, IrValue value, IrValue next) {
  ir_inst(function, value)->block = block;
  join(function, block, previous, value);
  join(function, block, value, next);
  if (!next && ir_has_open_records(function)) records_end_wait(function, value);
}

void ir_append(IrFunction *function, IrBlockId block, IrValue value) {
  link_between(function, block, ir_block(function, block)->last, value, 0);
}

void ir_link_before(IrFunction *function, IrValue anchor, IrValue value) {
  const IrInst *inst = ir_inst(function, anchor);
  link_between(function, inst->block, inst->previous, value, anchor);
}

void ir_link_after(IrFunction *function, IrValue anchor, IrValue value) {
  const IrInst *inst = ir_inst(function, anchor);
  link_between(function, inst->block, anchor, value, inst->next);
}

void ir_remove(IrFunction *function, IrValue value) {
  IrInst *inst = ir_inst(function, value);
  if (inst->block != IR_NO_BLOCK) {
    if (ir_has_open_records(function)) records_leave_behind(function, value);
    join(function, inst->block, inst->previous, inst->next);
  }
  inst->op = IR_NOP;
  inst->operand_count = 0;
  inst->block = IR_NO_BLOCK;
}

/* The end of a value's chain. Halving the path as it goes keeps long chains cheap. */
static IrValue final_replacement(IrValue *replacements, uint32_t count, IrValue value) {
  while (value < count && replacements[value] && replacements[value] != value) {
    IrValue next = replacements[value];
    if (next < count && replacements[next]) next = replacements[value] = replacements[next];
    value = next;
  }
  return value;
}

enum { BATCH = 256 };

static void replace_batch(IrValue *const *operands, uint32_t operand_count, IrValue *replacements, uint32_t count) {
  for (uint32_t i = 0; i < operand_count; i++) *operands[i] = final_replacement(replacements, count, *operands[i]);
}

/* Two sieves come first: for the instructions that have operands, and for the operands that may have replacements. */
void ir_replace_values(IrFunction *function, IrValue *replacements, uint32_t count) {
  IrValue users[BATCH], *found[BATCH + 1];
  uint32_t found_count = 0;
  for (IrValue value = 0; count && value < function->insts.count;) {
    uint32_t user_count = 0;
    for (IrValue end = value + MIN(function->insts.count - value, BATCH); value < end; value++)
      push_if(ir_inst(function, value)->operand_count, users, &user_count, value);
    for (uint32_t i = 0; i < user_count; i++) {
      const IrInst *user = ir_inst(function, users[i]);
      IrValue *operands = user->operands;
      uint32_t operand_count = user->operand_count;
      if (UNLIKELY((uint64_t)found_count + operand_count > BATCH)) {
        replace_batch(found, found_count, replacements, count);
        found_count = 0;
        for (uint32_t k = 0; k < operand_count; k++) operands[k] = final_replacement(replacements, count, operands[k]);
        continue;
      }
      FOR_EACH_PADDED(k, operand_count, 2, {
        found[found_count] = operands + k;
        found_count += replacements[MIN(operands[k], count - 1)] != 0;
      });
    }
  }
  replace_batch(found, found_count, replacements, count);
  if (!function->debug) return;
  VEC_FOR_EACH (operand, &function->debug->operands)
    operand->value = final_replacement(replacements, count, operand->value);
}

static void rename_predecessor(IrFunction *function, IrBlockId block, IrBlockId old_name, IrBlockId new_name) {
  IR_FOR_EACH_INST (value, function, block) {
    IrInst *phi = ir_inst(function, value);
    if (phi->op != IR_PHI) break;
    for (uint32_t i = 0; i < phi->operand_count; i++)
      if (phi->incoming[i] == old_name) phi->incoming[i] = new_name;
  }
}

IrBlockId ir_split_block(IrFunction *function, IrValue value) {
  IrBlockId head_id = ir_inst(function, value)->block, tail_id = ir_add_block(function);
  IrBlock *head = ir_block(function, head_id), *tail = ir_block(function, tail_id);
  *tail = (IrBlock){.last = head->last, .successors = head->successors, .successor_count = head->successor_count};
  head->successors = NULL;
  head->successor_count = 0;
  join(function, head_id, ir_inst(function, value)->previous, 0);
  join(function, tail_id, 0, value);
  IR_FOR_EACH_INST (moved, function, tail_id) ir_inst(function, moved)->block = tail_id;
  for (uint32_t i = 0; i < tail->successor_count; i++)
    if (!i || tail->successors[i] != tail->successors[i - 1])
      rename_predecessor(function, tail->successors[i], head_id, tail_id);
  return tail_id;
}

void ir_append_jump(IrFunction *function, IrBlockId block, IrBlockId target) {
  ir_append(function, block, ir_add_inst(function, IR_BR, ir_simple_type(function->module, IR_TYPE_VOID), NULL, 0));
  ir_block(function, block)->successors = arena_copy(function->arena, &target, sizeof target);
  ir_block(function, block)->successor_count = 1;
}
