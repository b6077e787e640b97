/* Asking about instructions, and changing them. */
#include "llvm/core/core.h"

#include <stdlib.h>

// clang-format off
FLAG_PROPERTY(GetNUW, SetNUW, self->flags, IR_NO_UNSIGNED_WRAP) FLAG_PROPERTY(GetNSW, SetNSW, self->flags, IR_NO_SIGNED_WRAP)
FLAG_PROPERTY(GetExact, SetExact, self->flags, IR_EXACT) FLAG_PROPERTY(GetNNeg, SetNNeg, self->flags, IR_NON_NEGATIVE)
FLAG_PROPERTY(GetIsDisjoint, SetIsDisjoint, self->flags, IR_DISJOINT) FLAG_PROPERTY(GetWeak, SetWeak, self->flags, IR_WEAK)
FLAG_PROPERTY(GetICmpSameSign, SetICmpSameSign, self->flags, IR_SAME_SIGN)
FLAG_PROPERTY(GetVolatile, SetVolatile, self->flags, IR_VOLATILE) FLAG_PROPERTY(IsCleanup, SetCleanup, self->flags, IR_CLEANUP)
PROPERTY(Value, unsigned, GetInstructionCallConv, SetInstructionCallConv, self->convention)
PROPERTY(Value, unsigned, GetTailCallKind, SetTailCallKind, self->detail)
PROPERTY(Value, unsigned, GetAtomicRMWBinOp, SetAtomicRMWBinOp, self->detail)
PROPERTY(Value, unsigned, GetAtomicSyncScopeID, SetAtomicSyncScopeID, self->scope)

API unsigned LLVMGetInstructionOpcode(Value *value) { return value->kind == KIND_INSTRUCTION ? opcode_of(value) : 0; }
// clang-format on
API unsigned LLVMGetICmpPredicate(Value *value) { return graph_is(value, IR_ICMP) ? value->detail : 0; }
API unsigned LLVMGetFCmpPredicate(Value *value) { return graph_is(value, IR_FCMP) ? value->detail : 0; }

static const uint32_t fast_math_flags[] = {IR_REASSOCIATE, IR_NO_NANS,  IR_NO_INFINITIES, IR_NO_SIGNED_ZEROS,
                                           IR_RECIPROCAL,  IR_CONTRACT, IR_APPROXIMATE};

API Bool LLVMCanValueUseFastMathFlags(Value *value) {
  return value->kind == KIND_INSTRUCTION && graph_allowed_flags(value) & IR_FAST_MATH;
}

API unsigned LLVMGetFastMathFlags(Value *self) {
  unsigned flags = 0;
  for (unsigned i = 0; i < COUNT_OF(fast_math_flags); i++) flags |= (unsigned)!!(self->flags & fast_math_flags[i]) << i;
  return flags;
}

/* As in LLVM, this only adds. */
API void LLVMSetFastMathFlags(Value *self, unsigned flags) {
  for (unsigned i = 0; self->kind == KIND_INSTRUCTION && i < COUNT_OF(fast_math_flags); i++)
    if (flags >> i & 1) self->flags |= fast_math_flags[i];
}

/* Memory */

API unsigned LLVMGetAlignment(Value *self) {
  if (self->kind == KIND_GLOBAL) return self->global->traits.alignment;
  return graph_has(self, IR_OP_ALIGNED) ? (unsigned)BIT(self->log_alignment) : 0;
}

API void LLVMSetAlignment(Value *self, unsigned bytes) {
  if (self->kind == KIND_GLOBAL) self->global->traits.alignment = bytes ? 1U << highest_bit(bytes) : 0;
  if (graph_has(self, IR_OP_ALIGNED) && bytes) self->log_alignment = (uint8_t)highest_bit(bytes);
}

API Type *LLVMGetAllocatedType(Value *self) { return self->inner; }
API Type *LLVMGetGEPSourceElementType(Value *self) { return self->inner; }
API Bool LLVMIsInBounds(Value *self) { return !!(self->flags & IR_IN_BOUNDS); }
API void LLVMSetIsInBounds(Value *self, Bool is_set) {
  self->flags = is_set ? self->flags | flags_of_address(1) : self->flags & ~(uint32_t)IR_IN_BOUNDS;
}
API void LLVMGEPSetNoWrapFlags(Value *self, unsigned flags) { self->flags = flags_of_address(flags); }
API unsigned LLVMGEPGetNoWrapFlags(Value *self) {
  return (self->flags & IR_IN_BOUNDS ? 1 : 0) | (self->flags & IR_NO_UNSIGNED_SIGNED_WRAP ? 2 : 0) |
         (self->flags & IR_NO_UNSIGNED_WRAP ? 4 : 0);
}

API Bool LLVMIsAtomic(Value *self) { return self->kind == KIND_INSTRUCTION && self->ordering; }
API unsigned LLVMGetOrdering(Value *self) { return number_of_ordering(self->ordering); }
API void LLVMSetOrdering(Value *self, unsigned ordering) { self->ordering = ordering_of(ordering); }
API unsigned LLVMGetCmpXchgSuccessOrdering(Value *self) { return number_of_ordering(self->ordering); }
API void LLVMSetCmpXchgSuccessOrdering(Value *self, unsigned ordering) { self->ordering = ordering_of(ordering); }
API unsigned LLVMGetCmpXchgFailureOrdering(Value *self) { return number_of_ordering(self->detail); }
API void LLVMSetCmpXchgFailureOrdering(Value *self, unsigned ordering) { self->detail = ordering_of(ordering); }
API Bool LLVMIsAtomicSingleThread(Value *self) { return LLVMIsAtomic(self) && self->scope == GRAPH_SINGLE_THREAD; }
API void LLVMSetAtomicSingleThread(Value *self, Bool is_single) {
  self->scope = is_single ? GRAPH_SINGLE_THREAD : GRAPH_SYSTEM;
}

/* Vectors and aggregates */

API unsigned LLVMGetNumIndices(Value *self) {
  return self->op == IR_GEP ? self->operand_count - 1 : ((const IrPath *)self->indices->bytes)->count;
}
API const unsigned *LLVMGetIndices(Value *self) { return ((const IrPath *)self->indices->bytes)->indices; }
API unsigned LLVMGetNumMaskElements(Value *self) { return (unsigned)self->type->count; }
API int LLVMGetMaskValue(Value *self, unsigned lane) { return ((const int32_t *)self->indices->bytes)[lane]; }
API int LLVMGetUndefMaskElem(void) { return -1; }

/* Phis */

/* LLVM makes room for half as many again, and the uses that it moves become the latest. */
static void follow_growth(Value *phi) {
  uint32_t room = 2;
  while (room < phi->operand_count) room += room / 2;
  for (uint32_t i = 0; room == phi->operand_count && i < room; i++)
    graph_set_use(&phi->operands[i], graph_operand(phi, i));
}

API void LLVMAddIncoming(Value *phi, Value **values, Value **blocks, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    follow_growth(phi);
    graph_append_pair(phi, values[i], blocks[i]);
  }
}

API unsigned LLVMCountIncoming(Value *phi) { return phi->operand_count; }
API Value *LLVMGetIncomingValue(Value *phi, unsigned index) { return graph_operand(phi, index); }
API Value *LLVMGetIncomingBlock(Value *phi, unsigned index) { return phi->partners[index]; }

/* Branches */

API unsigned LLVMGetNumSuccessors(Value *self) { return graph_successor_count(self); }
API Value *LLVMGetSuccessor(Value *self, unsigned index) { return graph_successor(self, index)->value; }
API void LLVMSetSuccessor(Value *self, unsigned index, Value *block) {
  graph_set_use(graph_successor(self, index), block);
}
API Bool LLVMIsConditional(Value *self) { return self->operand_count == 3; }
API Value *LLVMGetCondition(Value *self) { return graph_operand(self, 0); }
API void LLVMSetCondition(Value *self, Value *condition) { graph_set_use(self->operands, condition); }
API Value *LLVMGetSwitchDefaultDest(Value *self) { return graph_operand(self, 1); }
API Value *LLVMGetSwitchCaseValue(Value *self, unsigned successor) { return self->partners[successor + 1]; }
API void LLVMSetSwitchCaseValue(Value *self, unsigned successor, Value *constant) {
  self->partners[successor + 1] = constant;
}
API void LLVMAddCase(Value *self, Value *constant, Value *block) { graph_append_pair(self, block, constant); }
API void LLVMAddDestination(Value *self, Value *block) { graph_append_operand(self, block); }

/* Exceptions. A catchswitch's `detail` says whether its first successor is where it unwinds to. */

API unsigned LLVMGetNumClauses(Value *self) { return self->operand_count; }
API Value *LLVMGetClause(Value *self, unsigned index) { return graph_operand(self, index); }
API void LLVMAddClause(Value *self, Value *clause) { graph_append_operand(self, clause); }
API void LLVMAddHandler(Value *self, Value *block) { graph_append_operand(self, block); }
API unsigned LLVMGetNumHandlers(Value *self) { return self->operand_count - 1 - self->detail; }
API Value *LLVMGetParentCatchSwitch(Value *pad) { return graph_operand(pad, pad->operand_count - 1); }
API void LLVMSetParentCatchSwitch(Value *pad, Value *parent) {
  graph_set_use(&pad->operands[pad->operand_count - 1], parent);
}

API void LLVMGetHandlers(Value *self, Value **blocks) {
  for (uint32_t i = 1U + self->detail; i < self->operand_count; i++) *blocks++ = graph_operand(self, i);
}

API Value *LLVMGetNormalDest(Value *self) { return LLVMGetSuccessor(self, 0); }
API void LLVMSetNormalDest(Value *self, Value *block) { LLVMSetSuccessor(self, 0, block); }
API void LLVMSetUnwindDest(Value *self, Value *block) { LLVMSetSuccessor(self, self->op == IR_INVOKE, block); }

API Value *LLVMGetUnwindDest(Value *self) {
  bool has_one = self->op == IR_CATCHSWITCH ? self->detail : graph_successor_count(self) > 0;
  return has_one ? LLVMGetSuccessor(self, self->op == IR_INVOKE) : NULL;
}

/* Calls */

API unsigned LLVMGetNumArgOperands(Value *self) {
  return graph_has(self, IR_OP_CALL) ? graph_argument_count(self) : self->operand_count - 1;
}
API Value *LLVMGetArgOperand(Value *self, unsigned index) { return graph_operand(self, index); }
API void LLVMSetArgOperand(Value *self, unsigned index, Value *value) { graph_set_use(&self->operands[index], value); }
API Type *LLVMGetCalledFunctionType(Value *call) { return call->inner; }
API Value *LLVMGetCalledValue(Value *call) { return graph_callee(call); }
API Bool LLVMIsTailCall(Value *call) { return call->detail == IR_TAIL || call->detail == IR_MUST_TAIL; }
API void LLVMSetTailCall(Value *call, Bool is_tail) { call->detail = is_tail ? IR_TAIL : IR_NO_TAIL_MARK; }
API Value *LLVMGetCallBrDefaultDest(Value *call) { return LLVMGetSuccessor(call, 0); }
API unsigned LLVMGetCallBrNumIndirectDests(Value *call) { return graph_successor_count(call) - 1; }
API Value *LLVMGetCallBrIndirectDest(Value *call, unsigned index) { return LLVMGetSuccessor(call, index + 1); }

API Bundle *LLVMCreateOperandBundle(const char *tag, size_t length, Value **operands, unsigned count) {
  Bundle *bundle = llvm_allocate(sizeof *bundle + count * sizeof(Value *));
  bundle->tag = (String){llvm_message((String){tag, length}), length};
  bundle->count = count;
  for (unsigned i = 0; operands && i < count; i++) bundle->operands[i] = operands[i];
  return bundle;
}

API void LLVMDisposeOperandBundle(Bundle *bundle) {
  if (bundle) free((char *)bundle->tag.bytes);
  free(bundle);
}

API const char *LLVMGetOperandBundleTag(Bundle *bundle, size_t *length) { return GIVE_TEXT(bundle->tag, length); }
API unsigned LLVMGetNumOperandBundleArgs(Bundle *bundle) { return bundle->count; }
API Value *LLVMGetOperandBundleArgAtIndex(Bundle *bundle, unsigned index) { return bundle->operands[index]; }
API unsigned LLVMGetNumOperandBundles(Value *call) { return graph_bundle_count(call); }

API Bundle *LLVMGetOperandBundleAtIndex(Value *call, unsigned index) {
  uint32_t first = graph_argument_count(call);
  for (unsigned i = 0; i < index; i++) first += graph_bundle_size(call, i);
  String tag = graph_bytes(graph_operand(call->bundles, index));
  Bundle *bundle = LLVMCreateOperandBundle(tag.bytes, tag.length, NULL, graph_bundle_size(call, index));
  for (unsigned i = 0; i < bundle->count; i++) bundle->operands[i] = graph_operand(call, first + i);
  return bundle;
}
