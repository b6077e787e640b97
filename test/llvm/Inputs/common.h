/* What the programs here share. Each prints only what LLVM's library and belay's must agree on. */
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TEXT(literal) literal, sizeof(literal) - 1
#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static inline void show(char *text) {
  puts(text);
  LLVMDisposeMessage(text);
}

static inline void succeed(LLVMErrorRef error) {
  if (error) printf("error: %s\n", LLVMGetErrorMessage(error));
  REQUIRE(!error);
}

static inline bool fails(LLVMErrorRef error) {
  if (error) LLVMConsumeError(error);
  return error;
}

static inline LLVMModuleRef parse(LLVMContextRef context, const char *text) {
  LLVMModuleRef module;
  char *message;
  if (LLVMParseIRInContext(context, LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "text"), &module,
                           &message))
    show(message);
  REQUIRE(module);
  return module;
}

static inline LLVMTargetMachineRef host_machine(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  char *triple = LLVMGetDefaultTargetTriple();
  LLVMTargetRef target;
  REQUIRE(!LLVMGetTargetFromTriple(triple, &target, NULL));
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
  LLVMDisposeMessage(triple);
  return machine;
}
