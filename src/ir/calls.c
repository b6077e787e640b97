#include "ir/calls.h"

#include "support/padded.h"

#include "ir/effects.h"

#include <stdio.h>

IndexVec ir_list_calls(const IrFunction *function, Arena *arena) {
  uint32_t count = 0;
  IrValue *calls = ARENA_ARRAY(arena, IrValue, function->insts.count);
  for (IrValue value = 1, end = function->insts.count; value < end; value++)
    push_if(ir_is_call(ir_inst(function, value)->op), calls, &count, value);
  return (IndexVec){calls, count, function->insts.count};
}

IrValue ir_function_named(IrFunction *function, const char *name) {
  Arena *arena = function->arena;
  const IrGlobal *callee = ir_runtime_symbol(function->module, arena->trap, IR_GLOBAL_FUNCTION, name);
  const IrType *pointer = ir_pointer_type(function->module, arena->trap, 0);
  return ir_add_constant(function, ir_constant_address(arena, pointer, callee, 0));
}

IrValue ir_insert_call(IrFunction *function, IrValue anchor, IrValue callee, IrCall call, const IrType *result,
                       const IrValue *arguments) {
  Arena *arena = function->arena;
  uint32_t count = call.argument_count;
  IrValue value = ir_insert(function, anchor, IR_CALL, result, NULL, count + 1);
  IrInst *inst = ir_inst(function, value);
  const IrType **parameters = ARENA_ARRAY(arena, const IrType *, count);
  inst->operands[0] = callee;
  for (uint32_t i = 0; i < count; i++) parameters[i] = ir_type_of(function, inst->operands[i + 1] = arguments[i]);
  call.signature.type = ir_function_type(function->module, arena->trap, result, parameters, count, false);
  inst->call = arena_copy(arena, &call, sizeof call);
  return value;
}

IrValue ir_insert_intrinsic(IrFunction *function, IrValue anchor, IrIntrinsic intrinsic, const IrType *result,
                            const IrValue *arguments, uint32_t count) {
  char name[64];
  snprintf(name, sizeof name, "llvm.%s", ir_intrinsic_stem(intrinsic));
  IrCall call = {.intrinsic = intrinsic, .argument_count = count, .promises = ir_intrinsic_promises(intrinsic)};
  return ir_insert_call(function, anchor, ir_function_named(function, name), call, result, arguments);
}

void ir_retype_intrinsic(IrFunction *function, IrValue call) {
  IrInst old = *ir_inst(function, call);
  IrValue model =
      ir_insert_intrinsic(function, call, old.call->intrinsic, old.type, ir_arguments(&old), old.call->argument_count);
  old.operands[0] = ir_inst(function, model)->operands[0];
  old.call->signature.type = ir_inst(function, model)->call->signature.type;
  ir_remove(function, model);
}

IrValue ir_insert_bulk_access(IrFunction *function, IrValue anchor, IrIntrinsic intrinsic, IrValue to, IrValue from,
                              IrValue size) {
  IrValue is_volatile = ir_zero(function, ir_bits_type(function, 1));
  return IR_INSERT_INTRINSIC(function, anchor, intrinsic, ir_void_type(function), to, from, size, is_volatile);
}

void ir_align_arguments(IrFunction *function, IrValue value, unsigned to, unsigned from) {
  IrCall *call = ir_inst(function, value)->call;
  IrAttributes *sets = ARENA_ZEROED(function->arena, IrAttributes, 2);
  const IrAttributes **parameters = ARENA_ZEROED(function->arena, const IrAttributes *, call->argument_count);
  sets[0].alignment = (uint32_t)BIT(to);
  sets[1].alignment = (uint32_t)BIT(from);
  parameters[0] = &sets[0];
  if (ir_intrinsic_has(call->intrinsic, IR_READS)) parameters[1] = &sets[1];
  call->signature.parameters = parameters;
}

IrValue ir_insert_base(IrFunction *function, IrValue anchor, IrValue reference) {
  IrValue base = ir_insert_offset(function, anchor, reference, ir_zero(function, ir_word_type(function)));
  ir_inst(function, base)->flags |= IR_IS_BASE;
  return base;
}

/* Recursion follows the type, whose depth is limited. */
static IrValue mark_bases(IrFunction *function, IrValue anchor, IrValue value) {
  const IrType *type = ir_type_of(function, value);
  if (ir_is_reference(type)) return ir_is_narrow_reference(type) ? value : ir_insert_base(function, anchor, value);
  IrValue whole = value;
  for (uint32_t i = 0; i < type->count; i++)
    if (ir_member_type(type, i)->has_references)
      whole = ir_insert_set_member(function, anchor, whole, i,
                                   mark_bases(function, anchor, ir_insert_get_member(function, anchor, value, i)));
  return whole;
}

IrValue ir_keep_bases(IrFunction *function, IrValue anchor, IrValue value) {
  return ir_is_plainly_derived(function, value) ? mark_bases(function, anchor, value) : value;
}

IrValue ir_insert_compare(IrFunction *function, IrValue anchor, IrPredicate predicate, IrValue left, IrValue right) {
  const IrType *shape = ir_type_of(function, left), *type = ir_bits_type(function, 1);
  if (shape->kind == IR_TYPE_VECTOR) type = ir_vector_type(function->module, function->arena->trap, type, shape->count);
  IrValue value = IR_INSERT(function, anchor, ir_is_float_predicate(predicate) ? IR_FCMP : IR_ICMP, type, left, right);
  ir_inst(function, value)->detail = (uint8_t)predicate;
  return value;
}

IrValue ir_insert_load(IrFunction *function, IrValue anchor, const IrType *type, IrValue address,
                       unsigned log_alignment) {
  IrValue load = IR_INSERT(function, anchor, IR_LOAD, type, address);
  ir_inst(function, load)->log_alignment = (uint8_t)log_alignment;
  return load;
}

IrValue ir_insert_store(IrFunction *function, IrValue anchor, IrValue address, IrValue value, unsigned log_alignment) {
  IrValue store = IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), address, value);
  ir_inst(function, store)->log_alignment = (uint8_t)log_alignment;
  return store;
}

IrValue ir_add_copy(IrFunction *function, const IrInst *original) {
  Arena *arena = function->arena;
  IrInst copy = *original;
  copy.block = IR_NO_BLOCK;
  copy.next = copy.previous = 0;
  copy.operands = ARENA_ARRAY(arena, IrValue, copy.operand_count);
  for (uint32_t i = 0; i < copy.operand_count; i++) copy.operands[i] = original->operands[i];
  if (copy.op == IR_PHI) copy.incoming = arena_copy(arena, copy.incoming, copy.operand_count * sizeof(IrBlockId));
  if (ir_is_call(copy.op)) copy.call = arena_copy(arena, copy.call, sizeof(IrCall));
  VEC_PUSH(arena, &function->insts, copy);
  return function->insts.count - 1;
}

void ir_mark_leaf_call(Arena *arena, IrCall *call) {
  const IrAttributes *old = call->signature.function;
  if (ir_has(old, IR_GC_LEAF)) return;
  IrAttributes set = old ? *old : (IrAttributes){0};
  IrStringAttribute *strings = ARENA_ARRAY(arena, IrStringAttribute, set.string_count + 1);
  for (uint32_t i = 0; i < set.string_count; i++) strings[i] = set.strings[i];
  strings[set.string_count++] = (IrStringAttribute){STRING("gc-leaf-function"), STRING("")};
  set.strings = strings;
  set.flags |= BIT(IR_GC_LEAF);
  call->signature.function = arena_copy(arena, &set, sizeof set);
}
