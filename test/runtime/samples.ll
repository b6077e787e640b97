; A profiler's signal may come at any instruction, and still finds every frame, and its source.
; RUN: %run-all --address-map %s %S/Inputs/samples.c %runtime
; RUN: %run-x64 --address-map -function-sections --gc-map=compact %s %S/Inputs/samples.c %runtime -fuse-ld=lld \
; RUN:   -Wl,--gc-sections

@count = global i32 0

declare void @native()

; It has no debug information, and no frame.
define void @leaf() noinline {
  %old = load volatile i32, ptr @count
  store volatile i32 %old, ptr @count
  ret void
}

; It has a frame on one path alone. The call of @leaf is in two inlined functions.
define void @middle(i32 %round) noinline gc "statepoint-example" !dbg !10 {
  %is_odd = trunc i32 %round to i1, !dbg !20
  br i1 %is_odd, label %calls, label %done, !dbg !20
calls:
  call void @leaf(), !dbg !23
  call void @native(), !dbg !21
  br label %done, !dbg !21
done:
  ret void, !dbg !21
}

define void @outer(i32 %rounds, i32 %bytes) gc "statepoint-example" {
entry:
  %buffer = alloca i8, i32 %bytes
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i8 0, ptr %buffer
  call void @middle(i32 %round)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, %rounds
  br i1 %more, label %loop, label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "main.lang", directory: "/")
!2 = !DIFile(filename: "library.lang", directory: "/")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "Middle", file: !1, line: 10, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!11 = distinct !DISubprogram(name: "each", file: !2, line: 20, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!12 = distinct !DISubprogram(name: "lambda", file: !1, line: 30, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!13 = distinct !DILexicalBlock(scope: !11, file: !2, line: 21)
!20 = !DILocation(line: 11, column: 1, scope: !10)
!21 = !DILocation(line: 13, column: 3, scope: !10)
!22 = distinct !DILocation(line: 22, column: 5, scope: !13, inlinedAt: !24)
!23 = !DILocation(line: 31, column: 7, scope: !12, inlinedAt: !22)
!24 = distinct !DILocation(line: 12, column: 2, scope: !10)
