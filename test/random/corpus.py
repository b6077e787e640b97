#!/usr/bin/env python3
"""Runs self-checking C and C++ programs, such as GCC's gcc.c-torture/execute, from the IR that clang emits before its
passes. A program passes if it exits with 0. One that does not is skipped if it fails through LLVM's -O2 as well."""

import argparse
import functools
import hashlib
import shlex
import sys
from pathlib import Path

from csmith import CACHE, Failure, execute, remember, tally

FLAGS = ["-O2", "-w", "-fPIE", "-fcommon", "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
         "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types"]
RAW = ["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"]


def emit_ir(source, flags):
    try:
        return execute("clang-22", *flags, *RAW, source, seconds=10)
    except Failure:
        return ""


def passes_with_llvm(module, scratch):
    try:
        execute("clang++-22", "-O2", module, "-o", scratch / "reference")
        execute(scratch / "reference", seconds=5)
        return True
    except Failure:
        return False


def check(source, compiler, scratch):
    """Returns whether the program was run."""
    text = source.read_bytes()
    if source.suffix != ".c" and b"dg-do run" not in text:
        return False
    flags = FLAGS + [flag for flag in ("-fwrapv", "-fno-strict-aliasing", "-fgnu89-inline") if flag.encode() in text]
    module = remember(CACHE / "corpus" / f"{source.stem}-{hashlib.sha256(text).hexdigest()[:8]}.ll",
                      lambda: emit_ir(source, flags))
    if b"@main(" not in module.read_bytes():
        return False
    try:
        execute(*compiler, "--run", module, seconds=5)
    except Failure as failure:
        if passes_with_llvm(module, scratch):
            raise Failure(f"{module}: {failure}") from failure
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", type=shlex.split, default="build/belay --check --optimize")
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    sources = sorted(path for folder in options.folders for path in folder.glob("*.[cC]"))
    return tally(functools.partial(check, source, options.compiler) for source in sources)


if __name__ == "__main__":
    sys.exit(main())
