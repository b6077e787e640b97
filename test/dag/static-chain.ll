; The address of an indirect tail call keeps clear of the static chain, though on ARM both would choose r12.
; RUN: %run-all %s

define i32 @add(ptr nest %chain, i32 %a, i32 %b, i32 %c, i32 %d) {
  %x = load i32, ptr %chain
  %sum = add i32 %x, %d
  ret i32 %sum
}

define i32 @get(ptr nest %chain) {
  %x = load i32, ptr %chain
  ret i32 %x
}

@code = global [2 x ptr] [ptr @get, ptr @add]
@twenty = global i32 20

define i32 @with_room(ptr nest %chain) noinline {
  %callee = load volatile ptr, ptr @code
  %result = musttail call i32 %callee(ptr nest %chain)
  ret i32 %result
}

define i32 @without_room(ptr %chain) noinline {
  %callee = load volatile ptr, ptr getelementptr (ptr, ptr @code, i32 1)
  %result = tail call i32 %callee(ptr nest %chain, i32 0, i32 0, i32 0, i32 2)
  ret i32 %result
}

define i32 @main() {
  %a = call i32 @with_room(ptr nest @twenty)
  %b = call i32 @without_room(ptr @twenty)
  %sum = add i32 %a, %b
  %status = sub i32 %sum, 42
  ret i32 %status
}
