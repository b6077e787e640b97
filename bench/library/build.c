/* Times the building and the disposal of a module through LLVM's C API, as a naive front end would build it.
 *
 *     cc -O2 -I/usr/lib/llvm-22/include bench/library/build.c -lLLVM-22
 *     ./a.out && LD_LIBRARY_PATH=build/llvm/lib ./a.out */
#include <llvm-c/Core.h>
#include <stdio.h>
#include <time.h>

enum { FUNCTIONS = 2000, VARIABLES = 8, STATEMENTS = 20, ROUNDS = 5 };

static void add_function(LLVMModuleRef module, LLVMBuilderRef builder, int number, int names) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef word = LLVMInt64TypeInContext(context), parameters[] = {word, LLVMPointerTypeInContext(context, 0)};
  LLVMTypeRef type = LLVMFunctionType(word, parameters, 2, 0),
              pair = LLVMStructTypeInContext(context, parameters, 2, 0);
  char name[32];
  snprintf(name, sizeof name, "function%d", number);
  LLVMValueRef function = LLVMAddFunction(module, name, type), slots[VARIABLES], object = LLVMGetParam(function, 1);
#define NAME(text) (names ? (text) : "")
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, NAME("entry")));
  for (int i = 0; i < VARIABLES; i++)
    LLVMBuildStore(builder, LLVMGetParam(function, 0), slots[i] = LLVMBuildAlloca(builder, word, NAME("variable")));
  for (int i = 0; i < STATEMENTS; i++) {
    LLVMValueRef left = LLVMBuildLoad2(builder, word, slots[i % VARIABLES], NAME("left"));
    LLVMValueRef right =
        LLVMBuildLoad2(builder, word, LLVMBuildStructGEP2(builder, pair, object, 0, NAME("field")), NAME("right"));
    LLVMValueRef sum = LLVMBuildNSWAdd(builder, left, right, NAME("sum"));
    LLVMBasicBlockRef then = LLVMAppendBasicBlockInContext(context, function, NAME("then"));
    LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, function, NAME("next"));
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, sum, LLVMConstInt(word, number + i, 0), NAME("test")),
                    then, next);
    LLVMPositionBuilderAtEnd(builder, then);
    LLVMValueRef result =
        LLVMBuildCall2(builder, type, LLVMGetFirstFunction(module), (LLVMValueRef[]){sum, object}, 2, NAME("result"));
    LLVMBuildStore(builder, result, slots[i * 3 % VARIABLES]);
    LLVMBuildBr(builder, next);
    LLVMPositionBuilderAtEnd(builder, next);
  }
  LLVMBuildRet(builder, LLVMBuildLoad2(builder, word, slots[0], ""));
}

int main(void) {
  for (int names = 0; names < 2; names++) {
    double least_building = 1e9, least_whole = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
      clock_t start = clock();
      LLVMContextRef context = LLVMContextCreate();
      LLVMModuleRef module = LLVMModuleCreateWithNameInContext("module", context);
      LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
      for (int i = 0; i < FUNCTIONS; i++) add_function(module, builder, i, names);
      double building = 1e3 * (clock() - start) / CLOCKS_PER_SEC;
      LLVMDisposeBuilder(builder);
      LLVMDisposeModule(module);
      LLVMContextDispose(context);
      double whole = 1e3 * (clock() - start) / CLOCKS_PER_SEC;
      if (building < least_building) least_building = building;
      if (whole < least_whole) least_whole = whole;
    }
    printf("%s names: %.1f ms to build, %.1f ms with disposal\n", names ? "with" : "without", least_building,
           least_whole);
  }
}
