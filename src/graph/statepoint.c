/* Writes the pipeline's statepoints as the calls that LLVM has for them. */
#include "graph/attribute.h"
#include "graph/constant.h"
#include "graph/instruction.h"
#include "graph/module.h"

static Value *declare(Module *module, IrIntrinsic intrinsic, const Type *overload, Type *type) {
  Buffer name = {.arena = graph_scratch(module->graph)};
  buffer_printf(&name, "llvm.%s.", ir_intrinsic_stem(intrinsic));
  graph_mangle_type(&name, overload);
  Value *known = graph_find_name(&module->names, buffer_string(&name));
  return known ? known : graph_add_global(module, IR_GLOBAL_FUNCTION, buffer_string(&name), type, 0);
}

Value *graph_statepoint(Module *module, const CallShape *shape) {
  enum { EMPTY_LISTS = 2 };
  Graph *graph = module->graph;
  Type *i32 = graph_integer_type(graph, 32), *i64 = graph_integer_type(graph, 64);
  Type *parameters[STATEPOINT_PREFIX] = {i64, i32, shape->callee->type, i32, i32};
  CallShape outer = *shape;
  outer.type = graph_function_type(graph_simple_type(graph, IR_TYPE_TOKEN), parameters, STATEPOINT_PREFIX, true);
  outer.callee = declare(module, IR_INTRINSIC_GC_STATEPOINT, shape->callee->type, outer.type);
  outer.argument_count += STATEPOINT_PREFIX + EMPTY_LISTS;

  Operands list;
  Value **arguments = operands_begin(&list, graph, outer.argument_count);
  for (uint32_t i = 0; i < outer.argument_count; i++)
    arguments[i] =
        i - STATEPOINT_PREFIX < shape->argument_count ? shape->arguments[i - STATEPOINT_PREFIX] : graph_zero(i32);
  arguments[STATEPOINT_ID] = graph_integer(i64, IR_DEFAULT_STATEPOINT_ID);
  arguments[STATEPOINT_TARGET] = shape->callee;
  arguments[STATEPOINT_COUNT] = graph_integer(i32, shape->argument_count);
  outer.arguments = arguments;
  Value *statepoint = operands_end(&list, graph_call(&outer));
  graph_add_attribute(statepoint, PLACE_FIRST_PARAMETER + STATEPOINT_TARGET,
                      graph_type_attribute(IR_ELEMENTTYPE, shape->type));
  return statepoint;
}

void graph_configure_statepoint(Value *statepoint, uint64_t id, uint32_t patch_bytes, uint32_t flags) {
  Graph *graph = graph_of(statepoint);
  graph_set_use(&statepoint->operands[STATEPOINT_ID], graph_small_integer(graph, 64, id));
  graph_set_use(&statepoint->operands[STATEPOINT_PATCH_BYTES], graph_small_integer(graph, 32, patch_bytes));
  graph_set_use(&statepoint->operands[STATEPOINT_FLAGS], graph_small_integer(graph, 32, flags));
}

/* A landing pad of any type may stand for the token, so the call's type need not be the declaration's. */
static Value *project(Module *module, IrIntrinsic intrinsic, Type *type, Value *const *arguments, uint32_t count) {
  Type *i32 = graph_integer_type(module->graph, 32);
  Type *parameters[] = {graph_simple_type(module->graph, IR_TYPE_TOKEN), i32, i32};
  Value *callee = declare(module, intrinsic, type, graph_function_type(type, parameters, count, false));
  if (arguments[0]) parameters[0] = arguments[0]->type;
  return graph_call(&(CallShape){IR_CALL, graph_function_type(type, parameters, count, false), callee, arguments,
                                 .argument_count = count});
}

Value *graph_gc_result(Module *module, Value *token, Type *type) {
  return project(module, IR_INTRINSIC_GC_RESULT, type, &token, 1);
}

Value *graph_gc_relocate(Module *module, Value *token, Type *type, uint32_t base, uint32_t derived) {
  Value *arguments[] = {token, graph_small_integer(module->graph, 32, base),
                        graph_small_integer(module->graph, 32, derived)};
  Value *relocate = project(module, IR_INTRINSIC_GC_RELOCATE, type, arguments, COUNT_OF(arguments));
  relocate->convention = IR_CC_COLD;
  return relocate;
}
