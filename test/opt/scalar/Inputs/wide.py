"""Prints functions that each compare an operation on wide constants with its result, and so should return true."""

import operator
import random

rng = random.Random(1)


def signed(number, bits):
    return number - (number >> (bits - 1) << bits)


def pick(bits):
    edge = 1 << rng.choice([0, 32, 63, 64, bits - 1, bits])
    return rng.choice([rng.getrandbits(bits), edge, edge - 1, -edge]) % (1 << bits)


ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
              "xor": operator.xor, "shl": operator.lshift, "lshr": operator.rshift, "ashr": operator.rshift}
ORDERS = ["eq", "ne", *(sign + order for sign in "su" for order in ("lt", "le", "gt", "ge"))]

for index in range(1500):
    bits, op = rng.choice([65, 80, 128, 129, 256]), rng.choice([*ARITHMETIC, *ORDERS])
    a, b = pick(bits), rng.randrange(bits) if "sh" in op else pick(bits)
    x, y = (signed(a, bits), signed(b, bits)) if op == "ashr" or op in ORDERS[2:6] else (a, b)
    if op in ARITHMETIC:
        result = f"i{bits} %r, {ARITHMETIC[op](x, y) % (1 << bits)}"
    else:
        op, result = f"icmp {op}", f"i1 %r, {int(getattr(operator, op[-2:])(x, y))}"
    print(f"define i1 @f{index}() {{\n%r = {op} i{bits} {a}, {b}\n%is = icmp eq {result}\nret i1 %is\n}}")
