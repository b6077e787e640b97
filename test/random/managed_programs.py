"""Writes random managed programs as LLVM IR; managed.py runs them.

A function keeps its variables in allocas, so its blocks can be wired at random, irreducible loops included. Every
backward branch burns fuel. What a program returns is a hash of all that it saw, and never depends on an address.
"""

import random
import re
from dataclasses import dataclass, replace

from managed_values import INTS, R, TYPES, Style, Values

GC = 'gc "statepoint-example"'
LEAF = '"gc-leaf-function"'
CONVENTIONS = ["ccc", "ccc", "ccc", "fastcc", "tailcc", "tailcc", "coldcc", "preserve_mostcc", "preserve_allcc",
               "preserve_nonecc", "swiftcc", "swifttailcc"]
FRAME_ATTRIBUTES = ['"frame-pointer"="all"', "sspreq", '"probe-stack"="inline-asm"', "optsize"]

PRELUDE = f"""
%object = type {{ [{INTS} x i32], [2 x {R}] }}
%pair = type {{ {R}, i32, {R} }}
%view = type {{ {{ i16, {R} }}, [2 x {R}], double }}
@constants = addrspace(1) constant [4 x i32] [i32 11, i32 22, i32 33, i32 44]
declare {R} @allocate(i32)
declare void @collect()
declare void @collect_and_throw_if(i32)
declare void @collect_and_check_deopt(i32)
declare i32 @__gcc_personality_v0(...)
declare {R} @llvm.experimental.gc.get.pointer.base.p1.p1({R})
declare i64 @llvm.experimental.gc.get.pointer.offset.p1({R})
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p1.p1.i32({R}, {R}, i32, i1)
declare void @llvm.memmove.element.unordered.atomic.p1.p1.i32({R}, {R}, i32, i32)
declare void @llvm.memcpy.p0.p1.i32(ptr, {R}, i32, i1)
declare void @llvm.memcpy.p1.p0.i32({R}, ptr, i32, i1)
declare <4 x {R}> @llvm.masked.gather.v4p1.v4p1(<4 x {R}>, <4 x i1>, <4 x {R}>)
declare {R} @llvm.ptrmask.p1.WORD({R}, WORD)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare void @llvm.fake.use(...)
declare i32 @_setjmp(ptr) returns_twice {LEAF}
declare void @_longjmp(ptr, i32) noreturn {LEAF}
define void @gc.safepoint_poll() {{
  call void @collect()
  ret void
}}
define i32 @read({R} %p) noinline {LEAF} {{
  %v = load i32, {R} %p
  ret i32 %v
}}
define void @follow(ptr %slot) noinline uwtable GC {{
  call void @collect()
  %old = load {R}, ptr %slot
  %field = getelementptr %object, {R} %old, i32 0, i32 1, i32 0
  %new = load {R}, {R} %field
  store {R} %new, ptr %slot
  call void @collect()
  ret void
}}
define {R} @pass_or_throw({R} %p, i32 %throw) noinline uwtable GC {{
  call void @collect_and_throw_if(i32 %throw)
  ret {R} %p
}}
define void @collect_and_jump(ptr %buffer) noinline noreturn uwtable GC {{
  call void @collect()
  call void @_longjmp(ptr %buffer, i32 1)
  unreachable
}}
"""
IN_MEMORY = f"""
define void @pair_of(ptr sret(%pair) %result, {R} %first, {R} %last) noinline uwtable GC {{
  store {R} %first, ptr %result
  call void @collect()
  %middle = getelementptr %pair, ptr %result, i32 0, i32 1
  store i32 5, ptr %middle
  %field = getelementptr %pair, ptr %result, i32 0, i32 2
  store {R} %last, ptr %field
  ret void
}}
define {R} @last_of(ptr byval(%pair) %p) noinline uwtable GC {{
  call void @collect()
  %field = getelementptr %pair, ptr %p, i32 0, i32 2
  %r = load {R}, ptr %field
  ret {R} %r
}}
"""


@dataclass
class Signature:
    name: str
    convention: str
    result: str
    parameters: list[str]

    def can_become(self, other: "Signature") -> bool:
        """Whether a `musttail` call may lead from the one to the other."""
        fits = self.parameters == other.parameters or self.convention.endswith("tailcc")
        fits &= self.convention not in ("coldcc", "preserve_mostcc", "preserve_allcc")  # They keep their arguments.
        return fits and (self.convention, self.result) == (other.convention, other.result)


class Function(Values):
    def __init__(self, rng: random.Random, style: Style, signature: Signature, callees: list[Signature]) -> None:
        super().__init__(rng, style, [signature.result, *signature.parameters])
        self.signature, self.callees = signature, callees
        self.pad_type = "token" if style.only_scalars or rng.random() < 0.5 else "{ ptr, i32 }"
        if not style.managed:
            self.pad_type = "{ ptr, i32 }"
        self.sets_jumps = not style.only_scalars and rng.random() < 0.1
        self.grows_stack = rng.random() < 0.15
        # A realigned frame whose stack pointer moves needs a register that this convention does not leave it.
        self.may_realign = all(other.convention != "preserve_nonecc" for other in [signature, *callees])

    # ---- Statements ----

    def put(self, kind: str, value: str) -> None:
        if kind in self.variables:
            self.do(f"store {TYPES[kind]} {value}, ptr {self.variable(kind)}")
        else:
            self.observe(kind, value)

    def any_kind(self) -> str:
        return self.rng.choice(list(self.variables))

    def assign(self) -> None:
        kind = self.any_kind()
        if kind != "cursor":
            return self.put(kind, self.make(kind))
        pointer, index = self.cursor()
        wraps = self.value(f"icmp eq i32 {index}, {INTS - 1}")
        step = self.value(f"select i1 {wraps}, i32 {1 - INTS}, i32 1")
        variable = self.variable("cursor")
        self.do(f"store {R} {self.value(f'getelementptr i32, {R} {pointer}, i32 {step}')}, ptr {variable}")
        self.do(f"store i32 {self.value(f'add i32 {index}, {step}')}, ptr {variable}.index")

    def collect_rarely(self) -> None:
        slow, join = self.name("slow"), self.name("join")
        self.do(f'br i1 {self.truth()}, label %{slow}, label %{join}, !prof !{{!"branch_weights", i32 1, i32 999}}')
        self.begin(slow)
        self.do("call void @collect()")
        self.do(f"br label %{join}")
        self.begin(join)

    def collect_under_dynamic_alloca(self) -> None:
        saved = self.value("call ptr @llvm.stacksave.p0()")
        count = self.value(f"add i32 {self.value('load i32, ptr %fuel')}, 4000")
        buffer = self.value(f"alloca i8, i32 {count}, align {self.rng.choice([4, 64 if self.may_realign else 8])}")
        self.do(f"store volatile i32 {self.old('int')}, ptr {buffer}")
        self.rng.choice([self.call, self.deopt, self.maybe_collect])()
        self.note(self.value(f"load volatile i32, ptr {buffer}"))
        self.do(f"call void @llvm.stackrestore.p0(ptr {saved})")

    def collect_and_jump_back(self) -> None:
        first, second = self.name("first"), self.name("second")
        returned = self.value("call i32 @_setjmp(ptr %jumps)")
        self.do(f"br i1 {self.value(f'icmp eq i32 {returned}, 0')}, label %{first}, label %{second}")
        self.begin(first)
        self.do("call void @collect_and_jump(ptr %jumps)")
        self.do("unreachable")
        self.begin(second)

    def hold_across_collection(self) -> None:
        kind = self.rng.choice([kind for kind in self.variables if kind != "cursor"])
        value = self.get(kind)
        ways = [lambda: self.do("call void @collect()"), self.collect_rarely]
        ways += [self.collect_under_dynamic_alloca] * self.grows_stack + [self.collect_and_jump_back] * self.sets_jumps
        self.rng.choice(ways)()
        if self.rng.random() < 0.1:
            self.do(f"call void (...) @llvm.fake.use({TYPES[kind]} {value})")
        self.rng.choice([self.observe, self.put])(kind, value)

    def sweep(self) -> None:
        """A counted loop over an object's ints, of the kind that invites hoisting and strength reduction."""
        rng, word = self.rng, self.style.word
        ref, step = self.old("ref"), rng.choice([1, 2, -1])
        first, last = (0, INTS) if step > 0 else (INTS - 1, -1)
        start, end = self.int_at(ref, str(first)), self.int_at(ref, str(last))
        before, head, latch, done = self.label, self.name("head"), self.name("latch"), self.name("done")
        index, pointer = f"%{head}.index", f"%{head}.pointer"
        self.do(f"br label %{head}")
        self.begin(head)
        self.do(f"{index} = phi {word} [ {first}, %{before} ], [ {index}.next, %{latch} ]")
        self.do(f"{pointer} = phi {R} [ {start}, %{before} ], [ {pointer}.next, %{latch} ]")

        def element(of: str) -> str:
            return self.value(f"getelementptr inbounds i32, {R} {of}, {word} {index}")

        def distance() -> None:
            here, origin = (self.value(f"ptrtoint {R} {p} to i32") for p in (pointer, ref))
            self.note(self.value(f"sub i32 {here}, {origin}"))

        actions = [lambda: self.observe("peek", pointer), lambda: self.observe("peek", element(ref)),
                   lambda: self.observe("peek", element(self.value(f"load {R}, {R} {self.link_of(ref, '1')}"))),
                   lambda: self.do(f"store i32 {self.old('int')}, {R} {element(self.old('ref'))}"),
                   lambda: self.observe("peek", self.int_at(ref, self.below(INTS))),
                   self.maybe_collect, self.collect_rarely] + [distance] * self.style.casts_stay
        for action in rng.choices(actions, k=rng.randint(1, 4)):
            action()
        self.do(f"br label %{latch}")
        self.begin(latch)
        self.do(f"{index}.next = add nsw {word} {index}, {step}")
        self.do(f"{pointer}.next = getelementptr i32, {R} {pointer}, {word} {step}")
        test = rng.choice([f"{word} {index}.next, {last}", f"{R} {pointer}.next, {end}"])
        self.do(f"br i1 {self.value(f'icmp eq {test}')}, label %{done}, label %{head}")
        self.begin(done)
        if rng.random() < 0.3:
            self.observe("peek", pointer)

    def overwrite_nearby(self) -> None:
        ref = self.old("ref")
        read, written = (self.int_at(self.rng.choice([ref, ref, self.old("ref")]), self.below(2)) for _ in range(2))
        self.note(self.value(f"load i32, {R} {read}"))
        type = self.rng.choice(["i8", "i32", "i64"])
        self.do(f"store {type} {self.rng.randrange(100)}, {R} {written}, align 4")
        self.note(self.value(f"load i32, {R} {read}"))

    def write_to_heap(self) -> None:
        if self.rng.random() < 0.5:
            self.do(f"store i32 {self.get('int')}, {R} {self.cursor()[0]}")
        else:
            self.do(f"store {R} {self.get('ref')}, {R} {self.link_of(self.old('ref'), self.below(2))}")

    def copy_in_heap(self) -> None:
        to, source = (f"{R} align 4 {self.int_at(self.old('ref'), self.below(4))}" for _ in range(2))
        if self.style.managed and not self.style.only_scalars:
            self.do(f"call void @llvm.memmove.element.unordered.atomic.p1.p1.i32({to}, {source}, i32 12, i32 4)")
        else:
            self.do(f"call void @llvm.memmove.p1.p1.i32({to}, {source}, i32 12, i1 false)")

    def touch_memory(self) -> None:
        kind = self.any_kind()
        if kind == "shared":
            self.do(f"call void @follow(ptr {self.variable(kind)})")
        elif kind == "table" and self.rng.random() < 0.4:
            links, table = f"{R} {self.link_of(self.old('ref'), '0')}", f"ptr {self.variable(kind)}"
            copy = self.rng.choice([f"p0.p1.i32({table}, {links}", f"p1.p0.i32({links}, {table}"])
            self.do(f"call void @llvm.memcpy.{copy}, i32 {int(self.style.word[1:]) // 4}, i1 false)")
        elif kind == "table":
            slot = self.value(f"getelementptr {R}, ptr {self.variable(kind)}, i32 {self.below(3)}")
            self.do(f"store {R} {self.get('ref')}, ptr {slot}")
        elif kind == "wide":
            address = self.value(f"getelementptr i8, ptr {self.variable(kind)}, i32 {self.rng.randrange(5)}")
            self.do(f"store i32 {self.get('int')}, ptr {address}, align 1")
        elif kind in ("pair", "view") and len(self.variables[kind]) > 1:
            to, source = self.rng.sample(self.variables[kind], 2)
            size = f"ptrtoint (ptr getelementptr ({TYPES[kind]}, ptr null, i32 1) to i32)"
            self.do(f"call void @llvm.memcpy.p0.p0.i32(ptr {to}, ptr {source}, i32 {size}, i1 false)")

    def arguments_for(self, callee: Signature) -> str:
        return ", ".join(f"{TYPES[kind]} {self.old(kind)}" for kind in callee.parameters)

    def call(self) -> None:
        if self.callees:
            callee = self.rng.choice(self.callees)
            target = f"@{callee.name}"
            if self.rng.random() < 0.3:
                target = self.value(f"load volatile ptr, ptr {target}.address")
            call = f"call {callee.convention} {TYPES[callee.result]} {target}({self.arguments_for(callee)})"
            self.put(callee.result, self.value(call))

    def deopt(self) -> None:
        """The first value has a bit for each of the others that is a pointer. The runtime sums the ints they name."""
        state, pointers, total = [], 0, "0"
        for i in range(self.rng.choice([1, 3, 20])):
            kind = self.rng.choice(["int", "ref"] if self.style.only_scalars else ["int", "ref", "peek"])
            value = self.old(kind)
            state.append(f"{TYPES[kind]} {value}")
            pointers |= (kind != "int") << i
            total = self.value(f"add i32 {total}, {value if kind == 'int' else self.value(f'load i32, {R} {value}')}")
        bundle = f' [ "deopt"(i32 {pointers}, {", ".join(state)}) ]' if self.style.managed else ""
        self.do(f"call void @collect_and_check_deopt(i32 {total}){bundle}")

    def statement(self) -> None:
        def look() -> None:
            kind = self.any_kind()
            self.observe(kind, self.old(kind))

        weights = {self.assign: 10, look: 3, self.hold_across_collection: 2, self.write_to_heap: 2,
                   self.touch_memory: 2, self.copy_in_heap: 0.3, self.call: 0.7, self.deopt: 0.7,
                   self.overwrite_nearby: 1, self.sweep: 1}
        self.rng.choices(list(weights), list(weights.values()))[0]()

    # ---- Control flow ----

    def condition(self) -> str:
        """Sometimes as a front end writes && or ||."""
        if self.rng.random() < 0.7:
            return self.truth()
        first, second, join = self.label, self.name("second"), self.name("join")
        self.do(f"br i1 {self.truth()}, label %{second}, label %{join}")
        self.begin(second)
        other = self.condition()
        second = self.label
        self.do(f"br label %{join}")
        self.begin(join)
        return self.value(f"phi i1 [ {self.rng.choice(['true', 'false'])}, %{first} ], [ {other}, %{second} ]")

    def end_block(self, block: int, count: int, pads: set[int]) -> None:
        rng = self.rng

        def later() -> int:
            return min(count, block + rng.choice([1, 1, 2, 3, 5]))

        shape = rng.choice(["branch", "branch", "loop", "loop", "switch", "invoke", "goto"])
        if shape == "branch":
            self.do(f"br i1 {self.condition()}, label %b{block + 1}, label %b{later()}")
        elif shape == "loop":
            fuel = self.value(f"sub i32 {self.value('load i32, ptr %fuel')}, 1")
            self.do(f"store i32 {fuel}, ptr %fuel")
            back = max(0, block - rng.choice([0, 1, 2, 4, 8]))
            self.do(f"br i1 {self.value(f'icmp sgt i32 {fuel}, 0')}, label %b{back}, label %b{block + 1}")
        elif shape == "goto":
            labels = [f"%b{block + 1}", f"%b{later()}"]
            addresses = ", ".join(f"ptr blockaddress(@{self.signature.name}, {label})" for label in labels)
            address = self.value(f"select i1 {self.truth()}, {addresses}")
            self.do(f"indirectbr ptr {address}, [ label {labels[0]}, label {labels[1]} ]")
        elif shape == "switch":
            cases = " ".join(f"i32 {i}, label %b{later()}" for i in range(rng.randint(1, 5)))
            self.do(f"switch i32 {self.below(6)}, label %b{block + 1} [ {cases} ]")
        else:
            pad = min([pad for pad in pads if pad > block] or [later()])
            pads.add(pad)
            throws = self.value(f"zext i1 {self.truth()} to i32")
            if rng.random() < 0.5:
                call = f"invoke void @collect_and_throw_if(i32 {throws})"
                self.do(f"{call} to label %b{block + 1} unwind label %pad{pad}")
                return
            returned = self.name("returned")
            call = f"invoke {R} @pass_or_throw({R} {self.old('ref')}, i32 {throws})"
            result = self.value(f"{call} to label %{returned} unwind label %pad{pad}")
            self.begin(returned)
            self.put("ref", result)
            self.do(f"br label %b{block + 1}")

    def enter(self) -> None:
        self.begin("entry")
        self.do("%hash = alloca i32\n  %fuel = alloca i32")
        for kind, names in self.variables.items():
            for name in names:
                self.do(f"{name} = alloca {TYPES[kind]}")
                if kind == "cursor":
                    self.do(f"{name}.index = alloca i32")
        if self.sets_jumps:
            self.do("%jumps = alloca [512 x i8], align 16")
        if self.may_realign and self.rng.random() < 0.15:
            self.do("%aligned = alloca i32, align 128\n  store volatile i32 0, ptr %aligned")
        if "shared" in self.variables:
            self.do(f"%local = alloca i64, addrspace(1)\n  store i64 {self.rng.randrange(1 << 60)}, {R} %local")
        self.do("store i32 1, ptr %hash")
        self.do(f"store i32 {self.rng.randint(2, 4 if self.signature.parameters else 12)}, ptr %fuel")
        for name in self.variables["int"]:
            self.do(f"store i32 {self.value(f'call i32 @read({R} @constants)')}, ptr {name}")
        for name in self.variables["ref"]:
            self.do(f"store {R} {self.value(f'call {R} @allocate(i32 {self.rng.randrange(1000)})')}, ptr {name}")
        for kind, names in self.variables.items():
            for name in names if kind not in ("int", "ref") else []:
                self.do(f"store {TYPES[kind]} {self.fresh(kind)}, ptr {name}")
                if kind == "cursor":
                    self.do(f"store i32 0, ptr {name}.index")
        for i, kind in enumerate(self.signature.parameters):
            self.put(kind, f"%a{i}")
        self.do("br label %b0")

    def leave(self) -> None:
        for kind, names in self.variables.items():
            for name in names:
                if self.rng.random() < 0.7:
                    self.observe(kind, self.value(f"load {TYPES[kind]}, ptr {name}"))
        kind = self.signature.result
        digest = self.value("load i32, ptr %hash")
        self.do(f"store i32 {digest}, {R} {self.old('ref')}")
        heirs = [callee for callee in self.callees if self.signature.can_become(callee)]
        if heirs and not self.style.only_scalars:
            heir = self.rng.choice(heirs)
            mark = self.rng.choice(["tail", "musttail"])
            call = f"{mark} call {heir.convention} {TYPES[kind]} @{heir.name}({self.arguments_for(heir)})"
            self.do(f"ret {TYPES[kind]} {self.value(call)}")
        else:
            self.do(f"ret {TYPES[kind]} {digest if kind == 'int' else self.old(kind)}")

    def text(self) -> str:
        self.enter()
        count, pads = self.rng.choice([2, 5, 10, 20]), set[int]()
        for block in range(count):
            self.begin(f"b{block}")
            for _ in range(self.rng.choice([0, 1, 3, 6])):
                self.statement()
            self.end_block(block, count, pads)
        self.begin(f"b{count}")
        self.leave()
        for pad in sorted(pads):
            self.begin(f"pad{pad}")
            self.value(f"landingpad {self.pad_type} cleanup")
            self.statement()
            self.do(f"br label %b{pad}")
        s = self.signature
        parameters = ", ".join(f"{TYPES[kind]} %a{i}" for i, kind in enumerate(s.parameters))
        frame = " ".join(attribute for attribute in FRAME_ATTRIBUTES if self.rng.random() < 0.1)
        head = f"define {s.convention} {TYPES[s.result]} @{s.name}({parameters}) {frame} noinline uwtable GC"
        return "\n".join([f"@{s.name}.address = global ptr @{s.name}",
                          head + " personality ptr @__gcc_personality_v0 {", *self.lines, "}"])


def program(seed: int, style: Style) -> str:
    rng = random.Random(seed)
    kinds = ["int", "real", "ref", "ref", "ref"]
    kinds += [] if style.only_scalars else ["pair", "refs", "trio", "table", "row"]
    signatures: list[Signature] = []
    functions = []
    for i in range(rng.randrange(3)):
        parameters = rng.choices(kinds, k=rng.choice([1, 3, 12]))
        signature = Signature(f"helper{seed}_{i}", rng.choice(CONVENTIONS), rng.choice(kinds), parameters)
        if signatures and rng.random() < 0.5:
            last = signatures[-1]
            signature = replace(last, name=signature.name, parameters=rng.choice([last.parameters, parameters]))
        functions.append(Function(rng, style, signature, list(signatures)).text())
        signatures.append(signature)
    main = Function(rng, style, Signature(f"program{seed}", "ccc", "int", []), signatures)
    return "\n".join([*functions, main.text()])


def module(seeds: range, style: Style) -> str:
    table = ", ".join(f"ptr @program{seed}" for seed in seeds)
    parts = [PRELUDE, "" if style.only_scalars else IN_MEMORY, *(program(seed, style) for seed in seeds),
             f"@programs = constant [{len(seeds) + 1} x ptr] [{table}, ptr null]\n"]
    text = "\n".join(parts).replace("WORD", style.word)
    if style.managed:
        return text.replace(" uwtable GC", f" uwtable {GC}")
    return re.sub(r"\b(GC|musttail|\w+cc)\b", "", text)  # llc -O0 gets the other conventions wrong.


def with_inlining(text: str, seed: int) -> str:
    """Lets some of a module's functions be inlined, and makes others be."""
    rng = random.Random(seed)
    return re.sub(r" noinline\b", lambda _: rng.choice([" noinline", "", " alwaysinline", " alwaysinline"]), text)
