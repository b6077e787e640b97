/* buffer_printf does the common directives itself, and must agree with libc. */
#include "support/buffer.h"

#include <inttypes.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define COMPARE(buffer, ...)                                                                                           \
  do {                                                                                                                 \
    char expected[400];                                                                                                \
    size_t start = (buffer)->size, length = (size_t)snprintf(expected, sizeof expected, __VA_ARGS__);                  \
    buffer_printf(buffer, __VA_ARGS__);                                                                                \
    assert_int_equal((buffer)->size - start, length);                                                                  \
    assert_string_equal((const char *)(buffer)->bytes + start, expected);                                              \
  } while (0)

static void formats_match_libc(void **state) {
  (void)state;
  Trap trap = {.context = NO_POSITION};
  Arena arena = {.trap = &trap};
  Buffer buffer = {.arena = &arena};
  if (TRAP_CAUGHT(&trap)) fail();
  COMPARE(&buffer, "%s", "");
  COMPARE(&buffer, "%%%cmm%d, 100%%", 'x', 15);
  COMPARE(&buffer, "%u %u %u %u", 0U, 9U, 10U, UINT_MAX);
  COMPARE(&buffer, "%d %d %d", INT_MIN, -1, INT_MAX);
  COMPARE(&buffer, "%" PRId64 " %" PRIu64 " %lld %llu %ld", INT64_MIN, UINT64_MAX, LLONG_MIN, ULLONG_MAX, LONG_MAX);
  COMPARE(&buffer, "%s %u, and then %#lx %+d %.*s %200u", "plain", 1U, 255UL, 3, 2, "abc", 7U);
  arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(formats_match_libc)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
