; Functions that must be inlined, and that all call one another, do not multiply at each step round their cycles.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o %t.ll
; RUN: test $(wc -l < %t.ll) -lt 5000

declare void @work()

define void @a() alwaysinline {
  call void @work()
  call void @b()
  call void @c()
  call void @d()
  call void @e()
  ret void
}

define void @b() alwaysinline {
  call void @work()
  call void @a()
  call void @c()
  call void @d()
  call void @e()
  ret void
}

define void @c() alwaysinline {
  call void @work()
  call void @a()
  call void @b()
  call void @d()
  call void @e()
  ret void
}

define void @d() alwaysinline {
  call void @work()
  call void @a()
  call void @b()
  call void @c()
  call void @e()
  ret void
}

define void @e() alwaysinline {
  call void @work()
  call void @a()
  call void @b()
  call void @c()
  call void @d()
  ret void
}
