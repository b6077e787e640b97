"""Checks that huge inputs cost in proportion to their size, and that those past a limit are refused at once.

Everything runs with 1 GiB of address space and a stack of 512 kB. Each huge module is also compiled at a tenth of its
size, and may take at most --max-growth times as long as that.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
Shape = Callable[[int], Iterator[str]]


def instructions(n: int) -> Iterator[str]:
    yield "define i64 @f(i64 %v0, ptr %p) {"
    for i in range(n // 4):
        yield f"%a{i} = getelementptr i64, ptr %p, i64 {i % 512}\n%l{i} = load i64, ptr %a{i}"
        yield f"%v{i + 1} = {('add', 'xor', 'mul')[i % 3]} i64 %v{i}, %l{i}\nstore i64 %v{i + 1}, ptr %a{i}"
    yield f"ret i64 %v{n // 4} }}"


def chain(n: int) -> Iterator[str]:
    yield "define i64 @f(i64 %v0, i64 %x) {"
    yield from (f"%v{i + 1} = {('add', 'xor', 'mul', 'or')[i % 4]} i64 %v{i}, %x" for i in range(n))
    yield f"ret i64 %v{n} }}"


def cases(n: int) -> Iterator[str]:
    yield "define i32 @f(i32 %x, ptr %p) {\nentry: switch i32 %x, label %done ["
    yield from (f"i32 {i * 37 if i % 1000 < 500 else -i}, label %c{i}" for i in range(n))
    yield "]"
    yield from (f"c{i}: store volatile i32 {i}, ptr %p\nbr label %done" for i in range(n))
    yield "done: %r = phi i32 [0, %entry]" + "".join(f", [{i * 7}, %c{i}]" for i in range(n)) + "\nret i32 %r }"


def checks(n: int) -> Iterator[str]:
    yield "define i32 @f(ptr %p) {\nbr label %b0"
    for i in range(n):
        yield f"b{i}: %x{i} = load volatile i32, ptr %p\n%c{i} = icmp eq i32 %x{i}, {i}"
        yield f"br i1 %c{i}, label %fail, label %b{i + 1}"
    yield f"b{n}: ret i32 0\nfail: ret i32 1 }}"


def variables(n: int) -> Iterator[str]:
    yield "declare void @use(ptr)\ndefine void @f() {"
    yield from (f"%a{i} = alloca i64" for i in range(n))
    for i in range(n):
        yield f"call void @llvm.lifetime.start(ptr %a{i})\ncall void @use(ptr %a{i})"
        yield f"call void @llvm.lifetime.end(ptr %a{i})"
    yield "ret void }"


def live_values(n: int) -> Iterator[str]:
    yield "define void @f(ptr %p) {"
    yield from (f"%x{i} = load volatile i64, ptr %p" for i in range(n))
    yield from (f"store volatile i64 %x{i}, ptr %p" for i in range(n))
    yield "ret void }"


def arguments(n: int) -> Iterator[str]:
    names = [f"i64 %x{i}" for i in range(n)]
    yield f"define void @f({', '.join(names)}) {{\ncall void @f({', '.join(reversed(names))})\nret void }}"


def members(n: int) -> Iterator[str]:
    array = f"[{n} x i32]"
    yield f"define void @f(i32 %x, ptr %p) {{\n%v0 = load {array}, ptr %p"
    yield from (f"%v{i + 1} = insertvalue {array} %v{i}, i32 %x, {i}" for i in range(n))
    yield f"store {array} %v{n}, ptr %p\nret void }}"


def functions(n: int) -> Iterator[str]:
    for i in range(n):
        yield f"define i32 @f{i}(i32 %x) {{\n%y = call i32 @f{i // 2}(i32 %x)\n%z = add i32 %y, {i}\nret i32 %z }}"


def text_bytes(n: int) -> Iterator[str]:
    yield f'@g = global [{n} x i8] c"{"x" * n}"'


def numbers(n: int) -> Iterator[str]:
    yield f"@g = global [{n} x i32] [{'i32 12345, ' * (n - 1)}i32 0]"


def zeros(n: int) -> Iterator[str]:
    yield f"@g = global [{n} x i8] zeroinitializer"


def wide(operation: str) -> Shape:
    return lambda n: iter([on_memory(f"i{n}", operation)])


def lanes(n: int) -> Iterator[str]:
    yield on_memory(f"<{n} x i32>", "sdiv")


def on_memory(kind: str, operation: str) -> str:
    loads = f"%a = load {kind}, ptr %p\n%b = load {kind}, ptr %q"
    rest = f"%c = {operation} {kind} %a, %b\nstore {kind} %c, ptr %p\nret void"
    return f"define void @f(ptr %p, ptr %q) {{\n{loads}\n{rest} }}"


HUGE: dict[str, tuple[Shape, int]] = {
    "instructions": (instructions, 10**6),
    "chain": (chain, 10**6),
    "cases": (cases, 10**5),
    "checks": (checks, 10**5),
    "variables": (variables, 10**5),
    "live-values": (live_values, 10**5),
    "arguments": (arguments, 30000),
    "members": (members, 30000),
    "functions": (functions, 10**5),
    "bytes": (text_bytes, 10**8),
    "numbers": (numbers, 10**7),
    "zeros": (zeros, 2**32),
    "wide-mul": (wide("mul"), 2**16),
    "wide-udiv": (wide("udiv"), 2**16),
    "wide-shl": (wide("shl"), 2**16),
    "lanes": (lanes, 2**14),
}

DEEP = 10**5
REFUSED = {
    "nested-type": f"@g = external global {'[1 x ' * DEEP}i8{']' * DEEP}",
    "named-types": "".join(f"%t{i} = type {{ %t{i + 1} }}\n" for i in range(DEEP)) + f"%t{DEEP} = type {{ i8 }}\n"
    "@g = global %t0 zeroinitializer",
    "doubling-type": "".join(f"%t{i + 1} = type {{ %t{i}, %t{i} }}\n" for i in range(99)) + "%t0 = type {}\n"
    + "define void @f(%t99 %x) { ret void }",
    "nested-constant": f"@g = global i64 {'add (i64 1, i64 ' * DEEP}ptrtoint (ptr @g to i64){')' * DEEP}",
    "integer-width": on_memory("i8388607", "mul"),
    "vector-length": on_memory("<4294967295 x i8>", "add"),
    "type-size": "@g = global [4294967296 x [4294967296 x i8]] zeroinitializer",
    "huge-value": "define void @f(ptr %p) {\nstore [1000000000 x i8] zeroinitializer, ptr %p\nret void }",
}


def compile_text(command: list[str], text: str, folder: Path) -> tuple[int, float, str]:
    """Gives the status, the seconds of CPU time and the first line of any message."""
    source = folder / "module.ll"
    source.write_text(text)
    limits = ["prlimit", f"--as={2**30}", f"--stack={512 * 1024}", "--cpu=30", "--core=0"]
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        process = subprocess.Popen([*limits, *command, "-filetype=obj", source, "-o", folder / "o"], stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        messages.seek(0)
        message = messages.readline().strip().removeprefix(str(source))
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, message[:120]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", type=shlex.split, default=[str(ROOT / "build/belay"), "-j1"])
    parser.add_argument("--max-growth", type=float, default=20)
    parser.add_argument("--only", nargs="+", default=[*HUGE, *REFUSED], choices=[*HUGE, *REFUSED], metavar="NAME")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            if name in HUGE:
                shape, size = HUGE[name]
                _, small, _ = compile_text(options.compiler, "\n".join(shape(size // 10)), Path(scratch))
                status, seconds, message = compile_text(options.compiler, "\n".join(shape(size)), Path(scratch))
                passed = status == 0 and seconds <= options.max_growth * max(small, 0.01)
                message = message or f"{size:,}; a tenth takes {small:.2f} s"
            else:
                status, seconds, message = compile_text(options.compiler, REFUSED[name], Path(scratch))
                passed = status == 1 and seconds < 1 and "out of memory" not in message
            print(f"{'ok' if passed else f'FAILED ({status})':12}{name:16}{seconds:6.2f} s  {message}", flush=True)
            failures += not passed
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
