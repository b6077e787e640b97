; Call, through statepoints with an i32 token and typed pointers, functions that return several values in registers or
; in memory.
; RUN: %run-all %s
; RUN: %belay -mtriple=x86_64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=forward_pair %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 4

%pair = type { i64, i64 }
%mixed = type { double, i32 }
%wide = type { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 }

define %pair @make_pair() noinline {
  ret %pair { i64 4294967307, i64 8589934614 }
}

define %mixed @make_mixed() noinline {
  ret %mixed { double 2.5, i32 7 }
}

define %wide @make_wide() noinline {
  ret %wide { i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10 }
}

define %pair @forward_pair() noinline gc "statepoint-example" {
  %token = call i32 (i64, i32, %pair ()*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_pairf(i64 0, i32 0, %pair ()* @make_pair, i32 0, i32 0, i32 0, i32 0)
  %result = call %pair @llvm.experimental.gc.result.pair(i32 %token)
  ret %pair %result
}

define i32 @main() gc "statepoint-example" {
entry:
  %pair = call %pair @forward_pair()
  %first = extractvalue %pair %pair, 0
  %second = extractvalue %pair %pair, 1
  %first.ok = icmp eq i64 %first, 4294967307
  %second.ok = icmp eq i64 %second, 8589934614
  %pair.ok = and i1 %first.ok, %second.ok
  %mixed.token = call i32 (i64, i32, %mixed ()*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_mixedf(i64 0, i32 0, %mixed ()* @make_mixed, i32 0, i32 0, i32 0, i32 0)
  br i1 %pair.ok, label %other.block, label %fail

other.block:
  %mixed = call %mixed @llvm.experimental.gc.result.mixed(i32 %mixed.token)
  %wide.token = call i32 (i64, i32, %wide ()*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_widef(i64 0, i32 0, %wide ()* @make_wide, i32 0, i32 0, i32 0, i32 0)
  %wide = call %wide @llvm.experimental.gc.result.wide(i32 %wide.token)
  %real = extractvalue %mixed %mixed, 0
  %whole = extractvalue %mixed %mixed, 1
  %last = extractvalue %wide %wide, 9
  %real.ok = fcmp oeq double %real, 2.5
  %whole.ok = icmp eq i32 %whole, 7
  %last.ok = icmp eq i64 %last, 10
  %mixed.ok = and i1 %real.ok, %whole.ok
  %ok = and i1 %mixed.ok, %last.ok
  br i1 %ok, label %pass, label %fail

pass:
  ret i32 0

fail:
  ret i32 1
}

declare i32 @llvm.experimental.gc.statepoint.p0f_pairf(i64, i32, %pair ()*, i32, i32, ...)
declare i32 @llvm.experimental.gc.statepoint.p0f_mixedf(i64, i32, %mixed ()*, i32, i32, ...)
declare i32 @llvm.experimental.gc.statepoint.p0f_widef(i64, i32, %wide ()*, i32, i32, ...)
declare %pair @llvm.experimental.gc.result.pair(i32)
declare %mixed @llvm.experimental.gc.result.mixed(i32)
declare %wide @llvm.experimental.gc.result.wide(i32)
