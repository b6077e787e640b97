"""Prints a module whose main checks seeded shuffles of every type, and returns 1 after naming one that is wrong."""

import random

TYPES = [(16, "i8"), (8, "i16"), (4, "i32"), (2, "i64"), (4, "float"), (2, "double")]
rng = random.Random(1)


def choose_mask(count):
    """Random lanes seldom form a pattern, so most masks are made from one."""
    limit = rng.choice([max(count // 2, 2), count, 2 * count, 2 * count])
    start, step, run = rng.randrange(limit), rng.choice([-1, 0, 1, 1, 2, 3, 4]), rng.choice([1, 2, 4, 8])
    sources = [rng.randrange(limit) for _ in range(count)]
    mask = rng.choice([
        sources,
        [(start + step * i) % limit for i in range(count)],
        [(sources[i // run] // run * run + i % run) % limit for i in range(count)],
        [i + count * rng.randrange(2) for i in range(count)],
        [i + count * (i < run) for i in range(count)],
        [(start // run * run + i // (2 * run) * run + i % run) % count + i // run % 2 * count for i in range(count)],
        [sources[i] % count + i // run % 2 * count for i in range(count)],
        [sources[i // 2] for i in range(count)],
        [sources[i // 2] ^ i % 2 for i in range(count)],
        [sources[i // 2] // 2 * 2 + 1 - i % 2 for i in range(count)],
    ])
    poison = rng.choice([0, 0, 0.2, 0.6])
    return [None if rng.random() < poison else lane for lane in mask]


def constant(values):
    return "<" + ", ".join(f"i8 {value}" for value in values) + ">"


print(f"@a = global <16 x i8> {constant(range(129, 145))}\n@b = global <16 x i8> {constant(range(1, 17))}")
print('@format = constant [10 x i8] c"wrong %d\\0A\\00"\ndeclare i32 @printf(ptr, ...)')
COUNT = 1000
for number in range(COUNT):
    count, lane = rng.choice(TYPES[:2] * 3 + TYPES)
    mask, size, vector, is_zero = choose_mask(count), 16 // count, f"<{count} x {lane}>", rng.random() < 0.2
    source = [*range(129, 145), *([0] * 16 if is_zero else range(1, 17))]
    expected = [0 if lane is None else source[lane * size + i] for lane in mask for i in range(size)]
    lanes = ", ".join(f"i32 {'poison' if lane is None else lane}" for lane in mask)
    defined = ", ".join(f"i1 {int(lane is not None)}" for lane in mask for _ in range(size))
    print(f"""define i1 @check{number}() noinline {{
  %a = load {vector}, ptr @a
  %b = load {vector}, ptr @b
  %result = shufflevector {vector} %a, {vector} {"zeroinitializer" if is_zero else "%b"}, <{count} x i32> <{lanes}>
  %bytes = bitcast {vector} %result to <16 x i8>
  %known = select <16 x i1> <{defined}>, <16 x i8> %bytes, <16 x i8> zeroinitializer
  %same = icmp eq <16 x i8> %known, {constant(expected)}
  %bits = bitcast <16 x i1> %same to i16
  %all = icmp eq i16 %bits, -1
  ret i1 %all
}}""")
print("define i32 @main() {\n  br label %at0")
for number in range(COUNT):
    print(f"at{number}:\n  %ok{number} = call i1 @check{number}()")
    print(f"  br i1 %ok{number}, label %at{number + 1}, label %wrong")
print(f"at{COUNT}:\n  ret i32 0\nwrong:")
print("  %number = phi i32 " + ", ".join(f"[{number}, %at{number}]" for number in range(COUNT)))
print("  call i32 (ptr, ...) @printf(ptr @format, i32 %number)\n  ret i32 1\n}")
