/* print FILE...: reads each module, and prints it and a copy of it. */
#include "common.h"

int main(int count, char **words) {
  for (int i = 1; i < count; i++) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module;
    char *message;
    REQUIRE(!LLVMCreateMemoryBufferWithContentsOfFile(words[i], &buffer, &message));
    if (LLVMParseIRInContext(context, buffer, &module, &message)) show(message);
    REQUIRE(module && !LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
    show(LLVMPrintModuleToString(module));
    show(LLVMPrintModuleToString(LLVMCloneModule(module)));
    LLVMContextDispose(context);
  }
}
