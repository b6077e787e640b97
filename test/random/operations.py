#!/usr/bin/env python3
"""Checks every operation, at odd widths and vector shapes, against llc.

A seed gives a module of many small functions, each a random expression that is defined for every input. A harness,
always compiled by llc, calls each on several inputs and prints the results, which must not depend on who compiled the
functions. Some take and give their values in memory, and some by the calling convention, so that is tested too.
A function that llc cannot compile is left out. Each that fails is saved as a module of its own.
"""

import argparse
import random
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from machines import AARCH64, ARM, X86_64, Machine


class Target(NamedTuple):
    machine: Machine
    floats: list
    flags: list


X64_FLOATS = ["half", "x86_fp80", "fp128"]
TARGETS = {
    "x86_64": Target(X86_64, X64_FLOATS, []),
    "x86_64-v2": Target(X86_64, X64_FLOATS, ["-mcpu=x86-64-v2"]),
    "x86_64-avx": Target(X86_64, X64_FLOATS, ["-mattr=+avx"]),
    "x86_64-v3": Target(X86_64, X64_FLOATS, ["-mcpu=x86-64-v3"]),
    "aarch64": Target(AARCH64, ["half", "fp128"], []),
    "arm": Target(ARM, [], ["-mattr=-neon"]),
    "arm-neon": Target(ARM, [], ["-mattr=+neon"]),
}
FLOAT_BITS = {"half": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}
WIDTHS = [8, 16, 32, 64] * 5 + [1, 1, 2, 3, 7, 9, 17, 24, 31, 33, 48, 63, 65, 96, 127, 128, 128, 129, 192, 256]
LANE_WIDTHS = [8, 16, 32, 64] * 6 + [1, 1, 1, 4, 7, 24, 33, 128]
LANES = [2, 4, 8, 16] * 3 + [1, 3, 5, 6, 12, 32, 32]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, -2.5, 255.5, 65504.0, 65520.0, 6e-8, 2.0**31, -2.0**31, 2.0**32, 2.0**63,
          2.0**64, 1e30, float("inf"), float("-inf"), float("nan")]
ROWS = 6

DRIVER = r"""
#include <stdio.h>
void run(void);
void report(int test, const unsigned char *bytes, int size) {
  printf("%d ", test);
  while (size--) printf("%02x", bytes[size]);
  puts("");
  fflush(stdout);
}
int main(void) { run(); }
"""


class Type(NamedTuple):
    element: str
    lanes: int = 0  # 0 for a scalar

    def __str__(self):
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def is_float(self):
        return self.element in FLOAT_BITS

    @property
    def width(self):
        return FLOAT_BITS.get(self.element) or int(self.element[1:])

    @property
    def bits(self):
        return self.width * max(self.lanes, 1)

    @property
    def suffix(self):
        return (f"v{self.lanes}" if self.lanes else "") + (f"f{self.width}" if self.is_float else self.element)

    def of(self, element):
        return Type(element, self.lanes)

    def splat(self, scalar):
        return f"splat ({self.element} {scalar})" if self.lanes else str(scalar)


def float_literal(element, number):
    if element == "half":
        return "0xH%04X" % struct.unpack("<H", struct.pack("<e", number if not abs(number) > 65504 else number * 1e999))
    if element == "float":
        number = struct.unpack("<f", struct.pack("<f", number if not abs(number) > 3e38 else number * 1e999))[0]
    bits = struct.unpack("<Q", struct.pack("<d", number))[0]
    if element in ("float", "double"):
        return f"0x{bits:016X}"
    exponent, fraction = bits >> 52 & 0x7FF, bits & (1 << 52) - 1
    top = bits >> 63 << 15 | {0: 0, 0x7FF: 0x7FFF}.get(exponent, exponent + 16383 - 1023)
    if element == "x86_fp80":
        return f"0xK{top:04X}{(exponent != 0) << 63 | fraction << 11:016X}"
    return f"0xL{fraction << 60 & (1 << 64) - 1:016X}{top << 48 | fraction >> 4:016X}"


class Function:
    """One random expression. Each of the methods named make_* returns a value of the given type, or None."""

    def __init__(self, number, generator, target, vector_share):
        self.number, self.random, self.target, self.vector_share = number, generator, target, vector_share
        self.lines, self.inputs, self.values = [], [], []
        self.type = self.any_type()
        result = self.expression(self.type, self.random.choice([1, 1, 2, 2, 3]), must_compute=True)
        self.result = self.without_nan_payload(self.type, result)
        is_exotic = any(type.lanes and type.width > 64 for type in [self.type, *self.inputs])
        self.in_memory = self.random.random() < 0.7 or is_exotic
        self.rows = [[self.constant(type) for type in self.inputs] for _ in range(ROWS)]

    def element(self, lanes, is_float):
        if not is_float:
            return f"i{self.random.choice(LANE_WIDTHS if lanes else WIDTHS)}"
        exotic = [name for name in self.target.floats if not lanes or name == "half"]
        return self.random.choice(["float", "double"] * 3 + exotic)

    def any_type(self):
        lanes = self.random.choice(LANES) if self.random.random() < self.vector_share else 0
        return Type(self.element(lanes, self.random.random() < 0.25), lanes)

    def scalar(self, type):
        pick = self.random
        if type.is_float:
            number = pick.uniform(-1, 1) * 2.0 ** pick.choice([0, 3, 8, 15, 30, 62, 100, -15, -20])
            return float_literal(type.element, pick.choice(FLOATS) if pick.random() < 0.4 else number)
        power = 1 << pick.randrange(type.width)
        top = 1 << type.width - 1
        choices = [0, 1, -1, top, top - 1, power, power - 1, -power, pick.randrange(-20, 20), pick.randrange(1000)]
        choices += [pick.getrandbits(type.width), pick.getrandbits(type.width), pick.randrange(power)] * 2
        return str((pick.choice(choices) + top) % (2 * top) - top)

    def constant(self, type):
        if not type.lanes or self.random.random() < 0.3:
            return type.splat(self.scalar(type))
        return "<" + ", ".join(f"{type.element} {self.scalar(type)}" for _ in range(type.lanes)) + ">"

    def emit(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def call(self, result, name, *arguments):
        return self.emit(f"call {result} @llvm.{name}({', '.join(arguments)})")

    def select(self, type, condition, if_true, if_false):
        return self.emit(f"select {type.of('i1')} {condition}, {type} {if_true}, {type} {if_false}")

    def without_nan_payload(self, type, value):
        if not type.is_float:
            return value
        is_nan = self.emit(f"fcmp uno {type} {value}, {value}")
        return self.select(type, is_nan, type.splat(float_literal(type.element, 77.0)), value)

    def input(self, type):
        self.inputs.append(type)
        return f"%a{len(self.inputs) - 1}"

    def expression(self, type, depth, must_compute=False):
        known = [value for value_type, value in self.values if value_type == type]
        if known and not must_compute and self.random.random() < 0.25:
            return self.random.choice(known)
        if depth <= 0 and self.random.random() < 0.25:
            return self.constant(type)
        value = None
        while depth > 0 and value is None:
            value = getattr(self, self.random.choice(MAKERS))(type, depth - 1)
        value = value or self.input(type)
        self.values.append((type, value))
        return value

    def operands(self, type, depth, count):
        return [self.expression(type, self.random.randint(0, depth)) for _ in range(count)]

    def make_arithmetic(self, type, depth):
        a, b = self.operands(type, depth, 2)
        ops = ["fadd", "fsub", "fmul", "fdiv"] if type.is_float else ["add", "sub", "mul", "and", "or", "xor"]
        return self.emit(f"{self.random.choice(ops)} {type} {a}, {b}")

    def shift_count(self, type, depth):
        if type.width == 1 or self.random.random() < 0.5:
            return type.splat(self.random.randrange(type.width))
        count = self.expression(type, depth)
        if type.width & type.width - 1:
            return self.emit(f"urem {type} {count}, {type.splat(type.width)}")
        return self.emit(f"and {type} {count}, {type.splat(type.width - 1)}")

    def make_shift(self, type, depth):
        if type.is_float:
            return None
        a, count = self.expression(type, depth), self.shift_count(type, depth)
        op = self.random.choice(["shl", "lshr", "ashr"] * 3 + ["sshl.sat", "ushl.sat"])
        if "." in op:
            return self.call(type, f"{op}.{type.suffix}", f"{type} {a}", f"{type} {count}")
        return self.emit(f"{op} {type} {a}, {count}")

    def make_division(self, type, depth):
        if type.is_float or type.width < 3:
            return None
        a = self.expression(type, depth)
        b = self.scalar(type)
        if b not in ("0", "-1") and self.random.random() < 0.6:
            b = type.splat(b)
        else:
            b = self.expression(type, depth)
            is_harmful = self.emit(f"icmp ult {type} {self.emit(f'add {type} {b}, {type.splat(1)}')}, {type.splat(2)}")
            b = self.select(type, is_harmful, type.splat(3), b)
        return self.emit(f"{self.random.choice(['udiv', 'sdiv', 'urem', 'srem'])} {type} {a}, {b}")

    def make_integer_intrinsic(self, type, depth):
        if type.is_float:
            return None
        name, count = self.random.choice([
            ("abs", 1), ("ctlz", 1), ("cttz", 1), ("ctpop", 1), ("bitreverse", 1), ("bswap", 1), ("smin", 2),
            ("smax", 2), ("umin", 2), ("umax", 2), ("sadd.sat", 2), ("uadd.sat", 2), ("ssub.sat", 2), ("usub.sat", 2),
            ("fshl", 3), ("fshr", 3)])
        if name == "bswap" and type.width % 16:
            return None
        values = self.operands(type, depth, count)
        if count == 3 and self.random.random() < 0.3:
            values[1] = values[0]
        flag = ["i1 false"] if name in ("abs", "ctlz", "cttz") else []
        return self.call(type, f"{name}.{type.suffix}", *(f"{type} {value}" for value in values), *flag)

    def make_float_intrinsic(self, type, depth):
        if not type.is_float or type.element == "fp128":
            return None
        name, count = self.random.choice([
            ("fabs", 1), ("sqrt", 1), ("floor", 1), ("ceil", 1), ("trunc", 1), ("rint", 1), ("round", 1), ("fneg", 1),
            ("roundeven", 1), ("copysign", 2), ("minnum", 2), ("maxnum", 2), ("minimum", 2), ("maximum", 2),
            ("minimumnum", 2), ("maximumnum", 2), ("fma", 3), ("frem", 2)])
        values = self.operands(type, depth, count)
        if name in ("fneg", "frem"):
            return self.emit(f"{name} {type} {', '.join(values)}")
        if name == "copysign":
            values[1] = self.without_nan_payload(type, values[1])
        result = self.call(type, f"{name}.{type.suffix}", *(f"{type} {value}" for value in values))
        if name in ("minnum", "maxnum"):  # Either zero may be the answer.
            return self.emit(f"fadd {type} {result}, zeroinitializer")
        return result

    def make_overflow(self, type, depth):
        if type.is_float:
            return None
        wants_flag = type.width == 1
        operand = type.of(self.element(type.lanes, False)) if wants_flag else type
        a, b = self.operands(operand, depth, 2)
        name = self.random.choice("us") + self.random.choice(["add", "sub", "mul"])
        pair = f"{{{operand}, {type.of('i1')}}}"
        both = self.call(pair, f"{name}.with.overflow.{operand.suffix}", f"{operand} {a}", f"{operand} {b}")
        flag = self.emit(f"extractvalue {pair} {both}, 1")
        return flag if wants_flag else self.select(type, flag, a, self.emit(f"extractvalue {pair} {both}, 0"))

    def make_comparison(self, type, depth):
        if type.element != "i1":
            return None
        operand = type.of(self.element(type.lanes, self.random.random() < 0.3))
        a, b = self.operands(operand, depth, 2)
        if not operand.is_float:
            predicate = self.random.choice("eq ne ugt uge ult ule sgt sge slt sle".split())
            return self.emit(f"icmp {predicate} {operand} {a}, {b}")
        if self.random.random() < 0.2:
            classes = self.random.getrandbits(8) << 2 | self.random.choice([0, 3])
            return self.call(type, f"is.fpclass.{operand.suffix}", f"{operand} {a}", f"i32 {classes}")
        predicate = self.random.choice("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split())
        return self.emit(f"fcmp {predicate} {operand} {a}, {b}")

    def make_three_way(self, type, depth):
        if type.is_float or type.width < 2 or self.random.random() < 0.7:
            return None
        operand = type.of(self.element(type.lanes, False))
        values = [f"{operand} {value}" for value in self.operands(operand, depth, 2)]
        return self.call(type, f"{self.random.choice('us')}cmp.{type.suffix}.{operand.suffix}", *values)

    def make_select(self, type, depth):
        truth = type.of("i1") if self.random.random() < 0.8 else Type("i1")
        condition = self.make_comparison(truth, depth) if self.random.random() < 0.7 else self.expression(truth, depth)
        a, b = self.operands(type, depth, 2)
        return self.emit(f"select {truth} {condition}, {type} {a}, {type} {b}")

    def make_resize(self, type, depth):
        source = type.of(self.element(type.lanes, type.is_float))
        if source.width == type.width:
            return None
        ops = ["fptrunc", "fpext", "fpext"] if type.is_float else ["trunc", "zext", "sext"]
        op = ops[0] if source.width > type.width else self.random.choice(ops[1:])
        return self.emit(f"{op} {source} {self.expression(source, depth)} to {type}")

    def make_conversion(self, type, depth):
        source = type.of(self.element(type.lanes, not type.is_float))
        sign = self.random.choice("us")
        if self.target.machine == ARM and 64 < (source if type.is_float else type).width <= 128:
            return None  # llc calls functions that 32-bit libraries lack.
        if type.element in ("half", "float") and source.width > 128:
            return None  # llc wraps the exponent where the answer is infinity.
        if type.width > 64 and source.width > 128 and sign == "u":
            return None  # llc gives the result a sign.
        value = self.expression(source, depth)
        if type.is_float:
            return self.emit(f"{sign}itofp {source} {value} to {type}")
        if self.random.random() < 0.5:
            return self.call(type, f"fpto{sign}i.sat.{type.suffix}.{source.suffix}", f"{source} {value}")
        limit = 2.0 ** (type.width - (sign == "s"))
        below = self.emit(f"fcmp olt {source} {value}, {source.splat(float_literal(source.element, limit))}")
        lowest = float_literal(source.element, -limit if sign == "s" else -1.0)
        above = self.emit(f"fcmp ogt {source} {value}, {source.splat(lowest)}")
        value = self.select(source, self.emit(f"and {source.of('i1')} {below}, {above}"), value, "zeroinitializer")
        return self.emit(f"fpto{sign}i {source} {value} to {type}")

    def make_bitcast(self, type, depth):
        elements = ["float", "double"] + [f"i{width}" for width in set(LANE_WIDTHS)]
        sources = [Type(name, type.bits // Type(name).width) for name in sorted(elements)]
        sources = [source for source in sources if source.bits == type.bits and source.lanes <= 64]
        sources += [Type(f"i{type.bits}")] * (type.bits <= 512) + [Type(s.element) for s in sources if s.lanes == 1]
        if type.element == "x86_fp80" or not sources:
            return None
        source = self.random.choice(sources)
        is_odd = source.width % type.width and type.width % source.width  # llc folds such casts of constants wrongly.
        value = self.without_nan_payload(source, self.input(source) if is_odd else self.expression(source, depth))
        return self.without_nan_payload(type, self.emit(f"bitcast {source} {value} to {type}"))

    def lane_index(self, lanes, depth):
        if self.random.random() < 0.7:
            return self.random.randrange(lanes)
        return self.emit(f"urem i32 {self.expression(Type('i32'), depth)}, {lanes}")

    def make_lanes(self, type, depth):
        if type.width > 64 and type.is_float:
            return None
        source = Type(type.element, self.random.choice(LANES))
        if not type.lanes:
            vector = self.expression(source, depth)
            if type.is_float or self.random.random() < 0.4:
                return self.emit(f"extractelement {source} {vector}, i32 {self.lane_index(source.lanes, depth)}")
            op = self.random.choice("add mul and or xor smin smax umin umax".split())
            return self.call(type, f"vector.reduce.{op}.{source.suffix}", f"{source} {vector}")
        if self.random.random() < 0.3:
            vector, scalar = self.expression(type, depth), self.expression(Type(type.element), depth)
            index = self.lane_index(type.lanes, depth)
            return self.emit(f"insertelement {type} {vector}, {type.element} {scalar}, i32 {index}")
        source = self.random.choice([source, type])
        a, b = self.operands(source, depth, 2)
        limit = source.lanes * self.random.choice([1, 2])
        start, step = self.random.randrange(limit), self.random.choice([0, 1, 2, -1, None, None])
        lanes = [self.random.randrange(limit) if step is None else (start + i * step) % limit
                 for i in range(type.lanes)]
        mask = ", ".join(f"i32 {lane}" for lane in lanes)
        return self.emit(f"shufflevector {source} {a}, {source} {b}, {type.of('i32')} <{mask}>")

    def make_field(self, type, depth):
        """Extends every second or fourth lane of a vector."""
        stride = self.random.choice([2, 4])
        narrow = self.random.choice([8, 16, 32])
        if type.is_float or not type.lanes or type.width <= narrow or type.lanes * stride > 64:
            return None
        source, first = Type(f"i{narrow}", type.lanes * stride), self.random.randrange(stride)
        mask = ", ".join(f"i32 {first + i * stride}" for i in range(type.lanes))
        vector = self.expression(source, depth)
        field = self.emit(f"shufflevector {source} {vector}, {source} poison, {type.of('i32')} <{mask}>")
        return self.emit(f"{self.random.choice('sz')}ext {type.of(source.element)} {field} to {type}")

    def make_masked_load(self, type, depth):
        if not type.lanes or type.width not in (8, 16, 32, 64) or self.random.random() < 0.5:
            return None
        old, new, kept = self.operands(type, depth, 3)
        truths, memory = type.of("i1"), self.emit(f"alloca {type}")
        masks = [self.make_comparison(truths, 0) for _ in range(2)]
        self.lines.append(f"  store {type} {old}, ptr {memory}")
        self.lines.append(f"  call void @llvm.masked.store.{type.suffix}.p0({type} {new}, ptr {memory}, "
                          f"{truths} {masks[0]})")
        return self.call(type, f"masked.load.{type.suffix}.p0", f"ptr {memory}", f"{truths} {masks[1]}",
                         f"{type} {kept}")

    def make_with_carry(self, type, depth):
        """Adds or subtracts the result of a comparison, or a whole step of a long sum."""
        if type.is_float or type.width < 2:
            return None
        truths, op = type.of("i1"), self.random.choice(["add", "sub"])
        a, b = self.operands(type, depth, 2)
        carry = self.emit(f"zext {truths} {self.make_comparison(truths, depth)} to {type}")
        if self.random.random() < 0.5:
            return self.emit(f"{op} {type} {self.random.choice([a, self.emit(f'{op} {type} {a}, {b}')])}, {carry}")
        pair, overflows = f"{{{type}, {truths}}}", []
        for term in (b, carry):
            both = self.call(pair, f"u{op}.with.overflow.{type.suffix}", f"{type} {a}", f"{type} {term}")
            a = self.emit(f"extractvalue {pair} {both}, 0")
            overflows.append(self.emit(f"extractvalue {pair} {both}, 1"))
        either = self.emit(f"or {truths} {', '.join(overflows)}")
        return self.select(type, self.random.choice([either, either, overflows[1]]), b, a)

    def signature(self):
        if self.in_memory:
            return f"void @op{self.number}({', '.join(['ptr %out'] + [f'ptr %p{i}' for i in range(len(self.inputs))])})"
        return f"{self.type} @op{self.number}({', '.join(f'{type} %a{i}' for i, type in enumerate(self.inputs))})"

    def definition(self):
        if self.in_memory:
            head = [f"  %a{i} = load {type}, ptr %p{i}, align 1" for i, type in enumerate(self.inputs)]
            tail = [f"  store {self.type} {self.result}, ptr %out, align 1", "  ret void"]
        else:
            head = []
            tail = [f"  %r = call {self.type} @echo{self.number}({self.type} {self.result})", f"  ret {self.type} %r"]
        declaration = [] if self.in_memory else [f"declare {self.type} @echo{self.number}({self.type})"]
        return "\n".join([f"define {self.signature()} {{", *head, *self.lines, *tail, "}", *declaration, ""])

    def harness(self):
        """The inputs are in memory either way, and the rows are walked by a loop, so that llc has little to do."""
        type, number, size = self.type, self.number, (self.type.bits + 7) // 8
        text = [f"declare {self.signature()}"]
        body = []
        for i, input in enumerate(self.inputs):
            # An integer that is no whole number of bytes is stored as llc stores it.
            cells = ", ".join(f"{input} {row[i]}" for row in self.rows)
            text.append(f"@in{number}.{i} = constant [{ROWS} x {input}] [{cells}]")
            body.append(f"  %p{i} = getelementptr {input}, ptr @in{number}.{i}, i32 %row")
            body += [] if self.in_memory else [f"  %a{i} = load {input}, ptr %p{i}"]
        if self.in_memory:
            body.append(f"  call {self.signature()}")
        else:
            text.append(f"define {type} @echo{number}({type} %x) {{\n  ret {type} %x\n}}")
            body += [f"  %r = call {self.signature()}", f"  store {type} %r, ptr %out, align 1"]
        if type.bits % 8:
            body += [f"  %last = getelementptr i8, ptr %out, i32 {size - 1}", "  %byte = load volatile i8, ptr %last",
                     f"  %kept = and i8 %byte, {(1 << type.bits % 8) - 1}", "  store i8 %kept, ptr %last"]
        return "\n".join(text + [
            f"define void @run{number}() {{", "entry:", f"  %out = alloca [{size + 1} x i8]",
            f"  %guard = getelementptr i8, ptr %out, i32 {size}", "  store i8 90, ptr %guard", "  br label %loop",
            "loop:", "  %row = phi i32 [0, %entry], [%next, %loop]", *body,
            f"  call void @report(i32 {number}, ptr %out, i32 {size + 1})", "  %next = add i32 %row, 1",
            f"  %more = icmp ult i32 %next, {ROWS}", "  br i1 %more, label %loop, label %done", "done:", "  ret void",
            "}", ""])


MAKERS = [name for name in vars(Function) if name.startswith("make_")]
MAKERS += ["make_arithmetic", "make_integer_intrinsic", "make_integer_intrinsic", "make_resize", "make_comparison"]


def execute(*command):
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300, check=False)


def subject_of(functions):
    return "\n".join(function.definition() for function in functions)


def harness_of(functions):
    calls = "".join(f"  call void @run{function.number}()\n" for function in functions)
    main = f"declare void @report(i32, ptr, i32)\ndefine void @run() {{\n{calls}  ret void\n}}\n"
    return "\n".join(function.harness() for function in functions) + main


class Bench:
    """Builds and runs lists of functions for one target."""

    def __init__(self, target, scratch):
        self.target, self.scratch = target, scratch
        (scratch / "driver.c").write_text(DRIVER)
        execute(f"{target.machine.gnu}-gcc", "-c", scratch / "driver.c", "-o", scratch / "driver.o").check_returncode()

    def compile(self, compiler, text, name):
        (self.scratch / f"{name}.ll").write_text(text)
        return execute(*compiler, f"-mtriple={self.target.machine.triple}", *self.target.flags, "-relocation-model=pic",
                       "-filetype=obj", self.scratch / f"{name}.ll", "-o", self.scratch / f"{name}.o")

    def link(self, name):
        objects = [self.scratch / f"{stem}.o" for stem in (name, "harness", "driver")]
        return execute(f"{self.target.machine.gnu}-gcc", *objects, "-lm", "-o", self.scratch / "test")

    def run(self):
        results = {}
        for line in execute(*self.target.machine.emulator, self.scratch / "test").stdout.splitlines():
            number, _, value = line.partition(" ")
            results.setdefault(int(number), []).append(value)
        return results

    def reference(self, functions):
        """Returns the functions that llc can compile, and what they give."""
        while functions:
            done = self.compile(["llc-22", "-O1"], subject_of(functions), "reference")
            done = done if done.returncode else self.compile(["llc-22", "-O1"], harness_of(functions), "harness")
            done = done if done.returncode else self.link("reference")
            if not done.returncode:
                break
            blamed = {int(number) for number in re.findall(r"function:? [`']?@?(?:op|run|echo)(\d+)", done.stderr)}
            if not blamed:
                sys.exit(f"llc failed: {done.stderr[:600]}")
            functions = [function for function in functions if function.number not in blamed]
        return functions, self.run()

    def failures(self, compiler, functions, expected):
        """Yields each function that goes wrong, with the reason."""
        done = self.compile(compiler, subject_of(functions), "subject")
        if done.returncode:
            for function in functions:
                done = self.compile(compiler, function.definition(), "subject")
                if done.returncode:
                    yield function, f"status {done.returncode}: {done.stderr.partition(chr(10))[0]}"
            return
        done = self.link("subject")
        if done.returncode:
            yield functions[0], f"the module that this starts does not link: {done.stderr[:400]}"
            return
        actual = self.run()
        for function in functions:
            wanted, given = expected.get(function.number, []), actual.get(function.number, [])
            if len(given) < len(wanted):
                yield function, "it crashed"
                return
            for row, (right, answer) in enumerate(zip(wanted, given)):
                if right != answer:
                    yield function, f"{answer[2:]} and not {right[2:]}, from {function.rows[row]}"
                    break


def host_agrees(compiler, function, bench):
    """llc has faults of its own with odd vectors, so its code for the host gives a second opinion."""
    with tempfile.TemporaryDirectory() as scratch:
        expected = Bench(TARGETS["x86_64"], Path(scratch)).reference([function])[1]
    return bench.reference([function])[0] and expected and not list(bench.failures(compiler, [function], expected))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--compiler", type=shlex.split, default="build/belay --check")
    add("--target", action="append", choices=TARGETS, help="may repeat; the default is x86_64")
    add("--seed", type=int, default=1, help="the first")
    add("--count", type=int, default=1, help="of seeds")
    add("--functions", type=int, default=150, help="for each seed")
    add("--vectors", type=float, default=0.45, help="the share of functions that give a vector")
    add("--keep", type=Path, default=Path(tempfile.gettempdir()) / "belay-operations", help="where failures are saved")
    options = parser.parse_args()

    total = failed = 0
    for name in options.target or ["x86_64"]:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(TARGETS[name], Path(scratch))
            for seed in range(options.seed, options.seed + options.count):
                generator = random.Random(seed)
                functions = [Function(number, generator, bench.target, options.vectors)
                             for number in range(options.functions)]
                functions, expected = bench.reference(functions)
                total += len(functions)
                for function, reason in list(bench.failures(options.compiler, functions, expected)):
                    if " and not " in reason and host_agrees(options.compiler, function, bench):
                        continue
                    path = options.keep / f"{name}-{seed}-{function.number}.ll"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(f"; {reason}\n{function.definition()}")
                    print(f"FAIL {path}: {reason[:200]}", flush=True)
                    failed += 1
    print(f"{total - failed} passed, {failed} failed")
    return 1 if failed or not total else 0


if __name__ == "__main__":
    sys.exit(main())
