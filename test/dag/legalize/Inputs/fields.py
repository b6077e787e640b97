"""Prints a module whose main checks shuffles that take pixels apart and repack them, and returns 1 for a wrong one."""

import itertools
import random

rng = random.Random(1)
FILLER = 7


def vector(bits, lanes):
    return f"<{len(lanes)} x i{bits}> <" + ", ".join(f"i{bits} {lane}" for lane in lanes) + ">"


def print_check(name, bits, width, count, fields):
    """Loads `width` structures of `count` fields, and stores some of those fields; None stands for a constant."""
    data = [rng.randrange(1 << bits) for _ in range(count * width)]
    whole, one, two = (f"<{lanes} x i{bits}>" for lanes in (count * width, width, 2 * width))
    print(f"@{name}.in = global {vector(bits, data)}\n@{name}.out = global [512 x i8] zeroinitializer")
    print(f"define void @{name}() noinline {{\n  %whole = load {whole}, ptr @{name}.in")
    parts = ["poison"] * 4
    for place, field in enumerate(fields):
        parts[place] = f"splat (i{bits} {FILLER})" if field is None else f"%f{place}"
        if field is not None:
            lanes = vector(32, range(field, count * width, count))
            print(f"  %f{place} = shufflevector {whole} %whole, {whole} poison, {lanes}")
    for name_of_pair, pair in ("low", parts[:2]), ("high", parts[2:]):
        print(f"  %{name_of_pair} = shufflevector {one} {pair[0]}, {one} {pair[1]}, {vector(32, range(2 * width))}")
    order = [place * width + i for i in range(width) for place in range(len(fields))]
    result = f"<{len(order)} x i{bits}>"
    print(f"  %result = shufflevector {two} %low, {two} %high, {vector(32, order)}")
    print(f"  store {result} %result, ptr @{name}.out, align 1\n  ret void\n}}")
    expected = [FILLER if field is None else data[i * count + field] for i in range(width) for field in fields]
    print(f"@{name}.expected = constant {vector(bits, expected)}")
    return len(order) * bits // 8


LAYOUTS = [(3, [0]), (3, [2]), (3, [2, 1, 0]), (3, [0, 1, 2, None]), (3, [None, 0, 1, 2]), (4, [0, 1, 2]), (4, [3]),
           (4, [2, 1, 0, 3]), (1, [0, 0, 0]), (3, [1, 2])]
CASES = list(itertools.product([8, 16], [8, 16, 32], LAYOUTS))
sizes = [print_check(f"c{number}", bits, width, *layout) for number, (bits, width, layout) in enumerate(CASES)]
print("declare i32 @memcmp(ptr, ptr, i64)\ndefine i32 @main() {\n  %any0 = or i32 0, 0")
for number, size in enumerate(sizes):
    print(f"  call void @c{number}()")
    print(f"  %order{number} = call i32 @memcmp(ptr @c{number}.out, ptr @c{number}.expected, i64 {size})")
    print(f"  %any{number + 1} = or i32 %any{number}, %order{number}")
print(f"  %wrong = icmp ne i32 %any{len(sizes)}, 0\n  %status = zext i1 %wrong to i32\n  ret i32 %status\n}}")
