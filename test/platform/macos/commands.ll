; The load commands: the triple's version, the SDK's, and options for the linker. Text says the same.
; DEFINE: %{version} = llvm-objdump --macho --private-headers - | grep -E 'minos|  version' | tr -s ' ' | grep -x
; RUN: %belay -mtriple=arm64-apple-macos14.2.1 -filetype=obj %s -o - | llvm-objdump --macho --private-headers - | FileCheck %s
; RUN: %belay -mtriple=arm64-apple-macos14.2.1 %s -o - | clang -target arm64-apple-macos14.2.1 -c -x assembler - -o %t.o
; RUN: llvm-objdump --macho --private-headers %t.o | FileCheck %s
; RUN: %belay -mtriple=arm64-apple-darwin -filetype=obj %s -o - | %{version} ' minos 11.0'
; RUN: %belay -mtriple=arm64-apple-darwin23.1.0 -filetype=obj %s -o - | %{version} ' minos 14.0'
; RUN: %belay -mtriple=arm64-apple-darwin25 -filetype=obj %s -o - | %{version} ' minos 26.0'
; RUN: %belay -mtriple=x86_64-apple-darwin19 -filetype=obj %s -o - | %{version} ' minos 10.15'
; RUN: %belay -mtriple=x86_64-apple-macosx10.12.0 -filetype=obj %s -o - | %{version} ' version 10.12'
; RUN: llvm-objdump -s -j __objc_imageinfo %t.o | grep '00000000 40070a05'

; CHECK: SUBSECTIONS_VIA_SYMBOLS
; CHECK: sectname __objc_imageinfo
; CHECK: attributes NO_DEAD_STRIP
; CHECK: platform macos
; CHECK-NEXT: sdk 15.4
; CHECK-NEXT: minos 14.2.1
; CHECK: string #1 -framework
; CHECK-NEXT: string #2 Core"Foundation
; CHECK: string #1 -lz

!llvm.linker.options = !{!0, !1}
!0 = !{!"-framework", !"Core\22Foundation"}
!1 = !{!"-lz"}

!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!2 = !{i32 2, !"SDK Version", [2 x i32] [i32 15, i32 4]}
!3 = !{i32 1, !"Objective-C Image Info Section", !"__DATA,__objc_imageinfo,regular,no_dead_strip"}
!4 = !{i32 1, !"Objective-C Class Properties", i32 64}
!5 = !{i32 1, !"Swift ABI Version", i32 7}
!6 = !{i32 1, !"Swift Major Version", i8 5}
!7 = !{i32 1, !"Swift Minor Version", i8 10}
