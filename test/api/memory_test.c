/* Fails each of the library's allocations in turn. The linker sends them here, by --wrap. */
#include "belay/jit.h"
#include "sample.h"

#include <stdlib.h>

static long allocations_left, blocks_held;

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void __real_free(void *memory);

static bool is_refused(void) { return allocations_left-- == 0; }

static void *counted(void *memory) {
  blocks_held += memory != NULL;
  return memory;
}

void *__wrap_malloc(size_t size) { return is_refused() ? NULL : counted(__real_malloc(size)); }
void *__wrap_calloc(size_t count, size_t size) { return is_refused() ? NULL : counted(__real_calloc(count, size)); }

void *__wrap_realloc(void *old, size_t size) {
  if (!old) return __wrap_malloc(size);
  return is_refused() ? NULL : __real_realloc(old, size);
}

void __wrap_free(void *memory) {
  blocks_held -= memory != NULL;
  __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

/* A long function with new types in it, so that arenas run out in the middle of each stage. */
static void add_bulk(const Sample *s) {
  belay_value *function = sample_function(s, "bulk", s->i32, TYPES(s->i32, s->pointer, s->reference));
  belay_set_gc(function, "statepoint-example");
  belay_value *sum = belay_param(function, 0);
  for (unsigned i = 0; i < 400; i++) {
    belay_block *next = belay_append_block(function);
    belay_build_call(s->builder, belay_function_type(s->nothing, NULL, 0, false), belay_param(function, 1), NULL, 0);
    belay_value *address = belay_build_gep(s->builder, belay_array_type(s->i32, i), belay_param(function, 2), &sum, 1);
    sum = belay_build_add(s->builder, sum, belay_build_load(s->builder, s->i32, address));
    belay_build_br(s->builder, next);
    belay_position_at_end(s->builder, next);
  }
  belay_build_ret(s->builder, sum);
}

/* Builds, prints, reads, compiles and dumps. Gives the status of the context's diagnostic. */
static belay_status use_everything(void) {
  Sample s = sample_build("x86_64-linux-gnu");
  add_bulk(&s);
  char *text = NULL, *dump = NULL;
  void *object = NULL;
  size_t size = 0;
  bool failed = belay_verify(s.module) || belay_print(s.module, &text) ||
                belay_set_option(s.context, "rewrite-statepoints", NULL) ||
                belay_set_option(s.context, "gc-map", "both") ||
                belay_compile(belay_module_read(s.context, "text", text, strlen(text)), &object, &size) ||
                belay_dump_maps(s.context, "object", object, size, &dump) ||
                belay_set_option(s.context, "filetype", "asm") || belay_compile(s.module, NULL, NULL);
  belay_status status = belay_diagnostic_status(belay_error(s.context));
  if (status && status != BELAY_ERROR_MEMORY) print_error("%s", belay_diagnostic_text(belay_error(s.context)));
  assert_int_equal(failed, status != BELAY_OK);
  belay_free(text);
  belay_free(dump);
  belay_free(object);
  belay_context_destroy(s.context);
  return status;
}

/* Loads a function that has a safepoint, and calls it. */
static belay_status use_the_jit(void) {
  static const char text[] = "declare i32 @getpid()\n"
                             "define ptr addrspace(1) @same(ptr addrspace(1) %r) gc \"coreclr\" {\n"
                             "  call i32 @getpid()\n  ret ptr addrspace(1) %r\n}";
  belay_jit *jit = belay_jit_create(BELAY_JIT_GDB);
  if (!jit) return BELAY_ERROR_MEMORY;
  belay_context *context = belay_context_create();
  bool failed = belay_set_option(context, "rewrite-statepoints", NULL) ||
                belay_set_option(context, "gc-map", "compact") ||
                !belay_jit_add(jit, belay_module_read(context, "text", text, strlen(text)));
  belay_status status = belay_diagnostic_status(belay_error(context));
  assert_int_equal(failed, status != BELAY_OK);
  if (!failed) assert_ptr_equal(((void *(*)(void *))belay_jit_lookup(jit, "same"))(jit), jit);
  belay_context_destroy(context);
  belay_jit_destroy(jit);
  return status;
}

static void fail_each_allocation(belay_status (*use)(void)) {
  long failing = 0;
  for (;; failing++) {
    allocations_left = failing;
    blocks_held = 0;
    belay_status status = use();
    assert_int_equal(blocks_held, 0);
    assert_int_equal(status, allocations_left < 0 ? BELAY_ERROR_MEMORY : BELAY_OK);
    if (allocations_left >= 0) break;
  }
  assert_true(failing > 5);
}

static void any_allocation_of_the_compiler_may_fail(void **state) {
  (void)state;
  fail_each_allocation(use_everything);
}

static void any_allocation_of_the_jit_may_fail(void **state) {
  (void)state;
  allocations_left = -1;
  assert_int_equal(use_the_jit(), BELAY_OK); /* The process keeps one empty region from now on. */
  fail_each_allocation(use_the_jit);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_of_the_compiler_may_fail),
                                     cmocka_unit_test(any_allocation_of_the_jit_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
