; A store that puts an old value back is needed, even if what overwrote that is in a block that combining skips.
; The padding makes the function large, and the assumptions have only the first and last blocks looked at again.
; RUN: %python -c "print(open('%s').read().replace('; ' + 'PADDING', 'store volatile i32 0, ptr @sink\n' * 200))" > %t.ll
; RUN: status=0; %belay --optimize --verify-each --run %t.ll || status=$?; test $status = 5

@x = global i32 5
@sink = global i32 0

define void @f(i32 %a, i32 %b, i1 %p, i1 %q) noinline {
first:
  call void @llvm.assume(i1 %p)
  %old = load i32, ptr @x
  %goes_on = icmp ne i32 %a, 0
  br i1 %goes_on, label %middle, label %end

middle:
  store i32 7, ptr @x
  %restores = icmp ne i32 %b, 0
  br i1 %restores, label %last, label %end

last:
  call void @llvm.assume(i1 %q)
  store i32 %old, ptr @x
  br label %end

end:
  ; PADDING
  ret void
}

define i32 @main() {
  call void @f(i32 1, i32 1, i1 true, i1 true)
  %v = load i32, ptr @x
  ret i32 %v
}
