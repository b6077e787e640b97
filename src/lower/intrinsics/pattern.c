/* Filling memory with copies of a value, by a loop. */
#include "lower/intrinsics/lowering.h"

static void append_branch(IrFunction *function, IrBlockId block, IrValue condition, IrBlockId yes, IrBlockId no) {
  ir_append(function, block, ir_add_inst(function, IR_BR, ir_void_type(function), &condition, 1));
  ir_block(function, block)->successors = arena_copy(function->arena, (IrBlockId[]){yes, no}, 2 * sizeof(IrBlockId));
  ir_block(function, block)->successor_count = 2;
}

IrValue lower_pattern(const Lowering *self) {
  IrFunction *function = self->function;
  IrValue start = self->arguments[0], pattern = self->arguments[1], count = self->arguments[2];
  const IrType *counter = lowering_type_of(self, count);
  IrValue zero = lowering_integer(self, counter, 0), is_empty = lowering_compare(self, IR_EQ, count, zero);

  /* The loop's body is written before the call, like any lowering, and then cut out. */
  IrValue index = ir_insert(function, self->call, IR_PHI, counter, (IrValue[]){zero, zero}, 2);
  IrValue address = IR_INSERT(function, self->call, IR_GEP, lowering_type_of(self, start), start, index);
  ir_inst(function, address)->element_type = lowering_type_of(self, pattern);
  lowering_store(self, address, pattern);
  if (lowering_immediate(self, 3)) ir_inst(function, ir_inst(function, self->call)->previous)->flags = IR_VOLATILE;
  IrValue next = lowering_binary_constant(self, IR_ADD, index, 1), is_done = lowering_compare(self, IR_EQ, next, count);

  IrBlockId before = ir_inst(function, self->call)->block, after = ir_split_block(function, self->call);
  IrBlockId loop = ir_cut_block(function, index);
  append_branch(function, before, is_empty, after, loop);
  append_branch(function, loop, is_done, after, loop);
  ir_inst(function, index)->operands[1] = next;
  ir_inst(function, index)->incoming = arena_copy(function->arena, (IrBlockId[]){before, loop}, 2 * sizeof(IrBlockId));
  return 0;
}
