"""Writes random managed programs that are rich in short-lived objects; temporaries.py runs them.

They are written as a dynamic language's front end would: each access tests for null and for the object's type, so any
variable may hold anything. What a program returns is a hash of all that it saw.
"""

import random
from typing import NamedTuple

R = "ptr addrspace(1)"
GC = 'uwtable gc "statepoint-example"'
PERSONALITY = "personality ptr @__gcc_personality_v0"
VARIABLES = 4


class Shape(NamedTuple):
    slots: str  # After the header: i an integer, d a double, r a reference, c code.

    @property
    def size(self) -> int:
        return 8 + 8 * len(self.slots)

    @property
    def header(self) -> int:
        references = sum(2 << i for i, kind in enumerate(self.slots) if kind == "r")
        return self.size << 16 | references << 8 | 0x5B


BOX, CELL, PAIR, WIDE, ARRAY, CLOSURE = SHAPES = [Shape(s) for s in ("i", "ir", "irr", "iid", "irrr", "irc")]

PRELUDE = f"""
@top = external global {R}
@limit = external global {R}
@young = external global {R}
@globals = external global [4 x {R}]
@hash = internal global i64 0
declare {R} @allocate_slowly(i64) cold
declare void @collect()
declare i32 @__gcc_personality_v0(...)
declare i64 @digest_state()
declare void @remember({R}) "gc-leaf-function"
define void @gc.safepoint_poll() {{
  call void @collect()
  ret void
}}
define internal {R} @new(i64 %bytes, i64 %header) "gc-allocator"="contiguous" {GC} {{
entry:
  %top = load volatile {R}, ptr @top
  %limit = load {R}, ptr @limit
  %end = getelementptr i8, {R} %top, i64 %bytes
  %full = icmp ugt {R} %end, %limit
  br i1 %full, label %slow, label %fast
slow:
  %made = call {R} @allocate_slowly(i64 %bytes)
  br label %done
fast:
  store volatile {R} %end, ptr @top
  br label %done
done:
  %object = phi {R} [ %made, %slow ], [ %top, %fast ]
  store i64 %header, {R} %object
  ret {R} %object
}}
define internal void @barrier({R} %object, {R} %value) "gc-barrier" "gc-leaf-function" {{
  %young = load {R}, ptr @young
  %old = icmp ult {R} %object, %young
  br i1 %old, label %slow, label %done
slow:
  call void @remember({R} %object)
  br label %done
done:
  ret void
}}
"""


class Function:
    """Has the type `ref (ref, ref, i64)`. It calls only those before it, and closures only if it is not one."""

    def __init__(self, rng: random.Random, callees: list[str], closures: list[str], weights: list[int]) -> None:
        self.rng, self.callees, self.closures, self.weights = rng, callees, closures, weights
        self.shapes = [shape for shape in rng.sample(SHAPES, rng.choice([1, 2, 6])) if closures or shape != CLOSURE]
        self.lines: list[str] = []
        self.allocas = [f"%v{i} = alloca {R}" for i in range(VARIABLES)] + ["%n = alloca i64"]
        self.count = 0

    def name(self) -> str:
        self.count += 1
        return f"t{self.count}"

    def value(self, text: str) -> str:
        name = f"%{self.name()}"
        self.lines.append(f"{name} = {text}")
        return name

    def reference(self) -> str:
        return self.value(f"load {R}, ptr %v{self.rng.randrange(VARIABLES)}")

    def assign(self, value: str) -> None:
        self.lines.append(f"store {R} {value}, ptr %v{self.rng.randrange(VARIABLES)}")

    def number(self) -> str:
        return self.value("load i64, ptr %n")

    def see(self, number: str) -> None:
        scaled = self.value(f"mul i64 {self.value(f'xor i64 {self.number()}, {number}')}, 6364136223846793005")
        self.lines.append(f"store i64 {self.value(f'add i64 {scaled}, {self.rng.randrange(1, 99)}')}, ptr %n")

    def below(self, limit: int) -> str:
        return self.value(f"urem i64 {self.value(f'lshr i64 {self.number()}, {self.rng.randrange(30, 50)}')}, {limit}")

    def branch(self, condition: str, then, otherwise=None, weights: str = "") -> None:
        label = self.name()
        self.lines += [f"br i1 {condition}, label %{label}y, label %{label}n{weights}", f"{label}y:"]
        then()
        self.lines += [f"br label %{label}e", f"{label}n:"]
        if otherwise:
            otherwise()
        self.lines += [f"br label %{label}e", f"{label}e:"]

    def slot(self, holder: str, index: int | str) -> str:
        return self.value(f"getelementptr {{ i64, [0 x i64] }}, {R} {holder}, i32 0, i32 1, i64 {index}")

    def if_shape(self, holder: str, shape: Shape, then) -> None:
        def test() -> None:
            self.branch(self.value(f"icmp eq i64 {self.value(f'load i64, {R} {holder}')}, {shape.header}"), then)

        self.branch(self.value(f"icmp ne {R} {holder}, null"), test)

    def write(self, holder: str, kind: str, index: int | str, has_barrier: bool) -> None:
        if kind == "r":
            value = self.reference()
            self.lines.append(f"store {R} {value}, {R} {self.slot(holder, index)}")
            self.lines += [f"call void @barrier({R} {holder}, {R} {value})"] * has_barrier
        elif kind == "c":
            if self.closures:
                self.lines.append(f"store ptr @{self.rng.choice(self.closures)}, {R} {self.slot(holder, index)}")
        else:
            bits = self.rng.choice([64, 64, 64, 32, 8])
            value = f"i64 {self.number()}"
            if kind == "d" or bits < 64:
                type, cast = ("double", "uitofp") if kind == "d" else (f"i{bits}", "trunc")
                value = f"{type} {self.value(f'{cast} {value} to {type}')}"
            self.lines.append(f"store {value}, {R} {self.slot(holder, index)}")

    def read(self, holder: str, kind: str, index: int | str) -> None:
        if kind == "r":
            self.assign(self.value(f"load {R}, {R} {self.slot(holder, index)}"))
        elif kind != "c":
            self.see(self.value(f"load i64, {R} {self.slot(holder, index)}"))
        elif self.closures:
            self.call(self.value(f"load ptr, {R} {self.slot(holder, index)}"), holder)

    def may_unwind(self, call: str) -> str:
        if self.rng.random() < 0.85:
            return self.value(f"call {call}")
        label = self.name()
        result = self.value(f"invoke {call} to label %{label} unwind label %{label}p")
        self.lines += [f"{label}p:", "landingpad { ptr, i32 } cleanup"]
        self.see(self.value(f'call i64 @digest_state() [ "deopt"({R} {self.reference()}) ]'))
        self.lines += ["unreachable", f"{label}:"]
        return result

    def call(self, callee: str, first: str) -> None:
        self.assign(self.may_unwind(f"{R} {callee}({R} {first}, {R} {self.reference()}, i64 {self.number()})"))

    # ---- Statements ----

    def make(self, depth: int) -> None:
        shape = self.rng.choice(self.shapes or [BOX])
        made = self.may_unwind(f"{R} @new(i64 {shape.size}, i64 {shape.header})")
        for index, kind in enumerate(shape.slots):
            choice, has_barrier = self.rng.random(), self.rng.random() < 0.5
            if choice < 0.1 and kind != "c":
                is_given = self.value(f"icmp eq i64 {self.below(2)}, 0")
                self.branch(is_given, lambda: self.write(made, kind, index, has_barrier))
            elif choice < (0.5 if kind == "r" else 0.9) or kind == "c":
                self.write(made, kind, index, has_barrier)
        self.assign(made)

    def access(self, depth: int) -> None:
        holder, shape = self.reference(), self.rng.choice(self.shapes or SHAPES)
        index = self.rng.randrange(len(shape.slots))
        kind, writes = shape.slots[index], self.rng.random() < self.weights[-1] / 10

        def then() -> None:
            where = self.value(f"add i64 {self.below(3)}, 1") if shape == ARRAY and index == 3 else index
            self.write(holder, kind, where, True) if writes else self.read(holder, kind, where)

        self.if_shape(holder, shape, then)

    def clone(self, depth: int) -> None:
        original, shape = self.reference(), self.rng.choice(self.shapes or SHAPES)

        def then() -> None:
            made, skipped = self.value(f"call {R} @new(i64 {shape.size}, i64 {shape.header})"), self.rng.choice([-1, 0])
            ends = ", ".join(f"{R} align 8 {self.slot(end, skipped)}" for end in (made, original))
            self.lines.append(f"call void @llvm.memcpy.p1.p1.i64({ends}, i64 {shape.size - 8 - 8 * skipped}, i1 false)")
            self.assign(made)

        self.if_shape(original, shape, then)

    def copy(self, depth: int) -> None:
        other = self.rng.choice([self.reference(), self.reference(), "null"])
        condition = self.rng.choice(["true", self.value(f"icmp eq i64 {self.below(2)}, 0")])
        self.assign(self.value(f"select i1 {condition}, {R} {other}, {R} {self.reference()}"))

    def compare(self, depth: int) -> None:
        self.see(self.value(f"zext i1 {self.value(f'icmp eq {R} {self.reference()}, {self.reference()}')} to i64"))

    def escape(self, depth: int) -> None:
        def do() -> None:
            place = f"getelementptr ([4 x {R}], ptr @globals, i32 0, i32 {self.rng.randrange(4)})"
            if (choice := self.rng.random()) < 0.4:
                self.lines.append(f"store {R} {self.reference()}, ptr {place}")
            elif choice < 0.7:
                self.assign(self.value(f"load {R}, ptr {place}"))
            else:
                self.see(self.value(f'call i64 @digest_state() [ "deopt"({R} {self.reference()}) ]'))

        weights = self.rng.choice(["", ', !prof !{!"branch_weights", i32 1, i32 100}'])
        self.branch(self.value(f"icmp eq i64 {self.below(self.rng.choice([1, 3, 3]))}, 0"), do, weights=weights)

    def collect(self, depth: int) -> None:
        self.lines.append("call void @collect()")

    def call_another(self, depth: int) -> None:
        if self.callees:
            self.call(f"@{self.rng.choice(self.callees)}", self.reference())

    def choose(self, depth: int) -> None:
        if depth:
            otherwise = self.rng.choice([None, self.leave, *[lambda: self.block(depth - 1)] * 2])
            self.branch(self.value(f"icmp ne i64 {self.below(3)}, 0"), lambda: self.block(depth - 1), otherwise)

    def repeat(self, depth: int) -> None:
        if not depth:
            return
        label = self.name()
        self.allocas.append(f"%{label}i = alloca i64")
        self.lines += [f"store i64 {self.below(4)}, ptr %{label}i", f"br label %{label}h", f"{label}h:"]
        left = self.value(f"load i64, ptr %{label}i")
        self.lines.append(f"store i64 {self.value(f'sub i64 {left}, 1')}, ptr %{label}i")
        self.lines += [f"br i1 {self.value(f'icmp ne i64 {left}, 0')}, label %{label}b, label %{label}e", f"{label}b:"]
        self.block(depth - 1)
        self.lines += [f"br label %{label}h", f"{label}e:"]

    def leave(self) -> None:
        total = self.value(f"mul i64 {self.value('load i64, ptr @hash')}, 31")
        self.lines.append(f"store i64 {self.value(f'add i64 {total}, {self.number()}')}, ptr @hash")
        self.lines += [f"ret {R} {self.rng.choice([self.reference(), self.reference(), 'null'])}", f"{self.name()}:"]

    STATEMENTS = [make, access, clone, copy, compare, escape, collect, call_another, choose, repeat]

    def block(self, depth: int) -> None:
        for statement in self.rng.choices(self.STATEMENTS, self.weights[:-1], k=self.rng.randint(1, 6)):
            statement(self, depth)

    def text(self, name: str, attributes: str, depth: int) -> str:
        self.lines += [f"store {R} {start}, ptr %v{i}" for i, start in enumerate(["%a", "%b", "null", "null"])]
        self.lines.append("store i64 %seed, ptr %n")
        for _ in range(self.rng.randint(0, 4)):
            self.make(0)
        for _ in range(depth + 1):
            self.block(depth)
        self.leave()
        head = f"define internal {R} @{name}({R} %a, {R} %b, i64 %seed) {attributes} {GC} {PERSONALITY} {{"
        return "\n".join([head, *self.allocas, *self.lines, "unreachable", "}"])


def program(seed: int) -> str:
    rng = random.Random(seed)
    # For each statement; and then how many accesses in ten are writes.
    weights = [6, 10, *map(rng.choice, [[0, 2], [0, 3], [0, 2], [0, 1, 3]]), 1, 2, 3, 2, rng.choice([0, 1, 4])]
    closures = [f"p{seed}.closure{i}" for i in range(2)]
    texts = [Function(rng, [], [], weights).text(name, "", 0) for name in closures]
    callees: list[str] = []
    for i, depth in enumerate([0, rng.randint(0, 1), 2]):
        attributes = rng.choice(["", "alwaysinline", "noinline"])
        texts.append(Function(rng, callees[:], closures, weights).text(f"p{seed}.{i}", attributes, depth))
        callees.append(f"p{seed}.{i}")
    calls = [f"call {R} @{callees[-1]}({R} null, {R} null, i64 {rng.getrandbits(63)})" for _ in range(4)]
    head = f"define i64 @p{seed}() {GC} {{"
    return "\n".join([*texts, head, "store i64 0, ptr @hash", *calls, "%r = load i64, ptr @hash", "ret i64 %r", "}"])


def module(seeds: range) -> str:
    table = ", ".join([*(f"ptr @p{seed}" for seed in seeds), "ptr null"])
    return "\n".join([PRELUDE, *map(program, seeds), f"@programs = constant [{len(seeds) + 1} x ptr] [{table}]\n"])
