; Inline and module assembly are in Apple's dialect, whether belay assembles them or its text is assembled.
; REQUIRES: macos-tools
; RUN: split-file %s %t
; RUN: for arch in arm64 x86_64; do %belay -mtriple=$arch-apple-macos13 %t/$arch.ll -o - | \
; RUN:   clang -target $arch-apple-macos13 -c -x assembler - -o %t/$arch.o || exit; done
; RUN: %run-macos-arm64 %t/main.ll %t/arm64.ll | FileCheck %s
; RUN: %run-macos-arm64 %t/main.ll %t/arm64.o | FileCheck %s
; RUN: %run-macos-x86_64 %t/main.ll %t/x86_64.ll | FileCheck %s
; RUN: %run-macos-x86_64 %t/main.ll %t/x86_64.o | FileCheck %s
; RUN: %belay -mtriple=arm64-apple-macos13 -filetype=obj %t/arm64.ll -o - | llvm-nm -m - | FileCheck %s --check-prefix=SYMBOLS

; CHECK: from assembly
; CHECK-NEXT: 11 22 33 3 caught

; SYMBOLS-NOT: Ltext
; SYMBOLS: (__TEXT,__text) private external _greet
; SYMBOLS: (__DATA,__mine) weak external _in_section
; SYMBOLS: (__DATA,__data) non-external [no dead strip] _own
; SYMBOLS: (__DATA,__bss) non-external _room

;--- main.ll
@format = private constant [20 x i8] c"%d %d %d %d caught\0A\00"
@per_thread = thread_local global i32 22
@in_section = external global i32
@_ZTIi = external constant ptr

declare void @greet()
declare void @call_back(ptr)
declare i32 @read_own()
declare i32 @read_per_thread()
declare i32 @count_to_three()
declare i32 @printf(ptr, ...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define internal void @throw() {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  call void @greet()
  %a = call i32 @read_own()
  %b = call i32 @read_per_thread()
  %c = load i32, ptr @in_section
  %d = call i32 @count_to_three()
  invoke void @call_back(ptr @throw) to label %wrong unwind label %caught
wrong:
  ret i32 1
caught:
  landingpad { ptr, i32 } catch ptr null
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret i32 0
}

;--- arm64.ll
module asm ".section __TEXT,__cstring,cstring_literals"
module asm "Lother: .asciz \22@PAGE; %% // .align\22"
module asm "Ltext: .asciz \22from assembly\22 ; a comment"
module asm ".section __DATA,__mine %% .align 2 %% .globl _in_section %% .weak_definition _in_section"
module asm "_in_section: .long 33"
module asm ".zerofill __DATA,__bss,_room,64,4"
module asm ".no_dead_strip _own"
module asm ".section __TEXT,__text,regular,pure_instructions"
module asm ".align 2"
module asm ".private_extern _greet"
module asm "_greet: adrp x0, Ltext@PAGE %% add x0, x0, Ltext@PAGEOFF"
module asm "  adrp x1, _puts@GOTPAGE %% ldr x1, [x1, _puts@GOTPAGEOFF] %% br x1"
module asm ".globl _call_back"
module asm "_call_back: .cfi_startproc %% stp x29, x30, [sp, #-16]! %% .cfi_def_cfa_offset 16"
module asm "  .cfi_offset x29, -16 %% .cfi_offset x30, -8 %% blr x0"
module asm "  ldp x29, x30, [sp], #16 %% .cfi_def_cfa_offset 0 %% .cfi_restore x29 %% .cfi_restore x30 %% ret %% .cfi_endproc"

@own = internal global [2 x i32] [i32 0, i32 11], align 4

define i32 @read_own() {
  %value = call i32 asm "adrp ${0:x}, $1@PAGE+4 ; its page\0Aldr ${0:w}, [${0:x}, $1@PAGEOFF+4]", "=r,S"(ptr @own)
  ret i32 %value
}

define i32 @read_per_thread() {
  %address = call ptr asm "adrp x0, _per_thread@TLVPPAGE\0Aldr x0, [x0, _per_thread@TLVPPAGEOFF]\0Aldr x16, [x0]\0Ablr x16",
                          "={x0},~{x16},~{x17},~{lr}"()
  %value = load i32, ptr %address
  ret i32 %value
}

define i32 @count_to_three() {
  call void asm sideeffect "mov w9, #0\0ALagain: add w9, w9, #1", "~{x9}"()
  %count = call i32 asm sideeffect "cmp w9, #3\0Ab.ne Lagain\0Amov ${0:w}, w9", "=r,~{x9},~{cc}"()
  ret i32 %count
}

;--- x86_64.ll
module asm ".cstring"
module asm "Ltext: .asciz \22from assembly\22 # a comment; .abort"
module asm ".section __DATA,__mine; .align 2; .globl _in_section"
module asm "_in_section: .long 33"
module asm ".text"
module asm ".private_extern _greet"
module asm "_greet: leaq Ltext(%rip), %rdi; jmpq *_puts@GOTPCREL(%rip)"
module asm ".globl _call_back"
module asm "_call_back: .cfi_startproc; pushq %rax; .cfi_def_cfa %rsp, 16; callq *%rdi"
module asm "  popq %rax; .cfi_def_cfa_offset 8; retq; .cfi_endproc"

@own = private global [2 x i32] [i32 0, i32 11]

define i32 @read_own() {
  %value = call i32 asm "movl ${1:c}+4(%rip), $0", "=r,Ws"(ptr @own)
  ret i32 %value
}

define i32 @read_per_thread() {
  %address = call ptr asm alignstack "movq _per_thread@TLVP(%rip), %rdi; callq *(%rdi)", "={rax},~{rdi}"()
  %value = load i32, ptr %address
  ret i32 %value
}

define i32 @count_to_three() {
  call void asm sideeffect "xorl %ecx, %ecx\0A${:private}again: incl %ecx", "~{rcx}"()
  %count = call i32 asm sideeffect "cmpl $$3, %ecx\0Ajne Lagain\0Amovl %ecx, $0", "=r,~{rcx}"()
  ret i32 %count
}
