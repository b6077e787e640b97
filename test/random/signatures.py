#!/usr/bin/env python3
"""Checks calling conventions on random signatures, by linking belay's objects with another compiler's.

For each seed, a module of callers and a module of callees agree on some signatures and on the values passed.
Each module goes through belay while the other goes through the peer. The peer for C is the system's compiler, with
clang making belay's input; the peer for IR, in every convention that the target has, is llc.
"""

import argparse
import random
import shlex
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from machines import AARCH64, ARM, SYSTEMS, X86_64, Machine


@dataclass
class Target:
    machine: Machine
    conventions: list[str]
    c_types: list[str]
    ir_types: list[str]
    features: str = ""
    c_flags: list[str] = field(default_factory=list)


COMMON = ["ccc", "fastcc", "tailcc", "swiftcc", "preserve_mostcc", "preserve_allcc", "ghccc"]
VECTORS = ["<16 x i8>", "<8 x i16>", "<4 x i32>", "<2 x i64>", "<4 x float>", "<2 x double>", "<8 x i32>"]
SHORT_VECTORS = ["<8 x i8>", "<2 x i32>", "<2 x float>"]
ON_ARM = [*COMMON, "arm_aapcscc", "arm_aapcs_vfpcc"]
ON_WINDOWS = [*COMMON, "coldcc", "preserve_nonecc", "x86_64_sysvcc", "x86_vectorcallcc"]
TARGETS = {
    "x86_64": Target(X86_64, [*COMMON, "coldcc", "preserve_nonecc"], ["__int128", "v4"],
                     ["x86_fp80", *VECTORS, *SHORT_VECTORS]),
    # Under tailcc, llc's own callers misplace long vectors on the stack.
    "x86_64-avx": Target(X86_64, ["ccc", "fastcc", "coldcc", "preserve_allcc", "preserve_mostcc"], ["__int128", "v4"],
                         [*VECTORS, "<4 x double>", "<32 x i8>", "<6 x float>", "<3 x i64>", "<16 x i32>"], "+avx2",
                         ["-mavx2"]),
    "aarch64": Target(AARCH64, [*COMMON, "preserve_nonecc"], ["__int128", "v4", "v2"],
                      VECTORS + SHORT_VECTORS),
    "arm": Target(ARM, ON_ARM, [],
                  ["<4 x i32>", "<2 x i64>", "<4 x float>", "<2 x double>", "<8 x i8>", "<2 x float>"]),
    "arm-neon": Target(ARM, ON_ARM, ["v4", "v2"], VECTORS + SHORT_VECTORS, "+neon", ["-mfpu=neon"]),
    "macos-x86_64": Target(SYSTEMS["macos-x86_64"], [*COMMON, "coldcc", "preserve_nonecc"], ["__int128", "v4"],
                           ["x86_fp80", *VECTORS, *SHORT_VECTORS]),
    "macos-arm64": Target(SYSTEMS["macos-arm64"], [*COMMON, "preserve_nonecc"], ["__int128", "v4", "v2"],
                          VECTORS + SHORT_VECTORS),
    "windows-gnu": Target(SYSTEMS["windows-gnu"], ON_WINDOWS, ["__int128", "v4"], VECTORS + SHORT_VECTORS),
    "windows-msvc": Target(SYSTEMS["windows-msvc"], ON_WINDOWS, ["__int128", "v4"], VECTORS + SHORT_VECTORS),
}
C_INTEGERS = ["signed char", "unsigned char", "short", "unsigned short", "int", "long", "long long", "_Bool"]
C_FLOATS = ["float", "double", "long double"]
C_LANES = {"v4": 4, "v2": 2}
C_HEADER = """#include <stdarg.h>
typedef float v4 __attribute__((vector_size(16)));
typedef int v2 __attribute__((vector_size(8)));
extern volatile int failed;
void enter(int, void (*)(void));
"""
IR_INTEGERS = ["i1", "i8", "i16", "i32", "i32", "i64", "i64", "i128", "i24", "i48", "ptr"]
IR_FLOATS = ["float", "float", "double", "double", "half", "fp128"]
FLOAT_BITS = {"half": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
DRIVER = r"""volatile int failed;
static int failures;
int printf(const char *, ...), fflush(void *);
void run(void), _exit(int);
#ifdef _WIN32 /* There is no fork, so a crash is the end. */
static void *again[5];
static int current;
void *AddVectoredExceptionHandler(int, void (*)(void));
static void crash(void) { printf(" and a crash in %d", current), fflush(0), _exit(1); }
void leave(void) { __builtin_longjmp(again, 1); }
void enter(int number, void (*call)(void)) {
  if (!current) AddVectoredExceptionHandler(1, crash);
  current = number, failed = 0;
  if (!__builtin_setjmp(again)) call();
  if (failed) printf(failures++ ? " %d" : "signatures %d", current);
}
#else
#include <sys/wait.h>
#include <unistd.h>
void leave(void) { _exit(failed != 0); }
void enter(int number, void (*call)(void)) {
  int status;
  if (!fork()) call(), leave();
  if (wait(&status) < 0 || status) printf(failures++ ? " %d" : "signatures %d", number);
}
#endif
int main(void) {
  run();
  return failures != 0;
}
"""


class Failure(Exception):
    pass


class CPair:
    """Writes the callers and the callees in C. A type is its name and the scalars in it, each with its path."""

    def __init__(self, rng, target):
        self.rng, self.scalars = rng, C_INTEGERS + C_FLOATS + target.c_types
        self.header, self.callers, self.callees = [C_HEADER], [], []

    def make_type(self, choices, depth=0):
        rng = self.rng
        if depth > 1 or rng.random() < 0.65:
            name = rng.choice(choices)
            lanes = [(f"[{lane}]", "int") for lane in range(C_LANES.get(name, 0))]
            return name, lanes or [("", name)]
        choices = rng.choice([choices, [rng.choice(choices)]])
        members, leaves = [], []
        for index in range(rng.randint(1, 4)):
            name, inner = self.make_type(choices, depth + 1)
            length = rng.choice([0, 0, 0, 1, 2, 3, 0 if depth else 9])
            members.append(f"{name} m{index}{f'[{length}]' if length else ''};")
            for subscript in [f"[{i}]" for i in range(length)] or [""]:
                leaves += [(f".m{index}{subscript}{path}", scalar) for path, scalar in inner]
        name = f"struct s{len(self.header)}"
        self.header.append(f"{name} {{ {' '.join(members)} }};")
        return name, leaves

    def make_value(self, variable, leaves, number):
        """Returns statements that give a variable its value, and statements that check it."""
        sets, checks = [], []
        for path, scalar in leaves:
            text = f"{self.rng.randint(-9999, 9999)}.25" if scalar in C_FLOATS else f"{self.rng.getrandbits(64)}ull"
            if scalar == "__int128":
                text = f"((__int128){self.rng.getrandbits(63)} << 64 | {text})"
            if scalar == "int":
                text = str(self.rng.randint(-2**23, 2**23))  # Also exact as a lane of floats.
            sets.append(f"{variable}{path} = ({scalar}){text};")
            checks.append(f"if ({variable}{path} != ({scalar}){text}) failed = {number};")
        return sets, checks

    def add(self, number):
        rng = self.rng
        choices = rng.choice([self.scalars, self.scalars, C_FLOATS, ["int", "long long"]])
        types = [self.make_type(choices) for _ in range(rng.randint(1, 14))]
        named = rng.randint(1, len(types)) if rng.random() < 0.25 else len(types) + 1
        for index, (name, _) in enumerate(types):
            if index >= named - 1 and name in ("float", "_Bool", *C_INTEGERS[:4]):
                promoted = "double" if name == "float" else "int"
                types[index] = promoted, [("", promoted)]
        result, result_leaves = self.make_type(choices)
        parameters = [f"{name} a{index}" for index, (name, _) in enumerate(types[:named])]
        prototype = f"{result} f{number}({', '.join(parameters + ['...'] * (named <= len(types)))})"
        self.header.append(prototype + ";")

        caller, callee = [], [f"va_list list; va_start(list, a{named - 1});"] * (named <= len(types))
        for index, (name, leaves) in enumerate(types):
            sets, checks = self.make_value(f"a{index}", leaves, number)
            caller += [f"{name} a{index} = {{0}};", *sets]
            callee += [f"{name} a{index} = va_arg(list, {name});"] * (index >= named) + checks
        sets, checks = self.make_value("r", result_leaves, number)
        caller += [f"{result} r = f{number}({', '.join(f'a{i}' for i in range(len(types)))});", *checks]
        self.callees += [prototype + " {", *callee, f"{result} r = {{0}};", *sets, "return r;", "}"]
        self.callers += [f"static void call{number}(void) {{", *caller, "}"]

    def texts(self, numbers):
        run = ["void run(void) {", *(f"enter({number}, call{number});" for number in numbers), "}"]
        return self.header + self.callers + run, self.header + self.callees


@dataclass
class IrValue:
    type: str
    text: str
    members: list["IrValue"] = field(default_factory=list)

    def __str__(self):
        return f"{self.type} {self.text}"


class IrBody:
    """The instructions of a function."""

    def __init__(self):
        self.lines, self.verdict = [], "true"

    def let(self, instruction):
        self.lines.append(f"  %v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def expect(self, name, value):
        for index, member in enumerate(value.members):
            if value.type[0] == "<":
                self.expect(self.let(f"extractelement {value.type} {name}, i32 {index}"), member)
            else:
                self.expect(self.let(f"extractvalue {value.type} {name}, {index}"), member)
        if value.members:
            return
        kind, wanted = value.type, value.text
        if kind in FLOAT_BITS:
            kind = f"i{FLOAT_BITS[kind]}"
            name, wanted = self.let(f"bitcast {value.type} {name} to {kind}"), f"bitcast ({value} to {kind})"
        self.verdict = self.let(f"and i1 {self.let(f'icmp eq {kind} {name}, {wanted}')}, {self.verdict}")

    def fill_registers(self, count):
        """Loads values that stay alive until they are checked: the caller's across the call."""
        kinds = [IrValue("i32", "1234567"), IrValue("double", "2.5")] * count
        return [(self.let(f"load volatile {value.type}, ptr @{value.type}.source"), value) for value in kinds]

    def finish(self, number, live):
        for name, value in live:
            self.expect(name, value)
        before = self.let("load volatile i32, ptr @failed")
        after = self.let(f"select i1 {self.verdict}, i32 {before}, i32 {number}")
        return [*self.lines, f"  store volatile i32 {after}, ptr @failed"]


class IrPair:
    """Writes the callers and the callees in IR."""

    HEADER = ["@failed = external global i32", "@i32.source = internal global i32 1234567",
              "@double.source = internal global double 2.5", "@escaped = internal global ptr null",
              "declare void @enter(i32, ptr)", "declare void @leave()"]

    def __init__(self, rng, target):
        self.rng, self.target = rng, target
        self.callers, self.callees = [], []

    def make_scalar(self, kind):
        rng = self.rng
        if kind[0] == "<":
            count, _, lane = kind[1:-1].split()
            lanes = [self.make_scalar(lane) for _ in range(int(count))]
            return IrValue(kind, f"<{', '.join(map(str, lanes))}>", lanes)
        if kind == "ptr":
            return IrValue(kind, f"inttoptr (i32 {rng.getrandbits(31)} to ptr)")
        if kind[0] == "i":
            return IrValue(kind, str(rng.getrandbits(int(kind[1:])) - 2 ** (int(kind[1:]) - 1)))
        if kind == "x86_fp80":
            return IrValue(kind, f"0xK4001{rng.getrandbits(63) | 1 << 63:016X}")
        if kind == "fp128":
            return IrValue(kind, f"0xL{rng.getrandbits(64):016X}4001{rng.getrandbits(48):012X}")
        return IrValue(kind, "0x" + struct.pack(">d", rng.randint(-1000, 1000) / 4).hex())

    def make_value(self, choices, depth=0):
        rng = self.rng
        if depth > 1 or rng.random() < 0.75:
            return self.make_scalar(rng.choice(choices))
        if rng.random() < 0.5:
            kind = rng.choice(choices)
            items = [self.make_scalar(kind) for _ in range(rng.randint(1, 5))]
            return IrValue(f"[{len(items)} x {kind}]", f"[{', '.join(map(str, items))}]", items)
        items = [self.make_value(choices, depth + 1) for _ in range(rng.randint(1, 4))]
        return IrValue(f"{{{', '.join(item.type for item in items)}}}", f"{{{', '.join(map(str, items))}}}", items)

    def make_signature(self, convention):
        """Returns the arguments, and the result or None."""
        rng = self.rng
        if convention == "ghccc":  # It has no stack arguments, and its registers for floats overlap on ARM.
            kinds = ["ptr"] * rng.randint(0, 8) + [rng.choice(["float", "double"])] * rng.randint(0, 3)
            return [self.make_scalar(kind) for kind in rng.sample(kinds, len(kinds))], None
        everything = IR_INTEGERS + IR_FLOATS + self.target.ir_types
        choices = rng.choice([everything, everything, IR_INTEGERS, IR_FLOATS, rng.sample(everything, 2)])
        arguments = [self.make_value(choices) for _ in range(rng.randint(0, 14))]
        if convention == "coldcc":  # llc restores every other register that could hold a result.
            return arguments, self.make_scalar("i64")
        return arguments, self.make_value(choices) if rng.random() < 0.9 else None

    def add(self, number):
        rng, convention = self.rng, self.rng.choice(self.target.conventions)
        arguments, result = self.make_signature(convention)
        caller, callee, kinds, passed = IrBody(), IrBody(), [], []
        live_in_callee = callee.fill_registers(rng.choice([0, 2, 20]))
        for index, value in enumerate(arguments):
            kind, text, name = value.type, value.text, f"%a{index}"
            if convention in ("ccc", "fastcc") and rng.random() < 0.15:  # llc mishandles byval in some others.
                alignment = rng.choice([4, 8])
                kind = f"ptr byval({{{value.type}, i32}}) align {alignment}"
                text = caller.let(f"alloca {{{value.type}, i32}}, align 16")
                caller.lines.append(f"  store {value}, ptr {text}, align 1")
                name = callee.let(f"load {value.type}, ptr {name}, align 1")
            elif kind in ("i1", "i8", "i16") and rng.random() < 0.7:
                extension = rng.choice(["zext", "sext"])
                kind += {"zext": " zeroext", "sext": " signext"}[extension]
                wide = int(text) if extension == "sext" else int(text) % 2 ** int(value.type[1:])
                name, value = callee.let(f"{extension} {value.type} {name} to i32"), IrValue("i32", str(wide))
            kinds.append(kind)
            passed.append(f"{kind} {text}")
            callee.expect(name, value)

        head = f"{convention} {result.type if result else 'void'} @f{number}"
        parameters = ", ".join(f"{kind} %a{index}" for index, kind in enumerate(kinds))
        ending = [f"  ret {result or 'void'}"]
        if convention == "ghccc":  # GHC's functions never return, and on ARM llc does not keep their way back.
            ending = ["  call void @leave()", "  unreachable"]
        self.callees += [f"define {head}({parameters}) nounwind {{", *callee.finish(number, live_in_callee)]
        self.callees += [*ending, "}"]
        if convention == "tailcc":  # On ARM, llc's callers misjudge what is popped; this gives them a frame pointer.
            room = caller.let(f"alloca i8, i32 {caller.let('load volatile i32, ptr @failed')}")
            caller.lines.append(f"  store volatile ptr {room}, ptr @escaped")
        live = caller.fill_registers(rng.choice([0, 3, 16]))
        if result:
            caller.expect(caller.let(f"call {head}({', '.join(passed)})"), result)
        else:
            caller.lines.append(f"  call {head}({', '.join(passed)})")
        self.callers += [f"declare {head}({parameters})", f"define void @call{number}() nounwind {{",
                         *caller.finish(number, live), "  ret void", "}"]

    def texts(self, numbers):
        run = ["define void @run() nounwind {", *(f"  call void @enter(i32 {n}, ptr @call{n})" for n in numbers)]
        return self.HEADER + self.callers + run + ["  ret void", "}"], self.HEADER + self.callees


def execute(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=120)
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} gave status {done.returncode}: {(done.stdout + done.stderr)[:400]}")


def compile_both_ways(source, target, options):
    """Returns belay's object and the peer's."""
    ours, theirs, module = (source.with_suffix(suffix) for suffix in (".belay.o", ".peer.o", ".ll"))
    flags = [f"-mtriple={target.machine.triple}", f"-mattr={target.features}", "-relocation-model=pic", "-filetype=obj"]
    if source.suffix == ".c":
        pie = [] if "windows" in target.machine.triple else ["-fPIE"]
        c_flags = ["-O1", *pie, "-w", "-Wno-psabi", *target.c_flags, source]
        execute("clang-22", *target.machine.clang_flags, *c_flags, "-S", "-emit-llvm", "-o", module)
        execute(*target.machine.cc, *c_flags, "-c", "-o", theirs)
    else:
        execute("llc-22", "-O1", *flags, module, "-o", theirs)
    execute(*options.compiler, *flags, module, "-o", ours)
    return ours, theirs


def check(language, target, seed, options, scratch):
    numbers = [options.only] if options.only else range(1, options.signatures + 1)
    pair = (CPair if language == "c" else IrPair)(random.Random(), target)
    for number in numbers:
        pair.rng.seed(f"{seed} {number}")
        pair.add(number)
    objects = []
    for name, lines in zip(("callers", "callees"), pair.texts(numbers)):
        source = scratch / f"{name}.{language}"
        source.write_text("\n".join(lines) + "\n")
        objects.append(compile_both_ways(source, target, options))
    (scratch / "driver.c").write_text(DRIVER)
    execute(*target.machine.cc, "-c", scratch / "driver.c", "-o", scratch / "driver.o")
    failures = []
    for side, ours in enumerate(("callers", "callees")):
        program = scratch / f"our-{ours}.exe"
        halves = objects[0][side], objects[1][1 - side]
        execute(*target.machine.link([scratch / "driver.o", *halves], program))
        try:
            execute(*target.machine.emulator, program)
        except Failure as failure:
            failures.append(f"with our {ours}, {str(failure).partition('qemu: ')[0]}")
    if failures:
        raise Failure("; ".join(failures))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--compiler", type=shlex.split, default="build/belay --check")
    add("--target", action="append", choices=TARGETS, help="may repeat; the default is all of Linux's")
    add("--language", action="append", choices=["c", "ll"], help="may repeat; the default is both")
    add("--seed", type=int, default=1, help="the first")
    add("--count", type=int, default=1, help="of seeds")
    add("--signatures", type=int, default=30, help="for each seed")
    add("--only", type=int, metavar="N", help="just signature N of each seed")
    add("--keep", type=Path, metavar="DIRECTORY", help="leave the last seed's files there")
    options = parser.parse_args()

    names = options.target or [name for name in TARGETS if name not in SYSTEMS]
    runs = [(name, language, seed) for name in names for language in options.language or ["c", "ll"]
            for seed in range(options.seed, options.seed + options.count)]
    failed = 0
    for name, language, seed in runs:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                check(language, TARGETS[name], seed, options, options.keep or Path(scratch))
            except Failure as failure:
                print(f"FAIL --target {name} --language {language} --seed {seed}: {str(failure).strip()}", flush=True)
                failed += 1
    print(f"{len(runs) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
