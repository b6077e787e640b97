; A guaranteed tail call leaves the chain first, however it reaches its return, and roots get the alignment they ask for.
; RUN: %run-all %s

@llvm_gc_root_chain = linkonce global ptr null

define tailcc i32 @ping(i32 %n) gc "shadow-stack" {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %more
more:
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  %m = sub i32 %n, 1
  %r = tail call tailcc i32 @pong(i32 %m)
  br label %out
out:
  %result = phi i32 [ 0, %entry ], [ %r, %more ]
  ret i32 %result
}

define tailcc i32 @pong(i32 %n) noinline gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  %r = tail call tailcc i32 @ping(i32 %n)
  ret i32 %r
}

define i32 @low_bits(ptr %address) noinline {
  %bits = ptrtoint ptr %address to i32
  %low = and i32 %bits, 31
  ret i32 %low
}

define i32 @aligned() gc "shadow-stack" {
  %a = alloca ptr, align 8
  %b = alloca ptr, align 32
  %c = alloca ptr, align 16
  call void @llvm.gcroot(ptr %a, ptr null)
  call void @llvm.gcroot(ptr %b, ptr null)
  call void @llvm.gcroot(ptr %c, ptr null)
  store ptr null, ptr %c, align 16
  %low = call i32 @low_bits(ptr %b)
  ret i32 %low
}

define i32 @main() {
  %deep = call tailcc i32 @ping(i32 1000000)
  %low = call i32 @aligned()
  %chain = load ptr, ptr @llvm_gc_root_chain
  %left = icmp ne ptr %chain, null
  %wrong = zext i1 %left to i32
  %either = or i32 %deep, %low
  %status = or i32 %either, %wrong
  ret i32 %status
}
