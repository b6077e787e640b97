; Vector code multiplies 64-bit lanes with overflow checks, signed and unsigned, and uses both results of each.
; RUN: %run-all %s

; Right behaviour: each lane gets its own product and its own flag.

@a = global <2 x i64> <i64 4294967296, i64 -3>
@b = global <2 x i64> <i64 2147483648, i64 5>

declare { <2 x i64>, <2 x i1> } @llvm.umul.with.overflow.v2i64(<2 x i64>, <2 x i64>)
declare { <2 x i64>, <2 x i1> } @llvm.smul.with.overflow.v2i64(<2 x i64>, <2 x i64>)

define i32 @main() {
  %a = load volatile <2 x i64>, ptr @a
  %b = load volatile <2 x i64>, ptr @b
  %u = call { <2 x i64>, <2 x i1> } @llvm.umul.with.overflow.v2i64(<2 x i64> %a, <2 x i64> %b)
  %s = call { <2 x i64>, <2 x i1> } @llvm.smul.with.overflow.v2i64(<2 x i64> %a, <2 x i64> %b)
  %uv = extractvalue { <2 x i64>, <2 x i1> } %u, 0
  %uo = extractvalue { <2 x i64>, <2 x i1> } %u, 1
  %sv = extractvalue { <2 x i64>, <2 x i1> } %s, 0
  %so = extractvalue { <2 x i64>, <2 x i1> } %s, 1
  %c0 = icmp eq <2 x i64> %uv, <i64 -9223372036854775808, i64 -15>
  %c1 = icmp eq <2 x i64> %sv, <i64 -9223372036854775808, i64 -15>
  %c2 = icmp eq <2 x i1> %uo, <i1 false, i1 true>
  %c3 = icmp eq <2 x i1> %so, <i1 true, i1 false>
  %c01 = and <2 x i1> %c0, %c1
  %c23 = and <2 x i1> %c2, %c3
  %all = and <2 x i1> %c01, %c23
  %l0 = extractelement <2 x i1> %all, i32 0
  %l1 = extractelement <2 x i1> %all, i32 1
  %ok = and i1 %l0, %l1
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
