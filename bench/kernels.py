#!/usr/bin/env python3
"""Times a few hundred small kernels one by one, since a mean over a whole program hides the worst of them.

The peer is opt -O2 and then llc -O2. `plain` is belay on what opt wrote, and `optimize` is belay --optimize on the
front end's own IR. Each figure is belay's time over the peer's. Results must be the same.

Needs clang-22, llvm-22 and g++. A file is passed over if its front end (rustc, ldc2, flang-22, zig) is missing.
"""

import argparse
import hashlib
import re
import shlex
import shutil
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from run import HERE, Failure, cached, execute, status_of

KERNELS = HERE / "programs" / "kernels"
OBJECT = ["-O2", "-filetype=obj", "-relocation-model=pic"]
CLANG = "clang-22 -O2 -march={cpu} -w -fPIC -Xclang -disable-llvm-passes -c -emit-llvm {source} -o raw.bc"

# The command that writes a front end's own IR to raw.bc, and the start of one that links a shared library.
FRONT_ENDS = {
    ".c": (CLANG, "cc -shared"),
    ".cpp": (CLANG, "g++ -shared"),
    ".rs": (
        "rustc --edition=2021 --crate-type=cdylib -O -Ctarget-cpu={cpu} -Cno-prepopulate-passes -Ccodegen-units=1"
        " -Cpanic=abort -Clto=fat --emit=llvm-bc=raw.bc,link {source}",
        "cc -shared",
    ),
    ".d": (
        "ldc2 -O0 -mcpu={cpu} -release -linkonce-templates --frame-pointer=none -c --output-bc {source} -of=raw.bc",
        "cc -shared -Wl,--no-as-needed -lphobos2-ldc-shared -ldruntime-ldc-shared",
    ),
    ".f90": (
        "flang-22 -O2 -march={cpu} -ffp-contract=off -fPIC -c -emit-llvm -mllvm -opt-bisect-limit=0 {source} -o raw.bc",
        "flang-22 -shared",
    ),
    ".zig": (
        "zig build-obj {source} -OReleaseFast -lc -fPIC -mcpu={zig_cpu} -fstrip -fno-emit-bin --verbose-llvm-bc=raw.bc",
        "cc -shared",
    ),
}


class Timing(NamedTuple):
    name: str
    nanoseconds: float  # Of the peer.
    plain: float
    optimize: float


def link(source: Path, obj: Path) -> Path:
    execute(*FRONT_ENDS[source.suffix][1].split(), obj, "-Wl,-Bsymbolic", "-lm", "-o", obj.with_suffix(".so"))
    return obj.with_suffix(".so")


def build_peer(source: Path, cpu: str) -> Path:
    def fill(folder: Path) -> None:
        words = FRONT_ENDS[source.suffix][0].split()
        execute(*(word.format(source=source, cpu=cpu, zig_cpu=cpu.replace("-", "_")) for word in words), cwd=folder)
        execute("opt-22", "-strip-debug", "-S", "raw.bc", "-o", "raw.ll", cwd=folder)
        execute("opt-22", "-O2", "-S", "raw.ll", "-o", "optimized.ll", cwd=folder)
        execute("llc-22", *OBJECT, "optimized.ll", "-o", "peer.o", cwd=folder)
        link(source, folder / "peer.o")

    digest = hashlib.sha256(source.read_bytes() + (KERNELS / "kernel.h").read_bytes()).hexdigest()[:8]
    return cached(f"kernels {source.name} {cpu} {digest}", fill)


def measure(source: Path, options: argparse.Namespace, scratch: Path) -> list[Timing]:
    peer = build_peer(source, options.cpu)
    names = re.findall(r"^define .*@((?:bits|text|f32|f64)_\w+)\(", (peer / "optimized.ll").read_text(), re.M)
    names = [name for name in names if name != "bits_of" and re.search(options.only, f"{source.name}:{name}")]
    if not names:
        return []
    libraries = [peer / "peer.so"]
    for mode, flags, module in ("plain", OBJECT, "optimized.ll"), ("optimize", [*OBJECT, "--optimize"], "raw.ll"):
        obj = scratch / f"{source.name}.{mode}.o"
        execute(*options.compiler, *flags, peer / module, "-o", obj)
        libraries.append(link(source, obj))
    timings = []
    for line in execute(scratch / "time_kernels", *libraries, "--", *names).output.decode().splitlines():
        name, *fields = line.split()
        if len(set(fields[1::2])) > 1:
            raise Failure(f"{source.name}:{name}: the results differ: {line}")
        theirs, plain, optimize = map(float, fields[::2])
        timings.append(Timing(f"{source.name}:{name}", theirs, plain / theirs, optimize / theirs))
    return timings


def survey(options: argparse.Namespace, scratch: Path) -> None:
    execute("cc", "-O2", HERE / "time_kernels.c", "-o", scratch / "time_kernels")
    sources = [path for path in sorted(KERNELS.glob(options.files)) if path.suffix in FRONT_ENDS]
    sources = [path for path in sources if shutil.which(FRONT_ENDS[path.suffix][0].split()[0])]
    timings = [timing for source in sources for timing in measure(source, options, scratch)]
    if not timings:
        raise Failure("no kernel matches")
    print(f"{'':42}{'LLVM, ns':>9}  plain  optimize")
    for timing in sorted(timings, key=lambda timing: -max(timing.plain, timing.optimize)):
        if max(timing.plain, timing.optimize) > options.over:
            print(f"{timing.name:42}{timing.nanoseconds:9.0f} {timing.plain:6.2f} {timing.optimize:6.2f}")
    plain = statistics.geometric_mean(timing.plain for timing in timings)
    optimize = statistics.geometric_mean(timing.optimize for timing in timings)
    print(f"{f'geometric mean of {len(timings)}':51} {plain:6.2f} {optimize:6.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--compiler", default="build/belay", type=shlex.split)
    add("--cpu", default="x86-64", help="such as x86-64-v3")
    add("--files", default="*", metavar="GLOB")
    add("--only", default="", metavar="REGEX", help="of FILE:KERNEL")
    add("--over", default=1.15, type=float, help="list the kernels with a figure over this")
    add("--keep", type=Path, metavar="FOLDER", help="leave belay's objects there")
    options = parser.parse_args()
    return status_of(lambda scratch: survey(options, options.keep or scratch))


if __name__ == "__main__":
    sys.exit(main())
