/* Calls what few front ends need, and reads it back. */
#include "common.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/Object.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;

#define NUMBER(number) printf("%s: %lld\n", #number, (long long)(number))
#define VALUE(value) (printf("%s: ", #value), show(LLVMPrintValueToString(value)))
#define STRING(call)                                                                                                   \
  do {                                                                                                                 \
    size_t length = 0;                                                                                                 \
    const char *text = call;                                                                                           \
    printf("%s: %.*s\n", #call, (int)length, text);                                                                    \
  } while (0)

static LLVMContextRef context;
static LLVMModuleRef module;
static LLVMBuilderRef builder;
static Type word, pointer, nothing;

static Value number(int value) { return LLVMConstInt(word, value, true); }
static LLVMBasicBlockRef add_block(Value function) { return LLVMAppendBasicBlockInContext(context, function, "block"); }

static Value begin_function(const char *name) {
  Value function = LLVMAddFunction(module, name, LLVMFunctionType(nothing, (Type[]){word, pointer}, 2, false));
  LLVMPositionBuilderAtEnd(builder, add_block(function));
  return function;
}

static void constants(void) {
  Type reals[] = {LLVMHalfTypeInContext(context), LLVMBFloatTypeInContext(context), LLVMFloatTypeInContext(context),
                  LLVMX86FP80TypeInContext(context), LLVMFP128TypeInContext(context)};
  for (size_t i = 0; i < COUNT(reals); i++)
    for (const char *const *text = (const char *[]){"0.1", "-3e-7", "65520", "0x1.8p3", "1e4000", "inf", NULL}; *text;
         text++)
      VALUE(LLVMConstRealOfString(reals[i], *text));
  Value data = LLVMConstDataArray(word, "abcdefgh", 8), global = LLVMAddGlobal(module, word, "global");
  STRING(LLVMGetRawDataValues(data, &length));
  VALUE(LLVMGetAggregateElement(data, 1));
  VALUE(LLVMConstAddrSpaceCast(global, LLVMPointerTypeInContext(context, 1)));
  Value signed_pointer = LLVMConstantPtrAuth(global, number(2), LLVMConstInt(LLVMInt64TypeInContext(context), 7, false),
                                             LLVMConstNull(pointer));
  VALUE(LLVMIsAConstantPtrAuth(signed_pointer));
  VALUE(LLVMGetConstantPtrAuthKey(signed_pointer));
  VALUE(LLVMGetConstantPtrAuthDiscriminator(signed_pointer));
  VALUE(LLVMConstNull(LLVMScalableVectorType(word, 4)));
  Type extension = LLVMTargetExtTypeInContext(context, "own.type", &word, 1, (unsigned[]){3, 4}, 2);
  show(LLVMPrintTypeToString(extension));
  printf("%s %u\n", LLVMGetTargetExtTypeName(extension),
         LLVMGetTargetExtTypeIntParam(extension, LLVMGetTargetExtTypeNumTypeParams(extension)));
}

static void globals(void) {
  Value function = begin_function("resolver"), global = LLVMGetNamedGlobalWithLength(module, "globals", 6);
  LLVMBuildRetVoid(builder);
  Value alias = LLVMAddAlias2(module, word, 0, global, "alias"),
        other = LLVMAddAlias2(module, word, 0, global, "alias");
  LLVMAliasSetAliasee(other, alias);
  VALUE(LLVMAliasGetAliasee(LLVMGetNextGlobalAlias(LLVMGetNamedGlobalAlias(module, TEXT("alias")))));
  NUMBER(LLVMGetPreviousGlobalAlias(other) == alias);
  Value resolver = LLVMAddFunction(module, "choose", LLVMFunctionType(pointer, NULL, 0, false));
  LLVMPositionBuilderAtEnd(builder, add_block(resolver));
  LLVMBuildRet(builder, function);
  LLVMSetGlobalIFuncResolver(LLVMAddGlobalIFunc(module, TEXT("chosen"), LLVMGlobalGetValueType(function), 0, function),
                             resolver);
  NUMBER(LLVMGetGlobalIFuncResolver(LLVMGetNamedGlobalIFunc(module, TEXT("chosen"))) == resolver);
  LLVMSetComdat(function, LLVMGetOrInsertComdat(module, "group"));
  LLVMSetComdatSelectionKind(LLVMGetComdat(function), LLVMLargestComdatSelectionKind);
  NUMBER(LLVMGetComdatSelectionKind(LLVMGetOrInsertComdat(module, "group")));
  LLVMSetPrefixData(function, number(1));
  LLVMSetPrologueData(function, number(2));
  VALUE(LLVMGetPrologueData(function));
  LLVMSetParamAlignment(LLVMGetParam(function, 1), 16);
  LLVMAddTargetDependentFunctionAttr(function, "key", "value");
  NUMBER(LLVMIsStringAttribute(LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, TEXT("key"))));
  LLVMAttributeRef by_value = LLVMCreateTypeAttribute(context, LLVMGetEnumAttributeKindForName(TEXT("byval")), word);
  NUMBER(LLVMIsTypeAttribute(by_value) && LLVMGetTypeAttributeValue(by_value) == word);
  LLVMAddAttributeAtIndex(function, 2, by_value);

  LLVMMetadataRef temporary = LLVMTemporaryMDNode(context, NULL, 0),
                  cycle = LLVMMDNodeInContext2(context, &temporary, 1);
  for (int i = 0; i < 2; i++) LLVMGlobalAddMetadata(global, LLVMGetMDKindIDInContext(context, TEXT("own")), cycle);
  LLVMMetadataReplaceAllUsesWith(temporary, cycle);
  LLVMGetOrInsertNamedMetadata(module, TEXT("first"));
  STRING(LLVMGetNamedMetadataName(LLVMGetPreviousNamedMetadata(LLVMGetOrInsertNamedMetadata(module, TEXT("second"))),
                                  &length));
}

static void instructions(void) {
  Value function = begin_function("instructions"), x = LLVMGetParam(function, 0), address = LLVMGetParam(function, 1);
  Value shift = LLVMBuildLShr(builder, x, x, ""), field = LLVMBuildGEP2(builder, word, address, &x, 1, "");
  LLVMSetExact(shift, true);
  LLVMSetIsInBounds(field, true);
  NUMBER(LLVMGetExact(shift) + LLVMIsInBounds(field) + LLVMGEPGetNoWrapFlags(field));
  LLVMBuildAddrSpaceCast(builder, address, LLVMPointerTypeInContext(context, 1), "");
  LLVMBuildFence(builder, LLVMAtomicOrderingAcquire, true, "");
  LLVMBuildMemSet(builder, address, LLVMConstInt(LLVMInt8TypeInContext(context), 1, false), x, 4);
  Value copy = LLVMBuildMemCpy(builder, address, 1, field, 0, x);
  LLVMSetInstrParamAlignment(copy, 2, 8);
  VALUE(LLVMGetArgOperand(copy, 1));
  Value vector = LLVMBuildLoad2(builder, LLVMVectorType(word, 2), address, "");
  Value shuffle = LLVMBuildShuffleVector(builder, vector, vector,
                                         LLVMConstVector((Value[]){number(3), LLVMGetUndef(word), number(0)}, 3), "");
  NUMBER(LLVMGetNumMaskElements(shuffle) + LLVMGetMaskValue(shuffle, 0) +
         (LLVMGetMaskValue(shuffle, 1) == LLVMGetUndefMaskElem()));

  Type type = LLVMFunctionType(nothing, &word, 1, false);
  Value assembly =
      LLVMGetInlineAsm(type, TEXT("jmp ${1:l}"), TEXT("r,!i"), true, false, LLVMInlineAsmDialectIntel, false);
  STRING(LLVMGetInlineAsmAsmString(assembly, &length));
  STRING(LLVMGetInlineAsmConstraintString(assembly, &length));
  NUMBER(LLVMGetInlineAsmDialect(assembly) + 2 * LLVMGetInlineAsmHasSideEffects(assembly) +
         4 * LLVMGetInlineAsmCanUnwind(assembly) + 8 * LLVMGetInlineAsmNeedsAlignedStack(assembly));
  LLVMBasicBlockRef next = add_block(function), far = add_block(function);
  Value jump =
      LLVMBuildCallBr(builder, LLVMGetInlineAsmFunctionType(assembly), assembly, next, &far, 1, &x, 1, NULL, 0, "");
  NUMBER(LLVMGetCallBrDefaultDest(jump) == next &&
         LLVMGetCallBrIndirectDest(jump, LLVMGetCallBrNumIndirectDests(jump) - 1) == far);
  LLVMPositionBuilderAtEnd(builder, next);
  LLVMBuildBr(builder, far);
  LLVMPositionBuilderAtEnd(builder, far);
  LLVMBuildRetVoid(builder);
}

static void funclets(void) {
  Value function = begin_function("funclets"), arguments[2], null = LLVMConstNull(pointer);
  Type type = LLVMGlobalGetValueType(function);
  LLVMGetParams(function, arguments);
  LLVMSetPersonalityFn(function, LLVMAddFunction(module, "__CxxFrameHandler3", LLVMFunctionType(word, NULL, 0, true)));
  LLVMBasicBlockRef done = add_block(function), dispatch = add_block(function), handler = add_block(function),
                    cleanup = add_block(function);
  LLVMBuildInvoke2(builder, type, function, arguments, 2, done, dispatch, "");
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRetVoid(builder);
  LLVMPositionBuilderAtEnd(builder, dispatch);
  Value choice = LLVMBuildCatchSwitch(builder, NULL, cleanup, 1, "choice");
  LLVMAddHandler(choice, handler);
  LLVMPositionBuilderAtEnd(builder, handler);
  Value pad = LLVMBuildCatchPad(builder, choice, (Value[]){null, number(64), null}, 3, "pad");
  LLVMBuildCatchRet(builder, pad, done);
  LLVMBasicBlockRef first;
  LLVMGetHandlers(choice, &first);
  NUMBER(LLVMGetNumHandlers(choice) + (first == handler) + (LLVMGetParentCatchSwitch(pad) == choice) +
         (LLVMGetUnwindDest(choice) == cleanup));
  VALUE(LLVMGetArgOperand(pad, 1));
  LLVMPositionBuilderAtEnd(builder, cleanup);
  pad = LLVMBuildCleanupPad(builder, NULL, NULL, 0, "");
  LLVMOperandBundleRef bundle = LLVMCreateOperandBundle(TEXT("funclet"), &pad, 1);
  LLVMOperandBundleRef seen = LLVMGetOperandBundleAtIndex(
      LLVMBuildCallWithOperandBundles(builder, type, function, arguments, 2, &bundle, 1, ""), 0);
  STRING(LLVMGetOperandBundleTag(seen, &length));
  NUMBER(LLVMGetOperandBundleArgAtIndex(seen, LLVMGetNumOperandBundleArgs(seen) - 1) == pad);
  LLVMDisposeOperandBundle(bundle);
  LLVMDisposeOperandBundle(seen);
  LLVMBuildCleanupRet(builder, pad, NULL);
}

static void sections(void) {
  LLVMInitializeX86TargetInfo(), LLVMInitializeX86Target(), LLVMInitializeX86TargetMC(), LLVMInitializeX86AsmPrinter();
  LLVMTargetMachineOptionsRef options = LLVMCreateTargetMachineOptions();
  LLVMTargetMachineOptionsSetCPU(options, "haswell");
  LLVMTargetMachineOptionsSetRelocMode(options, LLVMRelocPIC);
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachineWithOptions(LLVMGetTargetFromName("x86-64"), "x86_64-linux-gnu", options);
  LLVMModuleRef data = parse(context, "@far = external global i8 @data = global { [8 x i8], ptr } { [8 x i8] "
                                      "c\"contents\", ptr @far }, section \"own\"");
  LLVMMemoryBufferRef buffer;
  char *message;
  REQUIRE(!LLVMTargetMachineEmitToMemoryBuffer(machine, data, LLVMObjectFile, &message, &buffer));
  LLVMBinaryRef binary = LLVMCreateBinary(buffer, context, &message);
  NUMBER(LLVMBinaryGetType(binary));
  LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
  for (; !LLVMObjectFileIsSectionIteratorAtEnd(binary, section); LLVMMoveToNextSection(section)) {
    const char *name = LLVMGetSectionName(section);
    if (name && !strcmp(name, "own"))
      printf("%d %.8s\n", (int)LLVMGetSectionSize(section), LLVMGetSectionContents(section));
    LLVMRelocationIteratorRef relocation = LLVMGetRelocations(section);
    for (; !LLVMIsRelocationIteratorAtEnd(section, relocation); LLVMMoveToNextRelocation(relocation)) {
      LLVMSymbolIteratorRef symbol = LLVMGetRelocationSymbol(relocation);
      printf("%s %d %d %s\n", name, (int)LLVMGetRelocationOffset(relocation), (int)LLVMGetRelocationType(relocation),
             LLVMGetSymbolName(symbol));
      LLVMDisposeSymbolIterator(symbol);
    }
    LLVMDisposeRelocationIterator(relocation);
  }
  LLVMDisposeSectionIterator(section);
  LLVMDisposeBinary(binary);
  LLVMDisposeMemoryBuffer(buffer);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeTargetMachineOptions(options);
}

static void generic_values(void) {
  LLVMDisposeTargetMachine(host_machine());
  LLVMModuleRef code =
      parse(context, "@x = global i32 7 define double @real() { ret double 2.5 } define ptr @address() { ret ptr @x }");
  LLVMExecutionEngineRef engine;
  char *message;
  REQUIRE(!LLVMCreateJITCompilerForModule(&engine, code, 2, &message));
  LLVMGenericValueRef real = LLVMRunFunction(engine, LLVMGetNamedFunction(code, "real"), 0, NULL);
  LLVMGenericValueRef address = LLVMRunFunction(engine, LLVMGetNamedFunction(code, "address"), 0, NULL);
  printf("%g %d\n", LLVMGenericValueToFloat(LLVMDoubleTypeInContext(context), real),
         *(int *)LLVMGenericValueToPointer(address));
  LLVMDisposeGenericValue(real);
  LLVMDisposeGenericValue(address);
  LLVMDisposeExecutionEngine(engine);
}

int main(void) {
  context = LLVMContextCreate();
  module = LLVMModuleCreateWithNameInContext("rare", context);
  builder = LLVMCreateBuilderInContext(context);
  word = LLVMInt32TypeInContext(context);
  pointer = LLVMPointerTypeInContext(context, 0);
  nothing = LLVMVoidTypeInContext(context);
  constants();
  globals();
  instructions();
  funclets();
  show(LLVMPrintModuleToString(module));
  LLVMSetInitializer(LLVMGetNamedGlobal(module, "global"), number(0));
  NUMBER(LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
  sections();
  generic_values();
  LLVMDisposeBuilder(builder);
  LLVMContextDispose(context);
}
