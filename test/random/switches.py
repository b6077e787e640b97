#!/usr/bin/env python3
"""Checks random switches: each is run on every case and its neighbours, and must go where its table says."""

import argparse
import random
import shlex
import sys
import tempfile
from pathlib import Path

from operations import TARGETS, Bench, execute


def random_cases(pick, bits):
    """Runs of cases, dense and sparse, around the places where signs and words change."""
    cases, targets = {}, pick.choice([1, 2, 3, 9])
    for _ in range(pick.randint(1, 4)):
        key = pick.choice([0, 0, 1, 30, -20, (1 << bits - 1) - 9, (1 << 32) - 9, pick.getrandbits(bits)])
        stride = pick.choice([1, 2, 6, 1000])
        for _ in range(pick.choice([1, 2, 5, 20])):
            cases[key % (1 << bits)] = pick.randint(0, targets)
            key += pick.randint(1, stride)
    return cases


def random_test(pick, number):
    """The text of @switchN and of @checkN, which returns 0 if all its answers are right."""
    bits = pick.choice([1, 3, 8, 8, 16, 32, 32, 33, 64, 64, 128])
    cases, is_exhaustive = random_cases(pick, bits), pick.random() < 0.2
    cases = {key: target + is_exhaustive for key, target in cases.items()}
    weights = "".join(f", i32 {pick.choice([0, 1, 50, 2**32 - 1])}" for _ in range(len(cases) + 1))
    profile = f", !prof !{number}" if pick.random() < 0.3 else ""
    table = " ".join(f"i{bits} {key}, label %to{target}" for key, target in cases.items())
    lines = [f'!{number} = !{{!"branch_weights"{weights}}}', f"define i32 @switch{number}(i{bits} %x) {{", "entry:",
             f"  switch i{bits} %x, label %to0 [{table}]{profile}"]
    for target in sorted({0, *cases.values()}):
        edges = ", ".join([f"[{target}, %entry]"] * (list(cases.values()).count(target) + (target == 0)))
        ending = "unreachable" if is_exhaustive and not target else f"%r{target} = phi i32 {edges} ret i32 %r{target}"
        lines.append(f"to{target}: {ending}")
    probes = {(key + step) % (1 << bits) for key in cases for step in (-1, 0, 1, 1 << bits - 1, 1 << 32)}
    probes = sorted(cases if is_exhaustive else probes)
    lines += ["}", f"define i32 @check{number}() {{", "  %sum0 = add i32 0, 0"]
    for i, key in enumerate(probes):
        lines += [f"  %r{i} = call i32 @switch{number}(i{bits} {key})", f"  %x{i} = xor i32 %r{i}, {cases.get(key, 0)}",
                  f"  %sum{i + 1} = or i32 %sum{i}, %x{i}"]
    return "\n".join([*lines, f"  ret i32 %sum{len(probes)}", "}"])


def module_of(seed, count):
    pick = random.Random(seed)
    calls = "".join(f"  %r{i} = call i32 @check{i}()\n  store i32 %r{i}, ptr %out\n"
                    f"  call void @report(i32 {i}, ptr %out, i32 4)\n" for i in range(count))
    run = f"declare void @report(i32, ptr, i32)\ndefine void @run() {{\n  %out = alloca i32\n{calls}  ret void\n}}\n"
    return "\n".join([*(random_test(pick, number) for number in range(count)), run])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--compiler", type=shlex.split, default="build/belay --check")
    add("--target", action="append", choices=TARGETS, help="may repeat; the default is x86_64")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=200, help="of switches")
    options = parser.parse_args()

    passed = failed = 0
    for name in options.target or ["x86_64"]:
        with tempfile.TemporaryDirectory() as scratch:
            bench, folder = Bench(TARGETS[name], Path(scratch)), Path(scratch)
            done = bench.compile(options.compiler, module_of(options.seed, options.count), "subject")
            if done.returncode:
                sys.exit(f"{name}: status {done.returncode}: {done.stderr[:600]}")
            execute(f"{bench.target.machine.gnu}-gcc", folder / "subject.o", folder / "driver.o", "-o", folder / "test")
            results = bench.run()
            wrong = [number for number in range(options.count) if results.get(number) != ["00000000"]]
            if wrong:
                print(f"FAIL {name}, seed {options.seed}: switches {wrong[:20]}")
            passed, failed = passed + options.count - len(wrong), failed + len(wrong)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
