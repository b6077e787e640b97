; "probe-stack" may name a routine, which takes the number of bytes in %rax.
; RUN: %run-x64 %s
; RUN: %run-x64 %s -code-model=large
; RUN: not %belay -mtriple=aarch64-linux-gnu %s -o - 2>&1 | grep 'probe-routine.ll:.*must be "inline-asm"'

module asm ".text"
module asm ".globl note_frame"
module asm "note_frame: pushq %rcx; movq probed@GOTPCREL(%rip), %rcx; addq %rax, (%rcx); popq %rcx; ret"

@probed = global i64 0

define void @large() noinline "probe-stack"="note_frame" {
  %room = alloca [40000 x i8]
  store volatile i8 1, ptr %room
  ret void
}

define void @within_limit() noinline "probe-stack"="note_frame" "stack-probe-size"="65536" {
  %room = alloca [40000 x i8]
  store volatile i8 1, ptr %room
  ret void
}

define void @past_limit() noinline "probe-stack"="note_frame" "stack-probe-size"="1024" {
  %room = alloca [2000 x i8]
  store volatile i8 1, ptr %room
  ret void
}

define void @dynamic(i64 %bytes) noinline "probe-stack"="note_frame" {
  %room = alloca i8, i64 %bytes
  store volatile i8 1, ptr %room
  ret void
}

define i32 @main() {
  call void @large()
  call void @within_limit()
  call void @past_limit()
  call void @dynamic(i64 8000)
  %bytes = load volatile i64, ptr @probed
  %error = sub i64 %bytes, 49600
  %wrong = icmp ugt i64 %error, 800
  %status = zext i1 %wrong to i32
  ret i32 %status
}
