"""exact.py plain|strict DIRECTORY [x87] [quad]: writes exact.ll and cases.h, for exact.c.

Each function does one operation on floats. Its cases lie at and around ties, and at the ends of each range; what they
must give, and the flags that they must raise, come from exact arithmetic."""

import math
import random
import sys
from fractions import Fraction
from pathlib import Path

NEAREST, UP, DOWN, TOWARD_ZERO = range(4)
INVALID, OVERFLOW, UNDERFLOW, INEXACT = 1, 2, 4, 8
FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52), "x86_fp80": (15, 63),
           "fp128": (15, 112)}
SLOT = 32
strict, extras = sys.argv[1] == "strict", sys.argv[3:]
wide = ["float", "double", *["x86_fp80"] * ("x87" in extras), *["fp128"] * ("quad" in extras)]
functions, cases = [], []
random.seed(1)


def power(exponent):
    return Fraction(2) ** exponent


def bias(name):
    return 2 ** (FORMATS[name][0] - 1) - 1


def size(name):
    return (int(name[1:]) if name[0] == "i" else 1 + sum(FORMATS[name]) + (name == "x86_fp80")) + 7 >> 3


def pack(name, negative, magnitude):
    """Makes the bits from an exponent field and a fraction that are side by side."""
    point = FORMATS[name][1]
    if name == "x86_fp80":
        field = magnitude >> point
        magnitude = field << 64 | (field > 0) << 63 | magnitude % 2 ** 63
    return negative << 8 * size(name) - 1 | magnitude


def infinity(name):
    return 2 * bias(name) + 1 << FORMATS[name][1]


def encode(name, value, mode=NEAREST, negative_zero=False):
    """The bits that a number rounds to, and the flags; and which flags IEEE 754 leaves open."""
    point, negative, value = FORMATS[name][1], value < 0 or (value == 0 and negative_zero), abs(Fraction(value))
    exponent = value.numerator.bit_length() - value.denominator.bit_length() if value else 1 - bias(name)
    exponent = max(exponent - (value < power(exponent)), 1 - bias(name))
    scaled = value / power(exponent - point)
    away = mode == (DOWN if negative else UP)
    rounded = round(scaled) if mode == NEAREST else math.ceil(scaled) if away else math.floor(scaled)
    magnitude = (exponent + bias(name) - 1 << point) + rounded
    flags = 0 if rounded == scaled else INEXACT | UNDERFLOW * (scaled < 2 ** point)
    if magnitude >= infinity(name):
        magnitude, flags = infinity(name) - (mode != NEAREST and not away), OVERFLOW | INEXACT
    return pack(name, negative, magnitude), flags, UNDERFLOW * (magnitude == 2 ** point)


def holds(name, value):
    return not encode(name, value)[1]


def signed(values):
    return [sign * value for value in values for sign in (1, -1)]


def around_ties(name, exponents, least_step):
    """`least_step` gives the smallest step that the source can take at an exponent."""
    point = FORMATS[name][1]
    for exponent in exponents:
        unit = power(max(exponent, 1 - bias(name)) - point)
        for low in (power(exponent) // unit, power(exponent) // unit + 1, power(exponent + 1) // unit - 1):
            yield max(low, 0) * unit
            for step in (-1, 0, 1):
                yield (max(low, 0) + Fraction(1, 2)) * unit + step * least_step(exponent)


def define(operation, result, source, count=1, predicate="", lanes=0):
    def whole(name):
        return f"<{lanes} x {name}>" if lanes else name
    names = [f"%a{i}" for i in range(count)]
    lines = [f"define void @f{len(functions)}(ptr %in, ptr %out) {'strictfp' * strict} {{"]
    for i, name in enumerate(names):
        lines += [f"%p{i} = getelementptr i8, ptr %in, i32 {SLOT * i}",
                  f"{name} = load {whole(source)}, ptr %p{i}, align 1"]
    typed = ", ".join(f"{whole(source)} {name}" for name in names)
    if strict:
        rounds = operation not in ("fptosi", "fptoui", "fpext", "fcmp", "fcmps", "round", "minnum", "maximum")
        words = [predicate] * bool(predicate) + ["round.dynamic"] * rounds + ["fpexcept.strict"]
        tail = "".join(f', metadata !"{word}"' for word in words)
        lines.append(f"%r = call {whole(result)} @llvm.experimental.constrained.{operation}({typed}{tail})")
    elif operation == "fma":
        lines.append(f"%r = call {result} @llvm.fma({typed})")
    else:
        lines.append(f"%r = {operation} {typed} to {whole(result)}")
    lines += [f"store {whole(result)} %r, ptr %out, align 1", "ret void", "}"]
    functions.append((f"{operation} {predicate} {whole(source)} {result}", "\n".join(lines), size(result)))


def case(inputs, answer):
    """`answer` gives for a mode the bits, the flags and the flags that are open. No bits means any."""
    for mode in range(4 if strict else 1):
        bits, flags, is_open = answer(mode)
        cases.append((len(functions) - 1, mode, flags, is_open if strict else 15, inputs, bits))


def nan(name, is_quiet):
    return pack(name, 0, infinity(name) | 1 << FORMATS[name][1] - 2 + is_quiet)


def integers_to_floats():
    for name in ["half", "bfloat", *wide]:
        for bits in (32, 64, 128, 200):
            for operation, low, end in (("sitofp", -2 ** (bits - 1), 2 ** (bits - 1)), ("uitofp", 0, 2 ** bits)):
                define(operation, name, f"i{bits}")
                values = signed([0, 1, end - 1, low, *around_ties(name, {15, 24, bits - 2, bits - 1}, lambda _: 1)])
                for value in sorted({int(value) for value in values if low <= value < end}):
                    case([value % 2 ** bits], lambda mode: encode(name, value, mode))


def floats_to_integers():
    for name in ["half", *wide]:
        for bits in (32, 64, 128):
            for operation, low, end in (("fptosi", -2 ** (bits - 1), 2 ** (bits - 1)), ("fptoui", 0, 2 ** bits)):
                define(operation, f"i{bits}", name)
                for value in signed([0, 3, Fraction(7, 2), 2 ** 31 + 256, 2 ** 33 + 1024, end // 2, end // 4 * 3, low]):
                    if holds(name, value) and low <= value < end:
                        is_open = INEXACT * (value != int(value))
                        case([encode(name, value)[0]], lambda _: (int(value) % 2 ** bits, 0, is_open))
                case([nan(name, True)], lambda _: (None, INVALID, INEXACT))


def floats_to_floats():
    for name in ("half", "bfloat"):
        least = 1 - bias(name) - FORMATS[name][1]
        for source in wide:
            define("fptrunc", name, source)
            exponents = (least - 3, least - 1, least, least + 3, -bias(name), 0, bias(name), bias(name) + 1)
            for value in signed([0, *around_ties(name, exponents, lambda at: power(at - FORMATS[source][1]))]):
                if holds(source, value):
                    case([encode(source, value)[0]], lambda mode: encode(name, value, mode))
            case([pack(source, 1, infinity(source))], lambda _: (pack(name, 1, infinity(name)), 0, 0))
            case([nan(source, True)], lambda _: (nan(name, True), 0, 0))
            case([nan(source, False)], lambda _: (nan(name, True) | nan(name, False), INVALID, 0))
        for result in ("float", "double"):
            define("fpext", result, name)
            for value in signed([0, 1, power(least), 127 * power(least), power(1 - bias(name)), power(bias(name))]):
                case([encode(name, value)[0]], lambda _: encode(result, value))
            case([pack(name, 1, infinity(name))], lambda _: (pack(result, 1, infinity(result)), 0, 0))
            case([nan(name, False)], lambda _: (None, INVALID, 0))


def fused_sums():
    for name in ("half", "bfloat"):
        define("fma", name, name, 3)
        point = FORMATS[name][1]
        triples = [(Fraction(3, 2), 1 + odd * power(-point), sign * power(exponent))
                   for odd in (1, 3) for sign in (1, -1) for exponent in (1 - bias(name) - point, -14, -point - 2)]
        triples += [(power(-bias(name)), sign * power(-bias(name)), power(bias(name))) for sign in (1, -1)]
        triples += [[random.randrange(1 - 2 ** point, 2 ** point) * power(random.randrange(-14, 5)) for _ in range(3)]
                    for _ in range(20)]
        for a, b, c in triples:
            case([encode(name, x)[0] for x in (a, b, c)], lambda mode: encode(name, a * b + c, mode, mode == DOWN))


def the_rest():
    for name in ["half", *wide]:
        one, two, quiet = encode(name, 1)[0], encode(name, 2)[0], nan(name, True)
        for operation in ("fcmp", "fcmps"):
            for predicate, if_less, if_unordered in (("olt", 1, 0), ("oge", 0, 0), ("ugt", 0, 1), ("oeq", 0, 0)):
                define(operation, "i1", name, 2, predicate)
                case([one, two], lambda _: (if_less, 0, 0))
                case([one, quiet], lambda _: (if_unordered, INVALID * (operation == "fcmps"), 0))
        define("minnum", name, name, 2)
        case([quiet, two], lambda _: (two, 0, 0))
        case([two, one], lambda _: (one, 0, 0))
        define("maximum", name, name, 2)
        case([two, quiet], lambda _: (quiet, 0, 0))
        define("round", name, name)
        for value, whole in ((Fraction(1, 2), 1), (Fraction(1, 2) - power(-FORMATS[name][1] - 2), 0), (3, 3)):
            case([encode(name, value)[0]], lambda _: (encode(name, whole)[0], 0, INEXACT * (value != whole)))
    for lanes in (2, 4):
        define("fdiv", "float", "float", 2, lanes=lanes)
        every_lane = sum(1 << 32 * lane for lane in range(lanes))
        case([encode("float", x)[0] * every_lane for x in (1, 3)], lambda mode: encode("float", Fraction(1, 3), mode))
        define("fadd", "float", "float", 2, lanes=lanes)
        case([encode("float", x)[0] * every_lane for x in (1, power(-30))],
             lambda mode: encode("float", 1 + power(-30), mode))
    define("uitofp", "double", "i64", lanes=2)
    case([0], lambda _: (0, 0, 0))


def literal(number, length):
    return '"' + "".join(f"\\{byte:o}" for byte in number.to_bytes(length, "little").rstrip(b"\0")) + '"'


for part in (integers_to_floats, floats_to_floats, fused_sums, *[floats_to_integers, the_rest] * strict):
    part()
directory = Path(sys.argv[2])
directory.mkdir(exist_ok=True)
(directory / "exact.ll").write_text("\n".join(text for _, text, _ in functions) + "\n")
with open(directory / "cases.h", "w") as out:
    print("Function", ", ".join(f"f{i}" for i in range(len(functions))) + ";", file=out)
    print("static const Operation operations[] = {", file=out)
    print(*(f'{{f{i}, "{title}"}},' for i, (title, _, _) in enumerate(functions)), "};", sep="\n", file=out)
    print("static const Case cases[] = {", file=out)
    for index, mode, flags, is_open, inputs, bits in cases:
        given = literal(sum(value << 8 * SLOT * i for i, value in enumerate(inputs)), 3 * SLOT)
        length = 0 if bits is None else functions[index][2]
        print(f"{{{index}, {mode}, {flags}, {is_open}, {length}, {given}, {literal(bits or 0, SLOT)}}},", file=out)
    print("};", file=out)
