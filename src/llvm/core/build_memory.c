/* The builder's instructions that concern memory. */
#include "graph/attribute.h"
#include "llvm/core/builder.h"

/* Outside a module, alignments are those of the empty layout. */
static const DataLayout *layout_at(const Builder *builder, DataLayout *spare) {
  const Value *function = builder->block ? builder->block->parent : NULL;
  if (LIKELY(function && function->global->module)) return &function->global->module->layout;
  layout_parse(spare, STRING(""));
  return spare;
}

static const TypeLayout *measure(const Builder *builder, Type *type) {
  DataLayout spare;
  return layout_measure(layout_at(builder, &spare), type);
}

static Value *add_aligned(Builder *builder, Value *instruction, uint64_t alignment, const char *name) {
  instruction->log_alignment = (uint8_t)highest_bit(MAX(alignment, 1));
  return builder_add(builder, instruction, name);
}

API Value *LLVMBuildArrayAlloca(Builder *builder, Type *type, Value *count, const char *name) {
  DataLayout spare;
  const DataLayout *layout = layout_at(builder, &spare);
  if (!count) count = graph_small_integer(builder->graph, 32, 1);
  Value *made = graph_instruction(IR_ALLOCA, graph_pointer_type(builder->graph, layout->rules.alloca_space), &count, 1);
  made->inner = type;
  return add_aligned(builder, made, layout_measure(layout, type)->preferred_alignment, name);
}
API Value *LLVMBuildAlloca(Builder *builder, Type *type, const char *name) {
  return LLVMBuildArrayAlloca(builder, type, NULL, name);
}

API Value *LLVMBuildLoad2(Builder *builder, Type *type, Value *pointer, const char *name) {
  return add_aligned(builder, graph_instruction(IR_LOAD, type, &pointer, 1), measure(builder, type)->alignment, name);
}

API Value *LLVMBuildStore(Builder *builder, Value *value, Value *pointer) {
  Value *made = graph_instruction(IR_STORE, builder_void(builder), (Value *[]){value, pointer}, 2);
  return add_aligned(builder, made, measure(builder, value->type)->alignment, NULL);
}

API Value *LLVMBuildVAArg(Builder *builder, Value *list, Type *type, const char *name) {
  return builder_add(builder, graph_instruction(IR_VA_ARG, type, &list, 1), name);
}

/* Addresses */

API Value *LLVMBuildGEPWithNoWrapFlags(Builder *builder, Type *type, Value *pointer, Value **indices, unsigned count,
                                       const char *name, unsigned flags) {
  Operands list;
  Value shape = address_shape(&list, type, pointer, indices, count, flags_of_address(flags));
  return operands_end(&list, builder_apply(builder, &shape, list.items, name));
}

enum { IN_BOUNDS = 1, NO_UNSIGNED_WRAP = 4 };

API Value *LLVMBuildGEP2(Builder *builder, Type *type, Value *pointer, Value **indices, unsigned count,
                         const char *name) {
  return LLVMBuildGEPWithNoWrapFlags(builder, type, pointer, indices, count, name, 0);
}
API Value *LLVMBuildInBoundsGEP2(Builder *builder, Type *type, Value *pointer, Value **indices, unsigned count,
                                 const char *name) {
  return LLVMBuildGEPWithNoWrapFlags(builder, type, pointer, indices, count, name, IN_BOUNDS);
}
API Value *LLVMBuildStructGEP2(Builder *builder, Type *type, Value *pointer, unsigned member, const char *name) {
  Value *indices[] = {graph_small_integer(builder->graph, 32, 0), graph_small_integer(builder->graph, 32, member)};
  return LLVMBuildGEPWithNoWrapFlags(builder, type, pointer, indices, 2, name, IN_BOUNDS | NO_UNSIGNED_WRAP);
}

API Value *LLVMBuildGlobalString(Builder *builder, const char *text, const char *name) {
  Type *type = graph_sequence_type(IR_TYPE_ARRAY, graph_integer_type(builder->graph, 8), strlen(text) + 1);
  Value *variable = graph_add_global(builder_module(builder), IR_GLOBAL_VARIABLE, text_of(name), type, 0);
  variable->global->traits = (IrGlobal){.linkage = IR_LINK_PRIVATE,
                                        .is_constant = true,
                                        .is_dso_local = true,
                                        .has_unnamed_address = true,
                                        .alignment = 1};
  graph_set_use(variable->operands, graph_data(type, text));
  return variable;
}
API Value *LLVMBuildGlobalStringPtr(Builder *builder, const char *text, const char *name) {
  return LLVMBuildGlobalString(builder, text, name);
}

/* The heap */

static Value *call_library(Builder *builder, const char *callee, Type *result, Value *argument, const char *name) {
  Type *type = graph_function_type(result, &argument->type, 1, false);
  Value *function = LLVMGetOrInsertFunction(builder_module(builder), callee, strlen(callee), type);
  Value *call = LLVMBuildCall2(builder, type, function, &argument, 1, name);
  call->detail = IR_TAIL;
  call->convention = function->convention;
  return call;
}

API Value *LLVMBuildArrayMalloc(Builder *builder, Type *type, Value *count, const char *name) {
  Type *word = graph_integer_type(builder->graph, 32);
  Value *size = graph_cast(IR_TRUNC, LLVMSizeOf(type), word);
  if (count) count = LLVMBuildIntCast2(builder, count, word, false, NULL);
  if (count && count != graph_integer(word, 1)) size = LLVMBuildMul(builder, count, size, "mallocsize");
  Value *call = call_library(builder, "malloc", graph_pointer_type(builder->graph, 0), size, name);
  graph_add_attribute(graph_callee(call), PLACE_RESULT, graph_attribute(builder->graph, IR_NOALIAS, 0));
  return call;
}
API Value *LLVMBuildMalloc(Builder *builder, Type *type, const char *name) {
  return LLVMBuildArrayMalloc(builder, type, NULL, name);
}
API Value *LLVMBuildFree(Builder *builder, Value *pointer) {
  return call_library(builder, "free", builder_void(builder), pointer, NULL);
}

/* `second` is a byte to fill with, or else the source. */
static Value *call_transfer(Builder *builder, IrIntrinsic intrinsic, Value *target, Value *second, Value *size,
                            const unsigned alignments[2]) {
  bool fills = intrinsic == IR_INTRINSIC_MEMSET;
  Type *overloads[] = {target->type, fills ? size->type : second->type, size->type};
  Value *callee = declare_intrinsic(builder_module(builder), intrinsic, overloads, fills ? 2 : 3);
  Value *call = LLVMBuildCall2(builder, callee->inner, callee,
                               (Value *[]){target, second, size, graph_small_integer(builder->graph, 1, 0)}, 4, NULL);
  Value *sets[PLACE_FIRST_PARAMETER + 2] = {0};
  for (uint32_t i = 0; i < 2 && (alignments[0] || alignments[1]); i++)
    if (alignments[i])
      sets[PLACE_FIRST_PARAMETER + i] =
          graph_attribute_set(builder->graph, (Value *[]){graph_attribute(builder->graph, IR_ALIGN, alignments[i])}, 1);
  call->attributes = graph_attribute_list(builder->graph, sets, COUNT_OF(sets));
  return call;
}

API Value *LLVMBuildMemSet(Builder *builder, Value *target, Value *byte, Value *size, unsigned alignment) {
  return call_transfer(builder, IR_INTRINSIC_MEMSET, target, byte, size, (unsigned[]){alignment, 0});
}
API Value *LLVMBuildMemCpy(Builder *builder, Value *target, unsigned alignment, Value *source,
                           unsigned source_alignment, Value *size) {
  return call_transfer(builder, IR_INTRINSIC_MEMCPY, target, source, size, (unsigned[]){alignment, source_alignment});
}
API Value *LLVMBuildMemMove(Builder *builder, Value *target, unsigned alignment, Value *source,
                            unsigned source_alignment, Value *size) {
  return call_transfer(builder, IR_INTRINSIC_MEMMOVE, target, source, size, (unsigned[]){alignment, source_alignment});
}

/* Atomics. An update is aligned to its size. */

static Value *add_atomic(Builder *builder, Value *made, unsigned ordering, unsigned scope, const char *name) {
  made->ordering = ordering_of(ordering);
  made->scope = scope;
  return add_aligned(builder, made,
                     made->operand_count ? (measure(builder, graph_operand(made, 1)->type)->bits + 7) / 8 : 1, name);
}

static unsigned scope_of(Bool is_single_thread) { return is_single_thread ? GRAPH_SINGLE_THREAD : GRAPH_SYSTEM; }

API Value *LLVMBuildFenceSyncScope(Builder *builder, unsigned ordering, unsigned scope, const char *name) {
  return add_atomic(builder, graph_instruction(IR_FENCE, builder_void(builder), NULL, 0), ordering, scope, name);
}
API Value *LLVMBuildFence(Builder *builder, unsigned ordering, Bool is_single_thread, const char *name) {
  return LLVMBuildFenceSyncScope(builder, ordering, scope_of(is_single_thread), name);
}

API Value *LLVMBuildAtomicRMWSyncScope(Builder *builder, unsigned update, Value *pointer, Value *value,
                                       unsigned ordering, unsigned scope) {
  Value *made = graph_instruction(IR_ATOMICRMW, value->type, (Value *[]){pointer, value}, 2);
  made->detail = (uint8_t)update;
  return add_atomic(builder, made, ordering, scope, NULL);
}
API Value *LLVMBuildAtomicRMW(Builder *builder, unsigned update, Value *pointer, Value *value, unsigned ordering,
                              Bool is_single_thread) {
  return LLVMBuildAtomicRMWSyncScope(builder, update, pointer, value, ordering, scope_of(is_single_thread));
}

API Value *LLVMBuildAtomicCmpXchgSyncScope(Builder *builder, Value *pointer, Value *expected, Value *desired,
                                           unsigned success, unsigned failure, unsigned scope) {
  Type *type =
      graph_struct_type(builder->graph, (Type *[]){expected->type, graph_integer_type(builder->graph, 1)}, 2, false);
  Value *made = graph_instruction(IR_CMPXCHG, type, (Value *[]){pointer, expected, desired}, 3);
  made->detail = ordering_of(failure);
  return add_atomic(builder, made, success, scope, NULL);
}
API Value *LLVMBuildAtomicCmpXchg(Builder *builder, Value *pointer, Value *expected, Value *desired, unsigned success,
                                  unsigned failure, Bool is_single_thread) {
  return LLVMBuildAtomicCmpXchgSyncScope(builder, pointer, expected, desired, success, failure,
                                         scope_of(is_single_thread));
}
