; With "probe-stack", a large frame or allocation meets the guard page instead of stepping over it.
; RUN: %run-arm %s %S/Inputs/probes.c
; RUN: %run-a64 %s %S/Inputs/probes.c

declare void @use(ptr)

define void @fixed(i32 %bytes) "probe-stack"="inline-asm" {
  %memory = alloca [100000 x i8]
  call void @use(ptr %memory)
  ret void
}

define void @dynamic(i32 %bytes) "probe-stack"="inline-asm" {
  %memory = alloca i8, i32 %bytes
  call void @use(ptr %memory)
  ret void
}

define void @unprobed(i32 %bytes) {
  %memory = alloca [100000 x i8]
  call void @use(ptr %memory)
  ret void
}
