/* The benchmark's vocabulary, in LLVM's C API. */
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

typedef LLVMOrcLLJITRef Jit;
typedef LLVMValueRef Value;
typedef LLVMBasicBlockRef Block;

typedef struct Unit {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMTypeRef i64;
  Value function;
} Unit;

static void check(LLVMErrorRef error) {
  if (!error) return;
  fprintf(stderr, "%s\n", LLVMGetErrorMessage(error));
  exit(1);
}

static Jit create_jit(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  Jit jit;
  check(LLVMOrcCreateLLJIT(&jit, NULL)); /* Its default level is -O2. */
  return jit;
}

static Unit begin_unit(const char *name) {
  Unit u = {.context = LLVMContextCreate()};
  u.module = LLVMModuleCreateWithNameInContext(name, u.context);
  u.builder = LLVMCreateBuilderInContext(u.context);
  u.i64 = LLVMInt64TypeInContext(u.context);
  LLVMTypeRef parameters[] = {LLVMPointerTypeInContext(u.context, 0), u.i64};
  u.function = LLVMAddFunction(u.module, name, LLVMFunctionType(u.i64, parameters, 2, 0));
  return u;
}

static void *load_unit(Jit jit, Unit *u, const char *name, bool optimizes) {
  LLVMDisposeBuilder(u->builder);
  if (optimizes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    check(LLVMRunPasses(u->module, "default<O2>", NULL, options));
    LLVMDisposePassBuilderOptions(options);
  }
  LLVMOrcThreadSafeContextRef context = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(u->context);
  LLVMOrcThreadSafeModuleRef module = LLVMOrcCreateNewThreadSafeModule(u->module, context);
  LLVMOrcDisposeThreadSafeContext(context);
  check(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), module));
  LLVMOrcExecutorAddress address;
  check(LLVMOrcLLJITLookup(jit, &address, name));
  return (void *)(uintptr_t)address;
}

#define ADD(u, a, b) LLVMBuildAdd((u)->builder, a, b, "")
#define MUL(u, a, b) LLVMBuildMul((u)->builder, a, b, "")
#define XOR(u, a, b) LLVMBuildXor((u)->builder, a, b, "")
#define LSHR(u, a, b) LLVMBuildLShr((u)->builder, a, b, "")

static Block block(Unit *u) { return LLVMAppendBasicBlockInContext(u->context, u->function, ""); }
static void at(Unit *u, Block block) { LLVMPositionBuilderAtEnd(u->builder, block); }
static Value parameter(Unit *u, unsigned index) { return LLVMGetParam(u->function, index); }
static Value constant(Unit *u, int64_t number) { return LLVMConstInt(u->i64, (uint64_t)number, 1); }
static Value phi(Unit *u) { return LLVMBuildPhi(u->builder, u->i64, ""); }
static void incoming(Value phi, Value value, Block from) { LLVMAddIncoming(phi, &value, &from, 1); }
static Value element(Unit *u, Value array, Value index) {
  return LLVMBuildGEP2(u->builder, u->i64, array, &index, 1, "");
}
static Value load(Unit *u, Value address) { return LLVMBuildLoad2(u->builder, u->i64, address, ""); }
static Value is_less(Unit *u, Value a, Value b) { return LLVMBuildICmp(u->builder, LLVMIntSLT, a, b, ""); }
static void jump(Unit *u, Block target) { LLVMBuildBr(u->builder, target); }
static void branch(Unit *u, Value test, Block yes, Block no) { LLVMBuildCondBr(u->builder, test, yes, no); }
static void finish(Unit *u, Value result) { LLVMBuildRet(u->builder, result); }
