/* Where a call returns to a marked frame.
 *
 * The landing copies the mark to the stack, as the record of a frame of its own. It saves all that the C convention
 * does not, since it knows neither the callee's convention nor its result, and calls the handlers through a native
 * entry. An exception comes to it too: its personality routine treats it as a landing pad. */
#include "mark.h"

#ifndef _WIN32
#ifdef __arm__
enum { PROGRAM_COUNTER = 15 };

__attribute__((visibility("hidden"), used)) _Unwind_Reason_Code
belay_mark_personality(_Unwind_State state, struct _Unwind_Control_Block *exception, struct _Unwind_Context *context) {
  if ((state & _US_ACTION_MASK) == _US_UNWIND_FRAME_RESUME) { /* The landing has gone by now. */
    _Unwind_SetGR(context, PROGRAM_COUNTER, _Unwind_GetGR(context, RETURN_REGISTER));
    return _URC_CONTINUE_UNWIND;
  }
  Mark *mark = mark_at((void *)_Unwind_GetGR(context, FRAME_POINTER));
  if ((state & _US_ACTION_MASK) == _US_UNWIND_FRAME_STARTING) {
    mark->exception = exception;
    return _URC_INSTALL_CONTEXT;
  }
  _Unwind_SetGR(context, FRAME_POINTER, (uintptr_t)mark->frame_pointer);
  _Unwind_SetGR(context, PROGRAM_COUNTER, mark->return_address);
  return _URC_CONTINUE_UNWIND;
}
#else
__attribute__((visibility("hidden"), used)) _Unwind_Reason_Code
belay_mark_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class exception_class,
                       struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
  (void)version, (void)exception_class;
  if (!(actions & _UA_CLEANUP_PHASE)) return _URC_CONTINUE_UNWIND;
  mark_at((void *)_Unwind_GetGR(context, FRAME_POINTER))->exception = exception;
  return _URC_INSTALL_CONTEXT;
}
#endif

// clang-format off
/* The landing is two functions, one after the other. In Mach-O each has a symbol, and the linker may part them. */
#ifdef __APPLE__
#define FIRST_PART "_belay_before_landing:\n"
#define LANDING INNER_LABEL(belay_mark_landing)
#define SECOND_PART(jump) #jump " _belay_after_landing\n.cfi_endproc\n_belay_after_landing:\n.cfi_startproc\n"
#else
#define FIRST_PART ""
#define LANDING HIDE(belay_mark_landing) FUNCTION(belay_mark_landing)
#define SECOND_PART(jump) ".cfi_endproc\n.cfi_startproc\n"
#endif

/* DW_CFA_expression: a register is saved at an offset from another. */
#define SAVED_AT(reg, base, offset) ".cfi_escape 0x10, " #reg ", 2, 0x70 + " #base ", " #offset "\n"

#if defined __x86_64__
_Static_assert(offsetof(belay_return, words) == 64 && sizeof(belay_return) == 168, "the landing's offsets");

/* 0 until the processor has been asked, which a hypervisor takes microseconds to answer; then 1, or 2 with XSAVE. */
__attribute__((visibility("hidden"), used)) uint8_t belay_save_kind;

#define JUMP_TO_SECOND "  endbr64\n jmpq *%rsi\n"

/* With XSAVE, the state is that of x87, SSE, AVX and AVX-512, which takes 2,688 bytes. Its header must start as zeros,
 * and say that SSE is in use, or a handler's change to a result of 0 would not be loaded. */
#define SAVE_OR_LOAD(extended, plain) \
  "  movl $0xe7, %eax\n xorl %edx, %edx\n cmpb $2, " SYMBOL(belay_save_kind) "(%rip)\n" \
  "  jne 1f\n " extended " (%rsp)\n jmp 2f\n 1: " plain " (%rsp)\n 2:\n"
#define LANDING_CODE \
  FIRST_PART ".cfi_startproc\n" PERSONALITY(belay_mark_personality) \
  ".cfi_def_cfa_offset 0\n" SAVED_AT(6, 6, 0) SAVED_AT(16, 6, 8) \
  "  nop\n" \
  LANDING \
  "  endbr64\n" \
  SECOND_PART(jmp) ".cfi_undefined %rip\n" \
  "  pushq 8(%rbp)\n pushq (%rbp)\n pushq -8(%rbp)\n pushq -16(%rbp)\n" \
  ".irp saved, r11, r10, r9, r8, rdi, rsi, rcx, rdx, rax, rbp\n pushq %\\saved\n .endr\n" \
  "  leaq 96(%rsp), %rbp\n" \
  ".cfi_def_cfa %rbp, 16\n .cfi_offset %rip, -8\n .cfi_offset %rbp, -16\n" \
  "  leaq -152(%rbp), %rdi\n" \
  "  leaq -2688(%rdi), %rsp\n andq $-64, %rsp\n" \
  ".irp at, 0, 8, 16, 24, 32, 40, 48, 56\n andq $0, 512+\\at(%rsp)\n .endr\n" \
  "  cmpb $0, " SYMBOL(belay_save_kind) "(%rip)\n jne 1f\n" \
  "  movq %rbx, %rsi\n movl $1, %eax\n cpuid\n movq %rsi, %rbx\n" \
  "  shrl $27, %ecx\n andl $1, %ecx\n incl %ecx\n movb %cl, " SYMBOL(belay_save_kind) "(%rip)\n 1:\n" \
  SAVE_OR_LOAD("xsave", "fxsave") \
  "  orb $2, 512(%rsp)\n emms\n" \
  "  leaq 160(%rsp), %rax\n movq %rax, 48(%rdi)\n" \
  "  callq " SYMBOL(belay_enter_return) "\n" \
  INNER_LABEL(belay_mark_waiting) \
  "  movq -152(%rbp), %r11\n testq %r11, %r11\n jne 3f\n" \
  SAVE_OR_LOAD("xrstor", "fxrstor") \
  "  leaq -88(%rbp), %rsp\n" \
  ".irp saved, rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11\n popq %\\saved\n .endr\n" \
  "  leave\n .cfi_def_cfa %rsp, 8\n .cfi_restore %rbp\n" \
  "  retq\n" \
  "3: .cfi_undefined %rip\n" \
  "  leaq -144(%rbp), %rsp\n" \
  ".irp loaded, rdi, rsi, rdx, rbp, rax\n popq %\\loaded\n .endr\n" \
  "  movq %rdx, %rsp\n pushq %rax\n jmpq *%r11\n" \
  ".cfi_endproc\n"

#elif defined __aarch64__
_Static_assert(offsetof(belay_return, words) == 64 && sizeof(belay_return) == 256, "the landing's offsets");

#define JUMP_TO_SECOND "  hint #34 // bti c\n mov x16, x1\n br x16\n"

/* The entry has reloaded the low halves of v8 to v15, which a handler may have changed. */
#define EACH_WORD "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18"
#define SCRATCH_VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"
#define KEPT_VECTORS "8, 9, 10, 11, 12, 13, 14, 15"
#define LANDING_CODE \
  FIRST_PART ".cfi_startproc\n" PERSONALITY(belay_mark_personality) \
  SAVED_AT(29, 29, 0) SAVED_AT(30, 29, 8) \
  "  nop\n" \
  LANDING \
  "  hint #36 // bti j\n" \
  SECOND_PART(b) ".cfi_undefined x30\n" \
  "  sub sp, sp, #768\n" \
  ".irp n, " EACH_WORD "\n str x\\n, [sp, #576+8*\\n]\n .endr\n" \
  ".irp n, " SCRATCH_VECTORS ", " KEPT_VECTORS "\n str q\\n, [sp, #16*\\n]\n .endr\n" \
  "  add x0, sp, #512\n mov x1, sp\n stp x1, x29, [x0, #48]\n" \
  "  ldp q0, q1, [x29, #-16]\n stp q0, q1, [x0, #224]\n" \
  "  add x29, x0, #240\n" \
  ".cfi_def_cfa x29, 16\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n" \
  "  bl " SYMBOL(belay_enter_return) "\n" \
  INNER_LABEL(belay_mark_waiting) \
  "  ldr x16, [sp, #512]\n cbnz x16, 3f\n" \
  ".irp n, " KEPT_VECTORS "\n ldr x0, [sp, #16*\\n+8]\n mov v\\n\\().d[1], x0\n .endr\n" \
  ".irp n, " SCRATCH_VECTORS "\n ldr q\\n, [sp, #16*\\n]\n .endr\n" \
  ".irp n, " EACH_WORD "\n ldr x\\n, [sp, #576+8*\\n]\n .endr\n" \
  "  mov sp, x29\n ldp x29, x30, [sp], #16\n .cfi_def_cfa sp, 0\n .cfi_restore x29\n .cfi_restore x30\n" \
  "  ret\n" \
  "3: .cfi_undefined x30\n" \
  "  ldp x0, x1, [x29, #-232]\n ldr x2, [sp, #536]\n ldp x29, x30, [x29, #-208]\n" \
  "  mov sp, x2\n br x16\n" \
  ".cfi_endproc\n"

#elif defined __arm__
_Static_assert(offsetof(belay_return, words) == 32 && sizeof(belay_return) == 72, "the landing's offsets");

#define JUMP_TO_SECOND "  bx r1\n"
#define LANDING_CODE \
  ".syntax unified\n.fnstart\n .personality belay_mark_personality\n" \
  "  nop\n nop\n" \
  LANDING \
  "  nop\n" \
  ".fnend\n .fnstart\n .save {r11, lr}\n .pad #128\n" \
  "  sub sp, sp, #16\n push {r0-r3, ip, lr}\n" \
  "  sub ip, r11, #8\n ldm ip, {r0-r3}\n add ip, sp, #24\n stm ip, {r0-r3}\n" \
  "  sub sp, sp, #32\n mov r0, sp\n vpush {d0-d7}\n" \
  "  mov r1, sp\n str r1, [r0, #24]\n str r11, [r0, #28]\n" \
  "  add r11, r0, #64\n" \
  "  bl " SYMBOL(belay_enter_return) "\n" \
  INNER_LABEL(belay_mark_waiting) \
  "  vpop {d0-d7}\n" \
  "  ldr ip, [sp]\n cmp ip, #0\n bne 3f\n" \
  "  add sp, sp, #32\n pop {r0-r3, ip, lr}\n add sp, sp, #8\n pop {r11, pc}\n" \
  "3: add sp, sp, #4\n pop {r0-r2, r11, lr}\n mov sp, r2\n bx ip\n" \
  ".fnend\n"
#endif

__asm__(PUSH_TEXT LANDING_CODE HIDE(belay_jump_to_second) FUNCTION(belay_jump_to_second) JUMP_TO_SECOND POP_TEXT
        PUBLISH_INNER(belay_mark_landing) PUBLISH_INNER(belay_mark_waiting)
        HIDE(belay_enter_return) HIDE(belay_enter_replacement));
// clang-format on

__attribute__((visibility("hidden"))) void belay_jump_to_second(void);
BELAY_NATIVE_ENTRY(belay_enter_return, belay_handle_return);
BELAY_NATIVE_ENTRY(belay_enter_replacement, belay_jump_to_second);
#endif
