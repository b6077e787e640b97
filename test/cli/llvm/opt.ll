; opt writes bitcode unless it has -S, to standard output unless it has -o, and with no pass changes nothing.
; RUN: %build/llvm/bin/opt < %s | llvm-dis-22 | FileCheck %s --check-prefix=SAME
; RUN: %build/llvm/bin/opt -S %s | FileCheck %s --check-prefix=SAME
; RUN: %build/llvm/bin/opt -S -passes=verify %s | FileCheck %s --check-prefix=SAME
; RUN: %build/llvm/bin/opt -O2 -disable-output %s | count 0
; SAME: define internal i32 @twice(i32 %x)
; SAME: %local = alloca i32
; SAME: %doubled = call i32 @twice(i32 %loaded)

; GHC's command lines, at -O2, -O1 and -O0.
; RUN: %build/llvm/bin/opt -O2 -enable-tbaa -tbaa -relocation-model=static %s -o %t.bc
; RUN: llvm-dis-22 < %t.bc | FileCheck %s --check-prefix=OPTIMIZED --implicit-check-not=@twice
; RUN: %build/llvm/bin/llc -O2 -enable-tbaa -relocation-model=static -mcpu=x86-64 -mattr=+sse2,+sse %t.bc -o %t.lm_s
; RUN: FileCheck %s --check-prefix=ASSEMBLY < %t.lm_s
; RUN: %build/llvm/bin/opt -O1 -globalopt -S %s | FileCheck %s --check-prefix=OPTIMIZED --implicit-check-not=@twice
; RUN: %build/llvm/bin/opt -mem2reg -globalopt -lower-expect -S %s | FileCheck %s --check-prefix=PROMOTED
; RUN: %build/llvm/bin/opt -p 'default<Oz>' -S %s | FileCheck %s --check-prefix=OPTIMIZED --implicit-check-not=@twice
; OPTIMIZED: define {{.*}}i32 @main(
; OPTIMIZED-NOT: alloca
; OPTIMIZED: ret i32 42
; ASSEMBLY: .type main, @function
; PROMOTED: define i32 @main(
; PROMOTED-NOT: alloca
; PROMOTED: call i32 @twice(i32 21)

; RUN: rm -f %t.out && not %build/llvm/bin/opt -asan %s -o %t.out 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: not test -e %t.out
; UNKNOWN: error: unknown option '-asan'

; RUN: echo 'define i32 @other() { ret i32 0 }' > %t.other.ll
; RUN: %build/llvm/bin/llvm-link %s %t.other.ll | llvm-dis-22 | FileCheck %s --check-prefixes=SAME,LINKED
; LINKED: define i32 @other()
; RUN: not %build/llvm/bin/llvm-link --internalize %s %t.other.ll 2>&1 | FileCheck %s --check-prefix=INTERNALIZE
; INTERNALIZE: error: llvm-link's --internalize is not supported

target triple = "x86_64-unknown-linux-gnu"

define internal i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define i32 @main() {
  %local = alloca i32
  store i32 21, ptr %local
  %loaded = load i32, ptr %local
  %doubled = call i32 @twice(i32 %loaded)
  ret i32 %doubled
}
