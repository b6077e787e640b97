/* What needs more than one instruction, or a frame of its own kind. Each result is printed, to be compared. */
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
#define MODEL(name) __attribute__((tls_model(name)))

__thread int general MODEL("global-dynamic") = 1;
static __thread int local MODEL("local-dynamic") = 2;
__thread int initial MODEL("initial-exec") = 3;
static __thread int fixed MODEL("local-exec") = 4;

OPAQUE static int step_thread_locals(int by) {
  return (general += by) + (local += by) + (initial += by) + (fixed += by);
}

static unsigned char byte;
static unsigned short half;
static unsigned word;
static uint64_t wide;
static unsigned __int128 pair;

static void *contend(void *bit) {
  for (int i = 0; i < 20001; i++) {
    __atomic_fetch_add(&byte, 3, __ATOMIC_SEQ_CST);
    step_thread_locals(__atomic_fetch_sub(&half, 5, __ATOMIC_SEQ_CST));
    step_thread_locals(__atomic_fetch_xor(&word, (uintptr_t)bit, __ATOMIC_SEQ_CST));
    __atomic_fetch_or(&wide, (uintptr_t)bit << 40, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&pair, UINT64_MAX, __ATOMIC_SEQ_CST);
  }
  return NULL;
}

OPAQUE static void atomics(void) {
  pthread_t threads[2];
  __atomic_store_n(&pair, (unsigned __int128)7 << 70, __ATOMIC_SEQ_CST);
  __atomic_store_n(&word, 64, __ATOMIC_SEQ_CST);
  for (uintptr_t i = 0; i < 2; i++) pthread_create(&threads[i], NULL, contend, (void *)(i + 1));
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  unsigned __int128 both = __atomic_load_n(&pair, __ATOMIC_SEQ_CST);
  printf("%d %d %u %lx %lx %lx\n", byte, half, word, wide, (uint64_t)(both >> 64), (uint64_t)both);
  for (unsigned char expected = 0, i = 0; i < 2; i++)
    printf("%d\n", __atomic_compare_exchange_n(&byte, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  printf("%d %d\n", __atomic_exchange_n(&byte, 1, __ATOMIC_SEQ_CST), step_thread_locals(10));
}

OPAQUE long double extended(long double a, long double b, int i, uint64_t u, float f) {
  printf("%La %La %La %La %La\n", a + b, a - b, a * b, a / b, __builtin_sqrtl(__builtin_fabsl(a)));
  printf("%d %d %d %d %La\n", a < b, a >= b, a == b, __builtin_isunordered(a, b), __builtin_copysignl(-a, b));
  printf("%La %La %La %a %a %a %a\n", (long double)i, (long double)u, (long double)f, (double)a, (float)a, (double)u,
         (float)u);
  printf("%d %ld %lu %lu\n", (int)a, (long)a, (uint64_t)((long double)u - 1), (uint64_t)(f * 0x1p62));
  return a > 0 ? a : b;
}

OPAQUE static _Complex long double swapped(long double a, long double b) { return __builtin_complex(b, a); }

OPAQUE static double variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--) sum = sum * 2 + va_arg(list, long) + va_arg(list, double) + (double)va_arg(list, long double);
  va_end(list);
  return sum;
}

OPAQUE long fill(char *memory, size_t size, uintptr_t alignment, long a, long b, long c, long d, long e) {
  memset(memory, 1, size);
  return (long)((uintptr_t)memory % alignment) + a + b + c + d + e;
}

OPAQUE long frames(size_t size, long a, long b, long c, long d, long e, long on_stack) {
  _Alignas(128) char aligned[70000];
  long sum = fill(aligned, sizeof aligned, 128, a, b, c, d, e);
  for (int i = 1; i < 4; i++) {
    char varying[size * i];
    char *more = __builtin_alloca_with_align(size, 8 * 64);
    sum +=
        fill(varying, size * i, 16, a, b, c, d, e) + fill(more, size, 64, a, b, c, d, e) + varying[0] + more[size - 1];
  }
  return sum + on_stack + aligned[0];
}

OPAQUE int in_red_zone(unsigned i) {
  volatile int numbers[50];
  for (int n = 0; n < 50; n++) numbers[n] = n * n;
  return numbers[i % 50];
}

OPAQUE int dispatch(const char *program) {
  static void *const labels[] = {&&stop, &&add, &&twice};
  int value = 0;
  void *first = *program ? &&add : &&stop;
  goto *first;
add:
  value += 3;
  goto *labels[(int)*program++];
twice:
  value *= 2;
  goto *labels[(int)*program++];
stop:
  return value;
}

int main(int count, char **arguments) {
  (void)arguments;
  atomics();
  printf("%La\n", extended(-7.9L * count, 1 / 3.0L, -count, UINT64_MAX - 2000 * count, 2.5F));
  printf("%La\n", extended(0x1p30L + 0.75L, __builtin_nanl(""), INT32_MAX, 5, 0.1F));
  _Complex long double z = swapped(count, 2 * count);
  printf("%La %La\n", __real__ z, __imag__ z);
#define THREE(n) n##L, n##.5, n##.25L
  printf("%a\n", variadic(9, THREE(1), THREE(2), THREE(3), THREE(4), THREE(5), THREE(6), THREE(7), THREE(8), THREE(9)));
  printf("%ld %d %d\n", frames(5000 * count + 1, 1, 2, 3, 4, 5, 6), in_red_zone(48 + count), dispatch("\2\1\2"));
}
