; An indirect branch that compares addresses must tell its targets apart, even if one is empty and leads to the other.
; RUN: %run-all %s
; RUN: %run-all -O0 %s

@longest = global ptr blockaddress(@choose, %start)
@targets = global [2 x ptr] [ptr blockaddress(@choose, %empty), ptr blockaddress(@choose, %end)]

define i32 @choose(i32 %index, i32 %value) noinline {
entry:
  %first = load volatile ptr, ptr @longest
  indirectbr ptr %first, [label %start, label %empty, label %start]
start:
  %at = getelementptr ptr, ptr @targets, i32 %index
  %to = load volatile ptr, ptr %at
  indirectbr ptr %to, [label %empty, label %end]
empty:
  br label %end
end:
  %result = phi i32 [%value, %empty], [2, %start]
  ret i32 %result
}

define i32 @main() {
  %by_empty = call i32 @choose(i32 0, i32 10)
  %directly = call i32 @choose(i32 1, i32 10)
  %sum = add i32 %by_empty, %directly
  %status = sub i32 %sum, 12
  ret i32 %status
}
