/* Filling memory with copies of a value, by a loop. */
#include "lower/intrinsics/call.h"

static void append_branch(IrFunction *function, IrBlockId block, IrValue condition, IrBlockId yes, IrBlockId no) {
  ir_append(function, block, ir_add_inst(function, IR_BR, ir_void_type(function), &condition, 1));
  ir_block(function, block)->successors = arena_copy(function->arena, (IrBlockId[]){yes, no}, 2 * sizeof(IrBlockId));
  ir_block(function, block)->successor_count = 2;
}

IrValue expand_pattern(const CallSite *site) {
  IrFunction *function = site->function;
  IrValue start = site->arguments[0], pattern = site->arguments[1], count = site->arguments[2];
  const IrType *counter = site_type_of(site, count);
  IrValue zero = site_integer(site, counter, 0), is_empty = site_compare(site, IR_EQ, count, zero);

  /* The loop's body is written before the call, like any expansion, and then cut out. */
  IrValue index = ir_insert(function, site->call, IR_PHI, counter, (IrValue[]){zero, zero}, 2);
  IrValue address = IR_INSERT(function, site->call, IR_GEP, site_type_of(site, start), start, index);
  ir_inst(function, address)->element_type = site_type_of(site, pattern);
  site_store(site, address, pattern);
  if (site_immediate(site, 3)) ir_inst(function, ir_inst(function, site->call)->previous)->flags = IR_VOLATILE;
  IrValue next = site_binary_constant(site, IR_ADD, index, 1), is_done = site_compare(site, IR_EQ, next, count);

  IrBlockId before = ir_inst(function, site->call)->block, after = ir_split_block(function, site->call);
  IrBlockId loop = ir_cut_block(function, index);
  append_branch(function, before, is_empty, after, loop);
  append_branch(function, loop, is_done, after, loop);
  ir_inst(function, index)->operands[1] = next;
  ir_inst(function, index)->incoming = arena_copy(function->arena, (IrBlockId[]){before, loop}, 2 * sizeof(IrBlockId));
  return 0;
}
