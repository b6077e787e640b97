#!/usr/bin/env python3
"""Print an LLVM IR module that grows along one axis.

usage: scale_shapes.py SHAPE N [LIVE]

Every module is in abstract form: references are `ptr addrspace(1)`, calls are
plain calls in functions marked gc "statepoint-example".  Rewrite it first
(--rewrite-statepoints, or opt -passes=rewrite-statepoints-for-gc).  The output
depends only on the arguments.  The modules are for compiling, not running.

shape           N counts                         LIVE (default)
many-calls      calls in one block               references live across all (8)
many-live       references live across all       calls (1000)
many-blocks     if-then diamonds, one call each  references live across all (8)
many-invokes    invokes sharing a landing pad    references live across all (8)
many-allocs     allocations, each kept live      unused
                to the end (a big literal)
many-derived    interior pointers merged by a    unused
                chain of phis, one call each
many-deopt      calls with a "deopt" bundle      values in each bundle (32)
deep-loops      nested loops, one call each      references live across all (8)
big-switch      cases of an interpreter loop     references carried round (8)
many-functions  functions of ten calls           references live in each (4)
"""
import sys
from collections.abc import Callable, Iterator

REF = "ptr addrspace(1)"
GC = 'gc "statepoint-example"'
PRELUDE = f"""declare void @work(i64)
declare {REF} @alloc(i64)
declare i32 @personality(...)
"""


def loads(live: int) -> Iterator[str]:
    """Define %r0.. by volatile loads, so that none can be sunk or redone."""
    for i in range(live):
        yield f"  %ra{i} = getelementptr {REF}, ptr %in, i64 {i}"
        yield f"  %r{i} = load volatile {REF}, ptr %ra{i}"


def stores(live: int, name: str = "r", tag: str = "o") -> Iterator[str]:
    for i in range(live):
        yield f"  %{tag}{i} = getelementptr {REF}, ptr %in, i64 {i}"
        yield f"  store volatile {REF} %{name}{i}, ptr %{tag}{i}"


def begin(name: str = "f", extra: str = "") -> Iterator[str]:
    yield f"define void @{name}(ptr %in, ptr %flag) {GC}{extra} {{"
    yield "entry:"


def end() -> Iterator[str]:
    yield "  ret void"
    yield "}"


def test(i: int) -> Iterator[str]:
    yield f"  %v{i} = load volatile i32, ptr %flag"
    yield f"  %c{i} = icmp ne i32 %v{i}, 0"


def many_calls(n: int, live: int = 8, name: str = "f") -> Iterator[str]:
    yield from begin(name)
    yield from loads(live)
    for i in range(n):
        yield f"  call void @work(i64 {i})"
    yield from stores(live)
    yield from end()


def many_live(n: int, calls: int = 1000) -> Iterator[str]:
    return many_calls(calls, n)


def many_blocks(n: int, live: int = 8) -> Iterator[str]:
    yield from begin()
    yield from loads(live)
    for i in range(n):
        yield from test(i)
        yield f"  br i1 %c{i}, label %then{i}, label %join{i}"
        yield f"then{i}:"
        yield f"  call void @work(i64 {i})"
        yield f"  br label %join{i}"
        yield f"join{i}:"
    yield from stores(live)
    yield from end()


def many_invokes(n: int, live: int = 8) -> Iterator[str]:
    yield from begin(extra=" personality ptr @personality")
    yield from loads(live)
    for i in range(n):
        yield f"  invoke void @work(i64 {i}) to label %ok{i} unwind label %pad"
        yield f"ok{i}:"
    yield from stores(live)
    yield "  ret void"
    yield "pad:"
    yield "  %lp = landingpad token cleanup"
    yield from stores(live, tag="e")
    yield from end()


def many_allocs(n: int, _: int = 0) -> Iterator[str]:
    yield from begin()
    for i in range(n):
        yield f"  %r{i} = call {REF} @alloc(i64 {i})"
    yield from stores(n)
    yield from end()


def many_derived(n: int, _: int = 0) -> Iterator[str]:
    yield from begin()
    yield f"  %p0 = load volatile {REF}, ptr %in"
    yield "  br label %join0"
    yield "join0:"
    for i in range(n):
        yield from test(i)
        yield f"  br i1 %c{i}, label %then{i}, label %join{i + 1}"
        yield f"then{i}:"
        yield f"  %b{i} = call {REF} @alloc(i64 {i})"
        yield f"  %d{i} = getelementptr i8, {REF} %b{i}, i64 16"
        yield f"  br label %join{i + 1}"
        yield f"join{i + 1}:"
        yield f"  %p{i + 1} = phi {REF} [ %p{i}, %join{i} ], [ %d{i}, %then{i} ]"
    yield "  call void @work(i64 0)"
    yield f"  store volatile i8 1, {REF} %p{n}"
    yield from end()


def many_deopt(n: int, live: int = 32) -> Iterator[str]:
    refs = live // 2
    yield from begin()
    yield from loads(refs)
    for i in range(live - refs):
        yield f"  %n{i} = load volatile i64, ptr %flag"
    state = [f"{REF} %r{i}" for i in range(refs)]
    state += [f"i64 %n{i}" for i in range(live - refs)]
    for i in range(n):
        args = ", ".join([f"i32 {i}"] + state)
        yield f'  call void @work(i64 {i}) [ "deopt"({args}) ]'
    yield from end()


def deep_loops(n: int, live: int = 8) -> Iterator[str]:
    yield from begin()
    yield from loads(live)
    for i in range(n):
        yield f"  br label %head{i}"
        yield f"head{i}:"
        yield f"  call void @work(i64 {i})"
    for i in reversed(range(n)):
        yield from test(i)
        yield f"  br i1 %c{i}, label %head{i}, label %exit{i}"
        yield f"exit{i}:"
    yield from stores(live)
    yield from end()


def big_switch(n: int, live: int = 8) -> Iterator[str]:
    live = max(live, 1)
    yield from begin()
    yield from loads(live)
    yield "  br label %loop"
    yield "loop:"
    for k in range(live):
        edges = [f"[ %r{k}, %entry ]"]
        for i in range(n):
            value = f"%new{i}" if i % live == k else f"%s{k}"
            edges.append(f"[ {value}, %op{i} ]")
        yield f"  %s{k} = phi {REF} " + ", ".join(edges)
    yield "  %op = load volatile i32, ptr %flag"
    yield "  switch i32 %op, label %done ["
    for i in range(n):
        yield f"    i32 {i}, label %op{i}"
    yield "  ]"
    for i in range(n):
        yield f"op{i}:"
        # Distinct ids, or the calls can be merged into a handful.
        yield f'  %new{i} = call {REF} @alloc(i64 {i}) "statepoint-id"="{i}"'
        yield "  br label %loop"
    yield "done:"
    yield from stores(live, "s")
    yield from end()


def many_functions(n: int, live: int = 4) -> Iterator[str]:
    for i in range(n):
        yield from many_calls(10, live, f"f{i}")


GENERATORS: list[Callable[..., Iterator[str]]] = [
    many_calls, many_live, many_blocks, many_invokes, many_allocs,
    many_derived, many_deopt, deep_loops, big_switch, many_functions]
SHAPES = {generator.__name__.replace("_", "-"): generator for generator in GENERATORS}


def module(shape: str, *sizes: int) -> str:
    return "\n".join([PRELUDE, *SHAPES[shape](*sizes), ""])


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in SHAPES or not all(map(str.isdigit, sys.argv[2:])):
        sys.exit(__doc__)
    print(module(sys.argv[1], *map(int, sys.argv[2:])), end="")
