/* Every kind of indirect transfer. */
#include <execinfo.h>
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static jmp_buf place;
static volatile int sink;

APART void leave(void) { longjmp(place, 1); }
APART int twice(int x) { return 2 * x; }
int (*volatile chosen)(int) = twice;
APART int pass_on(int x) { return chosen(x + 1); }

APART int choose(int x) {
  switch (x) {
  case 0: return sink;
  case 1: return twice(x) + 1;
  case 2: sink = 5; return 2;
  case 3: return pass_on(x) * 3;
  case 4: sink++; return 9;
  case 5: sink *= 3; return sink;
  default: return 0;
  }
}

APART int interpret(const char *code) {
  static void *const handlers[] = {&&stop, &&add, &&double_it};
  int value = 0;
  goto *handlers[*code++ - '0'];
add:
  value++;
  goto *handlers[*code++ - '0'];
double_it:
  value *= 2;
  goto *handlers[*code++ - '0'];
stop:
  return value;
}

/* The unwinder and __builtin_return_address must both see through a signature. */
APART int agree(void) {
  void *frames[4];
  return backtrace(frames, 4) > 2 && frames[1] == __builtin_return_address(0);
}

int main(void) {
  if (!setjmp(place)) leave();
  int sum = 0;
  for (int i = 0; i < 7; i++) sum += choose(i);
  printf("%d %d %d\n", sum, interpret("12120"), agree());
}
