; A collector that finds a frame in OCaml's table moves its root, and sees the one that was never set as null.
; RUN: rm -rf %t && mkdir %t && cp %s %t/list.ll && cd %t
; RUN: %run-all list.ll %S/Inputs/ocaml.c

declare void @llvm.gcroot(ptr, ptr)
declare void @collect()

@between = global i32 1

define ptr @keep(ptr %object) gc "ocaml" {
  %kept = alloca ptr
  %unset = alloca ptr
  call void @llvm.gcroot(ptr %kept, ptr null)
  call void @llvm.gcroot(ptr %unset, ptr null)
  store ptr %object, ptr %kept
  call void @collect()
  call void @collect()
  %moved = load ptr, ptr %kept
  ret ptr %moved
}
