/* Metadata. The graph's is a value already, so only a wrapped constant changes on its way between LLVM's two handles.
 */
#include "llvm/core/core.h"

#include <stdlib.h>

static bool wraps_constant(const Value *metadata) {
  return metadata && metadata->kind == KIND_WRAPPER && graph_is_constant(graph_operand(metadata, 0));
}

Value *node_of_value(Value *value) {
  return !value || value->kind == KIND_NODE ? value
                                            : graph_tuple(graph_of(value), 0, (Value *[]){graph_wrap(value)}, 1);
}

API Value *LLVMValueAsMetadata(Value *value) { return graph_wrap(value); }

API Value *LLVMMetadataAsValue(Graph *graph, Value *metadata) {
  if (!metadata || (metadata->kind == KIND_NODE && metadata->operand_count == 1 && !graph_operand(metadata, 0)))
    return graph_tuple(graph, 0, NULL, 0);
  bool is_constant =
      metadata->kind == KIND_NODE && metadata->operand_count == 1 && wraps_constant(graph_operand(metadata, 0));
  return is_constant ? graph_operand(metadata, 0) : metadata;
}

API Value *LLVMMDStringInContext2(Graph *graph, const char *text, size_t length) {
  return graph_string(graph, (String){text, length});
}
API Value *LLVMMDStringInContext(Graph *graph, const char *text, unsigned length) {
  return graph_string(graph, (String){text, length});
}
API Value *LLVMMDString(const char *text, unsigned length) {
  return graph_string(global_graph(), (String){text, length});
}
API Value *LLVMMDNodeInContext2(Graph *graph, Value **items, size_t count) {
  return graph_tuple(graph, 0, items, (uint32_t)count);
}

API Value *LLVMMDNodeInContext(Graph *graph, Value **values, unsigned count) {
  if (count == 1 && values[0] && values[0]->kind < KIND_GLOBAL) return graph_wrap(values[0]);
  Operands list;
  Value **items = operands_begin(&list, graph, count);
  for (unsigned i = 0; i < count; i++) items[i] = graph_wrap(values[i]);
  return LLVMMetadataAsValue(graph, operands_end(&list, graph_tuple(graph, 0, items, count)));
}
API Value *LLVMMDNode(Value **values, unsigned count) { return LLVMMDNodeInContext(global_graph(), values, count); }

API const char *LLVMGetMDString(Value *value, unsigned *length) {
  return GIVE_TEXT(value->kind == KIND_STRING ? graph_bytes(value) : (String){0}, length);
}
API unsigned LLVMGetMDNodeNumOperands(Value *node) { return node->operand_count; }

API void LLVMGetMDNodeOperands(Value *node, Value **operands) {
  for (uint32_t i = 0; i < node->operand_count; i++) {
    Value *operand = graph_operand(node, i);
    operands[i] = wraps_constant(operand)              ? graph_operand(operand, 0)
                  : operand && node->kind == KIND_NODE ? LLVMMetadataAsValue(graph_of(node), operand)
                                                       : operand;
  }
}

API void LLVMReplaceMDNodeOperandWith(Value *node, unsigned index, Value *replacement) {
  if (node->kind != KIND_NODE || index >= node->operand_count) llvm_fatal("the node has no operand %u", index);
  if (graph_operand(node, index) != replacement) graph_change_operand(node, index, replacement);
}

API Value *LLVMTemporaryMDNode(Graph *graph, Value **items, size_t count) {
  return graph_tuple(graph, IS_TEMPORARY, items, (uint32_t)count);
}
API void LLVMDisposeTemporaryMDNode(Value *node) { graph_delete(node); }
API void LLVMMetadataReplaceAllUsesWith(Value *temporary, Value *replacement) {
  graph_replace_uses(temporary, replacement);
}

/* Attachments */

API unsigned LLVMGetMDKindIDInContext(Graph *graph, const char *name, unsigned length) {
  return graph_attachment_kind(graph, (String){name, length});
}
API unsigned LLVMGetMDKindID(const char *name, unsigned length) {
  return graph_attachment_kind(global_graph(), (String){name, length});
}
API unsigned LLVMGetSyncScopeID(Graph *graph, const char *name, size_t length) {
  return graph_scope(graph, (String){name, length});
}

API int LLVMHasMetadata(Value *instruction) { return instruction->location || instruction->attachments; }
API void LLVMSetMetadata(Value *instruction, unsigned kind, Value *node) {
  graph_set_attachment(instruction, kind, node_of_value(node));
}

API Value *LLVMGetMetadata(Value *instruction, unsigned kind) {
  Value *node = instruction->kind == KIND_INSTRUCTION || instruction->kind == KIND_GLOBAL
                    ? graph_attachment(instruction, kind)
                    : NULL;
  return node ? LLVMMetadataAsValue(graph_of(node), node) : NULL;
}

API void LLVMGlobalSetMetadata(Value *global, unsigned kind, Value *node) { graph_set_attachment(global, kind, node); }
API void LLVMGlobalAddMetadata(Value *global, unsigned kind, Value *node) { graph_add_attachment(global, kind, node); }
API void LLVMGlobalAddDebugInfo(Value *global, Value *node) { graph_add_attachment(global, GRAPH_DBG, node); }
API void LLVMGlobalEraseMetadata(Value *global, unsigned kind) { graph_set_attachment(global, kind, NULL); }
API void LLVMGlobalClearMetadata(Value *global) { global->attachments = NULL; }

/* A list never changes, so entries need only hold it. */
API Value **LLVMGlobalCopyAllMetadata(Value *owner, size_t *count) {
  Value **entries = llvm_allocate(sizeof(Value *));
  *entries = owner->attachments;
  *count = graph_attachment_count(owner);
  return entries;
}
API Value **LLVMInstructionGetAllMetadataOtherThanDebugLoc(Value *owner, size_t *count) {
  return LLVMGlobalCopyAllMetadata(owner, count);
}
API unsigned LLVMValueMetadataEntriesGetKind(Value **entries, unsigned index) {
  return graph_attachment_kind_at(*entries, index);
}
API Value *LLVMValueMetadataEntriesGetMetadata(Value **entries, unsigned index) {
  return graph_operand(*entries, index);
}
API void LLVMDisposeValueMetadataEntries(Value **entries) { free((void *)entries); }
