; Zeros take no memory, however many there are.
; REQUIRES: plain
; RUN: (ulimit -v 200000; %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o - | wc -c) | FileCheck %s --check-prefix=SIZE
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; RUN: not %belay -mtriple=armv7-linux-gnueabihf -filetype=null %s 2>&1 | FileCheck %s --check-prefix=NARROW

; SIZE: {{^}}2684{{.....$}}
; CHECK: .zero 4294967296
; NARROW: large.ll:[[#@LINE+1]]:1: error: section '.bss' is too large for the target
@zeros = global [4294967296 x i8] zeroinitializer
; CHECK: .zero 268435456
@mostly = global { i8, [268435456 x i8], i8 } { i8 1, [268435456 x i8] zeroinitializer, i8 2 }
