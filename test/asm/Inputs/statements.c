/* Inline assembly as C headers write it. main returns the line of the first check that fails. */
#include <stdint.h>

#define CHECK(condition)                                                                                               \
  if (!(condition)) return __LINE__

#if defined __x86_64__
#define PICK(x64, a64, arm) x64
#elif defined __aarch64__
#define PICK(x64, a64, arm) a64
#else
#define PICK(x64, a64, arm) arm
#endif

// clang-format off
__asm__(".macro double_it reg\n" PICK("add \\reg, \\reg", "add \\reg, \\reg, \\reg", "add \\reg, \\reg") "\n.endm\n"
        ".pushsection .text.own, \"ax\"\n.type from_text, %function\nfrom_text:\n"
        PICK("jmp", "b", "b") " from_c\n.size from_text, .-from_text\n.popsection");
int from_text(void);
__attribute__((used)) static int from_c(void) { return 31; }

extern const int __start_listed[], __stop_listed[];
static volatile int one = 1;

__attribute__((noinline)) static int which_way(int n) {
  int seen;
  __asm__ goto(PICK("mov %1, %0; cmp $1, %1; je %l[one]; ja %l[more]", "mov %w0, %w1; cmp %w1, 1; b.eq %l[one]; b.hi %l[more]",
                    "mov %0, %1; cmp %1, #1; beq %l[one]; bhi %l[more]") : "=&r"(seen) : "r"(n) : "cc" : one, more);
  return seen;
one:
  return 10 + seen;
more:
  return 20 + seen;
}

__attribute__((naked)) static int bare(void) { __asm__(PICK("mov $5, %eax; ret", "mov w0, 5; ret", "mov r0, #5; bx lr")); }

static int on_every_target(void) {
  long a = one, b = 41, sum;
  __asm__(PICK("lea (%1,%2), %0", "add %0, %1, %2", "add %0, %1, %2") : "=r"(sum) : "r"(a), "r"(b));
  CHECK(sum == 42);
  __asm__("double_it %0" : "+r"(sum));
  CHECK(sum == 84);
  __asm__(PICK("add %1, %0", "add %0, %0, %1", "add %0, %1") : "+r"(sum) : "i"(16));
  CHECK(sum == 100);
  __asm__(PICK("mov %1, %0; add %2, %0", "mov %0, %1; add %0, %0, %2", "mov %0, %1; add %0, %2")
          : "=&r"(sum) : "r"(a), "r"(a + 1));
  CHECK(sum == 3);

  long memory = 0;
  __asm__(PICK("mov %1, %0", "str %1, %0", "str %1, %0") : "=m"(memory) : "r"(b));
  CHECK(memory == 41);
  __asm__ volatile("" : "+r,m"(memory) : : "memory");
  CHECK(memory == 41);
  struct { long members[5]; } large = {{a, 2, 3, 4, 5}};
  struct { short first, second; } small = {6, 7};
  __asm__ volatile("" : "+m,r"(memory), "+r,m"(large), "+r,m"(small) : "r,m"(large), "r,m"(2.5) : "memory");
  CHECK(memory == 41 && large.members[0] == 1 && large.members[4] == 5 && small.second == 7);

  double real = one;
  __asm__(PICK("addsd %0, %0", "fadd %d0, %d0, %d0", "vadd.f64 %P0, %P0, %P0") : PICK("+x", "+w", "+w")(real));
  CHECK(real == 2);
  float single = one;
  __asm__(PICK("addss %0, %0", "fadd %s0, %s0, %s0", "vadd.f32 %0, %0, %0") : PICK("+x", "+w", "+t")(single));
  CHECK(single == 2);

  __asm__ volatile(PICK("xor %%ebx, %%ebx", "mov x19, 0", "mov r4, #0") : : : PICK("rbx", "x19", "r4"));
  __asm__ volatile(".pushsection listed, \"a\"\n.balign 4\n.long %c0\n.popsection" : : "i"(77));
  CHECK(__stop_listed - __start_listed == 1 && __start_listed[0] == 77);
  __asm__(PICK("jmp 1f; ud2; .balign 32; 1: lea 1b(%%rip), %0", "b 1f; brk 0; .balign 32; 1: adr %0, 1b",
               "b 1f; udf 0; .balign 32; 1: adr %0, 1b") : "=r"(sum));
  CHECK(sum % 32 == 0);

  register long result __asm__(PICK("rax", "x0", "r0"));
  register long number __asm__(PICK("rax", "x8", "r7")) = PICK(39, 172, 20); /* getpid */
  __asm__ volatile(PICK("syscall", "svc 0", "svc 0") : "=r"(result) : "r"(number) : PICK("rcx", "cc", "cc"), PICK("r11", "memory", "memory"));
  sum = result;
  extern int getpid(void);
  CHECK(sum == getpid());

  CHECK(which_way(one - 1) == 0 && which_way(one) == 11 && which_way(one + 1) == 22);
  CHECK(from_text() == 31 && bare() == 5);
  return 0;
}

static int on_this_target(void) {
#if defined __x86_64__
  unsigned long low, high;
  __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(1UL << 63), "rm"(one * 6UL) : "cc");
  CHECK(low == 0 && high == 3);
  _Bool was_set;
  __asm__("lock btsq %2, %0" : "+m"(low), "=@ccc"(was_set) : "Ir"(5UL));
  CHECK(low == 32 && !was_set);
  uint16_t swapped = 0x1200 + one;
  __asm__("xchgb %b0, %h0" : "+Q"(swapped));
  CHECK(swapped == 0x0112);
  __asm__("{movl $3, %k0|mov %k0, 4}" : "=r"(low));
  CHECK(low == 3);
  for (int round = 0; round < 10; round++) { /* More than the x87 stack could hold, if anything stayed on it. */
    long double root = 16 * one, scaled, product;
    double cosine;
    float sine;
    __asm__("fsqrt" : "+t"(root));
    __asm__("fscale" : "=t"(scaled) : "0"(root), "u"(3.0));
    __asm__("fyl2x" : "=t"(product) : "0"(scaled), "u"(2.0f) : "st(1)");
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0));
    __asm__("fistpll %0" : "=m"(low) : "t"(product) : "st");
    CHECK(scaled == 32 && low == 10 && cosine == 1 && sine == 0);
  }
  register unsigned long stack __asm__("rsp");
  __asm__ volatile("call %P2" : "=a"(low), "+r"(stack) : "i"(from_c) : "rcx", "rdx", "rsi", "rdi");
  CHECK((int)low == 31);
#elif defined __aarch64__
  int is_equal;
  __asm__("cmp %w1, %w2" : "=@cceq"(is_equal) : "r"(one - 1), "rZ"(0));
  CHECK(is_equal);
  typedef int Vector __attribute__((vector_size(16)));
  Vector lanes = {one, 2, 3, 4};
  __asm__("add %0.4s, %0.4s, %0.4s" : "+w"(lanes));
  CHECK(lanes[0] == 2 && lanes[3] == 8);
#else
  uint64_t wide = 0xffffffff * (uint64_t)one;
  __asm__("adds %Q0, %Q0, #1; adc %R0, %R0, #0" : "+r"(wide) : : "cc");
  CHECK(wide == 0x100000000);
  uint64_t loaded;
  __asm__("ldrexd %0, %H0, %1; clrex" : "=&r"(loaded) : "Q"(wide));
  CHECK(loaded == wide);
  int literal;
  __asm__("ldr %0, =0x12345678" : "=r"(literal));
  CHECK(literal == 0x12345678);
#endif
  return 0;
}
// clang-format on

int main(void) {
  int line = on_every_target();
  return line ? line : on_this_target();
}
