/* Frames of each shape: none, opened late, with saved floats, variadic, dynamic, realigned, and left by a tail call. */
#include <stdarg.h>

#define APART __attribute__((noinline))
static volatile int sink = 42;

APART int leaf(volatile void *pointer) { return sink + !pointer; }

APART int late(int value) { return value > 2 ? leaf(0) + leaf(&sink) + value : value; }

APART double floats(double a, double b) { return leaf(0) * a + leaf(&sink) * b; }

APART int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  int first = va_arg(list, int);
  va_end(list);
  return first + leaf(0);
}

APART int dynamic(int count) {
  volatile char bytes[count];
  return leaf(bytes) + count;
}

APART int realigned(void) {
  _Alignas(64) volatile char bytes[64];
  return leaf(bytes) + 1;
}

APART int start(int count) {
  sink = late(count) + late(count + 5) + (int)floats(count, 2) + variadic(1, count) + dynamic(count) + realigned();
  return late(sink);
}

int main(int count, char **arguments) {
  int kept = leaf(arguments);
  return start(count) == kept;
}
