/* The builder's branches, calls and exceptions. Counts of what is yet to be added are only hints. */
#include "llvm/core/builder.h"

static Value *end(Builder *builder, unsigned op, Value *const *operands, uint32_t count) {
  return builder_add(builder, graph_instruction(op, builder_void(builder), operands, count), NULL);
}

API Value *LLVMBuildRetVoid(Builder *builder) { return end(builder, IR_RET, NULL, 0); }
API Value *LLVMBuildRet(Builder *builder, Value *value) { return end(builder, IR_RET, &value, value != NULL); }
API Value *LLVMBuildBr(Builder *builder, Value *target) { return end(builder, IR_BR, &target, 1); }
API Value *LLVMBuildUnreachable(Builder *builder) { return end(builder, IR_UNREACHABLE, NULL, 0); }
API Value *LLVMBuildResume(Builder *builder, Value *exception) { return end(builder, IR_RESUME, &exception, 1); }
API Value *LLVMBuildCondBr(Builder *builder, Value *condition, Value *yes, Value *no) {
  return end(builder, IR_BR, (Value *[]){condition, no, yes}, 3);
}
API Value *LLVMBuildIndirectBr(Builder *builder, Value *address, unsigned hint) {
  return (void)hint, end(builder, IR_INDIRECTBR, &address, 1);
}
API Value *LLVMBuildSwitch(Builder *builder, Value *value, Value *otherwise, unsigned hint) {
  return (void)hint, end(builder, IR_SWITCH, (Value *[]){value, otherwise}, 2);
}

API Value *LLVMBuildAggregateRet(Builder *builder, Value **members, unsigned count) {
  Value *result = graph_poison(builder->block->parent->inner->element);
  for (unsigned i = 0; i < count; i++) result = LLVMBuildInsertValue(builder, result, members[i], i, "mrv");
  return LLVMBuildRet(builder, result);
}

/* Calls */

static Value *call(Builder *builder, const CallShape *shape, Bundle **bundles, unsigned bundle_count,
                   const char *name) {
  Value *made = graph_call(shape);
  for (unsigned i = 0; i < bundle_count; i++)
    graph_add_bundle(made, bundles[i]->tag, bundles[i]->operands, bundles[i]->count);
  return builder_add(builder, made, name);
}

API Value *LLVMBuildCallWithOperandBundles(Builder *builder, Type *type, Value *callee, Value **arguments,
                                           unsigned count, Bundle **bundles, unsigned bundle_count, const char *name) {
  return call(builder, &(CallShape){IR_CALL, type, callee, arguments, NULL, count, 0}, bundles, bundle_count, name);
}
Value *LLVMBuildCall2(Builder *builder, Type *type, Value *callee, Value **arguments, unsigned count,
                      const char *name) {
  return call(builder, &(CallShape){IR_CALL, type, callee, arguments, NULL, count, 0}, NULL, 0, name);
}

API Value *LLVMBuildInvokeWithOperandBundles(Builder *builder, Type *type, Value *callee, Value **arguments,
                                             unsigned count, Value *normal, Value *unwind, Bundle **bundles,
                                             unsigned bundle_count, const char *name) {
  return call(builder, &(CallShape){IR_INVOKE, type, callee, arguments, (Value *[]){normal, unwind}, count, 2}, bundles,
              bundle_count, name);
}
API Value *LLVMBuildInvoke2(Builder *builder, Type *type, Value *callee, Value **arguments, unsigned count,
                            Value *normal, Value *unwind, const char *name) {
  return LLVMBuildInvokeWithOperandBundles(builder, type, callee, arguments, count, normal, unwind, NULL, 0, name);
}

API Value *LLVMBuildCallBr(Builder *builder, Type *type, Value *callee, Value *next, Value **labels,
                           unsigned label_count, Value **arguments, unsigned count, Bundle **bundles,
                           unsigned bundle_count, const char *name) {
  Operands list;
  Value **targets = operands_begin(&list, builder->graph, label_count + 1);
  for (unsigned i = 0; i <= label_count; i++) targets[i] = i ? labels[i - 1] : next;
  return operands_end(&list,
                      call(builder, &(CallShape){IR_CALLBR, type, callee, arguments, targets, count, label_count + 1},
                           bundles, bundle_count, name));
}

/* Exceptions */

API Value *LLVMBuildLandingPad(Builder *builder, Type *type, Value *personality, unsigned hint, const char *name) {
  (void)hint;
  if (personality) graph_set_use(&builder->block->parent->operands[FUNCTION_PERSONALITY], personality);
  return builder_add(builder, graph_instruction(IR_LANDINGPAD, type, NULL, 0), name);
}

static Type *token_type(const Builder *builder) { return graph_simple_type(builder->graph, IR_TYPE_TOKEN); }
static Value *or_none(const Builder *builder, Value *parent) {
  return parent ? parent : graph_zero(token_type(builder));
}

static Value *pad(Builder *builder, unsigned op, Value *parent, Value **arguments, unsigned count, const char *name) {
  Value *made = graph_instruction(op, token_type(builder), arguments, count);
  graph_append_operand(made, or_none(builder, parent));
  return builder_add(builder, made, name);
}

API Value *LLVMBuildCatchPad(Builder *builder, Value *parent, Value **arguments, unsigned count, const char *name) {
  return pad(builder, IR_CATCHPAD, parent, arguments, count, name);
}
API Value *LLVMBuildCleanupPad(Builder *builder, Value *parent, Value **arguments, unsigned count, const char *name) {
  return pad(builder, IR_CLEANUPPAD, parent, arguments, count, name);
}
API Value *LLVMBuildCatchRet(Builder *builder, Value *from, Value *target) {
  return end(builder, IR_CATCHRET, (Value *[]){from, target}, 2);
}
API Value *LLVMBuildCleanupRet(Builder *builder, Value *from, Value *unwind) {
  return end(builder, IR_CLEANUPRET, (Value *[]){from, unwind}, unwind ? 2 : 1);
}

API Value *LLVMBuildCatchSwitch(Builder *builder, Value *parent, Value *unwind, unsigned hint, const char *name) {
  (void)hint;
  Value *made = graph_instruction(IR_CATCHSWITCH, token_type(builder), (Value *[]){or_none(builder, parent), unwind},
                                  unwind ? 2 : 1);
  made->detail = unwind != NULL;
  return builder_add(builder, made, name);
}
