/* Types are interned across threads, and constants fold. */
#include "ir/print/print.h"

#include <pthread.h>
#include <stdarg.h>

#include <cmocka.h>

static const IrLayout layout = {8, "e-i64:64-i128:128"};

enum { THREADS = 4, TYPES = 3000 };

typedef struct Asker {
  IrModule *module;
  const IrType *types[TYPES];
  const IrGlobal *symbol;
} Asker;

static void *ask(void *argument) {
  Asker *asker = argument;
  for (uint32_t i = 0; i < TYPES; i++) {
    const IrType *members[] = {ir_integer_type(asker->module, NULL, i + 1),
                               ir_pointer_type(asker->module, NULL, i % 7)};
    asker->types[i] = ir_struct_type(asker->module, NULL, members, 2, false);
    asker->symbol = ir_runtime_symbol(asker->module, NULL, IR_GLOBAL_FUNCTION, "memcpy");
  }
  return NULL;
}

static void threads_are_given_the_same_types(void **state) {
  (void)state;
  static Asker askers[THREADS];
  pthread_t threads[THREADS];
  IrModule *module = ir_module_create(&layout, NULL);
  for (int i = 0; i < THREADS; i++) {
    askers[i].module = module;
    assert_int_equal(pthread_create(&threads[i], NULL, ask, &askers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (int i = 1; i < THREADS; i++) {
    assert_memory_equal(askers[i].types, askers[0].types, sizeof askers[0].types);
    assert_ptr_equal(askers[i].symbol, askers[0].symbol);
  }
  for (uint32_t i = 0; i < TYPES; i++) assert_int_equal(askers[0].types[i]->members[0]->bits, i + 1);
  ir_module_destroy(module);
}

static void an_array_of_an_opaque_struct_does_not_outlive_its_completion(void **state) {
  (void)state;
  IrModule *module = ir_module_create(&layout, NULL);
  IrType *named = ir_named_struct(module, NULL, STRING("node"));
  assert_false(ir_array_type(module, NULL, named, 3)->is_sized);
  const IrType *reference = ir_pointer_type(module, NULL, IR_MANAGED_SPACE);
  ir_complete_struct(module, NULL, named, &reference, 1, false);
  assert_int_equal(ir_array_type(module, NULL, named, 3)->size, 24);
  assert_true(ir_array_type(module, NULL, named, 3)->has_references);
  ir_module_destroy(module);
}

static void assert_prints(Arena *arena, const IrConstant *constant, const char *text) {
  Buffer out = {.arena = arena};
  ir_print_constant(&out, constant);
  buffer_put8(&out, 0);
  assert_string_equal((const char *)out.bytes, text);
}

static void constants_fold(void **state) {
  (void)state;
  IrModule *module = ir_module_create(&layout, NULL);
  Arena *arena = &module->arena;
  const IrType *i4 = ir_integer_type(module, NULL, 4), *i12 = ir_integer_type(module, NULL, 12),
               *i64 = ir_integer_type(module, NULL, 64), *i70 = ir_integer_type(module, NULL, 70),
               *pointer = ir_pointer_type(module, NULL, 0);
  const IrConstant *negative = ir_constant_bits(arena, i12, 0x821), *four = ir_constant_bits(arena, i12, 4);
  assert_prints(arena, ir_constant_expression(arena, IR_SEXT, i70, negative, NULL), "-2015");
  assert_prints(arena, ir_constant_expression(arena, IR_ZEXT, i70, negative, NULL), "2081");
  assert_prints(arena, ir_constant_expression(arena, IR_ASHR, i12, negative, four), "-126");
  assert_prints(arena, ir_constant_expression(arena, IR_SHL, i12, four, negative), "undef");
  const IrConstant *lanes =
      ir_constant_expression(arena, IR_BITCAST, ir_vector_type(module, NULL, i4, 3), negative, NULL);
  assert_prints(arena, lanes, "<i4 1, i4 2, i4 -8>");
  assert_prints(arena, ir_constant_expression(arena, IR_ADD, lanes->type, lanes, lanes), "<i4 2, i4 4, i4 0>");

  const IrConstant *address =
      ir_constant_address(arena, pointer, ir_add_global(module, IR_GLOBAL_VARIABLE, STRING("g")), 0);
  assert_prints(arena, ir_constant_expression(arena, IR_GEP, pointer, address, negative),
                "getelementptr (i8, ptr @g, i64 -2015)");
  const IrConstant *whole = ir_constant_expression(arena, IR_PTRTOINT, i64, address, NULL);
  const IrConstant *part = ir_constant_expression(arena, IR_PTRTOINT, i12, address, NULL);
  assert_prints(arena, ir_constant_expression(arena, IR_INTTOPTR, pointer, whole, NULL), "@g");
  assert_prints(arena, ir_constant_expression(arena, IR_INTTOPTR, pointer, part, NULL),
                "inttoptr (i12 ptrtoint (ptr @g to i12) to ptr)");
  ir_module_destroy(module);
}

static void the_longest_name_of_an_intrinsic_wins(void **state) {
  (void)state;
  assert_int_equal(ir_find_intrinsic(STRING("memcpy")), IR_NO_INTRINSIC);
  assert_int_equal(ir_find_intrinsic(STRING("llvm.memcpy.p0.p0.i64")), IR_INTRINSIC_MEMCPY);
  assert_int_equal(ir_find_intrinsic(STRING("llvm.memcpy.inline.p0.p0.i64")), IR_INTRINSIC_MEMCPY_INLINE);
  assert_int_equal(ir_find_intrinsic(STRING("llvm.exp2")), IR_INTRINSIC_EXP2);
  assert_int_equal(ir_find_intrinsic(STRING("llvm.memcpy.of.tomorrow.p0")), IR_UNKNOWN_INTRINSIC);
  assert_int_equal(ir_find_intrinsic(STRING("llvm.experimental.gc.result.pair")), IR_INTRINSIC_GC_RESULT);
  assert_int_equal(ir_find_intrinsic(STRING("llvm.")), IR_UNKNOWN_INTRINSIC);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_are_given_the_same_types),
      cmocka_unit_test(an_array_of_an_opaque_struct_does_not_outlive_its_completion),
      cmocka_unit_test(constants_fold),
      cmocka_unit_test(the_longest_name_of_an_intrinsic_wins),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
