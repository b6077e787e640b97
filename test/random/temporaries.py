#!/usr/bin/env python3
"""Runs random programs that are rich in temporaries, with and without --optimize, under a collector that moves
everything at every safepoint and checks its remembered set. The results must agree, and fewer bytes be allocated."""

import argparse
import random
import shlex
import sys
import tempfile
from pathlib import Path

import temporary_programs
from machines import MACHINES
from managed import ROOT, Failure, run


def check(options: argparse.Namespace, folder: Path, seeds: range) -> tuple[int, int]:
    """Returns the bytes allocated without the optimizer, and with it."""
    machine, rng = MACHINES[options.target], random.Random(seeds[0])
    source, obj, program = (folder / name for name in ("source.ll", "main.o", "main"))
    source.write_text(temporary_programs.module(seeds))
    optimizing = ["--optimize", "--check", "--verify-each", f"--gc-map={rng.choice(['llvm', 'compact'])}"]
    results = []
    for flags, slacks in (["-O0"], [200]), (optimizing + ["--place-safepoints"] * (rng.random() < 0.3), [0, 200]):
        run(*options.compiler, *flags, f"-mtriple={machine.triple}", "-filetype=obj", "-relocation-model=pic", source,
            "-o", obj)
        run(f"{machine.gnu}-gcc", obj, folder / "runtime.o", "-pthread", "-o", program)
        results += [run(*machine.emulator, program, slack) for slack in slacks]
    for found in results[1:]:
        if wrong := [seed for seed, a, b in zip(seeds, found, results[0]) if a != b]:
            raise Failure(f"the optimized run differs for seeds {wrong}")
    return int(results[0][-1]), int(results[-1][-1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", type=shlex.split, default=[str(ROOT / "build/belay")])
    parser.add_argument("--target", choices=MACHINES, default="x86_64")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--batch", type=int, default=25)
    parser.add_argument("--keep", type=Path, help="a folder for the last batch's files")
    options = parser.parse_args()

    before = after = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        run(f"{MACHINES[options.target].gnu}-gcc", "-O1", "-g", "-fPIE", "-fexceptions", "-D_GNU_SOURCE", "-r",
            f"-I{ROOT / 'include'}", Path(__file__).parent / "Inputs/temporaries.c", *sorted(ROOT.glob("runtime/*.c")),
            "-o", folder / "runtime.o")
        end = options.seed + options.count
        for first in range(options.seed, end, options.batch):
            seeds = range(first, min(first + options.batch, end))
            try:
                plain, optimized = check(options, folder, seeds)
            except Failure as failure:
                print(f"FAILED: --target {options.target} --seed {first} --count {len(seeds)}\n{failure}")
                return 1
            before, after = before + plain, after + optimized
    print(f"{options.count} programs agree, and allocate {after} bytes in place of {before}")
    return after >= before


if __name__ == "__main__":
    sys.exit(main())
