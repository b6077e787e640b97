"""Prints a module whose globals hold the size and alignment of many types."""

scalars = [f"i{bits}" for bits in (1, 7, 8, 9, 16, 24, 32, 33, 64, 65, 96, 128, 129, 256, 1000)]
scalars += ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ptr", "ptr addrspace(1)", "ptr addrspace(270)"]
vectors = [f"<{lanes} x {scalar}>" for scalar in scalars for lanes in (1, 2, 3, 4, 5, 8, 16, 17)]
aggregates = ["{}", "[0 x i64]", "[3 x i24]", "<{ i8, i64 }>", "{ i64, i8 }", "{ i8, <{ i128 }>, [2 x { i16, i8 }] }"]

for index, member in enumerate(scalars + vectors + aggregates):
    for name, indices in (("size", "i32 1"), ("offset", "i32 0, i32 1")):
        address = f"getelementptr ({{ i8, {member} }}, ptr null, {indices})"
        print(f"@{name}{index} = global i32 ptrtoint (ptr {address} to i32)")
