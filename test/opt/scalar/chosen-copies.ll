; A copy from one of several addresses does not keep their allocas in memory.
; RUN: %belay -mtriple=x86_64-linux-gnu --optimize --verify-each --emit=llvm %s | FileCheck %s
; RUN: %run-all %s

%optional = type { i32, i32 }
@none = private constant %optional { i32 9, i32 0 }

; CHECK-LABEL: define i64 @find(
; CHECK-NOT: {{alloca|load|memcpy}}
; CHECK:     ret i64
define i64 @find(i1 %found, i32 %index) {
entry:
  %some = alloca %optional
  %result = alloca %optional
  br i1 %found, label %yes, label %no
yes:
  %flag = getelementptr %optional, ptr %some, i32 0, i32 1
  store i32 %index, ptr %some
  store i32 1, ptr %flag
  br label %join
no:
  br label %join
join:
  %chosen = phi ptr [ %some, %yes ], [ @none, %no ]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %result, ptr align 4 %chosen, i64 8, i1 false)
  %whole = load i64, ptr %result, align 4
  ret i64 %whole
}

; The copy must see the store.
define i64 @written_first(i1 %found, i32 %index) {
entry:
  %some = alloca %optional
  %result = alloca %optional
  br i1 %found, label %yes, label %no
yes:
  %flag = getelementptr %optional, ptr %some, i32 0, i32 1
  store i32 %index, ptr %some
  store i32 1, ptr %flag
  br label %join
no:
  br label %join
join:
  %chosen = phi ptr [ %some, %yes ], [ @none, %no ]
  store i32 7, ptr %some
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %result, ptr align 4 %chosen, i64 8, i1 false)
  %whole = load i64, ptr %result, align 4
  ret i64 %whole
}

; The phi is still needed.
define i64 @read_again(i1 %found, i32 %index) {
entry:
  %some = alloca %optional
  %result = alloca %optional
  br i1 %found, label %yes, label %no
yes:
  %flag = getelementptr %optional, ptr %some, i32 0, i32 1
  store i32 %index, ptr %some
  store i32 1, ptr %flag
  br label %join
no:
  br label %join
join:
  %chosen = phi ptr [ %some, %yes ], [ @none, %no ]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %result, ptr align 4 %chosen, i64 8, i1 false)
  %again = load i32, ptr %chosen
  %more = add i32 %again, 1
  store i32 %more, ptr %result
  %whole = load i64, ptr %result, align 4
  ret i64 %whole
}

define i32 @main() {
  %a = call i64 @find(i1 true, i32 5)
  %b = call i64 @find(i1 false, i32 5)
  %c = call i64 @written_first(i1 true, i32 5)
  %d = call i64 @read_again(i1 true, i32 5)
  %a.wrong = icmp ne i64 %a, u0x100000005
  %b.wrong = icmp ne i64 %b, 9
  %c.wrong = icmp ne i64 %c, u0x100000007
  %d.wrong = icmp ne i64 %d, u0x100000006
  %ab = or i1 %a.wrong, %b.wrong
  %cd = or i1 %c.wrong, %d.wrong
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}
