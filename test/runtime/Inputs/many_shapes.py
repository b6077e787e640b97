"""Prints a chain of functions, each with a frame of its own size, that keep cells and integers across their calls.

There are more shapes than a walk remembers. Runs of frames with no root, which still save their callers' registers,
lie between frames with few roots and with many.
"""

import random

REF = "ptr addrspace(1)"
COUNT = 130
rng = random.Random(1)
print(f'declare {REF} @new_cell(i32)\ndeclare void @collect()\ndeclare void @expect(i32, i32) "gc-leaf-function"')
print("@seven = global i32 7")
for index in range(COUNT):
    cells, integers = range(rng.choice([0, 0, 0, 0, 1, 2, 6, 7])), range(rng.randint(0, 6))
    print(f'define void @{f"f{index}" if index else "test"}() gc "statepoint-example" {{')
    print(f"  %buffer = alloca [{16 * index + 1} x i8]\n  store volatile i8 0, ptr %buffer")
    for i in cells:
        print(f"  %cell{i} = call {REF} @new_cell(i32 {8 * index + i})")
    for i in integers:
        print(f"  %integer{i} = load volatile i32, ptr @seven")
    print(f"  call void @{f'f{index + 1}' if index + 1 < COUNT else 'collect'}()")
    for i in cells:
        print(f"  %value{i} = load i32, {REF} %cell{i}\n  call void @expect(i32 %value{i}, i32 {8 * index + i})")
    for i in integers:
        print(f"  call void @expect(i32 %integer{i}, i32 7)")
    print("  ret void\n}")
