#!/usr/bin/env python3
"""Print an LLVM IR module that grows along one axis.

usage: scale_shapes.py SHAPE N [LIVE]

Every module is in abstract form: references are `ptr addrspace(1)`, calls are
plain calls in functions marked gc "statepoint-example".  Rewrite it first
(--rewrite-statepoints, or opt -passes=rewrite-statepoints-for-gc).  The output
depends only on the arguments.  The modules are for compiling, not running.

Where a shape says "values" or "locals" they are integers, and references if
its name is followed by "+gc".
"""
import random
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
    """N calls in one block, with LIVE references across all."""
    yield from begin(name)
    yield from loads(live)
    for i in range(n):
        yield f"  call void @work(i64 {i})"
    yield from stores(live)
    yield from end()


def many_live(n: int, calls: int = 1000) -> Iterator[str]:
    """N references live across a thousand calls."""
    return many_calls(calls, n)


def many_blocks(n: int, live: int = 8) -> Iterator[str]:
    """N diamonds with a call each, and LIVE references across all."""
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
    """N invokes that share a landing pad."""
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
    """N allocations, each kept to the end, as for a big literal."""
    yield from begin()
    for i in range(n):
        yield f"  %r{i} = call {REF} @alloc(i64 {i})"
    yield from stores(n)
    yield from end()


def many_derived(n: int, _: int = 0) -> Iterator[str]:
    """A chain of N phis of interior pointers."""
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
    """N calls with LIVE values in a "deopt" bundle."""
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
    """N nested loops with a call each."""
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
    """An interpreter with N cases, that carries LIVE references round."""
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
    """N functions of ten calls."""
    for i in range(n):
        yield from many_calls(10, live, f"f{i}")


# ---- Many values and many blocks. Each takes the values' type. ----

def make(name: str, kind: str) -> str:
    return f"  %{name} = load volatile {kind}, ptr %in"


def use(name: str, kind: str) -> str:
    return f"  store volatile {kind} %{name}, ptr %in"


def declare(n: int, kind: str) -> Iterator[str]:
    for i in range(n):
        yield f"  %l{i} = alloca {kind}"
        yield f"  store {kind} zeroinitializer, ptr %l{i}"


def assign(local: int, tag: str, kind: str) -> Iterator[str]:
    yield make(f"x{tag}", kind)
    yield f"  store {kind} %x{tag}, ptr %l{local}"


def read(local: int, tag: str, kind: str) -> Iterator[str]:
    yield f"  %y{tag} = load {kind}, ptr %l{local}"
    yield use(f"y{tag}", kind)


def branch(i: int, if_true: str, if_false: str) -> Iterator[str]:
    yield from test(i)
    yield f"  br i1 %c{i}, label %{if_true}, label %{if_false}"


def diamond(i: int) -> Iterator[str]:
    yield from branch(i, f"then{i}", f"join{i}")
    yield f"then{i}:\n  call void @work(i64 {i})\n  br label %join{i}\njoin{i}:"


def switch(n: int, tag: str, default: str) -> Iterator[str]:
    yield f"  %op{tag} = load volatile i32, ptr %flag\n  switch i32 %op{tag}, label %{default} ["
    yield from (f"    i32 {i}, label %case{i}" for i in range(n))
    yield "  ]"


def early_exits(n: int, kind: str) -> Iterator[str]:
    """N locals, each set before a jump to the one exit, which reads them all."""
    yield from begin()
    yield from declare(n, kind)
    for i in range(n):
        yield from branch(i, "exit", f"next{i}")
        yield f"next{i}:\n  call void @work(i64 {i})"
        yield from assign(i, f"{i}", kind)
    yield "  br label %exit\nexit:"
    for i in range(n):
        yield from read(i, f"{i}", kind)
    yield from end()


def sliding(n: int, kind: str, window: int = 100) -> Iterator[str]:
    """N values, each live across a hundred diamonds."""
    yield from begin()
    for i in range(n):
        yield make(f"x{i}", kind)
        yield from diamond(i)
        if i >= window:
            yield use(f"x{i - window}", kind)
    yield from (use(f"x{i}", kind) for i in range(max(n - window, 0), n))
    yield from end()


def long_lived(n: int, kind: str) -> Iterator[str]:
    """N values, each live across as many diamonds."""
    return sliding(n, kind, n)


def long_lived_phis(n: int, kind: str) -> Iterator[str]:
    """N phis, each live across as many diamonds, all in a loop."""
    yield from begin()
    yield make("first", kind) + "\n  br label %loop\nloop:"
    yield from (f"  %x{i} = phi {kind} [ %first, %entry ], [ %z{(i + 1) % n}, %join{n - 1} ]" for i in range(n))
    for i in range(n):
        yield from diamond(i)
        yield use(f"x{i}", kind)
        yield make(f"z{i}", kind)
    yield from branch(n, "loop", "exit")
    yield "exit:"
    yield from end()


def cleanup_chain(n: int, kind: str) -> Iterator[str]:
    """N locals, each with an invoke and a cleanup that runs the one before."""
    yield from begin(extra=" personality ptr @personality")
    yield from declare(n, kind)
    for i in range(n):
        yield from assign(i, f"{i}", kind)
        yield f"  invoke void @work(i64 {i}) to label %ok{i} unwind label %pad{i}\nok{i}:"
    yield f"  br label %clean{n - 1}"
    for i in reversed(range(n)):
        yield f"pad{i}:\n  %lp{i} = landingpad token cleanup\n  br label %clean{i}\nclean{i}:"
        yield from read(i, f"{i}", kind)
        yield f"  br label %clean{i - 1}" if i else "  ret void\n}"


def shared_pad(n: int, kind: str) -> Iterator[str]:
    """N invokes whose results are all used at the end, and locals that their one landing pad reads."""
    yield from begin(extra=" personality ptr @personality")
    yield from declare(n, kind)
    for i in range(n):
        yield f"  %r{i} = invoke {kind} %flag() to label %ok{i} unwind label %pad\nok{i}:"
        yield f"  store {kind} %r{i}, ptr %l{i}"
    yield from (use(f"r{i}", kind) for i in range(n))
    yield "  ret void\npad:\n  %lp = landingpad token cleanup"
    for i in range(n):
        yield from read(i, f"{i}", kind)
    yield from end()


def state_machine(n: int, kind: str) -> Iterator[str]:
    """A switch in a loop, with N states and a local for each."""
    yield from begin()
    yield from declare(n, kind)
    yield "  br label %loop\nloop:"
    yield from switch(n, "", "exit")
    for i in range(n):
        yield f"case{i}:"
        yield from read((i + 1) % n, f"{i}", kind)
        yield f"  call void @work(i64 {i})"
        yield from assign(i, f"{i}", kind)
        yield "  br label %loop"
    yield "exit:"
    yield from end()


def scanner(n: int, kind: str) -> Iterator[str]:
    """N states that jump to each other at random, and so irreducibly, with a local for each."""
    choose = random.Random(n).randrange
    yield from begin()
    yield from declare(n, kind)
    yield "  br label %state0"
    for i in range(n):
        yield f"state{i}:"
        yield from read(choose(n), f"{i}", kind)
        yield from assign(i, f"{i}", kind)
        yield f"  %op{i} = load volatile i8, ptr %flag\n  switch i8 %op{i}, label %state{i + 1} ["
        yield from (f"    i8 {key}, label %state{choose(n + 1)}" for key in (10, 48, 97))
        yield "  ]"
    yield f"state{n}:\n  call void @work(i64 0)"
    yield from end()


def nested_locals(n: int, kind: str) -> Iterator[str]:
    """N nested loops, each with a local that it sets first and renews last."""
    yield from begin()
    yield from declare(n, kind)
    for i in range(n):
        yield from assign(i, f"{i}", kind)
        yield f"  br label %head{i}\nhead{i}:"
    yield "  call void @work(i64 0)"
    for i in reversed(range(n)):
        yield from read(i, f"{i}", kind)
        yield from assign(i, f"n{i}", kind)
        yield from branch(i, f"head{i}", f"exit{i}")
        yield f"exit{i}:"
    yield from end()


def nested_branches(n: int, kind: str) -> Iterator[str]:
    """N nested ifs, each with a value that it uses last, and a phi."""
    yield from begin()
    yield "  br label %if0"
    for i in range(n):
        yield f"if{i}:\n" + make(f"x{i}", kind)
        yield from branch(i, f"if{i + 1}", f"end{i}")
    yield f"if{n}:\n  call void @work(i64 0)\n  br label %end{n}\nend{n}:\n" + make(f"p{n}", kind)
    for i in reversed(range(n)):
        yield f"  br label %end{i}\nend{i}:\n  %p{i} = phi {kind} [ %x{i}, %if{i} ], [ %p{i + 1}, %end{i + 1} ]"
        yield use(f"x{i}", kind)
    yield use("p0", kind)
    yield from end()


def side_entries(n: int, kind: str) -> Iterator[str]:
    """N nested loops, which a switch enters at any depth, and a value for each."""
    yield from begin()
    yield from (make(f"x{i}", kind) for i in range(n))
    yield from switch(n, "", "case0")
    for i in range(n):
        yield f"case{i}:\n" + use(f"x{i}", kind) + f"\n  br label %case{i + 1}"
    yield f"case{n}:\n  call void @work(i64 0)"
    for i in reversed(range(n)):
        yield from branch(i, f"case{i}", f"exit{i}")
        yield f"exit{i}:"
    yield from end()


def wide_switch(n: int, kind: str) -> Iterator[str]:
    """N values live across a switch with N cases, which a phi merges."""
    yield from begin()
    yield from (make(f"x{i}", kind) for i in range(n))
    yield from switch(n, "", "case0")
    yield from (f"case{i}:\n  call void @work(i64 {i})\n  br label %exit" for i in range(n))
    yield f"exit:\n  %p = phi {kind} " + ", ".join(f"[ %x{i}, %case{i} ]" for i in range(n))
    yield use("p", kind)
    yield from (use(f"x{i}", kind) for i in range(n))
    yield from end()


def computed_goto(n: int, kind: str) -> Iterator[str]:
    """An interpreter with N handlers, one indirect branch, and a local for each handler."""
    labels = ", ".join(f"label %case{i}" for i in range(n))
    addresses = ", ".join(f"ptr blockaddress(@f, %case{i})" for i in range(n))
    yield f"@handlers = constant [{n} x ptr] [{addresses}]"
    yield from begin()
    yield from declare(n, kind)
    yield make("first", "ptr") + "\n  br label %dispatch\ndispatch:"
    yield "  %to = phi ptr [ %first, %entry ], " + ", ".join(f"[ %to{i}, %case{i} ]" for i in range(n))
    yield f"  indirectbr ptr %to, [label %exit, {labels}]"
    for i in range(n):
        yield f"case{i}:"
        yield from read((i + 1) % n, f"{i}", kind)
        yield from assign(i, f"{i}", kind)
        yield make(f"to{i}", "ptr") + "\n  br label %dispatch"
    yield "exit:\n  call void @work(i64 0)"
    yield from end()


def temporaries(n: int, kind: str) -> Iterator[str]:
    """N short-lived locals that need a phi each, between jumps into a chain of N exits."""
    yield from begin()
    yield from (f"  %l{i} = alloca {kind}" for i in range(n))
    for i in range(n):
        yield from assign(i, f"{i}", kind)
        yield from branch(2 * i, f"then{i}", f"join{i}")
        yield f"then{i}:"
        yield from assign(i, f"t{i}", kind)
        yield f"  br label %join{i}\njoin{i}:"
        yield from read(i, f"{i}", kind)
        yield from branch(2 * i + 1, f"exit{i}", f"next{i}")
        yield f"next{i}:"
    for i in reversed(range(n)):
        yield f"  br label %exit{i}\nexit{i}:\n  call void @work(i64 {i})"
    yield from end()


def many_loops(n: int, kind: str) -> Iterator[str]:
    """N counted loops in a row, with N values live across them all."""
    yield from begin()
    yield from (make(f"x{i}", kind) for i in range(n))
    yield "  br label %before0\nbefore0:"
    for i in range(n):
        yield f"  br label %loop{i}\nloop{i}:\n  %i{i} = phi i64 [ 0, %before{i} ], [ %j{i}, %loop{i} ]"
        yield f"  %a{i} = getelementptr i32, ptr %flag, i64 %i{i}\n  store i32 {i}, ptr %a{i}"
        yield f"  %j{i} = add nsw i64 %i{i}, 1\n  %c{i} = icmp slt i64 %j{i}, 100"
        yield f"  br i1 %c{i}, label %loop{i}, label %before{i + 1}\nbefore{i + 1}:"
    yield "  call void @work(i64 0)"
    yield from (use(f"x{i}", kind) for i in range(n))
    yield from end()


def hidden_blocks(n: int, kind: str) -> Iterator[str]:
    """N values live across N operations that the back end makes loops of."""
    yield from begin()
    yield from (make(f"x{i}", kind) for i in range(n))
    yield from (f"  %a{i} = atomicrmw nand ptr %flag, i32 {i} seq_cst" for i in range(n))
    yield "  call void @work(i64 0)"
    yield from (use(f"x{i}", kind) for i in range(n))
    yield from end()


def nested_counters(n: int, _: int = 0) -> Iterator[str]:
    """N nested loops with a counter each, in SSA form."""
    yield from begin()
    yield "  br label %head0"
    for i in range(n):
        yield f"head{i}:\n  %i{i} = phi i64 [ 0, %{f'head{i - 1}' if i else 'entry'} ], [ %j{i}, %latch{i} ]"
        yield f"  br label %head{i + 1}"
    yield f"head{n}:\n  call void @work(i64 %i{n - 1})\n  br label %latch{n - 1}"
    for i in reversed(range(n)):
        yield f"latch{i}:\n  %j{i} = add nsw i64 %i{i}, 1\n  %c{i} = icmp slt i64 %j{i}, 3"
        yield f"  br i1 %c{i}, label %head{i}, label %{f'latch{i - 1}' if i else 'exit'}"
    yield "exit:"
    yield from end()


def long_lived_derived(n: int, _: int = 0) -> Iterator[str]:
    """N interior pointers, each live across as many diamonds."""
    yield from begin()
    for i in range(n):
        yield make(f"b{i}", REF) + "\n" + make(f"o{i}", "i64")
        yield f"  %g{i} = getelementptr i8, {REF} %b{i}, i64 %o{i}"
        yield from test(n + i)
        yield f"  %d{i} = select i1 %c{n + i}, {REF} %b{i}, {REF} %g{i}"
        yield from diamond(i)
    yield from (f"  store volatile i8 0, {REF} %d{i}" for i in range(n))
    yield from end()


def wide_deopt(n: int, _: int = 0) -> Iterator[str]:
    """One call with N values in its "deopt" bundle, each named twice."""
    yield from begin()
    yield from (make(f"x{i}", "i64") for i in range(n))
    yield '  call void @work(i64 0) [ "deopt"(' + ", ".join(f"i64 %x{i % n}" for i in range(2 * n)) + ") ]"
    yield from end()


Generator = Callable[..., Iterator[str]]
PLAIN: list[Generator] = [
    many_calls, many_live, many_blocks, many_invokes, many_allocs, many_derived, many_deopt, deep_loops, big_switch,
    many_functions, nested_counters, long_lived_derived, wide_deopt]
TYPED: list[Generator] = [
    early_exits, sliding, long_lived, long_lived_phis, cleanup_chain, shared_pad, state_machine, scanner, nested_locals,
    nested_branches, side_entries, wide_switch, computed_goto, temporaries, many_loops, hidden_blocks]
FAMILIES: list[tuple[list[Generator], str, list[str]]] = [(PLAIN, "", []), (TYPED, "", ["i64"]), (TYPED, "+gc", [REF])]
SHAPES: dict[str, tuple[Generator, list[str]]] = {
    generator.__name__.replace("_", "-") + suffix: (generator, kind)
    for generators, suffix, kind in FAMILIES
    for generator in generators}


def module(shape: str, size: int, *live: int) -> str:
    generator, kind = SHAPES[shape]
    return "\n".join([PRELUDE, *generator(size, *kind, *live), ""])


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in SHAPES or not all(map(str.isdigit, sys.argv[2:])):
        listing = (f"{name:20}{generator.__doc__}" for name, (generator, _) in SHAPES.items() if "+" not in name)
        sys.exit("\n".join([str(__doc__), *listing]))
    print(module(sys.argv[1], *map(int, sys.argv[2:])), end="")
