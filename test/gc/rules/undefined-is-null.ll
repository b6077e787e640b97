; An undef or poison reference is null, in phis, aggregates and padding lanes too. The collector stops at a root
; that is anything else, and @litter leaves such values in the registers and on the stack.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

@sink = global [16 x ptr addrspace(1)] zeroinitializer

define void @litter() noinline "gc-leaf-function" {
  %area = alloca [512 x i8]
  call void @llvm.memset.p0.i32(ptr %area, i8 85, i32 512, i1 true)
  ret void
}

define void @in_phi(i1 %defined) noinline gc "statepoint-example" {
entry:
  br i1 %defined, label %make, label %join

make:
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  br label %join

join:
  %undefined = phi ptr addrspace(1) [ undef, %entry ], [ %cell, %make ]
  %poisoned = phi ptr addrspace(1) [ poison, %entry ], [ %cell, %make ]
  call void @collect()
  store volatile ptr addrspace(1) %undefined, ptr @sink
  store volatile ptr addrspace(1) %poisoned, ptr @sink
  ret void
}

define void @in_derived_phi(i1 %defined) noinline gc "statepoint-example" {
entry:
  br i1 %defined, label %make, label %join

make:
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  %inner = getelementptr i8, ptr addrspace(1) %cell, i32 4
  br label %join

join:
  %pointer = phi ptr addrspace(1) [ undef, %entry ], [ %inner, %make ]
  call void @collect()
  store volatile ptr addrspace(1) %pointer, ptr @sink
  ret void
}

define void @in_cast(i1 %defined) noinline gc "statepoint-example" {
entry:
  %cast = inttoptr i64 undef to ptr addrspace(1)
  %offset = getelementptr i8, ptr addrspace(1) null, i32 undef
  br i1 %defined, label %make, label %join

make:
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  br label %join

join:
  %first = phi ptr addrspace(1) [ %cast, %entry ], [ %cell, %make ]
  %second = phi ptr addrspace(1) [ %offset, %entry ], [ %cell, %make ]
  call void @collect()
  store volatile ptr addrspace(1) %first, ptr @sink
  store volatile ptr addrspace(1) %second, ptr @sink
  ret void
}

define void @in_select(i1 %defined) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  %chosen = select i1 %defined, ptr addrspace(1) %cell, ptr addrspace(1) undef
  %frozen = freeze ptr addrspace(1) poison
  call void @collect()
  store volatile ptr addrspace(1) %chosen, ptr @sink
  store volatile ptr addrspace(1) %frozen, ptr @sink
  ret void
}

define { ptr addrspace(1), ptr addrspace(1) } @half_made() noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  %pair = insertvalue { ptr addrspace(1), ptr addrspace(1) } poison, ptr addrspace(1) %cell, 0
  call void @litter()
  ret { ptr addrspace(1), ptr addrspace(1) } %pair
}

define ptr addrspace(1) @not_made() noinline {
  call void @litter()
  ret ptr addrspace(1) undef
}

define void @takes(ptr addrspace(1) %unset, <3 x ptr addrspace(1)> %lanes) noinline gc "statepoint-example" {
  call void @collect()
  store volatile ptr addrspace(1) %unset, ptr @sink
  store volatile <3 x ptr addrspace(1)> %lanes, ptr @sink, align 4
  ret void
}

define void @across_calls() noinline gc "statepoint-example" {
  %pair = call { ptr addrspace(1), ptr addrspace(1) } @half_made()
  %unset = call ptr addrspace(1) @not_made()
  call void @collect()
  store volatile { ptr addrspace(1), ptr addrspace(1) } %pair, ptr @sink
  store volatile ptr addrspace(1) %unset, ptr @sink
  %cell = extractvalue { ptr addrspace(1), ptr addrspace(1) } %pair, 0
  %cell.value1 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value1, i32 3)
  %one = insertelement <3 x ptr addrspace(1)> poison, ptr addrspace(1) %cell, i32 0
  %lanes = shufflevector <3 x ptr addrspace(1)> %one, <3 x ptr addrspace(1)> undef, <3 x i32> <i32 poison, i32 0, i32 4>
  call void @litter()
  call void @takes(ptr addrspace(1) undef, <3 x ptr addrspace(1)> %lanes)
  ret void
}

; Promotion finds no store on one path.
define void @in_local(i1 %defined) noinline gc "statepoint-example" {
entry:
  %local = alloca ptr addrspace(1)
  br i1 %defined, label %make, label %join

make:
  %cell = call ptr addrspace(1) @new_cell(i32 4)
  store ptr addrspace(1) %cell, ptr %local
  br label %join

join:
  call void @collect()
  %found = load ptr addrspace(1), ptr %local
  store volatile ptr addrspace(1) %found, ptr @sink
  ret void
}

define void @test() gc "statepoint-example" {
  call void @litter()
  call void @in_phi(i1 false)
  call void @in_phi(i1 true)
  call void @litter()
  call void @in_derived_phi(i1 false)
  call void @in_derived_phi(i1 true)
  call void @litter()
  call void @in_cast(i1 false)
  call void @litter()
  call void @in_select(i1 false)
  call void @across_calls()
  call void @litter()
  call void @in_local(i1 false)
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
