; A stackmap records forty live integers in a debug build.
; RUN: %belay -O0 -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -O0 -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -O0 -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o

; Right behaviour: values that do not fit in registers are recorded in stack slots.

declare void @llvm.experimental.stackmap(i64, i32, ...)

define void @f(ptr %in) {
  %v0 = load volatile i32, ptr %in
  %v1 = load volatile i32, ptr %in
  %v2 = load volatile i32, ptr %in
  %v3 = load volatile i32, ptr %in
  %v4 = load volatile i32, ptr %in
  %v5 = load volatile i32, ptr %in
  %v6 = load volatile i32, ptr %in
  %v7 = load volatile i32, ptr %in
  %v8 = load volatile i32, ptr %in
  %v9 = load volatile i32, ptr %in
  %v10 = load volatile i32, ptr %in
  %v11 = load volatile i32, ptr %in
  %v12 = load volatile i32, ptr %in
  %v13 = load volatile i32, ptr %in
  %v14 = load volatile i32, ptr %in
  %v15 = load volatile i32, ptr %in
  %v16 = load volatile i32, ptr %in
  %v17 = load volatile i32, ptr %in
  %v18 = load volatile i32, ptr %in
  %v19 = load volatile i32, ptr %in
  %v20 = load volatile i32, ptr %in
  %v21 = load volatile i32, ptr %in
  %v22 = load volatile i32, ptr %in
  %v23 = load volatile i32, ptr %in
  %v24 = load volatile i32, ptr %in
  %v25 = load volatile i32, ptr %in
  %v26 = load volatile i32, ptr %in
  %v27 = load volatile i32, ptr %in
  %v28 = load volatile i32, ptr %in
  %v29 = load volatile i32, ptr %in
  %v30 = load volatile i32, ptr %in
  %v31 = load volatile i32, ptr %in
  %v32 = load volatile i32, ptr %in
  %v33 = load volatile i32, ptr %in
  %v34 = load volatile i32, ptr %in
  %v35 = load volatile i32, ptr %in
  %v36 = load volatile i32, ptr %in
  %v37 = load volatile i32, ptr %in
  %v38 = load volatile i32, ptr %in
  %v39 = load volatile i32, ptr %in
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i32 %v0, i32 %v1, i32 %v2, i32 %v3, i32 %v4, i32 %v5, i32 %v6, i32 %v7, i32 %v8, i32 %v9, i32 %v10, i32 %v11, i32 %v12, i32 %v13, i32 %v14, i32 %v15, i32 %v16, i32 %v17, i32 %v18, i32 %v19, i32 %v20, i32 %v21, i32 %v22, i32 %v23, i32 %v24, i32 %v25, i32 %v26, i32 %v27, i32 %v28, i32 %v29, i32 %v30, i32 %v31, i32 %v32, i32 %v33, i32 %v34, i32 %v35, i32 %v36, i32 %v37, i32 %v38, i32 %v39)
  ret void
}
