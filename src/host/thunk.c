#include "host/thunk.h"

#include "../../runtime/assembly.h"

#ifdef _WIN32
#define DECLARE_OWN(name) void name(void)
#else
#define DECLARE_OWN(name) void name(void) __attribute__((visibility("hidden")))
#endif

#define DETOUR(name, code)                                                                                             \
  DECLARE_OWN(name);                                                                                                   \
  __asm__(PUSH_TEXT HIDE(name) FUNCTION(name) code FUNCTION_SIZE(name) POP_TEXT)

// clang-format off
#if defined __x86_64__
#include <cpuid.h>

static uint8_t *put_code(uint8_t *next, String code) { return (uint8_t *)memcpy(next, code.bytes, code.length) + code.length; }

/* endbr64; movabs $value, %reg */
static uint8_t *put_start(uint8_t *next, unsigned reg, const void *value) {
  next = put_code(next, STRING("\xf3\x0f\x1e\xfa"));
  next = put_code(next, (String){(char[]){(char)(0x48 | reg >> 3), (char)(0xb8 | (reg & 7))}, 2});
  return put_code(next, (String){(const char *)&value, sizeof value});
}

void host_write_forwarder(uint8_t *thunk, const void *function, unsigned argument, const void *value) {
#ifdef _WIN32
  static const uint8_t registers[] = {1, 2, 8, 9}; /* rcx, rdx, r8, r9 */
#else
  static const uint8_t registers[] = {7, 6, 2, 1}; /* rdi, rsi, rdx, rcx */
#endif
  thunk = put_code(put_start(thunk, registers[argument], value), STRING("\xff\x25\0\0\0\0")); /* jmp *0(%rip) */
  put_code(thunk, (String){(const char *)&function, sizeof function});
}

void host_write_thunk(uint8_t *thunk, const Route *route) {
  put_code(put_start(thunk, 11, route), STRING("\x41\xff\x23")); /* jmp *(%r11) */
}

#ifdef _WIN32
#define ENTER(name) \
  ".seh_proc " #name "\n pushq %rbp\n .seh_pushreg %rbp\n movq %rsp, %rbp\n .seh_setframe %rbp, 0\n .seh_endprologue\n"
#define CALL "  movq %r11, %rcx\n subq $32, %rsp\n callq *8(%r11)\n addq $32, %rsp\n"
#define LEAVE "  popq %rbp\n rex.W jmpq *%r11\n .seh_endproc\n"
#else
#define ENTER(name) \
  ".cfi_startproc\n endbr64\n" \
  "  pushq %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n" \
  "  movq %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
#define CALL "  movq %r11, %rdi\n callq *8(%r11)\n"
#define LEAVE "  popq %rbp\n .cfi_def_cfa %rsp, 8\n .cfi_restore %rbp\n jmpq *%r11\n .cfi_endproc\n"
#endif

/* With XSAVE, the state is that of x87, SSE, AVX and AVX-512, which takes 2,688 bytes. Its header must start as zeros. */
#define DETOUR_CODE(name, save, restore) \
  ENTER(name) \
  ".irp saved, rax, rcx, rdx, rsi, rdi, r8, r9, r10\n pushq %\\saved\n .endr\n" \
  "  subq $2688, %rsp\n andq $-64, %rsp\n" \
  ".irp at, 0, 8, 16, 24, 32, 40, 48, 56\n movq $0, 512+\\at(%rsp)\n .endr\n" \
  "  movl $0xe7, %eax\n xorl %edx, %edx\n " save " (%rsp)\n" \
  CALL "  movq %rax, %r11\n" \
  "  movl $0xe7, %eax\n xorl %edx, %edx\n " restore " (%rsp)\n" \
  "  leaq -64(%rbp), %rsp\n" \
  ".irp saved, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n popq %\\saved\n .endr\n" \
  LEAVE
DETOUR(belay_detour, DETOUR_CODE(belay_detour, "xsave", "xrstor"));
DETOUR(belay_sse_detour, DETOUR_CODE(belay_sse_detour, "fxsave", "fxrstor"));

#ifdef __APPLE__
static bool has_xsave(void) {
  unsigned a, b, c, d;
  return __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
}
#else
/* Not cpuid itself, which a hypervisor takes microseconds to answer. */
static bool has_xsave(void) { return __builtin_cpu_supports("avx"); }
#endif

void *host_detour(void) { return has_xsave() ? (void *)belay_detour : (void *)belay_sse_detour; }

#elif defined __aarch64__
#define BRANCH_TARGET 0xd503245fU /* bti c */
#define JUMP_TO_X16 0xd61f0200U

/* ldr xN, the word that is so many instructions on */
static uint32_t load_literal(unsigned reg, unsigned distance) { return 0x58000000 | distance << 5 | reg; }

static void put_thunk(uint8_t *thunk, uint32_t first, uint32_t second, const void *literal, const void *other) {
  const struct { uint32_t code[4]; const void *literals[2]; } whole = {{BRANCH_TARGET, first, second, JUMP_TO_X16}, {literal, other}};
  memcpy(thunk, &whole, sizeof whole);
}

void host_write_forwarder(uint8_t *thunk, const void *function, unsigned argument, const void *value) {
  put_thunk(thunk, load_literal(argument, 3), load_literal(16, 4), value, function);
}

void host_write_thunk(uint8_t *thunk, const Route *route) {
  put_thunk(thunk, load_literal(17, 3), 0xc8dffe30 /* ldar x16, [x17] */, route, NULL);
}

DETOUR(belay_detour,
  ".cfi_startproc\n hint #34 // bti c\n"
  "  stp x29, x30, [sp, #-16]!\n .cfi_def_cfa_offset 16\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
  "  mov x29, sp\n .cfi_def_cfa_register x29\n"
  ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 18\n str x\\n, [sp, #-16]!\n .endr\n"
  "  sub sp, sp, #512\n"
  ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
  "  str q\\n, [sp, #16*\\n]\n .endr\n"
  "  mov x0, x17\n ldr x16, [x17, #8]\n blr x16\n mov x16, x0\n"
  ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
  "  ldr q\\n, [sp], #16\n .endr\n"
  ".irp n, 18, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0\n ldr x\\n, [sp], #16\n .endr\n"
  "  ldp x29, x30, [sp], #16\n .cfi_def_cfa sp, 0\n .cfi_restore x29\n .cfi_restore x30\n"
  "  isb\n br x16\n .cfi_endproc\n");

void *host_detour(void) { return (void *)belay_detour; }

#elif defined __arm__
/* ldr rN, the word after the next instruction */
static uint32_t load_literal(unsigned reg) { return 0xe59f0000 | reg << 12; }

void host_write_forwarder(uint8_t *thunk, const void *function, unsigned argument, const void *value) {
  const uint32_t words[] = {load_literal(argument), load_literal(15), (uintptr_t)value, (uintptr_t)function};
  memcpy(thunk, words, sizeof words);
}

void host_write_thunk(uint8_t *thunk, const Route *route) {
  const uint32_t words[] = {load_literal(12), 0xe59cf000 /* ldr pc, [ip] */, (uintptr_t)route};
  memcpy(thunk, words, sizeof words);
}

DETOUR(belay_detour,
  ".fnstart\n"
  "  push {r0-r4, lr}\n .save {r0-r4, lr}\n vpush {d0-d7}\n .vsave {d0-d7}\n"
  "  mov r0, ip\n ldr ip, [ip, #4]\n blx ip\n mov ip, r0\n"
  "  vpop {d0-d7}\n pop {r0-r4, lr}\n"
  "  isb\n bx ip\n .fnend\n");

void *host_detour(void) { return (void *)belay_detour; }
#endif
// clang-format on
