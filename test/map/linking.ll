; Both linkers keep the maps right: in a PIE, through COMDAT groups, --gc-sections and `ld -r`.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %belay --rewrite-statepoints --gc-map=both -function-sections -relocation-model=pic -filetype=obj %s -o a.o
; RUN: llvm-objcopy-22 --redefine-sym test=other_test --redefine-sym unused=other_unused a.o b.o
; RUN: %belay --rewrite-statepoints --gc-map=compact -function-sections -relocation-model=pic -filetype=obj %s -o c.o
; RUN: ld -r c.o -o r.o
; RUN: cc -O1 -c %heap && ar r runtime.a $(ls *.o | grep -v '^.\.o')

; RUN: for linker in bfd lld; do \
; RUN:   link() { clang-22 -fuse-ld=$linker -pie -Wl,-z,text,--fatal-warnings "$@" runtime.a -o program && ./program; }; \
; RUN:   link a.o b.o && %belay --dump-maps program | FileCheck %s --check-prefix=GROUPS && \
; RUN:   link a.o -Wl,--gc-sections && %belay --dump-maps program | FileCheck %s --check-prefix=RETAINED && \
; RUN:   link c.o -Wl,--gc-sections && %belay --dump-maps program | FileCheck %s --implicit-check-not=unused && \
; RUN:   link r.o || exit 1; \
; RUN: done

; RUN: %same-text --rewrite-statepoints --gc-map=both -function-sections %s

; GROUPS: {{^}}shared: frame size
; GROUPS-NOT: {{^}}shared: frame size
; RETAINED: {{^}}unused: frame size
; CHECK-DAG: {{^}}shared: top at
; CHECK-DAG: {{^}}test: top at
; CHECK-DAG: {{^}}elsewhere: top at

$shared = comdat any

define linkonce_odr void @shared(ptr addrspace(1) %cell) comdat gc "statepoint-example" {
  call void @collect()
  %cell.value1 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value1, i32 1)
  ret void
}

define void @unused() gc "statepoint-example" {
  call void @collect()
  ret void
}

define internal void @elsewhere(ptr addrspace(1) %cell) section ".text.unlikely" gc "statepoint-example" {
  call void @shared(ptr addrspace(1) %cell)
  %cell.value2 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value2, i32 1)
  ret void
}

define void @test() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  call void @elsewhere(ptr addrspace(1) %cell)
  %cell.value3 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value3, i32 1)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
