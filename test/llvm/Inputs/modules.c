/* Links, transforms and compiles modules, and provokes the errors that have a way to be reported. */
#include "common.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Object.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>

static void note(LLVMDiagnosticInfoRef diagnostic, void *count) {
  *(int *)count += LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError;
}

static void link_modules(LLVMContextRef context) {
  LLVMModuleRef module =
      parse(context, "%pair = type { i32, ptr }\n"
                     "$group = comdat any\n"
                     "@own = internal global i32 1\n"
                     "@soft = weak global i32 2\n"
                     "@group = linkonce_odr global i32 3, comdat\n"
                     "@list = appending global [1 x ptr] [ptr @own]\n"
                     "declare i32 @helper(%pair)\n"
                     "define i32 @main() { %r = call i32 @helper(%pair { i32 0, ptr @group }) ret i32 %r }\n"
                     "!llvm.module.flags = !{!0}\n"
                     "!0 = !{i32 7, !\"level\", i32 1}\n");
  LLVMValueRef main = LLVMGetNamedFunction(module, "main");
  REQUIRE(
      !LLVMLinkModules2(module, parse(context, "%pair = type { i32, ptr }\n"
                                               "$group = comdat any\n"
                                               "@own = internal global i32 4\n"
                                               "@unused = linkonce_odr global i32 0\n"
                                               "@soft = global i32 5\n"
                                               "@group = linkonce_odr global i32 6, comdat\n"
                                               "@list = appending global [1 x ptr] [ptr @own]\n"
                                               "define i32 @helper(%pair %p) { %r = load i32, ptr @own ret i32 %r }\n"
                                               "!llvm.module.flags = !{!0}\n"
                                               "!0 = !{i32 7, !\"level\", i32 2}\n")));
  REQUIRE(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL) && !LLVMGetNamedGlobal(module, "unused"));
  show(LLVMPrintValueToString(main));
  for (const char *const *name = (const char *[]){"own", "soft", "group", NULL}; *name; name++)
    show(LLVMPrintValueToString(LLVMGetNamedGlobal(module, *name)));
  show(LLVMPrintTypeToString(LLVMGlobalGetValueType(LLVMGetNamedGlobal(module, "list"))));
  REQUIRE(!LLVMIsDeclaration(LLVMGetNamedFunction(module, "helper")));
  show(LLVMPrintValueToString(LLVMGetOperand(
      LLVMMetadataAsValue(
          context, LLVMMDNodeInContext2(context, (LLVMMetadataRef[]){LLVMGetModuleFlag(module, TEXT("level"))}, 1)),
      0)));

  int errors = 0;
  LLVMContextSetDiagnosticHandler(context, note, &errors);
  REQUIRE(LLVMLinkModules2(module, parse(context, "define i32 @main() { ret i32 0 }")) && errors == 1);
  LLVMContextSetDiagnosticHandler(context, NULL, NULL);
  LLVMDisposeModule(module);
}

static const char program[] = "@counter = global i32 0\n"
                              "define internal i32 @twice(i32 %x) alwaysinline { %y = shl i32 %x, 1 ret i32 %y }\n"
                              "define i32 @answer(i32 %unused) {\n"
                              "entry: %slot = alloca i32 store i32 21, ptr %slot %x = load i32, ptr %slot\n"
                              "  %r = call i32 @twice(i32 %x) ret i32 %r }\n"
                              "define i32 @other() { entry: %slot = alloca i32 store i32 1, ptr %slot\n"
                              "  %x = load i32, ptr %slot store i32 %x, ptr @counter ret i32 %x }\n";

static void show_body(LLVMValueRef function) {
  for (LLVMValueRef each = LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function)); each;
       each = LLVMGetNextInstruction(each))
    printf("%d ", LLVMGetInstructionOpcode(each));
  show(LLVMPrintValueToString(LLVMGetBasicBlockTerminator(LLVMGetFirstBasicBlock(function))));
}

static void run_passes(LLVMContextRef context, LLVMTargetMachineRef machine) {
  LLVMModuleRef module = parse(context, program);
  LLVMValueRef answer = LLVMGetNamedFunction(module, "answer"), other = LLVMGetNamedFunction(module, "other");
  LLVMValueRef counter = LLVMGetNamedGlobal(module, "counter"), argument = LLVMGetParam(answer, 0);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
  REQUIRE(fails(LLVMRunPasses(module, "no-such-pass", machine, options)));
  succeed(LLVMRunPassesOnFunction(other, "mem2reg", NULL, options));
  show_body(answer);
  show_body(other);
  succeed(LLVMRunPasses(module, "default<O2>", machine, options));
  show_body(answer);
  REQUIRE(!LLVMGetNamedFunction(module, "twice") && LLVMGetFirstUse(counter) && LLVMGetParam(answer, 0) == argument);
  REQUIRE(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
  LLVMDisposePassBuilderOptions(options);
  LLVMDisposeModule(module);
}

static void emit(LLVMContextRef context, LLVMTargetMachineRef machine) {
  LLVMModuleRef module = parse(context, program);
  LLVMMemoryBufferRef buffer;
  char *message;
  REQUIRE(LLVMTargetMachineEmitToFile(machine, module, "/no/such/folder/a.o", LLVMObjectFile, &message));
  LLVMDisposeMessage(message);
  REQUIRE(!LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &buffer));
  LLVMBinaryRef binary = LLVMCreateBinary(buffer, context, &message);
  LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
  for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol))
    if (!strcmp(LLVMGetSymbolName(symbol), "counter")) printf("counter has %d bytes\n", (int)LLVMGetSymbolSize(symbol));
  LLVMDisposeSymbolIterator(symbol);
  LLVMDisposeBinary(binary);
  LLVMDisposeMemoryBuffer(buffer);
  LLVMDisposeModule(module);
}

static void refuse(LLVMContextRef context) {
  LLVMModuleRef module;
  LLVMTargetRef target;
  char *message;
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(TEXT("define i32 @f( {"), "bad");
  REQUIRE(LLVMParseBitcodeInContext(context, buffer, &module, &message));
  LLVMDisposeMessage(message);
  REQUIRE(LLVMParseIRInContext(context, buffer, &module, &message));
  REQUIRE(!strncmp(message, TEXT("bad:1:")));
  LLVMDisposeMessage(message);
  REQUIRE(LLVMGetTargetFromTriple("nothing-at-all", &target, &message));
  show(message);
  REQUIRE(LLVMCreateMemoryBufferWithContentsOfFile("/no/such/file", &buffer, &message));
  show(message);
  for (const char *const *triple =
           (const char *[]){"x86_64-linux-gnu", "arm64-apple-macos", "x86_64-w64-mingw32", "x86_64-windows", NULL};
       *triple; triple++)
    show(LLVMNormalizeTargetTriple(*triple));
}

static void declare_intrinsics(LLVMContextRef context) {
  LLVMTypeRef word = LLVMInt64TypeInContext(context), pointer = LLVMPointerTypeInContext(context, 0);
  LLVMTypeRef reals = LLVMVectorType(LLVMFloatTypeInContext(context), 4);
  struct {
    const char *name;
    size_t count;
    LLVMTypeRef types[3];
  } rows[] = {{"llvm.trap"},
              {"llvm.x86.avx2.pshuf.b"},
              {"llvm.x86.sse.rcp.ps"},
              {"llvm.arm.neon.vtbl3"},
              {"llvm.aarch64.neon.tbl2", 1, {LLVMVectorType(LLVMInt8TypeInContext(context), 8)}},
              {"llvm.assume"},
              {"llvm.ctlz", 1, {word}},
              {"llvm.fma", 1, {reals}},
              {"llvm.expect", 1, {word}},
              {"llvm.umul.with.overflow", 1, {word}},
              {"llvm.memcpy", 3, {pointer, pointer, word}},
              {"llvm.memset", 2, {pointer, word}},
              {"llvm.vector.reduce.fadd", 1, {reals}},
              {"llvm.lifetime.start", 1, {pointer}},
              {"llvm.va_start", 1, {pointer}}};
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("intrinsics", context);
  for (size_t i = 0; i < COUNT(rows); i++) {
    unsigned id = LLVMLookupIntrinsicID(rows[i].name, strlen(rows[i].name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(module, id, rows[i].types, rows[i].count);
    REQUIRE(LLVMGetIntrinsicID(function) == id && LLVMIntrinsicIsOverloaded(id) == !!rows[i].count);
    printf("%s: ", LLVMGetValueName2(function, &(size_t){0}));
    show(LLVMPrintTypeToString(LLVMGlobalGetValueType(function)));
  }
  LLVMDisposeModule(module);
}

static void *compile_alone(void *unused) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMTargetMachineRef machine = host_machine();
  emit(context, machine);
  LLVMDisposeTargetMachine(machine);
  LLVMContextDispose(context);
  return unused;
}

int main(void) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMTargetMachineRef machine = host_machine();
  link_modules(context);
  run_passes(context, machine);
  refuse(context);
  declare_intrinsics(context);
  LLVMDisposeTargetMachine(machine);
  LLVMContextDispose(context);
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT(threads); i++) pthread_create(&threads[i], NULL, compile_alone, NULL);
  for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
}
