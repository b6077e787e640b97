#!/usr/bin/env python3
"""Prints a program that reads and writes allocas in random overlapping pieces: allocas.py SEED COUNT

Its output must be the same at -O0, where they stay in memory, as at -O2, where most are promoted.
"""

import random
import sys

SIZE = 32
# Each is at least SIZE bytes on every target.
LAYOUTS = ["[32 x i8]", "[4 x i64]", "{ i8, i32, double, [8 x i16] }", "{ <4 x float>, { i16, i64 } }",
           "{ i64, [6 x ptr addrspace(1)] }", "<{ i8, i24, float, [3 x { i8, i32 }] }>"]
# The type of an access, and the integer of its size.
ACCESSES = [("i8", 8), ("i16", 16), ("i24", 24), ("i32", 32), ("i64", 64), ("i128", 128), ("float", 32),
            ("double", 64), ("<2 x i16>", 32), ("<2 x float>", 64), ("[2 x i32]", 64), ("<4 x i32>", 128),
            ("<2 x double>", 128), ("<16 x i8>", 128)]


def statement(rng: random.Random, t: str, allocas: list[str], step: int) -> str:
    def address(name: str, size: int) -> str:
        offset = rng.randrange(0, SIZE - size + 1, step or size or 1)
        return f"{name} = getelementptr i8, ptr {rng.choice(allocas)}, i32 {offset}"

    kind, (type, bits) = rng.choice(["load", "load", "store", "store", "move", "set"]), rng.choice(ACCESSES)
    lines = [f"{t}h = load i64, ptr %hash"]
    if kind in ("move", "set"):
        size = rng.randrange(0, SIZE + 1, step or 16)
        lines += [address(f"{t}p", size), address(f"{t}q", size), f"{t}b = trunc i64 {t}h to i8"]
        lines += [f"call void @llvm.memmove.p0.p0.i32(ptr {t}p, ptr {t}q, i32 {size}, i1 false)" if kind == "move"
                  else f"call void @llvm.memset.p0.i32(ptr {t}p, i8 {t}b, i32 {size}, i1 false)"]
    elif type.startswith("["):
        lines += [address(f"{t}p", 8), address(f"{t}q", 8), f"{t}v = load {type}, ptr {t}p, align 1",
                  f"store {type} {t}v, ptr {t}q, align 1"]
    elif kind == "store":
        lines += [address(f"{t}p", bits // 8), f"{t}w = sext i64 {t}h to i192", f"{t}i = trunc i192 {t}w to i{bits}",
                  f"{t}v = bitcast i{bits} {t}i to {type}", f"store {type} {t}v, ptr {t}p, align 1"]
    else:
        lines += [address(f"{t}p", bits // 8), f"{t}v = load {type}, ptr {t}p, align 1",
                  f"{t}i = bitcast {type} {t}v to i{bits}", f"{t}w = zext i{bits} {t}i to i192",
                  f"{t}r = lshr i192 {t}w, {rng.randrange(max(1, bits - 63))}", f"{t}n = trunc i192 {t}r to i64",
                  f"{t}m = mul i64 {t}h, 1099511628211", f"{t}s = add i64 {t}m, {t}n", f"store i64 {t}s, ptr %hash"]
    return "\n".join(lines)


def function(rng: random.Random, name: str) -> str:
    allocas, step = [f"%a{i}" for i in range(rng.randint(1, 3))], rng.choice([0, 1, 2, 4, 8])  # 0 aligns each access.
    lines = [f"define i64 @{name}(i64 %seed) noinline {{", "%hash = alloca i64", "store i64 %seed, ptr %hash"]
    for alloca in allocas:
        lines += [f"{alloca} = alloca {rng.choice(LAYOUTS)}",
                  f"call void @llvm.memset.p0.i32(ptr {alloca}, i8 {rng.randrange(100)}, i32 {SIZE}, i1 false)"]
    count = rng.randint(1, 5)
    for block in range(count):
        lines += [statement(rng, f"%t{block}.{i}", allocas, step) for i in range(rng.randint(1, 8))]
        lines += [f"%c{block} = icmp ult i64 %seed, {rng.getrandbits(63)}",
                  f"br i1 %c{block}, label %b{block}, label %b{rng.randrange(block, count)}", f"b{block}:"]
    return "\n".join([*lines, "%r = load i64, ptr %hash", "ret i64 %r", "}"])


def main() -> None:
    first, count = map(int, sys.argv[1:])
    calls = []
    for seed in range(first, first + count):
        rng = random.Random(seed)
        print(function(rng, f"f{seed}"))
        calls += [f"%r{seed} = call i64 @f{seed}(i64 {rng.getrandbits(62)})",
                  f"call i32 (ptr, ...) @printf(ptr @format, i32 {seed}, i64 %r{seed})"]
    print('@format = constant [9 x i8] c"%d %llx\\0A\\00"', "declare i32 @printf(ptr, ...)", sep="\n")
    print("define i32 @main() {", *calls, "ret i32 0", "}", sep="\n")


if __name__ == "__main__":
    main()
