/* Modules, their symbols, and the process around them. */
#include "session.h"

static void later_modules_use_earlier_ones(void **state) {
  (void)state;
  Session session = open_session(0);
  belay_image *first = add(session, "@count = global i32 40\n"
                                    "@own = internal global i32 1\n"
                                    "@shared = linkonce_odr global i32 1\n"
                                    "define i32 @get() { ret i32 1 }");
  belay_image *second = add(session, "@count = external dso_local global i32\n"
                                     "@shared = linkonce_odr dso_local global i32 9\n"
                                     "@absent = extern_weak global i8\n"
                                     "declare dso_local i32 @get()\n"
                                     "define i32 @sum() {\n"
                                     "  %a = load i32, ptr @count  %b = call i32 @get()  %c = load i32, ptr @shared\n"
                                     "  %d = ptrtoint ptr @absent to i32\n"
                                     "  %ab = add i32 %a, %b  %cd = add i32 %c, %d  %all = add i32 %ab, %cd\n"
                                     "  ret i32 %all }");
  assert_int_equal(call(session, "sum"), 42);
  assert_null(belay_jit_lookup(session.jit, "own"));
  assert_int_equal(*(int *)belay_image_lookup(first, "own"), 1);
  assert_null(belay_image_lookup(second, "own"));

  belay_image *third = add(session, "define i32 @get() { ret i32 2 }");
  assert_int_equal(call(session, "get"), 2);
  assert_int_equal(call(session, "sum"), 42);
  belay_jit_remove(second);
  assert_null(belay_jit_lookup(session.jit, "sum"));
  belay_jit_remove(third);
  assert_int_equal(call(session, "get"), 1);
  close_session(session);
}

static void hidden_names_come_back_after_the_table_grows(void **state) {
  (void)state;
  Session session = open_session(0);
  belay_image *images[100];
  for (int i = 0; i < 100; i++) {
    char text[100];
    snprintf(text, sizeof text, "@g%d = global i8 0 define i32 @f() { ret i32 %d }", i, i);
    images[i] = add(session, text);
  }
  for (int i = 100; i--; belay_jit_remove(images[i])) assert_int_equal(call(session, "f"), i);
  close_session(session);
}

static int events[4], event_count;
static void note(int event) { events[event_count++] = event; }

static void constructors_and_destructors_run(void **state) {
  (void)state;
  Session session = open_session(0);
  belay_jit_set_resolver(session.jit, resolve_one, (void *)note);
  add(session,
      "@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [\n"
      "  {i32, ptr, ptr} {i32 65535, ptr @two, ptr null}, {i32, ptr, ptr} {i32 7, ptr @one, ptr null}]\n"
      "@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @end, ptr null}]\n"
      "declare void @host(i32)\n"
      "define void @one() { call void @host(i32 1) ret void }\n"
      "define void @two() { call void @host(i32 2) ret void }\n"
      "define void @end() { call void @host(i32 3) ret void }");
  assert_int_equal(event_count, 2);
  close_session(session);
  assert_memory_equal(events, ((int[]){1, 2, 3, 0}), sizeof events);
}

static void the_process_supplies_the_rest(void **state) {
  (void)state;
  const char *text = "@text = constant [3 x i8] c\"17\\00\"\n"
                     "declare i32 @atoi(ptr)\n"
                     "define i32 @f() {\n"
                     "  %n = call i32 @atoi(ptr @text)  %x = sitofp i32 %n to double  %y = frem double %x, 5.0\n"
                     "  %r = fptosi double %y to i32  ret i32 %r }";
  Session session = open_session(0), isolated = open_session(BELAY_JIT_ISOLATED);
  add(session, text);
  assert_int_equal(call(session, "f"), 2);
  assert_null(try_to_add(isolated, text));
  assert_error(isolated, "test.ll:2:13: error: 'atoi' is defined nowhere");
  assert_null(belay_jit_lookup(isolated.jit, "f"));
  close_session(session);
  close_session(isolated);
}

static void *compile_on_demand(const char *name, void *session) {
  if (strcmp(name, "outer") == 0)
    add(*(Session *)session, "declare i32 @inner()  define i32 @outer() { %n = call i32 @inner()  ret i32 %n }");
  if (strcmp(name, "inner") == 0) add(*(Session *)session, "define i32 @inner() { ret i32 8 }");
  return belay_jit_lookup(((Session *)session)->jit, name);
}

static void the_resolver_may_add_modules(void **state) {
  (void)state;
  Session session = open_session(BELAY_JIT_ISOLATED);
  belay_jit_set_resolver(session.jit, compile_on_demand, &session);
  add(session, "declare i32 @outer()  define i32 @f() { %n = call i32 @outer()  ret i32 %n }");
  assert_int_equal(call(session, "f"), 8);
  close_session(session);
}

static void unknown_flags_are_an_error(void **state) {
  (void)state;
  Session session = open_session(BELAY_JIT_ISOLATED | 64);
  assert_null(try_to_add(session, ""));
  assert_error(session, "belay: error: belay_jit_create: unknown flags 0x40");
  close_session(session);
}

static void errors_leave_the_jit_usable(void **state) {
  (void)state;
  Session session = open_session(0);
  assert_null(try_to_add(session, "define i32 @f() { ret void }"));
  assert_error(session, "test.ll:1:");
#ifdef __x86_64__
  assert_null(try_to_add(session, "target triple = \"aarch64-linux-gnu\""));
  assert_error(session, "belay: error: the module is for aarch64");
#endif
  add(session, "");
  add(session, "define internal i32 @chosen() { ret i32 5 }\n"
               "define internal ptr @choose() { ret ptr @chosen }\n"
               "@f = ifunc i32 (), ptr @choose");
  assert_int_equal(call(session, "f"), 5);
  close_session(session);
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *frame, void *count) {
  (void)frame;
  ++*(int *)count;
  return _URC_NO_REASON;
}

static int stack_depth(void) {
  int count = 0;
  _Unwind_Backtrace(count_frame, &count);
  return count;
}

static void the_unwinder_passes_through(void **state) {
  (void)state;
  Session session = open_session(0);
  belay_jit_set_resolver(session.jit, resolve_one, (void *)stack_depth);
  add(session, "declare i32 @host()\n"
               "define i32 @one() { %n = notail call i32 @host()  ret i32 %n }\n"
               "define i32 @two() section \"other\" { %n = notail call i32 @one()  ret i32 %n }");
  assert_true(call(session, "one") > 4);
  assert_int_equal(call(session, "two"), call(session, "one") + 1);
  close_session(session);
}

static int old_cell, new_cell;

static void move_root(void **root, void *unused) {
  (void)unused;
  if (*root == &old_cell) *root = &new_cell;
}

static void collect(void) { belay_visit_roots(belay_current_anchor(), move_root, NULL); }
BELAY_NATIVE_ENTRY(collect_entry, collect);
void collect_entry(void);

#ifdef __APPLE__
#define MAP_NAME "_LLVM_StackMaps"
#else
#define MAP_NAME "__LLVM_StackMaps"
#endif

static void roots_are_found_with_either_map(void **state) {
  (void)state;
#ifdef __arm__
  const char *formats[] = {"compact", NULL};
#else
  const char *formats[] = {"compact", "llvm", NULL};
#endif
  for (const char **format = formats; *format; format++) {
    Session session = open_session(0);
    belay_set_option(session.context, "rewrite-statepoints", NULL);
    belay_set_option(session.context, "function-sections", NULL);
    belay_set_option(session.context, "gc-map", *format);
    belay_jit_set_resolver(session.jit, resolve_one, (void *)collect_entry);
    belay_image *image = add(session, "declare void @host()\n"
                                      "define void @inner() gc \"statepoint-example\" { call void @host() ret void }\n"
                                      "define ptr addrspace(1) @keep(ptr addrspace(1) %p) gc \"statepoint-example\" {\n"
                                      "  call void @inner()  ret ptr addrspace(1) %p }");
    assert_ptr_equal(((int *(*)(int *))belay_jit_lookup(session.jit, "keep"))(&old_cell), &new_cell);
    assert_int_equal(belay_image_lookup(image, MAP_NAME) != NULL, **format == 'l');
    close_session(session);
  }
}

static void perf_is_told_the_names(void **state) {
  (void)state;
  if (IS_ON_WINDOWS) return;
  Session session = open_session(BELAY_JIT_PERF | BELAY_JIT_GDB);
  add(session, "define void @\"two\\0Alines\"() { ret void }");
  char path[40], line[100], *rest;
  snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
  FILE *map = fopen(path, "r");
  assert_non_null(fgets(line, sizeof line, map));
  fclose(map);
  unlink(path);
  assert_true(strtoull(line, &rest, 16) == (uintptr_t)belay_jit_lookup(session.jit, "two\nlines"));
  assert_true(strtoull(rest, &rest, 16) > 0);
  assert_string_equal(rest, " two?lines\n");
  close_session(session);
}

static void *count_up(void *function) {
  int last = 0;
  for (int i = 0; i < 1000; i++) last = ((int (*)(void))function)();
  return (void *)(intptr_t)last;
}

static void each_thread_has_its_own_variables(void **state) {
  (void)state;
  Session session = open_session(0);
  add(session, "@step = thread_local global i32 2, align 64");
  add(session, "@step = external thread_local global i32\n"
               "@count = internal thread_local(localexec) global i32 0\n"
               "define i32 @next() {\n"
               "  %count = call ptr @llvm.threadlocal.address(ptr @count)\n"
               "  %old = load i32, ptr %count  %step = load i32, ptr @step  %new = add i32 %old, %step\n"
               "  store i32 %new, ptr %count  ret i32 %new }");
  pthread_t thread;
  void *result;
  assert_int_equal(call(session, "next"), 2);
  assert_int_equal(pthread_create(&thread, NULL, count_up, belay_jit_lookup(session.jit, "next")), 0);
  pthread_join(thread, &result);
  assert_int_equal((intptr_t)result, 2000);
  assert_int_equal(call(session, "next"), 4);
  close_session(session);
}

static _Thread_local int process_count = 5;

static void *count_in_process(void *function) {
  process_count = 100;
  return ((int (*)(void))function)() == 101 && process_count == 101 ? NULL : "it is another thread's";
}

static void the_process_s_thread_locals_are_reached(void **state) {
  (void)state;
  if (IS_ON_WINDOWS) return;
  const char *text = "@host = external thread_local(initialexec) global i32\n"
                     "define i32 @next() {\n"
                     "  %old = load i32, ptr @host  %new = add i32 %old, 1  store i32 %new, ptr @host  ret i32 %new }";
  Session session = open_session(0);
  belay_jit_set_resolver(session.jit, resolve_one, &event_count);
  assert_null(try_to_add(session, text));
  assert_error(session, "test.ll:1:1: error: 'host' is thread-local here, and not in the process");
  belay_jit_set_resolver(session.jit, resolve_one, &process_count);
  add(session, text);
  run_threads(2, count_in_process, NULL, belay_jit_lookup(session.jit, "next"));
  assert_int_equal(call(session, "next"), 6);
  close_session(session);
}

static void exit_handlers_run_as_their_image_goes(void **state) {
  (void)state;
#ifdef __SANITIZE_THREAD__
  skip(); /* It takes over the registration, and forgets whose a handler is. */
#endif
  Session session = open_session(0);
  belay_jit_set_resolver(session.jit, resolve_one, (void *)note);
  belay_image *image = add(session, "declare void @host(i32)  declare i32 @atexit(ptr)\n"
                                    "define internal void @leave() { call void @host(i32 9) ret void }\n"
                                    "define i32 @f() { %r = call i32 @atexit(ptr @leave)  ret i32 %r }");
  event_count = 0;
  assert_int_equal(call(session, "f"), 0);
  belay_jit_remove(add(session, ""));
  assert_int_equal(event_count, 0);
  belay_jit_remove(image);
  assert_int_equal(event_count, 1);
  close_session(session);
}

static void entries_are_made_from_pointers(void **state) {
  (void)state;
  Session session = open_session(BELAY_JIT_ISOLATED);
  assert_null(belay_jit_add_native_entry(session.jit, session.context, "collect", NULL));
  assert_non_null(belay_jit_add_native_entry(session.jit, session.context, "collect", (void *)collect));
  belay_set_option(session.context, "gc-map", "compact");
  add(session, "declare void @collect()\n"
               "define ptr addrspace(1) @keep(ptr addrspace(1) %p) gc \"statepoint-example\" {\n"
               "  call void @collect()  ret ptr addrspace(1) %p }");
  assert_ptr_equal(((int *(*)(int *))belay_jit_lookup(session.jit, "keep"))(&old_cell), &new_cell);
  close_session(session);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(later_modules_use_earlier_ones),
      cmocka_unit_test(hidden_names_come_back_after_the_table_grows),
      cmocka_unit_test(constructors_and_destructors_run),
      cmocka_unit_test(the_process_supplies_the_rest),
      cmocka_unit_test(the_resolver_may_add_modules),
      cmocka_unit_test(unknown_flags_are_an_error),
      cmocka_unit_test(errors_leave_the_jit_usable),
      cmocka_unit_test(the_unwinder_passes_through),
      cmocka_unit_test(roots_are_found_with_either_map),
      cmocka_unit_test(perf_is_told_the_names),
      cmocka_unit_test(each_thread_has_its_own_variables),
      cmocka_unit_test(the_process_s_thread_locals_are_reached),
      cmocka_unit_test(exit_handlers_run_as_their_image_goes),
      cmocka_unit_test(entries_are_made_from_pointers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
