/* random FIRST LAST [PASSES]: for each seed, makes random calls of LLVM's C API, and prints all that can be seen of the
 * result. The calls are well typed, but the module need not be valid. With passes, one that is goes through them, and
 * is compiled. */
#include "common.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <math.h>

#define PICK(array) (array)[below(COUNT(array))]
#define ONE_OF(Type, ...) PICK(((Type[]){__VA_ARGS__}))

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;

enum { INTEGERS = 6, FLOATS = 2, POINTER = INTEGERS + FLOATS, SCALARS, VECTORS = SCALARS + 3, TYPES = VECTORS + 4 };
enum { MOST = 512 };

static uint64_t state;
static LLVMContextRef context;
static LLVMModuleRef module;
static LLVMBuilderRef builder;
static Type types[TYPES];
static Value function, values[MOST], globals[MOST];
static unsigned value_count, global_count;
static bool is_orderly; /* Then nothing is done that would make the module invalid. */

static uint64_t next(void) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static unsigned below(size_t limit) { return next() % limit; }
static const char *name(void) { return ONE_OF(const char *, "", "", "", "x", "x", "x1", "y.", "1", "a b", "q\"\\\n"); }

/* Types and constants */

static void make_types(void) {
  static const unsigned widths[INTEGERS] = {1, 8, 32, 64, 37, 128};
  Type *type = types;
  for (unsigned i = 0; i < INTEGERS; i++) *type++ = LLVMIntTypeInContext(context, widths[i]);
  *type++ = LLVMFloatTypeInContext(context);
  *type++ = LLVMDoubleTypeInContext(context);
  *type++ = LLVMPointerTypeInContext(context, 0);
  *type++ = LLVMVectorType(types[2], 4);
  *type++ = LLVMVectorType(types[1], 4);
  *type++ = LLVMVectorType(types[INTEGERS], 4);
  *type++ = LLVMArrayType2(types[below(VECTORS)], 1 + below(3));
  *type++ = LLVMStructTypeInContext(context, types + below(VECTORS - 1), 3, below(2));
  for (; type < types + TYPES; type++) {
    *type = LLVMStructCreateNamed(context, below(2) ? "s" : "a struct");
    LLVMStructSetBody(*type, types + below(type - types - 1), 2, below(2));
  }
}

static bool is_kind(Type type, LLVMTypeKind kind) { return LLVMGetTypeKind(type) == kind; }
static Type any_integer(void) { return types[below(5) ? below(INTEGERS) : SCALARS + below(2)]; }
static Type any_float(void) { return types[below(5) ? INTEGERS + below(FLOATS) : SCALARS + 2]; }
static Value index_of(unsigned number) { return LLVMConstInt(types[2], number, false); }

static unsigned member_count(Type type) {
  return is_kind(type, LLVMStructTypeKind)  ? LLVMCountStructElementTypes(type)
         : is_kind(type, LLVMArrayTypeKind) ? LLVMGetArrayLength(type)
                                            : LLVMGetVectorSize(type);
}

static Type member(Type type, unsigned i) {
  return is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, i) : LLVMGetElementType(type);
}

static Value constant(Type type) {
  if (!below(10)) return below(2) ? LLVMConstNull(type) : below(2) ? LLVMGetUndef(type) : LLVMGetPoison(type);
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind: {
    uint64_t words[] = {ONE_OF(uint64_t, 0, 1, 2, 7, -1, -2, 1ull << 31, 1ull << 63, next()), below(2) ? next() : 0};
    Value global = global_count && !below(10) ? globals[below(global_count)] : NULL;
    if (global && LLVMIsAGlobalVariable(global) && LLVMGetAlignment(global)) return LLVMConstPtrToInt(global, type);
    return LLVMConstIntOfArbitraryPrecision(type, 2, words);
  }
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind:
    return LLVMConstReal(
        type, ONE_OF(double, 0, -0., 1, -2.5, .1, 1e30, 1e-40, INFINITY, NAN, next(), below(3000000) / 1000.));
  case LLVMPointerTypeKind:
    if (!global_count || !below(8)) return LLVMConstIntToPtr(LLVMConstInt(types[3], below(3), false), type);
    if (below(4)) return globals[below(global_count)];
    return LLVMConstGEPWithNoWrapFlags(types[below(TYPES)], constant(type), (Value[]){index_of(below(3))}, 1, below(8));
  default: break;
  }
  Value members[4];
  unsigned count = member_count(type);
  bool is_splat = !is_kind(type, LLVMStructTypeKind) && !below(3);
  for (unsigned i = 0; i < count; i++) members[i] = i && is_splat ? members[0] : constant(member(type, i));
  return is_kind(type, LLVMStructTypeKind)  ? LLVMConstNamedStruct(type, members, count)
         : is_kind(type, LLVMArrayTypeKind) ? LLVMConstArray2(member(type, 0), members, count)
                                            : LLVMConstVector(members, count);
}

static Value operand(Type type) {
  for (unsigned tries = below(3) ? 20 : 0; value_count && tries--;) {
    Value value = values[below(value_count)];
    if (LLVMTypeOf(value) == type) return value;
  }
  return constant(type);
}

/* Attributes and metadata */

static LLVMAttributeRef attribute(const char *word, uint64_t number) {
  return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(word, strlen(word)), number);
}

static LLVMAttributeRef function_attribute(void) {
  switch (below(6)) {
  case 0: return LLVMCreateStringAttribute(context, "keys", 3 + below(2), "value", below(6));
  case 1: return attribute("memory", below(64));
  default: return attribute(ONE_OF(const char *, "nounwind", "cold", "noinline", "willreturn", "nofree", "minsize"), 0);
  }
}

static LLVMAttributeRef parameter_attribute(Type type) {
  if (is_kind(type, LLVMIntegerTypeKind) && below(2)) return attribute("zeroext", 0);
  if (!is_kind(type, LLVMPointerTypeKind)) return attribute("noundef", 0);
  return below(2) ? attribute(below(2) ? "align" : "dereferenceable", 1 << below(5))
                  : attribute(below(2) ? "nonnull" : "noalias", 0);
}

static LLVMMetadataRef node(unsigned depth) {
  LLVMMetadataRef items[3];
  for (unsigned i = 0; i < COUNT(items); i++)
    items[i] = below(2)            ? LLVMValueAsMetadata(constant(types[below(TYPES)]))
               : depth && below(2) ? node(depth - 1)
               : below(4)          ? LLVMMDStringInContext2(context, "te\\xt", below(6))
                                   : NULL;
  return LLVMMDNodeInContext2(context, items, below(4));
}

static unsigned node_kind(void) { return LLVMGetMDKindIDInContext(context, "own.kind", 3 + 5 * below(2)); }

/* Instructions */

static Value cast(void) {
  unsigned from = below(SCALARS), to = below(SCALARS);
  Value value = operand(types[from]);
  if (from == POINTER || to == POINTER)
    return from < INTEGERS ? LLVMBuildIntToPtr(builder, value, types[to], name())
           : to < INTEGERS
               ? LLVMBuildPtrToInt(builder, value, types[to], name())
               : LLVMBuildBitCast(builder, operand(types[2]), types[below(2) ? INTEGERS : SCALARS + 1], name());
  if (from < INTEGERS && to < INTEGERS) return LLVMBuildIntCast2(builder, value, types[to], below(2), name());
  if (from >= INTEGERS && to >= INTEGERS) return LLVMBuildFPCast(builder, value, types[to], name());
  return LLVMBuildCast(builder, (from < INTEGERS ? LLVMUIToFP : LLVMFPToUI) + below(2), value, types[to], name());
}

static Value call(void) {
  Value callee = LLVMGetFirstFunction(module), arguments[4];
  while (below(2) && LLVMGetNextFunction(callee)) callee = LLVMGetNextFunction(callee);
  unsigned count = LLVMCountParams(callee);
  for (unsigned i = 0; i < count; i++) arguments[i] = operand(LLVMTypeOf(LLVMGetParam(callee, i)));
  LLVMOperandBundleRef bundle = LLVMCreateOperandBundle("deopt", 5, arguments, count);
  Value made = LLVMBuildCallWithOperandBundles(builder, LLVMGlobalGetValueType(callee), callee, arguments, count,
                                               &bundle, !below(4), name());
  LLVMDisposeOperandBundle(bundle);
  if (count && below(2)) LLVMAddCallSiteAttribute(made, 1, parameter_attribute(LLVMTypeOf(arguments[0])));
  if (below(2)) LLVMAddCallSiteAttribute(made, LLVMAttributeFunctionIndex, function_attribute());
  LLVMSetTailCall(made, !below(4));
  return made;
}

static Value instruction(void) {
  typedef Value (*Binary)(LLVMBuilderRef, Value, Value, const char *);
  static const Binary integer_ops[] = {
      LLVMBuildAdd,  LLVMBuildNSWAdd, LLVMBuildNUWSub,    LLVMBuildSub,  LLVMBuildMul,  LLVMBuildNSWMul,
      LLVMBuildUDiv, LLVMBuildSDiv,   LLVMBuildExactSDiv, LLVMBuildURem, LLVMBuildSRem, LLVMBuildShl,
      LLVMBuildLShr, LLVMBuildAShr,   LLVMBuildAnd,       LLVMBuildOr,   LLVMBuildXor};
  static const Binary float_ops[] = {LLVMBuildFAdd, LLVMBuildFSub, LLVMBuildFMul, LLVMBuildFDiv, LLVMBuildFRem};
  Type integer = any_integer(), real = any_float(), type = types[below(TYPES)], pointer = types[POINTER];
  Type vector = types[SCALARS + below(3)], aggregate = types[VECTORS + below(TYPES - VECTORS)];
  unsigned index = below(member_count(aggregate));
  switch (below(26)) {
  case 0: return PICK(float_ops)(builder, operand(real), operand(real), name());
  case 1: return LLVMBuildFNeg(builder, operand(real), name());
  case 2:
    return (below(2) ? LLVMBuildNot : below(2) ? LLVMBuildNeg : LLVMBuildIsNull)(builder, operand(integer), name());
  case 3: return LLVMBuildICmp(builder, LLVMIntEQ + below(10), operand(integer), operand(integer), name());
  case 4: return LLVMBuildICmp(builder, LLVMIntEQ + below(10), operand(pointer), operand(pointer), name());
  case 5: return LLVMBuildFCmp(builder, below(16), operand(real), operand(real), name());
  case 6: return LLVMBuildSelect(builder, operand(types[0]), operand(type), operand(type), name());
  case 7:
  case 8: return cast();
  case 9:
    return below(2) ? LLVMBuildAlloca(builder, type, name())
                    : LLVMBuildArrayAlloca(builder, type, operand(types[2]), name());
  case 10: return LLVMBuildLoad2(builder, type, operand(pointer), name());
  case 11: return LLVMBuildStore(builder, operand(type), operand(pointer));
  case 12:
    return LLVMBuildGEPWithNoWrapFlags(builder, aggregate, operand(pointer),
                                       (Value[]){operand(types[3]), index_of(index)}, 1 + below(2), name(), below(8));
  case 13: return LLVMBuildExtractValue(builder, operand(aggregate), index, name());
  case 14: return LLVMBuildInsertValue(builder, operand(aggregate), operand(member(aggregate, index)), index, name());
  case 15:
    return LLVMBuildExtractElement(builder, operand(vector), below(2) ? index_of(below(5)) : operand(types[2]), name());
  case 16:
    return LLVMBuildInsertElement(builder, operand(vector), operand(member(vector, 0)), index_of(below(5)), name());
  case 17: {
    Value mask[] = {index_of(below(8)), index_of(below(8)), below(2) ? LLVMGetPoison(types[2]) : index_of(0),
                    index_of(below(8))};
    return LLVMBuildShuffleVector(builder, operand(vector), operand(vector), LLVMConstVector(mask, 4), name());
  }
  case 18: return call();
  case 19:
    return LLVMBuildAtomicRMW(builder, below(11), operand(pointer), operand(types[2]),
                              LLVMAtomicOrderingAcquire + below(4), below(2));
  case 20:
    return LLVMBuildAtomicCmpXchg(builder, operand(pointer), operand(types[3]), operand(types[3]),
                                  LLVMAtomicOrderingAcquire + below(4), LLVMAtomicOrderingMonotonic, below(2));
  case 21: return LLVMBuildFreeze(builder, operand(type), name());
  default: return PICK(integer_ops)(builder, operand(integer), operand(integer), name());
  }
}

static void adorn(Value value) {
  if (LLVMCanValueUseFastMathFlags(value)) LLVMSetFastMathFlags(value, below(2) ? below(128) : LLVMFastMathAll);
  if (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value)) LLVMSetVolatile(value, below(2));
  if (LLVMIsALoadInst(value) || LLVMIsAAllocaInst(value)) LLVMSetAlignment(value, 1 << below(6));
  if (LLVMIsAZExtInst(value)) LLVMSetNNeg(value, true);
  if (LLVMGetInstructionOpcode(value) == LLVMOr) LLVMSetIsDisjoint(value, true);
  if (below(2)) LLVMSetMetadata(value, node_kind(), LLVMMetadataAsValue(context, node(2)));
}

static bool is_new(Value value) {
  for (unsigned i = 0; i < value_count; i++)
    if (values[i] == value) return false;
  return !is_kind(LLVMTypeOf(value), LLVMVoidTypeKind);
}

static void edit(void) {
  unsigned place = below(value_count);
  Value value = values[place];
  if (!LLVMIsAInstruction(value)) return;
  Value other = is_orderly ? constant(LLVMTypeOf(value)) : operand(LLVMTypeOf(value));
  switch (below(6)) {
  case 0: {
    const char *text = name();
    return LLVMSetValueName2(value, text, strlen(text));
  }
  case 1:
    if (other == value) return;
    LLVMReplaceAllUsesWith(value, other);
    LLVMInstructionEraseFromParent(value);
    values[place] = values[--value_count];
    return;
  case 2:
    if (LLVMIsABinaryOperator(value)) LLVMSetOperand(value, below(2), other);
    return;
  case 3:
    if (!LLVMIsAPHINode(value))
      LLVMInsertIntoBuilderWithName(builder, values[value_count++] = LLVMInstructionClone(value), name());
    return;
  case 4:
    if (is_orderly || LLVMIsAPHINode(value)) return;
    LLVMInstructionRemoveFromParent(value);
    return LLVMInsertIntoBuilder(builder, value);
  default: return adorn(value);
  }
}

/* Each block leads to the next, so each dominates those that follow. */
static void end_block(void) {
  LLVMBasicBlockRef from = LLVMGetInsertBlock(builder), to = LLVMAppendBasicBlockInContext(context, function, name());
  unsigned edges = 1 + below(3);
  Value branch = edges == 1   ? LLVMBuildBr(builder, to)
                 : edges == 2 ? LLVMBuildCondBr(builder, operand(types[0]), to, to)
                              : LLVMBuildSwitch(builder, operand(types[2]), to, 0);
  for (unsigned i = 0; edges == 3 && i < 2; i++) LLVMAddCase(branch, index_of(is_orderly ? i : below(9)), to);
  if (!below(4) && from != LLVMGetEntryBasicBlock(function)) LLVMMoveBasicBlockBefore(to, from);
  LLVMPositionBuilderAtEnd(builder, to);
  Value incoming = operand(types[below(TYPES)]), phi = LLVMBuildPhi(builder, LLVMTypeOf(incoming), name());
  while (edges--) LLVMAddIncoming(phi, &incoming, &from, 1);
  values[value_count++] = phi;
}

static void define(void) {
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, name()));
  LLVMGetParams(function, values);
  value_count = LLVMCountParams(function);
  for (unsigned steps = below(60); steps--;) {
    if (!below(12)) end_block();
    if (value_count && !below(4)) edit();
    Value made = instruction();
    if (is_new(made)) values[value_count++] = made;
    if (!LLVMIsAInstruction(made)) show(LLVMPrintValueToString(made));
  }
  LLVMBuildRet(builder, operand(LLVMGetReturnType(LLVMGlobalGetValueType(function))));
}

/* Globals */

static void add_global(void) {
  Type type = types[below(TYPES)];
  bool is_function = below(2), is_defined = below(4);
  Value global = is_function ? LLVMAddFunction(module, name(),
                                               LLVMFunctionType(type, types + below(TYPES - 3), below(4), !below(5)))
                             : LLVMAddGlobal(module, type, name());
  globals[global_count++] = global;
  if (is_defined)
    LLVMSetLinkage(global, ONE_OF(LLVMLinkage, LLVMExternalLinkage, LLVMInternalLinkage, LLVMPrivateLinkage,
                                  LLVMWeakODRLinkage, LLVMLinkOnceAnyLinkage));
  if (LLVMGetLinkage(global) == LLVMExternalLinkage) LLVMSetVisibility(global, below(3));
  if (!below(3)) LLVMSetUnnamedAddress(global, below(3));
  if (below(2)) LLVMSetAlignment(global, 1 << below(6));
  if (!below(5)) LLVMSetSection(global, name());
  if (!below(5) && (is_defined || !is_function))
    LLVMGlobalSetMetadata(global, node_kind(), LLVMMDNodeInContext2(context, NULL, 0));
  if (!is_function) {
    LLVMSetGlobalConstant(global, below(2));
    if (!below(4)) LLVMSetThreadLocalMode(global, below(5));
    if (is_defined) LLVMSetInitializer(global, constant(type));
    return;
  }
  while (below(2)) LLVMAddAttributeAtIndex(global, LLVMAttributeFunctionIndex, function_attribute());
  for (Value parameter = LLVMGetFirstParam(global); parameter && below(3); parameter = LLVMGetNextParam(parameter))
    LLVMSetValueName2(parameter, "p", below(2));
  if (below(2)) LLVMAddAttributeAtIndex(global, LLVMAttributeReturnIndex, parameter_attribute(type));
  function = global;
  if (is_defined) define();
}

static void replace_global(void) {
  unsigned place = below(global_count);
  Value old = globals[place], other = globals[below(global_count)];
  if (old == other || !LLVMIsAGlobalVariable(old)) return;
  LLVMReplaceAllUsesWith(old, other);
  LLVMDeleteGlobal(old);
  globals[place] = globals[--global_count];
}

/* What can be seen */

static void describe(Value value) {
  size_t length;
  const char *text = LLVMGetValueName2(value, &length);
  printf("%.*s: kind %d, users", (int)length, text, LLVMGetValueKind(value));
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    if (LLVMIsAInstruction(LLVMGetUser(use))) printf(" %d", LLVMGetInstructionOpcode(LLVMGetUser(use)));
  printf(", operands");
  for (int i = 0; LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++) {
    Value operand = LLVMGetOperand(value, i);
    printf(" %d/%d", LLVMGetValueKind(operand), LLVMIsConstant(operand) && LLVMIsNull(operand));
  }
  puts("");
}

static void describe_module(void) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  for (Type *type = types; type < types + TYPES; type++)
    printf("%llu/%u/%u ", LLVMABISizeOfType(layout, *type), LLVMABIAlignmentOfType(layout, *type),
           LLVMPreferredAlignmentOfType(layout, *type));
  puts("");
  for (Value each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each)) {
    describe(each);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(each); block; block = LLVMGetNextBasicBlock(block)) {
      describe(LLVMBasicBlockAsValue(block));
      for (Value value = LLVMGetFirstInstruction(block); value; value = LLVMGetNextInstruction(value)) describe(value);
    }
  }
}

static void show_and_dispose(LLVMModuleRef shown) {
  show(LLVMPrintModuleToString(shown));
  LLVMDisposeModule(shown);
}

static void compile(const char *passes) {
  LLVMTargetMachineRef machine = host_machine();
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMMemoryBufferRef object;
  char *message;
  for (Value each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each))
    if (!LLVMIsDeclaration(each) && below(2)) fails(LLVMRunPassesOnFunction(each, "instcombine", machine, options));
  LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
  if (error) printf("refused: "), show(LLVMGetErrorMessage(error));
  REQUIRE(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
    printf("refused: "), show(message);
  LLVMDisposeMemoryBuffer(object);
  LLVMDisposePassBuilderOptions(options);
  LLVMDisposeTargetMachine(machine);
}

static void try_seed(unsigned seed, const char *passes) {
  printf("seed %u\n", seed);
  state = seed;
  global_count = value_count = 0;
  is_orderly = below(3);
  context = LLVMContextCreate();
  module = LLVMModuleCreateWithNameInContext("random", context);
  builder = LLVMCreateBuilderInContext(context);
  if (below(2)) LLVMSetDataLayout(module, "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128");
  make_types();
  for (unsigned count = 1 + below(8); count--;) {
    add_global();
    if (!below(4)) replace_global();
    if (!below(4)) LLVMAddNamedMetadataOperand(module, "list", LLVMMetadataAsValue(context, node(2)));
  }
  describe_module();
  bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, NULL);
  printf("broken: %d\n", is_broken);
  if (!is_broken) {
    LLVMContextRef other = LLVMContextCreate();
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMModuleRef read;
    if (!LLVMParseBitcodeInContext2(other, bitcode, &read)) show_and_dispose(read);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMContextDispose(other);
    show_and_dispose(LLVMCloneModule(module));
    if (passes) compile(passes);
  }
  LLVMDisposeBuilder(builder);
  show_and_dispose(module);
  LLVMContextDispose(context);
}

int main(int count, char **words) {
  REQUIRE(count >= 3);
  for (int seed = atoi(words[1]); seed <= atoi(words[2]); seed++) try_seed(seed, words[3]);
}
