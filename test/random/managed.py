#!/usr/bin/env python3
"""Runs random managed programs under a collector that moves everything at every safepoint.

Each must give what it gives when nothing moves. With --llc it must also give what llc's code gives with no collector
at all. Programs are compiled in batches, and each batch draws what the options leave open: the form of its IR, the
level, the map, the registers for roots, polls, threads, the CPU and the optimizer. A failure prints the command that
repeats it.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import managed_programs
from machines import MACHINES, X86_64
from managed_values import Style

ROOT = Path(__file__).resolve().parents[2]
NEWER_CPUS = {"x86_64": "x86-64-v3", "aarch64": "neoverse-n1", "arm": "cortex-a15"}
# References are not integers, which opt must be told.
LAYOUTS = {"x86_64": "e-i64:64-n32:64-ni:1", "aarch64": "e-i64:64-n32:64-ni:1",
           "arm": "e-p:32:32-i64:64-v128:64-n32-ni:1"}
PASSES = {
    "ssa": "mem2reg",
    "optimized": "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),gvn,adce",
    "explicit-by-llvm": "function(sroa),rewrite-statepoints-for-gc",
}
CHOICES = {
    "form": ["allocas", "allocas", "ssa", "optimized", "explicit", "explicit-by-llvm"],
    "level": ["2", "2", "2", "0"],
    "map": ["llvm", "compact"],
    "registers": ["0", "2", "16"],
    "polls": ["no", "no", "yes"],
    "threads": ["1", "1", "1", "2"],
    "cpu": ["oldest", "newer"],
    "optimizer": ["no", "yes"],
}


class Failure(Exception):
    pass


def run(*command) -> list[str]:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300)
    if done.returncode:
        lines = done.stdout.splitlines()
        raise Failure(f"status {done.returncode} after {len(lines)} lines from {shlex.join(done.args)}\n"
                      + "\n".join([*lines[-1:], done.stderr[:1000]]))
    return done.stdout.split()


class Runner:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.triple, self.gnu = MACHINES[options.target]
        self.emulator = MACHINES[options.target].emulator
        walker = [f"-I{ROOT / 'include'}", *sorted(ROOT.glob("runtime/*.c"))]
        self.runtime = self.build_runtime("runtime", self.gnu, *walker)
        if options.llc:
            self.plain_runtime = self.build_runtime("plain", X86_64.gnu, "-DUNMANAGED")

    def build_runtime(self, name: str, gnu: str, *more) -> Path:
        obj = self.folder / f"{name}-{gnu}.o"
        source = Path(__file__).parent / "Inputs/managed.c"
        run(f"{gnu}-gcc", "-O1", "-g", "-fPIE", "-fexceptions", "-D_GNU_SOURCE", "-w", "-r", source, *more, "-o", obj)
        return obj

    def from_llc(self, seeds: range, style: Style) -> list[str]:
        source, obj, program = (self.folder / name for name in ("plain.ll", "plain.o", "plain"))
        source.write_text(managed_programs.module(seeds, replace(style, managed=False, word="i64")))
        run("llc-22", "-O0", "-filetype=obj", "-relocation-model=pic", source, "-o", obj)
        run(f"{X86_64.gnu}-gcc", obj, self.plain_runtime, "-o", program)
        return run(*X86_64.emulator, program, "stay", 1)

    def check(self, seeds: range, choice: dict[str, str]) -> None:
        source, formed, obj, program = (self.folder / name for name in ("source.ll", "formed.ll", "main.o", "main"))
        only_scalars = choice["form"] == "explicit-by-llvm"
        word = "i32" if self.options.target == "arm" else "i64"
        style = Style(True, only_scalars, word, casts_stay=choice["form"] != "optimized")
        text = managed_programs.module(seeds, style)
        optimizing = ["--optimize", "--verify-each"] * (choice["optimizer"] == "yes")
        source.write_text(managed_programs.with_inlining(text, seeds[0]) if optimizing else text)
        belay = [*self.options.compiler, f"-mtriple={self.triple}", f"-O{choice['level']}"]
        belay += [f"-mcpu={NEWER_CPUS[self.options.target]}"] * (choice["cpu"] == "newer")
        rewriting = ["--rewrite-statepoints"] + ["--place-safepoints"] * (choice["polls"] == "yes")
        if choice["form"] == "allocas":
            formed = source
        elif choice["form"] == "explicit":
            run(*belay, *rewriting, "--emit=llvm", source, "-o", formed)
            rewriting = ["--verify-safepoints"]
        else:
            run("opt-22", f"-mtriple={self.triple}", f"-data-layout={LAYOUTS[self.options.target]}",
                f"-passes={PASSES[choice['form']]}", "-S", source, "-o", formed)
            rewriting = [] if only_scalars else rewriting
        run(*belay, *rewriting, *optimizing, "--check", f"--gc-map={choice['map']}",
            f"-max-registers-for-gc-values={choice['registers']}",
            "-filetype=obj", "-relocation-model=pic", formed, "-o", obj)
        run(f"{self.gnu}-gcc", obj, self.runtime, "-pthread", "-o", program)

        results = {"moving": run(*self.emulator, program, "move", choice["threads"])}
        if self.options.llc:
            results["llc's"] = self.from_llc(seeds, style)
        expected = run(*self.emulator, program, "stay", 1)
        for name, found in results.items():
            wrong = [seed for seed, a, b in zip(seeds, found, expected, strict=True) if a != b]
            if wrong:
                raise Failure(f"the {name} run differs from the one that stays put, for seeds {wrong}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compiler", type=shlex.split, default=[str(ROOT / "build/belay")])
    parser.add_argument("--target", choices=MACHINES, default="x86_64")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--batch", type=int, default=25)
    parser.add_argument("--llc", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the last batch's files; stops at the first failure")
    for name, values in CHOICES.items():
        parser.add_argument(f"--{name}", choices=sorted(set(values)))
    options = parser.parse_args()

    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        runner = Runner(options, folder)
        end = options.seed + options.count
        for first in range(options.seed, end, options.batch):
            seeds, rng = range(first, min(first + options.batch, end)), random.Random(first)
            choice = {name: rng.choice(values) for name, values in CHOICES.items()}
            choice |= {name: getattr(options, name) for name in CHOICES if getattr(options, name)}
            try:
                runner.check(seeds, choice)
            except (Failure, subprocess.TimeoutExpired) as failure:
                failed += 1
                flags = " ".join(f"--{name} {value}" for name, value in choice.items())
                print(f"FAILED: --target {options.target} --seed {first} --count {len(seeds)} {flags}")
                print(failure, flush=True)
                if options.keep:
                    break
    print(f"{failed} batches failed" if failed else f"{options.count} programs passed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
