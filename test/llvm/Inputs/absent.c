/* Asks for what belay does not have. */
#include "common.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/ExecutionEngine.h>

static void note(LLVMDiagnosticInfoRef diagnostic, void *user) {
  (void)user;
  show(LLVMGetDiagInfoDescription(diagnostic));
}

int main(void) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, note, NULL);
  LLVMTargetMachineRef machine = host_machine();
  char *message;
  LLVMTypeRef types[] = {LLVMPPCFP128TypeInContext(context), LLVMX86AMXTypeInContext(context),
                         LLVMScalableVectorType(LLVMInt8TypeInContext(context), 4),
                         LLVMTargetExtTypeInContext(context, "own", NULL, 0, NULL, 0)};
  for (size_t i = 0; i < COUNT(types); i++) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("absent", context);
    LLVMAddFunction(module, "f", LLVMFunctionType(types[i], NULL, 0, false));
    REQUIRE(LLVMVerifyModule(module, LLVMReturnStatusAction, NULL) && !LLVMWriteBitcodeToMemoryBuffer(module));
    REQUIRE(LLVMTargetMachineEmitToFile(machine, module, "-", LLVMAssemblyFile, &message));
    show(message);
  }
  LLVMInitializeRISCVTargetInfo();
  REQUIRE(LLVMGetTargetFromTriple("riscv64-linux-gnu", &(LLVMTargetRef){0}, &message));
  show(message);
  REQUIRE(LLVMCreateInterpreterForModule(&(LLVMExecutionEngineRef){0}, parse(context, ""), &message));
  show(message);
  REQUIRE(!LLVMCreateDisasm("x86_64-linux-gnu", NULL, 0, NULL, NULL));
  LLVMDisposeTargetMachine(machine);
  LLVMContextDispose(context);
}
