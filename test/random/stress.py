#!/usr/bin/env python3
"""Checks that the random modules of llvm-stress compile, for each target and level. They cannot be run, so it is
--check that judges the code."""

import argparse
import shlex
import subprocess
import sys

TARGETS = {
    "x86_64": ["-mtriple=x86_64-linux-gnu"],
    "x86_64-v3": ["-mtriple=x86_64-linux-gnu", "-mcpu=x86-64-v3"],
    "aarch64": ["-mtriple=aarch64-linux-gnu"],
    "arm": ["-mtriple=armv7-linux-gnueabihf", "-mattr=-neon"],
    "arm-neon": ["-mtriple=armv7-linux-gnueabihf", "-mattr=+neon"],
}


def generate(seed, size):
    command = ["llvm-stress-22", f"-seed={seed}", f"-size={size}"]
    return command, subprocess.run(command, capture_output=True, check=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--compiler", type=shlex.split, default="build/belay --check")
    add("--target", action="append", choices=TARGETS, help="may repeat; the default is all")
    add("--seed", type=int, default=1, help="the first")
    add("--count", type=int, default=20, help="of seeds")
    add("--size", type=int, default=200, help="roughly, the instructions in a module")
    options = parser.parse_args()

    passed = failed = 0
    for seed in range(options.seed, options.seed + options.count):
        generator, module = generate(seed, options.size)
        for target in options.target or TARGETS:
            command = [*options.compiler, *TARGETS[target], "-O2" if seed % 3 else "-O0", "-filetype=null", "-"]
            done = subprocess.run(command, input=module, capture_output=True, timeout=60, check=False)
            passed += not done.returncode
            if done.returncode:
                reason = done.stderr.decode(errors="replace").partition("\n")[0]
                print(f"FAIL {shlex.join(generator)} | {shlex.join(command)}: {done.returncode} {reason}", flush=True)
                failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
