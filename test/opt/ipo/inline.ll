; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s --implicit-check-not='@forced('
; RUN: %belay --optimize -O0 --verify-each --emit=llvm %s -o - | FileCheck %s --check-prefix=O0 --implicit-check-not='@forced('
; RUN: %belay --optimize --remarks=inline -filetype=null %s 2>&1 | FileCheck %s --check-prefix=REMARK

target triple = "x86_64-linux-gnu"

; CHECK-LABEL: @uses_forced(
; CHECK: ret i32 42
; O0-LABEL: @uses_forced(
; O0: call i32 @small(
; REMARK-DAG: inline.ll:[[#@LINE+2]]:3: remark: inline: in 'uses_forced': 'forced' is inlined: it is marked alwaysinline
define i32 @uses_forced() {
  %x = call i32 @forced(i32 20)
  %y = call i32 @small(i32 %x)
  ret i32 %y
}
define available_externally i32 @forced(i32 %x) alwaysinline {
  %y = add i32 %x, 1
  ret i32 %y
}
define i32 @small(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

; CHECK-LABEL: @declined(
; CHECK: call i32 @replaceable()
; CHECK: call void @with_avx(
; CHECK: call void @marked(
; REMARK-DAG: 'replaceable' is not inlined: another definition may take its place
; REMARK-DAG: 'with_avx' is not inlined: it uses features of the processor that the caller does not
; REMARK-DAG: 'marked' is not inlined: it is marked noinline
define i32 @declined(ptr %p) {
  %x = call i32 @replaceable()
  call void @with_avx(ptr %p)
  call void @marked(ptr %p)
  ret i32 %x
}
define weak i32 @replaceable() {
  ret i32 1
}
define void @with_avx(ptr %p) "target-features"="+avx" {
  store volatile i8 0, ptr %p
  ret void
}
define void @marked(ptr %p) noinline {
  store volatile i8 0, ptr %p
  ret void
}

; The callee changes its own copy.
; CHECK-LABEL: @passes_copy(
; CHECK-NOT: store
; CHECK: ret i32 5
define i32 @passes_copy(ptr %p) {
  %x = call i32 @takes_copy(ptr byval(i32) %p)
  ret i32 %x
}
define internal i32 @takes_copy(ptr byval(i32) %p) {
  store i32 5, ptr %p
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @through_table(
; CHECK-NEXT: :
; CHECK-NEXT: ret i32 6
@table = internal global [1 x ptr] [ptr @small]
define i32 @through_table() {
  %f = load ptr, ptr @table
  %x = call i32 %f(i32 3)
  ret i32 %x
}

; CHECK-LABEL: @in_loop(
; CHECK: stacksave
; CHECK: alloca i8, i64 %n
; CHECK: stackrestore
define void @in_loop(i64 %n) {
  br label %again
again:
  call void @dynamic(i64 %n)
  br label %again
}
define internal void @dynamic(i64 %n) alwaysinline {
  %bytes = alloca i8, i64 %n
  call void @unknown(ptr %bytes)
  ret void
}

; The two calls' scopes are not the same scope: the second may store where the first has loaded.
; CHECK-LABEL: @twice(
; CHECK-COUNT-2: load i32
define void @twice(ptr %a, ptr %b, ptr %c) {
  call void @scoped(ptr %b, ptr %a)
  call void @scoped(ptr %a, ptr %c)
  call void @scoped(ptr %c, ptr %a)
  ret void
}
define internal void @scoped(ptr %to, ptr %from) {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %x = load i32, ptr %from, !alias.scope !2
  %y = mul i32 %x, %x
  store i32 %y, ptr %to, !noalias !2
  ret void
}

; CHECK-LABEL: @with_state(
; CHECK: call void @unknown(ptr null) [ "deopt"(i32 1, i32 2) ]
define void @with_state() {
  call void @inner_state() ["deopt"(i32 1)]
  ret void
}
define internal void @inner_state() {
  call void @unknown(ptr null) ["deopt"(i32 2)]
  ret void
}

; Recursion that is marked has an end all the same.
define void @ping(ptr %p) alwaysinline {
  call void @pong(ptr %p)
  call void @unknown(ptr %p)
  ret void
}
define void @pong(ptr %p) alwaysinline {
  call void @ping(ptr %p)
  call void @unknown(ptr %p)
  ret void
}

declare void @unknown(ptr)
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

; A return address becomes the caller's, as LangRef allows.
; CHECK-LABEL: @asks_for_its_caller(
; CHECK: call ptr @llvm.returnaddress
define ptr @asks_for_its_caller() {
  %address = call ptr @whence()
  ret ptr %address
}
define internal ptr @whence() {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address
}
