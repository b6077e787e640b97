; A call that touches only its arguments still does so if they are always one variable.
; RUN: %belay --optimize --verify-each --run %s

@g = global i32 0

define internal void @set(ptr %p, i32 %v) noinline nounwind willreturn {
  store i32 %v, ptr %p, align 4
  ret void
}

define i32 @main() {
  store i32 1, ptr @g, align 4
  call void @set(ptr @g, i32 0) memory(argmem: readwrite)
  %r = load i32, ptr @g, align 4
  ret i32 %r
}
