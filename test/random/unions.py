#!/usr/bin/env python3
"""Prints a program whose untyped allocas hold now references and now integers: unions.py SEED COUNT

It knows what each word holds, and checks that whenever it reads one. It runs under test/runtime/Inputs/heap.c, which
stops at a root that is stale or is not an object.
"""

import random
import sys

WORDS = 3
LAYOUTS = ["[24 x i8]", "[3 x i64]", "{ i64, i64, double }"]
Content = tuple[str, int]


def statement(rng: random.Random, t: str, words: dict[tuple[str, int], Content]) -> list[str]:
    (alloca, index), (other, other_index) = rng.choice(list(words)), rng.choice(list(words))
    lines = [f"{t}p = getelementptr i64, ptr {alloca}, i32 {index}"]
    kind, number = rng.choice(["reference", "integer", "read", "read", "copy", "collect"]), rng.randrange(1, 9999)
    if kind == "reference":
        words[alloca, index] = kind, number
        lines += [f"{t}v = call ptr addrspace(1) @new_cell(i32 {number})"]
        return [*lines, f"store ptr addrspace(1) {t}v, ptr {t}p"]
    if kind == "integer":
        words[alloca, index] = kind, number
        # A word that is never read as an integer might be a reference in disguise, which would be refused.
        return [*lines, f"{t}v = add i64 %zero, {number}", f"store i64 {t}v, ptr {t}p", f"{t}w = load i64, ptr {t}p"]
    if kind == "copy" and other != alloca:
        count = rng.randint(1, WORDS - max(index, other_index))
        words.update({(alloca, index + i): words[other, other_index + i] for i in range(count)})
        return [*lines, f"{t}q = getelementptr i64, ptr {other}, i32 {other_index}",
                f"call void @llvm.memcpy.p0.p0.i32(ptr align 8 {t}p, ptr align 8 {t}q, i32 {8 * count}, i1 false)"]
    held, number = words[alloca, index]
    if kind != "read" or held == "nothing":
        return ["call void @collect()"]
    if held == "reference":
        lines += [f"{t}r = load ptr addrspace(1), ptr {t}p", f"{t}v = load i32, ptr addrspace(1) {t}r"]
    else:
        lines += [f"{t}w = load i64, ptr {t}p", f"{t}v = trunc i64 {t}w to i32"]
    return [*lines, f"call void @expect(i32 {t}v, i32 {number})"]


def function(rng: random.Random, name: str) -> str:
    allocas = [f"%a{i}" for i in range(rng.randint(1, 3))]
    words = {(alloca, index): ("nothing", 0) for alloca in allocas for index in range(WORDS)}
    lines = [f'define void @{name}(i64 %zero, i1 %yes, i1 %no) noinline gc "statepoint-example" {{']
    lines += [f"{alloca} = alloca {rng.choice(LAYOUTS)}, align 8" for alloca in allocas]
    for block in range(rng.randint(2, 6)):
        is_taken = rng.random() < 0.7
        seen = words if is_taken else dict(words)
        lines += [f"br i1 {'%yes' if is_taken else '%no'}, label %then{block}, label %join{block}", f"then{block}:"]
        for i in range(rng.randint(2, 10)):
            lines += statement(rng, f"%t{block}.{i}", seen)
        lines += [f"br label %join{block}", f"join{block}:"]
    return "\n".join([*lines, "ret void", "}"])


def main() -> None:
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    print("declare ptr addrspace(1) @new_cell(i32)", "declare void @collect()", sep="\n")
    print('declare void @expect(i32, i32) "gc-leaf-function"')
    print(*(function(random.Random(seed), f"f{seed}") for seed in seeds), sep="\n")
    print('define void @test() gc "statepoint-example" {')
    print(*(f"call void @f{seed}(i64 0, i1 true, i1 false)" for seed in seeds), "ret void", "}", sep="\n")


if __name__ == "__main__":
    main()
