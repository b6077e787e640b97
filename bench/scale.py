#!/usr/bin/env python3
"""Checks that compiling functions full of safepoints takes linear time and memory.

Each shape of bench/scale_shapes.py is compiled at two sizes, ten times apart. The larger may cost at most
--max-growth times as much. With --llvm, the time and code of one module are also set beside those of LLVM's pipeline.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import scale_shapes

SIZES = {shape: 3000 for shape in scale_shapes.SHAPES} | {"many-live": 100, "deep-loops": 100}
# LLVM's format lists every root at every safepoint, which for these is quadratic by definition.
DENSE = ["many-allocs", "long-lived-derived", *(shape for shape in SIZES if shape.endswith("+gc"))]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    code_bytes: int


def measure(command: list[str], text: str, folder: Path, runs: int) -> Cost:
    source, obj, usage = folder / "module.ll", folder / "module.o", folder / "usage"
    source.write_text(text)
    seconds = []
    for _ in range(runs):
        # A child of ours would inherit our peak memory, so time(1) stands in between.
        process = subprocess.Popen(["time", "-f%M", f"-o{usage}", *command, "-O2", "-filetype=obj", source, "-o", obj])
        _, status, resources = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {shlex.join(command)}")
        seconds.append(resources.ru_utime + resources.ru_stime)
    sections = subprocess.run(["size", "-A", obj], capture_output=True, text=True, check=True).stdout
    code_bytes = sum(map(int, re.findall(r"^\.text\S* +(\d+)", sections, re.M)))
    return Cost(min(seconds), int(usage.read_text()) / 1024, code_bytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compiler", type=shlex.split, default=[str(Path(__file__).parents[1] / "build/belay")])
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--max-growth", type=float, default=15)
    parser.add_argument("--llvm", action="store_true")
    options = parser.parse_args()
    belay = [*options.compiler, "-j1", "--rewrite-statepoints"]

    too_steep = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(f"{'':16}{'N':>7}{'ms':>9}{'MiB':>8}{'time':>8}{'memory':>8}{'code':>8}")
        for shape, size in SIZES.items():
            if not re.search(options.only, shape):
                continue
            command = belay + ["--gc-map=compact"] * (shape in DENSE)
            small, large = (measure(command, scale_shapes.module(shape, n), folder, options.runs)
                            for n in (size, 10 * size))
            growth = [b / a for a, b in zip(small, large)]
            print(f"{shape:16}{10 * size:7}{1000 * large.seconds:9.0f}{large.megabytes:8.0f}"
                  + "".join(f"{ratio:7.1f}x" for ratio in growth), flush=True)
            if max(growth) > options.max_growth:
                too_steep.append(shape)

        if options.llvm:
            text = scale_shapes.module("many-blocks", 1000, 100)
            costs = {
                "belay": measure(belay, text, folder, options.runs),
                "belay without gc": measure(belay, text.replace(scale_shapes.GC, ""), folder, options.runs),
                "LLVM": measure([str(Path(__file__).with_name("llvm-pipeline"))], text, folder, 1),
            }
            print("\nmany-blocks, with 1,000 blocks and 100 references")
            for name, cost in costs.items():
                print(f"{name:23}{1000 * cost.seconds:9.0f} ms{cost.code_bytes:10} bytes of code")
    if too_steep:
        print("grows too fast:", ", ".join(too_steep))
    return bool(too_steep)


if __name__ == "__main__":
    sys.exit(main())
