/* Runs modules by each of the two JITs. */
#include "common.h"

#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Support.h>

typedef int Function(int);

static int triple(int x) { return 3 * x; }
static int negate(int x) { return -x; }

static const char first[] = "@total = global i32 1\n"
                            "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, "
                            "ptr @start, ptr null }]\n"
                            "declare i32 @triple(i32) declare i32 @later(i32) declare i32 @abs(i32)\n"
                            "define internal void @start() { store i32 100, ptr @total ret void }\n"
                            "define i32 @run(i32 %x) { %a = call i32 @abs(i32 %x) %b = call i32 @triple(i32 %a)\n"
                            "  %c = call i32 @later(i32 %b) ret i32 %c }\n"
                            "define i32 @main(i32 %count, ptr %words) { ret i32 %count }\n";
static const char second[] = "@total = external global i32\n"
                             "define i32 @later(i32 %x) { %t = load i32, ptr @total %r = add i32 %t, %x ret i32 %r }\n";
static const char third[] =
    "declare i32 @negate(i32) define i32 @extra(i32 %x) { %r = call i32 @negate(i32 %x) ret i32 %r }";

static void use_engine(void) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = parse(context, first), added = parse(context, third);
  LLVMExecutionEngineRef engine;
  struct LLVMMCJITCompilerOptions options;
  char *message;
  LLVMLinkInMCJIT();
  LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
  REQUIRE(!LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &message));
  LLVMAddModule(engine, parse(context, second));
  LLVMAddGlobalMapping(engine, LLVMGetNamedFunction(module, "triple"), triple);
  Function *run = (Function *)LLVMGetFunctionAddress(engine, "run");
  printf("%d\n", run(-2));
  LLVMRunStaticConstructors(engine);
  printf("%d %d\n", run(-2), *(int *)LLVMGetGlobalValueAddress(engine, "total"));
  LLVMValueRef function;
  REQUIRE(!LLVMFindFunction(engine, "main", &function) && !LLVMGetFunctionAddress(engine, "nothing"));
  printf("%d\n", LLVMRunFunctionAsMain(engine, function, 2, (const char *[]){"a", "b"}, (const char *[]){NULL}));

  LLVMAddSymbol("negate", negate);
  LLVMAddModule(engine, added);
  LLVMGenericValueRef argument = LLVMCreateGenericValueOfInt(LLVMInt32TypeInContext(context), 5, true);
  LLVMGenericValueRef result = LLVMRunFunction(engine, LLVMGetNamedFunction(added, "extra"), 1, &argument);
  printf("%d\n", (int)LLVMGenericValueToInt(result, true));
  LLVMDisposeGenericValue(argument);
  LLVMDisposeGenericValue(result);
  REQUIRE(!LLVMRemoveModule(engine, added, &added, &message));
  LLVMDisposeModule(added);
  LLVMDisposeExecutionEngine(engine);
  LLVMContextDispose(context);
}

static LLVMOrcThreadSafeModuleRef wrap(const char *text) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = parse(context, text);
  LLVMOrcThreadSafeContextRef shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
  LLVMOrcThreadSafeModuleRef wrapped = LLVMOrcCreateNewThreadSafeModule(module, shared);
  LLVMOrcDisposeThreadSafeContext(shared);
  return wrapped;
}

static void use_lljit(void) {
  LLVMOrcLLJITRef jit;
  LLVMOrcExecutorAddress address;
  succeed(LLVMOrcCreateLLJIT(&jit, LLVMOrcCreateLLJITBuilder()));
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  LLVMJITSymbolFlags flags = {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};
  LLVMOrcCSymbolMapPair symbols[] = {{LLVMOrcLLJITMangleAndIntern(jit, "triple"), {(uintptr_t)triple, flags}},
                                     {LLVMOrcLLJITMangleAndIntern(jit, "negate"), {(uintptr_t)negate, flags}}};
  succeed(LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(symbols, COUNT(symbols))));
  succeed(LLVMOrcLLJITAddLLVMIRModule(jit, library, wrap(first)));
  succeed(LLVMOrcLLJITAddLLVMIRModule(jit, library, wrap(second)));
  REQUIRE(fails(LLVMOrcLLJITAddLLVMIRModule(jit, library, wrap(second))));
  succeed(LLVMOrcLLJITLookup(jit, &address, "run"));
  printf("%d\n", ((Function *)address)(-2));

  for (int round = 0; round < 2; round++) {
    LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(library);
    succeed(LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, tracker, wrap(third)));
    succeed(LLVMOrcLLJITLookup(jit, &address, "extra"));
    printf("%d\n", ((Function *)address)(round));
    succeed(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
    REQUIRE(fails(LLVMOrcLLJITLookup(jit, &address, "extra")));
  }
  succeed(LLVMOrcDisposeLLJIT(jit));
}

static void show_result(LLVMOrcLLJITRef jit, const char *name) {
  LLVMOrcExecutorAddress address;
  succeed(LLVMOrcLLJITLookup(jit, &address, name));
  printf("%s gives %d\n", name, ((Function *)address)(1));
}

/* A strong definition counts, whether it is added before or after a weak one, and whichever is compiled first. */
static void choose_definitions(void) {
  static const char *const modules[] = {
      "define i32 @early(i32 %x) { ret i32 1 }",
      "define weak i32 @early(i32 %x) { ret i32 2 } define weak i32 @late(i32 %x) { ret i32 20 }\n"
      "define weak i32 @negate(i32 %x) { ret i32 200 }\n"
      "define i32 @sum(i32 %x) { %a = call i32 @early(i32 %x) %b = call i32 @late(i32 %x) %c = call i32 @negate(i32 "
      "100)\n"
      "  %d = add i32 %a, %b %r = add i32 %d, %c ret i32 %r }",
      "define i32 @late(i32 %x) { ret i32 30 }"};
  LLVMOrcLLJITRef jit;
  succeed(LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  for (int round = 0; round < 2; round++) {
    LLVMOrcCSymbolMapPair pair = {LLVMOrcLLJITMangleAndIntern(jit, "negate"),
                                  {(uintptr_t)negate, {LLVMJITSymbolGenericFlagsExported}}};
    LLVMOrcMaterializationUnitRef symbols = LLVMOrcAbsoluteSymbols(&pair, 1);
    REQUIRE(fails(LLVMOrcJITDylibDefine(library, symbols)) == round);
    if (round) LLVMOrcDisposeMaterializationUnit(symbols);
  }
  for (size_t i = 0; i < COUNT(modules); i++) succeed(LLVMOrcLLJITAddLLVMIRModule(jit, library, wrap(modules[i])));
  REQUIRE(fails(LLVMOrcLLJITAddLLVMIRModule(jit, library, wrap(modules[0]))));
  show_result(jit, "sum");
  show_result(jit, "early");
  show_result(jit, "late");
  succeed(LLVMOrcDisposeLLJIT(jit));
}

int main(void) {
  LLVMDisposeTargetMachine(host_machine());
  use_engine();
  use_lljit();
  choose_definitions();
}
