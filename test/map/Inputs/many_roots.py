"""Prints a function that allocates N cells and keeps them all to its end, every third by a derived pointer."""

import sys

REF = "ptr addrspace(1)"
count = int(sys.argv[1])
print(f'declare {REF} @new_cell(i32)\ndeclare void @expect(i32, i32) "gc-leaf-function"\n@four = global i32 4')
print('define void @test() gc "statepoint-example" {')
for i in range(count):
    print(f'  %cell{i} = call {REF} @new_cell(i32 {i}) "statepoint-id"="{i << 40}"')
    if i % 3 == 0:
        print(f"  %offset{i} = load volatile i32, ptr @four")
        print(f"  %twice{i} = getelementptr i8, {REF} %cell{i}, i32 %offset{i}")
for i in range(count):
    print(f"  %value{i} = load i32, {REF} %{'cell' if i % 3 else 'twice'}{i}")
    print(f"  call void @expect(i32 %value{i}, i32 {i if i % 3 else 2 * i})")
    if i % 50 == 0:
        print(f"  call {REF} @new_cell(i32 0)")
print("  ret void\n}")
