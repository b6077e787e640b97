#!/usr/bin/env python3
"""Checks funclets on random nests of try, catch, rethrow, destructors and loops, under Wine.

Each function hashes the path that it takes and the values that it keeps on the way. The right output is what g++'s
build prints here.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from machines import SYSTEMS

HEADER = """extern "C" int printf(const char *, ...);
static unsigned hash, choices;
__attribute__((noinline)) static void note(unsigned value) { hash = hash * 31 + value; }
__attribute__((noinline)) static unsigned choose(unsigned count) {
  return ((choices = choices * 1103515245 + 12345) >> 16) % count;
}
struct Error { unsigned code; };
struct Guard { unsigned &seen, digit; ~Guard() { note(seen += digit); } };
struct Quiet { unsigned &seen, digit; ~Quiet() { if (digit & 1) seen ^= digit; } };
struct Row { unsigned items[9]; };
static unsigned total;
__attribute__((noinline)) static unsigned risk(unsigned value) {
  if (!choose(5)) throw value;
  if (!choose(6)) throw Error{value};
  return value * 3 + 1;
}
"""
HELPERS = 6


def make_block(rng, depth, helpers, catches=True):
    return "{ " + " ".join(make_statement(rng, depth, helpers, catches) for _ in range(rng.randint(0, 3))) + " }"


def make_statement(rng, depth, helpers, catches=True):
    to, source, number = rng.choice("abc"), rng.choice("abc"), rng.randint(1, 99)
    simple = [f"{to} = risk({source} + {number});", f"{to} += {source} ^ {number};", f"note({source});",
              f"real += {source} % 7;", f"if (!choose(9)) return {source};", f"row[{source} % 4] += {to};",
              f"total += {source};", f"{to} ^= total;", f"{{ Row old = wide; wide.items[{to} % 9]++; spare = old; }}",
              f"for (unsigned i = 0; i < {number % 9}; i++) wide.items[i] += {source} + spare.items[i];"]
    simple += [f"{to} += h{rng.randrange(helpers)}({source}, {rng.choice('abc')});"] * 3 if helpers else []
    if not depth or rng.random() < 0.35:
        return rng.choice(simple)
    body, first, second = (make_block(rng, depth - 1, helpers, catches) for _ in range(3))
    rethrow = rng.choice(["", "", "if (!choose(3)) throw;"])
    plain = [
        f"{{ Guard guard{{{to}, {number}}}; risk({source}); {body} }}",
        f"{{ Quiet quiet{{{rng.choice([to, 'total'])}, {number}}}; {body} {simple[0]} }}",
        f"for (unsigned i = 0; i < {number % 4}; i++) {{ total += i; if (b & 1) {simple[0]} {body} }}",
        f"if (choose(2)) {body} else {first}",
        f"for (unsigned i = choose(3); i; i--) {{ {to} += i; {body} }}"]
    return rng.choice(plain + 2 * catches * [
        f"try {{ {body} {simple[0]} }} catch (...) {{ {first} {rethrow} }}",
        f"try {{ {simple[0]} {body} }} catch (unsigned code) {{ {to} ^= code; {first} }} "
        f"catch (const Error &error) {{ {source} += error.code; {second} {rethrow} }}"])


def make_function(rng, head, depth, helpers, catches):
    return f"""{head} {{
  unsigned c = 1; double real = 0.5; alignas({rng.choice([4, 64])}) unsigned row[4] = {{}};
  Row wide = {{}}, spare = {{}};
  {make_statement(rng, depth, helpers, catches)} {make_block(rng, depth - 1, helpers, catches)}
  return a + b + c + (unsigned)real + row[a % 4] + wide.items[b % 9] + spare.items[2]; }}"""


def make_program(rng, count):
    """The helpers are there to be inlined, with their cleanups."""
    marks = ["", "__attribute__((always_inline))"]
    functions = [make_function(rng, f"{rng.choice(marks)} static inline unsigned h{i}(unsigned a, unsigned &b)", 2, i,
                               i == HELPERS - 1) for i in range(HELPERS)]
    functions += [make_function(rng, f"__attribute__((noinline)) static unsigned f{i}(unsigned a, unsigned b)", 4,
                                HELPERS, True) for i in range(count)]
    calls = [f"""  for (unsigned i = 0; i < 12; i++) try {{ note(f{i}(i, hash)); }} catch (...) {{ note(1); }}
  printf("f{i} %x %x\\n", hash, total);""" for i in range(count)]
    return "\n".join([HEADER, *functions, "int main() {", *calls, "}\n"])


def execute(*command):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


def check(seed, options, scratch):
    system = SYSTEMS["windows-msvc"]
    source, module, obj, program = (scratch / name for name in ("source.cpp", "module.ll", "module.o", "program.exe"))
    source.write_text(make_program(random.Random(seed), options.functions))
    execute("g++", "-w", source, "-o", program)
    expected = execute(program)
    raw = "-O2 -Xclang -disable-llvm-passes"
    for level, flags in (("-O0", "--optimize"), ("-O2", "-O0"), ("-O2", "-O2"), (raw, "--optimize --verify-each"),
                         (f"{raw} -g", "--optimize"), (raw, "--optimize --emit=llvm")):
        execute(*system.cc, *level.split(), "-w", "-S", "-emit-llvm", source, "-o", module)
        compiler = [*shlex.split(options.compiler), *flags.split(), module]
        if "--emit" in flags:  # LLVM checks the nesting of pads. Its own code for them is sometimes wrong.
            execute(*compiler, "-o", scratch / "optimized.ll")
            execute("opt-22", "-passes=verify", "-disable-output", scratch / "optimized.ll")
            compiler = [*shlex.split(options.compiler), scratch / "optimized.ll"]
        execute(*compiler, "-filetype=obj", "-o", obj)
        execute(*system.link([obj], program))
        found = execute(*system.emulator, program)
        if found != expected:
            wrong = next(line for line in expected.splitlines() if line not in found.splitlines())
            sys.exit(f"FAIL --seed {seed}: with clang {level} and belay {flags}, not {wrong}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--functions", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="a folder for the files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.seed, options.seed + options.count):
            check(seed, options, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
