"""Prints a program that calls each expanded intrinsic on random operands, and prints the bytes of the results."""

import random
import re

rng = random.Random(1)
calls = []
for name in ("smul", "umul", "sdiv", "udiv"):
    # Without saturation, overflow is undefined; so there the operands are small.
    calls += [(f"{name}.fix.sat", t, [t, t, f"i32 {scale}"]) for t, scale in (("i8", 7), ("i32", 15), ("<8 x i16>", 3))]
    calls += [(f"{name}.fix", "i32", ["i32 small", "i32 small", "i32 5"])]
V, MASK = "<4 x i32>", "<4 x i1>"
calls += [
    ("clmul", "i32", ["i32", "i32"]),
    ("vector.extract", "<2 x i32>", [V, "i64 2"]),
    ("vector.insert", V, [V, "<2 x i32>", "i64 2"]),
    ("vector.splice.left", V, [V, V, "i32 1"]),
    ("vector.splice.right", V, [V, V, "i32 1"]),
    ("vector.interleave2", "<8 x i32>", [V, V]),
    ("vector.deinterleave2", f"{{ {V}, {V} }}", ["<8 x i32>"]),
    ("vector.partial.reduce.add", V, [V, "<8 x i32>"]),
    ("experimental.vector.compress", V, [V, MASK, V]),
    ("experimental.vector.extract.last.active", "i32", [V, MASK, "i32"]),
    ("experimental.cttz.elts", "i32", [MASK, "i1 false"]),
    ("get.active.lane.mask", "<8 x i1>", ["i32 small", "i32 small"]),
]


def operand(kind):
    if kind.endswith("small"):
        return f"i32 {rng.randint(1, 9)}"
    vector = re.fullmatch(r"<(\d+) x (\w+)>", kind)
    if vector:
        return f"{kind} <{', '.join(operand(vector[2]) for _ in range(int(vector[1])))}>"
    bits = int(kind[1:])
    odd = rng.getrandbits(rng.randint(1, max(bits - 1, 1))) * rng.choice((1, -1)) | 1
    return f"{kind} {rng.getrandbits(1) if bits == 1 else odd}"


print('@format = constant [21 x i8] c"%llx %llx %llx %llx\\0A\\00"\ndeclare i32 @printf(ptr, ...)')
main = []
for index, (name, result, kinds) in enumerate(calls):
    is_fixed = [re.fullmatch(r"i\d+ (\d+|false)", kind) for kind in kinds]
    named = [kind if is_fixed[i] else f"{kind.removesuffix(' small')} %a{i}" for i, kind in enumerate(kinds)]
    print(f"""define void @f{index}({', '.join(a for a, fixed in zip(named, is_fixed) if not fixed)}) {{
  %out = alloca [4 x i64], align 32
  store [4 x i64] zeroinitializer, ptr %out
  %result = call {result} @llvm.{name}({', '.join(named)})
  store {result} %result, ptr %out
  %words = load [4 x i64], ptr %out
  call i32 (ptr, ...) @printf(ptr @format, [4 x i64] %words)
  ret void
}}""")
    for _ in range(12):
        main.append(f"  call void @f{index}({', '.join(operand(k) for k, fixed in zip(kinds, is_fixed) if not fixed)})")
print("define i32 @main() {", *main, "  ret i32 0\n}", sep="\n")
