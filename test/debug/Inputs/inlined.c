/* Code that the optimizer inlines, threads, rotates, unrolls and turns into selects. */
#include <stdio.h>

__attribute__((nomerge)) void observe(void);

typedef struct {
  int low, high;
} Range;

static int clamp(int value, Range range) {
  int result = value;
  if (value < range.low) result = range.low;
  if (value > range.high) result = range.high;
  observe();
  return result;
}

static Range widen(Range range, int by) {
  Range wider = {range.low - by, range.high + by};
  observe();
  return wider;
}

static int classify(int n) {
  int kind = 0;
  if (n % 3 == 0) kind = 1;
  if (kind) {
    observe();
    kind = 2;
  }
  observe();
  return kind;
}

__attribute__((noinline)) int total(int count, int limit) {
  int sum = 0, previous = -1;
  Range range = {0, limit};
  for (int i = 0; i < count; i++) {
    int clamped = clamp(i * 3 - 4, widen(range, i));
    observe();
    sum += clamped + classify(i) * previous;
    previous = clamped;
  }
  for (int round = 0; round < 3; round++) {
    int square = round * round + sum;
    observe();
    sum += square / 3;
  }
  int skipped = 0;
  for (int i = 0; i < count; i++) skipped += 2;
  observe();
  return sum + skipped + count + limit;
}

int main(int count, char **arguments) {
  (void)arguments;
  int first = total(count + 5, count + 7);
  observe();
  printf("%d\n", first + total(count, 2));
  return 0;
}
