; A function that reads only its arguments sees stores to the variable that they always are.
; RUN: %belay --optimize --verify-each --run %s

@g = global i32 0

define internal i32 @get(ptr %p) noinline nounwind willreturn memory(argmem: read) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @main() {
  store i32 1, ptr @g, align 4
  %a = call i32 @get(ptr @g)
  store i32 2, ptr @g, align 4
  %b = call i32 @get(ptr @g)
  %s = add i32 %a, %b
  %r = sub i32 %s, 3
  ret i32 %r
}
