; Below the guard come large arrays, then small ones, then other locals; and the first array ends where the guard starts.
; RUN: %run-all %s

declare void @exit(i32)
define void @__stack_chk_fail() {
  call void @exit(i32 0)
  unreachable
}

define void @overflow(ptr %large, ptr %holder, ptr %small, ptr %scalar) noinline {
  %first = icmp ugt ptr %large, %holder
  %second = icmp ugt ptr %holder, %small
  %third = icmp ugt ptr %small, %scalar
  %both = and i1 %first, %second
  %ordered = and i1 %both, %third
  br i1 %ordered, label %write, label %done
write:
  %beyond = getelementptr i8, ptr %large, i32 13
  %old = load volatile i8, ptr %beyond
  %new = xor i8 %old, -1
  store volatile i8 %new, ptr %beyond
  br label %done
done:
  ret void
}

define i32 @main() sspstrong {
  %small = alloca [4 x i8]
  %large = alloca [13 x i8], align 1
  %scalar = alloca i64, align 32
  %holder = alloca { i32, [4 x i32] }
  call void @overflow(ptr %large, ptr %holder, ptr %small, ptr %scalar)
  ret i32 1
}
