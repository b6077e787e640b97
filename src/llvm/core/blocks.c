/* Blocks, and the places of instructions and debug records in them. */
#include "llvm/core/core.h"

ITERATION(BasicBlock, Value, owner->global->blocks)

API Value *LLVMBasicBlockAsValue(Value *block) { return block; }
API Value *LLVMValueAsBasicBlock(Value *value) { return value; }
API Bool LLVMValueIsBasicBlock(Value *value) { return value->kind == KIND_BLOCK; }
API const char *LLVMGetBasicBlockName(Value *block) { return graph_name(block).bytes; }
API Value *LLVMGetBasicBlockParent(Value *block) { return block->parent; }
API Value *LLVMGetBasicBlockTerminator(Value *block) { return graph_terminator(block); }
API Value *LLVMGetEntryBasicBlock(Value *function) { return function->global->blocks.first; }

API unsigned LLVMCountBasicBlocks(Value *function) {
  unsigned count = 0;
  GRAPH_FOR_EACH (block, function->global->blocks) count++;
  return count;
}

API void LLVMGetBasicBlocks(Value *function, Value **blocks) {
  GRAPH_FOR_EACH (block, function->global->blocks) *blocks++ = block;
}

static Value *add_block(Value *function, Value *before, const char *name) {
  Value *block = graph_create_block(graph_of(function), STRING(""));
  graph_insert(function, block, before);
  graph_set_name(block, text_of(name));
  return block;
}

API Value *LLVMCreateBasicBlockInContext(Graph *graph, const char *name) {
  return graph_create_block(graph, text_of(name));
}
API Value *LLVMAppendBasicBlock(Value *function, const char *name) { return add_block(function, NULL, name); }
API Value *LLVMInsertBasicBlock(Value *before, const char *name) { return add_block(before->parent, before, name); }
API Value *LLVMAppendBasicBlockInContext(Graph *graph, Value *function, const char *name) {
  return (void)graph, add_block(function, NULL, name);
}
API Value *LLVMInsertBasicBlockInContext(Graph *graph, Value *before, const char *name) {
  return (void)graph, add_block(before->parent, before, name);
}
API void LLVMAppendExistingBasicBlock(Value *function, Value *block) { graph_insert(function, block, NULL); }
API void LLVMMoveBasicBlockBefore(Value *block, Value *before) { graph_insert(before->parent, block, before); }
API void LLVMMoveBasicBlockAfter(Value *block, Value *after) { graph_insert(after->parent, block, after->next); }
API void LLVMRemoveBasicBlockFromParent(Value *block) { graph_remove(block); }
API void LLVMDeleteBasicBlock(Value *block) { graph_delete(block); }

/* Instructions */

API Value *LLVMGetFirstInstruction(Value *block) { return graph_skip_records(block->instructions.first, false); }
API Value *LLVMGetLastInstruction(Value *block) { return graph_skip_records(block->instructions.last, true); }
API Value *LLVMGetNextInstruction(Value *instruction) { return graph_skip_records(instruction->next, false); }
API Value *LLVMGetPreviousInstruction(Value *instruction) { return graph_skip_records(instruction->previous, true); }
API Value *LLVMGetInstructionParent(Value *instruction) { return instruction->parent; }
API void LLVMInstructionRemoveFromParent(Value *instruction) { graph_remove(instruction); }
API void LLVMInstructionEraseFromParent(Value *instruction) { graph_delete(instruction); }
API void LLVMDeleteInstruction(Value *instruction) { graph_delete(instruction); }
API Value *LLVMInstructionClone(Value *value) {
  return value->kind == KIND_INSTRUCTION ? graph_clone_instruction(value) : NULL;
}

/* An instruction's records are those just before it. */

static Value *as_record(Value *value) { return value && value->kind == KIND_RECORD ? value : NULL; }

API Value *LLVMGetLastDbgRecord(Value *instruction) { return as_record(instruction->previous); }
API Value *LLVMGetNextDbgRecord(Value *record) { return as_record(record->next); }
API Value *LLVMGetPreviousDbgRecord(Value *record) { return as_record(record->previous); }

API Value *LLVMGetFirstDbgRecord(Value *instruction) {
  while (as_record(instruction->previous)) instruction = instruction->previous;
  return as_record(instruction);
}
