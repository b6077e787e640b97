; A function's own CPU overrides -mcpu, and -mattr has the last word.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,BASE,OWN
; RUN: %belay -mtriple=x86_64-linux-gnu -mcpu=x86-64-v2 %s -o - | FileCheck %s --check-prefixes=CHECK,CPU,OWN
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=-popcnt %s -o - | FileCheck %s --implicit-check-not=popcnt
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=+popcnt -mattr=+bmi %s -o - | FileCheck %s --check-prefix=CPU
; RUN: %belay -mcpu=native %s -o %t.s 2>&1 | count 0
; RUN: if grep -q avx2 /proc/cpuinfo; then FileCheck %s --check-prefix=CPU < %t.s; fi

; CHECK-LABEL: plain:
; BASE-NOT: popcnt
; CPU: popcnt
define i32 @plain(i32 %x) {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %count
}

; CHECK-LABEL: old:
; OWN-NOT: popcnt
define i32 @old(i32 %x) "target-cpu"="x86-64" {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %count
}

; CHECK-LABEL: new:
; OWN: popcnt
define i32 @new(i32 %x) "target-features"="+unheard-of,+popcnt" {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %count
}
