/* Stubs, patching, compiling on several threads, and compiled modules that are kept. */
#include "session.h"

#include <sched.h>
#include <stdatomic.h>

typedef struct Lazy {
  Session session;
  const char *text;
  atomic_int compilations;
} Lazy;

static void *compile_lazily(void *argument) {
  Lazy *lazy = argument;
  lazy->compilations++;
  return belay_image_lookup(add(lazy->session, lazy->text), "body");
}

static belay_image *add_stub(const char *name, Lazy *lazy) {
  belay_image *stub = belay_jit_add_stub(lazy->session.jit, lazy->session.context, name, compile_lazily, lazy);
  assert_non_null(stub);
  return stub;
}

#define PARITY(other, at_zero)                                                                                         \
  "declare i32 @" other "(i32)\n"                                                                                      \
  "define internal i32 @body(i32 %n) {\n  %done = icmp eq i32 %n, 0  br i1 %done, label %stop, label %go\n"            \
  "go: %less = sub i32 %n, 1  %r = call i32 @" other "(i32 %less)  ret i32 %r\nstop: ret i32 " at_zero " }"

static void functions_are_compiled_on_their_first_call(void **state) {
  (void)state;
  Session session = open_session(0);
  Lazy even = {session, PARITY("odd", "1"), 0}, odd = {session, PARITY("even", "0"), 0};
  belay_image *stub = add_stub("even", &even);
  add_stub("odd", &odd);
  int (*is_even)(int) = (int (*)(int))belay_jit_lookup(session.jit, "even");
  assert_int_equal(is_even(0), 1);
  assert_int_equal(odd.compilations, 0);
  assert_int_equal(is_even(11), 0);
  assert_int_equal(even.compilations + odd.compilations, 2);
  assert_int_equal(belay_image_redirect(stub, NULL), BELAY_OK);
  assert_int_equal(is_even(10), 1);
  assert_int_equal(even.compilations, 2);
  assert_int_equal(belay_image_redirect(add(session, ""), NULL), BELAY_ERROR_INPUT);
  close_session(session);
}

typedef double Mixture(int, double, int, int, int, int, int, int, int, int, double);

static void the_first_call_keeps_its_arguments(void **state) {
  (void)state;
  Session session = open_session(0);
  Lazy lazy = {session,
               "define internal double @body(i32 %a, double %x, i32, i32, i32 %d, i32, i32 %f, i32, i32, i32 %i,\n"
               "                             double %y) {\n"
               "  %ad = add i32 %a, %d  %fi = add i32 %f, %i  %n = add i32 %ad, %fi  %m = sitofp i32 %n to double\n"
               "  %xy = fdiv double %x, %y  %r = fadd double %m, %xy  ret double %r }",
               0};
  add_stub("f", &lazy);
  assert_true(((Mixture *)belay_jit_lookup(session.jit, "f"))(1, 1.0, 0, 0, 20, 0, 300, 0, 0, 4000, 4.0) == 4321.25);
  close_session(session);
}

/* Threads call a function that returns 1 or 2, until they have seen it change. */
typedef struct Race {
  int (*function)(void);
  void (*change)(struct Race *race, int result);
  belay_image *image;
  void *places[2];
  atomic_int last_seen;
  atomic_bool is_over;
} Race;

static void *keep_calling(void *argument) {
  for (Race *race = argument; !race->is_over; sched_yield()) {
    for (int i = 0; i < 1000; i++) {
      int result = race->function();
      if (result != 1 && result != 2) return "a wrong result";
      race->last_seen = result;
    }
  }
  return NULL;
}

static void keep_changing(void *argument) {
  Race *race = argument;
  for (int round = 0; round < 40; round++) {
    while (race->last_seen != 1 + round % 2) sched_yield();
    race->change(race, 2 - round % 2);
  }
  race->is_over = true;
}

static void redirect(Race *race, int result) { belay_image_redirect(race->image, race->places[result - 1]); }

static void stubs_are_redirected_under_running_threads(void **state) {
  (void)state;
  Session session = open_session(0);
  add(session, "define i32 @one() { ret i32 1 }  define i32 @two() { ret i32 2 }");
  Lazy lazy = {session, "define internal i32 @body() { ret i32 1 }", 0};
  Race race = {.image = add_stub("f", &lazy),
               .change = redirect,
               .places = {belay_jit_lookup(session.jit, "one"), belay_jit_lookup(session.jit, "two")}};
  race.function = (int (*)(void))belay_jit_lookup(session.jit, "f");
  run_threads(3, keep_calling, keep_changing, &race);
  assert_int_equal(lazy.compilations, 1);
  close_session(session);
}

/* The patch point's code puts a constant in the register for results. */
static void patch(Race *race, int result) {
#if defined __x86_64__
  const uint8_t code[8] = {0x48, 0xc7, 0xc0, (uint8_t)result, 0, 0, 0, 0x90};
#elif defined __aarch64__
  const uint32_t code[] = {0x52800000 | (uint32_t)result << 5};
#else
  const uint32_t code[] = {0xe3a00000 | (uint32_t)result};
#endif
  assert_int_equal(belay_image_patch(race->image, race->places[0], code, sizeof code), BELAY_OK);
}

static void patch_points_change_under_running_threads(void **state) {
  (void)state;
  Session session = open_session(0);
  Race race = {.change = patch};
  race.image =
      add(session, "define i32 @f() {\n"
                   "  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 6, i32 0)\n"
                   "  %r = call i32 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i32(i64 7, i32 8,\n"
                   "                                                                  ptr null, i32 0)\n"
                   "  ret i32 %r }");
  race.function = (int (*)(void))belay_jit_lookup(session.jit, "f");
  race.places[0] = belay_image_patch_point(race.image, 7);
  assert_null(belay_image_patch_point(race.image, 8));
  assert_int_equal(belay_image_patch(race.image, &race, "", 1), BELAY_ERROR_INPUT);
  assert_int_equal(belay_image_patch(race.image, race.places[0], "", SIZE_MAX), BELAY_ERROR_INPUT);
  patch(&race, 1);
  run_threads(3, keep_calling, keep_changing, &race);
  close_session(session);
}

static atomic_int additions;

static void *add_call_and_remove(void *jit) {
  Session session = {belay_context_create(), jit};
  const char *failure = NULL;
  for (int i = 0; i < 50 && !failure; i++) {
    int number = additions++;
    char text[300], name[20];
    snprintf(name, sizeof name, "f%d", number);
    snprintf(text, sizeof text,
             "@own = internal thread_local global i32 %d  declare i32 @zero()\n"
             "define i32 @%s() gc \"statepoint-example\" {\n"
             "  %%z = call i32 @zero()  %%n = load volatile i32, ptr @own  %%r = add i32 %%z, %%n  ret i32 %%r }",
             number, name);
    belay_image *image = try_to_add(session, text);
    if (!image || ((int (*)(void))belay_jit_lookup(jit, name))() != number) failure = "a function is wrong";
    if (i % 2) belay_jit_remove(image);
  }
  belay_context_destroy(session.context);
  return (void *)failure;
}

static void threads_compile_into_one_jit(void **state) {
  (void)state;
  Session session = open_session(BELAY_JIT_GDB);
  add(session, "define i32 @zero() { ret i32 0 }");
  run_threads(4, add_call_and_remove, NULL, session.jit);
  close_session(session);
}

static char *compile_to_keep(Session session, size_t *size) {
  static const char text[] =
      "@count = internal thread_local global i32 40  declare i32 @host()\n"
      "define i32 @f() gc \"statepoint-example\" {\n"
      "  %a = call i32 @host()  %b = load volatile i32, ptr @count  %r = add i32 %a, %b  ret i32 %r }";
  void *bytes;
  belay_module *module = belay_module_read(session.context, "test.ll", text, strlen(text));
  assert_int_equal(belay_jit_compile(module, &bytes, size), BELAY_OK);
  return bytes;
}

static int frames_above(void) { return (int)belay_visit_roots(belay_current_anchor(), NULL, NULL) + 1; }

static void a_compiled_module_is_loaded_later(void **state) {
  (void)state;
  Session first = open_session(0), second = open_session(BELAY_JIT_GDB);
  size_t size;
  char *bytes = compile_to_keep(first, &size);
  close_session(first);
  assert_null(belay_jit_load(second.jit, second.context, "kept", bytes, size));
  assert_error(second, "kept: error: 'host' is defined nowhere");
  belay_jit_add_native_entry(second.jit, second.context, "host", (void *)frames_above);
  assert_non_null(belay_jit_load(second.jit, second.context, "kept", bytes, size));
  belay_free(bytes);
  assert_int_equal(call(second, "f"), 42);
  close_session(second);
}

static void damaged_and_foreign_bytes_are_refused(void **state) {
  (void)state;
  Session session = open_session(0);
  belay_jit_set_resolver(session.jit, resolve_one, (void *)frames_above);
  size_t size;
  char *bytes = compile_to_keep(session, &size);
  for (size_t i = 8; i < size; i += 7) {
    bytes[i] ^= 4;
    assert_null(belay_jit_load(session.jit, session.context, "kept", bytes, size));
    bytes[i] ^= 4;
    assert_null(belay_jit_load(session.jit, session.context, "kept", bytes, i));
    assert_error(session, "kept: error: the compiled module is damaged or cut short");
  }
  assert_null(belay_jit_load(session.jit, session.context, "kept", "\177ELF", 4));
  assert_error(session, "kept: error: this is not a module that belay_jit_compile has compiled");
  assert_null(belay_jit_lookup(session.jit, "f"));
  belay_free(bytes);
  close_session(session);
}

static int first_version(void) { return 1; }
static int second_version(void) { return 2; }

typedef struct Versions {
  belay_image *stub;
  int count;
} Versions;

static void *compile_and_invalidate(void *argument) {
  Versions *versions = argument;
  if (versions->count++) return (void *)second_version;
  belay_image_redirect(versions->stub, NULL);
  return (void *)first_version;
}

static void code_that_is_invalidated_while_it_compiles_does_not_stay(void **state) {
  (void)state;
  Session session = open_session(0);
  Versions versions = {0};
  versions.stub = belay_jit_add_stub(session.jit, session.context, "f", compile_and_invalidate, &versions);
  assert_int_equal(call(session, "f"), 1);
  assert_int_equal(call(session, "f"), 2);
  close_session(session);
}

static void a_weak_definition_goes_with_the_image_that_holds_it(void **state) {
  (void)state;
  Session session = open_session(0);
  belay_image *holder = add(session, "@w = weak global i32 7");
  add(session, "@w = weak global i32 7  @other = global i32 0");
  belay_jit_remove(holder);
  add(session, "@w = weak global i32 7  define i32 @get() { %r = load i32, ptr @w  ret i32 %r }");
  assert_int_equal(call(session, "get"), 7);
  close_session(session);
}

#ifdef __linux__
static void *choose_version(void) { return (void *)first_version; }

static void *compile_chooser(void *argument) {
  Session *session = argument;
  add(*session, "@unrelated = global i32 0");
  return (void *)choose_version;
}

static void the_resolver_of_an_ifunc_may_use_the_jit(void **state) {
  (void)state;
  Session session = open_session(0), inner = {belay_context_create(), session.jit};
  assert_non_null(belay_jit_add_stub(session.jit, session.context, "choose", compile_chooser, &inner));
  add(session, "declare ptr @choose()  @f = ifunc i32 (), ptr @resolve\n"
               "define ptr @resolve() { %p = call ptr @choose()  ret ptr %p }");
  assert_int_equal(call(session, "f"), 1);
  belay_context_destroy(inner.context);
  close_session(session);
}
#endif

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_are_compiled_on_their_first_call),
      cmocka_unit_test(the_first_call_keeps_its_arguments),
      cmocka_unit_test(stubs_are_redirected_under_running_threads),
      cmocka_unit_test(patch_points_change_under_running_threads),
      cmocka_unit_test(threads_compile_into_one_jit),
      cmocka_unit_test(a_compiled_module_is_loaded_later),
      cmocka_unit_test(damaged_and_foreign_bytes_are_refused),
      cmocka_unit_test(code_that_is_invalidated_while_it_compiles_does_not_stay),
      cmocka_unit_test(a_weak_definition_goes_with_the_image_that_holds_it),
#ifdef __linux__
      cmocka_unit_test(the_resolver_of_an_ifunc_may_use_the_jit),
#endif
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
