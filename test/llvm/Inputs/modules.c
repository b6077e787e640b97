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

static void show_globals(LLVMModuleRef module, const char *const *names) {
  for (; *names; names++) {
    LLVMValueRef global = LLVMGetNamedGlobal(module, *names);
    show(LLVMPrintValueToString(global ? global : LLVMGetNamedFunction(module, *names)));
  }
}

/* What goes with a definition: its group, its constructor and its aliases. */
static void link_companions(LLVMContextRef context) {
#define INLINE_VARIABLE                                                                                                \
  "$x = comdat any @x = linkonce_odr global i32 0, comdat\n"                                                           \
  "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr @x }]\n"  \
  "define internal void @start() comdat($x) { store i32 1, ptr @x ret void }\n"
  LLVMModuleRef module = parse(context, INLINE_VARIABLE "@written = external constant i32\n"
                                                        "@compared = external local_unnamed_addr global i32\n"
                                                        "declare void @wanted() define i32 @soft() { ret i32 1 }\n");
  REQUIRE(!LLVMLinkModules2(module, parse(context, INLINE_VARIABLE
                                          "$group = comdat any @written = external global i32\n"
                                          "@compared = external global i32 @own = alias i32 (), ptr @soft\n"
                                          "@user = global ptr @soft define weak i32 @soft() { ret i32 2 }\n"
                                          "define linkonce_odr void @wanted() comdat($group) { ret void }\n"
                                          "define linkonce_odr void @partner() comdat($group) { ret void }\n")));
  REQUIRE(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
  show_globals(module, (const char *[]){"llvm.global_ctors", "written", "compared", "user", "partner", NULL});
  LLVMValueRef aliasee = LLVMAliasGetAliasee(LLVMGetNamedGlobalAlias(module, TEXT("own")));
  show(LLVMPrintValueToString(LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(aliasee))));
  LLVMDisposeModule(module);
}

static void append_assembly(LLVMContextRef context) {
  LLVMModuleRef module = parse(context, "module asm \"# first\""), copy = LLVMCloneModule(module);
  size_t length;
  for (int i = 0; i < 8; i++) {
    const char *own = LLVMGetModuleInlineAsm(module, &length);
    LLVMAppendModuleInlineAsm(module, own, length - 1);
  }
  for (int i = 0; i < 100000; i++) LLVMAppendModuleInlineAsm(module, TEXT(".globl a_symbol"));
  printf("%zu bytes, and ", strlen(LLVMGetModuleInlineAsm(module, &length)));
  fputs(LLVMGetModuleInlineAsm(copy, &length), stdout);
  LLVMDisposeModule(module);
  LLVMDisposeModule(copy);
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

static int count_calls(LLVMValueRef function) {
  int count = 0;
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef each = LLVMGetFirstInstruction(block); each; each = LLVMGetNextInstruction(each))
      count += LLVMIsACallInst(each) != NULL;
  return count;
}

/* Passes over one function, which others name and which names others. */
static void run_function_passes(LLVMContextRef context, LLVMPassBuilderOptionsRef options) {
  LLVMModuleRef module = parse(
      context, "@table = internal constant [2 x ptr] [ptr blockaddress(@jump, %b), ptr blockaddress(@jump, %a)]\n"
               "define i32 @jump(ptr %to) { %slot = alloca i32 store i32 1, ptr %slot\n"
               "  indirectbr ptr %to, [label %a, label %b] a: %x = load i32, ptr %slot ret i32 %x b: ret i32 2 }\n"
               "declare void @stop() define void @gc.safepoint_poll() { call void @stop() ret void }\n"
               "define void @spin() gc \"statepoint-example\" { br label %again again: br label %again }\n"
               "define internal double @fabs(double %x) noinline { ret double 7.0 }\n"
               "define double @own() { %r = call double @fabs(double -1.0) ret double %r }\n");
  succeed(LLVMRunPassesOnFunction(LLVMGetNamedFunction(module, "jump"), "mem2reg", NULL, options));
  for (unsigned i = 0; i < 2; i++) {
    LLVMValueRef address = LLVMGetOperand(LLVMGetInitializer(LLVMGetNamedGlobal(module, "table")), i);
    REQUIRE(LLVMIsABlockAddress(address));
    show(LLVMPrintValueToString(LLVMGetFirstInstruction(LLVMGetBlockAddressBasicBlock(address))));
  }
  LLVMValueRef spin = LLVMGetNamedFunction(module, "spin"), own = LLVMGetNamedFunction(module, "own");
  succeed(LLVMRunPassesOnFunction(spin, "place-safepoints", NULL, options));
  succeed(LLVMRunPassesOnFunction(own, "instcombine<no-verify-fixpoint>", NULL, options));
  printf("%d polls, %d call\n", count_calls(spin), count_calls(own));
  REQUIRE(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL) && !LLVMGetNextGlobal(LLVMGetFirstGlobal(module)));
  LLVMDisposeModule(module);
}

/* What the optimizer adds for one function is not what it added for another. */
static void add_tables(LLVMContextRef context, LLVMTargetMachineRef machine, LLVMPassBuilderOptionsRef options) {
#define LOOKUP(name, second)                                                                                           \
  "define i32 @" name "(i32 %x) { entry: switch i32 %x, label %end [i32 0, label %a i32 1, label %b i32 2, label %c\n" \
  "  i32 3, label %d] a: br label %end b: br label %end c: br label %end d: br label %end\n"                           \
  "end: %r = phi i32 [0, %entry], [1005, %a], [" second ", %b], [9, %c], [123456, %d] ret i32 %r }\n"
  char *triple = LLVMGetTargetMachineTriple(machine);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  for (int is_whole = 0; is_whole < 2; is_whole++) {
    LLVMModuleRef module = parse(context, LOOKUP("f", "71234") LOOKUP("g", "5"));
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    const char *passes = "simplifycfg<switch-to-lookup>";
    if (is_whole) succeed(LLVMRunPasses(module, passes, machine, options));
    for (int i = 0; !is_whole && i < 2; i++)
      succeed(LLVMRunPassesOnFunction(LLVMGetNamedFunction(module, i ? "g" : "f"), passes, machine, options));
    long long sum = 0;
    for (LLVMValueRef table = LLVMGetFirstGlobal(module); table; table = LLVMGetNextGlobal(table)) {
      REQUIRE(LLVMGetLinkage(table) == LLVMPrivateLinkage);
      sum += LLVMConstIntGetSExtValue(LLVMGetAggregateElement(LLVMGetInitializer(table), 1));
    }
    printf("%lld\n", sum);
    LLVMDisposeModule(module);
  }
  LLVMDisposeTargetData(layout);
  LLVMDisposeMessage(triple);
}

/* Each type gets a declaration of its own, whether the call was read or a pass has made it. */
static void name_intrinsics(LLVMContextRef context, LLVMPassBuilderOptionsRef options) {
  LLVMModuleRef module =
      parse(context, "define i64 @f(i32 %a, i32 %b, i64 %c, ptr %out) { %x = icmp ugt i32 %a, %b\n"
                     "  %y = select i1 %x, i32 %a, i32 %b %p = call i32 @llvm.ctpop(i32 %y) store i32 %p, ptr %out\n"
                     "  %q = call i64 @llvm.ctpop(i64 %c) %u = icmp ugt i64 %c, %q %v = select i1 %u, i64 %c, i64 %q\n"
                     "  %o = call { i64, i1 } @llvm.uadd.with.overflow(i64 %v, i64 %c) store { i64, i1 } %o, ptr @g\n"
                     "  ret i64 %v } @g = external global { i64, i1 }\n");
  succeed(LLVMRunPassesOnFunction(LLVMGetNamedFunction(module, "f"), "instcombine<no-verify-fixpoint>", NULL, options));
  for (const char *const *name = (const char *[]){"llvm.ctpop.i32", "llvm.ctpop.i64", "llvm.umax.i32", "llvm.umax.i64",
                                                  "llvm.uadd.with.overflow.i64", "llvm.umax", "llvm.ctpop", NULL};
       *name; name++)
    printf("%s: %d\n", *name, LLVMGetNamedFunction(module, *name) != NULL);
  LLVMDisposeModule(module);
}

/* After passes over functions, a front end may go on to use any global in any way. */
static void keep_globals(LLVMContextRef context, LLVMPassBuilderOptionsRef options) {
  LLVMModuleRef module = parse(context, "@unused = private constant i32 1 @state = internal global i32 0\n"
                                        "define linkonce_odr i32 @later(i32 %a, i32 %b) { ret i32 %b }\n"
                                        "define i32 @get() { entry: %x = load i32, ptr @state ret i32 %x }\n");
  succeed(LLVMRunPasses(module, "instcombine<no-verify-fixpoint>,gvn,simplifycfg", NULL, options));
  show_globals(module, (const char *[]){"unused", "state", NULL});
  show_body(LLVMGetNamedFunction(module, "get"));
  REQUIRE(LLVMGetLinkage(LLVMGetNamedFunction(module, "later")) == LLVMLinkOnceODRLinkage);
  succeed(LLVMRunPasses(module, "globalopt,gvn,globaldce", NULL, options));
  REQUIRE(!LLVMGetFirstGlobal(module) && !LLVMGetNamedFunction(module, "later"));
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
  link_companions(context);
  append_assembly(context);
  run_passes(context, machine);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  run_function_passes(context, options);
  add_tables(context, machine, options);
  name_intrinsics(context, options);
  keep_globals(context, options);
  LLVMDisposePassBuilderOptions(options);
  refuse(context);
  declare_intrinsics(context);
  LLVMDisposeTargetMachine(machine);
  LLVMContextDispose(context);
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT(threads); i++) pthread_create(&threads[i], NULL, compile_alone, NULL);
  for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
}
