"""Prints a function with N new objects: shapes.py SHAPE N"""

import sys
from collections.abc import Iterator

R = "ptr addrspace(1)"


def make(name: str, value: str) -> Iterator[str]:
    yield f"%{name} = call {R} @new(i64 16, i64 1)"
    yield f"%{name}.to = getelementptr i8, {R} %{name}, i64 8"
    yield f"store i64 {value}, {R} %{name}.to"


def read(name: str) -> Iterator[str]:
    yield f"%{name}.from = getelementptr i8, {R} %{name}, i64 8"
    yield f"%{name}.value = load i64, {R} %{name}.from"
    yield f"store volatile i64 %{name}.value, ptr %out"


def branch(i: int, *lines: str) -> Iterator[str]:
    yield from [f"%c{i} = load volatile i1, ptr %out", f"br i1 %c{i}, label %then{i}, label %join{i}", f"then{i}:"]
    yield from [*lines, f"br label %join{i}", f"join{i}:"]


def live(count: int, escapes: bool = False) -> Iterator[str]:
    """All live across all the blocks."""
    for i in range(count):
        yield from make(f"o{i}", str(i))
    for i in range(count):
        yield from branch(i, f"call void @keep({R} {f'%o{i}' if escapes else 'null'})")
    for i in range(count):
        yield from read(f"o{i}")


def escaping(count: int) -> Iterator[str]:
    return live(count, True)


def chain(count: int) -> Iterator[str]:
    """One web."""
    yield from [*make("p0", "0"), "br label %join0", "join0:"]
    for i in range(1, count + 1):
        yield from branch(i, *read(f"p{i - 1}"), *make(f"o{i}", f"%p{i - 1}.value"), f"call void @keep({R} null)")
        yield f"%p{i} = phi {R} [ %p{i - 1}, %join{i - 1} ], [ %o{i}, %then{i} ]"
    yield from read(f"p{count}")


def carried(count: int) -> Iterator[str]:
    """All replaced on each turn of one loop."""
    for i in range(count):
        yield from make(f"o{i}", str(i))
    yield from ["br label %loop", "loop:"]
    yield from (f"%p{i} = phi {R} [ %o{i}, %entry ], [ %n{i}, %loop ]" for i in range(count))
    for i in range(count):
        yield from [*read(f"p{i}"), f"%s{i} = add i64 %p{i}.value, 1", *make(f"n{i}", f"%s{i}")]
    yield from ["%c = load volatile i1, ptr %out", "br i1 %c, label %loop, label %done", "done:"]


print(f'declare {R} @new(i64, i64) "gc-allocator"', f"declare void @keep({R})", sep="\n")
print('define void @f(ptr %out) gc "statepoint-example" {', "entry:", sep="\n")
print(*globals()[sys.argv[1]](int(sys.argv[2])), "ret void", "}", sep="\n")
