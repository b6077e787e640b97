#include "lower/intrinsics/call.h"

#include "support/buffer.h"

#include <stdio.h>

String site_name(const CallSite *site) {
  String name = ir_direct_callee(site->function, ir_inst(site->function, site->call))->name;
  return (String){name.bytes + strlen("llvm."), name.length - strlen("llvm.")};
}

void site_require(const CallSite *site, bool condition, const char *complaint) {
  if (condition) return;
  const IrInst *inst = ir_inst(site->function, site->call);
  Trap *trap = site->function->arena->trap;
  if (!site->intrinsic) trap_reject(trap, inst->position, "'%s' %s", ir_op_name(inst->op), complaint);
  String name = site->intrinsic == IR_UNKNOWN_INTRINSIC || site->intrinsic == IR_INTRINSIC_PREDICATED
                    ? site_name(site)
                    : string_of(ir_intrinsic_stem(site->intrinsic));
  trap_reject(trap, inst->position, "llvm.%.*s %s", STRING_ARGS(name), complaint);
}

IrPredicate site_predicate(const CallSite *site, uint32_t index, bool is_of_floats) {
  const IrInst *name = index < site->argument_count ? ir_inst(site->function, site->arguments[index]) : NULL;
  site_require(site, name && name->op == IR_METADATA && name->text, "needs a predicate to compare by");
  IrPredicate predicate = is_of_floats ? IR_FOEQ : IR_EQ, last = is_of_floats ? IR_FUNE : IR_SLE;
  while (predicate <= last && !string_equal(*name->text, string_of(ir_predicate_name(predicate)))) predicate++;
  site_require(site, predicate <= last, "has an unknown predicate");
  return predicate;
}

const IrType *site_integer_type(const CallSite *site, const IrType *shape, uint32_t bits) {
  const IrType *integer = ir_bits_type(site->function, bits);
  if (shape->kind != IR_TYPE_VECTOR) return integer;
  return ir_vector_type(site->function->module, site->function->arena->trap, integer, shape->count);
}

IrValue site_integer(const CallSite *site, const IrType *type, uint64_t word) {
  if (type->kind != IR_TYPE_VECTOR) return ir_integer(site->function, type, word);
  Arena *arena = site->function->arena;
  const IrConstant *lane = ir_constant_bits(arena, type->element, word);
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, type->count);
  for (uint32_t i = 0; i < type->count; i++) lanes[i] = lane;
  IrConstant splat = {.kind = IR_CONSTANT_AGGREGATE, .type = type, .elements = lanes};
  return ir_add_constant(site->function, arena_copy(arena, &splat, sizeof splat));
}

IrValue site_binary(const CallSite *site, IrOp op, IrValue left, IrValue right) {
  return IR_INSERT(site->function, site->call, op, site_type_of(site, left), left, right);
}

IrValue site_binary_constant(const CallSite *site, IrOp op, IrValue left, uint64_t right) {
  return site_binary(site, op, left, site_integer(site, site_type_of(site, left), right));
}

IrValue site_cast(const CallSite *site, IrOp op, IrValue value, const IrType *type) {
  return IR_INSERT(site->function, site->call, op, type, value);
}

IrValue site_compare(const CallSite *site, IrPredicate predicate, IrValue left, IrValue right) {
  const IrType *type = site_integer_type(site, site_type_of(site, left), 1);
  IrValue result = IR_INSERT(site->function, site->call, predicate < IR_EQ ? IR_FCMP : IR_ICMP, type, left, right);
  ir_inst(site->function, result)->detail = (uint8_t)predicate;
  return result;
}

IrValue site_select(const CallSite *site, IrValue condition, IrValue yes, IrValue no) {
  return IR_INSERT(site->function, site->call, IR_SELECT, site_type_of(site, yes), condition, yes, no);
}

IrValue site_splat(const CallSite *site, const IrType *vector, IrValue element) {
  IrValue undefined = ir_undef(site->function, vector);
  IrValue first = ir_insert_set_member(site->function, site->call, undefined, 0, element);
  IrValue splat = IR_INSERT(site->function, site->call, IR_SHUFFLEVECTOR, vector, first, undefined);
  ir_inst(site->function, splat)->lanes = ARENA_ZEROED(site->function->arena, int32_t, vector->count);
  return splat;
}

void site_store(const CallSite *site, IrValue address, IrValue value) {
  IR_INSERT(site->function, site->call, IR_STORE, ir_void_type(site->function), address, value);
}

static IrValue add_call(const CallSite *site, IrValue callee, IrCall call, const IrType *type,
                        const IrValue *arguments) {
  IrFunction *function = site->function;
  Arena *arena = function->arena;
  uint32_t count = call.argument_count;
  IrValue *operands = ARENA_ARRAY(arena, IrValue, count + 1);
  const IrType **parameters = ARENA_ARRAY(arena, const IrType *, count);
  operands[0] = callee;
  for (uint32_t i = 0; i < count; i++) parameters[i] = site_type_of(site, operands[i + 1] = arguments[i]);
  call.signature.type = ir_function_type(function->module, arena->trap, type, parameters, count, false);
  IrValue result = ir_insert(function, site->call, IR_CALL, type, operands, count + 1);
  ir_inst(function, result)->call = arena_copy(arena, &call, sizeof call);
  return result;
}

static IrValue function_named(const CallSite *site, const char *name) {
  IrModule *module = site->function->module;
  Arena *arena = site->function->arena;
  const IrGlobal *callee = ir_runtime_symbol(module, arena->trap, IR_GLOBAL_FUNCTION, name);
  return ir_add_constant(site->function,
                         ir_constant_address(arena, ir_pointer_type(module, arena->trap, 0), callee, 0));
}

IrValue site_intrinsic(const CallSite *site, IrIntrinsic intrinsic, const IrType *type, const IrValue *arguments,
                       uint32_t count) {
  char name[64];
  snprintf(name, sizeof name, "llvm.%s", ir_intrinsic_stem(intrinsic));
  IrCall call = {.intrinsic = intrinsic, .argument_count = count};
  return add_call(site, function_named(site, name), call, type, arguments);
}

static const IrAttributes leaf = {.flags = BIT(IR_GC_LEAF) | BIT(IR_NOUNWIND)};

IrValue site_call(const CallSite *site, const char *name, const IrType *type, const IrValue *arguments,
                  uint32_t count) {
  IrCall call = {.signature.function = &leaf, .argument_count = count};
  return add_call(site, function_named(site, name), call, type, arguments);
}

IrValue site_snippet(const CallSite *site, const Snippet *snippet, const IrType *type, const IrValue *arguments,
                     uint32_t count) {
  IrFunction *function = site->function;
  Arena *arena = function->arena;
  String constraints = string_of(snippet->constraints);
  Buffer code = {.arena = arena};
  buffer_put_string(&code, snippet->code);
  if (constraints.length && constraints.bytes[constraints.length - 1] == 'n') {
    uint64_t byte = 0;
    site_require(site, count && ir_match_bits(function, arguments[count - 1], &byte) && byte <= UINT8_MAX,
                 "needs a constant byte");
    buffer_put8(&code, (uint8_t)byte);
  }
  IrInlineAsm assembly = {string_of(snippet->text), constraints, .has_side_effects = true, .is_built_in = true,
                          .code = buffer_string(&code)};
  IrValue callee = ir_add_inst(function, IR_INLINE_ASM, ir_pointer_type(function->module, arena->trap, 0), NULL, 0);
  ir_inst(function, callee)->assembly = arena_copy(arena, &assembly, sizeof assembly);
  return add_call(site, callee, (IrCall){.signature.function = &leaf, .argument_count = count}, type, arguments);
}
