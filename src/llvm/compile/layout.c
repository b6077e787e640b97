/* Target data. A module's is its own, and any other has its text after it. */
#include "llvm/compile/job.h"

#include <stdlib.h>

API DataLayout *LLVMCreateTargetData(const char *text) {
  DataLayout *layout = llvm_allocate(sizeof *layout + strlen(text) + 1);
  if (!layout_parse(layout, string_of(memcpy(layout + 1, text, strlen(text) + 1))))
    llvm_fatal("malformed data layout '%s'", text);
  return layout;
}

DataLayout *LLVMCreateTargetDataLayout(TargetMachine *machine) { return LLVMCreateTargetData(machine->layout); }
void LLVMDisposeTargetData(DataLayout *layout) { free(layout); }
API DataLayout *LLVMGetModuleDataLayout(Module *module) { return &module->layout; }
API void LLVMSetModuleDataLayout(Module *module, DataLayout *layout) { graph_set_layout(module, layout->text); }
API char *LLVMCopyStringRepOfTargetData(DataLayout *layout) { return llvm_message(layout->text); }
API unsigned LLVMByteOrder(DataLayout *layout) { return !layout->rules.is_big_endian; }

API unsigned LLVMPointerSizeForAS(DataLayout *layout, unsigned space) {
  return (layout_pointer_bits(layout, space) + 7) / 8;
}
API unsigned LLVMPointerSize(DataLayout *layout) { return LLVMPointerSizeForAS(layout, 0); }
API Type *LLVMIntPtrTypeForASInContext(Graph *graph, DataLayout *layout, unsigned space) {
  return graph_integer_type(graph, layout_pointer_bits(layout, space));
}
API Type *LLVMIntPtrTypeInContext(Graph *graph, DataLayout *layout) {
  return LLVMIntPtrTypeForASInContext(graph, layout, 0);
}
API Type *LLVMIntPtrTypeForAS(DataLayout *layout, unsigned space) {
  return LLVMIntPtrTypeForASInContext(global_graph(), layout, space);
}
API Type *LLVMIntPtrType(DataLayout *layout) { return LLVMIntPtrTypeForAS(layout, 0); }

API unsigned long long LLVMSizeOfTypeInBits(DataLayout *layout, Type *type) {
  return layout_measure(layout, type)->bits;
}
API unsigned long long LLVMStoreSizeOfType(DataLayout *layout, Type *type) {
  return (layout_measure(layout, type)->bits + 7) / 8;
}
API unsigned long long LLVMABISizeOfType(DataLayout *layout, Type *type) { return layout_measure(layout, type)->size; }
API unsigned LLVMABIAlignmentOfType(DataLayout *layout, Type *type) { return layout_measure(layout, type)->alignment; }
API unsigned LLVMCallFrameAlignmentOfType(DataLayout *layout, Type *type) {
  return layout_measure(layout, type)->alignment;
}
API unsigned LLVMPreferredAlignmentOfType(DataLayout *layout, Type *type) {
  return layout_measure(layout, type)->preferred_alignment;
}
API unsigned long long LLVMOffsetOfElement(DataLayout *layout, Type *type, unsigned member) {
  return layout_measure(layout, type)->offsets[member];
}

API unsigned LLVMElementAtOffset(DataLayout *layout, Type *type, unsigned long long offset) {
  const uint64_t *offsets = layout_measure(layout, type)->offsets;
  unsigned member = 0;
  while (member + 1 < type->count && offsets[member + 1] <= offset) member++;
  return member;
}

API unsigned LLVMPreferredAlignmentOfGlobal(DataLayout *layout, Value *variable) {
  enum { LARGE = 16 };
  const IrGlobal *traits = &variable->global->traits;
  const TypeLayout *measured = layout_measure(layout, variable->inner);
  if (traits->alignment)
    return traits->section.length ? traits->alignment : MAX(traits->alignment, measured->alignment);
  return MAX(measured->preferred_alignment,
             graph_is_defined(variable) && measured->bits > 8 * (uint64_t)LARGE ? LARGE : 1);
}
