; The shadow-stack strategy: roots are linked into llvm_gc_root_chain, those with metadata first, and unlinked on
; every way out.
; RUN: %run-all %s %S/Inputs/shadow-stack.c | FileCheck %s

@first_tag = constant [6 x i8] c"first\00"
@second_tag = constant [7 x i8] c"second\00"

declare void @print_chain()
declare void @print_chain_and_throw()
declare void @llvm.gcroot(ptr, ptr)
declare ptr @llvm.gcread(ptr, ptr)
declare void @llvm.gcwrite(ptr, ptr, ptr)

; The driver adds 100 to each root that it prints, as a collector would move it.
; CHECK: [first 2, second 0, 1]
; CHECK-NEXT: [7] [first 102, second 0, 101]
; CHECK-NEXT: [first 202, second 0, 107]
define void @outer() gc "shadow-stack" {
  %plain = alloca ptr
  %first = alloca ptr
  %second = alloca ptr
  call void @llvm.gcroot(ptr %plain, ptr null)
  call void @llvm.gcroot(ptr %first, ptr @first_tag)
  call void @llvm.gcroot(ptr %second, ptr @second_tag)
  store ptr inttoptr (i32 1 to ptr), ptr %plain
  call void @llvm.gcwrite(ptr inttoptr (i32 2 to ptr), ptr null, ptr %first)
  call void @print_chain()
  %moved = call ptr @inner(ptr inttoptr (i32 7 to ptr))
  store ptr %moved, ptr %plain
  tail call void @print_chain()
  ret void
}

define ptr @inner(ptr %value) gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr %value, ptr %root
  call void @print_chain()
  %moved = call ptr @llvm.gcread(ptr null, ptr %root)
  ret ptr %moved
}

; CHECK-NEXT: [4] [3]
; CHECK-NEXT: [103]
define void @throws(i1 %really) gc "shadow-stack" {
entry:
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr inttoptr (i32 4 to ptr), ptr %root
  br i1 %really, label %throw, label %done

throw:
  call void @print_chain_and_throw()
  call void @print_chain()
  br label %done

done:
  %value = phi ptr [ null, %entry ], [ %root, %throw ]
  store ptr %value, ptr %root
  ret void
}

define void @catches() gc "shadow-stack" personality ptr @__gxx_personality_v0 {
entry:
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr inttoptr (i32 3 to ptr), ptr %root
  invoke void @throws(i1 true) to label %done unwind label %pad

pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @print_chain()
  br label %done

done:
  ret void
}

; CHECK-NEXT: empty
define void @leaves_by_tail_call() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  musttail call void @print_chain()
  ret void
}

; CHECK-NEXT: empty
define i32 @main() {
  call void @outer()
  call void @catches()
  call void @leaves_by_tail_call()
  call void @print_chain()
  ret i32 0
}

declare i32 @__gxx_personality_v0(...)
