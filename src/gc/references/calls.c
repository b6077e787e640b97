#include "gc/references/calls.h"

#include "ir/edit.h"

#include <stdio.h>

const IrAttributes *gc_argument_attributes(const IrFunction *function, const IrInst *call, uint32_t index,
                                           uint64_t wanted) {
  const IrSignature *signature = &call->call->signature;
  const IrAttributes *attributes = ir_parameter_attributes(signature, index);
  if (attributes && (attributes->flags & wanted)) return attributes;
  const IrGlobal *callee = ir_direct_callee(function, call);
  if (!callee || callee->signature.type != signature->type || index >= signature->type->count) return NULL;
  attributes = ir_parameter_attributes(&callee->signature, index);
  return attributes && (attributes->flags & wanted) ? attributes : NULL;
}

void gc_redirect_call(IrFunction *function, IrValue value, const char *name, const IrType *result,
                      const IrValue *arguments, uint32_t count) {
  IrModule *module = function->module;
  Arena *arena = function->arena;
  const IrGlobal *symbol = ir_runtime_symbol(module, arena->trap, IR_GLOBAL_FUNCTION, name);
  IrValue callee =
      ir_add_constant(function, ir_constant_address(arena, ir_pointer_type(module, arena->trap, 0), symbol, 0));
  IrInst *inst = ir_inst(function, value);
  IrCall *call = inst->call;
  uint32_t bundled = inst->operand_count - 1 - call->argument_count;
  IrValue *operands = ARENA_ARRAY(arena, IrValue, (uint64_t)1 + count + bundled);
  const IrType **types = ARENA_ARRAY(arena, const IrType *, count);
  operands[0] = callee;
  for (uint32_t i = 0; i < count; i++) types[i] = ir_type_of(function, operands[1 + i] = arguments[i]);
  memcpy(operands + 1 + count, ir_other_operands(inst), bundled * sizeof(IrValue));

  inst->type = result;
  inst->operands = operands;
  inst->operand_count = 1 + count + bundled;
  call->argument_count = count;
  call->intrinsic = ir_find_intrinsic(symbol->name);
  call->tail = IR_NO_TAIL_MARK;
  call->signature.type = ir_function_type(module, arena->trap, result, types, count, false);
  call->signature.parameters = NULL;
  call->signature.result = NULL;
}

static void insert_bulk_call(IrFunction *function, IrValue anchor, const char *stem, IrValue to, IrValue from,
                             uint64_t size) {
  const IrType *word = ir_word_type(function);
  IrValue length = ir_integer(function, word, size), is_volatile = ir_zero(function, ir_bits_type(function, 1));
  IrValue call = ir_insert(function, anchor, IR_CALL, ir_void_type(function), NULL, 1);
  ir_inst(function, call)->call = ARENA_NEW(function->arena, IrCall);
  char name[32];
  snprintf(name, sizeof name, "llvm.%s.i%u", stem, word->bits);
  gc_redirect_call(function, call, name, ir_void_type(function), (IrValue[]){to, from, length, is_volatile}, 4);
}

void gc_insert_copy(IrFunction *function, IrValue anchor, IrValue to, IrValue from, uint64_t size) {
  insert_bulk_call(function, anchor, "memcpy.p0.p0", to, from, size);
}

void gc_insert_clearing(IrFunction *function, IrValue anchor, IrValue address, uint64_t size) {
  insert_bulk_call(function, anchor, "memset.p0", address, ir_zero(function, ir_bits_type(function, 8)), size);
}
