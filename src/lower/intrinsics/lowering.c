#include "lower/intrinsics/lowering.h"

#include "support/buffer.h"

#include <stdio.h>

String lowering_name(const Lowering *self) {
  String name = ir_direct_callee(self->function, ir_inst(self->function, self->call))->name;
  return (String){name.bytes + strlen("llvm."), name.length - strlen("llvm.")};
}

IrOp lowering_find_op(String name) {
  for (IrOp op = 0; op < IR_OP_COUNT; op++)
    if ((ir_is_binary(op) || ir_is_cast(op) || op == IR_FNEG) && lowering_name_is(name, ir_op_name(op))) return op;
  return IR_NOP;
}

IrIntrinsic lowering_find_intrinsic(String name) {
  IrIntrinsic found = IR_NO_INTRINSIC;
  for (IrIntrinsic which = 0; which < IR_INTRINSIC_COUNT; which++)
    if (ir_intrinsic_has(which, IR_OP_COMPUTES) && lowering_name_is(name, ir_intrinsic_stem(which)) &&
        (!found || strlen(ir_intrinsic_stem(which)) > strlen(ir_intrinsic_stem(found))))
      found = which;
  return found;
}

void lowering_require(const Lowering *self, bool condition, const char *complaint) {
  if (condition) return;
  const IrInst *inst = ir_inst(self->function, self->call);
  Trap *trap = self->function->arena->trap;
  if (!self->intrinsic) trap_reject(trap, inst->position, "'%s' %s", ir_op_name(inst->op), complaint);
  String name = self->intrinsic == IR_UNKNOWN_INTRINSIC || self->intrinsic == IR_INTRINSIC_PREDICATED
                    ? lowering_name(self)
                    : string_of(ir_intrinsic_stem(self->intrinsic));
  trap_reject(trap, inst->position, "llvm.%.*s %s", STRING_ARGS(name), complaint);
}

IrPredicate lowering_predicate(const Lowering *self, uint32_t index, bool is_of_floats) {
  const IrInst *name = index < self->argument_count ? ir_inst(self->function, self->arguments[index]) : NULL;
  lowering_require(self, name && name->op == IR_METADATA && name->text, "needs a predicate to compare by");
  IrPredicate predicate = is_of_floats ? IR_FOEQ : IR_EQ, last = is_of_floats ? IR_FUNE : IR_SLE;
  while (predicate <= last && !string_equal(*name->text, string_of(ir_predicate_name(predicate)))) predicate++;
  lowering_require(self, predicate <= last, "has an unknown predicate");
  return predicate;
}

const IrType *lowering_integer_type(const Lowering *self, const IrType *shape, uint32_t bits) {
  const IrType *integer = ir_bits_type(self->function, bits);
  if (shape->kind != IR_TYPE_VECTOR) return integer;
  return ir_vector_type(self->function->module, self->function->arena->trap, integer, shape->count);
}

IrValue lowering_integer(const Lowering *self, const IrType *type, uint64_t word) {
  if (type->kind != IR_TYPE_VECTOR) return ir_integer(self->function, type, word);
  Arena *arena = self->function->arena;
  const IrConstant *lane = ir_constant_bits(arena, type->element, word);
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, type->count);
  for (uint32_t i = 0; i < type->count; i++) lanes[i] = lane;
  IrConstant splat = {.kind = IR_CONSTANT_AGGREGATE, .type = type, .elements = lanes};
  return ir_add_constant(self->function, arena_copy(arena, &splat, sizeof splat));
}

IrValue lowering_binary(const Lowering *self, IrOp op, IrValue left, IrValue right) {
  return IR_INSERT(self->function, self->call, op, lowering_type_of(self, left), left, right);
}

IrValue lowering_binary_constant(const Lowering *self, IrOp op, IrValue left, uint64_t right) {
  return lowering_binary(self, op, left, lowering_integer(self, lowering_type_of(self, left), right));
}

IrValue lowering_cast(const Lowering *self, IrOp op, IrValue value, const IrType *type) {
  return IR_INSERT(self->function, self->call, op, type, value);
}

IrValue lowering_compare(const Lowering *self, IrPredicate predicate, IrValue left, IrValue right) {
  const IrType *type = lowering_integer_type(self, lowering_type_of(self, left), 1);
  IrValue result =
      IR_INSERT(self->function, self->call, ir_is_float_predicate(predicate) ? IR_FCMP : IR_ICMP, type, left, right);
  ir_inst(self->function, result)->detail = (uint8_t)predicate;
  return result;
}

IrValue lowering_select(const Lowering *self, IrValue condition, IrValue yes, IrValue no) {
  return IR_INSERT(self->function, self->call, IR_SELECT, lowering_type_of(self, yes), condition, yes, no);
}

IrValue lowering_splat(const Lowering *self, const IrType *vector, IrValue element) {
  IrValue undefined = ir_undef(self->function, vector);
  IrValue first = ir_insert_set_member(self->function, self->call, undefined, 0, element);
  IrValue splat = IR_INSERT(self->function, self->call, IR_SHUFFLEVECTOR, vector, first, undefined);
  ir_inst(self->function, splat)->lanes = ARENA_ZEROED(self->function->arena, int32_t, vector->count);
  return splat;
}

void lowering_store(const Lowering *self, IrValue address, IrValue value) {
  IR_INSERT(self->function, self->call, IR_STORE, ir_void_type(self->function), address, value);
}

static IrValue add_call(const Lowering *self, IrValue callee, IrCall call, const IrType *type,
                        const IrValue *arguments) {
  IrFunction *function = self->function;
  Arena *arena = function->arena;
  uint32_t count = call.argument_count;
  IrValue *operands = ARENA_ARRAY(arena, IrValue, count + 1);
  const IrType **parameters = ARENA_ARRAY(arena, const IrType *, count);
  operands[0] = callee;
  for (uint32_t i = 0; i < count; i++) parameters[i] = lowering_type_of(self, operands[i + 1] = arguments[i]);
  call.signature.type = ir_function_type(function->module, arena->trap, type, parameters, count, false);
  IrValue result = ir_insert(function, self->call, IR_CALL, type, operands, count + 1);
  ir_inst(function, result)->call = arena_copy(arena, &call, sizeof call);
  return result;
}

static IrValue function_named(const Lowering *self, const char *name) {
  IrModule *module = self->function->module;
  Arena *arena = self->function->arena;
  const IrGlobal *callee = ir_runtime_symbol(module, arena->trap, IR_GLOBAL_FUNCTION, name);
  return ir_add_constant(self->function,
                         ir_constant_address(arena, ir_pointer_type(module, arena->trap, 0), callee, 0));
}

IrValue lowering_intrinsic(const Lowering *self, IrIntrinsic intrinsic, const IrType *type, const IrValue *arguments,
                           uint32_t count) {
  char name[64];
  snprintf(name, sizeof name, "llvm.%s", ir_intrinsic_stem(intrinsic));
  IrCall call = {.intrinsic = intrinsic, .argument_count = count};
  return add_call(self, function_named(self, name), call, type, arguments);
}

static const IrAttributes leaf = {.flags = BIT(IR_GC_LEAF) | BIT(IR_NOUNWIND)};

IrValue lowering_call(const Lowering *self, const char *name, const IrType *type, const IrValue *arguments,
                      uint32_t count) {
  IrCall call = {.signature.function = &leaf, .argument_count = count};
  return add_call(self, function_named(self, name), call, type, arguments);
}

IrValue lowering_snippet(const Lowering *self, const Snippet *snippet, const IrType *type, const IrValue *arguments,
                         uint32_t count) {
  IrFunction *function = self->function;
  Arena *arena = function->arena;
  String constraints = string_of(snippet->constraints);
  Buffer code = {.arena = arena};
  buffer_put_string(&code, snippet->code);
  if (constraints.length && constraints.bytes[constraints.length - 1] == 'n') {
    uint64_t byte = 0;
    lowering_require(self, count && ir_match_bits(function, arguments[count - 1], &byte) && byte <= UINT8_MAX,
                     "needs a constant byte");
    buffer_put8(&code, (uint8_t)byte);
  }
  IrInlineAsm assembly = {string_of(snippet->text), constraints, .has_side_effects = true, .is_built_in = true,
                          .code = buffer_string(&code)};
  IrValue callee = ir_add_inst(function, IR_INLINE_ASM, ir_pointer_type(function->module, arena->trap, 0), NULL, 0);
  ir_inst(function, callee)->assembly = arena_copy(arena, &assembly, sizeof assembly);
  return add_call(self, callee, (IrCall){.signature.function = &leaf, .argument_count = count}, type, arguments);
}
