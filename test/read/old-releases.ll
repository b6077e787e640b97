; The syntax of LLVM 3.7 to 14: typed pointers, constant expressions that are gone, and old forms of intrinsics.
; RUN: %run-all %s

%node = type { %node*, i32 (%node)*, [1 x %list]* }
%list = type { %node }
%callback = type i32 (i32)*

@source = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@absent = extern_weak global i8
@third = global i32* getelementptr inbounds ([4 x i32], [4 x i32]* @source, i32 0, inrange i32 2)
@folded = global i32 select (i1 icmp slt (i32 -1, i32 0), i32 extractvalue ({ i8, i32 } { i8 0, i32 5 }, 1), i32 shl (i32 1, i32 4))
@same = alias [4 x i32]* @source

define internal i32 @second(%list* byval align 8 %unused, i32* nocapture readonly %from) {
  %at = getelementptr i32, i32* %from, i32 1
  %value = load i32, i32* %at
  ret i32 %value
}

define i32 @main() {
  %list = alloca %list, align 8
  %copy = alloca [4 x i32]
  %bytes = bitcast [4 x i32]* %copy to i8*
  call void @llvm.lifetime.start(i64 16, i8* %bytes)
  call void @llvm.memset.p0i8.i32(i8* %bytes, i8 0, i32 16, i32 4, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* %bytes, i8* bitcast ([4 x i32]* @same to i8*), i32 8, i32 4, i1 false)
  call void @llvm.dbg.value(metadata i8* %bytes, i64 0, metadata !{}, metadata !{})
  %words = bitcast i8* %bytes to i32*
  %two = call i32 @second(%list* byval align 8 %list, i32* %words)
  %vector = bitcast i8* %bytes to <4 x i32>*
  %lanes = call <4 x i32> @llvm.masked.load.v4i32(<4 x i32>* %vector, i32 4, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, <4 x i32> <i32 9, i32 9, i32 9, i32 9>)
  %ten = call i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32> %lanes)
  %none = call i32 @llvm.objectsize.i32.p0i8(i8* @absent, i1 true)
  %pointer = load i32*, i32** @third
  %three = load i32, i32* %pointer
  %five = load i32, i32* @folded
  br label %sum
sum:
  %one = phi i32 [ zext (i1 icmp eq (i8* @absent, i8* null) to i32), %0 ]
  %a = add i32 %two, %ten
  %b = add i32 %three, %five
  %c = add i32 %one, %none
  %d = add i32 %a, %b
  %e = add i32 %c, %d
  %leading = call i32 @llvm.ctlz.i32(i32 %e) ; GHC still writes these so.
  %trailing = call i32 @llvm.cttz.i32(i32 0)
  %counts = add i32 %leading, %trailing
  %f = add i32 %e, %counts
  %status = sub i32 %f, 80
  ret i32 %status
}

declare void @llvm.lifetime.start(i64, i8* nocapture)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1) argmemonly
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare <4 x i32> @llvm.masked.load.v4i32(<4 x i32>*, i32, <4 x i1>, <4 x i32>)
declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)
declare i32 @llvm.ctlz.i32(i32)
declare i32 @llvm.cttz.i32(i32)
declare i32 @llvm.objectsize.i32.p0i8(i8*, i1)
