/* What all values have: kinds, names, operands and uses. */
#include "llvm/core/core.h"

// clang-format off
static const uint8_t opcodes[IR_OP_COUNT] = {
  [IR_RET] = 1, [IR_BR] = 2, [IR_SWITCH] = 3, [IR_INDIRECTBR] = 4, [IR_INVOKE] = 5, [IR_UNREACHABLE] = 7, [IR_ADD] = 8,
  [IR_FADD] = 9, [IR_SUB] = 10, [IR_FSUB] = 11, [IR_MUL] = 12, [IR_FMUL] = 13, [IR_UDIV] = 14, [IR_SDIV] = 15,
  [IR_FDIV] = 16, [IR_UREM] = 17, [IR_SREM] = 18, [IR_FREM] = 19, [IR_SHL] = 20, [IR_LSHR] = 21, [IR_ASHR] = 22,
  [IR_AND] = 23, [IR_OR] = 24, [IR_XOR] = 25, [IR_ALLOCA] = 26, [IR_LOAD] = 27, [IR_STORE] = 28, [IR_GEP] = 29,
  [IR_TRUNC] = 30, [IR_ZEXT] = 31, [IR_SEXT] = 32, [IR_FPTOUI] = 33, [IR_FPTOSI] = 34, [IR_UITOFP] = 35, [IR_SITOFP] = 36,
  [IR_FPTRUNC] = 37, [IR_FPEXT] = 38, [IR_PTRTOINT] = 39, [IR_INTTOPTR] = 40, [IR_BITCAST] = 41, [IR_ICMP] = 42,
  [IR_FCMP] = 43, [IR_PHI] = 44, [IR_CALL] = 45, [IR_SELECT] = 46, [IR_VA_ARG] = 49, [IR_EXTRACTELEMENT] = 50,
  [IR_INSERTELEMENT] = 51, [IR_SHUFFLEVECTOR] = 52, [IR_EXTRACTVALUE] = 53, [IR_INSERTVALUE] = 54, [IR_FENCE] = 55,
  [IR_CMPXCHG] = 56, [IR_ATOMICRMW] = 57, [IR_RESUME] = 58, [IR_LANDINGPAD] = 59, [IR_ADDRSPACECAST] = 60,
  [IR_CLEANUPRET] = 61, [IR_CATCHRET] = 62, [IR_CATCHPAD] = 63, [IR_CLEANUPPAD] = 64, [IR_CATCHSWITCH] = 65,
  [IR_FNEG] = 66, [IR_CALLBR] = 67, [IR_FREEZE] = 68,
};
// clang-format on
enum { PTRTOADDR = 69 };

unsigned opcode_of(const Value *instruction_or_expression) {
  return instruction_or_expression->flags & IR_ADDRESS_ONLY ? PTRTOADDR : opcodes[instruction_or_expression->op];
}

Value operation_of(unsigned opcode) {
  if (opcode == PTRTOADDR) return (Value){.op = IR_PTRTOINT, .flags = IR_ADDRESS_ONLY};
  const uint8_t *found = opcode - 1 < UINT8_MAX ? memchr(opcodes, (int)opcode, IR_OP_COUNT) : NULL;
  if (!found) llvm_fatal("%u is no opcode", opcode);
  return (Value){.op = (uint8_t)(found - opcodes)};
}

uint32_t flags_of_address(unsigned llvm_flags) {
  return (llvm_flags & 1 ? IR_IN_BOUNDS : 0) | (llvm_flags & 3 ? IR_NO_UNSIGNED_SIGNED_WRAP : 0) |
         (llvm_flags & 4 ? IR_NO_UNSIGNED_WRAP : 0);
}

/* Kinds */

// clang-format off
typedef enum PublicKind {
  ARGUMENT, BLOCK, FUNCTION = 5, ALIAS, IFUNC, VARIABLE, BLOCK_ADDRESS, EXPRESSION, ARRAY, STRUCT, VECTOR, UNDEF, ZERO,
  DATA_ARRAY, DATA_VECTOR, INTEGER, REAL, NULL_POINTER, NO_TOKEN, METADATA, ASSEMBLY, INSTRUCTION, POISON, TARGET_NONE,
  SIGNED_POINTER,
} PublicKind;
// clang-format on

static PublicKind kind_of(const Value *value) {
  static const uint8_t globals[] = {[IR_GLOBAL_VARIABLE] = VARIABLE,
                                    [IR_GLOBAL_FUNCTION] = FUNCTION,
                                    [IR_GLOBAL_ALIAS] = ALIAS,
                                    [IR_GLOBAL_IFUNC] = IFUNC};
  static const uint8_t others[] = {[KIND_INSTRUCTION] = INSTRUCTION,
                                   [KIND_ARGUMENT] = ARGUMENT,
                                   [KIND_BLOCK] = BLOCK,
                                   [KIND_EXPRESSION] = EXPRESSION,
                                   [KIND_BLOCK_ADDRESS] = BLOCK_ADDRESS,
                                   [KIND_SIGNED_POINTER] = SIGNED_POINTER,
                                   [KIND_UNDEF] = UNDEF,
                                   [KIND_POISON] = POISON,
                                   [KIND_ASSEMBLY] = ASSEMBLY};
  unsigned type = value->type->kind;
  switch (value->kind) {
  case KIND_GLOBAL: return globals[value->op];
  case KIND_AGGREGATE: return type == IR_TYPE_ARRAY ? ARRAY : type == IR_TYPE_STRUCT ? STRUCT : VECTOR;
  case KIND_NUMBER: return type == IR_TYPE_INTEGER ? INTEGER : REAL;
  case KIND_DATA: return type == IR_TYPE_ARRAY ? DATA_ARRAY : DATA_VECTOR;
  case KIND_ZERO:
    return type == IR_TYPE_POINTER ? NULL_POINTER
           : type == IR_TYPE_TOKEN ? NO_TOKEN
           : type == TYPE_TARGET   ? TARGET_NONE
                                   : ZERO;
  default: return value->kind < COUNT_OF(others) ? others[value->kind] : METADATA;
  }
}

static IrIntrinsic intrinsic_of(const Value *value) {
  return graph_is(value, IR_CALL) ? graph_called_intrinsic(value) : IR_NO_INTRINSIC;
}

// clang-format off
#define IS_A(Class, test) API Value *LLVMIsA##Class(Value *value) { return value && (test) ? value : NULL; }
#define KIND(name) (kind_of(value) == (name))
#define OP(name) graph_is(value, name)
#define CALLS(name) (intrinsic_of(value) == IR_INTRINSIC_##name)
#define COPIES (CALLS(MEMCPY) || CALLS(MEMCPY_INLINE))
#define FILLS (CALLS(MEMSET) || CALLS(MEMSET_INLINE))
#define DESCRIBES_VARIABLE (CALLS(DBG_DECLARE) || CALLS(DBG_VALUE) || CALLS(DBG_ASSIGN))

IS_A(Argument, KIND(ARGUMENT)) IS_A(BasicBlock, KIND(BLOCK)) IS_A(InlineAsm, KIND(ASSEMBLY))
IS_A(User, graph_is_constant(value) || KIND(INSTRUCTION)) IS_A(Constant, graph_is_constant(value))
IS_A(BlockAddress, KIND(BLOCK_ADDRESS)) IS_A(ConstantAggregateZero, KIND(ZERO)) IS_A(ConstantArray, KIND(ARRAY))
IS_A(ConstantDataSequential, value->kind == KIND_DATA) IS_A(ConstantDataArray, KIND(DATA_ARRAY))
IS_A(ConstantDataVector, KIND(DATA_VECTOR)) IS_A(ConstantExpr, KIND(EXPRESSION)) IS_A(ConstantFP, KIND(REAL))
IS_A(ConstantInt, KIND(INTEGER)) IS_A(ConstantPointerNull, KIND(NULL_POINTER)) IS_A(ConstantStruct, KIND(STRUCT))
IS_A(ConstantTokenNone, KIND(NO_TOKEN)) IS_A(ConstantVector, KIND(VECTOR)) IS_A(ConstantPtrAuth, KIND(SIGNED_POINTER))
IS_A(GlobalValue, value->kind == KIND_GLOBAL) IS_A(GlobalObject, value->kind == KIND_GLOBAL && !KIND(ALIAS))
IS_A(GlobalAlias, KIND(ALIAS)) IS_A(Function, KIND(FUNCTION)) IS_A(GlobalVariable, KIND(VARIABLE))
IS_A(GlobalIFunc, KIND(IFUNC)) IS_A(UndefValue, graph_is_undefined(value)) IS_A(PoisonValue, KIND(POISON))
IS_A(MDNode, value->kind == KIND_NODE || value->kind == KIND_WRAPPER) IS_A(MDString, value->kind == KIND_STRING)
IS_A(ValueAsMetadata, value->kind == KIND_WRAPPER)

IS_A(Instruction, KIND(INSTRUCTION)) IS_A(TerminatorInst, graph_has(value, IR_OP_ENDS_BLOCK))
IS_A(UnaryOperator, OP(IR_FNEG)) IS_A(BinaryOperator, graph_has(value, IR_OP_INTEGER_BINARY | IR_OP_FLOAT_BINARY))
IS_A(UnaryInstruction, graph_has(value, IR_OP_CAST) || OP(IR_FNEG) || OP(IR_ALLOCA) || OP(IR_LOAD) || OP(IR_VA_ARG) ||
                       OP(IR_EXTRACTVALUE) || OP(IR_FREEZE))
IS_A(IntrinsicInst, intrinsic_of(value)) IS_A(DbgInfoIntrinsic, DESCRIBES_VARIABLE || CALLS(DBG_LABEL))
IS_A(DbgVariableIntrinsic, DESCRIBES_VARIABLE) IS_A(DbgDeclareInst, CALLS(DBG_DECLARE)) IS_A(DbgLabelInst, CALLS(DBG_LABEL))
IS_A(MemIntrinsic, COPIES || FILLS || CALLS(MEMMOVE)) IS_A(MemCpyInst, COPIES) IS_A(MemMoveInst, CALLS(MEMMOVE))
IS_A(MemSetInst, FILLS) IS_A(CmpInst, OP(IR_ICMP) || OP(IR_FCMP)) IS_A(CastInst, graph_has(value, IR_OP_CAST))
IS_A(FuncletPadInst, OP(IR_CATCHPAD) || OP(IR_CLEANUPPAD)) IS_A(PHINode, OP(IR_PHI))

#define INST(Class, op) IS_A(Class##Inst, OP(op))
INST(Call, IR_CALL) INST(FCmp, IR_FCMP) INST(ICmp, IR_ICMP) INST(ExtractElement, IR_EXTRACTELEMENT)
INST(GetElementPtr, IR_GEP) INST(InsertElement, IR_INSERTELEMENT) INST(InsertValue, IR_INSERTVALUE)
INST(LandingPad, IR_LANDINGPAD) INST(Select, IR_SELECT) INST(ShuffleVector, IR_SHUFFLEVECTOR) INST(Store, IR_STORE)
INST(Branch, IR_BR) INST(IndirectBr, IR_INDIRECTBR) INST(Invoke, IR_INVOKE) INST(Return, IR_RET) INST(Switch, IR_SWITCH)
INST(Unreachable, IR_UNREACHABLE) INST(Resume, IR_RESUME) INST(CleanupReturn, IR_CLEANUPRET) INST(CatchReturn, IR_CATCHRET)
INST(CatchSwitch, IR_CATCHSWITCH) INST(CallBr, IR_CALLBR) INST(CatchPad, IR_CATCHPAD) INST(CleanupPad, IR_CLEANUPPAD)
INST(Alloca, IR_ALLOCA) INST(AddrSpaceCast, IR_ADDRSPACECAST) INST(BitCast, IR_BITCAST) INST(FPExt, IR_FPEXT)
INST(FPToSI, IR_FPTOSI) INST(FPToUI, IR_FPTOUI) INST(FPTrunc, IR_FPTRUNC) INST(IntToPtr, IR_INTTOPTR)
INST(PtrToInt, IR_PTRTOINT) INST(SExt, IR_SEXT) INST(SIToFP, IR_SITOFP) INST(Trunc, IR_TRUNC) INST(UIToFP, IR_UITOFP)
INST(ZExt, IR_ZEXT) INST(ExtractValue, IR_EXTRACTVALUE) INST(Load, IR_LOAD) INST(VAArg, IR_VA_ARG) INST(Freeze, IR_FREEZE)
INST(AtomicCmpXchg, IR_CMPXCHG) INST(AtomicRMW, IR_ATOMICRMW) INST(Fence, IR_FENCE)

API unsigned LLVMGetValueKind(Value *value) { return kind_of(value); }
// clang-format on
API Type *LLVMTypeOf(Value *value) { return value->type; }
API Graph *LLVMGetValueContext(Value *value) { return graph_of(value); }
API Bool LLVMIsConstant(Value *value) { return graph_is_constant(value); }
API Bool LLVMIsUndef(Value *value) { return graph_is_undefined(value); }
API Bool LLVMIsPoison(Value *value) { return value->kind == KIND_POISON; }
API Bool LLVMIsNull(Value *value) { return graph_is_zero(value); }

/* Names */

API const char *LLVMGetValueName(Value *value) { return graph_name(value).bytes; }
API const char *LLVMGetValueName2(Value *value, size_t *length) { return GIVE_TEXT(graph_name(value), length); }
API void LLVMSetValueName(Value *value, const char *name) { graph_set_name(value, text_of(name)); }
API void LLVMSetValueName2(Value *value, const char *name, size_t length) {
  graph_set_name(value, (String){name, length});
}

/* Uses */

API void LLVMReplaceAllUsesWith(Value *old, Value *replacement) { graph_replace_uses(old, replacement); }
API Use *LLVMGetFirstUse(Value *value) { return graph_real_use(value->uses); }
API Use *LLVMGetNextUse(Use *use) { return graph_real_use(use->next); }
API Value *LLVMGetUser(Use *use) { return use->user; }
API Value *LLVMGetUsedValue(Use *use) { return use->value; }
API Use *LLVMGetOperandUse(Value *user, unsigned index) { return &user->operands[index]; }

/* A global has operands only once it has been given any. */
API int LLVMGetNumOperands(Value *user) {
  bool has_any = user->kind != KIND_GLOBAL;
  for (uint32_t i = 0; !has_any && i < user->operand_count; i++) has_any = graph_operand(user, i);
  return has_any && user->kind != KIND_ASSEMBLY ? (int)user->operand_count : 0;
}

API Value *LLVMGetOperand(Value *user, unsigned index) {
  Value *operand = index < user->operand_count ? graph_operand(user, index) : NULL;
  if (graph_is_function(user) && !operand) return graph_zero(graph_pointer_type(graph_of(user), 0));
  return user->kind == KIND_NODE ? graph_unwrap(operand) : operand;
}

API void LLVMSetOperand(Value *user, unsigned index, Value *operand) {
  if (index >= user->operand_count) llvm_fatal("LLVMSetOperand: the value has no operand %u", index);
  graph_is_placed(user) ? graph_set_use(&user->operands[index], operand) : graph_change_operand(user, index, operand);
}
