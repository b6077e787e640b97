/* debug OBJECT: builds a function with debug information, prints it, optimizes it and compiles it. */
#include "common.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

static LLVMMetadataRef describe_list(LLVMDIBuilderRef debug, LLVMMetadataRef file, LLVMMetadataRef number) {
  enum { STRUCTURE = 0x13 };
  LLVMMetadataRef forward =
      LLVMDIBuilderCreateReplaceableCompositeType(debug, STRUCTURE, TEXT("List"), file, file, 1, 0, 0, 0, 0, TEXT(""));
  LLVMMetadataRef pointer = LLVMDIBuilderCreatePointerType(debug, forward, 64, 0, 0, TEXT(""));
  LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(debug, 0, 2),
                  red = LLVMDIBuilderCreateEnumerator(debug, TEXT("RED"), -1, false);
  LLVMMetadataRef color =
      LLVMDIBuilderCreateEnumerationType(debug, file, TEXT("Color"), file, 2, 32, 32, &red, 1, number);
  LLVMMetadataRef colors = LLVMDIBuilderCreateArrayType(debug, 64, 32, color, &range, 1);
  LLVMMetadataRef members[] = {
      LLVMDIBuilderCreateMemberType(debug, forward, TEXT("next"), file, 1, 64, 0, 0, LLVMDIFlagPublic, pointer),
      LLVMDIBuilderCreateMemberType(debug, forward, TEXT("colors"), file, 1, 64, 0, 64, 0, colors)};
  LLVMMetadataRef list = LLVMDIBuilderCreateStructType(debug, file, TEXT("List"), file, 1, 128, 64, 0, NULL, members, 2,
                                                       0, NULL, TEXT(""));
  LLVMMetadataReplaceAllUsesWith(forward, list);
  return LLVMDIBuilderCreateTypedef(debug, list, TEXT("list"), file, 3, file, 0);
}

int main(int count, char **words) {
  REQUIRE(count == 2);
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("debug", context);
  LLVMTypeRef integer = LLVMInt32TypeInContext(context);
  LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, TEXT("Debug Info Version"),
                    LLVMValueAsMetadata(LLVMConstInt(integer, LLVMDebugMetadataVersion(), false)));
  LLVMDIBuilderRef debug = LLVMCreateDIBuilder(module);
  LLVMMetadataRef file = LLVMDIBuilderCreateFile(debug, TEXT("a.c"), TEXT("/"));
  LLVMMetadataRef unit =
      LLVMDIBuilderCreateCompileUnit(debug, LLVMDWARFSourceLanguageC99, file, TEXT("test"), false, TEXT(""), 0,
                                     TEXT(""), LLVMDWARFEmissionFull, 0, false, false, TEXT(""), TEXT(""));
  LLVMMetadataRef number = LLVMDIBuilderCreateBasicType(debug, TEXT("int"), 32, 5, 0),
                  empty = LLVMDIBuilderCreateExpression(debug, NULL, 0);
  LLVMValueRef global = LLVMAddGlobal(module, LLVMArrayType2(integer, 4), "head");
  LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
  LLVMGlobalSetMetadata(global, 0,
                        LLVMDIBuilderCreateGlobalVariableExpression(debug, unit, TEXT("head"), TEXT(""), file, 4,
                                                                    describe_list(debug, file, number), false, empty,
                                                                    NULL, 0));

  LLVMValueRef function = LLVMAddFunction(module, "square", LLVMFunctionType(integer, &integer, 1, false));
  LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(debug, file, (LLVMMetadataRef[]){number, number}, 2, 0);
  LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(debug, file, TEXT("square"), TEXT(""), file, 5, type, false, true,
                                                      5, LLVMDIFlagPrototyped, false);
  LLVMSetSubprogram(function, scope);
  LLVMMetadataRef inner = LLVMDIBuilderCreateLexicalBlock(debug, scope, file, 6, 1),
                  start = LLVMDIBuilderCreateDebugLocation(context, 5, 2, scope, NULL);
  LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(context, function, "entry");
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, block);
  LLVMSetCurrentDebugLocation2(builder, start);
  LLVMValueRef slot = LLVMBuildAlloca(builder, integer, "slot");
  LLVMBuildStore(builder, LLVMGetParam(function, 0), slot);
  LLVMDIBuilderInsertDeclareRecordAtEnd(
      debug, slot, LLVMDIBuilderCreateParameterVariable(debug, scope, TEXT("side"), 1, file, 5, number, true, 0), empty,
      start, block);
  LLVMSetCurrentDebugLocation2(builder, LLVMDIBuilderCreateDebugLocation(context, 7, 3, inner, NULL));
  LLVMValueRef side = LLVMBuildLoad2(builder, integer, slot, "side"), area = LLVMBuildMul(builder, side, side, "area");
  LLVMValueRef last = LLVMBuildRet(builder, area);
  LLVMDIBuilderInsertDbgValueRecordBefore(
      debug, area, LLVMDIBuilderCreateAutoVariable(debug, inner, TEXT("area"), file, 7, number, true, 0, 0), empty,
      LLVMInstructionGetDebugLoc(last), last);
  LLVMDIBuilderFinalize(debug);
  LLVMDisposeDIBuilder(debug);
  LLVMDisposeBuilder(builder);
  REQUIRE(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
  show(LLVMPrintModuleToString(module));

  LLVMModuleRef copy = LLVMCloneModule(module);
  show(LLVMPrintModuleToString(copy));
  REQUIRE(LLVMStripModuleDebugInfo(copy));
  show(LLVMPrintModuleToString(copy));
  LLVMDisposeModule(copy);

  LLVMTargetMachineRef machine = host_machine();
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  succeed(LLVMRunPasses(module, "default<O2>", machine, options));
  REQUIRE(LLVMGetSubprogram(function) == scope);
  printf("line %u\n", LLVMGetDebugLocLine(LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function))));
  char *message;
  REQUIRE(!LLVMTargetMachineEmitToFile(machine, module, words[1], LLVMObjectFile, &message));
  LLVMDisposePassBuilderOptions(options);
  LLVMDisposeTargetMachine(machine);
  LLVMContextDispose(context);
}
