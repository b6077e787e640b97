/* A program for a debugger to look into. The tests name its lines by the comments on them. */
#include <stdio.h>

enum color { RED = -1, GREEN, BLUE = 7 };
typedef struct point {
  int x;
  double y;
  const char *name;
  unsigned flag : 1, small : 5;
  enum color color;
  short row[2][2];
  union {
    char letter;
    unsigned char code;
  };
  struct point *next;
} point;

point origin = {1, 2.5, "origin", 1, 17, BLUE, {{1, 2}, {3, 4}}, {'A'}, 0};
static long counter = 40;
_Thread_local int per_thread = 9;

__attribute__((noinline)) int observe(int value) {
  __asm__ volatile("" ::: "memory");
  return value + (int)++counter;
}

static inline __attribute__((always_inline)) int twice(int operand) {
  int seen = observe(operand); /* in twice */
  return seen + operand;
}

__attribute__((noinline)) int measure(const point *p, int scale) {
  static int calls;
  int total = p->x * scale; /* first of measure */
  calls++;
  for (int i = 0; i < scale; i++) {
    int step = twice(i + 10);
    total += step; /* in the loop */
  }
  return total + calls + p->x;
}

int main(int count, char **arguments) {
  point local = origin;
  int lengths[count + 2], unused;
  local.x = 6;
  for (int i = 0; i < count + 2; i++) lengths[i] = i * i;
  int result = measure(&local, count + 2); /* the call */
  printf("%d %d %d %d\n", result, lengths[count], per_thread, arguments != 0);
  return 0;
}
