/* As much of cmocka as the JIT's tests use, for the hosts that it is not installed for. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define fail_msg(...) (fprintf(stderr, __VA_ARGS__), fprintf(stderr, " at %s:%d\n", __FILE__, __LINE__), exit(1))
#define fail() fail_msg("a failure")
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("not true: %s", #condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_int_equal(a, b) assert_true((a) == (b))
#define assert_ptr_equal(a, b) assert_true((a) == (b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)

struct CMUnitTest {
  void (*run)(void **state);
};

static inline int run_all(const struct CMUnitTest *tests, size_t count) {
  for (size_t i = 0; i < count; i++) tests[i].run(NULL);
  return 0;
}

#define cmocka_unit_test(function) ((struct CMUnitTest){function})
#define cmocka_run_group_tests(tests, setup, teardown) run_all(tests, sizeof(tests) / sizeof *(tests))
