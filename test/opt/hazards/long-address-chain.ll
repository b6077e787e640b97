; An object is still read, and still in use, through more steps than the search for it will follow.
; RUN: %python -c "print(open('%s').read().replace('; ' + 'STEPS', ''.join(f'%%p{i + 1} = getelementptr i8, ptr %%p{i}, i64 %%n\n' for i in range(70))))" > %t.ll
; RUN: %belay --optimize --verify-each --run %t.ll
; RUN: %belay --optimize --emit=llvm %t.ll -o - | FileCheck %s

@zero = global i64 0

define i32 @read_far(ptr %p0, i64 %n) noinline {
  ; STEPS
  %value = load i32, ptr %p70
  ret i32 %value
}

define i32 @by_callee(i64 %n) noinline {
  %p0 = alloca [4 x i32]
  store i32 12345, ptr %p0
  %value = call i32 @read_far(ptr %p0, i64 %n)
  ret i32 %value
}

define i32 @by_itself(i64 %n) noinline {
  %p0 = alloca [4 x i32]
  store i32 54321, ptr %p0
  ; STEPS
  %value = load i32, ptr %p70
  ret i32 %value
}

define i32 @read(ptr captures(none) %p) noinline {
  %value = load volatile i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @by_last_call(
; CHECK: = call i32 @read(
define i32 @by_last_call(i64 %n) noinline {
  %p0 = alloca [4 x i32]
  store i32 777, ptr %p0
  ; STEPS
  %value = call i32 @read(ptr %p70)
  ret i32 %value
}

define i32 @main() {
  %n = load volatile i64, ptr @zero
  %a = call i32 @by_callee(i64 %n)
  %b = call i32 @by_itself(i64 %n)
  %c = call i32 @by_last_call(i64 %n)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %is_wrong = icmp ne i32 %abc, 67443
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
