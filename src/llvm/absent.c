/* What belay cannot be. Each fails in the way that the API has for it; docs/switching.md lists them. */
#include "llvm/llvm.h"

#include <stdio.h>

API void *LLVMCreateDisasmCPUFeatures(void) { return NULL; }
API void *LLVMCreateDisasmCPU(void) { return NULL; }
API void *LLVMCreateDisasm(void) { return NULL; }
API size_t LLVMDisasmInstruction(void) { return 0; }
API int LLVMSetDisasmOptions(void) { return 0; }
API void LLVMDisasmDispose(void) {}

API Bool LLVMCreateInterpreterForModule(void **engine, Module *module, char **message) {
  *engine = NULL;
  LLVMDisposeModule(module);
  return llvm_fail(message, "belay has no interpreter: use its JIT");
}

API void LLVMViewFunctionCFG(void) { fputs("belay cannot show graphs\n", stderr); }
API void LLVMViewFunctionCFGOnly(void) { LLVMViewFunctionCFG(); }

/* belay installs no handler for signals, and has no stack of passes to print from one. */
API void LLVMEnablePrettyStackTrace(void) {}
