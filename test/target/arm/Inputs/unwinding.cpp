// Compiled by clang into belay's input. Each kind of frame overwrites the preserved registers and then throws.
#include <alloca.h>
#include <cstdarg>

#define NOINLINE __attribute__((noinline))

volatile int integers[8] = {1, 2, 3, 4, 5, 6, 7, 8}, others[8];
volatile double doubles[8] = {1, 2, 3, 4, 5, 6, 7, 8}, other_doubles[8];
void *volatile escaped;

NOINLINE static void raise_with(void *memory) {
  escaped = memory;
  if (integers[0]) throw 42;
}

template <int INTEGERS, int DOUBLES> __attribute__((always_inline)) inline void raise_while_holding(void *memory) {
  int held[INTEGERS + 1];
  double held_doubles[DOUBLES + 1];
  for (int i = 0; i < INTEGERS; i++) held[i] = others[i];
  for (int i = 0; i < DOUBLES; i++) held_doubles[i] = other_doubles[i];
  raise_with(memory);
  for (int i = 0; i < INTEGERS; i++) others[i] = held[i];
  for (int i = 0; i < DOUBLES; i++) other_doubles[i] = held_doubles[i];
  escaped = nullptr;
}

template <int BYTES, int ALIGNMENT, int INTEGERS, int DOUBLES> NOINLINE void fixed() {
  alignas(ALIGNMENT) char bytes[BYTES];
  raise_while_holding<INTEGERS, DOUBLES>(bytes);
}

template <int ALIGNMENT> NOINLINE void dynamic() {
  alignas(ALIGNMENT) char bytes[16];
  escaped = bytes;
  raise_while_holding<8, 8>(alloca(integers[6]));
}

NOINLINE void variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  raise_while_holding<3, 1>(&list);
}

NOINLINE bool survives(void (*function)()) {
  int held[8];
  double held_doubles[8];
  for (int i = 0; i < 8; i++) held[i] = integers[i], held_doubles[i] = doubles[i];
  try {
    function();
  } catch (int code) {
    for (int i = 0; i < 8; i++) code += held[i] != i + 1 || held_doubles[i] != i + 1;
    return code == 42;
  }
  return false;
}

int main() {
  void (*const functions[])() = {[] { raise_while_holding<0, 0>(nullptr); },
                                 fixed<4, 4, 1, 0>,
                                 fixed<252, 4, 8, 8>,
                                 fixed<260, 4, 2, 3>,
                                 fixed<508, 4, 0, 1>,
                                 fixed<512, 4, 0, 0>,
                                 fixed<516, 4, 5, 0>,
                                 fixed<100000, 4, 8, 8>,
                                 fixed<64, 64, 4, 2>,
                                 dynamic<4>,
                                 dynamic<128>,
                                 [] { variadic(1, 2), escaped = nullptr; }};
  int number = 1;
  for (auto function : functions) {
    if (!survives(function)) return number;
    number++;
  }
}
