/* Modules, their flags and their named metadata. */
#include "llvm/core/core.h"

#include <stdlib.h>

API Module *LLVMModuleCreateWithNameInContext(const char *name, Graph *graph) {
  return graph_create_module(graph, text_of(name));
}
API Module *LLVMModuleCreateWithName(const char *name) { return graph_create_module(global_graph(), text_of(name)); }
API Module *LLVMCloneModule(Module *module) { return graph_clone_module(module); }
API Graph *LLVMGetModuleContext(Module *module) { return module->graph; }
API Module *LLVMCreateModuleProviderForExistingModule(Module *module) { return module; }
API void LLVMDisposeModuleProvider(Module *module) { LLVMDisposeModule(module); }

void LLVMDisposeModule(Module *module) {
  if (module) graph_delete_module(module);
}

#define TEXT_PROPERTY(Name, field)                                                                                     \
  API const char *LLVMGet##Name(Module *module, size_t *length) { return GIVE_TEXT(module->field, length); }           \
  API void LLVMSet##Name(Module *module, const char *text, size_t length) {                                            \
    module->field = graph_keep_text(module->graph, (String){text, length});                                            \
  }
TEXT_PROPERTY(ModuleIdentifier, name)
TEXT_PROPERTY(SourceFileName, source_filename)

API const char *LLVMGetTarget(Module *module) { return module->triple.bytes; }
API void LLVMSetTarget(Module *module, const char *triple) {
  module->triple = graph_keep_text(module->graph, text_of(triple));
}
API const char *LLVMGetDataLayoutStr(Module *module) { return module->layout.text.bytes; }
API const char *LLVMGetDataLayout(Module *module) { return module->layout.text.bytes; }
API void LLVMSetDataLayout(Module *module, const char *text) { graph_set_layout(module, text_of(text)); }

API const char *LLVMGetModuleInlineAsm(Module *module, size_t *length) { return GIVE_TEXT(module->assembly, length); }
API void LLVMAppendModuleInlineAsm(Module *module, const char *text, size_t length) {
  graph_append_assembly(module, (String){text, length});
}

API void LLVMSetModuleInlineAsm2(Module *module, const char *text, size_t length) {
  module->assembly = STRING("");
  graph_append_assembly(module, (String){text, length});
}
API void LLVMSetModuleInlineAsm(Module *module, const char *text) {
  LLVMSetModuleInlineAsm2(module, text, strlen(text));
}

/* Records are the only format, as they are in LLVM 22. */
API Bool LLVMIsNewDbgInfoFormat(Module *module) { return module != NULL; }
API void LLVMSetIsNewDbgInfoFormat(Module *module, Bool is_new) { (void)module, (void)is_new; }

/* Flags. LLVM's API numbers their behaviors from 0, and an entry is a flag's node. */

API void LLVMAddModuleFlag(Module *module, unsigned behavior, const char *key, size_t length, Value *metadata) {
  graph_add_flag(module, behavior + FLAG_ERROR, (String){key, length}, metadata);
}

API Value *LLVMGetModuleFlag(Module *module, const char *key, size_t length) {
  const Use *flag = graph_find_flag(module, (String){key, length});
  return flag ? graph_operand(flag->value, FLAG_VALUE) : NULL;
}

API Value **LLVMCopyModuleFlagsMetadata(Module *module, size_t *count) {
  const NamedMetadata *named = graph_find_named(module, MODULE_FLAGS);
  uint32_t most = named ? named->tuple->operand_count : 0;
  Value **flags = llvm_allocate(most * sizeof(Value *));
  *count = 0;
  for (uint32_t i = 0; i < most; i++)
    if (graph_flag_behavior(graph_operand(named->tuple, i))) flags[(*count)++] = graph_operand(named->tuple, i);
  return flags;
}

API void LLVMDisposeModuleFlagsMetadata(Value **flags) { free((void *)flags); }
API unsigned LLVMModuleFlagEntriesGetFlagBehavior(Value **flags, unsigned index) {
  return graph_flag_behavior(flags[index]) - FLAG_ERROR;
}
API const char *LLVMModuleFlagEntriesGetKey(Value **flags, unsigned index, size_t *length) {
  return GIVE_TEXT(graph_bytes(graph_operand(flags[index], FLAG_KEY)), length);
}
API Value *LLVMModuleFlagEntriesGetMetadata(Value **flags, unsigned index) {
  return graph_operand(flags[index], FLAG_VALUE);
}

/* Named metadata */

API NamedMetadata *LLVMGetFirstNamedMetadata(Module *module) { return module->first_named; }
API NamedMetadata *LLVMGetLastNamedMetadata(Module *module) { return module->last_named; }
API NamedMetadata *LLVMGetNextNamedMetadata(NamedMetadata *named) { return named->next; }
API NamedMetadata *LLVMGetPreviousNamedMetadata(NamedMetadata *named) { return named->previous; }
API NamedMetadata *LLVMGetNamedMetadata(Module *module, const char *name, size_t length) {
  return graph_find_named(module, (String){name, length});
}
API NamedMetadata *LLVMGetOrInsertNamedMetadata(Module *module, const char *name, size_t length) {
  return graph_enter_named(module, (String){name, length});
}
API const char *LLVMGetNamedMetadataName(NamedMetadata *named, size_t *length) {
  return GIVE_TEXT(graph_bytes(named->name), length);
}

API unsigned LLVMGetNamedMetadataNumOperands(Module *module, const char *name) {
  const NamedMetadata *named = graph_find_named(module, text_of(name));
  return named ? named->tuple->operand_count : 0;
}

API void LLVMGetNamedMetadataOperands(Module *module, const char *name, Value **nodes) {
  const NamedMetadata *named = graph_find_named(module, text_of(name));
  for (uint32_t i = 0; named && i < named->tuple->operand_count; i++) nodes[i] = graph_operand(named->tuple, i);
}

API void LLVMAddNamedMetadataOperand(Module *module, const char *name, Value *node) {
  Value *list = graph_enter_named(module, text_of(name))->tuple;
  if (node) graph_append_operand(list, node_of_value(node));
}
