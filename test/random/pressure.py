#!/usr/bin/env python3
"""Random control flow with more live values than there are registers, compared with llc.

Each function is an arbitrary graph, irreducible as often as not, that runs for a fixed number of steps. Every block
has a phi for every variable, which edges permute and blocks update with arithmetic, divisions, shifts and calls in
several conventions. That is what a register allocator finds hardest. Half the functions have only integers, mostly of
the narrow and odd widths that C never computes in, whose upper bits a target must keep track of.
"""

import argparse
import random
import re
import shlex
import sys
import tempfile
from pathlib import Path

from csmith import Failure, run_module
from machines import MACHINES

TYPES = ["i64", "i64", "i32", "i32", "i8", "double", "float", "<4 x i32>", "<8 x i32>"]
NARROW_TYPES = ["i8", "i8", "i16", "i16", "i32", "i64", "i1", "i5", "i24", "i33", "i86"]
PREDICATES = ["eq", "ne", "ult", "ugt", "ule", "slt", "sgt", "sge"]
CONVENTIONS = {
    "x86_64": ["ccc", "ccc", "fastcc", "preserve_mostcc", "preserve_allcc", "preserve_nonecc", "tailcc"],
    "aarch64": ["ccc", "ccc", "fastcc", "preserve_mostcc", "preserve_allcc", "preserve_nonecc", "tailcc"],
    "arm": ["ccc", "fastcc"],
}


def bits_of(kind):
    return int(kind[1:]) if kind.startswith("i") else 0


def lanes_of(vector):
    return int(vector[1:].split()[0])


class Body:
    def __init__(self, rng):
        self.rng, self.lines, self.count = rng, [], 0

    def add(self, text):
        self.count += 1
        self.lines.append(f"  %t{self.count} = {text}")
        return f"%t{self.count}"

    def constant(self, kind):
        number, bits = self.rng.randrange(-100, 100), bits_of(kind)
        if bits:
            power = 1 << self.rng.randrange(bits)
            number = self.rng.choice([number, number, power, -power, power - 1]) % (1 << bits)
        return f"{number}.0" if kind in ("double", "float") else f"splat (i32 {number})" if "<" in kind else str(number)

    def resize(self, kind, value, to):
        cast = "trunc" if bits_of(kind) > bits_of(to) else self.rng.choice(["sext", "zext"])
        return value if kind == to else self.add(f"{cast} {kind} {value} to {to}")

    def to_word(self, kind, value):
        if "<" in kind:
            kind, value = "i32", self.add(f"extractelement {kind} {value}, i32 {self.rng.randrange(lanes_of(kind))}")
        if kind in ("double", "float"):
            return self.add(f"fptosi {kind} {value} to i64")
        return self.resize(kind, value, "i64")

    def from_word(self, kind, word):
        if kind in ("double", "float"):
            return self.add(f"sitofp i16 {self.add(f'trunc i64 {word} to i16')} to {kind}")
        if "<" in kind:
            one = self.add(f"insertelement {kind} poison, i32 {self.from_word('i32', word)}, i32 0")
            return self.add(f"shufflevector {kind} {one}, {kind} poison, {kind} zeroinitializer")
        return self.resize("i64", word, kind)

    def combine(self, kind, left, right):
        if kind in ("double", "float"):  # An average, so that it stays finite.
            return self.add(f"fmul {kind} {self.add(f'fadd {kind} {left}, {right}')}, 0.5")
        scalar_only = [] if "<" in kind else ["udiv", "urem", "shl", "ashr", "lshr", "lshr", "and", "or", "select",
                                              "umin", "smax", "fshl", "ctlz", "memory"]
        operation = self.rng.choice(["add", "sub", "xor", "mul", "add", *scalar_only])
        if operation == "select":
            test = self.add(f"icmp {self.rng.choice(PREDICATES)} {kind} {left}, {right}")
            return self.add(f"select i1 {test}, {kind} {self.rng.choice([left, self.constant(kind)])}, {kind} {right}")
        if operation == "memory":
            self.lines.append(f"  store {kind} {left}, ptr @cell.{kind}")
            return self.add(f"load {self.rng.choice(['', 'volatile '])}{kind}, ptr @cell.{kind}")
        more = {"umin": f"{kind} {right}", "smax": f"{kind} {right}", "ctlz": "i1 false",
                "fshl": f"{kind} {self.rng.choice([left, right])}, {kind} {self.constant(kind)}"}
        if operation in more:
            return self.add(f"call {kind} @llvm.{operation}.{kind}({kind} {left}, {more[operation]})")
        if operation in ("udiv", "urem"):
            right = self.add(f"or {kind} {right}, 1") if right.startswith("%") else int(right) | 1
        elif operation in ("shl", "ashr", "lshr"):
            mask = (1 << bits_of(kind).bit_length() - 1) - 1
            right = self.add(f"and {kind} {right}, {mask}") if self.rng.random() < 0.4 else self.rng.randint(0, mask)
        return self.add(f"{operation} {kind} {left}, {right}")

    def digest(self, kinds, values):
        total = "1"
        for kind, value in zip(kinds, values):
            total = self.add(f"add i64 {self.add(f'mul i64 {total}, 31')}, {self.to_word(kind, value)}")
        return total


def make_callee(rng, name, target):
    kinds, body = rng.choices(rng.choice([TYPES, NARROW_TYPES]), k=rng.randrange(12)), Body(rng)
    marks = [rng.choice(["", "zeroext", "signext"]) if 0 < bits_of(kind) < 32 else "" for kind in kinds]
    total = body.digest(kinds, [f"%p{i}" for i in range(len(kinds))])
    convention = rng.choice(CONVENTIONS[target])
    parameters = ", ".join(f"{kind} {marks[i]} %p{i}" for i, kind in enumerate(kinds))
    text = [f"define {convention} i64 @{name}({parameters}) noinline {{", *body.lines, f"  ret i64 {total}", "}"]
    return (name, convention, list(zip(kinds, marks))), text


def update(body, kinds, values, callees, call_chance):
    rng = body.rng

    def pick(kind):
        alike = [value for other, value in zip(kinds, values) if other == kind]
        return rng.choice(alike) if alike and rng.random() < 0.85 else body.constant(kind)

    index, other = rng.randrange(len(kinds)), rng.randrange(len(kinds))
    kind = kinds[index]
    if rng.random() < call_chance:
        name, convention, parameters = rng.choice(callees)
        arguments = ", ".join(f"{parameter} {mark} {pick(parameter)}" for parameter, mark in parameters)
        values[index] = body.from_word(kind, body.add(f"call {convention} i64 @{name}({arguments})"))
    elif rng.random() < 0.3 and kinds[other] == kind:
        values[index], values[other] = values[other], values[index]
    elif rng.random() < 0.1:
        values[index] = pick(kind)
    elif rng.random() < 0.2:
        if bits_of(kind) and bits_of(kinds[other]):
            converted = body.resize(kinds[other], values[other], kind)
        else:
            converted = body.from_word(kind, body.to_word(kinds[other], values[other]))
        values[index] = body.combine(kind, values[index], converted)
    else:
        values[index] = body.combine(kind, values[index], pick(kind))


def make_function(rng, name, callees):
    kinds = rng.choices(rng.choice([TYPES, NARROW_TYPES]), k=rng.choice([3, 3, 8, 16, 30, 60]))
    fixed = rng.randrange(len(kinds))  # These have no phis, and are live everywhere.
    block_count, call_chance, body = rng.randrange(1, 12), rng.choice([0, 0.05, 0.3]), Body(rng)
    start = [body.from_word(kind, body.add(f"mul i64 %seed, {rng.getrandbits(30)}")) for kind in kinds]
    start = [body.constant(kind) if rng.random() < 0.3 else value for kind, value in zip(kinds, start)]
    lines = [f"define i64 @{name}(i64 %seed) noinline {{", "entry:", *body.lines, "  br label %b0"]
    edges, blocks = {block: [] for block in range(block_count + 1)}, []
    edges[0].append(("entry", start + ["40"]))
    for block in range(block_count + 1):
        body.lines = []
        values = start[:fixed] + [f"%b{block}v{i}" for i in range(fixed, len(kinds))]
        if block == block_count:
            body.lines.append(f"  ret i64 {body.digest(kinds, values)}")
        else:
            for _ in range(rng.randrange(14)):
                update(body, kinds, values, callees, call_chance)
            fuel = body.add(f"sub i32 %b{block}v{len(kinds)}, 1")
            index = rng.randrange(len(kinds))
            way = body.add(f"and i64 {body.to_word(kinds[index], values[index])}, 7")
            way = body.add(f"select i1 {body.add(f'icmp eq i32 {fuel}, 0')}, i64 9, i64 {way}")
            targets = [block + 1] + [rng.randrange(block_count) for _ in range(rng.choice([0, 1, 1, 2, 7]))]
            cases = "".join(f" i64 {number}, label %b{to}" for number, to in enumerate(targets[1:]))
            body.lines.append(f"  switch i64 {way}, label %b{targets[0]} [{cases} i64 9, label %b{block_count} ]")
            for to in targets + [block_count]:
                edges[to].append((f"b{block}", values + [fuel]))
        blocks.append(body.lines)
    for block, instructions in enumerate(blocks):
        lines.append(f"b{block}:")
        for i, kind in list(enumerate(kinds + ["i32"]))[fixed:]:
            inputs = ", ".join(f"[ {values[i]}, %{source} ]" for source, values in edges[block])
            lines.append(f"  %b{block}v{i} = phi {kind} {inputs}")
        lines += instructions
    return lines + ["}"]


def make_module(seed, target, function_count):
    rng = random.Random(seed)
    lines, callees, calls = ['@format = constant [6 x i8] c"%llx\\0A\\00"', "declare i32 @printf(ptr, ...)"], [], []
    lines += [f"@cell.{kind} = global {kind} 0" for kind in sorted(set(NARROW_TYPES))]
    for index in range(6):
        callee, text = make_callee(rng, f"callee{index}", target)
        callees.append(callee)
        lines += text
    for index in range(function_count):
        lines += make_function(rng, f"f{index}", callees)
        calls.append(f"  %r{index} = call i64 @f{index}(i64 {rng.getrandbits(40)})")
        calls.append(f"  call i32 (ptr, ...) @printf(ptr @format, i64 %r{index})")
    if target == "x86_64" and seed % 2:
        lines = [line.replace("noinline {", 'noinline "target-cpu"="x86-64-v3" {') for line in lines]
    return "\n".join(lines + ["define i32 @main() {", *calls, "  ret i32 0", "}", ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", required=True, type=shlex.split)
    parser.add_argument("--target", default="x86_64", choices=MACHINES)
    parser.add_argument("--seed", default=1, type=int)
    parser.add_argument("--count", default=10, type=int, help="of modules")
    parser.add_argument("--functions", default=20, type=int, help="in each")
    parser.add_argument("--print", action="store_true", help="print the first module instead")
    options = parser.parse_args()
    if options.print:
        return print(make_module(options.seed, options.target, options.functions))
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        module, plain = scratch / "module.ll", scratch / "plain.ll"
        for seed in range(options.seed, options.seed + options.count):
            module.write_text(make_module(seed, options.target, options.functions))
            plain.write_text(re.sub(r"\b\w+cc\b", "", module.read_text()))  # llc -O0 gets some conventions wrong.
            try:
                expected = run_module(["llc-22", "-O0"], plain, options.target, scratch, 20)
                for level in ("-O2", "-O0"):
                    if run_module([*options.compiler, level], module, options.target, scratch, 20) != expected:
                        raise Failure(f"wrong output at {level}")
            except (Failure, TimeoutError) as failure:
                print(f"seed {seed}: {failure}")
                failed += 1
    print(f"{options.count - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
