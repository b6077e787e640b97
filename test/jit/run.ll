; --run passes arguments to main and returns its status; gdb can name the code.
; RUN: status=0; %belay --run %s first -O9 @second > %t || status=$?; test $status = 4
; RUN: FileCheck %s < %t
; CHECK:      run.ll
; CHECK-NEXT: first
; CHECK-NEXT: -O9
; CHECK-NEXT: @second
; CHECK-NEXT: goodbye

; RUN: gdb -batch -nx -ex 'set breakpoint pending on' -ex 'break say' -ex run -ex backtrace --args %belay --run %s \
; RUN:   | FileCheck %s --check-prefix=GDB
; GDB:      #0 {{.*}} in say ()
; GDB-NEXT: #1 {{.*}} in main ()

; RUN: not %belay --run < /dev/null 2>&1 | FileCheck %s --check-prefix=EMPTY
; EMPTY: error: '-' defines no 'main'

@goodbye = private constant [8 x i8] c"goodbye\00"

declare i32 @puts(ptr)
declare i32 @atexit(ptr)

define internal void @say(ptr %text) noinline {
  call i32 @puts(ptr %text)
  ret void
}

define internal void @leave() {
  call void @say(ptr @goodbye)
  ret void
}

define i32 @main(i32 %count, ptr %arguments) {
entry:
  call i32 @atexit(ptr @leave)
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr ptr, ptr %arguments, i32 %index
  %argument = load ptr, ptr %place
  call void @say(ptr %argument)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %count
}
