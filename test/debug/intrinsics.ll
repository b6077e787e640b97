; Before LLVM 19, calls stood where debug records do now. A variable may come in pieces, or from several values.
; RUN: %back -O0 -mtriple=x86_64-linux-gnu %s -o %t.o && llvm-dwarfdump-22 --verify --quiet %t.o && gcc %t.o -o %t
; RUN: %gdb -ex 'break old.c:3' -ex run -ex 'info locals' -ex 'info args' %t | FileCheck %s

; CHECK: stored = 5
; CHECK-NEXT: doubled = 2
; CHECK-NEXT: both = {1, 77}
; CHECK-NEXT: unknown = <optimized out>
; CHECK-NEXT: combined = -125
; CHECK-NEXT: count = 1

define i32 @main(i32 %count) !dbg !3 {
  %slot = alloca i32
  call void @llvm.dbg.value(metadata i32 %count, metadata !5, metadata !DIExpression()), !dbg !10
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !6, metadata !DIExpression()), !dbg !10
  store volatile i32 5, i32* %slot, !dbg !10
  call void @llvm.dbg.value(metadata i32 %count, metadata !7, metadata !DIExpression(DW_OP_constu, 2, DW_OP_mul, DW_OP_stack_value)), !dbg !10
  call void @llvm.dbg.value(metadata i32 77, metadata !8, metadata !DIExpression(DW_OP_LLVM_fragment, 32, 32)), !dbg !10
  call void @llvm.dbg.value(metadata i32 %count, metadata !8, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 32)), !dbg !10
  call void @llvm.dbg.value(metadata i32 3, metadata !9, metadata !DIExpression()), !dbg !10
  call void @llvm.dbg.value(metadata i32 %count, metadata !9, metadata !DIExpression(DW_OP_LLVM_tag_offset, 1)), !dbg !10
  call void @llvm.dbg.value(metadata !DIArgList(i32 %count, i8 127, i32 3), metadata !12, metadata !DIExpression(DW_OP_LLVM_arg, 1, DW_OP_LLVM_arg, 0, DW_OP_plus, DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_arg, 2, DW_OP_plus, DW_OP_stack_value)), !dbg !10
  store volatile i32 %count, i32* %slot, !dbg !11
  ret i32 0, !dbg !11
}

declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "old.c", directory: "/nowhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, line: 1, type: !DISubroutineType(types: !{!4, !4}), isDefinition: true, unit: !0)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "count", arg: 1, scope: !3, type: !4)
!6 = !DILocalVariable(name: "stored", scope: !3, type: !4)
!7 = !DILocalVariable(name: "doubled", scope: !3, type: !4)
!8 = !DILocalVariable(name: "both", scope: !3, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !4, size: 64, elements: !{!DISubrange(count: 2)}))
!9 = !DILocalVariable(name: "unknown", scope: !3, type: !4)
!10 = !DILocation(line: 2, scope: !3)
!11 = !DILocation(line: 3, scope: !3)
!12 = !DILocalVariable(name: "combined", scope: !3, type: !4)
