"""The values of the random managed programs: variables of many kinds, ways to compute each, and ways to look at it."""

import random
from dataclasses import dataclass

R = "ptr addrspace(1)"
INTS = 8

# Each kind of variable. A `ref` is the start of an object. A `cursor` points at the int of an object that a
# companion variable numbers. A `peek` may point at any int: in an object, a global, or the stack.
TYPES = {
    "int": "i32", "wide": "i64", "real": "double", "ref": R, "cursor": R, "peek": R, "far": R, "tagged": R,
    "pair": "%pair", "view": "%view", "refs": f"<4 x {R}>", "trio": f"<3 x {R}>", "peeks": f"<4 x {R}>",
    "shared": R, "table": f"[3 x {R}]", "row": f"[9 x {R}]",
}
SCALAR_KINDS = ["int", "wide", "real", "ref", "cursor", "peek", "far", "tagged"]


@dataclass
class Style:
    managed: bool = True  # Otherwise the same program, for a compiler and a runtime that know nothing of collectors.
    only_scalars: bool = False  # Keeps to what LLVM's own rewriting gets right.
    word: str = "i64"  # The integer as wide as a pointer.
    casts_stay: bool = True  # opt moves a ptrtoint across a call, even of a pointer that is not integral.


class Values:
    """A function's variables, and its instructions so far. The IR calls what managed_programs.py declares."""

    def __init__(self, rng: random.Random, style: Style, needed: list[str]) -> None:
        self.rng, self.style = rng, style
        self.lines: list[str] = []
        self.names = 0
        self.label = "entry"
        kinds = [kind for kind in TYPES if kind in SCALAR_KINDS or not style.only_scalars]
        kinds = [kind for kind in kinds if kind in ("int", "ref") or rng.random() < 0.7]
        kinds += [kind for kind in needed if kind not in kinds]
        most = rng.choice([1, 2, 3, 6])
        self.variables = {kind: [f"%{kind}{i}" for i in range(rng.randint(1, most))] for kind in dict.fromkeys(kinds)}
        self.variables["ref"] += [f"%more{i}" for i in range(rng.choice([0, 0, 4, 24]))]

    # ---- Instructions ----

    def name(self, prefix: str = "%t") -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def value(self, text: str) -> str:
        name = self.name()
        self.do(f"{name} = {text}")
        return name

    def begin(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label}:")

    def variable(self, kind: str) -> str:
        return self.rng.choice(self.variables[kind])

    def get(self, kind: str) -> str:
        """A value of a kind: that of a variable, or a new one."""
        return self.old(kind) if kind in self.variables and self.rng.random() < 0.8 else self.make(kind)

    def old(self, kind: str) -> str:
        if kind not in self.variables:
            return self.fresh(kind)
        return self.value(f"load {TYPES[kind]}, ptr {self.variable(kind)}")

    def below(self, limit: int) -> str:
        if self.rng.random() < 0.4:
            return str(self.rng.randrange(limit))
        return self.value(f"urem i32 {self.old('int')}, {limit}")

    def truth(self) -> str:
        if self.rng.random() < 0.15:
            return self.value(f"icmp eq {R} {self.old('ref')}, {self.old('ref')}")
        return self.value(f"icmp {self.rng.choice(['ne', 'ult', 'sgt'])} i32 {self.below(3)}, 1")

    def note(self, number: str) -> None:
        product = self.value(f"mul i32 {self.value('load i32, ptr %hash')}, 16777619")
        self.do(f"store i32 {self.value(f'xor i32 {product}, {number}')}, ptr %hash")

    def maybe_collect(self) -> None:
        if self.rng.random() < 0.5:
            self.do("call void @collect()")

    def int_at(self, ref: str, index: str) -> str:
        return self.value(f"getelementptr %object, {R} {ref}, i32 0, i32 0, i32 {index}")

    def link_of(self, ref: str, index: str) -> str:
        return self.value(f"getelementptr %object, {R} {ref}, i32 0, i32 1, i32 {index}")

    def lane_of(self, kind: str) -> str:
        index = self.below(3 if kind == "trio" else 4)
        return self.value(f"extractelement {TYPES[kind]} {self.old(kind)}, i32 {index}")

    def cursor(self) -> tuple[str, str]:
        if "cursor" in self.variables and self.rng.random() < 0.8:
            variable = self.variable("cursor")
            return self.value(f"load {R}, ptr {variable}"), self.value(f"load i32, ptr {variable}.index")
        index = self.below(INTS)
        return self.int_at(self.old("ref"), index), index

    # ---- Values of each kind ----

    def fresh(self, kind: str) -> str:
        """Needs no variable but an int and a ref."""
        def build(opcode: str, members: list[tuple[str, str]]) -> str:
            whole = "poison"
            for member, place in members:
                whole = self.value(f"{opcode} {TYPES[kind]} {whole}, {member}, {place}")
            return whole

        def ref() -> str:
            return f"{R} {self.old('ref')}"

        if kind in ("wide", "real"):
            return self.value(f"{'sext' if kind == 'wide' else 'sitofp'} i32 {self.old('int')} to {TYPES[kind]}")
        if kind == "peek":
            return self.int_at(self.old("ref"), self.below(INTS))
        if kind == "far":
            return self.value(f"getelementptr i8, {ref()}, i32 -40000")
        if kind == "pair":
            return build("insertvalue", [(ref(), "0"), (f"i32 {self.old('int')}", "1"), (ref(), "2")])
        if kind == "view":
            members = [("i16 7", "0, 0"), (f"{R} {self.fresh('peek')}", "0, 1"), (ref(), "1, 0"), (ref(), "1, 1")]
            return build("insertvalue", [*members, (f"double {self.fresh('real')}", "2")])
        if kind in ("table", "row"):
            return build("insertvalue", [(ref(), str(i)) for i in range(3 if kind == "table" else 9)])
        if kind in ("refs", "trio"):
            return build("insertelement", [(ref(), f"i32 {i}") for i in range(4 if kind == "refs" else 3)])
        if kind == "peeks":
            start = ref() if self.rng.random() < 0.3 else f"{TYPES['refs']} {self.fresh('refs')}"
            indices = ", ".join(f"i32 {self.rng.randrange(INTS)}" for _ in range(4))
            return self.value(f"getelementptr i32, {start}, <4 x i32> <{indices}>")
        return self.old("ref")

    def make(self, kind: str) -> str:
        rng, type = self.rng, TYPES[kind]
        if rng.random() < 0.2:
            return self.value(f"select i1 {self.truth()}, {type} {self.old(kind)}, {type} {self.old(kind)}")
        makers = [maker for maker in getattr(self, f"make_{kind}", list)() if set(maker[0]) <= set(self.variables)]
        if not makers or (kind != "int" and rng.random() < 0.2):
            return self.fresh(kind)
        return rng.choice(makers)[1]()

    def make_int(self):
        def arithmetic() -> str:
            operand = self.rng.choice([self.old("int"), "0", "1", "-1", str(self.rng.randrange(1000))])
            return self.value(f"{self.rng.choice(['add', 'sub', 'xor', 'mul', 'or'])} i32 {self.old('int')}, {operand}")

        def part_of_wide() -> str:
            bits = self.rng.choice([8, 16])
            address = self.value(f"getelementptr i8, ptr {self.variable('wide')}, i32 {self.rng.randrange(7)}")
            return self.value(f"sext i{bits} {self.value(f'load i{bits}, ptr {address}, align 1')} to i32")

        def offset() -> str:
            pointer, index = self.cursor()
            if not self.style.managed or self.style.only_scalars:
                return self.value(f"mul i32 {index}, 4")
            bytes = self.value(f"call i64 @llvm.experimental.gc.get.pointer.offset.p1({R} {pointer})")
            return self.value(f"trunc i64 {bytes} to i32")

        return [((), arithmetic), ((), lambda: self.value("load i32, ptr %hash")),
                (("wide",), part_of_wide), ((), offset),
                ((), lambda: self.value(f"load i32, {R} {self.get('peek')}")),
                ((), lambda: self.value(f"call i32 @read({R} {self.get('peek')})")),
                ((), lambda: self.value(f"zext i1 {self.truth()} to i32"))]

    def make_ref(self):
        def recover() -> str:
            pointer, index = self.cursor()
            if self.rng.random() < 0.5 and self.style.managed and not self.style.only_scalars:
                return self.value(f"call {R} @llvm.experimental.gc.get.pointer.base.p1.p1({R} {pointer})")
            back = self.value(f"sub i32 0, {index}")
            return self.value(f"getelementptr i32, {R} {pointer}, i32 {back}, !is_base_value !{{}}")

        def through_bits() -> str:
            bits = self.value(f"ptrtoint {R} {self.old('ref')} to i64")
            return self.value(f"inttoptr i64 {bits} to {R}")

        def field() -> str:
            index = self.rng.choice([0, 2])
            address = self.value(f"getelementptr %pair, ptr {self.variable('pair')}, i32 0, i32 {index}")
            return self.value(f"load {R}, ptr {address}")

        def from_table() -> str:
            address = self.value(f"getelementptr {R}, ptr {self.variable('table')}, i32 {self.below(3)}")
            return self.value(f"load {R}, ptr {address}")

        def exchange() -> str:
            link = self.link_of(self.old("ref"), self.below(2))
            if self.rng.random() < 0.5 or self.style.only_scalars:
                return self.value(f"atomicrmw xchg {R} {link}, {R} {self.old('ref')} seq_cst")
            both = self.value(f"cmpxchg {R} {link}, {R} {self.old('ref')}, {R} {self.old('ref')} seq_cst seq_cst")
            self.maybe_collect()
            self.note(self.value(f"zext i1 {self.value(f'extractvalue {{ {R}, i1 }} {both}, 1')} to i32"))
            return self.value(f"extractvalue {{ {R}, i1 }} {both}, 0")

        return [((), lambda: self.value(f"call {R} @allocate(i32 {self.old('int')})"))] * 3 + [
            ((), lambda: self.value(f"load {R}, {R} {self.link_of(self.old('ref'), self.below(2))}")),
            ((), exchange), (("row",), lambda: self.value(f"""call {R} asm "", "=r,0"({R} {self.old('ref')})""")),
            (("row",), lambda: self.value(f"extractvalue {TYPES['row']} {self.old('row')}, {self.rng.randrange(9)}")),
            ((), recover), (("shared",), through_bits), (("pair",), field), (("table",), from_table),
            (("shared",), lambda: self.old("shared")),
            (("far",), lambda: self.value(f"getelementptr i8, {R} {self.old('far')}, i32 40000, !is_base_value !{{}}")),
            (("pair",), lambda: self.value(f"extractvalue %pair {self.old('pair')}, {self.rng.choice([0, 2])}")),
            (("pair",), lambda: self.value(f"call {R} @last_of(ptr byval(%pair) {self.variable('pair')})")),
            (("view",), lambda: self.value(f"extractvalue %view {self.old('view')}, 1, {self.rng.randrange(2)}")),
            (("refs",), lambda: self.lane_of("refs")),
            (("trio",), lambda: self.lane_of("trio"))]

    def make_peek(self):
        def round_down() -> str:
            inside = self.value(f"getelementptr i8, {R} {self.old('peek')}, i32 {self.below(4)}")
            self.maybe_collect()
            return self.value(f"call {R} @llvm.ptrmask.p1.WORD({R} {inside}, WORD -4)")

        return [(("peeks",), round_down),
                ((), lambda: self.cursor()[0]), ((), lambda: self.old("ref")),
                ((), lambda: self.value(f"getelementptr i32, {R} @constants, i32 {self.below(4)}")),
                (("shared",), lambda: self.value(f"getelementptr i32, {R} %local, i32 {self.below(2)}")),
                (("view",), lambda: self.value(f"extractvalue %view {self.old('view')}, 0, 1")),
                (("peeks",), lambda: self.lane_of("peeks"))]

    def make_tagged(self):
        def small() -> str:
            odd = self.value(f"or i32 {self.below(1000)}, 1")
            return self.value(f"inttoptr i32 {odd} to {R}")

        return [((), small), ((), lambda: "null"), ((), lambda: self.get("ref"))]

    def make_pair(self):
        def from_callee() -> str:
            result = self.variable("pair")
            self.do(f"call void @pair_of(ptr sret(%pair) {result}, {R} {self.old('ref')}, {R} {self.old('ref')})")
            return self.value(f"load %pair, ptr {result}")

        index = self.rng.choice([0, 2])
        return [((), lambda: self.value(f"insertvalue %pair {self.old('pair')}, {R} {self.get('ref')}, {index}")),
                (("pair",), from_callee)]

    def make_view(self):
        return [((), lambda: self.value(f"insertvalue %view {self.old('view')}, {R} {self.get('peek')}, 0, 1")),
                ((), lambda: self.value(f"insertvalue %view {self.old('view')}, {R} {self.get('ref')}, 1, 1"))]

    def vector_makers(self, kind: str, element: str, sources: list[str]):
        type, lanes = TYPES[kind], 3 if kind == "trio" else 4

        def shuffle(source: str) -> str:
            mask = ", ".join(f"i32 {self.rng.randrange(6)}" for _ in range(lanes))
            left, right = (f"{TYPES[source]} {self.old(source)}" for _ in range(2))
            return self.value(f"shufflevector {left}, {right}, <{lanes} x i32> <{mask}>")

        def blend() -> str:
            mask = self.value(f"icmp eq {type} {self.old(kind)}, {self.old(kind)}")
            return self.value(f"select <{lanes} x i1> {mask}, {type} {self.old(kind)}, {type} {self.old(kind)}")

        def links() -> str:
            both = self.value(f"load <2 x {R}>, {R} {self.link_of(self.old('ref'), '0')}, align 4")
            mask = ", ".join(f"i32 {self.rng.randrange(2)}" for _ in range(lanes))
            return self.value(f"shufflevector <2 x {R}> {both}, <2 x {R}> poison, <{lanes} x i32> <{mask}>")

        def insert() -> str:
            index = self.below(lanes)
            return self.value(f"insertelement {type} {self.old(kind)}, {R} {self.get(element)}, i32 {index}")

        return [((), insert), ((), lambda: shuffle(self.rng.choice(sources))), ((), blend), ((), links)]

    def make_refs(self):
        def gather() -> str:
            type = TYPES["refs"]
            links = self.value(f"getelementptr %object, {type} {self.old('refs')}, i32 0, i32 1, i32 {self.below(2)}")
            self.maybe_collect()
            mask = self.value(f"icmp ne {type} {self.old('refs')}, {self.old('refs')}")
            arguments = f"{type} align 4 {links}, <4 x i1> {mask}, {type} {self.old('refs')}"
            return self.value(f"call {type} @llvm.masked.gather.v4p1.v4p1({arguments})")

        return [((), gather), *self.vector_makers("refs", "ref", ["refs", "trio"])]

    def make_trio(self):
        return self.vector_makers("trio", "ref", ["refs", "trio"])

    def make_peeks(self):
        return self.vector_makers("peeks", "peek", ["peeks", "refs"])

    def observe(self, kind: str, value: str) -> None:
        type = TYPES[kind]
        if kind == "int":
            self.note(value)
        elif kind in ("wide", "real"):
            bits = value if kind == "wide" else self.value(f"bitcast double {value} to i64")
            self.note(self.value(f"trunc i64 {self.value(f'lshr i64 {bits}, {self.rng.randrange(33)}')} to i32"))
        elif kind == "far":
            self.observe("peek", self.value(f"getelementptr i8, {R} {value}, i32 40004"))
        elif kind == "tagged":
            bits = self.value(f"ptrtoint {R} {value} to i32")
            small = self.value(f"icmp ult i64 {self.value(f'ptrtoint {R} {value} to i64')}, 1024")
            self.note(self.value(f"select i1 {small}, i32 {bits}, i32 0"))
            self.observe("peek", self.value(f"select i1 {small}, {R} @constants, {R} {value}"))
        elif kind in ("pair", "view", "table", "row"):
            members = {"pair": [("ref", "0"), ("int", "1"), ("ref", "2")], "table": [("ref", "0"), ("ref", "2")],
                       "row": [("ref", "0"), ("ref", "4"), ("ref", "8")],
                       "view": [("peek", "0, 1"), ("ref", "1, 0"), ("ref", "1, 1"), ("real", "2")]}[kind]
            for member, path in members:
                self.observe(member, self.value(f"extractvalue {type} {value}, {path}"))
        elif kind in ("refs", "trio", "peeks"):
            for lane in range(3 if kind == "trio" else 4):
                self.observe("peek", self.value(f"extractelement {type} {value}, i32 {lane}"))
        else:
            self.note(self.value(f"load i32, {R} {value}"))
