; An invoke's roots hold on both edges, and its results on the normal edge alone. Invokes that share a pad may keep
; different references, in different places.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

define ptr addrspace(1) @make_or_throw(i32 %value, i32 %thrown) noinline gc "statepoint-example" {
entry:
  %throws = icmp eq i32 %value, %thrown
  br i1 %throws, label %throw, label %make

throw:
  call void @collect_and_throw()
  unreachable

make:
  %cell = call ptr addrspace(1) @new_cell(i32 %value)
  ret ptr addrspace(1) %cell
}

define void @shared_pad(i32 %thrown) noinline gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %only.in.pad = call ptr addrspace(1) @new_cell(i32 10)
  %only.after = call ptr addrspace(1) @new_cell(i32 11)
  %twice = getelementptr i8, ptr addrspace(1) %only.in.pad, i32 4
  %first = invoke ptr addrspace(1) @make_or_throw(i32 1, i32 %thrown) to label %second.call unwind label %pad

second.call:
  %second = invoke ptr addrspace(1) @make_or_throw(i32 2, i32 %thrown) to label %third.call unwind label %pad

third.call:
  %third = invoke ptr addrspace(1) @make_or_throw(i32 3, i32 %thrown) to label %join unwind label %pad

pad:
  %latest = phi ptr addrspace(1) [ %twice, %entry ], [ %first, %second.call ], [ %second, %third.call ]
  %wanted = phi i32 [ 20, %entry ], [ 1, %second.call ], [ 2, %third.call ]
  %exception = landingpad { ptr, i32 } catch ptr null
  %latest.value1 = load i32, ptr addrspace(1) %latest
  call void @expect(i32 %latest.value1, i32 %wanted)
  call void @collect()
  %only.in.pad.value2 = load i32, ptr addrspace(1) %only.in.pad
  call void @expect(i32 %only.in.pad.value2, i32 10)
  br label %join

join:
  %result = phi ptr addrspace(1) [ %third, %third.call ], [ %latest, %pad ]
  %result.wanted = phi i32 [ 3, %third.call ], [ %wanted, %pad ]
  %other = phi ptr addrspace(1) [ %only.after, %third.call ], [ @static_cell, %pad ]
  %other.wanted = phi i32 [ 11, %third.call ], [ 1000, %pad ]
  call void @collect()
  %result.value3 = load i32, ptr addrspace(1) %result
  call void @expect(i32 %result.value3, i32 %result.wanted)
  %other.value4 = load i32, ptr addrspace(1) %other
  call void @expect(i32 %other.value4, i32 %other.wanted)
  ret void
}

; The last round's result is live in the pad, while this round's is not yet made.
define void @in_loop() noinline gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  br label %loop

loop:
  %round = phi i32 [ 1, %entry ], [ %next, %loop ]
  %last = phi ptr addrspace(1) [ null, %entry ], [ %made, %loop ]
  %next = add i32 %round, 1
  %made = invoke ptr addrspace(1) @make_or_throw(i32 %round, i32 4) to label %loop unwind label %pad

pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  %last.value5 = load i32, ptr addrspace(1) %last
  call void @expect(i32 %last.value5, i32 3)
  ret void
}

define void @test() gc "statepoint-example" {
  %outer = call ptr addrspace(1) @new_cell(i32 12)
  call void @shared_pad(i32 0)
  call void @shared_pad(i32 1)
  call void @shared_pad(i32 2)
  call void @shared_pad(i32 3)
  call void @in_loop()
  %outer.value6 = load i32, ptr addrspace(1) %outer
  call void @expect(i32 %outer.value6, i32 12)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
declare void @collect_and_throw()
declare i32 @__gxx_personality_v0(...)
@static_cell = external addrspace(1) global i32
