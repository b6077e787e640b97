#include "expand/site.h"

#include <stdio.h>

void site_require(const Site *site, bool condition, const char *complaint) {
  if (!condition)
    trap_reject(site->function->arena->trap, ir_inst(site->function, site->call)->position, "llvm.%s %s",
                ir_intrinsic_stem(site->intrinsic), complaint);
}

const IrType *site_integer_type(const Site *site, const IrType *shape, uint32_t bits) {
  const IrType *integer = opt_integer_type(site->function, bits);
  if (shape->kind != IR_TYPE_VECTOR) return integer;
  return ir_vector_type(site->function->module, site->function->arena->trap, integer, shape->count);
}

IrValue site_integer(const Site *site, const IrType *type, uint64_t word) {
  if (type->kind != IR_TYPE_VECTOR) return opt_integer(site->function, type, word);
  Arena *arena = site->function->arena;
  const IrConstant *lane = ir_constant_bits(arena, type->element, word);
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, type->count);
  for (uint32_t i = 0; i < type->count; i++) lanes[i] = lane;
  IrConstant splat = {.kind = IR_CONSTANT_AGGREGATE, .type = type, .elements = lanes};
  return ir_add_constant(site->function, arena_copy(arena, &splat, sizeof splat));
}

IrValue site_binary(const Site *site, IrOp op, IrValue left, IrValue right) {
  return OPT_INSERT(site->function, site->call, op, site_type_of(site, left), left, right);
}

IrValue site_binary_constant(const Site *site, IrOp op, IrValue left, uint64_t right) {
  return site_binary(site, op, left, site_integer(site, site_type_of(site, left), right));
}

IrValue site_cast(const Site *site, IrOp op, IrValue value, const IrType *type) {
  return OPT_INSERT(site->function, site->call, op, type, value);
}

IrValue site_compare(const Site *site, IrPredicate predicate, IrValue left, IrValue right) {
  const IrType *type = site_integer_type(site, site_type_of(site, left), 1);
  IrValue result = OPT_INSERT(site->function, site->call, predicate < IR_EQ ? IR_FCMP : IR_ICMP, type, left, right);
  ir_inst(site->function, result)->detail = (uint8_t)predicate;
  return result;
}

IrValue site_select(const Site *site, IrValue condition, IrValue yes, IrValue no) {
  return OPT_INSERT(site->function, site->call, IR_SELECT, site_type_of(site, yes), condition, yes, no);
}

IrValue site_intrinsic(const Site *site, IrIntrinsic intrinsic, const IrType *type, const IrValue *arguments,
                       uint32_t count) {
  IrFunction *function = site->function;
  IrModule *module = function->module;
  Arena *arena = function->arena;
  char name[64];
  snprintf(name, sizeof name, "llvm.%s", ir_intrinsic_stem(intrinsic));
  const IrGlobal *callee = ir_runtime_symbol(module, arena->trap, IR_GLOBAL_FUNCTION, name);

  IrValue *operands = ARENA_ARRAY(arena, IrValue, count + 1);
  const IrType **parameters = ARENA_ARRAY(arena, const IrType *, count);
  operands[0] =
      ir_add_constant(function, ir_constant_address(arena, ir_pointer_type(module, arena->trap, 0), callee, 0));
  for (uint32_t i = 0; i < count; i++) parameters[i] = site_type_of(site, operands[i + 1] = arguments[i]);
  IrCall call = {.signature.type = ir_function_type(module, arena->trap, type, parameters, count, false),
                 .intrinsic = intrinsic,
                 .argument_count = count};
  IrValue result = opt_insert(function, site->call, IR_CALL, type, operands, count + 1);
  ir_inst(function, result)->call = arena_copy(arena, &call, sizeof call);
  return result;
}
