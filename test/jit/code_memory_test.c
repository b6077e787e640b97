/* Where images lie, and what becomes of that memory. */
#include "session.h"

#include <sys/resource.h>
#include <sys/wait.h>

static void assert_access(const void *address, const char *expected) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[1000];
  while (fgets(line, sizeof line, maps)) {
    char *rest;
    uintptr_t start = (uintptr_t)strtoull(line, &rest, 16), end = (uintptr_t)strtoull(rest + 1, &rest, 16);
    if ((uintptr_t)address - start >= end - start) continue;
    assert_memory_equal(rest + 1, expected, 3);
    fclose(maps);
    return;
  }
  fail();
}

static void code_is_not_writable(void **state) {
  (void)state;
  Session session = open_session(0);
  add(session, "@variable = global i32 1, align 65536  @zeros = common global [9000 x i8] zeroinitializer\n"
               "define void @f() { ret void }");
  assert_access(belay_jit_lookup(session.jit, "f"), "r-x");
  assert_access(belay_jit_lookup(session.jit, "variable"), "rw-");
  assert_access((char *)belay_jit_lookup(session.jit, "zeros") + 8999, "rw-");
  assert_int_equal((uintptr_t)belay_jit_lookup(session.jit, "variable") % 65536, 0);
  close_session(session);
}

static belay_image *add_numbered(Session session, int number) {
  char text[200];
  snprintf(text, sizeof text,
           "@n = internal global i32 %d  @zero = internal global i32 0\n"
           "define i32 @f() { %%n = load volatile i32, ptr @n  %%z = atomicrmw add ptr @zero, i32 1 monotonic\n"
           "  %%r = add i32 %%n, %%z  ret i32 %%r }",
           number);
  return add(session, text);
}

static int run(const belay_image *image) { return ((int (*)(void))belay_image_lookup(image, "f"))(); }
static uintptr_t page_of(const belay_image *image) { return (uintptr_t)belay_image_lookup(image, "f") / 4096; }

static void images_share_pages(void **state) {
  (void)state;
  enum { COUNT = 200 };
  Session session = open_session(0);
  belay_image *images[COUNT];
  int pages = 0;
  for (int i = 0; i < COUNT; i++) {
    images[i] = add_numbered(session, i);
    pages += !i || page_of(images[i]) != page_of(images[i - 1]);
  }
  assert_true(pages < COUNT / 20);
  for (int i = 0; i < COUNT; i++) assert_int_equal(run(images[i]), i);
  close_session(session);
}

/* A region holds 32 of these. Each must find its variables as the module says, whoever had the place before. */
static void freed_memory_is_used_again(void **state) {
  (void)state;
  Session session = open_session(0);
  uintptr_t lowest = UINTPTR_MAX, highest = 0;
  for (int i = 0; i < 200; i++) {
    belay_image *large = add(session, "@table = constant [4000 x i8] zeroinitializer"),
                *image = add_numbered(session, i);
    assert_int_equal(run(image), i);
    if (page_of(image) < lowest) lowest = page_of(image);
    if (page_of(image) > highest) highest = page_of(image);
    belay_jit_remove(large);
    belay_jit_remove(image);
  }
  assert_true(highest - lowest <= 64);
  close_session(session);
}

static void a_huge_image_has_a_region_of_its_own(void **state) {
  (void)state;
  Session session = open_session(0);
  add(session, "@heap = global [100000000 x i8] zeroinitializer\n"
               "define i32 @f() { %last = getelementptr i8, ptr @heap, i32 99999999\n"
               "  %old = atomicrmw add ptr %last, i8 1 monotonic  %r = zext i8 %old to i32  ret i32 %r }");
  assert_int_equal(call(session, "f"), 0);
  assert_int_equal(call(session, "f"), 1);
  close_session(session);
}

/* Runs `child` in a copy of the process, once the parent has done `parent`. */
static void fork_and_run(Session session, void (*parent)(Session), bool (*child)(Session)) {
  int ends[2], status;
  assert_int_equal(pipe(ends), 0);
  pid_t process = fork();
  if (!process) _exit(close(ends[1]) || read(ends[0], &status, 1) || !child(session));
  if (parent) parent(session);
  close(ends[1]);
  close(ends[0]);
  assert_int_equal(waitpid(process, &status, 0), process);
  assert_int_equal(status, 0);
}

static belay_image *original;

static void overwrite_original(Session session) {
  belay_jit_remove(original);
  for (int i = 0; i < 40; i++) belay_jit_remove(add(session, "@table = constant [4000 x i8] zeroinitializer"));
  original = add_numbered(session, 2);
}

static bool use_original(Session session) { return run(original) == 1 && run(add_numbered(session, 3)) == 3; }

static void a_fork_parts_the_code(void **state) {
  (void)state;
  Session session = open_session(0);
  original = add_numbered(session, 1);
  fork_and_run(session, overwrite_original, use_original);
  assert_int_equal(run(original), 2);
  close_session(session);
}

static bool close_all_and_add(Session session) {
  for (int descriptor = 3; descriptor < 100; descriptor++) close(descriptor);
  FILE *files[10];
  for (int i = 0; i < 10; i++) files[i] = tmpfile();
  bool is_right = use_original(session);
  for (int i = 0; i < 10; i++) is_right &= fgetc(files[i]) == EOF;
  return is_right;
}

static bool add_without_files(Session session) {
  return !setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) && use_original(session);
}

static void the_process_may_close_or_forbid_files(void **state) {
  (void)state;
  Session session = open_session(0);
  original = add_numbered(session, 1);
  fork_and_run(session, NULL, close_all_and_add);
  fork_and_run(session, NULL, add_without_files);
  close_session(session);
}

static void thread_locals_need_no_key_each(void **state) {
  (void)state;
  Session session = open_session(0);
  for (int i = 0; i < 1100; i++) {
    add(session, "@own = internal thread_local global i32 7\n"
                 "define i32 @f() { %old = atomicrmw add ptr @own, i32 1 monotonic  ret i32 %old }");
    if (i % 50 == 0) assert_int_equal(call(session, "f"), 7);
  }
  close_session(session);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(freed_memory_is_used_again),
      cmocka_unit_test(code_is_not_writable),
      cmocka_unit_test(images_share_pages),
      cmocka_unit_test(a_huge_image_has_a_region_of_its_own),
      cmocka_unit_test(a_fork_parts_the_code),
      cmocka_unit_test(the_process_may_close_or_forbid_files),
      cmocka_unit_test(thread_locals_need_no_key_each),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
