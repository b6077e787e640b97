; A walk crosses every shape of frame, each of which holds a root and hides its callers' registers.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact -frame-pointer=all %s %heap

@real = global double 1.5

define void @innermost() noinline gc "statepoint-example" {
  %a = load volatile double, ptr @real
  %b = load volatile double, ptr @real
  %c = fadd double %a, %b
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  call void @collect()
  %cell.value1 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value1, i32 1)
  store volatile double %a, ptr @real
  store volatile double %c, ptr @real
  store volatile double %b, ptr @real
  ret void
}

define void @variadic(i32 %first, ...) noinline gc "statepoint-example" {
  %list = alloca [4 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  call void @innermost()
  %second = va_arg ptr %list, i32
  %cell.value2 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value2, i32 %second)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define void @large() noinline gc "statepoint-example" {
  %area = alloca [300000 x i8]
  %local = alloca [2 x ptr addrspace(1)]
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  store volatile i8 1, ptr %area
  store volatile ptr addrspace(1) %cell, ptr %local
  call void (i32, ...) @variadic(i32 0, i32 2)
  %found = load volatile ptr addrspace(1), ptr %local
  %found.value3 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value3, i32 3)
  %cell.value4 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value4, i32 3)
  ret void
}

define void @realigned() noinline gc "statepoint-example" {
  %area = alloca i8, align 256
  %cell = call ptr addrspace(1) @new_cell(i32 4)
  store volatile i8 1, ptr %area
  call void @large()
  %cell.value5 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value5, i32 4)
  ret void
}

define void @dynamic(i32 %size) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 5)
  %area = alloca i8, i32 %size
  store volatile i8 1, ptr %area
  call void @realigned()
  %cell.value6 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value6, i32 5)
  ret void
}

; Its frame is up on one path only.
define i32 @wrapped(ptr addrspace(1) %cell, i1 %is.quick) noinline gc "statepoint-example" {
entry:
  br i1 %is.quick, label %done, label %slow, !prof !{!"branch_weights", i32 100, i32 1}

slow:
  call void @dynamic(i32 40)
  br label %done

done:
  %value = load i32, ptr addrspace(1) %cell
  ret i32 %value
}

define coldcc void @cold() noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 6)
  %value = call i32 @wrapped(ptr addrspace(1) %cell, i1 false)
  %cell.value7 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value7, i32 %value)
  ret void
}

define preserve_allcc void @preserves_all() noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 7)
  call coldcc void @cold()
  %cell.value8 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value8, i32 7)
  ret void
}

define void @test() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 8)
  %b = call ptr addrspace(1) @new_cell(i32 9)
  %c = call ptr addrspace(1) @new_cell(i32 10)
  call preserve_allcc void @preserves_all()
  %a.value9 = load i32, ptr addrspace(1) %a
  call void @expect(i32 %a.value9, i32 8)
  %b.value10 = load i32, ptr addrspace(1) %b
  call void @expect(i32 %b.value10, i32 9)
  %c.value11 = load i32, ptr addrspace(1) %c
  call void @expect(i32 %c.value11, i32 10)
  ret void
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
