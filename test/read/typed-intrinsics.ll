; Forms that only older releases allowed: a cast root, a narrow mask, and an output in memory with no elementtype.
; RUN: %run-all %s

declare void @llvm.gcroot(i8**, i8*)
declare i8* @llvm.ptrmask.p0i8.i16(i8*, i16)

define i32 @main() gc "shadow-stack" {
  %root = alloca i32*
  %number = alloca i32
  %cast = bitcast i32** %root to i8**
  call void @llvm.gcroot(i8** %cast, i8* null)
  %masked = call i8* @llvm.ptrmask.p0i8.i16(i8* inttoptr (i32 131071 to i8*), i16 -16)
  %bits = ptrtoint i8* %masked to i32
  call void asm "", "=*rm,0"(i32* %number, i32 %bits)
  %kept = load i32, i32* %number
  %is_wrong = icmp ne i32 %kept, 65520
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
