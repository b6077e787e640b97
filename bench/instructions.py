#!/usr/bin/env python3
"""Counts the instructions that the real programs execute on an ARM target, compiled by belay and by llc -O2.

Time under an emulator says little, but this count is exact. It covers the whole process, libraries included.
Needs what run.py does, and a qemu-user with version 1 of the plugin interface, as 7.2 has.
"""

import argparse
import os
import re
import shlex
import statistics
import sys
from pathlib import Path

from run import CROSS, HERE, Failure, Program, execute, status_of, text_bytes


def measure(program: Program, compiler: list[str], scratch: Path) -> tuple[int, int]:
    """Returns the instructions executed and the bytes of code."""
    obj, count = scratch / "program.o", scratch / "count"
    program.compile(compiler, ".ll", obj, "-O2")
    emulator, *rest = program.link(obj)
    result = execute(emulator, "-plugin", scratch / "count.so", *rest, env={**os.environ, "COUNT_FILE": str(count)})
    if result.output != program.right_output():
        raise Failure(f"{program.driver.stem}: wrong output from {compiler[0]}")
    return int(count.read_text()), text_bytes(obj)


def compare(options: argparse.Namespace, scratch: Path) -> None:
    execute("gcc", "-O2", "-shared", "-fPIC", HERE / "count.c", "-o", scratch / "count.so")
    counts, sizes = [], []
    for driver in sorted((HERE / "programs").iterdir()):
        if driver.suffix not in (".c", ".cpp") or not re.search(options.only, driver.stem):
            continue
        program = Program(driver, options.target, "O2", False)
        ours, theirs = (measure(program, compiler, scratch) for compiler in (options.compiler, ["llc-22"]))
        counts.append(ours[0] / theirs[0])
        sizes.append(ours[1] / theirs[1])
        print(
            f"{driver.stem:10} executed {ours[0] / 1e6:6.0f} M / {theirs[0] / 1e6:6.0f} M = {counts[-1]:.2f}"
            f"  code size {sizes[-1]:.2f}",
            flush=True,
        )
    if not counts:
        raise Failure("no program matches")
    mean = statistics.geometric_mean
    print(f"geometric means: executed {mean(counts):.2f}  code size {mean(sizes):.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compiler", default="build/belay", type=shlex.split)
    parser.add_argument("--target", required=True, choices=CROSS)
    parser.add_argument("--only", default="", metavar="REGEX")
    options = parser.parse_args()
    return status_of(lambda scratch: compare(options, scratch))


if __name__ == "__main__":
    sys.exit(main())
