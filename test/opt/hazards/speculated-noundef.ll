; A call that is speculated loses its noundef.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: call i32 @llvm.ctlz.i32(i32 %m

@big = global i64 100000000000
@zero = global i32 0
@sink = global i32 0
@vv = global <4 x i32> zeroinitializer
@w = extern_weak global i32
@np = global ptr null

define i32 @f(i64 %k, i32 %m, <4 x i32> %vec, ptr dereferenceable_or_null(4) %p) noinline {
e:
  %al = alloca i32, i32 %m, align 4
  br label %h

h:
  %i = phi i32 [ 0, %e ], [ %i1, %l ]
  %c = load volatile i32, ptr @zero, align 4
  %cc = icmp ne i32 %c, 0
  br i1 %cc, label %t, label %l

t:
  %v = call noundef i32 @llvm.ctlz.i32(i32 noundef %m, i1 true)
  store volatile i32 %v, ptr @sink, align 4
  br label %l

l:
  %i1 = add i32 %i, 1
  %d = icmp ult i32 %i1, %m
  br i1 %d, label %h, label %x

x:
  ret i32 0
}

define i32 @main() {
  %k = load volatile i64, ptr @big, align 4
  %m = load volatile i32, ptr @zero, align 4
  %v = load volatile <4 x i32>, ptr @vv, align 16
  %p = load volatile ptr, ptr @np, align 8
  %r = call i32 @f(i64 %k, i32 %m, <4 x i32> %v, ptr %p)
  ret i32 %r
}
