#!/usr/bin/env python3
"""Random functions that pass records about in memory, compared with an unoptimized run.

A record is an alloca, a variable, or an argument that may be byval, sret or noalias. It is filled, copied, chosen by a
phi or a select, and accessed whole, in fields and in lanes. Functions call one another, so that inlining gives
promotion, forwarding and copy elision more to do. Every byte is written before it is read.
"""

import random
import sys

from comparison import compare_modules

RECORD = 32
SIZES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "i128": 16, "float": 4, "double": 8, "<2 x i32>": 8, "<4 x i32>": 16,
         "<2 x i64>": 16, "<16 x i8>": 16, "<8 x i32>": 32, "<4 x float>": 16}
AGGREGATES = ["[4 x i64]", "[8 x i32]", "{ i64, i32, i32, i64, i16, i8, i8, i32 }"]
LAYOUTS = AGGREGATES + ["[32 x i8]", "[2 x <4 x i32>]", "<8 x i32>", "{ <2 x i64>, i64, double }"]
RESULT, COPIED = "noalias sret([32 x i8])", "byval([32 x i8]) align 8"
PARAMETERS = ["", COPIED, "readonly", "noalias", "noalias readonly dereferenceable(32)", "dereferenceable(32)"]
VARIABLES = [f"@g{number}" for number in range(5)]  # The first is never written, and the last is never printed.
NO_NANS = 0x3fff3fff3fff3fff
FAMILIES, FAMILY_SIZE, MOST_CALLS = 10, 6, 3

PRELUDE = r"""
@total = internal global i64 1
@unknown = global i64 0
@format = constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)
"""


class Function:
    def __init__(self, rng, name, parameters, callees):
        self.rng, self.name, self.parameters, self.callees = rng, name, parameters, list(callees)
        self.has_result = RESULT not in parameters
        self.allocas, self.lines, self.block = [], [], "entry"
        self.name_count = self.call_count = self.depth = 0
        self.integers, self.records, self.read_only = ["%x"], [], {VARIABLES[0]}
        self.types = rng.sample(list(SIZES), rng.randint(1, 4))
        self.weights = [weight * rng.random() ** 2 for weight in self.STEPS.values()]
        for number, attributes in enumerate(parameters):
            self.records.append(f"%a{number}")
            if attributes == RESULT:
                self.store_fields(self.records[-1])
            if "readonly" in attributes:
                self.read_only.add(self.records[-1])
        self.records += rng.sample(VARIABLES, rng.randint(0, 2))
        for _ in range(rng.randint(1, 3)):
            self.add_local()

    # ---- Text ----

    def new_name(self, prefix):
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def emit(self, text):
        self.lines.append("  " + text)

    def value(self, text):
        name = self.new_name("%v")
        self.emit(f"{name} = {text}")
        return name

    def start_block(self, label):
        self.lines.append(label + ":")
        self.block = label

    def alloca(self, layout):
        name = self.new_name("%local")
        self.allocas.append(f"  {name} = alloca {layout}, align {self.rng.choice([8, 16, 32])}")
        return name

    def text(self, linkage, result_type, attributes, result):
        parameters = [f"ptr {each} %a{number}" for number, each in enumerate(self.parameters)] + ["i64 %x"]
        head = f"define {linkage} {result_type} @{self.name}({', '.join(parameters)}) {attributes} nounwind {{"
        return "\n".join([head, "entry:", *self.allocas, *self.lines, f"  ret {result_type} {result}", "}"])

    # ---- Operands ----

    def integer(self):
        rng = self.rng
        if rng.random() < 0.2:
            return rng.choice([0, 1, 2, 5, -1, rng.randrange(1 << 40)])
        return rng.choice(self.integers[-4:] if rng.random() < 0.6 else self.integers)

    def index(self):
        return self.value(f"and i64 {self.integer()}, 3")

    def condition(self):
        predicate = self.rng.choice(["eq", "ne", "ult", "sgt"])
        return self.value(f"icmp {predicate} i64 {self.index()}, {self.rng.randrange(3)}")

    def source(self):
        return self.rng.choice(self.records[-3:] if self.rng.random() < 0.5 else self.records)

    def target(self):
        records = [record for record in self.records if record not in self.read_only]
        return self.rng.choice(records[-3:] if self.rng.random() < 0.5 else records)

    def offset(self, record, distance):
        return self.value(f"getelementptr inbounds i8, ptr {record}, i64 {distance}") if distance else record

    def address(self, record, size):
        rng = self.rng
        if size <= 8 and rng.random() < 0.04:
            return self.value(f"getelementptr inbounds i64, ptr {record}, i64 {self.index()}")
        return self.offset(record, rng.randrange(0, RECORD - size + 1, size if rng.random() < 0.93 else 1))

    def make(self, kind):
        bits, value, own_type = 8 * SIZES[kind], self.integer(), "i64"
        if "float" in kind or kind == "double":
            value = self.value(f"and i64 {value}, {NO_NANS}")
        if bits < 64:
            own_type = f"i{bits}"
            value = self.value(f"trunc i64 {value} to {own_type}")
        elif bits > 64:
            own_type, lane = f"<{bits // 64} x i64>", self.rng.randrange(bits // 64)
            value = self.value(f"insertelement {own_type} splat (i64 77), i64 {value}, i32 {lane}")
        return self.cast(value, own_type, kind)

    def cast(self, value, old, new):
        return value if old == new else self.value(f"bitcast {old} {value} to {new}")

    def read(self, record, kind):
        return self.value(f"load {kind}, ptr {self.address(record, SIZES[kind])}, align 1")

    def add_field(self, record):
        """Adds some field of a record to the latest integer."""
        kind = self.rng.choice(self.types)
        bits, value = 8 * SIZES[kind], self.read(record, kind)
        if bits > 64:
            words = f"<{bits // 64} x i64>"
            value = self.cast(value, kind, words)
            first, last = (self.value(f"extractelement {words} {value}, i32 {lane}") for lane in (0, bits // 64 - 1))
            value = self.value(f"xor i64 {first}, {last}")
        else:
            value = self.cast(value, kind, f"i{bits}")
        if bits < 64:
            value = self.value(f"{self.rng.choice(['zext', 'sext'])} i{bits} {value} to i64")
        self.integers.append(self.value(f"add i64 {value}, {self.integers[-1]}"))

    # ---- Records ----

    def copy(self, target, source, size=RECORD, how="memmove"):
        self.emit(f"call void @llvm.{how}.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 false)")

    def fill(self, target, byte, size=RECORD):
        self.emit(f"call void @llvm.memset.p0.i64(ptr {target}, i8 {byte}, i64 {size}, i1 false)")

    def store_fields(self, record):
        kind = self.rng.choice([kind for kind in self.types if SIZES[kind] >= 4] or ["i64"])
        for distance in range(0, RECORD, SIZES[kind]):
            self.emit(f"store {kind} {self.make(kind)}, ptr {self.offset(record, distance)}, align 1")

    def new_record(self, has_lifetime=False):
        record, chance = self.alloca(self.rng.choice(LAYOUTS)), self.rng.random()
        makers = [callee for callee in self.callees if not callee.has_result]
        if has_lifetime:
            self.emit(f"call void @llvm.lifetime.start.p0(ptr {record})")
        if chance < 0.4 and self.records:
            self.copy(record, self.source(), how="memcpy")
        elif chance < 0.55:
            self.fill(record, self.rng.choice([0, 0, 7]))
        elif chance < 0.7 and makers and self.records and self.call_count < MOST_CALLS:
            self.call(self.rng.choice(makers), record)
        else:
            self.store_fields(record)
        return record

    def add_alias(self, pointer, *records):
        self.records.append(pointer)
        if self.read_only.intersection(records):
            self.read_only.add(pointer)

    def argument(self, attributes, result):
        if attributes in (RESULT, COPIED):
            return f"ptr {attributes} {result if attributes == RESULT else self.source()}"
        if "noalias" in attributes or self.read_only.issuperset(self.records):
            return f"ptr {self.new_record()}"
        return f"ptr {self.source() if 'readonly' in attributes else self.target()}"

    def call(self, callee, result=None):
        self.call_count += 1
        arguments = [self.argument(attributes, result) for attributes in callee.parameters] + [f"i64 {self.integer()}"]
        if callee.has_result:
            self.integers.append(self.value(f"call i64 @{callee.name}({', '.join(arguments)})"))
        else:
            self.emit(f"call void @{callee.name}({', '.join(arguments)})")

    # ---- Steps ----

    def add_steps(self, count):
        for step in self.rng.choices(list(self.STEPS), self.weights, k=count):
            step(self)

    def add_scope(self, most_steps):
        """Returns one of its integers."""
        integer_count, record_count = len(self.integers), len(self.records)
        temporary = self.new_record(has_lifetime=True) if self.rng.random() < 0.3 else None
        self.records += [temporary] if temporary else []
        self.depth += 1
        self.add_steps(self.rng.randint(0, most_steps))
        self.depth -= 1
        result = self.integer()
        del self.integers[integer_count:], self.records[record_count:]
        if temporary and self.rng.random() < 0.6:
            self.copy(self.target(), temporary)
        if temporary:
            self.emit(f"call void @llvm.lifetime.end.p0(ptr {temporary})")
        return result

    def add_local(self):
        self.records.append(self.new_record())

    def add_load(self):
        self.add_field(self.source())

    def add_store(self):
        kind = self.rng.choice(self.types)
        value = self.make(kind) if self.rng.random() < 0.6 else self.read(self.source(), kind)
        self.emit(f"store {kind} {value}, ptr {self.address(self.target(), SIZES[kind])}, align 1")

    def add_copy(self):
        size = self.rng.choice([RECORD, RECORD, RECORD, 24, 16, 12, 8])
        self.copy(self.address(self.target(), size), self.address(self.source(), size), size)

    def add_fill(self):
        size = self.rng.choice([RECORD, 16, 12, 8])
        self.fill(self.address(self.target(), size), self.rng.choice([0, 1, self.make("i8")]), size)

    def add_assignment(self):
        layout = self.rng.choice(AGGREGATES)
        value = self.value(f"load {layout}, ptr {self.source()}, align 1")
        self.emit(f"store {layout} {value}, ptr {self.target()}, align 1")

    def add_arithmetic(self):
        operation = self.rng.choice(["add", "sub", "mul", "xor"])
        self.integers.append(self.value(f"{operation} i64 {self.integer()}, {self.integer()}"))

    def add_to_total(self):
        total = self.value(f"add i64 {self.value('load i64, ptr @total')}, {self.integer()}")
        self.emit(f"store i64 {total}, ptr @total")

    def add_select(self):
        first, second = self.source(), self.source()
        self.add_alias(self.value(f"select i1 {self.condition()}, ptr {first}, ptr {second}"), first, second)

    def add_stored_address(self):
        cell, record = self.alloca("ptr"), self.source()
        self.emit(f"store ptr {record}, ptr {cell}")
        self.add_alias(self.value(f"load ptr, ptr {cell}"), record)

    def add_call(self):
        callees = [callee for callee in self.callees if callee.has_result]
        if callees and self.call_count < MOST_CALLS:
            self.call(self.rng.choice(callees))

    def phi(self, kind, values, blocks):
        return self.value(f"phi {kind} " + ", ".join(f"[ {value}, %{block} ]" for value, block in zip(values, blocks)))

    def add_branch(self):
        if self.depth >= 3:
            return
        *arms, join = (self.new_name("b") for _ in range(3))
        self.emit(f"br i1 {self.condition()}, label %{arms[0]}, label %{arms[1]}")
        integers, ends, records = [], [], [self.source() for _ in arms]
        for arm in arms:
            self.start_block(arm)
            integers.append(self.add_scope(3))
            ends.append(self.block)
            self.emit(f"br label %{join}")
        self.start_block(join)
        self.integers.append(self.phi("i64", integers, ends))
        chance = self.rng.random()
        if chance < 0.35:
            self.copy(self.target(), self.phi("ptr", records, ends))
        elif chance < 0.5:
            self.add_alias(self.phi("ptr", records, ends), *records)

    def add_loop(self):
        if self.depth >= 2:
            return
        head, after = self.new_name("b"), self.new_name("b")
        limit, start, before = self.rng.choice([2, 3, self.index()]), self.integer(), self.block
        self.emit(f"br label %{head}")
        self.start_block(head)
        place, counter, total = len(self.lines), f"%{head}.counter", f"%{head}.total"
        self.integers += [counter, total]
        next_total = self.value(f"add i64 {total}, {self.add_scope(5)}")
        next_counter = self.value(f"add i64 {counter}, 1")
        self.lines[place:place] = [f"  {counter} = phi i64 [ 0, %{before} ], [ {next_counter}, %{self.block} ]",
                                   f"  {total} = phi i64 [ {start}, %{before} ], [ {next_total}, %{self.block} ]"]
        goes_on = self.value(f"icmp ult i64 {next_counter}, {limit}")
        self.emit(f"br i1 {goes_on}, label %{head}, label %{after}")
        self.start_block(after)
        self.integers.append(next_total)

    STEPS = {add_load: 8, add_store: 8, add_copy: 4, add_call: 3, add_arithmetic: 2, add_branch: 2, add_loop: 2,
             add_select: 1, add_stored_address: 1, add_fill: 1, add_to_total: 1, add_local: 1, add_assignment: 1}

    # ---- The whole ----

    def finish(self):
        rng = self.rng
        self.add_steps(rng.choice([1, 2, 4, 8, 16, 40]))
        self.add_call()
        for _ in range(rng.randint(0, 2)):
            self.add_field(rng.choice(self.records))
        if not self.has_result and rng.random() < 0.7:
            self.copy("%a0", self.source())
        result_type, result = ("i64", self.integers[-1]) if self.has_result else ("void", "")
        return self.text(rng.choice(["internal", "internal", ""]), result_type,
                         rng.choice(["", "", "noinline", "alwaysinline"]), result)

    def show(self, integer):
        self.emit(f"call i32 (ptr, ...) @printf(ptr @format, i64 {integer})")


def make_driver(rng, roots):
    driver = Function(rng, "drive", [], [])
    for root in roots + roots:
        driver.call(root)
        driver.show(driver.integers[-1])
    for record in VARIABLES[:-1] + [record for record in driver.records if record not in VARIABLES]:
        for distance in range(0, RECORD, 8):
            driver.show(driver.value(f"load i64, ptr {driver.offset(record, distance)}"))
    driver.show(driver.value("load i64, ptr @total"))
    return driver.text("", "void", "", "")


def make_module(seed):
    """The functions of a family call those before them, and the driver calls the last."""
    rng = random.Random(seed)
    parts, roots = [PRELUDE], []
    for variable in VARIABLES:
        words = ", ".join(f"i64 {rng.randrange(1 << 60)}" for _ in range(RECORD // 8))
        parts.append(f"{variable} = internal global [4 x i64] [{words}], align 32")
    for number in range(FAMILIES):
        family = []
        for place in range(FAMILY_SIZE):
            parameters = [RESULT] if place < FAMILY_SIZE - 1 and rng.random() < 0.3 else []
            parameters += rng.choices(PARAMETERS, k=rng.randint(1, 2))
            family.append(Function(rng, f"f{number}.{place}", parameters, family))
            parts.append(family[-1].finish())
        roots.append(family[-1])
    main = ["define i32 @main() {", "  %x = load volatile i64, ptr @unknown", "  call void @drive(i64 %x)",
            "  ret i32 0", "}", ""]
    return "\n".join(parts + [make_driver(rng, roots)] + main)


if __name__ == "__main__":
    sys.exit(compare_modules(make_module, __doc__))
