"""Prints a function that keeps hundreds of narrow and wide references across hundreds of blocks, and returns 0."""

COUNT = 600
print('target datalayout = "e-p3:32:32-i64:64-n8:16:32:64-S128"')
print("@heap = external global [0 x i32]")
print("declare ptr addrspace(3) @new_narrow(i32)\ndeclare ptr addrspace(1) @new_wide(i32)")
print('define i32 @many() gc "statepoint-example" {\n  br label %b0')
for i in range(COUNT):
    call = "ptr addrspace(3) @new_narrow" if i % 3 else "ptr addrspace(1) @new_wide"
    print(f"b{i}:\n  %r{i} = call {call}(i32 {i})\n  %w{i} = load volatile i32, ptr @heap")
    print(f"  %c{i} = icmp eq i32 %w{i}, 0\n  br i1 %c{i}, label %b{i + 1}, label %wrong")
print(f"wrong:\n  ret i32 1\nb{COUNT}:\n  %s0 = add i32 0, 0")
for i in range(COUNT):
    if i % 3:
        print(f"  %i{i} = ptrtoint ptr addrspace(3) %r{i} to i32\n  %a{i} = getelementptr i32, ptr @heap, i32 %i{i}")
    print(f"  %v{i} = load i32, " + (f"ptr %a{i}" if i % 3 else f"ptr addrspace(1) %r{i}"))
    print(f"  %d{i} = xor i32 %v{i}, {i}\n  %s{i + 1} = or i32 %s{i}, %d{i}")
print(f"  ret i32 %s{COUNT}\n}}")
