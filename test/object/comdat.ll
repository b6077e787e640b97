; Two copies of a COMDAT function link into one, with the jump table and the constructor that are in its group.
; RUN: sed 's/@main/@other_main/' %s > %t.ll
; RUN: %run-all %s %t.ll
; RUN: %run-x64 -fuse-ld=lld %s %t.ll

$pick = comdat any
$count = comdat any
@count = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr @count }]

define internal void @start() comdat($count) {
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  ret void
}

define linkonce_odr i32 @pick(i32 %n) noinline comdat {
  switch i32 %n, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  ret i32 5
b:
  ret i32 0
c:
  ret i32 9
d:
  ret i32 3
e:
  ret i32 8
other:
  ret i32 1
}

define i32 @main() {
  %count = load i32, ptr @count
  %status = call i32 @pick(i32 %count)
  ret i32 %status
}
