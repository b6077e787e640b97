#include "sample.h"

#include <errno.h>
#include <pthread.h>

static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"};

static void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("'%s' is not in:\n%s", part, text);
}

static void assert_succeeds(const belay_context *context, belay_status status) {
  if (status) fail_msg("%s", belay_diagnostic_text(belay_error(context)));
}

static void what_is_built_is_printed(void **state) {
  (void)state;
  static const char *const lines[] = {
      "%node = type { i128, ptr, double }",
      "@root = weak_odr dso_local hidden global %node { i128 -1, "
      "ptr getelementptr (i8, ptr @root, i64 4), double 0x3FE0000000000000 }, comdat($root), align 32",
      " = private constant [3 x i8] c\"hi\\00\"",
      "@local = external thread_local(initialexec) global i32",
      " = load atomic i32, ptr %v1 acquire, align 4",
      " seq_cst monotonic, align 4",
      " = atomicrmw umax ptr %v1",
      "<4 x i32> <i32 3, i32 poison, i32 0, i32 1>",
      " = add nsw i32",
      "i32 4, label %b1",
      "indirectbr ptr blockaddress(@control, %taken1), [label %taken1]",
      "invoke fastcc token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 42, i32 0, "
      "ptr elementtype({ ptr addrspace(1), double } (i32)) @callee, i32 1, i32 0, i32 signext 7, i32 0, i32 0) "
      "[ \"gc-live\"(ptr addrspace(1) %v1, ",
      "), \"deopt\"(i32 3) ]",
      "call { ptr addrspace(1), double } @llvm.experimental.gc.result.sl_p1f64s(token",
  };
  Sample s = sample_build(triples[0]);
  char *text;
  assert_succeeds(s.context, belay_verify(s.module));
  assert_succeeds(s.context, belay_print(s.module, &text));
  for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) assert_contains(text, lines[i]);
  belay_free(text);
  belay_context_destroy(s.context);
}

static void assert_same_object(belay_context *context, belay_module *first, belay_module *second) {
  void *bytes[2];
  size_t sizes[2];
  assert_succeeds(context, belay_compile(first, &bytes[0], &sizes[0]));
  assert_succeeds(context, belay_compile(second, &bytes[1], &sizes[1]));
  assert_memory_equal(bytes[0], "\177ELF", 4);
  assert_int_equal(sizes[0], sizes[1]);
  assert_memory_equal(bytes[0], bytes[1], sizes[0]);
  belay_free(bytes[0]);
  belay_free(bytes[1]);
}

static void a_built_module_compiles_like_its_text_and_stays_unchanged(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof triples / sizeof triples[0]; i++) {
    Sample s = sample_begin(triples[i]);
    sample_memory(&s);
    sample_control(&s);
    char *text;
    assert_succeeds(s.context, belay_print(s.module, &text));
    assert_same_object(s.context, s.module, belay_module_read(s.context, "sample", text, strlen(text)));
    sample_globals(&s);
    sample_statepoint(&s);
    assert_same_object(s.context, s.module, s.module);
    belay_free(text);
    belay_context_destroy(s.context);
  }
}

static void source_lines_make_a_line_table(void **state) {
  (void)state;
  Sample s = sample_begin(triples[0]);
  belay_value *function = sample_function(&s, "square", s.i32, TYPES(s.i32)), *n = belay_param(function, 0);
  belay_set_source(function, "square.hitch", 7);
  belay_set_location(s.builder, 8, 3);
  belay_build_ret(s.builder, belay_build_mul(s.builder, n, n));
  char *bytes;
  size_t size;
  assert_succeeds(s.context, belay_compile(s.module, (void **)&bytes, &size));
  assert_non_null(memmem(bytes, size, ".debug_line", strlen(".debug_line")));
  assert_non_null(memmem(bytes, size, "square.hitch", strlen("square.hitch")));
  belay_free(bytes);
  belay_context_destroy(s.context);
}

static void errors_in_text_have_a_place(void **state) {
  (void)state;
  const char text[] = "define i32 @f() {\n  ret i64 0\n}";
  belay_context *context = belay_context_create();
  void *bytes = context;
  size_t size = 1;
  assert_int_equal(belay_compile(belay_module_read(context, "f.ll", text, strlen(text)), &bytes, &size),
                   BELAY_ERROR_INPUT);
  assert_null(bytes);
  assert_int_equal(size, 0);
  assert_int_equal(belay_diagnostic_line(belay_error(context)), 2);
  assert_contains(belay_diagnostic_text(belay_error(context)), "  ret i64 0\n");

  assert_null(belay_module_read(context, "g.ll", "\n  what", 7));
  assert_contains(belay_diagnostic_text(belay_error(context)), "g.ll:2:3: error: ");
  assert_int_equal(belay_set_option(context, "gc-mop", "compact"), BELAY_ERROR_INPUT);
  assert_contains(belay_diagnostic_message(belay_error(context)), "gc-mop");
  belay_context_destroy(context);
}

static void count_warning(const belay_diagnostic *warning, void *count) {
  assert_contains(belay_diagnostic_message(warning), "steps");
  ++*(int *)count;
}

static int full_disk(void *user, const void *bytes, size_t size) {
  (void)user, (void)bytes, (void)size;
  return ENOSPC;
}

static void warnings_and_write_errors_reach_the_caller(void **state) {
  (void)state;
  const char text[] = "define ptr addrspace(1) @f(ptr %g, ptr addrspace(1) %r) gc \"coreclr\" {\n"
                      "  call void %g()\n  ret ptr addrspace(1) %r\n}";
  belay_context *context = belay_context_create();
  int warnings = 0;
  belay_set_warning_handler(context, count_warning, &warnings);
  belay_set_option(context, "opt-bisect-limit", "1000");
  belay_module *module = belay_module_read(context, "f.ll", text, strlen(text));
  assert_int_equal(belay_compile_to(module, full_disk, NULL), BELAY_ERROR_SYSTEM);
  assert_int_equal(warnings, 1);
  belay_context_destroy(context);
}

/* Runs the statements inside `i32 @f(i32 n)`, and then expects the module to be refused. */
#define MISUSE(message, ...)                                                                                           \
  do {                                                                                                                 \
    Sample s = sample_begin(triples[0]);                                                                               \
    belay_value *f = sample_function(&s, "f", s.i32, TYPES(s.i32)), *n = belay_param(f, 0);                            \
    __VA_ARGS__;                                                                                                       \
    belay_build_ret(s.builder, n);                                                                                     \
    assert_int_equal(belay_verify(s.module), BELAY_ERROR_INPUT);                                                       \
    assert_contains(belay_diagnostic_message(belay_error(s.context)), message);                                        \
    belay_context_destroy(s.context);                                                                                  \
  } while (0)

static void the_first_misuse_is_the_error(void **state) {
  (void)state;
  Sample other = sample_begin(triples[0]);
  MISUSE("belay_build_freeze: a value is NULL", belay_build_freeze(s.builder, NULL), belay_param(f, 9));
  MISUSE("no parameter 1", belay_param(f, 1));
  MISUSE("has no position", belay_build_unreachable(belay_builder_create(s.module)));
  MISUSE("already has a terminator", belay_build_unreachable(s.builder));
  MISUSE("already a global named 'f'", belay_add_global(s.module, "f", s.i32, 0));
  MISUSE("another function", sample_function(&s, "g", s.i32, NULL, 0));
  MISUSE("another module", belay_build_alloca(s.builder, other.i32, NULL));
  MISUSE("another module", belay_build_add(s.builder, n, belay_const_int(other.i32, 1)));
  MISUSE("not a function type", belay_build_call(s.builder, s.i32, f, NULL, 0));
  MISUSE("not a phi", belay_add_incoming(belay_build_freeze(s.builder, n), n, belay_insert_block(s.builder)));
  MISUSE("not a constant", belay_set_personality(f, n));
  MISUSE("not in its enumeration", belay_build_icmp(s.builder, (belay_int_predicate)BELAY_REAL_OEQ, n, n));
  MISUSE("integer width", belay_int_type(s.module, 0));
  MISUSE("has no size", belay_type *loop = belay_named_struct(s.module, "loop");
         belay_set_struct_body(loop, &loop, 1, false));
  MISUSE("unknown attribute 'nonnul'", belay_add_attribute(f, 0, "nonnull"), belay_add_attribute(f, 0, "nonnul"));
  MISUSE("needs an argument", belay_add_attribute(f, 0, "byval"));
  MISUSE("unknown GC strategy", belay_set_gc(f, "mine"));
  MISUSE("in @f, block %b0, 'add': type mismatch", belay_build_add(s.builder, n, belay_const_null(s.pointer)));
  MISUSE("block %b1 is empty", belay_append_block(f));
  belay_context_destroy(other.context);
}

/* Random calls with whatever is to hand. */

enum { POOL_SIZE = 8 };

typedef struct Pools {
  uint64_t seed;
  void *types[POOL_SIZE], *values[POOL_SIZE], *blocks[POOL_SIZE];
} Pools;

static unsigned pick(Pools *pools, unsigned limit) {
  pools->seed = pools->seed * 6364136223846793005U + 1442695040888963407U;
  return (unsigned)(pools->seed >> 33) % limit;
}

static belay_value *build_anything(const Sample *s, Pools *pools) {
  belay_builder *b = s->builder;
  belay_value *v[] = {pools->values[pick(pools, POOL_SIZE)], pools->values[pick(pools, POOL_SIZE)],
                      pools->values[pick(pools, POOL_SIZE)]};
  belay_type *type = pools->types[pick(pools, POOL_SIZE)];
  belay_block *block = pools->blocks[pick(pools, POOL_SIZE)];
  unsigned count = pick(pools, 3), number = pick(pools, 20);
  belay_type *types[] = {belay_type_of(v[1]), belay_type_of(v[2])};
  switch (pick(pools, 24)) {
  case 0: return belay_build_binary(b, number, v[0], v[0]);
  case 1: return belay_build_cast(b, number % 13, v[0], type);
  case 2: return belay_build_select(b, belay_build_icmp(b, BELAY_EQ, v[0], v[0]), v[1], v[1]);
  case 3: return belay_build_gep(b, type, v[0], v + 1, count);
  case 4: return belay_build_load(b, type, v[0]);
  case 5: return belay_build_store(b, v[0], v[1]);
  case 6: return belay_build_alloca(b, type, count ? NULL : v[0]);
  case 7: return belay_build_atomic_rmw(b, number, v[0], v[1], BELAY_SEQ_CST);
  case 8: return belay_build_cmpxchg(b, v[0], v[1], v[1], number % 7, BELAY_ACQUIRE);
  case 9: return belay_build_call(b, belay_function_type(type, types, count, number % 2), v[0], v + 1, count);
  case 10: return belay_build_statepoint(b, belay_function_type(type, types, count, false), v[0], v + 1, count);
  case 11: belay_add_bundle(v[0], number % 2 ? "gc-live" : "deopt", v + 1, count); return v[0];
  case 12: return belay_build_gc_relocate(b, v[0], NULL, 0, count);
  case 13: return belay_build_gc_result(b, v[0]);
  case 14: return belay_build_insert_value(b, v[0], v[1], count);
  case 15: return belay_build_extract_element(b, v[0], v[1]);
  case 16: return belay_build_shuffle_vector(b, v[0], v[0], (int[]){(int)number - 2, 0}, count);
  case 17: return belay_const_undef(type);
  case 18: return belay_const_cast(number % 13, v[0], type);
  case 19: return number % 2 ? belay_block_address(block) : belay_metadata_string(s->module, "sp");
  case 20: return belay_build_freeze(b, v[0]);
  case 21: return belay_inline_asm(s->module, "", "", 0);
  case 22: return belay_add_flags(v[0], 1U << number % 13);
  default: return belay_build_va_arg(b, v[0], type);
  }
}

static void random_use_gives_an_object_or_an_input_error(void **state) {
  (void)state;
  unsigned outcomes[2] = {0};
  for (uint64_t round = 0; round < 6000; round++) {
    Sample s = sample_begin(triples[round % 3]);
    belay_type *vector = belay_vector_type(s.i32, 3),
               *pair = belay_struct_type(s.module, TYPES(s.i32, s.reference), false);
    belay_value *f = sample_function(&s, "f", s.nothing, TYPES(s.i32, s.real, s.pointer, s.reference, vector, pair));
    belay_set_gc(f, "coreclr");
    Pools pools = {
        round, {s.nothing, s.i32, s.real, s.pointer, s.reference, vector, pair, belay_token_type(s.module)}, {0}, {0}};
    for (unsigned i = 0; i < POOL_SIZE; i++) {
      pools.values[i] = i < 6 ? belay_param(f, i) : f;
      pools.blocks[i] = belay_insert_block(s.builder);
    }
    for (unsigned steps = 1 + pick(&pools, 4); steps--;) {
      belay_value *made = build_anything(&s, &pools);
      pools.values[pick(&pools, POOL_SIZE)] = made;
    }
    belay_build_ret_void(s.builder);
    assert_int_equal(belay_print(s.module, NULL), belay_module_status(s.module));
    belay_status status = belay_compile(s.module, NULL, NULL);
    if (status > BELAY_ERROR_INPUT)
      fail_msg("round %u: %s", (unsigned)round, belay_diagnostic_text(belay_error(s.context)));
    outcomes[status]++;
    belay_context_destroy(s.context);
  }
  assert_true(outcomes[BELAY_OK] > 100 && outcomes[BELAY_ERROR_INPUT] > 100);
}

static char *printed(belay_context *context, belay_module *module) {
  char *text;
  assert_succeeds(context, belay_verify(module));
  assert_succeeds(context, belay_print(module, &text));
  return text;
}

static belay_module *read_text(belay_context *context, const char *text) {
  return belay_module_read(context, "read.ll", text, strlen(text));
}

/* The shadow stack's head is a global that compiling adds. */
static void a_module_can_grow_after_compiling(void **state) {
  (void)state;
  Sample s = sample_begin(triples[0]);
  belay_set_gc(sample_function(&s, "f", s.nothing, NULL, 0), "shadow-stack");
  belay_build_ret_void(s.builder);
  assert_succeeds(s.context, belay_compile(s.module, NULL, NULL));
  belay_value *later = belay_add_global(s.module, "later", s.i32, 0);
  assert_ptr_equal(belay_find_global(s.module, "later"), later);
  assert_succeeds(s.context, belay_compile(s.module, NULL, NULL));
  char *text = printed(s.context, s.module);
  assert_contains(text, "@later = external global i32");
  belay_free(text);
  belay_context_destroy(s.context);
}

static void the_builder_adds_to_a_module_that_was_read(void **state) {
  (void)state;
  Sample s = sample_build(triples[0]);
  char *text = printed(s.context, s.module);
  belay_module *read = read_text(s.context, text), *entered = read_text(s.context, text);
  belay_type *node = belay_find_struct(entered, "node");
  assert_int_equal(belay_size_of(node), 32);
  assert_same_object(s.context, read, entered);

  belay_value *function = belay_add_function(entered, "added", belay_function_type(node, NULL, 0, false));
  belay_builder *builder = belay_builder_create(entered);
  belay_position_at_end(builder, belay_append_block(function));
  belay_build_ret(builder, belay_build_load(builder, node, belay_find_global(entered, "root")));
  belay_free(text);
  assert_contains(text = printed(s.context, entered), "load %node, ptr @root, align 16");
  belay_free(text);

  assert_null(belay_find_global(read_text(s.context, "define void @f() {\n  ret i8 %x\n}"), "f"));
  assert_int_equal(belay_diagnostic_line(belay_error(s.context)), 2);
  belay_context_destroy(s.context);
}

static const char helpers[] = "%pair = type { i32, i32 }\n"
                              "@count = global i32 0\n"
                              "@hidden = internal global i32 0\n"
                              "define internal i32 @read() {\n  %n = load i32, ptr @count\n  ret i32 %n\n}\n"
                              "define i32 @helper(i32 %n) {\n  %c = call i32 @read()\n  ret i32 %c\n}\n"
                              "define ptr @secret() {\n  ret ptr @hidden\n}\n"
                              "define linkonce_odr void @unused() {\n  ret void\n}\n";

static void linking_resolves_names_and_keeps_handles(void **state) {
  (void)state;
  for (belay_link_mode mode = BELAY_LINK_ALL; mode <= BELAY_LINK_TO_INLINE; mode++) {
    Sample s = sample_begin(triples[0]);
    belay_type *type = belay_function_type(s.i32, TYPES(s.i32), false);
    belay_value *helper = belay_add_function(s.module, "helper", type);
    belay_value *n = belay_param(sample_function(&s, "read", s.i32, TYPES(s.i32)), 0);
    n = belay_build_call(s.builder, type, helper, &n, 1);
    belay_module *source = read_text(s.context, helpers);
    assert_succeeds(s.context, belay_link_into(s.module, source, mode));
    belay_build_ret(s.builder, belay_build_call(s.builder, type, helper, &n, 1));

    char *text = printed(s.context, s.module);
    assert_contains(text, mode ? "define available_externally i32 @helper(i32 %n)" : "define i32 @helper(i32 %n)");
    assert_contains(text, mode ? "@count = external global i32" : "@count = global i32 0");
    assert_contains(text, "define internal i32 @read.");
    assert_int_equal(!strstr(text, "@secret"), mode);
    assert_null(strstr(text, "@unused"));
    belay_free(text);
    assert_succeeds(s.context, belay_compile(s.module, NULL, NULL));

    if (mode) belay_add_function(s.module, "secret", belay_function_type(s.pointer, NULL, 0, false));
    assert_int_equal(belay_link_into(s.module, source, mode), BELAY_ERROR_INPUT);
    assert_contains(belay_diagnostic_message(belay_error(s.context)),
                    mode ? "'hidden' is an internal" : "multiply defined");
    belay_context_destroy(s.context);
  }
}

static void linking_keeps_what_the_collector_is_told(void **state) {
  (void)state;
  Sample s = sample_begin(triples[0]);
  belay_type *reference = belay_pointer_type(s.module, 1);
  belay_value *top = belay_param(sample_function(&s, "bump", reference, TYPES(reference)), 0);
  belay_value *object = belay_build_gep(s.builder, s.i32, top, (belay_value *[]){belay_const_int(s.i32, 2)}, 1);
  belay_build_ret(s.builder, belay_add_flags(object, BELAY_IS_BASE));

  belay_module *client = read_text(s.context, "declare ptr addrspace(1) @bump(ptr addrspace(1)) \"gc-leaf-function\"");
  assert_succeeds(s.context, belay_link_into(client, s.module, BELAY_LINK_TO_INLINE));
  char *text = printed(s.context, client);
  assert_contains(text, "!is_base_value");
  assert_contains(text, "\"gc-leaf-function\"");
  belay_free(text);
  belay_context_destroy(s.context);
}

typedef struct Result {
  void *bytes;
  size_t size;
} Result;

static void *compile_alone(void *result) {
  Sample s = sample_build(triples[0]);
  belay_set_option(s.context, "j", "2");
  belay_compile(s.module, &((Result *)result)->bytes, &((Result *)result)->size);
  belay_context_destroy(s.context);
  return NULL;
}

static void contexts_work_on_separate_threads(void **state) {
  (void)state;
  enum { THREADS = 4 };
  pthread_t threads[THREADS];
  Result results[THREADS];
  for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_create(&threads[i], NULL, compile_alone, &results[i]), 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert_non_null(results[0].bytes);
  for (int i = THREADS; i--;) {
    assert_int_equal(results[i].size, results[0].size);
    assert_memory_equal(results[i].bytes, results[0].bytes, results[0].size);
    belay_free(results[i].bytes);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_is_built_is_printed),
      cmocka_unit_test(a_built_module_compiles_like_its_text_and_stays_unchanged),
      cmocka_unit_test(source_lines_make_a_line_table),
      cmocka_unit_test(errors_in_text_have_a_place),
      cmocka_unit_test(warnings_and_write_errors_reach_the_caller),
      cmocka_unit_test(the_first_misuse_is_the_error),
      cmocka_unit_test(random_use_gives_an_object_or_an_input_error),
      cmocka_unit_test(a_module_can_grow_after_compiling),
      cmocka_unit_test(the_builder_adds_to_a_module_that_was_read),
      cmocka_unit_test(linking_resolves_names_and_keeps_handles),
      cmocka_unit_test(linking_keeps_what_the_collector_is_told),
      cmocka_unit_test(contexts_work_on_separate_threads),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
