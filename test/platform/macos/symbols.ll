; Each kind of symbol and section is what llc makes of it, in the object and through text.
; DEFINE: %{list} = llvm-nm -m - | cut -c18- | grep -v ' l[$t_0-9]' | sort
; RUN: for arch in arm64 x86_64; do \
; RUN:   llc -mtriple=$arch-apple-macos13 -filetype=obj %s -o - | %{list} > %t.expected && \
; RUN:   %belay -mtriple=$arch-apple-macos13 -filetype=obj %s -o - | %{list} | diff %t.expected - && \
; RUN:   %belay -mtriple=$arch-apple-macos13 %s -o - | clang -target $arch-apple-macos13 -c -x assembler - -o - | \
; RUN:     %{list} | diff %t.expected - || exit; done
; RUN: FileCheck %s < %t.expected

; CHECK-DAG: (__DATA,__thread_vars) external _per_thread
; CHECK-DAG: (__TEXT,__text) external [alt entry] _prefixed
; CHECK-DAG: (__DATA,__data) external unmangled

@variable = global i32 1
@constant = constant [2 x i32] [i32 1, i32 2]
@relocated = constant ptr @variable
@hidden = hidden global i32 2
@local = internal global i32 3
@zeros = internal global [64 x i32] zeroinitializer
@common = common global i64 0, align 32
@weak = weak global i32 4
@kept = internal global i32 5
@per_thread = thread_local global i32 6
@zero_per_thread = internal thread_local global i32 0
@own_section = global i32 7, section "__DATA , __mine,regular"
@same_section = constant i32 8, section "__DATA,__mine"
@"\01unmangled" = global i32 9
@"\01_mangled" = global i32 10
@"odd name, with@signs" = global i32 11
@middle = alias i32, getelementptr (i32, ptr @constant, i64 1)
@optional = extern_weak global i32
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

declare void @elsewhere(ptr, ptr)

define linkonce_odr void @inline() unnamed_addr {
  call void @elsewhere(ptr @optional, ptr @"odd name, with@signs")
  ret void
}

define weak_odr void @instantiated() { ret void }
define void @prefixed() prefix i64 12 { ret void }
define void @placed() section "__TEXT,__cold,regular,pure_instructions" { ret void }
