#!/usr/bin/env python3
"""Checks that Csmith's random C programs print the same checksum through belay as through llc.

Each program is made from its seed, turned into IR by clang, and run through llc once; that much is kept in a cache,
so that running it again costs only belay, the linker and the program. One is skipped if llc's code crashes
or takes too long.
"""

import argparse
import functools
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from machines import MACHINES, SYSTEMS

TARGETS = MACHINES | SYSTEMS
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "belay-csmith"
REFERENCE_SECONDS, SECONDS = 1, 20


class Failure(Exception):
    def __init__(self, message, status=1):
        super().__init__(message)
        self.status = status


def execute(*command, seconds=120, directory=None):
    """The limit is on CPU time, so that a busy machine skips no more programs than an idle one."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=directory, check=False,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)))
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} gave status {done.returncode}: {done.stderr[:400]}", done.returncode)
    return done.stdout


def remember(path, make):
    """Fills a file of the cache if it is missing. Other runs may be doing the same."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.{os.getpid()}")
        partial.write_text(make())
        partial.replace(path)
    return path


def run_module(compiler, module, target, scratch, seconds):
    triple = TARGETS[target].triple
    execute(*compiler, f"-mtriple={triple}", "-relocation-model=pic", "-filetype=obj", module, "-o", scratch / "test.o")
    execute(*TARGETS[target].link([scratch / "test.o"], scratch / "test.exe"))
    return execute(*TARGETS[target].emulator, scratch / "test.exe", seconds=seconds)


def reference_output(module, target, scratch):
    try:
        return run_module(["llc-22", "-O0", "-trap-unreachable"], module, target, scratch, REFERENCE_SECONDS)
    except Failure as failure:
        if failure.status < 0:
            return ""
        raise


def check(target, level, seed, options, scratch):
    """Returns whether the program was run."""
    # Csmith takes pointers to the members of packed structs, through which ARMv7 cannot load 64 bits.
    unpacked = ["--no-packed-struct"] if target == "arm" else []
    source = remember(CACHE / f"{seed}{''.join(unpacked)}.c",
                      lambda: execute("csmith", "--seed", str(seed), *unpacked, directory=scratch))
    clang = ["clang-22", *TARGETS[target].clang_flags, *f"-{level}".split(), "-w", "-fPIE",
             "-I/usr/include/csmith"]
    folder = CACHE / f"{target}-{level.replace(' ', '')}"
    module = remember(folder / f"{seed}.ll", lambda: execute(*clang, "-S", "-emit-llvm", source, "-o", "-"))
    expected = remember(folder / f"{seed}.out", lambda: reference_output(module, target, scratch)).read_text()
    if not expected:
        return False
    for optimization in options.optimization or ["-O2", "-O0"]:
        try:
            output = run_module([*options.compiler, optimization], module, target, scratch, SECONDS)
        except Failure as failure:
            raise Failure(f"{module} at {optimization}: {failure}") from failure
        if output != expected:
            raise Failure(f"{module} at {optimization}: {output.strip()}, but through llc {expected.strip()}")
    return True


def tally(checks):
    """Each check takes a scratch folder, and returns whether it ran anything. Returns the status to exit with."""
    passed = failed = skipped = 0
    for run_check in checks:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                was_run = run_check(Path(scratch))
                passed += was_run
                skipped += not was_run
            except Failure as failure:
                print(f"FAIL {str(failure).strip()}", flush=True)
                failed += 1
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--compiler", type=shlex.split, default="build/belay --check")
    add("--target", action="append", choices=TARGETS, help="may repeat; the default is x86_64")
    add("--level", action="append", help="clang's flags, such as O0 or 'O3 -march=x86-64-v3'; the default is O2")
    add("--optimization", action="append", help="belay's level; may repeat; the default is -O2 and -O0")
    add("--seed", type=int, default=1, help="the first")
    add("--count", type=int, default=10, help="of seeds")
    options = parser.parse_args()

    return tally(functools.partial(check, target, level, seed, options)
                 for target in options.target or ["x86_64"] for level in options.level or ["O2"]
                 for seed in range(options.seed, options.seed + options.count))


if __name__ == "__main__":
    sys.exit(main())
