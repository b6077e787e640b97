"""Prints three long functions that copy through an alloca."""

SIGNS = {
    "optimized": [],
    "idle": ["%start = getelementptr i8, ptr %copy, i64 0"],
    "variable": ["%x = alloca ptr", "store ptr %to, ptr %x"],
}

for name, lines in SIGNS.items():
    print(f"define void @{name}(ptr %to, ptr %from) {{")
    print("%copy = alloca [16 x i8]", *lines, sep="\n")
    print("call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 16, i1 false)")
    for number in range(200):
        print(f"store volatile i32 {number}, ptr %from")
    print("call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy, i64 16, i1 false)")
    print("ret void\n}")
print("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
