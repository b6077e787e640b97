"""Prints a module whose main checks seeded shuffles of every type, and returns 1 after naming one that is wrong."""

import random
import sys

BYTES = int(sys.argv[1])
TYPES = [(BYTES // size, lane) for size, lane in [(1, "i8"), (2, "i16"), (4, "i32"), (8, "i64"), (4, "float"),
                                                  (8, "double")]]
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


def choose_long_mask(count):
    """Half of them do the same to each half, and then perhaps move halves or quarters about."""
    if rng.random() < 0.5:
        return choose_mask(count)
    half, quarter = count // 2, count // 4
    short, order = choose_mask(half), rng.choice([[0, 1, 2, 3], [0, 1, 2, 3], [0, 2, 1, 3], [2, 3, 0, 1]])
    mask = [lane and lane // half * count + lane % half for lane in short]
    mask += [None if lane is None else lane + half for lane in mask]
    return [mask[order[i // quarter] * quarter + i % quarter] for i in range(count)]


def constant(values):
    return "<" + ", ".join(f"i8 {value}" for value in values) + ">"


A, B, BYTE_VECTOR = range(129, 129 + BYTES), range(1, 1 + BYTES), f"<{BYTES} x i8>"
print(f"@a = global {BYTE_VECTOR} {constant(A)}\n@b = global {BYTE_VECTOR} {constant(B)}")
print('@format = constant [10 x i8] c"wrong %d\\0A\\00"\ndeclare i32 @printf(ptr, ...)')
COUNT = 1000
for number in range(COUNT):
    count, lane = rng.choice(TYPES[:2] * 3 + TYPES)
    mask = choose_mask(count) if BYTES == 16 else choose_long_mask(count)
    size, vector, is_zero = BYTES // count, f"<{count} x {lane}>", rng.random() < 0.2
    source = [*A, *([0] * BYTES if is_zero else B)]
    expected = [0 if lane is None else source[lane * size + i] for lane in mask for i in range(size)]
    lanes = ", ".join(f"i32 {'poison' if lane is None else lane}" for lane in mask)
    defined = ", ".join(f"i1 {int(lane is not None)}" for lane in mask for _ in range(size))
    print(f"""define i1 @check{number}() noinline {{
  %a = load {vector}, ptr @a
  %b = load {vector}, ptr @b
  %result = shufflevector {vector} %a, {vector} {"zeroinitializer" if is_zero else "%b"}, <{count} x i32> <{lanes}>
  %bytes = bitcast {vector} %result to {BYTE_VECTOR}
  %known = select <{BYTES} x i1> <{defined}>, {BYTE_VECTOR} %bytes, {BYTE_VECTOR} zeroinitializer
  %same = icmp eq {BYTE_VECTOR} %known, {constant(expected)}
  %bits = bitcast <{BYTES} x i1> %same to i{BYTES}
  %all = icmp eq i{BYTES} %bits, -1
  ret i1 %all
}}""")
print("define i32 @main() {\n  br label %at0")
for number in range(COUNT):
    print(f"at{number}:\n  %ok{number} = call i1 @check{number}()")
    print(f"  br i1 %ok{number}, label %at{number + 1}, label %wrong")
print(f"at{COUNT}:\n  ret i32 0\nwrong:")
print("  %number = phi i32 " + ", ".join(f"[{number}, %at{number}]" for number in range(COUNT)))
print("  call i32 (ptr, ...) @printf(ptr @format, i32 %number)\n  ret i32 1\n}")
