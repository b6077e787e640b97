/* What takes a snippet, on whichever target has it. */
#include <stdio.h>

#if defined __x86_64__
#include <immintrin.h>

static int check_target(void) {
  void *__seg_fs *self = 0;
  static _Thread_local short half;
  short __seg_fs *near = (short __seg_fs *)((char *)&half - (char *)*self);
  *near = 513;
  return *self == __builtin_thread_pointer() && *(volatile short *)&half == 513 && *(char __seg_fs *)near == 1;
}

/* Not every processor has these, so they are only assembled. */
__attribute__((target("sha,rdrnd"))) __m128i hash(__m128i a, __m128i b, unsigned *random) {
  _rdrand32_step(random);
  return _mm_sha256rnds2_epu32(_mm_sha1rnds4_epu32(a, b, 2), a, b);
}
#else
#ifdef __aarch64__
register unsigned long kept __asm__("x20");
#define THREAD_POINTER() (void *)__builtin_arm_rsr64("TPIDR_EL0")
#else
static volatile unsigned long kept; /* clang lets ARM name no register but sp. */
#define THREAD_POINTER() __builtin_thread_pointer()
#endif

static int check_target(void) {
  unsigned long old = kept;
  kept = 77;
  fflush(stdout);
  unsigned long found = kept;
  kept = old;
  return found == 77 && THREAD_POINTER() == __builtin_thread_pointer();
}
#endif

#ifdef __aarch64__
static int jumps_back(int count) { return count + 41; }
#else
static void *buffer[5];
__attribute__((noinline)) static void jump(double a, double b) {
  printf("%g\n", a * b);
  __builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) static int jumps_back(int count) {
  volatile int visits = count;
  if (__builtin_setjmp(buffer)) return visits + 40 * count;
  visits++;
  jump(count, 2.5);
  return 0;
}
#endif

int main(int count, char **arguments) {
  (void)arguments;
  printf("%d %d\n", check_target(), jumps_back(count));
}
