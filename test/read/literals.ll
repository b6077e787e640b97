; Numbers have the bits that LLVM gives them, from text and from bitcode.
; RUN: llc-22 -mtriple=x86_64-linux-gnu -filetype=obj %s -o - | llvm-readelf-22 -x .data - > %t.expected
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o - | llvm-readelf-22 -x .data - | diff %t.expected -
; RUN: llvm-as-22 %s -o - | %belay -mtriple=x86_64-linux-gnu -filetype=obj - -o - | llvm-readelf-22 -x .data - | diff %t.expected -

@all = global <{ [6 x i64], [4 x i128], i256, [5 x i32], [6 x half], [3 x bfloat], [7 x float], [6 x double], x86_fp80, fp128 }> <{
  [6 x i64] [i64 -9223372036854775808, i64 18446744073709551615, i64 999999999, i64 1000000000, i64 007, i64 u0xFEDCBA9876543210],
  [4 x i128] [i128 -1, i128 18446744073709551616, i128 -18446744073709551616, i128 u0x123456789abcdef0123],
  i256 57896044618658097711785492504343953926634992332820282019728792003956564819967,
  [5 x i32] [i32 s0xFF, i32 s0x07, i32 u0x0, i32 -0, i32 4294967295],
  [6 x half] [half 1.0, half -65504.0, half 0x3E70000000000000, half 0xH7E01, half -0.0, half 0x7FF0000000000000],
  [3 x bfloat] [bfloat 1.5, bfloat 0xR7FC1, bfloat 0x37A0000000000000],
  [7 x float] [float 0x36A0000000000000, float 0x3810000000000000, float 0x47EFFFFFE0000000, float 0x7FF4000000000000,
               float 0xFFF8000020000000, float 1.250000e-01, float +2.],
  [6 x double] [double 4.9406564584124654e-324, double 1.7976931348623157E+308, double 0.1, double 0x1,
                double 9007199254740993.00000000000000000000001, double -0.000000e+00],
  x86_fp80 0xKC000C90FDAA22168C235,
  fp128 0xL8469898CC51701B84000921FB54442D1
}>
