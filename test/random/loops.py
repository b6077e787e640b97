#!/usr/bin/env python3
"""Prints a program of counted loops over arrays, with random linear addresses: loops.py SEED COUNT

Its output must be the same at -O0 as at -O2, where their strength is reduced. Half of the loops have 32-bit inductions,
so that each target meets some that are as wide as its pointers.
"""

import random
import sys

REACH = 1 << 17  # No address is further than this from the middle of the memory.
ELEMENTS = ["i8", "i16", "i32", "i64", "[3 x i8]", "[4 x i32]", "{ i8, i32, i32 }"]


class Loop:
    def __init__(self, rng: random.Random):
        self.rng, self.word = rng, rng.choice(["i32", "i64"])
        self.lines: list[str] = []
        self.steps = [rng.choice([1, 1, 2, 4, -1, -3]) for _ in range(rng.randint(1, 2))]
        self.hash = "%h"

    def add(self, text: str) -> str:
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def index(self) -> str:
        rng = self.rng
        value = f"%{rng.choice(['i', 'i', 'next'])}{rng.randrange(len(self.steps))}"
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            op = rng.choice(["add", "add", "sub", "mul", "shl"])
            operands = [value, "1" if op == "shl" else rng.choice(["%a", "%b", "2", "-3"] + ["%i0"] * (op == "add"))]
            if op != "shl":
                rng.shuffle(operands)
            value = self.add(f"{op} {self.word} {', '.join(operands)}")
        return value

    def mix(self, value: str) -> None:
        self.hash = self.add(f"add i32 {self.add(f'mul i32 {self.hash}, 31')}, {value}")

    def stream(self) -> None:
        rng = self.rng
        element, base = rng.choice(ELEMENTS), rng.choice(["%p", "%q", f"getelementptr (i8, ptr @memory, i32 {REACH})"])
        member = "" if element[0] == "i" else rng.choice(["", ", i32 2", f", {self.word} %a" * (element[0] == "[")])
        pointer = self.add(f"getelementptr {element}, ptr {base}, {self.word} {self.index()}{member}")
        for _ in range(rng.choice([1, 1, 2, 3])):
            address = self.add(f"getelementptr i8, ptr {pointer}, i32 {rng.choice([0, 0, 4, -8, 1000])}")
            type = rng.choice(["i8", "i16"])
            if rng.random() < 0.3:
                stored = self.add(f"trunc i32 {self.hash} to {type}")
                self.lines.append(f"store {type} {stored}, ptr {address}, align 1")
            else:
                self.mix(self.add(f"zext {type} {self.add(f'load {type}, ptr {address}, align 1')} to i32"))

    def body(self) -> None:
        rng = self.rng
        for _ in range(rng.randrange(3)):
            self.stream()
        before = self.hash
        skips = self.add(f"trunc i32 {self.add(f'lshr i32 {before}, 3')} to i1")
        self.lines += [f"br i1 {skips if rng.random() < 0.5 else 'false'}, label %latch, label %maybe", "maybe:"]
        for _ in range(rng.randrange(2)):
            self.stream()
        self.lines += ["br label %latch", "latch:"]
        self.hash = self.add(f"phi i32 [ {before}, %loop ], [ {self.hash}, %maybe ]")
        for _ in range(rng.randrange(3)):
            self.stream()

    def function(self, name: str) -> str:
        rng, word = self.rng, self.word
        self.body()
        tested, narrow = rng.choice(["%i0", "%next0"]), rng.choice([word, word, "i8"])
        cast = "bitcast" if narrow == word else "trunc"
        if narrow != word:
            tested = self.add(f"trunc {word} {tested} to {narrow}")
        done = self.add(f"icmp eq {narrow} {', '.join(rng.sample([tested, '%bound'], 2))}")
        starts = ["%a", rng.choice(["0", "%b"])]
        phis = [f"%i{n} = phi {word} [ {starts[n]}, %entry ], [ %next{n}, %latch ]" for n in range(len(self.steps))]
        nexts = [f"%next{n} = add {word} %i{n}, {step}" for n, step in enumerate(self.steps)]
        return "\n".join([
            f"define i32 @{name}(ptr %p, ptr %q, {word} %a, {word} %b) noinline {{", "entry:",
            f"%end = add {word} %a, {self.steps[0] * rng.randint(1, 12)}", f"%bound = {cast} {word} %end to {narrow}",
            "br label %loop", "loop:", f"%h = phi i32 [ 1, %entry ], [ {self.hash}, %latch ]", *phis, *nexts,
            *self.lines, f"br i1 {done}, label %exit, label %loop", "exit:",
            f"%last = trunc {word} {rng.choice(['%a', '%a', '%i0', '%next0'])} to i8", "%wide = zext i8 %last to i32",
            f"%r = add i32 {self.hash}, %wide", "ret i32 %r", "}"])


MAIN = f"""@format = constant [7 x i8] c"%d %x\\0A\\00"
@memory = internal global [{2 * REACH} x i8] zeroinitializer
declare i32 @printf(ptr, ...)
define i32 @main() {{
entry:
br label %fill
fill:
%i = phi i32 [ 0, %entry ], [ %next, %fill ]
%square = mul i32 %i, %i
%bits = lshr i32 %square, 7
%byte = trunc i32 %bits to i8
%at = getelementptr i8, ptr @memory, i32 %i
store i8 %byte, ptr %at
%next = add i32 %i, 1
%more = icmp ult i32 %next, {2 * REACH}
br i1 %more, label %fill, label %run
run:
%p = getelementptr i8, ptr @memory, i32 {REACH + 40}
%q = getelementptr i8, ptr @memory, i32 {REACH - 24}"""


def main() -> None:
    first, count = map(int, sys.argv[1:])
    calls = []
    for seed in range(first, first + count):
        rng = random.Random(seed)
        loop = Loop(rng)
        print(loop.function(f"f{seed}"))
        invariants = ", ".join(f"{loop.word} {rng.randint(-3, 3)}" for _ in "ab")
        calls += [f"%r{seed} = call i32 @f{seed}(ptr %p, ptr %q, {invariants})",
                  f"call i32 (ptr, ...) @printf(ptr @format, i32 {seed}, i32 %r{seed})"]
    print(MAIN, *calls, "ret i32 0", "}", sep="\n")


if __name__ == "__main__":
    main()
