/* The way from managed code to native code.
 *
 * Only DWARF knows where a C function has saved a register, so the stub saves them all where a walk can find them,
 * and reloads them afterwards, moved or not. Its unwind table says the same, so an exception reloads them too. */
#include "mark.h"

_Static_assert(BELAY_NATIVE_STACK_BYTES == 64, "the stubs copy this much");

/* Only glibc keeps room for the initial-exec variables of a library that comes by dlopen. Elsewhere the stub goes
 * through a descriptor, whose function preserves the arguments. The tests ask for that by this macro. */
#if !defined __GLIBC__ && !defined BELAY_TLS_DESCRIPTORS
#define BELAY_TLS_DESCRIPTORS
#endif

#ifdef _WIN32
/* MinGW's own thread-local variables take a call that preserves no argument. This leaves the address in %rbx. */
#define FIND_NEWEST                                                                                                    \
  "  movl _tls_index(%rip), %ebx\n shlq $3, %rbx\n addq %gs:0x58, %rbx\n movq (%rbx), %rbx\n"                          \
  "  leaq belay_newest_anchor@secrel32(%rbx), %rbx\n"

__attribute__((section(".tls$"), used)) belay_anchor *belay_newest_anchor = NULL;

__attribute__((naked, noinline)) static belay_anchor **find_newest(void) {
  __asm__("movq %rbx, %rcx\n" FIND_NEWEST "movq %rbx, %rax\n movq %rcx, %rbx\n retq");
}
#define belay_newest_anchor (*find_newest())
#else
#ifndef BELAY_TLS_DESCRIPTORS
__attribute__((tls_model("initial-exec")))
#endif
__attribute__((visibility("hidden"), used)) _Thread_local belay_anchor *belay_newest_anchor;
#endif

belay_anchor *belay_current_anchor(void) { return belay_newest_anchor; }
void belay_set_current_anchor(belay_anchor *anchor) { belay_newest_anchor = anchor; }

/* The stub's personality routine catches nothing. It only unlinks the anchor as the stub's frame is unwound. */
#ifdef _WIN32
/* It is called only while frames are unwound. */
__attribute__((used)) int belay_stub_personality(void *exception, char *frame) {
  enum { CONTINUE_SEARCH = 1 };
  (void)exception;
  belay_anchor *anchor = (belay_anchor *)(frame + ANCHOR_OFFSET);
  if (anchor->previous != anchor) belay_newest_anchor = anchor->previous;
  anchor->previous = anchor;
  return CONTINUE_SEARCH;
}
#elif defined __arm__
_Unwind_Reason_Code __gnu_unwind_frame(struct _Unwind_Control_Block *, struct _Unwind_Context *);

__attribute__((visibility("hidden"), used)) _Unwind_Reason_Code
belay_stub_personality(_Unwind_State state, struct _Unwind_Control_Block *exception, struct _Unwind_Context *context) {
  if ((state & _US_ACTION_MASK) == _US_UNWIND_FRAME_STARTING) belay_newest_anchor = belay_newest_anchor->previous;
  return __gnu_unwind_frame(exception, context) == _URC_OK ? _URC_CONTINUE_UNWIND : _URC_FAILURE;
}
#else
#ifdef __APPLE__ /* ld64 finds it by its name, and the archive's hidden symbols have been made local. */
#define PERSONALITY_VISIBILITY "default"
#else
#define PERSONALITY_VISIBILITY "hidden"
#endif
__attribute__((visibility(PERSONALITY_VISIBILITY), used)) _Unwind_Reason_Code
belay_stub_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class exception_class,
                       struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
#ifdef __APPLE__
  if (_Unwind_GetIP(context) == belay_mark_landing)
    return belay_mark_personality(version, actions, exception_class, exception, context);
#endif
  (void)version, (void)exception_class, (void)exception, (void)context;
  if (actions & _UA_CLEANUP_PHASE) belay_newest_anchor = belay_newest_anchor->previous;
  return _URC_CONTINUE_UNWIND;
}
#endif

/* Each is entered with the address of a route in a scratch register. A route's second word is the function to call.
 * FIND_NEWEST puts the offset of belay_newest_anchor from the thread pointer in a register, or on macOS its address. It
 * comes again after the call, since a coroutine may have gone to another thread. */
// clang-format off
#define STUB_RETURN INNER_LABEL(belay_stub_return)
#if defined _WIN32
#define KEPT_VECTORS "6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define STUB_CODE \
  ".seh_proc belay_native_stub\n" \
  ".seh_handler belay_stub_personality, @unwind\n" \
  ".irp saved, rbp, rbx, rdi, rsi, r12, r13, r14, r15\n pushq %\\saved\n .seh_pushreg %\\saved\n .endr\n" \
  "  subq $280, %rsp\n .seh_stackalloc 280\n" \
  ".irp n, " KEPT_VECTORS "\n movaps %xmm\\n, 16+16*\\n(%rsp)\n .seh_savexmm %xmm\\n, 16+16*\\n\n .endr\n" \
  ".seh_endprologue\n" \
  FIND_NEWEST \
  "  movq (%rbx), %r12\n" \
  "  leaq 104(%rsp), %rsi\n" \
  "  movq %r12, (%rsi)\n" \
  "  movq %rsi, (%rbx)\n" \
  ".irp at, 0, 16, 32, 48\n movups 384+\\at(%rsp), %xmm6\n movaps %xmm6, 32+\\at(%rsp)\n .endr\n" \
  "  callq *8(%r11)\n" \
  STUB_RETURN \
  FIND_NEWEST \
  "  movq %r12, (%rbx)\n" \
  ".irp n, " KEPT_VECTORS "\n movaps 16+16*\\n(%rsp), %xmm\\n\n .endr\n" \
  "  addq $280, %rsp\n" \
  ".irp saved, r15, r14, r13, r12, rsi, rdi, rbx, rbp\n popq %\\saved\n .endr\n" \
  "  retq\n" \
  ".seh_endproc\n"
#elif defined __x86_64__
#ifdef __APPLE__
#define NEWEST "(%rbx)"
#else
#define NEWEST "%fs:(%rbx)"
#endif
#ifdef __APPLE__
#define FIND_NEWEST \
  "  movq %rax, %rbx\n movq %rdi, %r13\n" \
  "  movq _belay_newest_anchor@TLVP(%rip), %rdi\n" \
  "  callq *(%rdi)\n" \
  "  xchgq %rax, %rbx\n movq %r13, %rdi\n"
#elif defined BELAY_TLS_DESCRIPTORS
#define FIND_NEWEST \
  "  movq %rax, %rbx\n" \
  "  leaq belay_newest_anchor@tlsdesc(%rip), %rax\n" \
  "  callq *belay_newest_anchor@tlscall(%rax)\n" \
  "  xchgq %rax, %rbx\n"
#else
#define FIND_NEWEST "  movq belay_newest_anchor@gottpoff(%rip), %rbx\n"
#endif
#define STUB_CODE \
  ".cfi_startproc\n" \
  PERSONALITY(belay_stub_personality) \
  "  endbr64\n" \
  ".irp saved, rbp, rbx, r12, r13, r14, r15\n" \
  "  pushq %\\saved\n" \
  "  .cfi_adjust_cfa_offset 8\n" \
  "  .cfi_rel_offset %\\saved, 0\n" \
  ".endr\n" \
  "  subq $72, %rsp\n" \
  "  .cfi_adjust_cfa_offset 72\n" \
  FIND_NEWEST \
  "  movq " NEWEST ", %r12\n" \
  "  movq %r12, 64(%rsp)\n" \
  "  leaq 64(%rsp), %r13\n" \
  "  movq %r13, " NEWEST "\n" \
  ".irp at, 0, 16, 32, 48\n" \
  "  movups 128+\\at(%rsp), %xmm8\n" \
  "  movaps %xmm8, \\at(%rsp)\n" \
  ".endr\n" \
  "  callq *8(%r11)\n" \
  STUB_RETURN \
  FIND_NEWEST \
  "  movq %r12, " NEWEST "\n" \
  "  addq $72, %rsp\n" \
  "  .cfi_adjust_cfa_offset -72\n" \
  ".irp saved, r15, r14, r13, r12, rbx, rbp\n" \
  "  popq %\\saved\n" \
  "  .cfi_adjust_cfa_offset -8\n" \
  "  .cfi_restore %\\saved\n" \
  ".endr\n" \
  "  retq\n" \
  ".cfi_endproc\n"
#elif defined __aarch64__
#ifdef __APPLE__
#define FIND_THREAD "  mov x9, #0\n"
#else
#define FIND_THREAD "  mrs x9, tpidr_el0\n"
#endif
#ifdef __APPLE__
#define FIND_NEWEST \
  "  mov x21, x0\n mov x22, x17\n" \
  "  adrp x0, _belay_newest_anchor@TLVPPAGE\n" \
  "  ldr x0, [x0, _belay_newest_anchor@TLVPPAGEOFF]\n" \
  "  ldr x16, [x0]\n blr x16\n" \
  "  mov x19, x0\n mov x0, x21\n mov x17, x22\n"
#elif defined BELAY_TLS_DESCRIPTORS
#define FIND_NEWEST \
  "  mov x21, x0\n mov x22, x1\n" \
  "  adrp x0, :tlsdesc:belay_newest_anchor\n" \
  "  ldr x1, [x0, #:tlsdesc_lo12:belay_newest_anchor]\n" \
  "  add x0, x0, #:tlsdesc_lo12:belay_newest_anchor\n" \
  "  .tlsdesccall belay_newest_anchor\n" \
  "  blr x1\n" \
  "  mov x19, x0\n mov x0, x21\n mov x1, x22\n"
#else
#define FIND_NEWEST \
  "  adrp x19, :gottprel:belay_newest_anchor\n" \
  "  ldr x19, [x19, #:gottprel_lo12:belay_newest_anchor]\n"
#endif
#define FOR_EACH_SAVED_PAIR(X) \
  X(d8, d9, 72) X(d10, d11, 88) X(d12, d13, 104) X(d14, d15, 120) \
  X(x19, x20, 144) X(x21, x22, 160) X(x23, x24, 176) X(x25, x26, 192) X(x27, x28, 208) X(x29, x30, 224)
#define SAVE_PAIR(a, b, at) \
  "  stp " #a ", " #b ", [sp, #" #at "]\n .cfi_offset " #a ", " #at "-240\n .cfi_offset " #b ", " #at "-232\n"
#define RELOAD_PAIR(a, b, at) "  ldp " #a ", " #b ", [sp, #" #at "]\n .cfi_restore " #a "\n .cfi_restore " #b "\n"
#define STUB_CODE \
  ".cfi_startproc\n" \
  PERSONALITY(belay_stub_personality) \
  "  hint #34 // bti c\n" \
  "  sub sp, sp, #240\n" \
  "  .cfi_def_cfa_offset 240\n" \
  FOR_EACH_SAVED_PAIR(SAVE_PAIR) \
  "  add x29, sp, #224\n" \
  FIND_NEWEST \
  FIND_THREAD \
  "  ldr x20, [x9, x19]\n" \
  "  add x10, sp, #64\n" \
  "  str x20, [x10]\n" \
  "  str x10, [x9, x19]\n" \
  "  ldp q16, q17, [sp, #240]\n" \
  "  ldp q18, q19, [sp, #272]\n" \
  "  stp q16, q17, [sp]\n" \
  "  stp q18, q19, [sp, #32]\n" \
  "  ldr x16, [x17, #8]\n" \
  "  blr x16\n" \
  STUB_RETURN \
  FIND_NEWEST \
  FIND_THREAD \
  "  str x20, [x9, x19]\n" \
  FOR_EACH_SAVED_PAIR(RELOAD_PAIR) \
  "  add sp, sp, #240\n" \
  "  .cfi_def_cfa_offset 0\n" \
  "  ret\n" \
  ".cfi_endproc\n"
#elif defined __arm__
/* The same text assembles in either instruction set, but for what reading pc adds. */
#ifdef __thumb__
#define PC_BIAS "4"
#else
#define PC_BIAS "8"
#endif
#ifdef BELAY_TLS_DESCRIPTORS /* Not all of ARM's linkers have them, so here the stub asks C. */
__attribute__((visibility("hidden"), used)) belay_anchor **belay_find_newest(void) { return &belay_newest_anchor; }
#define FIND_NEWEST(use, word) \
  "  push {r0-r3, ip, lr}\n vpush {d0-d7}\n" \
  "  bl belay_find_newest\n" \
  "  mrc p15, 0, r6, c13, c0, 3\n sub r4, r0, r6\n" \
  "  vpop {d0-d7}\n pop {r0-r3, ip, lr}\n"
#define NEWEST_WORD(use, word)
#else
#define FIND_NEWEST(use, word) "  ldr r4, " word "f\n" use ":add r4, pc\n ldr r4, [r4]\n"
#define NEWEST_WORD(use, word) word ":.word belay_newest_anchor(gottpoff) + (. - " use "b - " PC_BIAS ")\n"
#endif
#define STUB_CODE \
  ".fnstart\n" \
  ".personality belay_stub_personality\n" \
  "  push {r4-r11, lr}\n" \
  "  .save {r4-r11, lr}\n" \
  "  vpush {d8-d15}\n" \
  "  .vsave {d8-d15}\n" \
  "  sub sp, sp, #68\n" \
  "  .pad #68\n" \
  FIND_NEWEST("1", "2") \
  "  mrc p15, 0, r6, c13, c0, 3\n" \
  "  ldr r5, [r6, r4]\n" \
  "  add r7, sp, #64\n" \
  "  str r5, [r7]\n" \
  "  str r7, [r6, r4]\n" \
  "  add r7, sp, #168\n" \
  "  vldmia r7, {d8-d15}\n" \
  "  vstmia sp, {d8-d15}\n" \
  "  ldr ip, [ip, #4]\n" \
  "  blx ip\n" \
  STUB_RETURN \
  FIND_NEWEST("3", "4") \
  "  mrc p15, 0, r6, c13, c0, 3\n" \
  "  str r5, [r6, r4]\n" \
  "  add sp, sp, #68\n" \
  "  vpop {d8-d15}\n" \
  "  pop {r4-r11, pc}\n" \
  ".balign 4\n" \
  NEWEST_WORD("1", "2") NEWEST_WORD("3", "4") \
  ".fnend\n"
#endif

__asm__(PUSH_TEXT FUNCTION(belay_native_stub) STUB_CODE FUNCTION_SIZE(belay_native_stub) POP_TEXT
        PUBLISH_INNER(belay_stub_return));
// clang-format on
