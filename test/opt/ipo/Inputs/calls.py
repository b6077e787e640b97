"""Prints a module whose functions call one another at random, in cycles too, with switches that become tables."""

import random

COUNT = 900
random.seed(1)
for i in range(COUNT):
    first, second = random.randrange(i + 1), random.randrange(COUNT if i % 9 == 0 else i + 1)
    linkage = "internal " if i % 5 else ""
    cases = " ".join(f"i32 {k}, label %c{k}" for k in range(4))
    print(f"define {linkage}i32 @f{i}(i32 %x, i32 %y) {{\n  switch i32 %x, label %other [{cases}]")
    for k in range(4):
        print(f"c{k}:\n  ret i32 {random.randrange(1000)}")
    print(f"other:\n  %a = call i32 @f{first}(i32 %y, i32 {i % 3})\n  %r{i} = call i32 @f{second}(i32 %a, i32 %x)")
    print(f"  ret i32 %r{i}\n}}")
