; After link-time optimization, units share their namespaces. Each function's code is still described in its own unit.
; RUN: %back -O0 -mtriple=x86_64-linux-gnu %s -o %t.o && llvm-dwarfdump-22 --verify --quiet %t.o && gcc %t.o -o %t
; RUN: %gdb -ex 'break shared::second' -ex run -ex backtrace %t | FileCheck %s

; CHECK: #0 shared::second (count=1) at second.cpp:2
; CHECK-NEXT: #1 {{.*}} shared::first () at first.cpp:2

define i32 @main(i32 %count) !dbg !10 {
  call void @second(i32 %count), !dbg !12
  ret i32 0, !dbg !12
}

define void @second(i32 %count) !dbg !11 {
    #dbg_value(i32 %count, !14, !DIExpression(), !13)
  store volatile i32 %count, ptr @sink, !dbg !13
  ret void, !dbg !13
}

@sink = global i32 0

!llvm.dbg.cu = !{!0, !1}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug)
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !3, emissionKind: FullDebug)
!2 = !DIFile(filename: "first.cpp", directory: "/nowhere")
!3 = !DIFile(filename: "second.cpp", directory: "/nowhere")
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DINamespace(name: "shared", scope: null)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = distinct !DISubprogram(name: "first", scope: !5, file: !2, line: 1, type: !DISubroutineType(types: !{!6}), spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "second", scope: !5, file: !3, line: 1, type: !DISubroutineType(types: !{null, !6}), spFlags: DISPFlagDefinition, unit: !1)
!12 = !DILocation(line: 2, scope: !10)
!13 = !DILocation(line: 2, scope: !11)
!14 = !DILocalVariable(name: "count", arg: 1, scope: !11, type: !6)
